/* The `cvt` instruction. */

#include "ptx/values.h"

#define HALF_SIGN 0x8000
#define HALF_INFINITY 0x7c00
#define HALF_NAN 0x7fff
#define HALF_ONE_UNIT 0x400

static double
read_half (guint16 bits)
{
  int exponent = (bits & HALF_INFINITY) / HALF_ONE_UNIT;
  int fraction = bits % HALF_ONE_UNIT;
  double magnitude =
      exponent == 0 ? ldexp (fraction, -24) : ldexp (HALF_ONE_UNIT + fraction, exponent - 25);

  if ((bits & HALF_INFINITY) == HALF_INFINITY)
    magnitude = fraction == 0 ? INFINITY : NAN;
  return bits & HALF_SIGN ? -magnitude : magnitude;
}

/* Rounds in the current mode. A carry out of the fraction steps the exponent by itself. */
static guint64
write_half (double value)
{
  guint64 sign = signbit (value) ? HALF_SIGN : 0;

  if (!isfinite (value))
    return isnan (value) ? HALF_NAN : sign | HALF_INFINITY;

  double bounded = CLAMP (value, -65535.0, 65535.0);
  int exponent = fabs (bounded) < 0x1p-14 ? -14 : ilogb (bounded);
  double units = fabs (nearbyint (ldexp (bounded, 10 - exponent)));

  return sign | ((guint64) (exponent + 14) * HALF_ONE_UNIT + (guint64) units);
}

static guint64
write_float (Type type, double value)
{
  if (type.kind == KIND_HALF)
    return write_half (value);
  return type.kind == KIND_SINGLE ? write_single ((float) value) : write_double (value);
}

static guint64
get_largest (Type type)
{
  return low_bits (type.bits - (type.kind == KIND_SIGNED));
}

static guint64
get_smallest (Type type)
{
  return type.kind == KIND_SIGNED ? ~get_largest (type) : 0;
}

static guint64
convert_integer (const Instruction *self, guint64 value)
{
  gboolean is_negative = is_less (self->source, value, 0);

  if (self->type.kind == KIND_SINGLE)
    return write_single (is_negative ? (float) (gint64) value : (float) value);
  if (self->type.kind & KINDS_FLOAT)
    return write_float (self->type, is_negative ? (double) (gint64) value : (double) value);
  if (!self->modifiers[GROUP_SATURATE])
    return extend (self->type, value);
  if (is_negative)
    return MAX ((gint64) value, (gint64) get_smallest (self->type));
  return MIN (value, get_largest (self->type));
}

/* Conversions to integers saturate. NaN gives 0, or the top bit if either side has 64 bits. */
static guint64
write_clamped (const Instruction *self, double value)
{
  Type type = self->type;

  if (isnan (value))
    return type.bits == 64 || self->source.bits == 64 ? extend (type, ~low_bits (type.bits - 1))
                                                      : 0;
  if (value >= (double) get_largest (type))
    return get_largest (type);
  if (value <= (double) (gint64) get_smallest (type))
    return get_smallest (type);
  return value < 0 ? (guint64) (gint64) value : (guint64) value;
}

static guint64
convert_float (const Instruction *self, guint64 bits)
{
  static double (*const round_as[]) (double) = {
    [ROUND_NEAREST] = nearbyint,
    [ROUND_ZERO] = trunc,
    [ROUND_DOWN] = floor,
    [ROUND_UP] = ceil,
  };
  double value = self->source.kind == KIND_SINGLE   ? read_single (self, bits)
                 : self->source.kind == KIND_DOUBLE ? read_double (self, bits)
                                                    : read_half (bits);

  if (self->modifiers[GROUP_INTEGRAL])
    value = round_as[self->modifiers[GROUP_INTEGRAL]](value);
  return self->type.kind & KINDS_FLOAT ? write_float (self->type, value)
                                       : write_clamped (self, value);
}

/* clang-format off */
COMPUTE (from_integer, read_integer, write_bits, convert_integer (self, a))
COMPUTE (from_float, read_bits, write_bits, convert_float (self, a))

const Operation conversion_operations[] = {
  { "cvt", KINDS_INTEGER, 2, from_integer, WITH (ROUNDING) | WITH (FLUSH) | WITH (SATURATE) },
  { "cvt", KINDS_FLOAT, 2, from_float,
    WITH (ROUNDING) | WITH (INTEGRAL) | WITH (FLUSH) | WITH (SATURATE) },
  { NULL },
};
/* clang-format on */
