#pragma once

#include "vast/device/event-private.h"
#include "vast/device/queue.h"

struct _VastQueue
{
  GObject parent_instance;

  VastDevice *device;
  guint64 id;                       /* never reused, so that an event can outlive its queue */
  gpointer native;                  /* made on first use, under the device's lock */
  VastQueue *streams[VAST_STREAMS]; /* likewise; the first is the queue itself, and stays NULL */

  /* On a device with two tiers, each queue has a companion for the work that `cpu`'s back end runs. */
  VastQueue *first_tier; /* made on first use, under the device's lock */
  gboolean is_first_tier;
  gint is_shared; /* atomic; the application has its handle, and may enqueue by itself */
};

static inline gboolean
vast_queue_is_blocking (const VastQueue *self)
{
  return vast_device_get_runner (self->device, self->is_first_tier)->info.is_blocking;
}

/* Whether the back end of the queue can make a command follow @event. Else the host must wait for it. */
static inline gboolean
vast_queue_can_follow (const VastQueue *self, const VastEvent *event)
{
  return event->device == self->device && event->is_first_tier == self->is_first_tier;
}

VastQueue *vast_queue_get_thread_default (void);

/* The queue that this thread's work on @device goes to. */
VastQueue *vast_queue_get_current (VastDevice *device);

/* Gives an event that follows all that has been enqueued. */
VastEvent *vast_queue_mark (VastQueue *self, GError **error);

/* The caller of these two holds the device's lock. */
VastQueue *vast_queue_get_stream (VastQueue *self, guint stream);
VastQueue *vast_queue_get_first_tier (VastQueue *self);

/* Enqueues a command to run after the events in @after, which may be NULL. The caller holds the
 * device's lock. The device is sure to start only on commands up to one that gave an event. */
gboolean vast_queue_enqueue (VastQueue *self, const VastCommand *command, GPtrArray *after,
                             VastEvent **event, GError **error);
