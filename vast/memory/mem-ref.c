#include "vast/core/error-private.h"
#include "vast/memory/allocator.h"
#include "vast/memory/mem-ref-private.h"

/**
 * VastMemRef:
 *
 * A range of bytes on a device.
 *
 * Vast orders all work on it, from any queue and thread. It goes back to its allocator when the last
 * MemRef, slice, array and mapping of it is gone.
 */
G_DEFINE_FINAL_TYPE (VastMemRef, vast_mem_ref, G_TYPE_OBJECT)

static void
vast_mem_ref_finalize (GObject *object)
{
  VastMemRef *self = VAST_MEM_REF (object);

  if (self->release != NULL)
    self->release (self->block, self->release_data);
  g_clear_object (&self->parent);
  G_OBJECT_CLASS (vast_mem_ref_parent_class)->finalize (object);
}

static void
vast_mem_ref_class_init (VastMemRefClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = vast_mem_ref_finalize;
}

static void
vast_mem_ref_init (VastMemRef *self)
{
}

VastMemRef *
vast_mem_ref_new_for_block (VastBlock *block, gsize size, VastReleaseFunc release, gpointer data)
{
  VastMemRef *self = g_object_new (VAST_TYPE_MEM_REF, NULL);

  self->block = block;
  self->size = size;
  self->release = release;
  self->release_data = data;
  return self;
}

typedef struct
{
  gpointer owner;
  GDestroyNotify destroy;
} Foreign;

static void
release_foreign (VastBlock *block, gpointer data)
{
  g_autofree Foreign *foreign = data;

  vast_block_free (block);
  foreign->destroy (foreign->owner);
}

VastMemRef *
vast_mem_ref_new_foreign (VastDevice *device, gpointer address, gsize size, gboolean read_only,
                          gpointer owner, GDestroyNotify destroy, GError **error)
{
  /* Drivers refuse an empty buffer, and there is nothing to share. */
  VastBlock *block = vast_block_new (device, MAX (size, 1), size > 0 ? address : NULL, error);
  Foreign foreign = { owner, destroy };

  if (block == NULL)
    {
      destroy (owner);
      return NULL;
    }

  VastMemRef *self = vast_mem_ref_new_for_block (block, size, release_foreign,
                                                 g_memdup2 (&foreign, sizeof foreign));

  self->read_only = read_only;
  return self;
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
  if (device == NULL)
    return NULL;

  g_autoptr (VastAllocator) allocator = vast_device_get_allocator (device);
  g_autoptr (VastMemRef) self = vast_allocator_allocate (allocator, size, error);

  if (self == NULL)
    return NULL;
  if (self->block->device != device)
    return vast_fail_null (error, VAST_ERROR_VALUE, "the allocator of %s gave memory of %s",
                           device->spec, self->block->device->spec);
  return self->size > size ? vast_mem_ref_slice (self, 0, size, error) : g_steal_pointer (&self);
}

gboolean
vast_mem_ref_check (VastMemRef *self, GError **error)
{
  if (self == NULL || self->block == NULL)
    return vast_fail (error, VAST_ERROR_STATE,
                      "the MemRef has no memory; make one with MemRef.new");
  return vast_device_check (self->block->device, error);
}

/**
 * vast_mem_ref_get_size:
 * @self: a MemRef
 *
 * Gets the size of the range.
 *
 * Returns: the size in bytes
 */
gsize
vast_mem_ref_get_size (VastMemRef *self)
{
  g_return_val_if_fail (VAST_IS_MEM_REF (self), 0);

  return self->size;
}

/**
 * vast_mem_ref_get_device:
 * @self: a MemRef
 *
 * Gets the device that holds the memory.
 *
 * Returns: (transfer none): the device
 */
VastDevice *
vast_mem_ref_get_device (VastMemRef *self)
{
  g_return_val_if_fail (VAST_IS_MEM_REF (self), NULL);

  return self->block != NULL ? self->block->device : NULL;
}

/**
 * vast_mem_ref_slice:
 * @self: a MemRef
 * @start: the first byte
 * @end: the byte after the last
 * @error: return location for an error
 *
 * Refers to a part of the same memory.
 *
 * Returns: (transfer full): the part
 */
VastMemRef *
vast_mem_ref_slice (VastMemRef *self, gsize start, gsize end, GError **error)
{
  if (!vast_mem_ref_check (self, error))
    return NULL;
  if (start > end || end > self->size)
    return vast_fail_null (error, VAST_ERROR_INDEX,
                           "the bytes from %zu to %zu are not within a MemRef of %zu", start, end,
                           self->size);

  VastMemRef *slice = vast_mem_ref_new_for_block (self->block, end - start, NULL, NULL);

  slice->offset = self->offset + start;
  slice->read_only = self->read_only;
  slice->parent = g_object_ref (self->parent != NULL ? self->parent : self);
  return slice;
}
