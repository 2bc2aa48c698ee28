/* Every value is a vector, also one that is the same in all lanes. That gives one form of each
 * expression, and the same rounding wherever an element falls in its run. The last vector of a run
 * may be partial: `lanes` counts those that hold elements. */

#include "vast/kernel/actions-private.h"
#include "vast/kernel/parameters-private.h"
#include "vast/kernel/printer-private.h"
#include "vast/kernel/template-private.h"

#include <math.h>

typedef struct
{
  const VastKernel *kernel;
  const VastSchedule *schedule;
  GPtrArray *accesses;
  VastTemplates *templates;
  VastParameters *parameters;
  GString *body;
  gint depth;
  const gchar *index_type;
} Printer;

#define FORMAT(...) vast_templates_format (self->templates, __VA_ARGS__)

static void G_GNUC_PRINTF (2, 3) line (Printer *self, const gchar *format, ...)
{
  va_list arguments;

  g_string_append_printf (self->body, "%*s", 2 * self->depth, "");
  va_start (arguments, format);
  g_string_append_vprintf (self->body, format, arguments);
  va_end (arguments);
  g_string_append_c (self->body, '\n');
}

static const gchar *
expand (Printer *self, const gchar *text, VastDType dtype)
{
  return vast_templates_expand (self->templates, text, dtype, NULL);
}

static VastInstruction *
get_instruction (Printer *self, guint index)
{
  return vast_kernel_get_instruction (self->kernel, index);
}

static VastScalar
as_index (Printer *self, gint64 value)
{
  return vast_scalar_cast (VAST_INTEGER (value),
                           self->schedule->long_indices ? VAST_DTYPE_INT64 : VAST_DTYPE_INT32);
}

/* Addresses */

static const gchar *
name_extent (Printer *self, gint axis)
{
  gint64 extent = self->kernel->axes[axis].extent;

  if (self->schedule->fixed_axes & VAST_AXIS (axis))
    return FORMAT ("%" G_GINT64_FORMAT, extent);
  return vast_parameters_add (self->parameters, as_index (self, extent), "extent%d", axis);
}

static guint
number_access (Printer *self, const VastAccess *access)
{
  guint number = 0;

  g_ptr_array_find (self->accesses, access, &number);
  return number;
}

static const gchar *
name_stride (Printer *self, const VastAccess *access, gint axis)
{
  return vast_parameters_add (self->parameters, as_index (self, access->strides[axis]),
                              "stride%u_%d", number_access (self, access), axis);
}

static gboolean
is_dense (Printer *self, const VastAccess *access, gint axis)
{
  return access->strides[axis] == 1 && (self->schedule->vector_axes & VAST_AXIS (axis));
}

static const gchar *
format_address (Printer *self, const VastAccess *access)
{
  const gchar *address = FORMAT ("at%u", number_access (self, access));

  VAST_FOR_EACH_AXIS (axis, vast_access_get_axes (access, self->kernel))
    address = is_dense (self, access, axis)
                  ? FORMAT ("%s + i%d", address, axis)
                  : FORMAT ("%s + i%d * %s", address, axis, name_stride (self, access, axis));
  return address;
}

static gint
find_vector_axis (Printer *self, VastAxisSet axes)
{
  return vast_axis_set_last (axes & self->schedule->vector_axes);
}

/* Expressions */

static const gchar *
format_load (Printer *self, const VastAccess *access)
{
  gint axis = find_vector_axis (self, vast_access_get_axes (access, self->kernel));
  const gchar *address = format_address (self, access);
  const gchar *load;

  if (access->buffer == VAST_NO_BUFFER && axis == VAST_NO_AXIS)
    load = FORMAT ("(T) ((S) (%s))", address);
  else if (access->buffer == VAST_NO_BUFFER)
    load = FORMAT ("count_T (%s, %s)", address, name_stride (self, access, axis));
  else if (axis == VAST_NO_AXIS)
    load = FORMAT ("(T) (*(%s))", address);
  else if (is_dense (self, access, axis))
    load = FORMAT ("load_T (%s, lanes)", address);
  else
    load = FORMAT ("gather_T (%s, %s, lanes)", address, name_stride (self, access, axis));

  /* Memory that another library wrote may hold any byte for true. */
  if (access->dtype == VAST_DTYPE_BOOL)
    load = FORMAT ("min (%s, (T) 1)", load);
  return expand (self, load, access->dtype);
}

