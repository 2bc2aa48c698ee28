/* OpenCL objects that Vast shares with an application. */

#include "vast/exchange/opencl.h"
#include "vast/backends/opencl/opencl-private.h"
#include "vast/memory/mem-ref-private.h"

static VastClDevice *
get_native (VastDevice *device, GError **error)
{
  if (!vast_device_check (device, error))
    return NULL;
  if (device->backend != &vast_opencl_backend)
    return vast_fail_null (error, VAST_ERROR_TYPE, "%s is not an OpenCL device", device->spec);
  return device->native;
}

/* Gives @wanted if the context has it, or the context's only device if that is NULL. */
static cl_device_id
find_device_id (cl_context context, cl_device_id wanted, GError **error)
{
  cl_device_id ids[64];
  gsize size = 0;

  if (!vast_cl_check (
          vast_cl.clGetContextInfo (context, CL_CONTEXT_DEVICES, sizeof ids, ids, &size),
          "list the devices of the context", error))
    return NULL;
  for (gsize i = 0; i < size / sizeof (cl_device_id); i++)
    if (ids[i] == wanted || (wanted == NULL && size == sizeof (cl_device_id)))
      return ids[i];
  return vast_fail_null (error, VAST_ERROR_VALUE,
                         wanted == NULL ? "the context has several devices, so one must be given"
                                        : "the device is not one of the context's");
}

static VastDevice *
find_device (const GPtrArray *devices, cl_context context, cl_device_id id)
{
  for (guint i = 0; i < devices->len; i++)
    {
      VastClDevice *native = get_native (devices->pdata[i], NULL);

      if (native != NULL && native->id == id && g_atomic_pointer_get (&native->context) == context)
        return devices->pdata[i];
    }
  return NULL;
}

/**
 * vast_device_open_cl_context:
 * @context: (not nullable): the application's `cl_context`, which Vast retains for good
 * @device_id: (nullable): one of its `cl_device_id`s, or %NULL for its only one
 * @error: return location for an error
 *
 * Gets a device that works in that context, which is the same object each time. No spec opens it.
 *
 * Returns: (transfer none): the device
 */
VastDevice *
vast_device_open_cl_context (gpointer context, gpointer device_id, GError **error)
{
  static GMutex lock;
  static GPtrArray *known;
  cl_device_id id = vast_cl_load_driver (error) ? find_device_id (context, device_id, error) : NULL;

  if (id == NULL)
    return NULL;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (known == NULL)
    known = vast_device_list ();

  VastDevice *device = find_device (known, context, id);

  if (device != NULL)
    return device;

  VastClDevice *native = vast_cl_device_new (id);

  vast_cl.clRetainContext (native->context = context);
  device = vast_device_new (&vast_opencl_backend, native, &native->info, known->len);
  g_ptr_array_add (known, device);
  return device;
}

/**
 * vast_queue_new_for_cl_queue:
 * @device: a device
 * @queue: (not nullable): an in-order `cl_command_queue` of that device and its context, which Vast retains
 * @error: return location for an error
 *
 * Wraps the application's queue. Push it as the thread default to send work there.
 *
 * Returns: (transfer full): the queue
 */
