/* The way of every call of a routine: into a graph, through a recipe, into a view, into the pending calls, or to
 * the device by itself. */

#include "vast/array/observer-private.h"
#include "vast/graph/dynamic-views-private.h"
#include "vast/runtime/calls/deferral-private.h"
#include "vast/runtime/calls/dispatch-private.h"
#include "vast/runtime/calls/single-call-private.h"
#include "vast/runtime/calls/small-calls-private.h"

gboolean
vast_unify_device (VastDevice **device, VastArray *array, GError **error)
{
  VastDevice *own = array->device;

  if (*device != NULL && own != *device)
    return vast_fail (error, VAST_ERROR_VALUE,
                      "the arrays are on different devices, %s and %s; move one with asarray",
                      (*device)->spec, own->spec);
  *device = own;
  return TRUE;
}

static VastDevice *
find_device (VastDevice *fallback, VastArray *const *arrays, guint n_arrays, GError **error)
{
  VastDevice *device = NULL;

  for (guint i = 0; i < n_arrays; i++)
    {
      if (arrays[i] == NULL || arrays[i]->kind == VAST_ARRAY_WEAK)
        continue;
      if (arrays[i]->kind == VAST_ARRAY_SYMBOLIC)
        return vast_fail_null (error, VAST_ERROR_STATE,
                               "a symbolic array is used while its graph is not being recorded");
      if (!vast_unify_device (&device, arrays[i], error))
        return NULL;
    }
  return vast_device_resolve (device != NULL ? device : fallback, error);
}

static VastArray *
make_view (const VastArrayType *type, const VastArray *source)
{
  VastArray *view =
      vast_array_new_view (source->mem_ref, type->dtype, &type->layout, type->read_only);
  gsize ratio = vast_dtype_get_size (source->dtype) / vast_dtype_get_size (type->dtype);

  if (vast_layout_get_size (&type->layout) > 0)
    view->layout.offset += source->layout.offset * (gint64) ratio;
  return view;
}

/* A write has no results. */
static gboolean
run (VastPrototype *prototype, VastArray *const *arrays, gboolean insists, VastArray **results,
     GError **error)
{
  if (prototype->is_view)
    {
      results[0] = make_view (prototype->results, arrays[0]);
      return TRUE;
    }

  g_auto (VastSingleCall) call = { prototype, arrays, vast_queue_get_current (prototype->device) };
  VastDeferralOutcome outcome =
      vast_defer (prototype, arrays, call.queue, insists, call.results, error);

  if (outcome == VAST_DEFERRAL_DECLINED ? insists || !vast_single_call_run (&call, error)
                                        : outcome == VAST_DEFERRAL_FAILED)
    return FALSE;
  for (guint i = 0; i < prototype->n_results; i++)
    {
      const VastArrayType *type = &prototype->results[i];

      results[i] =
          vast_array_new_view (call.results[i], type->dtype, &type->layout, type->read_only);
    }
  return TRUE;
}

typedef enum
{
  PLAIN,
  INSISTS,
  HAS_DESTINATION,
} Manner;

static gboolean
call_now (const VastCall *call, VastDevice *device, VastArray *const *arrays, Manner manner,
          VastArray **results, GError **error)
{
  gboolean has_destination = manner == HAS_DESTINATION;

  device = find_device (device, arrays, vast_call_count_arrays (call) + has_destination, error);

  g_autoptr (VastPrototype) prototype =
      device != NULL ? vast_prototype_find (call, device, arrays, has_destination, error) : NULL;

  const VastObserver *observer = vast_observer;

  if (prototype == NULL || (observer != NULL && !observer->prepare_call (prototype, arrays, error))
      || !run (prototype, arrays, manner == INSISTS, results, error))
    return FALSE;
  if (observer != NULL)
    observer->note_call (prototype, arrays, results);
  if (prototype->written >= 0)
    results[0] = g_object_ref (arrays[prototype->written]);
  return TRUE;
}

