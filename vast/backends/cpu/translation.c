/* From the actions of a kernel to the steps of a program. */

#include "vast/backends/cpu/program-private.h"
#include "vast/kernel/actions-private.h"

#define MAX_LEVELS 4

/* The slots of an instruction. Only a reduction has more than one. */
typedef struct
{
  gint levels[MAX_LEVELS];
  gint tallies[MAX_LEVELS];
  gint n_levels;
  gint identity;
} Value;

typedef struct
{
  const VastKernel *kernel;
  const VastSchedule *schedule;
  const VastLoops *loops;
  GPtrArray *accesses;
  VastCpuProgram *program;
  Value *values;
  gint openings[VAST_MAX_AXES]; /* the step that opens each axis */
} Translator;

static const VastInstruction *
get_instruction (const Translator *self, guint index)
{
  return vast_kernel_get_instruction (self->kernel, index);
}

static VastCpuSlot *
get_slot (const Translator *self, gint slot)
{
  return &g_array_index (self->program->slots, VastCpuSlot, slot);
}

static VastCpuStep *
get_step (const Translator *self, guint index)
{
  return &g_array_index (self->program->steps, VastCpuStep, index);
}

static gint
find_vector_axis (const Translator *self, VastAxisSet axes)
{
  return vast_axis_set_last (axes & self->schedule->vector_axes);
}

static gint
add_slot (Translator *self, VastDType dtype, VastAxisSet depends)
{
  VastCpuSlot slot = { vast_dtype_get_size (dtype),
                       find_vector_axis (self, depends) != VAST_NO_AXIS, 1 };

  g_array_append_val (self->program->slots, slot);
  return (gint) self->program->slots->len - 1;
}

static gint
add_constant (Translator *self, VastScalar scalar)
{
  gint slot = add_slot (self, scalar.dtype, 0);
  gsize size = get_slot (self, slot)->item_size;
  guint8 *chunk = get_slot (self, slot)->constant = g_malloc (VAST_CHUNK * size);

  for (gsize lane = 0; lane < VAST_CHUNK; lane++)
    vast_scalar_write (scalar, chunk + lane * size);
  return slot;
}

/* Operands that are not given repeat the first. */
static VastCpuStep *
add_step (Translator *self, VastCpuStepKind kind, gint result, const gint *operands,
          gint n_operands)
{
  VastCpuStep step = { kind, result != VAST_NO_SLOT && get_slot (self, result)->varies, result };

  for (gint i = 0; i < VAST_MAX_ARITY; i++)
    step.operands[i] = n_operands == 0 ? VAST_NO_SLOT : operands[i < n_operands ? i : 0];
  for (gint i = 0; i < n_operands; i++)
    step.varying |= (guint) get_slot (self, operands[i])->varies << i;
  g_array_append_val (self->program->steps, step);
  return get_step (self, self->program->steps->len - 1);
}

static void
add_call (Translator *self, VastLoop loop, gint result, gint first, gint second)
{
  add_step (self, VAST_STEP_APPLY, result, (gint[]){ first, second },
            second != VAST_NO_SLOT ? 2 : 1)
      ->loop = loop;
}

/* Accesses */

static void
add_term (VastPath *path, gint axis, gint64 stride)
{
  path->terms[path->n_terms].axis = axis;
  path->terms[path->n_terms++].stride = stride;
}

static VastPath *
make_path (const Translator *self, const VastAccess *access)
{
  VastAxisSet axes = vast_access_get_axes (access, self->kernel);
  gint vector_axis = find_vector_axis (self, axes);
  VastPath *path =
      g_malloc0 (sizeof *path + (__builtin_popcountll (axes) + 1) * sizeof path->terms[0]);
  guint number = 0;

  g_ptr_array_find (self->accesses, access, &number);
  path->number = (gint) number;
  path->item_size = MAX (self->program->item_sizes[number], 1);
  path->lane_stride =
      vector_axis != VAST_NO_AXIS ? access->strides[vector_axis] * path->item_size : 0;
  path->panel_axis = VAST_NO_AXIS;
  VAST_FOR_EACH_AXIS (axis, axes)
    add_term (path, axis, access->strides[axis] * path->item_size);
  return path;
}

