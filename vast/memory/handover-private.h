/* A block's passage between its device, the host's views, and an application's own queue. */

#pragma once

#include "vast/memory/block-private.h"

/* For a block whose last MemRef is gone: makes its next use follow the work on the application's queue,
 * and forgets that queue. */
void vast_block_abandon (VastBlock *self);

/* Whether @other wraps a view of the shadow. */
gboolean vast_block_shadow_holds (VastBlock *self, const VastBlock *other);

/* The remaining calls need the device's lock. */

/* Counts all that is on the outside queue as a write, if there is such a queue. */
gboolean vast_block_follow_outside_work (VastBlock *self, GError **error);

/* These enqueue the commands that let the device, or the host, use the block. For the host, the block must
 * have a host address or a shadow. */
gboolean vast_block_hand_to_device (VastBlock *self, VastQueue *queue, gboolean writes,
                                    GError **error);
gboolean vast_block_hand_to_host (VastBlock *self, VastQueue *queue, gboolean writes,
                                  GError **error);

/* The queue for a change of hands that belongs to no other work: the transfer queue, unless that would
 * have to wait. */
VastQueue *vast_block_choose_queue (VastBlock *self);

/* On a device with two tiers, takes a reservation back from the driver. Its contents are at its host
 * address once its events are complete. */
gboolean vast_block_drop_handle (VastBlock *self, GError **error);

/* Gives up a shadow that no view needs, after enqueueing the upload of what the host wrote. */
VastMemRef *vast_block_steal_shadow (VastBlock *self);

/* Whether the host must keep off its views while the device makes this use. */
gboolean vast_block_conflicts_with_views (VastBlock *self, gboolean writes);
gboolean vast_block_has_writable_views (VastBlock *self);

/* Gives NULL if the block needs a shadow and has none. */
guint8 *vast_block_get_host_address (VastBlock *self);
