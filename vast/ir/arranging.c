/* Reshapes, which may copy, and loads at indices. */

#include "vast/ir/arranging-private.h"
#include "vast/ir/complex-private.h"
#include "vast/ir/formula-private.h"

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

  gint64 lowest, highest;

  base.offset = 0;
  vast_layout_get_bounds (&base, &lowest, &highest);
  if (offsets != NULL && lowest == highest)
    return vast_trace_broadcast (trace, offsets, shape);
  return PLUS (vast_trace_counter (trace, VAST_DTYPE_INT64, &base),
               offsets != NULL ? offsets : WHOLE (0));
}
