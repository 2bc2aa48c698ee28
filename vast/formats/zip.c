#include "vast/core/error-private.h"
#include "vast/formats/zip-private.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>

/* libarchive counts the bytes of one call in an int. */
#define MAX_CHUNK ((gsize) 1 << 30)

struct _VastZip
{
  struct archive *archive;
  gpointer stream;
  GError *stream_error;
  gboolean is_empty;
  GHashTable *listed; /* the names in the directory that no member has had yet, or NULL */
  guint8 head[8];     /* the start of the current member, as far as it is still to be read */
  gssize head_size;
  locale_t locale; /* libarchive converts names to and from that of the thread */
  guint8 buffer[1 << 16];
};

static VastZip *
zip_new (struct archive *archive, gpointer stream)
{
  VastZip *self = g_new0 (VastZip, 1);

  self->archive = archive;
  self->stream = g_object_ref (stream);
  self->locale = newlocale (LC_CTYPE_MASK, "C.UTF-8", NULL);
  return self;
}

void
vast_zip_free (VastZip *self)
{
  archive_free (self->archive);
  g_object_unref (self->stream);
  g_clear_error (&self->stream_error);
  g_clear_pointer (&self->listed, g_hash_table_unref);
  g_clear_pointer (&self->locale, freelocale);
  g_free (self);
}

static gboolean
check (VastZip *self, gint64 status, GError **error)
{
  const gchar *reason = archive_error_string (self->archive);

  if (status >= ARCHIVE_OK)
    return TRUE;
  if (self->stream_error == NULL)
    return vast_fail (error, VAST_ERROR_FORMAT,
                      "it is truncated, damaged or not a zip archive (%s)",
                      reason != NULL ? reason : "no reason given");
  g_propagate_error (error, g_steal_pointer (&self->stream_error));
  return FALSE;
}

static GError **
get_stream_error (VastZip *self)
{
  return self->stream_error == NULL ? &self->stream_error : NULL;
}

static la_ssize_t
read_stream (struct archive *archive, gpointer data, gconstpointer *buffer)
{
  VastZip *self = data;

  *buffer = self->buffer;
  return g_input_stream_read (self->stream, self->buffer, sizeof self->buffer, NULL,
                              get_stream_error (self));
}

static la_int64_t
seek_stream (struct archive *archive, gpointer data, la_int64_t offset, gint whence)
{
  VastZip *self = data;
  GSeekType type = whence == SEEK_SET ? G_SEEK_SET : whence == SEEK_END ? G_SEEK_END : G_SEEK_CUR;

  return g_seekable_seek (self->stream, offset, type, NULL, NULL) ? g_seekable_tell (self->stream)
                                                                  : ARCHIVE_FATAL;
}

static la_ssize_t
write_stream (struct archive *archive, gpointer data, gconstpointer buffer, gsize size)
{
  VastZip *self = data;

  return g_output_stream_write (self->stream, buffer, size, NULL, get_stream_error (self));
}

VastZip *
vast_zip_open (GFile *file, GError **error)
{
  g_autoptr (GFileInputStream) stream = g_file_read (file, NULL, error);

  if (stream == NULL)
    return NULL;

  g_autoptr (VastZip) self = zip_new (archive_read_new (), stream);

  /* libarchive does not know an archive that is only the 22 bytes which end one. */
  self->is_empty = g_input_stream_read (G_INPUT_STREAM (stream), self->buffer, 23, NULL, NULL) == 22
                   && memcmp (self->buffer, "PK\5\6", 4) == 0;
  if (self->is_empty)
    return g_steal_pointer (&self);
  self->listed = vast_zip_read_directory (G_INPUT_STREAM (stream));
  if (!g_seekable_seek (G_SEEKABLE (stream), 0, G_SEEK_SET, NULL, error))
    return NULL;

  /* Only the directory at the end shows that the file is whole. */
  archive_read_support_format_zip_seekable (self->archive);
  archive_read_set_seek_callback (self->archive, seek_stream);
  return check (self, archive_read_open (self->archive, self, NULL, read_stream, NULL), error)
             ? g_steal_pointer (&self)
             : NULL;
}

