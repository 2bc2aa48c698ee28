/* Medians and quantiles, by NumPy's default method: each lies between two elements that are neighbours in order. */

#include "vast/ir/formula-private.h"
#include "vast/ir/procedures-private.h"
#include "vast/routines/routines-private.h"

#include <math.h>

/* For more quantiles than this, one sort costs less than a selection for each. */
#define MAX_SELECTIONS 8
/* One work-item selects in a whole row, which suits a GPU only if that is short. */
#define MAX_SELECTED_ON_GPU 256
/* Medians of so few elements come from a sorting network, which fuses, if there are enough to repay its plan. */
#define MAX_NETWORK_LENGTH 16
#define MIN_NETWORK_ROWS 1024

/* The bits of a variant. */
enum
{
  SKIPS_NAN = 1 << 0,
  IS_PERCENT = 1 << 1,
};

typedef struct
{
  const VastValue *lower;
  const VastValue *upper; /* it means nothing if the lower one is the last */
} Neighbours;

/* NaN comes last. Both take a matrix of rows, and one of ranks with a row for each. */
static Neighbours
find_by_sorting (VastTrace *trace, const VastValue *rows, const VastValue *ranks)
{
  const VastValue *sorted = vast_lower_sort (trace, rows, FALSE, NULL);
  const VastValue *next =
      OF2 (MINIMUM, PLUS (ranks, WHOLE (1)), WHOLE (rows->layout->shape[1] - 1));

  return (Neighbours){
    vast_trace_pick (trace, sorted, ranks->layout, (VastPick[]){ { NULL, 0 }, { ranks } }),
    vast_trace_pick (trace, sorted, ranks->layout, (VastPick[]){ { NULL, 0 }, { next } }),
  };
}

static Neighbours
find_by_selection (VastTrace *trace, const VastValue *rows, const VastValue *ranks)
{
  gint64 n_rows = rows->layout->shape[0], length = rows->layout->shape[1];
  gint64 n_ranks = ranks->layout->shape[1];

  /* A gradient needs the places that the elements came from, which only a sort keeps. */
  if (n_ranks > MAX_SELECTIONS || trace->journal != NULL
      || (trace->device->info.target.is_grid && length > MAX_SELECTED_ON_GPU))
    return find_by_sorting (trace, rows, ranks);

  gint64 span = vast_trace_share_results (trace, n_rows, length, 1);
  const VastValue *keys = vast_dtype_is_float (rows->dtype)
                              ? WHERE (OF (ISNAN, rows), NUMBER (INFINITY), rows)
                              : vast_trace_copy (trace, rows, rows->dtype);
  Neighbours found = { vast_trace_allocate (trace, rows->dtype, ranks->layout),
                       vast_trace_allocate (trace, rows->dtype, ranks->layout) };

  vast_trace_select_ranks (
      trace, rows->dtype, vast_divide_up (n_rows, span),
      (VastSelectRanks){ .lower = found.lower,
                         .upper = found.upper,
                         .keys = keys,
                         .ranks = vast_trace_pack (trace, ranks, VAST_DTYPE_INT64),
                         .span = span * length,
                         .n_rows = n_rows,
                         .length = length,
                         .n_ranks = n_ranks });
  return found;
}

/* A sum that overflows is taken in halves. */
static const VastValue *
find_middle (VastTrace *trace, const VastValue *lower, const VastValue *upper, VastDType dtype)
{
  const VastValue *a = CAST (lower, dtype), *b = CAST (upper, dtype), *sum = PLUS (a, b);
  const VastValue *half = NUMBER (0.5);

  return WHERE (OF (ISINF, sum), PLUS (TIMES (a, half), TIMES (b, half)), TIMES (sum, half));
}

/* Batcher's odd-even merge sort along the last axis. The comparisons that the middle does not need are dropped as
 * unused, and a NaN reaches every place. */