/* A panel pays if the next turns of its axis find it still there: the axis is the innermost of the load,
 * or only one block lies inside it. */
static void
choose_panel (const Translator *self, VastPath *path, VastAxisSet axes)
{
  gint axis = vast_axis_set_last (axes), vector_axis = find_vector_axis (self, axes);

  if (vector_axis == VAST_NO_AXIS || path->n_terms < 2)
    return;

  gint64 run = self->schedule->tiled_axes & VAST_AXIS (vector_axis)
                   ? self->schedule->tiles[vector_axis]
                   : self->kernel->axes[vector_axis].extent;
  gint term = path->n_terms - (axis == vector_axis ? 2 : 1);
  gint64 stride = path->terms[term].stride;

  if ((axis == vector_axis && run > VAST_BLOCK_LANES) || 2 * ABS (stride) > VAST_CACHE_LINE
      || ABS (stride) >= ABS (path->lane_stride))
    return;
  path->panel_axis = path->terms[term].axis;
  path->panel_stride = stride;
  path->panel_rows =
      MIN (VAST_CACHE_LINE / ABS (stride), self->kernel->axes[path->panel_axis].extent);
}

static gint
add_load (Translator *self, const VastInstruction *load)
{
  gboolean counts = load->access->buffer == VAST_NO_BUFFER;
  gint slot = add_slot (self, load->dtype, load->depends);
  VastPath *path = make_path (self, load->access);

  if (load->n_operands > 0)
    add_step (self, VAST_STEP_PICK, slot, self->values[load->operands[0]].levels, 1)->path = path;
  else
    add_step (self, counts ? VAST_STEP_COUNT : VAST_STEP_LOAD, slot, NULL, 0)->path = path;
  if (!counts && load->n_operands == 0)
    choose_panel (self, path, load->depends);
  get_slot (self, slot)->rows = MAX (path->panel_rows, 1);

  /* Memory that another library wrote may hold any byte for true. A load may also be only an address,
   * which an earlier store could overwrite. */
  gboolean needs_copy = load->dtype == VAST_DTYPE_BOOL;

  for (guint i = 1; i < self->kernel->stores->len; i++)
    needs_copy |= get_instruction (self, vast_kernel_get_store (self->kernel, i)->value) == load;
  if (!needs_copy)
    return slot;

  gint copy = add_slot (self, load->dtype, load->depends);

  add_call (self, self->loops->cast[load->dtype][load->dtype], copy, slot, VAST_NO_SLOT);
  return copy;
}

/* The step that computes the only value to be stored writes it straight to a dense array. */
static void
translate_store (Translator *self, guint index)
{
  const VastStore *store = vast_kernel_get_store (self->kernel, index);
  VastAxisSet root_axes = vast_kernel_get_root_axes (self->kernel);
  gboolean varies = find_vector_axis (self, root_axes) != VAST_NO_AXIS;
  gint slot = self->values[store->value].levels[0];
  VastPath *path = make_path (self, &store->access);
  guint n_steps = self->program->steps->len;
  VastCpuStep *step = n_steps > 0 ? get_step (self, n_steps - 1) : NULL;

  if (self->schedule->split_axis != VAST_NO_AXIS)
    add_term (path, VAST_PART_AXIS, vast_kernel_count (self->kernel, root_axes) * path->item_size);
  if (!(self->kernel->stores->len == 1 && step != NULL && step->kind == VAST_STEP_APPLY
        && step->result == slot && step->varies && path->lane_stride == path->item_size))
    step = add_step (self, VAST_STEP_STORE, VAST_NO_SLOT, &slot, 1);
  step->varies = varies;
  step->path = path;
}

/* Values */

static gint
add_application (Translator *self, const VastInstruction *instruction)
{
  gint slot = add_slot (self, instruction->dtype, instruction->depends);
  VastDType dtype =
      get_instruction (self, instruction->operands[instruction->n_operands - 1])->dtype;
  gint operands[VAST_MAX_ARITY];

  for (gint i = 0; i < instruction->n_operands; i++)
    operands[i] = self->values[instruction->operands[i]].levels[0];
  add_step (self, VAST_STEP_APPLY, slot, operands, instruction->n_operands)->loop =
      instruction->primitive == VAST_PRIMITIVE_CAST
          ? self->loops->cast[dtype][instruction->dtype]
          : self->loops->apply[instruction->primitive][dtype];
  return slot;
}

