/* A kernel that calls a template of cl/procedures.cl. It takes its arguments as a fused kernel does. */

#include "vast/kernel/parameters-private.h"
#include "vast/kernel/printer-private.h"
#include "vast/kernel/template-private.h"

void
vast_source_init_procedure (VastSource *self, const VastProcedureCall *call,
                            const GPtrArray *accesses, const VastTarget *target)
{
  g_autoptr (VastTemplates) templates = vast_templates_new (1, TRUE);
  g_autoptr (VastParameters) parameters = vast_parameters_new ();
  g_autoptr (GString) signature = g_string_new (NULL);
  g_autoptr (GString) arguments = g_string_new (NULL);
  const gchar *name = vast_templates_expand (
      templates,
      vast_templates_format (templates, "%s_T", call->name),
      call->dtype, NULL);

  self->buffers = g_array_new (FALSE, FALSE, sizeof (gint));
  for (guint i = 0; i < accesses->len; i++)
    {
      const VastAccess *access = accesses->pdata[i];

      g_array_append_val (self->buffers, access->buffer);
      g_string_append_printf (signature, "__global %s *buffer%u, ",
                              vast_dtype_get_source_name (access->dtype), i);
      g_string_append_printf (
          arguments, ",\n      buffer%u + %s", i,
          vast_parameters_add (parameters, VAST_INTEGER (access->offset), "offset%u", i));
    }
  for (gint i = 0; i < call->n_numbers; i++)
    g_string_append_printf (
        arguments, ",\n      %s",
        vast_parameters_add (parameters, VAST_INTEGER (call->numbers[i]), "number%d", i));

  const gchar *n_items = vast_parameters_add (parameters, VAST_INTEGER (call->n_items), "items");
  GString *text =
      g_string_append_c (g_string_new (vast_templates_get_definitions (templates)), '\n');

  self->parameters = vast_parameters_finish (parameters, text);
  g_string_append_printf (
      text,
      "\n__kernel __attribute__ ((reqd_work_group_size (%d, 1, 1))) void\n" VAST_KERNEL_NAME
      " (%sconst Parameters p)\n{\n"
      "  if ((long) get_global_id (0) < %s)\n    %s (get_global_id (0)%s);\n}\n",
      target->group_size, signature->str, n_items, name, arguments->str);
  self->text = g_string_free (text, FALSE);
}
