#include "allocation.h"

#include <sys/mman.h>

#define CHUNK_SIZE ((gsize) 1 << CHUNK_SHIFT)
#define ALIGNMENT ((gsize) 256)
#define GAP ((gsize) 1 << 20)

static GMutex lock;
static GTree *by_address;
static gsize used[N_DEVICES];

/* Device addresses lie above all that a process maps, and none is used twice. */
static guint64 next_address = ((guint64) 1 << 49) + ALIGNMENT;

static gint
compare_addresses (gconstpointer a, gconstpointer b)
{
  return ((guintptr) a > (guintptr) b) - ((guintptr) a < (guintptr) b);
}

static GTree *
get_table (void)
{
  if (by_address == NULL)
    by_address = g_tree_new (compare_addresses);
  return by_address;
}

static gsize
get_footprint (AllocationKind kind, gsize size)
{
  return kind == ALLOCATION_PINNED ? 0 : (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

/* Each address is an odd multiple of the alignment, so nothing can rely on more. */
static guint64
take_address (gsize size)
{
  guint64 address = next_address;

  next_address += (size / GAP + 2) * GAP;
  return address;
}

Allocation *
allocation_new (AllocationKind kind, int device, gsize size)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (size > DEVICE_MEMORY_SIZE || get_footprint (kind, size) > DEVICE_MEMORY_SIZE - used[device])
    return NULL;

  guint8 *bytes =
      mmap (NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

  if (bytes == MAP_FAILED)
    return NULL;

  Allocation *self = g_atomic_rc_box_new (Allocation);

  *self = (Allocation){
    .address = kind == ALLOCATION_PINNED ? (guintptr) bytes : take_address (size),
    .size = size,
    .bytes = bytes,
    .chunk_is_filled = g_new0 (gint, size / CHUNK_SIZE + 1),
    .kind = kind,
    .device = device,
  };
  used[device] += get_footprint (kind, size);
  g_tree_insert (get_table (), (gpointer) self->address, self);
  return self;
}

static void
allocation_clear (gpointer data)
{
  Allocation *self = data;

  munmap (self->bytes, self->size);
  g_free (self->chunk_is_filled);
}

void
allocation_unref (Allocation *self)
{
  g_atomic_rc_box_release_full (self, allocation_clear);
}

void
allocation_free (Allocation *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (!g_atomic_int_compare_and_exchange (&self->is_freed, FALSE, TRUE))
    return;
  used[self->device] -= get_footprint (self->kind, self->size);
  g_tree_remove (get_table (), (gpointer) self->address);
  allocation_unref (self);
}

/* Variables are left to their modules. */
void
allocation_free_all (int device)
{
  g_autoptr (GPtrArray) owned = g_ptr_array_new_with_free_func ((GDestroyNotify) allocation_unref);

  g_mutex_lock (&lock);
  for (GTreeNode *node = g_tree_node_first (get_table ()); node; node = g_tree_node_next (node))
    {
      Allocation *allocation = g_tree_node_value (node);

      if (allocation->device == device && allocation->kind != ALLOCATION_VARIABLE)
        g_ptr_array_add (owned, g_atomic_rc_box_acquire (allocation));
    }
  g_mutex_unlock (&lock);

  for (guint i = 0; i < owned->len; i++)
    allocation_free (owned->pdata[i]);
}

gsize
allocation_get_used (int device)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  return used[device];
}

Allocation *
allocation_find (guint64 address)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  GTreeNode *above = g_tree_upper_bound (get_table (), (gpointer) address);
  GTreeNode *node = above != NULL ? g_tree_node_previous (above) : g_tree_node_last (get_table ());

  if (node == NULL || !allocation_holds (g_tree_node_value (node), address, 1))
    return NULL;
  return g_atomic_rc_box_acquire (g_tree_node_value (node));
}

guint8 *
allocation_get_bytes (Allocation *self, guint64 address, gsize size)
{
  gsize offset = address - self->address;

  for (gsize chunk = offset / CHUNK_SIZE; chunk * CHUNK_SIZE < offset + size; chunk++)
    {
      g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
      gsize start = chunk * CHUNK_SIZE;

      if (!self->chunk_is_filled[chunk])
        memset (self->bytes + start, JUNK_BYTE, MIN (CHUNK_SIZE, self->size - start));
      g_atomic_int_set (&self->chunk_is_filled[chunk], TRUE);
    }
  return self->bytes + offset;
}
