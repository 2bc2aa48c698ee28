/* The public functions of the reductions. */

#include "vast/routines/reductions-private.h"
#include "vast/routines/routines-private.h"

/**
 * vast_sum:
 * @x: an array
 * @error: return location for an error
 *
 * Adds up all elements. Integers and bools are added in 64 bits, and floats in blocks, which keeps
 * the rounding error small.
 *
 * Returns: (transfer full): an array of rank 0
 */
VastArray *
vast_sum (VastArray *x, GError **error)
{
  return vast_reduce_all (VAST_REDUCTION_SUM, x, error);
}

/**
 * vast_sum_over:
 * @x: an array
 * @axes: (array length=n_axes) (nullable): distinct axes, which may count from the end
 * @n_axes: the number of axes, which may be 0
 * @keepdims: whether those axes stay, with an extent of 1
 * @error: return location for an error
 *
 * Like [func@Vast.sum], over some axes.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_sum_over (VastArray *x, const gint64 *axes, gsize n_axes, gboolean keepdims, GError **error)
{
  return vast_reduce_over (VAST_REDUCTION_SUM, x, axes, n_axes, 0, keepdims, error);
}

/**
 * vast_prod:
 * @x: an array
 * @error: return location for an error
 *
 * Multiplies all elements. Integers and bools are multiplied in 64 bits.
 *
 * Returns: (transfer full): an array of rank 0
 */
VastArray *
vast_prod (VastArray *x, GError **error)
{
  return vast_reduce_all (VAST_REDUCTION_PROD, x, error);
}

/**
 * vast_prod_over:
 * @x: an array
 * @axes: (array length=n_axes) (nullable): distinct axes, which may count from the end
 * @n_axes: the number of axes, which may be 0
 * @keepdims: whether those axes stay, with an extent of 1
 * @error: return location for an error
 *
 * Like [func@Vast.prod], over some axes.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_prod_over (VastArray *x, const gint64 *axes, gsize n_axes, gboolean keepdims, GError **error)
{
  return vast_reduce_over (VAST_REDUCTION_PROD, x, axes, n_axes, 0, keepdims, error);
}

/**
 * vast_min:
 * @x: an array
 * @error: return location for an error
 *
 * Finds the least element, or NaN if there is one. An empty array is an error.
 *
 * Returns: (transfer full): an array of rank 0
 */
VastArray *
vast_min (VastArray *x, GError **error)
{
  return vast_reduce_all (VAST_REDUCTION_MIN, x, error);
}

/**
 * vast_min_over:
 * @x: an array
 * @axes: (array length=n_axes) (nullable): distinct axes, which may count from the end
 * @n_axes: the number of axes, which may be 0
 * @keepdims: whether those axes stay, with an extent of 1
 * @error: return location for an error
 *
 * Like [func@Vast.min], over some axes.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_min_over (VastArray *x, const gint64 *axes, gsize n_axes, gboolean keepdims, GError **error)
{
  return vast_reduce_over (VAST_REDUCTION_MIN, x, axes, n_axes, 0, keepdims, error);
}

/**
 * vast_max:
 * @x: an array
 * @error: return location for an error
 *
 * Finds the greatest element, or NaN if there is one. An empty array is an error.
 *
 * Returns: (transfer full): an array of rank 0
 */
VastArray *
vast_max (VastArray *x, GError **error)
{
  return vast_reduce_all (VAST_REDUCTION_MAX, x, error);
}

/**
 * vast_max_over:
 * @x: an array
 * @axes: (array length=n_axes) (nullable): distinct axes, which may count from the end
 * @n_axes: the number of axes, which may be 0
 * @keepdims: whether those axes stay, with an extent of 1
 * @error: return location for an error
 *
 * Like [func@Vast.max], over some axes.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_max_over (VastArray *x, const gint64 *axes, gsize n_axes, gboolean keepdims, GError **error)
{
  return vast_reduce_over (VAST_REDUCTION_MAX, x, axes, n_axes, 0, keepdims, error);
}

/**
 * vast_all:
 * @x: an array
 * @error: return location for an error
 *
 * Checks whether every element is true, which any number but 0 is.
 *
 * Returns: (transfer full): an array of rank 0
 */
