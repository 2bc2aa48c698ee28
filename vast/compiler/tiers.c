#include "vast/compiler/tiers-private.h"

/* Times are in microseconds. */
#define ADDITIONS_PER_MICROSECOND 20000
#define LEAST_TIMED_GUESS 15
#define LARGEST_GUESS 10000
/* Waking the driver's threads and unmapping take about this long, so a shorter step cannot gain. */
#define LEAST_COMPILED_TIME 150
/* Mapping the memory again, which the next step on the first tier pays for. */
#define HANDOVER_TIME 50
/* A step has taken this long before its source is worth printing. */
#define PRINTING_TIME 2000
/* A compiled kernel runs this often before it is judged. Its first launch loads its code. */
#define FIRST_TRIALS 3
/* The helper process builds the code for grids below this size. */
#define MAX_ITEMS 65535

struct _VastTiers
{
  VastDevice *device;
  VastSchedule schedule;
  gboolean is_timed;

  VastProgram *program; /* set once, after the source */
  VastSource source;

  GMutex lock;               /* guards the rest */
  GTimeSpan first_tier_time; /* of a launch; a guess until one has been timed */
  GTimeSpan compiled_time;   /* 0 until one has been timed */
  GTimeSpan unreported_time; /* on the first tier, which the program has not been told of */
  gboolean has_run;
  guint64 n_choices; /* since the compiled kernel has been ready */
};

/* A procedure is compiled from the same text on both tiers, so it has nothing to gain. */
VastTiers *
vast_tiers_new (const VastStep *step, const VastSchedule *schedule, VastDevice *device)
{
  VastTiers *self = g_new0 (VastTiers, 1);

  self->device = device;
  if (schedule == NULL)
    return self;
  self->schedule = *schedule;
  self->first_tier_time = self->unreported_time = (GTimeSpan) MIN (
      vast_kernel_estimate_work (step->kernel) / ADDITIONS_PER_MICROSECOND, LARGEST_GUESS);
  self->is_timed = self->first_tier_time >= LEAST_TIMED_GUESS && schedule->n_items < MAX_ITEMS
                   && device->info.rounds_as_host && vast_kernel_tiers_agree (step->kernel);
  return self;
}

void
vast_tiers_free (VastTiers *self)
{
  g_clear_pointer (&self->program, vast_program_unref);
  vast_source_clear (&self->source);
  g_free (self);
}

VastProgram *
vast_step_print (const VastStep *self, const VastSchedule *schedule, VastDevice *device,
                 VastSource *source)
{
  if (self->kernel != NULL)
    vast_source_init (source, self->kernel, schedule, &device->info.target);
  else
    vast_source_init_procedure (source, &self->invocation.procedure, self->accesses,
                                &device->info.target);

  g_autofree gchar *text = g_steal_pointer (&source->text);

  return vast_program_lookup (device, &(VastProgramSource){ text, NULL, VAST_KERNEL_NAME });
}

VastProgram *
vast_step_get_program (const VastStep *self)
{
  VastTiers *tiers = self->tiers;

  if (tiers == NULL)
    return self->program;
  if (g_once_init_enter (&tiers->program))
    g_once_init_leave (&tiers->program,
                       vast_step_print (self, &tiers->schedule, tiers->device, &tiers->source));
  return tiers->program;
}

const VastSource *
vast_tiers_get_source (const VastTiers *self)
{
  return &self->source;
}

gboolean
vast_step_is_timed (const VastStep *self)
{
  return self->tiers != NULL && self->tiers->is_timed;
}

/* Takes the time that the program is to be told of. Gives FALSE if the step is not worth a program yet. */
static gboolean
is_hot (VastTiers *self, GTimeSpan *time)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (self->first_tier_time < LEAST_COMPILED_TIME
      || (g_atomic_pointer_get (&self->program) == NULL && self->unreported_time < PRINTING_TIME))
    return FALSE;
  *time = self->unreported_time;
  self->unreported_time = 0;
  return TRUE;
}

/* The slower tier is tried again at each doubling of the count, since a time may have been a stray one. */
static gboolean
prefers_compiled (VastTiers *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  guint64 count = ++self->n_choices;
  gboolean is_faster =
      !self->has_run || self->compiled_time + HANDOVER_TIME < self->first_tier_time;

  return count <= FIRST_TRIALS || is_faster != ((count & (count - 1)) == 0);
}

gpointer
vast_step_choose_tier (const VastStep *self)
{
  VastTiers *tiers = self->tiers;
  GTimeSpan time = 0;

  if (!vast_step_is_timed (self) || !is_hot (tiers, &time))
    return NULL;

  VastProgram *program = vast_step_get_program (self);

  if (vast_count_argument_bytes (tiers->source.buffers, tiers->source.parameters)
      > tiers->device->info.target.max_parameters)
    return NULL;

  gpointer compiled = vast_program_poll (program, time);

  return compiled != NULL && prefers_compiled (tiers) ? compiled : NULL;
}

/* Disturbances only add time, so an estimate falls at once and rises slowly. */
static GTimeSpan
update_estimate (GTimeSpan estimate, GTimeSpan time)
{
  return estimate > 0 ? MIN (time, estimate + estimate / 16 + 1) : time;
}

void
vast_step_note_time (const VastStep *self, gboolean was_compiled, GTimeSpan time)
{
  VastTiers *tiers = self->tiers;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&tiers->lock);

  if (was_compiled)
    {
      tiers->compiled_time = update_estimate (tiers->compiled_time, time);
      return;
    }
  tiers->first_tier_time = update_estimate (tiers->has_run ? tiers->first_tier_time : 0, time);
  tiers->unreported_time += tiers->first_tier_time;
  tiers->has_run = TRUE;
}
