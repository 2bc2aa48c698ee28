/* An eager call is a trace of one routine, which is planned and launched like any graph. */

#include "vast/graph/graph-private.h"
#include "vast/runtime/dispatch-private.h"
#include "vast/runtime/launch-private.h"
#include "vast/runtime/plan-cache-private.h"

#define CACHED_PLANS 1024

typedef struct
{
  const VastCall *call;
  VastDevice *device;
  VastArray *const *arrays;
  VastArray *destination; /* of the result, or NULL for a new array */
  VastArray **inputs;     /* that, and the concrete ones among the arrays */
  VastSignature *signatures;
  guint n_inputs;
} Eager;

gboolean
vast_unify_device (VastDevice **device, VastArray *array, GError **error)
{
  VastDevice *own = vast_array_get_device (array);

  if (*device != NULL && own != *device)
    return vast_fail (error, VAST_ERROR_VALUE,
                      "the arrays are on different devices, %s and %s; move one with asarray",
                      (*device)->spec, own->spec);
  *device = own;
  return TRUE;
}

static gboolean
find_inputs (Eager *eager, GError **error)
{
  const VastRoutine *routine = eager->call->routine;
  VastDevice *device = NULL;

  for (guint i = 0; i <= vast_call_count_arrays (eager->call); i++)
    {
      VastArray *array = i == 0 ? eager->destination : eager->arrays[i - 1];

      if (array == NULL || array->kind == VAST_ARRAY_WEAK)
        continue;
      if (array->kind == VAST_ARRAY_SYMBOLIC)
        return vast_fail (error, VAST_ERROR_STATE,
                          "a symbolic array is used while its graph is not being recorded");
      if (!vast_unify_device (&device, array, error))
        return FALSE;
      eager->signatures[eager->n_inputs] = vast_signature_of (array, (gint) eager->n_inputs);
      eager->inputs[eager->n_inputs++] = array;
    }
  if (routine->effect == VAST_EFFECT_WRITE || eager->destination != NULL)
    vast_signatures_find_aliases (eager->signatures, eager->inputs, eager->n_inputs);
  eager->device = vast_device_resolve (device != NULL ? device : eager->device, error);
  return eager->device != NULL;
}

static VastPlan *
make_plan (const Eager *eager, GError **error)
{
  g_autoptr (VastTrace) trace = vast_trace_new (eager->device);

  trace->is_eager = TRUE;

  const VastSignature *signatures = eager->signatures;
  const VastValue *destination =
      eager->destination != NULL ? vast_trace_add_input (trace, signatures++) : NULL;
  const VastValue *results[VAST_MAX_RESULTS];

  vast_call_trace (eager->call, trace, eager->arrays, signatures, results);
  if (trace->error == NULL && destination != NULL)
    vast_trace_write_result (trace, destination, results[0]);
  else if (trace->error == NULL && eager->call->routine->effect != VAST_EFFECT_WRITE)
    for (guint i = 0; i < vast_call_count_results (eager->call); i++)
      vast_trace_add_output (trace, results[i]);
  return vast_plan_new (trace, eager->device, error);
}

/* Integers of one class fit the same dtypes. */
static gchar
classify_scalar (VastScalar scalar)
{
  gboolean is_negative = scalar.dtype == VAST_DTYPE_INT64 && scalar.integer < 0;
  guint n_bits = g_bit_storage (is_negative ? ~scalar.natural : scalar.natural);

  if (!vast_dtype_is_integer (scalar.dtype))
    return 0;
  n_bits = n_bits % 8 == 0 ? n_bits : n_bits | 7;
  return (gchar) (is_negative ? -n_bits : n_bits);
}

/* It holds the class of each weak scalar, but not its value. */
static GString *
make_key (const Eager *eager)
{
  const VastCall *call = eager->call;
  GString *key = g_string_sized_new (500);

  vast_key_append (key, (gintptr) call->routine);
  vast_key_append (key, (gintptr) eager->device);
  vast_key_append (key, call->n_more_arrays);
  g_string_append_c (key, (gchar) (eager->destination != NULL));
  for (guint i = 0; i < VAST_MAX_OPTIONS && call->routine->options[i].name != NULL; i++)
    {
      gsize size;
      gconstpointer data = vast_call_get_option_data (call, i, &size);

      vast_key_append (key, call->options[i].is_given ? (gint64) size : -1);
      if (size > 0)
        g_string_append_len (key, data, (gssize) size);
    }
  for (guint i = 0; i < vast_call_count_arrays (call); i++)
    {
      const VastArray *array = eager->arrays[i];

      g_string_append_c (key, (gchar) (array != NULL ? array->kind : VAST_ARRAY_UNSET));
      if (array != NULL && array->kind == VAST_ARRAY_WEAK)
        {
          g_string_append_c (key, (gchar) array->dtype);
          g_string_append_c (key, classify_scalar (array->scalar));
        }
    }
  for (guint i = 0; i < eager->n_inputs; i++)
    vast_key_append_signature (key, &eager->signatures[i]);
  return key;
}

