/* libpng leaves a failed call by longjmp, so whatever needs freeing belongs to the caller of setjmp's
 * function. */

#include "vast/formats/images/image-private.h"

#include <png.h>

typedef struct
{
  gpointer stream;
  GError *error;
} Session;

static void
fail (png_structp png, png_const_charp message)
{
  Session *session = png_get_error_ptr (png);

  if (session->error == NULL)
    g_set_error (&session->error, VAST_ERROR, VAST_ERROR_FORMAT, "the PNG is damaged: %s", message);
  png_longjmp (png, 1);
}

static void
ignore_warning (png_structp png, png_const_charp message)
{
}

static gboolean
finish (Session *session, gboolean succeeded, GError **error)
{
  if (session->error != NULL)
    g_propagate_error (error, session->error);
  else if (!succeeded)
    g_set_error (error, VAST_ERROR, VAST_ERROR_NO_MEMORY, "libpng cannot start");
  return succeeded;
}

static void
read_bytes (png_structp png, png_bytep data, size_t size)
{
  Session *session = png_get_io_ptr (png);
  gsize count = 0;

  if (g_input_stream_read_all (session->stream, data, size, &count, NULL, &session->error)
      && count < size)
    g_set_error (&session->error, VAST_ERROR, VAST_ERROR_FORMAT, "the PNG is truncated");
  if (session->error != NULL)
    png_longjmp (png, 1);
}

static void
read_rows (png_structp png, png_infop header, VastCanvas *canvas)
{
  Session *session = png_get_io_ptr (png);

  /* Vast's own limits apply, and chunks that hold no pixels are not unpacked. */
  png_set_user_limits (png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  png_set_keep_unknown_chunks (png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
  png_read_info (png, header);

  VastImageInfo info = { png_get_bit_depth (png, header) == 16 ? VAST_DTYPE_UINT16
                                                               : VAST_DTYPE_UINT8,
                         png_get_image_height (png, header), png_get_image_width (png, header), 1 };

  if (!vast_image_check_size (&info, 1, VAST_ERROR_FORMAT, &session->error))
    png_longjmp (png, 1);
  png_set_expand (png);
  if (G_BYTE_ORDER == G_LITTLE_ENDIAN)
    png_set_swap (png);

  gint n_passes = png_set_interlace_handling (png);

  png_read_update_info (png, header);
  info.n_channels = png_get_channels (png, header);
  if (!vast_canvas_allocate (canvas, &info, 1, 0, &session->error))
    png_longjmp (png, 1);
  for (gint pass = 0; pass < n_passes; pass++)
    for (gint64 row = 0; row < info.height; row++)
      png_read_row (png, canvas->origin + row * canvas->row_step, NULL);
  png_read_end (png, NULL);
}

static gboolean
try_reading (png_structp png, png_infop header, Session *session, VastCanvas *canvas)
{
  if (setjmp (png_jmpbuf (png)) != 0)
    return FALSE;
  png_set_read_fn (png, session, read_bytes);
  read_rows (png, header, canvas);
  return TRUE;
}

gboolean
vast_png_read (GInputStream *stream, VastCanvas *canvas, GError **error)
{
  Session session = { stream };
  png_structp png = png_create_read_struct (PNG_LIBPNG_VER_STRING, &session, fail, ignore_warning);
  png_infop header = png_create_info_struct (png);
  gboolean succeeded = header != NULL && try_reading (png, header, &session, canvas);

  png_destroy_read_struct (&png, &header, NULL);
  return finish (&session, succeeded, error);
}

static void
write_bytes (png_structp png, png_bytep data, size_t size)
{
  Session *session = png_get_io_ptr (png);

  if (!g_output_stream_write_all (session->stream, data, size, NULL, NULL, &session->error))
    png_longjmp (png, 1);
}

static void
flush_nothing (png_structp png)
{
}

static void
write_rows (png_structp png, png_infop header, const VastRaster *raster)
{
  static const gint types[] = { PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB,
                                PNG_COLOR_TYPE_RGBA };
  const VastImageInfo *info = &raster->info;

  png_set_IHDR (png, header, info->width, info->height, info->dtype == VAST_DTYPE_UINT16 ? 16 : 8,
                types[info->n_channels - 1], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                PNG_FILTER_TYPE_DEFAULT);
  png_set_sRGB (png, header, PNG_sRGB_INTENT_PERCEPTUAL);
  png_write_info (png, header);
  if (G_BYTE_ORDER == G_LITTLE_ENDIAN)
    png_set_swap (png);
  for (gint64 row = 0; row < info->height; row++)
    png_write_row (png, vast_raster_get_row (raster, row));
  png_write_end (png, NULL);
}

static gboolean
try_writing (png_structp png, png_infop header, Session *session, const VastRaster *raster)
{
  if (setjmp (png_jmpbuf (png)) != 0)
    return FALSE;
  png_set_write_fn (png, session, write_bytes, flush_nothing);
  write_rows (png, header, raster);
  return TRUE;
}

gboolean
vast_png_write (GOutputStream *stream, const VastRaster *raster, GError **error)
{
  if (raster->info.n_channels > 4)
    return vast_fail (error, VAST_ERROR_VALUE, "a PNG has 1 to 4 channels, not %" G_GINT64_FORMAT,
                      raster->info.n_channels);

  Session session = { stream };
  png_structp png = png_create_write_struct (PNG_LIBPNG_VER_STRING, &session, fail, ignore_warning);
  png_infop header = png_create_info_struct (png);
  gboolean succeeded = header != NULL && try_writing (png, header, &session, raster);

  png_destroy_write_struct (&png, &header);
  return finish (&session, succeeded, error);
}
