/* Sorting and searching. */

#include "vast/ir/arranging-private.h"
#include "vast/ir/complex-private.h"
#include "vast/ir/formula-private.h"
#include "vast/ir/procedures-private.h"
#include "vast/routines/groups-private.h"

/* The results of a work-item, as a power of two. They stay in the cache for their first passes. */
#define SPAN_BITS 13

/* Rows of this length repay the counts of a radix sort. */
#define MIN_RADIX_LENGTH 2048
#define N_DIGITS 256

typedef struct
{
  const VastValue *keys;
  const VastValue *places; /* of rank 0 if they are not wanted */
} SortBuffer;

/* Both sorts move the keys back and forth between two buffers, and give the buffer that they end in. */
static SortBuffer
sort_by_merging (VastTrace *trace, const SortBuffer *buffers, gboolean descends)
{
  const VastLayout *layout = buffers->keys->layout;
  gint from = 0;
  gint64 length = layout->shape[layout->rank - 1], span = 1 << SPAN_BITS;
  gint64 n_items = vast_layout_get_size (layout) / length * vast_divide_up (length, span);

  for (gint64 width = 1; width < length;)
    {
      gint64 n_passes = width > 1 ? 1 : MIN (SPAN_BITS, (gint) g_bit_storage (length - 1));

      vast_trace_merge_pass (trace, buffers->keys->dtype, n_items,
                             (VastMergePass){ .keys = buffers[from].keys,
                                              .places = buffers[from].places,
                                              .spare_keys = buffers[!from].keys,
                                              .spare_places = buffers[!from].places,
                                              .length = length,
                                              .span = span,
                                              .width = width,
                                              .n_passes = n_passes,
                                              .descends = descends,
                                              .has_places = buffers->places->layout->rank > 0 });
      width <<= n_passes;
      from ^= n_passes % 2 != 0;
    }
  return buffers[from];
}

static SortBuffer
sort_by_digits (VastTrace *trace, const SortBuffer *buffers, gboolean descends)
{
  const VastLayout *layout = buffers->keys->layout;
  VastDType dtype = buffers->keys->dtype;
  gint64 length = layout->shape[layout->rank - 1], n_rows = vast_layout_get_size (layout) / length;
  gint64 span = MAX (vast_trace_choose_span (trace, n_rows * length, 1), MIN_RADIX_LENGTH);
  gint64 n_items = n_rows * vast_divide_up (length, span);
  gint from = 0;

  for (gint64 shift = 0; shift < 8 * (gint64) vast_dtype_get_size (dtype); shift += 8, from = !from)
    {
      const VastValue *counts = vast_trace_allocate (trace, VAST_DTYPE_INT64,
                                                     &(VastLayout){ 1, 0, { N_DIGITS * n_items } });

      vast_trace_radix_histogram (trace, dtype, n_items,
                                  (VastRadixHistogram){ .counts = counts,
                                                        .keys = buffers[from].keys,
                                                        .length = length,
                                                        .span = span,
                                                        .shift = shift,
                                                        .descends = descends });
      vast_trace_radix_scatter (
          trace, dtype, n_items,
          (VastRadixScatter){ .to = buffers[!from].keys,
                              .to_places = buffers[!from].places,
                              .keys = buffers[from].keys,
                              .places = buffers[from].places,
                              .totals = vast_lower_scan (trace, VAST_PRIMITIVE_ADD, counts, 0),
                              .length = length,
                              .span = span,
                              .shift = shift,
                              .descends = descends,
                              .has_places = buffers->places->layout->rank > 0 });
    }
  return buffers[from];
}

static const VastValue *
sort_reals (VastTrace *trace, const VastValue *x, gboolean descends, const VastValue **places)
{
  if (vast_trace_has_groups (trace))
    return vast_groups_sort (trace, x, 8 * (gint) vast_dtype_get_size (x->dtype), descends, places);

  const VastLayout *layout = x->layout,
                   *place_layout = places != NULL ? layout : &(VastLayout){ .rank = 0 };
  const SortBuffer buffers[] = {
    { vast_trace_copy (trace, x, x->dtype),
      places != NULL ? vast_trace_copy (
          trace, vast_trace_positions (trace, layout, layout->rank - 1, 0), VAST_DTYPE_INT64)
                     : vast_trace_allocate (trace, VAST_DTYPE_INT64, place_layout) },
    { vast_trace_allocate (trace, x->dtype, layout),
      vast_trace_allocate (trace, VAST_DTYPE_INT64, place_layout) },
  };
  SortBuffer sorted = layout->shape[layout->rank - 1] < MIN_RADIX_LENGTH
                          ? sort_by_merging (trace, buffers, descends)
                          : sort_by_digits (trace, buffers, descends);

  if (places != NULL)
    *places = sorted.places;
  return sorted.keys;
}

