/* Runs formulas. The size of a float and the number of vectors in a strip are constants once the functions are
 * inlined, so the strip never leaves the registers. */

#include "vast/backends/cpu/formulas-private.h"

#include <math.h>
#ifdef __AVX2__
#include <immintrin.h>
#endif

#define VECTOR_SIZE VAST_VECTOR_SIZE
/* Half of the registers. */
#define LONG_STRIP (VECTOR_SIZE == 64 ? 16 : 8)

/* A strip of this many vectors or more holds whole chunks. */
#define SHORT_STRIP 8

#define VECTOR_OF(type) type __attribute__ ((vector_size (VECTOR_SIZE), aligned (1), may_alias))

typedef VECTOR_OF (float) Floats;
typedef VECTOR_OF (double) Doubles;
typedef VECTOR_OF (gint32) Words;
typedef VECTOR_OF (gint64) Longs;

/* Whatever its floats, a vector has the type of those of 4 bytes. */
#define COMPUTE(a, operator, b)                        \
  (size == sizeof (float) ? (Floats) ((a) operator(b)) \
                          : (Floats) ((Doubles) (a) operator(Doubles) (b)))
#define ON_BITS(a, operator, b) ((Floats) ((Words) (a) operator(Words) (b)))

#define EACH_VECTOR _Pragma ("GCC unroll 16") for (gint k = 0; k < n_vectors; k++)

#define INLINE G_ALWAYS_INLINE static inline

INLINE Floats
broadcast (gsize size, gconstpointer number)
{
  gint32 narrow;
  gint64 wide;

  memcpy (size == sizeof (float) ? (gpointer) &narrow : &wide, number, size);
  return size == sizeof (float) ? (Floats) ((Words){ 0 } + narrow) : (Floats) ((Longs){ 0 } + wide);
}

INLINE Floats
make_constant (gsize size, float narrow, double wide)
{
  return size == sizeof (float) ? (Floats) (narrow - (Floats){ 0 })
                                : (Floats) (wide - (Doubles){ 0 });
}

INLINE Floats
take_root (gsize size, Floats a)
{
#if defined __AVX512F__
  return size == sizeof (float) ? (Floats) _mm512_sqrt_ps (a)
                                : (Floats) _mm512_sqrt_pd ((Doubles) a);
#elif defined __AVX2__
  return size == sizeof (float) ? (Floats) _mm256_sqrt_ps (a)
                                : (Floats) _mm256_sqrt_pd ((Doubles) a);
#else
  Doubles wide = (Doubles) a;

  return size == sizeof (float) ? (Floats){ sqrtf (a[0]), sqrtf (a[1]), sqrtf (a[2]), sqrtf (a[3]) }
                                : (Floats) (Doubles){ sqrt (wide[0]), sqrt (wide[1]) };
#endif
}

#ifdef __AVX512F__
#define MASK_OF(a, predicate, b)                                 \
  (size == sizeof (float) ? _mm512_cmp_ps_mask (a, b, predicate) \
                          : _mm512_cmp_pd_mask ((Doubles) (a), (Doubles) (b), predicate))
#define IS_NAN(a) MASK_OF (a, _CMP_UNORD_Q, a)
#define IS_BELOW(a, b) MASK_OF (a, _CMP_LT_OQ, b)

typedef __mmask16 Mask;

INLINE Floats
choose (gsize size, Mask mask, Floats a, Floats b)
{
  return size == sizeof (float) ? (Floats) _mm512_mask_mov_ps (b, mask, a)
                                : (Floats) _mm512_mask_mov_pd ((Doubles) b, mask, (Doubles) a);
}

INLINE Mask
read_mask (gsize size, const guint8 *bools)
{
  __m128i bytes = size == sizeof (float) ? _mm_loadu_si128 ((const __m128i *) bools)
                                         : _mm_loadl_epi64 ((const __m128i *) bools);

  return _mm_test_epi8_mask (bytes, bytes);
}
#else
#define IS_NAN(a) ((Mask) COMPUTE (a, !=, a))
#define IS_BELOW(a, b) ((Mask) COMPUTE (a, <, b))

