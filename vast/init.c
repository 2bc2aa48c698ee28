/* The back ends that are built in. A new one is added here. */

#include "vast/backends/backends-private.h"

const VastBackend *const vast_backends[] = {
  &vast_cuda_backend,
  &vast_opencl_backend,
  &vast_cpu_backend,
  NULL,
};
