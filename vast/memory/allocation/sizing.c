/* When a pool compacts, grows and shrinks.
 *
 * Free space in different slabs is gathered by replacing slabs with smaller ones, the emptiest first, and
 * adding one for the difference. The extra memory at any time is at most the contents of one slab. */

#include "vast/core/error-private.h"
#include "vast/memory/allocation/arena-private.h"
#include "vast/memory/allocation/budget-private.h"

#define SMALLEST_GROWTH ((gsize) 64 << 10)
/* A pool that is nearly full would compact at almost every request. With less than one part in this many
 * free, and this much debt, it grows instead. */
#define CRAMPED_PARTS 8
#define MAX_DEBT ((guint64) 256 << 20)

static gint
compare_contents (gconstpointer a, gconstpointer b)
{
  gsize first = (*(VastSlab *const *) a)->reserved, second = (*(VastSlab *const *) b)->reserved;

  return (first > second) - (first < second);
}

/* The slabs that can be made smaller, emptiest first, and their free space. */
static GPtrArray *
list_loose_slabs (VastArena *self, gsize *free)
{
  GPtrArray *slabs = g_ptr_array_new ();

  *free = 0;
  for (guint i = 0; i < self->slabs->len; i++)
    {
      VastSlab *slab = self->slabs->pdata[i];

      if (slab->reserved == slab->size || vast_slab_has_fixed (slab))
        continue;
      g_ptr_array_add (slabs, slab);
      *free += slab->size - slab->reserved;
    }
  g_ptr_array_sort (slabs, compare_contents);
  return slabs;
}

/* Frees whichever of the two is left empty. */
static gboolean
replace_slab (VastSlab *slab, VastSlab *successor, GError **error)
{
  gboolean succeeded =
      slab->reserved == 0 || vast_slab_evacuate (slab, successor->extents.head->data, error);

  if (slab->reserved == 0)
    vast_slab_free (slab);
  else if (successor->reserved == 0)
    vast_slab_free (successor);
  return succeeded;
}

/* How much more than now the pool holds at some time in replace_in_turn (). */
static gsize
measure_shedding (const VastArena *self, const GPtrArray *slabs, gsize ceiling, gsize floor)
{
  gsize size = self->size, peak = size;

  for (guint i = 0; i < slabs->len && size > ceiling; i++)
    {
      const VastSlab *slab = slabs->pdata[i];
      gsize cut = MIN (slab->size - slab->reserved, size - floor);

      peak = MAX (peak, size + (slab->reserved > 0 ? slab->size - cut : 0));
      size -= cut;
    }
  return peak - self->size;
}

/* Empties a slab into another that is in use, if there is such a pair. That needs no new memory. */
static gboolean
merge_two (VastArena *self, const GPtrArray *slabs, gboolean *has_merged, GError **error)
{
  *has_merged = FALSE;
  for (guint from = 0; from < slabs->len; from++)
    for (guint to = slabs->len - 1; to > from; to--)
      {
        VastSlab *source = slabs->pdata[from], *target = slabs->pdata[to];
        gsize free = target->size - target->reserved;

        if (source->reserved == 0 || source->reserved > free)
          continue;
        if (!vast_slab_compact (target, free, error))
          return FALSE;

        VastExtent *last = target->extents.tail->data;

        if (last->block == NULL && last->size == free && !vast_slab_evacuate (source, last, error))
          return FALSE;
        *has_merged = source->reserved == 0;
        return TRUE;
      }
  return TRUE;
}

/* Takes free space from loose slabs, one after another, until the pool has at most @ceiling bytes. It
 * keeps at least @floor. */
