#include "vast/kernel/kernel-private.h"

static void
clear_instruction (gpointer instruction)
{
  g_free (((VastInstruction *) instruction)->access);
}

VastKernel *
vast_kernel_new (void)
{
  VastKernel *self = g_new0 (VastKernel, 1);

  self->instructions = g_array_sized_new (FALSE, FALSE, sizeof (VastInstruction), 8);
  g_array_set_clear_func (self->instructions, clear_instruction);
  self->stores = g_array_new (FALSE, FALSE, sizeof (VastStore));
  return self;
}

void
vast_kernel_free (VastKernel *self)
{
  g_array_unref (self->instructions);
  g_array_unref (self->stores);
  g_free (self);
}

gint
vast_kernel_add_axis (VastKernel *self, gint64 extent, gint parent)
{
  g_assert (self->n_axes < VAST_MAX_AXES);

  self->axes[self->n_axes] = (VastAxis){ extent, parent };
  return self->n_axes++;
}

gint
vast_kernel_add_instruction (VastKernel *self, VastInstruction instruction)
{
  g_array_append_val (self->instructions, instruction);
  return (gint) self->instructions->len - 1;
}

gint
vast_kernel_add_load (VastKernel *self, const VastAccess *access)
{
  VastInstruction load = {
    .kind = VAST_INSTRUCTION_LOAD,
    .dtype = access->dtype,
    .access = g_memdup2 (access, sizeof *access),
  };

  return vast_kernel_add_instruction (self, load);
}

void
vast_kernel_add_store (VastKernel *self, const VastAccess *access, gint value)
{
  VastStore store = { *access, value };

  g_array_append_val (self->stores, store);
}

GPtrArray *
vast_kernel_list_accesses (const VastKernel *self)
{
  GPtrArray *accesses = g_ptr_array_sized_new (self->stores->len + self->instructions->len);

  for (guint i = 0; i < self->stores->len; i++)
    g_ptr_array_add (accesses, &vast_kernel_get_store (self, i)->access);
  for (guint i = 0; i < self->instructions->len; i++)
    if (vast_kernel_get_instruction (self, i)->access != NULL)
      g_ptr_array_add (accesses, vast_kernel_get_instruction (self, i)->access);
  return accesses;
}

VastAxisSet
vast_kernel_get_root_axes (const VastKernel *self)
{
  return VAST_AXIS (self->n_root_axes) - 1;
}

VastAxisSet
vast_kernel_get_parallel_axes (const VastKernel *self)
{
  VastAxisSet axes = vast_kernel_get_root_axes (self);

  for (gint axis = self->n_root_axes; axis < self->n_axes; axis++)
    axes &= vast_kernel_get_path (self, axis);
  return axes;
}

VastAxisSet
vast_kernel_get_path (const VastKernel *self, gint axis)
{
  VastAxisSet path = 0;

  for (; axis != VAST_NO_AXIS; axis = self->axes[axis].parent)
    path |= VAST_AXIS (axis);
  return path;
}

gint64
vast_kernel_count (const VastKernel *self, VastAxisSet axes)
{
  gint64 count = 1;

  VAST_FOR_EACH_AXIS (axis, axes)
    if (__builtin_mul_overflow (count, self->axes[axis].extent, &count))
      return G_MAXINT64;
  return count;
}

gint64
vast_kernel_count_iterations (const VastKernel *self)
{
  gint64 most = 1;

  for (gint axis = 0; axis < self->n_axes; axis++)
    {
      gint64 count = vast_kernel_count (self, vast_kernel_get_path (self, axis));

      most = MAX (most, count);
    }
  return most;
}

gint
vast_instruction_get_cost (const VastInstruction *self)
{
  if (self->kind == VAST_INSTRUCTION_REDUCE)
    return self->reducer == VAST_REDUCER_ADD ? 1 : 2 * self->n_operands * self->n_operands;
  return self->n_operands > 0 ? vast_primitive_get_info (self->primitive)->cost : 1;
}

gdouble
vast_kernel_estimate_work (const VastKernel *self)
{
  gdouble work =
      (gdouble) vast_kernel_count (self, vast_kernel_get_root_axes (self)) * self->stores->len;

  for (guint i = 0; i < self->instructions->len; i++)
    {
      const VastInstruction *instruction = vast_kernel_get_instruction (self, i);
      gint home = vast_axis_set_last (instruction->depends | instruction->over);

      work += (gdouble) vast_kernel_count (self, vast_kernel_get_path (self, home))
              * vast_instruction_get_cost (instruction);
    }
  return work;
}

gsize
vast_kernel_get_widest_size (const VastKernel *self)
{
  gsize widest = sizeof (gfloat);

  for (guint i = 0; i < self->instructions->len; i++)
    widest = MAX (widest, vast_dtype_get_size (vast_kernel_get_instruction (self, i)->dtype));
  return widest;
}

VastAxisSet
vast_access_get_axes (const VastAccess *access, const VastKernel *kernel)
{
  VastAxisSet axes = 0;

  for (gint axis = 0; axis < kernel->n_axes; axis++)
    if (access->strides[axis] != 0)
      axes |= VAST_AXIS (axis);
  return axes;
}

gboolean
vast_access_equal (const VastAccess *access, const VastAccess *other)
{
  return access->buffer == other->buffer && access->dtype == other->dtype
         && access->offset == other->offset && access->is_indexed == other->is_indexed
         && memcmp (access->strides, other->strides, sizeof access->strides) == 0;
}
