/* The routines of the elementwise primitives. The build generates their public functions. */

#include "vast/routines/masks-private.h"

#include <math.h>

#define MAX_SQUARED_POWER 100
#define NEGATIVE_POWER "integers cannot be raised to a negative power"

/* The key of a plan holds the sign and the width of a run-time integer, so this need not fix its value. */
gint
vast_value_compare_with_range (const VastValue *value, VastDType dtype)
{
  VastScalar scalar = (*value->variable)->scalar;

  if (!value->is_weak || !vast_dtype_is_integer (value->dtype)
      || vast_scalar_check_fits (scalar, dtype, NULL))
    return 0;
  return vast_scalar_to_double (scalar) < 0 ? -1 : 1;
}

/* What a comparison gives when its first operand is known to be lower (-1) or higher (1). */
static const VastValue *
decide (VastTrace *trace, VastPrimitive comparison, gint order)
{
  gboolean holds_if_lower =
      comparison == VAST_PRIMITIVE_LESS || comparison == VAST_PRIMITIVE_LESS_EQUAL;
  gboolean holds = comparison == VAST_PRIMITIVE_NOT_EQUAL
                   || (comparison != VAST_PRIMITIVE_EQUAL && holds_if_lower == (order < 0));

  return vast_trace_scalar (trace, VAST_BOOLEAN (holds));
}

/* Integers compare exactly, also where no dtype holds both. */
static const VastValue *
compare (VastTrace *trace, VastPrimitive comparison, const VastValue *a, const VastValue *b)
{
  VastDType dtype = vast_value_promote (a, b);
  gint order = vast_value_compare_with_range (a, dtype) - vast_value_compare_with_range (b, dtype);

  if (order != 0)
    return vast_trace_fill (trace, decide (trace, comparison, order), VAST_DTYPE_BOOL,
                            a->is_weak ? b->layout : a->layout);
  if (!vast_dtype_is_integer (a->dtype) || !vast_dtype_is_integer (b->dtype)
      || vast_dtype_is_integer (dtype))
    return vast_trace_apply (trace, comparison, a, b, NULL);

  gboolean first_is_signed = a->dtype != VAST_DTYPE_UINT64;
  const VastValue *is_negative = VAST_BINARY (trace, LESS, first_is_signed ? a : b,
                                              vast_trace_scalar (trace, VAST_INTEGER (0)));

  /* Two weak scalars take part as the arrays that they would be by themselves. */
  a = vast_trace_cast (trace, vast_trace_cast (trace, a, a->dtype), VAST_DTYPE_UINT64);
  b = vast_trace_cast (trace, vast_trace_cast (trace, b, b->dtype), VAST_DTYPE_UINT64);
  return VAST_WHERE (trace, is_negative, decide (trace, comparison, first_is_signed ? -1 : 1),
                     vast_trace_apply (trace, comparison, a, b, NULL));
}

/* As a power, the root of -∞ is ∞ and that of -0 is 0. */
static const VastValue *
half_power (VastTrace *trace, const VastValue *x)
{
  const VastValue *is_lowest =
      VAST_BINARY (trace, EQUAL, x, vast_trace_scalar (trace, VAST_REAL (-INFINITY)));

  return VAST_UNARY (trace, ABS, VAST_WHERE (trace, is_lowest, x, VAST_UNARY (trace, SQRT, x)));
}

/* It is exact for small whole parts, which the general complex power is not. */
static const VastValue *
power_by_squaring (VastTrace *trace, const VastValue *base, gint n)
{
  if (n < 0)
    return VAST_UNARY (trace, RECIPROCAL, power_by_squaring (trace, base, -n));
  if (n == 1)
    return VAST_UNARY (trace, POSITIVE, base);

  const VastValue *even = VAST_UNARY (trace, SQUARE, power_by_squaring (trace, base, n / 2));

  return n % 2 != 0 ? VAST_BINARY (trace, MULTIPLY, even, base) : even;
}

