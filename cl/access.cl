/* Templates that move vectors; vast/kernel/template-private.h explains the letters.
 *
 * A run ends in a partial vector at most once, so that case stays out of line, where it costs the
 * loop neither registers nor compile time. */

/* The spare lanes repeat the last element, so they raise nothing that the others do not. */
static __attribute__ ((noinline, cold, pure)) T
load_partial_T (__global const S *from, long stride, int lanes)
{
  S items[W];
#pragma nounroll
  for (int lane = 0; lane < W; lane++)
    items[lane] = from[min (lane, lanes - 1) * stride];
  return vloadW (0, items);
}

static __attribute__ ((noinline, cold)) void
store_partial_T (T value, __global S *to, long stride, int lanes)
{
  S items[W];
  vstoreW (value, 0, items);
#pragma nounroll
  for (int lane = 0; lane < lanes; lane++)
    to[lane * stride] = items[lane];
}

/* PoCL's vload and vstore move a wide vector in pieces. */
static inline T
load_whole_T (__global const S *from)
{
  return ((__global const struct __attribute__ ((packed)) { T value; } *) from)->value;
}

static inline T
load_private_T (const S *from)
{
  return ((const struct __attribute__ ((packed)) { T value; } *) from)->value;
}

static inline void
prefetch_T (__global const S *from)
{
#if defined __x86_64__ && defined __clang__
  for (int i = 0; i < sizeof (T); i += 64)
    __builtin_prefetch ((const char *) (size_t) from + i, 0, 2);
#endif
}

/* A mask covers the bytes of a partial vector with AVX-512, and its words with AVX2. The spare lanes are then 0. */
static inline T
load_T (__global const S *from, int lanes)
{
  if (lanes == W)
    return load_whole_T (from);
#if defined __AVX512BW__ && defined __clang__
  typedef char Bytes __attribute__ ((vector_size (64)));
  union { T value; Bytes parts[2]; } whole;
  for (int i = 0, n = lanes * sizeof (S); 64 * i < sizeof (T); i++, n -= 64)
    whole.parts[i] = __builtin_ia32_loaddquqi512_mask ((const Bytes *) (size_t) from + i, (Bytes) { },
                                                       n > 63 ? ~0ul : n > 0 ? (1ul << n) - 1 : 0);
  return whole.value;
#elif defined __AVX2__ && defined __clang__
  if (sizeof (S) >= 4)
    {
      union { T value; int8 parts[4]; } whole;
      for (int i = 0, n = lanes * sizeof (S) / 4; 32 * i < sizeof (T); i++, n -= 8)
        whole.parts[i] = __builtin_ia32_maskloadd256 ((const void *) ((size_t) from + 32 * i),
                                                      (int8) (0, 1, 2, 3, 4, 5, 6, 7) < n);
      return whole.value;
    }
#endif
  return load_partial_T (from, 1, lanes);
}

static inline void
store_T (T value, __global S *to, int lanes)
{
  if (lanes == W)
    {
      ((__global struct __attribute__ ((packed)) { T value; } *) to)->value = value;
      return;
    }
#if defined __AVX512BW__ && defined __clang__
  typedef char Bytes __attribute__ ((vector_size (64)));
  const union { T value; Bytes parts[2]; } whole = { value };
  for (int i = 0, n = lanes * sizeof (S); 64 * i < sizeof (T); i++, n -= 64)
    __builtin_ia32_storedquqi512_mask ((Bytes *) (size_t) to + i, whole.parts[i],
                                       n > 63 ? ~0ul : n > 0 ? (1ul << n) - 1 : 0);
  return;
#elif defined __AVX2__ && defined __clang__
  if (sizeof (S) >= 4)
    {
      const union { T value; int8 parts[4]; } whole = { value };
      for (int i = 0, n = lanes * sizeof (S) / 4; 32 * i < sizeof (T); i++, n -= 8)
        __builtin_ia32_maskstored256 ((void *) ((size_t) to + 32 * i), (int8) (0, 1, 2, 3, 4, 5, 6, 7) < n,
                                      whole.parts[i]);
      return;
    }
#endif
  store_partial_T (value, to, 1, lanes);
}

