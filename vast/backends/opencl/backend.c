/* Queues and commands on OpenCL 1.2. */

#include "vast/backends/opencl/opencl-private.h"

static gpointer
queue_new (gpointer native, GError **error)
{
  VastClDevice *device = native;
  cl_context context = vast_cl_get_context (device, error);
  cl_int status;

  if (context == NULL)
    return NULL;

  cl_command_queue queue = vast_cl.clCreateCommandQueue (context, device->id, 0, &status);

  return vast_cl_check (status, "create a queue", error) ? queue : NULL;
}

static void
queue_flush (gpointer queue)
{
  vast_cl.clFlush (queue);
}

static void
queue_finish (gpointer queue)
{
  vast_cl.clFinish (queue);
}

static void
queue_free (gpointer queue)
{
  vast_cl.clReleaseCommandQueue (queue);
}

/* A buffer that starts at an offset needs a sub-buffer, which joins @parts. */
static cl_int
set_argument (cl_kernel kernel, guint index, const VastArgument *argument, GSList **parts)
{
  cl_int status = CL_SUCCESS;

  if (argument->buffer == NULL)
    return vast_cl.clSetKernelArg (kernel, index, argument->size, argument->value);

  cl_mem memory = argument->buffer->handle;

  if (argument->offset > 0)
    memory = vast_cl_make_sub_buffer (argument->buffer, argument->offset, argument->size, &status);
  if (status != CL_SUCCESS)
    return status;
  if (argument->offset > 0)
    *parts = g_slist_prepend (*parts, memory);
  return vast_cl.clSetKernelArg (kernel, index, sizeof (cl_mem), &memory);
}

static cl_int
launch (cl_command_queue queue, const VastCommand *command, cl_uint n_after, const cl_event *after,
        cl_event *event)
{
  cl_kernel kernel = ((const VastClProgram *) command->program)->kernel;
  const VastGrid *grid = &command->grid;
  GSList *parts = NULL;
  cl_int status = CL_SUCCESS;

  for (guint i = 0; status == CL_SUCCESS && i < command->n_arguments; i++)
    status = set_argument (kernel, i, &command->arguments[i], &parts);
  if (status == CL_SUCCESS)
    status = vast_cl.clEnqueueNDRangeKernel (queue, kernel, grid->n_dimensions, NULL, grid->global,
                                             grid->local[0] > 0 ? grid->local : NULL, n_after,
                                             after, event);
  g_slist_free_full (parts, (GDestroyNotify) vast_cl.clReleaseMemObject);
  return status;
}

static gboolean
enqueue (gpointer device, gpointer queue, const VastCommand *command, const gpointer *waits,
         guint n_after, gpointer *result, GError **error)
{
  static const gchar *const actions[] = {
    [VAST_COMMAND_LAUNCH] = "launch a kernel", [VAST_COMMAND_COPY] = "copy a buffer",
    [VAST_COMMAND_UPLOAD] = "upload",          [VAST_COMMAND_DOWNLOAD] = "download",
    [VAST_COMMAND_MAP] = "map a buffer",       [VAST_COMMAND_UNMAP] = "unmap a buffer",
    [VAST_COMMAND_MARK] = "mark a queue",      [VAST_COMMAND_FILL] = "fill a buffer",
    [VAST_COMMAND_LIBRARY] = "call a library",
  };
  const cl_event *after = n_after > 0 ? (const cl_event *) waits : NULL;
  cl_event *event = (cl_event *) result;
  const VastBuffer *buffer = command->buffer;
  cl_int status = CL_SUCCESS;

  switch (command->kind)
    {
    case VAST_COMMAND_LAUNCH:
      /* The launches within a graph have no events, and follow each other closely enough without pacing. */
      if (event != NULL)
        vast_cl_pace (device, queue, command);
      status = launch (queue, command, n_after, after, event);
      break;
    case VAST_COMMAND_LIBRARY:
      status = vast_cl_call_library (device, queue, command, n_after, after, event);
      break;
    case VAST_COMMAND_COPY:
      status = vast_cl.clEnqueueCopyBuffer (queue, command->source->handle, buffer->handle,
                                            command->source_offset, command->offset, command->size,
                                            n_after, after, event);
      break;
    case VAST_COMMAND_FILL:
      status = vast_cl.clEnqueueFillBuffer (queue, buffer->handle, &command->filler, 1,
                                            command->offset, command->size, n_after, after, event);
      break;
    case VAST_COMMAND_UPLOAD:
      status = vast_cl.clEnqueueWriteBuffer (queue, buffer->handle, CL_FALSE, command->offset,
                                             command->size, command->host, n_after, after, event);
      break;
    case VAST_COMMAND_DOWNLOAD:
      status = vast_cl.clEnqueueReadBuffer (queue, buffer->handle, CL_FALSE, command->offset,
                                            command->size, command->host, n_after, after, event);
      break;
    case VAST_COMMAND_MAP:
      vast_cl.clEnqueueMapBuffer (queue, buffer->handle, CL_FALSE,
                                  CL_MAP_READ | (command->writable ? CL_MAP_WRITE : 0), 0,
                                  buffer->size, n_after, after, event, &status);
      break;
    case VAST_COMMAND_UNMAP:
      status = vast_cl.clEnqueueUnmapMemObject (queue, buffer->handle, buffer->host, n_after, after,
                                                event);
      break;
    case VAST_COMMAND_MARK:
      status = vast_cl.clEnqueueMarkerWithWaitList (queue, n_after, after, event);
      break;
    }
  return vast_cl_check (status, actions[command->kind], error);
}

const VastBackend vast_opencl_backend = {
  .name = "opencl",
  .discover = vast_cl_discover,
  .allocate = vast_cl_allocate,
  .divide = vast_cl_divide,
  .release = vast_cl_release,
  .allocate_pinned = vast_cl_allocate_pinned,
  .release_pinned = vast_cl_release_pinned,
  .build = vast_cl_build,
  .load = vast_cl_load,
  .describe = vast_cl_describe,
  .find_library = vast_cl_find_library,
  .unload = vast_cl_unload,
  .compile_apart = vast_cl_compile_apart,
  .queue_new = queue_new,
  .queue_flush = queue_flush,
  .queue_finish = queue_finish,
  .queue_free = queue_free,
  .enqueue = enqueue,
  .event_wait = vast_cl_event_wait,
  .event_has_ended = vast_cl_event_has_ended,
  .event_is_complete = vast_cl_event_is_complete,
  .event_free = vast_cl_event_free,
};
