#include "vast/core/error-private.h"
#include "vast/memory/caching-allocator-private.h"
#include "vast/memory/mem-ref-private.h"

#define ALIGNMENT 16

/**
 * VastAllocator:
 *
 * A source of memory on one device. Arrays and executors get all theirs from the device's allocator.
 */
G_DEFINE_INTERFACE (VastAllocator, vast_allocator, G_TYPE_OBJECT)

static void
vast_allocator_default_init (VastAllocatorInterface *iface)
{
}

/**
 * vast_allocator_allocate: (virtual allocate)
 * @self: an allocator
 * @size: the size in bytes
 * @error: return location for an error
 *
 * Allocates memory, whose contents are unspecified.
 *
 * Returns: (transfer full): the memory
 */
VastMemRef *
vast_allocator_allocate (VastAllocator *self, gsize size, GError **error)
{
  g_return_val_if_fail (VAST_IS_ALLOCATOR (self), NULL);

  VastAllocatorInterface *iface = VAST_ALLOCATOR_GET_IFACE (self);
  g_autoptr (VastMemRef) memory =
      iface->allocate != NULL ? iface->allocate (self, size, error) : NULL;

  if (memory == NULL && vast_error_is_set (error))
    return NULL;
  if (memory == NULL || memory->block == NULL || memory->size < size || memory->read_only
      || memory->offset % ALIGNMENT != 0)
    return vast_fail_null (error, VAST_ERROR_NO_MEMORY,
                           "the allocator %s did not give %zu writable bytes aligned to %d",
                           G_OBJECT_TYPE_NAME (self), size, ALIGNMENT);
  return g_steal_pointer (&memory);
}

/**
 * vast_device_get_allocator:
 * @self: a device
 *
 * Gets the allocator of a device, which is a [class@Vast.CachingAllocator] unless another was set.
 *
 * Returns: (transfer full): the allocator
 */
VastAllocator *
vast_device_get_allocator (VastDevice *self)
{
  g_return_val_if_fail (VAST_IS_DEVICE (self) && self->backend != NULL, NULL);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->stats_lock);

  if (self->own_allocator == NULL)
    self->own_allocator = vast_caching_allocator_new (self);
  return g_object_ref (self->allocator != NULL ? self->allocator
                                               : VAST_ALLOCATOR (self->own_allocator));
}

VastMemRef *
vast_device_allocate_block (VastDevice *device, gsize size, GError **error)
{
  /* This makes sure that the device has its own. */
  g_object_unref (vast_device_get_allocator (device));
  return vast_allocator_allocate (VAST_ALLOCATOR (device->own_allocator), size, error);
}

/**
 * vast_device_set_allocator:
 * @self: a device
 * @allocator: (nullable): an allocator of this device's memory, or %NULL for its own
 *
 * Sets where later allocations come from.
 */
void
vast_device_set_allocator (VastDevice *self, VastAllocator *allocator)
{
  g_return_if_fail (VAST_IS_DEVICE (self));
  g_return_if_fail (allocator == NULL || VAST_IS_ALLOCATOR (allocator));

  if (allocator != NULL)
    g_object_ref (allocator);

  g_mutex_lock (&self->stats_lock);
  g_autoptr (VastAllocator) previous = self->allocator;
  self->allocator = allocator;
  g_mutex_unlock (&self->stats_lock);
}

/**
 * vast_device_set_memory_limit:
 * @self: a device
 * @bytes: the most memory that may be live and cached together, or 0 for all that the device has
 *
 * Limits later allocations. Memory that is already live stays.
 */
void
vast_device_set_memory_limit (VastDevice *self, guint64 bytes)
{
  g_return_if_fail (VAST_IS_DEVICE (self));

  g_mutex_lock (&self->stats_lock);
  self->memory_limit = bytes;
  g_mutex_unlock (&self->stats_lock);
}
