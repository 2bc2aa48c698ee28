/* The body of a kernel in the vector schedule.
 *
 * Every value is a vector, also one that is the same in all lanes. That gives one form of each
 * expression, and the same rounding wherever an element falls in its run. The last vector of a run
 * may be partial: `lanes` counts those that hold elements. */

#include "vast/kernel/printing-private.h"

/* Loads */

/* Memory that another library wrote may hold any byte for true. */
static const gchar *
finish_load (VastPrinter *self, const gchar *load, VastDType dtype)
{
  return vast_printer_expand (
      self, dtype == VAST_DTYPE_BOOL ? FORMAT ("min (%s, (T) 1)", load) : load, dtype);
}

static const gchar *
format_load (VastPrinter *self, const VastInstruction *instruction)
{
  const VastAccess *access = instruction->access;
  gint axis = vast_printer_find_vector_axis (self, vast_access_get_axes (access, self->kernel));
  const gchar *address = vast_printer_format_address (self, access);
  gint offsets = instruction->operands[0];
  gboolean picks =
      access->is_indexed
      && (vast_printer_get_instruction (self, offsets)->depends & self->schedule->vector_axes) != 0;
  const gchar *load;

  if (access->is_indexed && !picks)
    address = FORMAT ("%s + v%d.s0", address, offsets);

  if (picks)
    load = FORMAT ("pick_T (%s, %s, convert_longW (v%d), lanes)", address,
                   axis != VAST_NO_AXIS ? vast_printer_name_stride (self, access, axis) : "0",
                   offsets);
  else if (access->buffer == VAST_NO_BUFFER && axis == VAST_NO_AXIS)
    load = FORMAT ("(T) ((S) (%s))", address);
  else if (access->buffer == VAST_NO_BUFFER)
    load = FORMAT ("count_T (%s, %s)", address, vast_printer_name_stride (self, access, axis));
  else if (axis == VAST_NO_AXIS)
    load = FORMAT ("(T) (*(%s))", address);
  else if (vast_printer_is_dense (self, access, axis))
    load = FORMAT ("load_T (%s, lanes)", address);
  else
    load =
        FORMAT ("gather_T (%s, %s, lanes)", address, vast_printer_name_stride (self, access, axis));

  return finish_load (self, load, access->dtype);
}

/* Loads that are made ahead */

static gint
find_holding_axis (VastPrinter *self, guint index)
{
  return vast_find_holding_axis (self->kernel, vast_printer_get_instruction (self, index),
                                 self->schedule->fixed_axes, self->schedule->vector_axes);
}

static void
print_held_loads (VastPrinter *self, gint axis)
{
  for (guint index = 0; index < self->kernel->instructions->len; index++)
    {
      const VastInstruction *load = vast_printer_get_instruction (self, index);
      gint home = vast_axis_set_last (load->depends);

      if (find_holding_axis (self, index) != axis)
        continue;

      const gchar *extent = vast_printer_name_extent (self, home);

      vast_print_line (self, "%s held%u[%s];", vast_printer_expand (self, "T", load->dtype), index,
                       extent);
      vast_print_line (self, "#pragma unroll");
      vast_print_line (self, "for (int i%d = 0; i%d < %s; i%d++)", home, home, extent, home);
      vast_print_line (self, "  held%u[i%d] = %s;", index, home, format_load (self, load));
    }
}

static gint
get_panel_side (const VastInstruction *load)
{
  return VAST_PANEL_BYTES / (gint) MAX (vast_dtype_get_size (load->dtype), sizeof (gfloat));
}

/* A further vector between the rows keeps them out of each other's sets in the cache, and takes the spare lanes. */
static gint
get_panel_pitch (VastPrinter *self, const VastInstruction *load)
{
  return get_panel_side (load) + self->schedule->width;
}

