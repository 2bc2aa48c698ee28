/* The sizes and the short strides are constants once the functions are inlined, so the compiler moves whole vectors. */

#include "vast/backends/cpu/moves-private.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define CACHE_LINE 64
#define SQUARE_SIDE 4
#define PREFETCH_LINES 32

#define INLINE G_ALWAYS_INLINE static inline

#define FOR_ITEM_SIZE(function, item_size, ...)   \
  ((item_size) == 4   ? function (4, __VA_ARGS__) \
   : (item_size) == 8 ? function (8, __VA_ARGS__) \
   : (item_size) == 1 ? function (1, __VA_ARGS__) \
                      : function (2, __VA_ARGS__))

INLINE guint8 *
get_row (const VastStrided *self, gint64 row)
{
  return self->start + row * self->pitch;
}

/* Rows */

INLINE void
move_each (gint64 size, guint8 *to, gint64 to_stride, const guint8 *from, gint64 from_stride,
           gint64 n_lanes)
{
#pragma GCC unroll 4
  for (gint64 lane = 0; lane < n_lanes; lane++)
    memcpy (to + lane * to_stride, from + lane * from_stride, size);
}

INLINE void
take_every (gint64 size, gint64 step, guint8 *restrict to, const guint8 *restrict from,
            gint64 n_lanes)
{
  for (gint64 lane = 0; lane < n_lanes; lane++)
    memcpy (to + lane * size, from + lane * step * size, size);
}

#define SPREAD(type)                                                                     \
  {                                                                                      \
    typedef type Chunk __attribute__ ((                                                  \
        vector_size (MIN (VAST_CHUNK * sizeof (type), VAST_VECTOR_SIZE)), aligned (1))); \
    type item;                                                                           \
    memcpy (&item, from, sizeof item);                                                   \
    for (gsize i = 0; i < VAST_CHUNK * sizeof item / sizeof (Chunk); i++)                \
      ((Chunk *) to)[i] = (Chunk){ 0 } + item;                                           \
  }

INLINE void
fill_chunk (gint64 size, guint8 *to, const guint8 *from)
{
  if (size == sizeof (guint64))
    SPREAD (guint64)
  else if (size == sizeof (guint32))
    SPREAD (guint32)
  else if (size == sizeof (guint16))
    SPREAD (guint16)
  else
    SPREAD (guint8)
}

/* Fills adjacent lanes. */
INLINE void
read_row (gint64 size, guint8 *to, const guint8 *from, gint64 stride, gint64 n_lanes)
{
  if (stride == 0)
    take_every (size, 0, to, from, n_lanes);
  else if (stride == size)
    memmove (to, from, n_lanes * size);
  else if (stride == -size)
    take_every (size, -1, to, from, n_lanes);
  else if (stride == 2 * size)
    take_every (size, 2, to, from, n_lanes);
  else if (stride == 3 * size)
    take_every (size, 3, to, from, n_lanes);
  else if (stride == 4 * size)
    take_every (size, 4, to, from, n_lanes);
  else
    move_each (size, to, size, from, stride, n_lanes);
}

/* Transposes */

INLINE void
interleave (gint64 size, gint64 n_rows, guint8 *restrict to, const guint8 *restrict from,
            gint64 pitch, gint64 n_lanes)
{
  for (gint64 lane = 0; lane < n_lanes; lane++)
#pragma GCC unroll 4
    for (gint64 row = 0; row < n_rows; row++)
      memcpy (to + (lane * n_rows + row) * size, from + row * pitch + lane * size, size);
}

#ifdef __clang__
#define SHUFFLE __builtin_shufflevector
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle (a, b, (Row){ __VA_ARGS__ })
#endif

#define TRANSPOSE_SQUARE(type)                                                                 \
  {                                                                                            \
    typedef type Row __attribute__ ((vector_size (SQUARE_SIDE * sizeof (type)), aligned (1))); \
    const Row a = *(const Row *) from, b = *(const Row *) (from + from_pitch);                 \
    const Row c = *(const Row *) (from + 2 * from_pitch),                                      \
              d = *(const Row *) (from + 3 * from_pitch);                                      \
    const Row e = SHUFFLE (a, b, 0, 4, 2, 6), f = SHUFFLE (a, b, 1, 5, 3, 7);                  \
    const Row g = SHUFFLE (c, d, 0, 4, 2, 6), h = SHUFFLE (c, d, 1, 5, 3, 7);                  \
    *(Row *) to = SHUFFLE (e, g, 0, 1, 4, 5);                                                  \
    *(Row *) (to + to_pitch) = SHUFFLE (f, h, 0, 1, 4, 5);                                     \
    *(Row *) (to + 2 * to_pitch) = SHUFFLE (e, g, 2, 3, 6, 7);                                 \
    *(Row *) (to + 3 * to_pitch) = SHUFFLE (f, h, 2, 3, 6, 7);                                 \
  }

