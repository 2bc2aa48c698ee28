#include "vast/formats/images/tiff-private.h"

#define IMPORT(name) { #name, (gpointer *) &vast_libtiff.name },

VastTiffApi vast_libtiff;

static VastImports library = { "libtiff.so.6",
                               (const VastImport[]){ VAST_TIFF_FUNCTIONS (IMPORT){ NULL } } };

static GError **
first_failure (VastTiff *self)
{
  return self->failure == NULL ? &self->failure : NULL;
}

static tmsize_t
read_bytes (thandle_t handle, gpointer data, tmsize_t size)
{
  VastTiff *self = handle;
  gsize count = 0;

  if (G_IS_INPUT_STREAM (self->stream))
    g_input_stream_read_all (G_INPUT_STREAM (self->stream), data, size, &count, NULL,
                             first_failure (self));
  self->hit_end |= (tmsize_t) count < size;
  return (tmsize_t) count;
}

static tmsize_t
write_bytes (thandle_t handle, gpointer data, tmsize_t size)
{
  VastTiff *self = handle;
  gsize count = 0;

  g_output_stream_write_all (G_OUTPUT_STREAM (self->stream), data, size, &count, NULL,
                             first_failure (self));
  return (tmsize_t) count;
}

/* A seek fails for an offset that no file has, which libtiff then reports. */
static toff_t
seek (thandle_t handle, toff_t offset, gint whence)
{
  VastTiff *self = handle;
  GSeekType type = whence == SEEK_SET ? G_SEEK_SET : whence == SEEK_CUR ? G_SEEK_CUR : G_SEEK_END;

  return g_seekable_seek (self->stream, (goffset) offset, type, NULL, NULL)
             ? (toff_t) g_seekable_tell (self->stream)
             : (toff_t) -1;
}

static toff_t
measure (thandle_t handle)
{
  toff_t position = seek (handle, 0, SEEK_CUR), size = seek (handle, 0, SEEK_END);

  seek (handle, position, SEEK_SET);
  return size;
}

static gint
close_nothing (thandle_t handle)
{
  return 0;
}

static gint G_GNUC_PRINTF (4, 0)
    keep_message (TIFF *tiff, gpointer data, const gchar *module, const gchar *format, va_list list)
{
  VastTiff *self = data;
  g_autofree gchar *message = g_strdup_vprintf (format, list);

  g_free (self->last_message);
  self->last_message = g_utf8_make_valid (message, -1);
  return TRUE;
}

static gint
ignore_warning (TIFF *tiff, gpointer data, const gchar *module, const gchar *format, va_list list)
{
  return TRUE;
}

gboolean
vast_tiff_open (VastTiff *self, gpointer stream, const gchar *mode, GError **error)
{
  if (!vast_imports_load (&library, VAST_ERROR_NOT_SUPPORTED, error))
    return FALSE;
  if (!g_seekable_can_seek (stream))
    return vast_fail (error, VAST_ERROR_NOT_SUPPORTED, "a TIFF cannot be read from a pipe");

  TIFFOpenOptions *options = vast_libtiff.TIFFOpenOptionsAlloc ();

  if (options == NULL)
    return vast_fail (error, VAST_ERROR_NO_MEMORY, "libtiff cannot start");
  self->stream = stream;
  vast_libtiff.TIFFOpenOptionsSetErrorHandlerExtR (options, keep_message, self);
  vast_libtiff.TIFFOpenOptionsSetWarningHandlerExtR (options, ignore_warning, NULL);
  self->tiff = vast_libtiff.TIFFClientOpenExt ("TIFF", mode, self, read_bytes, write_bytes, seek,
                                               close_nothing, measure, NULL, NULL, options);
  vast_libtiff.TIFFOpenOptionsFree (options);
  return self->tiff != NULL || vast_tiff_fail (self, error);
}

gboolean
vast_tiff_fail (VastTiff *self, GError **error)
{
  const gchar *message = self->last_message != NULL ? self->last_message : "its data is cut short";

  if (self->failure != NULL)
    {
      g_propagate_error (error, g_steal_pointer (&self->failure));
      return FALSE;
    }
  if (G_IS_OUTPUT_STREAM (self->stream))
    return vast_fail (error, VAST_ERROR_VALUE, "libtiff: %s", message);
  return vast_fail (error, VAST_ERROR_FORMAT, "the TIFF is %s: %s",
                    self->hit_end ? "truncated" : "damaged or of a rare kind", message);
}

void
vast_tiff_clear (VastTiff *self)
{
  if (self->tiff != NULL)
    vast_libtiff.TIFFClose (g_steal_pointer (&self->tiff));
  g_clear_error (&self->failure);
  g_clear_pointer (&self->last_message, g_free);
}
