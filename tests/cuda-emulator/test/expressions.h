#pragma once

/* Expressions of a and b that both the host and the device compute. */

/* clang-format off */

/* Each has its allowed distance from libm, in units in the last place. */
#define REAL_EXPRESSIONS(X) \
  X (0, a + b) X (0, a - b) X (0, a * b) X (0, a / b) X (0, sqrt (a)) X (0, fabs (-a)) \
  X (0, floor (a)) X (0, ceil (a)) X (0, trunc (a)) X (0, round (a)) X (0, rint (a)) \
  X (0, fmod (a, b)) X (0, remainder (a, b)) X (0, copysign (a, b)) X (0, logb (a)) \
  X (0, fmin (a, b)) X (0, fmax (a, b)) X (0, fdim (a, b)) X (0, nextafter (a, b)) \
  X (0, fma (a, b, a)) X (0, ldexp (a, -140)) X (0, a < b) X (0, !(a >= b)) X (0, (float) a) \
  X (0, fabs (a) < 1e18f ? (long) a : 0) X (0, a > 0 && a < 4e9f ? (unsigned) a : 0) \
  X (3, sin (a)) X (3, cos (a)) X (5, tan (a)) X (3, asin (a)) X (3, acos (a)) X (3, atan (a)) \
  X (4, sinh (a)) X (3, cosh (a)) X (3, tanh (a)) X (4, asinh (a)) X (5, acosh (a)) \
  X (4, atanh (a)) X (3, exp (a)) X (3, exp2 (a)) X (2, expm1 (a)) X (2, log (a)) \
  X (2, log2 (a)) X (3, log10 (a)) X (2, log1p (a)) X (4, cbrt (a)) X (3, erf (a)) \
  X (6, erfc (a)) X (12, tgamma (a)) X (8, lgamma (fabs (a) + 3)) X (5, pow (a, b)) \
  X (4, hypot (a, b)) X (4, atan2 (a, b))

#define INTEGER_EXPRESSIONS(X, T) \
  X ((T) ((unsigned long) a + b)) X ((T) ((unsigned long) a - b)) X ((T) ((unsigned long) a * b)) \
  X ((T) b > 0 ? (T) a / (T) b : 0) X ((T) b > 0 ? (T) a % (T) b : 0) \
  X ((T) b < 0 && (T) b != (T) -1 ? (T) a / (T) b + (T) a % (T) b : 0) \
  X ((T) a / 7) X ((T) a % 10) X ((T) a >> (b & 7)) X ((T) a >> 3 & 15) \
  X ((T) ((unsigned long) a << (b & 63))) X ((T) (~a ^ (a & b))) X ((T) a < (T) b) \
  X ((T) a > (T) b ? (T) a : (T) b) X ((float) (T) a / 4) X ((double) (T) a / 4)

#define WIDE_EXPRESSIONS(X) \
  X ((__int128) a * b >> 64) X ((unsigned __int128) (unsigned long) a * (unsigned long) b >> 64) \
  X (((__int128) a * b + a) >> (b & 127)) X ((__int128) a * b / (a / 9 | 3)) \
  X ((__int128) a * a % ((__int128) b * 1000003 | 1)) \
  X ((unsigned __int128) ((__int128) a * b) / ((unsigned long) b >> 5 | 1) >> 13)

#define ALL_INTEGER_EXPRESSIONS(X) \
  INTEGER_EXPRESSIONS (X, signed char) INTEGER_EXPRESSIONS (X, unsigned char) \
  INTEGER_EXPRESSIONS (X, short) INTEGER_EXPRESSIONS (X, unsigned short) \
  INTEGER_EXPRESSIONS (X, int) INTEGER_EXPRESSIONS (X, unsigned) \
  INTEGER_EXPRESSIONS (X, long) INTEGER_EXPRESSIONS (X, unsigned long) WIDE_EXPRESSIONS (X)

/* clang-format on */

#define MAX_EXPRESSIONS 256
