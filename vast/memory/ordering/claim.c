#include "vast/device/waiting-private.h"
#include "vast/memory/ordering/claim-private.h"

struct _VastClaim
{
  guint64 serial;
  VastQueue *queue;
  GHashTable *blocks; /* to whether they are written */
  gboolean has_foreign;
};

static GMutex lock;
static GCond released;
static GQueue claims; /* oldest first */
static guint64 n_made;
static gint n_pending; /* atomic; spares the lock when nothing is asynchronous */
static GPrivate adopted;

VastClaim *
vast_claim_new (VastQueue *queue, const VastUse *uses, guint n_uses)
{
  VastClaim *self = g_new0 (VastClaim, 1);

  self->queue = queue;
  self->blocks = g_hash_table_new (NULL, NULL);
  for (guint i = 0; i < n_uses; i++)
    if (uses[i].writes || !g_hash_table_contains (self->blocks, uses[i].block))
      g_hash_table_insert (self->blocks, uses[i].block, GINT_TO_POINTER (uses[i].writes));
  for (guint i = 0; i < n_uses; i++)
    self->has_foreign |= uses[i].block->is_foreign;

  g_mutex_lock (&lock);
  self->serial = n_made++;
  g_queue_push_tail (&claims, self);
  g_atomic_int_inc (&n_pending);
  g_mutex_unlock (&lock);
  return self;
}

void
vast_claim_adopt (VastClaim *self)
{
  g_private_set (&adopted, self);
}

void
vast_claim_release (VastClaim *self)
{
  g_private_set (&adopted, NULL);

  g_mutex_lock (&lock);
  g_queue_remove (&claims, self);
  g_atomic_int_add (&n_pending, -1);
  g_cond_broadcast (&released);
  g_mutex_unlock (&lock);

  g_hash_table_unref (self->blocks);
  g_free (self);
}

/* What a caller waits for: claims that conflict with its uses, or those on a queue or a device. */
typedef struct
{
  const VastUse *uses;
  guint n_uses;
  VastQueue *queue;
  VastDevice *device;
} Interest;

static gboolean
conflicts (const VastClaim *claim, VastUse use)
{
  gpointer block, written;
  GHashTableIter blocks;

  if (g_hash_table_lookup_extended (claim->blocks, use.block, NULL, &written)
      && (written != NULL || use.writes))
    return TRUE;
  g_hash_table_iter_init (&blocks, claim->blocks);
  while ((claim->has_foreign || use.block->is_foreign)
         && g_hash_table_iter_next (&blocks, &block, &written))
    if ((written != NULL || use.writes)
        && vast_ranges_overlap (vast_block_get_range (use.block), vast_block_get_range (block)))
      return TRUE;
  return FALSE;
}

static gboolean
matches (const VastClaim *claim, const Interest *interest)
{
  for (guint i = 0; i < interest->n_uses; i++)
    if (conflicts (claim, interest->uses[i]))
      return TRUE;
  return interest->queue != NULL ? claim->queue == interest->queue
                                 : claim->queue->device == interest->device;
}

static gboolean
is_claimed_before (guint64 serial, const Interest *interest)
{
  for (GList *link = claims.head; link != NULL; link = link->next)
    {
      const VastClaim *claim = link->data;

      if (claim->serial < serial && matches (claim, interest))
        return TRUE;
    }
  return FALSE;
}

static gboolean
wait_for (Interest interest, GError **error)
{
  if (g_atomic_int_get (&n_pending) == 0 || vast_process_is_forked ())
    return TRUE;

  g_mutex_lock (&lock);

  VastClaim *own = g_private_get (&adopted);
  guint64 serial = own != NULL ? own->serial : n_made;

  while (is_claimed_before (serial, &interest))
    {
      g_cond_wait_until (&released, &lock, g_get_monotonic_time () + VAST_WAIT_SLICE);
      g_mutex_unlock (&lock);
      if (!vast_wait_goes_on (error))
        return FALSE;
      g_mutex_lock (&lock);
    }
  g_mutex_unlock (&lock);
  return TRUE;
}

gboolean
vast_claims_wait (const VastUse *uses, guint n_uses, GError **error)
{
  return wait_for ((Interest){ .uses = uses, .n_uses = n_uses }, error);
}

gboolean
vast_claims_wait_for_queue (VastDevice *device, VastQueue *queue, GError **error)
{
  return wait_for ((Interest){ .queue = queue, .device = device }, error);
}