static gint
add_scalar (Translator *self, guint index)
{
  gint slot = add_slot (self, get_instruction (self, index)->dtype, 0);
  VastCpuStep *step = add_step (self, VAST_STEP_SCALAR, slot, NULL, 0);

  step->argument = (gint) self->accesses->len;
  for (guint i = 0; i < index; i++)
    step->argument += get_instruction (self, i)->kind == VAST_INSTRUCTION_SCALAR;
  return slot;
}

static void
translate_value (Translator *self, guint index)
{
  const VastInstruction *instruction = get_instruction (self, index);
  gint *slot = &self->values[index].levels[0];

  if (instruction->kind == VAST_INSTRUCTION_LOAD)
    *slot = add_load (self, instruction);
  else if (instruction->kind == VAST_INSTRUCTION_SCALAR)
    *slot = add_scalar (self, index);
  else
    *slot = add_application (self, instruction);
}

static void
open_loop (Translator *self, guint axis)
{
  VastCpuStep *step = add_step (self, VAST_STEP_OPEN, VAST_NO_SLOT, NULL, 0);

  step->axis = (gint) axis;
  step->varies = (self->schedule->vector_axes & VAST_AXIS (axis)) != 0;
  self->openings[axis] = (gint) self->program->steps->len - 1;
}

static void
close_loop (Translator *self, guint axis)
{
  VastCpuStep *step = add_step (self, VAST_STEP_CLOSE, VAST_NO_SLOT, NULL, 0);

  *step = *get_step (self, self->openings[axis]);
  step->kind = VAST_STEP_CLOSE;
  step->jump = self->openings[axis];
  get_step (self, step->jump)->jump = (gint) self->program->steps->len - 1;
}

/* A kept row */

static void
reserve_row (Translator *self, guint index)
{
  const VastInstruction *kept = get_instruction (self, index);
  gint64 extent = self->kernel->axes[vast_axis_set_last (kept->depends)].extent;

  self->program->scratch_size = vast_divide_up (extent, VAST_BLOCK_LANES) * VAST_BLOCK_LANES
                                * vast_dtype_get_size (kept->dtype);
}

static void
keep_in_row (Translator *self, guint index)
{
  add_step (self, VAST_STEP_KEEP, VAST_NO_SLOT, self->values[index].levels, 1)->axis =
      vast_axis_set_last (get_instruction (self, index)->depends);
}

static void
recall_from_row (Translator *self, guint index)
{
  const VastInstruction *kept = get_instruction (self, index);
  gint slot = self->values[index].levels[0] = add_slot (self, kept->dtype, kept->depends);

  add_step (self, VAST_STEP_RECALL, slot, NULL, 0)->axis = vast_axis_set_last (kept->depends);
}

/* Reductions */

static gint
count_levels (const Translator *self, const VastInstruction *reduction)
{
  gint64 n_terms = vast_kernel_count (self->kernel, reduction->over);
  gint n_levels = 1;

  if (reduction->primitive != VAST_PRIMITIVE_ADD || !vast_dtype_is_float (reduction->dtype))
    return 1;

  gint axis = find_vector_axis (self, reduction->over);

  if (axis != VAST_NO_AXIS && n_terms > 0)
    n_terms = vast_kernel_count (self->kernel, reduction->over & ~VAST_AXIS (axis))
              * vast_divide_up (self->kernel->axes[axis].extent, VAST_BLOCK_LANES);
  for (; n_terms > VAST_TERMS_PER_LEVEL && n_levels < MAX_LEVELS; n_terms /= VAST_TERMS_PER_LEVEL)
    n_levels++;
  return n_levels;
}

static void
clear_level (Translator *self, guint index, gint level)
{
  VastDType dtype = get_instruction (self, index)->dtype;
  const Value *value = &self->values[index];

  add_call (self, self->loops->cast[dtype][dtype], value->levels[level], value->identity,
            VAST_NO_SLOT);
  if (level + 1 < value->n_levels)
    add_step (self, VAST_STEP_RESET, value->tallies[level], NULL, 0);
}

