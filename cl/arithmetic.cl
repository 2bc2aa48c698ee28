/* Templates for the primitives that need more than one expression; vast/kernel/template-private.h
 * explains the letters. One text serves signed and unsigned integers, so "is -1" also asks "is
 * negative". Results are NumPy's. The cpu back end compiles the same text as C, for single numbers. */

/* A float on its way to an int, a long or the bits of a ulong. One that is out of range gives what NumPy does on
 * x86, where a plain conversion would be undefined. */
static inline T
within_int_T (T a)
{
  return fabs (a) < (T) 0x1p31f ? a : (T) -0x1p31f;
}

static inline T
within_long_T (T a)
{
  return fabs (a) < (T) 0x1p63f ? a : (T) -0x1p63f;
}

static inline T
within_ulong_T (T a)
{
  return a >= (T) 0x1p64f ? (T) 0 : within_long_T (a >= (T) 0x1p63f ? a - 0x1p64f : a);
}

/* The sign and the payload of a computed NaN depend on the compiler, so every one is stored as the same. */
static inline T
canonical_T (T a)
{
  return a == a ? a : as_T ((U) either_S (0x7fc00000, 0x7ff8000000000000));
}

static inline M
is_minus_one_T (T a)
{
  return (a < (T) 0) & (a == (T) ((S) -1));
}

/* Division by 0, and of the lowest integer by -1, can end the process. */
static inline T
safe_divisor_T (T b)
{
  return (b == (T) 0) | is_minus_one_T (b) ? (T) 1 : b;
}

/* Whether a truncated division, which left this remainder, differs from a floored one. */
static inline M
needs_flooring_T (T rest, T divisor)
{
  return (rest != (T) 0) & ((rest < (T) 0) != (divisor < (T) 0));
}

static inline T
integer_quotient_T (T a, T b)
{
  const T divisor = safe_divisor_T (b);
  const T truncated = a / divisor;
  const T floored = needs_flooring_T (a - truncated * divisor, divisor) ? truncated - (T) 1 : truncated;
  return b == (T) 0 ? (T) 0 : is_minus_one_T (b) ? -a : floored;
}

static inline T
integer_remainder_T (T a, T b)
{
  const T divisor = safe_divisor_T (b);
  const T rest = a % divisor;
  return needs_flooring_T (rest, divisor) ? rest + divisor : rest;
}

static inline T
integer_reciprocal_T (T a)
{
  return (a == (T) 1) | is_minus_one_T (a) ? a : (T) 0;
}

/* A negative exponent gives the exact result rounded towards zero. */
static inline T
integer_power_T (T a, T b)
{
  T base = b < (T) 0 ? integer_reciprocal_T (a) : a;
  T result = (T) 1;
  for (U bits = as_U (b); any (bits != (U) 0); bits >>= (U) 1)
    {
      result = (bits & (U) 1) != (U) 0 ? result * base : result;
      base *= base;
    }
  return result;
}

static inline T
float_remainder_T (T a, T b)
{
  const T rest = fmod (a, b);
  return rest == (T) 0 ? copysign ((T) 0, b) : needs_flooring_T (rest, b) ? rest + b : rest;
}

/* Agrees with the remainder, which floor (a / b) does not where the quotient rounds up. With an
 * infinity it is the plain quotient, as the Array API prefers. */
static inline T
float_quotient_T (T a, T b)
{
  const T rest = fmod (a, b);
  const T near = (a - rest) / b - (needs_flooring_T (rest, b) & (rest == rest) ? (T) 1 : (T) 0);
  const T whole = near - floor (near) > (T) 0.5f ? floor (near) + (T) 1 : floor (near);
  return (b == (T) 0) | (fabs (a) == (T) INFINITY) | (fabs (b) == (T) INFINITY) ? a / b : near == (T) 0 ? copysign ((T) 0, a / b) : whole;
}

/* OpenCL takes a count modulo the width, whereas NumPy shifts every bit out. */
static inline M
is_within_width_T (T count)
{
  return as_U (count) < as_U ((T) ((S) (8 * sizeof (S))));
}

static inline T
shift_left_T (T a, T b)
{
  return is_within_width_T (b) ? a << b : (T) 0;
}

static inline T
shift_right_T (T a, T b)
{
  return is_within_width_T (b) ? a >> b : a < (T) 0 ? (T) ((S) -1) : (T) 0;
}

static inline T
sign_T (T a)
{
  return a > (T) 0 ? (T) 1 : a < (T) 0 ? (T) ((S) -1) : a == (T) 0 ? (T) 0 : a;
}

static inline T
log_add_exp_T (T a, T b)
{
  /* Equal infinities have no difference. */
  const T distance = a == b ? (T) 0 : fabs (a - b);
  return (a > b ? a : b) + log1p (exp (-distance));
}

/* One round of Threefry, whose second word must be cut to 32 bits before it is rotated. */
static inline T
mix_words_T (T first, T second, int rotation)
{
  const T word = second & (T) 0xffffffffu;
  return (word << rotation | word >> (32 - rotation)) ^ first;
}

/* Threefry-2x32 with 20 rounds, of Salmon, Moraes, Dror and Shaw (2011). The first word of the counter, of the
 * key and of the result is the low half. */
static inline T
threefry_T (T a, T b)
{
  T key = b, next = b >> 32, last = b ^ b >> 32 ^ (T) 0x1bd11bdau;
  T x = a + key, y = (a >> 32) + next;
#pragma unroll
  for (int group = 1; group <= 5; group++)
    {
      const T first = key;
      x += y, y = mix_words_T (x, y, group % 2 ? 13 : 17);
      x += y, y = mix_words_T (x, y, group % 2 ? 15 : 29);
      x += y, y = mix_words_T (x, y, group % 2 ? 26 : 16);
      x += y, y = mix_words_T (x, y, group % 2 ? 6 : 24);
      key = next, next = last, last = first;
      x += key, y += next + (T) group;
    }
  return (x & (T) 0xffffffffu) | y << 32;
}
