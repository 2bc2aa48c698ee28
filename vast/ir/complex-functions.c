/* The elementwise functions of complex numbers. Those that have a branch cut follow W. Kahan, "Branch Cuts for
 * Complex Elementary Functions" (1987), so the sign of a zero chooses the side. */

#include "vast/ir/complex-private.h"

#define VAST_FORMULAS_ARE_REAL
#include "vast/ir/formula-private.h"

#include <math.h>

/* x + iy. A real result has no y. */
typedef struct
{
  const VastValue *x;
  const VastValue *y;
} Parts;

#define ZERO NUMBER (0)
#define ONE NUMBER (1)
#define HALF NUMBER (0.5)
#define NEGATED(a) OF (NEGATIVE, a)

/* Arithmetic */

static Parts
times_i (VastTrace *trace, Parts z)
{
  return (Parts){ NEGATED (z.y), z.x };
}

static Parts
over_i (VastTrace *trace, Parts z)
{
  return (Parts){ z.y, NEGATED (z.x) };
}

static Parts
multiply (VastTrace *trace, Parts z, Parts w)
{
  return (Parts){ MINUS (TIMES (z.x, w.x), TIMES (z.y, w.y)),
                  PLUS (TIMES (z.x, w.y), TIMES (z.y, w.x)) };
}

/* By Smith's method, which squares nothing. */
static Parts
divide (VastTrace *trace, Parts z, Parts w)
{
  const VastValue *is_tall = BELOW (OF (ABS, w.x), OF (ABS, w.y));
  const VastValue *large = WHERE (is_tall, w.y, w.x), *small = WHERE (is_tall, w.x, w.y);
  const VastValue *first = WHERE (is_tall, z.y, z.x), *second = WHERE (is_tall, z.x, z.y);
  const VastValue *ratio = WHERE (IS (small, ZERO), ZERO, OVER (small, large));
  const VastValue *divisor = PLUS (large, TIMES (small, ratio));
  const VastValue *cross = TIMES (first, ratio);

  return (Parts){ OVER (PLUS (first, TIMES (second, ratio)), divisor),
                  OVER (WHERE (is_tall, MINUS (cross, second), MINUS (second, cross)), divisor) };
}

static Parts
sign (VastTrace *trace, Parts z)
{
  const VastValue *largest = OF2 (MAXIMUM, OF (ABS, z.x), OF (ABS, z.y));
  /* Beside a finite part, an infinite one gives the direction by itself. */
  const VastValue *is_on_axis = OF2 (LOGICAL_XOR, OF (ISINF, z.x), OF (ISINF, z.y));
  const VastValue *x =
      WHERE (OF2 (LOGICAL_AND, is_on_axis, OF (ISINF, z.x)), OF (SIGN, z.x), OVER (z.x, largest));
  const VastValue *y =
      WHERE (OF2 (LOGICAL_AND, is_on_axis, OF (ISINF, z.y)), OF (SIGN, z.y), OVER (z.y, largest));
  const VastValue *length = OF2 (HYPOT, x, y), *is_zero = IS (largest, ZERO);

  return (Parts){ WHERE (is_zero, ZERO, OVER (x, length)),
                  WHERE (is_zero, ZERO, OVER (y, length)) };
}

/* Roots, powers and logarithms */

/* The parts are scaled by a square first, so that their sum neither overflows nor is subnormal. */
static Parts
square_root (VastTrace *trace, Parts z)
{
  const VastValue *x = OF (ABS, z.x), *y = OF (ABS, z.y);
  const VastValue *scale =
      WHERE (BELOW (OF2 (MAXIMUM, x, y), ONE), CAST (NUMBER (0x1p27), x->dtype), HALF);
  const VastValue *small_x = TIMES (x, OF (SQUARE, scale)),
                  *small_y = TIMES (y, OF (SQUARE, scale));
  const VastValue *major =
      OVER (OF (SQRT, TIMES (HALF, PLUS (small_x, OF2 (HYPOT, small_x, small_y)))), scale);
  const VastValue *minor = WHERE (IS (major, ZERO), ZERO, OVER (y, PLUS (major, major)));
  const VastValue *is_left = BELOW (z.x, ZERO), *is_infinite = OF (ISINF, y);

  return (Parts){ WHERE (is_infinite, y, WHERE (is_left, minor, major)),
                  OF2 (COPYSIGN, WHERE (is_infinite, y, WHERE (is_left, major, minor)), z.y) };
}

