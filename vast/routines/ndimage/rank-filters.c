/* Filters that pick one element of a window. */

#include "vast/ir/formula-private.h"
#include "vast/ir/procedures-private.h"
#include "vast/routines/ndimage/ndimage-private.h"

#include <math.h>

/* From this width on, it is faster to keep a window along one axis sorted than to sort each. */
#define MIN_RUNNING_WIDTH 48

enum
{
  MODE,
  DTYPE,
  ORIGINS,
  SIZES,
};

typedef enum
{
  MINIMUM,
  MAXIMUM,
  MEDIAN,
} Rank;

/* Without a footprint, all of the window counts. */
static const VastValue *
make_pass (VastTrace *trace, Rank rank, const VastWindow *window, const VastValue *x,
           const VastValue *footprint, const VastValue *fill)
{
  VastPass pass = vast_window_plan_pass (window, trace, x);

  footprint = footprint != NULL
                  ? vast_trace_pack (trace, footprint, VAST_DTYPE_BOOL)
                  : vast_trace_fill (trace, WHOLE (1), VAST_DTYPE_BOOL, &window->shape);
  if (rank == MEDIAN)
    vast_trace_filter_medians (
        trace, x->dtype, pass.n_items,
        (VastFilterMedians){ VAST_PASS_ARGUMENTS (pass), .footprint = footprint, .fill = fill });
  else
    vast_trace_filter_extremes (trace, x->dtype, pass.n_items,
                                (VastFilterExtremes){ VAST_PASS_ARGUMENTS (pass),
                                                      .footprint = footprint, .fill = fill,
                                                      .finds_greatest = rank == MAXIMUM });
  return pass.results;
}

/* The extreme of a box is that of the extremes along each axis. */
static const VastValue *
find_extremes_of_boxes (VastTrace *trace, Rank rank, const VastWindow *window, const VastValue *x,
                        const VastValue *fill)
{
  VastPrimitive primitive = rank == MAXIMUM ? VAST_PRIMITIVE_MAXIMUM : VAST_PRIMITIVE_MINIMUM;

  for (gint axis = 0; axis < window->shape.rank; axis++)
    {
      VastWindow line = vast_window_along (window, axis);

      if (line.shape.shape[axis] >= VAST_LONG_WINDOW)
        x = vast_window_combine_long (window, trace, primitive, x, axis, fill);
      else if (line.shape.shape[axis] > 1)
        x = make_pass (trace, rank, &line, x, NULL, fill);
    }
  return x;
}

static const VastValue *
find_running_medians (VastTrace *trace, const VastWindow *window, const VastValue *x, gint axis,
                      const VastValue *fill)
{
  gint last = x->layout->rank - 1;
  gint64 size = vast_layout_get_size (x->layout), length = x->layout->shape[axis];
  gint64 width = window->shape.shape[axis];
  gint64 span = MIN (MAX (vast_trace_choose_span (trace, size, 1), 4 * width), length);
  gint64 n_items = size / length * vast_divide_up (length, span);
  const VastValue *lines = vast_trace_move_axis (trace, x, axis, last);
  const VastValue *results = vast_trace_allocate (trace, x->dtype, lines->layout);
  VastDType key_dtype = vast_dtype_find (VAST_KIND_UNSIGNED, vast_dtype_get_size (x->dtype));

  vast_trace_running_medians (
      trace, x->dtype, n_items,
      (VastRunningMedians){ .results = results,
                            .windows = vast_trace_allocate (
                                trace, key_dtype, &(VastLayout){ 2, 0, { n_items, width } }),
                            .source = vast_trace_pack (trace, lines, x->dtype),
                            .fill = fill,
                            .span = span,
                            .length = length,
                            .width = width,
                            .before = window->before[axis],
                            .border = window->modes[axis]->border });
  return vast_trace_move_axis (trace, results, last, axis);
}

static const VastValue *
find_medians_of_boxes (VastTrace *trace, const VastWindow *window, const VastValue *x,
                       const VastValue *fill)
{
  gint64 size = vast_layout_get_size (&window->shape);

  for (gint axis = 0; axis < window->shape.rank; axis++)
    if (window->shape.shape[axis] == size && size >= MIN_RUNNING_WIDTH
        && size <= x->layout->shape[axis] && !trace->device->info.target.is_grid)
      return find_running_medians (trace, window, x, axis, fill);
  return make_pass (trace, MEDIAN, window, x, NULL, fill);
}