static void
print_panel (VastPrinter *self, guint index)
{
  const VastInstruction *load = vast_printer_get_instruction (self, index);
  gint down = self->schedule->transposed_axis, across = self->kernel->n_axes - 1;

  vast_print_line (self, "%s panel%u[%d] __attribute__ ((aligned (128)));",
                   vast_dtype_get_source_name (load->dtype), index,
                   get_panel_side (load) * get_panel_pitch (self, load));
  vast_print_line (self, "{");
  VAST_FOR_EACH_AXIS (axis, load->depends)
    vast_print_line (self, "  const %s i%d = begin%d;", self->index_type, axis, axis);
  vast_print_line (self, "  %s (panel%u, %d, %s, %s, %s, end%d - i%d, end%d - i%d);",
                   vast_printer_expand (self, "turn_T", load->dtype), index,
                   get_panel_pitch (self, load), vast_printer_format_address (self, load->access),
                   vast_printer_name_stride (self, load->access, down),
                   vast_printer_name_stride (self, load->access, across), down, down, across,
                   across);
  vast_print_line (self, "}");
}

static const gchar *
format_panel_load (VastPrinter *self, guint index)
{
  const VastInstruction *load = vast_printer_get_instruction (self, index);
  gint down = self->schedule->transposed_axis, across = self->kernel->n_axes - 1;

  return finish_load (self,
                      FORMAT ("load_private_T (panel%u + (i%d - begin%d) * %d + (i%d - begin%d))",
                              index, down, down, get_panel_pitch (self, load), across, across),
                      load->dtype);
}

/* Rows */

/* A later pass along @axis finds its row in the cache, and so has time to fetch the next. */
static void
print_prefetch (VastPrinter *self, const VastInstruction *load, gint axis)
{
  g_assert (axis != VAST_NO_AXIS);

  gint outer = self->kernel->axes[axis].parent;

  if (load->kind == VAST_INSTRUCTION_LOAD && self->schedule->streams && outer != VAST_NO_AXIS
      && !(self->schedule->tiled_axes & VAST_AXIS (axis)) && load->n_operands == 0
      && vast_axis_set_last (load->depends) == axis
      && vast_printer_is_dense (self, load->access, axis)
      && vast_access_get_byte_stride (load->access, outer) > 0)
    vast_print_line (self, "%s (%s + %s);", vast_printer_expand (self, "prefetch_T", load->dtype),
                     vast_printer_format_address (self, load->access),
                     vast_printer_name_stride (self, load->access, outer));
}

/* A further vector takes the spare lanes. */
static void
reserve_row (VastPrinter *self, guint index)
{
  VastDType dtype = vast_printer_get_instruction (self, index)->dtype;

  vast_print_line (self, "%s row[%zu] __attribute__ ((aligned (128)));",
                   vast_dtype_get_source_name (dtype),
                   VAST_KEPT_BYTES / vast_dtype_get_size (dtype) + self->schedule->width);
}

static void
keep_in_row (VastPrinter *self, guint index)
{
  const VastInstruction *kept = vast_printer_get_instruction (self, index);
  gint axis = vast_axis_set_last (kept->depends);

  vast_print_line (self, "*(%s *) (row + i%d) = v%u;", vast_printer_expand (self, "T", kept->dtype),
                   axis, index);
  for (guint i = 0; i < index; i++)
    print_prefetch (self, vast_printer_get_instruction (self, i), axis);
}

static void
recall_from_row (VastPrinter *self, guint index)
{
  const VastInstruction *kept = vast_printer_get_instruction (self, index);

  vast_print_line (self, "const %s v%u = %s (row + i%d);",
                   vast_printer_expand (self, "T", kept->dtype), index,
                   vast_printer_expand (self, "load_private_T", kept->dtype),
                   vast_axis_set_last (kept->depends));
}

/* Values */

/* A comparison of vectors gives -1 in each lane where it holds, and a bool is 1 there. */
static const gchar *
format_mask_as_bool (VastPrinter *self, const gchar *mask)
{
  return FORMAT ("%s (-(%s))", vast_printer_expand (self, "convert_T", VAST_DTYPE_BOOL), mask);
}

static const gchar *
format_application (VastPrinter *self, const VastInstruction *instruction)
{
  VastPrimitive primitive = instruction->primitive;
  VastDType dtype =
      vast_printer_get_instruction (self, instruction->operands[instruction->n_operands - 1])
          ->dtype;
  const gchar *operands[VAST_MAX_ARITY] = { NULL };

  for (gint i = 0; i < instruction->n_operands; i++)
    operands[i] = FORMAT ("v%d", instruction->operands[i]);

  if (primitive == VAST_PRIMITIVE_CAST && instruction->dtype == VAST_DTYPE_BOOL)
    return format_mask_as_bool (
        self, vast_printer_expand (self, FORMAT ("%s != (T) 0", operands[0]), dtype));
  if (primitive == VAST_PRIMITIVE_CAST)
    return vast_printer_format_conversion (self, operands[0], dtype, instruction->dtype);
  if (vast_primitive_get_info (primitive)->rule == VAST_RULE_SELECT)
    operands[0] =
        vast_printer_expand (self, FORMAT ("convert_M (%s) != (M) 0", operands[0]), dtype);

  const gchar *result = vast_printer_format_primitive (self, primitive, dtype, operands);

  return vast_primitive_is_predicate (primitive) ? format_mask_as_bool (self, result) : result;
}

