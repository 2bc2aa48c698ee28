/* Where each reservation and each hole of a pool lies. */

#include "vast/memory/allocation/arena-private.h"
#include "vast/memory/allocation/budget-private.h"
#include "vast/memory/handover-private.h"

static gint
compare_sizes (gconstpointer a, gconstpointer b, gpointer unused)
{
  return (GPOINTER_TO_SIZE (a) > GPOINTER_TO_SIZE (b))
         - (GPOINTER_TO_SIZE (a) < GPOINTER_TO_SIZE (b));
}

void
vast_arena_init (VastArena *self, VastDevice *device, gsize alignment)
{
  self->device = device;
  self->alignment = alignment;
  self->slabs = g_ptr_array_new ();
  self->holes = g_tree_new_full (compare_sizes, NULL, NULL, g_free);
}

void
vast_arena_clear (VastArena *self)
{
  while (self->slabs->len > 0)
    vast_slab_free (self->slabs->pdata[0]);
  g_ptr_array_unref (self->slabs);
  g_tree_unref (self->holes);
}

static VastExtent *
add_extent (VastSlab *slab, gsize start, gsize size)
{
  VastExtent *self = g_new (VastExtent, 1);

  *self = (VastExtent){ slab, start, size, NULL, { self }, { self } };
  return self;
}

static void
list_hole (VastExtent *hole)
{
  GTree *holes = hole->slab->arena->holes;
  GQueue *peers = g_tree_lookup (holes, GSIZE_TO_POINTER (hole->size));

  if (peers == NULL)
    g_tree_insert (holes, GSIZE_TO_POINTER (hole->size), peers = g_new0 (GQueue, 1));
  g_queue_push_head_link (peers, &hole->in_list);
}

static void
unlist_hole (VastExtent *hole)
{
  GTree *holes = hole->slab->arena->holes;
  GQueue *peers = g_tree_lookup (holes, GSIZE_TO_POINTER (hole->size));

  g_queue_unlink (peers, &hole->in_list);
  if (peers->length == 0)
    g_tree_remove (holes, GSIZE_TO_POINTER (hole->size));
}

static void
remove_hole (VastExtent *hole)
{
  unlist_hole (hole);
  g_queue_unlink (&hole->slab->extents, &hole->in_slab);
  g_free (hole);
}

VastExtent *
vast_arena_find_hole (VastArena *self, gsize size)
{
  GTreeNode *node = g_tree_lower_bound (self->holes, GSIZE_TO_POINTER (size));

  return node != NULL ? g_queue_peek_head (g_tree_node_value (node)) : NULL;
}

/* Joins a neighbour to @hole, if it is one too. */
static void
absorb (VastExtent *hole, GList *neighbour)
{
  VastExtent *other = neighbour != NULL ? neighbour->data : NULL;

  if (other == NULL || other->block != NULL)
    return;
  hole->start = MIN (hole->start, other->start);
  hole->size += other->size;
  remove_hole (other);
}

VastExtent *
vast_extent_lift (VastExtent *self)
{
  VastSlab *slab = self->slab;
  VastExtent *hole = add_extent (slab, self->start, self->size);

  g_queue_insert_before_link (&slab->extents, &self->in_slab, &hole->in_slab);
  g_queue_unlink (&slab->extents, &self->in_slab);
  absorb (hole, hole->in_slab.prev);
  absorb (hole, hole->in_slab.next);
  list_hole (hole);
  slab->reserved -= self->size;
  slab->arena->reserved -= self->size;
  return hole;
}

static void
point_at_place (VastExtent *self)
{
  VastBuffer *buffer = &self->block->buffer;
  const VastBackend *backend = self->block->device->backend;

  if (buffer->handle != NULL)
    backend->release (self->block->device->native, buffer);
  self->block->alignment = self->slab->arena->alignment;
  buffer->handle = NULL;
  if (vast_device_get_translator (self->block->device) != NULL)
    {
      buffer->host = self->slab->block->buffer.host + self->slab->margin + self->start;
      return;
    }
  buffer->whole = &self->slab->block->buffer;
  buffer->origin = self->slab->margin + self->start;
}

VastExtent *
vast_extent_place (VastExtent *self, VastExtent *hole)
{
  VastSlab *slab = self->slab = hole->slab;

  self->start = hole->start;
  self->size = vast_round_up (self->size, slab->arena->alignment);
  g_assert (self->size <= hole->size);
  g_queue_insert_before_link (&slab->extents, &hole->in_slab, &self->in_slab);
  slab->reserved += self->size;
  slab->arena->reserved += self->size;
  point_at_place (self);

  if (hole->size == self->size)
    {
      remove_hole (hole);
      return NULL;
    }
  unlist_hole (hole);
  hole->start += self->size;
  hole->size -= self->size;
  list_hole (hole);
  return hole;
}

VastExtent *
vast_arena_reserve (VastArena *self, VastExtent *hole, gsize size)
{
  VastExtent *reservation = add_extent (NULL, 0, size);
  VastBlock *block = vast_block_new_for_buffer (self->device, (VastBuffer){ .size = size });

  block->is_reservation = TRUE;
  vast_block_inherit_events (block, hole->slab->block);
  reservation->block = block;
  vast_extent_place (reservation, hole);
  self->n_reservations++;
  self->debt -= MIN (self->debt, VAST_COST_OF (size));
  return reservation;
}

void
vast_arena_free (VastArena *self, VastExtent *reservation)
{
  /* The driver's last use of the memory must be among the events that the slab inherits. */
  if (reservation->block->buffer.handle != NULL && !vast_device_is_forked (self->device))
    {
      g_mutex_lock (&self->device->lock);
      vast_block_drop_handle (reservation->block, NULL);
      g_mutex_unlock (&self->device->lock);
    }
  vast_block_inherit_events (reservation->slab->block, reservation->block);
  vast_extent_lift (reservation);
  vast_block_free (reservation->block);
  g_free (reservation);
  self->n_reservations--;
}

/* Room to align addresses further than they come, where they are known. */
static gsize
get_padding (const VastArena *self)
{
  const VastDeviceInfo *info = &self->device->info;

  return info->shares_host_memory && info->alignment <= VAST_HOST_ALIGNMENT
             ? self->alignment - VAST_HOST_ALIGNMENT
             : 0;
}

gsize
vast_arena_get_largest_slab (const VastArena *self)
{
  return (self->device->info.max_allocation - get_padding (self)) / self->alignment
         * self->alignment;
}

VastSlab *
vast_slab_new (VastArena *arena, gsize wanted, gsize needed, GError **error)
{
  gsize padding = get_padding (arena);
  VastBlock *block = vast_budget_take (
      (VastDemand){ arena->device, NULL, wanted + padding, needed + padding }, error);

  if (block == NULL)
    return NULL;

  VastSlab *self = g_new0 (VastSlab, 1);
  VastExtent *hole = add_extent (self, 0, block->buffer.size - padding);

  self->arena = arena;
  self->block = block;
  self->margin = padding > 0 ? -(guintptr) block->buffer.host % arena->alignment : 0;
  self->size = hole->size;
  g_queue_push_head_link (&self->extents, &hole->in_slab);
  list_hole (hole);
  g_ptr_array_add (arena->slabs, self);
  arena->size += self->size;
  return self;
}

void
vast_slab_free (VastSlab *self)
{
  g_assert (self->reserved == 0);

  remove_hole (self->extents.head->data);
  g_ptr_array_remove_fast (self->arena->slabs, self);
  self->arena->size -= self->size;
  vast_budget_give_back (self->block);
  g_free (self);
}
