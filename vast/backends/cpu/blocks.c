/* The shape and the size of a program's blocks, and the place of each slot in a thread's scratch memory. A value
 * that is no longer needed leaves its place to a later one, so that a long kernel still fits the first cache. */

#include "vast/backends/cpu/program-private.h"
#include "vast/kernel/actions-private.h"

#define CACHE_BUDGET 24576
/* A slot that is mostly elsewhere counts for so small a part of its size. */
#define ELSEWHERE_SHARE 8

/* The sides of a block are powers of two, so that each carry of a sum falls between two blocks. */
#define MOST_LANES 4096
#define MOST_SUMMED_LANES ((gint64) VAST_TURNS_PER_LEVEL * VAST_CHUNK)
#define LEAST_LANES 64
#define MOST_ROWS VAST_TURNS_PER_LEVEL
/* A transposed operand is read in whole lines of the cache. */
#define LEAST_TRANSPOSED_ROWS 16

/* An innermost axis is covered whole up to so many bytes of lanes, or so many rows. */
#define WHOLE_LANE_BYTES 4096
#define WHOLE_ROWS 32

/* Axes */

static VastAxisSet
find_inside (const VastKernel *kernel, gint outer)
{
  VastAxisSet inside = 0;

  for (gint axis = outer + 1; axis < kernel->n_axes; axis++)
    if (vast_kernel_get_path (kernel, axis) & VAST_AXIS (outer))
      inside |= VAST_AXIS (axis);
  return inside;
}

/* The rows are the turns of an innermost loop inside the vector axis. If that axis is itself innermost and short,
 * they are those of the loop around it. */
static gboolean
suits_rows (const VastCpuProgram *self, const VastKernel *kernel, gint axis)
{
  VastAxisSet inside = find_inside (kernel, axis);
  gboolean holds_vector = FALSE;

  if (vast_kernel_get_path (kernel, axis) & self->vector_axes)
    return inside == 0;
  VAST_FOR_EACH_AXIS (inner, inside & self->vector_axes)
    holds_vector |= kernel->axes[inner].parent == axis;
  return holds_vector && !(inside & (self->row_axes | (self->vector_axes & ~self->whole_axes)));
}

void
vast_cpu_program_choose_axes (VastCpuProgram *self, const VastKernel *kernel,
                              const VastSchedule *schedule)
{
  gint64 most_whole_lanes = WHOLE_LANE_BYTES / (gint64) vast_kernel_get_widest_size (kernel);

  self->n_axes = kernel->n_axes;
  self->vector_axes = schedule->vector_axes;
  self->split_axis = schedule->split_axis;
  self->n_items = schedule->n_items;
  for (gint axis = kernel->n_axes - 1; axis >= 0; axis--)
    {
      gint64 extent = kernel->axes[axis].extent;
      gint64 tile = schedule->tiled_axes & VAST_AXIS (axis) ? schedule->tiles[axis] : extent;
      gboolean is_innermost = find_inside (kernel, axis) == 0;
      gint64 most_whole = 0;

      if (self->vector_axes & VAST_AXIS (axis))
        most_whole = is_innermost ? most_whole_lanes : LEAST_LANES;
      else if (schedule->transposed_axis != VAST_NO_AXIS ? axis == schedule->transposed_axis
                                                         : suits_rows (self, kernel, axis))
        {
          self->row_axes |= VAST_AXIS (axis);
          most_whole = is_innermost ? WHOLE_ROWS : 0;
        }
      self->axes[axis] = (VastCpuAxis){ extent, tile, 1 };
      if (tile < extent)
        self->tiled_axes |= VAST_AXIS (axis);
      else if (extent <= most_whole)
        self->whole_axes |= VAST_AXIS (axis);
    }
}

/* Lives */

/* Time counts the steps and the links of formulas. */
typedef struct
{
  gint first;
  gint last;
  gint step; /* the only one that touches the slot, or MANY_STEPS */
  gboolean is_read;
} Life;

#define MANY_STEPS (-1)

static const VastCpuStep *
get_step (const VastCpuProgram *self, gint index)
{
  return &g_array_index (self->steps, VastCpuStep, index);
}

static gboolean
has_block (const VastLink *link)
{
  return link->kind < VAST_LINK_ABS || link->kind >= VAST_LINK_KEEP;
}

static void
touch (Life *life, gint step, gint time, gboolean reads)
{
  life->step = life->first == 0 || life->step == step ? step : MANY_STEPS;
  life->first = life->first == 0 ? time : life->first;
  life->last = time;
  life->is_read |= reads;
}

