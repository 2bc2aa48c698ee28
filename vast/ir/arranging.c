#include "vast/ir/arranging-private.h"
#include "vast/ir/complex-private.h"
#include "vast/ir/formula-private.h"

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
vast_trace_reshape (VastTrace *self, const VastValue *value, const gint64 *shape, gint rank)
{
  VastLayout dense, view;

  if (self->error != NULL)
    return value;
  vast_layout_init (&dense, shape, rank);
  if (vast_layout_reshape (value->layout, &dense, &view))
    return vast_trace_view (self, value, &view);
  return vast_trace_view (self, vast_trace_copy (self, value, value->dtype), &dense);
}

const VastValue *
vast_trace_flatten (VastTrace *self, const VastValue *value)
{
  return vast_trace_reshape (self, value, (gint64[]){ vast_layout_get_size (value->layout) }, 1);
}

const VastValue *
vast_trace_pack (VastTrace *self, const VastValue *value, VastDType dtype)
{
  value = vast_trace_cast (self, value, dtype);
  return vast_trace_materialize (self, vast_layout_is_contiguous (value->layout)
                                           ? value
                                           : vast_trace_copy (self, value, dtype));
}

const VastValue *
vast_trace_join_axes (VastTrace *self, const VastValue *value, guint64 axes)
{
  const VastLayout *source = value->layout;
  VastLayout moved, shape;
  gint64 length = 1;

  vast_layout_drop_axes (source, axes, &moved);
  shape = moved;
  for (gint axis = 0; axis < source->rank; axis++)
    if (axes >> axis & 1)
      {
        vast_layout_append (&moved, source->shape[axis], source->strides[axis]);
        length = vast_extents_multiply (length, source->shape[axis]);
      }
  if (moved.rank == shape.rank)
    return vast_trace_expand (self, value, source->rank);
  vast_layout_append (&shape, length, 1);
  return vast_trace_reshape (self, vast_trace_view (self, value, &moved), shape.shape, shape.rank);
}

gboolean
vast_trace_check_shape (VastTrace *self, VastLayout *shape)
{
  if (self->error != NULL
      || !vast_shape_check (shape->shape, shape->rank, self->device == NULL, &self->error))
    return FALSE;
  vast_layout_init (shape, shape->shape, shape->rank);
  return TRUE;
}

/* They have the whole shape, so that what is computed from them is never worth storing. */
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

void
vast_picks_init (VastPick *picks, gint rank)
{
  for (gint axis = 0; axis < rank; axis++)
    picks[axis] = (VastPick){ NULL, axis };
}

/* Fills in the part of the addresses that is linear, and gives the rest, or NULL if there is none. */
static const VastValue *
split_addresses (VastTrace *trace, const VastLayout *source, const VastPick *picks, VastDType dtype,
                 VastLayout *base)
{
  const VastValue *offsets = NULL;

  base->offset = source->offset;
  memset (base->strides, 0, sizeof base->strides);
  for (gint axis = 0; axis < source->rank; axis++)
    if (picks[axis].index != NULL && source->shape[axis] > 1)
      {
        const VastValue *term = CAST (picks[axis].index, dtype);

        term = source->strides[axis] != 1 ? TIMES (term, WHOLE (source->strides[axis])) : term;
        offsets = offsets != NULL ? PLUS (offsets, term) : term;
      }
    else if (picks[axis].index == NULL && source->shape[axis] > 1)
      base->strides[picks[axis].axis] = source->strides[axis];
  return offsets;
}

const VastValue *
vast_trace_pick (VastTrace *trace, const VastValue *source, const VastLayout *shape,
                 const VastPick *picks)
{
  VastLayout base = *shape;
  gint64 lowest, highest;

  if (vast_trace_only_infers (trace, shape))
    return vast_trace_allocate (trace, source->dtype, shape);
  if (vast_dtype_is_complex (source->dtype))
    return vast_trace_pair (
        trace, vast_trace_pick (trace, vast_trace_part (trace, source, FALSE), shape, picks),
        vast_trace_pick (trace, vast_trace_part (trace, source, TRUE), shape, picks));

  source = vast_trace_materialize (trace, source);
  vast_layout_get_bounds (source->layout, &lowest, &highest);

  const VastValue *offsets =
      split_addresses (trace, source->layout, picks,
                       highest - lowest < G_MAXINT32 ? VAST_DTYPE_INT32 : VAST_DTYPE_INT64, &base);

  return offsets != NULL
             ? vast_trace_gather (trace, source, &base, offsets)
             : vast_trace_copy (trace, vast_trace_view (trace, source, &base), source->dtype);
}

const VastValue *
vast_trace_locate (VastTrace *trace, const VastValue *source, const VastLayout *shape,
                   const VastPick *picks)
{
  VastLayout base = *shape;
  const VastValue *offsets =
      split_addresses (trace, source->layout, picks, VAST_DTYPE_INT64, &base);

  base.offset = 0;
  return PLUS (vast_trace_counter (trace, VAST_DTYPE_INT64, &base),
               offsets != NULL ? offsets : WHOLE (0));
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
