#include "vast/array/array-private.h"
#include "vast/backends/opencl/opencl-private.h"
#include "vast/exchange/cuda.h"
#include "vast/exchange/dlpack-private.h"
#include "vast/exchange/opencl.h"

static VastDType
find_dtype (const VastDlTensor *tensor, GError **error)
{
  VastDType dtype = VAST_DTYPE_INVALID;

  for (VastKind kind = VAST_KIND_BOOL; kind <= VAST_KIND_COMPLEX; kind++)
    if (vast_dl_codes[kind] == tensor->code && tensor->lanes == 1 && tensor->bits % 8 == 0)
      dtype = vast_dtype_find (kind, tensor->bits / 8);
  if (dtype == VAST_DTYPE_INVALID)
    g_set_error (error, VAST_ERROR, VAST_ERROR_TYPE,
                 "there is no dtype for %u lanes of %u bits with the type code %u", tensor->lanes,
                 tensor->bits, tensor->code);
  return dtype;
}

static VastMemRef *
wrap_buffer (const VastDlTensor *tensor, GError **error)
{
  cl_context context = NULL;
  cl_uint n_devices = 0;

  if (!vast_cl_load_driver (error)
      || !vast_cl_check (vast_cl.clGetMemObjectInfo (tensor->data, CL_MEM_CONTEXT,
                                                     sizeof (cl_context), &context, NULL),
                         "describe the buffer", error))
    return NULL;
  vast_cl.clGetContextInfo (context, CL_CONTEXT_NUM_DEVICES, sizeof n_devices, &n_devices, NULL);

  /* The number is the producer's own, and so can only choose among those of the context. */
  g_autofree cl_device_id *ids = g_new0 (cl_device_id, n_devices + 1);

  vast_cl.clGetContextInfo (context, CL_CONTEXT_DEVICES, n_devices * sizeof (cl_device_id), ids,
                            NULL);

  VastDevice *device = vast_device_open_cl_context (
      context, ids[(guint) tensor->device_id < n_devices ? tensor->device_id : 0], error);

  return device != NULL
             ? vast_mem_ref_new_for_cl_mem (vast_queue_get_current (device), tensor->data, error)
             : NULL;
}

static VastArray *
wrap (const VastDlTensor *tensor, gboolean read_only, GObject *owner, GError **error)
{
  VastDType dtype = find_dtype (tensor, error);
  gsize n_strides = tensor->strides != NULL ? tensor->rank : 0;
  gint64 strides[VAST_MAX_RANK];

  if (dtype == VAST_DTYPE_INVALID || !vast_shape_check (tensor->shape, tensor->rank, FALSE, error))
    return NULL;
  for (gsize axis = 0; axis < n_strides; axis++)
    if (__builtin_mul_overflow (tensor->strides[axis], tensor->bits / 8, &strides[axis]))
      strides[axis] = G_MININT64;

  if (tensor->device_type == VAST_DL_CPU || tensor->device_type == VAST_DL_CUDA_HOST)
    return vast_array_new_for_address ((guintptr) tensor->data + tensor->byte_offset, dtype,
                                       tensor->shape, tensor->rank, strides, n_strides, read_only,
                                       owner, error);
  if (tensor->device_type == VAST_DL_CUDA || tensor->device_type == VAST_DL_CUDA_MANAGED)
    return vast_array_new_for_cuda_address ((guintptr) tensor->data + tensor->byte_offset, dtype,
                                            tensor->shape, tensor->rank, strides, n_strides,
                                            read_only, 0, owner, error);
  if (tensor->device_type != VAST_DL_OPENCL)
    return vast_fail_null (error, VAST_ERROR_NOT_SUPPORTED,
                           "there is no back end for the device type %d", tensor->device_type);

  g_autoptr (VastMemRef) memory = wrap_buffer (tensor, error);

  if (memory == NULL)
    return NULL;
  memory->read_only |= read_only;
  memory->block->owner = g_object_ref (owner);
  memory->block->destroy = g_object_unref;
  return vast_array_new_strided (memory, dtype, tensor->shape, tensor->rank, strides, n_strides,
                                 tensor->byte_offset, error);
}

static void
delete_legacy (gpointer tensor)
{
  vast_dlpack_delete (tensor, VAST_DLPACK_LEGACY);
}

static void
delete_versioned (gpointer tensor)
{
  vast_dlpack_delete (tensor, VAST_DLPACK_NONE);
}

static VastArray *
take (gpointer tensor, VastDlpackFlags flags, GError **error)
{
  const VastDlVersioned *versioned = flags & VAST_DLPACK_LEGACY ? NULL : tensor;

  if (tensor == NULL)
    return vast_fail_null (error, VAST_ERROR_VALUE, "the tensor is NULL");
  if (versioned != NULL && versioned->major != VAST_DL_MAJOR)
    return vast_fail_null (error, VAST_ERROR_NOT_SUPPORTED,
                           "the tensor has version %u.%u, and Vast reads %d.x", versioned->major,
                           versioned->minor, VAST_DL_MAJOR);

  /* Vast then orders the work on the two as on any views. */
  VastArray *array = vast_dlpack_find_own_array (tensor, flags);

  if (array != NULL)
    {
      g_object_ref (array);
      vast_dlpack_delete (tensor, flags);
      return array;
    }

  g_autoptr (GObject) owner = g_object_new (G_TYPE_OBJECT, NULL);
  gboolean read_only = (flags & VAST_DLPACK_READ_ONLY)
                       || (versioned != NULL && (versioned->flags & VAST_DL_READ_ONLY));

  array = wrap (versioned != NULL ? &versioned->tensor : &((const VastDlLegacy *) tensor)->tensor,
                read_only, owner, error);
  if (array != NULL)
    g_object_set_data_full (owner, "tensor", tensor,
                            versioned != NULL ? delete_versioned : delete_legacy);
  return array;
}

/**
 * vast_array_new_from_dlpack:
 * @tensor: (nullable): a tensor whose producer has finished its work, or on CUDA has put the default stream
 *   behind it
 * @flags: whether it is %VAST_DLPACK_LEGACY, and is %VAST_DLPACK_READ_ONLY
 * @error: return location for an error
 *
 * Lays an array over another library's memory, without copying. Vast calls the tensor's deleter, on any
 * thread, when it is done with the memory. If this fails, the tensor is still the caller's.
 *
 * Returns: (transfer full): the array
 */
VastArray *
vast_array_new_from_dlpack (gpointer tensor, VastDlpackFlags flags, GError **error)
{
  if (vast_error_is_set (error))
    return NULL;

  VastArray *array = take (tensor, flags, error);

  if (array == NULL)
    g_prefix_error (error, "from_dlpack: ");
  return array;
}
