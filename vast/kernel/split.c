/* Long reductions in two stages: partial results, then their combination. */

#include "vast/kernel/schedule-private.h"

static gboolean
is_stored (const VastKernel *kernel, guint instruction)
{
  for (guint i = 0; i < kernel->stores->len; i++)
    if (vast_kernel_get_store (kernel, i)->value == (gint) instruction)
      return TRUE;
  return FALSE;
}

gboolean
vast_kernel_can_split (const VastKernel *kernel)
{
  const VastInstruction *first =
      vast_kernel_get_instruction (kernel, vast_kernel_get_store (kernel, 0)->value);

  if (first->kind != VAST_INSTRUCTION_REDUCE
      || vast_kernel_get_parallel_axes (kernel) != vast_kernel_get_root_axes (kernel))
    return FALSE;

  for (guint i = 0; i < kernel->instructions->len; i++)
    {
      const VastInstruction *instruction = vast_kernel_get_instruction (kernel, i);

      if ((instruction->over == first->over) != is_stored (kernel, i))
        return FALSE;
      for (gint k = 0; k < instruction->n_operands; k++)
        if (vast_kernel_get_instruction (kernel, instruction->operands[k])->over == first->over)
          return FALSE;
    }
  return TRUE;
}

VastKernel *
vast_kernel_split (VastKernel *kernel, gint64 n_parts, gint first_buffer)
{
  VastKernel *combiner = vast_kernel_new ();
  VastAxisSet root_axes = vast_kernel_get_root_axes (kernel);

  VAST_FOR_EACH_AXIS (axis, root_axes)
    vast_kernel_add_axis (combiner, kernel->axes[axis].extent, axis - 1);
  combiner->n_root_axes = kernel->n_root_axes;

  gint part_axis = vast_kernel_add_axis (combiner, n_parts, kernel->n_root_axes - 1);

  for (guint i = 0; i < kernel->stores->len; i++)
    {
      VastStore *store = vast_kernel_get_store (kernel, i);
      VastInstruction reduction = *vast_kernel_get_instruction (kernel, store->value);
      VastAccess partial = { .buffer = first_buffer + (gint) i, .dtype = reduction.dtype };

      VAST_FOR_EACH_AXIS (axis, root_axes)
        partial.strides[axis] = vast_kernel_count (kernel, root_axes >> (axis + 1) << (axis + 1));

      VastAccess parts = partial;

      parts.strides[part_axis] = vast_kernel_count (kernel, root_axes);
      reduction.operands[0] = vast_kernel_add_load (combiner, &parts);
      reduction.over = VAST_AXIS (part_axis);
      vast_kernel_add_store (combiner, &store->access,
                             vast_kernel_add_instruction (combiner, reduction));
      store->access = partial;
    }
  vast_kernel_simplify (combiner);
  return combiner;
}
