/* Memory that an application or another library works on by itself. */

#include "vast/core/error-private.h"
#include "vast/memory/handover-private.h"
#include "vast/memory/mem-ref-private.h"
#include "vast/memory/ordering/claim-private.h"
#include "vast/memory/ordering/submission-private.h"

gboolean
vast_mem_ref_lend (VastMemRef *self, VastQueue *queue, GError **error)
{
  VastBlock *block = self->block;
  VastDevice *device = block->device;
  VastWork handing_over = { .uses = &(VastUse){ block, TRUE }, .n_uses = 1 };

  if (queue->device != device)
    return vast_fail (error, VAST_ERROR_VALUE, "the queue is not one of %s", device->spec);
  if (!vast_claims_wait (handing_over.uses, 1, error))
    return FALSE;

  /* The block is pinned first, so that no pool can move it once the queue follows the block's work. */
  g_mutex_lock (&device->lock);
  gboolean is_free = !vast_block_conflicts_with_views (block, TRUE);
  gboolean follows = is_free && vast_block_follow_outside_work (block, error);

  if (follows)
    g_set_object (&block->outside_queue, queue);
  g_mutex_unlock (&device->lock);

  if (!is_free)
    return vast_fail (error, VAST_ERROR_STATE,
                      "the memory is mapped or shared with the host, which would not see other "
                      "work on it; drop each view of it, such as one from numpy.asarray");
  return follows && vast_submit (queue, &handing_over, NULL, error);
}
