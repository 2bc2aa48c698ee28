#include "vast/formats/images/tiff-private.h"

/* Above this many bytes of pixels, the offsets of a classic TIFF might not reach. */
#define MAX_CLASSIC_SIZE 4000000000u
#define STRIP_SIZE (256 << 10)

static void
set_channels (TIFF *tiff, gint n_channels)
{
  gint n_colours = n_channels == 3 || n_channels == 4 ? 3 : 1;
  g_autofree guint16 *extras = g_new0 (guint16, n_channels);

  extras[0] = n_channels <= 4 ? EXTRASAMPLE_UNASSALPHA : EXTRASAMPLE_UNSPECIFIED;
  vast_libtiff.TIFFSetField (tiff, TIFFTAG_SAMPLESPERPIXEL, n_channels);
  vast_libtiff.TIFFSetField (tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  vast_libtiff.TIFFSetField (tiff, TIFFTAG_PHOTOMETRIC,
                             n_colours == 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
  if (n_channels > n_colours)
    vast_libtiff.TIFFSetField (tiff, TIFFTAG_EXTRASAMPLES, n_channels - n_colours, extras);
}

static gboolean
write_strips (TIFF *tiff, const VastRaster *raster)
{
  static const gint formats[] = {
    [VAST_KIND_UNSIGNED] = SAMPLEFORMAT_UINT,
    [VAST_KIND_SIGNED] = SAMPLEFORMAT_INT,
    [VAST_KIND_FLOAT] = SAMPLEFORMAT_IEEEFP,
    [VAST_KIND_COMPLEX] = SAMPLEFORMAT_COMPLEXIEEEFP,
  };
  const VastImageInfo *info = &raster->info;
  gint64 row_size = (gint64) vast_image_get_row_size (info);
  gint64 n_rows = CLAMP (STRIP_SIZE / row_size, 1, info->height);

  vast_libtiff.TIFFSetField (tiff, TIFFTAG_IMAGEWIDTH, (guint32) info->width);
  vast_libtiff.TIFFSetField (tiff, TIFFTAG_IMAGELENGTH, (guint32) info->height);
  vast_libtiff.TIFFSetField (tiff, TIFFTAG_ROWSPERSTRIP, (guint32) n_rows);
  vast_libtiff.TIFFSetField (tiff, TIFFTAG_BITSPERSAMPLE,
                             8 * (gint) vast_dtype_get_size (info->dtype));
  vast_libtiff.TIFFSetField (tiff, TIFFTAG_SAMPLEFORMAT,
                             formats[vast_dtype_get_kind (info->dtype)]);
  set_channels (tiff, (gint) info->n_channels);
  for (gint64 row = 0; row < info->height; row += n_rows)
    if (vast_libtiff.TIFFWriteEncodedStrip (tiff, row / n_rows, vast_raster_get_row (raster, row),
                                            MIN (n_rows, info->height - row) * row_size)
        < 0)
      return FALSE;
  return vast_libtiff.TIFFFlush (tiff);
}

/* libtiff seeks, which @stream may not allow, so the file is put together in memory. */
gboolean
vast_tiff_write (GOutputStream *stream, const VastRaster *raster, GError **error)
{
  g_autoptr (GOutputStream) memory = g_memory_output_stream_new (NULL, 0, g_try_realloc, g_free);
  GMemoryOutputStream *contents = G_MEMORY_OUTPUT_STREAM (memory);
  g_auto (VastTiff) file = { NULL };

  if (raster->info.n_channels > G_MAXUINT16)
    return vast_fail (error, VAST_ERROR_VALUE, "a TIFF has at most %d channels", G_MAXUINT16);
  if (!vast_tiff_open (&file, memory,
                       g_bytes_get_size (raster->samples) > MAX_CLASSIC_SIZE ? "w8" : "w", error))
    return FALSE;
  if (!write_strips (file.tiff, raster))
    return vast_tiff_fail (&file, error);
  return g_output_stream_write_all (stream, g_memory_output_stream_get_data (contents),
                                    g_memory_output_stream_get_data_size (contents), NULL, NULL,
                                    error);
}
