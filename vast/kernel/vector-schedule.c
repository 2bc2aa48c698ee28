/* The vector schedule: no barriers, and no division per element. */

#include "vast/kernel/schedule-private.h"

/* Enough work-items to even out workers that run at different speeds. */
#define ITEMS_PER_WORKER 8
/* In additions: some microseconds, which is what it takes to share work with a thread that is awake. */
#define LEAST_ITEM_WORK 100000
/* A reduction down columns takes rows in bands that span about this many bytes, so that the next
 * columns find them in the cache; but never fewer rows than the prefetcher can follow. */
#define BAND_BYTES 65536
#define MIN_BAND_ROWS 16
/* The side of the tiles in which a transposed operand is read. */
#define TRANSPOSE_TILE 64
#define MAX_PANELS 4
/* A kernel that moves more than a last cache holds leaves nothing there for the next. */
#define LEAST_STREAMED_BYTES (32 << 20)
#define LEAST_STREAMED_RUN 1024

gint
vast_vector_choose_width (const VastSchedule *self, const VastKernel *kernel,
                          const VastTarget *target)
{
  if (self->vector_axes & ~vast_kernel_get_root_axes (kernel))
    return self->width;
  /* Two registers a value hide the latency of an accumulator. */
  return CLAMP (2 * target->vector_bytes / (gint) vast_kernel_get_widest_size (kernel), 4,
                self->width);
}

gboolean
vast_vector_keeps_reduction_whole (const VastTarget *target, gint64 n_rows, gint64 column_length)
{
  return n_rows >= target->n_workers && column_length <= (gint64) 2 * MIN_BAND_ROWS;
}

/* The axis of the stored reductions to cut into parts: the outermost, unless it is too short. */
static gint
choose_split_axis (const VastKernel *kernel, gint64 n_parts)
{
  gint value = vast_kernel_get_store (kernel, 0)->value;
  gint longest = VAST_NO_AXIS;

  VAST_FOR_EACH_AXIS (axis, vast_kernel_get_instruction (kernel, value)->over)
    {
      if (kernel->axes[axis].extent >= n_parts)
        return axis;
      if (longest == VAST_NO_AXIS || kernel->axes[axis].extent > kernel->axes[longest].extent)
        longest = axis;
    }
  g_assert (longest != VAST_NO_AXIS);
  return longest;
}

/* How many steps of @axis fit in a band, if the results along the last root axis share cache lines. */
static gint64
measure_band (const VastKernel *kernel, const GPtrArray *accesses, gint axis)
{
  gint64 rows = G_MAXINT64;

  for (guint i = 0; kernel->n_root_axes > 0 && i < accesses->len; i++)
    {
      gint64 across = vast_access_get_byte_stride (accesses->pdata[i], kernel->n_root_axes - 1);
      gint64 down = vast_access_get_byte_stride (accesses->pdata[i], axis);

      if (across > 0 && across < VAST_CACHE_LINE && down > across)
        rows = MIN (rows, MAX (BAND_BYTES / down, MIN_BAND_ROWS));
    }
  return rows;
}

/* Bands make many parts, whose results must stay small beside the largest operand. */
static gint64
count_affordable_parts (const VastKernel *kernel, const GPtrArray *accesses)
{
  gint64 largest = 1;

  for (guint i = kernel->stores->len; i < accesses->len; i++)
    if (((const VastAccess *) accesses->pdata[i])->buffer != VAST_NO_BUFFER)
      largest = MAX (largest,
                     vast_kernel_count (kernel, vast_access_get_axes (accesses->pdata[i], kernel)));
  return MAX (largest / vast_kernel_count (kernel, vast_kernel_get_root_axes (kernel))
                  / (MIN_BAND_ROWS / 2),
              1);
}

static void
set_tile (VastSchedule *self, const VastKernel *kernel, gint axis, gint64 tile)
{
  if (self->vector_axes & VAST_AXIS (axis))
    tile = vast_divide_up (tile, self->width) * self->width;
  self->tiles[axis] = MIN (tile, kernel->axes[axis].extent);
}