/* A comparison of vectors gives -1 in each lane where it holds, and a bool is 1 there. */
static const gchar *
format_mask_as_bool (Printer *self, const gchar *mask)
{
  return FORMAT ("%s (-(%s))", expand (self, "convert_T", VAST_DTYPE_BOOL), mask);
}

static const gchar *
format_primitive (Printer *self, VastPrimitive primitive, VastDType dtype,
                  const gchar *const *operands)
{
  const gchar *expression = vast_primitive_get_expression (primitive, dtype);

  return vast_templates_expand (self->templates, expression, dtype, operands);
}

static const gchar *
format_application (Printer *self, const VastInstruction *instruction)
{
  VastPrimitive primitive = instruction->primitive;
  VastDType dtype =
      get_instruction (self, instruction->operands[instruction->n_operands - 1])->dtype;
  const gchar *operands[VAST_MAX_ARITY] = { NULL };

  for (gint i = 0; i < instruction->n_operands; i++)
    operands[i] = FORMAT ("v%d", instruction->operands[i]);

  if (primitive == VAST_PRIMITIVE_CAST && instruction->dtype == VAST_DTYPE_BOOL)
    return format_mask_as_bool (self, expand (self, FORMAT ("%s != (T) 0", operands[0]), dtype));
  if (primitive == VAST_PRIMITIVE_CAST)
    return expand (self, FORMAT ("convert_T (%s)", operands[0]), instruction->dtype);
  if (vast_primitive_get_info (primitive)->rule == VAST_RULE_SELECT)
    operands[0] = expand (self, FORMAT ("convert_M (%s) != (M) 0", operands[0]), dtype);

  const gchar *result = format_primitive (self, primitive, dtype, operands);

  return vast_primitive_is_predicate (primitive) ? format_mask_as_bool (self, result) : result;
}

static void
print_value (Printer *self, guint index)
{
  const VastInstruction *instruction = get_instruction (self, index);
  const gchar *type = expand (self, "T", instruction->dtype);
  const gchar *value;

  if (instruction->kind == VAST_INSTRUCTION_LOAD)
    value = format_load (self, instruction->access);
  else if (instruction->kind == VAST_INSTRUCTION_SCALAR)
    value = FORMAT ("(%s) %s", type,
                    vast_parameters_add (self->parameters, instruction->scalar, "scalar%u", index));
  else
    value = format_application (self, instruction);

  line (self, "const %s v%u = %s;", type, index, value);
}

/* Loops */

static void
open_loop (Printer *self, guint axis)
{
  gboolean tiled = (self->schedule->tiled_axes & VAST_AXIS (axis)) != 0;
  gboolean vector = (self->schedule->vector_axes & VAST_AXIS (axis)) != 0;
  const gchar *begin = tiled ? FORMAT ("begin%d", axis) : "0";
  const gchar *end = tiled ? FORMAT ("end%d", axis) : name_extent (self, (gint) axis);
  gint width = self->schedule->width;

  if (self->schedule->fixed_axes & VAST_AXIS (axis))
    line (self, "#pragma unroll");
  line (self, "for (%s i%d = %s; i%d < %s; i%d%s) {", self->index_type, axis, begin, axis, end,
        axis, vector ? FORMAT (" += %d", width) : "++");
  self->depth++;
  if (vector)
    line (self, "const int lanes = %s - i%d < %d ? %s - i%d : %d;", end, axis, width, end, axis,
          width);
}

static void
close_loop (Printer *self, guint axis)
{
  self->depth--;
  line (self, "}");
}

/* Reductions */

/* A float sum is added up in blocks, unless it is known to be short. */
static gboolean
is_blocked_sum (Printer *self, const VastInstruction *reduction)
{
  return reduction->primitive == VAST_PRIMITIVE_ADD && vast_dtype_is_float (reduction->dtype)
         && (reduction->over & ~self->schedule->fixed_axes) != 0;
}

