/* Filters that add up the elements of a window. */

#include "vast/ir/complex-private.h"
#include "vast/ir/formula-private.h"
#include "vast/ir/procedures-private.h"
#include "vast/routines/ndimage/ndimage-private.h"

/* The options. A filter along one axis has a single origin. */
enum
{
  MODE,
  DTYPE,
  ORIGINS,
  SIZES,
  AXIS = SIZES,
};

typedef struct
{
  VastTrace *trace;
  VastWindow window;
  gboolean is_along_axis;
  gint64 divisor;
} Filter;

/* Sums are float32 where that holds both the elements and the results, and else as wide as the device can. */
static VastDType
choose_sum_dtype (const VastTrace *trace, const VastValue *x, VastDType dtype)
{
  return vast_dtype_promote (x->dtype, dtype) == VAST_DTYPE_FLOAT32
             ? VAST_DTYPE_FLOAT32
             : vast_trace_get_widest_float (trace);
}

/* @weights and @fill have the dtype of the sums. */
static const VastValue *
make_pass (const Filter *self, const VastValue *x, const VastValue *weights, const VastValue *fill)
{
  VastTrace *trace = self->trace;
  VastPass pass = vast_window_plan_pass (&self->window, trace, x);

  vast_trace_filter_sums (
      trace, x->dtype, pass.n_items,
      (VastFilterSums){ VAST_PASS_ARGUMENTS (pass),
                        .weights = vast_trace_pack (trace, weights, weights->dtype),
                        .fill = vast_trace_pack (trace, fill, fill->dtype),
                        .divisor = self->divisor, .is_along_axis = self->is_along_axis });
  return pass.results;
}

/* A convolution is a correlation with the window turned round. */
static const VastValue *
turn_round (Filter *self, const VastValue *weights)
{
  VastWindow *window = &self->window;

  for (gint axis = 0; axis < window->shape.rank; axis++)
    window->before[axis] = window->shape.shape[axis] - 1 - window->before[axis];
  return vast_trace_reverse (self->trace, weights);
}

/* For a gradient, the border is added first. What remains is a correlation with zeros outside, whose transpose is
 * another. Its options are the positions before each result's own, the divisor, and whether it goes along an axis. */

static Filter
read_filter (VastTrace *trace, const VastCall *call, const VastValue *weights)
{
  Filter filter = { trace, .divisor = call->options[1].integer,
                    .is_along_axis = call->options[2].integer != 0 };
  gint rank = weights->layout->rank;

  vast_window_init (&filter.window, trace, rank, VAST_LIST_OPTION (weights->layout->shape, rank),
                    (VastOption){ FALSE }, &VAST_TEXT_OPTION ("constant"));
  for (gint axis = 0; axis < rank; axis++)
    filter.window.before[axis] = call->options[0].items[axis];
  return filter;
}

static const VastValue *
sum_among_zeros (const VastRoutine *routine, const Filter *self, const VastValue *x,
                 const VastValue *weights)
{
  VastCall call = { routine,
                    { VAST_LIST_OPTION (self->window.before, self->window.shape.rank),
                      VAST_INTEGER_OPTION (self->divisor),
                      VAST_INTEGER_OPTION (self->is_along_axis) } };

  return vast_call_apply (&call, self->trace, x, weights);
}

static const VastValue *
lower_among_zeros (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  Filter filter = read_filter (trace, call, arrays[1]);

  return make_pass (&filter, arrays[0], arrays[1], CAST (WHOLE (0), arrays[0]->dtype));
}

static void
correlate_back (VastTrace *trace, const VastBackward *backward)
{
  const VastValue *x = backward->arrays[0], *weights = backward->arrays[1];
  const VastValue *cotangent = backward->cotangents[0];
  Filter filter = read_filter (trace, backward->call, weights);
  const VastValue *windows = vast_window_view_each (
      &filter.window, trace, vast_window_pad (&filter.window, trace, x, WHOLE (0)));
  const VastValue *factors = OVER (cotangent, WHOLE (filter.divisor));

  for (gint axis = 0; trace->error == NULL && axis < x->layout->rank; axis++)
    factors = vast_trace_expand (trace, factors, factors->layout->rank);
  backward->gradients[1] = TIMES (windows, factors);
  weights = turn_round (&filter, weights);
  backward->gradients[0] = sum_among_zeros (backward->call->routine, &filter, cotangent, weights);
}