/* A product that is a zero if @small is one, even where @large has overflowed or is NaN. */
static const VastValue *
keep_zero (VastTrace *trace, const VastValue *large, const VastValue *small)
{
  return TIMES (WHERE (IS (small, ZERO), OF2 (COPYSIGN, ONE, large), large), small);
}

/* A magnitude stays infinite although its angle is unknown. */
static const VastValue *
keep_infinity (VastTrace *trace, const VastValue *magnitude, const VastValue *angle,
               const VastValue *product)
{
  return WHERE (
      OF2 (LOGICAL_AND, IS (magnitude, NUMBER (INFINITY)), OF (LOGICAL_NOT, OF (ISFINITE, angle))),
      magnitude, product);
}

static const VastValue *
has_infinity (VastTrace *trace, Parts z)
{
  return OF2 (LOGICAL_OR, OF (ISINF, z.x), OF (ISINF, z.y));
}

/* In two halves, since the power may overflow although neither part does. */
static Parts
exponential (VastTrace *trace, Parts z)
{
  const VastValue *root = OF (EXP, TIMES (HALF, z.x));
  const VastValue *angle =
      WHERE (OF2 (LOGICAL_OR, OF (ISFINITE, z.y), BELOW (NUMBER (-INFINITY), z.x)), z.y, ZERO);
  const VastValue *sine = OF (SIN, angle);

  return (Parts){ keep_infinity (trace, z.x, z.y, TIMES (TIMES (root, OF (COS, angle)), root)),
                  WHERE (IS (z.y, ZERO), z.y, TIMES (TIMES (root, sine), root)) };
}

static Parts
exponential_minus_one (VastTrace *trace, Parts z)
{
  const VastValue *half_sine = OF (SIN, TIMES (HALF, z.y));
  const VastValue *near =
      MINUS (TIMES (OF (EXPM1, z.x), OF (COS, z.y)), TIMES (NUMBER (2), OF (SQUARE, half_sine)));
  Parts power = exponential (trace, z);

  return (Parts){ WHERE (BELOW (OF (ABS, z.x), ONE), PLUS (near, ZERO), MINUS (power.x, ONE)),
                  power.y };
}

static Parts
logarithm (VastTrace *trace, Parts z)
{
  const VastValue *x = OF (ABS, z.x), *y = OF (ABS, z.y);
  const VastValue *large = OF2 (MAXIMUM, x, y), *small = OF2 (MINIMUM, x, y);
  const VastValue *is_near = OF2 (LOGICAL_AND, BELOW (HALF, large), BELOW (large, NUMBER (2)));
  const VastValue *ratio = WHERE (IS (small, ZERO), ZERO, OVER (small, large));
  const VastValue *excess =
      WHERE (is_near, PLUS (TIMES (MINUS (large, ONE), PLUS (large, ONE)), OF (SQUARE, small)),
             OF (SQUARE, ratio));
  const VastValue *real =
      PLUS (WHERE (is_near, ZERO, OF (LOG, large)), TIMES (HALF, OF (LOG1P, excess)));

  return (Parts){ WHERE (has_infinity (trace, z), NUMBER (INFINITY), real), OF2 (ATAN2, z.y, z.x) };
}

static Parts
logarithm_of_one_plus (VastTrace *trace, Parts z)
{
  Parts far = logarithm (trace, (Parts){ PLUS (z.x, ONE), z.y });
  const VastValue *excess = PLUS (TIMES (z.x, PLUS (z.x, NUMBER (2))), OF (SQUARE, z.y));

  return (Parts){ WHERE (BELOW (PLUS (OF (ABS, z.x), OF (ABS, z.y)), HALF),
                         TIMES (HALF, OF (LOG1P, excess)), far.x),
                  far.y };
}

static Parts
logarithm_2 (VastTrace *trace, Parts z)
{
  z = logarithm (trace, z);
  return (Parts){ OVER (z.x, NUMBER (G_LN2)), OVER (z.y, NUMBER (G_LN2)) };
}

static Parts
logarithm_10 (VastTrace *trace, Parts z)
{
  z = logarithm (trace, z);
  return (Parts){ OVER (z.x, NUMBER (G_LN10)), OVER (z.y, NUMBER (G_LN10)) };
}

