/* What the generated loops are made of. Expressions are written for single numbers, and the compiler
 * vectorises them. */

#pragma once

#include "vast/backends/cpu/loops-private.h"

#include <float.h>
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

/* The functions of cl/functions.cl need an instruction for fma. Without one, the C library's take their place. */
#ifdef FP_FAST_FMA
#define OWN_OR(own, library) own
#else
#define OWN_OR(own, library) library
#endif

/* OpenCL's functions, as the templates use them. */
#define any(condition) (condition)
#define either_float(narrow, wide) (narrow)
#define either_double(narrow, wide) (wide)

/* The union names only the copy, since Clang wants a compound literal within a type's definition to be constant. */
#define BITS_AS(type, value)    \
  ({                            \
    __auto_type copy = (value); \
    ((union {                   \
      typeof (copy) from;       \
      type to;                  \
    }){ copy })                 \
        .to;                    \
  })

extern const VastFormulaLoops VAST_OF_SET (formulas);
extern const VastMoves VAST_OF_SET (moves);
extern const VastProcedureFunc VAST_OF_SET (procedures)[][VAST_N_REAL_DTYPES];

#define FOR_EACH_LANE(lane) \
  _Pragma ("omp simd simdlen (16)") for (int lane = 0; (lane) < VAST_CHUNK; (lane)++)
#define STEP(operand) ((varying >> (operand)) & 1 ? VAST_CHUNK : 0)

#define LOOP(name)                                                                       \
  __attribute__ ((flatten)) static void name (gpointer result, gconstpointer first,      \
                                              gconstpointer second, gconstpointer third, \
                                              guint varying, gsize n_lanes)

/* The compiler fills its vectors by the narrowest type, so a loop that mixes widths needs more lanes at once. And
 * the long chain of steps in a function of floats runs faster beside those of other vectors. */
#define MOST_LANES 64
#define INTERLEAVED(T) (4 * VAST_VECTOR_SIZE / (int) sizeof (T))

#define APPLY_IN_CHUNKS(chunk, pragma, R, A, T, expression)                                    \
  for (; n_lanes > ((chunk) > VAST_CHUNK ? (chunk) -1 : 0);                                    \
       n_lanes -= MIN (n_lanes, chunk), to += (chunk), x += STEP (0) * ((chunk) / VAST_CHUNK), \
       y += STEP (1) * ((chunk) / VAST_CHUNK), z += STEP (2) * ((chunk) / VAST_CHUNK))         \
    _Pragma (G_STRINGIFY (pragma)) for (int lane = 0; lane < (chunk); lane++)                  \
    {                                                                                          \
      G_GNUC_UNUSED const A a = x[lane];                                                       \
      G_GNUC_UNUSED const T b = y[lane], c = z[lane];                                          \
      to[lane] = (R) (expression);                                                             \
    }

#define LENGTHEN(operand, number, copy)             \
  if (!STEP (number))                               \
    {                                               \
      for (int lane = 0; lane < MOST_LANES; lane++) \
        (copy)[lane] = *(operand);                  \
      (operand) = (copy);                           \
    }

/* The operands have the type A, T and T, and the result R. Those that go unused cost nothing. The loop takes
 * @width lanes at once while it has that many. */
#define ELEMENTWISE(name, width, R, A, T, expression)                                \
  LOOP (name)                                                                        \
  {                                                                                  \
    const A *x = first;                                                              \
    const T *y = second, *z = third;                                                 \
    R *to = result;                                                                  \
    A long_x[MOST_LANES];                                                            \
    T long_y[MOST_LANES], long_z[MOST_LANES];                                        \
    if ((width) > VAST_CHUNK && n_lanes >= (width))                                  \
      {                                                                              \
        LENGTHEN (x, 0, long_x)                                                      \
        LENGTHEN (y, 1, long_y)                                                      \
        LENGTHEN (z, 2, long_z)                                                      \
        APPLY_IN_CHUNKS (width, omp simd simdlen (width), R, A, T, expression)       \
      }                                                                              \
    APPLY_IN_CHUNKS (VAST_CHUNK, omp simd simdlen (VAST_CHUNK), R, A, T, expression) \
  }