static void
print_value (VastPrinter *self, guint index)
{
  const VastInstruction *instruction = vast_printer_get_instruction (self, index);
  const gchar *type = vast_printer_expand (self, "T", instruction->dtype);
  const gchar *value;

  if (find_holding_axis (self, index) != VAST_NO_AXIS)
    value = FORMAT ("held%u[i%d]", index, vast_axis_set_last (instruction->depends));
  else if (vast_vector_turns_load (self->schedule, self->kernel, index))
    value = format_panel_load (self, index);
  else if (instruction->kind == VAST_INSTRUCTION_LOAD)
    value = format_load (self, instruction);
  else if (instruction->kind == VAST_INSTRUCTION_SCALAR)
    value = FORMAT ("(%s) %s", type, vast_printer_name_scalar (self, index));
  else
    value = format_application (self, instruction);

  vast_print_line (self, "const %s v%u = %s;", type, index, value);
  if (self->kernel->n_root_axes > 0)
    print_prefetch (self, instruction, self->kernel->n_root_axes - 1);
}

/* Loops */

/* Only whole vectors at their alignment can stream, so the first one ends where the first store reaches that. */
static void
open_streaming_loop (VastPrinter *self, gint axis, const gchar *begin, const gchar *end)
{
  const VastAccess *access = &vast_kernel_get_store (self->kernel, 0)->access;
  gint width = self->schedule->width;

  vast_print_line (self, "for (%s i%d = %s, stop = i%d + %d - (size_t) (%s) / %zu %% %d;",
                   self->index_type, axis, begin, axis, width,
                   vast_printer_format_address (self, access), vast_dtype_get_size (access->dtype),
                   width);
  vast_print_line (self, "     i%d < %s; i%d = stop, stop += %d) {", axis, end, axis, width);
  self->depth++;
  vast_print_line (self, "const int lanes = min (stop, %s) - i%d;", end, axis);
}

static void
open_plain_loop (VastPrinter *self, gint axis, const gchar *begin, const gchar *end)
{
  gboolean vector = (self->schedule->vector_axes & VAST_AXIS (axis)) != 0;
  gint width = self->schedule->width;

  if (self->schedule->fixed_axes & VAST_AXIS (axis))
    vast_print_line (self, "#pragma unroll");
  vast_print_line (self, "for (%s i%d = %s; i%d < %s; i%d%s) {", self->index_type, axis, begin,
                   axis, end, axis, vector ? FORMAT (" += %d", width) : "++");
  self->depth++;
  if (vector)
    vast_print_line (self, "const int lanes = %s - i%d < %d ? %s - i%d : %d;", end, axis, width,
                     end, axis, width);
}

static void
open_loop (VastPrinter *self, guint axis)
{
  gboolean tiled = (self->schedule->tiled_axes & VAST_AXIS (axis)) != 0;
  gboolean streams = self->schedule->streams && (gint) axis == self->kernel->n_root_axes - 1;

  (streams ? open_streaming_loop : open_plain_loop) (
      self, (gint) axis, tiled ? FORMAT ("begin%d", axis) : "0",
      tiled ? FORMAT ("end%d", axis) : vast_printer_name_extent (self, (gint) axis));
  print_held_loads (self, (gint) axis);
}

/* Reductions */