static const gchar *
format_identity (Printer *self, const VastInstruction *reduction)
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
  return expand (self, FORMAT ("(T) %s", literal), reduction->dtype);
}

static void
print_accumulator (Printer *self, guint index)
{
  const VastInstruction *reduction = get_instruction (self, index);
  const gchar *type = expand (self, "T", reduction->dtype);
  const gchar *identity = format_identity (self, reduction);

  line (self, "%s v%u = %s;", type, index, identity);
  if (!is_blocked_sum (self, reduction))
    return;
  line (self, "%s blocks%u[2] = { %s, %s };", type, index, identity, identity);
  line (self, "uint terms%u = 0;", index);
}

static void
print_combination (Printer *self, guint index, const gchar *term)
{
  const VastInstruction *reduction = get_instruction (self, index);
  const gchar *operands[] = { FORMAT ("v%u", index), term };

  line (self, "v%u = %s;", index,
        format_primitive (self, reduction->primitive, reduction->dtype, operands));
}

static void
print_accumulation (Printer *self, guint index)
{
  const VastInstruction *reduction = get_instruction (self, index);
  VastDType dtype = reduction->dtype;
  const gchar *term = FORMAT ("v%d", reduction->operands[0]);

  if (find_vector_axis (self, reduction->over) != VAST_NO_AXIS)
    {
      line (self, "const %s term%u = %s (%s, %s, lanes);", expand (self, "T", dtype), index,
            expand (self, "pad_T", dtype), term, format_identity (self, reduction));
      term = FORMAT ("term%u", index);
    }
  print_combination (self, index, term);
  if (is_blocked_sum (self, reduction))
    line (self, "v%u = %s (v%u, blocks%u, ++terms%u);", index, expand (self, "carry_T", dtype),
          index, index, index);
}

/* Folds the lanes pairwise, which leaves the result in all of them. */
static void
print_result (Printer *self, guint index)
{
  const VastInstruction *reduction = get_instruction (self, index);

  if (is_blocked_sum (self, reduction))
    line (self, "v%u = v%u + blocks%u[0] + blocks%u[1];", index, index, index, index);
  if (find_vector_axis (self, reduction->over) != VAST_NO_AXIS)
    for (gint distance = self->schedule->width / 2; distance > 0; distance /= 2)
      {
        gchar lanes[17] = { 0 };

        for (gint lane = 0; lane < self->schedule->width; lane++)
          lanes[lane] = "0123456789abcdef"[(lane ^ distance) & 15];
        print_combination (self, index, FORMAT ("v%u.s%s", index, lanes));
      }
}

/* The kernel */

static void
print_store (Printer *self, guint index)
{
  const VastStore *store = vast_kernel_get_store (self->kernel, index);
  const VastAccess *access = &store->access;
  VastAxisSet root_axes = vast_kernel_get_root_axes (self->kernel);
  gint axis = find_vector_axis (self, root_axes);
  const gchar *address = format_address (self, access);

  if (self->schedule->split_axis != VAST_NO_AXIS)
    address =
        FORMAT ("%s + place%d * %s", address, self->schedule->split_axis,
                vast_parameters_add (self->parameters,
                                     as_index (self, vast_kernel_count (self->kernel, root_axes)),
                                     "part_size"));

  if (axis == VAST_NO_AXIS)
    line (self, "*(%s) = v%d.s0;", address, store->value);
  else if (is_dense (self, access, axis))
    line (self, "%s (v%d, %s, lanes);", expand (self, "store_T", access->dtype), store->value,
          address);
  else
    line (self, "%s (v%d, %s, %s, lanes);", expand (self, "scatter_T", access->dtype), store->value,
          address, name_stride (self, access, axis));
}

