/* Runs the steps of a program for one work-item.
 *
 * Loops read and write whole chunks. So they work on an array itself only while the block is made of those,
 * and else on a copy, whose spare lanes hold whatever was there. */

#include "vast/backends/cpu/moves-private.h"
#include "vast/backends/cpu/program-private.h"

#define BLOCKS_AHEAD 2

/* What a panel holds. */
typedef struct
{
  const guint8 *source;
  gsize n_rows;
  gsize n_lanes;
} Panel;

/* The state of a slot. */
typedef struct
{
  guint8 *home;
  guint8 *value;
  Panel panel;
  guint tally;
} Register;

typedef struct
{
  const VastCpuProgram *program;
  const gint64 *arguments;
  Register *registers;
  guint8 *row;
  gsize lanes; /* in the block */
  gint64 counters[VAST_MAX_AXES + 1];
  gint64 begins[VAST_MAX_AXES];
  gint64 ends[VAST_MAX_AXES];
} Machine;

typedef struct
{
  gsize size;
  _Alignas(VAST_CACHE_LINE) guint8 bytes[];
} Scratch;

static guint8 *
get_scratch (gsize size)
{
  static GPrivate own = G_PRIVATE_INIT (g_aligned_free);
  Scratch *scratch = g_private_get (&own);

  if (scratch == NULL || scratch->size < size)
    {
      scratch = g_aligned_alloc0 (1, sizeof *scratch + size, VAST_CACHE_LINE);
      scratch->size = size;
      g_private_replace (&own, scratch);
    }
  return scratch->bytes;
}

static gintptr
locate (const Machine *self, const VastPath *path)
{
  gintptr address = self->arguments[path->number];

  for (gint i = 0; i < path->n_terms; i++)
    address += self->counters[path->terms[i].axis] * path->terms[i].stride;
  return address;
}

static gboolean
is_in_place (const Machine *self, const VastPath *path)
{
  return path->lane_stride == path->item_size && self->lanes % VAST_CHUNK == 0;
}

static guint8 *
load_from_panel (const Machine *self, const VastPath *path, Register *to, const guint8 *address)
{
  gint64 turn = self->counters[path->panel_axis];
  gint64 row = (turn - self->begins[path->panel_axis]) % path->panel_rows;
  gint64 n_rows = MIN (path->panel_rows, self->ends[path->panel_axis] - turn + row);
  gsize pitch = vast_cpu_program_get_pitch (self->program, path->item_size);
  const guint8 *source = address - row * path->panel_stride;
  Panel panel = { source, n_rows, self->lanes };

  if (memcmp (&panel, &to->panel, sizeof panel) != 0)
    vast_gather_panel (to->home, pitch, source, path->panel_stride, path->lane_stride,
                       path->item_size, n_rows, self->lanes);
  to->panel = panel;
  return to->home + row * pitch;
}

static void
load (const Machine *self, const VastCpuStep *step)
{
  const VastPath *path = step->path;
  Register *to = &self->registers[step->result];
  guint8 *address = (guint8 *) locate (self, path);
  gsize size = self->program->prefetches && path->lane_stride == path->item_size
                   ? self->lanes * path->item_size
                   : 0;

  for (gsize i = 0; i < size; i += VAST_CACHE_LINE)
    __builtin_prefetch (address + BLOCKS_AHEAD * size + i, 0, 2);
  if (is_in_place (self, path))
    to->value = address;
  else if (path->panel_axis != VAST_NO_AXIS)
    to->value = load_from_panel (self, path, to, address);
  else
    vast_move_lanes (to->value = to->home, path->item_size, address, path->lane_stride,
                     path->item_size, step->varies ? self->lanes : VAST_CHUNK);
}

static gsize
get_item_size (const Machine *self, gint slot)
{
  return g_array_index (self->program->slots, VastCpuSlot, slot).item_size;
}

static void
pick (const Machine *self, const VastCpuStep *step)
{
  const VastPath *path = step->path;
  Register *to = &self->registers[step->result];
  const guint8 *offsets = self->registers[step->operands[0]].value;
  gsize offset_size = get_item_size (self, step->operands[0]);
  gsize n_lanes = step->varies ? self->lanes : VAST_CHUNK;
  const guint8 *address = (const guint8 *) locate (self, path);

  if (step->varying)
    vast_pick_lanes (to->home, address, path->lane_stride, path->item_size, offsets, offset_size,
                     n_lanes);
  else
    vast_move_lanes (to->home, path->item_size,
                     address + vast_read_offset (offsets, offset_size, 0) * path->item_size,
                     path->lane_stride, path->item_size, n_lanes);
}

static void
count (const Machine *self, const VastCpuStep *step)
{
  gpointer to = self->registers[step->result].home;
  gint64 first = locate (self, step->path), stride = step->path->lane_stride;
  gint64 n_lanes = step->varies ? (gint64) self->lanes : VAST_CHUNK;

  if (get_item_size (self, step->result) == sizeof (gint64))
    for (gint64 lane = 0; lane < n_lanes; lane++)
      ((gint64 *) to)[lane] = first + lane * stride;
  else
    for (gint32 lane = 0; lane < n_lanes; lane++)
      ((guint32 *) to)[lane] = (guint32) first + lane * (guint32) stride;
}

static void
store (const Machine *self, const VastPath *path, const guint8 *from, gboolean varies,
       gsize n_lanes)
{
  vast_move_lanes ((guint8 *) locate (self, path), path->lane_stride, from,
                   varies ? path->item_size : 0, path->item_size, n_lanes);
}

