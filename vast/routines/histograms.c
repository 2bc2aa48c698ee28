/* Counts in bins. */

#include "vast/ir/arranging-private.h"
#include "vast/ir/formula-private.h"
#include "vast/ir/procedures-private.h"
#include "vast/routines/groups-private.h"

#include <math.h>

/* Counts of 128 bytes, so that no two work-items write to one cache line. */
#define ROW_PADDING 16

/* On a CPU, each work-item counts a span of @x in a row of its own, and the rows are summed. Without @edges, the
 * elements are the numbers of their bins. */
static const VastValue *
count_in_rows (VastTrace *trace, const VastValue *x, const VastValue *edges, gint64 n_bins)
{
  if (vast_trace_has_groups (trace))
    return vast_groups_count (trace, x, edges, n_bins);

  VastDType dtype = vast_value_promote (x, edges);
  gint64 length = vast_layout_get_size (x->layout), pitch = n_bins + ROW_PADDING;
  gint64 span = MAX (vast_trace_choose_span (trace, length, 1), 4 * n_bins),
         n_rows = vast_divide_up (length, span);
  const VastValue *rows =
      vast_trace_allocate (trace, VAST_DTYPE_INT64, &(VastLayout){ 2, 0, { n_rows, pitch } });

  x = vast_trace_pack (trace, x, dtype);
  if (edges == NULL)
    vast_trace_count_integers (trace, dtype, n_rows,
                               (VastCountIntegers){ .counts = rows,
                                                    .values = x,
                                                    .length = length,
                                                    .span = span,
                                                    .n_bins = n_bins,
                                                    .pitch = pitch });
  else
    vast_trace_count_between_edges (
        trace, dtype, n_rows,
        (VastCountBetweenEdges){ .counts = rows,
                                 .values = x,
                                 .edges = vast_trace_pack (trace, edges, dtype),
                                 .length = length,
                                 .span = span,
                                 .n_bins = n_bins,
                                 .pitch = pitch });
  rows = vast_trace_slice (trace, rows, 1, 0, n_bins);
  return vast_trace_drop_axes (trace, vast_trace_reduce (trace, VAST_REDUCER_ADD, rows, 1), 1);
}

/* Weights are added in their order, as NumPy adds them, or on a GPU by a scatter. */
static gboolean
suits_rows (const VastTrace *trace, const VastValue *x, const VastValue *weights, gint64 n_bins)
{
  return weights == NULL && n_bins > 0 && !vast_trace_only_infers (trace, x->layout);
}

static void
check_weights (VastTrace *trace, const VastValue *x, const VastValue *weights)
{
  gboolean fits = weights == NULL || weights->layout->rank == x->layout->rank;

  for (gint axis = 0; fits && weights != NULL && axis < x->layout->rank; axis++)
    fits = vast_extents_agree (x->layout->shape[axis], weights->layout->shape[axis]);
  if (!fits)
    vast_trace_fail (trace, VAST_ERROR_VALUE, "the weights have the shape %s, and the array %s",
                     VAST_SHAPE_TEXT (weights->layout), VAST_SHAPE_TEXT (x->layout));
}

/* It ignores what lies outside the bins. A scatter sends that to one more bin. */
static const VastValue *
count_inside (VastTrace *trace, const VastValue *bins, const VastValue *weights, gint64 n_bins,
              VastDType dtype)
{
  gboolean scatters = weights == NULL || trace->journal != NULL || vast_dtype_is_complex (dtype)
                      || vast_trace_only_infers (trace, bins->layout)
                      || vast_trace_has_groups (trace);
  const VastValue *sums =
      vast_trace_fill (trace, WHOLE (0), dtype, &(VastLayout){ 1, 0, { n_bins + 1 } });

  if (scatters)
    {
      bins = WHERE (
          OF2 (LOGICAL_AND, OF2 (GREATER_EQUAL, bins, WHOLE (0)), BELOW (bins, WHOLE (n_bins))),
          bins, WHOLE (n_bins));
      vast_lower_scatter (trace, VAST_SCATTER_ADD, sums, bins->layout, &(VastPick){ bins },
                          weights != NULL ? CAST (weights, dtype) : WHOLE (1));
    }
  else
    vast_trace_add_weights (
        trace, dtype, 1,
        (VastAddWeights){ .sums = sums,
                          .bins = vast_trace_pack (trace, bins, VAST_DTYPE_INT64),
                          .weights = vast_trace_pack (trace, weights, dtype),
                          .length = vast_layout_get_size (bins->layout),
                          .n_bins = n_bins });
  return vast_trace_slice (trace, sums, 0, 0, n_bins);
}

