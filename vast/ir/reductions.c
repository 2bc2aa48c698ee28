/* Reductions of values. */

#include "vast/ir/arranging-private.h"
#include "vast/ir/complex-private.h"
#include "vast/ir/formula-private.h"

/* No reducer has a complex accumulator, so the last axis is halved until one element is left. */
static const VastValue *
multiply_along (VastTrace *trace, const VastValue *factors)
{
  gint axis = factors->layout->rank - 1;
  const VastValue *odd = NULL;

  for (gint64 length = factors->layout->shape[axis]; length > 0; length /= 2)
    {
      if (length % 2 != 0)
        {
          const VastValue *last = vast_trace_slice (trace, factors, axis, length - 1, 1);

          odd = odd != NULL ? TIMES (odd, last) : last;
        }
      factors = TIMES (vast_trace_slice (trace, factors, axis, 0, length / 2),
                       vast_trace_slice (trace, factors, axis, length / 2, length / 2));
    }
  return vast_trace_copy (trace, odd, factors->dtype);
}

static const VastValue *
reduce_complex (VastTrace *trace, VastReducer reducer, const VastValue *value, guint64 axes)
{
  VastLayout kept = *value->layout;

  if (reducer == VAST_REDUCER_ADD)
    return vast_trace_pair (
        trace, vast_trace_reduce (trace, reducer, vast_trace_part (trace, value, FALSE), axes),
        vast_trace_reduce (trace, reducer, vast_trace_part (trace, value, TRUE), axes));
  if (reducer != VAST_REDUCER_MULTIPLY)
    vast_trace_fail (trace, VAST_ERROR_TYPE, "complex numbers have no order");
  for (gint axis = 0; axis < kept.rank; axis++)
    kept.shape[axis] = axes >> axis & 1 ? 1 : kept.shape[axis];
  if (vast_trace_only_infers (trace, value->layout))
    return vast_trace_fill (trace, WHOLE (1), value->dtype, &kept);
  return vast_trace_reshape (trace,
                             multiply_along (trace, vast_trace_join_axes (trace, value, axes)),
                             kept.shape, kept.rank);
}

/* The axes of a result, and then those that are reduced and have several elements. */
static VastLayout
order_operand (const VastLayout *layout, guint64 axes)
{
  VastLayout operand;

  vast_layout_drop_axes (layout, axes, &operand);
  for (gint axis = 0; axis < layout->rank; axis++)
    if ((axes >> axis & 1) && layout->shape[axis] != 1)
      vast_layout_append (&operand, layout->shape[axis], layout->strides[axis]);
  return operand;
}

/* Numbers the elements of each result in row-major order. A position has the size of its value, so @value is widened
 * until that is enough. */
static const VastValue *
count_positions (VastTrace *self, const VastValue **value, guint64 axes)
{
  VastLayout positions = *(*value)->layout;
  VastDType dtype = (*value)->dtype;
  gint64 count = 1;

  positions.offset = 0;
  for (gint axis = positions.rank - 1; axis >= 0; axis--)
    {
      positions.strides[axis] = axes >> axis & 1 ? count : 0;
      count *= axes >> axis & 1 ? positions.shape[axis] : 1;
    }

  gsize size =
      MAX (vast_dtype_get_size (dtype), count <= G_MAXINT32 ? sizeof (gint32) : sizeof (gint64));

  if (size > vast_dtype_get_size (dtype))
    *value =
        vast_trace_cast (self, *value,
                         vast_dtype_is_float (dtype) ? VAST_DTYPE_FLOAT64
                                                     : vast_dtype_find (VAST_KIND_SIGNED, size));
  return vast_trace_counter (self, vast_dtype_find (VAST_KIND_SIGNED, size), &positions);
}

const VastValue *
vast_trace_reduce (VastTrace *self, VastReducer reducer, const VastValue *value, guint64 axes)
{
  /* The gradient of a tree of products is right also where a factor is 0. */
  if (vast_dtype_is_complex (value->dtype)
      || (self->journal != NULL && reducer == VAST_REDUCER_MULTIPLY
          && vast_dtype_is_float (value->dtype)))
    return reduce_complex (self, reducer, value, axes);

  gint last = vast_reducer_get_info (reducer)->state == VAST_STATE_POSITION;
  const VastValue *terms[VAST_MAX_STATE] = { value };
  VastStatement statement = { VAST_STATEMENT_REDUCE, VAST_PRIMITIVE_ADD, reducer,
                              .n_operands = last + 1 };
  VastLayout shape, kept = *value->layout;

  if (last > 0)
    terms[last] = count_positions (self, &terms[0], axes);
  vast_layout_drop_axes (value->layout, axes, &shape);
  for (gint axis = 0; axis < kept.rank; axis++)
    kept.shape[axis] = axes >> axis & 1 ? 1 : kept.shape[axis];

  VastDType dtype = terms[last]->dtype;
  const VastValue *identity =
      vast_trace_scalar (self, vast_reducer_get_identity (reducer, last, dtype));

  /* A sum of one term starts from 0, which makes -0 positive. */
  if (order_operand (value->layout, axes).rank == shape.rank)
    return reducer == VAST_REDUCER_ADD ? VAST_BINARY (self, ADD, value, identity)
                                       : vast_trace_copy (self, terms[last], dtype);
  if (vast_layout_get_size (value->layout) == 0)
    return vast_trace_fill (self, identity, dtype, &kept);

  const VastValue *result = vast_trace_allocate (self, dtype, &shape);

  for (gint i = 0; i <= last; i++)
    {
      VastLayout operand = order_operand (terms[i]->layout, axes);

      statement.operands[i] = vast_value_as_operand (vast_trace_view (self, terms[i], &operand));
    }
  vast_trace_add_statement (self, statement, result);
  vast_layout_init (&shape, kept.shape, kept.rank);
  return vast_trace_view (self, result, &shape);
}
