#include "vast/backends/opencl/opencl-private.h"

#include <stdlib.h>

static void CL_CALLBACK
free_host_memory (cl_mem buffer, gpointer memory)
{
  free (memory);
}

/* Where the device shares host memory, a buffer lies in memory of our own, so that its address is
 * the same at each mapping. */
gboolean
vast_cl_allocate (gpointer native, VastBuffer *buffer, GError **error)
{
  VastClDevice *device = native;
  cl_context context = vast_cl_get_context (device, error);
  gpointer own = NULL;
  cl_int status;

  if (context == NULL)
    return FALSE;
  if (buffer->host == NULL && device->info.shares_host_memory)
    {
      buffer->host = own = vast_host_allocate (buffer->size, error);
      if (own == NULL)
        return FALSE;
    }

  buffer->is_used_in_place = buffer->host != NULL && device->is_pocl;
  buffer->handle = vast_cl.clCreateBuffer (
      context, CL_MEM_READ_WRITE | (buffer->host != NULL ? CL_MEM_USE_HOST_PTR : 0), buffer->size,
      buffer->host, &status);
  if (status == CL_SUCCESS && (own != NULL || buffer->owns_host))
    status =
        vast_cl.clSetMemObjectDestructorCallback (buffer->handle, free_host_memory, buffer->host);
  if (vast_cl_check (status, "allocate a buffer", error))
    return TRUE;

  g_clear_pointer (&buffer->handle, vast_cl.clReleaseMemObject);
  free (own);
  return FALSE;
}

void
vast_cl_release (gpointer device, VastBuffer *buffer)
{
  vast_cl.clReleaseMemObject (buffer->handle);
}

/* PoCL 7 crashes if a sub-buffer is released and its parent is then copied within itself, as a pool does. On a CPU it
 * works in the host's memory in place, so a part can be a buffer of its own. */
static gboolean
stands_alone (const VastBuffer *buffer)
{
  return buffer->whole == NULL || buffer->whole->is_used_in_place;
}

/* Sub-buffers cannot nest, so one of a sub-buffer is made from the whole. */
cl_mem
vast_cl_make_sub_buffer (const VastBuffer *buffer, gsize offset, gsize size, cl_int *status)
{
  gboolean nests = !stands_alone (buffer);

  return vast_cl.clCreateSubBuffer (
      (nests ? buffer->whole : buffer)->handle, 0, CL_BUFFER_CREATE_TYPE_REGION,
      &(cl_buffer_region){ (nests ? buffer->origin : 0) + offset, size }, status);
}

static void CL_CALLBACK
release_whole (cl_mem part, gpointer whole)
{
  vast_cl.clReleaseMemObject (whole);
}

static cl_mem
wrap_part (const VastBuffer *part, cl_int *status)
{
  cl_mem whole = part->whole->handle;
  cl_context context = NULL;

  vast_cl.clGetMemObjectInfo (whole, CL_MEM_CONTEXT, sizeof (cl_context), &context, NULL);

  cl_mem handle = vast_cl.clCreateBuffer (context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR,
                                          part->size, part->whole->host + part->origin, status);

  if (*status == CL_SUCCESS)
    *status = vast_cl.clSetMemObjectDestructorCallback (handle, release_whole, whole);
  if (*status == CL_SUCCESS)
    vast_cl.clRetainMemObject (whole);
  else
    g_clear_pointer (&handle, vast_cl.clReleaseMemObject);
  return handle;
}

gboolean
vast_cl_divide (VastBuffer *part, GError **error)
{
  cl_int status;

  part->handle = stands_alone (part) ? wrap_part (part, &status)
                                     : vast_cl_make_sub_buffer (part, 0, part->size, &status);
  return vast_cl_check (status, "divide a buffer", error);
}

/* It has no other work, so mapping on it waits for nothing. */
static cl_command_queue
get_pinning_queue (VastClDevice *device, cl_int *status)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&device->context_lock);

  if (device->pinning_queue == NULL)
    device->pinning_queue = vast_cl.clCreateCommandQueue (device->context, device->id, 0, status);
  return device->pinning_queue;
}

/* OpenCL has no call for this. Drivers pin a buffer with this flag, and know its mapping when it is the
 * host's side of a transfer. */
gboolean
vast_cl_allocate_pinned (gpointer device, VastBuffer *buffer, GError **error)
{
  /* Such a device reaches any memory, and a mapping would wait for its cores. */
  if (((VastClDevice *) device)->info.shares_host_memory)
    return (buffer->host = vast_host_allocate (buffer->size, error)) != NULL;
  cl_context context = vast_cl_get_context (device, error);
  cl_int status = CL_SUCCESS;

  if (context == NULL)
    return FALSE;

  cl_command_queue queue = get_pinning_queue (device, &status);

  if (status == CL_SUCCESS)
    buffer->handle = vast_cl.clCreateBuffer (context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR,
                                             buffer->size, NULL, &status);
  if (status == CL_SUCCESS)
    buffer->host =
        vast_cl.clEnqueueMapBuffer (queue, buffer->handle, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                    buffer->size, 0, NULL, NULL, &status);
  if (status != CL_SUCCESS && buffer->handle != NULL)
    vast_cl.clReleaseMemObject (buffer->handle);
  return vast_cl_check (status, "allocate pinned memory", error);
}

void
vast_cl_release_pinned (gpointer device, VastBuffer *buffer)
{
  cl_command_queue queue = ((VastClDevice *) device)->pinning_queue;

  if (buffer->handle == NULL)
    {
      free (buffer->host);
      return;
    }
  vast_cl.clEnqueueUnmapMemObject (queue, buffer->handle, buffer->host, 0, NULL, NULL);
  vast_cl.clFlush (queue);
  vast_cl.clReleaseMemObject (buffer->handle);
}
