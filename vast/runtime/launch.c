/* Submits the steps of a run, in parts that end where the host has something to do. */

#include "vast/compiler/tiers-private.h"
#include "vast/device/waiting-private.h"
#include "vast/runtime/launch-private.h"
#include "vast/runtime/profile-private.h"

/* A run that can be cancelled has at most two parts of this many steps enqueued. */
#define CANCELLABLE_STEPS VAST_STREAMS

/* Once the event is complete, that many steps are. */
typedef struct
{
  VastEvent *event;
  guint n_steps;
} Milestone;

static void
free_milestone (gpointer data)
{
  g_object_unref (((Milestone *) data)->event);
  g_free (data);
}

static void
add_milestone (VastLaunch *self, VastEvent *event, guint n_steps)
{
  if (self->progress == NULL && vast_event_is_known_complete (event))
    return;

  Milestone milestone = { g_object_ref (event), n_steps };

  g_queue_push_tail (&self->pending, g_memdup2 (&milestone, sizeof milestone));
}

static gboolean
wait_for_steps (VastLaunch *self, guint n_steps, GError **error)
{
  const Milestone *next;

  while ((next = g_queue_peek_head (&self->pending)) != NULL && next->n_steps <= n_steps)
    {
      if (!vast_event_wait (next->event, error))
        return FALSE;
      if (self->progress != NULL)
        self->progress (next->n_steps, self->plan->steps->len, self->progress_data);
      free_milestone (g_queue_pop_head (&self->pending));
    }
  return TRUE;
}

static gboolean
is_for_first_tier (const VastLaunch *self, guint step)
{
  return g_array_index (self->batch.commands, VastCommand, self->marks[step].command)
      .is_for_first_tier;
}

/* With a progress function, the last command of each step signals. */
static gboolean
submit_steps (VastLaunch *self, guint first, guint end, GError **error)
{
  g_autoptr (GPtrArray) signals =
      self->progress != NULL ? g_ptr_array_new_with_free_func (g_object_unref) : NULL;
  g_autoptr (VastEvent) event = NULL;
  VastWork work = vast_batch_get_work (&self->batch, self->marks[first], self->marks[end]);

  work.signals = signals;
  work.is_detached = self->is_detached;
  /* One wait then covers the kernel and the mapping that the next step needs, and its time counts both. */
  work.returns_to_host = vast_step_is_timed (vast_plan_get_step (self->plan, first))
                         && !is_for_first_tier (self, first) && !self->is_detached;

  GError *failure = NULL;
  gboolean succeeded = vast_submit (self->queue, &work, &event, &failure);

  /* An interruption comes before the first command or after the last. */
  self->has_begun |= event != NULL || !g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  self->n_enqueued = event != NULL ? end : first;
  if (!succeeded)
    {
      g_propagate_error (error, failure);
      return FALSE;
    }
  for (guint i = 0; signals != NULL && i + 1 < signals->len; i++)
    add_milestone (self, signals->pdata[i], first + i + 1);
  add_milestone (self, event, end);
  return TRUE;
}

/* Submits steps that find_end_of_part () has grouped. A step that is timed is waited for. */
static gboolean
submit_part (VastLaunch *self, guint first, guint end, GError **error)
{
  const VastStep *step = vast_plan_get_step (self->plan, first);

  if (!vast_step_is_timed (step))
    return submit_steps (self, first, end, error);

  gint64 start = g_get_monotonic_time ();

  if (!submit_steps (self, first, end, error) || !wait_for_steps (self, end, error))
    return FALSE;
  vast_step_note_time (step, !is_for_first_tier (self, first), g_get_monotonic_time () - start);
  return TRUE;
}

/* A part has the steps of one tier, up to the next that runs on the host. A step that is timed has a part
 * to itself. */
static guint
find_end_of_part (const VastLaunch *self, guint first, guint limit)
{
  for (guint end = first; end < limit; end++)
    {
      const VastStep *step = vast_plan_get_step (self->plan, end);

      if (vast_step_runs_on_host (step)
          || is_for_first_tier (self, end) != is_for_first_tier (self, first))
        return end;
      if (vast_step_is_timed (step) && !self->is_detached)
        return MAX (end, first + 1);
    }
  return limit;
}

/* What the step enqueues is ordered as any eager work is, and a mark after it stands for it. */
static gboolean
run_on_host (VastLaunch *self, guint index, GError **error)
{
  const VastStep *step = vast_plan_get_step (self->plan, index);

  /* Progress is not held back for the time that the step takes. */
  if ((self->progress != NULL && !wait_for_steps (self, index, error))
      || !vast_step_get_class (step)->run_on_host (self, step, error))
    return FALSE;

  g_autoptr (VastEvent) event = vast_queue_mark (self->queue, error);

  if (event != NULL)
    add_milestone (self, event, index + 1);
  return event != NULL;
}

