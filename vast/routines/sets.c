/* Results whose size depends on values. Each waits for that size, so none can be recorded. */

#include "vast/routines/routines-private.h"

/* Marks each element of a sorted vector that differs from the one before. */
static VastArray *
mark_firsts (VastArray *sorted, GError **error)
{
  g_autoptr (VastArray) is_first = vast_ones_like (sorted, VAST_DTYPE_BOOL, error);
  g_autoptr (VastArray) rest = vast_array_index (is_first, "1:", error);
  g_autoptr (VastArray) later = vast_array_index (sorted, "1:", error);
  g_autoptr (VastArray) earlier = vast_array_index (sorted, ":-1", error);
  g_autoptr (VastArray) differs = vast_not_equal (later, earlier, error);

  return vast_array_assign (rest, differs, error) ? g_steal_pointer (&is_first) : NULL;
}

/* For each element of @x, the number of its run among the sorted ones. */
static VastArray *
number_runs (VastArray *x, VastArray *is_first, VastArray *order, GError **error)
{
  g_autoptr (VastArray) one = vast_array_new_int (1);
  g_autoptr (VastArray) runs = vast_cumulative_sum (is_first, 0, VAST_DTYPE_INT64, FALSE, error);
  g_autoptr (VastArray) numbers = vast_empty_like (runs, VAST_DTYPE_INVALID, error);

  vast_array_update (runs, "subtract", one, error);
  if (!vast_array_assign_at (numbers, "*", &order, 1, runs, error))
    return NULL;
  return vast_reshape (numbers, x->layout.shape, x->layout.rank, VAST_COPY_IF_NEEDED, error);
}

/* Gives @array to the caller if it was asked for. */
static void
hand_over (VastArray **place, VastArray *array)
{
  if (place != NULL)
    *place = g_object_ref (array);
}

/**
 * vast_unique_all:
 * @x: an array
 * @indices: (out) (optional) (transfer full): where each first occurs, counted in row-major order
 * @inverse: (out) (optional) (transfer full): for each element of @x, its place in the result
 * @counts: (out) (optional) (transfer full): how often each occurs
 * @error: return location for an error
 *
 * Finds the distinct elements. Each NaN is distinct, and the two zeros are not.
 *
 * Returns: (transfer full): the distinct elements, sorted
 */
VastArray *
vast_unique_all (VastArray *x, VastArray **indices, VastArray **inverse, VastArray **counts,
                 GError **error)
{
  if (!vast_check_eager ("unique", error))
    return NULL;

  g_autoptr (VastArray) flat = vast_reshape (x, (gint64[]){ -1 }, 1, VAST_COPY_IF_NEEDED, error);
  g_autoptr (VastArray) order = NULL;
  g_autoptr (VastArray) sorted = indices != NULL || inverse != NULL
                                     ? vast_sort_with_indices (flat, 0, FALSE, &order, error)
                                     : vast_sort (flat, 0, FALSE, error);
  g_autoptr (VastArray) is_first = mark_firsts (sorted, error);
  g_autoptr (VastArray) starts = is_first != NULL ? vast_find_positions (is_first, error) : NULL;

  if (starts == NULL)
    return NULL;

  g_autoptr (VastArray) end = vast_array_new_int (vast_array_get_size (x));
  g_autoptr (VastArray) values = vast_take (sorted, starts, 0, error);
  g_autoptr (VastArray) firsts =
      indices != NULL ? vast_take (order, starts, 0, error) : g_object_ref (end);
  g_autoptr (VastArray) numbers =
      inverse != NULL ? number_runs (x, is_first, order, error) : g_object_ref (end);
  g_autoptr (VastArray) lengths =
      counts != NULL ? vast_diff (starts, 0, 1, NULL, end, error) : g_object_ref (end);

  if (values == NULL || firsts == NULL || numbers == NULL || lengths == NULL)
    return NULL;
  hand_over (indices, firsts);
  hand_over (inverse, numbers);
  hand_over (counts, lengths);
  return g_steal_pointer (&values);
}

/**
 * vast_unique_values:
 * @x: an array
 * @error: return location for an error
 *
 * Like [func@Vast.unique_all], for the elements alone.
 *
 * Returns: (transfer full): the distinct elements, sorted
 */
VastArray *
vast_unique_values (VastArray *x, GError **error)
{
  return vast_unique_all (x, NULL, NULL, NULL, error);
}

/**
 * vast_unique_counts:
 * @x: an array
 * @counts: (out) (optional) (transfer full): how often each occurs
 * @error: return location for an error
 *
 * Like [func@Vast.unique_all], with only the counts.
 *
 * Returns: (transfer full): the distinct elements, sorted
 */
VastArray *
vast_unique_counts (VastArray *x, VastArray **counts, GError **error)
{
  return vast_unique_all (x, NULL, NULL, counts, error);
}

/**
 * vast_unique_inverse:
 * @x: an array
 * @inverse: (out) (optional) (transfer full): for each element of @x, its place in the result
 * @error: return location for an error
 *
 * Like [func@Vast.unique_all], with only the inverse.
 *
 * Returns: (transfer full): the distinct elements, sorted
 */
VastArray *
vast_unique_inverse (VastArray *x, VastArray **inverse, GError **error)
{
  return vast_unique_all (x, NULL, inverse, NULL, error);
}

/**
 * vast_repeat_each:
 * @x: an array
 * @counts: integers: one for each position along the axis, or one for all
 * @axis: an axis, which may count from the end
 * @error: return location for an error
 *
 * Like [func@Vast.repeat], with a count for each element.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_repeat_each (VastArray *x, VastArray *counts, gint64 axis, GError **error)
{
  gint64 least = 0, least_end = 0, total = 0;
  gint own = 0;

  if (!vast_check_eager ("repeat", error) || !vast_array_check (x, error)
      || !vast_array_check (counts, error)
      || !vast_axis_resolve (axis, x->layout.rank, &own, error))
    return NULL;
  if (!vast_dtype_is_integer (counts->dtype))
    return vast_fail_null (error, VAST_ERROR_TYPE, "repeat: the counts are %s, not integers",
                           vast_dtype_get_name (counts->dtype));

  g_autoptr (VastArray) each = vast_broadcast_to (counts, &x->layout.shape[own], 1, error);

  if (each == NULL || x->layout.shape[own] == 0)
    return each != NULL ? vast_repeat (x, 0, axis, error) : NULL;

  g_autoptr (VastArray) lowest = vast_min (each, error);
  g_autoptr (VastArray) ends = vast_cumulative_sum (each, 0, VAST_DTYPE_INT64, FALSE, error);
  g_autoptr (VastArray) lowest_end = vast_min (ends, error);

  if (lowest_end == NULL || !vast_array_to_int (lowest, &least, error)
      || !vast_array_to_int (lowest_end, &least_end, error)
      || !vast_read_last (ends, &total, error))
    return NULL;
  if (least < 0)
    return vast_fail_null (error, VAST_ERROR_VALUE, "repeat: a count cannot be negative");
  if (least_end < 0)
    return vast_fail_null (error, VAST_ERROR_VALUE, "repeat: the counts add up to 2⁶³ or more");

  g_autoptr (VastArray) zero = vast_array_new_int (0);
  g_autoptr (VastArray) one = vast_array_new_int (1);
  g_autoptr (VastArray) stop = vast_array_new_int (total);
  g_autoptr (VastArray) positions =
      vast_arange (vast_array_get_device (ends), VAST_DTYPE_INT64, zero, stop, one, error);
  g_autoptr (VastArray) sources = vast_searchsorted (ends, positions, TRUE, error);

  return vast_take (x, sources, axis, error);
}
