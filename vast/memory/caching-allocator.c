#include "vast/core/debug-private.h"
#include "vast/core/error-private.h"
#include "vast/memory/caching-allocator-private.h"
#include "vast/memory/mem-ref-private.h"

#define SMALLEST_CLASS 256
/* Four classes between powers of two waste less than a quarter. */
#define CLASS_BITS 2
/* The cache keeps at most one part in this many of the device's memory. */
#define CACHE_SHARE 4
/* How many free blocks of a class are tried before the driver is asked. */
#define MAX_CANDIDATES 32
#define POISON 0xa5

typedef struct
{
  VastBlock *block;
  GList in_class;
  GList in_cache;
} Entry;

struct _VastCachingAllocator
{
  GObject parent_instance;

  VastDevice *device;
  GMutex lock;
  GHashTable *classes; /* from a size to a GQueue of entries, newest first */
  GQueue entries;      /* of every class, newest first */
  guint64 cached_bytes;
};

static void allocator_interface_init (VastAllocatorInterface *iface);

/**
 * VastCachingAllocator:
 *
 * An allocator that keeps freed memory for reuse.
 *
 * A block is reused at once on the queue that last used it, and on another when that queue is done
 * with it. Any thread may use it.
 */
G_DEFINE_FINAL_TYPE_WITH_CODE (VastCachingAllocator, vast_caching_allocator, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (VAST_TYPE_ALLOCATOR,
                                                      allocator_interface_init))

static void
vast_caching_allocator_class_init (VastCachingAllocatorClass *klass)
{
}

static void
vast_caching_allocator_init (VastCachingAllocator *self)
{
}

/* It lasts as long as its device, which is for ever. */
VastCachingAllocator *
vast_caching_allocator_new (VastDevice *device)
{
  VastCachingAllocator *self = g_object_new (VAST_TYPE_CACHING_ALLOCATOR, NULL);

  self->device = device;
  self->classes = g_hash_table_new (NULL, NULL);
  return self;
}

static gsize
round_to_class (gsize size)
{
  if (size <= SMALLEST_CLASS)
    return SMALLEST_CLASS;

  gsize step = (gsize) 1 << (g_bit_storage (size - 1) - 1 - CLASS_BITS);

  return (size + step - 1) / step * step;
}

static void
account (VastDevice *device, gint64 live, gint64 cached)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&device->stats_lock);

  device->stats.live_bytes += live;
  device->stats.cached_bytes += cached;
  device->stats.peak_bytes = MAX (device->stats.peak_bytes, device->stats.live_bytes);
}

static GQueue *
get_class (VastCachingAllocator *self, gsize size)
{
  GQueue *queue = g_hash_table_lookup (self->classes, GSIZE_TO_POINTER (size));

  if (queue == NULL)
    g_hash_table_insert (self->classes, GSIZE_TO_POINTER (size), queue = g_queue_new ());
  return queue;
}

static VastBlock *
remove_entry (VastCachingAllocator *self, Entry *entry)
{
  VastBlock *block = entry->block;

  g_queue_unlink (get_class (self, block->buffer.size), &entry->in_class);
  g_queue_unlink (&self->entries, &entry->in_cache);
  self->cached_bytes -= block->buffer.size;
  account (self->device, 0, -(gint64) block->buffer.size);
  g_free (entry);
  return block;
}

/* Gives the oldest blocks back to the driver until at most @kept bytes are cached. */
static void
shrink (VastCachingAllocator *self, guint64 kept)
{
  GSList *blocks = NULL;

  g_mutex_lock (&self->lock);
  while (self->cached_bytes > kept)
    blocks = g_slist_prepend (blocks, remove_entry (self, self->entries.tail->data));
  g_mutex_unlock (&self->lock);

  g_slist_free_full (blocks, (GDestroyNotify) vast_block_free);
}

static void
release_block (VastBlock *block, gpointer data)
{
  VastCachingAllocator *self = data;
  gint64 size = (gint64) block->buffer.size;

  if (vast_device_is_forked (self->device))
    return;

  Entry *entry = g_new0 (Entry, 1);

  vast_block_end_sharing (block);

  /* Nobody wants what the host wrote any more, so it need not be uploaded. */
  if (block->buffer.host == NULL)
    block->host_state = VAST_HOST_NONE;
  entry->block = block;
  entry->in_class.data = entry->in_cache.data = entry;

  g_mutex_lock (&self->lock);
  g_queue_push_head_link (get_class (self, size), &entry->in_class);
  g_queue_push_head_link (&self->entries, &entry->in_cache);
  self->cached_bytes += size;
  account (self->device, -size, size);
  g_mutex_unlock (&self->lock);

  shrink (self, vast_debug_is_on (VAST_DEBUG_NO_CACHE_ALLOC)
                    ? 0
                    : self->device->info.memory_size / CACHE_SHARE);
}