typedef Words Mask;

INLINE Floats
choose (gsize size, Mask mask, Floats a, Floats b)
{
  return ON_BITS (b, ^, ON_BITS (ON_BITS (a, ^, b), &, mask));
}

INLINE Mask
read_mask (gsize size, const guint8 *bools)
{
#ifdef __AVX2__
  return size == sizeof (float)
             ? (Mask) - (Words) _mm256_cvtepu8_epi32 (_mm_loadl_epi64 ((const __m128i *) bools))
             : (Mask) - (Longs) _mm256_cvtepu8_epi64 (_mm_loadu_si32 (bools));
#else
  return -(Words){ bools[0], bools[4 / size], bools[8 / size], bools[12 / size] };
#endif
}
#endif

/* Has all bits set in its first @n_bytes. */
INLINE Floats
make_start_mask (gint64 n_bytes)
{
  static const gint32 ones[2 * VECTOR_SIZE / 4] = { [0 ... VECTOR_SIZE / 4 - 1] = -1 };

  return *(const Floats *) ((const guint8 *) ones + VECTOR_SIZE - n_bytes);
}

INLINE void
write_start (Floats *to, Floats a, gint64 n_bytes)
{
#if defined __AVX512F__
  _mm512_mask_storeu_ps (to, (1u << n_bytes / 4) - 1, a);
#elif defined __AVX2__
  _mm256_maskstore_ps ((float *) to, (__m256i) make_start_mask (n_bytes), a);
#else
  memcpy (to, &a, n_bytes);
#endif
}

#define CONDITION                                                                      \
  read_mask (size, blocks[link->condition].start + row * blocks[link->condition].pitch \
                       + (offset + (gsize) k * VECTOR_SIZE) / size)

#define BINARY(kind, result)                    \
  case kind:                                    \
    EACH_VECTOR                                 \
    {                                           \
      const Floats b = block[k];                \
      strip[k] = (result);                      \
    }                                           \
    break;                                      \
  case (kind) + 1:                              \
    {                                           \
      const Floats b = broadcast (size, block); \
      EACH_VECTOR strip[k] = (result);          \
    }                                           \
    break

#define UNARY(kind, result)          \
  case kind:                         \
    EACH_VECTOR strip[k] = (result); \
    break

