#include <cl/vast.h>

__kernel void twice (VAST_IN (float, input), VAST_OUT (float, output))
{
  long i = get_global_id (0);
  if (i < VAST_SIZE (output))
    VAST_AT (output, i) = 2 * VAST_AT (input, i);
}
