#include "vast/device/waiting-private.h"
#include "vast/memory/ordering/claim-private.h"

#include <pthread.h>

static GMutex lock;
static GCond changed;
static GQueue claims; /* oldest first */
static guint n_waiting;
static guint64 n_made;
static _Thread_local VastClaim *adopted;

/* Atomic counts, which spare the lock. */
static gint n_claims;
static gint n_with_foreign;

static void
lock_claims (void)
{
  g_mutex_lock (&lock);
}

static void
unlock_claims (void)
{
  g_mutex_unlock (&lock);
}

/* A forked child inherits the pending calls, so they must not be in the middle of a change. */
static void __attribute__ ((constructor)) watch_forks (void)
{
  pthread_atfork (lock_claims, unlock_claims, unlock_claims);
}

GMutexLocker *
vast_claims_lock (void)
{
  return g_mutex_locker_new (&lock);
}

/* The work of an asynchronous call comes before the claims that were made after that call. */
static guint64
get_own_serial (void)
{
  return adopted != NULL ? adopted->serial : n_made;
}

static void
enter (VastClaim *self, VastQueue *queue, guint64 serial)
{
  *self = (VastClaim){
    .link.data = self, .serial = serial, .queue = queue, .blocks = g_hash_table_new (NULL, NULL)
  };
  n_made++;
  g_queue_push_tail_link (&claims, &self->link);
  g_atomic_int_inc (&n_claims);
}

void
vast_claim_add (VastClaim *self, VastUse use)
{
  if (!use.writes && g_hash_table_contains (self->blocks, use.block))
    return;
  if (g_hash_table_insert (self->blocks, use.block, GINT_TO_POINTER (use.writes)))
    g_atomic_int_inc (&use.block->n_claims);
  if (use.block->is_foreign && !self->has_foreign)
    g_atomic_int_inc (&n_with_foreign);
  self->has_foreign |= use.block->is_foreign;
}

void
vast_claim_init (VastClaim *self, VastQueue *queue, const VastUse *uses, guint n_uses)
{
  g_autoptr (GMutexLocker) locker = vast_claims_lock ();

  enter (self, queue, n_made);
  for (guint i = 0; i < n_uses; i++)
    vast_claim_add (self, uses[i]);
}

void
vast_claim_init_deferred (VastClaim *self, VastQueue *queue, VastStartFunc start)
{
  enter (self, queue, get_own_serial ());
  self->start = start;
  self->owner = g_thread_self ();
  self->is_open = TRUE;
}

void
vast_claim_adopt (VastClaim *self)
{
  adopted = self;
}

void
vast_claim_release (VastClaim *self)
{
  g_autoptr (GMutexLocker) locker = vast_claims_lock ();
  GHashTableIter blocks;
  VastBlock *block;

  g_hash_table_iter_init (&blocks, self->blocks);
  while (g_hash_table_iter_next (&blocks, (gpointer *) &block, NULL))
    g_atomic_int_add (&block->n_claims, -1);
  g_clear_pointer (&self->blocks, g_hash_table_unref);
  g_atomic_int_add (&n_with_foreign, -self->has_foreign);
  g_atomic_int_add (&n_claims, -1);
  g_queue_unlink (&claims, &self->link);
  if (n_waiting > 0)
    g_cond_broadcast (&changed);
}

void
vast_claim_postpone (VastClaim *self)
{
  g_autoptr (GMutexLocker) locker = vast_claims_lock ();

  self->runner = NULL;
  if (n_waiting > 0)
    g_cond_broadcast (&changed);
}

gboolean
vast_block_may_be_claimed (VastBlock *block)
{
  return g_atomic_int_get (&block->n_claims) > 0
         || g_atomic_int_get (block->is_foreign ? &n_claims : &n_with_foreign) > 0;
}

gboolean
vast_claim_conflicts (const VastClaim *self, VastUse use)
{
  gpointer block, written;
  GHashTableIter blocks;

  if (g_hash_table_lookup_extended (self->blocks, use.block, NULL, &written)
      && (written != NULL || use.writes))
    return TRUE;
  if (!self->has_foreign && !use.block->is_foreign)
    return FALSE;
  g_hash_table_iter_init (&blocks, self->blocks);
  while (g_hash_table_iter_next (&blocks, &block, &written))
    if ((written != NULL || use.writes)
        && vast_ranges_overlap (vast_block_get_range (use.block), vast_block_get_range (block)))
      return TRUE;
  return FALSE;
}

/* The claims that a caller waits for: those that any of the first five fields describes. */
typedef struct
{
  const VastUse *uses;
  VastQueue *queue;
  VastDevice *device;
  VastClaim *const *pointer;
  GThread *owner;

  guint n_uses;
  gboolean only_starts; /* it waits for no other thread */
  const VastClaim *exception;
  GSList *tried; /* claims that it has started once */
} Interest;

