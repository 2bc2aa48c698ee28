/* How numbers become levels of grey. */

#include "vast/formats/images/image-private.h"

#include <math.h>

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

gboolean
vast_raster_quantize (VastRaster *self, VastDType dtype, gdouble black, gdouble white,
                      GError **error)
{
  VastDType own = self->info.dtype;
  const guint8 *elements = g_bytes_get_data (self->samples, NULL);
  gsize count = g_bytes_get_size (self->samples) / vast_dtype_get_size (own);

  if (vast_dtype_is_complex (own))
    return vast_fail (error, VAST_ERROR_TYPE, "a picture cannot show complex numbers");

  gsize size = count * vast_dtype_get_size (dtype);
  gpointer levels = g_try_malloc (size);

  if (levels == NULL)
    return vast_fail (error, VAST_ERROR_NO_MEMORY, "the host cannot allocate %zu bytes", size);

  Range range = isnan (black) ? find_range (elements, own, count) : (Range){ black, white };

  for (gsize i = 0; i < count; i++)
    {
      /* In halves, since the whole range of float64 does not fit in one. */
      gdouble level = (read_element (elements, own, i) / 2 - range.black / 2)
                      / (range.white / 2 - range.black / 2);

      level = level > 0 ? MIN (level, 1) : 0;
      if (dtype == VAST_DTYPE_UINT8)
        ((guint8 *) levels)[i] = lround (G_MAXUINT8 * level);
      else
        ((guint16 *) levels)[i] = lround (G_MAXUINT16 * level);
    }
  g_bytes_unref (self->samples);
  self->samples = g_bytes_new_take (levels, size);
  self->info.dtype = dtype;
  return TRUE;
}
