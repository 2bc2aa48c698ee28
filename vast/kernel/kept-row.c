/* A costly value that one pass over a row computes, and later passes would compute again, is kept in between.
 * Each pass has its own axis and its own instructions, so those that mean the same must first be found. */

#include "vast/kernel/actions-private.h"

/* In additions. */
#define LEAST_KEPT_COST 12

static gint
get_home (const VastKernel *kernel, gint instruction)
{
  return vast_axis_set_last (vast_kernel_get_instruction (kernel, instruction)->depends);
}

static gboolean
walk_same_row (const VastKernel *kernel, gint axis, gint other)
{
  return axis == other
         || (axis != VAST_NO_AXIS && other != VAST_NO_AXIS
             && kernel->axes[axis].parent == kernel->axes[other].parent
             && kernel->axes[axis].extent == kernel->axes[other].extent);
}

static gboolean
load_same_row (const VastAccess *access, gint axis, const VastAccess *other, gint other_axis)
{
  VastAccess moved = *access;

  if (axis != other_axis)
    {
      moved.strides[other_axis] = access->strides[axis];
      moved.strides[axis] = 0;
    }
  return vast_access_equal (&moved, other);
}

static gboolean
are_twins (const VastKernel *kernel, const gint *firsts, gint index, gint other_index)
{
  const VastInstruction *own = vast_kernel_get_instruction (kernel, index);
  const VastInstruction *other = vast_kernel_get_instruction (kernel, other_index);
  gint axis = get_home (kernel, index), other_axis = get_home (kernel, other_index);
  gboolean same = own->kind == other->kind && own->dtype == other->dtype
                  && own->n_operands == other->n_operands
                  && walk_same_row (kernel, axis, other_axis);

  for (gint i = 0; same && i < own->n_operands; i++)
    same = firsts[own->operands[i]] == firsts[other->operands[i]];
  if (!same || own->kind == VAST_INSTRUCTION_REDUCE)
    return FALSE;
  if (own->kind == VAST_INSTRUCTION_LOAD)
    return load_same_row (own->access, axis, other->access, other_axis);
  if (own->kind == VAST_INSTRUCTION_SCALAR)
    return own->argument == other->argument && own->scalar.natural == other->scalar.natural;
  return own->primitive == other->primitive;
}

/* For each instruction, the first that has the same values along its row. */
static gint *
find_firsts (const VastKernel *kernel)
{
  gint *firsts = g_new0 (gint, kernel->instructions->len);

  for (gint index = 0; index < (gint) kernel->instructions->len; index++)
    while (firsts[index] < index && !are_twins (kernel, firsts, index, firsts[index]))
      firsts[index]++;
  return firsts;
}

/* For each instruction, the cost of the longest chain that leads to it inside its loop. */
static gint *
estimate_costs (const VastKernel *kernel)
{
  gint *costs = g_new0 (gint, kernel->instructions->len);

  for (gint index = 0; index < (gint) kernel->instructions->len; index++)
    {
      const VastInstruction *instruction = vast_kernel_get_instruction (kernel, index);

      if (instruction->kind != VAST_INSTRUCTION_APPLY)
        continue;
      for (gint i = 0; i < instruction->n_operands; i++)
        if (get_home (kernel, instruction->operands[i]) == get_home (kernel, index))
          costs[index] = MAX (costs[index], costs[instruction->operands[i]]);
      costs[index] += vast_primitive_get_info (instruction->primitive)->cost;
    }
  return costs;
}

typedef struct
{
  GArray *actions;
  const VastKernel *kernel;
  VastAxisSet kept_axes;
  const gint *firsts;
} Search;

static VastAction *
get_action (const GArray *actions, guint position)
{
  return &g_array_index (actions, VastAction, position);
}

static gboolean
computes_row (const Search *self, const VastAction *action)
{
  if (action->kind != VAST_ACTION_COMPUTE)
    return FALSE;

  gint axis = get_home (self->kernel, action->index);
  VastDType dtype = vast_kernel_get_instruction (self->kernel, action->index)->dtype;

  return axis != VAST_NO_AXIS && (self->kept_axes & VAST_AXIS (axis))
         && self->kernel->axes[axis].extent
                <= VAST_KEPT_BYTES / (gint64) vast_dtype_get_size (dtype);
}

/* The next action of a later pass that computes the row of the one at @position again, or NULL. */
static VastAction *
find_repetition (const Search *self, guint position)
{
  gint index = get_action (self->actions, position)->index;
  gint parent = self->kernel->axes[get_home (self->kernel, index)].parent;
  gboolean is_later = FALSE;

  while (++position < self->actions->len)
    {
      VastAction *action = get_action (self->actions, position);

      if (action->kind == VAST_ACTION_CLOSE && action->index == parent)
        break;
      is_later |=
          action->kind == VAST_ACTION_CLOSE && action->index == get_home (self->kernel, index);
      if (is_later && computes_row (self, action)
          && self->firsts[action->index] == self->firsts[index])
        return action;
    }
  return NULL;
}

static void
drop_unused_values (GArray *actions, const VastKernel *kernel)
{
  g_autofree gboolean *is_used = g_new0 (gboolean, kernel->instructions->len);

  for (guint position = actions->len; position-- > 0;)
    {
      VastAction action = *get_action (actions, position);
      gboolean computes = action.kind == VAST_ACTION_COMPUTE;

      if (computes && !is_used[action.index])
        g_array_remove_index (actions, position);
      else if (computes || action.kind == VAST_ACTION_ACCUMULATE)
        for (gint i = 0; i < vast_kernel_get_instruction (kernel, action.index)->n_operands; i++)
          is_used[vast_kernel_get_instruction (kernel, action.index)->operands[i]] = TRUE;
      else if (action.kind == VAST_ACTION_STORE)
        is_used[vast_kernel_get_store (kernel, action.index)->value] = TRUE;
      if (computes || action.kind == VAST_ACTION_KEEP || action.kind == VAST_ACTION_RECALL)
        is_used[action.index] = action.kind == VAST_ACTION_KEEP;
    }
}

void
vast_actions_keep_row (GArray *actions, const VastKernel *kernel, VastAxisSet kept_axes)
{
  g_autofree gint *firsts = find_firsts (kernel);
  g_autofree gint *costs = estimate_costs (kernel);
  Search search = { actions, kernel, kept_axes, firsts };
  gint highest = LEAST_KEPT_COST - 1;
  guint best = actions->len;

  for (guint position = 0; position < actions->len; position++)
    {
      const VastAction *action = get_action (actions, position);

      if (computes_row (&search, action) && costs[action->index] > highest
          && find_repetition (&search, position) != NULL)
        {
          highest = costs[action->index];
          best = position;
        }
    }
  if (best == actions->len)
    return;

  gint kept = get_action (actions, best)->index;

  for (VastAction *again; (again = find_repetition (&search, best)) != NULL;)
    again->kind = VAST_ACTION_RECALL;
  g_array_insert_vals (actions, best + 1, &(VastAction){ VAST_ACTION_KEEP, kept }, 1);
  g_array_prepend_vals (actions, &(VastAction){ VAST_ACTION_RESERVE, kept }, 1);
  drop_unused_values (actions, kernel);
}
