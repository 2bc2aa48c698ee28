/* How a kernel's loops are spread over work-items and vector lanes. */

#pragma once

#include "vast/kernel/kernel-private.h"

/* Below this many iterations a launch costs more than the work, so one work-item does it all and
 * no choice depends on the sizes. */
#define VAST_SMALL_WORK 32768

/* What a schedule needs to know of a device. */
typedef struct
{
  gint vector_bytes;    /* of a register */
  gint n_workers;       /* work-items that run at the same time */
  gint group_size;      /* work-items in a work-group */
  gsize max_parameters; /* in bytes */
  gboolean has_float64;
  gboolean is_interpreted; /* a vector is a block in the cache, and each step a call of a loop */
} VastTarget;

typedef struct
{
  gint width;              /* lanes in a vector */
  VastAxisSet vector_axes; /* at most one on any path through the loops */
  VastAxisSet fixed_axes;  /* short ones, whose extent is part of the source */
  VastAxisSet tiled_axes;  /* a work-item covers one tile of these, and all of the others */
  gint64 tiles[VAST_MAX_AXES];
  gint64 n_items;
  gboolean long_indices;

  /* A reduced axis that is tiled too. Its tiles give partial results, which each store puts one
   * whole result apart, for another kernel to combine. */
  gint split_axis;
  gint64 n_parts;
} VastSchedule;

/* The vector schedule, in which a work-item walks a long run with explicit vectors. */
void vast_schedule_init (VastSchedule *self, const VastKernel *kernel, const VastTarget *target);

/* Whether a reduction runs well whole, in a kernel with @n_rows independent results. It walks
 * @column_length steps that are far apart in memory, or 0 if its steps are adjacent. */
gboolean vast_schedule_keeps_reduction_whole (const VastTarget *target, gint64 n_iterations,
                                              gint64 n_rows, gint64 column_length);

/* The lanes that an interpreted kernel is scheduled for. It may run on longer blocks. */
#define VAST_BLOCK_LANES 256

/* Picks the axes whose vectorisation is estimated to cost least. */
VastAxisSet vast_choose_vector_axes (const VastKernel *kernel, const VastTarget *target,
                                     gint width);

/* The kernel that combines the partial results of a split one. The stores of @kernel move to the
 * buffers from @first_buffer on, and the new kernel takes over the old ones. */
VastKernel *vast_kernel_split (VastKernel *kernel, gint64 n_parts, gint first_buffer);

/* Whether the kernel only stores reductions over the same axes, and so can be split. */
gboolean vast_kernel_can_split (const VastKernel *kernel);

static inline gint64
vast_divide_up (gint64 dividend, gint64 divisor)
{
  return (dividend - 1) / divisor + 1;
}
