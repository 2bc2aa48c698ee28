/* Spreads the commands of a submission over the streams of a queue. */

#pragma once

#include "vast/memory/ordering/submission-private.h"

/* The commands follow the events in @before, which may be NULL. @event receives an event on @queue that
 * follows them all, or after a failure those that were enqueued, which are added to @n_enqueued. The caller
 * holds the device's lock. */
gboolean vast_enqueue_work (VastQueue *queue, const VastWork *work, GPtrArray *before,
                            VastEvent **event, guint *n_enqueued, GError **error);
