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

/* The statements that are computed again with a given one. */
typedef struct
{
  const VastStorage *seen[MAX_CONE];
  gint n_seen;
  gdouble size;
} Cone;

static gdouble estimate_statement (const VastFusion *self, const VastStatement *statement,
                                   Cone *cone);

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

  for (gint i = statement->primitive == VAST_PRIMITIVE_GATHER; i < statement->n_operands; i++)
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

gboolean
vast_fusion_prefers_inlining (const VastFusion *self, const VastStatement *statement,
                              const GArray *loads)
{
  Cone cone = { .size = (gdouble) statement->result.storage->size };
  gdouble evaluations = 0, n_passes = 0;

  for (guint i = 0; i < loads->len; i++)
    {
      const VastLoad *load = &g_array_index (loads, VastLoad, i);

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