/* Writes past the cache, which then need not fetch the line first. */
static inline void
stream_T (T value, __global S *to, int lanes)
{
#if defined __x86_64__ && defined __clang__
  if (lanes == W && (size_t) to % sizeof (T) == 0)
    __builtin_nontemporal_store (value, (__global T *) to);
  else
#endif
    store_T (value, to, lanes);
}

/* Other cores see what was streamed only after a fence. */
static inline void
finish_streams_T (void)
{
#if defined __x86_64__ && defined __clang__
  __builtin_ia32_sfence ();
#endif
}

/* Transposes a square in registers. Each round deals the even lanes to the first half of the rows. */
static inline void
turn_square_T (S *to, int pitch, __global const S *from, long stride)
{
  T rows[2][W];
#pragma unroll
  for (int i = 0; i < W; i++)
    rows[0][i] = load_whole_T (from + i * stride);
#pragma unroll
  for (int round = 0; 1 << round < W; round++)
#pragma unroll
    for (int i = 0; i < W / 2; i++)
      {
        const T first = rows[round % 2][2 * i], second = rows[round % 2][2 * i + 1];
        rows[1 - round % 2][i] = (T) (first.even, second.even);
        rows[1 - round % 2][W / 2 + i] = (T) (first.odd, second.odd);
      }
#pragma unroll
  for (int i = 0; i < W; i++)
    *(T *) (to + i * pitch) = rows[W == 8][i];
}

/* Copies a tile whose columns lie `stride` apart into rows that lie `pitch` apart. */
static __attribute__ ((noinline)) void
turn_T (S *to, int pitch, __global const S *from, long step, long stride, int n_rows, int n_columns)
{
  for (int column = 0; column < n_columns; column += W)
    for (int row = 0; row < n_rows; row += W)
      if (step == 1 && n_rows >= W && column + W <= n_columns)
        {
          const int top = min (row, n_rows - W);
          for (int i = W; i < 2 * W; i++)
            prefetch_T (from + top + (column + i) * stride);
          turn_square_T (to + top * pitch + column, pitch, from + top + column * stride, stride);
        }
      else
        for (int i = row; i < min (row + W, n_rows); i++)
          vstoreW (gather_T (from + i * step + column * stride, stride, min (n_columns - column, W)), 0,
                   to + i * pitch + column);
}

static inline T
gather_T (__global const S *from, long stride, int lanes)
{
  if (lanes < W)
    return load_partial_T (from, stride, lanes);
  S items[W];
#pragma unroll
  for (int lane = 0; lane < W; lane++)
    items[lane] = from[lane * stride];
  return vloadW (0, items);
}

static inline void
scatter_T (T value, __global S *to, long stride, int lanes)
{
  if (lanes < W)
    {
      store_partial_T (value, to, stride, lanes);
      return;
    }
  S items[W];
  vstoreW (value, 0, items);
#pragma unroll
  for (int lane = 0; lane < W; lane++)
    to[lane * stride] = items[lane];
}

static inline T
count_T (long first, long stride)
{
  return (T) ((S) first) + (T) (LANES) * (T) ((S) stride);
}

/* Replaces the spare lanes. */
static inline T
pad_T (T value, T filler, int lanes)
{
  if (lanes == W)
    return value;
  return (T) (LANES) < (T) ((S) lanes) ? value : filler;
}

/* Neighbouring places, as a shifted or padded array mostly has, are one load. */
static inline T
pick_T (__global const S *from, long stride, longW offsets, int lanes)
{
  const longW steps = offsets + (longW) (LANES) * stride;
  long places[W];
  S items[W];
  vstoreW (steps, 0, places);
  long gaps = lanes - W;
#pragma unroll
  for (int lane = 0; lane < W; lane++)
    gaps |= places[lane] - places[0] - lane;
  if (gaps == 0)
    return load_whole_T (from + places[0]);
#pragma unroll
  for (int lane = 0; lane < W; lane++)
    items[lane] = from[lane < lanes ? places[lane] : places[0]];
  return vloadW (0, items);
}
