/* Fusion moves reads later in the program, never writes. This says when a write is in the way. */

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
