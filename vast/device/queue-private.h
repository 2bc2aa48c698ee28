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
};

VastQueue *vast_queue_get_thread_default (void);

/* The queue that this thread's work on @device goes to. */
VastQueue *vast_queue_get_current (VastDevice *device);

/* Gives an event that follows all that has been enqueued. */
VastEvent *vast_queue_mark (VastQueue *self, GError **error);

/* The caller holds the device's lock. */
VastQueue *vast_queue_get_stream (VastQueue *self, guint stream);

/* Enqueues a command to run after the events in @after, which may be NULL. The caller holds the
 * device's lock. The device is sure to start only on commands up to one that gave an event. */
gboolean vast_queue_enqueue (VastQueue *self, const VastCommand *command, GPtrArray *after,
                             VastEvent **event, GError **error);