/* A block that has an operand which @is_far goes through the whole expression, one lane at a time. Any other takes
 * @near, which leaves out the slow path. */
#define GUARDED(name, T, is_far, expression, near)                                             \
  ELEMENTWISE (name##_near, INTERLEAVED (T), T, T, T, near)                                    \
  LOOP (name)                                                                                  \
  {                                                                                            \
    const T *x = first, *y = second;                                                           \
    int has_far[VAST_CHUNK] = { 0 }, has_any = 0;                                              \
    for (int rest = (int) n_lanes; rest > 0; rest -= VAST_CHUNK, x += STEP (0), y += STEP (1)) \
      FOR_EACH_LANE (lane)                                                                     \
      {                                                                                        \
        G_GNUC_UNUSED const T a = x[lane], b = y[lane];                                        \
        has_far[lane] |= (lane < rest) & (is_far);                                             \
      }                                                                                        \
    for (int lane = 0; lane < VAST_CHUNK; lane++)                                              \
      has_any |= has_far[lane];                                                                \
    if (!has_any)                                                                              \
      name##_near (result, first, second, third, varying, n_lanes);                            \
    for (gsize lane = 0; has_any && lane < n_lanes; lane++)                                    \
      {                                                                                        \
        G_GNUC_UNUSED const T a = ((const T *) first)[STEP (0) ? lane : 0],                    \
                              b = ((const T *) second)[STEP (1) ? lane : 0];                   \
        ((T *) result)[lane] = (expression);                                                   \
      }                                                                                        \
  }

/* Reducers. Values have the type T and positions the type M. LOCATES is 0 for a reducer without positions, whose code
 * for them then vanishes. */

#define ROW(type, block) ((type *) ((block).start + (gint64) row * (block).pitch))

/* Combines the accumulator (@value, @position) with the term (@term, @place), where @is_taken. The rule has less to
 * compare if the term is known to be @is_later. */
#define UPDATE_IN_ORDER(T, M, LOCATES, rule, is_taken, is_later, value, position, term, place) \
  {                                                                                            \
    const T a = (value), b = (term);                                                           \
    const M own = LOCATES ? (position) : 0, other = LOCATES ? (place) : 0;                     \
    G_GNUC_UNUSED const M c = (is_later) ? 0 : own, d = (is_later) ? 1 : other;                \
    const int takes = (is_taken) & (LOCATES ? (int) (rule) : 1);                               \
    const T next = LOCATES ? b : (T) (rule);                                                   \
    (value) = takes ? next : a;                                                                \
    if (LOCATES)                                                                               \
      (position) = takes ? other : own;                                                        \
  }

#define UPDATE(T, M, LOCATES, rule, is_taken, ...) \
  UPDATE_IN_ORDER (T, M, LOCATES, rule, is_taken, 0, __VA_ARGS__)

#define REDUCER_LOOP(name)                                                                 \
  static void name (const VastRows *to, const VastRows *from, guint varying, gsize n_rows, \
                    gsize n_lanes)

#define COMBINE(name, T, M, LOCATES, rule)                                                 \
  REDUCER_LOOP (name)                                                                      \
  {                                                                                        \
    for (gsize row = 0; row < n_rows; row++)                                               \
      {                                                                                    \
        T *values = ROW (T, to[0]);                                                        \
        M *positions = ROW (M, to[LOCATES]);                                               \
        const T *terms = ROW (T, from[0]);                                                 \
        const M *places = ROW (M, from[LOCATES]);                                          \
        for (gsize first = 0; first < n_lanes;                                             \
             first += VAST_CHUNK, terms += STEP (0), places += STEP (1))                   \
          FOR_EACH_LANE (lane)                                                             \
        UPDATE (T, M, LOCATES, rule, 1, (values + first)[lane], (positions + first)[lane], \
                terms[lane], places[lane])                                                 \
      }                                                                                    \
  }

#define TERM(chunk) (terms + (chunk) *STEP (0))[lane]
#define PLACE(chunk) (places + (chunk) *STEP (1))[lane]

/* The chains of comparisons leave the processor no room to run ahead to its next loads. */
static inline void
prefetch_ahead (gconstpointer terms, gsize size)
{
  for (gsize offset = 0; offset < size; offset += 64)
    __builtin_prefetch ((const gchar *) terms + 4096 + offset);
}

/* Copies of the accumulators stay in registers. If the rule REGROUPS with no effect on the result, four terms are
 * first combined with each other, so that the accumulators wait for fewer turns. */
#define CONDENSE(name, T, M, LOCATES, rule, REGROUPS)                                              \
  REDUCER_LOOP (name)                                                                              \
  {                                                                                                \
    const gboolean regroups = REGROUPS && (!LOCATES || (varying & VAST_POSITIONS_RISE));           \
    for (gsize row = 0; row < n_rows; row++)                                                       \
      {                                                                                            \
        T values[VAST_CHUNK];                                                                      \
        M positions[VAST_CHUNK];                                                                   \
        const T *terms = ROW (T, from[0]);                                                         \
        const M *places = ROW (M, from[LOCATES]);                                                  \
        int rest = (int) n_lanes;                                                                  \
        FOR_EACH_LANE (lane)                                                                       \
        values[lane] = ROW (T, to[0])[lane], positions[lane] = LOCATES ? ROW (M, to[1])[lane] : 0; \
        for (; regroups && rest >= 4 * VAST_CHUNK;                                                 \
             prefetch_ahead (terms, sizeof (T) * 4 * VAST_CHUNK), rest -= 4 * VAST_CHUNK,          \
             terms += 4 * STEP (0), places += 4 * STEP (1))                                        \
          FOR_EACH_LANE (lane)                                                                     \
          {                                                                                        \
            T early = TERM (0), late = TERM (2);                                                   \
            M early_place = LOCATES ? PLACE (0) : 0, late_place = LOCATES ? PLACE (2) : 0;         \
            UPDATE_IN_ORDER (T, M, LOCATES, rule, 1, 1, early, early_place, TERM (1), PLACE (1))   \
            UPDATE_IN_ORDER (T, M, LOCATES, rule, 1, 1, late, late_place, TERM (3), PLACE (3))     \
            UPDATE_IN_ORDER (T, M, LOCATES, rule, 1, 1, early, early_place, late, late_place)      \
            UPDATE_IN_ORDER (T, M, LOCATES, rule, 1, 1, values[lane], positions[lane], early,      \
                             early_place)                                                          \
          }                                                                                        \
        for (; rest > 0; rest -= VAST_CHUNK, terms += STEP (0), places += STEP (1))                \
          FOR_EACH_LANE (lane)                                                                     \
        UPDATE (T, M, LOCATES, rule, lane < rest, values[lane], positions[lane], TERM (0),         \
                PLACE (0))                                                                         \
        memcpy (ROW (T, to[0]), values, sizeof values);                                            \
        if (LOCATES)                                                                               \
          memcpy (ROW (M, to[1]), positions, sizeof positions);                                    \
      }                                                                                            \
  }

/* The upper half of the lanes goes into the lower, as in a compiled kernel. */
#define HALVE(n, T, M, LOCATES, rule)                                                    \
  _Pragma ("omp simd") for (int lane = 0; lane < (n); lane++)                            \
      UPDATE (T, M, LOCATES, rule, 1, values[lane], positions[lane], values[lane + (n)], \
              positions[lane + (n)])

#define FOLD(name, T, M, LOCATES, rule)                                               \
  REDUCER_LOOP (name)                                                                 \
  {                                                                                   \
    for (gsize row = 0; row < n_rows; row++)                                          \
      {                                                                               \
        T *values = ROW (T, from[0]);                                                 \
        M *positions = ROW (M, from[LOCATES]);                                        \
        HALVE (8, T, M, LOCATES, rule)                                                \
        HALVE (4, T, M, LOCATES, rule)                                                \
        HALVE (2, T, M, LOCATES, rule)                                                \
        HALVE (1, T, M, LOCATES, rule)                                                \
        memcpy (ROW (T, to[0]), LOCATES ? (gpointer) positions : values, sizeof (T)); \
      }                                                                               \
  }

#define PROCEDURE(name, call) \
  static void name (gint64 item, const gintptr *origins, const gint64 *numbers) { call; }
