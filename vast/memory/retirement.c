/* Frees blocks. A block that still has work is freed by a thread that waits for that work. */

#include "vast/device/waiting-private.h"
#include "vast/memory/handover-private.h"
#include "vast/memory/retirement-private.h"

#include <stdlib.h>

typedef struct
{
  VastBlock *block;
  gsize counted;
} Retiree;

static GPrivate is_reaper;

static void
release_buffer (VastBlock *self)
{
  VastDevice *device = self->device;

  if (self->buffer.handle == NULL && self->buffer.owns_host)
    free (self->buffer.host);
  if (self->buffer.handle != NULL && self->buffer.host != NULL && !device->backend->is_host
      && self->host_state != VAST_HOST_NONE)
    {
      g_mutex_lock (&device->lock);
      vast_block_hand_to_device (self, device->transfer_queue, TRUE, NULL);
      g_mutex_unlock (&device->lock);
      /* Unmapping may read memory that the driver does not own. */
      if (self->is_foreign && self->write != NULL)
        vast_event_wait_fully (self->write, NULL);
    }
  if (self->pinned_for != NULL)
    self->pinned_for->backend->release_pinned (self->pinned_for->native, &self->buffer);
  else if (self->buffer.handle != NULL && !self->buffer.is_borrowed)
    device->backend->release (device->native, &self->buffer);
}

void
vast_block_free (VastBlock *self)
{
  if (!vast_block_is_forked (self))
    release_buffer (self);
  if (self->destroy != NULL)
    self->destroy (self->owner);
  g_clear_object (&self->write);
  g_clear_object (&self->shadow);
  g_clear_object (&self->outside_queue);
  g_ptr_array_unref (self->reads);
  g_free (self);
}

static void
wait_and_free (VastBlock *block)
{
  g_autoptr (GPtrArray) events = vast_events_new ();

  vast_block_collect_events (block, TRUE, events);
  for (guint i = 0; i < events->len; i++)
    vast_event_wait_fully (events->pdata[i], NULL);
  vast_block_free (block);
}

static void
reap (gpointer data)
{
  g_autofree Retiree *retiree = data;
  VastDevice *device = retiree->block->device;
  g_private_set (&is_reaper, device);
  wait_and_free (retiree->block);
  g_private_set (&is_reaper, NULL);

  g_mutex_lock (&device->stats_lock);
  device->retiring_bytes -= retiree->counted;
  device->n_reaped++;
  g_cond_broadcast (&device->reaped);
  g_mutex_unlock (&device->stats_lock);
  vast_lifetime_release ();
}

void
vast_block_retire (VastBlock *self, gsize counted)
{
  VastDevice *device = self->device;

  if (vast_block_is_ready_for (self, NULL))
    {
      vast_block_free (self);
      return;
    }
  /* A driver's events fail at once there. */
  if (vast_process_is_forked ())
    {
      wait_and_free (self);
      return;
    }
  vast_lifetime_hold ();

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&device->stats_lock);

  if (device->reaper.func == NULL)
    device->reaper = (VastWorkers) VAST_WORKERS_INIT (reap, 1);
  device->retiring_bytes += counted;
  device->n_retired++;
  vast_workers_push (&device->reaper, g_memdup2 (&(Retiree){ self, counted }, sizeof (Retiree)));
}

/* A user's release function runs on the reaper, which must not wait for itself. */
gboolean
vast_device_wait_for_frees (VastDevice *self, GError **error)
{
  if (vast_process_is_forked () || g_private_get (&is_reaper) != NULL)
    return TRUE;

  g_mutex_lock (&self->stats_lock);
  for (guint64 n_earlier = self->n_retired; self->n_reaped < n_earlier;)
    {
      g_cond_wait_until (&self->reaped, &self->stats_lock,
                         g_get_monotonic_time () + VAST_WAIT_SLICE);
      g_mutex_unlock (&self->stats_lock);
      if (!vast_wait_goes_on (error))
        return FALSE;
      g_mutex_lock (&self->stats_lock);
    }
  g_mutex_unlock (&self->stats_lock);
  return TRUE;
}
