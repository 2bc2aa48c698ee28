#include "vast/array/array-private.h"
#include "vast/core/error-private.h"
#include "vast/formats/files-private.h"
#include "vast/formats/formats.h"

#include <math.h>
#include <png.h>

/* What libpng writes, and other programs read, by default. */
#define MAX_SIDE 1000000
/* Values may pass 0 and 1 by this much, as rounding makes them. */
#define HALF_A_LEVEL (0.5 / 255)

static gdouble
read_element (const guint8 *elements, VastDType dtype, gsize index)
{
  return vast_scalar_to_double (
      vast_scalar_read (dtype, elements + index * vast_dtype_get_size (dtype)));
}

/* The values that become black and white. */
static void
find_range (const guint8 *elements, VastDType dtype, gsize count, gdouble *black, gdouble *white)
{
  *black = INFINITY;
  *white = -INFINITY;
  for (gsize i = 0; dtype != VAST_DTYPE_UINT8 && i < count; i++)
    {
      gdouble value = read_element (elements, dtype, i);

      *black = isfinite (value) ? MIN (*black, value) : *black;
      *white = isfinite (value) ? MAX (*white, value) : *white;
    }
  if (*black >= -HALF_A_LEVEL && *white <= 1 + HALF_A_LEVEL)
    {
      *black = 0;
      *white = dtype == VAST_DTYPE_UINT8 ? 255 : 1;
    }
}

/* Replaces the elements by one byte each. */
static void
quantize (guint8 *elements, VastDType dtype, gsize count)
{
  gdouble black, white;

  find_range (elements, dtype, count, &black, &white);
  for (gsize i = 0; i < count; i++)
    {
      /* In halves, since the whole range of float64 does not fit in one. */
      gdouble level = (read_element (elements, dtype, i) / 2 - black / 2) / (white / 2 - black / 2);

      elements[i] = level > 0 ? (guint8) lround (255 * MIN (level, 1)) : 0;
    }
}

static gboolean
describe_image (const VastLayout *layout, png_image *image, GError **error)
{
  static const png_uint_32 formats[] = { PNG_FORMAT_GRAY, PNG_FORMAT_GA, PNG_FORMAT_RGB,
                                         PNG_FORMAT_RGBA };
  gint64 n_channels = layout->rank == 3 ? layout->shape[2] : layout->rank == 2;
  gint64 size = vast_layout_get_size (layout);

  if (n_channels < 1 || n_channels > (gint64) G_N_ELEMENTS (formats))
    return vast_fail (
        error, VAST_ERROR_VALUE,
        "an image has the shape (height, width) or (height, width, 1 to 4 channels), not %s",
        VAST_SHAPE_TEXT (layout));
  if (size == 0 || size > G_MAXINT32 || layout->shape[0] > MAX_SIDE || layout->shape[1] > MAX_SIDE)
    return vast_fail (error, VAST_ERROR_VALUE, "the shape %s is empty or too large for an image",
                      VAST_SHAPE_TEXT (layout));
  *image = (png_image){ .version = PNG_IMAGE_VERSION,
                        .height = layout->shape[0],
                        .width = layout->shape[1],
                        .format = formats[n_channels - 1] };
  return TRUE;
}

static gboolean
write_image (GOutputStream *stream, gpointer data, GError **error)
{
  VastArray *array = data;
  png_image image;

  if (!vast_array_check_concrete (array, error) || !describe_image (&array->layout, &image, error))
    return FALSE;
  if (vast_dtype_is_complex (array->dtype))
    return vast_fail (error, VAST_ERROR_TYPE, "a picture cannot show complex numbers");

  GBytes *elements = vast_array_to_bytes (array, error);
  gsize size;

  if (elements == NULL)
    return FALSE;

  g_autofree guint8 *pixels = g_bytes_unref_to_data (elements, &size);
  g_autofree gpointer encoded = vast_host_allocate (size = PNG_IMAGE_PNG_SIZE_MAX (image), error);

  if (encoded == NULL)
    return FALSE;
  quantize (pixels, array->dtype, vast_array_get_size (array));
  if (!png_image_write_to_memory (&image, encoded, &size, FALSE, pixels, 0, NULL))
    return vast_fail (error, VAST_ERROR_VALUE, "libpng failed: %s", image.message);
  return g_output_stream_write_all (stream, encoded, size, NULL, NULL, error);
}

/**
 * vast_save_png:
 * @file: the file to write
 * @array: rows of grey pixels, or of pixels with a last axis for grey and alpha, RGB or RGBA
 * @error: return location for an error
 *
 * Writes an array as an 8-bit image. A failure leaves an existing file as it was.
 *
 * A uint8 array is written as it is. In any other, 0 is black and 1 is white; if values lie outside
 * that range, the lowest is black and the highest white. NaN is black.
 *
 * Returns: whether it succeeded
 */
gboolean
vast_save_png (GFile *file, VastArray *array, GError **error)
{
  g_return_val_if_fail (G_IS_FILE (file), FALSE);

  return vast_file_write (file, write_image, array, error);
}
