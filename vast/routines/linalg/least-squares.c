/* Linear least squares, and the fitting of polynomials. */

#include "vast/routines/linalg/gradients-private.h"
#include "vast/routines/linalg/matrices-private.h"

#include <math.h>

enum
{
  SOLUTIONS,
  RESIDUALS,
  RANKS,
  SINGULAR_VALUES,
  N_RESULTS,
};

/* LAPACK takes the right sides with room for the solutions, and with one column at least. */
static const VastValue *
make_room (const VastMatrices *self, const VastValue *right, gint64 width)
{
  VastTrace *trace = self->trace;
  const VastValue *room = vast_matrices_allocate (self, self->dtype, 2, MAX (width, 1),
                                                  MAX (self->n_rows, self->n_columns));
  gint axis = self->stack.rank;

  if (self->n_rows >= self->n_columns && width > 0)
    return vast_matrices_copy (self, VAST_BY_COLUMNS, right);
  room =
      vast_trace_transpose (trace, vast_trace_fill (trace, WHOLE (0), self->dtype, room->layout));
  if (width > 0)
    vast_trace_write (trace, vast_trace_slice (trace, room, axis, 0, self->n_rows), right);
  return vast_trace_materialize (trace, room);
}

/* A column with an infinity or NaN would spoil the scaling of the others, so it is left out, and gives NaN. */
static void
call_lapack (const VastMatrices *self, const VastValue *x, const VastValue *right,
             gdouble tolerance, const VastValue **results)
{
  VastTrace *trace = self->trace;
  gint64 m = self->n_rows, n = self->n_columns, k = MIN (m, n);
  gint64 width = right->layout->shape[right->layout->rank - 1];
  const VastValue *is_finite = vast_trace_reduce (trace, VAST_REDUCER_MINIMUM, OF (ISFINITE, right),
                                                  VAST_AXIS (right->layout->rank - 2));
  const VastValue *room = make_room (self, WHERE (is_finite, right, WHOLE (0)), width);
  const VastValue *ranks = vast_matrices_allocate (self, VAST_DTYPE_INT32, 0, 0, 0);
  VastLibraryCall call = { VAST_LIBRARY_LSTSQ, self->dtype,
                           .cost = 4 * (gdouble) self->count * (gdouble) (m * n) * (gdouble) k,
                           .lstsq = { self->count, m, n, MAX (width, 1), tolerance } };

  if (width > G_MAXINT32)
    vast_trace_fail (trace, VAST_ERROR_NOT_SUPPORTED, "LAPACK takes no side of 2³¹ or more");
  vast_matrices_call (self, &call,
                      (const VastValue *[]){ vast_matrices_copy (self, VAST_BY_COLUMNS, x), room,
                                             results[SINGULAR_VALUES], ranks, NULL },
                      "the singular values did not converge");
  room = vast_trace_slice (trace, room, self->stack.rank, 0, n);
  room = vast_trace_slice (trace, room, self->stack.rank + 1, 0, width);
  results[SOLUTIONS] = WHERE (is_finite, room, NUMBER (NAN));
  results[RANKS] = CAST (ranks, VAST_DTYPE_INT64);
}

