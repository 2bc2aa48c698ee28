/* Computing with values of any dtype: each function passes them on as real or as complex numbers. */

#include "vast/ir/complex-private.h"
#include "vast/ir/journal-private.h"

const VastValue *
vast_trace_fill (VastTrace *self, const VastValue *value, VastDType dtype, const VastLayout *shape)
{
  if (self->error == NULL
      && (vast_dtype_is_complex (value->dtype) || vast_dtype_is_complex (dtype)))
    return vast_trace_fill_complex (self, value, dtype, shape);
  return vast_trace_fill_real (self, value, dtype, shape);
}

const VastValue *
vast_trace_copy (VastTrace *self, const VastValue *value, VastDType dtype)
{
  return vast_trace_fill (self, value, dtype, value->layout);
}

const VastValue *
vast_trace_cast (VastTrace *self, const VastValue *value, VastDType dtype)
{
  if ((*value->variable)->kind == VAST_STORAGE_SCALAR)
    return vast_trace_cast_real (self, value, dtype);
  return value->dtype == dtype ? value : vast_trace_copy (self, value, dtype);
}

const VastValue *
vast_trace_apply (VastTrace *self, VastPrimitive primitive, const VastValue *a, const VastValue *b,
                  const VastValue *c)
{
  VastTypeRule rule = vast_primitive_get_info (primitive)->rule;
  const VastValue *operands[VAST_MAX_ARITY] = { a, b, c };
  gint first = rule == VAST_RULE_SELECT;

  if (self->error != NULL)
    return a;

  VastDType dtype = rule == VAST_RULE_LOGICAL
                        ? VAST_DTYPE_BOOL
                        : vast_value_promote (operands[first], operands[first + 1]);

  for (gint i = 0; i < VAST_MAX_ARITY && operands[i] != NULL; i++)
    if (vast_dtype_is_complex (dtype) || vast_dtype_is_complex (operands[i]->dtype))
      operands[i] = vast_trace_cast (self, operands[i], i < first ? VAST_DTYPE_BOOL : dtype);
  if (vast_dtype_is_complex (dtype))
    return (self->journal != NULL ? self->journal->apply_complex
                                  : vast_trace_apply_complex) (self, primitive, dtype, operands);
  return vast_trace_apply_real (self, primitive, operands[0], operands[1], operands[2]);
}

/* Python's `x[i] += y` ends by assigning a view to itself. */
static gboolean
is_same_view (const VastValue *a, const VastValue *b)
{
  const VastStorage *first = *a->variable;
  const VastStorage *second = *b->variable;

  gboolean has_pair = first->kind == VAST_STORAGE_PAIR || second->kind == VAST_STORAGE_PAIR;

  return (has_pair ? first == second
                   : first->group == second->group && first->origin == second->origin)
         && a->dtype == b->dtype && a->layout == b->layout;
}

void
vast_trace_write (VastTrace *self, const VastValue *target, const VastValue *value)
{
  if (target->read_only)
    vast_trace_fail (self, VAST_ERROR_VALUE, "the destination is read-only");
  if (self->error != NULL || is_same_view (target, value))
    return;
  if (vast_dtype_is_complex (target->dtype))
    vast_trace_write_complex (self, target,
                              vast_trace_fill (self, value, target->dtype, target->layout));
  else if (vast_dtype_is_complex (value->dtype))
    vast_trace_write_real (self, target,
                           vast_trace_fill (self, value, target->dtype, target->layout));
  else
    vast_trace_write_real (self, target, value);
}

void
vast_trace_write_result (VastTrace *self, const VastValue *target, const VastValue *value)
{
  vast_dtype_check_takes (target->dtype, value->dtype, vast_trace_get_error (self));
  vast_trace_write (self, target, value);
}

const VastValue *
vast_trace_materialize (VastTrace *self, const VastValue *value)
{
  VastStorageKind kind = (*value->variable)->kind;

  if (kind == VAST_STORAGE_SCALAR || kind == VAST_STORAGE_COUNTER)
    value = vast_trace_copy (self, value, value->dtype);
  if ((*value->variable)->kind == VAST_STORAGE_PAIR)
    vast_trace_interleave_pair (self, value);
  return value;
}

void
vast_trace_add_output (VastTrace *self, const VastValue *value)
{
  value = vast_trace_materialize (self, value);
  (*value->variable)->is_output = TRUE;
  g_ptr_array_add (self->outputs, (gpointer) value);
}