static const VastValue *
find_median_by_network (VastTrace *trace, const VastValue *x, VastDType dtype)
{
  gint axis = x->layout->rank - 1, count = (gint) x->layout->shape[axis];
  const VastValue *items[MAX_NETWORK_LENGTH] = { NULL };

  for (gint i = 0; i < count; i++)
    items[i] = vast_trace_slice (trace, x, axis, i, 1);
  for (gint run = 1; run < count; run *= 2)
    for (gint gap = run; gap > 0; gap /= 2)
      for (gint i = gap % run; i + gap < count; i++)
        if (((i - gap % run) & gap) == 0 && (i ^ (i + gap)) < 2 * run)
          {
            const VastValue *least = OF2 (MINIMUM, items[i], items[i + gap]);

            items[i + gap] = OF2 (MAXIMUM, items[i], items[i + gap]);
            items[i] = least;
          }
  return count % 2 != 0 ? vast_trace_copy (trace, items[count / 2], dtype)
                        : find_middle (trace, items[count / 2 - 1], items[count / 2], dtype);
}

/* It starts from the nearer end, as NumPy does. A gap that overflows is not used. */
static const VastValue *
interpolate (VastTrace *trace, Neighbours found, const VastValue *share)
{
  VastDType dtype = share->dtype;
  const VastValue *lower = CAST (found.lower, dtype), *upper = CAST (found.upper, dtype);
  /* The gap between two sorted integers is exact without a sign. */
  VastDType exact =
      vast_dtype_is_float (found.lower->dtype) ? found.lower->dtype : VAST_DTYPE_UINT64;
  const VastValue *gap = CAST (MINUS (CAST (found.upper, exact), CAST (found.lower, exact)), dtype);
  const VastValue *rest = MINUS (WHOLE (1), share);
  const VastValue *inside = WHERE (BELOW (share, NUMBER (0.5)), PLUS (lower, TIMES (gap, share)),
                                   MINUS (upper, TIMES (gap, rest)));

  inside = WHERE (OF (ISFINITE, gap), inside, PLUS (TIMES (rest, lower), TIMES (share, upper)));
  return WHERE (IS (share, WHOLE (0)), lower, inside);
}

/* Gives a row of quantiles for each row of a matrix, or its median if @fractions is NULL. */
static const VastValue *
find_quantiles (VastTrace *trace, const VastValue *rows, const VastValue *fractions,
                gboolean skips_nan, VastDType dtype)
{
  gint64 length = rows->layout->shape[1];
  VastLayout column = { 2, 0, { rows->layout->shape[0], 1 } };
  const VastValue *counts =
      vast_dtype_is_float (rows->dtype)
          ? vast_trace_reduce (trace, VAST_REDUCER_ADD, CAST (IS (rows, rows), VAST_DTYPE_INT64),
                               VAST_AXIS (1))
          : vast_trace_fill (trace, WHOLE (length), VAST_DTYPE_INT64, &column);
  const VastValue *last = OF2 (MAXIMUM, MINUS (counts, WHOLE (1)), WHOLE (0)), *result;

  if (fractions == NULL)
    {
      Neighbours found =
          find_by_selection (trace, rows, OF2 (BITWISE_RIGHT_SHIFT, last, WHOLE (1)));
      const VastValue *upper = WHERE (OF2 (BITWISE_AND, last, WHOLE (1)), found.upper, found.lower);

      result = find_middle (trace, found.lower, upper, dtype);
    }
  else
    {
      const VastValue *places = TIMES (fractions, CAST (last, fractions->dtype));
      const VastValue *ranks = OF2 (MINIMUM, CAST (places, VAST_DTYPE_INT64), last);
      const VastValue *shares = MINUS (places, OF (FLOOR, places));

      result = interpolate (trace, find_by_selection (trace, rows, ranks), CAST (shares, dtype));
    }
  return WHERE (BELOW (counts, WHOLE (skips_nan ? 1 : length)), NUMBER (NAN), result);
}

static const gchar *
describe_range (const VastRoutine *routine)
{
  return routine->variant & IS_PERCENT ? "a percentile lies from 0 to 100"
                                       : "a quantile lies from 0 to 1";
}

