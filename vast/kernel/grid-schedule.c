/* The grid schedule. A row is one point of the parallel axes. It goes to one work-item if neighbouring rows
 * are neighbours in memory, and to a team if its own elements are. */

#include "vast/kernel/schedule-private.h"

/* Memory moves in pieces of this many bytes, so no longer stride costs more. */
#define SECTOR 32
#define WIDEST_ACCESS 16
/* Beyond this cost for all its lanes, a work-item is bound by arithmetic and short of registers. */
#define MAX_VECTOR_COST 512
/* An axis no longer than this is not worth a team, or vectors, if there is a choice. */
#define SHORT_AXIS 32
/* The vectors that a work-item should reduce before its result is combined with others. */
#define STEPS_PER_MEMBER 4
#define STEPS_PER_PART 16
#define MAX_STAGED_LOADS 3

typedef struct
{
  VastSchedule *schedule;
  const VastKernel *kernel;
  const GPtrArray *accesses;
  const VastTarget *target;
  VastAxisSet parallel_axes;
  gint64 n_iterations;
  gboolean is_small;
} Grid;

static gint64
get_extent (const Grid *self, gint axis)
{
  return self->kernel->axes[axis].extent;
}

gboolean
vast_grid_keeps_reduction_whole (const VastTarget *target, gint64 n_rows, gint64 column_length)
{
  return n_rows >= (column_length > SHORT_AXIS ? target->n_workers / 4
                                               : 2 * target->n_workers / VAST_ITEMS_PER_UNIT);
}

/* Teams */

/* Takes the innermost axes, or an axis around them if they are short and it is longer. */
static VastAxisSet
choose_shared_axes (const Grid *self)
{
  /* The choice among the loops inside each axis, and its shortest extent; entry 0 is the whole kernel. */
  VastAxisSet inside[VAST_MAX_AXES + 1] = { 0 };
  gint64 shortest[VAST_MAX_AXES + 1] = { 0 };
  gint last_parallel = vast_axis_set_last (self->parallel_axes);

  for (gint axis = self->kernel->n_axes - 1; axis > last_parallel; axis--)
    {
      gint parent = self->kernel->axes[axis].parent + 1;
      gboolean takes = inside[axis + 1] == 0
                       || (!self->is_small && shortest[axis + 1] <= SHORT_AXIS
                           && shortest[axis + 1] < get_extent (self, axis));
      gint64 extent = takes ? get_extent (self, axis) : shortest[axis + 1];

      shortest[parent] = inside[parent] == 0 ? extent : MIN (shortest[parent], extent);
      inside[parent] |= takes ? VAST_AXIS (axis) : inside[axis + 1];
    }
  return inside[last_parallel + 1];
}

static gint64
find_longest (const Grid *self, VastAxisSet axes)
{
  gint64 longest = 1;

  VAST_FOR_EACH_AXIS (axis, axes)
    longest = MAX (longest, get_extent (self, axis));
  return longest;
}

/* The bytes that one more work-item along @axes adds to the accesses inside a row. */
static gint64
measure_spread (const Grid *self, VastAxisSet axes)
{
  gint64 bytes = 0;

  for (guint i = 0; i < self->accesses->len; i++)
    if (vast_access_get_axes (self->accesses->pdata[i], self->kernel) & ~self->parallel_axes)
      VAST_FOR_EACH_AXIS (axis, axes)
        bytes += MIN (vast_access_get_byte_stride (self->accesses->pdata[i], axis), SECTOR);
  return bytes;
}

static gboolean
is_dense_along (const Grid *self, VastAxisSet axes)
{
  for (guint i = 0; i < self->accesses->len; i++)
    VAST_FOR_EACH_AXIS (axis, axes)
      if (ABS (((const VastAccess *) self->accesses->pdata[i])->strides[axis]) > 1)
        return FALSE;
  return TRUE;
}