VastArray *
vast_all (VastArray *x, GError **error)
{
  return vast_reduce_all (VAST_REDUCTION_ALL, x, error);
}

/**
 * vast_all_over:
 * @x: an array
 * @axes: (array length=n_axes) (nullable): distinct axes, which may count from the end
 * @n_axes: the number of axes, which may be 0
 * @keepdims: whether those axes stay, with an extent of 1
 * @error: return location for an error
 *
 * Like [func@Vast.all], over some axes.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_all_over (VastArray *x, const gint64 *axes, gsize n_axes, gboolean keepdims, GError **error)
{
  return vast_reduce_over (VAST_REDUCTION_ALL, x, axes, n_axes, 0, keepdims, error);
}

/**
 * vast_any:
 * @x: an array
 * @error: return location for an error
 *
 * Checks whether some element is true, which any number but 0 is.
 *
 * Returns: (transfer full): an array of rank 0
 */
VastArray *
vast_any (VastArray *x, GError **error)
{
  return vast_reduce_all (VAST_REDUCTION_ANY, x, error);
}

/**
 * vast_any_over:
 * @x: an array
 * @axes: (array length=n_axes) (nullable): distinct axes, which may count from the end
 * @n_axes: the number of axes, which may be 0
 * @keepdims: whether those axes stay, with an extent of 1
 * @error: return location for an error
 *
 * Like [func@Vast.any], over some axes.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_any_over (VastArray *x, const gint64 *axes, gsize n_axes, gboolean keepdims, GError **error)
{
  return vast_reduce_over (VAST_REDUCTION_ANY, x, axes, n_axes, 0, keepdims, error);
}

/**
 * vast_argmin:
 * @x: an array
 * @error: return location for an error
 *
 * Finds the first position of the least element, or of a NaN, counting in row-major order.
 *
 * Returns: (transfer full): an array of rank 0
 */
VastArray *
vast_argmin (VastArray *x, GError **error)
{
  return vast_reduce_all (VAST_REDUCTION_ARGMIN, x, error);
}

/**
 * vast_argmin_over:
 * @x: an array
 * @axes: (array length=n_axes) (nullable): distinct axes, which may count from the end
 * @n_axes: the number of axes, which may be 0
 * @keepdims: whether those axes stay, with an extent of 1
 * @error: return location for an error
 *
 * Like [func@Vast.argmin], over some axes.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_argmin_over (VastArray *x, const gint64 *axes, gsize n_axes, gboolean keepdims, GError **error)
{
  return vast_reduce_over (VAST_REDUCTION_ARGMIN, x, axes, n_axes, 0, keepdims, error);
}

/**
 * vast_argmax:
 * @x: an array
 * @error: return location for an error
 *
 * Finds the first position of the greatest element, or of a NaN, counting in row-major order.
 *
 * Returns: (transfer full): an array of rank 0
 */
VastArray *
vast_argmax (VastArray *x, GError **error)
{
  return vast_reduce_all (VAST_REDUCTION_ARGMAX, x, error);
}

/**
 * vast_argmax_over:
 * @x: an array
 * @axes: (array length=n_axes) (nullable): distinct axes, which may count from the end
 * @n_axes: the number of axes, which may be 0
 * @keepdims: whether those axes stay, with an extent of 1
 * @error: return location for an error
 *
 * Like [func@Vast.argmax], over some axes.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_argmax_over (VastArray *x, const gint64 *axes, gsize n_axes, gboolean keepdims, GError **error)
{
  return vast_reduce_over (VAST_REDUCTION_ARGMAX, x, axes, n_axes, 0, keepdims, error);
}

/**
 * vast_mean:
 * @x: an array
 * @error: return location for an error
 *
 * Averages all elements. Integers and bools give float64.
 *
 * Returns: (transfer full): an array of rank 0
 */
VastArray *
vast_mean (VastArray *x, GError **error)
{
  return vast_reduce_all (VAST_REDUCTION_MEAN, x, error);
}