static Parts
power (VastTrace *trace, Parts z, Parts w)
{
  Parts general = exponential (trace, multiply (trace, w, logarithm (trace, z)));
  const VastValue *is_one = OF (LOGICAL_NOT, OF2 (LOGICAL_OR, w.x, w.y));
  const VastValue *is_zero =
      OF2 (LOGICAL_AND, OF (LOGICAL_NOT, OF2 (LOGICAL_OR, z.x, z.y)), BELOW (ZERO, w.x));

  return (Parts){ WHERE (is_one, ONE, WHERE (is_zero, ZERO, general.x)),
                  WHERE (OF2 (LOGICAL_OR, is_one, is_zero), ZERO, general.y) };
}

/* Hyperbolic functions and their inverses. The circular ones are these, turned by a right angle. */

static Parts
hyperbolic_sine (VastTrace *trace, Parts z)
{
  return (Parts){ keep_infinity (trace, OF (ABS, z.x), z.y,
                                 keep_zero (trace, OF (COS, z.y), OF (SINH, z.x))),
                  keep_zero (trace, OF (COSH, z.x), OF (SIN, z.y)) };
}

static Parts
hyperbolic_cosine (VastTrace *trace, Parts z)
{
  const VastValue *first = OF (SINH, z.x), *second = OF (SIN, z.y);

  return (Parts){ keep_infinity (trace, OF (ABS, z.x), z.y, TIMES (OF (COSH, z.x), OF (COS, z.y))),
                  WHERE (IS (first, ZERO), keep_zero (trace, second, first),
                         keep_zero (trace, first, second)) };
}

static Parts
hyperbolic_tangent (VastTrace *trace, Parts z)
{
  const VastValue *is_far =
      WHERE (OF (ISFINITE, z.y), BELOW (NUMBER (20), OF (ABS, z.x)), OF (ISINF, z.x));
  const VastValue *t = OF (TAN, z.y), *s = OF (SINH, z.x);
  const VastValue *beta = PLUS (ONE, OF (SQUARE, t));
  const VastValue *divisor = PLUS (ONE, TIMES (beta, OF (SQUARE, s)));
  const VastValue *near =
      OVER (TIMES (TIMES (beta, OF (SQRT, PLUS (ONE, OF (SQUARE, s)))), s), divisor);
  const VastValue *tail = keep_zero (trace, OVER (TIMES (NUMBER (4), t), beta),
                                     OF (EXP, TIMES (NUMBER (-2), OF (ABS, z.x))));
  /* At infinity, the Array API gives the zero the sign of y, and C that of sin 2y. */
  const VastValue *rest = WHERE (OF (ISINF, z.x), OF2 (COPYSIGN, tail, z.y), tail);

  return (Parts){ WHERE (is_far, OF2 (COPYSIGN, ONE, z.x), WHERE (IS (z.x, ZERO), z.x, near)),
                  WHERE (IS (z.y, ZERO), z.y, WHERE (is_far, rest, OVER (t, divisor))) };
}

/* asinh (a·b + c·d), where the products have one sign and their sum may overflow. */
static const VastValue *
area_of_sum (VastTrace *trace, const VastValue *a, const VastValue *b, const VastValue *c,
             const VastValue *d)
{
  const VastValue *sum = PLUS (TIMES (a, b), TIMES (c, d));
  const VastValue *quarter =
      PLUS (TIMES (TIMES (a, NUMBER (0.25)), b), TIMES (TIMES (c, NUMBER (0.25)), d));
  const VastValue *is_large = BELOW (NUMBER (1e9), OF (ABS, quarter));

  return WHERE (is_large,
                OF2 (COPYSIGN, PLUS (OF (LOG, OF (ABS, quarter)), NUMBER (3 * G_LN2)), quarter),
                OF (ASINH, sum));
}

static Parts
inverse_sine (VastTrace *trace, Parts z)
{
  Parts s = square_root (trace, (Parts){ MINUS (ONE, z.x), NEGATED (z.y) });
  Parts t = square_root (trace, (Parts){ PLUS (ONE, z.x), z.y });
  const VastValue *is_far = has_infinity (trace, z);
  const VastValue *side = WHERE (is_far, OF (ABS, z.y), MINUS (TIMES (s.x, t.x), TIMES (s.y, t.y)));

  return (Parts){ WHERE (IS (z.x, ZERO), z.x, OF2 (ATAN2, z.x, side)),
                  WHERE (is_far, OF2 (COPYSIGN, NUMBER (INFINITY), z.y),
                         area_of_sum (trace, s.x, t.y, NEGATED (s.y), t.x)) };
}

