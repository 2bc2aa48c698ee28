/* Templates of the grid schedule, which take the place of those in access.cl;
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
