#include "vast/backends/cpu/cpu-private.h"
#include "vast/backends/cpu/program-private.h"
#include "vast/backends/host/host-private.h"

/* What one thread copies or fills at a time. */
#define PIECE_SIZE ((gsize) 1 << 20)
/* In additions: some tens of microseconds, which a thread takes to wake. */
#define WAKING_COST 1e6

struct _VastCpuJob
{
  guint8 *to;
  const guint8 *from; /* NULL for a fill */
  gsize size;
  guint8 filler;

  VastHostCall *library;

  VastCpuProgram *program;
  gint64 arguments[];
};

/* Turns the offsets among the parameters into addresses, and copies the scalars that follow them. */
static inline void
resolve (const VastCpuProgram *program, guint8 *const *addresses, const gint64 *parameters,
         gint64 *arguments)
{
  for (guint i = 0; i < program->n_accesses + program->n_scalars; i++)
    arguments[i] = i >= program->n_accesses || program->item_sizes[i] == 0
                       ? parameters[i]
                       : (gintptr) *addresses++ + parameters[i] * program->item_sizes[i];
}

static VastCpuJob *
new_launch (const VastCommand *command)
{
  VastCpuProgram *program = g_atomic_rc_box_acquire (command->program);
  VastCpuJob *self =
      g_malloc (sizeof *self + (program->n_accesses + program->n_scalars) * sizeof (gint64));
  guint n_buffers = command->n_arguments - 1;
  guint8 **addresses = g_newa (guint8 *, n_buffers);

  self->program = program;
  self->library = NULL;
  for (guint i = 0; i < n_buffers; i++)
    addresses[i] = command->arguments[i].buffer->host;
  resolve (program, addresses, command->arguments[n_buffers].value, self->arguments);
  return self;
}

VastCpuJob *
vast_cpu_job_new (const VastCommand *command)
{
  if (command->kind == VAST_COMMAND_LAUNCH)
    return new_launch (command);

  VastCpuJob *self = g_new0 (VastCpuJob, 1);

  if (command->kind == VAST_COMMAND_LIBRARY)
    self->library =
        g_memdup2 ((VastHostCall[]){ vast_host_call_of (command) }, sizeof *self->library);
  if (command->kind == VAST_COMMAND_MARK || command->kind == VAST_COMMAND_LIBRARY)
    return self;

  guint8 *own = command->buffer->host + command->offset;

  self->size = command->size;
  self->filler = command->filler;
  self->to = command->kind == VAST_COMMAND_DOWNLOAD ? command->host : own;
  if (command->kind == VAST_COMMAND_COPY)
    self->from = command->source->host + command->source_offset;
  else if (command->kind != VAST_COMMAND_FILL)
    self->from = command->kind == VAST_COMMAND_DOWNLOAD ? own : command->host;
  return self;
}

void
vast_cpu_job_free (VastCpuJob *self)
{
  g_clear_pointer (&self->program, vast_cpu_program_unref);
  g_free (self->library);
  g_free (self);
}

gdouble
vast_cpu_command_get_cost (const VastCommand *command)
{
  if (command->kind == VAST_COMMAND_LIBRARY)
    return command->library->cost;
  return command->kind == VAST_COMMAND_LAUNCH ? ((const VastCpuProgram *) command->program)->cost
                                              : (gdouble) command->size;
}

static void
run_item (gpointer job, gint64 item)
{
  const VastCpuJob *self = job;

  vast_cpu_program_run (self->program, self->arguments, item);
}

void
vast_cpu_run_translation (gconstpointer translation, guint8 *const *addresses,
                          gconstpointer parameters)
{
  const VastCpuProgram *program = translation;
  gint64 *arguments = g_newa (gint64, program->n_accesses + program->n_scalars);

  resolve (program, addresses, parameters, arguments);
  for (gint64 item = 0; item < program->n_items; item++)
    vast_cpu_program_run (program, arguments, item);
}

static void
move_piece (gpointer job, gint64 piece)
{
  const VastCpuJob *self = job;
  gsize start = piece * PIECE_SIZE, size = MIN (self->size - start, PIECE_SIZE);

  if (self->from != NULL)
    memcpy (self->to + start, self->from + start, size);
  else
    memset (self->to + start, self->filler, size);
}

void
vast_cpu_job_run (VastCpuJob *self)
{
  if (self->library != NULL)
    {
      vast_team_rest ();
      vast_host_call_run (self->library);
    }
  else if (self->program != NULL)
    vast_team_run (run_item, self, self->program->n_items, self->program->cost >= WAKING_COST);
  else
    vast_team_run (move_piece, self, (gint64) ((self->size + PIECE_SIZE - 1) / PIECE_SIZE), TRUE);
}
