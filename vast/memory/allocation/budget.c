#include "vast/core/error-private.h"
#include "vast/memory/allocation/allocator.h"
#include "vast/memory/allocation/budget-private.h"
#include "vast/memory/ordering/claim-private.h"

#define MAX_ROUNDS 1000

typedef struct
{
  VastReclaimFunc reclaim;
  gpointer data;
} Cache;

static guint64
get_limit (VastDevice *device)
{
  return device->memory_limit > 0 ? device->memory_limit : device->info.memory_size;
}

guint64
vast_budget_get_room (VastDevice *device)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&device->stats_lock);

  return get_limit (device) - MIN (device->stats.live_bytes, get_limit (device));
}

static guint64
measure_excess (VastDevice *device, gsize more)
{
  guint64 total =
      device->stats.live_bytes + device->stats.cached_bytes + device->retiring_bytes + more;

  return total - MIN (total, get_limit (device));
}

guint64
vast_budget_account_locked (VastDevice *device, gint64 live, gint64 cached)
{
  device->stats.live_bytes += live;
  device->stats.cached_bytes += cached;
  device->stats.peak_bytes = MAX (device->stats.peak_bytes, device->stats.live_bytes);
  return measure_excess (device, 0);
}

guint64
vast_budget_account (VastDevice *device, gint64 live, gint64 cached)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&device->stats_lock);

  return vast_budget_account_locked (device, live, cached);
}

/* Counts @size as live, or else gives the amount by which it would pass the limit. */
static guint64
book (VastDevice *device, gsize size)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&device->stats_lock);
  guint64 excess = measure_excess (device, size);

  device->stats.live_bytes += excess == 0 ? size : 0;
  return excess;
}

void
vast_budget_add_cache (VastDevice *device, VastReclaimFunc reclaim, gpointer cache)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&device->stats_lock);

  device->caches =
      g_slist_prepend (device->caches, g_memdup2 (&(Cache){ reclaim, cache }, sizeof (Cache)));
}

static void
release_cached (VastDevice *device, guint64 bytes)
{
  g_mutex_lock (&device->stats_lock);
  GSList *caches = device->caches;
  g_mutex_unlock (&device->stats_lock);

  for (; caches != NULL && bytes > 0; caches = caches->next)
    {
      const Cache *cache = caches->data;
      guint64 released = cache->reclaim (cache->data, bytes);

      bytes -= MIN (released, bytes);
    }
}

/* Counts @size as live, unless the live memory leaves no room for it. It takes several rounds if other
 * threads fill the room with blocks that they free meanwhile. */
static gboolean
make_room (VastDevice *device, gsize size, GError **error)
{
  for (guint round = 0; round < MAX_ROUNDS; round++)
    {
      guint64 excess = book (device, size);

      if (excess == 0)
        return TRUE;
      if (vast_budget_get_room (device) < size)
        return FALSE;
      release_cached (device, excess);
      if (round > 0 && !vast_device_wait_for_frees (device, error))
        return FALSE;
    }
  return FALSE;
}

gboolean
vast_budget_empty_caches (VastDevice *device)
{
  g_mutex_lock (&device->stats_lock);
  guint64 unused = device->stats.cached_bytes + device->retiring_bytes;
  g_mutex_unlock (&device->stats_lock);

  release_cached (device, G_MAXUINT64);
  return unused > 0 && vast_device_wait_for_frees (device, NULL);
}

/* Sets no error for a lack of memory. */
static VastBlock *
try_to_take (const VastDemand *demand, gsize size, GError **error)
{
  VastDevice *device = demand->device;
  g_autoptr (GError) failure = NULL;

  if (!make_room (device, size, error))
    return NULL;

  VastBlock *block = demand->pinned_for != NULL
                         ? vast_block_new_pinned (demand->pinned_for, size, &failure)
                         : vast_block_new (device, size, NULL, &failure);

  vast_budget_account (device, block != NULL ? 0 : -(gint64) size, 0);
  if (failure != NULL && !g_error_matches (failure, VAST_ERROR, VAST_ERROR_NO_MEMORY))
    g_propagate_error (error, g_steal_pointer (&failure));
  return block;
}

static gpointer
refuse (const VastDemand *demand, const gchar *bound, guint64 most, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&demand->device->stats_lock);
  const VastStats *stats = &demand->device->stats;

  return vast_fail_null (error, VAST_ERROR_NO_MEMORY,
                         "%s is out of %smemory: %zu bytes requested, %" G_GUINT64_FORMAT
                         " live, %" G_GUINT64_FORMAT " cached; %s %" G_GUINT64_FORMAT,
                         demand->device->spec, demand->pinned_for != NULL ? "pinned " : "",
                         demand->needed, stats->live_bytes, stats->cached_bytes, bound, most);
}

VastBlock *
vast_budget_take (VastDemand demand, GError **error)
{
  VastDevice *device = demand.device;
  guint64 largest = (demand.pinned_for != NULL ? demand.pinned_for : device)->info.max_allocation;
  g_autoptr (GError) failure = NULL;

  if (demand.needed > largest)
    return refuse (&demand, "the driver's largest buffer has", largest, error);

  guint64 room = vast_budget_get_room (device);
  gboolean fits = demand.wanted <= MIN (room, largest);
  VastBlock *block = try_to_take (&demand, fits ? demand.wanted : demand.needed, &failure);

  if (block == NULL && failure == NULL)
    {
      release_cached (device, G_MAXUINT64);
      if (vast_device_wait_for_frees (device, &failure) && fits)
        block = try_to_take (&demand, demand.wanted, &failure);
    }
  if (block == NULL && failure == NULL)
    block = try_to_take (&demand, demand.needed, &failure);

  if (failure != NULL)
    g_propagate_error (error, g_steal_pointer (&failure));
  else if (block == NULL)
    {
      g_mutex_lock (&device->stats_lock);
      guint64 limit = get_limit (device);
      g_mutex_unlock (&device->stats_lock);
      refuse (&demand, "the limit is", limit, error);
    }
  return block;
}

void
vast_budget_give_back (VastBlock *block)
{
  VastDevice *device = block->device;
  gsize size = block->buffer.size;

  vast_block_retire (block, size);
  vast_budget_account (device, -(gint64) size, 0);
}

/**
 * vast_device_set_memory_limit:
 * @self: a device
 * @bytes: the most memory that may be live, cached and waiting to be freed, or 0 for all that the device has
 *
 * Limits later allocations. Cached memory makes way, and memory that is already live stays.
 */
void
vast_device_set_memory_limit (VastDevice *self, guint64 bytes)
{
  g_return_if_fail (VAST_IS_DEVICE (self));

  vast_claims_flush (self, NULL, NULL);
  g_mutex_lock (&self->stats_lock);
  __atomic_store_n (&self->memory_limit, bytes, __ATOMIC_RELAXED);
  guint64 excess = measure_excess (self, 0);
  g_mutex_unlock (&self->stats_lock);

  release_cached (self, excess);
}
