#include "vast/compiler/draft-private.h"
#include "vast/kernel/printer-private.h"

/* A compiler's time grows faster than the kernel does. */
#define MAX_INSTRUCTIONS 512
#define MAX_COST 4000

#define NO_SOURCE (-1)

/* Lists the axes that need a loop, from the longest stride to the shortest. */
static gint
order_axes (const VastLayout *layout, gint *order)
{
  gint n_axes = 0;

  for (gint axis = 0; axis < layout->rank; axis++)
    if (layout->shape[axis] > 1)
      {
        gint place = n_axes++;

        for (; place > 0 && ABS (layout->strides[order[place - 1]]) < ABS (layout->strides[axis]);
             place--)
          order[place] = order[place - 1];
        order[place] = axis;
      }
  return n_axes;
}

VastDraft *
vast_draft_new (const VastStatement *root, const VastLayout *loops)
{
  VastDraft *self = g_new0 (VastDraft, 1);
  gint order[VAST_MAX_RANK];

  self->root = root;
  self->loops = loops;
  self->sources = g_array_sized_new (FALSE, FALSE, sizeof (gint), 32);
  if (root->kind == VAST_STATEMENT_INVOKE)
    return self;

  self->kernel = vast_kernel_new ();
  self->kernel->n_root_axes = order_axes (loops, order);
  for (gint axis = 0; axis < self->kernel->n_root_axes; axis++)
    vast_kernel_add_axis (self->kernel, loops->shape[order[axis]], axis - 1);
  /* The spare axis is for the parts of a split reduction. */
  self->size.parameter_bytes = (gint64) VAST_AXIS_PARAMETER_BYTES * (self->kernel->n_axes + 1);
  self->size.n_axes = self->kernel->n_axes;
  return self;
}

void
vast_draft_free (VastDraft *self)
{
  g_clear_pointer (&self->kernel, vast_kernel_free);
  g_array_unref (self->sources);
  g_free (self);
}

VastAccess
vast_draft_get_root_access (const VastDraft *self, const VastOperand *operand)
{
  VastAccess access = {
    operand->storage->number, operand->storage->dtype, operand->layout->offset, { 0 }
  };
  gint order[VAST_MAX_RANK];
  gint n_axes = order_axes (self->loops, order);

  for (gint axis = 0; axis < n_axes; axis++)
    access.strides[axis] = operand->layout->strides[order[axis]];
  return access;
}

gboolean
vast_draft_find_dense_access (const VastDraft *self, const VastOperand *temporary,
                              VastAccess *access)
{
  const VastLayout *layout = temporary->layout;
  gint loop = 0;

  *access =
      (VastAccess){ .buffer = temporary->storage->number, .dtype = temporary->storage->dtype };
  for (gint axis = 0; axis < layout->rank; axis++)
    if (layout->shape[axis] > 1)
      {
        if (loop == self->kernel->n_root_axes
            || self->kernel->axes[loop].extent != layout->shape[axis])
          return FALSE;
        access->strides[loop++] = layout->strides[axis];
      }
  return loop == self->kernel->n_root_axes;
}

static gint64
measure_access (const VastDraft *self, const VastAccess *access, gint n_further_axes)
{
  /* Peeling may give a gather a stride along each axis. */
  VastAxisSet axes = vast_access_get_axes (access, self->kernel)
                     | (access->is_indexed ? vast_kernel_get_root_axes (self->kernel) : 0);

  return VAST_ACCESS_PARAMETER_BYTES (__builtin_popcountll (axes) + n_further_axes);
}

static gint64
measure_load (const VastDraft *self, const VastStorage *storage, const VastAccess *access,
              gint n_further_axes)
{
  if (storage->kind == VAST_STORAGE_SCALAR)
    return (gint64) vast_dtype_get_size (storage->dtype);
  return measure_access (self, access, n_further_axes);
}

gint
vast_draft_load (VastDraft *self, const VastStorage *storage, const VastAccess *access,
                 gboolean *is_new)
{
  *is_new = FALSE;
  for (guint i = 0; i < self->sources->len; i++)
    if (g_array_index (self->sources, gint, i) == storage->number
        && (storage->kind == VAST_STORAGE_SCALAR
            || vast_access_equal (vast_kernel_get_instruction (self->kernel, i)->access, access)))
      return (gint) i;

  *is_new = TRUE;
  g_array_append_val (self->sources, storage->number);
  self->size.n_instructions++;
  self->size.parameter_bytes += measure_load (self, storage, access, 0);
  if (storage->kind != VAST_STORAGE_SCALAR)
    return vast_kernel_add_load (self->kernel, access);
  return vast_kernel_add_instruction (
      self->kernel,
      (VastInstruction){ .kind = VAST_INSTRUCTION_SCALAR,
                         .dtype = storage->dtype,
                         .scalar = storage->scalar,
                         .argument = storage->run_time != NULL ? storage->run_time->argument
                                                               : VAST_NO_ARGUMENT });
}

void
vast_draft_store (VastDraft *self, const VastAccess *access, gint value)
{
  self->size.parameter_bytes += measure_access (self, access, 0);
  vast_kernel_add_store (self->kernel, access, value);
}

