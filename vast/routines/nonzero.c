/* The positions that a mask marks. The host waits for their number, so no graph can record this. */

#include "vast/ir/procedures-private.h"
#include "vast/routines/routines-private.h"
#include "vast/runtime/calls/small-calls-private.h"

#define GPU_SPAN 64

/* The first call counts the marks of a mask, as a running total for each span. The second call gets those
 * totals and the whole count, and lists the positions of the marks. */
static const VastValue *
lower_compaction (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  gint64 length = vast_layout_get_size (arrays[0]->layout),
         span = vast_trace_choose_span (trace, length, GPU_SPAN);
  gint64 n_spans = length > 0 ? vast_divide_up (length, span) : 1, count = call->options[0].integer;
  gboolean lists = arrays[1] != NULL;
  const VastValue *results = vast_trace_allocate (
      trace, VAST_DTYPE_INT64, &(VastLayout){ 1, 0, { lists ? count : n_spans } });

  vast_trace_compaction (
      trace, VAST_DTYPE_BOOL, lists && count == 0 ? 0 : n_spans,
      (VastCompaction){ .results = results,
                        .mask = vast_trace_pack (trace, arrays[0], VAST_DTYPE_BOOL),
                        .totals = lists ? arrays[1] : results,
                        .length = length,
                        .span = span,
                        .lists = lists,
                        .room = count });
  return lists ? results : vast_lower_scan (trace, VAST_PRIMITIVE_ADD, results, 0);
}

static const VastRoutine compaction = { "nonzero", lower_compaction, 2, .n_optional = 1,
                                        .options = { { "count", VAST_OPTION_INTEGER } } };

gboolean
vast_read_last (VastArray *vector, gint64 *value, GError **error)
{
  g_autoptr (VastArray) last = vast_array_index (vector, "-1", error);

  return last != NULL && vast_array_to_int (last, value, error);
}

static VastArray *
count_and_list (VastArray *x, GError **error)
{
  g_autoptr (VastArray) totals =
      vast_dispatch (&(VastCall){ .routine = &compaction }, NULL, VAST_ARRAYS (x), error);
  gint64 count = 0;

  if (totals == NULL || !vast_read_last (totals, &count, error))
    return NULL;
  return vast_dispatch (&(VastCall){ &compaction, { VAST_INTEGER_OPTION (count) } }, NULL,
                        VAST_ARRAYS (x, totals), error);
}

VastArray *
vast_find_positions (VastArray *x, GError **error)
{
  if (x->kind == VAST_ARRAY_CONCRETE && !vast_array_check_concrete (x, error))
    return NULL;

  VastArray *positions = vast_find_small_positions (x);

  return positions != NULL ? positions : count_and_list (x, error);
}

/**
 * vast_nonzero:
 * @x: an array of rank 1 or more
 * @error: return location for an error
 *
 * Finds the elements that are not 0, in row-major order.
 *
 * Returns: (array zero-terminated=1) (transfer full): their positions along each axis
 */
VastArray **
vast_nonzero (VastArray *x, GError **error)
{
  if (!vast_check_eager ("nonzero", error) || !vast_array_check (x, error))
    return NULL;
  if (x->layout.rank == 0)
    return vast_fail_null (error, VAST_ERROR_VALUE, "nonzero: an array of rank 0 has no positions");

  g_autoptr (VastArray) rest = vast_find_positions (x, error);
  GPtrArray *positions = vast_arrays_new ();

  for (gint axis = x->layout.rank - 1; axis > 0; axis--)
    {
      g_autoptr (VastArray) flat = g_steal_pointer (&rest);
      g_autoptr (VastArray) extent = vast_array_new_int (x->layout.shape[axis]);

      g_ptr_array_insert (positions, 0, vast_remainder (flat, extent, error));
      rest = vast_floor_divide (flat, extent, error);
    }
  g_ptr_array_insert (positions, 0, g_steal_pointer (&rest));
  return vast_arrays_finish (positions);
}
