/* Runs the entries of a tape and their backward pass as one plan, which is found by their structure. */

#include "vast/array/observer-private.h"
#include "vast/ir/complex-private.h"
#include "vast/routines/gradients/journal-private.h"
#include "vast/routines/gradients/tape-private.h"
#include "vast/runtime/cache-private.h"
#include "vast/runtime/launch-private.h"

#define CACHED_PLANS 64

typedef struct
{
  const VastTape *tape;
  VastTrace *trace;
  const VastValue **sources;
  const VastValue **slots;
} Playback;

static const VastEntry *
get_entry (const VastTape *tape, guint index)
{
  return &g_array_index (tape->entries, VastEntry, index);
}

static const VastTaped *
get_arguments (const VastTape *tape, const VastEntry *entry)
{
  return (const VastTaped *) tape->arguments->data + entry->first_argument;
}

/* Only a plan that looks at no scalar has them filled in at each launch. */
static gboolean
takes_any_scalars (const VastEntry *entry)
{
  return entry->kind != VAST_ENTRY_OPERATION
         && (entry->prototype == NULL || entry->prototype->takes_any_scalars);
}

static gboolean
is_one_part (const VastLayout *layout)
{
  for (gint axis = 0; axis < layout->rank; axis++)
    if (layout->strides[axis] % 2 != 0 && layout->shape[axis] > 1)
      return FALSE;
  return TRUE;
}

/* Complex numbers and the floats that they are made of may be views of each other. */
static const VastValue *
view_slot (VastTrace *trace, const VastValue *slot, const VastTaped *argument)
{
  VastLayout layout = *argument->layout;

  if (argument->dtype == slot->dtype)
    return vast_trace_view (trace, slot, &layout);
  if (vast_dtype_is_complex (slot->dtype) && is_one_part (&layout))
    {
      layout.offset /= 2;
      for (gint axis = 0; axis < layout.rank; axis++)
        layout.strides[axis] /= 2;
      return vast_trace_part (trace, vast_trace_view (trace, slot, &layout),
                              argument->layout->offset % 2 != 0);
    }

  VastValue floats = *vast_trace_materialize (trace, slot);

  floats.dtype = argument->dtype;
  return vast_trace_view (trace, vast_trace_keep (trace, &floats, sizeof floats), &layout);
}

static const VastValue *
trace_argument (const Playback *self, const VastEntry *entry, const VastTaped *argument)
{
  if (argument->kind == VAST_TAPED_NONE)
    return NULL;
  if (argument->kind == VAST_TAPED_SOURCE)
    return self->sources[argument->index];
  if (argument->kind == VAST_TAPED_SLOT)
    return argument->layout != NULL
               ? view_slot (self->trace, self->slots[argument->index], argument)
               : self->slots[argument->index];

  VastScalar scalar = g_array_index (self->tape->scalars, VastScalar, argument->index);

  return takes_any_scalars (entry) && !vast_dtype_is_complex (scalar.dtype)
             ? vast_trace_run_time_scalar (self->trace, scalar, (gint) argument->index)
             : vast_trace_scalar (self->trace, scalar);
}

static void
trace_call (VastTrace *trace, const VastEntry *entry, const VastValue *const *values,
            const VastValue **slots)
{
  const VastValue *results[VAST_MAX_RESULTS];

  trace->routine_name = entry->prototype->call.routine->name;
  vast_prototype_lower (entry->prototype, trace, values, results);

  /* A reshape that had to copy may give a view of a source that has been saved since. */
  for (guint i = 0; trace->error == NULL && i < entry->n_results; i++)
    slots[i] = (*results[i]->variable)->kind == VAST_STORAGE_INPUT
                   ? vast_trace_copy (trace, results[i], results[i]->dtype)
                   : results[i];
}

static void
trace_backward (VastTrace *trace, const VastEntry *entry, const VastValue *const *values,
                const VastValue **slots)
{
  vast_trace_pull_back (trace, values, entry->n_results,
                        (entry->n_arguments - entry->n_results) / 2);
  for (guint i = 0; trace->error == NULL && i < entry->n_results; i++)
    slots[i] = vast_trace_find_variable (trace, values[i])->gradient;
}

static void
trace_operation (const Playback *self, const VastEntry *entry, const VastValue *const *values)
{
  guint count = entry->n_arguments / 2;
  g_autofree VastMapFlags *access = g_new (VastMapFlags, count);

  for (guint i = 0; i < count; i++)
    access[i] = get_arguments (self->tape, entry)[i].access;
  vast_trace_recall_operation (self->trace, entry->operation, values, values + count, access,
                               count);
}

