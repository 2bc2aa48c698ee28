/* Queues and commands on CUDA's driver API. */

#include "vast/backends/cuda/cuda-private.h"

#define USUAL_BLOCK_SIZE 256
#define LOCAL_ALIGNMENT 16

static const gsize max_blocks[VAST_MAX_DIMENSIONS] = { G_MAXINT32, 65535, 65535 };
static const gsize max_threads[VAST_MAX_DIMENSIONS] = { 1024, 1024, 64 };

/* Vast's streams do not wait for the default one, where other libraries work. */
static gpointer
queue_new (gpointer device, GError **error)
{
  g_autoptr (VastCudaScope) scope = vast_cuda_enter (device, error);
  VastCudaObject stream = { device };

  if (scope == NULL
      || !vast_cuda_check (vast_cuda.cuStreamCreate (&stream.handle, VAST_CUDA_STREAM_NON_BLOCKING),
                           "create a stream", error))
    return NULL;
  return g_memdup2 (&stream, sizeof stream);
}

gpointer
vast_cuda_wrap_default_stream (VastCudaDevice *device)
{
  return g_memdup2 (&(VastCudaObject){ device, GINT_TO_POINTER (VAST_CUDA_STREAM_LEGACY) },
                    sizeof (VastCudaObject));
}

static void
queue_flush (gpointer queue)
{
}

static void
queue_finish (gpointer queue)
{
  const VastCudaObject *stream = queue;
  g_autoptr (VastCudaScope) scope = vast_cuda_enter (stream->device, NULL);

  if (scope != NULL)
    vast_cuda.cuStreamSynchronize (stream->handle);
}

static void
queue_free (gpointer queue)
{
  g_autofree VastCudaObject *stream = queue;
  g_autoptr (VastCudaScope) scope = vast_cuda_enter (stream->device, NULL);

  if (scope == NULL)
    return;
  vast_cuda_release_libraries (stream);
  vast_cuda.cuStreamDestroy (stream->handle);
}

/* The least size of a block that keeps a dimension within CUDA's number of blocks, or 1 if none does. */
static gsize
find_least_block (const VastGrid *grid, guint i)
{
  for (gsize size = 1; i < grid->n_dimensions && size <= max_threads[i]; size++)
    if (grid->global[i] % size == 0 && grid->global[i] / size <= max_blocks[i])
      return size;
  return 1;
}

/* As an OpenCL driver does, this takes a size that divides the work where none is given. */
static gboolean
divide_grid (const VastGrid *grid, const VastKernelInfo *info, guint *blocks, guint *threads,
             GError **error)
{
  gsize room = MIN (USUAL_BLOCK_SIZE, info->max_group_size);

  for (guint i = 0; i < VAST_MAX_DIMENSIONS; i++)
    {
      gsize global = i < grid->n_dimensions ? grid->global[i] : 1;
      gsize share = room;

      for (guint later = i + 1; later < VAST_MAX_DIMENSIONS; later++)
        share /= find_least_block (grid, later);

      gsize local = grid->local[0] > 0 ? MAX (grid->local[i], 1) : CLAMP (share, 1, max_threads[i]);

      while (global % local != 0)
        local--;
      if (local > max_threads[i] || global / local > max_blocks[i])
        return vast_fail (
            error, VAST_ERROR_VALUE,
            "dimension %u has %zu groups of %zu work-items, and CUDA allows %zu of %zu", i,
            global / local, local, max_blocks[i], max_threads[i]);
      room /= local;
      blocks[i] = global / local;
      threads[i] = local;
    }
  return TRUE;
}