static gboolean
prefers_teams (const Grid *self, VastAxisSet shared)
{
  gint64 n_rows = vast_kernel_count (self->kernel, self->parallel_axes);
  gboolean has_few_rows = n_rows < self->target->n_workers / 4;

  if (self->is_small || self->parallel_axes == 0)
    return TRUE;
  if (find_longest (self, shared) <= SHORT_AXIS && !has_few_rows)
    return FALSE;
  if (n_rows <= self->target->n_workers && is_dense_along (self, shared))
    return TRUE;
  if (measure_spread (self, shared)
      < measure_spread (self, VAST_AXIS (vast_axis_set_last (self->parallel_axes))))
    return TRUE;
  /* Scattered accesses cost less than idle cores, and for little work less than another launch. */
  return has_few_rows
         && (!vast_kernel_can_split (self->kernel)
             || self->n_iterations < (gint64) STEPS_PER_PART * VAST_SMALL_WORK);
}

/* A team grows while its members keep enough steps, its accesses are narrow, or the device has room. */
static gint
choose_team_size (const Grid *self, gint64 n_rows)
{
  gint64 n_steps =
      vast_divide_up (find_longest (self, self->schedule->shared_axes), self->schedule->width);
  gint size = 1;

  while (size < self->target->group_size && size < n_steps
         && (n_steps / size > STEPS_PER_MEMBER || size * self->schedule->width < SHORT_AXIS
             || n_rows < self->target->n_workers / size))
    size *= 2;
  return size;
}

/* Vectors */

/* The size of the widest element that moves along @axis, or 0 unless all such accesses are dense and keep
 * their alignment from one run to the next. */
static gsize
measure_dense_items (const Grid *self, gint axis)
{
  gsize widest = 0;

  for (guint i = 0; i < self->accesses->len; i++)
    {
      const VastAccess *access = self->accesses->pdata[i];
      gint64 size = (gint64) vast_dtype_get_size (access->dtype);
      gint64 steps = access->offset;

      if (vast_access_get_byte_stride (access, axis) == 0)
        continue;
      for (gint other = 0; other < self->kernel->n_axes; other++)
        steps |= other != axis ? access->strides[other] : 0;
      if (access->strides[axis] != 1 || steps % (WIDEST_ACCESS / size) != 0)
        return 0;
      widest = MAX (widest, (gsize) size);
    }
  return widest;
}

static void
choose_vectors (const Grid *self, VastAxisSet candidates)
{
  VastSchedule *schedule = self->schedule;
  gsize widest = 1;
  gint cost = 0;

  for (guint i = 0; i < self->kernel->instructions->len; i++)
    cost += 1 + vast_instruction_get_cost (vast_kernel_get_instruction (self->kernel, i));
  VAST_FOR_EACH_AXIS (axis, candidates)
    if (get_extent (self, axis) > SHORT_AXIS && measure_dense_items (self, axis) > 0)
      {
        schedule->vector_axes |= VAST_AXIS (axis);
        widest = MAX (widest, measure_dense_items (self, axis));
      }

  schedule->width = schedule->vector_axes != 0 ? WIDEST_ACCESS / MAX ((gint) widest, 1) : 1;
  while (schedule->width > 1 && schedule->width * cost > MAX_VECTOR_COST)
    schedule->width /= 2;
  if (schedule->width == 1)
    schedule->vector_axes = 0;
}

/* Transposes */

static gboolean
is_transposed (const VastAccess *access, gint axis, gint inner)
{
  gint64 stride =
      access != NULL && !access->is_indexed ? vast_access_get_byte_stride (access, axis) : 0;

  return stride > 0 && stride < SECTOR && vast_access_get_byte_stride (access, inner) >= SECTOR;
}

gboolean
vast_schedule_stages_load (const VastSchedule *self, const VastKernel *kernel, guint instruction)
{
  guint n_staged = 0;

  for (guint i = 0; self->transposed_axis != VAST_NO_AXIS && i <= instruction; i++)
    if (is_transposed (vast_kernel_get_instruction (kernel, i)->access, self->transposed_axis,
                       kernel->n_axes - 1)
        && ++n_staged <= MAX_STAGED_LOADS && i == instruction)
      return TRUE;
  return FALSE;
}

