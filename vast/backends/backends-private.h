#pragma once

#include "vast/device/backend-private.h"

extern const VastBackend vast_opencl_backend;
extern const VastBackend vast_cpu_backend;
extern const VastBackend vast_cuda_backend;
