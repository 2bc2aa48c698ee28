#include <cl/vast.h>

__global__ void twice (VAST_IN (float, input), VAST_OUT (float, output))
{
  long i = (long) blockIdx.x * blockDim.x + threadIdx.x;
  if (i < VAST_SIZE (output))
    VAST_AT (output, i) = 2 * VAST_AT (input, i);
}
