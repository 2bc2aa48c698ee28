/* When fusion pays. Costs count additions, as in the table of primitives. Every term grows with the
 * size of the arrays, so a program fuses the same way at most sizes, and is not compiled again. */

#include "vast/compiler/fusion-private.h"

#define LOAD_COST 4
/* Writing an element to memory and fetching it back. */
#define STORE_COST 32
/* Fetching it once more, for a further kernel. */
#define PASS_COST 8
/* A value that takes more statements than this to recompute is stored. */
#define MAX_CONE 48
/* The borders of larger windows are so wide that a padded copy costs less than their gathers. */
#define MAX_PEELED_WINDOW 32
#define MAX_POSITION_STATEMENTS 256

/* The statements that are computed again with a given one. */
typedef struct
{
  const VastStorage *seen[MAX_CONE];
  gint n_seen;
  gdouble size;
  gboolean is_peeled; /* arithmetic on positions will be left only in the borders */
} Cone;

static gdouble estimate_statement (const VastFusion *self, const VastStatement *statement,
                                   Cone *cone);

/* Whether a storage follows from positions alone, by the primitives that peeling.c can see through. */
static gboolean
is_positional (const VastFusion *self, const VastStorage *storage, gint *budget)
{
  if (storage->kind == VAST_STORAGE_COUNTER || storage->kind == VAST_STORAGE_SCALAR)
    return storage->run_time == NULL && !vast_dtype_is_float (storage->dtype);
  if (storage->definition == VAST_NO_STATEMENT || vast_dtype_is_float (storage->dtype)
      || --*budget < 0)
    return FALSE;

  const VastStatement *statement = vast_trace_get_statement (self->trace, storage->definition);
  gboolean is_simple = statement->kind == VAST_STATEMENT_APPLY
                       && vast_primitive_get_info (statement->primitive)->cost <= 2;

  for (gint i = 0; is_simple && i < statement->n_operands; i++)
    is_simple = is_positional (self, statement->operands[i].storage, budget);
  return is_simple;
}

static gboolean
is_peeled_off (const VastFusion *self, const VastStorage *storage, const Cone *cone)
{
  gint budget = MAX_POSITION_STATEMENTS;

  return cone->is_peeled && is_positional (self, storage, &budget);
}

static gdouble
estimate_operand (const VastFusion *self, const VastStorage *storage, Cone *cone)
{
  if (storage->kind == VAST_STORAGE_SCALAR || storage->kind == VAST_STORAGE_COUNTER)
    return 0;
  for (gint i = 0; i < cone->n_seen; i++)
    if (cone->seen[i] == storage)
      return 0;
  if (cone->n_seen == MAX_CONE)
    return STORE_COST;
  cone->seen[cone->n_seen++] = storage;

  if (storage->definition == VAST_NO_STATEMENT || vast_fusion_must_store (self, storage))
    return LOAD_COST;

  const VastStatement *statement = vast_trace_get_statement (self->trace, storage->definition);

  /* A value that is broadcast is computed once, or outside the inner loop. */
  if (statement->kind == VAST_STATEMENT_REDUCE || (gdouble) storage->size < cone->size)
    return LOAD_COST;
  return estimate_statement (self, statement, cone);
}

static gdouble
estimate_statement (const VastFusion *self, const VastStatement *statement, Cone *cone)
{
  gboolean is_copy = statement->primitive == VAST_PRIMITIVE_CAST
                     && statement->operands[0].storage->dtype == statement->result.storage->dtype;
  gdouble cost = is_copy ? 0 : vast_primitive_get_info (statement->primitive)->cost;
  gint first = statement->primitive == VAST_PRIMITIVE_GATHER;

  if (is_peeled_off (self, statement->result.storage, cone))
    return 0;
  if (first > 0 && is_peeled_off (self, statement->operands[1].storage, cone))
    return LOAD_COST;
  for (gint i = first; i < statement->n_operands; i++)
    cost += estimate_operand (self, statement->operands[i].storage, cone);
  return cost;
}

/* A value is computed in the outermost loop that can hold it. */
static gdouble
count_evaluations (VastLoad load)
{
  const VastKernel *kernel = load.draft->kernel;
  gint home = vast_axis_set_last (vast_access_get_axes (vast_load_get_access (load), kernel));

  return (gdouble) vast_kernel_count (kernel, vast_kernel_get_path (kernel, home));
}

/* Whether a load is in the small window of a reduction: each reduced axis steps as some root axis does. */
static gboolean
is_in_window (VastLoad load)
{
  const VastKernel *kernel = load.draft->kernel;
  const VastAccess *access = vast_load_get_access (load);
  VastAxisSet reduced = vast_access_get_axes (access, kernel) & ~vast_kernel_get_root_axes (kernel);
  VastAxisSet sliding = 0;

  VAST_FOR_EACH_AXIS (axis, reduced)
    for (gint root = 0; root < kernel->n_root_axes; root++)
      sliding |= access->strides[root] == access->strides[axis] ? VAST_AXIS (axis) : 0;
  return reduced != 0 && sliding == reduced
         && vast_kernel_count (kernel, reduced) <= MAX_PEELED_WINDOW
         && vast_kernel_get_parallel_axes (kernel) == vast_kernel_get_root_axes (kernel);
}

gboolean
vast_fusion_prefers_inlining (const VastFusion *self, const VastStatement *statement,
                              const GArray *loads)
{
  Cone cone = { .size = (gdouble) statement->result.storage->size,
                .is_peeled = statement->result.storage->size >= VAST_SMALL_WORK };
  gdouble evaluations = 0, n_passes = 0;

  for (guint i = 0; i < loads->len; i++)
    {
      const VastLoad *load = &g_array_index (loads, VastLoad, i);

      cone.is_peeled = cone.is_peeled && is_in_window (*load);
      evaluations += count_evaluations (*load);
      n_passes += i == 0 || load[-1].draft != load->draft;
    }
  if (evaluations <= cone.size)
    return TRUE;
  if (statement->kind == VAST_STATEMENT_REDUCE)
    return FALSE;
  return (evaluations - cone.size) * estimate_statement (self, statement, &cone)
         <= (STORE_COST + PASS_COST * n_passes) * cone.size + LOAD_COST * evaluations;
}

gint64
vast_reduction_measure_column (const VastStatement *reduction)
{
  const VastLayout *layout = reduction->operands[0].layout;
  gint64 shortest = G_MAXINT64;
  gboolean is_reduced = TRUE;

  for (gint axis = 0; axis < layout->rank; axis++)
    if (layout->shape[axis] > 1 && layout->strides[axis] != 0
        && ABS (layout->strides[axis]) <= shortest)
      {
        shortest = ABS (layout->strides[axis]);
        is_reduced = axis >= reduction->result.layout->rank;
      }
  return is_reduced ? 0 : vast_layout_get_size (layout) / reduction->result.storage->size;
}

gboolean
vast_fusion_keeps_whole (const VastFusion *self, const VastStatement *reduction,
                         const VastDraft *draft, VastAxisSet depends)
{
  const VastKernel *kernel = draft->kernel;
  gint64 length =
      vast_layout_get_size (reduction->operands[0].layout) / reduction->result.storage->size;
  gint64 n_iterations = vast_kernel_count_iterations (kernel);
  gint64 n_own_iterations = vast_kernel_count (kernel, depends) * length;

  return vast_schedule_keeps_reduction_whole (
      self->target, MAX (n_iterations, n_own_iterations),
      vast_kernel_count (kernel, depends & vast_kernel_get_parallel_axes (kernel)),
      vast_reduction_measure_column (reduction));
}
