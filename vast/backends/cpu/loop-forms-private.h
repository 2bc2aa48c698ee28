/* What the generated loops are made of. Expressions are written for single numbers, and the compiler
 * vectorises them. */

#pragma once

#include "vast/backends/cpu/loops-private.h"

#include <stdint.h>
#include <tgmath.h>

/* glibc declares the vector forms of its functions only under -ffast-math. */
#ifdef VAST_HAS_LIBMVEC
#define VECTORISED(name, n_operands)                                                            \
  __attribute__ ((simd ("notinbranch"), const)) double (name) (OPERANDS_##n_operands (double)); \
  __attribute__ ((simd ("notinbranch"), const)) float (name##f) (OPERANDS_##n_operands (float))
#define OPERANDS_1(type) type
#define OPERANDS_2(type) type, type

VECTORISED (acos, 1);
VECTORISED (acosh, 1);
VECTORISED (asin, 1);
VECTORISED (asinh, 1);
VECTORISED (atan, 1);
VECTORISED (atan2, 2);
VECTORISED (atanh, 1);
VECTORISED (cos, 1);
VECTORISED (cosh, 1);
VECTORISED (exp, 1);
VECTORISED (expm1, 1);
VECTORISED (hypot, 2);
VECTORISED (log, 1);
VECTORISED (log10, 1);
VECTORISED (log1p, 1);
VECTORISED (log2, 1);
VECTORISED (pow, 2);
VECTORISED (sin, 1);
VECTORISED (sinh, 1);
VECTORISED (tan, 1);
VECTORISED (tanh, 1);
#endif

/* OpenCL's functions, as the templates use them. */
#define any(condition) (condition)
#define BITS_AS(type, value) \
  (((union {                 \
     typeof (value) from;    \
     type to;                \
   }){ value })              \
       .to)
#define BITS_AS_int8_t(value) BITS_AS (int8_t, value)
#define BITS_AS_int16_t(value) BITS_AS (int16_t, value)
#define BITS_AS_int32_t(value) BITS_AS (int32_t, value)
#define BITS_AS_int64_t(value) BITS_AS (int64_t, value)
#define BITS_AS_uint8_t(value) BITS_AS (uint8_t, value)
#define BITS_AS_uint16_t(value) BITS_AS (uint16_t, value)
#define BITS_AS_uint32_t(value) BITS_AS (uint32_t, value)
#define BITS_AS_uint64_t(value) BITS_AS (uint64_t, value)

/* libmvec takes a lane that underflows by itself, at fifteen times the cost. So one that is sure to give
 * 0 is cleared before and after. */
#define MASKED_EXP(name, type, mask_type, lowest)   \
  static inline type name (type a)                  \
  {                                                 \
    mask_type mask = -(mask_type) !(a < (lowest));  \
    mask_type bits = BITS_AS (mask_type, a) & mask; \
    type power = BITS_AS (type, bits);              \
    power = exp (power);                            \
    bits = BITS_AS (mask_type, power) & mask;       \
    return BITS_AS (type, bits);                    \
  }

MASKED_EXP (exp_of_float, float, uint32_t, -104)
MASKED_EXP (exp_of_double, double, uint64_t, -746)

#undef exp
#define exp(a) _Generic((a), float : exp_of_float, double : exp_of_double) (a)

#define FOR_EACH_LANE(lane) _Pragma ("omp simd") for (int lane = 0; (lane) < VAST_CHUNK; (lane)++)
#define STEP(operand) ((varying >> (operand)) & 1 ? VAST_CHUNK : 0)

#define LOOP(name)                                                              \
  static void name (gpointer result, gconstpointer first, gconstpointer second, \
                    gconstpointer third, guint varying, gsize n_lanes)

/* The compiler fills its vectors by the narrowest type, so a loop that mixes widths needs more lanes at once. */
#define LONG_CHUNK 64

#define APPLY_IN_CHUNKS(chunk, R, A, T, expression)                                            \
  for (; n_lanes > ((chunk) > VAST_CHUNK ? (chunk) -1 : 0);                                    \
       n_lanes -= MIN (n_lanes, chunk), to += (chunk), x += STEP (0) * ((chunk) / VAST_CHUNK), \
       y += STEP (1) * ((chunk) / VAST_CHUNK), z += STEP (2) * ((chunk) / VAST_CHUNK))         \
    _Pragma ("omp simd") for (int lane = 0; lane < (chunk); lane++)                            \
    {                                                                                          \
      G_GNUC_UNUSED const A a = x[lane];                                                       \
      G_GNUC_UNUSED const T b = y[lane], c = z[lane];                                          \
      to[lane] = (R) (expression);                                                             \
    }

#define LENGTHEN(operand, number, copy)             \
  if (!STEP (number))                               \
    {                                               \
      for (int lane = 0; lane < LONG_CHUNK; lane++) \
        (copy)[lane] = *(operand);                  \
      (operand) = (copy);                           \
    }

/* The operands have the type A, T and T, and the result R. Those that go unused cost nothing. */
#define ELEMENTWISE(name, R, A, T, expression)                       \
  LOOP (name)                                                        \
  {                                                                  \
    const A *x = first;                                              \
    const T *y = second, *z = third;                                 \
    R *to = result;                                                  \
    A long_x[LONG_CHUNK];                                            \
    T long_y[LONG_CHUNK], long_z[LONG_CHUNK];                        \
    if ((sizeof (R) < 4 || sizeof (A) < 4) && n_lanes >= LONG_CHUNK) \
      {                                                              \
        LENGTHEN (x, 0, long_x)                                      \
        LENGTHEN (y, 1, long_y)                                      \
        LENGTHEN (z, 2, long_z)                                      \
        APPLY_IN_CHUNKS (LONG_CHUNK, R, A, T, expression)            \
      }                                                              \
    APPLY_IN_CHUNKS (VAST_CHUNK, R, A, T, expression)                \
  }

/* Two sets of accumulators hide the latency of one. */
#define CONDENSE(name, T, expression)                                               \
  static inline T name##_of (T a, T b) { return (T) (expression); }                 \
  LOOP (name)                                                                       \
  {                                                                                 \
    const T *x = first, *identity = second;                                         \
    T *to = result, even[VAST_CHUNK], odd[VAST_CHUNK];                              \
    FOR_EACH_LANE (lane)                                                            \
    even[lane] = odd[lane] = identity[lane];                                        \
    for (; n_lanes >= 2 * VAST_CHUNK; n_lanes -= 2 * VAST_CHUNK, x += 2 * STEP (0)) \
      FOR_EACH_LANE (lane)                                                          \
      {                                                                             \
        even[lane] = name##_of (even[lane], x[lane]);                               \
        odd[lane] = name##_of (odd[lane], x[STEP (0) + lane]);                      \
      }                                                                             \
    FOR_EACH_LANE (lane)                                                            \
    to[lane] = name##_of (to[lane], name##_of (even[lane], odd[lane]));             \
    if (n_lanes >= VAST_CHUNK)                                                      \
      {                                                                             \
        FOR_EACH_LANE (lane)                                                        \
        to[lane] = name##_of (to[lane], x[lane]);                                   \
        x += STEP (0);                                                              \
      }                                                                             \
    for (gsize lane = 0; lane < n_lanes % VAST_CHUNK; lane++)                       \
      to[lane] = name##_of (to[lane], x[lane]);                                     \
  }

#define FOLD(name, T, expression)                                                              \
  static inline T name##_of (T a, T b) { return (T) (expression); }                            \
  LOOP (name)                                                                                  \
  {                                                                                            \
    const T *x = first;                                                                        \
    T *to = result, four[4];                                                                   \
    for (int lane = 0; lane < 4; lane++)                                                       \
      four[lane] =                                                                             \
          name##_of (name##_of (x[lane], x[lane + 8]), name##_of (x[lane + 4], x[lane + 12])); \
    const T all = name##_of (name##_of (four[0], four[2]), name##_of (four[1], four[3]));      \
    FOR_EACH_LANE (lane)                                                                       \
    to[lane] = all;                                                                            \
  }

#define PROCEDURE(name, call) \
  static void name (gint64 item, const gintptr *origins, const gint64 *numbers) { call; }
