/* Moves reservations. The copies and the change of address happen under the device's lock, where every
 * command resolves its addresses, so work is enqueued either before a move or after it.
 *
 * The copies use a slab's own buffer, which OpenCL does not let run beside work on its parts. So they
 * follow all the work on the slab, and all later work follows them. On a device with two tiers, the host
 * makes the copies, once the driver has finished with the slab. */

#include "vast/memory/allocation/allocator-private.h"
#include "vast/memory/allocation/arena-private.h"
#include "vast/memory/allocation/budget-private.h"
#include "vast/memory/handover-private.h"
#include "vast/memory/mem-ref-private.h"
#include "vast/memory/ordering/submission-private.h"

/* A copy may not overlap itself. One that moves a short way goes through a buffer of this size. */
#define STAGING_SIZE ((gsize) 4 << 20)
#define LEAST_STAGING_SIZE ((gsize) 128 << 10)
#define MAX_DIRECT_STEPS 8

typedef struct
{
  VastQueue *queue;
  VastSlab *source;
  VastSlab *target;
  VastMemRef *staging; /* may be NULL */
  GPtrArray *after;    /* what the next command waits for */
} Mover;

static gboolean
is_fixed (const VastExtent *extent)
{
  return extent->block != NULL && vast_block_is_fixed (extent->block);
}

static gboolean
has_fixed (const VastSlab *slab)
{
  for (GList *link = slab->extents.head; link != NULL; link = link->next)
    if (is_fixed (link->data))
      return TRUE;
  return FALSE;
}

gboolean
vast_slab_has_fixed (VastSlab *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->arena->device->lock);

  return has_fixed (self);
}

static gboolean
copy (Mover *self, VastBlock *to, gsize offset, VastBlock *from, gsize source_offset, gsize size,
      GError **error)
{
  VastCommand command = { .kind = VAST_COMMAND_COPY,
                          .buffer = &to->buffer,
                          .offset = offset,
                          .size = size,
                          .source = &from->buffer,
                          .source_offset = source_offset };

  if (!vast_queue_enqueue (self->queue, &command, self->after, NULL, error))
    return FALSE;
  g_ptr_array_set_size (self->after, 0);
  return TRUE;
}

static gboolean
needs_staging (gsize size, gsize distance)
{
  return size > MAX_DIRECT_STEPS * distance && distance < STAGING_SIZE / 2;
}

/* Within a slab, bytes only move down. */
static gboolean
move_bytes (Mover *self, gsize to, gsize from, gsize size, GError **error)
{
  VastBlock *source = self->source->block, *target = self->target->block;
  gboolean is_staged = self->staging != NULL && needs_staging (size, from - to);
  gsize step = is_staged ? self->staging->size : source == target ? from - to : size;

  to += self->target->margin;
  from += self->source->margin;
  for (gsize done = 0; done < size; done += step)
    {
      gsize part = MIN (step, size - done);

      if (is_staged ? !copy (self, self->staging->block, 0, source, from + done, part, error)
                          || !copy (self, target, to + done, self->staging->block, 0, part, error)
                    : !copy (self, target, to + done, source, from + done, part, error))
        return FALSE;
    }
  return TRUE;
}

/* Packs reservations into @hole, with one copy for each run of them that stays together. */
static gboolean
pack (Mover *self, const GPtrArray *reservations, VastExtent *hole, GError **error)
{
  VastExtent **items = (VastExtent **) reservations->pdata;
  VastArena *arena = self->source->arena;

  for (guint first = 0, end = 1; first < reservations->len; end++)
    {
      const VastExtent *last = items[end - 1];
      gsize size = last->start + last->size - items[first]->start;

      if (end < reservations->len && last->size % arena->alignment == 0
          && items[end]->start == last->start + last->size)
        continue;
      if (!move_bytes (self, hole->start, items[first]->start, size, error))
        return FALSE;
      for (; first < end; first++)
        {
          VastExtent *left = vast_extent_lift (items[first]);

          hole = vast_extent_place (items[first], self->source == self->target ? left : hole);
          arena->debt += VAST_COST_OF (items[first]->size);
        }
    }
  return TRUE;
}

static void
collect_slab_events (VastSlab *slab, GPtrArray *events)
{
  for (GList *link = slab->extents.head; link != NULL; link = link->next)
    if (((VastExtent *) link->data)->block != NULL)
      vast_block_inherit_events (slab->block, ((VastExtent *) link->data)->block);
  vast_block_collect_events (slab->block, TRUE, events);
}

static void
record_on_slab (VastSlab *slab, VastEvent *event)
{
  vast_block_record (slab->block, TRUE, event);
  for (GList *link = slab->extents.head; link != NULL; link = link->next)
    if (((VastExtent *) link->data)->block != NULL)
      vast_block_record (((VastExtent *) link->data)->block, TRUE, event);
}

/* Moves the reservations from @link up to the next fixed one. */
static gboolean
move (Mover *self, GList *link, VastExtent *hole, GError **error)
{
  g_autoptr (GPtrArray) reservations = g_ptr_array_new ();
  g_autoptr (GPtrArray) after = self->after = vast_events_new ();
  g_autoptr (VastEvent) event = NULL;

  for (; link != NULL && !is_fixed (link->data); link = link->next)
    if (((VastExtent *) link->data)->block != NULL)
      g_ptr_array_add (reservations, link->data);
  collect_slab_events (self->source, after);
  collect_slab_events (self->target, after);
  if (self->staging != NULL)
    vast_block_collect_events (self->staging->block, TRUE, after);

  gboolean succeeded = pack (self, reservations, hole, error);

  if (!vast_queue_enqueue (self->queue, &(VastCommand){ .kind = VAST_COMMAND_MARK }, after, &event,
                           succeeded ? error : NULL))
    return FALSE;
  record_on_slab (self->source, event);
  record_on_slab (self->target, event);
  if (self->staging != NULL)
    vast_block_record (self->staging->block, TRUE, event);
  return succeeded;
}