static void
lower_lstsq (VastTrace *trace, const VastCall *call, const VastValue *const *arrays,
             const VastValue **results)
{
  const VastValue *x = arrays[0], *right = arrays[1];
  const VastOption *tolerance = &call->options[0];
  gboolean is_vector = right->layout->rank == 1;
  VastMatrices self;

  right = is_vector ? vast_trace_expand (trace, right, 1) : right;
  if (!vast_matrices_init (&self, trace, x) || !vast_matrices_join (&self, right))
    return;

  gint64 width = right->layout->shape[right->layout->rank - 1];
  guint64 rows = VAST_AXIS (self.stack.rank), columns = VAST_AXIS (self.stack.rank + 1);

  right = CAST (right, self.dtype);
  results[SOLUTIONS] = vast_trace_fill (
      trace, WHOLE (0), self.dtype,
      vast_matrices_allocate (&self, self.dtype, 2, self.n_columns, width)->layout);
  results[RANKS] = vast_trace_fill (trace, WHOLE (0), VAST_DTYPE_INT64, &self.stack);
  results[SINGULAR_VALUES] = vast_matrices_allocate (&self, vast_dtype_get_real (self.dtype), 1,
                                                     vast_matrices_get_short_side (&self), 0);
  if (!vast_matrices_only_infer (&self))
    call_lapack (&self, x, right,
                 tolerance->is_given && tolerance->real >= 0 ? tolerance->real
                                                             : vast_matrices_get_tolerance (&self),
                 results);

  const VastValue *misses = MINUS (right, vast_lower_matmul (trace, x, results[SOLUTIONS]));

  results[RESIDUALS] = vast_trace_drop_axes (
      trace, vast_trace_reduce (trace, VAST_REDUCER_ADD, OF (SQUARE, OF (ABS, misses)), rows),
      rows);
  if (is_vector)
    results[SOLUTIONS] = vast_trace_drop_axes (trace, results[SOLUTIONS], columns);
}

VAST_ROUTINE (lstsq, .lower_several = lower_lstsq, .n_results = N_RESULTS, .n_arrays = 2,
              .array_names = "x1, x2", .options = { { "rcond", VAST_OPTION_REAL } },
              .gradient = vast_differentiate_lstsq);

/**
 * vast_lstsq:
 * @x1: a matrix, or a stack of them
 * @x2: a vector, or matrices whose stack broadcasts with that of @x1
 * @rcond: singular values up to the largest times this count as 0. A negative number stands for the
 *   dtype's epsilon times the longer side of a matrix
 * @residuals: (out) (optional) (transfer full): for each column of @x2, the sum of the squared errors
 * @rank: (out) (optional) (transfer full): the rank of each matrix
 * @singular_values: (out) (optional) (transfer full): those of each matrix, in falling order
 * @error: return location for an error
 *
 * Finds what @x1 must multiply to come closest to @x2. Of several such solutions it gives the shortest.
 * It needs LAPACK.
 *
 * Returns: (transfer full): the solutions
 */
VastArray *
vast_lstsq (VastArray *x1, VastArray *x2, gdouble rcond, VastArray **residuals, VastArray **rank,
            VastArray **singular_values, GError **error)
{
  return vast_dispatch_to_places (&(VastCall){ vast_lstsq_routine, { VAST_REAL_OPTION (rcond) } },
                                  VAST_ARRAYS (x1, x2),
                                  VAST_PLACES (residuals, rank, singular_values), error);
}

static gboolean
check_points (VastTrace *trace, const VastValue *const *arrays, gint64 degree)
{
  const VastLayout *x = arrays[0]->layout, *y = arrays[1]->layout;
  const VastLayout *weights = arrays[2] != NULL ? arrays[2]->layout : x;

  if (degree < 0 || degree >= G_MAXINT32)
    return vast_fail (&trace->error, VAST_ERROR_VALUE,
                      "no polynomial of the degree %" G_GINT64_FORMAT " can be fitted", degree);
  if (x->rank != 1 || x->shape[0] == 0)
    return vast_fail (&trace->error, VAST_ERROR_TYPE,
                      "x must be a vector with elements, and has the shape %s",
                      VAST_SHAPE_TEXT (x));
  if (y->rank < 1 || y->rank > 2 || !vast_extents_agree (x->shape[0], y->shape[0]))
    return vast_fail (&trace->error, VAST_ERROR_TYPE,
                      "y must have an element or a row for each element of x, and the shapes are "
                      "%s and %s",
                      VAST_SHAPE_TEXT (y), VAST_SHAPE_TEXT (x));
  return (weights->rank == 1 && vast_extents_agree (x->shape[0], weights->shape[0]))
         || vast_fail (&trace->error, VAST_ERROR_TYPE,
                       "the weights have the shape %s, and x has %s", VAST_SHAPE_TEXT (weights),
                       VAST_SHAPE_TEXT (x));
}

