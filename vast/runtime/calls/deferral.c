#include "vast/array/observer-private.h"
#include "vast/core/debug-private.h"
#include "vast/memory/allocation/budget-private.h"
#include "vast/runtime/calls/deferral-private.h"
#include "vast/runtime/calls/pending-private.h"

/* How much longer the lists of a fused function may be. */
#define FUSED_SCALE 4

/* A gradient computes what it needs of its function anew, so calls that stay pending to the end never run. */
#define TAPED_SCALE 64

typedef struct
{
  VastPending *list; /* the latest, which may have been flushed */
  GPtrArray *shared; /* MemRefs whose work is deferred although others can see it */
} Thread;

static _Thread_local guint fuse_depth;

/* Lists that ended threads have left. The lock of the claims guards them. */
static GSList *orphans;

/* Its calls cannot start here, since the process may be ending. */
static void
end_thread (gpointer data)
{
  g_autofree Thread *self = data;

  g_ptr_array_unref (self->shared);

  g_autoptr (GMutexLocker) locker = vast_claims_lock ();

  if (self->list != NULL)
    orphans = g_slist_prepend (orphans, self->list);
}

static Thread *
get_thread (void)
{
  static GPrivate current = G_PRIVATE_INIT (end_thread);
  Thread *self = g_private_get (&current);

  if (self == NULL)
    {
      self = g_new0 (Thread, 1);
      self->shared = g_ptr_array_new_with_free_func (g_object_unref);
      g_private_set (&current, self);
    }
  return self;
}

/* So that they do not keep their memory for ever. */
static void
flush_orphans (void)
{
  GMutexLocker *locker = vast_claims_lock ();
  GSList *lists = g_steal_pointer (&orphans);

  g_mutex_locker_free (locker);
  for (GSList *link = lists; link != NULL; link = link->next)
    vast_claim_flush (link->data);
  g_slist_free_full (lists, g_atomic_rc_box_release);
}

/* The remaining functions up to vast_defer () need the lock of the claims. */

static VastPending *
get_open_list (const Thread *self)
{
  return self->list != NULL && self->list->claim.is_open ? self->list : NULL;
}

/* Whether the host or another library can see the block without a call of Vast's. */
static gboolean
is_exposed (VastUse use)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&use.block->device->lock);

  return use.block->is_foreign || use.block->outside_queue != NULL
         || (use.writes ? use.block->n_views : use.block->n_writable_views) > 0;
}

static gboolean
is_shared_with_fuse (const Thread *self, const VastBlock *block)
{
  for (guint i = 0; i < self->shared->len; i++)
    if (VAST_MEM_REF (self->shared->pdata[i])->block == block)
      return TRUE;
  return FALSE;
}

typedef enum
{
  JOIN,
  RUN_ALONE,
  FLUSH_FIRST,
  WAIT_FIRST, /* for another claim on its arrays */
} Verdict;

static Verdict
judge_arrays (const Thread *self, const VastPrototype *prototype, VastArray *const *arrays,
              gboolean *depends)
{
  VastPending *list = get_open_list (self);
  const VastClaim *own = list != NULL ? &list->claim : NULL;
  Verdict verdict = JOIN;

  for (guint i = 0; i < prototype->n_arrays; i++)
    {
      if (prototype->arrays[i].kind != VAST_ARRAY_CONCRETE)
        continue;

      VastMemRef *memory = arrays[i]->mem_ref;
      VastUse use = { g_atomic_pointer_get (&memory->block), (gint) i == prototype->written };

      if (use.block == NULL ? own == NULL || g_atomic_pointer_get (&memory->promised_by) != own
                            : vast_claims_contest (own, use))
        verdict = WAIT_FIRST;
      else if (use.block != NULL && is_exposed (use) && !is_shared_with_fuse (self, use.block))
        return RUN_ALONE;
      else
        *depends |= use.block == NULL || (own != NULL && vast_claim_conflicts (own, use));
    }
  return verdict;
}

/* A call that may lack memory runs by itself, so that the error comes from that call. */
static gboolean
may_lack_memory (const VastPending *list, const VastPrototype *prototype)
{
  VastDevice *device = prototype->device;
  gsize needed = prototype->result_bytes;

  if (needed < VAST_SURE_TO_FIT && !vast_budget_has_limit (device))
    return FALSE;
  return needed > device->info.max_allocation
         || needed + (list != NULL ? vast_pending_measure_held (list) : 0)
                > vast_budget_get_room (device);
}

static Verdict
judge (const Thread *self, const VastPrototype *prototype, VastArray *const *arrays,
       VastQueue *queue, gboolean prefers_alone)
{
  VastPending *list = get_open_list (self);
  gboolean depends = FALSE;
  Verdict verdict = judge_arrays (self, prototype, arrays, &depends);

  if (verdict != JOIN)
    return verdict;
  if (prefers_alone && !depends)
    return RUN_ALONE;
  if (fuse_depth == 0 && may_lack_memory (list, prototype))
    return list != NULL ? FLUSH_FIRST : RUN_ALONE;
  /* After a fork, the calls for a driver can only fail, and do so when their results are read. */
  if (list != NULL && list->claim.queue != queue)
    return vast_device_is_forked (list->claim.queue->device) ? JOIN : FLUSH_FIRST;
  if (list != NULL
      && vast_pending_is_full (list, prototype,
                               fuse_depth == 0         ? 1
                               : vast_observer == NULL ? FUSED_SCALE
                                                       : TAPED_SCALE))
    return FLUSH_FIRST;
  return JOIN;
}

