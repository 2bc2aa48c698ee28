#pragma once

#include "vast/core/scalar-private.h"

#define VAST_MAX_ARITY 3

typedef enum
{
#define PRIMITIVE(id, ...) VAST_PRIMITIVE_##id,
#include "vast/core/primitives.def"

#include "vast/core/internal.def"
#undef PRIMITIVE
  /* Converts to the dtype of its result. It has no row, since it depends on two dtypes. */
  VAST_PRIMITIVE_CAST,
} VastPrimitive;

/* How a primitive gets from the promoted dtype of its operands to the dtype that it computes in. */
typedef enum
{
  VAST_RULE_SAME,
  VAST_RULE_NUMBER,   /* bool becomes int8 */
  VAST_RULE_FLOAT,    /* the smallest float that holds it */
  VAST_RULE_QUOTIENT, /* float64 unless it is a float */
  VAST_RULE_LOGICAL,  /* always bool */
  VAST_RULE_TEST,     /* the same, with a bool result */
  VAST_RULE_COMPARE,  /* like a test, and exact between integers of any range */
  VAST_RULE_SELECT,   /* the same, after a first operand that is a bool */
  VAST_RULE_WORDS,    /* always uint64 */
} VastTypeRule;

typedef struct
{
  const gchar *name;
  gint arity;
  VastTypeRule rule;
  gint cost;
  const gchar *on_bools;
  const gchar *on_integers;
  const gchar *on_floats;
  const gchar *derivative;
} VastPrimitiveInfo;

const VastPrimitiveInfo *vast_primitive_get_info (VastPrimitive primitive);

VastDType vast_primitive_get_operand_dtype (VastPrimitive primitive, VastDType promoted);
gboolean vast_primitive_is_predicate (VastPrimitive primitive);

/* Whether it makes no NaN of its own, and whether it gives its operand as it is. */
gboolean vast_primitive_only_moves_bits (VastPrimitive primitive);
gboolean vast_primitive_is_identity (VastPrimitive primitive, VastDType from, VastDType to);

/* NULL where the primitive is not defined on @dtype. */
const gchar *vast_primitive_get_expression (VastPrimitive primitive, VastDType dtype);
