/* Counter-based random numbers. Element i of a result, in row-major order, comes from the counter i, and from
 * i + 2⁶² where it needs more bits. So there is no state, and drawing fuses as arithmetic does. */

#include "vast/ir/arranging-private.h"
#include "vast/ir/formula-private.h"
#include "vast/routines/random-private.h"

#include <math.h>

#define SECOND_DRAW (G_GINT64_CONSTANT (1) << 62)
#define FIRST_SUBKEY G_MININT64

#define NEGATIVE_DEVIATION "a deviation cannot be negative"
#define NEGATIVE_SCALE "a scale cannot be negative"
#define ENDLESS_RANGE "the distance between the bounds is not finite"

#define SHIFTED(a, bits) OF2 (BITWISE_RIGHT_SHIFT, a, WHOLE (bits))
#define LOW_HALF(a) OF2 (BITWISE_AND, a, WHOLE (G_MAXUINT32))

typedef enum
{
  UNIFORM,
  NORMAL,
  INTEGERS,
  SPLIT,
  BITS,
  EXPONENTIAL,
} Routine;

/* A negative integer wraps. */
static const VastValue *
as_word (VastTrace *trace, const VastValue *integers)
{
  if (!vast_dtype_is_integer (integers->dtype))
    vast_trace_fail (trace, VAST_ERROR_TYPE, "it takes an integer, not %s",
                     vast_dtype_get_name (integers->dtype));
  return CAST (CAST (integers, integers->dtype), VAST_DTYPE_UINT64);
}

static const VastValue *
draw (VastTrace *trace, const VastValue *key, const VastLayout *shape, gint64 first)
{
  const VastValue *counters =
      PLUS (CAST (vast_trace_counter (trace, VAST_DTYPE_INT64, shape), VAST_DTYPE_UINT64),
            as_word (trace, WHOLE (first)));

  if (key->layout->rank > 0)
    vast_trace_fail (trace, VAST_ERROR_VALUE, "a key is one integer, not an array of shape %s",
                     VAST_SHAPE_TEXT (key->layout));
  return OF2 (THREEFRY, counters, as_word (trace, key));
}

/* The highest bits that the float holds, as a multiple of its precision in [0, 1). */
static const VastValue *
to_fraction (VastTrace *trace, const VastValue *bits, VastDType dtype)
{
  gboolean is_single = dtype == VAST_DTYPE_FLOAT32;

  bits =
      CAST (SHIFTED (bits, is_single ? 40 : 11), is_single ? VAST_DTYPE_INT32 : VAST_DTYPE_INT64);
  return TIMES (CAST (bits, dtype), NUMBER (is_single ? 0x1p-24 : 0x1p-53));
}

/* By the method of Box and Muller. One draw holds the bits for both fractions of a float32. */
static const VastValue *
draw_normal (VastTrace *trace, const VastValue *key, const VastLayout *shape, VastDType dtype)
{
  const VastValue *first = draw (trace, key, shape, 0);
  const VastValue *second = dtype == VAST_DTYPE_FLOAT32
                                ? OF2 (BITWISE_LEFT_SHIFT, first, WHOLE (32))
                                : draw (trace, key, shape, SECOND_DRAW);
  const VastValue *radius = OF (
      SQRT, TIMES (NUMBER (-2), OF (LOG, MINUS (NUMBER (1), to_fraction (trace, first, dtype)))));

  return TIMES (radius, OF (COS, TIMES (NUMBER (2 * G_PI), to_fraction (trace, second, dtype))));
}

/* The upper 64 bits of a product. */
static const VastValue *
multiply_high (VastTrace *trace, const VastValue *a, const VastValue *b)
{
  const VastValue *middle = PLUS (TIMES (SHIFTED (a, 32), LOW_HALF (b)),
                                  SHIFTED (TIMES (LOW_HALF (a), LOW_HALF (b)), 32));
  const VastValue *carry =
      SHIFTED (PLUS (LOW_HALF (middle), TIMES (LOW_HALF (a), SHIFTED (b, 32))), 32);

  return PLUS (PLUS (TIMES (SHIFTED (a, 32), SHIFTED (b, 32)), SHIFTED (middle, 32)), carry);
}

static void
check_bounds (VastTrace *trace, VastScalar low, VastScalar high, VastDType dtype)
{
  gboolean is_empty = low.dtype == high.dtype && low.dtype == VAST_DTYPE_INT64
                          ? low.integer >= high.integer
                      : low.dtype == high.dtype ? low.natural >= high.natural
                                                : low.dtype == VAST_DTYPE_UINT64;

  if (is_empty)
    vast_trace_fail (trace, VAST_ERROR_VALUE, "the lower bound is not below the upper one");
  high.natural--;
  vast_scalar_check_fits (low, dtype, vast_trace_get_error (trace));
  vast_scalar_check_fits (high, dtype, vast_trace_get_error (trace));
}

