/* Atomic writes. g_file_replace () will not do for local files: it writes in place when the file is
 * new, is a link, or lies in a folder that cannot be written. */

#include "vast/core/error-private.h"
#include "vast/io/files-private.h"

#include <fcntl.h>
#include <gio/gunixoutputstream.h>
#include <glib/gstdio.h>

static gboolean
check_system_call (gint result, GError **error)
{
  gint code = errno;

  if (result < 0)
    g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (code), g_strerror (code));
  return result >= 0;
}

/* @old describes the file at @path, if there is one. */
static gboolean
write_and_rename (const gchar *path, const GStatBuf *old, VastWriteFunc write, gpointer data,
                  GError **error)
{
  g_autofree gchar *folder = g_path_get_dirname (path);
  g_autofree gchar *temporary = g_build_filename (folder, ".vast-XXXXXX", NULL);

  if (old != NULL && !check_system_call (g_access (path, W_OK), error))
    return FALSE;

  gint descriptor = g_mkstemp_full (temporary, O_WRONLY | O_CLOEXEC, 0666);

  if (!check_system_call (descriptor, error))
    return FALSE;

  g_autoptr (GOutputStream) stream = g_unix_output_stream_new (descriptor, TRUE);

  if (old != NULL)
    fchmod (descriptor, old->st_mode & 0777);
  if (write (stream, data, error) && (old == NULL || check_system_call (fsync (descriptor), error))
      && g_output_stream_close (stream, NULL, error)
      && check_system_call (g_rename (temporary, path), error))
    return TRUE;
  g_unlink (temporary);
  return FALSE;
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
  g_autofree gchar *target = path != NULL ? realpath (path, NULL) : NULL;
  GStatBuf old;
  gboolean exists = path != NULL && g_stat (path, &old) == 0;

  if (path == NULL ? write_through_gio (file, write, data, error)
      : exists && !S_ISREG (old.st_mode)
          ? write_in_place (file, write, data, error)
          : write_and_rename (target != NULL ? target : path, exists ? &old : NULL, write, data,
                              error))
    return TRUE;

  g_autofree gchar *name = g_file_get_parse_name (file);

  g_prefix_error (error, "cannot write %s: ", name);
  return FALSE;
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
