/* From the actions of a kernel to the steps of a program. */

#include "vast/backends/cpu/builder-private.h"
#include "vast/kernel/actions-private.h"

/* Room for so many from the start saves most kernels a reallocation. */
#define USUAL_STEPS 16

/* The slots of an accumulator. */
typedef struct
{
  gint instruction;
  VastAccumulator which;
  gint slots[VAST_MAX_STATE];
} State;

typedef struct
{
  VastBuilder builder;
  VastCpuProgram *program;
  const VastKernel *kernel;
  GPtrArray *accesses;
  gint *values; /* the slot of each instruction */
  GArray *states;
  gint kept; /* the slot that has filled the kept row */
} Translator;

static const VastInstruction *
get_instruction (const Translator *self, gint index)
{
  return vast_kernel_get_instruction (self->kernel, index);
}

static VastCpuSlot *
get_slot (const Translator *self, gint slot)
{
  return vast_cpu_program_get_slot (self->program, slot);
}

static gint
get_current_loop (const Translator *self)
{
  return vast_axis_set_last (self->builder.open_loops);
}

static gint
find_axis (VastAxisSet axes)
{
  return axes != 0 ? vast_axis_set_last (axes) : VAST_SINGLE_AXIS;
}

/* The shape of a value that changes along @axes. */
static VastBlockShape
find_shape (const Translator *self, VastAxisSet axes)
{
  gint lanes = find_axis (axes & self->program->vector_axes),
       rows = find_axis (axes & self->program->row_axes);

  return lanes != VAST_SINGLE_AXIS ? (VastBlockShape){ lanes, rows }
                                   : (VastBlockShape){ rows, VAST_SINGLE_AXIS };
}

/* A step that fills a new slot with the value of an instruction, in the outermost loop that can hold it. */
static VastCpuStep
make_step (Translator *self, VastCpuStepKind kind, const VastInstruction *instruction)
{
  VastCpuStep step = { kind, find_shape (self, instruction->depends),
                       .item_size = vast_dtype_get_size (instruction->dtype) };
  gint loop = vast_builder_find_loop (&self->builder, instruction->depends);

  for (gint i = 0; i < instruction->n_operands; i++)
    loop = MAX (loop, get_slot (self, self->values[instruction->operands[i]])->loop);
  step.result = vast_builder_add_slot (&self->builder, step.item_size, step.shape, loop);
  return step;
}

/* Gives a step that calls a generated loop its operand number @i. Those that it does not take repeat the last. */
static void
set_operand (Translator *self, VastCpuStep *step, gint i, gint slot)
{
  gint spread = vast_builder_spread (&self->builder, slot, step->shape.lanes);

  step->varying |= (guint) (spread == slot) << i;
  step->n_operands = i + 1;
  while (i < VAST_MAX_STEP_OPERANDS)
    step->operands[i++] = spread;
}

/* Accesses */

static void
add_term (VastPath *path, gint axis, gint64 stride)
{
  path->terms[path->n_terms].axis = axis;
  path->terms[path->n_terms++].stride = stride;
}

/* A single element counts as adjacent lanes. Lanes along the row axis are also rows of one lane. */
static VastPath *
make_path (const Translator *self, const VastAccess *access, VastBlockShape shape)
{
  VastAxisSet axes = vast_access_get_axes (access, self->kernel) & ~self->program->whole_axes;
  VastPath *path =
      g_malloc0 (sizeof *path + (__builtin_popcountll (axes) + 1) * sizeof path->terms[0]);
  guint number = 0;

  g_ptr_array_find (self->accesses, access, &number);

  gint64 size = MAX (self->program->item_sizes[number], 1);

  path->number = (gint) number;
  path->stride = shape.lanes != VAST_SINGLE_AXIS ? access->strides[shape.lanes] * size : size;
  if (shape.rows != VAST_SINGLE_AXIS)
    path->pitch = access->strides[shape.rows] * size;
  else if (shape.lanes != VAST_SINGLE_AXIS && (self->program->row_axes & VAST_AXIS (shape.lanes)))
    path->pitch = path->stride;
  VAST_FOR_EACH_AXIS (axis, axes)
    add_term (path, axis, access->strides[axis] * size);
  return path;
}

static gboolean
is_dense (const VastCpuStep *step)
{
  return step->path->stride == (gint64) step->item_size;
}