/* Compares integers exactly, whatever their dtypes. */
static const VastValue *
compare (VastTrace *trace, VastPrimitive comparison, const VastValue *a, const VastValue *b)
{
  return vast_lower_primitive (trace, comparison, (const VastValue *[]){ a, b });
}

/* For bounds that are not both known when the call is lowered. */
static void
require_bounds (VastTrace *trace, const VastValue *low, const VastValue *high, VastDType dtype)
{
  gint64 least;
  guint64 greatest;

  vast_dtype_get_integer_limits (dtype, &least, &greatest, NULL);
  vast_trace_require (trace, compare (trace, VAST_PRIMITIVE_LESS, low, high), VAST_ERROR_VALUE,
                      "a lower bound is not below the upper one");

  const VastValue *fits = compare (trace, VAST_PRIMITIVE_GREATER_EQUAL, low, WHOLE (least));

  if (greatest < G_MAXUINT64)
    fits = OF2 (
        LOGICAL_AND, fits,
        compare (trace, VAST_PRIMITIVE_LESS_EQUAL, high,
                 vast_trace_scalar (trace, greatest < G_MAXINT64 ? VAST_INTEGER (greatest + 1)
                                                                 : VAST_NATURAL (greatest + 1))));
  vast_trace_require (trace, fits, VAST_ERROR_VALUE, "a bound is out of range for the dtype");
}

/* The range times a fraction of 128 bits, so that no integer is likelier than another by more than 2⁻⁶⁴. */
static const VastValue *
draw_integers (VastTrace *trace, const VastValue *const *arrays, const VastLayout *shape,
               VastDType dtype)
{
  const VastValue *low = as_word (trace, arrays[1]),
                  *range = MINUS (as_word (trace, arrays[2]), low);
  const VastValue *first = draw (trace, arrays[0], shape, 0), *rest = TIMES (first, range);
  const VastValue *carries = BELOW (
      PLUS (rest, multiply_high (trace, draw (trace, arrays[0], shape, SECOND_DRAW), range)), rest);

  if (trace->error == NULL && arrays[1]->is_weak && arrays[2]->is_weak)
    check_bounds (trace, vast_value_get_scalar (arrays[1]), vast_value_get_scalar (arrays[2]),
                  dtype);
  else
    require_bounds (trace, arrays[1], arrays[2], dtype);

  /* The whole range of int64 wraps to 0, although its bounds differ. */
  const VastValue *is_whole =
      OF2 (LOGICAL_AND, IS (range, WHOLE (0)),
           OF2 (NOT_EQUAL, BELOW (arrays[1], WHOLE (0)), BELOW (arrays[2], WHOLE (0))));

  return WHERE (is_whole, first, PLUS (PLUS (multiply_high (trace, first, range), carries), low));
}

const VastValue *
vast_lower_random_fractions (VastTrace *trace, const VastValue *key, const VastLayout *shape,
                             VastDType dtype)
{
  return to_fraction (trace, draw (trace, key, shape, 0), dtype);
}

const VastValue *
vast_lower_random_waits (VastTrace *trace, const VastValue *key, const VastLayout *shape,
                         VastDType dtype)
{
  return OF (NEGATIVE,
             OF (LOG1P, OF (NEGATIVE, vast_lower_random_fractions (trace, key, shape, dtype))));
}

const VastValue *
vast_lower_random_positions (VastTrace *trace, const VastValue *key, const VastLayout *shape,
                             gint64 length)
{
  const VastValue *arrays[] = { key, WHOLE (0), WHOLE (length) };

  return CAST (draw_integers (trace, arrays, shape, VAST_DTYPE_INT64), VAST_DTYPE_INT64);
}

const VastValue *
vast_lower_random_keys (VastTrace *trace, const VastValue *key, const VastLayout *shape)
{
  return draw (trace, key, shape, FIRST_SUBKEY);
}

static const VastValue *
draw_exponential (VastTrace *trace, const VastValue *const *arrays, const VastLayout *shape,
                  VastDType dtype)
{
  const VastValue *scale = CAST (arrays[1], dtype);

  if (!arrays[1]->is_weak)
    vast_trace_require (trace, OF (LOGICAL_NOT, BELOW (scale, NUMBER (0))), VAST_ERROR_VALUE,
                        NEGATIVE_SCALE);
  return TIMES (vast_lower_random_waits (trace, arrays[0], shape, dtype), scale);
}

