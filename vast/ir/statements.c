/* Statements on real numbers, with the rules of promotion and broadcasting. */

#include "vast/ir/statements-private.h"

/* For a smaller result, a second pass costs less than planning a further statement. */
#define MIN_SPREAD_SIZE 4096

void
vast_trace_add_statement (VastTrace *self, VastStatement statement, const VastValue *result)
{
  if (self->error != NULL || vast_layout_get_size (result->layout) == 0)
    return;
  statement.result = vast_value_as_operand (result);
  if (statement.kind != VAST_STATEMENT_WRITE)
    statement.result.storage->definition = (gint) self->statements->len;
  g_array_append_val (self->statements, statement);
}

static const VastValue *define (VastTrace *self, VastPrimitive primitive, VastDType dtype,
                                const VastLayout *shape, const VastValue *const *operands,
                                gint n_operands);

/* An input that is broadcast is read through a copy, which fusion removes unless a write is in the way. For
 * `m -= m[0]`, the row is then stored, and not the whole difference. */
static VastOperand
spread (VastTrace *self, const VastValue *value, const VastLayout *dense)
{
  if (value->layout == dense)
    return vast_value_as_operand (value);
  if ((*value->variable)->kind == VAST_STORAGE_INPUT
      && vast_layout_get_size (dense) >= MIN_SPREAD_SIZE
      && vast_layout_get_size (value->layout) < vast_layout_get_size (dense))
    value = define (self, VAST_PRIMITIVE_CAST, value->dtype, value->layout, &value, 1);
  return vast_value_as_operand (vast_trace_broadcast (self, value, dense));
}

static const VastValue *
define (VastTrace *self, VastPrimitive primitive, VastDType dtype, const VastLayout *shape,
        const VastValue *const *operands, gint n_operands)
{
  const VastValue *result = vast_trace_allocate (self, dtype, shape);
  VastStatement statement = { .kind = VAST_STATEMENT_APPLY,
                              .primitive = primitive,
                              .n_operands = n_operands };

  g_assert (n_operands <= VAST_MAX_ARITY);
  for (gint i = 0; i < n_operands; i++)
    statement.operands[i] = spread (self, operands[i], result->layout);
  vast_trace_add_statement (self, statement, result);
  return result;
}

/* Whether a run-time scalar can take a dtype at the launch, which converts each scalar only once and checks
 * nothing. The key of the plan tells how many bits an integer needs, but not whether a float fits an integer. */
static gboolean
converts_at_launch (const VastStorage *storage, VastDType dtype)
{
  return storage->run_time != NULL && !vast_dtype_is_complex (dtype)
         && (storage->dtype == dtype
             || (storage->dtype == storage->run_time->dtype
                 && !(vast_dtype_is_inexact (storage->dtype) && vast_dtype_is_integer (dtype))));
}

/* Scalars are converted here, so that a device without float64 never meets one. */
static const VastValue *
convert_scalar (VastTrace *self, const VastValue *value, VastDType dtype)
{
  const VastStorage *storage = *value->variable;
  gboolean is_run_time = vast_dtype_check (dtype, NULL) && converts_at_launch (storage, dtype);
  VastScalar scalar = is_run_time ? storage->scalar : vast_value_get_scalar (value);

  if (!vast_dtype_check (dtype, vast_trace_get_error (self))
      || ((value->is_weak || vast_dtype_is_complex (value->dtype))
          && !vast_scalar_check_fits (scalar, dtype, vast_trace_get_error (self))))
    return value;

  const VastValue *converted = vast_trace_scalar (self, vast_scalar_cast (scalar, dtype));

  (*converted->variable)->run_time = is_run_time ? storage->run_time : NULL;
  return vast_trace_view (self, converted, value->layout);
}

