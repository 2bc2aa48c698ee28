#include "vast/core/debug-private.h"
#include "vast/core/error-private.h"
#include "vast/core/spares-private.h"
#include "vast/memory/allocation/allocator-private.h"
#include "vast/memory/allocation/budget-private.h"
#include "vast/memory/mem-ref-private.h"

#define SMALLEST_CLASS 256
/* Four classes between powers of two waste less than a quarter. */
#define CLASS_BITS 2
#define N_CLASSES (64 << CLASS_BITS)
/* The share of a device's memory that a cache keeps at first. Pinned pages cannot be swapped out. */
#define USUAL_FRACTION 0.25
#define PINNED_FRACTION 0.0625
/* How many of the newest blocks of a class are tried, and then the oldest, before the driver is asked. */
#define MAX_CANDIDATES 32
/* A request of this size that the cache cannot serve displaces blocks within two doublings of it. */
#define LEAST_DISPLACING_SIZE ((gsize) 1 << 20)
#define NEARBY_CLASSES (2 << CLASS_BITS)
#define N_REMEMBERED 16

struct _VastCachingAllocator
{
  GObject parent_instance;

  VastDevice *device;
  VastDevice *pinned_for;

  GMutex *lock; /* the device's stats_lock, so that a block and its count change under one lock */
  GQueue classes[N_CLASSES]; /* of blocks, newest first */
  GQueue blocks;             /* of every class, newest first */
  guint64 cached;
  guint64 limit;
  guint displaced[N_REMEMBERED]; /* the classes of the blocks that were displaced last, or 0 */
  guint n_displaced;
};

static void allocator_interface_init (VastAllocatorInterface *iface);

/**
 * VastCachingAllocator:
 *
 * An allocator that keeps freed memory for reuse.
 *
 * A block is reused at once on the queue that last used it, and on another when every queue is done
 * with it. Freeing does not wait for the device. Any thread may use it.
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
  static GMutex lock_without_device;

  self->lock = &lock_without_device;
}

static gboolean
is_caching_on (void)
{
  return VAST_CACHING && !vast_debug_is_on (VAST_DEBUG_NO_CACHE_ALLOC);
}

typedef struct
{
  guint number;
  gsize size;
} SizeClass;

static SizeClass
classify (gsize size)
{
  gsize last = CLAMP (size, SMALLEST_CLASS, G_MAXSSIZE) - 1;
  guint shift = g_bit_storage (last) - 1 - CLASS_BITS;

  return (SizeClass){ (shift << CLASS_BITS) + (guint) (last >> shift), ((last >> shift) + 1)
                                                                           << shift };
}

static VastBlock *
unlink_block (VastCachingAllocator *self, VastBlock *block)
{
  g_queue_unlink (&self->classes[classify (block->buffer.size).number], &block->in_class);
  g_queue_unlink (&self->blocks, &block->in_cache);
  self->cached -= block->buffer.size;
  return block;
}

/* Frees a block that has been unlinked, and gives its size. */
static gsize
release (VastBlock *block)
{
  VastDevice *device = block->device;
  gsize size = block->buffer.size;

  vast_block_retire (block, size);
  vast_budget_account (device, 0, -(gint64) size);
  return size;
}

static VastBlock *
take_oldest (VastCachingAllocator *self, const GQueue *blocks)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (self->lock);

  return blocks->tail != NULL ? unlink_block (self, blocks->tail->data) : NULL;
}

static guint64
release_oldest (gpointer cache, guint64 bytes)
{
  VastCachingAllocator *self = cache;
  guint64 released = 0;

  for (VastBlock *block; released < bytes && (block = take_oldest (self, &self->blocks)) != NULL;)
    released += release (block);
  return released;
}

/* Whether a block of this class was displaced lately. It is then forgotten. */
static gboolean
recall_displaced (VastCachingAllocator *self, guint number)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (self->lock);

  for (guint i = 0; i < N_REMEMBERED; i++)
    if (self->displaced[i] == number)
      {
        self->displaced[i] = 0;
        return TRUE;
      }
  return FALSE;
}

/* An array that grows or shrinks leaves blocks of nearby sizes behind, which nothing asks for again. So a
 * request that misses frees up to twice its size of those. A size that was displaced and is wanted again
 * displaces nothing, so a loop that uses several sizes soon has them all. */
