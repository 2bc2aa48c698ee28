/* Filters that are correlations along one axis after another, with weights that the host computes. The weights are
 * data, so other weights need no other kernel. */

#include "vast/graph/graph.h"
#include "vast/routines/ndimage/ndimage-private.h"

#include <math.h>

#define MAX_ORDER 32
/* A deviation up to this one leaves its axis alone, as in SciPy. */
#define NEGLIGIBLE_SIGMA 1e-15

typedef struct
{
  const gchar *name;
  const gchar *mode;
  VastArray *cval;
  VastDType dtype;
} Filter;

static gboolean
is_single (VastDType dtype)
{
  return vast_dtype_get_real (dtype) == VAST_DTYPE_FLOAT32;
}

/* A graph keeps a copy of the weights, since their memory is read-only. */
static VastArray *
upload_weights (const Filter *self, VastArray *x, const gdouble *weights, gint64 count,
                GError **error)
{
  VastDevice *device = vast_array_get_device (x);
  gboolean narrows = (device != NULL && !vast_device_has_float64 (device))
                     || (is_single (x->dtype) && is_single (self->dtype));
  VastDType dtype = narrows ? VAST_DTYPE_FLOAT32 : VAST_DTYPE_FLOAT64;
  gsize item_size = vast_dtype_get_size (dtype);
  guint8 *data = g_malloc_n (count, item_size);

  for (gint64 i = 0; i < count; i++)
    vast_scalar_write (vast_scalar_cast (VAST_REAL (weights[i]), dtype), data + i * item_size);

  g_autoptr (GBytes) bytes = g_bytes_new_take (data, count * item_size);

  if (vast_graph_get_recording () != NULL)
    return vast_array_new_for_bytes (bytes, dtype, &count, 1, error);
  return vast_array_new_from_data (device, dtype, &count, 1, data, count * item_size, error);
}

static VastArray *
correlate (const Filter *self, VastArray *x, gint axis, const gdouble *weights, gint64 count,
           GError **error)
{
  if (x == NULL)
    return NULL;

  g_autoptr (VastArray) uploaded = upload_weights (self, x, weights, count, error);

  return vast_ndimage_correlate1d (x, uploaded, axis, 0, self->mode, self->cval, self->dtype,
                                   error);
}

static void
replace (VastArray **array, VastArray *next)
{
  g_clear_object (array);
  *array = next;
}

static gboolean
begin (Filter *self, VastArray *x, GError **error)
{
  const VastBorderMode *modes[VAST_MAX_RANK];

  if (!vast_array_check (x, error))
    return FALSE;
  self->dtype = self->dtype != VAST_DTYPE_INVALID ? self->dtype : x->dtype;
  return vast_border_modes_parse (self->mode, x->layout.rank, modes, error);
}

static VastArray *
refuse (const Filter *self, GError **error)
{
  g_prefix_error (error, "%s: ", self->name);
  return NULL;
}

/* Adds in NumPy's order. Whether a flat region of integers keeps its value depends on the last bit of this sum. */
static gdouble
add_pairwise (const gdouble *terms, gint64 count)
{
  gdouble lanes[8] = { 0 };
  gint64 half = count / 16 * 8, n_whole = count / 8 * 8;

  if (count > 128)
    return add_pairwise (terms, half) + add_pairwise (terms + half, count - half);
  for (gint64 i = 0; i < n_whole; i++)
    lanes[i % 8] += terms[i];

  gdouble sum = ((lanes[0] + lanes[1]) + (lanes[2] + lanes[3]))
                + ((lanes[4] + lanes[5]) + (lanes[6] + lanes[7]));

  for (gint64 i = n_whole; i < count; i++)
    sum += terms[i];
  return sum;
}

/* Samples a derivative of the Gaussian from +@radius down. Each derivative is the Gaussian times a Hermite
 * polynomial, which follows from the two before it. */
static gdouble *
sample_gaussian (gdouble sigma, gint64 order, gint64 radius)
{
  gint64 count = 2 * radius + 1;
  gdouble *weights = g_new0 (gdouble, count), slope = -1 / (sigma * sigma);

  for (gint64 i = 0; i < count; i++)
    weights[i] = exp (0.5 * slope * (gdouble) ((radius - i) * (radius - i)));

  gdouble sum = add_pairwise (weights, count);

  for (gint64 i = 0; i < count; i++)
    {
      gdouble factor = 1, previous = 0;

      for (gint64 k = 0; k < order; k++)
        {
          gdouble next = slope * ((gdouble) (radius - i) * factor + (gdouble) k * previous);

          previous = factor;
          factor = next;
        }
      weights[i] = weights[i] / sum * factor;
    }
  return weights;
}

static gboolean
check_gaussian (gdouble sigma, gint64 order, gdouble radius, GError **error)
{
  if (!isfinite (sigma) || sigma < 0)
    return vast_fail (error, VAST_ERROR_VALUE, "sigma must be finite, and not negative");
  if (order < 0 || order > MAX_ORDER)
    return vast_fail (error, VAST_ERROR_VALUE, "the order of a derivative lies from 0 to %d",
                      MAX_ORDER);
  return (radius >= 0 && 2 * radius < VAST_MAX_WINDOW_SIZE)
         || vast_fail (error, VAST_ERROR_VALUE, "the radius must lie from 0 to below 2^23");
}

