#include "vast/backends/opencl/opencl-private.h"

static GMutex lock;
static GCond ended; /* any event that a thread waits for */
static guint64 n_ended;

static cl_int
get_state (cl_event event)
{
  cl_int state = CL_INVALID_EVENT;

  vast_cl.clGetEventInfo (event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
  return state;
}

/* Only this call reports every failure, on every driver. */
gboolean
vast_cl_event_wait (gpointer event, GError **error)
{
  vast_cl_resume ();
  return vast_cl_check (vast_cl.clWaitForEvents (1, (cl_event *) &event), "run enqueued work",
                        error);
}

gboolean
vast_cl_event_is_complete (gpointer event)
{
  return get_state (event) == CL_COMPLETE;
}

static void CL_CALLBACK
announce_end (cl_event event, cl_int state, gpointer data)
{
  g_mutex_lock (&lock);
  n_ended++;
  g_cond_broadcast (&ended);
  g_mutex_unlock (&lock);
}

/* A driver may call back at once or never, and under its own locks. So the callback only cuts a sleep
 * short, and the driver is never called with the lock held. */
gboolean
vast_cl_event_has_ended (gpointer event, GTimeSpan patience)
{
  gint64 deadline = g_get_monotonic_time () + patience;
  gboolean has_time = TRUE;

  vast_cl_resume ();
  if (get_state (event) <= CL_COMPLETE
      || vast_cl.clSetEventCallback (event, CL_COMPLETE, announce_end, NULL) != CL_SUCCESS)
    return TRUE;
  for (;;)
    {
      g_mutex_lock (&lock);
      guint64 seen = n_ended;
      g_mutex_unlock (&lock);

      gboolean has_ended = get_state (event) <= CL_COMPLETE;

      if (has_ended || !has_time)
        return has_ended;

      g_mutex_lock (&lock);
      while (has_time && n_ended == seen)
        has_time = g_cond_wait_until (&ended, &lock, deadline);
      g_mutex_unlock (&lock);
    }
}

void
vast_cl_event_free (gpointer event)
{
  vast_cl.clReleaseEvent (event);
}