static Parts
inverse_cosine (VastTrace *trace, Parts z)
{
  Parts s = square_root (trace, (Parts){ MINUS (ONE, z.x), NEGATED (z.y) });
  Parts t = square_root (trace, (Parts){ PLUS (ONE, z.x), z.y });
  const VastValue *is_far = has_infinity (trace, z);
  const VastValue *angle =
      WHERE (is_far, OF2 (ATAN2, OF (ABS, z.y), z.x), TIMES (NUMBER (2), OF2 (ATAN2, s.x, t.x)));

  return (Parts){ WHERE (IS (z.x, ZERO), NUMBER (G_PI_2), angle),
                  WHERE (is_far, OF2 (COPYSIGN, NUMBER (INFINITY), NEGATED (z.y)),
                         area_of_sum (trace, t.x, s.y, NEGATED (t.y), s.x)) };
}

static Parts
inverse_hyperbolic_cosine (VastTrace *trace, Parts z)
{
  Parts angle = inverse_cosine (trace, z);

  return (Parts){ OF (ABS, angle.y), OF2 (COPYSIGN, angle.x, z.y) };
}

static Parts
inverse_hyperbolic_tangent (VastTrace *trace, Parts z)
{
  const VastValue *x = OF (ABS, z.x);
  const VastValue *distance = OF2 (HYPOT, MINUS (ONE, x), z.y);
  const VastValue *near =
      TIMES (NUMBER (0.25), OF (LOG1P, TIMES (NUMBER (4), OVER (OVER (x, distance), distance))));
  const VastValue *real = WHERE (
      IS (x, ONE), TIMES (HALF, MINUS (OF (LOG, OF2 (HYPOT, NUMBER (2), z.y)), OF (LOG, distance))),
      near);
  const VastValue *rest = MINUS (TIMES (MINUS (ONE, x), PLUS (ONE, x)), OF (SQUARE, z.y));
  const VastValue *angle =
      WHERE (OF (ISINF, z.y), OF2 (COPYSIGN, CAST (NUMBER (G_PI), x->dtype), z.y),
             OF2 (ATAN2, z.y, TIMES (HALF, rest)));

  return (Parts){
    OF2 (COPYSIGN, WHERE (OF2 (LOGICAL_OR, OF (ISINF, distance), IS (x, ZERO)), ZERO, real), z.x),
    TIMES (HALF, angle)
  };
}

typedef enum
{
  STRAIGHT,
  TURNED,      /* f (iz) */
  TURNED_BACK, /* f (iz) / i */
} Turn;

static const struct
{
  Parts (*function) (VastTrace *trace, Parts z);
  Turn turn;
} functions[VAST_PRIMITIVE_CAST] = {
  [VAST_PRIMITIVE_ACOS] = { inverse_cosine },
  [VAST_PRIMITIVE_ACOSH] = { inverse_hyperbolic_cosine },
  [VAST_PRIMITIVE_ASIN] = { inverse_sine },
  [VAST_PRIMITIVE_ASINH] = { inverse_sine, TURNED_BACK },
  [VAST_PRIMITIVE_ATAN] = { inverse_hyperbolic_tangent, TURNED_BACK },
  [VAST_PRIMITIVE_ATANH] = { inverse_hyperbolic_tangent },
  [VAST_PRIMITIVE_COS] = { hyperbolic_cosine, TURNED },
  [VAST_PRIMITIVE_COSH] = { hyperbolic_cosine },
  [VAST_PRIMITIVE_EXP] = { exponential },
  [VAST_PRIMITIVE_EXPM1] = { exponential_minus_one },
  [VAST_PRIMITIVE_LOG] = { logarithm },
  [VAST_PRIMITIVE_LOG10] = { logarithm_10 },
  [VAST_PRIMITIVE_LOG1P] = { logarithm_of_one_plus },
  [VAST_PRIMITIVE_LOG2] = { logarithm_2 },
  [VAST_PRIMITIVE_SIGN] = { sign },
  [VAST_PRIMITIVE_SIN] = { hyperbolic_sine, TURNED_BACK },
  [VAST_PRIMITIVE_SINH] = { hyperbolic_sine },
  [VAST_PRIMITIVE_SQRT] = { square_root },
  [VAST_PRIMITIVE_TAN] = { hyperbolic_tangent, TURNED_BACK },
  [VAST_PRIMITIVE_TANH] = { hyperbolic_tangent },
};