/* A pointer to local memory is passed as its offset, which the kernel adds to the start of that memory. */
static gboolean
launch (gpointer stream, const VastCommand *command, GError **error)
{
  const VastCudaProgram *program = command->program;
  gpointer *parameters = g_newa (gpointer, command->n_arguments + 1);
  VastCudaAddress *addresses = g_newa (VastCudaAddress, command->n_arguments + 1);
  guint blocks[VAST_MAX_DIMENSIONS], threads[VAST_MAX_DIMENSIONS];
  gsize local_bytes = 0;

  for (guint i = 0; i < command->n_arguments; i++)
    {
      const VastArgument *argument = &command->arguments[i];

      parameters[i] = argument->value != NULL ? (gpointer) argument->value : &addresses[i];
      if (argument->buffer != NULL)
        addresses[i] = vast_cuda_locate (argument->buffer, argument->offset);
      else if (argument->value == NULL)
        {
          addresses[i] = (local_bytes + LOCAL_ALIGNMENT - 1) / LOCAL_ALIGNMENT * LOCAL_ALIGNMENT;
          local_bytes = addresses[i] + argument->size;
        }
    }
  return divide_grid (&command->grid, &program->info, blocks, threads, error)
         && vast_cuda_check (vast_cuda.cuLaunchKernel (
                                 program->function, blocks[0], blocks[1], blocks[2], threads[0],
                                 threads[1], threads[2], local_bytes, stream, parameters, NULL),
                             "launch a kernel", error);
}

/* The device shares no memory with the host, so nothing is ever mapped. */
static gboolean
start (VastCudaObject *queue, const VastCommand *command, GError **error)
{
  gpointer stream = queue->handle;
  VastCudaAddress address =
      command->buffer != NULL ? vast_cuda_locate (command->buffer, command->offset) : 0;
  gsize size = command->size;

  switch (command->kind)
    {
    case VAST_COMMAND_LAUNCH:
      return launch (stream, command, error);
    case VAST_COMMAND_LIBRARY:
      return vast_cuda_call_library (queue, command, error);
    case VAST_COMMAND_COPY:
      return vast_cuda_check (
          vast_cuda.cuMemcpyDtoDAsync (
              address, vast_cuda_locate (command->source, command->source_offset), size, stream),
          "copy a buffer", error);
    case VAST_COMMAND_FILL:
      return vast_cuda_check (vast_cuda.cuMemsetD8Async (address, command->filler, size, stream),
                              "fill a buffer", error);
    case VAST_COMMAND_UPLOAD:
      return vast_cuda_check (vast_cuda.cuMemcpyHtoDAsync (address, command->host, size, stream),
                              "upload", error);
    case VAST_COMMAND_DOWNLOAD:
      return vast_cuda_check (vast_cuda.cuMemcpyDtoHAsync (command->host, address, size, stream),
                              "download", error);
    default:
      return TRUE;
    }
}

static gboolean
enqueue (gpointer device, gpointer queue, const VastCommand *command, const gpointer *after,
         guint n_after, gpointer *event, GError **error)
{
  g_autoptr (VastCudaScope) scope = vast_cuda_enter (device, error);
  gpointer stream = ((const VastCudaObject *) queue)->handle;

  if (scope == NULL)
    return FALSE;
  for (guint i = 0; i < n_after; i++)
    if (!vast_cuda_check (
            vast_cuda.cuStreamWaitEvent (stream, ((const VastCudaObject *) after[i])->handle, 0),
            "order two streams", error))
      return FALSE;
  return start (queue, command, error)
         && (event == NULL || (*event = vast_cuda_record_event (device, stream, error)) != NULL);
}

const VastBackend vast_cuda_backend = {
  .name = "cuda",
  .is_cuda = TRUE,
  .discover = vast_cuda_discover,
  .allocate = vast_cuda_allocate,
  .divide = vast_cuda_divide,
  .release = vast_cuda_release,
  .allocate_pinned = vast_cuda_allocate_pinned,
  .release_pinned = vast_cuda_release_pinned,
  .build = vast_cuda_build,
  .load = vast_cuda_load,
  .unload = vast_cuda_unload,
  .describe = vast_cuda_describe,
  .find_library = vast_cuda_find_library,
  .queue_new = queue_new,
  .queue_flush = queue_flush,
  .queue_finish = queue_finish,
  .queue_free = queue_free,
  .enqueue = enqueue,
  .event_wait = vast_cuda_event_wait,
  .event_has_ended = vast_cuda_event_has_ended,
  .event_is_complete = vast_cuda_event_is_complete,
  .event_free = vast_cuda_event_free,
};
