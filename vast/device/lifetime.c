/* Forks and the end of the process. A driver hangs in a forked child, which lacks its threads, and
 * can crash if the process exits while it runs or compiles a kernel. */

#include "vast/device/device-private.h"

#include <pthread.h>
#include <stdlib.h>

static GMutex lock;
static GCond released;
static GSList *devices;
static guint n_holds;
static gboolean forked; /* written only while the child has one thread */

static void
note_fork (void)
{
  forked = TRUE;
}

static void
drain (void)
{
  if (forked)
    return;

  g_mutex_lock (&lock);
  while (n_holds > 0)
    g_cond_wait (&released, &lock);
  GSList *watched = devices;
  g_mutex_unlock (&lock);

  for (; watched != NULL; watched = watched->next)
    vast_device_synchronize (watched->data, NULL);
}

void
vast_lifetime_watch (VastDevice *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (devices == NULL)
    pthread_atfork (NULL, NULL, note_fork);
  if (g_slist_find (devices, self) == NULL)
    devices = g_slist_prepend (devices, self);
  if (atexit (drain) != 0)
    g_warning ("Work on %s may be cut off when the process exits", self->spec);
}

gboolean
vast_device_is_forked (VastDevice *self)
{
  return forked && self->backend->queue_new != NULL;
}

void
vast_lifetime_hold (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  n_holds++;
}

void
vast_lifetime_release (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  n_holds--;
  g_cond_broadcast (&released);
}
