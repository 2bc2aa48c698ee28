#include "vast/device/event-private.h"
#include "vast/device/waiting-private.h"

/**
 * VastEvent:
 *
 * A point in a queue, which is complete once the work before it is done.
 *
 * Any thread may use it.
 */
G_DEFINE_FINAL_TYPE (VastEvent, vast_event, G_TYPE_OBJECT)

static const VastBackend *
get_backend (const VastEvent *self)
{
  return vast_device_get_runner (self->device, self->is_first_tier)->backend;
}

static void
vast_event_finalize (GObject *object)
{
  VastEvent *self = VAST_EVENT (object);

  if (self->native != NULL && !vast_device_is_forked (self->device))
    get_backend (self)->event_free (self->native);
  G_OBJECT_CLASS (vast_event_parent_class)->finalize (object);
}

static void
vast_event_class_init (VastEventClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = vast_event_finalize;
}

static void
vast_event_init (VastEvent *self)
{
  self->has_succeeded = TRUE;
}

VastEvent *
vast_event_new (VastDevice *device, guint64 queue_id, gboolean is_first_tier, gpointer native)
{
  static guint64 last_serial;
  VastEvent *self = g_object_new (VAST_TYPE_EVENT, NULL);

  self->serial = __atomic_add_fetch (&last_serial, 1, __ATOMIC_RELAXED);
  self->device = device;
  self->queue_id = queue_id;
  self->is_first_tier = is_first_tier;
  self->native = native;
  self->has_succeeded = native == NULL;
  return self;
}

/**
 * vast_event_is_complete:
 * @self: an event
 *
 * Checks, without waiting, whether the work before the event has succeeded. A failure shows in
 * [method@Vast.Event.wait].
 *
 * Returns: whether it has
 */
gboolean
vast_event_is_complete (VastEvent *self)
{
  g_return_val_if_fail (VAST_IS_EVENT (self), FALSE);

  if (vast_event_is_known_complete (self))
    return TRUE;
  if (vast_device_is_forked (self->device) || !get_backend (self)->event_is_complete (self->native))
    return FALSE;
  g_atomic_int_set (&self->has_succeeded, TRUE);
  return TRUE;
}

/**
 * vast_event_wait:
 * @self: an event
 * @error: return location for an error
 *
 * Waits for the work before the event.
 *
 * Returns: whether that work succeeded
 */
gboolean
vast_event_wait (VastEvent *self, GError **error)
{
  g_return_val_if_fail (VAST_IS_EVENT (self), FALSE);

  if (!vast_event_is_known_complete (self) && !vast_device_is_forked (self->device)
      && vast_wait_is_interruptible ())
    while (!get_backend (self)->event_has_ended (self->native, VAST_WAIT_SLICE))
      if (!vast_wait_goes_on (error))
        return FALSE;
  return vast_event_wait_fully (self, error);
}

gboolean
vast_event_wait_fully (VastEvent *self, GError **error)
{
  if (vast_event_is_known_complete (self))
    return TRUE;
  if (!vast_device_check (self->device, error)
      || !get_backend (self)->event_wait (self->native, error))
    return FALSE;
  g_atomic_int_set (&self->has_succeeded, TRUE);
  return TRUE;
}

gboolean
vast_events_wait (GPtrArray *events, GError **error)
{
  for (guint i = 0; i < events->len; i++)
    if (!vast_event_wait (events->pdata[i], error))
      return FALSE;
  return TRUE;
}

void
vast_events_update (GPtrArray *events, VastEvent *event)
{
  for (guint i = events->len; i-- > 0;)
    {
      VastEvent *other = events->pdata[i];

      if (other->queue_id == event->queue_id && other->serial >= event->serial)
        return;
      if (other->queue_id == event->queue_id || vast_event_is_complete (other))
        g_ptr_array_remove_index_fast (events, i);
    }
  g_ptr_array_add (events, g_object_ref (event));
}