/* Gives the time at which each step starts, and at which the last ends. */
static gint *
find_lives (const VastCpuProgram *self, Life *lives)
{
  gint *starts = g_new (gint, self->steps->len + 1), time = 1;

  for (gint index = 0; index < (gint) self->steps->len; index++)
    {
      const VastCpuStep *step = get_step (self, index);

      starts[index] = time;
      for (gint i = 0; i < step->n_operands; i++)
        touch (&lives[step->operands[i]], index, time, TRUE);
      if (step->result != VAST_NO_SLOT)
        touch (&lives[step->result], index, time, FALSE);
      VAST_FOR_EACH_LINK (link, step)
        {
          if (link->condition != VAST_NO_SLOT)
            touch (&lives[link->condition], index, time, TRUE);
          if (has_block (link))
            touch (&lives[link->slot], index, time++, link->kind != VAST_LINK_KEEP);
        }
      time++;
    }
  starts[self->steps->len] = time;
  return starts;
}

/* Such a slot needs room for one strip only. */
static gboolean
is_inside_formula (const VastCpuProgram *self, const Life *life)
{
  return life->step != MANY_STEPS && get_step (self, life->step)->kind == VAST_CPU_STEP_FORMULA;
}

/* A value lasts through the whole of each step that touches it, and through each loop that it enters from outside. */
static void
extend_life (const VastCpuProgram *self, const gint *starts, Life *life)
{
  for (gint index = 0; index < (gint) self->steps->len && starts[index] <= life->last; index++)
    {
      const VastCpuStep *step = get_step (self, index);

      if (life->first >= starts[index] && life->first < starts[index + 1])
        life->first = starts[index];
      life->last = MAX (life->last, starts[index + 1] - 1);
      if (step->kind == VAST_CPU_STEP_OPEN && life->first < starts[index])
        life->last = MAX (life->last, starts[step->jump]);
    }
}

/* A value that only the next link uses is never written down. */
static void
trim_formula (const VastCpuProgram *self, GArray *links, const Life *lives)
{
  for (guint i = links->len; i-- > 0;)
    {
      VastLink *link = &g_array_index (links, VastLink, i);

      if (!has_block (link) || !is_inside_formula (self, &lives[link->slot]))
        continue;
      link->mask = 0;
      if (!lives[link->slot].is_read)
        g_array_remove_index (links, i);
    }
}

/* Places */

static void
set_blocks (VastCpuProgram *self, gint64 n_lanes, gint64 n_rows)
{
  VAST_FOR_EACH_AXIS (axis, self->vector_axes | self->row_axes)
    self->axes[axis].block = self->whole_axes & VAST_AXIS (axis)    ? self->axes[axis].extent
                             : self->vector_axes & VAST_AXIS (axis) ? n_lanes
                                                                    : n_rows;
}

/* The bytes of a row. Rows that would all fall in one set of the cache are a line further apart. */
static gint64
measure_row (const VastCpuProgram *self, const VastCpuSlot *slot)
{
  gint64 n_lanes = slot->shape.lanes < VAST_MAX_AXES ? self->axes[slot->shape.lanes].block : 1;
  gint64 size = vast_divide_up (n_lanes, VAST_CHUNK) * VAST_CHUNK * (gint64) slot->item_size;

  return size % 512 == 0 ? size + VAST_CACHE_LINE : size;
}

static gint64
measure_slot (const VastCpuProgram *self, gint index, const Life *life)
{
  const VastCpuSlot *slot = vast_cpu_program_get_slot (self, index);
  gint64 n_rows = slot->shape.rows < VAST_MAX_AXES ? self->axes[slot->shape.rows].block : 1;

  if (is_inside_formula (self, life))
    return life->is_read ? VAST_STRIP_SIZE : 0;
  return vast_divide_up (n_rows * measure_row (self, slot), VAST_CACHE_LINE) * VAST_CACHE_LINE;
}

static gboolean
can_share (const VastCpuProgram *self, const Life *lives, gint index, gint other_index)
{
  const VastCpuSlot *slot = vast_cpu_program_get_slot (self, index);
  const VastCpuSlot *other = vast_cpu_program_get_slot (self, other_index);

  return lives[other_index].last < lives[index].first && slot->is_elsewhere == other->is_elsewhere
         && is_inside_formula (self, &lives[index]) == is_inside_formula (self, &lives[other_index])
         && slot->item_size == other->item_size && slot->shape.lanes == other->shape.lanes
         && slot->shape.rows == other->shape.rows
         && lives[index].is_read == lives[other_index].is_read;
}