static const VastValue *
lower_bincount (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  gint64 length = call->options[0].integer;

  if (arrays[0]->layout->rank != 1 || vast_dtype_is_inexact (arrays[0]->dtype))
    vast_trace_fail (trace, arrays[0]->layout->rank != 1 ? VAST_ERROR_VALUE : VAST_ERROR_TYPE,
                     "it takes a vector of integers");
  check_weights (trace, arrays[0], arrays[1]);
  if (!vast_shape_check (&length, 1, FALSE, vast_trace_get_error (trace)))
    return NULL;
  if (suits_rows (trace, arrays[0], arrays[1], length))
    return count_in_rows (trace, arrays[0], NULL, length);
  return count_inside (trace, CAST (arrays[0], VAST_DTYPE_INT64), arrays[1], length,
                       arrays[1] != NULL ? vast_trace_get_widest_float (trace) : VAST_DTYPE_INT64);
}

VAST_ROUTINE (bincount, lower_bincount, 2, .n_optional = 1, .array_names = "x, weights",
              .options = { { "length", VAST_OPTION_INTEGER, TRUE } });

/**
 * vast_bincount_within:
 * @x: a vector of integers
 * @weights: (nullable): what each element adds, or %NULL to count them
 * @length: the number of bins
 * @error: return location for an error
 *
 * Counts how often each integer from 0 to before @length occurs, and ignores the others. A graph
 * can record it.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_bincount_within (VastArray *x, VastArray *weights, gint64 length, GError **error)
{
  return vast_dispatch (&(VastCall){ vast_bincount_routine, { VAST_INTEGER_OPTION (length) } },
                        NULL, VAST_ARRAYS (x, weights), error);
}

static VastDType
choose_count_dtype (const VastValue *weights)
{
  return weights != NULL
                 && (vast_dtype_is_inexact (weights->dtype) || weights->dtype == VAST_DTYPE_UINT64)
             ? weights->dtype
             : VAST_DTYPE_INT64;
}

/* Gives the number of bins, which is unknown after a failure too. */
static gint64
check_edges (VastTrace *trace, const VastValue *edges)
{
  if (edges->layout->rank != 1 || edges->layout->shape[0] == 0)
    vast_trace_fail (trace, VAST_ERROR_VALUE, "the edges must be a vector that is not empty");
  if (trace->error != NULL || edges->layout->shape[0] == VAST_UNKNOWN)
    return VAST_UNKNOWN;

  gint64 n_bins = edges->layout->shape[0] - 1;

  vast_trace_require (trace,
                      OF2 (LESS_EQUAL, vast_trace_slice (trace, edges, 0, 0, n_bins),
                           vast_trace_slice (trace, edges, 0, 1, n_bins)),
                      VAST_ERROR_VALUE, "the edges must not fall, or be NaN");
  return n_bins;
}

/* An element outside the edges gets -1 or the number of bins. */
static const VastValue *
find_bins (VastTrace *trace, const VastValue *x, const VastValue *edges)
{
  gint64 n_bins = edges->layout->shape[0] - 1;
  const VastValue *last =
      vast_trace_drop_axes (trace, vast_trace_slice (trace, edges, 0, n_bins, 1), 1);
  const VastValue *is_last = vast_lower_primitive (trace, VAST_PRIMITIVE_EQUAL,
                                                   (const VastValue *[VAST_MAX_ARITY]){ x, last });

  return WHERE (is_last, WHOLE (n_bins - 1),
                MINUS (vast_lower_search (trace, edges, x, TRUE), WHOLE (1)));
}

