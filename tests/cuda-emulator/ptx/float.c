/* Floating-point instructions. The decoder turns directed rounding, flushing and saturation into
 * instructions of their own around these. Approximate instructions are as exact as libm. */

#include "ptx/values.h"

#include <fenv.h>

#define SINGLE(name, expression) COMPUTE (name, read_single, write_single, expression)
#define DOUBLE(name, expression) COMPUTE (name, read_double, write_double, expression)
#define BOTH(name, expression) SINGLE (name##_single, expression) DOUBLE (name##_double, expression)
#define BITWISE(name, expression) COMPUTE (name, read_bits, write_bits, expression)

typedef enum
{
  CLASS_ZERO = 1 << 0,
  CLASS_SUBNORMAL = 1 << 1,
  CLASS_NORMAL = 1 << 2,
  CLASS_INFINITE = 1 << 3,
  CLASS_NAN = 1 << 4,
  CLASSES_FINITE = CLASS_ZERO | CLASS_SUBNORMAL | CLASS_NORMAL,
} Class;

static inline guint64
get_sign_bit (const Instruction *self)
{
  return (guint64) 1 << (self->type.bits - 1);
}

static inline Class
classify (const Instruction *self, guint64 bits)
{
  if (self->type.kind == KIND_SINGLE)
    return __builtin_fpclassify (CLASS_NAN, CLASS_INFINITE, CLASS_NORMAL, CLASS_SUBNORMAL,
                                 CLASS_ZERO, read_single (self, bits));
  return __builtin_fpclassify (CLASS_NAN, CLASS_INFINITE, CLASS_NORMAL, CLASS_SUBNORMAL, CLASS_ZERO,
                               read_double (self, bits));
}

/* Unlike fmin(), this passes over signalling NaNs too, and puts -0 below +0. */
static inline double
get_minimum (double a, double b)
{
  return isnan (b) || a < b || (a == b && signbit (a)) ? a : b;
}

static inline double
get_maximum (double a, double b)
{
  return -get_minimum (-a, -b);
}

/* clang-format off */
BOTH (add, a + b)
BOTH (subtract, a - b)
BOTH (multiply, a * b)
BOTH (divide, a / b)
BOTH (reciprocal, 1 / a)
BOTH (minimum, get_minimum (a, b))
BOTH (maximum, get_maximum (a, b))
BOTH (saturate, a > 1 ? 1 : a > 0 ? a : 0)
BOTH (reciprocal_root, 1 / sqrt ((double) a))
SINGLE (fuse_single, fmaf (a, b, c))
DOUBLE (fuse_double, fma (a, b, c))
SINGLE (root_single, sqrtf (a))
DOUBLE (root_double, sqrt (a))
SINGLE (minimum_or_nan, isunordered (a, b) ? NAN : get_minimum (a, b))
SINGLE (maximum_or_nan, isunordered (a, b) ? NAN : get_maximum (a, b))
SINGLE (sine, sinf (a))
SINGLE (cosine, cosf (a))
SINGLE (hyperbolic_tangent, tanhf (a))
SINGLE (power_of_two, exp2f (a))
SINGLE (binary_logarithm, log2f (a))
BITWISE (negate, a ^ get_sign_bit (self))
BITWISE (absolute, a & ~get_sign_bit (self))
BITWISE (copy_sign, (a & get_sign_bit (self)) | (b & ~get_sign_bit (self)))
BITWISE (flush, classify (self, a) == CLASS_SUBNORMAL ? a & get_sign_bit (self) : a)
BITWISE (test_class, (classify (self, a) & self->variant) != 0)
/* clang-format on */

HANDLER (compare)
{
  gboolean is_single = self->source.kind == KIND_SINGLE;
  guint64 left = registers[self->operands[1]];
  guint64 right = registers[self->operands[2]];
  double a = is_single ? read_single (self, left) : read_double (self, left);
  double b = is_single ? read_single (self, right) : read_double (self, right);
  Outcome outcome = a < b ? LESS : a > b ? GREATER : a == b ? EQUAL : UNORDERED;

  return conclude_comparison (self, registers, outcome);
}

HANDLER (set_rounding)
{
  static const int modes[] = {
    [ROUND_NEAREST] = FE_TONEAREST,
    [ROUND_ZERO] = FE_TOWARDZERO,
    [ROUND_DOWN] = FE_DOWNWARD,
    [ROUND_UP] = FE_UPWARD,
  };

  fesetround (modes[self->modifiers[GROUP_ROUNDING]]);
  return self + 1;
}

