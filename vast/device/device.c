#include "vast/core/error-private.h"
#include "vast/device/device-private.h"

gboolean vast_forked;

/**
 * VastDevice:
 *
 * Something that holds arrays and computes on them.
 *
 * Get one from [func@Vast.Device.open]. It lasts as long as the process, and any thread may use it.
 */
G_DEFINE_FINAL_TYPE (VastDevice, vast_device, G_TYPE_OBJECT)

static void
vast_device_class_init (VastDeviceClass *klass)
{
}

static void
vast_device_init (VastDevice *self)
{
}

gboolean
vast_device_check (VastDevice *self, GError **error)
{
  if (self == NULL || self->backend == NULL)
    return vast_fail (error, VAST_ERROR_STATE, "the device was not opened with Device.open");
  if (vast_device_is_forked (self))
    return vast_fail (error, VAST_ERROR_STATE,
                      "%s cannot be used after a fork, because its driver started in the parent; "
                      "start child processes by spawning them",
                      self->spec);
  return TRUE;
}

/**
 * vast_device_get_name:
 * @self: a device
 *
 * Gets the name that the driver gives the device.
 *
 * Returns: the name
 */
const gchar *
vast_device_get_name (VastDevice *self)
{
  g_return_val_if_fail (VAST_IS_DEVICE (self), "");

  return self->backend != NULL ? self->info.name : "";
}

/**
 * vast_device_get_spec:
 * @self: a device
 *
 * Gets the text that opens this device, such as `opencl:0`.
 *
 * Returns: the spec
 */
const gchar *
vast_device_get_spec (VastDevice *self)
{
  g_return_val_if_fail (VAST_IS_DEVICE (self), "");

  return self->backend != NULL ? self->spec : "";
}

/**
 * vast_device_get_memory_size:
 * @self: a device
 *
 * Gets how much memory the device has.
 *
 * Returns: the size in bytes
 */
guint64
vast_device_get_memory_size (VastDevice *self)
{
  g_return_val_if_fail (VAST_IS_DEVICE (self), 0);

  return self->info.memory_size;
}

/**
 * vast_device_has_float64:
 * @self: a device
 *
 * Checks whether the device has double precision.
 *
 * Returns: whether it has
 */
gboolean
vast_device_has_float64 (VastDevice *self)
{
  g_return_val_if_fail (VAST_IS_DEVICE (self), FALSE);

  return self->info.target.has_float64;
}

/**
 * vast_device_shares_host_memory:
 * @self: a device
 *
 * Checks whether the device computes in the host's memory, so that a mapping copies nothing.
 *
 * Returns: whether it does
 */
gboolean
vast_device_shares_host_memory (VastDevice *self)
{
  g_return_val_if_fail (VAST_IS_DEVICE (self), FALSE);

  return self->info.shares_host_memory;
}

/**
 * vast_device_get_queue:
 * @self: a device
 *
 * Gets the queue that takes the device's work unless another is the thread default.
 *
 * Returns: (transfer none): the queue
 */
VastQueue *
vast_device_get_queue (VastDevice *self)
{
  g_return_val_if_fail (VAST_IS_DEVICE (self), NULL);

  return self->queue;
}

GPtrArray *
vast_device_list_busy (VastDevice *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return g_ptr_array_copy (self->busy, (GCopyFunc) g_object_ref, NULL);
}