/* The general power costs a hundred multiplications, so the commonest exponents avoid it. */
static const VastValue *
power (VastTrace *trace, const VastValue *base, const VastValue *exponent)
{
  VastDType dtype =
      vast_primitive_get_operand_dtype (VAST_PRIMITIVE_POW, vast_value_promote (base, exponent));
  gdouble n = exponent->is_weak && !vast_dtype_is_complex (exponent->dtype)
                  ? vast_scalar_to_double (vast_value_get_scalar (exponent))
                  : NAN;

  if (n < 0 && vast_dtype_is_integer (dtype))
    vast_trace_fail (trace, VAST_ERROR_VALUE, NEGATIVE_POWER);
  if (!exponent->is_weak && vast_dtype_is_integer (dtype)
      && vast_dtype_get_kind (exponent->dtype) == VAST_KIND_SIGNED)
    vast_trace_require (
        trace,
        VAST_BINARY (trace, GREATER_EQUAL, exponent, vast_trace_scalar (trace, VAST_INTEGER (0))),
        VAST_ERROR_VALUE, NEGATIVE_POWER);
  if (vast_dtype_is_complex (base->dtype)
      && (n == 0.5 || (n == floor (n) && n != 0 && fabs (n) <= MAX_SQUARED_POWER)))
    return n == 0.5 ? VAST_UNARY (trace, SQRT, base) : power_by_squaring (trace, base, (gint) n);
  if (n != -1 && n != 0.5 && n != 2 && n != 3 && n != 4)
    return VAST_BINARY (trace, POW, base, exponent);

  const VastValue *x = vast_trace_cast (trace, base, dtype);

  if (n < 1)
    return n == -1 ? VAST_UNARY (trace, RECIPROCAL, x) : half_power (trace, x);

  const VastValue *square = VAST_UNARY (trace, SQUARE, x);

  return n == 2 ? square : VAST_BINARY (trace, MULTIPLY, square, n == 3 ? x : square);
}

const VastValue *
vast_lower_primitive (VastTrace *trace, VastPrimitive primitive, const VastValue *const *operands)
{
  if (vast_primitive_get_info (primitive)->rule == VAST_RULE_COMPARE)
    return compare (trace, primitive, operands[0], operands[1]);
  if (primitive == VAST_PRIMITIVE_POW)
    return power (trace, operands[0], operands[1]);
  return vast_trace_apply (trace, primitive, operands[0], operands[1], operands[2]);
}

/* No write to a part of a real array is lost: its real part is the array, and its zeros are read-only. */
static const VastValue *
lower (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  VastPrimitive primitive = call->routine->variant;
  gboolean is_real_array = !arrays[0]->is_weak && !vast_dtype_is_complex (arrays[0]->dtype);

  if (primitive == VAST_PRIMITIVE_REAL && is_real_array)
    return vast_trace_view (trace, arrays[0], arrays[0]->layout);

  const VastValue *result = vast_lower_primitive (trace, primitive, arrays);

  return primitive == VAST_PRIMITIVE_IMAG && is_real_array
             ? vast_trace_broadcast (trace, result, result->layout)
             : result;
}

const VastRoutine vast_primitive_routines[] = {
#define PRIMITIVE(id, name, arity, ...)                                                          \
  { #name,                                                                                       \
    lower,                                                                                       \
    arity,                                                                                       \
    .form = VAST_FORM_ELEMENTWISE,                                                               \
    .variant = VAST_PRIMITIVE_##id,                                                              \
    .gives_arrays = VAST_PRIMITIVE_##id == VAST_PRIMITIVE_WHERE,                                 \
    .effect =                                                                                    \
        VAST_PRIMITIVE_##id == VAST_PRIMITIVE_REAL || VAST_PRIMITIVE_##id == VAST_PRIMITIVE_IMAG \
            ? VAST_EFFECT_VIEW                                                                   \
            : VAST_EFFECT_NONE,                                                                  \
    .array_names = (arity) == 1   ? "x"                                                          \
                   : (arity) == 2 ? "x1, x2"                                                     \
                                  : "condition, x1, x2" },
#include "vast/core/primitives.def"
#undef PRIMITIVE
  { NULL },
};

VastArray *
vast_apply (VastPrimitive primitive, VastArray *const *arrays, GError **error)
{
  return vast_dispatch_elementwise (&(VastCall){ &vast_primitive_routines[primitive] }, arrays,
                                    error);
}
