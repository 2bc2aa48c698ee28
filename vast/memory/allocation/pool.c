#include "vast/memory/allocation/pool.h"
#include "vast/core/error-private.h"
#include "vast/memory/allocation/allocator-private.h"
#include "vast/memory/allocation/arena-private.h"
#include "vast/memory/mem-ref-private.h"

#define MAX_ALIGNMENT ((gsize) 1 << 30)

struct _VastMemoryPool
{
  GObject parent_instance;

  GMutex lock;
  GThread *holder; /* atomic; holds the lock */
  VastArena arena; /* has no device in a default-constructed object */

  /* A thread that holds the first lock may be waiting for memory, which must not hold up a free. */
  GMutex returns_lock;
  GQueue returns;
};

static void allocator_interface_init (VastAllocatorInterface *iface);

/**
 * VastMemoryPool:
 *
 * An allocator that packs reservations into a few large buffers, and moves them to close the gaps.
 *
 * A move shows in nothing but addresses. A reservation is pinned, and stays where it is, while it is
 * mapped and once its native handle has been taken. Each keeps the pool alive. Any thread may use it.
 */
G_DEFINE_FINAL_TYPE_WITH_CODE (VastMemoryPool, vast_memory_pool, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (VAST_TYPE_ALLOCATOR,
                                                      allocator_interface_init))

typedef VastMemoryPool LockedPool;

static void
unlock (LockedPool *self)
{
  g_atomic_pointer_set (&self->holder, NULL);
  g_mutex_unlock (&self->lock);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LockedPool, unlock)

/* A wait for memory runs the thread's wait function, and so Python's signal handlers. */
static gboolean
is_held_by_this_thread (VastMemoryPool *self)
{
  return g_atomic_pointer_get (&self->holder) == g_thread_self ();
}

/* Locks the arena, and frees the reservations that have come back. Pending calls start first, since they may
 * hold reservations or need some. Gives NULL if this thread holds the lock already. */
static LockedPool *
lock (VastMemoryPool *self)
{
  if (is_held_by_this_thread (self))
    return NULL;
  if (self->arena.device != NULL)
    vast_claims_flush (self->arena.device, NULL, NULL);
  g_mutex_lock (&self->lock);
  g_atomic_pointer_set (&self->holder, g_thread_self ());

  g_mutex_lock (&self->returns_lock);
  GQueue returns = self->returns;

  g_queue_init (&self->returns);
  g_mutex_unlock (&self->returns_lock);

  for (GList *link; (link = g_queue_pop_head_link (&returns)) != NULL;)
    vast_arena_free (&self->arena, link->data);
  return self;
}

static void
vast_memory_pool_finalize (GObject *object)
{
  VastMemoryPool *self = VAST_MEMORY_POOL (object);

  if (self->arena.device != NULL && !vast_device_is_forked (self->arena.device))
    {
      unlock (lock (self));
      vast_arena_clear (&self->arena);
    }
  G_OBJECT_CLASS (vast_memory_pool_parent_class)->finalize (object);
}

static void
vast_memory_pool_class_init (VastMemoryPoolClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = vast_memory_pool_finalize;
}

static void
vast_memory_pool_init (VastMemoryPool *self)
{
}

static gsize
get_least_alignment (VastDevice *device)
{
  return MAX (device->info.alignment, VAST_HOST_ALIGNMENT);
}

/**
 * vast_memory_pool_new:
 * @device: (nullable): the device, or %NULL for the default
 * @error: return location for an error
 *
 * Creates an empty pool.
 *
 * Returns: (transfer full): the pool
 */
VastMemoryPool *
vast_memory_pool_new (VastDevice *device, GError **error)
{
  device = vast_device_resolve (device, error);
  if (device == NULL)
    return NULL;

  VastMemoryPool *self = g_object_new (VAST_TYPE_MEMORY_POOL, NULL);

  vast_arena_init (&self->arena, device, get_least_alignment (device));
  return self;
}

static gboolean
check (VastMemoryPool *self, GError **error)
{
  if (!VAST_IS_MEMORY_POOL (self) || self->arena.device == NULL)
    return vast_fail (error, VAST_ERROR_STATE, "the pool was not made with MemoryPool.new");
  if (is_held_by_this_thread (self))
    return vast_fail (error, VAST_ERROR_STATE,
                      "the pool cannot be changed while this thread waits in it");
  return vast_device_check (self->arena.device, error);
}

static void
take_back (VastBlock *block, gpointer pool)
{
  g_autoptr (VastMemoryPool) self = pool;
  VastExtent *reservation = block->owner;

  vast_block_poison (block);
  g_mutex_lock (&self->returns_lock);
  g_queue_push_tail_link (&self->returns, &reservation->in_list);
  g_mutex_unlock (&self->returns_lock);
}

static VastBlock *
reserve_block (VastMemoryPool *self, gsize bytes, GError **error)
{
  g_autoptr (LockedPool) locked = lock (self);
  gsize size = vast_round_up (MIN (bytes, G_MAXSSIZE), self->arena.alignment);
  VastExtent *hole = vast_arena_find_hole (&self->arena, size);

  if (hole == NULL && (hole = vast_arena_make_hole (&self->arena, size, error)) == NULL)
    return NULL;

  VastExtent *reservation = vast_arena_reserve (&self->arena, hole, bytes);

  reservation->block->owner = reservation;
  return reservation->block;
}

