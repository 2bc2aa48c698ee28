/* Gives each slot of a program its place in a thread's scratch memory. A value that is no longer needed
 * leaves its place to a later one, so that a long kernel still fits the first cache. */

#include "vast/backends/cpu/program-private.h"

#define CACHE_BUDGET 24576
#define MAX_BLOCK_LANES 2048

static VastCpuSlot *
get_slot (const VastCpuProgram *self, gint slot)
{
  return &g_array_index (self->slots, VastCpuSlot, slot);
}

/* The first step that touches a slot, and the last after which it matters. */
typedef struct
{
  gint first;
  gint last;
} Life;

/* A value from outside a loop lasts until that loop closes. */
static void
note_use (Life *life, gint index, const VastCpuStep *steps, const gint *openings, gint depth)
{
  life->first = life->first < 0 ? index : life->first;
  life->last = MAX (life->last, index);
  for (gint i = 0; i < depth; i++)
    if (openings[i] > life->first)
      life->last = MAX (life->last, steps[openings[i]].jump);
}

static Life *
find_lives (const VastCpuProgram *self)
{
  const VastCpuStep *steps = (const VastCpuStep *) self->steps->data;
  Life *lives = memset (g_new (Life, self->slots->len), -1, self->slots->len * sizeof (Life));
  gint openings[VAST_MAX_AXES] = { 0 }, depth = 0;

  for (gint index = 0; index < (gint) self->steps->len; index++)
    {
      const VastCpuStep *step = &steps[index];

      if (step->kind == VAST_STEP_OPEN)
        openings[depth++] = index;
      depth -= step->kind == VAST_STEP_CLOSE;
      for (gint i = 0; i <= VAST_MAX_ARITY; i++)
        {
          gint slot = i < VAST_MAX_ARITY ? step->operands[i] : step->result;

          if (slot != VAST_NO_SLOT)
            note_use (&lives[slot], index, steps, openings, depth);
        }
    }
  return lives;
}

/* A panel is kept from one turn of its loop to the next. */
static gboolean
can_share (const VastCpuSlot *slot)
{
  return slot->varies && slot->rows == 1;
}

/* For each slot, the first one that has its place. Slots that can share are in order of their start. */
static gint *
choose_owners (const VastCpuProgram *self)
{
  g_autofree Life *lives = find_lives (self);
  gint *owners = g_new (gint, self->slots->len);

  for (gint slot = 0; slot < (gint) self->slots->len; slot++)
    {
      gint *owner = &owners[slot];

      *owner = slot;
      for (gint other = slot - 1; can_share (get_slot (self, slot)) && other >= 0; other--)
        if (owners[other] == other && can_share (get_slot (self, other))
            && get_slot (self, other)->item_size == get_slot (self, slot)->item_size
            && lives[other].last <= lives[slot].first
            && (*owner == slot || lives[other].last > lives[*owner].last))
          *owner = other;
      lives[*owner].last = lives[slot].last;
    }
  return owners;
}

static gsize
choose_block_lanes (const VastCpuProgram *self, const gint *owners, gsize longest_run)
{
  gsize lane_bytes = 0, lanes = MAX_BLOCK_LANES;

  for (gint slot = 0; slot < (gint) self->slots->len; slot++)
    if (owners[slot] == slot && get_slot (self, slot)->varies)
      lane_bytes += get_slot (self, slot)->item_size * get_slot (self, slot)->rows;
  while (lanes > VAST_BLOCK_LANES
         && (self->prefetches || lanes * lane_bytes > CACHE_BUDGET || lanes / 2 >= longest_run))
    lanes /= 2;
  return lanes;
}

void
vast_cpu_program_place_slots (VastCpuProgram *self, gsize longest_run)
{
  g_autofree gint *owners = choose_owners (self);

  self->block_lanes = choose_block_lanes (self, owners, longest_run);
  for (gint index = 0; index < (gint) self->slots->len; index++)
    {
      VastCpuSlot *slot = get_slot (self, index);

      slot->place =
          owners[index] != index ? get_slot (self, owners[index])->place : self->scratch_size;
      if (owners[index] == index && slot->constant == NULL)
        self->scratch_size += slot->varies
                                  ? slot->rows * vast_cpu_program_get_pitch (self, slot->item_size)
                                  : VAST_CHUNK * sizeof (gdouble);
    }
}