/* A weak @q is checked where it is given, so that one plan serves all its values. A graph file may hold any. */
static const VastValue *
to_fractions (VastTrace *trace, const VastRoutine *routine, const VastValue *q)
{
  VastDType wide = vast_trace_get_widest_float (trace);
  const VastValue *fractions = CAST (q, q->is_weak ? wide : vast_value_get_inexact_dtype (q));

  if (routine->variant & IS_PERCENT)
    fractions = OVER (fractions, WHOLE (100));

  const VastValue *is_valid = OF2 (LOGICAL_AND, OF2 (LESS_EQUAL, WHOLE (0), fractions),
                                   OF2 (LESS_EQUAL, fractions, WHOLE (1)));

  if (!q->is_weak)
    vast_trace_require (trace, is_valid, VAST_ERROR_VALUE, describe_range (routine));
  return WHERE (is_valid, CAST (fractions, wide), WHOLE (0));
}

/* The axes of @q come first. */
static gboolean
measure_result (VastTrace *trace, const VastLayout *x, const VastValue *q, guint64 axes,
                gboolean keeps_axes, VastLayout *shape)
{
  *shape = q != NULL ? *q->layout : (VastLayout){ .rank = 0 };
  if (shape->rank + x->rank > VAST_MAX_RANK)
    return vast_fail (vast_trace_get_error (trace), VAST_ERROR_VALUE,
                      "an array cannot have more than %d axes", VAST_MAX_RANK);
  for (gint axis = 0; axis < x->rank; axis++)
    if (keeps_axes || !(axes >> axis & 1))
      vast_layout_append (shape, axes >> axis & 1 ? 1 : x->shape[axis], 0);
  return vast_trace_check_shape (trace, shape);
}

static const VastValue *
lower (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  const VastValue *x = arrays[0], *q = call->routine->n_arrays > 1 ? arrays[1] : NULL;
  const VastOption *given = &call->options[0];
  gboolean skips_nan = (call->routine->variant & SKIPS_NAN) && vast_dtype_is_float (x->dtype);
  VastDType dtype = vast_value_get_inexact_dtype (x);
  guint64 axes = G_MAXUINT64;
  VastLayout shape;

  if (vast_dtype_is_complex (vast_value_promote (x, q)))
    return vast_fail_null (&trace->error, VAST_ERROR_TYPE, "complex numbers have no order");
  if ((given->is_given
       && !vast_axes_resolve (given->items, given->n_items, x->layout->rank, &axes, &trace->error))
      || !measure_result (trace, x->layout, q, axes, call->options[1].integer != 0, &shape))
    return NULL;
  if (q != NULL && !q->is_weak)
    dtype = vast_dtype_promote (dtype, vast_value_get_inexact_dtype (q));

  const VastValue *fractions = q != NULL ? to_fractions (trace, call->routine, q) : NULL;

  if (vast_trace_only_infers (trace, &shape) || vast_layout_get_size (x->layout) == 0)
    return vast_trace_fill (trace, NUMBER (NAN), dtype, &shape);

  const VastValue *rows = vast_trace_join_axes (trace, x, axes), *result;
  gint64 length = rows->layout->shape[rows->layout->rank - 1];
  gint64 n_rows = vast_layout_get_size (x->layout) / length;

  if (q == NULL && !skips_nan && length <= MAX_NETWORK_LENGTH && n_rows >= MIN_NETWORK_ROWS)
    result = find_median_by_network (trace, rows, dtype);
  else
    result = vast_trace_move_axis (
        trace,
        find_quantiles (trace, vast_trace_reshape (trace, rows, (gint64[]){ n_rows, length }, 2),
                        q != NULL ? vast_trace_flatten (trace, fractions) : NULL, skips_nan, dtype),
        1, 0);
  return vast_trace_reshape (trace, result, shape.shape, shape.rank);
}

#define QUANTILE_ROUTINE(name, count, names, bits)                   \
  VAST_ROUTINE (                                                     \
      name, lower, count, .variant = (bits), .array_names = (names), \
      .options = { { "axes", VAST_OPTION_INTEGERS }, { "keepdims", VAST_OPTION_BOOLEAN } })

