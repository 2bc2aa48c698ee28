/* Buffers, queues and events on OpenCL 1.2. */

#include "vast/backends/opencl/opencl-private.h"

#include <stdlib.h>

static void CL_CALLBACK
free_host_memory (cl_mem buffer, gpointer memory)
{
  free (memory);
}

/* Where the device shares host memory, a buffer lies in memory of our own, so that its address is
 * the same at each mapping. */
static gboolean
allocate (gpointer native, VastBuffer *buffer, GError **error)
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

  buffer->handle =
      clCreateBuffer (context, CL_MEM_READ_WRITE | (buffer->host != NULL ? CL_MEM_USE_HOST_PTR : 0),
                      buffer->size, buffer->host, &status);
  if (status == CL_SUCCESS && own != NULL)
    status = clSetMemObjectDestructorCallback (buffer->handle, free_host_memory, own);
  if (vast_cl_check (status, "allocate a buffer", error))
    return TRUE;

  if (buffer->handle != NULL)
    clReleaseMemObject (buffer->handle);
  free (own);
  return FALSE;
}

static void
release (VastBuffer *buffer)
{
  clReleaseMemObject (buffer->handle);
}

static gpointer
queue_new (gpointer native, GError **error)
{
  VastClDevice *device = native;
  cl_context context = vast_cl_get_context (device, error);
  cl_int status;

  if (context == NULL)
    return NULL;

  cl_command_queue queue = clCreateCommandQueue (context, device->id, 0, &status);

  return vast_cl_check (status, "create a queue", error) ? queue : NULL;
}

static void
queue_flush (gpointer queue)
{
  clFlush (queue);
}

static void
queue_free (gpointer queue)
{
  clReleaseCommandQueue (queue);
}

static cl_int
launch (VastClDevice *device, cl_command_queue queue, const VastCommand *command, cl_uint n_after,
        const cl_event *after, cl_event *event)
{
  /* With a free choice of the group size, PoCL compiles again for each length. */
  gsize group_size = device->info.target.group_size;
  gsize n_items = (command->n_items + group_size - 1) / group_size * group_size;
  cl_int status = clSetKernelArg (command->program, command->n_buffers, command->parameters_size,
                                  command->parameters);

  for (guint i = 0; status == CL_SUCCESS && i < command->n_buffers; i++)
    status = clSetKernelArg (command->program, i, sizeof (cl_mem), &command->buffers[i]->handle);
  if (status != CL_SUCCESS)
    return status;
  return clEnqueueNDRangeKernel (queue, command->program, 1, NULL, &n_items, &group_size, n_after,
                                 after, event);
}

static gboolean
enqueue (gpointer device, gpointer queue, const VastCommand *command, const gpointer *waits,
         guint n_after, gpointer *result, GError **error)
{
  static const gchar *const actions[] = {
    [VAST_COMMAND_LAUNCH] = "launch a kernel", [VAST_COMMAND_COPY] = "copy a buffer",
    [VAST_COMMAND_UPLOAD] = "upload",          [VAST_COMMAND_DOWNLOAD] = "download",
    [VAST_COMMAND_MAP] = "map a buffer",       [VAST_COMMAND_UNMAP] = "unmap a buffer",
    [VAST_COMMAND_MARK] = "mark a queue",
  };
  const cl_event *after = n_after > 0 ? (const cl_event *) waits : NULL;
  cl_event *event = (cl_event *) result;
  const VastBuffer *buffer = command->buffer;
  cl_int status = CL_SUCCESS;

  switch (command->kind)
    {
    case VAST_COMMAND_LAUNCH:
      status = launch (device, queue, command, n_after, after, event);
      break;
    case VAST_COMMAND_COPY:
      status = clEnqueueCopyBuffer (queue, command->source->handle, buffer->handle,
                                    command->source_offset, command->offset, command->size, n_after,
                                    after, event);
      break;
    case VAST_COMMAND_UPLOAD:
      status = clEnqueueWriteBuffer (queue, buffer->handle, CL_FALSE, command->offset,
                                     command->size, command->host, n_after, after, event);
      break;
    case VAST_COMMAND_DOWNLOAD:
      status = clEnqueueReadBuffer (queue, buffer->handle, CL_FALSE, command->offset, command->size,
                                    command->host, n_after, after, event);
      break;
    case VAST_COMMAND_MAP:
      clEnqueueMapBuffer (queue, buffer->handle, CL_FALSE,
                          CL_MAP_READ | (command->writable ? CL_MAP_WRITE : 0), 0, buffer->size,
                          n_after, after, event, &status);
      break;
    case VAST_COMMAND_UNMAP:
      status = clEnqueueUnmapMemObject (queue, buffer->handle, buffer->host, n_after, after, event);
      break;
    case VAST_COMMAND_MARK:
      status = clEnqueueMarkerWithWaitList (queue, n_after, after, event);
      break;
    }
  return vast_cl_check (status, actions[command->kind], error);
}

/* Only this call reports every failure, on every driver. */
static gboolean
event_wait (gpointer event, GError **error)
{
  return vast_cl_check (clWaitForEvents (1, (cl_event *) &event), "run enqueued work", error);
}

static gboolean
event_is_complete (gpointer event)
{
  cl_int state = CL_QUEUED;

  clGetEventInfo (event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
  return state == CL_COMPLETE;
}

static void
event_free (gpointer event)
{
  clReleaseEvent (event);
}

const VastBackend vast_opencl_backend = {
  .name = "opencl",
  .discover = vast_cl_discover,
  .allocate = allocate,
  .release = release,
  .build = vast_cl_build,
  .load = vast_cl_load,
  .queue_new = queue_new,
  .queue_flush = queue_flush,
  .queue_free = queue_free,
  .enqueue = enqueue,
  .event_wait = event_wait,
  .event_is_complete = event_is_complete,
  .event_free = event_free,
};
