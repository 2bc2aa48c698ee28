/* What the printers of both schedules share: addresses, parameters, conversions and accumulators. */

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

const gchar *
vast_printer_format_conversion (VastPrinter *self, const gchar *operand, VastDType from,
                                VastDType to)
{
  if (vast_dtype_is_float (from) && !vast_dtype_is_float (to))
    {
      VastDType way = to == VAST_DTYPE_UINT32 || vast_dtype_get_size (to) == sizeof (gint64)
                          ? VAST_DTYPE_INT64
                          : VAST_DTYPE_INT32;
      const gchar *range = vast_dtype_get_source_name (to == VAST_DTYPE_UINT64 ? to : way);

      operand = vast_printer_expand (self, FORMAT ("within_%s_T (%s)", range, operand), from);
      if (way != to)
        operand = vast_printer_expand (self, FORMAT ("convert_T (%s)", operand), way);
    }
  return vast_printer_expand (self, FORMAT ("convert_T (%s)", operand), to);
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
vast_print_variable (VastPrinter *self, const gchar *qualifier, VastDType dtype, const gchar *name,
                     VastAxisSet axes, const gchar *value)
{
  const gchar *type = vast_printer_expand (self, "T", dtype);

  if (vast_printer_has_lane_array (self, axes))
    {
      vast_print_line (self, "%s %s[%d];", type, name, self->schedule->width);
      vast_print_line (self, "EACH_LANE %s[lane] = %s;", name, value);
    }
  else
    vast_print_line (self, "%s%s %s = %s;", qualifier, type, name, value);
}

/* Accumulators */

static const gchar *
format_identity (VastPrinter *self, const VastInstruction *reduction, gint item)
{
  VastScalar identity = vast_reduction_get_identity (reduction, self->kernel, item);
  gdouble value = vast_scalar_to_double (identity);
  const gchar *literal;

  if (isinf (value))
    literal = value < 0 ? "-INFINITY" : "INFINITY";
  else if (value == 0 || value == 1)
    literal = value == 0 ? "0" : "1";
  else
    literal = FORMAT ("((S) 0x%" G_GINT64_MODIFIER "xUL)", identity.natural);
  return vast_printer_expand (self, FORMAT ("(T) %s", literal), identity.dtype);
}

static VastDType
get_item_dtype (VastPrinter *self, const VastInstruction *reduction, gint item)
{
  return vast_printer_get_instruction (self, reduction->operands[item])->dtype;
}

static const gchar *
name_item (VastPrinter *self, guint index, VastAccumulator which, gint item)
{
  const VastInstruction *reduction = vast_printer_get_instruction (self, index);

  if (which.axis == VAST_NO_AXIS)
    return FORMAT ("v%d", reduction->operands[item]);
  if (which.level == 0 && which.axis == vast_axis_set_next (reduction->over, 0)
      && item == reduction->n_operands - 1)
    return FORMAT ("v%u", index);
  return FORMAT ("%s%u_%d_%d", item == 0 ? "partial" : "position", index, which.axis, which.level);
}

/* With no axis, it names the term. */
VastStateText
vast_printer_name_accumulator (VastPrinter *self, guint index, VastAccumulator which)
{
  const VastInstruction *reduction = vast_printer_get_instruction (self, index);
  VastStateText state = { { NULL } };

  for (gint item = 0; item < reduction->n_operands; item++)
    {
      VastAxisSet axes =
          which.axis == VAST_NO_AXIS
              ? vast_printer_get_instruction (self, reduction->operands[item])->depends
              : vast_reduction_get_accumulator_axes (reduction, which.axis);

      state.items[item] = FORMAT ("%s%s", name_item (self, index, which, item),
                                  vast_printer_has_lane_array (self, axes) ? "[lane]" : "");
    }
  return state;
}

static const gchar *
format_rule (VastPrinter *self, VastReducer reducer, VastDType dtype, const gchar *const *operands)
{
  const VastReducerInfo *info = vast_reducer_get_info (reducer);

  return vast_templates_expand (self->templates,
                                vast_dtype_is_float (dtype) ? info->on_floats : info->on_integers,
                                dtype, operands);
}

/* The value follows its own rule, so that the next turn does not wait for the choice of the position. */
const gchar *
vast_printer_format_combination (VastPrinter *self, guint index, VastStateText to,
                                 VastStateText from)
{
  const VastInstruction *reduction = vast_printer_get_instruction (self, index);
  VastDType dtype = get_item_dtype (self, reduction, 0);
  gboolean rises = vast_action_has_rising_positions (self->action, self->kernel);
  const gchar *operands[] = { to.items[0], from.items[0],
                              rises ? vast_printer_expand (self, "(M) 0", dtype) : to.items[1],
                              rises ? vast_printer_expand (self, "(M) 1", dtype) : from.items[1] };
  const gchar *value = FORMAT (
      "%s = %s;", to.items[0],
      format_rule (self, vast_reducer_get_info (reduction->reducer)->finds, dtype, operands));

  if (reduction->n_operands == 1)
    return value;
  return FORMAT ("{ %s = (%s) ? %s : %s; %s }", to.items[1],
                 format_rule (self, reduction->reducer, dtype, operands), from.items[1],
                 to.items[1], value);
}

static const gchar *
format_each_lane (VastPrinter *self, const VastInstruction *reduction)
{
  return vast_printer_has_lane_array (
             self, vast_reduction_get_accumulator_axes (reduction, self->action->to.axis))
             ? "EACH_LANE "
             : "";
}

static void
print_start (VastPrinter *self, guint index)
{
  const VastInstruction *reduction = vast_printer_get_instruction (self, index);
  VastAccumulator which = self->action->to;

  for (gint item = 0; item < reduction->n_operands; item++)
    vast_print_variable (self, "", get_item_dtype (self, reduction, item),
                         name_item (self, index, which, item),
                         vast_reduction_get_accumulator_axes (reduction, which.axis),
                         format_identity (self, reduction, item));
  if (which.level == 1)
    vast_print_line (self, "uint turns%u_%d = 0;", index, which.axis);
}

static void
print_reset (VastPrinter *self, guint index)
{
  const VastInstruction *reduction = vast_printer_get_instruction (self, index);

  vast_print_line (self, "%s%s = %s;", format_each_lane (self, reduction),
                   vast_printer_name_accumulator (self, index, self->action->to).items[0],
                   format_identity (self, reduction, 0));
}

static void
print_carry (VastPrinter *self, guint index)
{
  VastAccumulator which = self->action->to;

  vast_print_line (self, "if (%sturns%u_%d %% %d != 0)", which.level == 1 ? "++" : "", index,
                   which.axis, vast_accumulator_get_period (which));
  vast_print_line (self, "  continue;");
}

/* The spare lanes of a partial vector take no part. */
static void
print_accumulation (VastPrinter *self, guint index)
{
  const VastInstruction *reduction = vast_printer_get_instruction (self, index);
  const VastAction *action = self->action;
  gboolean has_spare_lanes = action->from.axis != action->to.axis
                             && (self->schedule->vector_axes & VAST_AXIS (action->to.axis));
  VastStateText from = vast_printer_name_accumulator (self, index, action->from);

  for (gint item = 0; has_spare_lanes && !self->is_grid && item < reduction->n_operands; item++)
    {
      VastDType dtype = get_item_dtype (self, reduction, item);
      const gchar *padded =
          FORMAT ("%s (%s, %s, lanes)", vast_printer_expand (self, "pad_T", dtype),
                  from.items[item], format_identity (self, reduction, item));

      from.items[item] = FORMAT ("%s%u", item == 0 ? "term" : "term_position", index);
      vast_print_variable (self, "const ", dtype, from.items[item], 0, padded);
    }
  vast_print_line (self, "%s%s",
                   has_spare_lanes && self->is_grid ? "EACH_LANE if (lane < lanes) "
                                                    : format_each_lane (self, reduction),
                   vast_printer_format_combination (
                       self, index, vast_printer_name_accumulator (self, index, action->to), from));
}

void
vast_print_actions (VastPrinter *self, const VastPrintFunc *functions)
{
  static const VastPrintFunc shared[VAST_ACTION_STORE + 1] = {
    [VAST_ACTION_START] = print_start,
    [VAST_ACTION_RESET] = print_reset,
    [VAST_ACTION_ACCUMULATE] = print_accumulation,
    [VAST_ACTION_CARRY] = print_carry,
  };
  g_autoptr (GArray) actions =
      vast_kernel_list_actions (self->kernel, self->schedule, self->schedule->fixed_axes);

  for (guint i = 0; i < actions->len; i++)
    {
      self->action = &g_array_index (actions, VastAction, i);
      (shared[self->action->kind] != NULL ? shared : functions)[self->action->kind](
          self, self->action->index);
    }
  self->action = NULL;
}