static const VastValue *
lower_distribution (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  Routine routine = call->routine->variant;
  VastDType dtype = vast_option_get_dtype (
      &call->options[0], routine == INTEGERS ? VAST_DTYPE_INT64 : VAST_DTYPE_FLOAT64);
  VastLayout shape;

  if (routine == INTEGERS ? !vast_dtype_is_integer (dtype) : !vast_dtype_is_float (dtype))
    return vast_fail_null (&trace->error, VAST_ERROR_TYPE, "it cannot give %s",
                           vast_dtype_get_name (dtype));
  if (!vast_option_get_shape (&call->options[1], trace, &shape))
    return NULL;
  if (routine == INTEGERS)
    return vast_trace_fill (trace, draw_integers (trace, arrays, &shape, dtype), dtype, &shape);
  if (routine == EXPONENTIAL)
    return vast_trace_fill (trace, draw_exponential (trace, arrays, &shape, dtype), dtype, &shape);

  const VastValue *origin = CAST (arrays[1], dtype), *other = CAST (arrays[2], dtype);

  if (routine == NORMAL && !arrays[2]->is_weak)
    vast_trace_require (trace, OF (LOGICAL_NOT, BELOW (other, NUMBER (0))), VAST_ERROR_VALUE,
                        NEGATIVE_DEVIATION);
  if (routine == UNIFORM && !(arrays[1]->is_weak && arrays[2]->is_weak))
    vast_trace_require (trace, OF (ISFINITE, MINUS (other, origin)), VAST_ERROR_OVERFLOW,
                        ENDLESS_RANGE);

  const VastValue *steps =
      routine == NORMAL ? TIMES (other, draw_normal (trace, arrays[0], &shape, dtype))
                        : TIMES (MINUS (other, origin),
                                 vast_lower_random_fractions (trace, arrays[0], &shape, dtype));

  return vast_trace_fill (trace, PLUS (origin, steps), dtype, &shape);
}

static const VastValue *
lower_split (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  VastLayout shape;

  return vast_option_get_shape (&VAST_LIST_OPTION (&call->options[0].integer, 1), trace, &shape)
             ? vast_lower_random_keys (trace, arrays[0], &shape)
             : NULL;
}

static const VastValue *
lower_bits (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  return OF2 (THREEFRY, as_word (trace, arrays[1]), as_word (trace, arrays[0]));
}

#define DISTRIBUTION(id, name, names)                   \
  [id] = { name,                                        \
           lower_distribution,                          \
           (id) == EXPONENTIAL ? 2 : 3,                 \
           .variant = (id),                             \
           .array_names = (names),                      \
           .options = { { "dtype", VAST_OPTION_DTYPE }, \
                        { "shape", VAST_OPTION_INTEGERS, TRUE } } }

const VastRoutine vast_random_routines[] = {
  DISTRIBUTION (UNIFORM, "random_uniform", "key, low, high"),
  DISTRIBUTION (NORMAL, "random_normal", "key, mean, deviation"),
  DISTRIBUTION (INTEGERS, "random_integers", "key, low, high"),
  [SPLIT] = { "random_split", lower_split, 1, .array_names = "key",
              .options = { { "count", VAST_OPTION_INTEGER, TRUE } } },
  [BITS] = { "random_bits", lower_bits, 2, .array_names = "keys, counters" },
  DISTRIBUTION (EXPONENTIAL, "random_exponential", "key, scale"),
  { NULL },
};

/* Gives FALSE for anything but a weak scalar. */
static gboolean
read_weak (VastArray *x, gdouble *value)
{
  if (!VAST_IS_ARRAY (x) || x->kind != VAST_ARRAY_WEAK)
    return FALSE;
  *value = vast_scalar_to_double (x->scalar);
  return TRUE;
}

/* Weak floats are checked here and not in the lowering, so that one plan serves all their values. */
static VastArray *
sample (Routine routine, VastDevice *device, VastDType dtype, VastOption shape,
        VastArray *const *arrays, GError **error)
{
  gdouble first, second;

  if (vast_error_is_set (error))
    return NULL;
  if (routine == NORMAL && read_weak (arrays[2], &second) && second < 0)
    return vast_fail_null (error, VAST_ERROR_VALUE, "random_normal: " NEGATIVE_DEVIATION);
  if (routine == EXPONENTIAL && read_weak (arrays[1], &first) && first < 0)
    return vast_fail_null (error, VAST_ERROR_VALUE, "random_exponential: " NEGATIVE_SCALE);
  if (routine == UNIFORM && read_weak (arrays[1], &first) && read_weak (arrays[2], &second)
      && !(fabs (second - first) <= (dtype == VAST_DTYPE_FLOAT32 ? G_MAXFLOAT : G_MAXDOUBLE)))
    return vast_fail_null (error, VAST_ERROR_OVERFLOW, "random_uniform: " ENDLESS_RANGE);
  return vast_dispatch (
      &(VastCall){ &vast_random_routines[routine], { VAST_DTYPE_OPTION (dtype), shape } }, device,
      arrays, error);
}