/* Only @n_last_bytes of the last vector are lanes of the row. */
INLINE void
run_strip (gsize size, gint n_vectors, const VastLink *link, const VastLink *end,
           const VastRows *blocks, gint64 row, gint64 offset, gint64 n_last_bytes)
{
  const gint n_in_chunk = (gint) (VAST_CHUNK * size / VECTOR_SIZE), last = n_vectors - 1;
  const Floats sign = make_constant (size, -0.0F, -0.0);
  Floats strip[LONG_STRIP];

  EACH_VECTOR strip[k] = sign;
  do
    {
      const VastRows *rows = &blocks[link->slot];
      Floats *block = (Floats *) (rows->start + row * rows->pitch + (offset & link->mask));

      switch ((gint) link->kind)
        {
          BINARY (VAST_LINK_LOAD, b);
          BINARY (VAST_LINK_ADD, COMPUTE (strip[k], +, b));
          BINARY (VAST_LINK_SUBTRACT, COMPUTE (strip[k], -, b));
          BINARY (VAST_LINK_MULTIPLY, COMPUTE (strip[k], *, b));
          BINARY (VAST_LINK_DIVIDE, COMPUTE (strip[k], /, b));
          BINARY (VAST_LINK_MAXIMUM,
                  choose (size, IS_BELOW (b, strip[k]) | IS_NAN (strip[k]), strip[k], b));
          BINARY (VAST_LINK_MINIMUM,
                  choose (size, IS_BELOW (strip[k], b) | IS_NAN (strip[k]), strip[k], b));
          BINARY (VAST_LINK_LOAD_IF, choose (size, CONDITION, b, strip[k]));
          BINARY (VAST_LINK_LOAD_UNLESS, choose (size, CONDITION, strip[k], b));
          BINARY (VAST_LINK_SUBTRACT_FROM, COMPUTE (b, -, strip[k]));
          BINARY (VAST_LINK_DIVIDE_INTO, COMPUTE (b, /, strip[k]));
          UNARY (VAST_LINK_ABS, ON_BITS (strip[k], &~, sign));
          UNARY (VAST_LINK_NEGATE, ON_BITS (strip[k], ^, sign));
          UNARY (VAST_LINK_SQUARE, COMPUTE (strip[k], *, strip[k]));
          UNARY (VAST_LINK_ROOT, take_root (size, strip[k]));
          UNARY (VAST_LINK_CANONICAL,
                 choose (size, IS_NAN (strip[k]), make_constant (size, NAN, NAN), strip[k]));
        case VAST_LINK_KEEP:
          EACH_VECTOR block[k] = strip[k];
          break;
        case VAST_LINK_WRITE:
          EACH_VECTOR
          if (k < last || n_last_bytes == VECTOR_SIZE)
            block[k] = strip[k];
          else
            write_start (&block[k], strip[k], n_last_bytes);
          break;
        case VAST_LINK_SUM:
          EACH_VECTOR block[k % n_in_chunk] =
              COMPUTE (block[k % n_in_chunk], +,
                       k < last ? strip[k] : ON_BITS (strip[k], &, make_start_mask (n_last_bytes)));
          break;
        default:
          __builtin_unreachable ();
        }
    }
  while (++link < end);
}

#define LAST_STRIP(n_vectors)                                                \
  case n_vectors:                                                            \
    run_strip (size, n_vectors, links, links + n_links, blocks, row, offset, \
               length - offset - ((n_vectors) -1) * (gint64) VECTOR_SIZE);   \
    break

INLINE void
run_formula (gsize size, const VastLink *links, gsize n_links, const VastRows *blocks, gsize n_rows,
             gsize n_lanes)
{
  const gint64 length = (gint64) (n_lanes * size);
  const gint64 long_size = (gint64) LONG_STRIP * VECTOR_SIZE,
               short_size = (gint64) SHORT_STRIP * VECTOR_SIZE;

  for (gint64 row = 0; row < (gint64) n_rows; row++)
    {
      gint64 offset = 0;

      for (; length - offset >= long_size; offset += long_size)
        run_strip (size, LONG_STRIP, links, links + n_links, blocks, row, offset, VECTOR_SIZE);
      for (; offset < length; offset += short_size)
        switch (MIN ((gsize) (length - offset + VECTOR_SIZE - 1) / VECTOR_SIZE, SHORT_STRIP))
          {
            LAST_STRIP (1);
            LAST_STRIP (2);
            LAST_STRIP (3);
            LAST_STRIP (4);
            LAST_STRIP (5);
            LAST_STRIP (6);
            LAST_STRIP (7);
          default:
            run_strip (size, SHORT_STRIP, links, links + n_links, blocks, row, offset,
                       MIN (length - offset - short_size, 0) + VECTOR_SIZE);
          }
    }
}

static void
run_float32 (const VastLink *links, gsize n_links, const VastRows *blocks, gsize n_rows,
             gsize n_lanes)
{
  run_formula (sizeof (float), links, n_links, blocks, n_rows, n_lanes);
}

static void
run_float64 (const VastLink *links, gsize n_links, const VastRows *blocks, gsize n_rows,
             gsize n_lanes)
{
  run_formula (sizeof (double), links, n_links, blocks, n_rows, n_lanes);
}

const VastFormulaLoops VAST_OF_SET (formulas) = { run_float32, run_float64 };
