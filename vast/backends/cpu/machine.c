/* Runs the steps of a program for one work-item. */

#include "vast/backends/cpu/program-private.h"
#include "vast/backends/cpu/thread-private.h"

typedef struct
{
  const VastCpuProgram *program;
  const gint64 *arguments;
  guint8 *scratch;
  VastRows *blocks; /* where each slot is now */

  /* For each axis: the first turn of the block and how many it has, and the turns of the work-item. */
  gint64 counters[VAST_CHUNK_AXIS + 1];
  gsize counts[VAST_CHUNK_AXIS + 1];
  gint64 begins[VAST_MAX_AXES];
  gint64 ends[VAST_MAX_AXES];
} Machine;

/* Blocks */

static inline VastRows
get_own_place (const Machine *self, gint index)
{
  const VastCpuSlot *slot = vast_cpu_program_get_slot (self->program, index);

  return (VastRows){ self->scratch + slot->place, slot->pitch };
}

static inline VastStrided
get_strided (const Machine *self, gint slot, gsize stride)
{
  return (VastStrided){ self->blocks[slot].start, self->blocks[slot].pitch, (gint64) stride };
}

static inline VastStrided
locate (const Machine *self, const VastPath *path)
{
  gint64 address = self->arguments[path->number];

  for (gint i = 0; i < path->n_terms; i++)
    address += self->counters[path->terms[i].axis] * path->terms[i].stride;
  return (VastStrided){ (guint8 *) address, path->pitch, path->stride };
}

static inline void
move (const Machine *self, const VastCpuStep *step, VastMoveFunc func, VastStrided to,
      VastStrided from)
{
  func (&to, &from, step->item_size, self->counts[step->shape.rows],
        self->counts[step->shape.lanes]);
}

static inline void
fill_result (const Machine *self, const VastCpuStep *step, VastMoveFunc func, VastStrided from)
{
  move (self, step, func, get_strided (self, step->result, step->item_size), from);
}

static inline gboolean
can_read_in_place (const Machine *self, const VastCpuStep *step, VastStrided from)
{
  return from.stride == (gint64) step->item_size
         && vast_chunks_stay_in_page (
             from.start + (self->counts[step->shape.rows] - 1) * MAX (from.pitch, 0),
             self->counts[step->shape.lanes], step->item_size);
}

static inline void
load (const Machine *self, const VastCpuStep *step)
{
  VastStrided from = locate (self, step->path);

  if (can_read_in_place (self, step, from))
    {
      self->blocks[step->result] = (VastRows){ from.start, from.pitch };
      return;
    }
  self->blocks[step->result] = get_own_place (self, step->result);
  fill_result (self, step, self->program->loops->moves->move, from);
}

static void
pick (const Machine *self, const VastCpuStep *step)
{
  gsize offset_size = vast_cpu_program_get_slot (self->program, step->operands[0])->item_size;
  VastStrided to = get_strided (self, step->result, step->item_size),
              from = locate (self, step->path);
  VastStrided offsets = get_strided (self, step->operands[0], step->varying ? offset_size : 0);

  self->program->loops->moves->pick (&to, &from, step->item_size, &offsets, offset_size,
                                     self->counts[step->shape.rows],
                                     self->counts[step->shape.lanes]);
}

static inline void
set_target (const Machine *self, const VastCpuStep *step, gboolean is_in_array)
{
  VastStrided place = locate (self, step->path);

  self->blocks[step->result] =
      is_in_array ? (VastRows){ place.start, place.pitch } : get_own_place (self, step->result);
}

static inline void
store (const Machine *self, const VastCpuStep *step, VastMoveFunc func)
{
  VastStrided to = locate (self, step->path);
  VastStrided from = get_strided (self, step->operands[0], step->varying ? step->item_size : 0);

  /* A target has been computed where it belongs. */
  if (step->number == 0 || to.start != from.start)
    move (self, step, func, to, from);
}

/* Operands that the primitive does not take repeat the first. */
static inline void
apply (const Machine *self, const VastCpuStep *step)
{
  VastRows to = self->blocks[step->result], a = self->blocks[step->operands[0]];
  VastRows b = self->blocks[step->operands[1]], c = self->blocks[step->operands[2]];

  for (gint64 row = 0; row < (gint64) self->counts[step->shape.rows]; row++)
    step->loop (to.start + row * to.pitch, a.start + row * a.pitch, b.start + row * b.pitch,
                c.start + row * c.pitch, step->varying, self->counts[step->shape.lanes]);
}

static inline void
reduce (const Machine *self, const VastCpuStep *step)
{
  VastRows blocks[VAST_MAX_STEP_OPERANDS];

  for (gint i = 0; i < VAST_MAX_STEP_OPERANDS; i++)
    blocks[i] = self->blocks[step->operands[i]];
  step->reducer (blocks, blocks + VAST_MAX_STATE, step->varying, self->counts[step->shape.rows],
                 self->counts[step->shape.lanes]);
}

/* Loops */

/* Tells whether the loop has another turn. */
static inline gboolean
move_to (Machine *self, gint axis, gint64 counter)
{
  gint64 rest = self->ends[axis] - counter;

  self->counters[axis] = counter;
  self->counts[axis] = MIN (rest, self->program->axes[axis].block);
  return rest > 0;
}

