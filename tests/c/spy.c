#include "spy.h"
#include "vast/core/error-private.h"
#include "vast/device/device-private.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define INTERPOSED __attribute__ ((visibility ("default")))

static VastBackend real, watched;
static VastKernelInfo limited = { .max_group_size = G_MAXSIZE };

/* All are atomic. */
static gint n_handles, planted = -1, n_to_spare, keeps_failing, has_failed;

static gboolean
should_fail (SpyCall kind)
{
  if (g_atomic_int_get (&planted) != (gint) kind)
    return FALSE;

  gint left = g_atomic_int_add (&n_to_spare, -1);
  gboolean fails = left == 0 || (left < 0 && g_atomic_int_get (&keeps_failing));

  g_atomic_int_or (&has_failed, fails);
  return fails;
}

static gboolean
passes (SpyCall kind, VastError code, GError **error)
{
  return !should_fail (kind) || vast_fail (error, code, "a planted failure");
}

static gboolean
count (gboolean is_made)
{
  g_atomic_int_add (&n_handles, is_made);
  return is_made;
}

/* The back end */

static gboolean
allocate (gpointer device, VastBuffer *buffer, GError **error)
{
  gboolean succeeded =
      passes (SPY_ALLOCATION, VAST_ERROR_NO_MEMORY, error) && real.allocate (device, buffer, error);

  count (succeeded && buffer->handle != NULL);
  return succeeded;
}

static gboolean
divide (VastBuffer *part, GError **error)
{
  return count (passes (SPY_ALLOCATION, VAST_ERROR_NO_MEMORY, error) && real.divide (part, error));
}

static void
release (gpointer device, VastBuffer *buffer)
{
  g_atomic_int_add (&n_handles, -1);
  real.release (device, buffer);
}

static gboolean
allocate_pinned (gpointer device, VastBuffer *buffer, GError **error)
{
  return count (passes (SPY_ALLOCATION, VAST_ERROR_NO_MEMORY, error)
                && real.allocate_pinned (device, buffer, error));
}

static void
release_pinned (gpointer device, VastBuffer *buffer)
{
  g_atomic_int_add (&n_handles, -1);
  real.release_pinned (device, buffer);
}

static gpointer
build (gpointer device, const VastProgramSource *source, GBytes **binary, GError **error)
{
  return passes (SPY_COMPILE, VAST_ERROR_BUILD, error) ? real.build (device, source, binary, error)
                                                       : NULL;
}

static gpointer
queue_new (gpointer device, GError **error)
{
  gpointer queue =
      passes (SPY_ENQUEUE, VAST_ERROR_DEVICE, error) ? real.queue_new (device, error) : NULL;

  return count (queue != NULL) ? queue : NULL;
}

static void
queue_free (gpointer queue)
{
  g_atomic_int_add (&n_handles, -1);
  real.queue_free (queue);
}

static gboolean
enqueue (gpointer device, gpointer queue, const VastCommand *command, const gpointer *after,
         guint n_after, gpointer *event, GError **error)
{
  g_assert_cmpuint (command->grid.local[0], <=, limited.max_group_size);

  gboolean succeeded = passes (SPY_ENQUEUE, VAST_ERROR_DEVICE, error)
                       && (command->kind != VAST_COMMAND_LAUNCH
                           || passes (SPY_LATE_ALLOCATION, VAST_ERROR_NO_MEMORY, error))
                       && real.enqueue (device, queue, command, after, n_after, event, error);

  count (succeeded && event != NULL && *event != NULL);
  return succeeded;
}

static void
event_free (gpointer event)
{
  g_atomic_int_add (&n_handles, -1);
  real.event_free (event);
}

/* The C library. Only files fail, so that the main loop can still be woken. */

static gboolean
fails_to_write (void)
{
  return should_fail (SPY_WRITE) && (errno = ENOSPC);
}

static gboolean
is_file (int descriptor)
{
  struct stat status;

  return g_atomic_int_get (&planted) == SPY_WRITE && descriptor > STDERR_FILENO
         && fstat (descriptor, &status) == 0 && S_ISREG (status.st_mode);
}

INTERPOSED ssize_t
write (int descriptor, const void *data, size_t size)
{
  return is_file (descriptor) && fails_to_write () ? -1
                                                   : syscall (SYS_write, descriptor, data, size);
}

INTERPOSED int
fsync (int descriptor)
{
  return fails_to_write () ? -1 : 0;
}

INTERPOSED int
rename (const char *from, const char *to)
{
  return fails_to_write () ? -1 : renameat (AT_FDCWD, from, AT_FDCWD, to);
}

/* Vast takes all large memory of the host from here. A driver's own calls pass. */
INTERPOSED int
posix_memalign (void **memory, size_t alignment, size_t size)
{
  Dl_info caller;

  if (g_atomic_int_get (&planted) == SPY_ALLOCATION
      && dladdr (__builtin_return_address (0), &caller)
      && strstr (caller.dli_fname, "libvast") != NULL && should_fail (SPY_ALLOCATION))
    return ENOMEM;
  *memory = memalign (alignment, size);
  return *memory != NULL ? 0 : ENOMEM;
}

void
spy_watch (VastDevice *device)
{
  real = watched = *device->backend;
  watched.allocate = allocate;
  watched.divide = real.divide != NULL ? divide : NULL;
  watched.release = release;
  watched.allocate_pinned = real.allocate_pinned != NULL ? allocate_pinned : NULL;
  watched.release_pinned = release_pinned;
  watched.build = real.build != NULL ? build : NULL;
  watched.queue_new = queue_new;
  watched.queue_free = queue_free;
  watched.enqueue = enqueue;
  watched.event_free = event_free;
  device->backend = &watched;
}

void
spy_plant (SpyCall kind, gint n_spared, gboolean persists)
{
  g_atomic_int_set (&n_to_spare, n_spared);
  g_atomic_int_set (&keeps_failing, persists);
  g_atomic_int_set (&has_failed, FALSE);
  g_atomic_int_set (&planted, kind);
}

static const VastKernelInfo *
describe_limited (gpointer program)
{
  return &limited;
}

void
spy_limit_groups (gsize size)
{
  limited.max_group_size = size;
  watched.describe = describe_limited;
}

gboolean
spy_relent (void)
{
  g_atomic_int_set (&planted, -1);
  return g_atomic_int_get (&has_failed);
}

gint
spy_count_handles (void)
{
  g_autoptr (GDir) files = g_dir_open ("/proc/self/fd", 0, NULL);
  gint total = g_atomic_int_get (&n_handles);

  while (g_dir_read_name (files) != NULL)
    total++;
  return total;
}
