/* Templates of the grid schedule, which take the place of those in access.cl and angles.cl;
 * vast/kernel/template-private.h explains the letters. */

/* The spare lanes repeat the last element, so they raise nothing that the others do not. */
static inline void
load_T (S *items, __global const S *from, int lanes)
{
  union { P whole; S items[W]; } pack;
  if (lanes == W && (ulong) from % sizeof pack == 0)
    {
      pack.whole = *(__global const P *) from;
      EACH_LANE items[lane] = pack.items[lane];
    }
  else
    EACH_LANE items[lane] = from[min (lane, lanes - 1)];
}

static inline void
store_T (const S *items, __global S *to, int lanes)
{
  union { P whole; S items[W]; } pack;
  if (lanes == W && (ulong) to % sizeof pack == 0)
    {
      EACH_LANE pack.items[lane] = items[lane];
      *(__global P *) to = pack.whole;
    }
  else
    EACH_LANE if (lane < lanes) to[lane] = items[lane];
}

static inline T
sine_T (T a)
{
  return sin (a);
}

static inline T
cosine_T (T a)
{
  return cos (a);
}

static inline T
tangent_T (T a)
{
  return tan (a);
}
