#include <cl/vast.h>

/* The length of velocities whose components lie in separate arrays. */
__kernel void
speed (VAST_IN (float, u), VAST_IN (float, v), VAST_IN (float, w), VAST_OUT (float, result))
{
  long i = get_global_id (0);
  if (i < VAST_SIZE (result))
    VAST_AT (result, i) = length ((float3) (VAST_AT (u, i), VAST_AT (v, i), VAST_AT (w, i)));
}
