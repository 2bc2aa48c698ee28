#include "vast/backends/cuda/cuda-private.h"

gboolean
vast_cuda_allocate (gpointer device, VastBuffer *buffer, GError **error)
{
  g_autoptr (VastCudaScope) scope = vast_cuda_enter (device, error);
  VastCudaAddress address = 0;

  if (scope == NULL
      || !vast_cuda_check (vast_cuda.cuMemAlloc (&address, MAX (buffer->size, 1)),
                           "allocate a buffer", error))
    return FALSE;
  buffer->handle = (gpointer) (guintptr) address;
  return TRUE;
}

gboolean
vast_cuda_divide (VastBuffer *part, GError **error)
{
  part->handle = (gpointer) (guintptr) vast_cuda_locate (part->whole, part->origin);
  return TRUE;
}

/* The driver waits for the whole device here, which is what the caches are for. */
void
vast_cuda_release (gpointer device, VastBuffer *buffer)
{
  g_autoptr (VastCudaScope) scope = buffer->whole == NULL ? vast_cuda_enter (device, NULL) : NULL;

  if (scope != NULL)
    vast_cuda.cuMemFree (vast_cuda_locate (buffer, 0));
}

gboolean
vast_cuda_allocate_pinned (gpointer device, VastBuffer *buffer, GError **error)
{
  g_autoptr (VastCudaScope) scope = vast_cuda_enter (device, error);

  return scope != NULL
         && vast_cuda_check (vast_cuda.cuMemHostAlloc ((gpointer *) &buffer->host,
                                                       MAX (buffer->size, 1),
                                                       VAST_CUDA_HOST_PORTABLE),
                             "allocate pinned memory", error);
}

void
vast_cuda_release_pinned (gpointer device, VastBuffer *buffer)
{
  g_autoptr (VastCudaScope) scope = vast_cuda_enter (device, NULL);

  if (scope != NULL)
    vast_cuda.cuMemFreeHost (buffer->host);
}