static void
displace_nearby (VastCachingAllocator *self, SizeClass class)
{
  guint number = class.number - NEARBY_CLASSES;
  guint last = MIN (class.number + NEARBY_CLASSES, N_CLASSES - 1);

  if (class.size < LEAST_DISPLACING_SIZE || recall_displaced (self, class.number))
    return;
  for (gsize released = 0; number <= last && released / 2 < class.size;)
    {
      VastBlock *block = number != class.number ? take_oldest (self, &self->classes[number]) : NULL;

      if (block == NULL)
        {
          number++;
          continue;
        }
      released += release (block);
      g_mutex_lock (self->lock);
      self->displaced[self->n_displaced++ % N_REMEMBERED] = number;
      g_mutex_unlock (self->lock);
    }
}

VastCachingAllocator *
vast_caching_allocator_new (VastDevice *device, VastDevice *pinned_for)
{
  VastCachingAllocator *self = g_object_new (VAST_TYPE_CACHING_ALLOCATOR, NULL);

  self->device = device;
  self->lock = &device->stats_lock;
  self->pinned_for = pinned_for;
  vast_caching_allocator_set_limit_fraction (
      self, pinned_for != NULL ? PINNED_FRACTION : USUAL_FRACTION, NULL);
  vast_budget_add_cache (device, release_oldest, self);
  return self;
}

/* A block that was cut to fit under the device's limit has no class. */
static gboolean
keep (VastCachingAllocator *self, VastBlock *block, gboolean may_release)
{
  gsize size = block->buffer.size;
  SizeClass class = classify (size);
  guint64 excess = 0;

  g_mutex_lock (self->lock);
  gboolean is_kept = class.size == size && size + (may_release ? 0 : self->cached) <= self->limit;

  if (is_kept)
    {
      g_queue_push_head_link (&self->classes[class.number], &block->in_class);
      g_queue_push_head_link (&self->blocks, &block->in_cache);
      self->cached += size;
      excess = vast_budget_account_locked (self->device, -(gint64) size, (gint64) size);
      excess = MAX (excess, self->cached - MIN (self->cached, self->limit));
    }
  g_mutex_unlock (self->lock);

  if (excess > 0 && may_release)
    release_oldest (self, excess);
  return is_kept;
}

static void
take_back (VastBlock *block, gpointer self)
{
  if (vast_block_is_forked (block))
    return;
  vast_block_poison (block);
  if (!is_caching_on () || !keep (self, block, TRUE))
    vast_budget_give_back (block);
}

/* An idle block spares the question which queue is this thread's. */
static gboolean
is_reusable (const VastCachingAllocator *self, VastBlock *block)
{
  return (block->write == NULL && block->reads->len == 0)
         || vast_block_is_ready_for (block, vast_queue_get_current (self->device));
}

static VastBlock *
take_cached (VastCachingAllocator *self, SizeClass class)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (self->lock);
  GQueue *blocks = &self->classes[class.number];
  GList *link = blocks->head;

  for (guint tried = 1; link != NULL && !is_reusable (self, link->data); tried++)
    link = tried == MAX_CANDIDATES ? blocks->tail : link->next;
  if (link == NULL)
    return NULL;
  vast_budget_account_locked (self->device, (gint64) class.size, -(gint64) class.size);
  return unlink_block (self, link->data);
}

VastMemRef *
vast_caching_allocator_allocate (VastCachingAllocator *self, gsize size, GError **error)
{
  SizeClass class = classify (size);
  VastDemand demand = { self->device, self->pinned_for, MAX (size, 1), MAX (size, 1) };
  VastBlock *block = NULL;

  if (!vast_device_check (self->pinned_for != NULL ? self->pinned_for : self->device, error))
    return NULL;
  if (is_caching_on ())
    {
      block = take_cached (self, class);
      demand.wanted = class.size;
      if (block == NULL)
        displace_nearby (self, class);
    }
  if (block == NULL && (block = vast_budget_take (demand, error)) == NULL)
    return NULL;
  vast_block_poison (block);
  return vast_mem_ref_new_for_block (block, size, take_back, self);
}

