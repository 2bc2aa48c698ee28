#include "vast/kernel/actions-private.h"

#define MAX_LEVELS 3

typedef struct
{
  const VastKernel *kernel;
  const VastSchedule *schedule;
  VastAxisSet known_axes;
  GArray *actions;
  VastAxisSet open_axes;
  gboolean *in_scope; /* for each instruction */
  gint *passes;       /* for each instruction, how many reductions lie on its longest chain */
} Walk;

static void add_available (Walk *self, const gboolean *needed);

static VastInstruction *
get_instruction (const Walk *self, guint index)
{
  return vast_kernel_get_instruction (self->kernel, index);
}

static void
add (Walk *self, VastActionKind kind, guint index)
{
  g_array_append_vals (self->actions, &(VastAction){ kind, (gint) index }, 1);
  if (kind == VAST_ACTION_COMPUTE)
    self->in_scope[index] = TRUE;
}

static void
open_loops (Walk *self, VastAxisSet axes, const gboolean *needed)
{
  VAST_FOR_EACH_AXIS (axis, axes)
    {
      add (self, VAST_ACTION_OPEN, axis);
      self->open_axes |= VAST_AXIS (axis);
      add_available (self, needed);
    }
}

static void
close_loops (Walk *self, VastAxisSet axes)
{
  for (gint axis = vast_axis_set_last (axes); axis >= 0; axis--)
    if (axes & VAST_AXIS (axis))
      add (self, VAST_ACTION_CLOSE, axis);
  self->open_axes &= ~axes;
  for (guint i = 0; i < self->kernel->instructions->len; i++)
    if (get_instruction (self, i)->depends & axes)
      self->in_scope[i] = FALSE;
}

/* Extends @needed to all that those instructions are computed from. */
static void
need_operands (const Walk *self, gboolean *needed)
{
  for (guint i = self->kernel->instructions->len; i-- > 0;)
    for (gint k = 0; needed[i] && !self->in_scope[i] && k < get_instruction (self, i)->n_operands;
         k++)
      needed[get_instruction (self, i)->operands[k]] = TRUE;
}

static gint
count_levels (const Walk *self, const VastInstruction *reduction, gint axis)
{
  const VastSchedule *schedule = self->schedule;
  gint64 extent = schedule->tiled_axes & VAST_AXIS (axis) ? schedule->tiles[axis]
                                                          : self->kernel->axes[axis].extent;
  gint64 n_turns =
      vast_divide_up (extent, schedule->vector_axes & VAST_AXIS (axis) ? schedule->width : 1);
  gint n_levels = 1;

  if (vast_reducer_get_info (reduction->reducer)->state != VAST_STATE_SUM
      || !vast_dtype_is_float (reduction->dtype))
    return 1;
  while (n_levels < MAX_LEVELS
         && (!(self->known_axes & VAST_AXIS (axis))
             || n_turns > vast_accumulator_get_period ((VastAccumulator){ axis, n_levels })))
    n_levels++;
  return n_levels;
}

/* Adds an action for each of @reductions that has its levels. They carry together. */
static void
add_for_level (Walk *self, const GArray *reductions, VastAction action)
{
  VastAccumulator highest = action.to.level > action.from.level ? action.to : action.from;

  for (guint i = 0; i < reductions->len; i++)
    {
      action.index = g_array_index (reductions, gint, i);
      if (highest.level > 0
          && highest.level
                 >= count_levels (self, get_instruction (self, action.index), highest.axis))
        continue;
      g_array_append_val (self->actions, action);
      if (action.kind == VAST_ACTION_CARRY)
        break;
    }
}