/* For each slot, the first one that has its place. */
static gint *
choose_owners (const VastCpuProgram *self, Life *lives)
{
  gint *owners = g_new0 (gint, self->slots->len);

  for (gint slot = 0; slot < (gint) self->slots->len; slot++)
    {
      owners[slot] = slot;
      for (gint other = 0; other < slot && owners[slot] == slot; other++)
        if (owners[other] == other && can_share (self, lives, slot, other))
          owners[slot] = other;
      lives[owners[slot]].last = lives[slot].last;
    }
  return owners;
}

static gint64
weigh_slots (const VastCpuProgram *self, const Life *lives, const gint *owners)
{
  gint64 weight = 0;

  for (gint slot = 0; slot < (gint) self->slots->len; slot++)
    if (owners[slot] == slot)
      weight += measure_slot (self, slot, &lives[slot])
                / (vast_cpu_program_get_slot (self, slot)->is_elsewhere ? ELSEWHERE_SHARE : 1);
  return weight;
}

/* The least power of two that covers a tile of each of @axes, up to @most. */
static gint64
cover (const VastCpuProgram *self, VastAxisSet axes, gint64 most)
{
  gint64 side = 1;

  VAST_FOR_EACH_AXIS (axis, axes & ~self->whole_axes)
    while (side < self->axes[axis].tile && side < most)
      side *= 2;
  return side;
}

static gboolean
transposes (const VastCpuProgram *self)
{
  for (gint index = 0; index < (gint) self->steps->len; index++)
    {
      const VastCpuStep *step = get_step (self, index);

      if (step->path != NULL && step->shape.rows != VAST_SINGLE_AXIS && step->path->pitch != 0
          && ABS (step->path->pitch) < ABS (step->path->stride))
        return TRUE;
    }
  return FALSE;
}

static gint64
find_most_lanes (const VastCpuProgram *self)
{
  for (gint index = 0; index < (gint) self->steps->len; index++)
    if (get_step (self, index)->kind == VAST_CPU_STEP_CARRY
        && (self->vector_axes & VAST_AXIS (get_step (self, index)->shape.lanes)))
      return MOST_SUMMED_LANES;
  return MOST_LANES;
}

static void
choose_blocks (VastCpuProgram *self, const Life *lives, const gint *owners)
{
  gint64 n_lanes = cover (self, self->vector_axes, find_most_lanes (self));
  gint64 n_rows = cover (self, self->row_axes, MOST_ROWS);
  gint64 least_rows = transposes (self) ? LEAST_TRANSPOSED_ROWS : 1;

  set_blocks (self, n_lanes, n_rows);
  while ((n_rows > least_rows || n_lanes > LEAST_LANES)
         && weigh_slots (self, lives, owners) > CACHE_BUDGET)
    {
      *(n_rows > least_rows ? &n_rows : &n_lanes) /= 2;
      set_blocks (self, n_lanes, n_rows);
    }
}

/* A slot whose lanes lie along the row axis is also read as rows of one lane. */
static gint64
choose_pitch (const VastCpuProgram *self, const VastCpuSlot *slot, const Life *life)
{
  if (is_inside_formula (self, life))
    return 0;
  if (slot->shape.rows != VAST_SINGLE_AXIS)
    return measure_row (self, slot);
  return slot->shape.lanes < VAST_MAX_AXES && (self->row_axes & VAST_AXIS (slot->shape.lanes))
             ? (gint64) slot->item_size
             : 0;
}

void
vast_cpu_program_place_slots (VastCpuProgram *self)
{
  g_autofree Life *lives = g_new0 (Life, self->slots->len);
  g_autofree gint *starts = find_lives (self, lives);

  for (gint slot = 0; slot < (gint) self->slots->len; slot++)
    if (!is_inside_formula (self, &lives[slot]))
      extend_life (self, starts, &lives[slot]);
  for (gint index = 0; index < (gint) self->steps->len; index++)
    if (get_step (self, index)->links != NULL)
      trim_formula (self, get_step (self, index)->links, lives);

  g_autofree gint *owners = choose_owners (self, lives);

  choose_blocks (self, lives, owners);
  for (gint index = 0; index < (gint) self->slots->len; index++)
    {
      VastCpuSlot *slot = vast_cpu_program_get_slot (self, index);

      slot->pitch = choose_pitch (self, slot, &lives[index]);
      slot->place = owners[index] != index ? vast_cpu_program_get_slot (self, owners[index])->place
                                           : self->scratch_size;
      self->scratch_size += owners[index] == index ? measure_slot (self, index, &lives[index]) : 0;
    }
}
