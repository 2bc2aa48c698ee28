/* Starts pending calls. They run as one plan, or else one by one, so that only a call that would have
 * failed by itself fails. */

#include "vast/ir/complex-private.h"
#include "vast/runtime/cache-private.h"
#include "vast/runtime/calls/pending-private.h"
#include "vast/runtime/calls/single-call-private.h"
#include "vast/runtime/launch-private.h"

#define CACHED_PLANS 256

typedef struct
{
  VastPending *list;
  GPtrArray *inputs;
  VastSignature *signatures;
  GArray *outputs; /* the numbers of the results that are held */
} Flush;

static void
clear_flush (Flush *self)
{
  g_ptr_array_unref (self->inputs);
  g_free (self->signatures);
  g_array_unref (self->outputs);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Flush, clear_flush)

static const VastPendingArgument *
get_arguments (const VastPending *list, const VastPendingCall *call)
{
  return &g_array_index (list->arguments, VastPendingArgument, call->first_argument);
}

/* How inputs overlap matters only where one of them is written. */
static VastSignature *
make_signatures (const VastPending *list, const GPtrArray *inputs)
{
  VastSignature *signatures = vast_signatures_new (inputs, list->n_writes > 0);
  g_autofree gboolean *is_written = g_new0 (gboolean, inputs->len);

  for (guint i = 0; i < inputs->len; i++)
    is_written[signatures[i].group] |= ((VastPendingInput *) list->inputs->pdata[i])->is_written;
  for (guint i = 0; i < inputs->len; i++)
    if (!is_written[signatures[i].group])
      signatures[i] = vast_signature_of (inputs->pdata[i], (gint) i);
  return signatures;
}

/* A view of floats in a complex result is one of its real or its imaginary parts. */
static const VastValue *
trace_view (VastTrace *trace, const VastValue *result, const VastArrayType *type, gint64 offset)
{
  VastLayout layout;

  vast_layout_copy (&layout, &type->layout);
  layout.offset = offset;
  if (type->dtype == result->dtype)
    return vast_trace_view (trace, result, &layout);
  layout.offset /= 2;
  for (gint axis = 0; axis < layout.rank; axis++)
    layout.strides[axis] /= 2;
  return vast_trace_part (trace, vast_trace_view (trace, result, &layout), offset % 2 != 0);
}

static void
trace_call (const VastPending *list, VastTrace *trace, const VastPendingCall *call,
            const VastValue *const *inputs, const VastValue **results)
{
  const VastPrototype *prototype = call->prototype;
  const VastValue *values[VAST_MAX_PENDING_ARRAYS] = { NULL };

  for (guint i = 0; i < prototype->n_arrays; i++)
    {
      VastPendingArgument argument = get_arguments (list, call)[i];

      if (argument.source == VAST_SOURCE_INPUT)
        values[i] = inputs[argument.index];
      else if (argument.source == VAST_SOURCE_RESULT)
        values[i] =
            trace_view (trace, results[argument.index], &prototype->arrays[i], argument.offset);
      else if (argument.source == VAST_SOURCE_SCALAR)
        {
          VastScalar scalar = g_array_index (list->scalars, VastScalar, argument.index);

          values[i] = prototype->takes_any_scalars
                          ? vast_trace_run_time_scalar (trace, scalar, (gint) argument.index)
                          : vast_trace_scalar (trace, scalar);
        }
    }
  vast_prototype_lower (prototype, trace, values, results + call->first_result);
}

static VastPlan *
make_plan (const Flush *self, GError **error)
{
  const VastPending *list = self->list;
  g_autoptr (VastTrace) trace = vast_trace_new (list->claim.queue->device);
  g_autofree const VastValue **inputs = g_new (const VastValue *, self->inputs->len);
  /* A write leaves its destination after the results. */
  g_autofree const VastValue **results = g_new (const VastValue *, list->results->len + 1);

  for (guint i = 0; i < self->inputs->len; i++)
    inputs[i] = vast_trace_add_input (trace, &self->signatures[i]);
  for (guint i = 0; trace->error == NULL && i < list->calls->len; i++)
    trace_call (list, trace, vast_pending_get_call (list, i), inputs, results);
  for (guint i = 0; trace->error == NULL && i < self->outputs->len; i++)
    vast_trace_add_output (trace, results[g_array_index (self->outputs, guint, i)]);
  return vast_plan_new (trace, trace->device, error);
}

