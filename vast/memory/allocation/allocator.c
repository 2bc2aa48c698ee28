#include "vast/core/debug-private.h"
#include "vast/core/error-private.h"
#include "vast/memory/allocation/allocator-private.h"
#include "vast/memory/mem-ref-private.h"
#include "vast/memory/ordering/submission-private.h"

#define ALIGNMENT 16
#define POISON 0xa5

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
  if (memory == NULL || !vast_mem_ref_check (memory, NULL) || memory->size < size
      || memory->read_only || memory->offset % ALIGNMENT != 0)
    return vast_fail_null (error, VAST_ERROR_NO_MEMORY,
                           "the allocator %s did not give %zu writable bytes aligned to %d",
                           G_OBJECT_TYPE_NAME (self), size, ALIGNMENT);
  return g_steal_pointer (&memory);
}

/* Host memory that a device is still transferring is left alone, since filling it would wait. */
void
vast_block_poison (VastBlock *self)
{
  if (!vast_debug_is_on (VAST_DEBUG_POISON) || vast_block_is_forked (self))
    return;

  VastCommand fill = {
    .kind = VAST_COMMAND_FILL, .buffer = &self->buffer, .size = self->buffer.size, .filler = POISON
  };

  vast_submit (vast_queue_get_current (self->device),
               &(VastWork){ &(VastUse){ self, TRUE }, 1, &fill, 1, .is_optional = TRUE }, NULL,
               NULL);
}