static const VastValue *
lower_histogram (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  const VastValue *x = arrays[0], *edges = arrays[1], *weights = arrays[2];
  VastDType dtype = choose_count_dtype (weights);
  gint64 n_bins = check_edges (trace, edges);

  check_weights (trace, x, weights);
  if (n_bins == VAST_UNKNOWN)
    return vast_trace_allocate (trace, dtype, edges->layout);
  if (suits_rows (trace, x, weights, n_bins)
      && !vast_dtype_is_complex (vast_value_promote (x, edges))
      && !vast_values_mix_signs (x, edges))
    return count_in_rows (trace, x, edges, n_bins);
  return count_inside (trace, find_bins (trace, x, edges), weights, n_bins, dtype);
}

VAST_ROUTINE (histogram, lower_histogram, 3, .n_optional = 1, .array_names = "x, edges, weights");

/**
 * vast_histogram:
 * @x: an array
 * @edges: a vector that does not fall, with one element more than there are bins
 * @weights: (nullable): what each element adds, or %NULL to count them
 * @error: return location for an error
 *
 * Counts the elements between each two edges. A bin includes its lower edge, and the last its upper
 * one too. Weights that are integers are added in 64 bits.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_histogram (VastArray *x, VastArray *edges, VastArray *weights, GError **error)
{
  return vast_dispatch (&(VastCall){ .routine = vast_histogram_routine }, NULL,
                        VAST_ARRAYS (x, edges, weights), error);
}

static const VastValue *
lower_histogram2d (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  const VastValue *x = arrays[0], *y = arrays[1], *weights = arrays[4];
  VastLayout shape = { 2, 0, { check_edges (trace, arrays[2]), check_edges (trace, arrays[3]) } };
  VastDType dtype = choose_count_dtype (weights);

  if (x->layout->rank != 1 || y->layout->rank != 1
      || !vast_extents_agree (x->layout->shape[0], y->layout->shape[0]))
    vast_trace_fail (trace, VAST_ERROR_VALUE, "x and y are vectors of one length, not of %s and %s",
                     VAST_SHAPE_TEXT (x->layout), VAST_SHAPE_TEXT (y->layout));
  check_weights (trace, x, weights);
  if (!vast_trace_check_shape (trace, &shape))
    return NULL;
  if (vast_trace_only_infers (trace, &shape))
    return vast_trace_allocate (trace, dtype, &shape);

  gint64 n_bins = vast_layout_get_size (&shape), width = shape.shape[1];
  const VastValue *rows = find_bins (trace, x, arrays[2]),
                  *columns = find_bins (trace, y, arrays[3]);
  const VastValue *bins = WHERE (
      OF2 (LOGICAL_AND, OF2 (GREATER_EQUAL, columns, WHOLE (0)), BELOW (columns, WHOLE (width))),
      PLUS (TIMES (rows, WHOLE (width)), columns), WHOLE (-1));

  return vast_trace_reshape (trace,
                             suits_rows (trace, bins, weights, n_bins)
                                 ? count_in_rows (trace, bins, NULL, n_bins)
                                 : count_inside (trace, bins, weights, n_bins, dtype),
                             shape.shape, shape.rank);
}

VAST_ROUTINE (histogram2d, lower_histogram2d, 5, .n_optional = 1,
              .array_names = "x, y, x_edges, y_edges, weights");

/**
 * vast_histogram2d:
 * @x: a vector with the first coordinate of each point
 * @y: a vector with the second
 * @x_edges: the edges of the rows, as for [func@Vast.histogram]
 * @y_edges: the edges of the columns
 * @weights: (nullable): what each point adds, or %NULL to count them
 * @error: return location for an error
 *
 * Counts the points in each cell of a grid.
 *
 * Returns: (transfer full): a new matrix
 */
VastArray *
vast_histogram2d (VastArray *x, VastArray *y, VastArray *x_edges, VastArray *y_edges,
                  VastArray *weights, GError **error)
{
  return vast_dispatch (&(VastCall){ .routine = vast_histogram2d_routine }, NULL,
                        VAST_ARRAYS (x, y, x_edges, y_edges, weights), error);
}