/* Earlier work on the queue is waited for first, so that no step is charged with it. */
static gboolean
run_profiled (VastLaunch *self, VastProfile *profile, GError **error)
{
  if (!vast_queue_finish (self->queue, error))
    return FALSE;

  gint64 start = g_get_monotonic_time ();

  if (!vast_launch_prepare (self, error))
    return FALSE;
  vast_profile_add (profile, self->plan, NULL, start);
  for (guint i = 0; i < self->plan->steps->len; i++)
    {
      const VastStep *step = vast_plan_get_step (self->plan, i);

      start = g_get_monotonic_time ();
      if (g_cancellable_set_error_if_cancelled (g_cancellable_get_current (), error)
          || !(vast_step_runs_on_host (step) ? run_on_host (self, i, error)
                                             : submit_part (self, i, i + 1, error))
          || !vast_launch_wait (self, error))
        return FALSE;
      vast_profile_add (profile, self->plan, step, start);
    }
  return TRUE;
}

/* Parts that each end within a slice add up to a long wait, which must be open to interruption too. */
static gboolean
ask_now_and_then (gint64 *next_time, GError **error)
{
  gint64 now = g_get_monotonic_time ();
  gboolean is_due = *next_time > 0 && now >= *next_time;

  if (is_due || *next_time == 0)
    *next_time = now + VAST_WAIT_SLICE;
  return !is_due || vast_wait_goes_on (error);
}

static gboolean
run_in_parts (VastLaunch *self, GError **error)
{
  GCancellable *cancellable = g_cancellable_get_current ();
  guint n_steps = self->plan->steps->len;
  /* On a blocking queue, only the end of a part gives the host its turn. */
  gboolean goes_stepwise =
      (self->plan->device->info.is_blocking || self->plan->device->first_tier != NULL)
      && (cancellable != NULL || self->progress != NULL);
  guint part_size = goes_stepwise ? 1 : cancellable != NULL ? CANCELLABLE_STEPS : n_steps;
  gint64 next_question = 0;

  for (guint first = 0, previous = 0; first < n_steps;)
    {
      guint end = find_end_of_part (self, first, MIN (n_steps, first + part_size));

      if ((cancellable != NULL || goes_stepwise)
          && (!wait_for_steps (self, goes_stepwise ? first : previous, error)
              || g_cancellable_set_error_if_cancelled (cancellable, error)))
        return FALSE;
      if (first > 0 && !ask_now_and_then (&next_question, error))
        return FALSE;
      if (end > first ? !submit_part (self, first, end, error) : !run_on_host (self, end++, error))
        return FALSE;
      previous = first;
      first = end;
    }
  return TRUE;
}

/* An interruption ends only the wait: the work goes on, as it does where a run is one submission. */
static void
enqueue_the_rest (VastLaunch *self)
{
  guint n_steps = self->plan->steps->len;

  self->is_detached = TRUE;
  for (gboolean goes_on = vast_launch_encode (self, NULL); goes_on && self->n_enqueued < n_steps;)
    {
      guint end = find_end_of_part (self, self->n_enqueued, n_steps);

      goes_on = end > self->n_enqueued && submit_steps (self, self->n_enqueued, end, NULL);
    }
}

gboolean
vast_launch_start (VastLaunch *self, GError **error)
{
  GError *failure = NULL;

  if (self->plan->steps->len > 0 && vast_profile_get_current () != NULL)
    return run_profiled (self, vast_profile_get_current (), error);
  if (!vast_launch_prepare (self, error))
    return FALSE;
  if (run_in_parts (self, &failure))
    return TRUE;
  if (self->plan->device->first_tier != NULL && self->has_begun
      && g_cancellable_get_current () == NULL
      && g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    enqueue_the_rest (self);
  g_propagate_error (error, failure);
  return FALSE;
}

gboolean
vast_launch_wait (VastLaunch *self, GError **error)
{
  return wait_for_steps (self, G_MAXUINT, error);
}

void
vast_launch_clear (VastLaunch *self)
{
  for (guint i = 0; self->memories != NULL && i < self->plan->slots->len; i++)
    g_clear_pointer (&self->memories[i], vast_mem_ref_unref);
  g_clear_pointer (&self->memories, g_free);
  g_clear_pointer (&self->marks, g_free);
  vast_batch_clear (&self->batch);
  g_queue_clear_full (&self->pending, free_milestone);
}
