/* The statements of a trace, which know only real numbers. Complex numbers are built on these functions, and
 * values.c chooses between the two. */

#pragma once

#include "vast/ir/trace-private.h"

/* Each does what the function without _real does. The cast also takes a scalar to or from a complex dtype. */
const VastValue *vast_trace_fill_real (VastTrace *self, const VastValue *value, VastDType dtype,
                                       const VastLayout *shape);
const VastValue *vast_trace_cast_real (VastTrace *self, const VastValue *value, VastDType dtype);
const VastValue *vast_trace_apply_real (VastTrace *self, VastPrimitive primitive,
                                        const VastValue *a, const VastValue *b, const VastValue *c);
void vast_trace_write_real (VastTrace *self, const VastValue *target, const VastValue *value);

/* It leaves out a statement whose result is empty. */
void vast_trace_add_statement (VastTrace *self, VastStatement statement, const VastValue *result);

static inline VastOperand
vast_value_as_operand (const VastValue *value)
{
  return (VastOperand){ *value->variable, value->layout };
}
