/* The body of a kernel in the grid schedule. It uses no vector arithmetic, so that CUDA can run it too.
 *
 * A value that changes along a vector axis is an array with an item for each lane, of which `lanes` hold
 * elements. Every work-item of a group reaches every barrier: a team beyond the last row repeats that row,
 * but is not `active`, so it takes no turns and stores nothing. */

#include "vast/kernel/printing-private.h"

#define BARRIER "barrier (CLK_LOCAL_MEM_FENCE);"

static const gchar *
name_type (VastPrinter *self, guint index)
{
  return vast_dtype_get_source_name (vast_printer_get_instruction (self, index)->dtype);
}

static gboolean
has_lanes (VastPrinter *self, guint index)
{
  return (vast_printer_get_instruction (self, index)->depends & self->schedule->vector_axes) != 0;
}

static const gchar *
name_value (VastPrinter *self, guint index)
{
  return FORMAT (has_lanes (self, index) ? "v%u[lane]" : "v%u", index);
}

static void
print_definition (VastPrinter *self, guint index, const gchar *value)
{
  const VastInstruction *instruction = vast_printer_get_instruction (self, index);

  vast_print_variable (self, "const ", instruction->dtype, FORMAT ("v%u", index),
                       instruction->depends, value);
}

/* Expressions */

static void
print_load (VastPrinter *self, guint index)
{
  const VastAccess *access = vast_printer_get_instruction (self, index)->access;
  gint axis = vast_printer_find_vector_axis (self, vast_access_get_axes (access, self->kernel));
  const gchar *address = vast_printer_format_address (self, access);
  const gchar *type = name_type (self, index);
  const gchar *value = FORMAT ("*(%s)", address);

  if (access->is_indexed)
    value =
        FORMAT (has_lanes (self, index) ? "(lane < lanes ? *(%s + %s%s) : 0)" : "*(%s + %s%s)",
                address, name_value (self, vast_printer_get_instruction (self, index)->operands[0]),
                axis != VAST_NO_AXIS ? " + lane" : "");
  else if (access->buffer == VAST_NO_BUFFER && axis != VAST_NO_AXIS)
    value = FORMAT ("(%s) (%s + lane * %s)", type, address,
                    vast_printer_name_stride (self, access, axis));
  else if (access->buffer == VAST_NO_BUFFER)
    value = FORMAT ("(%s) (%s)", type, address);
  else if (vast_schedule_stages_load (self->schedule, self->kernel, index))
    value = FORMAT ("square%u[column][i%d - begin%d]", index, self->schedule->transposed_axis,
                    self->schedule->transposed_axis);
  else if (axis != VAST_NO_AXIS)
    {
      vast_print_line (self, "%s items%u[%d];", type, index, self->schedule->width);
      vast_print_line (self, "%s (items%u, %s, lanes);",
                       vast_printer_expand (self, "load_T", access->dtype), index, address);
      value = FORMAT ("items%u[lane]", index);
    }
  /* Memory that another library wrote may hold any byte for true. */
  print_definition (self, index,
                    access->dtype == VAST_DTYPE_BOOL ? FORMAT ("%s != 0", value) : value);
}

/* A compiler may assume that signed numbers never overflow, so arithmetic that wraps is unsigned. */
static const gchar *
format_primitive (VastPrinter *self, VastPrimitive primitive, VastDType dtype,
                  const gchar *const *operands)
{
  const gchar *unsigned_operands[VAST_MAX_ARITY] = { NULL };
  gboolean wraps = primitive == VAST_PRIMITIVE_ADD || primitive == VAST_PRIMITIVE_SUBTRACT
                   || primitive == VAST_PRIMITIVE_MULTIPLY || primitive == VAST_PRIMITIVE_SQUARE
                   || primitive == VAST_PRIMITIVE_NEGATIVE;

  if (!wraps || (dtype != VAST_DTYPE_INT32 && dtype != VAST_DTYPE_INT64))
    return vast_printer_format_primitive (self, primitive, dtype, operands);
  for (gint i = 0; i < VAST_MAX_ARITY && operands[i] != NULL; i++)
    unsigned_operands[i] = FORMAT ("(%s) %s", vast_printer_expand (self, "U", dtype), operands[i]);
  return vast_printer_format_primitive (self, primitive, dtype, unsigned_operands);
}

