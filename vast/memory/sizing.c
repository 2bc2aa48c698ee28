/* When a pool compacts, grows and shrinks.
 *
 * Free space in different slabs is gathered by replacing slabs with smaller ones, the emptiest first, and
 * adding one for the difference. The extra memory at any time is at most the contents of one slab. */

#include "vast/core/error-private.h"
#include "vast/memory/arena-private.h"
#include "vast/memory/supply-private.h"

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
  gboolean succeeded = slab->reserved == 0 || vast_slab_evacuate (slab, successor, error);

  if (slab->reserved == 0)
    vast_slab_free (slab);
  else if (successor->reserved == 0)
    vast_slab_free (successor);
  return succeeded;
}

/* Takes free space from loose slabs, one after another, until the pool has at most @ceiling bytes. It
 * keeps at least @floor. */
static gboolean
shed (VastArena *self, const GPtrArray *slabs, gsize ceiling, gsize floor, GError **error)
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
  guint64 room = vast_supply_get_room (self->device);

  return add_slab (self, MIN (MAX (self->size, SMALLEST_GROWTH), room / 2), size, error);
}

/* Makes a hole of @size in a new slab, from the free space of others and what more it takes. */
static gboolean
gather (VastArena *self, const GPtrArray *slabs, gsize size, GError **error)
{
  gsize before = self->size;

  return shed (self, slabs, before - MIN (size, before), 0, error)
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

  gsize free;
  g_autoptr (GPtrArray) slabs = list_loose_slabs (self, &free);

  return free < size || gather (self, slabs, size, error);
}

/* The last resort: the pool grows by no more than it must. */
static gboolean
scrape_together (VastArena *self, gsize size, GError **error)
{
  gsize free;
  g_autoptr (GPtrArray) slabs = list_loose_slabs (self, &free);

  return free == 0 || free + vast_supply_get_room (self->device) < size
         || gather (self, slabs, size, error);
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
      if (latest == NULL)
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

  gsize free;
  g_autoptr (GPtrArray) slabs = list_loose_slabs (self, &free);

  if (size >= self->size - free && !shed (self, slabs, size, size, error))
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
  gsize free;
  g_autoptr (GPtrArray) slabs = list_loose_slabs (self, &free);

  return shed (self, slabs, 0, 0, error);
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