/* A gradient follows these statements back to the element that each window gives. */
static const VastValue *
pick_from_views (VastTrace *trace, Rank rank, const VastWindow *window, const VastValue *x,
                 const VastValue *footprint, const VastValue *fill)
{
  static const gdouble left_out[] = { [MINIMUM] = INFINITY, [MAXIMUM] = -INFINITY, [MEDIAN] = NAN };
  const VastValue *windows =
      vast_window_view_each (window, trace, vast_window_pad (window, trace, x, fill));
  const VastValue *count = WHOLE (vast_layout_get_size (&window->shape));
  gint n_axes = x->layout->rank;
  VastPick picks[VAST_MAX_RANK];

  if (trace->error != NULL)
    return x;
  if (footprint != NULL)
    {
      windows = WHERE (footprint, windows, NUMBER (left_out[rank]));
      count = vast_trace_reduce (trace, VAST_REDUCER_ADD, CAST (footprint, VAST_DTYPE_INT64),
                                 G_MAXUINT64);
    }

  guint64 axes = (VAST_AXIS (n_axes) - 1) << n_axes;
  VastReducer reducer = rank == MAXIMUM ? VAST_REDUCER_MAXIMUM : VAST_REDUCER_MINIMUM;

  if (rank != MEDIAN)
    return vast_trace_drop_axes (trace, vast_trace_reduce (trace, reducer, windows, axes), axes);
  vast_picks_init (picks, n_axes);
  picks[n_axes].index = OF2 (BITWISE_RIGHT_SHIFT, CAST (count, VAST_DTYPE_INT64), WHOLE (1));
  return vast_trace_pick (
      trace, vast_lower_sort (trace, vast_trace_join_axes (trace, windows, axes), FALSE, NULL),
      x->layout, picks);
}

static const VastValue *
lower_rank_filter (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  const VastValue *x = arrays[0], *footprint = arrays[1];
  VastDType dtype = vast_option_get_dtype (&call->options[DTYPE], x->dtype);
  VastOption extents = call->options[SIZES];
  Rank rank = call->routine->variant;
  VastWindow window;

  if (vast_dtype_is_complex (x->dtype))
    vast_trace_fail (trace, VAST_ERROR_TYPE, "complex numbers have no order");
  if (footprint == NULL && extents.n_items == 0 && x->layout->rank > 0)
    vast_trace_fail (trace, VAST_ERROR_VALUE, "it needs a size or a footprint");
  if (footprint != NULL && footprint->layout->rank != x->layout->rank)
    vast_trace_fail (trace, VAST_ERROR_VALUE,
                     "the footprint needs the rank %d, and has the shape %s", x->layout->rank,
                     VAST_SHAPE_TEXT (footprint->layout));
  if (footprint != NULL)
    extents = VAST_LIST_OPTION (footprint->layout->shape, footprint->layout->rank);
  if (!vast_window_init (&window, trace, x->layout->rank, extents, call->options[ORIGINS],
                         &call->options[MODE]))
    return NULL;

  const VastValue *fill =
      vast_lower_saturate (trace, vast_window_get_fill (&window, trace, arrays[2]), x->dtype);

  if (vast_trace_only_infers (trace, x->layout))
    return vast_trace_allocate (trace, dtype, x->layout);
  fill = vast_trace_materialize (trace, fill);
  if (footprint != NULL)
    {
      footprint = CAST (footprint, VAST_DTYPE_BOOL);
      vast_trace_require (trace,
                          vast_trace_reduce (trace, VAST_REDUCER_MAXIMUM, footprint, G_MAXUINT64),
                          VAST_ERROR_VALUE, "the footprint marks no element");
    }
  if (trace->journal != NULL && vast_dtype_is_float (x->dtype))
    return vast_trace_copy (trace, pick_from_views (trace, rank, &window, x, footprint, fill),
                            dtype);
  x = footprint != NULL ? make_pass (trace, rank, &window, x, footprint, fill)
      : rank == MEDIAN  ? find_medians_of_boxes (trace, &window, x, fill)
                        : find_extremes_of_boxes (trace, rank, &window, x, fill);
  return x == arrays[0] ? vast_trace_copy (trace, x, dtype) : CAST (x, dtype);
}

#define RANK_ROUTINE(name, rank)                                                \
  VAST_ROUTINE (name, lower_rank_filter, 3, .n_optional = 2, .variant = (rank), \
                .array_names = "x, footprint, cval",                            \
                .options = { { "mode", VAST_OPTION_TEXT },                      \
                             { "dtype", VAST_OPTION_DTYPE },                    \
                             { "origins", VAST_OPTION_INTEGERS },               \
                             { "sizes", VAST_OPTION_INTEGERS } })

RANK_ROUTINE (ndimage_minimum_filter, MINIMUM);
RANK_ROUTINE (ndimage_maximum_filter, MAXIMUM);
RANK_ROUTINE (ndimage_median_filter, MEDIAN);

