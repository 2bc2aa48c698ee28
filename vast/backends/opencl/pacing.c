/* A CPU driver's threads sleep whenever its queue runs dry, and waking them costs the host more than a tiny kernel
 * does. So a series of tiny kernels is let through in bursts: a native kernel holds the queue for a moment, or until the
 * host waits. */

#include "vast/backends/opencl/opencl-private.h"

/* In microseconds. */
#define LONGEST_GAP 40
#define PAUSE 200
#define LEAST_SERIES 8

static struct
{
  GMutex lock;
  GCond resumed;
  gint64 deadline;  /* of the one pause that is enqueued */
  gint is_enqueued; /* atomic, as is the next */
  gint n_launches;  /* in the series */
} pacing;

static void CL_CALLBACK
hold_queue (gpointer unused)
{
  g_mutex_lock (&pacing.lock);
  while (g_get_monotonic_time () < pacing.deadline)
    g_cond_wait_until (&pacing.resumed, &pacing.lock, pacing.deadline);
  g_mutex_unlock (&pacing.lock);
  g_atomic_int_set (&pacing.is_enqueued, FALSE);
}

static void
set_deadline (gint64 deadline)
{
  g_mutex_lock (&pacing.lock);
  pacing.deadline = deadline;
  g_mutex_unlock (&pacing.lock);
}

void
vast_cl_pace (VastClDevice *device, cl_command_queue queue, const VastCommand *command)
{
  if (device->info.is_gpu || !device->runs_native_kernels)
    return;

  gint64 now = g_get_monotonic_time (), gap = now - device->last_launch;

  device->last_launch = now;
  if (gap > LONGEST_GAP || command->grid.n_dimensions > 1 || command->grid.global[0] > 1)
    g_atomic_int_set (&pacing.n_launches, 0);
  else if (g_atomic_int_get (&pacing.n_launches) < LEAST_SERIES)
    g_atomic_int_inc (&pacing.n_launches);
  else if (g_atomic_int_compare_and_exchange (&pacing.is_enqueued, FALSE, TRUE))
    {
      set_deadline (now + PAUSE);
      if (vast_cl.clEnqueueNativeKernel (queue, hold_queue, &now, sizeof now, 0, NULL, NULL, 0,
                                         NULL, NULL)
          != CL_SUCCESS)
        g_atomic_int_set (&pacing.is_enqueued, FALSE);
    }
}

void
vast_cl_resume (void)
{
  g_atomic_int_set (&pacing.n_launches, 0);
  if (!g_atomic_int_get (&pacing.is_enqueued))
    return;
  set_deadline (0);
  g_cond_signal (&pacing.resumed);
}
