#include "vast/compiler/tiers-private.h"

#include <math.h>

/* Times are in microseconds. */
#define ADDITIONS_PER_MICROSECOND 20000
#define LEAST_TIMED_GUESS 15
#define LARGEST_GUESS 10000
/* Waking the driver's threads and handing memory over take about this long, so a shorter step cannot gain. */
#define LEAST_COMPILED_TIME 150
/* A step has taken this long before its source is worth printing. */
#define PRINTING_TIME 2000
/* A compiled kernel runs this often before it is judged. Its first launch loads its code. */
#define FIRST_TRIALS 3
/* The helper process builds the code for grids below this size. */
#define MAX_ITEMS 65535

#define N_SIZES 64

typedef struct
{
  gdouble time;
  guint64 n_samples;
} Estimate;

/* What the two tiers take for a unit of work. Steps with the same program and about the same size share
 * this, so that a loop with many such steps tries the slower tier no more often than one step would. */
typedef struct
{
  GMutex lock;
  Estimate first_tier;
  Estimate compiled;
  guint64 n_choices; /* since the compiled kernel has been ready */
} Comparison;

struct _VastTiers
{
  VastDevice *device;
  VastSchedule schedule;
  gdouble work; /* in additions */
  gboolean is_timed;

  VastProgram *program; /* set once, after the source */
  VastSource source;

  GMutex lock;               /* guards the rest */
  Estimate own;              /* of a launch on the first tier; a guess until one has been timed */
  GTimeSpan unreported_time; /* on the first tier, which the program has not been told of */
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
  self->work = vast_kernel_estimate_work (step->kernel);
  self->own.time = MIN (self->work / ADDITIONS_PER_MICROSECOND, LARGEST_GUESS);
  self->unreported_time = (GTimeSpan) self->own.time;
  self->is_timed = self->own.time >= LEAST_TIMED_GUESS && schedule->n_items < MAX_ITEMS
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
  VastTarget target = device->info.target;

  target.group_size = self->group_size;
  if (self->kernel != NULL)
    vast_source_init (source, self->kernel, schedule, &target);
  else
    vast_source_init_procedure (source, &self->invocation.procedure, self->accesses, &target);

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

  if (self->own.time < LEAST_COMPILED_TIME
      || (g_atomic_pointer_get (&self->program) == NULL && self->unreported_time < PRINTING_TIME))
    return FALSE;
  *time = self->unreported_time;
  self->unreported_time = 0;
  return TRUE;
}

static Comparison *
get_comparison (const VastTiers *self, VastProgram *program)
{
  Comparison *by_size = vast_program_get_notes (program, N_SIZES * sizeof (Comparison));

  return &by_size[MIN (ilogb (self->work), N_SIZES - 1)];
}

/* The slower tier is tried again at each doubling of the count, since its time may have been a stray one. A
 * plan chooses for all its steps before it runs any, so the first trials may not have been timed yet. */
static gboolean
prefers_compiled (Comparison *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  guint64 count = ++self->n_choices;
  gboolean is_faster =
      self->first_tier.n_samples == 0
      || (self->compiled.n_samples > 0 && self->compiled.time < self->first_tier.time);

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

  return compiled != NULL && prefers_compiled (get_comparison (tiers, program)) ? compiled : NULL;
}

/* The first launches fault pages in and load code, so the least of their times counts. After those it is a
 * running mean, since a busy machine delays the two tiers unequally. One stray time moves it only a little. */
static void
add_sample (Estimate *self, gdouble time)
{
  if (self->n_samples < FIRST_TRIALS)
    self->time = self->n_samples == 0 ? time : MIN (time, self->time);
  else
    self->time += (MIN (time, 3 * self->time) - self->time) / (time < self->time ? 2 : 4);
  self->n_samples++;
}

void
vast_step_note_time (const VastStep *self, gboolean was_compiled, GTimeSpan time)
{
  VastTiers *tiers = self->tiers;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&tiers->lock);
  VastProgram *program = g_atomic_pointer_get (&tiers->program);

  if (!was_compiled)
    {
      add_sample (&tiers->own, (gdouble) time);
      tiers->unreported_time += MIN (time, (GTimeSpan) tiers->own.time);
    }
  if (program == NULL)
    return;

  Comparison *comparison = get_comparison (tiers, program);

  g_mutex_lock (&comparison->lock);
  add_sample (was_compiled ? &comparison->compiled : &comparison->first_tier,
              (gdouble) time / tiers->work);
  g_mutex_unlock (&comparison->lock);
}
