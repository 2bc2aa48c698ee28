/* CUDA memory that Vast shares with other libraries.
 *
 * Their streams may be destroyed at any time, so Vast keeps none. It orders all shared memory with the default
 * stream, which every other waits for unless it was made non-blocking. */

#include "vast/exchange/cuda.h"
#include "vast/array/array-private.h"
#include "vast/backends/cuda/cuda-private.h"
#include "vast/memory/mem-ref-private.h"

#define DEFAULT_STREAM GINT_TO_POINTER (VAST_CUDA_STREAM_LEGACY)

static VastQueue *
get_default_queue (VastDevice *device)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&device->lock);
  VastQueue *queue = g_object_get_data (G_OBJECT (device), "default-stream");

  if (queue == NULL)
    {
      queue = vast_queue_new (device);
      queue->native = vast_cuda_wrap_default_stream (device->native);
      g_object_set_data (G_OBJECT (device), "default-stream", queue);
    }
  return queue;
}

/* An empty array may have no address, and so no device of its own. */
static VastDevice *
find_device (const VastForeign *foreign, GError **error)
{
  VastDevice *first = vast_device_open ("cuda", error);
  gint ordinal = 0;

  if (first == NULL || !vast_device_check (first, error))
    return NULL;
  if (foreign->size > 0
      && vast_cuda.cuPointerGetAttribute (&ordinal, VAST_CUDA_POINTER_DEVICE_ORDINAL,
                                          foreign->address)
             != 0)
    return vast_fail_null (error, VAST_ERROR_VALUE, "the address is not one of a CUDA device");

  g_autofree gchar *spec = g_strdup_printf ("cuda:%d", ordinal);

  return vast_device_open (spec, error);
}

/**
 * vast_array_new_for_cuda_address:
 * @address: where the element whose indices are all 0 lies, in the primary context of a CUDA device
 * @dtype: the type of the elements
 * @shape: (array length=rank) (nullable): the extent of each axis
 * @rank: the number of axes
 * @strides: (array length=n_strides) (nullable): the strides in bytes, or none for row-major order
 * @n_strides: @rank, or 0
 * @read_only: whether to refuse writes
 * @stream: a `CUstream` that has work on the memory, or 0 for the default stream
 * @owner: keeps the memory alive; Vast holds a reference, which any thread may drop
 * @error: return location for an error
 *
 * Lays an array over another library's memory, without copying. Vast's work on it follows what is on @stream
 * now. From then on it is ordered both ways with the default stream, and so with each that is not non-blocking.
 *
 * Returns: (transfer full): the array
 */
VastArray *
vast_array_new_for_cuda_address (guint64 address, VastDType dtype, const gint64 *shape, gsize rank,
                                 const gint64 *strides, gsize n_strides, gboolean read_only,
                                 guint64 stream, GObject *owner, GError **error)
{
  g_return_val_if_fail (G_IS_OBJECT (owner), NULL);

  VastForeign foreign = { address, dtype, .read_only = read_only };
  VastDevice *device = vast_foreign_lay_out (&foreign, shape, rank, strides, n_strides, error)
                           ? find_device (&foreign, error)
                           : NULL;

  if (device == NULL
      || (stream > VAST_CUDA_STREAM_LEGACY
          && !vast_cuda_order_streams (device->native, (gpointer) (guintptr) stream, DEFAULT_STREAM,
                                       error)))
    return NULL;
  if (foreign.size == 0)
    return vast_array_new (device, dtype, shape, rank, error);

  VastBlock *block = vast_block_new_for_buffer (
      device, (VastBuffer){ .handle = (gpointer) (guintptr) foreign.address,
                            .size = foreign.size,
                            .is_borrowed = TRUE });
  g_autoptr (VastMemRef) memory = vast_mem_ref_new_for_block (block, foreign.size, NULL, NULL);

  block->outside_queue = g_object_ref (get_default_queue (device));
  block->owner = g_object_ref (owner);
  block->destroy = g_object_unref;
  memory->read_only = foreign.read_only;
  return vast_array_new_view (memory, dtype, &foreign.layout, foreign.read_only);
}

/**
 * vast_array_get_cuda_address:
 * @self: an array of a CUDA device, which is not mapped
 * @stream: a `CUstream` on which the caller will use it, or 0 for the default stream
 * @error: return location for an error
 *
 * Gets the address of the element whose indices are all 0, which holds as long as @self does. This does not wait:
 * later work on @stream follows Vast's so far. From then on the rules of
 * [ctor@Vast.Array.new_for_cuda_address] hold.
 *
 * Returns: the address, or 0 for an empty array and on failure
 */
guint64
vast_array_get_cuda_address (VastArray *self, guint64 stream, GError **error)
{
  if (vast_error_is_set (error) || !vast_array_check_concrete (self, error))
    return 0;

  VastMemRef *memory = self->mem_ref;
  VastDevice *device = memory->block->device;

  if (!device->backend->is_cuda)
    return vast_fail (error, VAST_ERROR_TYPE, "%s is not a CUDA device", device->spec);
  if (vast_array_get_size (self) == 0
      || !vast_mem_ref_lend (memory, get_default_queue (device), error)
      || (stream > VAST_CUDA_STREAM_LEGACY
          && !vast_cuda_order_streams (device->native, DEFAULT_STREAM, (gpointer) (guintptr) stream,
                                       error)))
    return 0;
  return vast_cuda_locate (&memory->block->buffer, memory->offset + vast_array_get_offset (self));
}

/**
 * vast_add_cuda_library_folder:
 * @folder: (type filename): a folder that may hold NVRTC or cuBLAS
 *
 * Adds to the places where the CUDA toolkit's libraries are looked for, as for those that an application ships. Call
 * it before the first use of a device. In Python, the folders of pip's `nvidia` packages are added already.
 */
void
vast_add_cuda_library_folder (const gchar *folder)
{
  g_return_if_fail (folder != NULL);

  vast_cuda_add_folder (folder);
}
