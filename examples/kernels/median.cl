#include <cl/vast.h>

/* The median of each element and its two neighbours. At an end, the element counts twice. */
__kernel void
median (VAST_IN (float, x), VAST_OUT (float, z))
{
  long i = get_global_id (0);
  if (i >= VAST_SIZE (z))
    return;

  float before = VAST_AT (x, max (i - 1, 0L));
  float after = VAST_AT (x, min (i + 1, VAST_SIZE (x) - 1));
  VAST_AT (z, i) = clamp (VAST_AT (x, i), min (before, after), max (before, after));
}
