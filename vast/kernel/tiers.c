/* Which kernels give the same bits on the loops of cpu as when they are compiled. */

#include "vast/kernel/schedule-private.h"

gboolean
vast_kernel_tiers_agree (const VastKernel *kernel)
{
  for (guint i = 0; i < kernel->instructions->len; i++)
    {
      const VastInstruction *instruction = vast_kernel_get_instruction (kernel, i);

      for (gint k = 0; k < instruction->n_operands; k++)
        if (vast_dtype_is_float (
                vast_kernel_get_instruction (kernel, instruction->operands[k])->dtype))
          return FALSE;
    }
  return TRUE;
}
