/* The memory and the commands of one run, before any is enqueued. */

#include "vast/memory/allocation/allocator-private.h"
#include "vast/runtime/launch-private.h"

static gboolean
allocate_slots (VastLaunch *self, GError **error)
{
  const VastPlan *plan = self->plan;

  for (guint i = 0; i < plan->slots->len; i++)
    {
      self->memories[i] =
          i < plan->n_inputs
              ? g_object_ref (self->inputs[i]->mem_ref)
              : vast_device_allocate (plan->device, self->allocator,
                                      vast_plan_get_slot (plan, (gint) i)->size, error);
      if (self->memories[i] == NULL)
        return FALSE;
    }
  return TRUE;
}

static VastCommand *
get_command (const VastLaunch *self, guint index)
{
  return &g_array_index (self->batch.commands, VastCommand, index);
}

/* Puts the commands of a step on its stream, after the steps of other streams that it must follow. */
static void
link_step (VastLaunch *self, guint index)
{
  const VastStep *step = vast_plan_get_step (self->plan, index);
  guint first = self->marks[index].command;

  /* Others may follow a step that has no commands, and through it the steps before it. */
  if (first == self->batch.commands->len)
    g_array_append_vals (self->batch.commands, &(VastCommand){ .kind = VAST_COMMAND_MARK }, 1);
  self->marks[index + 1] = vast_batch_get_end (&self->batch);
  for (guint i = first; i < self->batch.commands->len; i++)
    get_command (self, i)->stream = step->stream;
  get_command (self, self->batch.commands->len - 1)->signals = self->progress != NULL;

  for (guint i = 0; i < step->follows->len; i++)
    {
      guint stream =
          vast_plan_get_step (self->plan, g_array_index (step->follows, gint, i))->stream;
      guint last = self->marks[step->preceded_by[stream] + 1].command - 1;

      if (stream == step->stream)
        continue;
      get_command (self, last)->signals = TRUE;
      get_command (self, first)->follows[stream] = first - last;
    }
}

gboolean
vast_launch_encode (VastLaunch *self, GError **error)
{
  const VastPlan *plan = self->plan;

  if (self->batch.uses != NULL)
    vast_batch_clear (&self->batch);
  vast_batch_init (&self->batch);
  for (guint i = 0; i < plan->steps->len; i++)
    {
      const VastStep *step = vast_plan_get_step (plan, i);

      if (!vast_step_runs_on_host (step) && !vast_step_get_class (step)->encode (self, step, error))
        return FALSE;
      if (g_cancellable_set_error_if_cancelled (g_cancellable_get_current (), error))
        return FALSE;
      link_step (self, i);
    }
  return TRUE;
}

gboolean
vast_launch_prepare (VastLaunch *self, GError **error)
{
  const VastPlan *plan = self->plan;

  self->memories = g_new0 (VastMemRef *, plan->slots->len);
  if (!allocate_slots (self, error))
    return FALSE;
  if (plan->steps->len == 0)
    return TRUE;

  vast_plan_start_compiles (plan);
  self->marks = g_new0 (VastBatchMark, plan->steps->len + 1);
  return vast_launch_encode (self, error);
}
