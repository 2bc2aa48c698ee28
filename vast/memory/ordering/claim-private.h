/* Keeps the place of an asynchronous call in the order of work, from the moment it is made until a
 * worker thread has enqueued it. */

#pragma once

#include "vast/memory/block-private.h"

typedef struct _VastClaim VastClaim;

/* The caller keeps the queue and the blocks alive until it releases the claim. */
VastClaim *vast_claim_new (VastQueue *queue, const VastUse *uses, guint n_uses);

/* Makes the calling thread the one that does the claimed work, until it releases the claim. */
void vast_claim_adopt (VastClaim *self);
void vast_claim_release (VastClaim *self);

/* Waits until no earlier claim conflicts with these uses. */
gboolean vast_claims_wait (const VastUse *uses, guint n_uses, GError **error);

/* Waits for the earlier claims on @queue, or on any queue of @device if that is NULL. */
gboolean vast_claims_wait_for_queue (VastDevice *device, VastQueue *queue, GError **error);
