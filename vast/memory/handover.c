/* A block stays mapped after its last view goes, until the device next needs it. Mapping it again is
 * then free. A shadow lasts only as long as the views of it.
 *
 * OpenCL counts a mapping of a part of a buffer as one of the whole, which would stop all work on a
 * pool's slab. So a reservation is never mapped, and has a shadow as on a device with its own memory.
 * A device with two tiers avoids that: its slabs have no handle, and each reservation gets a buffer of its
 * own over its part of the slab's memory. */

#include "vast/memory/handover-private.h"
#include "vast/memory/mem-ref-private.h"

gboolean
vast_block_has_writable_views (VastBlock *self)
{
  return self->is_foreign || self->n_writable_views > 0;
}

gboolean
vast_block_conflicts_with_views (VastBlock *self, gboolean writes)
{
  return vast_block_has_writable_views (self) || (writes && self->n_views > 0);
}

guint8 *
vast_block_get_host_address (VastBlock *self)
{
  return self->shadow != NULL ? self->shadow->block->buffer.host + self->shadow->offset
                              : self->buffer.host;
}

VastQueue *
vast_block_choose_queue (VastBlock *self)
{
  return vast_block_is_ready_for (self, NULL) ? self->device->transfer_queue
                                              : vast_queue_get_current (self->device);
}

VastMemRef *
vast_block_steal_shadow (VastBlock *self)
{
  if (self->shadow == NULL || self->n_views > 0)
    return NULL;
  return vast_block_hand_to_device (self, vast_block_choose_queue (self), TRUE, NULL)
             ? g_steal_pointer (&self->shadow)
             : NULL;
}

gboolean
vast_block_shadow_holds (VastBlock *self, const VastBlock *other)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->device->lock);

  return self->shadow != NULL && other->is_foreign
         && (guintptr) other->buffer.host - (guintptr) vast_block_get_host_address (self)
                < self->buffer.size;
}

/* Enqueues a map, an unmap, a transfer or a mark. Every later use must follow that command, so its event
 * counts as a write. The command waits for earlier reads too, unless it only reads the buffer. */
static gboolean
change_hands (VastBlock *self, VastQueue *queue, VastCommandKind kind, gboolean writable,
              GError **error)
{
  g_autoptr (GPtrArray) after = vast_events_new ();
  g_autoptr (VastEvent) event = NULL;
  gboolean only_reads = !writable && (kind == VAST_COMMAND_MAP || kind == VAST_COMMAND_DOWNLOAD);
  VastCommand command = {
    .kind = kind,
    .buffer = &self->buffer,
    .size = self->buffer.size,
    .host = vast_block_get_host_address (self),
    .writable = writable,
  };

  vast_block_collect_events (self, !only_reads, after);
  if (!vast_queue_enqueue (queue, &command, after, &event, error))
    return FALSE;
  g_set_object (&self->write, event);
  if (kind == VAST_COMMAND_UPLOAD || kind == VAST_COMMAND_DOWNLOAD)
    vast_block_record (self->shadow->block, TRUE, event);
  return TRUE;
}

gboolean
vast_block_follow_outside_work (VastBlock *self, GError **error)
{
  if (self->outside_queue == NULL)
    return TRUE;
  if (self->shadow != NULL && self->host_state == VAST_HOST_READS)
    self->host_state = VAST_HOST_NONE;
  return change_hands (self, self->outside_queue, VAST_COMMAND_MARK, TRUE, error);
}

void
vast_block_abandon (VastBlock *self)
{
  if (self->outside_queue == NULL || vast_block_is_forked (self))
    return;

  g_mutex_lock (&self->device->lock);
  vast_block_follow_outside_work (self, NULL);
  g_autoptr (VastQueue) queue = g_steal_pointer (&self->outside_queue);
  g_mutex_unlock (&self->device->lock);
}

/* A reservation has no handle until the driver uses it, and loses its handle when it moves. */
static gboolean
ensure_handle (VastBlock *self, GError **error)
{
  VastDevice *device = self->device;

  if (self->buffer.handle != NULL)
    return TRUE;
  if (device->first_tier == NULL)
    return device->backend->divide (&self->buffer, error);

  /* The driver may read the memory at once. A write is pending only after an interrupted wait. */
  if ((self->write != NULL && !vast_event_wait_fully (self->write, error))
      || !device->backend->allocate (device->native, &self->buffer, error))
    return FALSE;
  self->host_state = VAST_HOST_NONE;
  return TRUE;
}

gboolean
vast_block_hand_to_device (VastBlock *self, VastQueue *queue, gboolean writes, GError **error)
{
  if (self->device->backend->is_host)
    return TRUE;
  if (!ensure_handle (self, error))
    return FALSE;
  /* A kernel may read a buffer that is mapped for reading. */
  if (self->host_state == VAST_HOST_NONE || (self->host_state == VAST_HOST_READS && !writes))
    return TRUE;

  if (self->buffer.host != NULL)
    {
      if (!change_hands (self, queue, VAST_COMMAND_UNMAP, FALSE, error))
        return FALSE;
      self->host_state = VAST_HOST_NONE;
      return TRUE;
    }
  if (self->host_state == VAST_HOST_WRITES
      && !change_hands (self, queue, VAST_COMMAND_UPLOAD, FALSE, error))
    return FALSE;
  self->host_state = writes ? VAST_HOST_NONE : VAST_HOST_READS;
  return TRUE;
}

gboolean
vast_block_hand_to_host (VastBlock *self, VastQueue *queue, gboolean writes, GError **error)
{
  VastHostState wanted = writes ? VAST_HOST_WRITES : VAST_HOST_READS;

  if (self->device->backend->is_host || self->host_state >= wanted)
    return TRUE;

  if (self->buffer.host != NULL)
    {
      if (!vast_block_hand_to_device (self, queue, TRUE, error)
          || !change_hands (self, queue, VAST_COMMAND_MAP, writes, error))
        return FALSE;
    }
  else if (self->host_state == VAST_HOST_NONE)
    {
      if (!ensure_handle (self, error)
          || !change_hands (self, queue, VAST_COMMAND_DOWNLOAD, writes, error))
        return FALSE;
    }
  self->host_state = wanted;
  return TRUE;
}

gboolean
vast_block_drop_handle (VastBlock *self, GError **error)
{
  VastDevice *device = self->device;

  if (device->first_tier == NULL || self->buffer.handle == NULL)
    return TRUE;

  VastQueue *queue = vast_block_choose_queue (self);

  if (!vast_block_hand_to_host (self, queue, TRUE, error)
      || !vast_block_hand_to_device (self, queue, TRUE, error))
    return FALSE;
  device->backend->release (device->native, &self->buffer);
  self->buffer.handle = NULL;
  self->host_state = VAST_HOST_WRITES;
  return TRUE;
}