/* Enqueues what gives the host the memory of a move, and lists the events that the move must follow. */
static gboolean
take_from_driver (const Mover *self, GPtrArray *events, GError **error)
{
  VastBlock *staging = self->staging != NULL ? self->staging->block : NULL;

  for (GList *link = self->source->extents.head; link != NULL; link = link->next)
    {
      const VastExtent *extent = link->data;

      if (extent->block != NULL && !is_fixed (extent)
          && !vast_block_drop_handle (extent->block, error))
        return FALSE;
    }
  collect_slab_events (self->source, events);
  collect_slab_events (self->target, events);
  if (staging == NULL)
    return TRUE;
  if (!vast_block_hand_to_host (staging, vast_block_choose_queue (staging), TRUE, error))
    return FALSE;
  vast_block_collect_events (staging, TRUE, events);
  return TRUE;
}

/* Takes the device's lock, unless it fails. Host addresses change under the host's lock too, where they
 * are compared. */
static gboolean
begin_move (Mover *self, GError **error)
{
  VastDevice *device = self->source->arena->device;

  self->queue = vast_queue_get_current (device);
  g_mutex_lock (&device->lock);
  while (device->first_tier != NULL)
    {
      g_autoptr (GPtrArray) events = vast_events_new ();
      gboolean succeeded = take_from_driver (self, events, error);

      if (succeeded && events->len == 0)
        {
          self->queue = vast_queue_get_first_tier (self->queue);
          g_mutex_lock (&device->first_tier->lock);
          break;
        }
      g_mutex_unlock (&device->lock);
      if (!succeeded || !vast_events_wait (events, error))
        return FALSE;
      g_mutex_lock (&device->lock);
    }
  return TRUE;
}

/* Gives up the locks, and passes on @succeeded. */
static gboolean
end_move (const Mover *self, gboolean succeeded)
{
  VastDevice *device = self->queue->device;

  if (device->first_tier != NULL)
    g_mutex_unlock (&device->first_tier->lock);
  g_mutex_unlock (&device->lock);
  if (vast_queue_is_blocking (self->queue) && self->source->block->write != NULL)
    vast_event_wait_fully (self->source->block->write, NULL);
  return succeeded;
}

/* The first hole of a stretch between fixed reservations that has @size bytes free. */
static VastExtent *
find_stretch (const VastSlab *self, gsize size)
{
  VastExtent *first_hole = NULL;
  gsize free = 0;

  for (GList *link = self->extents.head; link != NULL && free < size; link = link->next)
    {
      VastExtent *extent = link->data;

      if (extent->block == NULL)
        {
          first_hole = free == 0 ? extent : first_hole;
          free += extent->size;
        }
      else if (is_fixed (extent))
        free = 0;
    }
  return free >= size ? first_hole : NULL;
}

/* If the device's limit leaves no room for the staging buffer, a small one is made outside the budget.
 * Without any, a move takes more copies. */
static VastMemRef *
make_staging (VastSlab *slab, const VastExtent *hole)
{
  VastDevice *device = slab->arena->device;
  gsize size = MIN (slab->reserved / 4, STAGING_SIZE);

  if (size <= 2 * hole->size || !needs_staging (slab->reserved, hole->size))
    return NULL;

  VastMemRef *staging = size <= vast_budget_get_room (device)
                            ? vast_device_allocate_block (device, size, NULL)
                            : NULL;

  if (staging == NULL)
    {
      VastBlock *block = hole->size < LEAST_STAGING_SIZE / 2
                             ? vast_block_new (device, LEAST_STAGING_SIZE, NULL, NULL)
                             : NULL;

      return block != NULL ? vast_mem_ref_new_for_block (block, LEAST_STAGING_SIZE, NULL, NULL)
                           : NULL;
    }

  /* It may have been left mapped. */
  VastWork taking = { .uses = &(VastUse){ staging->block, TRUE }, .n_uses = 1 };

  if (!vast_submit (vast_queue_get_current (device), &taking, NULL, NULL))
    g_clear_object (&staging);
  return staging;
}

gboolean
vast_slab_compact (VastSlab *self, gsize size, GError **error)
{
  VastDevice *device = self->arena->device;

  g_mutex_lock (&device->lock);
  VastExtent *hole = find_stretch (self, size);
  g_mutex_unlock (&device->lock);

  if (hole == NULL)
    return TRUE;

  g_autoptr (VastMemRef) staging = make_staging (self, hole);
  Mover mover = { .source = self, .target = self, .staging = staging };

  if (!begin_move (&mover, error))
    return FALSE;
  /* Another thread may have fixed a reservation by now. */
  hole = find_stretch (self, size);
  return end_move (&mover, hole == NULL || move (&mover, &hole->in_slab, hole, error));
}

gboolean
vast_slab_evacuate (VastSlab *self, VastExtent *hole, GError **error)
{
  Mover mover = { .source = self, .target = hole->slab };

  return begin_move (&mover, error)
         && end_move (&mover, has_fixed (self) || move (&mover, self->extents.head, hole, error));
}