static gboolean
matches (const VastClaim *claim, const Interest *interest)
{
  for (guint i = 0; i < interest->n_uses; i++)
    if (vast_claim_conflicts (claim, interest->uses[i]))
      return TRUE;
  if (interest->pointer != NULL)
    return claim == g_atomic_pointer_get ((VastClaim **) interest->pointer);
  if (interest->owner != NULL)
    return claim->owner == interest->owner && !vast_device_is_forked (claim->queue->device);
  return interest->queue != NULL ? claim->queue == interest->queue
                                 : claim->queue != NULL && claim->queue->device == interest->device;
}

static gboolean
can_start (const VastClaim *claim)
{
  return claim->start != NULL && claim->runner == NULL;
}

/* After a fork, the threads that would have ended a claim are gone. */
static gboolean
can_wait_for (const VastClaim *claim, guint64 serial)
{
  return !vast_process_is_forked ()
         && (claim->start != NULL ? claim->runner != g_thread_self () : claim->serial < serial);
}

static VastClaim *
find (const Interest *interest, guint64 serial)
{
  for (GList *link = claims.head; link != NULL; link = link->next)
    {
      VastClaim *claim = link->data;

      if (claim != interest->exception
          && (can_start (claim) || (!interest->only_starts && can_wait_for (claim, serial)))
          && matches (claim, interest) && g_slist_find (interest->tried, claim) == NULL)
        return claim;
    }
  return NULL;
}

gboolean
vast_claims_contest (const VastClaim *self, VastUse use)
{
  return vast_block_may_be_claimed (use.block)
         && find (&(Interest){ .uses = &use, .n_uses = 1, .exception = self }, get_own_serial ())
                != NULL;
}

/* Cancelling the caller's work must not cancel the calls that it merely starts. */
static gboolean
start_uncancellable (VastClaim *claim, GError **error)
{
  GCancellable *cancellable = g_cancellable_get_current ();

  if (cancellable == NULL)
    return claim->start (claim, error);
  g_cancellable_pop_current (cancellable);

  gboolean succeeded = start_uncancellable (claim, error);

  g_cancellable_push_current (cancellable);
  return succeeded;
}

/* Gives up the lock. */
static gboolean
start (VastClaim *claim, GError **error)
{
  VastClaim *previous = adopted;
  /* The claim may be gone before its start returns. */
  VastClaim place = { .serial = claim->serial, .start = claim->start };

  claim->runner = g_thread_self ();
  claim->is_open = FALSE;
  unlock_claims ();
  vast_claim_adopt (&place);

  gboolean succeeded = start_uncancellable (claim, error);

  vast_claim_adopt (previous);
  return succeeded;
}

gboolean
vast_claims_are_starting (void)
{
  return adopted != NULL && adopted->start != NULL;
}

/* Gives up the lock. */
static gboolean
wait_a_while (GError **error)
{
  n_waiting++;
  g_cond_wait_until (&changed, &lock, g_get_monotonic_time () + VAST_WAIT_SLICE);
  n_waiting--;
  unlock_claims ();
  return vast_wait_goes_on (error);
}

static gboolean
wait_for (Interest interest, GError **error)
{
  gboolean succeeded = TRUE;
  VastClaim *claim;

  if (g_atomic_int_get (&n_claims) == 0 || (interest.only_starts && vast_claims_are_starting ()))
    return TRUE;
  lock_claims ();

  guint64 serial = get_own_serial ();

  /* A flush without an error goes on after a failure, whose claim then stays. */
  while ((succeeded || (interest.only_starts && error == NULL))
         && (claim = find (&interest, serial)) != NULL)
    {
      if (interest.only_starts)
        interest.tried = g_slist_prepend (interest.tried, claim);
      succeeded = can_start (claim) ? start (claim, error) : wait_a_while (error);
      lock_claims ();
    }
  unlock_claims ();
  g_slist_free (interest.tried);
  return succeeded;
}

gboolean
vast_claims_wait (const VastUse *uses, guint n_uses, GError **error)
{
  for (guint i = 0; i < n_uses; i++)
    if (vast_block_may_be_claimed (uses[i].block))
      return wait_for ((Interest){ .uses = uses + i, .n_uses = n_uses - i }, error);
  return TRUE;
}

gboolean
vast_claims_wait_for_queue (VastDevice *device, VastQueue *queue, GError **error)
{
  return wait_for ((Interest){ .queue = queue, .device = device }, error);
}

gboolean
vast_claims_wait_for (VastClaim *const *pointer, GError **error)
{
  return wait_for ((Interest){ .pointer = pointer }, error);
}

gboolean
vast_claims_flush (VastDevice *device, VastQueue *queue, GError **error)
{
  return wait_for ((Interest){ .queue = queue, .device = device, .only_starts = TRUE }, error);
}

gboolean
vast_claims_flush_own (GError **error)
{
  return wait_for ((Interest){ .owner = g_thread_self (), .only_starts = TRUE }, error);
}

void
vast_claim_flush (VastClaim *self)
{
  wait_for ((Interest){ .pointer = &self, .only_starts = TRUE }, NULL);
}