/* NumPy computes these in float32, and a value that lies on an edge shows the difference. */
static VastArray *
divide_in_float32 (VastDevice *device, gfloat lowest, gfloat highest, gint64 n_bins, GError **error)
{
  g_autoptr (VastArray) start = vast_array_new_double (lowest);
  g_autoptr (VastArray) stop = vast_array_new_double (highest);
  g_autoptr (VastArray) step = vast_array_new_double ((highest - lowest) / (gfloat) n_bins);
  g_autoptr (VastArray) counts =
      vast_linspace (device, VAST_DTYPE_FLOAT32, 0, (gdouble) n_bins, n_bins + 1, TRUE, error);
  g_autoptr (VastArray) offsets = vast_multiply (counts, step, error);
  g_autoptr (VastArray) edges = vast_add (offsets, start, error);
  g_autoptr (VastArray) last = vast_array_index (edges, "-1", error);

  return vast_array_assign (last, stop, error) ? g_steal_pointer (&edges) : NULL;
}

/* The two stay as they are for an empty array. */
static gboolean
read_range (const gchar *name, VastArray *x, gdouble *lowest, gdouble *highest, GError **error)
{
  if (!vast_check_eager (name, error) || !vast_array_check (x, error))
    return FALSE;
  if (vast_array_get_size (x) == 0)
    return TRUE;

  g_autoptr (VastArray) low = vast_min (x, error);
  g_autoptr (VastArray) high = vast_max (x, error);

  return vast_array_to_double (low, lowest, error) && vast_array_to_double (high, highest, error);
}

/**
 * vast_bincount:
 * @x: a vector of integers that are not negative
 * @weights: (nullable): what each element adds, or %NULL to count them
 * @minlength: the least number of bins
 * @error: return location for an error
 *
 * Counts how often each integer up to the greatest occurs. That waits, and cannot be recorded in a
 * graph.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_bincount (VastArray *x, VastArray *weights, gint64 minlength, GError **error)
{
  gdouble lowest = 0, highest = -1;

  if (!read_range ("bincount", x, &lowest, &highest, error))
    return NULL;
  if (lowest < 0 || minlength < 0)
    return vast_fail_null (error, VAST_ERROR_VALUE, "bincount: it takes no negative numbers");
  return vast_bincount_within (
      x, weights, MAX (minlength, highest < 0x1p62 ? (gint64) highest + 1 : G_MAXINT64), error);
}

/**
 * vast_histogram_edges:
 * @x: an array
 * @n_bins: the number of bins
 * @lowest: the first edge
 * @highest: the last edge
 * @error: return location for an error
 *
 * Gives the edges of bins of one width. If both ends are NaN, they are those of @x, and a graph
 * cannot record that.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_histogram_edges (VastArray *x, gint64 n_bins, gdouble lowest, gdouble highest, GError **error)
{
  gboolean is_automatic = isnan (lowest) && isnan (highest);

  if (is_automatic)
    lowest = 0, highest = 1;
  if (vast_error_is_set (error) || !vast_array_check (x, error)
      || (is_automatic && !read_range ("histogram without a range", x, &lowest, &highest, error)))
    return NULL;
  if (n_bins < 1 || n_bins == G_MAXINT64 || !isfinite (lowest) || !isfinite (highest)
      || lowest > highest)
    return vast_fail_null (
        error, VAST_ERROR_VALUE,
        "histogram: it needs at least one bin, and a finite range that does not fall");

  gdouble margin = lowest == highest ? 0.5 : 0;

  if (is_automatic && x->dtype == VAST_DTYPE_FLOAT32 && highest - lowest <= G_MAXFLOAT)
    return divide_in_float32 (vast_array_get_device (x), (gfloat) (lowest - margin),
                              (gfloat) (highest + margin), n_bins, error);
  return vast_linspace (vast_array_get_device (x),
                        x->dtype == VAST_DTYPE_FLOAT32 ? x->dtype : VAST_DTYPE_FLOAT64,
                        lowest - margin, highest + margin, n_bins + 1, TRUE, error);
}
