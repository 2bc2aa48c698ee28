#include "vast/runtime/calls/pending-private.h"

/* A list is cut at the first good place after this many calls, and anywhere after four times as many. */
#define USUAL_CALLS 64

/* The memory of dropped arrays that a list may keep alive. */
#define MAX_KEPT_BYTES ((gsize) 64 << 20)

static void
free_input (gpointer data)
{
  g_autofree VastPendingInput *input = data;

  if (input->owns_memory)
    vast_mem_ref_unref (input->array.mem_ref);
}

VastPending *
vast_pending_new (VastQueue *queue, VastStartFunc flush)
{
  static gint64 last_id;
  VastPending *self = g_atomic_rc_box_new0 (VastPending);

  vast_claim_init_deferred (&self->claim, g_object_ref (queue), flush);
  self->id = ++last_id;
  self->calls = g_array_sized_new (FALSE, FALSE, sizeof (VastPendingCall), USUAL_CALLS / 2);
  self->arguments = g_array_sized_new (FALSE, FALSE, sizeof (VastPendingArgument), USUAL_CALLS / 2);
  self->scalars = g_array_new (FALSE, FALSE, sizeof (VastScalar));
  self->inputs = g_ptr_array_new_with_free_func (free_input);
  self->results = g_ptr_array_new_full (USUAL_CALLS / 2, (GDestroyNotify) vast_mem_ref_unref);
  self->held = g_ptr_array_new ();
  self->fewest_held = G_MAXUINT;
  return g_atomic_rc_box_acquire (self);
}

void
vast_pending_end (VastPending *self)
{
  vast_claim_release (&self->claim);
  for (guint i = 0; i < self->calls->len; i++)
    vast_prototype_unref (vast_pending_get_call (self, i)->prototype);
  g_array_unref (self->calls);
  g_array_unref (self->arguments);
  g_array_unref (self->scalars);
  g_ptr_array_unref (self->inputs);
  g_ptr_array_unref (self->results);
  g_ptr_array_unref (self->held);
  g_clear_error (&self->failure);
  g_object_unref (self->claim.queue);
  g_atomic_rc_box_release (self);
}

static guint
find_input (VastPending *self, VastArray *array)
{
  gboolean is_new_memory = TRUE;

  for (guint i = self->inputs->len; i-- > 0;)
    {
      const VastArray *other = &((VastPendingInput *) self->inputs->pdata[i])->array;

      if (other->mem_ref != array->mem_ref)
        continue;
      if (other->dtype == array->dtype && other->read_only == array->read_only
          && vast_layout_equal (&other->layout, &array->layout))
        return i;
      is_new_memory = FALSE;
    }

  VastPendingInput *input = g_new (VastPendingInput, 1);

  vast_array_borrow (&input->array, array->mem_ref, array->dtype, &array->layout, array->read_only);
  input->is_written = FALSE;
  input->owns_memory = is_new_memory;
  if (is_new_memory)
    self->input_bytes += g_object_ref (array->mem_ref)->size;
  g_ptr_array_add (self->inputs, input);
  return self->inputs->len - 1;
}

static VastPendingArgument
add_argument (VastPending *self, VastArray *array, gboolean writes)
{
  if (array == NULL)
    return (VastPendingArgument){ VAST_SOURCE_NONE };
  if (array->kind == VAST_ARRAY_WEAK)
    return (VastPendingArgument){ VAST_SOURCE_SCALAR,
                                  g_array_append_val (self->scalars, array->scalar)->len - 1 };
  if (array->mem_ref->block == NULL)
    return (VastPendingArgument){ VAST_SOURCE_RESULT, array->mem_ref->number,
                                  array->layout.offset };

  guint index = find_input (self, array);

  ((VastPendingInput *) self->inputs->pdata[index])->is_written |= writes;
  vast_claim_add (&self->claim, (VastUse){ array->mem_ref->block, writes });
  return (VastPendingArgument){ VAST_SOURCE_INPUT, index };
}

void
vast_pending_append (VastPending *self, VastPrototype *prototype, VastArray *const *arrays,
                     VastMemRef *const *results)
{
  VastPendingCall call = { g_atomic_rc_box_acquire (prototype), self->arguments->len,
                           self->results->len };

  g_array_append_val (self->calls, call);
  for (guint i = 0; i < prototype->n_arrays; i++)
    {
      VastPendingArgument argument = add_argument (self, arrays[i], (gint) i == prototype->written);

      g_array_append_val (self->arguments, argument);
    }
  for (guint i = 0; i < prototype->n_results; i++)
    {
      results[i]->promised_by = &self->claim;
      results[i]->number = self->results->len;
      g_ptr_array_add (self->results, g_object_ref (results[i]));
      g_ptr_array_add (self->held, results[i]);
    }
  self->n_writes += prototype->written >= 0;
}

gsize
vast_pending_measure_held (const VastPending *self)
{
  gsize total = 0;

  for (guint i = 0; i < self->held->len; i++)
    total +=
        vast_pending_is_held (self->held->pdata[i]) ? VAST_MEM_REF (self->held->pdata[i])->size : 0;
  return total;
}

static gboolean
keeps_too_much (const VastPending *self)
{
  gsize total = 0;

  for (guint i = 0; self->input_bytes > MAX_KEPT_BYTES && i < self->inputs->len; i++)
    {
      const VastPendingInput *input = self->inputs->pdata[i];

      if (input->owns_memory && !vast_pending_is_held (input->array.mem_ref))
        total += input->array.mem_ref->size;
    }
  return total > MAX_KEPT_BYTES;
}

/* Where few results are held, a statement has ended, and a cut stores no temporary. A cut before the same
 * call that began the list makes the next turns of a loop give the same list, which has a plan. */
gboolean
vast_pending_is_full (VastPending *self, const VastPrototype *next, guint scale)
{
  guint count = self->calls->len, usual = USUAL_CALLS * scale;

  for (guint i = self->held->len; i-- > 0;)
    if (!vast_pending_is_held (self->held->pdata[i]))
      g_ptr_array_remove_index_fast (self->held, i);
  if (count >= usual / 2 && count < usual)
    self->fewest_held = MIN (self->fewest_held, self->held->len);
  if (count >= 4 * usual || keeps_too_much (self))
    return TRUE;
  return count >= usual && self->held->len <= self->fewest_held
         && (count >= 2 * usual || next == vast_pending_get_call (self, 0)->prototype);
}