static const VastValue *
pick_along_last (VastTrace *trace, const VastValue *x, const VastValue *places)
{
  VastPick picks[VAST_MAX_RANK];

  vast_picks_init (picks, x->layout->rank);
  picks[x->layout->rank - 1].index = places;
  return vast_trace_pick (trace, x, x->layout, picks);
}

/* Complex numbers go by their real parts, and equal ones by their imaginary parts. */
const VastValue *
vast_lower_sort (VastTrace *trace, const VastValue *x, gboolean descends, const VastValue **places)
{
  const VastValue *minor, *major;

  if (vast_trace_only_infers (trace, x->layout))
    {
      if (places != NULL)
        *places = vast_trace_allocate (trace, VAST_DTYPE_INT64, x->layout);
      return vast_trace_allocate (trace, x->dtype, x->layout);
    }
  if (!vast_dtype_is_complex (x->dtype) && trace->journal == NULL)
    return sort_reals (trace, x, descends, places);

  /* A gradient follows each element back to its place. */
  if (!vast_dtype_is_complex (x->dtype))
    {
      places = places != NULL ? places : &major;
      sort_reals (trace, x, descends, places);
      return pick_along_last (trace, x, *places);
    }

  sort_reals (trace, vast_trace_part (trace, x, TRUE), descends, &minor);
  sort_reals (trace, pick_along_last (trace, vast_trace_part (trace, x, FALSE), minor), descends,
              &major);
  major = pick_along_last (trace, minor, major);
  if (places != NULL)
    *places = major;
  return pick_along_last (trace, x, major);
}

/* A value that the dtype of the vector cannot hold goes before or after all of it. */
static const VastValue *
search_across_signs (VastTrace *trace, const VastValue *sorted, const VastValue *values,
                     gboolean goes_right)
{
  gboolean are_signed = values->dtype != VAST_DTYPE_UINT64;
  const VastValue *bits = CAST (CAST (values, values->dtype), VAST_DTYPE_INT64);
  const VastValue *places = vast_lower_search (
      trace, sorted, CAST (bits, are_signed ? VAST_DTYPE_UINT64 : VAST_DTYPE_INT64), goes_right);

  return WHERE (BELOW (bits, WHOLE (0)), WHOLE (are_signed ? 0 : sorted->layout->shape[0]), places);
}

const VastValue *
vast_lower_search (VastTrace *trace, const VastValue *sorted, const VastValue *values,
                   gboolean goes_right)
{
  VastDType dtype = vast_value_promote (sorted, values);
  gint64 count = vast_layout_get_size (values->layout);

  if (sorted->layout->rank != 1)
    vast_trace_fail (trace, VAST_ERROR_VALUE, "it searches a vector, not an array of shape %s",
                     VAST_SHAPE_TEXT (sorted->layout));
  if (vast_dtype_is_complex (dtype))
    vast_trace_fail (trace, VAST_ERROR_TYPE, "complex numbers have no order");
  if (vast_trace_only_infers (trace, values->layout) || sorted->layout->shape[0] == 0)
    return vast_trace_fill (trace, WHOLE (0), VAST_DTYPE_INT64, values->layout);
  if (vast_values_mix_signs (sorted, values))
    return search_across_signs (trace, sorted, values, goes_right);

  const VastValue *places = vast_trace_allocate (trace, VAST_DTYPE_INT64, values->layout);
  gint64 span = vast_trace_choose_span (trace, count, 1);

  vast_trace_binary_search (trace, dtype, vast_divide_up (count, span),
                            (VastBinarySearch){ .places = places,
                                                .sorted = vast_trace_pack (trace, sorted, dtype),
                                                .values = vast_trace_pack (trace, values, dtype),
                                                .length = sorted->layout->shape[0],
                                                .n_values = count,
                                                .span = span,
                                                .goes_right = goes_right });
  return places;
}

#define SORT_OPTIONS                                                             \
  {                                                                              \
    { "axis", VAST_OPTION_INTEGER, TRUE }, { "descending", VAST_OPTION_BOOLEAN } \
  }

