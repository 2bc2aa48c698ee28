/* Running sums and products. */

#include "vast/ir/arranging-private.h"
#include "vast/ir/complex-private.h"
#include "vast/ir/formula-private.h"
#include "vast/ir/procedures-private.h"
#include "vast/routines/groups-private.h"

/* On a GPU, a work-item takes this many terms at least, and a column is cut into this many spans at most. */
#define MIN_GPU_SPAN 32
#define MAX_GPU_SPANS 256
/* A scan of whole rows needs enough columns to fill a vector, and few enough to stay in the cache. */
#define MIN_ROW_SCAN_COLUMNS 16
#define MAX_ROW_SCAN_COLUMNS 1024

/* @terms has the shape (any, length, columns), and is dense. */
static const VastValue *
scan_columns (VastTrace *trace, gboolean multiplies, const VastValue *terms, gboolean may_cut)
{
  const VastTarget *target = &trace->device->info.target;
  gint64 n_blocks = terms->layout->shape[0], length = terms->layout->shape[1],
         n_columns = terms->layout->shape[2];
  const VastValue *results = vast_trace_allocate (trace, terms->dtype, terms->layout);

  if (!target->is_grid && n_columns >= MIN_ROW_SCAN_COLUMNS)
    {
      vast_trace_row_scan (trace, terms->dtype,
                           n_blocks * vast_divide_up (n_columns, MAX_ROW_SCAN_COLUMNS),
                           (VastRowScan){ .results = results,
                                          .terms = terms,
                                          .length = length,
                                          .n_columns = n_columns,
                                          .span = MAX_ROW_SCAN_COLUMNS,
                                          .multiplies = multiplies });
      return results;
    }

  gint64 on_gpu = MAX (vast_divide_up (length, MAX_GPU_SPANS), MIN_GPU_SPAN);
  gint64 span = may_cut && n_blocks * n_columns < target->n_workers
                    ? vast_trace_choose_span (trace, length, on_gpu)
                    : length;
  VastLayout spans = { 3, 0, { n_blocks, vast_divide_up (length, span), n_columns } };
  VastPrefixScan scan = { .terms = terms,
                          .totals = terms,
                          .length = length,
                          .n_columns = n_columns,
                          .span = span,
                          .multiplies = multiplies };

  if (span < length)
    {
      scan.results = vast_trace_allocate (trace, terms->dtype, &spans);
      vast_trace_prefix_scan (trace, terms->dtype, vast_layout_get_size (&spans), scan);
      scan.totals = scan_columns (trace, multiplies, scan.results, FALSE);
    }
  scan.results = results;
  scan.stores_all = TRUE;
  vast_trace_prefix_scan (trace, terms->dtype, vast_layout_get_size (&spans), scan);
  return results;
}

/* Each round doubles how far the products reach back. A procedure has no pairs of accumulators for complex numbers,
 * and the gradient of these rounds is right also where a factor is 0. */
static const VastValue *
multiply_by_doubling (VastTrace *trace, const VastValue *x, gint axis)
{
  gint64 length = x->layout->shape[axis];

  x = vast_trace_copy (trace, x, x->dtype);
  for (gint64 reach = 1; reach < length; reach *= 2)
    {
      const VastValue *later = vast_trace_slice (trace, x, axis, reach, length - reach);

      vast_trace_write (trace, later,
                        TIMES (vast_trace_slice (trace, x, axis, 0, length - reach), later));
    }
  return x;
}

static const VastValue *
lower_running (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  VastPrimitive primitive = (VastPrimitive) call->options[0].integer;
  gint axis = (gint) call->options[1].integer;
  const VastValue *x = arrays[0];
  const VastLayout *layout = x->layout;
  gint64 shape[3] = { 1, 1, 1 };

  if (vast_trace_only_infers (trace, layout))
    return vast_trace_allocate (trace, x->dtype, layout);
  if (vast_dtype_is_complex (x->dtype))
    return vast_trace_pair (
        trace, vast_lower_scan (trace, primitive, vast_trace_part (trace, x, FALSE), axis),
        vast_lower_scan (trace, primitive, vast_trace_part (trace, x, TRUE), axis));

  for (gint other = 0; other < layout->rank; other++)
    shape[other < axis ? 0 : other == axis ? 1 : 2] *= layout->shape[other];

  const VastValue *terms =
      vast_trace_pack (trace, x, x->dtype == VAST_DTYPE_BOOL ? VAST_DTYPE_INT64 : x->dtype);
  gboolean multiplies = primitive == VAST_PRIMITIVE_MULTIPLY;
  gboolean suits_groups = vast_trace_has_groups (trace) && shape[2] <= VAST_MAX_GROUP_SCAN_COLUMNS
                          && shape[1] > MIN_GPU_SPAN;

  terms = vast_trace_reshape (trace, terms, shape, 3);

  const VastValue *results = suits_groups ? vast_groups_scan (trace, multiplies, terms)
                                          : scan_columns (trace, multiplies, terms, TRUE);

  return CAST (vast_trace_reshape (trace, results, layout->shape, layout->rank), x->dtype);
}

