/* An array of rank 0 whose element lies in the object, so that a loop over numbers allocates nothing. It gets
 * memory when something first needs that, and the element in the object then no longer counts. */

#include "vast/array/array-private.h"
#include "vast/memory/allocation/allocator-private.h"

static gboolean
give_memory (VastArray *self, GError **error)
{
  gsize size = vast_dtype_get_size (self->dtype);
  g_autoptr (VastMemRef) memory = vast_device_allocate (self->device, NULL, size, error);

  if (memory == NULL || !vast_mem_ref_upload (memory, 0, &self->element, size, error))
    return FALSE;
  g_bit_lock (&self->lock, 0);
  if (self->lazy != NULL)
    {
      self->mem_ref = g_steal_pointer (&memory);
      g_atomic_pointer_set (&self->lazy, NULL);
    }
  g_bit_unlock (&self->lock, 0);
  return TRUE;
}

const VastLazyShape vast_inline_scalar = { give_memory };