/* A row for each power of @x, from the highest down to 0. */
static const VastValue *
list_powers (VastTrace *trace, const VastValue *x, gint64 degree)
{
  VastLayout shape = { 2, 0, { degree + 1, x->layout->shape[0] } };

  if (!vast_trace_check_shape (trace, &shape))
    return x;

  const VastValue *is_first = IS (vast_trace_positions (trace, &shape, 0, 0), WHOLE (0));
  const VastValue *powers =
      vast_lower_scan (trace, VAST_PRIMITIVE_MULTIPLY, WHERE (is_first, WHOLE (1), x), 0);

  shape = *powers->layout;
  shape.offset += degree * shape.strides[0];
  shape.strides[0] = -shape.strides[0];
  return vast_trace_view (trace, powers, &shape);
}

/* Each power is scaled to the length 1, which keeps the problem well conditioned. */
static void
lower_polyfit (VastTrace *trace, const VastCall *call, const VastValue *const *arrays,
               const VastValue **results)
{
  const VastValue *x = arrays[0], *y = arrays[1], *weights = arrays[2];

  if (!check_points (trace, arrays, call->options[0].integer))
    return;

  VastDType dtype = vast_dtype_promote (vast_value_promote (x, y), VAST_DTYPE_FLOAT32);

  if (!vast_dtype_is_inexact (x->dtype) || !vast_dtype_is_inexact (y->dtype))
    dtype = vast_dtype_promote (dtype, VAST_DTYPE_FLOAT64);

  const VastValue *powers = list_powers (trace, CAST (x, dtype), call->options[0].integer);

  if (weights != NULL)
    {
      weights = CAST (weights, dtype);
      powers = TIMES (powers, weights);
      y = TIMES (y, y->layout->rank == 2 ? vast_trace_expand (trace, weights, 1) : weights);
    }

  const VastValue *lengths = vast_lower_norm (trace, powers, VAST_AXIS (1));

  lengths = WHERE (IS (lengths, NUMBER (0)), NUMBER (1), lengths);
  powers = vast_trace_transpose (trace, OVER (powers, lengths));
  if (trace->error == NULL)
    vast_call_lower (&(VastCall){ vast_lstsq_routine, { call->options[1] } }, trace,
                     (const VastValue *[VAST_MAX_ARRAYS]){ powers, y }, results);
  if (trace->error == NULL)
    results[SOLUTIONS] = OVER (
        results[SOLUTIONS],
        y->layout->rank == 2 ? lengths : vast_trace_drop_axes (trace, lengths, VAST_AXIS (1)));
}

VAST_ROUTINE (polyfit, .lower_several = lower_polyfit, .n_results = N_RESULTS, .n_arrays = 3,
              .n_optional = 1, .array_names = "x, y, weights",
              .options = { { "degree", VAST_OPTION_INTEGER, TRUE },
                           { "rcond", VAST_OPTION_REAL } });

/**
 * vast_polyfit:
 * @x: a vector of places
 * @y: the values there: a vector, or a matrix with a column for each fit
 * @weights: (nullable): a factor for the error at each place, such as the reciprocal of its deviation
 * @degree: that of the polynomial
 * @rcond: as for [func@Vast.lstsq]
 * @residuals: (out) (optional) (transfer full): for each fit, the sum of the squared errors
 * @rank: (out) (optional) (transfer full): the number of coefficients, unless the places do not
 *   determine them all
 * @singular_values: (out) (optional) (transfer full): those of the scaled powers of @x
 * @error: return location for an error
 *
 * Fits polynomials by least squares. It needs LAPACK.
 *
 * Returns: (transfer full): the coefficients along the first axis, from that of the highest power
 */
VastArray *
vast_polyfit (VastArray *x, VastArray *y, VastArray *weights, gint64 degree, gdouble rcond,
              VastArray **residuals, VastArray **rank, VastArray **singular_values, GError **error)
{
  VastCall call = { vast_polyfit_routine,
                    { VAST_INTEGER_OPTION (degree), VAST_REAL_OPTION (rcond) } };

  return vast_dispatch_to_places (&call, VAST_ARRAYS (x, y, weights),
                                  VAST_PLACES (residuals, rank, singular_values), error);
}
