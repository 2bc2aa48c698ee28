#include "vast/memory/claim-private.h"

struct _VastClaim
{
  guint64 serial;
  GHashTable *blocks; /* to whether they are written */
};

static GMutex lock;
static GCond released;
static GQueue claims; /* oldest first */
static guint64 n_made;
static gint n_pending; /* atomic; spares the lock when nothing is asynchronous */
static GPrivate adopted;

VastClaim *
vast_claim_new (const VastUse *uses, guint n_uses)
{
  VastClaim *self = g_new (VastClaim, 1);

  self->blocks = g_hash_table_new (NULL, NULL);
  for (guint i = 0; i < n_uses; i++)
    if (uses[i].writes || !g_hash_table_contains (self->blocks, uses[i].block))
      g_hash_table_insert (self->blocks, uses[i].block, GINT_TO_POINTER (uses[i].writes));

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

static gboolean
conflicts (const VastClaim *claim, const VastUse *uses, guint n_uses)
{
  gpointer written;

  for (guint i = 0; i < n_uses; i++)
    if (g_hash_table_lookup_extended (claim->blocks, uses[i].block, NULL, &written)
        && (written != NULL || uses[i].writes))
      return TRUE;
  return FALSE;
}

static gboolean
is_claimed_before (guint64 serial, const VastUse *uses, guint n_uses)
{
  for (GList *link = claims.head; link != NULL; link = link->next)
    {
      const VastClaim *claim = link->data;

      if (claim->serial < serial && conflicts (claim, uses, n_uses))
        return TRUE;
    }
  return FALSE;
}

void
vast_claims_wait (const VastUse *uses, guint n_uses)
{
  if (g_atomic_int_get (&n_pending) == 0)
    return;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  VastClaim *own = g_private_get (&adopted);
  guint64 serial = own != NULL ? own->serial : n_made;

  while (is_claimed_before (serial, uses, n_uses))
    g_cond_wait (&released, &lock);
}