static const gchar *
format_application (VastPrinter *self, const VastInstruction *instruction)
{
  VastDType dtype =
      vast_printer_get_instruction (self, instruction->operands[instruction->n_operands - 1])
          ->dtype;
  const gchar *operands[VAST_MAX_ARITY] = { NULL };

  for (gint i = 0; i < instruction->n_operands; i++)
    operands[i] = name_value (self, instruction->operands[i]);
  if (instruction->primitive == VAST_PRIMITIVE_CAST && instruction->dtype == VAST_DTYPE_BOOL)
    return FORMAT ("%s != 0", operands[0]);
  if (instruction->primitive == VAST_PRIMITIVE_CAST)
    return vast_printer_format_conversion (self, operands[0], dtype, instruction->dtype);
  return format_primitive (self, instruction->primitive, dtype, operands);
}

static void
print_value (VastPrinter *self, guint index)
{
  const VastInstruction *instruction = vast_printer_get_instruction (self, index);

  if (instruction->kind == VAST_INSTRUCTION_LOAD)
    print_load (self, index);
  else
    print_definition (self, index,
                      instruction->kind == VAST_INSTRUCTION_SCALAR
                          ? vast_printer_name_scalar (self, index)
                          : format_application (self, instruction));
}

/* Loops */

static gboolean
is_in_square (VastPrinter *self, guint axis)
{
  return self->schedule->transposed_axis != VAST_NO_AXIS && self->schedule->tiles[axis] > 1;
}

static void
print_lanes (VastPrinter *self, guint axis)
{
  const gchar *extent = vast_printer_name_extent (self, (gint) axis);
  gint width = self->schedule->width;

  if (self->schedule->vector_axes & VAST_AXIS (axis))
    vast_print_line (self, "const int lanes = %s - i%u < %d ? %s - i%u : %d;", extent, axis, width,
                     extent, axis, width);
}

/* A work-group covers its square in bands, with a work-item for each element of a band. */
static void
open_side (VastPrinter *self, guint axis, gboolean is_across)
{
  if (is_across)
    {
      vast_print_line (self, "const %s i%u = begin%u + column;", self->index_type, axis, axis);
      vast_print_line (self, "if (i%u < end%u) {", axis, axis);
    }
  else
    vast_print_line (self, "for (%s i%u = begin%u + row; i%u < end%u; i%u += %d) {",
                     self->index_type, axis, axis, axis, axis, axis,
                     self->group_size / VAST_SQUARE_SIDE);
  self->depth++;
}

static void
open_inner_loop (VastPrinter *self, guint axis)
{
  const VastSchedule *schedule = self->schedule;
  gboolean is_split = schedule->split_axis == (gint) axis;
  const gchar *first = is_split ? "part" : "0";
  const gchar *step = is_split ? vast_printer_name_size (self, "parts", schedule->n_parts) : "1";
  const gchar *end = vast_printer_name_extent (self, (gint) axis);

  if (schedule->shared_axes & VAST_AXIS (axis))
    {
      first = is_split ? "(part * team + member)" : "member";
      step = is_split ? FORMAT ("%s * team", step) : "team";
      end = FORMAT ("(active ? %s : 0)", end);
    }
  if (schedule->vector_axes & VAST_AXIS (axis))
    {
      first = FORMAT ("%s * %d", first, schedule->width);
      step = FORMAT ("%s * %d", step, schedule->width);
    }
  if (schedule->fixed_axes & VAST_AXIS (axis))
    vast_print_line (self, "#pragma unroll");
  vast_print_line (self, "for (%s i%u = %s; i%u < %s; i%u += %s) {", self->index_type, axis, first,
                   axis, end, axis, step);
  self->depth++;
  print_lanes (self, axis);
}

static void
open_loop (VastPrinter *self, guint axis)
{
  if (is_in_square (self, axis))
    open_side (self, axis, (gint) axis != self->schedule->transposed_axis);
  else if (!(self->schedule->tiled_axes & VAST_AXIS (axis)))
    open_inner_loop (self, axis);
}

static void
close_loop (VastPrinter *self, guint axis)
{
  if (is_in_square (self, axis) || !(self->schedule->tiled_axes & VAST_AXIS (axis)))
    vast_print_closing_brace (self, axis);
}

/* Reductions */

