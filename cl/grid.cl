/* Templates of the grid schedule, which take the place of those in access.cl and workarounds.cl;
 * vast/kernel/template-private.h explains the letters. */

/* The spare lanes repeat the last element, so they raise nothing that the others do not. */
static inline void
load_T (S *items, __global const S *from, int lanes)
{
  if (lanes == W && (ulong) from % sizeof (P) == 0)
    vstoreW (*(__global const P *) from, 0, items);
  else
    EACH_LANE items[lane] = from[min (lane, lanes - 1)];
}

static inline void
store_T (const S *items, __global S *to, int lanes)
{
  if (lanes == W && (ulong) to % sizeof (P) == 0)
    *(__global P *) to = vloadW (0, items);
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

static inline T
power_T (T a, T b)
{
  return pow (a, b);
}

static inline T
modulo_T (T a, T b)
{
  return fmod (a, b);
}
