/* The end of a block's life. */

#pragma once

#include "vast/memory/block-private.h"

/* The block must be idle, unless it is a reservation. */
void vast_block_free (VastBlock *self);

/* Frees a block now if it is idle, and else on another thread once it is. Until then, @counted bytes
 * count towards the device's limit. */
void vast_block_retire (VastBlock *self, gsize counted);

/* Waits until the blocks that have been retired so far are freed. */
gboolean vast_device_wait_for_frees (VastDevice *self, GError **error);
