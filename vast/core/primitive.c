#include "vast/core/primitive-private.h"

static const VastPrimitiveInfo primitives[] = {
#define PRIMITIVE(id, name, arity, rule, ...) { #name, arity, VAST_RULE_##rule, __VA_ARGS__ },
#include "vast/core/primitives.def"

#include "vast/core/internal.def"
#undef PRIMITIVE
  [VAST_PRIMITIVE_CAST] = { .name = "astype", .arity = 1, .cost = 1 },
};

const VastPrimitiveInfo *
vast_primitive_get_info (VastPrimitive primitive)
{
  return &primitives[primitive];
}

VastDType
vast_primitive_get_operand_dtype (VastPrimitive primitive, VastDType promoted)
{
  switch (primitives[primitive].rule)
    {
    case VAST_RULE_NUMBER:
      return promoted == VAST_DTYPE_BOOL ? VAST_DTYPE_INT8 : promoted;
    case VAST_RULE_FLOAT:
      return vast_dtype_promote (promoted, VAST_DTYPE_FLOAT32);
    case VAST_RULE_QUOTIENT:
      return vast_dtype_is_float (promoted) ? promoted : VAST_DTYPE_FLOAT64;
    case VAST_RULE_LOGICAL:
      return VAST_DTYPE_BOOL;
    case VAST_RULE_WORDS:
      return VAST_DTYPE_UINT64;
    default:
      return promoted;
    }
}

gboolean
vast_primitive_is_predicate (VastPrimitive primitive)
{
  VastTypeRule rule = primitives[primitive].rule;

  return rule == VAST_RULE_TEST || rule == VAST_RULE_COMPARE;
}

const gchar *
vast_primitive_get_expression (VastPrimitive primitive, VastDType dtype)
{
  const VastPrimitiveInfo *info = &primitives[primitive];

  if (dtype == VAST_DTYPE_BOOL)
    return info->on_bools;
  return vast_dtype_is_float (dtype) ? info->on_floats : info->on_integers;
}

gboolean
vast_primitive_only_moves_bits (VastPrimitive primitive)
{
  return primitive == VAST_PRIMITIVE_WHERE || primitive == VAST_PRIMITIVE_MAXIMUM
         || primitive == VAST_PRIMITIVE_MINIMUM || primitive == VAST_PRIMITIVE_ABS
         || primitive == VAST_PRIMITIVE_NEGATIVE || primitive == VAST_PRIMITIVE_COPYSIGN
         || primitive == VAST_PRIMITIVE_IMAG;
}

gboolean
vast_primitive_is_identity (VastPrimitive primitive, VastDType from, VastDType to)
{
  return from == to
         && (primitive == VAST_PRIMITIVE_CAST
             || g_strcmp0 (vast_primitive_get_expression (primitive, from), "a") == 0);
}
