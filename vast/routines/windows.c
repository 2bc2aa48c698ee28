/* Views in which one axis steps along another as well: diagonals and sliding windows. */

#include "vast/routines/routines-private.h"

/* How many of @extent positions remain after the first @skipped. */
static gint64
count_after (gint64 extent, gint64 skipped)
{
  return extent == VAST_UNKNOWN ? VAST_UNKNOWN : MAX (extent - skipped, 0);
}

static const VastValue *
lower_diagonal (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  const VastLayout *source = arrays[0]->layout;
  gint64 offset = MAX (call->options[0].integer, -G_MAXINT64);
  gint row_axis = 0, column_axis = 0;
  VastLayout layout;

  if (!vast_option_get_axis (&call->options[1], trace, source->rank, &row_axis)
      || !vast_option_get_axis (&call->options[2], trace, source->rank, &column_axis))
    return NULL;
  if (row_axis == column_axis)
    return vast_fail_null (&trace->error, VAST_ERROR_VALUE, "it needs two different axes");

  gint64 first_row = MAX (-offset, 0), first_column = MAX (offset, 0);
  /* The least of the two is unknown if either is, as VAST_UNKNOWN is negative. */
  gint64 length = MIN (count_after (source->shape[row_axis], first_row),
                       count_after (source->shape[column_axis], first_column));

  vast_layout_drop_axes (source, VAST_AXIS (row_axis) | VAST_AXIS (column_axis), &layout);
  if (length > 0)
    layout.offset +=
        first_row * source->strides[row_axis] + first_column * source->strides[column_axis];
  vast_layout_append (&layout, length, source->strides[row_axis] + source->strides[column_axis]);
  return vast_trace_view (trace, arrays[0], &layout);
}

VAST_ROUTINE (diagonal, lower_diagonal, 1, .effect = VAST_EFFECT_VIEW, .array_names = "x",
              .options = { { "offset", VAST_OPTION_INTEGER, TRUE },
                           { "axis1", VAST_OPTION_INTEGER, TRUE },
                           { "axis2", VAST_OPTION_INTEGER, TRUE } });

/**
 * vast_diagonal:
 * @x: an array of at least two axes
 * @offset: how many places the diagonal lies above the main one
 * @axis1: the axis of the rows, which may count from the end
 * @axis2: the axis of the columns
 * @error: return location for an error
 *
 * Replaces two axes by a last one that runs along their diagonal.
 *
 * Returns: (transfer full): a view
 */
VastArray *
vast_diagonal (VastArray *x, gint64 offset, gint64 axis1, gint64 axis2, GError **error)
{
  VastCall call = { vast_diagonal_routine,
                    { VAST_INTEGER_OPTION (offset), VAST_INTEGER_OPTION (axis1),
                      VAST_INTEGER_OPTION (axis2) } };

  return vast_dispatch (&call, NULL, VAST_ARRAYS (x), error);
}

static const VastValue *
lower_sliding_windows (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  const VastLayout *source = arrays[0]->layout;
  VastLayout layout = { .offset = source->offset };
  gint64 length = call->options[0].integer;
  gint axis = 0;

  if (!vast_option_get_axis (&call->options[1], trace, source->rank, &axis))
    return NULL;
  if (source->rank == VAST_MAX_RANK)
    return vast_fail_null (&trace->error, VAST_ERROR_VALUE,
                           "an array cannot have more than %d axes", VAST_MAX_RANK);
  if (length < 0 || (source->shape[axis] != VAST_UNKNOWN && length > source->shape[axis]))
    return vast_fail_null (&trace->error, VAST_ERROR_VALUE,
                           "a window of %" G_GINT64_FORMAT " does not fit axis %d of the shape %s",
                           length, axis, VAST_SHAPE_TEXT (source));

  for (gint other = 0; other < source->rank; other++)
    vast_layout_append (&layout, count_after (source->shape[other], other == axis ? length - 1 : 0),
                        source->strides[other]);
  vast_layout_append (&layout, length, source->strides[axis]);
  if (!vast_shape_check (layout.shape, layout.rank, TRUE, vast_trace_get_error (trace)))
    return NULL;
  /* Broadcasting a view to its own shape makes it read-only. */
  return vast_trace_broadcast (trace, vast_trace_view (trace, arrays[0], &layout), &layout);
}

VAST_ROUTINE (sliding_windows, lower_sliding_windows, 1, .effect = VAST_EFFECT_VIEW,
              .array_names = "x",
              .options = { { "length", VAST_OPTION_INTEGER, TRUE },
                           { "axis", VAST_OPTION_INTEGER, TRUE } });

/**
 * vast_sliding_windows:
 * @x: an array
 * @length: the number of elements in a window
 * @axis: the axis along which the window slides, which may count from the end
 * @error: return location for an error
 *
 * Gives each run of @length neighbours along an axis. The windows form a new last axis.
 *
 * Returns: (transfer full): a read-only view
 */
VastArray *
vast_sliding_windows (VastArray *x, gint64 length, gint64 axis, GError **error)
{
  VastCall call = { vast_sliding_windows_routine,
                    { VAST_INTEGER_OPTION (length), VAST_INTEGER_OPTION (axis) } };

  return vast_dispatch (&call, NULL, VAST_ARRAYS (x), error);
}