gboolean
vast_zip_next (VastZip *self, const gchar **name, gint64 *size, GError **error)
{
  locale_t previous = uselocale (self->locale);
  struct archive_entry *entry = NULL;
  gint status = self->is_empty ? ARCHIVE_EOF : archive_read_next_header (self->archive, &entry);

  self->head_size = 0;
  *name = status == ARCHIVE_OK ? archive_entry_pathname (entry) : NULL;
  *size =
      status == ARCHIVE_OK && archive_entry_size_is_set (entry) ? archive_entry_size (entry) : -1;
  uselocale (previous);
  if (status == ARCHIVE_OK && (*name == NULL || !g_utf8_validate (*name, -1, NULL)))
    return vast_fail (error, VAST_ERROR_FORMAT, "the name of a member is not in UTF-8");
  if (*name != NULL && self->listed != NULL && !vast_zip_tick_off (self->listed, *name))
    return vast_fail (error, VAST_ERROR_FORMAT,
                      "it is damaged: its directory does not list the member '%s'", *name);
  return check (self, status, error);
}

gboolean
vast_zip_is_compressed (VastZip *self)
{
  return strstr (archive_format_name (self->archive), "uncompressed") == NULL;
}

/* A failure is kept for the next read. */
gboolean
vast_zip_starts_with (VastZip *self, const gchar *prefix)
{
  gsize length = strlen (prefix);

  g_assert (length <= sizeof self->head);
  self->head_size = vast_zip_read (self, self->head, length, NULL);
  return self->head_size == (gssize) length && memcmp (self->head, prefix, length) == 0;
}

gssize
vast_zip_read (gpointer zip, gpointer buffer, gsize size, GError **error)
{
  VastZip *self = zip;

  if (!check (self, self->head_size, error))
    return -1;

  gsize done = MIN (size, (gsize) self->head_size);

  if (done > 0)
    {
      memcpy (buffer, self->head, done);
      memmove (self->head, self->head + done, self->head_size -= (gssize) done);
    }
  for (gssize count = 1; count > 0 && done < size; done += count)
    {
      count =
          archive_read_data (self->archive, (guint8 *) buffer + done, MIN (size - done, MAX_CHUNK));
      if (!check (self, count, error))
        return -1;
    }
  return (gssize) done;
}

VastZip *
vast_zip_create (GOutputStream *stream, GError **error)
{
  g_autoptr (VastZip) self = zip_new (archive_write_new (), stream);

  archive_write_set_format_zip (self->archive);
  archive_write_set_bytes_in_last_block (self->archive, 1);
  return check (self, archive_write_open (self->archive, self, NULL, write_stream, NULL), error)
             ? g_steal_pointer (&self)
             : NULL;
}

gboolean
vast_zip_add (VastZip *self, const gchar *name, gint64 size, gboolean compress, GError **error)
{
  locale_t previous = uselocale (self->locale);
  struct archive_entry *entry = archive_entry_new ();

  (compress ? archive_write_zip_set_compression_deflate
            : archive_write_zip_set_compression_store) (self->archive);
  archive_entry_set_pathname (entry, name);
  archive_entry_set_mode (entry, g_str_has_suffix (name, "/") ? AE_IFDIR | 0755 : AE_IFREG | 0644);
  if (size >= 0)
    archive_entry_set_size (entry, size);

  gint status = archive_write_header (self->archive, entry);

  archive_entry_free (entry);
  uselocale (previous);
  return check (self, status, error);
}

gboolean
vast_zip_write (VastZip *self, gconstpointer data, gsize size, GError **error)
{
  for (gsize done = 0; done < size; done += MAX_CHUNK)
    if (!check (self,
                archive_write_data (self->archive, (const guint8 *) data + done,
                                    MIN (size - done, MAX_CHUNK)),
                error))
      return FALSE;
  return TRUE;
}

gboolean
vast_zip_finish (VastZip *self, GError **error)
{
  return check (self, archive_write_close (self->archive), error);
}
