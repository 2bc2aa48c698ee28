/* Templates that move vectors; vast/kernel/template-private.h explains the letters.
 *
 * A run ends in a partial vector at most once, so that case stays out of line, where it costs the
 * loop neither registers nor compile time. */

/* The spare lanes repeat the last element, so they raise nothing that the others do not. */
static __attribute__ ((noinline, cold)) T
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

static inline T
load_T (__global const S *from, int lanes)
{
  return lanes == W ? vloadW (0, from) : load_partial_T (from, 1, lanes);
}

static inline void
store_T (T value, __global S *to, int lanes)
{
  if (lanes == W)
    vstoreW (value, 0, to);
  else
    store_partial_T (value, to, 1, lanes);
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
    return vloadW (0, from + places[0]);
#pragma unroll
  for (int lane = 0; lane < W; lane++)
    items[lane] = from[lane < lanes ? places[lane] : places[0]];
  return vloadW (0, items);
}
