/* Copies of byte ranges: within a device, between devices, and to and from the host. */

#include "vast/core/error-private.h"
#include "vast/memory/mem-ref-private.h"
#include "vast/memory/submission-private.h"

/* The command uses the caller's memory, so this never returns before it has ended. */
static gboolean
submit_transfer (VastQueue *queue, const VastWork *work, GError **error)
{
  g_autoptr (VastEvent) event = NULL;

  if (vast_submit (queue, work, &event, error))
    return vast_event_wait_fully (event, error);
  event = vast_queue_mark (queue, NULL);
  if (event != NULL)
    vast_event_wait_fully (event, NULL);
  return FALSE;
}

static gboolean
transfer (VastMemRef *self, VastCommandKind kind, gsize offset, gpointer host, gsize size,
          GError **error)
{
  VastDevice *device = self->block->device;
  VastUse use = { self->block, kind == VAST_COMMAND_UPLOAD };
  VastCommand command = {
    .kind = kind,
    .buffer = &self->block->buffer,
    .offset = self->offset + offset,
    .size = size,
    .host = host,
  };

  if (size == 0)
    return TRUE;
  /* Waiting here keeps the transfer queue free for other threads. */
  if (!vast_lock_when_idle (use, error))
    return FALSE;
  g_mutex_unlock (&device->lock);

  return submit_transfer (device->transfer_queue, &(VastWork){ &use, 1, &command, 1 }, error);
}

gboolean
vast_mem_ref_upload (VastMemRef *self, gsize offset, gconstpointer data, gsize size, GError **error)
{
  return transfer (self, VAST_COMMAND_UPLOAD, offset, (gpointer) data, size, error);
}

gboolean
vast_mem_ref_download (VastMemRef *self, gsize offset, gpointer data, gsize size, GError **error)
{
  return transfer (self, VAST_COMMAND_DOWNLOAD, offset, data, size, error);
}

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

/* Blocks that wrap host memory can overlap without being the same. */
static gboolean
overlaps (VastMemRef *a, VastMemRef *b)
{
  gboolean both_on_host = a->block->buffer.host != NULL && b->block->buffer.host != NULL;
  guintptr first = (guintptr) a->block->buffer.host + a->offset;
  guintptr second = (guintptr) b->block->buffer.host + b->offset;

  return (both_on_host || a->block == b->block) && first < second + b->size
         && second < first + a->size;
}

static gboolean
copy_apart (VastMemRef *from, VastMemRef *to, GError **error)
{
  return from->block->device == to->block->device ? copy_on_device (from, to, error)
                                                  : copy_through_host (from, to, error);
}

/**
 * vast_mem_ref_copy_to:
 * @self: the source
 * @other: the destination, of the same size, on any device
 * @error: return location for an error
 *
 * Copies the bytes. The two may overlap. Within a device, the copy is enqueued and does not pass
 * through the host.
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
  if (!overlaps (self, other))
    return copy_apart (self, other, error);

  g_autoptr (VastMemRef) staging = vast_mem_ref_new (self->block->device, self->size, error);

  return staging != NULL && copy_apart (self, staging, error) && copy_apart (staging, other, error);
}