static void
combine (Translator *self, guint index, gint level, gint term)
{
  const VastInstruction *reduction = get_instruction (self, index);
  gint slot = self->values[index].levels[level];

  add_call (self, self->loops->apply[reduction->primitive][reduction->dtype], slot, slot, term);
}

static void
start_reduction (Translator *self, guint index)
{
  const VastInstruction *reduction = get_instruction (self, index);
  Value *value = &self->values[index];

  value->identity =
      add_constant (self, vast_primitive_get_identity (reduction->primitive, reduction->dtype));
  value->n_levels = count_levels (self, reduction);
  for (gint level = 0; level < value->n_levels; level++)
    {
      value->levels[level] = add_slot (self, reduction->dtype, reduction->depends);
      if (level + 1 < value->n_levels)
        value->tallies[level] = add_slot (self, VAST_DTYPE_INT32, 0);
      clear_level (self, index, level);
    }
}

static void
accumulate (Translator *self, guint index)
{
  const VastInstruction *reduction = get_instruction (self, index);
  const Value *value = &self->values[index];
  gint term = self->values[reduction->operands[0]].levels[0];

  if (find_vector_axis (self, reduction->over) != VAST_NO_AXIS)
    add_step (self, VAST_STEP_CONDENSE, value->levels[0], (gint[]){ term, value->identity }, 2)
        ->loop = self->loops->condense[reduction->primitive][reduction->dtype];
  else
    combine (self, index, 0, term);

  guint first = self->program->steps->len;

  for (gint level = 0; level + 1 < value->n_levels; level++)
    {
      add_step (self, VAST_STEP_TALLY, value->tallies[level], NULL, 0);
      combine (self, index, level + 1, value->levels[level]);
      clear_level (self, index, level);
    }
  for (guint i = first; i < self->program->steps->len; i++)
    get_step (self, i)->jump = (gint) self->program->steps->len - 1;
}

static void
finish_reduction (Translator *self, guint index)
{
  const VastInstruction *reduction = get_instruction (self, index);
  const Value *value = &self->values[index];

  for (gint level = 1; level < value->n_levels; level++)
    combine (self, index, 0, value->levels[level]);
  if (find_vector_axis (self, reduction->over) != VAST_NO_AXIS)
    add_call (self, self->loops->fold[reduction->primitive][reduction->dtype], value->levels[0],
              value->levels[0], VAST_NO_SLOT);
}

/* The program */

static void
clear_step (gpointer step)
{
  g_free (((VastCpuStep *) step)->path);
}

static void
clear_slot (gpointer slot)
{
  g_free (((VastCpuSlot *) slot)->constant);
}

static void
clear_program (gpointer data)
{
  VastCpuProgram *self = data;

  g_array_unref (self->steps);
  g_array_unref (self->slots);
  g_array_unref (self->tilings);
  g_free (self->item_sizes);
}

void
vast_cpu_program_unref (VastCpuProgram *self)
{
  g_atomic_rc_box_release_full (self, clear_program);
}

/* Neighbouring work-items take neighbouring tiles of the same part. */
static void
describe_loops (VastCpuProgram *self, const VastKernel *kernel, const VastSchedule *schedule)
{
  self->n_axes = kernel->n_axes;
  self->split_axis = schedule->split_axis;
  self->n_items = schedule->n_items;
  for (gint axis = 0; axis < kernel->n_axes; axis++)
    self->extents[axis] = kernel->axes[axis].extent;
  for (gint axis = kernel->n_root_axes - 1; axis >= 0; axis--)
    if (schedule->tiled_axes & VAST_AXIS (axis))
      g_array_append_vals (self->tilings, &(VastTiling){ axis, schedule->tiles[axis] }, 1);
  if (self->split_axis != VAST_NO_AXIS)
    g_array_append_vals (self->tilings,
                         &(VastTiling){ self->split_axis, schedule->tiles[self->split_axis] }, 1);

  for (guint i = 0; i < kernel->instructions->len; i++)
    {
      const VastInstruction *instruction = vast_kernel_get_instruction (kernel, i);

      self->cost += 1 + vast_primitive_get_info (instruction->primitive)->cost;
      self->n_scalars += instruction->kind == VAST_INSTRUCTION_SCALAR;
    }
  self->cost *= (gdouble) vast_kernel_count_iterations (kernel);
}