static const gchar *
name_scratch (VastPrinter *self, guint index, gint item)
{
  return FORMAT ("%s_%s", item == 0 ? "scratch" : "positions",
                 name_type (self, vast_printer_get_instruction (self, index)->operands[item]));
}

static void
print_to_scratch (VastPrinter *self, guint index, VastStateText state, const gchar *indent)
{
  for (gint item = 0; item < vast_printer_get_instruction (self, index)->n_operands; item++)
    vast_print_line (self, "%s%s[place] = %s;", indent, name_scratch (self, index, item),
                     state.items[item]);
}

/* A team combines its results in a tree. That has the same levels for any team, since PoCL copies all that follows a
 * barrier which may be skipped. */
static void
print_result (VastPrinter *self, guint index)
{
  const VastInstruction *reduction = vast_printer_get_instruction (self, index);
  VastStateText state = vast_printer_name_accumulator (self, index, self->action->from),
                other = state;

  if (!(reduction->over & self->schedule->shared_axes))
    return;
  for (gint item = 0; item < reduction->n_operands; item++)
    other.items[item] = FORMAT ("%s[place + distance]", name_scratch (self, index, item));
  print_to_scratch (self, index, state, "");
  vast_print_line (self, BARRIER);
  vast_print_line (self, "for (int distance = %d; distance > 0; distance /= 2) {",
                   self->group_size / 2);
  vast_print_line (self, "  if (member < distance && distance < team) {");
  vast_print_line (self, "    %s", vast_printer_format_combination (self, index, state, other));
  print_to_scratch (self, index, state, "    ");
  vast_print_line (self, "  }");
  vast_print_line (self, "  " BARRIER);
  vast_print_line (self, "}");
  vast_print_line (self, "v%u = %s[place - member];", index,
                   name_scratch (self, index, reduction->n_operands - 1));
  vast_print_line (self, BARRIER);
}

/* The kernel */

static void
print_store (VastPrinter *self, guint index)
{
  const VastStore *store = vast_kernel_get_store (self->kernel, index);
  const VastSchedule *schedule = self->schedule;
  VastAxisSet root_axes = vast_kernel_get_root_axes (self->kernel);
  const gchar *address = vast_printer_format_destination (self, &store->access, "part");
  const gchar *value = name_value (self, store->value);

  if (schedule->vector_axes & root_axes)
    {
      vast_print_line (self, "%s result%u[%d];", name_type (self, store->value), index,
                       schedule->width);
      vast_print_line (self, "EACH_LANE result%u[lane] = %s;", index, value);
      vast_print_line (self, "%s (result%u, %s, lanes);",
                       vast_printer_expand (self, "store_T", store->access.dtype), index, address);
    }
  else if (schedule->shared_axes != 0 && (schedule->shared_axes & root_axes) == 0)
    {
      /* The whole team may have read what its first member overwrites. */
      if (index == 0)
        vast_print_line (self, "barrier (CLK_GLOBAL_MEM_FENCE);");
      vast_print_line (self, "if (active && member == 0)");
      vast_print_line (self, "  *(%s) = %s;", address, value);
    }
  else
    vast_print_line (self, "*(%s) = %s;", address, value);
}

static void
declare_local_memory (VastPrinter *self)
{
  g_autoptr (GHashTable) declared = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < self->kernel->instructions->len; i++)
    {
      const VastInstruction *instruction = vast_printer_get_instruction (self, i);

      /* The spare column puts the elements of a column in different banks. */
      if (vast_schedule_stages_load (self->schedule, self->kernel, i))
        vast_print_line (self, "__local %s square%u[%d][%d];", name_type (self, i), i,
                         VAST_SQUARE_SIDE, VAST_SQUARE_SIDE + 1);
      for (gint item = 0;
           (instruction->over & self->schedule->shared_axes) && item < instruction->n_operands;
           item++)
        if (g_hash_table_add (declared, (gpointer) name_scratch (self, i, item)))
          vast_print_line (self, "__local %s %s[%d];",
                           name_type (self, instruction->operands[item]),
                           name_scratch (self, i, item), self->group_size);
    }
}

static const gchar *
format_tile_count (VastPrinter *self, gint axis)
{
  const gchar *extent = vast_printer_name_extent (self, axis);
  gint tile = (gint) self->schedule->tiles[axis];

  return tile > 1 ? FORMAT ("((%s + %d) / %d)", extent, tile - 1, tile) : extent;
}