/* Gives the sorted elements, and then their indices if @count is 2. */
static void
sort_along (VastTrace *trace, const VastCall *call, const VastValue *x, const VastValue **results,
            gint count)
{
  gint last = x->layout->rank - 1, axis = 0;

  if (!vast_option_get_axis (&call->options[0], trace, last + 1, &axis))
    return;
  results[0] = vast_lower_sort (trace, vast_trace_move_axis (trace, x, axis, last),
                                call->options[1].integer != 0, count > 1 ? &results[1] : NULL);
  for (gint i = 0; axis != last && i < count; i++)
    results[i] = vast_trace_copy (trace, vast_trace_move_axis (trace, results[i], last, axis),
                                  results[i]->dtype);
}

static const VastValue *
lower_sort (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  gint count = call->routine == vast_argsort_routine ? 2 : 1;
  const VastValue *results[2] = { NULL };

  sort_along (trace, call, arrays[0], results, count);
  return results[count - 1];
}

VAST_ROUTINE (sort, lower_sort, 1, .array_names = "x", .options = SORT_OPTIONS);

/**
 * vast_sort:
 * @x: an array
 * @axis: an axis, which may count from the end
 * @descending: whether the greatest comes first
 * @error: return location for an error
 *
 * Sorts along an axis. Equal elements keep their order, and NaN counts as the greatest.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_sort (VastArray *x, gint64 axis, gboolean descending, GError **error)
{
  VastCall call = { vast_sort_routine,
                    { VAST_INTEGER_OPTION (axis), VAST_FLAG_OPTION (descending) } };

  return vast_dispatch (&call, NULL, VAST_ARRAYS (x), error);
}

VAST_ROUTINE (argsort, lower_sort, 1, .array_names = "x", .options = SORT_OPTIONS);

/**
 * vast_argsort:
 * @x: an array
 * @axis: an axis, which may count from the end
 * @descending: whether the greatest comes first
 * @error: return location for an error
 *
 * Gives the positions from which [func@Vast.sort] takes its elements.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_argsort (VastArray *x, gint64 axis, gboolean descending, GError **error)
{
  VastCall call = { vast_argsort_routine,
                    { VAST_INTEGER_OPTION (axis), VAST_FLAG_OPTION (descending) } };

  return vast_dispatch (&call, NULL, VAST_ARRAYS (x), error);
}

static void
lower_sort_with_indices (VastTrace *trace, const VastCall *call, const VastValue *const *arrays,
                         const VastValue **results)
{
  sort_along (trace, call, arrays[0], results, 2);
}

VAST_ROUTINE (sort_with_indices, .lower_several = lower_sort_with_indices, .n_results = 2,
              .n_arrays = 1, .array_names = "x", .options = SORT_OPTIONS);

/**
 * vast_sort_with_indices:
 * @x: an array
 * @axis: an axis, which may count from the end
 * @descending: whether the greatest comes first
 * @indices: (out) (transfer full): what [func@Vast.argsort] gives
 * @error: return location for an error
 *
 * Does the work of [func@Vast.sort] and [func@Vast.argsort] in one sort.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_sort_with_indices (VastArray *x, gint64 axis, gboolean descending, VastArray **indices,
                        GError **error)
{
  VastCall call = { vast_sort_with_indices_routine,
                    { VAST_INTEGER_OPTION (axis), VAST_FLAG_OPTION (descending) } };
  VastArray *results[2] = { NULL };

  g_return_val_if_fail (indices != NULL, NULL);

  vast_dispatch_several (&call, NULL, VAST_ARRAYS (x), results, error);
  *indices = results[1];
  return results[0];
}

static const VastValue *
lower_searchsorted (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  const VastValue *values = arrays[1];

  /* As in NumPy, a number is compared as it is, and not rounded to the dtype of the array first. */
  if (values->is_weak && vast_trace_get_widest_float (trace) == VAST_DTYPE_FLOAT64)
    values = CAST (values, vast_dtype_is_integer (values->dtype)
                                   && vast_value_compare_with_range (values, arrays[0]->dtype) == 0
                               ? vast_value_promote (arrays[0], values)
                               : values->dtype);
  return vast_lower_search (trace, arrays[0], values, call->options[0].integer != 0);
}

VAST_ROUTINE (searchsorted, lower_searchsorted, 2, .array_names = "sorted, values",
              .options = { { "right", VAST_OPTION_BOOLEAN } });

/**
 * vast_searchsorted:
 * @sorted: a vector in rising order
 * @values: an array or a weak scalar
 * @right: whether a value goes after those that equal it
 * @error: return location for an error
 *
 * Finds where each value would be inserted to keep the order.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_searchsorted (VastArray *sorted, VastArray *values, gboolean right, GError **error)
{
  return vast_dispatch (&(VastCall){ vast_searchsorted_routine, { VAST_FLAG_OPTION (right) } },
                        NULL, VAST_ARRAYS (sorted, values), error);
}
