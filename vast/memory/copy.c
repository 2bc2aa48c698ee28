/* Copies between MemRefs: within a device, and between devices. */

#include "vast/core/error-private.h"
#include "vast/memory/handover-private.h"
#include "vast/memory/mem-ref-private.h"
#include "vast/memory/ordering/submission-private.h"

static gboolean
copy_on_device (VastMemRef *from, VastMemRef *to, GError **error)
{
  VastUse uses[] = { { from->block, FALSE }, { to->block, TRUE } };
  VastCommand command = {
    .kind = VAST_COMMAND_COPY,
    .buffer = &to->block->buffer,
    .offset = to->offset,
    .size = from->size,
    .source = &from->block->buffer,
    .source_offset = from->offset,
  };

  return vast_submit (vast_queue_get_current (to->block->device),
                      &(VastWork){ uses, G_N_ELEMENTS (uses), &command, 1 }, NULL, error);
}

static gboolean
copy_through_host (VastMemRef *from, VastMemRef *to, GError **error)
{
  gboolean to_host = to->block->device == vast_device_get_host ();
  g_autoptr (GBytes) view =
      vast_mem_ref_map (to_host ? to : from, to_host ? VAST_MAP_WRITE : VAST_MAP_READ, error);

  if (view == NULL)
    return FALSE;

  gpointer data = (gpointer) g_bytes_get_data (view, NULL);

  return to_host ? vast_mem_ref_download (from, 0, data, from->size, error)
                 : vast_mem_ref_upload (to, 0, data, from->size, error);
}

static gboolean
copy_apart (VastMemRef *from, VastMemRef *to, GError **error)
{
  VastDevice *source = from->block->device, *target = to->block->device;

  if (source == target)
    return copy_on_device (from, to, error);
  if (from->block->pinned_for == target)
    return vast_transfer_pinned (vast_queue_get_current (target), VAST_COMMAND_UPLOAD,
                                 vast_mem_ref_get_range (to), from, NULL, error);
  if (to->block->pinned_for == source)
    return vast_transfer_pinned (vast_queue_get_current (source), VAST_COMMAND_DOWNLOAD,
                                 vast_mem_ref_get_range (from), to, NULL, error);
  return copy_through_host (from, to, error);
}

/**
 * vast_mem_ref_copy_to:
 * @self: the source
 * @other: the destination, of the same size, on any device
 * @error: return location for an error
 *
 * Copies the bytes. The two may overlap. Within a device, and between it and memory that is pinned for
 * it, the copy is only enqueued.
 *
 * Returns: whether it succeeded
 */
gboolean
vast_mem_ref_copy_to (VastMemRef *self, VastMemRef *other, GError **error)
{
  if (!vast_mem_ref_check (self, error) || !vast_mem_ref_check (other, error))
    return FALSE;
  if (self->size != other->size)
    return vast_fail (error, VAST_ERROR_VALUE, "%zu bytes cannot be copied to a MemRef of %zu",
                      self->size, other->size);
  if (other->read_only)
    return vast_fail (error, VAST_ERROR_VALUE, "the destination of the copy is read-only");
  if (self->size == 0)
    return TRUE;
  if (!vast_ranges_overlap (vast_mem_ref_get_range (self), vast_mem_ref_get_range (other))
      && !vast_block_shadow_holds (self->block, other->block)
      && !vast_block_shadow_holds (other->block, self->block))
    return copy_apart (self, other, error);

  g_autoptr (VastMemRef) staging = vast_mem_ref_new (self->block->device, self->size, error);

  return staging != NULL && copy_apart (self, staging, error) && copy_apart (staging, other, error);
}
