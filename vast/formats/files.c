/* Atomic writes. g_file_replace () will not do for local files: it writes in place when the file is
 * new, is a link, or lies in a folder that cannot be written. */

#include "vast/core/error-private.h"
#include "vast/core/system-private.h"
#include "vast/formats/files-private.h"

#include <fcntl.h>
#include <gio/gunixoutputstream.h>
#include <glib/gstdio.h>
#include <sys/file.h>

#define MAX_LINKS 40

static gboolean
check_system_call (gint result, GError **error)
{
  gint code = errno;

  if (result < 0)
    g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (code), g_strerror (code));
  return result >= 0;
}

/* Where the file system allows, the new file has no name until it is whole, so a process that is killed leaves
 * nothing behind. */
static gint
open_temporary (const gchar *folder, const gchar *temporary, gboolean *is_named)
{
  gint descriptor = vast_system_open_unnamed (folder);

  *is_named = descriptor < 0;
  return *is_named ? open (temporary, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666) : descriptor;
}

static gboolean
name_temporary (gint descriptor, const gchar *temporary, gboolean *is_named, GError **error)
{
  return *is_named =
             *is_named || check_system_call (vast_system_name_file (descriptor, temporary), error);
}

/* @old describes the file at @path, if there is one. */
static gboolean
write_and_rename (const gchar *path, const GStatBuf *old, VastWriteFunc write, gpointer data,
                  GError **error)
{
  g_autofree gchar *folder = g_path_get_dirname (path);
  g_autofree gchar *unique = g_uuid_string_random ();
  g_autofree gchar *temporary = g_strconcat (folder, "/.vast-", unique, NULL);
  gboolean is_named = FALSE;

  if (old != NULL && !check_system_call (g_access (path, W_OK), error))
    return FALSE;

  gint descriptor = open_temporary (folder, temporary, &is_named);

  if (!check_system_call (descriptor, error))
    return FALSE;

  g_autoptr (GOutputStream) stream = g_unix_output_stream_new (descriptor, TRUE);

  if (old != NULL)
    fchmod (descriptor, old->st_mode & 0777);
  if (write (stream, data, error) && (old == NULL || check_system_call (fsync (descriptor), error))
      && name_temporary (descriptor, temporary, &is_named, error)
      && g_output_stream_close (stream, NULL, error)
      && check_system_call (g_rename (temporary, path), error))
    return TRUE;
  g_unlink (temporary);
  return FALSE;
}

/* Unlike realpath (), it also follows a link to a file that is still to be made. */
static gchar *
follow_links (const gchar *path)
{
  gchar *target = g_strdup (path), *next;

  for (gint i = 0; i < MAX_LINKS && (next = g_file_read_link (target, NULL)) != NULL; i++)
    {
      g_autofree gchar *link = target, *contents = next, *folder = g_path_get_dirname (link);

      target = g_build_filename (g_path_is_absolute (contents) ? "" : folder, contents, NULL);
    }
  return target;
}

/* A pipe or a device cannot be replaced. */
static gboolean
write_in_place (GFile *file, VastWriteFunc write, gpointer data, GError **error)
{
  g_autoptr (GOutputStream) stream =
      G_OUTPUT_STREAM (g_file_append_to (file, G_FILE_CREATE_NONE, NULL, error));

  return stream != NULL && write (stream, data, error)
         && g_output_stream_close (stream, NULL, error);
}

static gboolean
write_through_gio (GFile *file, VastWriteFunc write, gpointer data, GError **error)
{
  g_autoptr (GCancellable) abandon = g_cancellable_new ();
  g_autoptr (GOutputStream) stream =
      G_OUTPUT_STREAM (g_file_replace (file, NULL, FALSE, G_FILE_CREATE_NONE, NULL, error));

  if (stream == NULL)
    return FALSE;
  if (write (stream, data, error))
    return g_output_stream_close (stream, NULL, error);
  /* A close that is cancelled keeps the old contents. */
  g_cancellable_cancel (abandon);
  g_output_stream_close (stream, abandon, NULL);
  return FALSE;
}

gboolean
vast_file_write (GFile *file, VastWriteFunc write, gpointer data, GError **error)
{
  if (vast_error_is_set (error))
    return FALSE;

  const gchar *path = g_file_is_native (file) ? g_file_peek_path (file) : NULL;
  g_autofree gchar *target = path != NULL ? follow_links (path) : NULL;
  GStatBuf old;
  gboolean exists = path != NULL && g_stat (path, &old) == 0;

  if (path == NULL ? write_through_gio (file, write, data, error)
      : exists && !S_ISREG (old.st_mode)
          ? write_in_place (file, write, data, error)
          : write_and_rename (target, exists ? &old : NULL, write, data, error))
    return TRUE;

  g_autofree gchar *name = g_file_get_parse_name (file);

  g_prefix_error (error, "cannot write %s: ", name);
  return FALSE;
}

/* The lock is on the folder, since the file is replaced. Some file systems have none. */
gboolean
vast_file_update (GFile *file, VastWriteFunc write, gpointer data, GError **error)
{
  g_autofree gchar *target =
      g_file_is_native (file) ? follow_links (g_file_peek_path (file)) : NULL;
  g_autofree gchar *folder = target != NULL ? g_path_get_dirname (target) : NULL;
  gint descriptor = folder != NULL ? open (folder, O_RDONLY | O_CLOEXEC) : -1;

  while (descriptor >= 0 && flock (descriptor, LOCK_EX) < 0 && errno == EINTR)
    continue;

  gboolean succeeded = vast_file_write (file, write, data, error);

  if (descriptor >= 0)
    {
      /* A child that was forked meanwhile would keep it. */
      flock (descriptor, LOCK_UN);
      close (descriptor);
    }
  return succeeded;
}

gboolean
vast_stream_write_bytes (GOutputStream *stream, gpointer bytes, GError **error)
{
  return g_bytes_get_size (bytes) == 0
         || g_output_stream_write_all (stream, g_bytes_get_data (bytes, NULL),
                                       g_bytes_get_size (bytes), NULL, NULL, error);
}

gboolean
vast_file_write_bytes (GFile *file, GBytes *contents, GError **error)
{
  return vast_file_write (file, vast_stream_write_bytes, contents, error);
}

void
vast_prefix_error_with_file (GError **error, GFile *file)
{
  g_autofree gchar *name = g_file_get_parse_name (file);

  if (vast_error_is_set (error) && strstr ((*error)->message, name) == NULL)
    g_prefix_error (error, "%s: ", name);
}