/* The prototypes stand for the dtypes and layouts, so the key holds only how the calls connect. */
static void
make_key (const Flush *self, VastKey *key)
{
  const VastPending *list = self->list;

  vast_key_append (key, list->calls->len);
  for (guint i = 0; i < list->calls->len; i++)
    vast_key_append (key, vast_pending_get_call (list, i)->prototype->id);
  vast_key_append_bytes (key, list->arguments->data,
                         list->arguments->len * sizeof (VastPendingArgument));
  vast_key_append_bytes (key, self->outputs->data, self->outputs->len * sizeof (guint));
  for (guint i = 0; i < self->inputs->len; i++)
    {
      vast_key_append (key, self->signatures[i].group);
      vast_key_append (key, self->signatures[i].origin);
    }
}

static VastPlan *
find_plan (const Flush *self, GError **error)
{
  static VastCache *cache;
  VastKey key;

  if (g_once_init_enter (&cache))
    g_once_init_leave (&cache, vast_cache_new (CACHED_PLANS, (GDestroyNotify) vast_plan_unref));
  vast_key_init (&key);
  make_key (self, &key);

  VastPlan *plan = vast_cache_lookup (cache, &key);

  if (plan == NULL && (plan = make_plan (self, error)) != NULL && plan->takes_any_scalars)
    vast_cache_insert (cache, &key, plan);
  vast_key_clear (&key);
  return plan;
}