static void
join (Thread *self, VastPrototype *prototype, VastArray *const *arrays, VastQueue *queue,
      VastMemRef **results)
{
  if (get_open_list (self) == NULL || self->list->claim.queue != queue)
    {
      g_clear_pointer (&self->list, g_atomic_rc_box_release);
      self->list = vast_pending_new (queue, vast_pending_flush);
    }
  for (guint i = 0; i < prototype->n_results; i++)
    results[i] = vast_mem_ref_new_promise (prototype->device,
                                           vast_array_type_get_bytes (&prototype->results[i]));
  vast_pending_append (self->list, prototype, arrays, results);
}

static gboolean
wait_for_arrays (const VastPrototype *prototype, VastArray *const *arrays, GError **error)
{
  for (guint i = 0; i < prototype->n_arrays; i++)
    if (prototype->arrays[i].kind == VAST_ARRAY_CONCRETE
        && !(
            vast_mem_ref_check (arrays[i]->mem_ref, error)
            && vast_claims_wait (
                &(VastUse){ arrays[i]->mem_ref->block, (gint) i == prototype->written }, 1, error)))
      return FALSE;
  return TRUE;
}

static gboolean
may_be_claimed (const VastPrototype *prototype, VastArray *const *arrays)
{
  for (guint i = 0; i < prototype->n_arrays; i++)
    if (prototype->arrays[i].kind == VAST_ARRAY_CONCRETE)
      {
        VastBlock *block = g_atomic_pointer_get (&arrays[i]->mem_ref->block);

        if (block == NULL || vast_block_may_be_claimed (block))
          return TRUE;
      }
  return FALSE;
}

VastDeferralOutcome
vast_defer (VastPrototype *prototype, VastArray *const *arrays, VastQueue *queue, gboolean insists,
            VastMemRef **results, GError **error)
{
  gboolean prefers_alone = prototype->prefers_alone && !insists && fuse_depth == 0;

  /* The error of a check must come from its call. */
  if ((prefers_alone && !may_be_claimed (prototype, arrays)) || prototype->has_check
      || prototype->n_arrays > VAST_MAX_PENDING_ARRAYS || vast_debug_is_on (VAST_DEBUG_NO_DEFER)
      || vast_claims_are_starting ())
    return VAST_DEFERRAL_DECLINED;

  Thread *self = get_thread ();

  for (;;)
    {
      GMutexLocker *locker = vast_claims_lock ();
      Verdict verdict = judge (self, prototype, arrays, queue, prefers_alone);
      gboolean has_orphans = orphans != NULL;

      if (verdict == JOIN)
        join (self, prototype, arrays, queue, results);
      g_mutex_locker_free (locker);

      if (has_orphans)
        flush_orphans ();
      if (verdict == JOIN || verdict == RUN_ALONE)
        return verdict == JOIN ? VAST_DEFERRAL_DONE : VAST_DEFERRAL_DECLINED;
      if (!(verdict == FLUSH_FIRST ? vast_claims_flush_own (error)
                                   : wait_for_arrays (prototype, arrays, error)))
        return VAST_DEFERRAL_FAILED;
    }
}

gboolean
vast_deferral_is_forced (void)
{
  return fuse_depth > 0;
}

gint64
vast_deferral_get_epoch (void)
{
  Thread *self = get_thread ();
  g_autoptr (GMutexLocker) locker = vast_claims_lock ();
  const VastPending *list = get_open_list (self);

  return list != NULL ? list->id << 16 | list->n_writes : 0;
}

/**
 * vast_fuse_begin:
 * @shared: (array length=n_shared) (nullable): arrays that the caller will not touch by any other way
 * @n_shared: their number
 *
 * Makes this thread defer all the calls that it can, until [func@Vast.fuse_end]. Plain calls are deferred
 * too, unless they are tiny, or their results would not fit in memory, or they use memory that is mapped or
 * shared with another library. The last rule still holds for all memory but that of @shared.
 *
 * Pairs of these two functions may be nested.
 */
void
vast_fuse_begin (VastArray **shared, gsize n_shared)
{
  Thread *self = get_thread ();

  fuse_depth++;
  for (gsize i = 0; shared != NULL && i < n_shared; i++)
    {
      VastMemRef *memory = VAST_IS_ARRAY (shared[i]) ? shared[i]->mem_ref : NULL;
      VastBlock *block = memory != NULL ? g_atomic_pointer_get (&memory->block) : NULL;

      if (block != NULL && is_exposed ((VastUse){ block, TRUE })
          && !is_shared_with_fuse (self, block))
        g_ptr_array_add (self->shared, g_object_ref (memory));
    }
}

/**
 * vast_fuse_end:
 * @error: return location for an error
 *
 * Ends what [func@Vast.fuse_begin] began, and starts the pending calls unless that was nested. It does
 * so also if @error is already set. Results that nobody holds by now are never stored.
 *
 * Returns: whether the calls could be started, and @error was not set
 */
gboolean
vast_fuse_end (GError **error)
{
  Thread *self = get_thread ();
  gboolean had_failed = vast_error_is_set (error);

  if (fuse_depth == 0)
    return vast_fail (had_failed ? NULL : error, VAST_ERROR_STATE,
                      "fuse_end: this thread has not called fuse_begin");
  if (--fuse_depth > 0)
    return !had_failed;

  gboolean succeeded = vast_claims_flush_own (had_failed ? NULL : error);

  g_ptr_array_set_size (self->shared, 0);
  return succeeded && !had_failed;
}
