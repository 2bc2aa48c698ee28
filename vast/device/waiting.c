#include "vast/device/waiting-private.h"

typedef struct
{
  VastWaitFunc func;
  gpointer data;
  GDestroyNotify destroy;
  gboolean is_running; /* so that a wait inside the function does not call it again */
} Watcher;

static void
clear_watcher (gpointer data)
{
  Watcher *watcher = data;

  if (watcher->destroy != NULL)
    watcher->destroy (watcher->data);
}

static void
release_watcher (gpointer watcher)
{
  g_rc_box_release_full (watcher, clear_watcher);
}

static GPrivate current_watcher = G_PRIVATE_INIT (release_watcher);

/**
 * vast_set_wait_func:
 * @func: (scope notified) (closure user_data) (destroy destroy) (nullable): the function, or %NULL for none
 * @user_data: passed to @func
 * @destroy: frees @user_data
 *
 * Lets this thread's waits be interrupted, as Python's are by Ctrl-C. The work itself goes on, and
 * views of what it writes are unspecified until a later wait for it succeeds.
 */
void
vast_set_wait_func (VastWaitFunc func, gpointer user_data, GDestroyNotify destroy)
{
  Watcher watcher = { func, user_data, destroy, FALSE };

  g_private_replace (&current_watcher,
                     func != NULL ? g_rc_box_dup (sizeof watcher, &watcher) : NULL);
}

/* A sleep takes about 100 µs at least, which is then at most 5% of the wait. */
gboolean
vast_poll (gboolean (*has_ended) (gpointer data), gpointer data, GTimeSpan patience)
{
  for (gint64 start = g_get_monotonic_time (); !has_ended (data);)
    {
      GTimeSpan waited = g_get_monotonic_time () - start;

      if (waited >= patience)
        return FALSE;
      if (waited < VAST_SPIN_TIME)
        g_thread_yield ();
      else
        g_usleep (waited / 64);
    }
  return TRUE;
}

gboolean
vast_wait_is_interruptible (void)
{
  return g_private_get (&current_watcher) != NULL || g_cancellable_get_current () != NULL;
}

gboolean
vast_wait_goes_on (GError **error)
{
  Watcher *watcher = g_private_get (&current_watcher);
  gboolean goes_on = TRUE;

  if (watcher != NULL && !watcher->is_running)
    {
      g_rc_box_acquire (watcher)->is_running = TRUE;
      goes_on = watcher->func (watcher->data);
      watcher->is_running = FALSE;
      release_watcher (watcher);
    }
  if (!goes_on)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CANCELLED, "the wait was interrupted");
  return goes_on && !g_cancellable_set_error_if_cancelled (g_cancellable_get_current (), error);
}

/**
 * vast_get_context_fd:
 * @context: a new context with the flag `G_MAIN_CONTEXT_FLAGS_OWNERLESS_POLLING`
 *
 * Lets another event loop, such as asyncio, receive the callbacks of asynchronous calls that are made
 * with @context as the thread default.
 *
 * Returns: a descriptor of the context's own, which is readable when it should be iterated
 */
gint
vast_get_context_fd (GMainContext *context)
{
  g_return_val_if_fail (context != NULL, -1);

  GPollFD wakeup = { .fd = -1 };
  gint timeout;

  if (g_main_context_acquire (context))
    {
      g_main_context_query (context, G_MAXINT, &timeout, &wakeup, 1);
      g_main_context_release (context);
    }
  return wakeup.fd;
}