static void
trace_entry (const Playback *self, const VastEntry *entry)
{
  VastTrace *trace = self->trace;
  const VastValue **slots = self->slots + entry->first_slot;
  g_autofree const VastValue **values = g_new0 (const VastValue *, entry->n_arguments + 1);

  for (guint i = 0; i < entry->n_arguments; i++)
    values[i] = trace_argument (self, entry, &get_arguments (self->tape, entry)[i]);
  switch (entry->kind)
    {
    case VAST_ENTRY_CALL:
      return trace_call (trace, entry, values, slots);
    case VAST_ENTRY_COPY:
      *slots = vast_trace_copy (trace, values[0], get_arguments (self->tape, entry)->dtype);
      return;
    case VAST_ENTRY_VARIABLE:
      *slots = vast_trace_add_variable (trace, values[0]);
      return;
    case VAST_ENTRY_BACKWARD:
      return trace_backward (trace, entry, values, slots);
    case VAST_ENTRY_OPERATION:
      return trace_operation (self, entry, values);
    case VAST_ENTRY_BEGIN_CHECKPOINT:
      return vast_trace_begin_checkpoint (trace);
    case VAST_ENTRY_END_CHECKPOINT:
      return vast_trace_end_checkpoint (trace);
    }
}

static VastPlan *
make_plan (const VastTape *tape, const GArray *wanted, GError **error)
{
  g_autoptr (VastTrace) trace = vast_trace_new (tape->device);
  g_autofree const VastValue **values =
      g_new0 (const VastValue *, tape->sources->len + tape->n_slots);
  Playback self = { tape, trace, values, values + tape->sources->len };

  for (guint i = 0; i < tape->sources->len; i++)
    {
      VastSignature signature = vast_signature_of (tape->sources->pdata[i], (gint) i);

      signature.read_only = TRUE;
      self.sources[i] = vast_trace_add_input (trace, &signature);
    }
  for (guint i = 0; trace->error == NULL && i < tape->entries->len; i++)
    trace_entry (&self, get_entry (tape, i));
  for (guint i = 0; trace->error == NULL && i < wanted->len; i++)
    vast_trace_add_output (trace, self.slots[g_array_index (wanted, guint, i)]);
  return vast_plan_new (trace, tape->device, error);
}

static void
describe_argument (const VastTape *tape, const VastEntry *entry, const VastTaped *argument,
                   VastKey *key)
{
  vast_key_append (key, (gint64) argument->index << 16 | argument->dtype << 4 | argument->kind);
  if (argument->kind == VAST_TAPED_SCALAR
      && (!takes_any_scalars (entry) || vast_dtype_is_complex (argument->dtype)))
    vast_key_append_scalar (key, g_array_index (tape->scalars, VastScalar, argument->index));
  if (argument->layout == NULL)
    {
      vast_key_append (key, -1);
      return;
    }
  vast_key_append (key, argument->layout->offset);
  vast_key_append_signature (key, &(VastSignature){ argument->dtype, argument->layout });
}

/* A plan does not own the operations that it calls, so one that has any is not kept. */
static gboolean
make_key (const VastTape *tape, const GArray *wanted, VastKey *key)
{
  vast_key_append (key, (gintptr) tape->device);
  vast_key_append_bytes (key, wanted->data, wanted->len * sizeof (guint));
  vast_key_append (key, tape->sources->len);
  for (guint i = 0; i < tape->sources->len; i++)
    {
      const VastArray *source = tape->sources->pdata[i];

      vast_key_append_signature (key, &(VastSignature){ source->dtype, &source->layout });
    }
  for (guint i = 0; i < tape->entries->len; i++)
    {
      const VastEntry *entry = get_entry (tape, i);

      if (entry->operation != NULL)
        return FALSE;
      vast_key_append (key,
                       entry->prototype != NULL ? entry->prototype->id : -(gint64) entry->kind);
      vast_key_append (key, (gint64) entry->n_arguments << 32 | entry->n_results);
      for (guint k = 0; k < entry->n_arguments; k++)
        describe_argument (tape, entry, &get_arguments (tape, entry)[k], key);
    }
  return TRUE;
}

