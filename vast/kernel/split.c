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

/* Makes a store put its results one whole result apart in a buffer of its own, and gives the load of them. */
static gint
store_parts (VastKernel *kernel, guint index, gint first_buffer, VastKernel *combiner)
{
  VastAxisSet root_axes = vast_kernel_get_root_axes (kernel);
  VastStore *store = vast_kernel_get_store (kernel, index);

  store->access = (VastAccess){ first_buffer + (gint) index,
                                vast_kernel_get_instruction (kernel, store->value)->dtype };
  VAST_FOR_EACH_AXIS (axis, root_axes)
    store->access.strides[axis] = vast_kernel_count (kernel, root_axes >> (axis + 1) << (axis + 1));

  VastAccess parts = store->access;

  parts.strides[kernel->n_root_axes] = vast_kernel_count (kernel, root_axes);
  return vast_kernel_add_load (combiner, &parts);
}

/* The positions of the parts are compared by their values, which a sibling reduction finds. Gives its store. */
static guint
store_values (VastKernel *kernel, VastInstruction reduction)
{
  reduction.reducer = vast_reducer_get_info (reduction.reducer)->finds;
  reduction.dtype = vast_kernel_get_instruction (kernel, reduction.operands[0])->dtype;
  reduction.n_operands = 1;
  vast_kernel_add_store (kernel, &(VastAccess){ 0 },
                         vast_kernel_add_instruction (kernel, reduction));
  return kernel->stores->len - 1;
}

VastKernel *
vast_kernel_split (VastKernel *kernel, gint64 n_parts, gint first_buffer)
{
  VastKernel *combiner = vast_kernel_new ();

  for (gint axis = 0; axis < kernel->n_root_axes; axis++)
    vast_kernel_add_axis (combiner, kernel->axes[axis].extent, axis - 1);
  combiner->n_root_axes = kernel->n_root_axes;

  gint part_axis = vast_kernel_add_axis (combiner, n_parts, kernel->n_root_axes - 1);

  for (guint i = 0, n_stores = kernel->stores->len; i < n_stores; i++)
    {
      VastStore store = *vast_kernel_get_store (kernel, i);
      VastInstruction reduction = *vast_kernel_get_instruction (kernel, store.value);

      if (reduction.n_operands > 1)
        reduction.operands[0] =
            store_parts (kernel, store_values (kernel, reduction), first_buffer, combiner);
      reduction.operands[reduction.n_operands - 1] =
          store_parts (kernel, i, first_buffer, combiner);
      reduction.over = VAST_AXIS (part_axis);
      vast_kernel_add_store (combiner, &store.access,
                             vast_kernel_add_instruction (combiner, reduction));
    }
  vast_kernel_simplify (combiner);
  return combiner;
}