QUANTILE_ROUTINE (median, 1, "x", 0);
QUANTILE_ROUTINE (nanmedian, 1, "x", SKIPS_NAN);
QUANTILE_ROUTINE (quantile, 2, "x, q", 0);
QUANTILE_ROUTINE (nanquantile, 2, "x, q", SKIPS_NAN);
QUANTILE_ROUTINE (percentile, 2, "x, q", IS_PERCENT);
QUANTILE_ROUTINE (nanpercentile, 2, "x, q", IS_PERCENT | SKIPS_NAN);

static VastArray *
call_routine (const VastRoutine *routine, VastArray *x, VastArray *q, VastOption axes,
              gboolean keepdims, GError **error)
{
  gdouble place =
      VAST_IS_ARRAY (q) && q->kind == VAST_ARRAY_WEAK ? vast_scalar_to_double (q->scalar) : 0;

  if (vast_error_is_set (error))
    return NULL;
  if (!(place >= 0 && place <= (routine->variant & IS_PERCENT ? 100 : 1)))
    return vast_fail_null (error, VAST_ERROR_VALUE, "%s: %s", routine->name,
                           describe_range (routine));
  return vast_dispatch (&(VastCall){ routine, { axes, VAST_FLAG_OPTION (keepdims) } }, NULL,
                        VAST_ARRAYS (x, q), error);
}

/**
 * vast_median:
 * @x: an array of real numbers
 * @error: return location for an error
 *
 * Finds the middle element, or the mean of the two middle ones, in linear time. Integers and bools
 * give float64. The result is NaN if an element is, or if there is none.
 *
 * Returns: (transfer full): an array of rank 0
 */
VastArray *
vast_median (VastArray *x, GError **error)
{
  return call_routine (vast_median_routine, x, NULL, (VastOption){ FALSE }, FALSE, error);
}

/**
 * vast_median_over:
 * @x: an array of real numbers
 * @axes: (array length=n_axes) (nullable): distinct axes, which may count from the end
 * @n_axes: the number of axes, which may be 0
 * @keepdims: whether those axes stay, with an extent of 1
 * @error: return location for an error
 *
 * Like [func@Vast.median], over some axes.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_median_over (VastArray *x, const gint64 *axes, gsize n_axes, gboolean keepdims, GError **error)
{
  return call_routine (vast_median_routine, x, NULL, VAST_LIST_OPTION (axes, n_axes), keepdims,
                       error);
}

/**
 * vast_nanmedian:
 * @x: an array of real numbers
 * @error: return location for an error
 *
 * Finds the median of the elements that are not NaN.
 *
 * Returns: (transfer full): an array of rank 0
 */
VastArray *
vast_nanmedian (VastArray *x, GError **error)
{
  return call_routine (vast_nanmedian_routine, x, NULL, (VastOption){ FALSE }, FALSE, error);
}

/**
 * vast_nanmedian_over:
 * @x: an array of real numbers
 * @axes: (array length=n_axes) (nullable): distinct axes, which may count from the end
 * @n_axes: the number of axes, which may be 0
 * @keepdims: whether those axes stay, with an extent of 1
 * @error: return location for an error
 *
 * Like [func@Vast.nanmedian], over some axes.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_nanmedian_over (VastArray *x, const gint64 *axes, gsize n_axes, gboolean keepdims,
                     GError **error)
{
  return call_routine (vast_nanmedian_routine, x, NULL, VAST_LIST_OPTION (axes, n_axes), keepdims,
                       error);
}

/**
 * vast_quantile:
 * @x: an array of real numbers
 * @q: a weak scalar or an array, from 0 to 1
 * @error: return location for an error
 *
 * Finds the value below which the fraction @q of the elements lie. It interpolates linearly between
 * the two nearest. The result is NaN if an element is, or if there is none.
 *
 * Returns: (transfer full): an array of the shape of @q
 */
VastArray *
vast_quantile (VastArray *x, VastArray *q, GError **error)
{
  return call_routine (vast_quantile_routine, x, q, (VastOption){ FALSE }, FALSE, error);
}