INLINE void
transpose_square (gint64 size, guint8 *to, gint64 to_pitch, const guint8 *from, gint64 from_pitch)
{
  if (size == sizeof (guint64))
    TRANSPOSE_SQUARE (guint64)
  else if (size == sizeof (guint32))
    TRANSPOSE_SQUARE (guint32)
  else
#pragma GCC unroll 4
    for (gint64 i = 0; i < SQUARE_SIDE; i++)
      move_each (size, to + i * to_pitch, size, from + i * size, from_pitch, SQUARE_SIDE);
}

/* Turns @n_lines of @length adjacent elements. Both are at least the side of a square, and the last squares overlap
 * those before them. */
INLINE void
transpose (gint64 size, guint8 *to, gint64 to_pitch, const guint8 *from, gint64 from_pitch,
           gint64 n_lines, gint64 length)
{
  for (gint64 next = 0; next < n_lines; next += SQUARE_SIDE)
    {
      gint64 line = MIN (next, n_lines - SQUARE_SIDE);

      for (gint64 ahead = 0; ahead < SQUARE_SIDE; ahead++)
        __builtin_prefetch (from + (line + PREFETCH_LINES + ahead) * from_pitch, 0, 2);
      for (gint64 i = 0; i < length; i += SQUARE_SIDE)
        transpose_square (size, to + MIN (i, length - SQUARE_SIDE) * to_pitch + line * size,
                          to_pitch, from + line * from_pitch + MIN (i, length - SQUARE_SIDE) * size,
                          from_pitch);
    }
}

INLINE void
move_of_size (gint64 size, VastStrided to, VastStrided from, gint64 n_rows, gint64 n_lanes)
{
  gboolean has_squares = n_rows >= SQUARE_SIDE && n_lanes >= SQUARE_SIDE;
  gboolean turns_in = to.stride == size && from.pitch == size && ABS (from.stride) > 4 * size;
  gboolean turns_out = from.stride == size && to.pitch == size && to.stride != size;

  if (turns_in && has_squares)
    transpose (size, to.start, to.pitch, from.start, from.stride, n_lanes, n_rows);
  else if (turns_out && n_rows == 2 && to.stride == 2 * size)
    interleave (size, 2, to.start, from.start, from.pitch, n_lanes);
  else if (turns_out && n_rows == 3 && to.stride == 3 * size)
    interleave (size, 3, to.start, from.start, from.pitch, n_lanes);
  else if (turns_out && has_squares)
    transpose (size, to.start, to.stride, from.start, from.pitch, n_rows, n_lanes);
  else if (to.stride == size)
    for (gint64 row = 0; row < n_rows; row++)
      read_row (size, get_row (&to, row), get_row (&from, row), from.stride, n_lanes);
  else
    for (gint64 row = 0; row < n_rows; row++)
      move_each (size, get_row (&to, row), to.stride, get_row (&from, row), from.stride, n_lanes);
}

INLINE void
spread_of_size (gint64 size, VastStrided to, VastStrided from, gint64 n_rows, gint64 n_lanes)
{
  for (gint64 row = 0; row < n_rows; row++)
    for (gint64 lane = 0; lane < n_lanes; lane += VAST_CHUNK)
      fill_chunk (size, get_row (&to, row) + lane * size, get_row (&from, row));
}

static void
spread (const VastStrided *to, const VastStrided *from, gsize item_size, gsize n_rows,
        gsize n_lanes)
{
  FOR_ITEM_SIZE (spread_of_size, item_size, *to, *from, (gint64) n_rows, (gint64) n_lanes);
}

static void
move (const VastStrided *to, const VastStrided *from, gsize item_size, gsize n_rows, gsize n_lanes)
{
  FOR_ITEM_SIZE (move_of_size, item_size, *to, *from, (gint64) n_rows, (gint64) n_lanes);
}

/* Streams */

/* Only whole lines can go past the cache. */
static void
stream_row (guint8 *to, const guint8 *from, gsize length)
{
  gsize done = 0;

#ifdef __SSE2__
  done = MIN (-(guintptr) to % CACHE_LINE, length);
  memmove (to, from, done);
  for (; done + CACHE_LINE <= length; done += CACHE_LINE)
    for (gsize i = 0; i < CACHE_LINE / sizeof (__m128i); i++)
      _mm_stream_si128 ((__m128i *) (to + done) + i,
                        _mm_loadu_si128 ((const __m128i *) (from + done) + i));
#endif
  memmove (to + done, from + done, length - done);
}

