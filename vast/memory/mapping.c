/* The host's views of a MemRef, as GBytes. */

#include "vast/core/error-private.h"
#include "vast/memory/allocation/allocator-private.h"
#include "vast/memory/handover-private.h"
#include "vast/memory/mem-ref-private.h"
#include "vast/memory/ordering/submission-private.h"

G_DEFINE_FLAGS_TYPE (VastMapFlags, vast_map_flags, G_DEFINE_ENUM_VALUE (VAST_MAP_READ, "read"),
                     G_DEFINE_ENUM_VALUE (VAST_MAP_WRITE, "write"))

typedef struct
{
  VastMemRef *mem_ref;
  gboolean writable;
  GBytes *bytes; /* which owns this */
} View;

static GMutex views_lock;
static GHashTable *views; /* by their GBytes */

static void
drop_view (gpointer data)
{
  g_autofree View *view = data;
  g_autoptr (VastMemRef) mem_ref = view->mem_ref;
  VastBlock *block = mem_ref->block;

  if (vast_device_is_forked (block->device))
    return;

  g_mutex_lock (&views_lock);
  g_hash_table_remove (views, view->bytes);
  g_mutex_unlock (&views_lock);

  g_mutex_lock (&block->device->lock);
  block->n_views--;
  block->n_writable_views -= view->writable;
  /* The application may use the buffer at any time from now on. */
  if (block->outside_queue != NULL && block->n_views == 0)
    vast_block_hand_to_device (block, block->outside_queue, TRUE, NULL);
  g_autoptr (VastMemRef) shadow = vast_block_steal_shadow (block);
  g_mutex_unlock (&block->device->lock);
}

/* Takes over a view that the block already counts. */
static GBytes *
wrap_view (VastMemRef *mem_ref, guint8 *address, gboolean writable)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&views_lock);
  View *view = g_new (View, 1);

  view->mem_ref = g_object_ref (mem_ref);
  view->writable = writable;
  view->bytes =
      g_bytes_new_with_free_func (address + mem_ref->offset, mem_ref->size, drop_view, view);
  if (views == NULL)
    views = g_hash_table_new (NULL, NULL);
  g_hash_table_insert (views, view->bytes, view);
  return view->bytes;
}

/* Host memory that can stand for a block whose buffer has no host address. */
static VastMemRef *
make_shadow (VastBlock *self, gsize alignment, GError **error)
{
  alignment = MAX (alignment, VAST_HOST_ALIGNMENT);
  g_autoptr (VastMemRef) memory = vast_device_allocate_staging (
      self->device, self->buffer.size + alignment - VAST_HOST_ALIGNMENT, error);

  if (memory == NULL)
    return NULL;

  gsize margin = -(guintptr) memory->block->buffer.host % alignment;

  /* A driver's pinned memory may be less aligned than Vast's own. */
  margin = margin + self->buffer.size <= memory->size ? margin : 0;
  return vast_mem_ref_slice (memory, margin, margin + self->buffer.size, error);
}

/* As vast_lock_when_idle (), and the block then has a host address. A shadow can be neither allocated nor
 * freed under the lock, so one that is not needed is left in @spare. */
static gboolean
lock_with_address (VastUse use, VastMemRef **spare, GError **error)
{
  VastBlock *block = use.block;

  while (vast_lock_when_idle (use, error))
    {
      gsize alignment = block->alignment;

      if (vast_block_get_host_address (block) == NULL)
        block->shadow = g_steal_pointer (spare);
      if (vast_block_get_host_address (block) != NULL)
        return TRUE;
      g_mutex_unlock (&block->device->lock);

      *spare = make_shadow (block, alignment, error);
      if (*spare == NULL || !vast_mem_ref_wait (*spare, error))
        break;
    }
  return FALSE;
}

/**
 * vast_mem_ref_map:
 * @self: a MemRef
 * @flags: what the host will do
 * @error: return location for an error
 *
 * Waits for the work on the memory, and gives the host a view of it.
 *
 * The view keeps its address and shows the current contents for as long as the bytes are referenced.
 * Until then, work that conflicts with it is synchronous: any work if the view is writable, else work
 * that writes. Drop it to let such work run in the background again.
 *
 * Returns: (transfer full): the view, whose data may be written if @flags allow it
 */
GBytes *
vast_mem_ref_map (VastMemRef *self, VastMapFlags flags, GError **error)
{
  gboolean writable = (flags & VAST_MAP_WRITE) != 0;

  if (!vast_mem_ref_check (self, error))
    return NULL;
  if ((flags & (VAST_MAP_READ | VAST_MAP_WRITE)) == 0)
    return vast_fail_null (error, VAST_ERROR_VALUE, "a mapping needs the flag READ or WRITE");
  if (writable && self->read_only)
    return vast_fail_null (error, VAST_ERROR_VALUE,
                           "read-only memory cannot be mapped for writing");

  VastBlock *block = self->block;
  VastDevice *device = block->device;
  g_autoptr (VastMemRef) spare = NULL;

  if (!lock_with_address ((VastUse){ block, writable }, &spare, error))
    return NULL;
  if (!vast_block_hand_to_host (block, device->transfer_queue, writable, error))
    {
      g_mutex_unlock (&device->lock);
      return NULL;
    }
  block->n_views++;
  block->n_writable_views += writable;
  g_autoptr (VastEvent) handed = block->write != NULL ? g_object_ref (block->write) : NULL;
  guint8 *address = vast_block_get_host_address (block);
  g_mutex_unlock (&device->lock);

  g_autoptr (GBytes) bytes = wrap_view (self, address, writable);

  /* Another thread may have deferred a call just before the view was counted. */
  if (!vast_claims_wait (&(VastUse){ block, writable }, 1, error))
    return NULL;
  return handed == NULL || vast_event_wait (handed, error) ? g_steal_pointer (&bytes) : NULL;
}

VastMemRef *
vast_mapping_find_mem_ref (GBytes *bytes)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&views_lock);
  View *view = views != NULL ? g_hash_table_lookup (views, bytes) : NULL;

  return view != NULL ? view->mem_ref : NULL;
}

/**
 * vast_mapping_get_address:
 * @mapping: what [method@Vast.MemRef.map] returned
 *
 * Gets the address of a mapping, for languages in which the data of a `GBytes` is a copy.
 *
 * Returns: the address of its first byte
 */
guint64
vast_mapping_get_address (GBytes *mapping)
{
  g_return_val_if_fail (mapping != NULL, 0);

  return (guintptr) g_bytes_get_data (mapping, NULL);
}