/* Whether blocks come and go with no work but that on the lists. */
static gboolean
only_caches (const VastCachingAllocator *self)
{
  return is_caching_on () && !vast_debug_is_on (VAST_DEBUG_POISON) && self->pinned_for == NULL
         && !vast_budget_has_limit (self->device) && !vast_device_is_forked (self->device);
}

VastMemRef *
vast_caching_allocator_allocate_at_once (VastCachingAllocator *self, gsize size)
{
  VastBlock *block = only_caches (self) ? take_cached (self, classify (size)) : NULL;

  return block != NULL ? vast_mem_ref_new_for_block (block, size, take_back, self) : NULL;
}

gboolean
vast_mem_ref_free_at_once (VastMemRef *self)
{
  if (!vast_object_can_be_spare (self) || self->take_back != take_back || self->block == NULL
      || self->block->outside_queue != NULL || !only_caches (self->allocator)
      || !keep (self->allocator, self->block, FALSE))
    return FALSE;
  self->block = NULL;
  vast_mem_ref_unref (self);
  return TRUE;
}

static void
allocator_interface_init (VastAllocatorInterface *iface)
{
  iface->allocate =
      (VastMemRef * (*) (VastAllocator *, gsize, GError **) ) vast_caching_allocator_allocate;
}

/**
 * vast_caching_allocator_get_cached:
 * @self: a caching allocator
 *
 * Gets how much freed memory it holds.
 *
 * Returns: the size in bytes
 */
guint64
vast_caching_allocator_get_cached (VastCachingAllocator *self)
{
  g_return_val_if_fail (VAST_IS_CACHING_ALLOCATOR (self), 0);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (self->lock);

  return self->cached;
}

/**
 * vast_caching_allocator_get_limit:
 * @self: a caching allocator
 *
 * Gets how much freed memory it may hold. At first that is a quarter of the device's memory, or a
 * sixteenth of the host's if it is pinned.
 *
 * Returns: the size in bytes, which is always 0 where caching is turned off
 */
guint64
vast_caching_allocator_get_limit (VastCachingAllocator *self)
{
  g_return_val_if_fail (VAST_IS_CACHING_ALLOCATOR (self), 0);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (self->lock);

  return is_caching_on () ? self->limit : 0;
}

/**
 * vast_caching_allocator_set_limit:
 * @self: a caching allocator
 * @bytes: how much freed memory it may hold
 *
 * Sets the limit, and gives back the oldest blocks beyond it.
 */
void
vast_caching_allocator_set_limit (VastCachingAllocator *self, guint64 bytes)
{
  g_return_if_fail (VAST_IS_CACHING_ALLOCATOR (self));

  g_mutex_lock (self->lock);
  guint64 excess = self->cached - MIN (self->cached, bytes);

  self->limit = bytes;
  g_mutex_unlock (self->lock);
  release_oldest (self, excess);
}

/**
 * vast_caching_allocator_set_limit_fraction:
 * @self: a caching allocator
 * @fraction: from 0 to 1
 * @error: return location for an error
 *
 * Sets the limit to a share of the device's memory, or of the host's if it is pinned.
 *
 * Returns: whether it succeeded
 */
gboolean
vast_caching_allocator_set_limit_fraction (VastCachingAllocator *self, gdouble fraction,
                                           GError **error)
{
  g_return_val_if_fail (VAST_IS_CACHING_ALLOCATOR (self), FALSE);

  if (!vast_device_check (self->device, error))
    return FALSE;
  if (!(fraction >= 0 && fraction <= 1))
    return vast_fail (error, VAST_ERROR_VALUE, "the fraction must be from 0 to 1, not %g",
                      fraction);
  vast_caching_allocator_set_limit (
      self, (guint64) (fraction * (gdouble) self->device->info.memory_size));
  return TRUE;
}

/**
 * vast_caching_allocator_trim:
 * @self: a caching allocator
 *
 * Gives all cached memory back to the driver. A block that still has work goes when that ends.
 */
void
vast_caching_allocator_trim (VastCachingAllocator *self)
{
  g_return_if_fail (VAST_IS_CACHING_ALLOCATOR (self));

  release_oldest (self, G_MAXUINT64);
}
