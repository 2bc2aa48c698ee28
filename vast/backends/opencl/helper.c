/* Compiles kernels in a helper process, whose program is helper-main.c. A compiler in this process could
 * not be stopped at exit, and its crash would be the application's. */

#include "vast/backends/opencl/opencl-private.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct
{
  const VastClDevice *device;
  pid_t process;
  gint socket;
} Helper;

static gboolean
move_bytes (gint socket, gpointer data, gsize size, gboolean sends)
{
  for (gchar *next = data, *end = next + size; next < end;)
    {
      gssize n_moved = sends ? send (socket, next, end - next, MSG_NOSIGNAL)
                             : recv (socket, next, end - next, 0);

      if (n_moved == 0 || (n_moved < 0 && errno != EINTR))
        return FALSE;
      next += MAX (n_moved, 0);
    }
  return TRUE;
}

gboolean
vast_message_send (gint socket, gconstpointer data, gsize size)
{
  return move_bytes (socket, &size, sizeof size, TRUE)
         && move_bytes (socket, (gpointer) data, size, TRUE);
}

GBytes *
vast_message_receive (gint socket)
{
  gsize size = 0;

  if (!move_bytes (socket, &size, sizeof size, FALSE))
    return NULL;

  g_autofree gpointer data = g_malloc0 (size + 1);

  return move_bytes (socket, data, size, FALSE) ? g_bytes_new_take (g_steal_pointer (&data), size)
                                                : NULL;
}

/* Closing the socket would not be enough, since a forked child may have a copy of it. */
static void
stop_helper (gpointer data)
{
  g_autofree Helper *self = data;

  shutdown (self->socket, SHUT_RDWR);
  close (self->socket);
  TEMP_FAILURE_RETRY (waitpid (self->process, NULL, 0));
}

static GPrivate own_helper = G_PRIVATE_INIT (stop_helper);
static gchar *helper_path;

/* The helper lies beside the library. The library's path may be relative, so it is resolved before the
 * application can change its folder. */
static void __attribute__ ((constructor)) locate_helper (void)
{
  Dl_info library = { .dli_fname = "" };

  dladdr (&own_helper, &library);

  g_autofree gchar *folder = g_path_get_dirname (library.dli_fname);
  g_autofree gchar *path = g_build_filename (folder, VAST_HELPER_NAME, NULL);

  helper_path = g_canonicalize_filename (path, NULL);
}

/* GLib would fork, which copies the page tables and makes OpenBLAS stop its threads. The helper has a
 * process group of its own, so that Ctrl-C is for the application alone to handle. Gives an errno. */
static gint
spawn (const VastDeviceInfo *info, gint socket, pid_t *process)
{
  gchar *arguments[] = { helper_path, info->name, info->driver, NULL };
  g_auto (GStrv) environment = g_get_environ ();
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;

  posix_spawn_file_actions_init (&actions);
  posix_spawn_file_actions_adddup2 (&actions, socket, STDIN_FILENO);
  posix_spawn_file_actions_addopen (&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_adddup2 (&actions, STDOUT_FILENO, STDERR_FILENO);
  posix_spawnattr_init (&attributes);
  posix_spawnattr_setflags (&attributes, POSIX_SPAWN_SETPGROUP);

  gint failure = posix_spawn (process, helper_path, &actions, &attributes, arguments, environment);

  posix_spawnattr_destroy (&attributes);
  posix_spawn_file_actions_destroy (&actions);
  return failure;
}

static Helper *
start_helper (const VastClDevice *device)
{
  Helper self = { device };
  gint sockets[2];

  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
    return NULL;

  gint failure = spawn (&device->info, sockets[1], &self.process);

  close (sockets[1]);
  self.socket = sockets[0];
  if (failure == 0)
    return g_memdup2 (&self, sizeof self);
  g_debug ("A kernel is not compiled, since %s does not start: %s", helper_path,
           g_strerror (failure));
  close (self.socket);
  return NULL;
}

GBytes *
vast_cl_compile_apart (gpointer device, const VastProgramSource *source)
{
  Helper *helper = g_private_get (&own_helper);

  if (helper == NULL || helper->device != device)
    g_private_replace (&own_helper, helper = start_helper (device));

  GBytes *binary =
      helper != NULL && vast_message_send (helper->socket, source->text, strlen (source->text))
          ? vast_message_receive (helper->socket)
          : NULL;

  /* A helper ends at its first failure. */
  if (binary == NULL)
    g_private_replace (&own_helper, NULL);
  return binary;
}