VastQueue *
vast_queue_new_for_cl_queue (VastDevice *device, gpointer queue, GError **error)
{
  VastClDevice *native = get_native (device, error);
  cl_command_queue_properties properties = 0;
  cl_context context = NULL;
  cl_device_id id = NULL;

  if (native == NULL
      || !vast_cl_check (vast_cl.clGetCommandQueueInfo (queue, CL_QUEUE_CONTEXT,
                                                        sizeof (cl_context), &context, NULL),
                         "describe the queue", error))
    return NULL;
  vast_cl.clGetCommandQueueInfo (queue, CL_QUEUE_DEVICE, sizeof (cl_device_id), &id, NULL);
  vast_cl.clGetCommandQueueInfo (queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
  if (context != native->context || id != native->id)
    return vast_fail_null (error, VAST_ERROR_VALUE,
                           "the queue is not of the context and the device of %s", device->spec);
  if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
    return vast_fail_null (error, VAST_ERROR_VALUE,
                           "the queue is out of order, and Vast needs one in order");

  VastQueue *self = vast_queue_new (device);

  vast_cl.clRetainCommandQueue (self->native = queue);
  self->is_shared = TRUE;
  return self;
}

/**
 * vast_mem_ref_new_for_cl_mem:
 * @queue: the queue on which the application uses the buffer
 * @buffer: (not nullable): a `cl_mem` buffer in that queue's context, which Vast retains
 * @error: return location for an error
 *
 * Wraps the application's buffer, without copying. Vast's work on it follows all that is on @queue, and
 * the application's work there follows Vast's. The application keeps off the buffer
 * while it is mapped.
 *
 * Returns: (transfer full): the memory
 */
VastMemRef *
vast_mem_ref_new_for_cl_mem (VastQueue *queue, gpointer buffer, GError **error)
{
  g_return_val_if_fail (VAST_IS_QUEUE (queue), NULL);

  VastClDevice *native = get_native (queue->device, error);
  VastBuffer own = { .handle = buffer };
  cl_mem_object_type type = 0;
  cl_mem_flags flags = 0;
  cl_context context = NULL;

  if (native == NULL
      || !vast_cl_check (
          vast_cl.clGetMemObjectInfo (buffer, CL_MEM_CONTEXT, sizeof (cl_context), &context, NULL),
          "describe the buffer", error))
    return NULL;
  vast_cl.clGetMemObjectInfo (buffer, CL_MEM_TYPE, sizeof type, &type, NULL);
  vast_cl.clGetMemObjectInfo (buffer, CL_MEM_FLAGS, sizeof flags, &flags, NULL);
  vast_cl.clGetMemObjectInfo (buffer, CL_MEM_SIZE, sizeof own.size, &own.size, NULL);
  if (context != native->context || type != CL_MEM_OBJECT_BUFFER)
    return vast_fail_null (error, VAST_ERROR_VALUE,
                           "the memory is not a buffer in the context of %s", queue->device->spec);
  if (flags & CL_MEM_WRITE_ONLY)
    return vast_fail_null (error, VAST_ERROR_VALUE,
                           "the buffer is write-only, and Vast's kernels must be able to read it");

  VastBlock *block = vast_block_new_for_buffer (queue->device, own);
  VastMemRef *self = vast_mem_ref_new_for_block (block, own.size, NULL, NULL);

  vast_cl.clRetainMemObject (buffer);
  block->outside_queue = g_object_ref (queue);
  self->read_only = (flags & CL_MEM_READ_ONLY) != 0;
  return self;
}

/**
 * vast_device_get_cl_context:
 * @self: an OpenCL device
 * @error: return location for an error
 *
 * Gets the device's context.
 *
 * Returns: (transfer none): its `cl_context`
 */
gpointer
vast_device_get_cl_context (VastDevice *self, GError **error)
{
  VastClDevice *native = get_native (self, error);

  return native != NULL ? vast_cl_get_context (native, error) : NULL;
}

/**
 * vast_device_get_cl_device:
 * @self: an OpenCL device
 * @error: return location for an error
 *
 * Gets the driver's handle of the device.
 *
 * Returns: (transfer none): its `cl_device_id`
 */
gpointer
vast_device_get_cl_device (VastDevice *self, GError **error)
{
  VastClDevice *native = get_native (self, error);

  return native != NULL ? native->id : NULL;
}

/**
 * vast_queue_get_cl_queue:
 * @self: a queue of an OpenCL device
 * @error: return location for an error
 *
 * Gets the driver's handle of the queue.
 *
 * Returns: (transfer none): its `cl_command_queue`, which lasts as long as @self
 */
gpointer
vast_queue_get_cl_queue (VastQueue *self, GError **error)
{
  g_return_val_if_fail (VAST_IS_QUEUE (self), NULL);

  g_atomic_int_set (&self->is_shared, TRUE);

  /* The first command makes the handle. */
  g_autoptr (VastEvent) event =
      get_native (self->device, error) != NULL ? vast_queue_record_event (self, error) : NULL;

  return event != NULL ? self->native : NULL;
}

/**
 * vast_mem_ref_get_cl_mem:
 * @self: memory of an OpenCL device, which is not mapped
 * @queue: (nullable): the queue on which the application will use it, or %NULL for this thread's
 * @buffer: (out) (transfer none): the `cl_mem`, which the application may use as long as it holds @self
 * @offset: (out): where @self starts in the buffer, in bytes
 * @error: return location for an error
 *
 * Gets the buffer that the memory lies in. @queue first follows all work on it, and from then on the
 * rules of [ctor@Vast.MemRef.new_for_cl_mem] hold.
 *
 * Returns: whether it succeeded
 */
gboolean
vast_mem_ref_get_cl_mem (VastMemRef *self, VastQueue *queue, gpointer *buffer, gsize *offset,
                         GError **error)
{
  if (!vast_mem_ref_check (self, error) || get_native (self->block->device, error) == NULL
      || !vast_mem_ref_lend (
          self, queue != NULL ? queue : vast_queue_get_current (self->block->device), error))
    return FALSE;
  *offset = self->offset;
  *buffer = self->block->buffer.handle;
  return TRUE;
}
