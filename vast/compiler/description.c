#include "vast/compiler/description-private.h"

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
  guint applied[VAST_PRIMITIVE_CAST + 1] = { 0 }, reduced[VAST_N_REDUCERS] = { 0 };
  gsize start = text->len;

  for (guint i = 0; i < kernel->instructions->len; i++)
    {
      const VastInstruction *instruction = vast_kernel_get_instruction (kernel, i);

      if (instruction->kind == VAST_INSTRUCTION_REDUCE)
        reduced[instruction->reducer]++;
      else
        applied[instruction->primitive] += instruction->n_operands > 0;
    }
  for (guint primitive = 0; primitive <= VAST_PRIMITIVE_CAST; primitive++)
    if (applied[primitive] > 0)
      g_string_append_printf (text, "%s%u %s", text->len > start ? ", " : "", applied[primitive],
                              vast_primitive_get_info (primitive)->name);
  for (guint reducer = 0; reducer < VAST_N_REDUCERS; reducer++)
    if (reduced[reducer] > 0)
      g_string_append_printf (text, "%s%u %s-reduction", text->len > start ? ", " : "",
                              reduced[reducer], vast_reducer_get_info (reducer)->name);
  g_string_append (text, text->len > start ? "" : "a copy");
}