static void
choose_split (VastSchedule *self, const VastKernel *kernel, const GPtrArray *accesses,
              gint64 n_wanted)
{
  VastAxisSet root_axes = vast_kernel_get_root_axes (kernel);
  gint64 n_rows = vast_divide_up (vast_kernel_count (kernel, root_axes),
                                  self->vector_axes & root_axes ? self->width : 1);
  gint64 n_parts = vast_divide_up (n_wanted, n_rows);
  gint axis = choose_split_axis (kernel, n_parts);
  gint64 extent = kernel->axes[axis].extent;
  gint64 band = measure_band (kernel, accesses, axis);
  gint64 tile = MAX (vast_divide_up (extent, n_parts), MIN_BAND_ROWS);

  band = MAX (band, vast_divide_up (extent, count_affordable_parts (kernel, accesses)));
  set_tile (self, kernel, axis, extent / 2 > band ? MIN (band, tile) : tile);
  if (self->tiles[axis] == extent)
    return;

  self->split_axis = axis;
  self->n_parts = vast_divide_up (extent, self->tiles[axis]);
  self->tiled_axes |= VAST_AXIS (axis);
}

/* Whether an operand is dense along @axis, although it is scattered along @inner. */
static gboolean
is_transposed (const VastAccess *access, gint axis, gint inner)
{
  gint64 stride = vast_access_get_byte_stride (access, axis);

  return stride > 0 && stride < VAST_CACHE_LINE
         && vast_access_get_byte_stride (access, inner) >= VAST_CACHE_LINE;
}

static gint
find_transposed_axis (const VastSchedule *self, const GPtrArray *accesses, gint inner)
{
  for (guint i = 0; i < accesses->len; i++)
    VAST_FOR_EACH_AXIS (axis, self->tiled_axes & (VAST_AXIS (inner) - 1))
      if (is_transposed (accesses->pdata[i], axis, inner))
        return axis;
  return VAST_NO_AXIS;
}

gboolean
vast_vector_turns_load (const VastSchedule *self, const VastKernel *kernel, guint instruction)
{
  guint n_panels = 0;

  for (guint i = 0; self->transposed_axis != VAST_NO_AXIS && i <= instruction; i++)
    {
      const VastAccess *access = vast_kernel_get_instruction (kernel, i)->access;

      if (access != NULL && !access->is_indexed
          && is_transposed (access, self->transposed_axis, kernel->n_axes - 1)
          && ++n_panels <= MAX_PANELS && i == instruction)
        return TRUE;
    }
  return FALSE;
}

/* The side of a square whose panels fit, or 0 if no load has one. */
static gint64
choose_panels (VastSchedule *self, const VastKernel *kernel, gint transposed)
{
  gsize widest = 0;

  self->transposed_axis = transposed;
  for (guint i = 0; i < kernel->instructions->len; i++)
    if (vast_vector_turns_load (self, kernel, i))
      widest =
          MAX (widest, MAX (vast_dtype_get_size (vast_kernel_get_instruction (kernel, i)->dtype),
                            sizeof (gfloat)));
  if (widest == 0)
    self->transposed_axis = VAST_NO_AXIS;
  return widest > 0 ? VAST_PANEL_BYTES / (gint64) widest : 0;
}