/* A long block reads one array at a time, which leaves memory half idle if there are many and little to compute. */
static gboolean
waits_on_memory (const VastKernel *kernel, const GPtrArray *accesses)
{
  g_autoptr (GHashTable) buffers = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < accesses->len; i++)
    g_hash_table_add (buffers, GINT_TO_POINTER (((const VastAccess *) accesses->pdata[i])->buffer));
  return kernel->instructions->len <= 3 * g_hash_table_size (buffers)
         && g_hash_table_size (buffers) > 2;
}

static VastCpuProgram *
make_empty_program (const GPtrArray *accesses)
{
  VastCpuProgram *self = g_atomic_rc_box_new0 (VastCpuProgram);

  self->steps = g_array_new (FALSE, FALSE, sizeof (VastCpuStep));
  g_array_set_clear_func (self->steps, clear_step);
  self->slots = g_array_new (FALSE, FALSE, sizeof (VastCpuSlot));
  g_array_set_clear_func (self->slots, clear_slot);
  self->tilings = g_array_new (FALSE, FALSE, sizeof (VastTiling));
  self->n_accesses = accesses->len;
  self->item_sizes = g_new0 (gint64, accesses->len);
  for (guint i = 0; i < accesses->len; i++)
    {
      const VastAccess *access = accesses->pdata[i];

      if (access->buffer != VAST_NO_BUFFER)
        self->item_sizes[i] = (gint64) vast_dtype_get_size (access->dtype);
    }
  return self;
}

VastCpuProgram *
vast_cpu_program_new (const VastKernel *kernel, const VastSchedule *schedule,
                      const VastLoops *loops)
{
  static void (*const translators[]) (Translator *, guint) = {
    [VAST_ACTION_OPEN] = open_loop,          [VAST_ACTION_CLOSE] = close_loop,
    [VAST_ACTION_COMPUTE] = translate_value, [VAST_ACTION_START] = start_reduction,
    [VAST_ACTION_ACCUMULATE] = accumulate,   [VAST_ACTION_FINISH] = finish_reduction,
    [VAST_ACTION_RESERVE] = reserve_row,     [VAST_ACTION_KEEP] = keep_in_row,
    [VAST_ACTION_RECALL] = recall_from_row,  [VAST_ACTION_STORE] = translate_store,
  };
  g_autoptr (GPtrArray) accesses = vast_kernel_list_accesses (kernel);
  g_autoptr (GArray) actions = vast_kernel_list_actions (kernel, schedule->row_axes);
  g_autofree Value *values = g_new0 (Value, kernel->instructions->len);
  Translator translator = {
    kernel, schedule, loops, accesses, make_empty_program (accesses), values
  };
  gint64 longest_run = 1;

  describe_loops (translator.program, kernel, schedule);
  for (const VastAction *action = &g_array_index (actions, VastAction, 0);
       action < &g_array_index (actions, VastAction, actions->len); action++)
    translators[action->kind](&translator, action->index);
  VAST_FOR_EACH_AXIS (axis, schedule->vector_axes)
    longest_run = MAX (longest_run, kernel->axes[axis].extent);
  translator.program->prefetches = schedule->streams && waits_on_memory (kernel, accesses);
  vast_cpu_program_place_slots (translator.program, longest_run);
  return translator.program;
}

/* The first number of each procedure is a length, which gives a rough cost. */
VastCpuProgram *
vast_cpu_program_new_for_procedure (const VastProcedureCall *call, const GPtrArray *accesses,
                                    const VastLoops *loops)
{
  VastCpuProgram *self = make_empty_program (accesses);

  self->procedure = loops->procedures[call->procedure][call->dtype];
  memcpy (self->numbers, call->numbers, sizeof self->numbers);
  self->n_items = call->n_items;
  self->cost = (gdouble) call->n_items * (gdouble) call->numbers[0];
  return self;
}
