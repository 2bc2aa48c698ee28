/* Reductions of values. */

#include "vast/ir/arranging-private.h"
#include "vast/ir/complex-private.h"
#include "vast/ir/formula-private.h"

/* A kernel has no pairs of accumulators, so the last axis is halved until one element is left. */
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
reduce_complex (VastTrace *trace, VastPrimitive primitive, const VastValue *value, guint64 axes)
{
  VastLayout kept = *value->layout;

  if (primitive == VAST_PRIMITIVE_ADD)
    return vast_trace_pair (
        trace, vast_trace_reduce (trace, primitive, vast_trace_part (trace, value, FALSE), axes),
        vast_trace_reduce (trace, primitive, vast_trace_part (trace, value, TRUE), axes));
  if (primitive != VAST_PRIMITIVE_MULTIPLY)
    vast_trace_fail (trace, VAST_ERROR_TYPE, "complex numbers have no order");
  for (gint axis = 0; axis < kept.rank; axis++)
    kept.shape[axis] = axes >> axis & 1 ? 1 : kept.shape[axis];
  if (vast_trace_only_infers (trace, value->layout))
    return vast_trace_fill (trace, WHOLE (1), value->dtype, &kept);
  return vast_trace_reshape (trace,
                             multiply_along (trace, vast_trace_join_axes (trace, value, axes)),
                             kept.shape, kept.rank);
}

const VastValue *
vast_trace_reduce (VastTrace *self, VastPrimitive primitive, const VastValue *value, guint64 axes)
{
  if (vast_dtype_is_complex (value->dtype))
    return reduce_complex (self, primitive, value, axes);

  const VastLayout *layout = value->layout;
  VastLayout operand = { .offset = layout->offset };
  VastLayout kept = *layout;

  for (gint axis = 0; axis < layout->rank; axis++)
    if (axes >> axis & 1)
      kept.shape[axis] = 1;
    else
      vast_layout_append (&operand, layout->shape[axis], layout->strides[axis]);

  const VastValue *result = vast_trace_allocate (self, value->dtype, &operand);

  for (gint axis = 0; axis < layout->rank; axis++)
    if (kept.shape[axis] != layout->shape[axis])
      vast_layout_append (&operand, layout->shape[axis], layout->strides[axis]);

  /* A sum starts from 0, which makes -0 positive. */
  if (operand.rank == result->layout->rank && primitive == VAST_PRIMITIVE_ADD)
    return VAST_BINARY (self, ADD, value, vast_trace_scalar (self, VAST_INTEGER (0)));
  if (operand.rank == result->layout->rank)
    return vast_trace_copy (self, value, value->dtype);
  if (vast_layout_get_size (layout) == 0)
    return vast_trace_fill (
        self, vast_trace_scalar (self, vast_primitive_get_identity (primitive, value->dtype)),
        value->dtype, &kept);

  VastStatement statement = {
    .kind = VAST_STATEMENT_REDUCE,
    .primitive = primitive,
    .n_operands = 1,
    .operands = { vast_value_as_operand (vast_trace_view (self, value, &operand)) },
  };
  VastLayout dense;

  vast_trace_add_statement (self, statement, result);
  vast_layout_init (&dense, kept.shape, kept.rank);
  return vast_trace_view (self, result, &dense);
}
