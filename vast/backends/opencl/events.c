#include "vast/backends/opencl/opencl-private.h"
#include "vast/device/waiting-private.h"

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

static gboolean
has_ended (gpointer event)
{
  return get_state (event) <= CL_COMPLETE;
}

static gboolean
is_on_gpu (cl_event event)
{
  cl_command_queue queue = NULL;
  cl_device_id id = NULL;
  cl_device_type type = CL_DEVICE_TYPE_CPU;

  vast_cl.clGetEventInfo (event, CL_EVENT_COMMAND_QUEUE, sizeof (cl_command_queue), &queue, NULL);
  if (queue != NULL)
    vast_cl.clGetCommandQueueInfo (queue, CL_QUEUE_DEVICE, sizeof (cl_device_id), &id, NULL);
  if (id != NULL)
    vast_cl.clGetDeviceInfo (id, CL_DEVICE_TYPE, sizeof type, &type, NULL);
  return (type & CL_DEVICE_TYPE_CPU) == 0;
}

/* A GPU's driver may call back many milliseconds late, so it is polled. Polling a CPU's would take one of its cores.
 *
 * A driver may call back at once or never, and under its own locks. So the callback only cuts a sleep
 * short, and the driver is never called with the lock held. */
gboolean
vast_cl_event_has_ended (gpointer event, GTimeSpan patience)
{
  gint64 deadline = g_get_monotonic_time () + patience;
  gboolean has_time = TRUE;

  vast_cl_resume ();
  if (has_ended (event))
    return TRUE;
  if (is_on_gpu (event))
    return vast_poll (has_ended, event, patience);
  if (vast_cl.clSetEventCallback (event, CL_COMPLETE, announce_end, NULL) != CL_SUCCESS)
    return TRUE;
  for (;;)
    {
      g_mutex_lock (&lock);
      guint64 seen = n_ended;
      g_mutex_unlock (&lock);

      gboolean is_over = has_ended (event);

      if (is_over || !has_time)
        return is_over;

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