static inline gint64
get_next_turn (const Machine *self, gint axis)
{
  return self->counters[axis] + (gint64) self->counts[axis];
}

/* Tells whether the step jumps. */
static inline gboolean
take_step (Machine *self, const VastCpuStep *step)
{
  const VastMoves *moves = self->program->loops->moves;
  gint axis = step->shape.lanes;

  switch (step->kind)
    {
    case VAST_CPU_STEP_OPEN:
      return !move_to (self, axis, self->begins[axis]);
    case VAST_CPU_STEP_CLOSE:
      return move_to (self, axis, get_next_turn (self, axis));
    case VAST_CPU_STEP_CARRY:
      return ((get_next_turn (self, axis) - self->begins[axis]) & (step->number - 1)) != 0;
    case VAST_CPU_STEP_LOCATE:
    case VAST_CPU_STEP_TARGET:
      set_target (self, step,
                  step->kind == VAST_CPU_STEP_LOCATE || self->counts[axis] % VAST_CHUNK == 0);
      break;
    case VAST_CPU_STEP_IN_ROW:
      self->blocks[step->result].start = self->scratch + self->counters[axis] * step->item_size;
      break;
    case VAST_CPU_STEP_SCALAR:
      memcpy (self->blocks[step->result].start, &self->arguments[step->number], sizeof (gint64));
      break;
    case VAST_CPU_STEP_FILL:
      fill_result (self, step, moves->spread, (VastStrided){ (guint8 *) &step->number });
      break;
    case VAST_CPU_STEP_LOAD:
      load (self, step);
      break;
    case VAST_CPU_STEP_PICK:
      pick (self, step);
      break;
    case VAST_CPU_STEP_COUNT:
      fill_result (self, step, moves->count, locate (self, step->path));
      break;
    case VAST_CPU_STEP_SPREAD:
      fill_result (self, step, moves->spread, get_strided (self, step->operands[0], 0));
      break;
    case VAST_CPU_STEP_APPLY:
      apply (self, step);
      break;
    case VAST_CPU_STEP_FORMULA:
      step->formula ((const VastLink *) step->links->data, step->links->len, self->blocks,
                     self->counts[step->shape.rows], self->counts[axis]);
      break;
    case VAST_CPU_STEP_REDUCE:
      reduce (self, step);
      break;
    case VAST_CPU_STEP_STORE:
    case VAST_CPU_STEP_STREAM:
      store (self, step, step->kind == VAST_CPU_STEP_STORE ? moves->move : moves->stream);
      break;
    }
  return FALSE;
}

/* Gives the number of the tile along @axis, which it takes off @item. */
static gint64
take_tile (Machine *self, gint axis, gint64 *item)
{
  const VastCpuAxis *own = &self->program->axes[axis];
  gint64 n_tiles = vast_divide_up (own->extent, own->tile), number = *item % n_tiles;

  self->begins[axis] = number * own->tile;
  self->ends[axis] = MIN (self->begins[axis] + own->tile, own->extent);
  *item /= n_tiles;
  return number;
}

/* Neighbouring work-items take neighbouring tiles of the same part. */
static inline void
find_tiles (Machine *self, gint64 item)
{
  const VastCpuProgram *program = self->program;

  self->counts[VAST_SINGLE_AXIS] = 1;
  self->counts[VAST_CHUNK_AXIS] = VAST_CHUNK;
  for (gint axis = program->n_axes - 1; axis >= 0; axis--)
    {
      self->counters[axis] = self->begins[axis] = 0;
      self->counts[axis] = self->ends[axis] = program->axes[axis].extent;
      if ((program->tiled_axes & VAST_AXIS (axis)) && axis != program->split_axis)
        take_tile (self, axis, &item);
    }
  if (program->split_axis != VAST_NO_AXIS)
    self->counters[VAST_PART_AXIS] = take_tile (self, program->split_axis, &item);
}

static void
run_steps (const VastCpuProgram *self, const gint64 *arguments, gint64 item)
{
  const VastCpuStep *steps = (const VastCpuStep *) self->steps->data;
  Machine machine;

  machine.program = self;
  machine.arguments = arguments;
  machine.scratch =
      vast_thread_get_scratch (self->scratch_size + self->slots->len * sizeof (VastRows));
  machine.blocks = (VastRows *) (machine.scratch + self->scratch_size);
  find_tiles (&machine, item);
  for (gint slot = 0; slot < (gint) self->slots->len; slot++)
    machine.blocks[slot] = get_own_place (&machine, slot);
  for (const VastCpuStep *step = steps, *end = steps + self->steps->len; step < end; step++)
    if (take_step (&machine, step))
      step = &steps[step->jump];
  if (self->streams)
    self->loops->moves->finish_streams ();
}

void
vast_cpu_program_run (const VastCpuProgram *self, const gint64 *arguments, gint64 item)
{
  VastFloatFlags flags = vast_float_flags_save ();

  if (self->procedure != NULL)
    self->procedure (item, arguments, self->numbers);
  else
    run_steps (self, arguments, item);
  vast_float_flags_restore (flags);
}