/* Folds the upper half of the lanes into the lower until one is left, and gives every lane the result. */
static void
print_result (VastPrinter *self, guint index)
{
  const VastInstruction *reduction = vast_printer_get_instruction (self, index);
  VastStateText state = vast_printer_name_accumulator (self, index, self->action->from),
                upper = state;

  if (!(reduction->over & self->schedule->vector_axes))
    return;
  for (gint distance = self->schedule->width / 2; distance > 0; distance /= 2)
    {
      gchar lanes[VAST_VECTOR_WIDTH + 1] = { 0 };

      for (gint lane = 0; lane < self->schedule->width; lane++)
        lanes[lane] = "0123456789abcdef"[lane ^ distance];
      for (gint item = 0; item < reduction->n_operands; item++)
        upper.items[item] = FORMAT ("%s.s%s", state.items[item], lanes);
      vast_print_line (self, "%s", vast_printer_format_combination (self, index, state, upper));
    }
  vast_print_line (self, "v%u = v%u.s0;", index, index);
}

/* The kernel */

static void
print_store (VastPrinter *self, guint index)
{
  const VastStore *store = vast_kernel_get_store (self->kernel, index);
  const VastAccess *access = &store->access;
  VastAxisSet root_axes = vast_kernel_get_root_axes (self->kernel);
  gint axis = vast_printer_find_vector_axis (self, root_axes);
  const gchar *address = vast_printer_format_destination (
      self, access, FORMAT ("place%d", self->schedule->split_axis));
  const gchar *value = vast_printer_expand (
      self,
      FORMAT (vast_kernel_computes_nan (self->kernel, store->value) ? "canonical_T (v%d)" : "v%d",
              store->value),
      access->dtype);

  if (axis == VAST_NO_AXIS)
    vast_print_line (self, "*(%s) = %s.s0;", address, value);
  else if (vast_printer_is_dense (self, access, axis))
    vast_print_line (
        self, "%s (%s, %s, lanes);",
        vast_printer_expand (self, self->schedule->streams ? "stream_T" : "store_T", access->dtype),
        value, address);
  else
    vast_print_line (self, "%s (%s, %s, %s, lanes);",
                     vast_printer_expand (self, "scatter_T", access->dtype), value, address,
                     vast_printer_name_stride (self, access, axis));
}

static void
print_tile_bounds (VastPrinter *self, gint axis)
{
  const gchar *type = self->index_type;
  const gchar *extent = vast_printer_name_extent (self, axis);
  const gchar *tile =
      vast_printer_name_size (self, FORMAT ("tile%d", axis), self->schedule->tiles[axis]);

  vast_print_line (self, "const %s tiles%d = (%s - 1) / %s + 1;", type, axis, extent, tile);
  vast_print_line (self, "const %s place%d = item %% tiles%d;", type, axis, axis);
  vast_print_line (self, "const %s begin%d = place%d * %s;", type, axis, axis, tile);
  vast_print_line (self, "const %s end%d = min (begin%d + %s, %s);", type, axis, axis, tile,
                   extent);
  vast_print_line (self, "item /= tiles%d;", axis);
}

/* Neighbouring work-items take neighbouring tiles of the same part. */
static void
print_tile (VastPrinter *self)
{
  vast_print_line (self, "%s item = get_global_id (0);", self->index_type);
  for (gint axis = self->kernel->n_root_axes - 1; axis >= 0; axis--)
    if (self->schedule->tiled_axes & VAST_AXIS (axis))
      print_tile_bounds (self, axis);
  if (self->schedule->split_axis != VAST_NO_AXIS)
    print_tile_bounds (self, self->schedule->split_axis);
  vast_print_line (self, "if (item > 0)");
  vast_print_line (self, "  return;");
  g_string_append_c (self->body, '\n');
}

void
vast_print_vector_body (VastPrinter *self)
{
  static const VastPrintFunc functions[] = {
    [VAST_ACTION_OPEN] = open_loop,         [VAST_ACTION_CLOSE] = vast_print_closing_brace,
    [VAST_ACTION_COMPUTE] = print_value,    [VAST_ACTION_FINISH] = print_result,
    [VAST_ACTION_RESERVE] = reserve_row,    [VAST_ACTION_KEEP] = keep_in_row,
    [VAST_ACTION_RECALL] = recall_from_row, [VAST_ACTION_STORE] = print_store,
  };

  print_tile (self);
  for (guint index = 0; index < self->kernel->instructions->len; index++)
    if (vast_vector_turns_load (self->schedule, self->kernel, index))
      print_panel (self, index);
  vast_print_actions (self, functions);
  if (self->schedule->streams)
    vast_print_line (self, "%s ();",
                     vast_printer_expand (self, "finish_streams_T", VAST_DTYPE_FLOAT32));
}