static Parts
apply_to_each (VastTrace *trace, VastPrimitive primitive, Parts z, Parts w)
{
  return (Parts){ vast_trace_apply_real (trace, primitive, z.x, w.x, NULL),
                  vast_trace_apply_real (trace, primitive, z.y, w.y, NULL) };
}

static Parts
test_each (VastTrace *trace, VastPrimitive test, VastPrimitive joint, Parts z, Parts w)
{
  z = apply_to_each (trace, test, z, w);
  return (Parts){ vast_trace_apply_real (trace, joint, z.x, z.y, NULL) };
}

/* Gives no parts where the primitive is not defined. */
static Parts
compute (VastTrace *trace, VastPrimitive primitive, Parts z, Parts w)
{
  switch (primitive)
    {
    case VAST_PRIMITIVE_ADD:
    case VAST_PRIMITIVE_SUBTRACT:
    case VAST_PRIMITIVE_NEGATIVE:
    case VAST_PRIMITIVE_POSITIVE:
    case VAST_PRIMITIVE_ROUND:
      return apply_to_each (trace, primitive, z, w);
    case VAST_PRIMITIVE_EQUAL:
    case VAST_PRIMITIVE_ISFINITE:
      return test_each (trace, primitive, VAST_PRIMITIVE_LOGICAL_AND, z, w);
    case VAST_PRIMITIVE_NOT_EQUAL:
    case VAST_PRIMITIVE_ISINF:
    case VAST_PRIMITIVE_ISNAN:
      return test_each (trace, primitive, VAST_PRIMITIVE_LOGICAL_OR, z, w);
    case VAST_PRIMITIVE_MULTIPLY:
    case VAST_PRIMITIVE_SQUARE:
      return multiply (trace, z, w.x != NULL ? w : z);
    case VAST_PRIMITIVE_DIVIDE:
      return divide (trace, z, w);
    case VAST_PRIMITIVE_RECIPROCAL:
      return divide (trace, (Parts){ CAST (ONE, z.x->dtype), CAST (ZERO, z.x->dtype) }, z);
    case VAST_PRIMITIVE_POW:
      return power (trace, z, w);
    case VAST_PRIMITIVE_ABS:
      return (Parts){ OF2 (HYPOT, z.x, z.y) };
    case VAST_PRIMITIVE_CONJ:
      return (Parts){ z.x, NEGATED (z.y) };
    case VAST_PRIMITIVE_REAL:
    case VAST_PRIMITIVE_IMAG:
      return (Parts){ primitive == VAST_PRIMITIVE_REAL ? z.x : z.y };
    default:
      break;
    }
  if (functions[primitive].function == NULL)
    return (Parts){ NULL };
  z = functions[primitive].function (
      trace, functions[primitive].turn != STRAIGHT ? times_i (trace, z) : z);
  return functions[primitive].turn == TURNED_BACK ? over_i (trace, z) : z;
}

static Parts
take_apart (VastTrace *trace, const VastValue *value)
{
  return (Parts){ vast_trace_part (trace, value, FALSE), vast_trace_part (trace, value, TRUE) };
}

const VastValue *
vast_trace_apply_complex (VastTrace *trace, VastPrimitive primitive, VastDType dtype,
                          const VastValue *const *operands)
{
  gboolean selects = primitive == VAST_PRIMITIVE_WHERE;
  const VastValue *second = operands[selects + 1];
  Parts z = take_apart (trace, operands[selects]);
  Parts w = second != NULL ? take_apart (trace, second) : (Parts){ NULL };
  Parts result = selects ? (Parts){ WHERE (operands[0], z.x, w.x), WHERE (operands[0], z.y, w.y) }
                         : compute (trace, primitive, z, w);

  if (result.x == NULL)
    vast_trace_fail (trace, VAST_ERROR_TYPE, "it is not defined for %s",
                     vast_dtype_get_name (dtype));
  if (trace->error != NULL)
    return operands[0];
  return result.y != NULL ? vast_trace_pair (trace, result.x, result.y) : result.x;
}