/**
 * vast_ndimage_gaussian_filter:
 * @x: an array
 * @sigmas: (array length=n_sigmas) (nullable): the standard deviation along each axis; 0 leaves an
 *   axis alone
 * @n_sigmas: their number, which may also be 1
 * @orders: (array length=n_orders) (nullable): which derivative to take along each axis
 * @n_orders: their number, which may also be 0 or 1
 * @truncate: how many deviations the window reaches to each side; SciPy takes 4
 * @radii: (array length=n_radii) (nullable): how many elements it reaches along each axis, or -1 to
 *   follow @truncate
 * @n_radii: their number, which may also be 0 or 1
 * @mode: (nullable): `reflect`, `constant`, `nearest`, `mirror` or `wrap`, or one of those for each
 *   axis with commas between; %NULL is the first
 * @cval: (nullable): the number that the mode `constant` puts outside, or %NULL for 0
 * @dtype: the dtype of the result, or %VAST_DTYPE_INVALID for that of @x
 * @error: return location for an error
 *
 * Blurs an array by a Gaussian, along one axis after another. An integer result loses its fraction
 * after each.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_ndimage_gaussian_filter (VastArray *x, const gdouble *sigmas, gsize n_sigmas,
                              const gint64 *orders, gsize n_orders, gdouble truncate,
                              const gint64 *radii, gsize n_radii, const gchar *mode,
                              VastArray *cval, VastDType dtype, GError **error)
{
  Filter filter = { "ndimage_gaussian_filter", mode, cval, dtype };

  if (vast_error_is_set (error))
    return NULL;
  if (!begin (&filter, x, error)
      || !vast_check_one_for_each_axis ("sigmas", n_sigmas, x->layout.rank, error)
      || !vast_check_one_for_each_axis ("orders", n_orders, x->layout.rank, error)
      || !vast_check_one_for_each_axis ("radii", n_radii, x->layout.rank, error))
    return refuse (&filter, error);

  g_autoptr (VastArray) result = g_object_ref (x);

  for (gint axis = 0; axis < x->layout.rank && result != NULL; axis++)
    {
      gdouble sigma = VAST_ITEM_FOR_AXIS (sigmas, n_sigmas, axis, 0);
      gint64 order = VAST_ITEM_FOR_AXIS (orders, n_orders, axis, 0);
      gint64 given = VAST_ITEM_FOR_AXIS (radii, n_radii, axis, -1);
      gdouble radius = given == -1 ? trunc (truncate * sigma + 0.5) : (gdouble) given;

      if (!check_gaussian (sigma, order, radius, error))
        return refuse (&filter, error);
      if (sigma <= NEGLIGIBLE_SIGMA)
        continue;

      g_autofree gdouble *weights = sample_gaussian (sigma, order, (gint64) radius);

      replace (&result, correlate (&filter, result, axis, weights, 2 * (gint64) radius + 1, error));
    }
  return result == x ? vast_astype (x, filter.dtype, error) : g_steal_pointer (&result);
}

/**
 * vast_ndimage_sobel:
 * @x: an array
 * @axis: the axis of the derivative, which may count from the end
 * @mode: (nullable): `reflect`, `constant`, `nearest`, `mirror` or `wrap`, or one of those for each
 *   axis with commas between; %NULL is the first
 * @cval: (nullable): the number that the mode `constant` puts outside, or %NULL for 0
 * @dtype: the dtype of the result, or %VAST_DTYPE_INVALID for that of @x
 * @error: return location for an error
 *
 * Takes the difference of the two neighbours along an axis, and smooths it along the other axes by
 * the weights 1, 2, 1. For a picture of unsigned integers, give a dtype that has a sign.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_ndimage_sobel (VastArray *x, gint64 axis, const gchar *mode, VastArray *cval, VastDType dtype,
                    GError **error)
{
  Filter filter = { "ndimage_sobel", mode, cval, dtype };
  gint own = 0;

  if (vast_error_is_set (error))
    return NULL;
  if (!begin (&filter, x, error) || !vast_axis_resolve (axis, x->layout.rank, &own, error))
    return refuse (&filter, error);

  VastArray *result = correlate (&filter, x, own, (gdouble[]){ -1, 0, 1 }, 3, error);

  for (gint other = 0; other < x->layout.rank; other++)
    if (other != own)
      replace (&result, correlate (&filter, result, other, (gdouble[]){ 1, 2, 1 }, 3, error));
  return result;
}

/**
 * vast_ndimage_laplace:
 * @x: an array
 * @axes: (array length=n_axes) (nullable): distinct axes, which may count from the end
 * @n_axes: the number of axes, which may be 0
 * @mode: (nullable): `reflect`, `constant`, `nearest`, `mirror` or `wrap`, or one of those for each
 *   axis with commas between; %NULL is the first
 * @cval: (nullable): the number that the mode `constant` puts outside, or %NULL for 0
 * @dtype: the dtype of the result, or %VAST_DTYPE_INVALID for that of @x
 * @error: return location for an error
 *
 * Adds up the second differences along some axes. With no axes it gives a copy, as SciPy does.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_ndimage_laplace (VastArray *x, const gint64 *axes, gsize n_axes, const gchar *mode,
                      VastArray *cval, VastDType dtype, GError **error)
{
  Filter filter = { "ndimage_laplace", mode, cval, dtype };
  VastArray *sum = NULL;
  guint64 chosen = 0;

  if (vast_error_is_set (error))
    return NULL;
  if (!begin (&filter, x, error)
      || !vast_axes_resolve (axes, n_axes, x->layout.rank, &chosen, error))
    return refuse (&filter, error);
  VAST_FOR_EACH_AXIS (axis, chosen)
    {
      g_autoptr (VastArray) term = correlate (&filter, x, axis, (gdouble[]){ 1, -2, 1 }, 3, error);

      replace (&sum, sum != NULL ? vast_add (sum, term, error) : g_steal_pointer (&term));
      if (sum == NULL)
        return NULL;
    }
  return sum != NULL ? sum : vast_astype (x, filter.dtype, error);
}
