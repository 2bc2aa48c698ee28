/* Changes of dtype and of device. */

#include "vast/array/observer-private.h"
#include "vast/array/transfer-private.h"
#include "vast/graph/graph-private.h"
#include "vast/routines/masks-private.h"

G_DEFINE_ENUM_TYPE (VastCopyMode, vast_copy_mode,
                    G_DEFINE_ENUM_VALUE (VAST_COPY_IF_NEEDED, "if-needed"),
                    G_DEFINE_ENUM_VALUE (VAST_COPY_ALWAYS, "always"),
                    G_DEFINE_ENUM_VALUE (VAST_COPY_NEVER, "never"))

static const VastValue *
lower_astype (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  return vast_trace_copy (trace, arrays[0], (VastDType) call->options[0].integer);
}

VAST_ROUTINE (astype, lower_astype, 1, .copies = TRUE, .form = VAST_FORM_ELEMENTWISE,
              .array_names = "x", .options = { { "dtype", VAST_OPTION_DTYPE, TRUE } });

/**
 * vast_astype:
 * @x: an array
 * @dtype: the dtype of the result
 * @error: return location for an error
 *
 * Copies an array, converting each element. Floats are rounded towards zero, and integers wrap. NaN,
 * and a float beyond the range of int32 or a wider @dtype, give an unspecified integer.
 *
 * Returns: (transfer full): a new row-major array
 */
VastArray *
vast_astype (VastArray *x, VastDType dtype, GError **error)
{
  VastCall call = { vast_astype_routine, { VAST_DTYPE_OPTION (dtype) } };

  return vast_dispatch_elementwise (&call, VAST_ARRAYS (x), error);
}

/* A graph reads an array anew at each run, unless its memory is read-only. Each run starts from a
 * fresh copy, and so may write to it. */
static VastArray *
transfer (VastArray *x, VastDevice *device, VastDType dtype, GError **error)
{
  VastGraph *graph = vast_graph_get_recording ();

  if (graph != NULL && !x->mem_ref->read_only)
    return vast_astype (x, dtype, error);

  g_autoptr (VastArray) copy =
      vast_array_transfer (x, graph != NULL ? vast_device_get_host () : device, dtype, error);

  if (copy == NULL || graph == NULL)
    return g_steal_pointer (&copy);
  vast_graph_find_node (graph, copy)->kind = VAST_NODE_CONSTANT;
  return vast_astype (copy, dtype, error);
}

static VastArray *
convert (VastArray *x, VastDevice *device, VastDType dtype, VastCopyMode copy, GError **error)
{
  gboolean is_weak = x->kind == VAST_ARRAY_WEAK;
  gboolean moves =
      x->kind == VAST_ARRAY_CONCRETE && device != NULL && device != vast_array_get_device (x);

  if (!vast_dtype_check (dtype, error) || (moves && !vast_device_check (device, error)))
    return NULL;
  if (copy == VAST_COPY_NEVER && (is_weak || dtype != x->dtype))
    return vast_fail_null (error, VAST_ERROR_VALUE, "making %s from %s needs a copy",
                           vast_dtype_get_name (dtype),
                           is_weak ? "a weak scalar" : vast_dtype_get_name (x->dtype));
  if (moves && !vast_array_escape (x, FALSE, "a move to another device", error))
    return NULL;
  if (moves && copy == VAST_COPY_NEVER)
    return vast_array_share (x, device, error);
  if (!moves && !is_weak && dtype == x->dtype && copy != VAST_COPY_ALWAYS)
    return g_object_ref (x);

  gboolean is_recorded = x->kind == VAST_ARRAY_SYMBOLIC || vast_graph_get_recording () != NULL;
  gboolean is_constant = is_recorded && x->kind == VAST_ARRAY_CONCRETE && x->mem_ref->read_only
                         && vast_array_get_device (x) == device
                         && device == vast_device_get_host ();

  if (moves || is_constant || (is_weak && !is_recorded))
    return transfer (x, device, dtype, error);

  VastArray *result = vast_astype (x, dtype, error);

  if (result != NULL)
    result->is_scalar = FALSE;
  return result;
}

/**
 * vast_asarray:
 * @x: an array or a weak scalar
 * @device: (nullable): the device of the result, or %NULL for that of @x
 * @dtype: the dtype of the result, or %VAST_DTYPE_INVALID for that of @x
 * @copy: whether to share the memory of @x
 * @error: return location for an error
 *
 * Gives an array on a device and of a dtype, which is @x itself if that will do.
 *
 * Memory is shared between two devices only with %VAST_COPY_NEVER, and only if both use the host's.
 * Work on such an array is synchronous.
 *
 * Returns: (transfer full): the array
 */
VastArray *
vast_asarray (VastArray *x, VastDevice *device, VastDType dtype, VastCopyMode copy, GError **error)
{
  VastArray *result = NULL;

  if (vast_error_is_set (error))
    return NULL;
  if (vast_array_check (x, error))
    result = convert (x, device, dtype != VAST_DTYPE_INVALID ? dtype : x->dtype, copy, error);
  if (result == NULL)
    g_prefix_error (error, "asarray: ");
  return result;
}

/**
 * vast_result_type:
 * @arrays: (array length=n_arrays) (nullable): arrays and weak scalars
 * @n_arrays: their number
 * @dtypes: (array length=n_dtypes) (nullable): further dtypes
 * @n_dtypes: their number
 * @error: return location for an error
 *
 * Promotes any number of operands. Weak scalars count last, whatever their place.
 *
 * Returns: the dtype
 */
VastDType
vast_result_type (VastArray **arrays, gsize n_arrays, const VastDType *dtypes, gsize n_dtypes,
                  GError **error)
{
  VastDType strong = VAST_DTYPE_INVALID, weak = VAST_DTYPE_INVALID;

  for (gsize i = 0; i < n_arrays + n_dtypes; i++)
    {
      if (vast_error_is_set (error)
          || (i < n_arrays ? !vast_array_check_dtype (arrays[i], error)
                           : !vast_dtype_check (dtypes[i - n_arrays], error)))
        return VAST_DTYPE_INVALID;

      VastDType dtype = i < n_arrays ? arrays[i]->dtype : dtypes[i - n_arrays];
      VastDType *so_far = i < n_arrays && arrays[i]->kind == VAST_ARRAY_WEAK ? &weak : &strong;

      /* Weak integers are of one kind, whatever their size. */
      dtype = so_far == &weak && dtype == VAST_DTYPE_UINT64 ? VAST_DTYPE_INT64 : dtype;
      *so_far = *so_far != VAST_DTYPE_INVALID ? vast_dtype_promote (*so_far, dtype) : dtype;
    }
  if (n_arrays + n_dtypes == 0)
    g_set_error (error, VAST_ERROR, VAST_ERROR_VALUE, "result_type: it needs an array or a dtype");
  return strong != VAST_DTYPE_INVALID ? vast_dtype_promote_weak (strong, weak) : weak;
}