static gint
add_load (Translator *self, const VastInstruction *load)
{
  VastCpuStepKind kind = load->n_operands > 0                     ? VAST_CPU_STEP_PICK
                         : load->access->buffer == VAST_NO_BUFFER ? VAST_CPU_STEP_COUNT
                                                                  : VAST_CPU_STEP_LOAD;
  VastCpuStep step = make_step (self, kind, load);

  step.path = make_path (self, load->access, step.shape);
  get_slot (self, step.result)->is_elsewhere = kind == VAST_CPU_STEP_LOAD && is_dense (&step);
  if (kind == VAST_CPU_STEP_PICK)
    {
      step.operands[step.n_operands++] = self->values[load->operands[0]];
      step.varying = get_slot (self, step.operands[0])->shape.lanes == step.shape.lanes;
    }
  vast_builder_define (&self->builder, step);

  /* Memory that another library wrote may hold any byte for true. A load may also be only an address,
   * which an earlier store could overwrite. */
  gboolean needs_copy = load->dtype == VAST_DTYPE_BOOL;

  for (guint i = 1; i < self->kernel->stores->len; i++)
    needs_copy |= get_instruction (self, vast_kernel_get_store (self->kernel, i)->value) == load;
  if (!needs_copy)
    return step.result;

  VastCpuStep copy = make_step (self, VAST_CPU_STEP_APPLY, load);

  copy.loop = self->program->loops->cast[load->dtype][load->dtype];
  set_operand (self, &copy, 0, step.result);
  vast_builder_define (&self->builder, copy);
  return copy.result;
}

/* Ends a formula with the store, if the lanes are adjacent in the array. Otherwise it gives the store a new operand. */
static gboolean
store_from_formula (Translator *self, VastCpuStep *store, gboolean may_be_nan)
{
  VastFormulaPlace place = { get_current_loop (self), store->shape, store->item_size };
  gboolean writes = store->kind == VAST_CPU_STEP_STORE && is_dense (store);
  gint slot = vast_builder_add_slot (&self->builder, store->item_size, store->shape, place.loop);

  get_slot (self, slot)->is_elsewhere = writes;
  if (writes)
    vast_builder_prepend (&self->builder, (VastCpuStep){ VAST_CPU_STEP_LOCATE, store->shape, slot,
                                                         .path = store->path });
  vast_builder_load (&self->builder, place, store->operands[0]);
  if (may_be_nan)
    vast_builder_link (&self->builder, place, VAST_LINK_CANONICAL, VAST_NO_SLOT);
  vast_builder_link (&self->builder, place, writes ? VAST_LINK_WRITE : VAST_LINK_KEEP, slot);
  store->operands[0] = slot;
  return writes;
}

/* The loop that computes the only value to be stored may write it straight to the array. */
static void
aim_at_array (Translator *self, VastCpuStep *store, const VastAccess *access)
{
  const VastCpuStep *last = vast_builder_get_last (&self->builder);

  if (self->kernel->stores->len > 1 || store->kind != VAST_CPU_STEP_STORE || !is_dense (store)
      || last == NULL || last->kind != VAST_CPU_STEP_APPLY || last->result != store->operands[0]
      || memcmp (&last->shape, &store->shape, sizeof last->shape) != 0)
    return;
  store->number = TRUE;
  vast_builder_prepend (&self->builder,
                        (VastCpuStep){ VAST_CPU_STEP_TARGET, store->shape, last->result,
                                       .path = make_path (self, access, store->shape) });
}

static void
translate_store (Translator *self, const VastAction *action)
{
  const VastStore *store = vast_kernel_get_store (self->kernel, action->index);
  VastAxisSet root_axes = vast_kernel_get_root_axes (self->kernel);
  const VastCpuStep *last = vast_builder_get_last (&self->builder);
  gboolean may_be_nan = vast_kernel_computes_nan (self->kernel, store->value);
  VastCpuStep step = { VAST_CPU_STEP_STORE,
                       find_shape (self, root_axes),
                       VAST_NO_SLOT,
                       1,
                       { self->values[store->value] },
                       .item_size = vast_dtype_get_size (store->access.dtype) };

  step.path = make_path (self, &store->access, step.shape);
  if (self->program->split_axis != VAST_NO_AXIS)
    add_term (step.path, VAST_PART_AXIS,
              vast_kernel_count (self->kernel, root_axes) * (gint64) step.item_size);
  if (self->program->streams && get_slot (self, step.operands[0])->shape.lanes == step.shape.lanes)
    step.kind = VAST_CPU_STEP_STREAM;

  if (!may_be_nan
      && !(vast_dtype_is_float (store->access.dtype) && last != NULL && last->links != NULL))
    aim_at_array (self, &step, &store->access);
  else if (store_from_formula (self, &step, may_be_nan))
    return;
  step.varying = get_slot (self, step.operands[0])->shape.lanes == step.shape.lanes;
  vast_builder_append (&self->builder, step);
}

