#include "vast/kernel/actions-private.h"

typedef struct
{
  const VastKernel *kernel;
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
  if (kind == VAST_ACTION_COMPUTE || kind == VAST_ACTION_FINISH)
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

static void
add_for_each (Walk *self, VastActionKind kind, const GArray *reductions)
{
  for (guint i = 0; i < reductions->len; i++)
    add (self, kind, g_array_index (reductions, guint, i));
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
        terms[get_instruction (self, i)->operands[0]] = TRUE;
      }
  need_operands (self, terms);
  add_available (self, terms);

  add_for_each (self, VAST_ACTION_START, siblings);
  open_loops (self, over, terms);
  add_for_each (self, VAST_ACTION_ACCUMULATE, siblings);
  close_loops (self, over);
  add_for_each (self, VAST_ACTION_FINISH, siblings);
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
vast_kernel_list_actions (const VastKernel *self, VastAxisSet row_axes)
{
  VastAxisSet root_axes = vast_kernel_get_root_axes (self);
  g_autofree gboolean *needed = g_new0 (gboolean, self->instructions->len);
  g_autofree gboolean *in_scope = g_new0 (gboolean, self->instructions->len);
  g_autofree gint *passes = count_passes (self);
  Walk walk = { self, g_array_new (FALSE, FALSE, sizeof (VastAction)), 0, in_scope, passes };

  for (guint i = 0; i < self->stores->len; i++)
    needed[vast_kernel_get_store (self, i)->value] = TRUE;
  need_operands (&walk, needed);

  add_available (&walk, needed);
  open_loops (&walk, root_axes, needed);
  for (guint i = 0; i < self->stores->len; i++)
    add (&walk, VAST_ACTION_STORE, i);
  close_loops (&walk, root_axes);
  if (row_axes != 0)
    vast_actions_keep_row (walk.actions, self, row_axes);
  return walk.actions;
}