static gint
find_transposed_axis (const Grid *self)
{
  gint inner = self->kernel->n_axes - 1;

  if (self->is_small || self->kernel->n_axes != self->kernel->n_root_axes
      || self->target->group_size < VAST_SQUARE_SIDE
      || get_extent (self, inner) < VAST_SQUARE_SIDE / 2)
    return VAST_NO_AXIS;
  for (guint i = self->kernel->stores->len; i < self->accesses->len; i++)
    for (gint axis = 0; axis < inner; axis++)
      if (get_extent (self, axis) >= VAST_SQUARE_SIDE / 2
          && is_transposed (self->accesses->pdata[i], axis, inner))
        return axis;
  return VAST_NO_AXIS;
}

/* Parts */

static gint64
count_steps (const Grid *self, gint axis)
{
  const VastSchedule *schedule = self->schedule;

  return get_extent (self, axis)
         / (schedule->shared_axes & VAST_AXIS (axis) ? schedule->team_size : 1)
         / (schedule->vector_axes & VAST_AXIS (axis) ? schedule->width : 1);
}

static void
choose_split (const Grid *self, gint64 n_rows)
{
  VastSchedule *schedule = self->schedule;
  VastAxisSet over =
      vast_kernel_get_instruction (self->kernel, vast_kernel_get_store (self->kernel, 0)->value)
          ->over;
  gint best = __builtin_ctzll (over);

  /* The loop over the parts then holds a barrier, so a work-group can only have one of them. */
  gint team_size = schedule->shared_axes != 0 && (schedule->shared_axes & over) == 0
                       ? self->target->group_size
                       : schedule->team_size;
  gint64 n_wanted =
      MIN (self->target->n_workers, self->n_iterations / schedule->width / STEPS_PER_PART);

  VAST_FOR_EACH_AXIS (axis, over)
    best = count_steps (self, axis) > count_steps (self, best) ? axis : best;

  gint64 n_parts = MIN (n_wanted / team_size / n_rows, count_steps (self, best));

  /* Filling a device that is half full is not worth another launch. */
  if (n_parts <= 2)
    return;
  schedule->split_axis = best;
  schedule->n_parts = n_parts;
  schedule->team_size = team_size;
}

void
vast_schedule_init_grid (VastSchedule *self, const VastKernel *kernel, const GPtrArray *accesses,
                         const VastTarget *target)
{
  gint64 n_iterations = vast_kernel_count_iterations (kernel), n_rows = 1;
  Grid grid = { self,
                kernel,
                accesses,
                target,
                vast_kernel_get_parallel_axes (kernel),
                n_iterations,
                n_iterations < VAST_SMALL_WORK };
  VastAxisSet shared = choose_shared_axes (&grid);
  gint last = vast_axis_set_last (grid.parallel_axes);

  self->tiled_axes = grid.parallel_axes;
  self->shared_axes = shared != 0 && prefers_teams (&grid, shared) ? shared : 0;
  self->transposed_axis = find_transposed_axis (&grid);
  if (!grid.is_small && self->transposed_axis == VAST_NO_AXIS)
    choose_vectors (&grid, self->shared_axes != 0 || last == VAST_NO_AXIS ? self->shared_axes
                                                                          : VAST_AXIS (last));

  VAST_FOR_EACH_AXIS (axis, self->tiled_axes)
    {
      gboolean is_side =
          self->transposed_axis != VAST_NO_AXIS && (axis == self->transposed_axis || axis == last);

      self->tiles[axis] = is_side                                ? VAST_SQUARE_SIDE
                          : self->vector_axes & VAST_AXIS (axis) ? self->width
                                                                 : 1;
      n_rows *= vast_divide_up (kernel->axes[axis].extent, self->tiles[axis]);
    }
  self->team_size =
      self->transposed_axis != VAST_NO_AXIS ? target->group_size : choose_team_size (&grid, n_rows);
  if (!grid.is_small && vast_kernel_can_split (kernel))
    choose_split (&grid, n_rows);

  self->fixed_axes = vast_choose_fixed_axes (kernel) & ~self->shared_axes;
  if (self->split_axis != VAST_NO_AXIS)
    self->fixed_axes &= ~VAST_AXIS (self->split_axis);
  self->n_items = n_rows * self->n_parts * self->team_size;
}
