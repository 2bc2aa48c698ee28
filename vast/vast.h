/* Vast: array computing on OpenCL devices, CUDA GPUs and the CPU.
 *
 * A function that returns an array or takes one does nothing if its error is already set, so a run of
 * calls can share one GError and check it at the end. */

#pragma once

#include <vast/array/array.h>
#include <vast/core/dtype.h>
#include <vast/core/error.h>
#include <vast/core/index.h>
#include <vast/core/version.h>
#include <vast/device/device.h>
#include <vast/device/event.h>
#include <vast/device/queue.h>
#include <vast/device/stats.h>
#include <vast/device/waiting.h>
#include <vast/exchange/cuda.h>
#include <vast/exchange/dlpack.h>
#include <vast/exchange/opencl.h>
#include <vast/exchange/pixels.h>
#include <vast/formats/formats.h>
#include <vast/formats/images/image.h>
#include <vast/formats/tables/table.h>
#include <vast/formulas/formulas.h>
#include <vast/graph/graph.h>
#include <vast/memory/allocation/allocator.h>
#include <vast/memory/allocation/pool.h>
#include <vast/memory/mem-ref.h>
#include <vast/operations/cl-operation.h>
#include <vast/operations/cuda-operation.h>
#include <vast/operations/kernel-operation.h>
#include <vast/operations/operation.h>
#include <vast/operations/parameter.h>
#include <vast/routines/gradients/tape.h>
#include <vast/routines/routines.h>
#include <vast/runtime/calls/deferral.h>
#include <vast/runtime/executor.h>
#include <vast/runtime/profile.h>
#include <vast/types.h>