/**
 * vast_memory_pool_reserve:
 * @self: a pool
 * @bytes: the size
 * @error: return location for an error
 *
 * Reserves memory, whose contents are unspecified. If no gap is large enough, the pool compacts, and if
 * that is not enough, it doubles. The memory returns when its last MemRef, array and mapping is gone.
 *
 * Returns: (transfer full): the memory
 */
VastMemRef *
vast_memory_pool_reserve (VastMemoryPool *self, gsize bytes, GError **error)
{
  VastBlock *block = check (self, error) ? reserve_block (self, MAX (bytes, 1), error) : NULL;

  if (block == NULL)
    return NULL;
  vast_block_poison (block);
  return vast_mem_ref_new_for_block (block, bytes, take_back, g_object_ref (self));
}

static void
allocator_interface_init (VastAllocatorInterface *iface)
{
  iface->allocate =
      (VastMemRef * (*) (VastAllocator *, gsize, GError **) ) vast_memory_pool_reserve;
}

/**
 * vast_memory_pool_get_device:
 * @self: a pool
 *
 * Gets the device whose memory the pool holds.
 *
 * Returns: (transfer none): the device
 */
VastDevice *
vast_memory_pool_get_device (VastMemoryPool *self)
{
  g_return_val_if_fail (VAST_IS_MEMORY_POOL (self), NULL);

  return self->arena.device;
}

/**
 * vast_memory_pool_get_size:
 * @self: a pool
 *
 * Gets how much of the device's memory the pool holds, reserved or free.
 *
 * Returns: the size in bytes
 */
gsize
vast_memory_pool_get_size (VastMemoryPool *self)
{
  g_return_val_if_fail (VAST_IS_MEMORY_POOL (self), 0);

  g_autoptr (LockedPool) locked = lock (self);

  return self->arena.size;
}

/**
 * vast_memory_pool_get_reserved:
 * @self: a pool
 *
 * Gets the total of the reservations, each rounded up to the alignment.
 *
 * Returns: the size in bytes
 */
gsize
vast_memory_pool_get_reserved (VastMemoryPool *self)
{
  g_return_val_if_fail (VAST_IS_MEMORY_POOL (self), 0);

  g_autoptr (LockedPool) locked = lock (self);

  return self->arena.reserved;
}

/**
 * vast_memory_pool_get_n_reservations:
 * @self: a pool
 *
 * Counts the reservations. Slices and views are part of theirs.
 *
 * Returns: their number
 */
gsize
vast_memory_pool_get_n_reservations (VastMemoryPool *self)
{
  g_return_val_if_fail (VAST_IS_MEMORY_POOL (self), 0);

  g_autoptr (LockedPool) locked = lock (self);

  return self->arena.n_reservations;
}

/**
 * vast_memory_pool_get_alignment:
 * @self: a pool
 *
 * Gets what the place and the size of each reservation are a multiple of.
 *
 * Returns: the alignment in bytes
 */
gsize
vast_memory_pool_get_alignment (VastMemoryPool *self)
{
  g_return_val_if_fail (VAST_IS_MEMORY_POOL (self), 0);

  g_autoptr (LockedPool) locked = lock (self);

  return self->arena.alignment;
}

/**
 * vast_memory_pool_resize:
 * @self: a pool
 * @bytes: the new size, which is rounded up to the alignment
 * @error: return location for an error
 *
 * Grows or shrinks the pool. Nothing changes if more than @bytes are reserved, or if pinned reservations
 * keep it larger: each holds the whole buffer that it lies in.
 *
 * Returns: whether it succeeded
 */
gboolean
vast_memory_pool_resize (VastMemoryPool *self, gsize bytes, GError **error)
{
  if (!check (self, error))
    return FALSE;

  g_autoptr (LockedPool) locked = lock (self);

  return vast_arena_resize (&self->arena, bytes, error);
}

/**
 * vast_memory_pool_shrink_to_fit:
 * @self: a pool
 * @error: return location for an error
 *
 * Gives back all free space, but for that in buffers which hold a pinned reservation.
 *
 * Returns: whether it succeeded
 */
gboolean
vast_memory_pool_shrink_to_fit (VastMemoryPool *self, GError **error)
{
  if (!check (self, error))
    return FALSE;

  g_autoptr (LockedPool) locked = lock (self);

  return vast_arena_shrink_to_fit (&self->arena, error);
}

/**
 * vast_memory_pool_set_alignment:
 * @self: a pool
 * @bytes: a power of two; less than the device needs, which is 128 or more, stands for that
 * @error: return location for an error
 *
 * Aligns every reservation, present and future. A larger alignment copies the whole pool, and is
 * refused while a reservation is pinned.
 *
 * Returns: whether it succeeded
 */
gboolean
vast_memory_pool_set_alignment (VastMemoryPool *self, gsize bytes, GError **error)
{
  if (!check (self, error))
    return FALSE;
  if (bytes == 0 || (bytes & (bytes - 1)) != 0 || bytes > MAX_ALIGNMENT)
    return vast_fail (error, VAST_ERROR_VALUE, "an alignment is a power of two up to %zu, not %zu",
                      MAX_ALIGNMENT, bytes);

  g_autoptr (LockedPool) locked = lock (self);
  gsize least = get_least_alignment (self->arena.device);

  return vast_arena_realign (&self->arena, MAX (bytes, least), error);
}
