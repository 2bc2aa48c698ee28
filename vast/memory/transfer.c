/* Uploads and downloads. On a device with its own memory they pass through pinned memory in pieces, so
 * that the host fills or empties one while the device transfers another. */

#include "vast/memory/allocation/allocator-private.h"
#include "vast/memory/mem-ref-private.h"
#include "vast/memory/ordering/submission-private.h"

#define PIECE_SIZE ((gsize) 16 << 20)
#define MAX_PIECES_IN_FLIGHT 4
#define SMALL_SIZE ((gsize) 64 << 10)

typedef struct
{
  VastMemRef *pinned;
  VastEvent *event;
  guint8 *destination; /* of a download */
} Piece;

static VastCommand
describe (VastCommandKind kind, VastRange range, gpointer host)
{
  return (VastCommand){
    .kind = kind,
    .buffer = &range.block->buffer,
    .offset = range.offset,
    .size = range.size,
    .host = host,
  };
}

gboolean
vast_transfer_pinned (VastQueue *queue, VastCommandKind kind, VastRange range, VastMemRef *pinned,
                      VastEvent **event, GError **error)
{
  gboolean uploads = kind == VAST_COMMAND_UPLOAD;
  VastUse uses[] = { { range.block, uploads }, { pinned->block, !uploads } };
  VastCommand command = describe (kind, range, pinned->block->buffer.host + pinned->offset);

  return vast_submit (queue, &(VastWork){ uses, G_N_ELEMENTS (uses), &command, 1 }, event, error);
}

/* The command uses the caller's memory, so this never returns before it has ended. */
static gboolean
transfer_directly (VastCommandKind kind, VastRange range, gpointer host, GError **error)
{
  VastQueue *queue = range.block->device->transfer_queue;
  VastCommand command = describe (kind, range, host);
  VastUse use = { range.block, kind == VAST_COMMAND_UPLOAD };
  g_autoptr (VastEvent) event = NULL;

  if (vast_submit (queue, &(VastWork){ &use, 1, &command, 1 }, &event, error))
    return vast_event_wait_fully (event, error);
  if (event == NULL)
    event = vast_queue_mark (queue, NULL);
  if (event != NULL)
    vast_event_wait_fully (event, NULL);
  return FALSE;
}

static gboolean
start_piece (Piece *piece, VastCommandKind kind, VastRange range, guint8 *host, GError **error)
{
  VastDevice *device = range.block->device;
  gboolean uploads = kind == VAST_COMMAND_UPLOAD;

  piece->destination = uploads ? NULL : host;
  piece->pinned = vast_device_allocate_staging (device, range.size, error);
  if (piece->pinned == NULL || !vast_mem_ref_wait (piece->pinned, error))
    return FALSE;
  if (uploads)
    memcpy (piece->pinned->block->buffer.host, host, range.size);
  return vast_transfer_pinned (uploads ? vast_queue_get_current (device) : device->transfer_queue,
                               kind, range, piece->pinned, &piece->event, error);
}

static gboolean
end_piece (Piece *piece, gboolean waits, GError **error)
{
  gboolean succeeded = !waits || piece->event == NULL || vast_event_wait (piece->event, error);

  if (waits && succeeded && piece->destination != NULL)
    memcpy (piece->destination, piece->pinned->block->buffer.host, piece->pinned->size);
  g_clear_object (&piece->pinned);
  g_clear_object (&piece->event);
  piece->destination = NULL;
  return succeeded;
}

/* The last pieces of an upload are left in flight. */
static gboolean
transfer_in_pieces (VastCommandKind kind, VastRange range, guint8 *host, GError **error)
{
  Piece pieces[MAX_PIECES_IN_FLIGHT] = { { NULL } };
  gboolean succeeded = TRUE;
  gsize n_started = 0;

  for (gsize done = 0; succeeded && done < range.size; done += PIECE_SIZE)
    {
      Piece *piece = &pieces[n_started++ % MAX_PIECES_IN_FLIGHT];
      VastRange part = { range.block, range.offset + done, MIN (range.size - done, PIECE_SIZE) };

      succeeded =
          end_piece (piece, TRUE, error) && start_piece (piece, kind, part, host + done, error);
    }
  for (gsize i = 0; i < MAX_PIECES_IN_FLIGHT; i++)
    succeeded &= end_piece (&pieces[(n_started + i) % MAX_PIECES_IN_FLIGHT],
                            succeeded && kind == VAST_COMMAND_DOWNLOAD, error);
  return succeeded;
}

/* The caller holds the device's lock, so only a small range is copied here. */
static gboolean
transfer_at_once (VastCommandKind kind, VastRange range, gpointer host)
{
  gboolean uploads = kind == VAST_COMMAND_UPLOAD;

  if (range.size > SMALL_SIZE || !vast_block_is_usable_by_host (range.block, uploads))
    return FALSE;

  guint8 *own = range.block->buffer.host + range.offset;

  memmove (uploads ? own : host, uploads ? host : own, range.size);
  if (uploads)
    VAST_COUNT (range.block->device, bytes_uploaded, range.size);
  else
    VAST_COUNT (range.block->device, bytes_downloaded, range.size);
  return TRUE;
}

static gboolean
transfer (VastMemRef *self, VastCommandKind kind, gsize offset, gpointer host, gsize size,
          GError **error)
{
  VastDevice *device = self->block->device;
  VastRange range = { self->block, self->offset + offset, size };
  gboolean is_direct = device->info.shares_host_memory;

  if (size == 0)
    return TRUE;
  /* Waiting here keeps the transfer queue free for other threads. */
  if (is_direct || kind == VAST_COMMAND_DOWNLOAD)
    {
      if (!vast_lock_when_idle ((VastUse){ self->block, kind == VAST_COMMAND_UPLOAD }, error))
        return FALSE;

      gboolean is_done = transfer_at_once (kind, range, host);

      g_mutex_unlock (&device->lock);
      if (is_done)
        return TRUE;
    }
  return is_direct ? transfer_directly (kind, range, host, error)
                   : transfer_in_pieces (kind, range, host, error);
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