/**
 * vast_mean_over:
 * @x: an array
 * @axes: (array length=n_axes) (nullable): distinct axes, which may count from the end
 * @n_axes: the number of axes, which may be 0
 * @keepdims: whether those axes stay, with an extent of 1
 * @error: return location for an error
 *
 * Like [func@Vast.mean], over some axes.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_mean_over (VastArray *x, const gint64 *axes, gsize n_axes, gboolean keepdims, GError **error)
{
  return vast_reduce_over (VAST_REDUCTION_MEAN, x, axes, n_axes, 0, keepdims, error);
}

/**
 * vast_var:
 * @x: an array
 * @error: return location for an error
 *
 * Computes the mean squared deviation from the mean. Integers and bools give float64.
 *
 * Returns: (transfer full): an array of rank 0
 */
VastArray *
vast_var (VastArray *x, GError **error)
{
  return vast_reduce_all (VAST_REDUCTION_VAR, x, error);
}

/**
 * vast_var_over:
 * @x: an array
 * @axes: (array length=n_axes) (nullable): distinct axes, which may count from the end
 * @n_axes: the number of axes, which may be 0
 * @correction: what to subtract from the count; 1 gives the estimate from a sample
 * @keepdims: whether those axes stay, with an extent of 1
 * @error: return location for an error
 *
 * Like [func@Vast.var], over some axes.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_var_over (VastArray *x, const gint64 *axes, gsize n_axes, gdouble correction,
               gboolean keepdims, GError **error)
{
  return vast_reduce_over (VAST_REDUCTION_VAR, x, axes, n_axes, correction, keepdims, error);
}

/**
 * vast_std:
 * @x: an array
 * @error: return location for an error
 *
 * Computes the square root of the variance.
 *
 * Returns: (transfer full): an array of rank 0
 */
VastArray *
vast_std (VastArray *x, GError **error)
{
  return vast_reduce_all (VAST_REDUCTION_STD, x, error);
}

/**
 * vast_std_over:
 * @x: an array
 * @axes: (array length=n_axes) (nullable): distinct axes, which may count from the end
 * @n_axes: the number of axes, which may be 0
 * @correction: what to subtract from the count; 1 gives the estimate from a sample
 * @keepdims: whether those axes stay, with an extent of 1
 * @error: return location for an error
 *
 * Like [func@Vast.std], over some axes.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_std_over (VastArray *x, const gint64 *axes, gsize n_axes, gdouble correction,
               gboolean keepdims, GError **error)
{
  return vast_reduce_over (VAST_REDUCTION_STD, x, axes, n_axes, correction, keepdims, error);
}

/**
 * vast_count_nonzero:
 * @x: an array
 * @error: return location for an error
 *
 * Counts the elements that are not 0.
 *
 * Returns: (transfer full): an array of rank 0
 */
VastArray *
vast_count_nonzero (VastArray *x, GError **error)
{
  return vast_reduce_all (VAST_REDUCTION_COUNT_NONZERO, x, error);
}

/**
 * vast_count_nonzero_over:
 * @x: an array
 * @axes: (array length=n_axes) (nullable): distinct axes, which may count from the end
 * @n_axes: the number of axes, which may be 0
 * @keepdims: whether those axes stay, with an extent of 1
 * @error: return location for an error
 *
 * Like [func@Vast.count_nonzero], over some axes.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_count_nonzero_over (VastArray *x, const gint64 *axes, gsize n_axes, gboolean keepdims,
                         GError **error)
{
  return vast_reduce_over (VAST_REDUCTION_COUNT_NONZERO, x, axes, n_axes, 0, keepdims, error);
}

/**
 * vast_norm_over:
 * @x: an array
 * @axes: (array length=n_axes) (nullable): distinct axes, which may count from the end
 * @n_axes: the number of axes, which may be 0
 * @keepdims: whether those axes stay, with an extent of 1
 * @error: return location for an error
 *
 * Gives the Euclidean norm over some axes. No square overflows or underflows on the way.
 *
 * Returns: (transfer full): a new array of floats
 */
VastArray *
vast_norm_over (VastArray *x, const gint64 *axes, gsize n_axes, gboolean keepdims, GError **error)
{
  return vast_reduce_over (VAST_REDUCTION_NORM, x, axes, n_axes, 0, keepdims, error);
}
