#pragma once

#include "vast/device/device-private.h"
#include "vast/device/event.h"

struct _VastEvent
{
  GObject parent_instance;

  VastDevice *device;
  gboolean is_first_tier; /* as its queue is */
  guint64 queue_id;
  guint64 serial;     /* rises along a queue */
  gpointer native;    /* NULL if it was complete from the start */
  gint has_succeeded; /* atomic; spares further questions to the driver */
};

/* Takes over @native. */
VastEvent *vast_event_new (VastDevice *device, guint64 queue_id, gboolean is_first_tier,
                           gpointer native);

/* Whether an event, which may be NULL, has been seen to be complete. It does not ask the driver. */
static inline gboolean
vast_event_is_known_complete (const VastEvent *self)
{
  return self == NULL || g_atomic_int_get (&self->has_succeeded);
}

/* Cannot be interrupted: for a command that uses memory which the caller is about to give up. */
gboolean vast_event_wait_fully (VastEvent *self, GError **error);

/* Stops at the first failure. */
gboolean vast_events_wait (GPtrArray *events, GError **error);

/* Adds @event to a list that holds the latest event of each queue, and drops complete ones. */
void vast_events_update (GPtrArray *events, VastEvent *event);

static inline GPtrArray *
vast_events_new (void)
{
  return g_ptr_array_new_with_free_func (g_object_unref);
}