/**
 * vast_quantile_over:
 * @x: an array of real numbers
 * @q: a weak scalar or an array, from 0 to 1
 * @axes: (array length=n_axes) (nullable): distinct axes, which may count from the end
 * @n_axes: the number of axes, which may be 0
 * @keepdims: whether those axes stay, with an extent of 1
 * @error: return location for an error
 *
 * Like [func@Vast.quantile], over some axes. The axes of @q come first in the result.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_quantile_over (VastArray *x, VastArray *q, const gint64 *axes, gsize n_axes, gboolean keepdims,
                    GError **error)
{
  return call_routine (vast_quantile_routine, x, q, VAST_LIST_OPTION (axes, n_axes), keepdims,
                       error);
}

/**
 * vast_nanquantile:
 * @x: an array of real numbers
 * @q: a weak scalar or an array, from 0 to 1
 * @error: return location for an error
 *
 * Finds quantiles of the elements that are not NaN.
 *
 * Returns: (transfer full): an array of the shape of @q
 */
VastArray *
vast_nanquantile (VastArray *x, VastArray *q, GError **error)
{
  return call_routine (vast_nanquantile_routine, x, q, (VastOption){ FALSE }, FALSE, error);
}

/**
 * vast_nanquantile_over:
 * @x: an array of real numbers
 * @q: a weak scalar or an array, from 0 to 1
 * @axes: (array length=n_axes) (nullable): distinct axes, which may count from the end
 * @n_axes: the number of axes, which may be 0
 * @keepdims: whether those axes stay, with an extent of 1
 * @error: return location for an error
 *
 * Like [func@Vast.nanquantile], over some axes. The axes of @q come first in the result.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_nanquantile_over (VastArray *x, VastArray *q, const gint64 *axes, gsize n_axes,
                       gboolean keepdims, GError **error)
{
  return call_routine (vast_nanquantile_routine, x, q, VAST_LIST_OPTION (axes, n_axes), keepdims,
                       error);
}

/**
 * vast_percentile:
 * @x: an array of real numbers
 * @q: a weak scalar or an array, from 0 to 100
 * @error: return location for an error
 *
 * Finds the quantiles @q / 100.
 *
 * Returns: (transfer full): an array of the shape of @q
 */
VastArray *
vast_percentile (VastArray *x, VastArray *q, GError **error)
{
  return call_routine (vast_percentile_routine, x, q, (VastOption){ FALSE }, FALSE, error);
}

/**
 * vast_percentile_over:
 * @x: an array of real numbers
 * @q: a weak scalar or an array, from 0 to 100
 * @axes: (array length=n_axes) (nullable): distinct axes, which may count from the end
 * @n_axes: the number of axes, which may be 0
 * @keepdims: whether those axes stay, with an extent of 1
 * @error: return location for an error
 *
 * Like [func@Vast.percentile], over some axes. The axes of @q come first in the result.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_percentile_over (VastArray *x, VastArray *q, const gint64 *axes, gsize n_axes,
                      gboolean keepdims, GError **error)
{
  return call_routine (vast_percentile_routine, x, q, VAST_LIST_OPTION (axes, n_axes), keepdims,
                       error);
}

/**
 * vast_nanpercentile:
 * @x: an array of real numbers
 * @q: a weak scalar or an array, from 0 to 100
 * @error: return location for an error
 *
 * Finds percentiles of the elements that are not NaN.
 *
 * Returns: (transfer full): an array of the shape of @q
 */
VastArray *
vast_nanpercentile (VastArray *x, VastArray *q, GError **error)
{
  return call_routine (vast_nanpercentile_routine, x, q, (VastOption){ FALSE }, FALSE, error);
}

/**
 * vast_nanpercentile_over:
 * @x: an array of real numbers
 * @q: a weak scalar or an array, from 0 to 100
 * @axes: (array length=n_axes) (nullable): distinct axes, which may count from the end
 * @n_axes: the number of axes, which may be 0
 * @keepdims: whether those axes stay, with an extent of 1
 * @error: return location for an error
 *
 * Like [func@Vast.nanpercentile], over some axes. The axes of @q come first in the result.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_nanpercentile_over (VastArray *x, VastArray *q, const gint64 *axes, gsize n_axes,
                         gboolean keepdims, GError **error)
{
  return call_routine (vast_nanpercentile_routine, x, q, VAST_LIST_OPTION (axes, n_axes), keepdims,
                       error);
}