static gboolean
is_interruption (const GError *error)
{
  return g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

/* Gives the error to the results of the calls from @first up to @end, or keeps it for their writes. */
static void
fail_calls (VastPending *list, guint first, guint end, const GError *error)
{
  for (guint i = first; i < end; i++)
    {
      const VastPendingCall *call = vast_pending_get_call (list, i);

      for (guint k = 0; k < call->prototype->n_results; k++)
        vast_mem_ref_break_promise (list->results->pdata[call->first_result + k], error);
      if (call->prototype->written >= 0 && list->failure == NULL)
        list->failure = g_error_copy (error);
    }
}

/* Leaves the calls pending if it fails before anything has been enqueued. */
static gboolean
run_together (VastPending *list, GError **error)
{
  g_auto (Flush) self = { list, g_ptr_array_sized_new (list->inputs->len),
                          .outputs = g_array_new (FALSE, FALSE, sizeof (guint)) };

  for (guint i = 0; i < list->inputs->len; i++)
    g_ptr_array_add (self.inputs, &((VastPendingInput *) list->inputs->pdata[i])->array);
  for (guint i = 0; i < list->results->len; i++)
    if (vast_pending_is_held (list->results->pdata[i]))
      g_array_append_val (self.outputs, i);
  self.signatures = make_signatures (list, self.inputs);

  g_autoptr (VastPlan) plan = find_plan (&self, error);

  if (plan == NULL)
    return FALSE;

  g_auto (VastLaunch) launch = { .plan = plan,
                                 .queue = list->claim.queue,
                                 .inputs = (VastArray *const *) self.inputs->pdata,
                                 .scalars = (const VastScalar *) list->scalars->data };
  gboolean succeeded = vast_launch_start (&launch, error);

  if (succeeded || vast_launch_is_enqueued (&launch))
    for (guint i = 0; i < self.outputs->len; i++)
      vast_mem_ref_keep_promise (list->results->pdata[g_array_index (self.outputs, guint, i)],
                                 vast_launch_get_output (&launch, i));
  else if (launch.has_begun)
    fail_calls (list, 0, list->calls->len, *error);
  else
    return FALSE;
  list->n_started = list->calls->len;
  return succeeded;
}

static VastArray *
borrow_argument (const VastPending *list, VastPendingArgument argument, const VastArrayType *type,
                 VastArray *room)
{
  if (argument.source == VAST_SOURCE_NONE)
    return NULL;
  if (argument.source == VAST_SOURCE_INPUT)
    return &((VastPendingInput *) list->inputs->pdata[argument.index])->array;
  if (argument.source == VAST_SOURCE_SCALAR)
    vast_array_borrow_weak (room, g_array_index (list->scalars, VastScalar, argument.index));
  else
    {
      vast_array_borrow (room, list->results->pdata[argument.index], type->dtype, &type->layout,
                         type->read_only);
      room->layout.offset = argument.offset;
    }
  return room;
}

/* Only an interruption leaves the call pending. */
static gboolean
run_next (VastPending *list, GError **error)
{
  const VastPendingCall *call = vast_pending_get_call (list, list->n_started);
  VastPrototype *prototype = call->prototype;
  g_autofree VastArray *rooms = g_new (VastArray, prototype->n_arrays);
  VastArray *arrays[VAST_MAX_PENDING_ARRAYS];

  for (guint i = 0; i < prototype->n_arrays; i++)
    arrays[i] =
        borrow_argument (list, get_arguments (list, call)[i], &prototype->arrays[i], &rooms[i]);

  g_auto (VastSingleCall) single = { prototype, arrays, list->claim.queue };
  gboolean succeeded = vast_single_call_run (&single, error);

  if (!succeeded && !single.is_enqueued && is_interruption (*error))
    return FALSE;
  g_prefix_error (error, "%s: ", prototype->call.routine->name);
  for (guint i = 0; single.is_enqueued && i < prototype->n_results; i++)
    vast_mem_ref_keep_promise (list->results->pdata[call->first_result + i], single.results[i]);
  if (!single.is_enqueued)
    fail_calls (list, list->n_started, list->n_started + 1, *error);
  list->n_started++;
  return succeeded;
}

static gboolean
is_used_from (const VastPending *list, guint result, guint first_argument)
{
  for (guint i = first_argument; i < list->arguments->len; i++)
    if (g_array_index (list->arguments, VastPendingArgument, i).source == VAST_SOURCE_RESULT
        && g_array_index (list->arguments, VastPendingArgument, i).index == result)
      return TRUE;
  return FALSE;
}

/* Frees the results that the last call was the last to use, as plain calls would have. */
static void
drop_temporaries (VastPending *list)
{
  const VastPendingCall *call = vast_pending_get_call (list, list->n_started - 1);
  guint end = call->first_argument + call->prototype->n_arrays;

  for (guint i = 0; i < call->prototype->n_arrays; i++)
    {
      VastPendingArgument argument = get_arguments (list, call)[i];

      if (argument.source == VAST_SOURCE_RESULT
          && !vast_pending_is_held (list->results->pdata[argument.index])
          && !is_used_from (list, argument.index, end))
        vast_mem_ref_drop_block (list->results->pdata[argument.index]);
    }
}

/* Gives the first error, but an interruption before any other. */
static GError *
run_one_by_one (VastPending *list)
{
  GError *first = NULL;

  while (list->n_started < list->calls->len)
    {
      GError *error = NULL;

      if (!run_next (list, &error) && (first == NULL || is_interruption (error)))
        {
          g_clear_error (&first);
          first = g_steal_pointer (&error);
        }
      g_clear_error (&error);
      if (is_interruption (first))
        break;
      drop_temporaries (list);
    }
  return first;
}

/* A slice shares its parent's memory. */
static gboolean
can_be_read (VastMemRef *memory)
{
  return memory != NULL && (vast_pending_is_held (memory) || can_be_read (memory->parent));
}

static gboolean
has_effect (const VastPending *list)
{
  for (guint i = 0; i < list->held->len; i++)
    if (vast_pending_is_held (list->held->pdata[i]))
      return TRUE;
  for (guint i = 0; i < list->inputs->len; i++)
    {
      const VastPendingInput *input = list->inputs->pdata[i];

      if (input->is_written && can_be_read (input->array.mem_ref))
        return TRUE;
    }
  return FALSE;
}

static GError *
run (VastPending *list)
{
  GError *error = NULL;

  if (!has_effect (list))
    {
      list->n_started = list->calls->len;
      g_clear_error (&list->failure);
    }
  if (list->n_started == 0 && list->calls->len > 1 && !run_together (list, &error)
      && (list->n_started > 0 || is_interruption (error)))
    return error;
  g_clear_error (&error);
  return run_one_by_one (list);
}

gboolean
vast_pending_flush (VastClaim *claim, GError **error)
{
  VastPending *list = (VastPending *) claim;
  GError *failure = run (list);

  if (failure == NULL && list->failure != NULL)
    failure = g_error_copy (list->failure);
  if (list->n_started < list->calls->len || (list->failure != NULL && error == NULL))
    vast_claim_postpone (claim);
  else
    vast_pending_end (list);
  if (failure != NULL)
    g_propagate_error (error, failure);
  return failure == NULL;
}