#define ROUNDED (WITH (ROUNDING) | WITH (FLUSH) | WITH (SATURATE))
#define COMPARED (WITH (COMPARISON) | WITH (COMBINATION) | WITH (FLUSH))

const Operation float_operations[] = {
  { "add", KIND_SINGLE, 3, add_single, ROUNDED },
  { "add", KIND_DOUBLE, 3, add_double, ROUNDED },
  { "sub", KIND_SINGLE, 3, subtract_single, ROUNDED },
  { "sub", KIND_DOUBLE, 3, subtract_double, ROUNDED },
  { "mul", KIND_SINGLE, 3, multiply_single, ROUNDED },
  { "mul", KIND_DOUBLE, 3, multiply_double, ROUNDED },
  { "fma", KIND_SINGLE, 4, fuse_single, ROUNDED },
  { "fma", KIND_DOUBLE, 4, fuse_double, ROUNDED },
  { "mad", KIND_SINGLE, 4, fuse_single, ROUNDED },
  { "mad", KIND_DOUBLE, 4, fuse_double, ROUNDED },
  { "div", KIND_SINGLE, 3, divide_single, ROUNDED | WITH (HINT) },
  { "div", KIND_DOUBLE, 3, divide_double, ROUNDED },
  { "rcp", KIND_SINGLE, 2, reciprocal_single, ROUNDED | WITH (HINT) },
  { "rcp", KIND_DOUBLE, 2, reciprocal_double, ROUNDED | WITH (HINT) },
  { "sqrt", KIND_SINGLE, 2, root_single, ROUNDED | WITH (HINT) },
  { "sqrt", KIND_DOUBLE, 2, root_double, ROUNDED },
  { "rsqrt.approx", KIND_SINGLE, 2, reciprocal_root_single, WITH (FLUSH) },
  { "rsqrt.approx", KIND_DOUBLE, 2, reciprocal_root_double, WITH (FLUSH) },
  { "sin.approx", KIND_SINGLE, 2, sine, WITH (FLUSH) },
  { "cos.approx", KIND_SINGLE, 2, cosine, WITH (FLUSH) },
  { "tanh.approx", KIND_SINGLE, 2, hyperbolic_tangent },
  { "ex2.approx", KIND_SINGLE, 2, power_of_two, WITH (FLUSH) },
  { "lg2.approx", KIND_SINGLE, 2, binary_logarithm, WITH (FLUSH) },
  { "min", KIND_SINGLE, 3, minimum_single, WITH (FLUSH) },
  { "min", KIND_DOUBLE, 3, minimum_double },
  { "min.NaN", KIND_SINGLE, 3, minimum_or_nan, WITH (FLUSH) },
  { "max", KIND_SINGLE, 3, maximum_single, WITH (FLUSH) },
  { "max", KIND_DOUBLE, 3, maximum_double },
  { "max.NaN", KIND_SINGLE, 3, maximum_or_nan, WITH (FLUSH) },
  { "neg", KINDS_REAL, 2, negate, WITH (FLUSH) },
  { "abs", KINDS_REAL, 2, absolute, WITH (FLUSH) },
  { "copysign", KINDS_REAL, 3, copy_sign },
  { "setp", KINDS_REAL, 3, compare, COMPARED },
  { "set", KINDS_REAL, 3, compare, COMPARED, TRUE },
  { "testp.finite", KINDS_REAL, 2, test_class, 0, CLASSES_FINITE },
  { "testp.infinite", KINDS_REAL, 2, test_class, 0, CLASS_INFINITE },
  { "testp.number", KINDS_REAL, 2, test_class, 0, CLASSES_FINITE | CLASS_INFINITE },
  { "testp.notanumber", KINDS_REAL, 2, test_class, 0, CLASS_NAN },
  { "testp.normal", KINDS_REAL, 2, test_class, 0, CLASS_NORMAL | CLASS_ZERO },
  { "testp.subnormal", KINDS_REAL, 2, test_class, 0, CLASS_SUBNORMAL },

  /* These are not PTX: only the decoder emits them. */
  { "flush", KINDS_REAL, 2, flush },
  { "saturate", KIND_SINGLE, 2, saturate_single },
  { "saturate", KIND_DOUBLE, 2, saturate_double },
  { "round", KIND_NONE, 0, set_rounding, WITH (ROUNDING) },
  { NULL },
};
