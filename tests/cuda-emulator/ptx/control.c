/* Branches, calls and returns.
 *
 * A call's operands are the callee's address and a count of arguments. It is followed by one
 * instruction for the result and one for each argument, which only hold offsets in the frame. */

#include "ptx/machine.h"

#define MAX_CALL_DEPTH 256
#define FRAME_ALIGNMENT 64

HANDLER (do_nothing) { return self + 1; }

HANDLER (branch) { return self + self->offset; }

/* NOLINTBEGIN(readability-non-const-parameter): all handlers have one type. */
HANDLER (branch_if)
{
  return (registers[self->operands[0]] & 1) == self->variant ? self + self->offset : self + 1;
}

/* The target is a branch over a table of branches. */
HANDLER (branch_indexed)
{
  const Instruction *table = self + self->offset;
  guint32 index = registers[self->operands[0]];

  if (index >= table->offset - 1)
    return thread_fault (thread, self, CUDA_ERROR_INVALID_PC, "no branch has the index %u", index);
  return table + 1 + index;
}
/* NOLINTEND(readability-non-const-parameter) */

HANDLER (trap) { return thread_fault (thread, self, CUDA_ERROR_LAUNCH_FAILED, "trap"); }

HANDLER (exit_thread) { return thread_stop (thread, self, THREAD_EXITED); }

static const Function *
find_callee (const Program *program, guint64 address, guint n_arguments)
{
  guint64 index = address - FUNCTION_WINDOW;
  const Function *callee =
      index < program->functions->len ? program->functions->pdata[index] : NULL;

  if (callee == NULL || !callee->is_defined || callee->is_kernel
      || callee->parameters->len != n_arguments)
    return NULL;
  return callee;
}

HANDLER (call)
{
  guint n_arguments = self->operands[1];
  const Function *callee =
      find_callee (thread->machine->launch->program, registers[self->operands[0]], n_arguments);

  if (callee == NULL)
    return thread_fault (thread, self, CUDA_ERROR_INVALID_PC, "a call through a bad pointer");
  if (thread->frame->depth == MAX_CALL_DEPTH)
    return thread_fault (thread, self, CUDA_ERROR_ILLEGAL_ADDRESS, "the stack overflows");

  Frame *frame = frame_new (callee);
  guint32 start = (thread->local_size + FRAME_ALIGNMENT - 1) / FRAME_ALIGNMENT * FRAME_ALIGNMENT;

  frame->caller = thread->frame;
  frame->depth = thread->frame->depth + 1;
  frame->call = self;
  memcpy (frame->registers, registers, N_FIXED_REGISTERS * sizeof (guint64));
  frame->registers[REGISTER_FRAME] = start;
  thread_resize_local (thread, start + callee->frame_size);

  for (guint i = 0; i < n_arguments; i++)
    {
      Range range = g_array_index (callee->parameters, Range, i);

      memmove (thread->local + start + range.offset,
               thread->local + registers[REGISTER_FRAME] + self[2 + i].offset, range.size);
    }
  thread->frame = frame;
  return thread_stop (thread, (const Instruction *) callee->code->data, THREAD_RUNNING);
}

HANDLER (leave)
{
  if (thread->frame->caller == NULL)
    return thread_stop (thread, self, THREAD_EXITED);

  g_autofree Frame *frame = thread->frame;
  guint32 caller_start = frame->caller->registers[REGISTER_FRAME];
  const Instruction *result = frame->call + 1;

  if (result->offset >= 0)
    memmove (thread->local + caller_start + result->offset,
             thread->local + registers[REGISTER_FRAME] + frame->function->result.offset,
             frame->function->result.size);
  thread->frame = frame->caller;
  thread->local_size = caller_start + frame->caller->function->frame_size;
  return thread_stop (thread, result + 1 + frame->call->operands[1], THREAD_RUNNING);
}

const Operation control_operations[] = {
  { "bra", KIND_NONE, 0, branch, WITH (HINT) },
  { "brx.idx", KIND_NONE, 1, branch_indexed, WITH (HINT) },
  { "call", KIND_NONE, 0, call, WITH (HINT) },
  { "ret", KIND_NONE, 0, leave, WITH (HINT) },
  { "exit", KIND_NONE, 0, exit_thread },
  { "trap", KIND_NONE, 0, trap },
  { "membar", KIND_NONE, 0, do_nothing, WITH (HINT) },
  { "fence", KIND_NONE, 0, do_nothing, WITH (HINT) | WITH (ORDERED) },
  { "nanosleep", KIND_UNSIGNED, 1, do_nothing },

  /* These are not PTX: only the decoder emits them. */
  { "if", KIND_NONE, 1, branch_if, 0, TRUE },
  { "unless", KIND_NONE, 1, branch_if, 0, FALSE },
  { NULL },
};
