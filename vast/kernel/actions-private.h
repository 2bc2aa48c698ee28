/* A kernel as a straight list of what to do, which the printers and the translation for cpu all follow. Each value is
 * computed in the outermost loop that can hold it, and sibling reductions share a pass.
 *
 * The list fixes the order in which a reduction combines its terms. Each of its loops has an accumulator, which
 * takes one term, or the accumulator of the loop inside, at each turn. In the vector schedule, the accumulators at
 * and around the vector axis have a partial result in each lane, and the end folds the upper half of the lanes into
 * the lower until one is left. A long sum of floats moves on to a higher level now and then. */

#pragma once

#include "vast/kernel/schedule-private.h"

typedef enum
{
  /* The index is an axis. */
  VAST_ACTION_OPEN,
  VAST_ACTION_CLOSE,

  /* The index is an instruction. One may be computed again in a later loop. */
  VAST_ACTION_COMPUTE,

  /* The index is a reduction. */
  VAST_ACTION_START,      /* makes the accumulator `to`, at the identity */
  VAST_ACTION_RESET,      /* sets it to that again, once `from` has taken it */
  VAST_ACTION_ACCUMULATE, /* combines it with `from`, or with the operands if that has no axis */
  VAST_ACTION_CARRY, /* ends the turn, unless the turns so far are a multiple of the period of `to` */
  VAST_ACTION_FINISH, /* takes the result from `from` */

  /* The index is an instruction. There is room for one row: a pass keeps its values there, and later ones recall them. */
  VAST_ACTION_RESERVE,
  VAST_ACTION_KEEP,
  VAST_ACTION_RECALL,

  /* The index is a store. */
  VAST_ACTION_STORE,
} VastActionKind;

typedef struct
{
  gint axis;
  gint level;
} VastAccumulator;

typedef struct
{
  VastActionKind kind;
  gint index;
  VastAccumulator to;
  VastAccumulator from;
} VastAction;

/* A sum moves on to the next level after this many turns, which bounds its rounding error. */
#define VAST_TURNS_PER_LEVEL 64

/* The longest row that is kept, which leaves room in the second cache. */
#define VAST_KEPT_BYTES (128 << 10)

/* The list may rely on the extents of @known_axes, to leave out levels that would stay empty. */
GArray *vast_kernel_list_actions (const VastKernel *self, const VastSchedule *schedule,
                                  VastAxisSet known_axes);

void vast_actions_keep_row (GArray *actions, const VastKernel *kernel, VastAxisSet kept_axes);

/* After how many turns an accumulator takes the level below it. */
static inline gint
vast_accumulator_get_period (VastAccumulator self)
{
  return self.level == 1 ? VAST_TURNS_PER_LEVEL : VAST_TURNS_PER_LEVEL * VAST_TURNS_PER_LEVEL;
}

/* The loops that lie around the accumulators of @axis. */
static inline VastAxisSet
vast_reduction_get_accumulator_axes (const VastInstruction *self, gint axis)
{
  g_assert (axis >= 0);
  return self->depends | (self->over & (VAST_AXIS (axis) - 1));
}

/* Where the value (@item 0) or the position (@item 1) of an accumulator starts. */
static inline VastScalar
vast_reduction_get_identity (const VastInstruction *self, const VastKernel *kernel, gint item)
{
  return vast_reducer_get_identity (
      self->reducer, item, vast_kernel_get_instruction (kernel, self->operands[item])->dtype);
}

/* Whether an action takes terms whose positions only rise, as those of a counter do. A rule then need not compare them. */
static inline gboolean
vast_action_has_rising_positions (const VastAction *self, const VastKernel *kernel)
{
  const VastInstruction *reduction = vast_kernel_get_instruction (kernel, self->index);

  return self->kind == VAST_ACTION_ACCUMULATE && self->from.axis == VAST_NO_AXIS
         && reduction->n_operands > 1
         && vast_kernel_get_instruction (kernel, reduction->operands[1])->access->buffer
                == VAST_NO_BUFFER;
}