/* Values */

static gint
add_scalar (Translator *self, gint index)
{
  VastCpuStep step = make_step (self, VAST_CPU_STEP_SCALAR, get_instruction (self, index));

  step.number = self->accesses->len;
  for (gint i = 0; i < index; i++)
    step.number += get_instruction (self, i)->kind == VAST_INSTRUCTION_SCALAR;
  vast_builder_define (&self->builder, step);
  return step.result;
}

static gint
add_application (Translator *self, const VastInstruction *instruction)
{
  const VastLoops *loops = self->program->loops;
  VastCpuStep step = make_step (self, VAST_CPU_STEP_APPLY, instruction);
  VastFormulaPlace place = { get_slot (self, step.result)->loop, step.shape, step.item_size };
  VastDType dtype =
      get_instruction (self, instruction->operands[instruction->n_operands - 1])->dtype;
  gint operands[VAST_MAX_ARITY] = { 0 };

  for (gint i = 0; i < instruction->n_operands; i++)
    operands[i] = self->values[instruction->operands[i]];
  if (vast_dtype_is_float (dtype)
      && vast_builder_compute (&self->builder, place, instruction->primitive, operands,
                               step.result))
    return step.result;

  for (gint i = 0; i < instruction->n_operands; i++)
    set_operand (self, &step, i, operands[i]);
  step.loop = instruction->primitive == VAST_PRIMITIVE_CAST
                  ? loops->cast[dtype][instruction->dtype]
                  : loops->apply[instruction->primitive][dtype];
  vast_builder_define (&self->builder, step);
  return step.result;
}

static void
translate_value (Translator *self, const VastAction *action)
{
  const VastInstruction *instruction = get_instruction (self, action->index);

  self->values[action->index] =
      instruction->kind == VAST_INSTRUCTION_LOAD     ? add_load (self, instruction)
      : instruction->kind == VAST_INSTRUCTION_SCALAR ? add_scalar (self, action->index)
                                                     : add_application (self, instruction);
}

static void
open_loop (Translator *self, const VastAction *action)
{
  vast_builder_open (&self->builder, action->index);
}

static void
close_loop (Translator *self, const VastAction *action)
{
  vast_builder_close (&self->builder, action->index);
}

/* A kept row. If a block has several, it covers them whole, and so is kept as it is. */

static void
reserve_row (Translator *self, const VastAction *action)
{
  const VastInstruction *kept = get_instruction (self, action->index);
  gint64 extent = self->kernel->axes[vast_axis_set_last (kept->depends)].extent;

  self->program->scratch_size = vast_divide_up (extent, VAST_CACHE_LINE) * VAST_CACHE_LINE
                                * vast_dtype_get_size (kept->dtype);
}

static void
put_in_row (Translator *self, gint index)
{
  VastCpuSlot *slot = get_slot (self, index);

  slot->is_elsewhere = TRUE;
  vast_builder_prepend (&self->builder, (VastCpuStep){ VAST_CPU_STEP_IN_ROW, slot->shape, index,
                                                       .item_size = slot->item_size });
}

static void
keep_in_row (Translator *self, const VastAction *action)
{
  self->kept = self->values[action->index];
  if (get_slot (self, self->kept)->shape.rows == VAST_SINGLE_AXIS)
    put_in_row (self, self->kept);
}

static void
recall_from_row (Translator *self, const VastAction *action)
{
  VastCpuSlot *kept = get_slot (self, self->kept);
  VastBlockShape shape = find_shape (self, get_instruction (self, action->index)->depends);
  gint *value = &self->values[action->index];

  if (shape.rows != VAST_SINGLE_AXIS)
    {
      kept->shape = shape;
      *value = self->kept;
      return;
    }
  *value = vast_builder_add_slot (&self->builder, kept->item_size, shape, get_current_loop (self));
  put_in_row (self, *value);
}

/* Reductions */

/* An accumulator at or around the vector axis that it reduces is one chunk for each row. */
static VastBlockShape
find_state_shape (const Translator *self, const VastInstruction *reduction, gint axis)
{
  VastAxisSet axes = vast_reduction_get_accumulator_axes (reduction, axis);

  if (reduction->over & ~axes & self->program->vector_axes)
    return (VastBlockShape){ VAST_CHUNK_AXIS, find_axis (axes & self->program->row_axes) };
  return find_shape (self, axes);
}