/**
 * vast_random_uniform:
 * @device: (nullable): the device, or %NULL for that of the arrays, else the default
 * @dtype: a float dtype, or %VAST_DTYPE_INVALID for float64
 * @shape: (array length=rank) (nullable): the extent of each axis
 * @rank: the number of axes
 * @key: a weak integer, or an integer array of rank 0
 * @low: the lower bound, which broadcasts to the shape
 * @high: the upper bound, which only rounding can reach
 * @error: return location for an error
 *
 * Draws floats that are spread evenly. A key gives the same ones on every device.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_random_uniform (VastDevice *device, VastDType dtype, const gint64 *shape, gsize rank,
                     VastArray *key, VastArray *low, VastArray *high, GError **error)
{
  return sample (UNIFORM, device, dtype, VAST_LIST_OPTION (shape, rank),
                 VAST_ARRAYS (key, low, high), error);
}

/**
 * vast_random_normal:
 * @device: (nullable): the device, or %NULL for that of the arrays, else the default
 * @dtype: a float dtype, or %VAST_DTYPE_INVALID for float64
 * @shape: (array length=rank) (nullable): the extent of each axis
 * @rank: the number of axes
 * @key: a weak integer, or an integer array of rank 0
 * @mean: the mean, which broadcasts to the shape
 * @deviation: the standard deviation
 * @error: return location for an error
 *
 * Draws from a normal distribution. Between devices, standard ones differ by at most 1e-5 in
 * float32 and 1e-13 in float64.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_random_normal (VastDevice *device, VastDType dtype, const gint64 *shape, gsize rank,
                    VastArray *key, VastArray *mean, VastArray *deviation, GError **error)
{
  return sample (NORMAL, device, dtype, VAST_LIST_OPTION (shape, rank),
                 VAST_ARRAYS (key, mean, deviation), error);
}

/**
 * vast_random_exponential:
 * @device: (nullable): the device, or %NULL for that of the arrays, else the default
 * @dtype: a float dtype, or %VAST_DTYPE_INVALID for float64
 * @shape: (array length=rank) (nullable): the extent of each axis
 * @rank: the number of axes
 * @key: a weak integer, or an integer array of rank 0
 * @scale: the mean, which broadcasts to the shape
 * @error: return location for an error
 *
 * Draws from an exponential distribution.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_random_exponential (VastDevice *device, VastDType dtype, const gint64 *shape, gsize rank,
                         VastArray *key, VastArray *scale, GError **error)
{
  return sample (EXPONENTIAL, device, dtype, VAST_LIST_OPTION (shape, rank),
                 VAST_ARRAYS (key, scale), error);
}

/**
 * vast_random_integers:
 * @device: (nullable): the device, or %NULL for that of the arrays, else the default
 * @dtype: an integer dtype, or %VAST_DTYPE_INVALID for int64
 * @shape: (array length=rank) (nullable): the extent of each axis
 * @rank: the number of axes
 * @key: a weak integer, or an integer array of rank 0
 * @low: the lowest, which broadcasts to the shape
 * @high: one more than the highest
 * @error: return location for an error
 *
 * Draws integers that are spread evenly. A key gives the same ones on every device.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_random_integers (VastDevice *device, VastDType dtype, const gint64 *shape, gsize rank,
                      VastArray *key, VastArray *low, VastArray *high, GError **error)
{
  return sample (INTEGERS, device, dtype, VAST_LIST_OPTION (shape, rank),
                 VAST_ARRAYS (key, low, high), error);
}

/**
 * vast_random_split:
 * @device: (nullable): the device, or %NULL for that of the key, else the default
 * @key: a weak integer, or an integer array of rank 0
 * @count: how many keys to make
 * @error: return location for an error
 *
 * Derives keys whose numbers are independent of each other and of those of @key.
 *
 * Returns: (transfer full): a vector of uint64
 */
VastArray *
vast_random_split (VastDevice *device, VastArray *key, gint64 count, GError **error)
{
  return vast_dispatch (
      &(VastCall){ &vast_random_routines[SPLIT], { VAST_INTEGER_OPTION (count) } }, device,
      VAST_ARRAYS (key), error);
}

VastArray *
vast_random_bits_on (VastDevice *device, VastArray *keys, VastArray *counters, GError **error)
{
  return vast_dispatch (&(VastCall){ .routine = &vast_random_routines[BITS] }, device,
                        VAST_ARRAYS (keys, counters), error);
}

/**
 * vast_random_bits:
 * @keys: integers
 * @counters: integers that broadcast with them
 * @error: return location for an error
 *
 * Computes the generator itself, Threefry-2x32 with 20 rounds. The first word of a key, a counter
 * or a result is its lower half.
 *
 * Returns: (transfer full): a new array of uint64
 */
VastArray *
vast_random_bits (VastArray *keys, VastArray *counters, GError **error)
{
  return vast_random_bits_on (NULL, keys, counters, error);
}
