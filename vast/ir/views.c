/* Views of values, which add no statements. */

#include "vast/ir/arranging-private.h"

/* Leaves room for the sum of a few positions. */
#define NARROW_LIMIT (G_MAXINT32 / 8)

const VastValue *
vast_trace_slice (VastTrace *self, const VastValue *value, gint axis, gint64 start, gint64 length)
{
  VastLayout layout = *value->layout;

  layout.offset += length > 0 ? start * layout.strides[axis] : 0;
  layout.shape[axis] = length;
  return vast_trace_view (self, value, &layout);
}

const VastValue *
vast_trace_move_axis (VastTrace *self, const VastValue *value, gint from, gint to)
{
  const VastLayout *source = value->layout;
  VastLayout layout = { .offset = source->offset };

  for (gint next = 0; self->error == NULL && layout.rank < source->rank;)
    {
      next += next == from;

      gint axis = layout.rank == to ? from : next++;

      vast_layout_append (&layout, source->shape[axis], source->strides[axis]);
    }
  return vast_trace_view (self, value, &layout);
}

const VastValue *
vast_trace_reverse (VastTrace *self, const VastValue *value)
{
  VastLayout layout = *value->layout;

  for (gint axis = 0; axis < layout.rank; axis++)
    {
      layout.offset += MAX (layout.shape[axis] - 1, 0) * layout.strides[axis];
      layout.strides[axis] = -layout.strides[axis];
    }
  return vast_trace_view (self, value, &layout);
}

const VastValue *
vast_trace_expand (VastTrace *self, const VastValue *value, gint axis)
{
  VastLayout layout = *value->layout;

  if (layout.rank == VAST_MAX_RANK)
    {
      vast_trace_fail (self, VAST_ERROR_VALUE, "an array cannot have more than %d axes",
                       VAST_MAX_RANK);
      return value;
    }
  vast_layout_append (&layout, 1, 0);
  return vast_trace_move_axis (self, vast_trace_view (self, value, &layout), layout.rank - 1, axis);
}

const VastValue *
vast_trace_drop_axes (VastTrace *self, const VastValue *value, guint64 axes)
{
  VastLayout layout;

  vast_layout_drop_axes (value->layout, axes, &layout);
  return vast_trace_view (self, value, &layout);
}

const VastValue *
vast_trace_drop_leading_axes (VastTrace *trace, const VastValue *value, gint rank)
{
  const VastLayout *layout = value->layout;
  VastLayout shorter = { .offset = layout->offset };

  for (gint axis = 0; axis < layout->rank; axis++)
    if (shorter.rank > 0 || layout->rank - axis <= rank || ABS (layout->shape[axis]) != 1)
      vast_layout_append (&shorter, layout->shape[axis], layout->strides[axis]);
  return shorter.rank < layout->rank ? vast_trace_view (trace, value, &shorter) : value;
}

/* The positions have the whole shape, so that what is computed from them is never worth storing. */
const VastValue *
vast_trace_positions (VastTrace *self, const VastLayout *shape, gint axis, gint64 first)
{
  VastLayout layout = *shape;

  layout.offset = first;
  for (gint other = 0; other < layout.rank; other++)
    layout.strides[other] = other == axis;
  return vast_trace_counter (
      self,
      MAX (layout.shape[axis], ABS (first)) < NARROW_LIMIT ? VAST_DTYPE_INT32 : VAST_DTYPE_INT64,
      &layout);
}