VastAxisSet
vast_draft_find_reduced_axes (const VastDraft *self, const VastStatement *reduction, gint parent)
{
  const VastKernel *kernel = self->kernel;
  const gint64 *extents = reduction->operands[0].layout->shape + reduction->result.layout->rank;
  gint n_axes = vast_statement_count_reduced_axes (reduction);

  for (guint i = 0; i < kernel->instructions->len; i++)
    {
      VastAxisSet over = vast_kernel_get_instruction (kernel, i)->over;
      gint first = vast_axis_set_next (over, 0);
      gboolean same = __builtin_popcountll (over) == n_axes && kernel->axes[first].parent == parent;

      for (gint k = 0; same && k < n_axes; k++)
        same = kernel->axes[first + k].extent == extents[k];
      if (same)
        return over;
    }
  return 0;
}

/* Gives a reduction its loops, and its operands the strides along them. */
static VastAxisSet
open_reduction (VastDraft *self, const VastStatement *reduction, gint parent, VastAccess *operands)
{
  const VastLayout *layout = reduction->operands[0].layout;
  VastAxisSet over = vast_draft_find_reduced_axes (self, reduction, parent);
  gint axis = reduction->result.layout->rank;

  for (gint added = over != 0 ? layout->rank : axis; added < layout->rank; added++)
    {
      parent = vast_kernel_add_axis (self->kernel, layout->shape[added], parent);
      over |= VAST_AXIS (parent);
      self->size.n_axes++;
      self->size.parameter_bytes += VAST_AXIS_PARAMETER_BYTES;
    }
  VAST_FOR_EACH_AXIS (loop, over)
    {
      for (gint i = 0; i < reduction->n_operands; i++)
        operands[i].strides[loop] = reduction->operands[i].layout->strides[axis];
      axis++;
    }
  return over;
}

/* The placeholder stays a load, of the gather's source, and its only operand is the offset. */
static void
open_gather (VastLoad load, const VastStatement *gather, const VastAccess *source,
             VastInstruction *instruction, GArray *created)
{
  instruction->kind = VAST_INSTRUCTION_LOAD;
  instruction->n_operands = 1;
  instruction->access = g_memdup2 (source, sizeof *source);
  load.draft->size.parameter_bytes += measure_access (load.draft, source, 0);
  if (gather->operands[0].storage->kind == VAST_STORAGE_TEMPORARY)
    g_array_append_val (created, load);
}

/* A split kernel stores the values that go with positions too. */
static gint
count_further_stores (const VastStatement *statement)
{
  return statement->kind == VAST_STATEMENT_REDUCE ? statement->n_operands - 1 : 0;
}

void
vast_draft_inline (VastLoad load, const VastStatement *statement, VastSubstitution *substitution,
                   GArray *created)
{
  VastDraft *self = load.draft;
  g_autofree VastAccess *use = vast_kernel_get_instruction (self->kernel, load.instruction)->access;
  VastInstruction instruction = {
    .kind = VAST_INSTRUCTION_APPLY,
    .dtype = use->dtype,
    .primitive = statement->primitive,
    .reducer = statement->reducer,
    .n_operands = statement->n_operands,
  };

  g_array_index (self->sources, gint, load.instruction) = NO_SOURCE;
  self->size.parameter_bytes +=
      (count_further_stores (statement) - 1) * measure_access (self, use, 0);
  self->size.cost += vast_primitive_get_info (statement->primitive)->cost;
  if (statement->kind == VAST_STATEMENT_REDUCE)
    {
      instruction.kind = VAST_INSTRUCTION_REDUCE;
      instruction.depends = vast_access_get_axes (use, self->kernel);
      instruction.over = open_reduction (self, statement, vast_axis_set_last (instruction.depends),
                                         substitution->operands);
    }

  gint first = statement->primitive == VAST_PRIMITIVE_GATHER;

  if (first > 0)
    open_gather (load, statement, &substitution->operands[0], &instruction, created);
  for (gint i = first; i < statement->n_operands; i++)
    {
      const VastStorage *storage = statement->operands[i].storage;
      gboolean is_new;

      instruction.operands[i - first] =
          vast_draft_load (self, storage, &substitution->operands[i], &is_new);
      if (is_new && storage->kind == VAST_STORAGE_TEMPORARY)
        g_array_append_vals (created, &(VastLoad){ self, instruction.operands[i - first] }, 1);
    }
  *vast_kernel_get_instruction (self->kernel, load.instruction) = instruction;
}

gboolean
vast_draft_reserve (VastDraft *self, const VastStatement *statement, const VastAccess *use,
                    const VastSubstitution *substitution, gboolean stores, const VastTarget *target)
{
  VastKernelSize *more = &self->reserved;
  gint n_axes = vast_statement_count_reduced_axes (statement);

  more->n_axes += n_axes;
  more->n_instructions += statement->n_operands;
  more->cost += vast_primitive_get_info (statement->primitive)->cost;
  more->parameter_bytes +=
      (gint64) VAST_AXIS_PARAMETER_BYTES * n_axes
      + (count_further_stores (statement) + (stores ? 1 : -1)) * measure_access (self, use, 0);
  for (gint i = 0; i < statement->n_operands; i++)
    more->parameter_bytes +=
        measure_load (self, statement->operands[i].storage, &substitution->operands[i], n_axes);

  return self->size.n_axes + more->n_axes < VAST_MAX_AXES
         && self->size.n_instructions + more->n_instructions <= MAX_INSTRUCTIONS
         && self->size.cost + more->cost <= MAX_COST
         && self->size.parameter_bytes + more->parameter_bytes <= (gint64) target->max_parameters;
}
