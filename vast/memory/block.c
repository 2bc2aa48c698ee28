/* A block stays mapped after its last view goes, until the device next needs it. Mapping it again is
 * then free, and dropping a view enqueues nothing. */

#include "vast/core/error-private.h"
#include "vast/memory/block-private.h"

#include <stdlib.h>

VastBlock *
vast_block_new_for_buffer (VastDevice *device, VastBuffer buffer)
{
  VastBlock *self = g_new0 (VastBlock, 1);

  self->device = device;
  self->buffer = buffer;
  self->reads = g_ptr_array_new_with_free_func (g_object_unref);
  return self;
}

VastBlock *
vast_block_new (VastDevice *device, gsize size, gpointer foreign, GError **error)
{
  VastBuffer buffer = { .host = foreign, .size = size };

  if (!device->backend->allocate (device->native, &buffer, error))
    return NULL;

  VastBlock *self = vast_block_new_for_buffer (device, buffer);

  self->is_foreign = foreign != NULL;
  VAST_COUNT (device, driver_allocations, 1);
  return self;
}

static void
release_buffer (VastBlock *self)
{
  VastDevice *device = self->device;

  if (self->buffer.host != NULL && self->host_state != VAST_HOST_NONE)
    {
      g_mutex_lock (&device->lock);
      vast_block_hand_to_device (self, device->transfer_queue, TRUE, NULL);
      g_mutex_unlock (&device->lock);
    }
  /* The driver may still be reading memory that it does not own. */
  if (self->write != NULL && (self->is_foreign || self->shadow != NULL))
    vast_event_wait_fully (self->write, NULL);
  device->backend->release (&self->buffer);
}

void
vast_block_free (VastBlock *self)
{
  if (!vast_device_is_forked (self->device))
    release_buffer (self);
  g_clear_object (&self->write);
  g_clear_object (&self->outside_queue);
  g_ptr_array_unref (self->reads);
  free (self->shadow);
  g_free (self);
}

static gboolean
is_passed (VastEvent *event, VastQueue *queue)
{
  return event == NULL || event->queue_id == queue->id || vast_event_is_complete (event);
}

gboolean
vast_block_is_ready_for (VastBlock *self, VastQueue *queue)
{
  for (guint i = 0; i < self->reads->len; i++)
    if (!is_passed (self->reads->pdata[i], queue))
      return FALSE;
  return is_passed (self->write, queue);
}

static void
collect (GPtrArray *events, VastEvent *event)
{
  if (event != NULL && !g_ptr_array_find (events, event, NULL))
    g_ptr_array_add (events, g_object_ref (event));
}

void
vast_block_collect_events (VastBlock *self, gboolean writes, GPtrArray *events)
{
  collect (events, self->write);
  for (guint i = 0; writes && i < self->reads->len; i++)
    collect (events, self->reads->pdata[i]);
}

void
vast_block_record (VastBlock *self, gboolean writes, VastEvent *event)
{
  if (!writes)
    {
      vast_events_update (self->reads, event);
      return;
    }
  g_set_object (&self->write, event);
  g_ptr_array_set_size (self->reads, 0);
}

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

/* Every later use must follow a change of hands, so it counts as a write. It follows earlier reads
 * itself, unless it only reads. */
static gboolean
change_hands (VastBlock *self, VastQueue *queue, VastCommandKind kind, gboolean writable,
              GError **error)
{
  g_autoptr (GPtrArray) after = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (VastEvent) event = NULL;
  gboolean only_reads = !writable && (kind == VAST_COMMAND_MAP || kind == VAST_COMMAND_DOWNLOAD);
  VastCommand command = {
    .kind = kind,
    .buffer = &self->buffer,
    .size = self->buffer.size,
    .host = self->shadow,
    .writable = writable,
  };

  vast_block_collect_events (self, !only_reads, after);
  if (!vast_queue_enqueue (queue, &command, after, &event, error))
    return FALSE;
  g_set_object (&self->write, event);
  return TRUE;
}

gboolean
vast_block_follow_outside_work (VastBlock *self, GError **error)
{
  return self->outside_queue == NULL
         || change_hands (self, self->outside_queue, VAST_COMMAND_MARK, TRUE, error);
}

void
vast_block_end_sharing (VastBlock *self)
{
  if (self->outside_queue == NULL)
    return;

  g_mutex_lock (&self->device->lock);
  vast_block_follow_outside_work (self, NULL);
  g_mutex_unlock (&self->device->lock);
  g_clear_object (&self->outside_queue);
}

gboolean
vast_block_hand_to_device (VastBlock *self, VastQueue *queue, gboolean writes, GError **error)
{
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

  if (self->host_state >= wanted)
    return TRUE;

  if (self->buffer.host != NULL)
    {
      if (!vast_block_hand_to_device (self, queue, TRUE, error)
          || !change_hands (self, queue, VAST_COMMAND_MAP, writes, error))
        return FALSE;
    }
  else if (self->host_state == VAST_HOST_NONE)
    {
      if (self->shadow == NULL)
        self->shadow = vast_host_allocate (self->buffer.size, error);
      if (self->shadow == NULL || !change_hands (self, queue, VAST_COMMAND_DOWNLOAD, writes, error))
        return FALSE;
    }
  self->host_state = wanted;
  return TRUE;
}
