/* Plain host memory. It runs no kernels, and finishes each command before it returns. */

#include "vast/backends/backends-private.h"

#include <stdlib.h>
#include <unistd.h>

static gboolean
discover (VastFoundDeviceFunc found, gpointer data, GError **error)
{
  VastDeviceInfo info = {
    .name = g_strdup ("Host memory"),
    .shares_host_memory = TRUE,
    .memory_size = (guint64) sysconf (_SC_PHYS_PAGES) * sysconf (_SC_PAGESIZE),
    .max_allocation = G_MAXSSIZE / 2,
    .alignment = VAST_HOST_ALIGNMENT,
    .target.has_float64 = TRUE,
  };

  found (NULL, &info, data);
  return TRUE;
}

/* The handle is the memory that the buffer owns, which is none if it wraps. */
static gboolean
allocate (gpointer device, VastBuffer *buffer, GError **error)
{
  if (buffer->host == NULL)
    buffer->handle = buffer->host = vast_host_allocate (buffer->size, error);
  return buffer->host != NULL;
}

static void
release (VastBuffer *buffer)
{
  free (buffer->handle);
}

static gboolean
enqueue (gpointer device, gpointer queue, const VastCommand *command, const gpointer *after,
         guint n_after, gpointer *event, GError **error)
{
  if (command->kind == VAST_COMMAND_COPY)
    memmove (command->buffer->host + command->offset,
             command->source->host + command->source_offset, command->size);
  else if (command->kind == VAST_COMMAND_FILL)
    memset (command->buffer->host + command->offset, command->filler, command->size);
  else if (command->kind == VAST_COMMAND_UPLOAD)
    memmove (command->buffer->host + command->offset, command->host, command->size);
  else if (command->kind == VAST_COMMAND_DOWNLOAD)
    memmove (command->host, command->buffer->host + command->offset, command->size);
  return TRUE;
}

const VastBackend vast_cpu_backend = {
  .name = "cpu",
  .is_host = TRUE,
  .discover = discover,
  .allocate = allocate,
  .release = release,
  .enqueue = enqueue,
};