static const VastValue *
reverse (VastTrace *trace, const VastValue *x, gint64 axis)
{
  return vast_call_apply (&(VastCall){ vast_flip_routine, { VAST_LIST_OPTION (&axis, 1) } }, trace,
                          x, NULL);
}

static void
sum_from_the_end (VastTrace *trace, const VastBackward *backward)
{
  gint64 axis = backward->call->options[1].integer;
  const VastValue *sums =
      vast_call_apply (backward->call, trace, reverse (trace, backward->cotangents[0], axis), NULL);

  backward->gradients[0] = reverse (trace, sums, axis);
}

const VastValue *
vast_lower_scan (VastTrace *trace, VastPrimitive primitive, const VastValue *x, gint axis)
{
  static const VastRoutine running = { "scan", lower_running, 1, .gradient = sum_from_the_end };

  if (primitive == VAST_PRIMITIVE_MULTIPLY && !vast_trace_only_infers (trace, x->layout)
      && (vast_dtype_is_complex (x->dtype)
          || (trace->journal != NULL && vast_dtype_is_float (x->dtype))))
    return multiply_by_doubling (trace, x, axis);
  return vast_call_apply (
      &(VastCall){ &running, { VAST_INTEGER_OPTION (primitive), VAST_INTEGER_OPTION (axis) } },
      trace, x, NULL);
}

#define SCAN_ROUTINE(name, primitive)                                       \
  VAST_ROUTINE (name, lower, 1, .variant = (primitive), .array_names = "x", \
                .options = { { "axis", VAST_OPTION_INTEGER, TRUE },         \
                             { "dtype", VAST_OPTION_DTYPE },                \
                             { "include_initial", VAST_OPTION_BOOLEAN } })

static const VastValue *
lower (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  VastPrimitive primitive = call->routine->variant;
  VastDType own = arrays[0]->dtype;
  VastDType dtype = vast_option_get_dtype (
      &call->options[1], vast_dtype_is_inexact (own)                       ? own
                         : vast_dtype_get_kind (own) == VAST_KIND_UNSIGNED ? VAST_DTYPE_UINT64
                                                                           : VAST_DTYPE_INT64);
  VastLayout slab = *arrays[0]->layout;
  gint axis = 0;

  if (!vast_option_get_axis (&call->options[0], trace, slab.rank, &axis))
    return NULL;

  const VastValue *result = vast_lower_scan (trace, primitive, CAST (arrays[0], dtype), axis);

  if (!call->options[2].integer)
    return result;
  slab.shape[axis] = 1;
  return vast_lower_concat (
      trace,
      (const VastValue *[]){
          vast_trace_fill (trace, WHOLE (primitive == VAST_PRIMITIVE_MULTIPLY), dtype, &slab),
          result },
      2, axis);
}

SCAN_ROUTINE (cumulative_sum, VAST_PRIMITIVE_ADD);

/**
 * vast_cumulative_sum:
 * @x: an array
 * @axis: an axis, which may count from the end
 * @dtype: the dtype to compute in, or %VAST_DTYPE_INVALID for that of a sum
 * @include_initial: whether the result starts with one more element, for no terms
 * @error: return location for an error
 *
 * Adds up the elements up to each position. Floats are grouped as the device suits, so their last
 * bits may differ between devices.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_cumulative_sum (VastArray *x, gint64 axis, VastDType dtype, gboolean include_initial,
                     GError **error)
{
  VastCall call = { vast_cumulative_sum_routine,
                    { VAST_INTEGER_OPTION (axis), VAST_DTYPE_OPTION (dtype),
                      VAST_FLAG_OPTION (include_initial) } };

  return vast_dispatch (&call, NULL, VAST_ARRAYS (x), error);
}

SCAN_ROUTINE (cumulative_prod, VAST_PRIMITIVE_MULTIPLY);

/**
 * vast_cumulative_prod:
 * @x: an array
 * @axis: an axis, which may count from the end
 * @dtype: the dtype to compute in, or %VAST_DTYPE_INVALID for that of a sum
 * @include_initial: whether the result starts with one more element, for no terms
 * @error: return location for an error
 *
 * Multiplies the elements up to each position.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_cumulative_prod (VastArray *x, gint64 axis, VastDType dtype, gboolean include_initial,
                      GError **error)
{
  VastCall call = { vast_cumulative_prod_routine,
                    { VAST_INTEGER_OPTION (axis), VAST_DTYPE_OPTION (dtype),
                      VAST_FLAG_OPTION (include_initial) } };

  return vast_dispatch (&call, NULL, VAST_ARRAYS (x), error);
}