/* Defines `item`, the number of the tile among those of all parts. */
static void
print_item (VastPrinter *self)
{
  const VastSchedule *schedule = self->schedule;
  const gchar *type = self->index_type;
  const gchar *count =
      schedule->n_parts > 1 ? vast_printer_name_size (self, "parts", schedule->n_parts) : NULL;

  VAST_FOR_EACH_AXIS (axis, schedule->tiled_axes)
    count = count != NULL ? FORMAT ("%s * %s", count, format_tile_count (self, axis))
                          : format_tile_count (self, axis);
  count = count != NULL ? count : "1";

  if (schedule->transposed_axis != VAST_NO_AXIS)
    {
      vast_print_line (self,
                       "const int column = get_local_id (0) %% %d, row = get_local_id (0) / %d;",
                       VAST_SQUARE_SIDE, VAST_SQUARE_SIDE);
      vast_print_line (self, "%s item = get_group_id (0);", type);
    }
  else if (schedule->shared_axes != 0)
    {
      vast_print_line (
          self, "const int team = %s, place = get_local_id (0), member = place & (team - 1);",
          vast_printer_name_size (self, "team", schedule->team_size));
      vast_print_line (self, "%s item = (%s) get_global_id (0) / team;", type, type);
      vast_print_line (self, "const bool active = item < %s;", count);
      vast_print_line (self, "item = active ? item : %s - 1;", count);
    }
  else
    {
      vast_print_line (self, "%s item = get_global_id (0);", type);
      vast_print_line (self, "if (item >= %s)", count);
      vast_print_line (self, "  return;");
    }
}

/* Neighbouring items take neighbouring tiles of the same part. */
static void
print_tile (VastPrinter *self)
{
  const VastSchedule *schedule = self->schedule;
  const gchar *type = self->index_type;

  for (gint axis = vast_axis_set_last (schedule->tiled_axes); axis >= 0; axis--)
    {
      gboolean has_rest = axis > 0 || schedule->n_parts > 1;
      const gchar *start =
          has_rest ? FORMAT ("item %% %s", format_tile_count (self, axis)) : "item";
      const gchar *extent = vast_printer_name_extent (self, axis);

      vast_print_line (
          self, "const %s %s%d = %s%s;", type, is_in_square (self, axis) ? "begin" : "i", axis,
          start, schedule->tiles[axis] > 1 ? FORMAT (" * %d", (gint) schedule->tiles[axis]) : "");
      if (is_in_square (self, axis))
        vast_print_line (self, "const %s end%d = min (begin%d + %d, %s);", type, axis, axis,
                         VAST_SQUARE_SIDE, extent);
      print_lanes (self, axis);
      if (has_rest)
        vast_print_line (self, "item /= %s;", format_tile_count (self, axis));
    }
  if (schedule->n_parts > 1)
    vast_print_line (self, "const %s part = item;", type);
}

static void
print_staging (VastPrinter *self)
{
  guint inner = self->kernel->n_axes - 1;

  open_side (self, inner, FALSE);
  open_side (self, self->schedule->transposed_axis, TRUE);
  for (guint i = 0; i < self->kernel->instructions->len; i++)
    if (vast_schedule_stages_load (self->schedule, self->kernel, i))
      vast_print_line (
          self, "square%u[i%u - begin%u][column] = *(%s);", i, inner, inner,
          vast_printer_format_address (self, vast_printer_get_instruction (self, i)->access));
  vast_print_closing_brace (self, self->schedule->transposed_axis);
  vast_print_closing_brace (self, inner);
  vast_print_line (self, BARRIER);
}

void
vast_print_grid_body (VastPrinter *self)
{
  static const VastPrintFunc functions[] = {
    [VAST_ACTION_OPEN] = open_loop,      [VAST_ACTION_CLOSE] = close_loop,
    [VAST_ACTION_COMPUTE] = print_value, [VAST_ACTION_FINISH] = print_result,
    [VAST_ACTION_STORE] = print_store,
  };

  declare_local_memory (self);
  print_item (self);
  print_tile (self);
  g_string_append_c (self->body, '\n');
  if (self->schedule->transposed_axis != VAST_NO_AXIS)
    print_staging (self);
  vast_print_actions (self, functions);
}
