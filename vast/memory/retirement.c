/* Frees blocks that still have work, on a thread that waits for it. */

#include "vast/device/waiting-private.h"
#include "vast/memory/supply-private.h"

typedef struct
{
  VastBlock *block;
  gsize counted;
} Retiree;

static GPrivate is_reaper;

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
