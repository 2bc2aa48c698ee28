#include "vast/array/array-private.h"
#include "vast/core/error-private.h"
#include "vast/formats/files-private.h"
#include "vast/formats/formats.h"

#include <math.h>
#include <png.h>

/* What libpng writes, and other programs read, by default. */
#define MAX_SIDE 1000000
/* Floats are a picture in 0..1 if they overshoot by no more than this, or if at most this many lie
 * outside for each one inside. */
#define OVERSHOOT 0.1
#define FEW 0.1
/* Rounding errors this small never count. */
#define HALF_A_LEVEL (0.5 / 255)

typedef struct
{
  gdouble black;
  gdouble white;
} Range;

typedef struct
{
  VastArray *array;
  const Range *range; /* or NULL to find it */
} Picture;

static gdouble
read_element (const guint8 *elements, VastDType dtype, gsize index)
{
  return vast_scalar_to_double (
      vast_scalar_read (dtype, elements + index * vast_dtype_get_size (dtype)));
}

/* Zeros count as neither inside nor outside, so that an island in a sea of them is stretched. */
static Range
find_range (const guint8 *elements, VastDType dtype, gsize count)
{
  gdouble low = INFINITY, high = -INFINITY, n_inside = 0, n_outside = 0;

  if (dtype == VAST_DTYPE_UINT8)
    return (Range){ 0, G_MAXUINT8 };
  for (gsize i = 0; i < count; i++)
    {
      gdouble value = read_element (elements, dtype, i);

      if (!isfinite (value))
        continue;
      low = MIN (low, value);
      high = MAX (high, value);
      n_inside += value > 0 && value <= 1;
      n_outside += value < 0 || value > 1;
    }

  /* A small signal round 0 is no overshoot. */
  gboolean overshoots = high <= 1 + OVERSHOOT && low >= -MAX (OVERSHOOT * high, HALF_A_LEVEL);
  gboolean is_picture = vast_dtype_is_float (dtype) && (overshoots || n_outside <= FEW * n_inside);

  return n_outside == 0 || is_picture ? (Range){ 0, 1 } : (Range){ low, high };
}

/* Replaces the elements by one byte each. */
static void
quantize (guint8 *elements, VastDType dtype, gsize count, Range range)
{
  gdouble black = range.black, white = range.white;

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
  const Picture *picture = data;
  VastArray *array = picture->array;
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

  gsize count = vast_array_get_size (array);

  quantize (pixels, array->dtype, count,
            picture->range != NULL ? *picture->range : find_range (pixels, array->dtype, count));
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
 * A uint8 array is written as it is. In any other, 0 is black and 1 is white. Floats outside that range
 * are clipped if they are few or near it; otherwise the lowest value is black and the highest white.
 * NaN is black.
 *
 * Returns: whether it succeeded
 */
gboolean
vast_save_png (GFile *file, VastArray *array, GError **error)
{
  g_return_val_if_fail (G_IS_FILE (file), FALSE);

  return vast_file_write (file, write_image, &(Picture){ array }, error);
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
  g_return_val_if_fail (G_IS_FILE (file), FALSE);

  if (!vast_error_is_set (error) && (!isfinite (black) || !isfinite (white) || black == white))
    return vast_fail (error, VAST_ERROR_VALUE,
                      "the range of a picture is two different finite numbers");
  return vast_file_write (file, write_image, &(Picture){ array, &(Range){ black, white } }, error);
}
