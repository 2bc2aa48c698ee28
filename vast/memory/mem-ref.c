#include "vast/core/error-private.h"
#include "vast/core/spares-private.h"
#include "vast/memory/handover-private.h"
#include "vast/memory/mem-ref-private.h"
#include "vast/memory/retirement-private.h"

/**
 * VastMemRef:
 *
 * A range of bytes on a device.
 *
 * Vast orders all work on it, from any queue and thread. It goes back to its allocator when the last
 * MemRef, slice, array and mapping of it is gone.
 */
G_DEFINE_FINAL_TYPE (VastMemRef, vast_mem_ref, G_TYPE_OBJECT)

static _Thread_local VastSpares spares;

static void
give_up_memory (VastMemRef *self)
{
  if (self->parent == NULL && self->block != NULL)
    {
      vast_block_abandon (self->block);
      if (self->take_back != NULL)
        self->take_back (self->block, self->allocator);
      else
        vast_block_retire (self->block, 0);
    }
  g_clear_pointer (&self->parent, vast_mem_ref_unref);
  g_clear_error (&self->failure);
}

static void
vast_mem_ref_finalize (GObject *object)
{
  give_up_memory (VAST_MEM_REF (object));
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

void
vast_mem_ref_unref (VastMemRef *self)
{
  if (!vast_object_can_be_spare (self))
    {
      g_object_unref (self);
      return;
    }
  give_up_memory (self);
  *self = (VastMemRef){ self->parent_instance };
  vast_spares_keep (&spares, self);
}

VastMemRef *
vast_mem_ref_new_for_block (VastBlock *block, gsize size, VastTakeBackFunc take_back,
                            gpointer allocator)
{
  VastMemRef *self = vast_spares_take (&spares, VAST_TYPE_MEM_REF);

  self->device = block->device;
  self->block = block;
  self->size = size;
  self->take_back = take_back;
  self->allocator = allocator;
  return self;
}

/**
 * vast_mem_ref_new_for_data:
 * @device: (nullable): a device that can use the host's memory, or %NULL for `cpu`
 * @data: (nullable): the memory, which Vast cannot check
 * @size: its size in bytes
 * @access: what Vast may do with it
 * @release: (scope async) (closure user_data) (nullable): called when Vast is done with the memory
 * @user_data: passed to @release
 * @error: return location for an error
 *
 * Wraps host memory that is not Vast's, without copying. Its owner may use it between calls, so all work
 * on it is synchronous. If this fails, @release is not called.
 *
 * Returns: (transfer full): the memory
 */
VastMemRef *
vast_mem_ref_new_for_data (VastDevice *device, gpointer data, gsize size, VastMapFlags access,
                           VastReleaseFunc release, gpointer user_data, GError **error)
{
  device = device != NULL ? device : vast_device_get_host ();
  if (!vast_device_check (device, error))
    return NULL;
  if (!device->info.shares_host_memory)
    return vast_fail_null (error, VAST_ERROR_VALUE,
                           "%s cannot use the host's memory; wrap it for cpu, and copy it",
                           device->spec);
  if (data == NULL && size > 0)
    return vast_fail_null (error, VAST_ERROR_VALUE, "the address of %zu bytes is NULL", size);

  /* Drivers refuse an empty buffer, and there is nothing to share. */
  VastBlock *block = vast_block_new (device, MAX (size, 1), size > 0 ? data : NULL, error);

  if (block == NULL)
    return NULL;

  VastMemRef *self = vast_mem_ref_new_for_block (block, size, NULL, NULL);

  block->destroy = release;
  block->owner = user_data;
  self->read_only = (access & VAST_MAP_WRITE) == 0;
  return self;
}

VastMemRef *
vast_mem_ref_new_foreign (VastDevice *device, gpointer address, gsize size, gboolean read_only,
                          gpointer owner, GDestroyNotify destroy, GError **error)
{
  VastMemRef *self = vast_mem_ref_new_for_data (
      device, address, size, read_only ? VAST_MAP_READ : VAST_MAP_WRITE, destroy, owner, error);

  if (self == NULL)
    destroy (owner);
  return self;
}

VastMemRef *
vast_mem_ref_new_promise (VastDevice *device, gsize size)
{
  VastMemRef *self = vast_spares_take (&spares, VAST_TYPE_MEM_REF);

  self->device = device;
  self->size = size;
  return self;
}

void
vast_mem_ref_keep_promise (VastMemRef *self, VastMemRef *memory)
{
  self->parent = g_object_ref (memory);
  self->offset = memory->offset;
  g_atomic_pointer_set (&self->block, memory->block);
  g_atomic_pointer_set (&self->promised_by, NULL);
}

void
vast_mem_ref_break_promise (VastMemRef *self, const GError *error)
{
  g_atomic_pointer_set (&self->failure, g_error_copy (error));
  g_atomic_pointer_set (&self->promised_by, NULL);
}

void
vast_mem_ref_drop_block (VastMemRef *self)
{
  self->block = NULL;
  g_clear_pointer (&self->parent, vast_mem_ref_unref);
}

static gboolean
await_promise (VastMemRef *self, GError **error)
{
  if (!vast_claims_wait_for (&self->promised_by, error))
    return FALSE;
  if (g_atomic_pointer_get (&self->block) != NULL)
    return TRUE;

  const GError *failure = g_atomic_pointer_get (&self->failure);

  if (failure == NULL)
    return vast_fail (
        error, VAST_ERROR_STATE,
        "the array is still being computed, by a call that cannot end before this one");
  g_propagate_prefixed_error (error, g_error_copy (failure), "the array could not be computed: ");
  return FALSE;
}

gboolean
vast_mem_ref_check (VastMemRef *self, GError **error)
{
  if (self == NULL || self->device == NULL)
    return vast_fail (error, VAST_ERROR_STATE,
                      "the MemRef has no memory; make one with MemRef.new");
  return vast_device_check (self->device, error)
         && (g_atomic_pointer_get (&self->block) != NULL || await_promise (self, error));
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

  return self->device;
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
