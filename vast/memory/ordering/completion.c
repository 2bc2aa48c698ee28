/* Waiting for work. That of a queue or a device includes asynchronous calls that are not yet
 * enqueued. */

#include "vast/memory/mem-ref-private.h"
#include "vast/memory/ordering/claim-private.h"
#include "vast/memory/retirement-private.h"

gboolean
vast_mem_ref_wait (VastMemRef *self, GError **error)
{
  g_autoptr (GPtrArray) events = vast_events_new ();

  g_mutex_lock (&self->block->device->lock);
  vast_block_collect_events (self->block, TRUE, events);
  g_mutex_unlock (&self->block->device->lock);
  return vast_events_wait (events, error);
}

/**
 * vast_queue_flush:
 * @self: a queue
 * @error: return location for an error
 *
 * Starts the calls that are pending on the queue. It does not wait for them, unless the device's queues
 * block, as those of `cpu` do.
 *
 * Returns: whether they could be started
 */
gboolean
vast_queue_flush (VastQueue *self, GError **error)
{
  g_return_val_if_fail (VAST_IS_QUEUE (self), FALSE);

  return vast_device_check (self->device, error) && vast_claims_flush (self->device, self, error);
}

/**
 * vast_queue_record_event:
 * @self: a queue
 * @error: return location for an error
 *
 * Marks the end of the work that is in the queue now. If an asynchronous call on the queue has not
 * yet reached it, this waits for that.
 *
 * Returns: (transfer full): an event that completes with that work
 */
VastEvent *
vast_queue_record_event (VastQueue *self, GError **error)
{
  g_return_val_if_fail (VAST_IS_QUEUE (self), NULL);

  if (!vast_device_check (self->device, error)
      || !vast_claims_wait_for_queue (self->device, self, error))
    return NULL;
  return vast_queue_mark (self, error);
}

/**
 * vast_queue_finish:
 * @self: a queue
 * @error: return location for an error
 *
 * Waits for the work that has been given to the queue.
 *
 * Returns: whether that work succeeded
 */
gboolean
vast_queue_finish (VastQueue *self, GError **error)
{
  g_autoptr (VastEvent) event = vast_queue_record_event (self, error);

  return event != NULL && vast_event_wait (event, error);
}

/**
 * vast_device_synchronize:
 * @self: a device
 * @error: return location for an error
 *
 * Waits for the work that has been given to any of the device's queues, and for the memory that was
 * freed under that work to go.
 *
 * Returns: whether that work succeeded
 */
gboolean
vast_device_synchronize (VastDevice *self, GError **error)
{
  if (!vast_device_check (self, error) || !vast_claims_wait_for_queue (self, NULL, error))
    return FALSE;

  g_autoptr (GPtrArray) events = vast_device_list_busy (self);

  return vast_events_wait (events, error) && vast_device_wait_for_frees (self, error);
}

/**
 * vast_device_get_stats:
 * @self: a device
 *
 * Starts the device's pending calls, and takes a snapshot of its counters.
 *
 * Returns: (transfer full): the snapshot
 */
VastStats *
vast_device_get_stats (VastDevice *self)
{
  g_return_val_if_fail (VAST_IS_DEVICE (self), NULL);

  vast_claims_flush (self, NULL, NULL);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->stats_lock);

  return vast_stats_copy (&self->stats);
}