static const gint *
find_state (const Translator *self, gint instruction, VastAccumulator which)
{
  const State *state = &g_array_index (self->states, State, self->states->len - 1);

  while (state->instruction != instruction || state->which.axis != which.axis
         || state->which.level != which.level)
    state--;
  return state->slots;
}

static void
reset_accumulator (Translator *self, const VastAction *action)
{
  const VastInstruction *reduction = get_instruction (self, action->index);
  const gint *slots = find_state (self, action->index, action->to);

  for (gint item = 0; item < reduction->n_operands; item++)
    {
      const VastCpuSlot *slot = get_slot (self, slots[item]);
      VastCpuStep step = { VAST_CPU_STEP_FILL, slot->shape, slots[item],
                           .item_size = slot->item_size };

      vast_scalar_write (vast_reduction_get_identity (reduction, self->kernel, item), &step.number);
      vast_builder_append (&self->builder, step);
    }
}

static void
start_accumulator (Translator *self, const VastAction *action)
{
  const VastInstruction *reduction = get_instruction (self, action->index);
  State state = { action->index, action->to };

  for (gint item = 0; item < reduction->n_operands; item++)
    state.slots[item] = vast_builder_add_slot (
        &self->builder, vast_dtype_get_size (reduction->dtype),
        find_state_shape (self, reduction, action->to.axis), get_current_loop (self));
  g_array_append_val (self->states, state);
  reset_accumulator (self, action);
}

static void
add_reducer_step (Translator *self, const VastAction *action, VastReducerLoopKind kind,
                  VastBlockShape shape, const gint *to, const gint *from)
{
  const VastInstruction *reduction = get_instruction (self, action->index);
  VastDType dtype = get_instruction (self, reduction->operands[0])->dtype;
  gint last = reduction->n_operands - 1;
  VastCpuStep step = { VAST_CPU_STEP_REDUCE, shape, VAST_NO_SLOT, .operands = { to[0], to[last] },
                       .reducer = self->program->loops->reduce[kind][reduction->reducer][dtype] };

  set_operand (self, &step, VAST_MAX_STATE, from[0]);
  set_operand (self, &step, VAST_MAX_STATE + 1, from[last]);
  step.varying >>= VAST_MAX_STATE;
  step.varying |= vast_action_has_rising_positions (action, self->kernel) ? VAST_POSITIONS_RISE : 0;
  vast_builder_append (&self->builder, step);
}

static void
accumulate (Translator *self, const VastAction *action)
{
  const VastInstruction *reduction = get_instruction (self, action->index);
  const gint terms[] = { self->values[reduction->operands[0]],
                         self->values[reduction->operands[reduction->n_operands - 1]] };
  const gint *to = find_state (self, action->index, action->to);
  const gint *from =
      action->from.axis != VAST_NO_AXIS ? find_state (self, action->index, action->from) : terms;
  VastAxisSet along = action->from.axis != action->to.axis ? VAST_AXIS (action->to.axis) : 0;
  gboolean condenses = (along & self->program->vector_axes) != 0;
  VastFormulaPlace place = { get_current_loop (self), get_slot (self, to[0])->shape,
                             get_slot (self, to[0])->item_size };

  if (condenses)
    place.shape.lanes = action->to.axis;
  else if (along & self->program->row_axes)
    place.shape.rows = action->to.axis;

  if (reduction->reducer != VAST_REDUCER_ADD || !vast_dtype_is_float (reduction->dtype))
    add_reducer_step (self, action, condenses ? VAST_CONDENSE : VAST_COMBINE, place.shape, to,
                      from);
  else if (!condenses)
    vast_builder_compute (&self->builder, place, VAST_PRIMITIVE_ADD, (gint[]){ from[0], to[0] },
                          to[0]);
  else
    {
      vast_builder_load (&self->builder, place, from[0]);
      vast_builder_link (&self->builder, place, VAST_LINK_SUM, to[0]);
    }
}

static void
translate_carry (Translator *self, const VastAction *action)
{
  gint64 n_lanes = self->program->vector_axes & VAST_AXIS (action->to.axis) ? VAST_CHUNK : 1;

  vast_builder_append (
      &self->builder,
      (VastCpuStep){ VAST_CPU_STEP_CARRY,
                     { action->to.axis },
                     VAST_NO_SLOT,
                     .number = n_lanes * vast_accumulator_get_period (action->to) });
}