static gboolean
replace_in_turn (VastArena *self, const GPtrArray *slabs, gsize ceiling, gsize floor,
                 GError **error)
{
  for (guint i = 0; i < slabs->len && self->size > ceiling; i++)
    {
      VastSlab *slab = slabs->pdata[i];
      gsize size = slab->size - MIN (slab->size - slab->reserved, self->size - floor);
      /* An empty slab makes way first. */
      gboolean is_empty = slab->reserved == 0;

      if (is_empty)
        vast_slab_free (slab);
      if (size == 0)
        continue;

      VastSlab *successor = vast_slab_new (self, size, size, error);

      if (successor == NULL || (!is_empty && !replace_slab (slab, successor, error)))
        return FALSE;
    }
  return TRUE;
}

/* Shrinks the pool as replace_in_turn () does, if the device's limit leaves room for the moves. Else the
 * pool keeps its size. */
static gboolean
shed (VastArena *self, gsize ceiling, gsize floor, GError **error)
{
  for (gboolean has_merged;;)
    {
      gsize free;
      g_autoptr (GPtrArray) slabs = list_loose_slabs (self, &free);
      gsize extra = measure_shedding (self, slabs, ceiling, floor);
      guint64 room = vast_budget_get_room (self->device);

      if (extra <= room)
        return replace_in_turn (self, slabs, ceiling, floor, error);
      if (!merge_two (self, slabs, &has_merged, error))
        return FALSE;
      if (!has_merged)
        return vast_fail (error, VAST_ERROR_NO_MEMORY,
                          "%s is out of memory: moving the pool's contents takes %zu bytes for a "
                          "moment, and the limit leaves %" G_GUINT64_FORMAT,
                          self->device->spec, extra, room);
    }
}

static gsize
count_loose_bytes (VastArena *self)
{
  gsize free;

  g_ptr_array_unref (list_loose_slabs (self, &free));
  return free;
}

static gboolean
add_slab (VastArena *self, gsize wanted, gsize needed, GError **error)
{
  wanted = MIN (vast_round_up (wanted, self->alignment), vast_arena_get_largest_slab (self));
  return vast_slab_new (self, MAX (wanted, needed), needed, error) != NULL;
}

/* Doubles the pool, but leaves others half of what the device has left. */
static gboolean
grow (VastArena *self, gsize size, GError **error)
{
  guint64 room = vast_budget_get_room (self->device);

  return add_slab (self, MIN (MAX (self->size, SMALLEST_GROWTH), room / 2), size, error);
}

/* Makes a hole of @size in a new slab, from the free space of others and what more it takes. */
static gboolean
gather (VastArena *self, gsize size, GError **error)
{
  gsize before = self->size;

  return shed (self, before - MIN (size, before), 0, error)
         && add_slab (self, before - self->size, size, error);
}

/* Succeeds without a hole if that would take a larger pool. */
static gboolean
defragment (VastArena *self, gsize size, GError **error)
{
  g_ptr_array_sort (self->slabs, compare_contents);
  for (guint i = 0; i < self->slabs->len; i++)
    {
      VastSlab *slab = self->slabs->pdata[i];

      if (slab->size - slab->reserved >= size && !vast_slab_compact (slab, size, error))
        return FALSE;
      if (vast_arena_find_hole (self, size) != NULL)
        return TRUE;
    }

  return count_loose_bytes (self) < size || gather (self, size, error);
}

/* The last resort: the pool grows by no more than it must. */
static gboolean
scrape_together (VastArena *self, gsize size, GError **error)
{
  gsize free = count_loose_bytes (self);

  return free == 0 || free + vast_budget_get_room (self->device) < size
         || gather (self, size, error);
}

typedef gboolean (*Remedy) (VastArena *self, gsize size, GError **error);