static const VastValue *
sum_with_gradient (const Filter *self, const VastValue *x, const VastValue *weights,
                   const VastValue *fill)
{
  static const VastRoutine routine = { "ndimage_correlate", lower_among_zeros, 2,
                                       .options = { { "before", VAST_OPTION_INTEGERS } },
                                       .gradient = correlate_back };
  const VastWindow *window = &self->window;
  VastTrace *trace = self->trace;
  const VastValue *sums = sum_among_zeros (
      &routine, self, vast_window_pad (window, trace, x, fill),
      vast_trace_reshape (trace, weights, window->shape.shape, window->shape.rank));

  for (gint axis = 0; trace->error == NULL && axis < window->shape.rank; axis++)
    sums = vast_trace_slice (trace, sums, axis, window->before[axis], x->layout->shape[axis]);
  return sums;
}

static const VastValue *
sum_reals (const Filter *self, const VastValue *x, const VastValue *weights, const VastValue *fill,
           VastDType dtype)
{
  VastTrace *trace = self->trace;
  VastDType real = choose_sum_dtype (trace, x, dtype);
  gboolean keeps_integers =
      x->dtype == dtype && vast_dtype_is_integer (dtype) && real == VAST_DTYPE_FLOAT64;

  fill = CAST (fill, real);
  weights = CAST (weights, real);
  if (vast_trace_only_infers (trace, x->layout))
    return vast_trace_allocate (trace, dtype, x->layout);
  if (trace->journal != NULL && vast_dtype_is_float (dtype))
    return vast_trace_copy (trace, sum_with_gradient (self, CAST (x, real), weights, fill), dtype);
  return CAST (make_pass (self, keeps_integers ? x : CAST (x, real), weights, fill), dtype);
}

/* With real weights. */
static const VastValue *
sum_parts (const Filter *self, const VastValue *x, const VastValue *weights, const VastValue *fill,
           VastDType dtype)
{
  VastTrace *trace = self->trace;
  VastDType real = vast_dtype_get_real (dtype);

  if (!vast_dtype_is_complex (x->dtype))
    return sum_reals (self, x, weights, fill, real);
  fill = CAST (fill, x->dtype);
  return vast_trace_pair (trace, sum_reals (self, OF (REAL, x), weights, OF (REAL, fill), real),
                          sum_reals (self, OF (IMAG, x), weights, OF (IMAG, fill), real));
}

static const VastValue *
sum_windows (const Filter *self, const VastValue *x, const VastValue *weights,
             const VastValue *fill, VastDType dtype)
{
  VastTrace *trace = self->trace;

  if (!vast_dtype_is_complex (weights->dtype))
    return CAST (sum_parts (self, x, weights, fill, dtype), dtype);

  const VastValue *real = sum_parts (self, x, OF (REAL, weights), fill, dtype);
  const VastValue *imaginary = sum_parts (self, x, OF (IMAG, weights), fill, dtype);

  return vast_trace_pair (trace, MINUS (OF (REAL, real), OF (IMAG, imaginary)),
                          PLUS (OF (IMAG, real), OF (REAL, imaginary)));
}

static const VastValue *
lower_correlation (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  const VastValue *x = arrays[0], *weights = arrays[1];
  Filter filter = { trace, .is_along_axis = call->options[AXIS].is_given, .divisor = 1 };
  VastOption extents = VAST_LIST_OPTION (weights->layout->shape, weights->layout->rank);
  VastOption origins = call->options[ORIGINS];
  gint64 line_extents[VAST_MAX_RANK], line_origins[VAST_MAX_RANK] = { 0 };
  gint rank = x->layout->rank, axis = 0;

  if (weights->layout->rank != (filter.is_along_axis ? 1 : rank))
    return vast_fail_null (&trace->error, VAST_ERROR_VALUE,
                           "the weights need the rank %d, and have the shape %s",
                           filter.is_along_axis ? 1 : rank, VAST_SHAPE_TEXT (weights->layout));
  if (filter.is_along_axis && vast_option_get_axis (&call->options[AXIS], trace, rank, &axis))
    {
      for (gint other = 0; other < rank; other++)
        line_extents[other] = other == axis ? weights->layout->shape[0] : 1;
      line_origins[axis] = origins.integer;
      extents = VAST_LIST_OPTION (line_extents, rank);
      origins = VAST_LIST_OPTION (line_origins, rank);
    }
  if (!vast_window_init (&filter.window, trace, rank, extents, origins, &call->options[MODE]))
    return NULL;

  gboolean has_complex_weights = vast_dtype_is_complex (weights->dtype);
  VastDType dtype = vast_filter_choose_dtype (
      trace, &call->options[DTYPE], x, has_complex_weights || vast_dtype_is_complex (x->dtype));

  if (call->routine->variant)
    weights = turn_round (&filter, weights);
  else if (has_complex_weights)
    weights = OF (CONJ, weights);
  return sum_windows (&filter, x, weights, vast_window_get_fill (&filter.window, trace, arrays[2]),
                      dtype);
}

