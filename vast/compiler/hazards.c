/* Fusion moves reads later in the program, never writes. This file says when a write is in the way of a read,
 * and when it makes an earlier store needless. */

#include "vast/compiler/fusion-private.h"

/* Past this many writes, a read is assumed to meet one of them. */
#define MAX_WRITES_PASSED 64

/* Whether each turn of the loops reads only the element that it then writes. */
static gboolean
reads_in_place (const VastDraft *writer, const VastOperand *operand, const VastAccess *read)
{
  const VastAccess *write = &vast_kernel_get_store (writer->kernel, 0)->access;
  VastRegion from = vast_operand_get_region (operand);
  VastRegion to = vast_operand_get_region (&writer->root->result);

  return !read->is_indexed && read->dtype == write->dtype
         && from.origin + read->offset * from.item_size == to.origin + write->offset * to.item_size
         && memcmp (read->strides, write->strides, sizeof read->strides) == 0;
}

gboolean
vast_fusion_can_delay (const VastFusion *self, const VastStatement *statement,
                       const VastDraft *draft, const VastSubstitution *substitution)
{
  for (gint i = 0; i < statement->n_operands; i++)
    {
      const VastOperand *operand = &statement->operands[i];
      const GArray *writers = self->usages[operand->storage->group].writers;

      for (guint n_passed = 0; writers != NULL && n_passed < writers->len; n_passed++)
        {
          const VastWriter *write =
              &g_array_index (writers, VastWriter, writers->len - 1 - n_passed);
          const VastDraft *writer = write->draft;

          if (writer->root > draft->root)
            break;
          if (n_passed == MAX_WRITES_PASSED)
            return FALSE;
          if (writer == draft && statement->kind == VAST_STATEMENT_APPLY
              && reads_in_place (writer, operand, &substitution->operands[i]))
            continue;
          if (vast_regions_may_overlap (vast_operand_get_region (operand),
                                        vast_operand_get_region (write->target)))
            return FALSE;
        }
    }
  return TRUE;
}

static gboolean
is_used_until (const VastUsage *usage, const VastStatement *write)
{
  for (guint i = 0; usage->loads != NULL && i < usage->loads->len; i++)
    if (g_array_index (usage->loads, VastLoad, i).draft->root <= write)
      return TRUE;
  return usage->first_invocation != NULL && usage->first_invocation <= write;
}

/* On a GPU, the launches for the borders cost more than they save. */
const VastLayout *
vast_fusion_find_overwritten_box (const VastFusion *self, const VastStatement *definition,
                                  gint64 *starts)
{
  const VastUsage *usage = &self->usages[definition->result.storage->number];
  const VastLayout *whole = definition->result.layout;
  gint64 size = definition->result.storage->size;

  if (usage->writers == NULL || definition->kind != VAST_STATEMENT_APPLY || size < VAST_SMALL_WORK
      || self->target->is_grid)
    return NULL;

  const VastWriter *first = &g_array_index (usage->writers, VastWriter, usage->writers->len - 1);
  const VastLayout *box = first->target->layout;

  if (box->rank != whole->rank || vast_layout_get_size (box) < size - size / 8
      || is_used_until (usage, first->draft->root))
    return NULL;
  for (gint axis = 0; axis < whole->rank; axis++)
    {
      starts[axis] = box->offset / whole->strides[axis] % whole->shape[axis];
      if ((box->shape[axis] > 1 && box->strides[axis] != whole->strides[axis])
          || starts[axis] + box->shape[axis] > whole->shape[axis])
        return NULL;
    }
  return box;
}
