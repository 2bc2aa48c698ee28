/* What the printers of both schedules share: addresses, parameters and the walk over the actions. */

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