static void
print_actions (Printer *self)
{
  static void (*const printers[]) (Printer *, guint) = {
    [VAST_ACTION_OPEN] = open_loop,
    [VAST_ACTION_CLOSE] = close_loop,
    [VAST_ACTION_COMPUTE] = print_value,
    [VAST_ACTION_START] = print_accumulator,
    [VAST_ACTION_ACCUMULATE] = print_accumulation,
    [VAST_ACTION_FINISH] = print_result,
    [VAST_ACTION_STORE] = print_store,
  };
  g_autoptr (GArray) actions = vast_kernel_list_actions (self->kernel);

  for (guint i = 0; i < actions->len; i++)
    printers[g_array_index (actions, VastAction, i).kind](
        self, g_array_index (actions, VastAction, i).index);
}

static void
print_tile_bounds (Printer *self, gint axis)
{
  const gchar *type = self->index_type;
  const gchar *extent = name_extent (self, axis);
  const gchar *tile = vast_parameters_add (
      self->parameters, as_index (self, self->schedule->tiles[axis]), "tile%d", axis);

  line (self, "const %s tiles%d = (%s - 1) / %s + 1;", type, axis, extent, tile);
  line (self, "const %s place%d = item %% tiles%d;", type, axis, axis);
  line (self, "const %s begin%d = place%d * %s;", type, axis, axis, tile);
  line (self, "const %s end%d = min (begin%d + %s, %s);", type, axis, axis, tile, extent);
  line (self, "item /= tiles%d;", axis);
}

/* Neighbouring work-items take neighbouring tiles of the same part. */
static void
print_tile (Printer *self)
{
  line (self, "%s item = get_global_id (0);", self->index_type);
  for (gint axis = self->kernel->n_root_axes - 1; axis >= 0; axis--)
    if (self->schedule->tiled_axes & VAST_AXIS (axis))
      print_tile_bounds (self, axis);
  if (self->schedule->split_axis != VAST_NO_AXIS)
    print_tile_bounds (self, self->schedule->split_axis);
  line (self, "if (item > 0)");
  line (self, "  return;");
  g_string_append_c (self->body, '\n');
}

/* Declares the buffers in @signature, and the origin of each access in the body. */
static void
print_origins (Printer *self, GArray *buffers, GString *signature)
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
          line (self, "const long at%u = %s;", i, offset);
          continue;
        }
      while (slot < buffers->len && g_array_index (buffers, gint, slot) != access->buffer)
        slot++;
      if (slot == buffers->len)
        {
          g_array_append_val (buffers, access->buffer);
          g_string_append_printf (signature, "%s *buffer%u,\n       ", type, slot);
        }
      line (self, "%s *const at%u = buffer%u + %s;", type, i, slot, offset);
    }
}

void
vast_source_init (VastSource *self, const VastKernel *kernel, const VastSchedule *schedule,
                  const VastTarget *target)
{
  g_autoptr (GPtrArray) accesses = vast_kernel_list_accesses (kernel);
  g_autoptr (VastTemplates) templates = vast_templates_new (schedule->width);
  g_autoptr (VastParameters) parameters = vast_parameters_new ();
  g_autoptr (GString) signature = g_string_new (NULL);
  g_autoptr (GString) body = g_string_new (NULL);
  Printer printer = {
    .kernel = kernel,
    .schedule = schedule,
    .accesses = accesses,
    .templates = templates,
    .parameters = parameters,
    .body = body,
    .depth = 1,
    .index_type = schedule->long_indices ? "long" : "int",
  };

  self->buffers = g_array_new (FALSE, FALSE, sizeof (gint));
  print_origins (&printer, self->buffers, signature);
  print_tile (&printer);
  print_actions (&printer);

  GString *text = g_string_new (vast_templates_get_definitions (templates));

  g_string_append_c (text, '\n');
  self->parameters = vast_parameters_finish (parameters, text);
  g_string_append_printf (
      text,
      "\n__kernel __attribute__ ((reqd_work_group_size (%d, 1, 1))) void\n" VAST_KERNEL_NAME
      " (%sconst Parameters p)\n{\n%s}\n",
      target->group_size, signature->str, body->str);
  self->text = g_string_free (text, FALSE);
}

void
vast_source_clear (VastSource *self)
{
  g_clear_pointer (&self->text, g_free);
  g_clear_pointer (&self->buffers, g_array_unref);
  g_clear_pointer (&self->parameters, g_bytes_unref);
}