/* Tells whether there are any. */
static gboolean
append_scalars (const Eager *eager, GString *key)
{
  gsize length = key->len;

  for (guint i = 0; i < vast_call_count_arrays (eager->call); i++)
    if (eager->arrays[i] != NULL && eager->arrays[i]->kind == VAST_ARRAY_WEAK)
      {
        const VastScalar *scalar = &eager->arrays[i]->scalar;

        vast_key_append (key, scalar->integer);
        g_string_append_len (key, (const gchar *) &scalar->imaginary, sizeof scalar->imaginary);
      }
  return key->len > length;
}

static VastPlan *
find_plan (const Eager *eager, GError **error)
{
  static VastPlanCache *cache;

  /* A view costs less to plan than to look up, and a loop over indices would fill the cache. */
  if (eager->call->routine->effect == VAST_EFFECT_VIEW && eager->destination == NULL)
    return make_plan (eager, error);
  if (g_once_init_enter (&cache))
    g_once_init_leave (&cache, vast_plan_cache_new (CACHED_PLANS));

  g_autoptr (GString) key = make_key (eager);
  gsize short_length = key->len;
  VastPlan *plan = vast_plan_cache_lookup (cache, key);

  if (plan == NULL && append_scalars (eager, key))
    plan = vast_plan_cache_lookup (cache, key);
  if (plan == NULL && (plan = make_plan (eager, error)) != NULL)
    vast_plan_cache_insert (
        cache, plan->takes_any_scalars ? g_string_truncate (key, short_length) : key, plan);
  return plan;
}

static gboolean
run_eagerly (Eager *eager, VastArray **results, GError **error)
{
  g_autofree VastArray **inputs = eager->inputs =
      g_new (VastArray *, vast_call_count_arrays (eager->call) + 1);
  g_autofree VastSignature *signatures = eager->signatures =
      g_new (VastSignature, vast_call_count_arrays (eager->call) + 1);
  g_autoptr (VastPlan) plan = find_inputs (eager, error) ? find_plan (eager, error) : NULL;
  g_autofree VastScalar *scalars = g_new (VastScalar, vast_call_count_arrays (eager->call));

  if (plan == NULL)
    return FALSE;
  for (guint i = 0; i < vast_call_count_arrays (eager->call); i++)
    if (eager->arrays[i] != NULL)
      scalars[i] = eager->arrays[i]->scalar;

  g_auto (VastLaunch) launch = { .plan = plan,
                                 .queue = vast_queue_get_current (eager->device),
                                 .inputs = eager->inputs,
                                 .scalars = scalars };

  if (!vast_launch_start (&launch, error))
    return FALSE;
  if (plan->outputs->len == 0)
    results[0] = g_object_ref (eager->inputs[0]);
  for (guint i = 0; i < plan->outputs->len; i++)
    results[i] = vast_launch_make_view (&launch, &g_array_index (plan->outputs, VastPlanView, i),
                                        eager->inputs);
  return TRUE;
}

gboolean
vast_dispatch_several (const VastCall *call, VastDevice *device, VastArray *const *arrays,
                       VastArray **results, GError **error)
{
  VastGraph *graph = vast_graph_get_recording ();

  if (vast_error_is_set (error))
    return FALSE;
  if (vast_call_check (call, arrays, error)
      && (graph != NULL ? vast_graph_record (graph, call, arrays, results, error)
                        : run_eagerly (&(Eager){ .call = call, .device = device, .arrays = arrays },
                                       results, error)))
    return TRUE;
  g_prefix_error (error, "%s: ", call->routine->name);
  return FALSE;
}

VastArray *
vast_dispatch (const VastCall *call, VastDevice *device, VastArray *const *arrays, GError **error)
{
  VastArray *result = NULL;

  vast_dispatch_several (call, device, arrays, &result, error);
  return result;
}

VastArray *
vast_dispatch_into (const VastCall *call, VastArray *const *arrays, VastArray *destination,
                    GError **error)
{
  VastArray *result = NULL;

  if (vast_array_check_concrete (destination, error) && vast_call_check (call, arrays, error))
    run_eagerly (&(Eager){ .call = call, .arrays = arrays, .destination = destination }, &result,
                 error);
  if (result == NULL)
    g_prefix_error (error, "%s: ", call->routine->name);
  return result;
}