VastExtent *
vast_arena_make_hole (VastArena *self, gsize size, GError **error)
{
  gsize free = self->size - self->reserved;
  gboolean grows_first =
      free < size || (free < self->size / CRAMPED_PARTS && self->debt > MAX_DEBT);
  Remedy remedies[] = { grows_first ? grow : defragment, grows_first ? defragment : grow,
                        scrape_together };
  g_autoptr (GError) failure = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (remedies); i++)
    {
      g_autoptr (GError) latest = NULL;
      VastExtent *hole =
          remedies[i](self, size, &latest) ? vast_arena_find_hole (self, size) : NULL;

      if (hole != NULL)
        return hole;
      /* A failure to grow has the figures of the request. */
      if (latest == NULL
          || (remedies[i] != grow && g_error_matches (latest, VAST_ERROR, VAST_ERROR_NO_MEMORY)))
        continue;
      g_clear_error (&failure);
      failure = g_steal_pointer (&latest);
      if (size > vast_arena_get_largest_slab (self)
          || !g_error_matches (failure, VAST_ERROR, VAST_ERROR_NO_MEMORY))
        break;
    }
  g_propagate_error (error, g_steal_pointer (&failure));
  return NULL;
}

static gboolean
extend (VastArena *self, gsize size, GError **error)
{
  guint n_before = self->slabs->len;

  while (self->size < size)
    {
      gsize part = MIN (size - self->size, vast_arena_get_largest_slab (self));

      if (vast_slab_new (self, part, part, error) != NULL)
        continue;
      while (self->slabs->len > n_before)
        vast_slab_free (self->slabs->pdata[n_before]);
      return FALSE;
    }
  return TRUE;
}

gboolean
vast_arena_resize (VastArena *self, gsize size, GError **error)
{
  if (size < self->reserved)
    return vast_fail (error, VAST_ERROR_VALUE,
                      "the pool cannot have %zu bytes, since %zu are reserved", size,
                      self->reserved);
  size = vast_round_up (MIN (size, G_MAXSSIZE), self->alignment);
  if (size >= self->size)
    return extend (self, size, error);

  if (size >= self->size - count_loose_bytes (self) && !shed (self, size, size, error))
    return FALSE;
  return self->size == size
         || vast_fail (error, VAST_ERROR_STATE,
                       "the pool cannot have %zu bytes, since reservations that are mapped or "
                       "exported pin more of it than that",
                       size);
}

gboolean
vast_arena_shrink_to_fit (VastArena *self, GError **error)
{
  return shed (self, 0, 0, error);
}

static gsize
measure_realigned (const VastSlab *slab, gsize alignment)
{
  gsize size = 0;

  for (GList *link = slab->extents.head; link != NULL; link = link->next)
    if (((VastExtent *) link->data)->block != NULL)
      size += vast_round_up (((VastExtent *) link->data)->size, alignment);
  return MAX (size, vast_round_up (slab->size, alignment));
}

static gboolean
refuse_realignment (GError **error)
{
  return vast_fail (error, VAST_ERROR_STATE,
                    "a larger alignment moves every reservation, and one is pinned by being "
                    "mapped or exported");
}

/* Every new slab is there before the first move, so that a lack of memory changes nothing. */
gboolean
vast_arena_realign (VastArena *self, gsize alignment, GError **error)
{
  g_autoptr (GPtrArray) slabs = g_ptr_array_copy (self->slabs, NULL, NULL);
  g_autoptr (GPtrArray) successors = g_ptr_array_new ();
  gsize previous = self->alignment;
  gboolean succeeded = TRUE;

  for (guint i = 0; alignment > previous && i < slabs->len; i++)
    if (vast_slab_has_fixed (slabs->pdata[i]))
      return refuse_realignment (error);
  self->alignment = alignment;
  for (guint i = 0; succeeded && alignment > previous && i < slabs->len; i++)
    {
      gsize size = measure_realigned (slabs->pdata[i], alignment);
      VastSlab *successor = vast_slab_new (self, size, size, error);

      succeeded = successor != NULL;
      if (succeeded)
        g_ptr_array_add (successors, successor);
    }
  for (guint i = 0; i < successors->len; i++)
    if (succeeded)
      succeeded = replace_slab (slabs->pdata[i], successors->pdata[i], error)
                  && (g_ptr_array_find (self->slabs, successors->pdata[i], NULL)
                      || refuse_realignment (error));
    else
      vast_slab_free (successors->pdata[i]);
  self->alignment = succeeded ? alignment : previous;
  return succeeded;
}
