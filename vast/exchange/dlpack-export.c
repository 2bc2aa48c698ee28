#include "vast/array/array-private.h"
#include "vast/backends/backends-private.h"
#include "vast/core/error-private.h"
#include "vast/exchange/cuda.h"
#include "vast/exchange/dlpack-private.h"
#include "vast/exchange/opencl.h"
#include "vast/routines/routines.h"

G_DEFINE_FLAGS_TYPE (VastDlpackFlags, vast_dlpack_flags,
                     G_DEFINE_ENUM_VALUE (VAST_DLPACK_NONE, "none"),
                     G_DEFINE_ENUM_VALUE (VAST_DLPACK_LEGACY, "legacy"),
                     G_DEFINE_ENUM_VALUE (VAST_DLPACK_HOST, "host"),
                     G_DEFINE_ENUM_VALUE (VAST_DLPACK_COPY, "copy"),
                     G_DEFINE_ENUM_VALUE (VAST_DLPACK_READ_ONLY, "read-only"))

/* It is a counted box, so that a capsule can keep it readable after its deleter has run. */
typedef struct
{
  union
  {
    VastDlLegacy legacy;
    VastDlVersioned versioned;
  };
  VastArray *array;
  GBytes *view; /* if the tensor is on the host */
  VastLayout layout;
} Export;

static void
free_export (gpointer data)
{
  Export *self = data;

  g_clear_pointer (&self->view, g_bytes_unref);
  g_object_unref (self->array);
  /* This leaves it with no deleter. */
  memset (self, 0, sizeof *self);
  g_atomic_rc_box_release (self);
}

VastArray *
vast_dlpack_find_own_array (gpointer tensor, VastDlpackFlags flags)
{
  Export *self = tensor;

  if ((flags & VAST_DLPACK_LEGACY ? self->legacy.deleter : self->versioned.deleter) != free_export)
    return NULL;
  return self->view == NULL || vast_array_get_device (self->array)->backend->is_host ? self->array
                                                                                     : NULL;
}

/**
 * vast_device_get_dlpack_device:
 * @self: a device
 * @type: (out): its `DLDeviceType`
 * @id: (out): its number
 *
 * Describes the device as DLPack does.
 */
void
vast_device_get_dlpack_device (VastDevice *self, gint *type, gint *id)
{
  g_return_if_fail (VAST_IS_DEVICE (self));

  const gchar *number = strchr (vast_device_get_spec (self), ':');

  *type = self->backend == &vast_opencl_backend ? VAST_DL_OPENCL
          : self->backend == &vast_cuda_backend ? VAST_DL_CUDA
                                                : VAST_DL_CPU;
  *id = number != NULL ? (gint) g_ascii_strtoll (number + 1, NULL, 10) : 0;
}

/* Some consumers ignore the offset of a tensor on the host, so the address includes it. */
static gboolean
lend_mapping (Export *self, VastDlTensor *tensor, GError **error)
{
  self->view =
      vast_array_map (self->array, self->array->read_only ? VAST_MAP_READ : VAST_MAP_WRITE, error);
  if (self->view == NULL)
    return FALSE;
  tensor->device_type = VAST_DL_CPU;
  tensor->data =
      (guint8 *) g_bytes_get_data (self->view, NULL) + vast_array_get_offset (self->array);
  return TRUE;
}

/* DLPack has no way to name an OpenCL queue, so the work on one is finished first. */
static gboolean
lend_buffer (Export *self, VastDlTensor *tensor, GError **error)
{
  gsize offset = 0;

  vast_device_get_dlpack_device (vast_array_get_device (self->array), &tensor->device_type,
                                 &tensor->device_id);
  if (tensor->device_type == VAST_DL_CUDA)
    {
      tensor->data = (gpointer) (guintptr) vast_array_get_cuda_address (self->array, 0, error);
      return tensor->data != NULL || vast_array_get_size (self->array) == 0;
    }
  if (!vast_mem_ref_get_cl_mem (self->array->mem_ref, NULL, &tensor->data, &offset, error))
    return FALSE;
  tensor->byte_offset = offset + vast_array_get_offset (self->array);
  return vast_mem_ref_wait (self->array->mem_ref, error);
}