static VastPlan *
find_plan (const VastTape *tape, const GArray *wanted, GError **error)
{
  static VastCache *cache;
  VastKey key;

  if (g_once_init_enter (&cache))
    g_once_init_leave (&cache, vast_cache_new (CACHED_PLANS, (GDestroyNotify) vast_plan_unref));
  vast_key_init (&key);

  gboolean has_key = make_key (tape, wanted, &key);
  VastPlan *plan = has_key ? vast_cache_lookup (cache, &key) : NULL;

  if (plan == NULL && (plan = make_plan (tape, wanted, error)) != NULL && has_key
      && plan->takes_any_scalars)
    vast_cache_insert (cache, &key, plan);
  vast_key_clear (&key);
  return plan;
}

static GPtrArray *
run (const VastTape *tape, const GArray *wanted, GError **error)
{
  VastArray *const *sources = (VastArray *const *) tape->sources->pdata;

  for (guint i = 0; i < tape->sources->len; i++)
    if (!vast_array_check_concrete (sources[i], error))
      return NULL;

  g_autoptr (VastPlan) plan = find_plan (tape, wanted, error);

  if (plan == NULL)
    return NULL;

  g_auto (VastLaunch) launch = { .plan = plan,
                                 .queue = vast_queue_get_current (tape->device),
                                 .inputs = sources,
                                 .scalars = (const VastScalar *) tape->scalars->data };

  if (!vast_launch_start (&launch, error))
    return NULL;

  GPtrArray *results = vast_arrays_new ();

  for (guint i = 0; i < wanted->len; i++)
    g_ptr_array_add (
        results,
        vast_launch_make_view (&launch, &g_array_index (plan->outputs, VastPlanView, i), sources));
  return results;
}

/* The tapes around this one differentiate what it has computed. */
static void
list_in_outer_tapes (const VastTape *self, const GArray *wanted, const GPtrArray *results)
{
  for (VastTape *outer = vast_current_tape; outer != NULL; outer = outer->outer)
    {
      gboolean is_active = FALSE;

      for (guint i = 0; i < self->sources->len; i++)
        is_active |= vast_tape_is_active (outer, self->sources->pdata[i]);
      if (!is_active)
        continue;

      guint distance = vast_tape_append (outer, self);

      /* Copies, since a write to a result must not reach a later pull-back. */
      for (guint i = 0; i < wanted->len; i++)
        {
          const VastArray *result = results->pdata[i];
          VastTaped whole = { VAST_TAPED_SLOT, g_array_index (wanted, guint, i) + distance,
                              result->dtype };

          vast_tape_bind (outer, result,
                          vast_tape_add_entry (outer, (VastEntry){ VAST_ENTRY_COPY, 1, 1 }, &whole),
                          TRUE);
        }
    }
}

static guint
add_backward (VastTape *self, VastArray *const *cotangents)
{
  guint n_variables = self->watches->len, n_outputs = self->outputs->len;
  g_autofree VastTaped *arguments = g_new0 (VastTaped, n_variables + 2 * n_outputs + 1);

  for (guint i = 0; i < n_variables; i++)
    arguments[i] = (VastTaped){ VAST_TAPED_SLOT, g_array_index (self->watches, VastWatch, i).slot };
  for (guint i = 0; i < n_outputs; i++)
    {
      arguments[n_variables + i] =
          (VastTaped){ VAST_TAPED_SLOT, g_array_index (self->outputs, VastTapeOutput, i).slot };
      arguments[n_variables + n_outputs + i] = vast_tape_refer (self, cotangents[i]);
    }
  return vast_tape_add_entry (
      self, (VastEntry){ VAST_ENTRY_BACKWARD, n_variables + 2 * n_outputs, n_variables },
      arguments);
}

GPtrArray *
vast_tape_play (VastTape *self, VastArray *const *cotangents, gboolean with_value, GError **error)
{
  guint n_scalars = self->scalars->len, n_sources = self->sources->len;
  g_autoptr (GArray) wanted = g_array_new (FALSE, FALSE, sizeof (guint));

  g_hash_table_remove_all (self->memories);
  for (guint slot = add_backward (self, cotangents); slot < self->n_slots; slot++)
    g_array_append_val (wanted, slot);
  if (with_value)
    g_array_append_val (wanted, g_array_index (self->outputs, VastTapeOutput, 0).slot);

  const VastObserver *observer = g_steal_pointer (&vast_observer);
  VastTape *innermost = g_steal_pointer (&vast_current_tape);
  GPtrArray *results = run (self, wanted, error);

  vast_observer = observer;
  vast_current_tape = innermost;
  if (results != NULL)
    list_in_outer_tapes (self, wanted, results);
  vast_tape_drop_last_entry (self, n_scalars, n_sources);
  return results;
}