const VastValue *
vast_trace_fill_real (VastTrace *self, const VastValue *value, VastDType dtype,
                      const VastLayout *shape)
{
  if (self->error != NULL)
    return value;
  if ((*value->variable)->kind == VAST_STORAGE_SCALAR)
    value = convert_scalar (self, value, dtype);
  /* Through a wider integer, a float that is out of range wraps as it does in NumPy. */
  else if (vast_dtype_is_float (value->dtype) && vast_dtype_is_integer (dtype)
           && vast_dtype_get_size (dtype) < 4)
    value = vast_trace_cast_real (self, value, VAST_DTYPE_INT32);
  else if (vast_dtype_is_float (value->dtype) && dtype == VAST_DTYPE_UINT32)
    value = vast_trace_cast_real (self, value, VAST_DTYPE_INT64);
  return define (self, VAST_PRIMITIVE_CAST, dtype, shape, &value, 1);
}

const VastValue *
vast_trace_cast_real (VastTrace *self, const VastValue *value, VastDType dtype)
{
  if ((*value->variable)->kind == VAST_STORAGE_SCALAR)
    return convert_scalar (self, value, dtype);
  return value->dtype == dtype ? value : vast_trace_fill_real (self, value, dtype, value->layout);
}

VastDType
vast_value_promote (const VastValue *a, const VastValue *b)
{
  if (b == NULL)
    return a->dtype;
  if (a->is_weak == b->is_weak)
    return vast_dtype_promote (a->dtype, b->dtype);
  return a->is_weak ? vast_dtype_promote_weak (b->dtype, a->dtype)
                    : vast_dtype_promote_weak (a->dtype, b->dtype);
}

const VastValue *
vast_trace_apply_real (VastTrace *self, VastPrimitive primitive, const VastValue *a,
                       const VastValue *b, const VastValue *c)
{
  const VastPrimitiveInfo *info = vast_primitive_get_info (primitive);
  const VastValue *operands[VAST_MAX_ARITY] = { a, b, c };
  gint first = info->rule == VAST_RULE_SELECT;
  VastLayout shape = { .rank = 0 };

  if (self->error != NULL)
    return a;

  VastDType promoted = vast_value_promote (operands[first], operands[first + 1]);
  VastDType dtype = vast_primitive_get_operand_dtype (primitive, promoted);

  if (vast_primitive_get_expression (primitive, dtype) == NULL)
    vast_trace_fail (self, VAST_ERROR_TYPE, "it is not defined for %s",
                     vast_dtype_get_name (promoted));
  for (gint i = 0; i < VAST_MAX_ARITY && operands[i] != NULL; i++)
    {
      vast_layout_widen (&shape, operands[i]->layout, vast_trace_get_error (self));
      operands[i] = vast_trace_cast_real (self, operands[i], i < first ? VAST_DTYPE_BOOL : dtype);
    }
  return define (self, primitive, vast_primitive_is_predicate (primitive) ? VAST_DTYPE_BOOL : dtype,
                 &shape, operands, info->arity);
}

static gboolean
covers_temporary (const VastValue *target)
{
  const VastStorage *storage = *target->variable;

  return storage->kind == VAST_STORAGE_TEMPORARY && vast_layout_is_contiguous (target->layout)
         && vast_layout_get_size (target->layout) == storage->size;
}

void
vast_trace_write_real (VastTrace *self, const VastValue *target, const VastValue *value)
{
  /* Fusion removes this copy unless the two overlap. */
  const VastValue *copy = vast_trace_fill_real (self, value, target->dtype, target->layout);
  VastStatement statement = { .kind = VAST_STATEMENT_WRITE,
                              .n_operands = 1,
                              .operands = { vast_value_as_operand (copy) } };

  if (self->error == NULL && covers_temporary (target))
    *target->variable = *copy->variable;
  else
    vast_trace_add_statement (self, statement, target);
}

const VastValue *
vast_trace_gather (VastTrace *self, const VastValue *source, const VastLayout *base,
                   const VastValue *offsets)
{
  const VastValue *result = vast_trace_allocate (self, source->dtype, base);
  VastStatement statement = {
    .kind = VAST_STATEMENT_APPLY,
    .primitive = VAST_PRIMITIVE_GATHER,
    .n_operands = 2,
    .operands = { { *source->variable, vast_layout_set_intern (self->layouts, base),
                    source->layout },
                  vast_value_as_operand (vast_trace_broadcast (self, offsets, base)) },
  };

  vast_trace_add_statement (self, statement, result);
  return result;
}
