/* Work that has its place in the order, but has not been enqueued yet.
 *
 * The claim of an asynchronous call lasts until a worker has enqueued it, and whoever needs its memory
 * waits. A deferred claim belongs to pending calls. Nobody works on those until someone needs their
 * memory, and that thread then starts them. A deferred claim never conflicts with an earlier claim. */

#pragma once

#include "vast/memory/block-private.h"

typedef struct _VastClaim VastClaim;

/* Enqueues deferred work, and then calls vast_claim_release () or vast_claim_postpone (). */
typedef gboolean (*VastStartFunc) (VastClaim *claim, GError **error);

/* The lock of the claims guards all of it. */
struct _VastClaim
{
  GList link;
  guint64 serial;
  VastQueue *queue;   /* NULL if it only keeps others off its memory */
  GHashTable *blocks; /* to whether they are written */
  gboolean has_foreign;

  /* Of a deferred claim. */
  VastStartFunc start;
  GThread *owner;   /* which made the calls */
  GThread *runner;  /* which has started them, or NULL */
  gboolean is_open; /* nobody has tried to start them, so more may join */
};

/* The caller keeps the queue and the blocks alive until it releases the claim. */
void vast_claim_init (VastClaim *self, VastQueue *queue, const VastUse *uses, guint n_uses);
void vast_claim_release (VastClaim *self);

/* Makes the calling thread the one that does the work of an asynchronous call. NULL ends that. */
void vast_claim_adopt (VastClaim *self);

/* Leaves started work for the next thread that needs it. */
void vast_claim_postpone (VastClaim *self);

/* The functions from here to vast_claims_contest () need this lock. */
GMutexLocker *vast_claims_lock (void);
void vast_claim_init_deferred (VastClaim *self, VastQueue *queue, VastStartFunc start);
void vast_claim_add (VastClaim *self, VastUse use);

/* Whether a use conflicts with @self, and whether it must wait for a claim other than @self. */
gboolean vast_claim_conflicts (const VastClaim *self, VastUse use);
gboolean vast_claims_contest (const VastClaim *self, VastUse use);

/* FALSE only if no claim can conflict with a use of @block. It needs no lock. */
gboolean vast_block_may_be_claimed (VastBlock *block);

/* Each of these starts the deferred claims that it concerns, and waits for the others. */
gboolean vast_claims_wait (const VastUse *uses, guint n_uses, GError **error);

/* For the claims on @queue, or on any queue of @device if that is NULL. */
gboolean vast_claims_wait_for_queue (VastDevice *device, VastQueue *queue, GError **error);

/* For the claim that @pointer holds. The pointer is atomic. */
gboolean vast_claims_wait_for (VastClaim *const *pointer, GError **error);

/* These only start deferred claims: those of a queue or a device, those of this thread, and one. Without
 * @error, a failure is kept for whoever next needs the memory. */
gboolean vast_claims_flush (VastDevice *device, VastQueue *queue, GError **error);
gboolean vast_claims_flush_own (GError **error);
void vast_claim_flush (VastClaim *self);

/* Whether this thread is inside the start of a deferred claim. */
gboolean vast_claims_are_starting (void);
