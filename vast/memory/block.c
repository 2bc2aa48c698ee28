#include "vast/memory/block-private.h"

VastBlock *
vast_block_new_for_buffer (VastDevice *device, VastBuffer buffer)
{
  VastBlock *self = g_new0 (VastBlock, 1);

  self->device = device;
  self->buffer = buffer;
  if (device->backend->is_host || (device->first_tier != NULL && buffer.handle == NULL))
    self->host_state = VAST_HOST_WRITES;
  self->reads = vast_events_new ();
  self->in_class.data = self->in_cache.data = self;
  return self;
}

VastBlock *
vast_block_new (VastDevice *device, gsize size, gpointer foreign, GError **error)
{
  VastBuffer buffer = { .host = foreign, .size = size };

  if (device->first_tier != NULL && foreign == NULL)
    {
      buffer.host = vast_host_allocate (size, error);
      buffer.owns_host = TRUE;
    }
  if (device->first_tier != NULL ? buffer.host == NULL
                                 : !device->backend->allocate (device->native, &buffer, error))
    return NULL;

  VastBlock *self = vast_block_new_for_buffer (device, buffer);

  self->is_foreign = foreign != NULL;
  VAST_COUNT (device, driver_allocations, 1);
  return self;
}

VastBlock *
vast_block_new_pinned (VastDevice *pinned_for, gsize size, GError **error)
{
  VastBuffer buffer = { .size = size };

  if (!pinned_for->backend->allocate_pinned (pinned_for->native, &buffer, error))
    return NULL;

  VastBlock *self = vast_block_new_for_buffer (vast_device_get_host (), buffer);

  self->pinned_for = pinned_for;
  VAST_COUNT (self->device, driver_allocations, 1);
  return self;
}

gboolean
vast_block_is_forked (VastBlock *self)
{
  return vast_device_is_forked (self->pinned_for != NULL ? self->pinned_for : self->device);
}

static gboolean
is_passed (VastEvent *event, VastQueue *queue)
{
  return vast_event_is_known_complete (event) || (queue != NULL && event->queue_id == queue->id)
         || vast_event_is_complete (event);
}

gboolean
vast_block_is_ready_for (VastBlock *self, VastQueue *queue)
{
  for (guint i = 0; i < self->reads->len; i++)
    if (!is_passed (self->reads->pdata[i], queue))
      return FALSE;
  return is_passed (self->write, queue);
}

GMutexLocker *
vast_places_lock (void)
{
  return g_mutex_locker_new (&vast_device_get_host ()->lock);
}

/* Two different blocks can overlap if they wrap host memory, or if they wrap the same handle. */
VastPlace
vast_block_get_place (const VastBlock *self)
{
  if (self->device->backend->is_cuda && (!self->is_reservation || self->outside_queue != NULL))
    return (VastPlace){ (guintptr) self->device, (gintptr) self->buffer.handle };
  if (self->is_reservation && !self->device->backend->is_host && self->device->first_tier == NULL)
    return (VastPlace){ (guintptr) self };
  if (self->buffer.host != NULL)
    return (VastPlace){ 0, (gintptr) self->buffer.host };
  return (VastPlace){ (guintptr) self->buffer.handle };
}

gboolean
vast_ranges_overlap (VastRange a, VastRange b)
{
  g_autoptr (GMutexLocker) locker = vast_places_lock ();
  VastPlace first = vast_block_get_place (a.block), second = vast_block_get_place (b.block);
  gint64 distance = second.start + (gint64) b.offset - first.start - (gint64) a.offset;

  return first.space == second.space && distance < (gint64) a.size && -distance < (gint64) b.size;
}

static void
collect (GPtrArray *events, VastEvent *event)
{
  if (!vast_event_is_known_complete (event) && !g_ptr_array_find (events, event, NULL))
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
      if (!vast_event_is_known_complete (event))
        vast_events_update (self->reads, event);
      return;
    }
  g_set_object (&self->write, (vast_event_is_known_complete (event) ? NULL : event));
  if (self->reads->len > 0)
    g_ptr_array_set_size (self->reads, 0);
}

void
vast_block_inherit_events (VastBlock *self, VastBlock *other)
{
  for (guint i = 0; i <= other->reads->len; i++)
    {
      VastEvent *event = i < other->reads->len ? other->reads->pdata[i] : other->write;

      if (!is_passed (event, NULL))
        vast_events_update (self->reads, event);
    }
}
