#include "vast/compiler/description-private.h"
#include "vast/operations/kernel-operation-private.h"

/* The name of a kernel that has been built is an identifier, and so is that of a type. */
void
vast_describe_operation_name (GString *text, const VastStep *step, VastDevice *device)
{
  VastOperation *operation = step->operation;
  g_auto (VastKernelSettings) settings = { NULL };
  const VastKernelInterface *interface = NULL;

  if (step->procedure != NULL)
    {
      g_string_append (text, vast_procedure_get_name (step->procedure->procedure));
      return;
    }
  if (vast_operation_is_plain_kernel (operation))
    {
      vast_kernel_operation_get_settings (VAST_KERNEL_OPERATION (operation), &settings);
      interface = vast_user_kernel_get_interface (settings.kernel, device, NULL);
    }
  g_string_append (text, interface != NULL ? interface->name : G_OBJECT_TYPE_NAME (operation));
}

void
vast_describe_loops (GString *text, const VastKernel *kernel)
{
  g_string_append (text, kernel->n_root_axes == 0 ? "1" : "");
  for (gint axis = 0; axis < kernel->n_axes; axis++)
    {
      const gchar *joint = axis == kernel->n_root_axes             ? ", reducing "
                           : kernel->axes[axis].parent == axis - 1 ? " x "
                                                                   : " and ";

      g_string_append_printf (text, "%s%" G_GINT64_FORMAT,
                              axis > 0 || kernel->n_root_axes == 0 ? joint : "",
                              kernel->axes[axis].extent);
    }
}

void
vast_describe_work (GString *text, const VastKernel *kernel)
{
  guint counts[2][VAST_PRIMITIVE_CAST + 1] = { { 0 } };
  gsize start = text->len;

  for (guint i = 0; i < kernel->instructions->len; i++)
    {
      const VastInstruction *instruction = vast_kernel_get_instruction (kernel, i);

      counts[instruction->kind == VAST_INSTRUCTION_REDUCE][instruction->primitive] +=
          instruction->n_operands > 0;
    }
  for (guint reduces = 0; reduces < 2; reduces++)
    for (guint primitive = 0; primitive <= VAST_PRIMITIVE_CAST; primitive++)
      if (counts[reduces][primitive] > 0)
        g_string_append_printf (
            text, "%s%u %s%s", text->len > start ? ", " : "", counts[reduces][primitive],
            vast_primitive_get_info (primitive)->name, reduces ? "-reduction" : "");
  g_string_append (text, text->len > start ? "" : "a copy");
}
