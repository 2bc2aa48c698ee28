/* A file that is read is known by its first bytes, and one that is written by its name. */

#include "vast/formats/images/image.h"
#include "vast/formats/config-private.h"
#include "vast/formats/files-private.h"
#include "vast/formats/images/image-private.h"

#include <math.h>

#define SIGNATURE_SIZE 2

typedef struct
{
  const gchar *name;
  const gchar *signatures[3];
  const gchar *suffixes[3];
  guint most_bits; /* of the levels that it holds, or 0 if it holds any dtype */
  /* Both are NULL in a build without the format's library. */
  gboolean (*read) (GInputStream *stream, VastCanvas *canvas, GError **error);
  gboolean (*write) (GOutputStream *stream, const VastRaster *raster, GError **error);
} Format;

static const Format formats[] = {
  { "PNG", { "\x89P" }, { ".png" }, 16, vast_png_read, vast_png_write },
  { "JPEG",
    { "\xff\xd8" },
    { ".jpg", ".jpeg" },
    8,
#ifdef VAST_HAS_JPEG
    vast_jpeg_read,
    vast_jpeg_write
#endif
  },
  { "TIFF",
    { "II", "MM" },
    { ".tif", ".tiff" },
    0,
#ifdef VAST_HAS_TIFF
    vast_tiff_read,
    vast_tiff_write
#endif
  },
};

#define PNG_FORMAT (&formats[0])

static const Format *
check_built (const Format *format, GError **error)
{
  if (format->read == NULL)
    return vast_fail_null (error, VAST_ERROR_NOT_SUPPORTED,
                           "Vast was built without the library for %s", format->name);
  return format;
}

static const Format *
find_by_signature (GBufferedInputStream *stream, GError **error)
{
  gchar signature[SIGNATURE_SIZE + 1] = "";
  gssize count = 1;

  while (count > 0 && g_buffered_input_stream_get_available (stream) < SIGNATURE_SIZE)
    if ((count = g_buffered_input_stream_fill (stream, -1, NULL, error)) < 0)
      return NULL;
  g_buffered_input_stream_peek (stream, signature, 0, SIGNATURE_SIZE);
  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    if (g_strv_contains (formats[i].signatures, signature))
      return check_built (&formats[i], error);
  return vast_fail_null (error, VAST_ERROR_FORMAT, "it is not a PNG, JPEG or TIFF file");
}

static const Format *
find_by_suffix (GFile *file, GError **error)
{
  g_autofree gchar *name = g_file_get_basename (file);
  const gchar *dot = name != NULL ? strrchr (name, '.') : NULL;
  g_autofree gchar *suffix = g_ascii_strdown (dot != NULL ? dot : "", -1);

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    if (g_strv_contains (formats[i].suffixes, suffix))
      return check_built (&formats[i], error);
  return vast_fail_null (error, VAST_ERROR_VALUE,
                         "the name does not end in .png, .jpg, .jpeg, .tif or .tiff");
}

static VastArray *
load (GFile *file, VastDevice *device, gboolean is_stack, GError **error)
{
  if (vast_error_is_set (error))
    return NULL;

  g_autoptr (GInputStream) raw = G_INPUT_STREAM (g_file_read (file, NULL, error));
  g_autoptr (GInputStream) stream = raw != NULL ? g_buffered_input_stream_new (raw) : NULL;
  g_auto (VastCanvas) canvas = { device, is_stack };
  const Format *format =
      stream != NULL ? find_by_signature (G_BUFFERED_INPUT_STREAM (stream), error) : NULL;

  if (format != NULL && format->read (stream, &canvas, error))
    return g_steal_pointer (&canvas.array);
  vast_prefix_error_with_file (error, file);
  return NULL;
}

/**
 * vast_load_image:
 * @file: a PNG, JPEG or TIFF file
 * @device: (nullable): the device, or %NULL for the default
 * @error: return location for an error
 *
 * Reads a picture, in the file's own dtype. A palette is expanded, and a JPEG or TIFF is turned upright
 * as its orientation tag says. Of a TIFF with several pages, this is the first.
 *
 * Returns: (transfer full): an array of the shape (height, width), or (height, width, channels)
 */
VastArray *
vast_load_image (GFile *file, VastDevice *device, GError **error)
{
  g_return_val_if_fail (G_IS_FILE (file), NULL);

  return load (file, device, FALSE, error);
}

/**
 * vast_load_image_stack:
 * @file: a PNG, JPEG or TIFF file
 * @device: (nullable): the device, or %NULL for the default
 * @error: return location for an error
 *
 * Reads all the pages of a TIFF, as [func@Vast.load_image] reads the first. They must agree in size
 * and dtype. Overviews and masks are no pages, and a PNG or JPEG has one.
 *
 * Returns: (transfer full): an array with a first axis for the pages
 */
VastArray *
vast_load_image_stack (GFile *file, VastDevice *device, GError **error)
{
  g_return_val_if_fail (G_IS_FILE (file), NULL);

  return load (file, device, TRUE, error);
}

typedef struct
{
  GFile *file;
  const Format *format; /* or NULL to go by the name */
  VastArray *array;
  guint bits;           /* or 0 */
  gdouble black, white; /* or NaN */
} Request;