static VastBlock *
take_cached (VastCachingAllocator *self, gsize size)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  VastQueue *queue = vast_queue_get_current (self->device);
  GList *link = get_class (self, size)->head;

  for (guint tried = 0; link != NULL && tried < MAX_CANDIDATES; link = link->next, tried++)
    if (vast_block_is_ready_for (((Entry *) link->data)->block, queue))
      return remove_entry (self, link->data);
  return NULL;
}

static guint64
get_limit (VastDevice *device)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&device->stats_lock);

  return device->memory_limit > 0 ? device->memory_limit : device->info.memory_size;
}

/* Drivers do not hold to their stated size, or fail only at an enqueue, so the limit is kept here. */
static VastBlock *
take_fresh (VastCachingAllocator *self, gsize size, GError **error)
{
  VastDevice *device = self->device;
  g_autoptr (VastStats) stats = vast_device_get_stats (device);
  g_autoptr (GError) failure = NULL;
  guint64 limit = get_limit (device);
  VastBlock *block = NULL;

  if (stats->live_bytes + size <= limit)
    {
      shrink (self, limit - stats->live_bytes - size);
      block = vast_block_new (device, size, NULL, &failure);
    }
  if (g_error_matches (failure, VAST_ERROR, VAST_ERROR_NO_MEMORY))
    {
      g_clear_error (&failure);
      shrink (self, 0);
      vast_device_drain (device);
      block = vast_block_new (device, size, NULL, &failure);
    }

  if (block != NULL)
    return block;
  if (failure != NULL && !g_error_matches (failure, VAST_ERROR, VAST_ERROR_NO_MEMORY))
    g_propagate_error (error, g_steal_pointer (&failure));
  else
    g_set_error (error, VAST_ERROR, VAST_ERROR_NO_MEMORY,
                 "%s is out of memory: %zu bytes requested, %" G_GUINT64_FORMAT
                 " live, %" G_GUINT64_FORMAT " cached, and a limit of %" G_GUINT64_FORMAT,
                 device->spec, size, stats->live_bytes, stats->cached_bytes, limit);
  return NULL;
}

static gboolean
poison (VastMemRef *memory, GError **error)
{
  g_autoptr (GBytes) view = vast_mem_ref_map (memory, VAST_MAP_WRITE, error);

  if (view != NULL)
    memset ((gpointer) g_bytes_get_data (view, NULL), POISON, memory->size);
  return view != NULL;
}

static VastMemRef *
allocate (VastAllocator *allocator, gsize size, GError **error)
{
  VastCachingAllocator *self = VAST_CACHING_ALLOCATOR (allocator);
  VastDevice *device = self->device;

  if (!vast_device_check (device, error))
    return NULL;
  if (size > device->info.max_allocation)
    return vast_fail_null (
        error, VAST_ERROR_NO_MEMORY,
        "%s cannot allocate %zu bytes: its largest buffer has %" G_GUINT64_FORMAT, device->spec,
        size, device->info.max_allocation);

  gsize rounded = round_to_class (size);

  rounded = MIN (rounded, device->info.max_allocation);

  VastBlock *block = take_cached (self, rounded);

  if (block == NULL)
    block = take_fresh (self, rounded, error);
  if (block == NULL)
    return NULL;
  account (device, (gint64) rounded, 0);

  g_autoptr (VastMemRef) memory = vast_mem_ref_new_for_block (block, size, release_block, self);

  if (vast_debug_is_on (VAST_DEBUG_POISON) && !poison (memory, error))
    return NULL;
  return g_steal_pointer (&memory);
}

static void
allocator_interface_init (VastAllocatorInterface *iface)
{
  iface->allocate = allocate;
}

/**
 * vast_caching_allocator_trim:
 * @self: a caching allocator
 *
 * Gives all cached memory back to the driver.
 */
void
vast_caching_allocator_trim (VastCachingAllocator *self)
{
  g_return_if_fail (VAST_IS_CACHING_ALLOCATOR (self));

  shrink (self, 0);
}
