/* What the printers of both schedules share: the signature, addresses and parameters. */

#include "vast/kernel/printing-private.h"

#include <math.h>

void
vast_print_line (VastPrinter *self, const gchar *format, ...)
{
  va_list arguments;

  g_string_append_printf (self->body, "%*s", 2 * self->depth, "");
  va_start (arguments, format);
  g_string_append_vprintf (self->body, format, arguments);
  va_end (arguments);
  g_string_append_c (self->body, '\n');
}

static VastScalar
as_index (VastPrinter *self, gint64 value)
{
  return vast_scalar_cast (VAST_INTEGER (value),
                           self->schedule->long_indices ? VAST_DTYPE_INT64 : VAST_DTYPE_INT32);
}

const gchar *
vast_printer_name_size (VastPrinter *self, const gchar *name, gint64 value)
{
  return vast_parameters_add (self->parameters, as_index (self, value), "%s", name);
}

const gchar *
vast_printer_name_extent (VastPrinter *self, gint axis)
{
  gint64 extent = self->kernel->axes[axis].extent;

  if (self->schedule->fixed_axes & VAST_AXIS (axis))
    return FORMAT ("%" G_GINT64_FORMAT, extent);
  return vast_parameters_add (self->parameters, as_index (self, extent), "extent%d", axis);
}

static guint
number_access (VastPrinter *self, const VastAccess *access)
{
  guint number = 0;

  g_ptr_array_find (self->accesses, access, &number);
  return number;
}

const gchar *
vast_printer_name_stride (VastPrinter *self, const VastAccess *access, gint axis)
{
  return vast_parameters_add (self->parameters, as_index (self, access->strides[axis]),
                              "stride%u_%d", number_access (self, access), axis);
}

gboolean
vast_printer_is_dense (VastPrinter *self, const VastAccess *access, gint axis)
{
  return access->strides[axis] == 1 && (self->schedule->vector_axes & VAST_AXIS (axis));
}

const gchar *
vast_printer_format_address (VastPrinter *self, const VastAccess *access)
{
  const gchar *address = FORMAT ("at%u", number_access (self, access));

  VAST_FOR_EACH_AXIS (axis, vast_access_get_axes (access, self->kernel))
    address = vast_printer_is_dense (self, access, axis)
                  ? FORMAT ("%s + i%d", address, axis)
                  : FORMAT ("%s + i%d * %s", address, axis,
                            vast_printer_name_stride (self, access, axis));
  return address;
}

const gchar *
vast_printer_format_primitive (VastPrinter *self, VastPrimitive primitive, VastDType dtype,
                               const gchar *const *operands)
{
  const gchar *expression = vast_primitive_get_expression (primitive, dtype);

  return vast_templates_expand (self->templates, expression, dtype, operands);
}

void
vast_print_closing_brace (VastPrinter *self, guint axis)
{
  self->depth--;
  vast_print_line (self, "}");
}

gboolean
vast_printer_is_blocked_sum (VastPrinter *self, const VastInstruction *reduction)
{
  return reduction->primitive == VAST_PRIMITIVE_ADD && vast_dtype_is_float (reduction->dtype)
         && (reduction->over & ~self->schedule->fixed_axes) != 0;
}

const gchar *
vast_printer_format_identity (VastPrinter *self, const VastInstruction *reduction)
{
  VastScalar identity = vast_primitive_get_identity (reduction->primitive, reduction->dtype);
  gdouble value = vast_scalar_to_double (identity);
  const gchar *literal;

  if (isinf (value))
    literal = value < 0 ? "-INFINITY" : "INFINITY";
  else if (value == 0 || value == 1)
    literal = value == 0 ? "0" : "1";
  else
    literal = FORMAT ("((S) 0x%" G_GINT64_MODIFIER "xUL)", identity.natural);
  return vast_printer_expand (self, FORMAT ("(T) %s", literal), reduction->dtype);
}

const gchar *
vast_printer_format_destination (VastPrinter *self, const VastAccess *access, const gchar *part)
{
  const gchar *address = vast_printer_format_address (self, access);
  gint64 part_size = vast_kernel_count (self->kernel, vast_kernel_get_root_axes (self->kernel));

  if (self->schedule->split_axis == VAST_NO_AXIS)
    return address;
  return FORMAT ("%s + %s * %s", address, part,
                 vast_printer_name_size (self, "part_size", part_size));
}

const gchar *
vast_printer_name_scalar (VastPrinter *self, guint index)
{
  return vast_parameters_add (self->parameters, vast_printer_get_instruction (self, index)->scalar,
                              "scalar%u", index);
}

void
vast_print_actions (VastPrinter *self, const VastPrintFunc *functions)
{
  g_autoptr (GArray) actions = vast_kernel_list_actions (self->kernel, self->schedule->row_axes);

  for (guint i = 0; i < actions->len; i++)
    functions[g_array_index (actions, VastAction, i).kind](
        self, g_array_index (actions, VastAction, i).index);
}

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
  g_autoptr (GPtrArray) accesses = vast_kernel_list_accesses (kernel);
  g_autoptr (VastTemplates) templates = vast_templates_new (schedule->width, target->is_grid);
  g_autoptr (VastParameters) parameters = vast_parameters_new ();
  g_autoptr (GString) signature = g_string_new (NULL);
  g_autoptr (GString) body = g_string_new (NULL);
  VastPrinter printer = {
    .kernel = kernel,
    .schedule = schedule,
    .accesses = accesses,
    .templates = templates,
    .parameters = parameters,
    .body = body,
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