static gboolean
record (VastGraph *graph, const VastCall *call, VastArray *const *arrays, VastArray **results,
        GError **error)
{
  for (guint i = 0; i < vast_call_count_arrays (call); i++)
    if (!vast_graph_prepare_use (graph, arrays[i], error))
      return FALSE;
  if (!vast_graph_record (graph, call, arrays, results, error))
    return FALSE;
  if (call->routine->effect == VAST_EFFECT_WRITE
      && !vast_graph_finish_write (graph, arrays[0], error))
    g_clear_object (&results[0]);
  return results[0] != NULL;
}

static void
mark_scalars (const VastCall *call, VastArray *const *arrays, VastArray **results)
{
  const VastRoutine *routine = call->routine;
  gboolean follows_first = routine->effect == VAST_EFFECT_VIEW || routine->copies;

  if (routine->effect == VAST_EFFECT_WRITE || routine->gives_arrays
      || (follows_first && !arrays[0]->is_scalar))
    return;
  for (guint i = 0; i < vast_call_count_results (call); i++)
    results[i]->is_scalar = results[i]->layout.rank == 0;
}

static inline VastArray *
run_small (const VastCall *call, VastArray *const *arrays, gboolean may_wait)
{
  VastArray *result =
      call->routine->form != VAST_FORM_NONE && call->routine->effect != VAST_EFFECT_VIEW
          ? vast_run_small_call (call, arrays, may_wait)
          : NULL;

  if (result != NULL)
    mark_scalars (call, arrays, &result);
  return result;
}

static gboolean
dispatch (const VastCall *call, VastDevice *device, VastArray *const *arrays, Manner manner,
          VastArray **results, GError **error)
{
  VastGraph *graph = manner != HAS_DESTINATION ? vast_graph_get_recording () : NULL;

  if (vast_error_is_set (error))
    return FALSE;
  if (graph == NULL && manner == PLAIN && (results[0] = run_small (call, arrays, TRUE)) != NULL)
    return TRUE;
  if (!vast_call_check (call, arrays, error)
      || !(graph != NULL ? record (graph, call, arrays, results, error)
                         : call_now (call, device, arrays, manner, results, error)))
    {
      g_prefix_error (error, "%s: ", call->routine->name);
      return FALSE;
    }
  if (manner != HAS_DESTINATION)
    mark_scalars (call, arrays, results);
  return TRUE;
}

gboolean
vast_dispatch_several (const VastCall *call, VastDevice *device, VastArray *const *arrays,
                       VastArray **results, GError **error)
{
  return dispatch (call, device, arrays, PLAIN, results, error);
}

VastArray *
vast_dispatch (const VastCall *call, VastDevice *device, VastArray *const *arrays, GError **error)
{
  VastArray *result = NULL;

  dispatch (call, device, arrays, PLAIN, &result, error);
  return result;
}

VastArray *
vast_dispatch_at_once (const VastCall *call, VastArray *const *arrays)
{
  return vast_graph_get_recording () == NULL ? run_small (call, arrays, FALSE) : NULL;
}

VastArray *
vast_dispatch_deferred (const VastCall *call, VastArray *const *arrays)
{
  VastArray *result = NULL;

  dispatch (call, NULL, arrays, INSISTS, &result, NULL);
  return result;
}

VastArray *
vast_dispatch_into (const VastCall *call, VastArray *const *arrays, VastArray *destination,
                    GError **error)
{
  guint count = vast_call_count_arrays (call);
  g_autofree VastArray **all = g_new (VastArray *, count + 1);
  VastArray *result = NULL;

  if (vast_error_is_set (error))
    return NULL;
  if (!vast_array_check_has_memory (destination, error))
    {
      g_prefix_error (error, "%s: ", call->routine->name);
      return NULL;
    }
  memcpy (all, arrays, count * sizeof (VastArray *));
  all[count] = destination;
  dispatch (call, NULL, all, HAS_DESTINATION, &result, error);
  return result;
}
