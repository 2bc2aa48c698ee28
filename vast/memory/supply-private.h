/* Memory from a driver, within the device's limit. Drivers do not hold to their stated size, or fail
 * only at an enqueue, so the limit is kept here. */

#pragma once

#include "vast/memory/block-private.h"

typedef struct
{
  VastDevice *device;
  VastDevice *pinned_for; /* may be NULL */
  gsize wanted;
  gsize needed; /* what will do if memory is short */
} VastDemand;

/* The block counts as live. Caches make way for it, and it may wait for pending frees. */
VastBlock *vast_supply_take (VastDemand demand, GError **error);

/* Retires a live block. */
void vast_supply_give_back (VastBlock *block);

/* How much more may be live. */
guint64 vast_supply_get_room (VastDevice *device);

/* Gives the amount by which the device is then over its limit. */
guint64 vast_supply_account (VastDevice *device, gint64 live, gint64 cached);

/* Frees a block now if it is idle, and else on another thread once it is. Until then, @counted bytes
 * count towards the limit. */
void vast_block_retire (VastBlock *self, gsize counted);

gboolean vast_device_wait_for_frees (VastDevice *self, GError **error);
