/* Runs the blocks of a grid and the threads of a block in turn, each until it has to wait. */

#include "ptx/machine.h"
#include "faults.h"

#include <fenv.h>

Frame *
frame_new (const Function *function)
{
  gsize n_constants = function->constants->len;
  Frame *self =
      g_malloc (sizeof (Frame) + (n_constants + function->n_registers) * sizeof (guint64));

  *self = (Frame){ .function = function, .registers = self->storage + n_constants };
  if (n_constants > 0)
    memcpy (self->storage, function->constants->data, n_constants * sizeof (guint64));
  memset (self->registers, JUNK_BYTE, function->n_registers * sizeof (guint64));
  return self;
}

void
thread_resize_local (Thread *self, guint32 size)
{
  if (size > self->local_capacity)
    {
      self->local = g_realloc (self->local, size);
      memset (self->local + self->local_capacity, JUNK_BYTE, size - self->local_capacity);
      self->local_capacity = size;
    }
  self->local_size = size;
}

gpointer
thread_fault (Thread *self, const Instruction *at, CUresult fault, const char *format, ...)
{
  const guint64 *block = &self->frame->registers[REGISTER_BLOCK];
  const guint64 *thread = &self->frame->registers[REGISTER_THREAD];
  g_autofree char *message = NULL;
  va_list arguments;

  va_start (arguments, format);
  message = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  faults_report ("kernel %s, PTX line %u, block (%u, %u, %u), thread (%u, %u, %u): %s",
                 self->machine->launch->kernel->name, at->line, (guint) block[0], (guint) block[1],
                 (guint) block[2], (guint) thread[0], (guint) thread[1], (guint) thread[2],
                 message);
  self->machine->fault = fault;
  self->state = THREAD_FAULTED;
  return NULL;
}

static void
split_index (guint32 index, const guint32 *extents, guint64 *coordinates)
{
  guint32 row = index / extents[0];
  guint32 layer = row / extents[1];

  coordinates[0] = index - row * extents[0];
  coordinates[1] = row - layer * extents[1];
  coordinates[2] = layer;
}

/* An exited thread lends its frame to the next, so starting one sets only the fixed registers. */
static Thread *
start_thread (Machine *self, guint index)
{
  const Function *kernel = self->launch->kernel;
  Thread *thread = self->spare_threads;

  if (thread != NULL)
    self->spare_threads = thread->next_spare;
  else
    {
      thread = g_new0 (Thread, 1);
      thread->machine = self;
      thread->frame = frame_new (kernel);
    }

  guint64 *registers = thread->frame->registers;

  memcpy (registers, self->fixed_registers, sizeof self->fixed_registers);
  split_index (index, self->launch->block, &registers[REGISTER_THREAD]);
  registers[REGISTER_LANE] = index % WARP_SIZE;
  registers[REGISTER_WARP] = index / WARP_SIZE;
  thread_resize_local (thread, kernel->frame_size);
  thread->index = index;
  thread->next = (const Instruction *) kernel->code->data;
  thread->state = THREAD_RUNNING;
  self->threads[index] = thread;
  return thread;
}

static void
retire_thread (Machine *self, Thread *thread)
{
  while (thread->frame->caller != NULL)
    {
      g_autofree Frame *frame = thread->frame;

      thread->frame = frame->caller;
    }
  self->threads[thread->index] = NULL;
  self->n_live--;
  thread->next_spare = self->spare_threads;
  self->spare_threads = thread;
}

static void
run_thread (Machine *self, Thread *thread)
{
  while (thread->state == THREAD_RUNNING)
    {
      guint64 *registers = thread->frame->registers;

      for (const Instruction *next = thread->next; next != NULL;)
        next = next->run (next, registers, thread);
    }
  if (thread->state == THREAD_EXITED)
    retire_thread (self, thread);
}

/* A linear congruential generator, whose high bits are the good ones. */
static guint32
draw (Machine *self)
{
  self->random = self->random * 1664525 + 1013904223;
  return self->random >> 16;
}

/* Gives each thread a turn, from a random one and in a random direction. */
static void
run_round (Machine *self, gboolean is_first)
{
  guint count = self->n_threads;
  guint index = draw (self) % count;
  guint step = draw (self) % 2 ? 1 : count - 1;

  for (guint i = 0; i < count && self->fault == CUDA_SUCCESS; i++)
    {
      Thread *thread = is_first ? start_thread (self, index) : self->threads[index];

      if (thread != NULL)
        run_thread (self, thread);
      index += step;
      index -= index >= count ? count : 0;
    }
}

static gsize
get_shared_size (const Launch *launch)
{
  return launch->kernel->shared_size + launch->dynamic_shared_size;
}

static void
run_block (Machine *self, guint64 index)
{
  const guint32 *grid = self->launch->grid;

  self->fixed_registers[REGISTER_BLOCK] = index % grid[0];
  self->fixed_registers[REGISTER_BLOCK + 1] = index / grid[0] % grid[1];
  self->fixed_registers[REGISTER_BLOCK + 2] = index / grid[0] / grid[1];
  memset (self->shared, JUNK_BYTE, get_shared_size (self->launch));
  self->barrier_time = ++self->clock;
  self->n_live = self->n_threads;

  run_round (self, TRUE);
  while (self->n_live > 0 && self->fault == CUDA_SUCCESS)
    {
      machine_release_threads (self);
      run_round (self, FALSE);
    }
}

static Machine *
machine_new (const Launch *launch)
{
  static gint n_launches;
  Machine *self = g_new0 (Machine, 1);

  self->launch = launch;
  self->random = (guint32) g_atomic_int_add (&n_launches, 1) * 2654435761U;
  self->n_threads = launch->block[0] * launch->block[1] * launch->block[2];
  self->shared = g_malloc (get_shared_size (launch) + 1);
  self->history = g_new0 (History, get_shared_size (launch));
  self->allocations = g_ptr_array_new_with_free_func ((GDestroyNotify) allocation_unref);
  self->fixed_registers[REGISTER_DYNAMIC_SHARED_SIZE] = launch->dynamic_shared_size;
  for (guint axis = 0; axis < 3; axis++)
    {
      self->fixed_registers[REGISTER_BLOCK_SIZE + axis] = launch->block[axis];
      self->fixed_registers[REGISTER_GRID_SIZE + axis] = launch->grid[axis];
    }
  return self;
}

static void
machine_free (Machine *self)
{
  for (guint i = 0; i < self->n_threads; i++)
    if (self->threads[i] != NULL)
      retire_thread (self, self->threads[i]);
  while (self->spare_threads != NULL)
    {
      g_autofree Thread *thread = self->spare_threads;

      self->spare_threads = thread->next_spare;
      g_free (thread->frame);
      g_free (thread->local);
    }
  g_ptr_array_unref (self->allocations);
  g_free (self->history);
  g_free (self->shared);
  g_free (self);
}

CUresult
launch_run (const Launch *launch)
{
  Machine *machine = machine_new (launch);
  guint64 n_blocks = (guint64) launch->grid[0] * launch->grid[1] * launch->grid[2];
  gboolean runs_backwards = draw (machine) % 2 != 0;
  fenv_t host_environment;

  /* The caller's rounding mode and exception flags are not the device's. */
  fegetenv (&host_environment);
  fesetenv (FE_DFL_ENV);
  for (guint64 i = 0; i < n_blocks && machine->fault == CUDA_SUCCESS; i++)
    run_block (machine, runs_backwards ? n_blocks - 1 - i : i);
  fesetenv (&host_environment);

  CUresult fault = machine->fault;

  machine_free (machine);
  return fault;
}