#define CORRELATION_ROUTINE(name, convolves, ...)                          \
  VAST_ROUTINE (                                                           \
      name, lower_correlation, 3, .n_optional = 1, .variant = (convolves), \
      .array_names = "x, weights, cval",                                   \
      .options = { { "mode", VAST_OPTION_TEXT }, { "dtype", VAST_OPTION_DTYPE }, __VA_ARGS__ })

CORRELATION_ROUTINE (ndimage_correlate, FALSE, { "origins", VAST_OPTION_INTEGERS });
CORRELATION_ROUTINE (ndimage_convolve, TRUE, { "origins", VAST_OPTION_INTEGERS });
CORRELATION_ROUTINE (ndimage_correlate1d, FALSE, { "origin", VAST_OPTION_INTEGER },
                     { "axis", VAST_OPTION_INTEGER, TRUE });
CORRELATION_ROUTINE (ndimage_convolve1d, TRUE, { "origin", VAST_OPTION_INTEGER },
                     { "axis", VAST_OPTION_INTEGER, TRUE });

/**
 * vast_ndimage_correlate:
 * @x: an array
 * @weights: an array of the same rank
 * @origins: (array length=n_origins) (nullable): how far the window moves towards the start of each
 *   axis
 * @n_origins: their number, which may also be 0 or 1
 * @mode: (nullable): `reflect`, `constant`, `nearest`, `mirror` or `wrap`, or one of those for each
 *   axis with commas between; %NULL is the first
 * @cval: (nullable): the number that the mode `constant` puts outside, or %NULL for 0
 * @dtype: the dtype of the result, or %VAST_DTYPE_INVALID for that of @x
 * @error: return location for an error
 *
 * Multiplies the neighbourhood of each element by the weights, and adds up the products, as
 * `scipy.ndimage.correlate` does. Complex weights are conjugated, and weights of 0 are skipped. An
 * integer result loses its fraction and wraps.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_ndimage_correlate (VastArray *x, VastArray *weights, const gint64 *origins, gsize n_origins,
                        const gchar *mode, VastArray *cval, VastDType dtype, GError **error)
{
  VastCall call = { vast_ndimage_correlate_routine,
                    { VAST_TEXT_OPTION (mode), VAST_DTYPE_OPTION (dtype),
                      VAST_LIST_OPTION (origins, n_origins) } };

  return vast_dispatch (&call, NULL, VAST_ARRAYS (x, weights, cval), error);
}

/**
 * vast_ndimage_convolve:
 * @x: an array
 * @weights: an array of the same rank
 * @origins: (array length=n_origins) (nullable): how far the window moves towards the end of each
 *   axis
 * @n_origins: their number, which may also be 0 or 1
 * @mode: (nullable): `reflect`, `constant`, `nearest`, `mirror` or `wrap`, or one of those for each
 *   axis with commas between; %NULL is the first
 * @cval: (nullable): the number that the mode `constant` puts outside, or %NULL for 0
 * @dtype: the dtype of the result, or %VAST_DTYPE_INVALID for that of @x
 * @error: return location for an error
 *
 * Like [func@Vast.ndimage_correlate], with the weights reversed along each axis and not conjugated.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_ndimage_convolve (VastArray *x, VastArray *weights, const gint64 *origins, gsize n_origins,
                       const gchar *mode, VastArray *cval, VastDType dtype, GError **error)
{
  VastCall call = { vast_ndimage_convolve_routine,
                    { VAST_TEXT_OPTION (mode), VAST_DTYPE_OPTION (dtype),
                      VAST_LIST_OPTION (origins, n_origins) } };

  return vast_dispatch (&call, NULL, VAST_ARRAYS (x, weights, cval), error);
}

/**
 * vast_ndimage_correlate1d:
 * @x: an array
 * @weights: a vector
 * @axis: an axis, which may count from the end
 * @origin: how far the window moves towards the start of that axis
 * @mode: (nullable): `reflect`, `constant`, `nearest`, `mirror` or `wrap`, or one of those for each
 *   axis with commas between; %NULL is the first
 * @cval: (nullable): the number that the mode `constant` puts outside, or %NULL for 0
 * @dtype: the dtype of the result, or %VAST_DTYPE_INVALID for that of @x
 * @error: return location for an error
 *
 * Like [func@Vast.ndimage_correlate], along one axis. It skips no weight.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_ndimage_correlate1d (VastArray *x, VastArray *weights, gint64 axis, gint64 origin,
                          const gchar *mode, VastArray *cval, VastDType dtype, GError **error)
{
  VastCall call = { vast_ndimage_correlate1d_routine,
                    { VAST_TEXT_OPTION (mode), VAST_DTYPE_OPTION (dtype),
                      VAST_INTEGER_OPTION (origin), VAST_INTEGER_OPTION (axis) } };

  return vast_dispatch (&call, NULL, VAST_ARRAYS (x, weights, cval), error);
}

/**
 * vast_ndimage_convolve1d:
 * @x: an array
 * @weights: a vector
 * @axis: an axis, which may count from the end
 * @origin: how far the window moves towards the end of that axis
 * @mode: (nullable): `reflect`, `constant`, `nearest`, `mirror` or `wrap`, or one of those for each
 *   axis with commas between; %NULL is the first
 * @cval: (nullable): the number that the mode `constant` puts outside, or %NULL for 0
 * @dtype: the dtype of the result, or %VAST_DTYPE_INVALID for that of @x
 * @error: return location for an error
 *
 * Like [func@Vast.ndimage_convolve], along one axis. It skips no weight.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_ndimage_convolve1d (VastArray *x, VastArray *weights, gint64 axis, gint64 origin,
                         const gchar *mode, VastArray *cval, VastDType dtype, GError **error)
{
  VastCall call = { vast_ndimage_convolve1d_routine,
                    { VAST_TEXT_OPTION (mode), VAST_DTYPE_OPTION (dtype),
                      VAST_INTEGER_OPTION (origin), VAST_INTEGER_OPTION (axis) } };

  return vast_dispatch (&call, NULL, VAST_ARRAYS (x, weights, cval), error);
}

static const VastValue *
average_along (VastTrace *trace, const VastWindow *window, const VastValue *x, gint axis,
               const VastValue *fill, VastDType dtype)
{
  gint64 width = window->shape.shape[axis];
  VastDType real = choose_sum_dtype (trace, x, dtype);
  Filter filter = { trace, vast_window_along (window, axis), TRUE, width };

  if (width < VAST_LONG_WINDOW || vast_trace_only_infers (trace, x->layout))
    return sum_windows (&filter, x,
                        vast_trace_fill (trace, WHOLE (1),
                                         vast_dtype_is_complex (dtype) ? VAST_DTYPE_FLOAT32 : real,
                                         &filter.window.shape),
                        fill, dtype);
  x = CAST (x, vast_dtype_is_complex (dtype) ? dtype : real);
  return CAST (OVER (vast_window_combine_long (window, trace, VAST_PRIMITIVE_ADD, x, axis, fill),
                     WHOLE (width)),
               dtype);
}

static const VastValue *
lower_uniform_filter (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  const VastValue *x = arrays[0];
  VastDType dtype =
      vast_filter_choose_dtype (trace, &call->options[DTYPE], x, vast_dtype_is_complex (x->dtype));
  VastWindow window;

  if (!vast_window_init (&window, trace, x->layout->rank, call->options[SIZES],
                         call->options[ORIGINS], &call->options[MODE]))
    return NULL;

  const VastValue *fill = vast_window_get_fill (&window, trace, arrays[1]);

  for (gint axis = 0; axis < window.shape.rank; axis++)
    if (window.shape.shape[axis] > 1)
      x = average_along (trace, &window, x, axis, fill, dtype);
  return x == arrays[0] ? vast_trace_copy (trace, x, dtype) : x;
}

VAST_ROUTINE (ndimage_uniform_filter, lower_uniform_filter, 2, .n_optional = 1,
              .array_names = "x, cval",
              .options = { { "mode", VAST_OPTION_TEXT },
                           { "dtype", VAST_OPTION_DTYPE },
                           { "origins", VAST_OPTION_INTEGERS },
                           { "sizes", VAST_OPTION_INTEGERS, TRUE } });

/**
 * vast_ndimage_uniform_filter:
 * @x: an array
 * @sizes: (array length=n_sizes) (nullable): the extent of the window along each axis
 * @n_sizes: their number, which may also be 1
 * @origins: (array length=n_origins) (nullable): how far the window moves towards the start of each
 *   axis
 * @n_origins: their number, which may also be 0 or 1
 * @mode: (nullable): `reflect`, `constant`, `nearest`, `mirror` or `wrap`, or one of those for each
 *   axis with commas between; %NULL is the first
 * @cval: (nullable): the number that the mode `constant` puts outside, or %NULL for 0
 * @dtype: the dtype of the result, or %VAST_DTYPE_INVALID for that of @x
 * @error: return location for an error
 *
 * Averages the neighbourhood of each element, along one axis after another. An integer result loses
 * its fraction after each.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_ndimage_uniform_filter (VastArray *x, const gint64 *sizes, gsize n_sizes,
                             const gint64 *origins, gsize n_origins, const gchar *mode,
                             VastArray *cval, VastDType dtype, GError **error)
{
  VastCall call = { vast_ndimage_uniform_filter_routine,
                    { VAST_TEXT_OPTION (mode), VAST_DTYPE_OPTION (dtype),
                      VAST_LIST_OPTION (origins, n_origins), VAST_LIST_OPTION (sizes, n_sizes) } };

  return vast_dispatch (&call, NULL, VAST_ARRAYS (x, cval), error);
}
