/* Which set or which bin an element belongs to. */

#include "vast/ir/formula-private.h"
#include "vast/routines/routines-private.h"

/* With a set of up to this size, comparing with each member costs less than a search, and it fuses. */
#define MAX_COMPARED 16

/* Compares integers exactly, whatever their dtypes. */
static const VastValue *
are_equal (VastTrace *trace, const VastValue *a, const VastValue *b)
{
  return vast_lower_primitive (trace, VAST_PRIMITIVE_EQUAL,
                               (const VastValue *[VAST_MAX_ARITY]){ a, b });
}

static const VastValue *
compare_with_each (VastTrace *trace, const VastValue *x, const VastValue *members)
{
  gint rank = x->layout->rank;
  const VastValue *matches = are_equal (trace, vast_trace_expand (trace, x, rank), members);

  return vast_trace_drop_axes (
      trace, vast_trace_reduce (trace, VAST_REDUCER_MAXIMUM, matches, VAST_AXIS (rank)),
      VAST_AXIS (rank));
}

static const VastValue *
look_up (VastTrace *trace, const VastValue *x, const VastValue *members)
{
  const VastValue *sorted = vast_lower_sort (trace, members, FALSE, NULL);
  const VastValue *places = OF2 (MINIMUM, vast_lower_search (trace, sorted, x, FALSE),
                                 WHOLE (members->layout->shape[0] - 1));

  return are_equal (trace, x, vast_trace_pick (trace, sorted, x->layout, &(VastPick){ places }));
}

static const VastValue *
lower_isin (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  const VastValue *x = arrays[0], *members = arrays[1], *found;
  gint64 count = vast_layout_get_size (members->layout);

  if (vast_trace_only_infers (trace, x->layout) || count == 0)
    found = vast_trace_fill (trace, WHOLE (0), VAST_DTYPE_BOOL, x->layout);
  else if (members->layout->rank == 0)
    found = are_equal (trace, x, members);
  else if (x->is_weak)
    found = vast_trace_drop_axes (
        trace,
        vast_trace_reduce (trace, VAST_REDUCER_MAXIMUM, are_equal (trace, x, members), G_MAXUINT64),
        G_MAXUINT64);
  else if (count <= MAX_COMPARED || vast_layout_get_size (x->layout) <= MAX_COMPARED
           || vast_dtype_is_complex (vast_value_promote (x, members)))
    found = compare_with_each (trace, x, vast_trace_flatten (trace, members));
  else
    found = look_up (trace, x, vast_trace_flatten (trace, members));
  return call->options[0].integer ? OF (LOGICAL_NOT, found) : found;
}

VAST_ROUTINE (isin, lower_isin, 2, .array_names = "x, members", .gives_arrays = TRUE,
              .options = { { "invert", VAST_OPTION_BOOLEAN } });

/**
 * vast_isin:
 * @x: an array or a weak scalar
 * @members: an array of any shape, or a weak scalar
 * @invert: whether to give the opposite
 * @error: return location for an error
 *
 * Checks for each element whether it equals one of @members. NaN equals none.
 *
 * Returns: (transfer full): a new array of bools, with the shape of @x
 */
VastArray *
vast_isin (VastArray *x, VastArray *members, gboolean invert, GError **error)
{
  return vast_dispatch (&(VastCall){ vast_isin_routine, { VAST_FLAG_OPTION (invert) } }, NULL,
                        VAST_ARRAYS (x, members), error);
}

static const VastValue *
lower_digitize (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  const VastValue *x = arrays[0], *bins = arrays[1];
  gboolean goes_right = !call->options[0].integer;

  if (bins->layout->rank != 1)
    return vast_fail_null (&trace->error, VAST_ERROR_VALUE,
                           "the bins are a vector, not an array of shape %s",
                           VAST_SHAPE_TEXT (bins->layout));
  if (bins->layout->shape[0] < 2)
    return vast_lower_search (trace, bins, x, goes_right);

  gint64 length = bins->layout->shape[0];
  const VastValue *falls =
      vast_trace_drop_axes (trace,
                            BELOW (vast_trace_slice (trace, bins, 0, length - 1, 1),
                                   vast_trace_slice (trace, bins, 0, 0, 1)),
                            1);
  const VastValue *rising = WHERE (falls, vast_trace_reverse (trace, bins), bins);
  const VastValue *steps_down = BELOW (vast_trace_slice (trace, rising, 0, 1, length - 1),
                                       vast_trace_slice (trace, rising, 0, 0, length - 1));

  vast_trace_require (trace, OF (LOGICAL_NOT, steps_down), VAST_ERROR_VALUE,
                      "the bins must rise or fall throughout");

  const VastValue *places = vast_lower_search (trace, rising, x, goes_right);

  return WHERE (falls, MINUS (WHOLE (length), places), places);
}

VAST_ROUTINE (digitize, lower_digitize, 2, .array_names = "x, bins",
              .options = { { "right", VAST_OPTION_BOOLEAN } });

/**
 * vast_digitize:
 * @x: an array
 * @bins: a vector of edges that rise throughout, or fall
 * @right: whether a bin includes its greater edge, and not its lesser one
 * @error: return location for an error
 *
 * Numbers the bin of each element, from 0 for what lies before the first edge. It waits, to check
 * the edges.
 *
 * Returns: (transfer full): a new array of int64
 */
VastArray *
vast_digitize (VastArray *x, VastArray *bins, gboolean right, GError **error)
{
  return vast_dispatch (&(VastCall){ vast_digitize_routine, { VAST_FLAG_OPTION (right) } }, NULL,
                        VAST_ARRAYS (x, bins), error);
}