static void
stream (const VastStrided *to, const VastStrided *from, gsize item_size, gsize n_rows,
        gsize n_lanes)
{
  for (gint64 row = 0; row < (gint64) n_rows; row++)
    stream_row (get_row (to, row), get_row (from, row), n_lanes * item_size);
}

static void
finish_streams (void)
{
#ifdef __SSE2__
  _mm_sfence ();
#endif
}

/* Counters */

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type */
#define COUNT(type)                                                                                \
  for (gint64 row = 0; row < (gint64) n_rows; row++)                                               \
    {                                                                                              \
      type *items = (type *) get_row (to, row), stride = from->stride;                             \
      type first = (guintptr) from->start + row * from->pitch;                                     \
      for (gsize done = 0; done < n_lanes; done += VAST_CHUNK, first += VAST_CHUNK * stride)       \
        _Pragma ("omp simd") for (gint lane = 0; lane < VAST_CHUNK; lane++) (items + done)[lane] = \
            first + lane * stride;                                                                 \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

static void
count (const VastStrided *to, const VastStrided *from, gsize item_size, gsize n_rows, gsize n_lanes)
{
  if (item_size == sizeof (guint64))
    COUNT (guint64)
  else
    COUNT (guint32)
}

/* Gathers */

INLINE gint64
read_offset (gconstpointer offsets, gsize offset_size, gint64 lane)
{
  return offset_size == sizeof (gint32) ? ((const gint32 *) offsets)[lane]
                                        : ((const gint64 *) offsets)[lane];
}

/* Whether the offsets of a chunk rise by @step from lane to lane. */
INLINE gboolean
rises_evenly (gconstpointer offsets, gsize offset_size, gint64 step)
{
  gint64 first = read_offset (offsets, offset_size, 0), gaps = 0;

  if (read_offset (offsets, offset_size, VAST_CHUNK - 1) != first + (VAST_CHUNK - 1) * step)
    return FALSE;
#pragma omp simd reduction(| : gaps)
  for (gint64 lane = 0; lane < VAST_CHUNK; lane++)
    gaps |= read_offset (offsets, offset_size, lane) - first - lane * step;
  return gaps == 0;
}

/* Neighbouring places, as a shifted or padded array mostly has, are one move. */
INLINE void
pick_row (gint64 size, guint8 *to, const guint8 *from, gint64 stride, const guint8 *offsets,
          gsize offset_size, gint64 n_lanes)
{
  gint64 lane = 0;

  for (; lane + VAST_CHUNK <= n_lanes; lane += VAST_CHUNK)
    if (rises_evenly (offsets + lane * offset_size, offset_size, 1 - stride / size))
      memcpy (to + lane * size,
              from + lane * stride + read_offset (offsets, offset_size, lane) * size,
              VAST_CHUNK * size);
    else
#pragma GCC unroll 16
      for (gint64 i = lane; i < lane + VAST_CHUNK; i++)
        memcpy (to + i * size, from + i * stride + read_offset (offsets, offset_size, i) * size,
                size);
  for (; lane < n_lanes; lane++)
    memcpy (to + lane * size,
            from + lane * stride + read_offset (offsets, offset_size, lane) * size, size);
}

static void
pick (const VastStrided *to, const VastStrided *from, gsize item_size, const VastStrided *offsets,
      gsize offset_size, gsize n_rows, gsize n_lanes)
{
  for (gint64 row = 0; row < (gint64) n_rows; row++)
    {
      VastStrided block = { get_row (to, row), 0, to->stride };
      VastStrided source = { get_row (from, row), 0, from->stride };
      const guint8 *own = get_row (offsets, row);

      if (offsets->stride == 0)
        {
          source.start += read_offset (own, offset_size, 0) * (gint64) item_size;
          move (&block, &source, item_size, 1, n_lanes);
        }
      else if (offset_size == sizeof (gint32))
        FOR_ITEM_SIZE (pick_row, item_size, block.start, source.start, source.stride, own,
                       sizeof (gint32), (gint64) n_lanes);
      else
        FOR_ITEM_SIZE (pick_row, item_size, block.start, source.start, source.stride, own,
                       sizeof (gint64), (gint64) n_lanes);
    }
}

const VastMoves VAST_OF_SET (moves) = { move, spread, stream, finish_streams, count, pick };
