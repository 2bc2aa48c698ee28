/* How a kernel's loops are spread over work-items and vector lanes. */

#pragma once

#include "vast/kernel/kernel-private.h"

/* Below this many iterations a launch costs more than the work, so no reduction gets a kernel of its own and
 * no extent is compiled in. */
#define VAST_SMALL_WORK 32768

/* The lanes of the vector schedule. A reduction along a vector axis keeps this many partial results on every
 * processor, so that it rounds the same way on all. */
#define VAST_VECTOR_WIDTH 16

/* For the grid schedule: the work-items that a compute unit keeps in flight, and those of a group. */
#define VAST_ITEMS_PER_UNIT 2048
#define VAST_GRID_GROUP_SIZE 256

/* What a schedule needs to know of a device. */
typedef struct
{
  gint vector_bytes;    /* of a register */
  gint n_workers;       /* work-items that run at the same time */
  gint group_size;      /* work-items in a work-group */
  gsize max_parameters; /* in bytes */
  gboolean has_float64;
  gboolean is_grid; /* it takes the grid schedule; its group size is then a power of two */
} VastTarget;

typedef struct
{
  gint width;              /* lanes in a vector */
  VastAxisSet vector_axes; /* at most one on any path through the loops */
  VastAxisSet fixed_axes;  /* short ones, whose extent is part of the source */
  VastAxisSet tiled_axes;  /* a work-item covers one tile of these, and all of the others */
  VastAxisSet kept_axes;   /* those whose values may be kept from one pass to the next */
  gint64 tiles[VAST_MAX_AXES];
  gint64 n_items;
  gboolean long_indices;

  gboolean streams; /* its stores go past the cache */

  /* A reduced axis that is tiled too. Its tiles give partial results, which each store puts one
   * whole result apart, for another kernel to combine. */
  gint split_axis;
  gint64 n_parts;

  /* In the grid schedule, a tile is one vector, and the parts of a split axis take turns. A team of
   * work-items has a tile together, and takes turns along each shared axis. */
  VastAxisSet shared_axes; /* one on each path below the tiled axes, or none at all */
  gint team_size;

  /* If there is one, a work-group has a square of it and the last axis, and first copies the operands that
   * lie along it into a panel. */
  gint transposed_axis;
} VastSchedule;

/* The side of that square in the grid schedule, and in bytes in the vector schedule. */
#define VAST_SQUARE_SIDE 32
#define VAST_PANEL_BYTES 512
#define VAST_CACHE_LINE 64

void vast_schedule_init (VastSchedule *self, const VastKernel *kernel, const VastTarget *target);

/* For CPUs: a work-item walks a long run with explicit vectors. */
void vast_schedule_init_vector (VastSchedule *self, const VastKernel *kernel,
                                const GPtrArray *accesses, const VastTarget *target);
/* The lanes that suit the registers of @target, which may be fewer unless a reduction would notice. */
gint vast_vector_choose_width (const VastSchedule *self, const VastKernel *kernel,
                               const VastTarget *target);
gboolean vast_vector_keeps_reduction_whole (const VastTarget *target, gint64 n_rows,
                                            gint64 column_length);

/* For GPUs: neighbouring work-items touch neighbouring memory. */
void vast_schedule_init_grid (VastSchedule *self, const VastKernel *kernel,
                              const GPtrArray *accesses, const VastTarget *target);
gboolean vast_grid_keeps_reduction_whole (const VastTarget *target, gint64 n_rows,
                                          gint64 column_length);

/* Whether a load is read along the transposed axis into local memory. */
gboolean vast_schedule_stages_load (const VastSchedule *self, const VastKernel *kernel,
                                    guint instruction);

/* Likewise into a panel, in the vector schedule. */
gboolean vast_vector_turns_load (const VastSchedule *self, const VastKernel *kernel,
                                 guint instruction);

/* A load that walks one of @fixed_axes, inside loops that do not move it, is held in an array. Gives the axis in
 * whose loop that is filled, or VAST_NO_AXIS. */
gint vast_find_holding_axis (const VastKernel *kernel, const VastInstruction *load,
                             VastAxisSet fixed_axes, VastAxisSet vector_axes);

/* Short innermost axes of a large kernel. */
VastAxisSet vast_choose_fixed_axes (const VastKernel *kernel);

static inline gint64
vast_access_get_byte_stride (const VastAccess *access, gint axis)
{
  if (access->buffer == VAST_NO_BUFFER)
    return 0;
  return ABS (access->strides[axis]) * (gint64) vast_dtype_get_size (access->dtype);
}

/* Whether a reduction runs well whole, in a kernel with @n_rows independent results. It walks
 * @column_length steps that are far apart in memory, or 0 if its steps are adjacent. */
gboolean vast_schedule_keeps_reduction_whole (const VastTarget *target, gint64 n_iterations,
                                              gint64 n_rows, gint64 column_length);

/* Picks the axes whose vectorisation is estimated to cost least. */
VastAxisSet vast_choose_vector_axes (const VastKernel *kernel);

/* The kernel that combines the partial results of a split one. The stores of @kernel move to the
 * buffers from @first_buffer on, and the new kernel takes over the old ones. */
VastKernel *vast_kernel_split (VastKernel *kernel, gint64 n_parts, gint first_buffer);

/* Whether the kernel only stores reductions over the same axes, and so can be split. */
gboolean vast_kernel_can_split (const VastKernel *kernel);

/* Whether, under one vector schedule, the loops of cpu and a kernel that is compiled for the same processor store
 * the same bits for all inputs. */
gboolean vast_kernel_tiers_agree (const VastKernel *kernel);

/* Whether the loops of cpu have an instruction for fma here, and so use the functions of cl/functions.cl. */
gboolean vast_processor_has_fma (void);

static inline gint64
vast_divide_up (gint64 dividend, gint64 divisor)
{
  return (dividend - 1) / divisor + 1;
}