static guint8 *
locate_in_row (const Machine *self, const VastCpuStep *step, gint slot)
{
  return self->row + self->counters[step->axis] * get_item_size (self, slot);
}

static void
keep (const Machine *self, const VastCpuStep *step)
{
  gint slot = step->operands[0];

  memcpy (locate_in_row (self, step, slot), self->registers[slot].value,
          self->lanes * get_item_size (self, slot));
}

static void
call (const Machine *self, const VastCpuStep *step, gpointer result, gsize n_lanes)
{
  const Register *registers = self->registers;

  step->loop (result, registers[step->operands[0]].value, registers[step->operands[1]].value,
              registers[step->operands[2]].value, step->varying, n_lanes);
}

static void
apply (const Machine *self, const VastCpuStep *step)
{
  guint8 *home = self->registers[step->result].home;
  gboolean is_direct = step->path != NULL && is_in_place (self, step->path);

  call (self, step, is_direct ? (guint8 *) locate (self, step->path) : home,
        step->varies ? self->lanes : VAST_CHUNK);
  if (step->path != NULL && !is_direct)
    store (self, step->path, home, TRUE, self->lanes);
}

/* Tells whether the loop has another turn. */
static gboolean
move_to (Machine *self, const VastCpuStep *step, gint64 counter)
{
  gint64 rest = self->ends[step->axis] - counter;

  self->counters[step->axis] = counter;
  if (step->varies)
    self->lanes = MIN ((gsize) rest, self->program->block_lanes);
  return rest > 0;
}

/* Tells whether the step jumps. */
static gboolean
take_step (Machine *self, const VastCpuStep *step)
{
  switch (step->kind)
    {
    case VAST_STEP_OPEN:
      return !move_to (self, step, self->begins[step->axis]);
    case VAST_STEP_CLOSE:
      return move_to (self, step,
                      self->counters[step->axis] + (step->varies ? (gint64) self->lanes : 1));
    case VAST_STEP_SCALAR:
      vast_move_lanes (self->registers[step->result].home,
                       (gint64) get_item_size (self, step->result),
                       (const guint8 *) &self->arguments[step->argument], 0,
                       get_item_size (self, step->result), VAST_CHUNK);
      break;
    case VAST_STEP_LOAD:
      load (self, step);
      break;
    case VAST_STEP_PICK:
      pick (self, step);
      break;
    case VAST_STEP_COUNT:
      count (self, step);
      break;
    case VAST_STEP_APPLY:
      apply (self, step);
      break;
    case VAST_STEP_CONDENSE:
      call (self, step, self->registers[step->result].home, self->lanes);
      break;
    case VAST_STEP_KEEP:
      keep (self, step);
      break;
    case VAST_STEP_RECALL:
      self->registers[step->result].value = locate_in_row (self, step, step->result);
      break;
    case VAST_STEP_STORE:
      store (self, step->path, self->registers[step->operands[0]].value, step->varying != 0,
             step->varies ? self->lanes : 1);
      break;
    case VAST_STEP_RESET:
      self->registers[step->result].tally = 0;
      break;
    case VAST_STEP_TALLY:
      return ++self->registers[step->result].tally < VAST_TERMS_PER_LEVEL;
    }
  return FALSE;
}

static void
find_tile (Machine *self, gint64 item)
{
  const VastCpuProgram *program = self->program;

  for (gint axis = 0; axis < program->n_axes; axis++)
    {
      self->begins[axis] = 0;
      self->ends[axis] = program->extents[axis];
    }
  self->counters[VAST_PART_AXIS] = 0;
  for (guint i = 0; program->n_items > 1 && i < program->tilings->len; i++)
    {
      VastTiling tiling = g_array_index (program->tilings, VastTiling, i);
      gint64 n_tiles = vast_divide_up (program->extents[tiling.axis], tiling.tile);

      /* The split axis comes last. */
      self->counters[VAST_PART_AXIS] = item % n_tiles;
      self->begins[tiling.axis] = item % n_tiles * tiling.tile;
      self->ends[tiling.axis] =
          MIN (self->begins[tiling.axis] + tiling.tile, program->extents[tiling.axis]);
      item /= n_tiles;
    }
}

static void
run_steps (const VastCpuProgram *self, const gint64 *arguments, gint64 item)
{
  const VastCpuStep *steps = (const VastCpuStep *) self->steps->data;
  guint8 *scratch = get_scratch (self->scratch_size + self->slots->len * sizeof (Register));
  Machine machine;

  machine.program = self;
  machine.arguments = arguments;
  machine.registers = (Register *) (scratch + self->scratch_size);
  machine.row = scratch;
  machine.lanes = 0;
  find_tile (&machine, item);
  for (guint i = 0; i < self->slots->len; i++)
    {
      const VastCpuSlot *slot = &g_array_index (self->slots, VastCpuSlot, i);
      guint8 *home = slot->constant != NULL ? slot->constant : scratch + slot->place;

      machine.registers[i] = (Register){ home, home };
    }
  for (const VastCpuStep *step = steps, *end = steps + self->steps->len; step < end; step++)
    if (take_step (&machine, step))
      step = &steps[step->jump];
}

void
vast_cpu_program_run (const VastCpuProgram *self, const gint64 *arguments, gint64 item)
{
  if (self->procedure != NULL)
    self->procedure (item, arguments, self->numbers);
  else
    run_steps (self, arguments, item);
}
