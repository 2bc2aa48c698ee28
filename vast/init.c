/* Everything that is built in. A new back end or family of routines is added here. */

#include "vast/backends/backends-private.h"
#include "vast/routines/routines-private.h"

const VastBackend *const vast_backends[] = {
  &vast_cuda_backend,
  &vast_opencl_backend,
  &vast_cpu_backend,
  NULL,
};

const VastRoutine *const vast_routine_tables[] = {
  vast_primitive_routines,
  vast_view_routines,
  vast_window_routines,
  vast_reduction_routines,
  vast_assignment_routines,
  vast_conversion_routines,
  vast_creation_routines,
  vast_range_routines,
  vast_check_routines,
  vast_clip_routines,
  vast_joining_routines,
  vast_rearranging_routines,
  vast_selection_routines,
  vast_scan_routines,
  vast_sorting_routines,
  vast_product_routines,
  vast_random_routines,
  vast_histogram_routines,
  NULL,
};
