/* The reuse of temporaries. Kernels run in order, so a slot is free after the last that uses it. */

#include "vast/core/debug-private.h"
#include "vast/graph/plan-private.h"

/* The smallest free slot that is large enough. An output outlives the run, so it takes no more than
 * it needs. */
static gint
take_free_slot (VastPlan *self, GArray *free_slots, const VastPlanBuffer *buffer)
{
  gint64 best_size = buffer->is_output ? buffer->size + 1 : G_MAXINT64;
  guint best = free_slots->len;

  for (guint i = 0; i < free_slots->len; i++)
    {
      gint64 size = vast_plan_get_slot (self, g_array_index (free_slots, gint, i))->size;

      if (size >= buffer->size && size < best_size)
        {
          best = i;
          best_size = size;
        }
    }
  if (best == free_slots->len)
    return VAST_NO_SLOT;

  gint slot = g_array_index (free_slots, gint, best);

  g_array_remove_index_fast (free_slots, best);
  return slot;
}

static void
give_slot (VastPlan *self, GArray *free_slots, VastPlanBuffer *buffer)
{
  if (buffer->slot == VAST_NO_SLOT)
    buffer->slot = take_free_slot (self, free_slots, buffer);
  if (buffer->slot != VAST_NO_SLOT)
    return;
  buffer->slot = (gint) self->slots->len;
  g_array_append_vals (self->slots, &(VastSlot){ .size = buffer->size }, 1);
}

static guint *
find_last_steps (const VastPlan *self)
{
  guint *last_steps = g_new0 (guint, self->buffers->len);

  for (guint i = 0; i < self->steps->len; i++)
    {
      const GArray *arguments = vast_plan_get_step (self, i)->arguments;

      for (guint k = 0; k < arguments->len; k++)
        last_steps[g_array_index (arguments, gint, k)] = i;
    }
  return last_steps;
}

static void
mark_uses (VastPlan *self, const VastStep *step)
{
  for (guint i = 0; i < step->accesses->len; i++)
    {
      gint buffer = ((const VastAccess *) step->accesses->pdata[i])->buffer;

      if (buffer == VAST_NO_BUFFER)
        continue;

      VastSlot *slot = vast_plan_get_slot (self, vast_plan_get_buffer (self, buffer)->slot);

      slot->is_used = TRUE;
      slot->is_written |= i < step->kernel->stores->len;
    }
}

void
vast_plan_assign_slots (VastPlan *self)
{
  g_autoptr (GArray) free_slots = g_array_new (FALSE, FALSE, sizeof (gint));
  g_autofree guint *last_steps = find_last_steps (self);
  gboolean reuses = !vast_debug_is_on (VAST_DEBUG_NO_REUSE);

  for (guint i = 0; i < self->n_inputs; i++)
    give_slot (self, free_slots, vast_plan_get_buffer (self, (gint) i));

  for (guint i = 0; i < self->steps->len; i++)
    {
      const VastStep *step = vast_plan_get_step (self, i);
      const gint *buffers = (const gint *) step->arguments->data;

      for (guint k = 0; k < step->arguments->len; k++)
        give_slot (self, free_slots, vast_plan_get_buffer (self, buffers[k]));
      mark_uses (self, step);
      for (guint k = 0; reuses && k < step->arguments->len; k++)
        if (last_steps[buffers[k]] == i && buffers[k] >= (gint) self->n_inputs
            && !vast_plan_get_buffer (self, buffers[k])->is_output)
          g_array_append_val (free_slots, vast_plan_get_buffer (self, buffers[k])->slot);
    }

  /* An output may be empty, or never written. */
  for (guint i = 0; i < self->outputs->len; i++)
    give_slot (
        self, free_slots,
        vast_plan_get_buffer (self, g_array_index (self->outputs, VastPlanOutput, i).buffer));
}
