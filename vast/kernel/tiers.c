/* What makes the loops of cpu and a compiled kernel give the same bits.
 *
 * Both follow one list of actions, which fixes the grouping of every reduction. Both take their functions from
 * cl/functions.cl, convert floats that are out of range in the same way, and store one and the same NaN for any
 * that they have computed. */

#include "vast/core/debug-private.h"
#include "vast/kernel/schedule-private.h"
#include "vast/kernel/template-private.h"

#include <math.h>

/* One entry for each instruction up to @last. */
static gboolean *
find_computed_nans (const VastKernel *kernel, gint last)
{
  gboolean *computes = g_new0 (gboolean, last + 1);

  for (gint i = 0; i <= last; i++)
    {
      const VastInstruction *own = vast_kernel_get_instruction (kernel, i);

      for (gint k = 0; vast_dtype_is_float (own->dtype) && k < own->n_operands; k++)
        if (vast_dtype_is_float (vast_kernel_get_instruction (kernel, own->operands[k])->dtype))
          computes[i] |= own->kind == VAST_INSTRUCTION_REDUCE
                         || !vast_primitive_only_moves_bits (own->primitive)
                         || computes[own->operands[k]];
    }
  return computes;
}

gboolean
vast_kernel_computes_nan (const VastKernel *self, gint instruction)
{
  g_autofree gboolean *computes = find_computed_nans (self, instruction);

  return computes[instruction];
}

gboolean
vast_processor_has_fma (void)
{
#if defined FP_FAST_FMA
  return TRUE;
#elif defined __x86_64__
  return !vast_debug_is_on (VAST_DEBUG_NO_AVX2) && __builtin_cpu_supports ("avx2")
         && __builtin_cpu_supports ("fma");
#else
  return FALSE;
#endif
}

/* A template of floats builds on cl/functions.cl. Any other function of floats is the driver's in one tier, and the
 * C library's in the other. */
static gboolean
has_one_definition (VastPrimitive primitive)
{
  const VastPrimitiveInfo *info = vast_primitive_get_info (primitive);

  if (vast_templates_has_own_function (info->name)
      || (info->rule == VAST_RULE_FLOAT && strstr (info->on_floats, "_T (") != NULL))
    return vast_processor_has_fma ();
  return info->rule != VAST_RULE_FLOAT || primitive == VAST_PRIMITIVE_SQRT
         || primitive == VAST_PRIMITIVE_COPYSIGN || primitive == VAST_PRIMITIVE_NEXTAFTER
         || primitive == VAST_PRIMITIVE_CHAIN;
}

gboolean
vast_kernel_tiers_agree (const VastKernel *kernel)
{
  g_autofree gboolean *computes_nan =
      find_computed_nans (kernel, (gint) kernel->instructions->len - 1);

  for (guint i = 0; i < kernel->instructions->len; i++)
    {
      const VastInstruction *own = vast_kernel_get_instruction (kernel, i);
      gboolean shows_sign =
          own->primitive == VAST_PRIMITIVE_SIGNBIT || own->primitive == VAST_PRIMITIVE_COPYSIGN;

      if (own->kind == VAST_INSTRUCTION_APPLY
          && ((shows_sign && computes_nan[own->operands[own->n_operands - 1]])
              || (vast_dtype_is_float (own->dtype) && !has_one_definition (own->primitive))))
        return FALSE;
    }
  return TRUE;
}
