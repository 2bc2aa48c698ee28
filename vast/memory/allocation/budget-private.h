/* A device's memory budget. Drivers give out more than their stated size, or fail only at an enqueue,
 * so Vast enforces the limit itself. */

#pragma once

#include "vast/memory/retirement-private.h"

/* Unless the user has set a limit, smaller blocks are taken to fit. */
#define VAST_SURE_TO_FIT ((gsize) 1 << 20)

typedef struct
{
  VastDevice *device;
  VastDevice *pinned_for; /* may be NULL */
  gsize wanted;
  gsize needed; /* what will do if memory is short */
} VastDemand;

/* The block counts as live. Caches make way for it, and it may wait for pending frees. */
VastBlock *vast_budget_take (VastDemand demand, GError **error);

/* Gives all cached blocks back to the driver, waits for that, and tells whether there were any. */
gboolean vast_budget_empty_caches (VastDevice *device);

/* Retires a live block. */
void vast_budget_give_back (VastBlock *block);

/* Whether the user has set one. */
static inline gboolean
vast_budget_has_limit (VastDevice *device)
{
  return __atomic_load_n (&device->memory_limit, __ATOMIC_RELAXED) > 0;
}

/* How much more may be live. */
guint64 vast_budget_get_room (VastDevice *device);

/* Adds to the live and the cached bytes. Gives the amount by which the device is then over its limit. */
guint64 vast_budget_account (VastDevice *device, gint64 live, gint64 cached);
/* The same, for a caller that holds the device's stats_lock. */
guint64 vast_budget_account_locked (VastDevice *device, gint64 live, gint64 cached);

/* Gives cached blocks back until they add up to @bytes, and tells what they came to. */
typedef guint64 (*VastReclaimFunc) (gpointer cache, guint64 bytes);

/* Makes a cache give way when the device is short of memory. The cache must last for ever. */
void vast_budget_add_cache (VastDevice *device, VastReclaimFunc reclaim, gpointer cache);
