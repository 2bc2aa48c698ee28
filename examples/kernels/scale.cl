#include <cl/vast.h>

__kernel void
scale (VAST_IN (float, x), VAST_OUT (float, z), float factor)
{
  long i = get_global_id (0);
  if (i < VAST_SIZE (z))
    VAST_AT (z, i) = factor * VAST_AT (x, i);
}
