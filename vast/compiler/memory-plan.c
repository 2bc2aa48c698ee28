/* The reuse of temporaries. */

#include "vast/compiler/plan-private.h"
#include "vast/core/debug-private.h"

static gboolean
is_free_for (const VastSlot *slot, const VastStep *step)
{
  for (guint stream = 0; stream < VAST_STREAMS; stream++)
    if (slot->last_steps[stream] > step->preceded_by[stream])
      return FALSE;
  return TRUE;
}

/* The smallest free slot that is large enough. An output outlives the run, so it takes no more than
 * it needs. */
static gint
take_free_slot (VastPlan *self, GArray *free_slots, const VastPlanBuffer *buffer,
                const VastStep *step)
{
  gint64 best_size = buffer->is_output ? buffer->size + 1 : G_MAXINT64;
  guint best = free_slots->len;

  for (guint i = 0; i < free_slots->len; i++)
    {
      const VastSlot *slot = vast_plan_get_slot (self, g_array_index (free_slots, gint, i));

      if (slot->size >= buffer->size && slot->size < best_size && is_free_for (slot, step))
        {
          best = i;
          best_size = slot->size;
        }
    }
  if (best == free_slots->len)
    return VAST_NO_SLOT;

  gint slot = g_array_index (free_slots, gint, best);

  g_array_remove_index_fast (free_slots, best);
  return slot;
}

static void
give_new_slot (VastPlan *self, VastPlanBuffer *buffer)
{
  VastSlot slot = { .size = buffer->size };

  if (buffer->slot != VAST_NO_SLOT)
    return;
  memset (slot.last_steps, VAST_NO_STEP, sizeof slot.last_steps);
  buffer->slot = (gint) self->slots->len;
  g_array_append_val (self->slots, slot);
}

/* The first and the last step that use each buffer. */
typedef struct
{
  gint first;
  gint last;
  gboolean starts_in_parallel; /* a later step that uses it does not follow the first */
} Life;

static Life *
find_lives (const VastPlan *self)
{
  Life *lives = g_new (Life, self->buffers->len);

  for (guint i = 0; i < self->buffers->len; i++)
    lives[i] = (Life){ VAST_NO_STEP, VAST_NO_STEP, FALSE };
  for (gint i = 0; i < (gint) self->steps->len; i++)
    VAST_FOR_EACH_USE (use, vast_plan_get_step (self, i))
      {
        Life *life = &lives[use->buffer];

        life->first = life->first == VAST_NO_STEP ? i : life->first;
        life->last = i;
        life->starts_in_parallel |=
            i > life->first
            && vast_plan_get_step (self, i)
                       ->preceded_by[vast_plan_get_step (self, life->first)->stream]
                   < life->first;
      }
  return lives;
}

static void
occupy_slots (VastPlan *self, gint index, GArray *free_slots, const Life *lives)
{
  const VastStep *step = vast_plan_get_step (self, index);

  VAST_FOR_EACH_USE (use, step)
    {
      VastPlanBuffer *buffer = vast_plan_get_buffer (self, use->buffer);

      if (buffer->slot == VAST_NO_SLOT && !lives[use->buffer].starts_in_parallel)
        buffer->slot = take_free_slot (self, free_slots, buffer, step);
      give_new_slot (self, buffer);
      vast_plan_get_slot (self, buffer->slot)->is_written |= use->writes;
      vast_plan_get_slot (self, buffer->slot)->last_steps[step->stream] = index;
    }
}

void
vast_plan_assign_slots (VastPlan *self)
{
  g_autoptr (GArray) free_slots = g_array_new (FALSE, FALSE, sizeof (gint));
  g_autofree Life *lives = find_lives (self);
  gboolean reuses = !vast_debug_is_on (VAST_DEBUG_NO_REUSE);

  for (guint i = 0; i < self->n_inputs; i++)
    give_new_slot (self, vast_plan_get_buffer (self, (gint) i));

  for (gint i = 0; i < (gint) self->steps->len; i++)
    {
      occupy_slots (self, i, free_slots, lives);
      VAST_FOR_EACH_USE (use, vast_plan_get_step (self, i))
        {
          const VastPlanBuffer *buffer = vast_plan_get_buffer (self, use->buffer);

          if (!reuses || lives[use->buffer].last != i || use->buffer < (gint) self->n_inputs
              || buffer->is_output)
            continue;
          g_array_append_val (free_slots, buffer->slot);
          lives[use->buffer].last = VAST_NO_STEP;
        }
    }

  /* An output may be empty, or never written. */
  for (guint i = 0; i < self->outputs->len; i++)
    give_new_slot (
        self, vast_plan_get_buffer (self, g_array_index (self->outputs, VastPlanView, i).buffer));
}
