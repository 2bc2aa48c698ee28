/* What the two schedules have in common. */

#include "vast/kernel/schedule-private.h"

gboolean
vast_schedule_keeps_reduction_whole (const VastTarget *target, gint64 n_iterations, gint64 n_rows,
                                     gint64 column_length)
{
  return n_iterations < VAST_SMALL_WORK
         || (target->is_grid ? vast_grid_keeps_reduction_whole
                             : vast_vector_keeps_reduction_whole) (target, n_rows, column_length);
}

static gboolean
needs_long_indices (const VastSchedule *self, const VastKernel *kernel, const GPtrArray *accesses)
{
  /* Leaves room for a counter to pass its bound by a tile. */
  const gdouble limit = G_MAXINT32 / 2.0;
  gboolean needed = (gdouble) self->n_items > limit
                    || (gdouble) vast_kernel_count (kernel, vast_kernel_get_root_axes (kernel))
                               * (gdouble) self->n_parts
                           > limit;

  for (gint axis = 0; axis < kernel->n_axes; axis++)
    needed |= (gdouble) kernel->axes[axis].extent > limit;
  for (guint i = 0; i < accesses->len; i++)
    {
      const VastAccess *access = accesses->pdata[i];
      gdouble span = 0;

      for (gint axis = 0; axis < kernel->n_axes; axis++)
        span += (gdouble) ABS (access->strides[axis]) * (gdouble) kernel->axes[axis].extent;
      needed |= span > limit;
    }
  return needed;
}

void
vast_schedule_init (VastSchedule *self, const VastKernel *kernel, const VastTarget *target)
{
  g_autoptr (GPtrArray) accesses = vast_kernel_list_accesses (kernel);

  *self = (VastSchedule){ .width = 1,
                          .n_items = 1,
                          .split_axis = VAST_NO_AXIS,
                          .n_parts = 1,
                          .team_size = 1,
                          .transposed_axis = VAST_NO_AXIS };
  (target->is_grid ? vast_schedule_init_grid : vast_schedule_init_vector) (self, kernel, accesses,
                                                                           target);
  self->long_indices = needs_long_indices (self, kernel, accesses);
}