/* Gives the accumulator that holds the result of the loops over @axes. */
static VastAccumulator
add_reduced_loops (Walk *self, const GArray *reductions, VastAxisSet axes, const gboolean *terms)
{
  gint axis = vast_axis_set_next (axes, 0);
  VastAccumulator lowest = { axis, 0 };

  if (axis == VAST_NO_AXIS)
    return lowest;
  for (gint level = 0; level < MAX_LEVELS; level++)
    add_for_level (self, reductions, (VastAction){ VAST_ACTION_START, .to = { axis, level } });
  open_loops (self, VAST_AXIS (axis), terms);

  VastAccumulator inner = add_reduced_loops (self, reductions, axes & ~VAST_AXIS (axis), terms);

  add_for_level (self, reductions, (VastAction){ VAST_ACTION_ACCUMULATE, .to = lowest, inner });
  for (gint level = 1; level < MAX_LEVELS; level++)
    {
      VastAccumulator upper = { axis, level }, lower = { axis, level - 1 };

      add_for_level (self, reductions, (VastAction){ VAST_ACTION_CARRY, .to = upper });
      add_for_level (self, reductions, (VastAction){ VAST_ACTION_ACCUMULATE, .to = upper, lower });
      add_for_level (self, reductions, (VastAction){ VAST_ACTION_RESET, .to = lower, upper });
    }
  close_loops (self, VAST_AXIS (axis));
  for (gint level = 1; level < MAX_LEVELS; level++)
    add_for_level (self, reductions,
                   (VastAction){ VAST_ACTION_ACCUMULATE, .to = lowest, { axis, level } });
  return lowest;
}

/* One pass over the axes of @first, which every needed sibling shares. */
static void
add_pass (Walk *self, guint first, const gboolean *needed)
{
  guint n = self->kernel->instructions->len;
  VastAxisSet over = get_instruction (self, first)->over;
  g_autoptr (GArray) siblings = g_array_new (FALSE, FALSE, sizeof (guint));
  g_autofree gboolean *terms = g_new0 (gboolean, n);

  for (guint i = first; i < n; i++)
    if (needed[i] && !self->in_scope[i] && get_instruction (self, i)->over == over
        && self->passes[i] == self->passes[first])
      {
        g_array_append_val (siblings, i);
        for (gint k = 0; k < get_instruction (self, i)->n_operands; k++)
          terms[get_instruction (self, i)->operands[k]] = TRUE;
      }
  need_operands (self, terms);
  add_available (self, terms);

  add_for_level (
      self, siblings,
      (VastAction){ VAST_ACTION_FINISH, .from = add_reduced_loops (self, siblings, over, terms) });
  for (guint i = 0; i < siblings->len; i++)
    self->in_scope[g_array_index (siblings, guint, i)] = TRUE;
}

/* The needed values that the open loops determine. */
static void
add_available (Walk *self, const gboolean *needed)
{
  for (guint i = 0; i < self->kernel->instructions->len; i++)
    {
      const VastInstruction *instruction = get_instruction (self, i);

      if (!needed[i] || self->in_scope[i] || (instruction->depends & ~self->open_axes) != 0)
        continue;
      if (instruction->kind == VAST_INSTRUCTION_REDUCE)
        add_pass (self, i, needed);
      else
        add (self, VAST_ACTION_COMPUTE, i);
    }
}

static gint *
count_passes (const VastKernel *kernel)
{
  gint *passes = g_new0 (gint, kernel->instructions->len);

  for (guint i = 0; i < kernel->instructions->len; i++)
    {
      const VastInstruction *instruction = vast_kernel_get_instruction (kernel, i);

      for (gint k = 0; k < instruction->n_operands; k++)
        passes[i] = MAX (passes[i], passes[instruction->operands[k]]);
      passes[i] += instruction->kind == VAST_INSTRUCTION_REDUCE;
    }
  return passes;
}

GArray *
vast_kernel_list_actions (const VastKernel *self, const VastSchedule *schedule,
                          VastAxisSet known_axes)
{
  VastAxisSet root_axes = vast_kernel_get_root_axes (self);
  g_autofree gboolean *needed = g_new0 (gboolean, self->instructions->len);
  g_autofree gboolean *in_scope = g_new0 (gboolean, self->instructions->len);
  g_autofree gint *passes = count_passes (self);
  Walk walk = { self,       schedule,
                known_axes, g_array_sized_new (FALSE, FALSE, sizeof (VastAction), 32),
                0,          in_scope,
                passes };

  for (guint i = 0; i < self->stores->len; i++)
    needed[vast_kernel_get_store (self, i)->value] = TRUE;
  need_operands (&walk, needed);

  add_available (&walk, needed);
  open_loops (&walk, root_axes, needed);
  for (guint i = 0; i < self->stores->len; i++)
    add (&walk, VAST_ACTION_STORE, i);
  close_loops (&walk, root_axes);
  if (schedule->kept_axes != 0)
    vast_actions_keep_row (walk.actions, self, schedule->kept_axes);
  return walk.actions;
}