/* Gives each work-item a run of adjacent results, or a square if an operand is transposed. */
static void
choose_tiles (VastSchedule *self, const VastKernel *kernel, const GPtrArray *accesses,
              gint64 n_wanted)
{
  VastAxisSet axes = self->tiled_axes & vast_kernel_get_root_axes (kernel);
  gint inner = vast_axis_set_last (axes);
  gint64 run = vast_divide_up (vast_kernel_count (kernel, axes), n_wanted);
  gboolean may_transpose = n_wanted > 1 && inner > 0 && kernel->n_axes == kernel->n_root_axes;
  gint transposed = may_transpose ? find_transposed_axis (self, accesses, inner) : VAST_NO_AXIS;
  gboolean may_turn = transposed != VAST_NO_AXIS && inner == kernel->n_axes - 1
                      && self->vector_axes == VAST_AXIS (inner)
                      && kernel->axes[transposed].extent >= self->width;
  gint64 side = may_turn ? choose_panels (self, kernel, transposed) : 0;

  for (gint axis = inner; axis >= 0; axis--)
    {
      if (!(axes & VAST_AXIS (axis)))
        continue;
      if (transposed != VAST_NO_AXIS && (axis >= transposed || side > 0))
        set_tile (self, kernel, axis,
                  axis != inner && axis != transposed ? 1
                  : side > 0                          ? side
                                                      : TRANSPOSE_TILE);
      else
        set_tile (self, kernel, axis, run);
      run = vast_divide_up (run, self->tiles[axis]);
      if (self->tiles[axis] < kernel->axes[axis].extent)
        run = 1;
    }
}

/* A line that the kernel also reads is in the cache already, and a short run has few whole lines. */
static gboolean
should_stream (const VastSchedule *self, const VastKernel *kernel, const GPtrArray *accesses)
{
  gint inner = kernel->n_root_axes - 1;
  gint64 moved = 0, stored = 0;

  if (kernel->n_root_axes <= 0 || !(self->vector_axes & VAST_AXIS (inner))
      || self->split_axis != VAST_NO_AXIS)
    return FALSE;
  for (guint i = 0; i < accesses->len; i++)
    {
      const VastAccess *access = accesses->pdata[i];
      gboolean is_new = access->buffer != VAST_NO_BUFFER;

      for (guint k = 0; is_new && k < i; k++)
        {
          is_new = ((const VastAccess *) accesses->pdata[k])->buffer != access->buffer;
          if (!is_new && k < kernel->stores->len)
            return FALSE;
        }
      if (i < kernel->stores->len
          && (access->strides[inner] != 1
              || kernel->axes[inner].extent * vast_access_get_byte_stride (access, inner)
                     < LEAST_STREAMED_RUN))
        return FALSE;
      if (is_new)
        moved += MIN (vast_kernel_count (kernel, vast_access_get_axes (access, kernel)),
                      LEAST_STREAMED_BYTES)
                 * (gint64) vast_dtype_get_size (access->dtype);
      stored = i < kernel->stores->len ? moved : stored;
    }
  return moved >= LEAST_STREAMED_BYTES && stored >= LEAST_STREAMED_BYTES / 4;
}

void
vast_schedule_init_vector (VastSchedule *self, const VastKernel *kernel, const GPtrArray *accesses,
                           const VastTarget *target)
{
  gdouble n_affordable = vast_kernel_estimate_work (kernel) / LEAST_ITEM_WORK;
  gint64 n_wanted = (gint64) CLAMP (n_affordable, 1, target->n_workers * ITEMS_PER_WORKER);

  /* No worker is then left with a last item by itself. */
  if (n_wanted > target->n_workers)
    n_wanted -= n_wanted % target->n_workers;
  self->width = VAST_VECTOR_WIDTH;
  self->vector_axes = vast_choose_vector_axes (kernel);
  self->fixed_axes = vast_choose_fixed_axes (kernel);
  self->tiled_axes = vast_kernel_get_parallel_axes (kernel) & ~self->fixed_axes;
  if (n_wanted > 1 && vast_kernel_can_split (kernel))
    choose_split (self, kernel, accesses, n_wanted);
  choose_tiles (self, kernel, accesses, vast_divide_up (n_wanted, self->n_parts));
  if (n_wanted > 1)
    self->kept_axes = self->vector_axes & ~self->tiled_axes & ~self->fixed_axes;
  self->streams = should_stream (self, kernel, accesses);

  VAST_FOR_EACH_AXIS (axis, self->tiled_axes)
    self->n_items *= vast_divide_up (kernel->axes[axis].extent, self->tiles[axis]);
}