/**
 * vast_ndimage_minimum_filter:
 * @x: an array of real numbers
 * @sizes: (array length=n_sizes) (nullable): the extent of the window along each axis
 * @n_sizes: their number, which may also be 1
 * @footprint: (nullable): an array that marks the elements of the window, in place of @sizes
 * @origins: (array length=n_origins) (nullable): how far the window moves towards the start of each
 *   axis
 * @n_origins: their number, which may also be 0 or 1
 * @mode: (nullable): `reflect`, `constant`, `nearest`, `mirror` or `wrap`, or one of those for each
 *   axis with commas between; %NULL is the first
 * @cval: (nullable): the number that the mode `constant` puts outside, or %NULL for 0
 * @dtype: the dtype of the result, or %VAST_DTYPE_INVALID for that of @x
 * @error: return location for an error
 *
 * Finds the least element in the neighbourhood of each, or NaN if there is one.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_ndimage_minimum_filter (VastArray *x, const gint64 *sizes, gsize n_sizes, VastArray *footprint,
                             const gint64 *origins, gsize n_origins, const gchar *mode,
                             VastArray *cval, VastDType dtype, GError **error)
{
  VastCall call = { vast_ndimage_minimum_filter_routine,
                    { VAST_TEXT_OPTION (mode), VAST_DTYPE_OPTION (dtype),
                      VAST_LIST_OPTION (origins, n_origins), VAST_LIST_OPTION (sizes, n_sizes) } };

  return vast_dispatch (&call, NULL, VAST_ARRAYS (x, footprint, cval), error);
}

/**
 * vast_ndimage_maximum_filter:
 * @x: an array of real numbers
 * @sizes: (array length=n_sizes) (nullable): the extent of the window along each axis
 * @n_sizes: their number, which may also be 1
 * @footprint: (nullable): an array that marks the elements of the window, in place of @sizes
 * @origins: (array length=n_origins) (nullable): how far the window moves towards the start of each
 *   axis
 * @n_origins: their number, which may also be 0 or 1
 * @mode: (nullable): `reflect`, `constant`, `nearest`, `mirror` or `wrap`, or one of those for each
 *   axis with commas between; %NULL is the first
 * @cval: (nullable): the number that the mode `constant` puts outside, or %NULL for 0
 * @dtype: the dtype of the result, or %VAST_DTYPE_INVALID for that of @x
 * @error: return location for an error
 *
 * Finds the greatest element in the neighbourhood of each, or NaN if there is one.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_ndimage_maximum_filter (VastArray *x, const gint64 *sizes, gsize n_sizes, VastArray *footprint,
                             const gint64 *origins, gsize n_origins, const gchar *mode,
                             VastArray *cval, VastDType dtype, GError **error)
{
  VastCall call = { vast_ndimage_maximum_filter_routine,
                    { VAST_TEXT_OPTION (mode), VAST_DTYPE_OPTION (dtype),
                      VAST_LIST_OPTION (origins, n_origins), VAST_LIST_OPTION (sizes, n_sizes) } };

  return vast_dispatch (&call, NULL, VAST_ARRAYS (x, footprint, cval), error);
}

/**
 * vast_ndimage_median_filter:
 * @x: an array of real numbers
 * @sizes: (array length=n_sizes) (nullable): the extent of the window along each axis
 * @n_sizes: their number, which may also be 1
 * @footprint: (nullable): an array that marks the elements of the window, in place of @sizes
 * @origins: (array length=n_origins) (nullable): how far the window moves towards the start of each
 *   axis
 * @n_origins: their number, which may also be 0 or 1
 * @mode: (nullable): `reflect`, `constant`, `nearest`, `mirror` or `wrap`, or one of those for each
 *   axis with commas between; %NULL is the first
 * @cval: (nullable): the number that the mode `constant` puts outside, or %NULL for 0
 * @dtype: the dtype of the result, or %VAST_DTYPE_INVALID for that of @x
 * @error: return location for an error
 *
 * Finds the middle element in the neighbourhood of each, or the greater of the two middle ones. NaN
 * counts as the greatest.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_ndimage_median_filter (VastArray *x, const gint64 *sizes, gsize n_sizes, VastArray *footprint,
                            const gint64 *origins, gsize n_origins, const gchar *mode,
                            VastArray *cval, VastDType dtype, GError **error)
{
  VastCall call = { vast_ndimage_median_filter_routine,
                    { VAST_TEXT_OPTION (mode), VAST_DTYPE_OPTION (dtype),
                      VAST_LIST_OPTION (origins, n_origins), VAST_LIST_OPTION (sizes, n_sizes) } };

  return vast_dispatch (&call, NULL, VAST_ARRAYS (x, footprint, cval), error);
}
