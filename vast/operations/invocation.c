/* One eager call of a kernel: its checks, and the stand-ins for arrays of the host. */

#include "vast/array/staging-private.h"
#include "vast/core/error-private.h"
#include "vast/operations/kernel-operation-private.h"

static gboolean
check_scalar (VastDType dtype, VastArray *array, GError **error)
{
  if (array->kind != VAST_ARRAY_WEAK)
    return vast_fail (error, VAST_ERROR_TYPE, "it takes a number, not an array");
  if (vast_dtype_is_float (array->dtype) && !vast_dtype_is_inexact (dtype))
    return vast_fail (error, VAST_ERROR_TYPE, "it takes %s, not a float",
                      vast_dtype_get_name (dtype));
  return vast_scalar_check_fits (array->scalar, dtype, error);
}

static gboolean
check_array (const VastKernelParameter *own, VastDevice *device, VastArray *array, GError **error)
{
  const VastParameter *parameter = &own->parameter;

  if (array->kind == VAST_ARRAY_WEAK)
    return vast_fail (error, VAST_ERROR_TYPE, "it takes an array, not a number");
  if (!vast_array_check_concrete (array, error))
    return FALSE;
  if (parameter->dtype != VAST_DTYPE_INVALID && parameter->dtype != array->dtype
      && !(own->takes_bools && array->dtype == VAST_DTYPE_BOOL))
    return vast_fail (error, VAST_ERROR_TYPE, "it takes %s, not %s",
                      vast_dtype_get_name (parameter->dtype), vast_dtype_get_name (array->dtype));
  if (vast_array_get_device (array) != device
      && vast_array_get_device (array) != vast_device_get_host ())
    return vast_fail (error, VAST_ERROR_VALUE,
                      "the array is on the device %s, and the kernel on %s",
                      vast_array_get_device (array)->spec, device->spec);
  if ((parameter->access & VAST_MAP_WRITE) && array->read_only)
    return vast_fail (error, VAST_ERROR_VALUE,
                      "the array is read-only, and the parameter is not const");
  if (parameter->kind == VAST_PARAMETER_CONTIGUOUS && !vast_layout_is_contiguous (&array->layout))
    return vast_fail (
        error, VAST_ERROR_VALUE,
        "a plain pointer takes a contiguous array; VAST_IN and VAST_OUT take any view");
  if (vast_array_get_size (array) % own->lanes != 0)
    return vast_fail (error, VAST_ERROR_VALUE, "the shape %s does not fill whole vectors of %d",
                      VAST_SHAPE_TEXT (&array->layout), own->lanes);
  return TRUE;
}

static gboolean
refuse_count (const VastKernelInterface *interface, guint count, GError **error)
{
  g_autoptr (GString) names = g_string_new (NULL);

  for (guint i = 0; i < interface->n_arguments; i++)
    g_string_append_printf (names, "%s%s", i > 0 ? ", " : "",
                            vast_kernel_interface_find (interface, i)->parameter.name);
  return vast_fail (error, VAST_ERROR_TYPE, "it takes %u arguments (%s), not %u",
                    interface->n_arguments, names->str, count);
}

gboolean
vast_kernel_check_arguments (const VastKernelInterface *interface, VastDevice *device,
                             VastArray *const *arrays, GError **error)
{
  if (vast_count_arrays (arrays) != interface->n_arguments)
    return refuse_count (interface, vast_count_arrays (arrays), error);

  for (guint i = 0; i < interface->n_arguments; i++)
    {
      const VastKernelParameter *own = vast_kernel_interface_find (interface, i);

      if (own->parameter.kind == VAST_PARAMETER_SCALAR
              ? !check_scalar (own->parameter.dtype, arrays[i], error)
              : !check_array (own, device, arrays[i], error))
        {
          g_prefix_error (error, "argument '%s': ", own->parameter.name);
          return FALSE;
        }
    }
  return TRUE;
}

/* Gives what the retriever has for a host array, or else the array itself. */
static VastArray *
retrieve (const VastRetriever *retriever, VastArray *array, VastDevice *device, GError **error)
{
  gboolean asks = retriever != NULL && vast_array_get_device (array) == vast_device_get_host ();
  g_autoptr (VastMemRef) memory = asks ? retriever->func (array, retriever->data) : NULL;

  if (memory == NULL)
    return g_object_ref (array);

  g_autoptr (VastArray) stand_in = vast_array_new_for_mem_ref (
      memory, array->dtype, array->layout.shape, array->layout.rank, error);

  if (stand_in != NULL && vast_array_get_device (stand_in) == device)
    return g_steal_pointer (&stand_in);
  if (stand_in != NULL)
    g_set_error (error, VAST_ERROR, VAST_ERROR_VALUE,
                 "it is on the device %s, and the kernel on %s",
                 vast_array_get_device (stand_in)->spec, device->spec);
  g_prefix_error (error, "the memory from the buffer retriever: ");
  return NULL;
}

/* @arrays are checked, and each is on @device. */
static gboolean
launch (const VastKernelSettings *settings, const VastKernelInterface *interface,
        VastDevice *device, VastArray *const *arrays, GError **error)
{
  g_auto (VastBatch) batch = { NULL };

  vast_batch_init (&batch);
  if (!vast_kernel_encode (settings, interface, device, arrays, &batch, error))
    return FALSE;

  VastWork work =
      vast_batch_get_work (&batch, (VastBatchMark){ 0, 0 }, vast_batch_get_end (&batch));

  return work.n_commands == 0 || vast_submit (vast_queue_get_current (device), &work, NULL, error);
}

gboolean
vast_kernel_invoke (const VastKernelSettings *settings, VastDevice *device,
                    VastArray *const *arrays, GError **error)
{
  const VastKernelInterface *interface =
      vast_user_kernel_get_interface (settings->kernel, device, error);
  g_autoptr (GPtrArray) given = g_ptr_array_new_null_terminated (1, g_object_unref, TRUE);

  if (interface == NULL || !vast_kernel_check_arguments (interface, device, arrays, error))
    return FALSE;
  for (guint i = 0; arrays[i] != NULL; i++)
    {
      VastArray *array = retrieve (settings->retriever, arrays[i], device, error);

      if (array == NULL)
        return FALSE;
      g_ptr_array_add (given, array);
    }
  if (settings->retriever != NULL
      && !vast_kernel_check_arguments (interface, device, (VastArray *const *) given->pdata, error))
    return FALSE;

  g_autoptr (GPtrArray) staged = vast_stage (given, device, NULL, error);

  if (staged == NULL
      || !launch (settings, interface, device, (VastArray *const *) staged->pdata, error))
    return FALSE;
  for (guint i = 0; i < given->len; i++)
    if (staged->pdata[i] != given->pdata[i]
        && (vast_kernel_interface_find (interface, i)->parameter.access & VAST_MAP_WRITE)
        && !vast_unstage (staged->pdata[i], given->pdata[i], error))
      return FALSE;
  return TRUE;
}
