/* Gives kernels that differ only in how they were built the same form, and so the same source. */

#include "vast/kernel/kernel-private.h"

#define UNVISITED (-1)

/* Appends an instruction to @sorted after its operands, and gives its new number. The depth is
 * bounded by the size of one kernel, not of the graph. */
static gint
visit (VastKernel *self, gint index, VastKernel *sorted, gint *numbers)
{
  VastInstruction *original = vast_kernel_get_instruction (self, index);
  VastInstruction copy = *original;

  if (numbers[index] != UNVISITED)
    return numbers[index];
  for (gint i = 0; i < copy.n_operands; i++)
    copy.operands[i] = visit (self, copy.operands[i], sorted, numbers);

  if (copy.kind == VAST_INSTRUCTION_APPLY
      && vast_primitive_is_identity (copy.primitive,
                                     vast_kernel_get_instruction (sorted, copy.operands[0])->dtype,
                                     copy.dtype))
    return numbers[index] = copy.operands[0];

  original->access = NULL;
  return numbers[index] = vast_kernel_add_instruction (sorted, copy);
}

static void
sort_instructions (VastKernel *self)
{
  g_autoptr (VastKernel) sorted = vast_kernel_new ();
  g_autofree gint *numbers = g_new (gint, self->instructions->len);
  GArray *unsorted = self->instructions;

  memset (numbers, UNVISITED, unsorted->len * sizeof *numbers);
  for (guint i = 0; i < self->stores->len; i++)
    {
      VastStore *store = vast_kernel_get_store (self, i);

      store->value = visit (self, store->value, sorted, numbers);
    }
  self->instructions = sorted->instructions;
  sorted->instructions = unsorted;
}

/* Whether nothing happens between the loop over @inner and the loop around it. */
static gboolean
is_tightly_nested (const VastKernel *self, gint inner)
{
  gint outer = inner - 1;

  if (self->axes[inner].parent != outer)
    return FALSE;
  for (guint i = 0; i < self->instructions->len; i++)
    {
      const VastInstruction *instruction = vast_kernel_get_instruction (self, i);

      if (instruction->kind == VAST_INSTRUCTION_REDUCE
          && vast_axis_set_last (instruction->depends) == outer)
        return FALSE;
    }
  return TRUE;
}

static gdouble
sum_strides (const GPtrArray *accesses, gint axis)
{
  gdouble sum = 0;

  for (guint i = 0; i < accesses->len; i++)
    {
      const VastAccess *access = accesses->pdata[i];

      if (access->buffer != VAST_NO_BUFFER)
        sum += (gdouble) ABS (access->strides[axis]);
    }
  return sum;
}

static void
swap (gint64 *a, gint64 *b)
{
  gint64 kept = *a;

  *a = *b;
  *b = kept;
}

/* Moves the axis with the shortest steps through memory to the inside of each reduction. */
static void
order_reduced_axes (VastKernel *self, const GPtrArray *accesses)
{
  for (gint next = self->n_root_axes + 1; next < self->n_axes; next++)
    for (gint axis = next; axis > self->n_root_axes && is_tightly_nested (self, axis)
                           && sum_strides (accesses, axis - 1) < sum_strides (accesses, axis);
         axis--)
      {
        swap (&self->axes[axis - 1].extent, &self->axes[axis].extent);
        for (guint i = 0; i < accesses->len; i++)
          {
            VastAccess *access = accesses->pdata[i];

            swap (&access->strides[axis - 1], &access->strides[axis]);
          }
      }
}

static VastAxisSet
remove_from_set (VastAxisSet set, gint axis)
{
  VastAxisSet below = VAST_AXIS (axis) - 1;

  return (set & below) | (set >> 1 & ~below);
}

/* Replaces the loops over @inner and its parent by one. */
static void
join_with_parent (VastKernel *self, const GPtrArray *accesses, gint inner)
{
  gint outer = inner - 1;

  self->axes[outer].extent *= self->axes[inner].extent;
  self->n_axes--;
  self->n_root_axes -= inner < self->n_root_axes;
  for (gint axis = inner; axis < self->n_axes; axis++)
    {
      self->axes[axis] = self->axes[axis + 1];
      self->axes[axis].parent -= self->axes[axis].parent >= inner;
    }
  for (guint i = 0; i < accesses->len; i++)
    {
      gint64 *strides = ((VastAccess *) accesses->pdata[i])->strides;

      memmove (strides + outer, strides + inner, (VAST_MAX_AXES - inner) * sizeof *strides);
      strides[VAST_MAX_AXES - 1] = 0;
    }
  for (guint i = 0; i < self->instructions->len; i++)
    {
      VastInstruction *instruction = vast_kernel_get_instruction (self, i);

      instruction->depends = remove_from_set (instruction->depends, inner);
      instruction->over = remove_from_set (instruction->over, inner);
    }
}

static void
join_axes (VastKernel *self, const GPtrArray *accesses)
{
  for (gint inner = self->n_axes - 1; inner > 0; inner--)
    {
      gboolean even = is_tightly_nested (self, inner);

      for (guint i = 0; even && i < accesses->len; i++)
        {
          const gint64 *strides = ((VastAccess *) accesses->pdata[i])->strides;

          even = strides[inner - 1] == strides[inner] * self->axes[inner].extent;
        }
      if (even)
        join_with_parent (self, accesses, inner);
    }
}

static void
find_dependencies (VastKernel *self)
{
  for (guint i = 0; i < self->instructions->len; i++)
    {
      VastInstruction *instruction = vast_kernel_get_instruction (self, i);

      if (instruction->kind == VAST_INSTRUCTION_LOAD)
        instruction->depends = vast_access_get_axes (instruction->access, self);
      if (instruction->kind != VAST_INSTRUCTION_REDUCE)
        for (gint k = 0; k < instruction->n_operands; k++)
          instruction->depends |=
              vast_kernel_get_instruction (self, instruction->operands[k])->depends;
    }
}

void
vast_kernel_simplify (VastKernel *self)
{
  sort_instructions (self);

  g_autoptr (GPtrArray) accesses = vast_kernel_list_accesses (self);

  order_reduced_axes (self, accesses);
  join_axes (self, accesses);
  find_dependencies (self);
}
