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
#include <vast/formats/formats.h>
#include <vast/formats/tables/table.h>
#include <vast/graph/graph.h>
#include <vast/memory/allocation/allocator.h>
#include <vast/memory/allocation/pool.h>
#include <vast/memory/mem-ref.h>
#include <vast/operations/cl-operation.h>
#include <vast/operations/cuda-operation.h>
#include <vast/operations/kernel-operation.h>
#include <vast/operations/operation.h>
#include <vast/operations/parameter.h>
#include <vast/routines/assignment.h>
#include <vast/routines/brackets.h>
#include <vast/routines/checks.h>
#include <vast/routines/clip.h>
#include <vast/routines/conversion.h>
#include <vast/routines/creation.h>
#include <vast/routines/elementwise.h>
#include <vast/routines/histograms.h>
#include <vast/routines/indexing.h>
#include <vast/routines/joining.h>
#include <vast/routines/lookup.h>
#include <vast/routines/products.h>
#include <vast/routines/random.h>
#include <vast/routines/ranges.h>
#include <vast/routines/rearranging.h>
#include <vast/routines/scans.h>
#include <vast/routines/sets.h>
#include <vast/routines/sorting.h>
#include <vast/routines/statistics.h>
#include <vast/routines/subscripts.h>
#include <vast/routines/views.h>
#include <vast/routines/windows.h>
#include <vast/runtime/calls/deferral.h>
#include <vast/runtime/executor.h>
#include <vast/runtime/profile.h>
#include <vast/types.h>
