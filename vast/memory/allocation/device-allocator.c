/* The allocators that a device has, and allocation from them. */

#include "vast/core/error-private.h"
#include "vast/memory/allocation/allocator-private.h"
#include "vast/memory/allocation/budget-private.h"
#include "vast/memory/mem-ref-private.h"

/* A cache of @device's memory, which is made on first use. */
static VastAllocator *
ensure_cache (VastCachingAllocator **cache, VastDevice *device, VastDevice *pinned_for)
{
  if (g_once_init_enter (cache))
    g_once_init_leave (cache, vast_caching_allocator_new (device, pinned_for));
  return (VastAllocator *) *cache;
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
  g_return_val_if_fail (VAST_IS_DEVICE (self), NULL);

  if (self->backend == NULL)
    return g_object_new (VAST_TYPE_CACHING_ALLOCATOR, NULL);

  VastAllocator *own = ensure_cache (&self->own_allocator, self, NULL);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->stats_lock);

  return g_object_ref (self->allocator != NULL ? self->allocator : own);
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

  vast_claims_flush (self, NULL, NULL);
  if (allocator != NULL)
    g_object_ref (allocator);

  g_mutex_lock (&self->stats_lock);
  g_autoptr (VastAllocator) previous = self->allocator;
  g_atomic_pointer_set (&self->allocator, allocator);
  g_mutex_unlock (&self->stats_lock);
}

/**
 * vast_device_get_host_allocator:
 * @self: a device
 *
 * Gets the [class@Vast.CachingAllocator] of host memory that is pinned for a device. That memory is
 * the `cpu` device's, and [method@Vast.MemRef.copy_to] between it and @self does not wait.
 *
 * Returns: (transfer full): the allocator, which for `cpu` is that device's own
 */
VastAllocator *
vast_device_get_host_allocator (VastDevice *self)
{
  g_return_val_if_fail (VAST_IS_DEVICE (self), NULL);

  if (self->backend == NULL)
    return g_object_new (VAST_TYPE_CACHING_ALLOCATOR, NULL);

  return g_object_ref (self->backend->is_host
                           ? ensure_cache (&self->own_allocator, self, NULL)
                           : ensure_cache (&self->host_allocator, vast_device_get_host (), self));
}

/* Pending calls keep the memory of dropped arrays, and count on room for their results. So they start before
 * memory can be short. */
static gboolean
is_short_of_memory (VastDevice *device, gsize size)
{
  return vast_budget_has_limit (device)
         || (size >= VAST_SURE_TO_FIT && size > vast_budget_get_room (device) / 2);
}

VastMemRef *
vast_device_allocate (VastDevice *device, VastAllocator *allocator, gsize size, GError **error)
{
  if (is_short_of_memory (device, size))
    vast_claims_flush (device, NULL, NULL);
  if (allocator == NULL && g_atomic_pointer_get (&device->allocator) == NULL)
    return vast_device_allocate_block (device, size, error);

  g_autoptr (VastAllocator) chosen =
      allocator != NULL ? g_object_ref (allocator) : vast_device_get_allocator (device);
  g_autoptr (VastMemRef) memory = vast_allocator_allocate (chosen, size, error);

  if (memory == NULL)
    return NULL;
  if (memory->block->device != device)
    return vast_fail_null (error, VAST_ERROR_VALUE, "the allocator gave memory of %s, not of %s",
                           memory->block->device->spec, device->spec);
  return memory->size > size ? vast_mem_ref_slice (memory, 0, size, error)
                             : g_steal_pointer (&memory);
}

VastMemRef *
vast_device_allocate_at_once (VastDevice *device, gsize size)
{
  VastCachingAllocator *own = g_atomic_pointer_get (&device->own_allocator);

  return own != NULL && g_atomic_pointer_get (&device->allocator) == NULL
             ? vast_caching_allocator_allocate_at_once (own, size)
             : NULL;
}

VastMemRef *
vast_device_allocate_block (VastDevice *device, gsize size, GError **error)
{
  return vast_caching_allocator_allocate (
      (VastCachingAllocator *) ensure_cache (&device->own_allocator, device, NULL), size, error);
}

VastMemRef *
vast_device_allocate_staging (VastDevice *device, gsize size, GError **error)
{
  g_autoptr (VastAllocator) pinned = vast_device_get_host_allocator (device);
  VastMemRef *memory = device->info.shares_host_memory || size > device->info.max_allocation
                           ? NULL
                           : vast_allocator_allocate (pinned, size, NULL);

  return memory != NULL ? memory
                        : vast_device_allocate_block (vast_device_get_host (), size, error);
}

/**
 * vast_mem_ref_new:
 * @device: (nullable): the device, or %NULL for the default
 * @size: the size in bytes
 * @error: return location for an error
 *
 * Allocates memory from the device's allocator. Its contents are unspecified.
 *
 * Returns: (transfer full): the memory
 */
VastMemRef *
vast_mem_ref_new (VastDevice *device, gsize size, GError **error)
{
  device = vast_device_resolve (device, error);
  return device != NULL ? vast_device_allocate (device, NULL, size, error) : NULL;
}
