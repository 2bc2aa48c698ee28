/* Fusion through views: an address in a dense temporary is taken apart into the indices of the
 * statement that defines it, and those are put into the addresses of its operands. */

#include "vast/compiler/draft-private.h"

/* Adjacent axes of a result along which every operand is evenly spaced, so that they act as one. */
typedef struct
{
  gint64 extent;
  gint64 stride;
  gint64 operand_strides[VAST_MAX_ARITY];
} Run;

static gboolean
continues (const Run *run, const VastStatement *statement, gint axis)
{
  for (gint i = 0; i < statement->n_operands; i++)
    if (statement->operands[i].layout->strides[axis] != run->operand_strides[i] * run->extent)
      return FALSE;
  return TRUE;
}

/* Lists the runs from the innermost to the outermost. */
static gint
find_runs (const VastStatement *statement, Run *runs)
{
  const VastLayout *layout = statement->result.layout;
  gint n_runs = 0;

  for (gint axis = layout->rank - 1; axis >= 0; axis--)
    {
      if (layout->shape[axis] == 1)
        continue;
      if (n_runs > 0 && continues (&runs[n_runs - 1], statement, axis))
        {
          runs[n_runs - 1].extent *= layout->shape[axis];
          continue;
        }
      runs[n_runs] = (Run){ .extent = layout->shape[axis], .stride = layout->strides[axis] };
      for (gint i = 0; i < statement->n_operands; i++)
        runs[n_runs].operand_strides[i] = statement->operands[i].layout->strides[axis];
      n_runs++;
    }
  return n_runs;
}

/* Moves the index along @run out of @rest and into the operands. FALSE if it leaves the run. */
static gboolean
take_index (const Run *run, gint n_operands, const VastKernel *kernel, VastAccess *rest,
            VastSubstitution *result)
{
  gint64 first = rest->offset / run->stride;
  gint64 lowest = first, highest = first;

  rest->offset %= run->stride;
  for (gint i = 0; i < n_operands; i++)
    result->operands[i].offset += first * run->operand_strides[i];

  for (gint loop = 0; loop < kernel->n_axes; loop++)
    {
      gint64 step = rest->strides[loop] / run->stride;

      rest->strides[loop] %= run->stride;
      *(step < 0 ? &lowest : &highest) += step * (kernel->axes[loop].extent - 1);
      for (gint i = 0; i < n_operands; i++)
        result->operands[i].strides[loop] += step * run->operand_strides[i];
    }
  return lowest >= 0 && highest < run->extent;
}

gboolean
vast_substitute (const VastStatement *statement, const VastKernel *kernel, const VastAccess *use,
                 VastSubstitution *result)
{
  VastAccess rest = *use;
  Run runs[VAST_MAX_RANK];

  memset (result, 0, statement->n_operands * sizeof *result->operands);
  for (gint i = 0; i < statement->n_operands; i++)
    {
      const VastStorage *storage = statement->operands[i].storage;

      result->operands[i].buffer =
          storage->kind == VAST_STORAGE_COUNTER ? VAST_NO_BUFFER : storage->number;
      result->operands[i].dtype = storage->dtype;
      result->operands[i].offset = statement->operands[i].layout->offset;
      result->operands[i].is_indexed = statement->primitive == VAST_PRIMITIVE_GATHER && i == 0;
    }
  for (gint run = find_runs (statement, runs) - 1; run >= 0; run--)
    if (!take_index (&runs[run], statement->n_operands, kernel, &rest, result))
      return FALSE;
  return TRUE;
}
