/* Forks and the end of the process. A driver hangs in a forked child, which lacks its threads, and
 * can crash if the process exits while it runs or compiles a kernel. */

#include "vast/core/system-private.h"
#include "vast/device/event-private.h"
#include "vast/device/waiting.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

/* glibc runs these for the thread that calls exit (), before any function of atexit (). */
extern int __cxa_thread_atexit_impl (void (*func) (void *), void *data, void *library)
    __attribute__ ((weak));

/* A handler of atexit () cannot be removed. A compiler has registered its own after a few builds. */
#define MAX_EXIT_HANDLERS 1024

static GMutex lock;
static GCond released;
static GSList *devices;
static guint n_holds;
static guint n_exit_handlers;

/* A child of a process that has started no driver and no worker is as good as new. */
static void
note_fork (void)
{
  vast_forked |= n_holds > 0;
  for (GSList *link = devices; link != NULL; link = link->next)
    vast_forked |= !((VastDevice *) link->data)->backend->is_host;
}

/**
 * vast_wait_for_workers:
 *
 * Waits until no asynchronous call is left on a worker thread. Vast does this when the process exits.
 * A language that shuts down before that calls it first, since workers may use its objects.
 */
void
vast_wait_for_workers (void)
{
  if (vast_process_is_forked ())
    return;

  g_mutex_lock (&lock);
  while (n_holds > 0)
    g_cond_wait (&released, &lock);
  g_mutex_unlock (&lock);
}

static void
drain_device (VastDevice *self)
{
  g_autoptr (GPtrArray) events = vast_device_list_busy (self);

  for (guint i = 0; i < events->len; i++)
    vast_event_wait_fully (events->pdata[i], NULL);
}

static void
drain (void)
{
  if (vast_process_is_forked ())
    return;

  vast_wait_for_workers ();
  g_mutex_lock (&lock);
  GSList *watched = devices;
  g_mutex_unlock (&lock);

  for (; watched != NULL; watched = watched->next)
    drain_device (watched->data);
}

static void
drain_first (gpointer unused)
{
  drain ();
}

/* A compiler that is still running has registered destructors after the last atexit (drain), and they
 * would run before it. So the main thread also drains ahead of them all. */
static void __attribute__ ((constructor)) watch_process (void)
{
  pthread_atfork (NULL, NULL, note_fork);
  if (__cxa_thread_atexit_impl != NULL && vast_system_is_main_thread ())
    __cxa_thread_atexit_impl (drain_first, NULL, &lock);
}

void
vast_lifetime_watch (VastDevice *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (g_slist_find (devices, self) == NULL)
    devices = g_slist_prepend (devices, self);
  n_exit_handlers += n_exit_handlers < MAX_EXIT_HANDLERS;
  if (n_exit_handlers < MAX_EXIT_HANDLERS && atexit (drain) != 0)
    g_warning ("Work on %s may be cut off when the process exits", self->spec);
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
