/* The driver calls nothing back once a context has failed, so a wait that has a deadline polls. */

#include "vast/backends/cuda/cuda-private.h"
#include "vast/device/waiting-private.h"

VastCudaObject *
vast_cuda_record_event (VastCudaDevice *device, gpointer stream, GError **error)
{
  VastCudaObject event = { device };
  gint status = vast_cuda.cuEventCreate (&event.handle, VAST_CUDA_EVENT_BLOCKING_SYNC
                                                            | VAST_CUDA_EVENT_DISABLE_TIMING);

  if (status == 0 && (status = vast_cuda.cuEventRecord (event.handle, stream)) != 0)
    vast_cuda.cuEventDestroy (event.handle);
  return vast_cuda_check (status, "record an event", error) ? g_memdup2 (&event, sizeof event)
                                                            : NULL;
}

static gboolean
has_ended (gpointer handle)
{
  return vast_cuda.cuEventQuery (handle) != VAST_CUDA_NOT_READY;
}

/* The driver's own wait sleeps at once, and wakes late for a short kernel. */
gboolean
vast_cuda_event_wait (gpointer event, GError **error)
{
  const VastCudaObject *self = event;
  g_autoptr (VastCudaScope) scope = vast_cuda_enter (self->device, error);

  if (scope != NULL)
    vast_poll (has_ended, self->handle, VAST_SPIN_TIME);
  return scope != NULL
         && vast_cuda_check (vast_cuda.cuEventSynchronize (self->handle), "run enqueued work",
                             error);
}

gboolean
vast_cuda_event_is_complete (gpointer event)
{
  const VastCudaObject *self = event;
  g_autoptr (VastCudaScope) scope = vast_cuda_enter (self->device, NULL);

  return scope != NULL && vast_cuda.cuEventQuery (self->handle) == 0;
}

gboolean
vast_cuda_event_has_ended (gpointer event, GTimeSpan patience)
{
  const VastCudaObject *self = event;
  g_autoptr (VastCudaScope) scope = vast_cuda_enter (self->device, NULL);

  return scope == NULL || vast_poll (has_ended, self->handle, patience);
}

void
vast_cuda_event_free (gpointer event)
{
  g_autofree VastCudaObject *self = event;
  g_autoptr (VastCudaScope) scope = vast_cuda_enter (self->device, NULL);

  if (scope != NULL)
    vast_cuda.cuEventDestroy (self->handle);
}

gboolean
vast_cuda_order_streams (VastCudaDevice *device, gpointer leader, gpointer follower, GError **error)
{
  g_autoptr (VastCudaScope) scope = vast_cuda_enter (device, error);
  VastCudaObject *event = scope != NULL ? vast_cuda_record_event (device, leader, error) : NULL;

  if (event == NULL)
    return FALSE;

  gint status = vast_cuda.cuStreamWaitEvent (follower, event->handle, 0);

  vast_cuda_event_free (event);
  return vast_cuda_check (status, "order two streams", error);
}