static Export *
make_export (VastArray *array, VastDlpackFlags flags, GError **error)
{
  if ((flags & VAST_DLPACK_LEGACY) && array->read_only)
    return vast_fail_null (error, VAST_ERROR_VALUE,
                           "the array is read-only, which only DLPack 1.0 and later can say");

  Export *self = g_atomic_rc_box_new0 (Export);
  VastDlTensor tensor = {
    .rank = array->layout.rank,
    .code = vast_dl_codes[vast_dtype_get_kind (array->dtype)],
    .bits = 8 * vast_dtype_get_size (array->dtype),
    .lanes = 1,
    .shape = self->layout.shape,
    .strides = self->layout.strides,
  };
  gboolean on_host = (flags & VAST_DLPACK_HOST) || vast_array_get_device (array)->backend->is_host;
  guint64 marks = (array->read_only ? VAST_DL_READ_ONLY : 0)
                  | (flags & VAST_DLPACK_COPY ? VAST_DL_IS_COPIED : 0);

  self->array = g_object_ref (array);
  self->layout = array->layout;
  if (!(on_host ? lend_mapping : lend_buffer) (self, &tensor, error))
    g_clear_pointer (&self, free_export);
  else if (flags & VAST_DLPACK_LEGACY)
    self->legacy = (VastDlLegacy){ tensor, self, free_export };
  else
    self->versioned = (VastDlVersioned){ VAST_DL_MAJOR, 0, self, free_export, marks, tensor };
  return self;
}

/**
 * vast_array_to_dlpack:
 * @self: an array
 * @flags: what kind of tensor to make
 * @error: return location for an error
 *
 * Lends the memory of an array to another library until the tensor's deleter is called. A tensor on the host is
 * a view, as [method@Vast.Array.map] gives. One on an OpenCL device holds the buffer, as
 * [method@Vast.MemRef.get_cl_mem] gives it for this thread's queue. Both wait for the work on the array. One on a
 * CUDA device holds what [method@Vast.Array.get_cuda_address] gives for the default stream.
 *
 * Returns: (transfer full): the tensor
 */
gpointer
vast_array_to_dlpack (VastArray *self, VastDlpackFlags flags, GError **error)
{
  if (vast_error_is_set (error))
    return NULL;

  g_autoptr (VastArray) array =
      vast_array_check_concrete (self, error) ? vast_asarray (
          self,
          (flags & VAST_DLPACK_COPY) && (flags & VAST_DLPACK_HOST) ? vast_device_get_host () : NULL,
          VAST_DTYPE_INVALID, flags & VAST_DLPACK_COPY ? VAST_COPY_ALWAYS : VAST_COPY_NEVER, error)
                                              : NULL;
  Export *result = array != NULL && vast_array_check_concrete (array, error)
                       ? make_export (array, flags, error)
                       : NULL;

  if (result == NULL)
    g_prefix_error (error, "to_dlpack: ");
  return result;
}

/**
 * vast_dlpack_delete:
 * @tensor: (not nullable): a tensor of any library
 * @flags: whether it is %VAST_DLPACK_LEGACY
 *
 * Calls the deleter of a tensor, if it has one.
 */
void
vast_dlpack_delete (gpointer tensor, VastDlpackFlags flags)
{
  g_return_if_fail (tensor != NULL);

  GDestroyNotify deleter = flags & VAST_DLPACK_LEGACY ? ((VastDlLegacy *) tensor)->deleter
                                                      : ((VastDlVersioned *) tensor)->deleter;

  if (deleter != NULL)
    deleter (tensor);
}
