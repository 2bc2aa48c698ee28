/* The text and the arguments of a whole kernel. */

#include "vast/kernel/printing-private.h"

/* Declares the buffers in @signature, and the origin of each access in the body. */
static void
print_origins (VastPrinter *self, GArray *buffers, GString *signature)
{
  for (guint i = 0; i < self->accesses->len; i++)
    {
      const VastAccess *access = self->accesses->pdata[i];
      const gchar *offset =
          vast_parameters_add (self->parameters, VAST_INTEGER (access->offset), "offset%u", i);
      const gchar *type = FORMAT ("__global %s%s", i < self->kernel->stores->len ? "" : "const ",
                                  vast_dtype_get_source_name (access->dtype));
      guint slot = 0;

      if (access->buffer == VAST_NO_BUFFER)
        {
          vast_print_line (self, "const long at%u = %s;", i, offset);
          continue;
        }
      while (slot < buffers->len && g_array_index (buffers, gint, slot) != access->buffer)
        slot++;
      if (slot == buffers->len)
        {
          g_array_append_val (buffers, access->buffer);
          g_string_append_printf (signature, "%s *buffer%u,\n       ", type, slot);
        }
      vast_print_line (self, "%s *const at%u = buffer%u + %s;", type, i, slot, offset);
    }
}

static void
add_patch (VastSource *self, const VastInstruction *scalar, gsize place)
{
  VastScalarPatch patch = { place, scalar->dtype, scalar->argument };

  if (scalar->argument == VAST_NO_ARGUMENT)
    return;
  if (self->patches == NULL)
    self->patches = g_array_new (FALSE, FALSE, sizeof patch);
  g_array_append_val (self->patches, patch);
}

void
vast_source_init (VastSource *self, const VastKernel *kernel, const VastSchedule *schedule,
                  const VastTarget *target)
{
  VastSchedule fitted = *schedule;

  if (!target->is_grid)
    fitted.width = vast_vector_choose_width (schedule, kernel, target);

  g_autoptr (GPtrArray) accesses = vast_kernel_list_accesses (kernel);
  g_autoptr (VastTemplates) templates = vast_templates_new (fitted.width, target->is_grid);
  g_autoptr (VastParameters) parameters = vast_parameters_new ();
  g_autoptr (GString) signature = g_string_new (NULL);
  g_autoptr (GString) body = g_string_new (NULL);
  VastPrinter printer = {
    .kernel = kernel,
    .schedule = &fitted,
    .accesses = accesses,
    .templates = templates,
    .parameters = parameters,
    .body = body,
    .is_grid = target->is_grid,
    .depth = 1,
    .group_size = target->group_size,
    .index_type = schedule->long_indices ? "long" : "int",
  };

  self->buffers = g_array_new (FALSE, FALSE, sizeof (gint));
  print_origins (&printer, self->buffers, signature);
  (target->is_grid ? vast_print_grid_body : vast_print_vector_body) (&printer);

  GString *text = g_string_new (vast_templates_get_definitions (templates));

  g_string_append_c (text, '\n');
  for (guint i = 0; i < kernel->instructions->len; i++)
    if (vast_kernel_get_instruction (kernel, i)->kind == VAST_INSTRUCTION_SCALAR
        && vast_kernel_get_instruction (kernel, i)->argument != VAST_NO_ARGUMENT)
      add_patch (self, vast_kernel_get_instruction (kernel, i),
                 vast_parameters_locate (parameters, vast_printer_name_scalar (&printer, i)));
  self->parameters = vast_parameters_finish (parameters, text);
  g_string_append_printf (
      text,
      "\n__kernel __attribute__ ((reqd_work_group_size (%d, 1, 1))) void\n" VAST_KERNEL_NAME
      " (%sconst Parameters p)\n{\n%s}\n",
      target->group_size, signature->str, body->str);
  self->text = g_string_free (text, FALSE);
}

/* A kernel that calls a template of cl/procedures.cl. It takes its arguments as a fused kernel does. */
void
vast_source_init_procedure (VastSource *self, const VastProcedureCall *call,
                            const GPtrArray *accesses, const VastTarget *target)
{
  g_autoptr (VastTemplates) templates = vast_templates_new (1, TRUE);
  g_autoptr (VastParameters) parameters = vast_parameters_new ();
  g_autoptr (GString) signature = g_string_new (NULL);
  g_autoptr (GString) arguments = g_string_new (NULL);
  const gchar *name = vast_templates_expand (
      templates, vast_templates_format (templates, "%s_T", call->name), call->dtype, NULL);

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
      " (%sconst Parameters p)\n{\n",
      target->group_size, signature->str);
  if (call->local_arrays != NULL)
    g_string_append_printf (
        text, "%s  %s (get_group_id (0)%s%s);\n}\n",
        vast_templates_expand (templates, call->local_arrays, call->dtype, NULL), name,
        call->local_names, arguments->str);
  else
    g_string_append_printf (
        text, "  if ((long) get_global_id (0) < %s)\n    %s (get_global_id (0)%s);\n}\n", n_items,
        name, arguments->str);
  self->text = g_string_free (text, FALSE);
}

void
vast_source_init_translated (VastSource *self, const VastKernel *kernel, const GPtrArray *accesses)
{
  guint n_instructions = kernel != NULL ? kernel->instructions->len : 0;
  gint64 *words = g_new0 (gint64, accesses->len + n_instructions);
  guint n_words = 0;

  self->buffers = g_array_new (FALSE, FALSE, sizeof (gint));
  for (guint i = 0; i < accesses->len; i++)
    {
      const VastAccess *access = accesses->pdata[i];

      words[n_words++] = access->offset;
      if (access->buffer != VAST_NO_BUFFER)
        g_array_append_val (self->buffers, access->buffer);
    }
  for (guint i = 0; i < n_instructions; i++)
    {
      const VastInstruction *scalar = vast_kernel_get_instruction (kernel, i);

      if (scalar->kind != VAST_INSTRUCTION_SCALAR)
        continue;
      add_patch (self, scalar, n_words * sizeof *words);
      vast_scalar_write (scalar->scalar, &words[n_words++]);
    }
  self->parameters = g_bytes_new_take (words, n_words * sizeof *words);
}

void
vast_source_clear (VastSource *self)
{
  g_clear_pointer (&self->text, g_free);
  g_clear_pointer (&self->buffers, g_array_unref);
  g_clear_pointer (&self->parameters, g_bytes_unref);
  g_clear_pointer (&self->patches, g_array_unref);
}