static void
finish_reduction (Translator *self, const VastAction *action)
{
  const VastInstruction *reduction = get_instruction (self, action->index);
  const gint *state = find_state (self, action->index, action->from);
  VastCpuSlot own = *get_slot (self, state[0]);
  gint result = state[reduction->n_operands - 1];

  if (own.shape.lanes == VAST_CHUNK_AXIS)
    {
      result = vast_builder_add_slot (&self->builder, own.item_size,
                                      find_shape (self, reduction->depends), own.loop);
      add_reducer_step (self, action, VAST_FOLD, own.shape, (gint[]){ result, result }, state);
    }
  self->values[action->index] = result;
}

/* The program */

static void
clear_step (gpointer data)
{
  VastCpuStep *step = data;

  g_free (step->path);
  g_clear_pointer (&step->links, g_array_unref);
}

static void
clear_program (gpointer data)
{
  VastCpuProgram *self = data;

  g_array_unref (self->steps);
  g_array_unref (self->slots);
  g_free (self->item_sizes);
}

void
vast_cpu_program_unref (VastCpuProgram *self)
{
  g_atomic_rc_box_release_full (self, clear_program);
}

static VastCpuProgram *
make_empty_program (const GPtrArray *accesses, const VastLoops *loops)
{
  VastCpuProgram *self = g_atomic_rc_box_new0 (VastCpuProgram);

  self->steps = g_array_sized_new (FALSE, FALSE, sizeof (VastCpuStep), USUAL_STEPS);
  g_array_set_clear_func (self->steps, clear_step);
  self->slots = g_array_sized_new (FALSE, FALSE, sizeof (VastCpuSlot), USUAL_STEPS);
  self->loops = loops;
  self->n_accesses = accesses->len;
  self->item_sizes = g_new0 (gint64, accesses->len);
  for (guint i = 0; i < accesses->len; i++)
    {
      const VastAccess *access = accesses->pdata[i];

      if (access->buffer != VAST_NO_BUFFER)
        self->item_sizes[i] = (gint64) vast_dtype_get_size (access->dtype);
    }
  return self;
}

VastCpuProgram *
vast_cpu_program_new (const VastKernel *kernel, const VastSchedule *schedule,
                      const VastLoops *loops)
{
  static void (*const translators[]) (Translator *, const VastAction *) = {
    [VAST_ACTION_OPEN] = open_loop,          [VAST_ACTION_CLOSE] = close_loop,
    [VAST_ACTION_COMPUTE] = translate_value, [VAST_ACTION_START] = start_accumulator,
    [VAST_ACTION_RESET] = reset_accumulator, [VAST_ACTION_ACCUMULATE] = accumulate,
    [VAST_ACTION_CARRY] = translate_carry,   [VAST_ACTION_FINISH] = finish_reduction,
    [VAST_ACTION_RESERVE] = reserve_row,     [VAST_ACTION_KEEP] = keep_in_row,
    [VAST_ACTION_RECALL] = recall_from_row,  [VAST_ACTION_STORE] = translate_store,
  };
  g_autoptr (GPtrArray) accesses = vast_kernel_list_accesses (kernel);
  g_autoptr (GArray) actions = vast_kernel_list_actions (kernel, schedule, G_MAXUINT64);
  g_autoptr (GArray) states = g_array_new (FALSE, FALSE, sizeof (State));
  g_autofree gint *values = g_new0 (gint, kernel->instructions->len);
  VastCpuProgram *self = make_empty_program (accesses, loops);
  Translator translator = { .program = self, kernel, accesses, values, states };

  self->streams = schedule->streams;
  self->cost = vast_kernel_estimate_work (kernel);
  for (guint i = 0; i < kernel->instructions->len; i++)
    self->n_scalars += vast_kernel_get_instruction (kernel, i)->kind == VAST_INSTRUCTION_SCALAR;
  vast_cpu_program_choose_axes (self, kernel, schedule);

  vast_builder_init (&translator.builder, self);
  for (const VastAction *action = &g_array_index (actions, VastAction, 0);
       action < &g_array_index (actions, VastAction, actions->len); action++)
    translators[action->kind](&translator, action);
  vast_builder_finish (&translator.builder);
  vast_cpu_program_place_slots (self);
  return self;
}

/* The first number of each procedure is a length, which gives a rough cost. */
VastCpuProgram *
vast_cpu_program_new_for_procedure (const VastProcedureCall *call, const GPtrArray *accesses,
                                    const VastLoops *loops)
{
  VastCpuProgram *self = make_empty_program (accesses, loops);

  self->procedure = loops->procedures[call->procedure][call->dtype];
  memcpy (self->numbers, call->numbers, sizeof self->numbers);
  self->n_items = call->n_items;
  self->cost = (gdouble) call->n_items * (gdouble) call->numbers[0];
  return self;
}