static gboolean
describe_array (VastArray *array, VastImageInfo *info, GError **error)
{
  if (!vast_array_check_concrete (array, error))
    return FALSE;

  const VastLayout *layout = &array->layout;

  if (layout->rank != 2 && layout->rank != 3)
    return vast_fail (error, VAST_ERROR_VALUE,
                      "an image has the shape (height, width) or (height, width, channels), not %s",
                      VAST_SHAPE_TEXT (layout));
  *info = (VastImageInfo){ array->dtype, layout->shape[0], layout->shape[1],
                           layout->rank == 3 ? layout->shape[2] : 1 };
  return vast_image_check_size (info, 1, VAST_ERROR_VALUE, error);
}

static VastDType
choose_dtype (const Request *request, const Format *format)
{
  VastDType own = request->array->dtype;

  if (request->bits != 0)
    return request->bits == 16 ? VAST_DTYPE_UINT16 : VAST_DTYPE_UINT8;
  if (format->most_bits == 0 && own != VAST_DTYPE_BOOL && isnan (request->black))
    return own;
  return own == VAST_DTYPE_UINT16 && format->most_bits != 8 ? own : VAST_DTYPE_UINT8;
}

static gboolean
write_image (GOutputStream *stream, gpointer data, GError **error)
{
  const Request *request = data;
  const Format *format =
      request->format != NULL ? request->format : find_by_suffix (request->file, error);
  VastRaster raster = { 0 };

  if (format == NULL || !describe_array (request->array, &raster.info, error)
      || (raster.samples = vast_array_to_bytes (request->array, error)) == NULL)
    return FALSE;

  VastDType dtype = choose_dtype (request, format);
  gboolean is_exact = dtype == raster.info.dtype && isnan (request->black);
  gboolean succeeded =
      (is_exact || vast_raster_quantize (&raster, dtype, request->black, request->white, error))
      && format->write (stream, &raster, error);

  g_bytes_unref (raster.samples);
  return succeeded;
}

static gboolean
save (Request request, gboolean needs_range, GError **error)
{
  g_return_val_if_fail (G_IS_FILE (request.file), FALSE);

  gboolean has_range = needs_range || !isnan (request.black) || !isnan (request.white);

  if (vast_error_is_set (error))
    return FALSE;
  if (has_range
      && (!isfinite (request.black) || !isfinite (request.white) || request.black == request.white))
    return vast_fail (error, VAST_ERROR_VALUE,
                      "the range of a picture is two different finite numbers");
  if (request.bits != 0 && request.bits != 8 && request.bits != 16)
    return vast_fail (error, VAST_ERROR_VALUE, "a picture has levels of 8 or 16 bits, not %u",
                      request.bits);
  return vast_file_write (request.file, write_image, &request, error);
}

/**
 * vast_save_image:
 * @file: the file to write, whose name ends in .png, .jpg, .jpeg, .tif or .tiff
 * @array: an array of the shape (height, width), or (height, width, channels)
 * @error: return location for an error
 *
 * Writes a picture in the format that its name says. A failure leaves an existing file as it was.
 *
 * A TIFF keeps the dtype and the values of any array of numbers, and a PNG those of uint8 and uint16.
 * All else becomes 8-bit levels, as in [func@Vast.save_png].
 *
 * Returns: whether it succeeded
 */
gboolean
vast_save_image (GFile *file, VastArray *array, GError **error)
{
  return save ((Request){ file, NULL, array, 0, NAN, NAN }, FALSE, error);
}

/**
 * vast_save_image_with_levels:
 * @file: the file to write, as for [func@Vast.save_image]
 * @array: the pixels
 * @bits: 8 or 16 for levels of that size, or 0 for those that suit the array
 * @black: the value that becomes black, or NaN
 * @white: the value that becomes white, or NaN
 * @error: return location for an error
 *
 * Writes a picture of unsigned levels, and clips the values beyond @black and @white. If both are NaN,
 * they are chosen as in [func@Vast.save_png]. If @bits is 0 as well, this is [func@Vast.save_image].
 *
 * Returns: whether it succeeded
 */
gboolean
vast_save_image_with_levels (GFile *file, VastArray *array, guint bits, gdouble black,
                             gdouble white, GError **error)
{
  return save ((Request){ file, NULL, array, bits, black, white }, FALSE, error);
}

/**
 * vast_save_png:
 * @file: the file to write
 * @array: rows of grey pixels, or of pixels with a last axis for grey and alpha, RGB or RGBA
 * @error: return location for an error
 *
 * Writes an array as an 8-bit image. A failure leaves an existing file as it was.
 *
 * A uint8 array is written as it is. In any other, 0 is black and 1 is white. Floats outside that range
 * are clipped if they are few or near it; otherwise the lowest value is black and the highest white.
 * NaN is black.
 *
 * Returns: whether it succeeded
 */
gboolean
vast_save_png (GFile *file, VastArray *array, GError **error)
{
  return save ((Request){ file, PNG_FORMAT, array, 8, NAN, NAN }, FALSE, error);
}

/**
 * vast_save_png_with_range:
 * @file: the file to write
 * @array: the pixels, as for [func@Vast.save_png]
 * @black: the value that becomes black
 * @white: the value that becomes white
 * @error: return location for an error
 *
 * Writes an array as an 8-bit image, and clips the values beyond @black and @white.
 *
 * Returns: whether it succeeded
 */
gboolean
vast_save_png_with_range (GFile *file, VastArray *array, gdouble black, gdouble white,
                          GError **error)
{
  return save ((Request){ file, PNG_FORMAT, array, 8, black, white }, TRUE, error);
}
