#include "vast/array/signature-private.h"

typedef struct
{
  guintptr space;
  gint64 start;
  gint64 end;
  gint64 first_element;
  gint input;
} Range;

VastSignature
vast_signature_of (VastArray *array, gint number)
{
  return (VastSignature){
    .dtype = array->dtype, .layout = &array->layout, .read_only = array->read_only, .group = number
  };
}

static Range
measure (VastArray *array, gint input)
{
  VastPlace place = vast_block_get_place (array->mem_ref->block);
  gint64 base = place.start + (gint64) array->mem_ref->offset;
  gint64 item_size = (gint64) vast_dtype_get_size (array->dtype);
  gint64 lowest, highest;

  vast_layout_get_bounds (&array->layout, &lowest, &highest);
  return (Range){
    .space = place.space,
    .start = base + lowest * item_size,
    .end = base + (highest + 1) * item_size,
    .first_element = base + array->layout.offset * item_size,
    .input = input,
  };
}

static gint
compare_ranges (gconstpointer a, gconstpointer b)
{
  const Range *first = a;
  const Range *second = b;

  if (first->space != second->space)
    return first->space < second->space ? -1 : 1;
  return (first->start > second->start) - (first->start < second->start);
}

void
vast_signatures_find_aliases (VastSignature *signatures, VastArray *const *arrays, guint n_arrays)
{
  g_autoptr (GArray) ranges = g_array_new (FALSE, FALSE, sizeof (Range));
  Range group = { .end = G_MININT64 };
  GMutexLocker *locker = vast_places_lock ();

  for (guint i = 0; i < n_arrays; i++)
    if (arrays[i]->mem_ref != NULL && vast_array_get_size (arrays[i]) > 0)
      g_array_append_vals (ranges, (Range[]){ measure (arrays[i], (gint) i) }, 1);
  g_mutex_locker_free (locker);
  g_array_sort (ranges, compare_ranges);

  for (guint i = 0; i < ranges->len; i++)
    {
      const Range *range = &g_array_index (ranges, Range, i);

      if (range->space != group.space || range->start >= group.end)
        group = *range;
      group.end = MAX (group.end, range->end);
      signatures[range->input].group = group.input;
      signatures[range->input].origin = range->first_element - group.start;
    }
}

VastSignature *
vast_signatures_new (const GPtrArray *arrays, gboolean find_aliases)
{
  VastSignature *signatures = g_new (VastSignature, arrays->len);

  for (guint i = 0; i < arrays->len; i++)
    signatures[i] = vast_signature_of (arrays->pdata[i], (gint) i);
  if (find_aliases)
    vast_signatures_find_aliases (signatures, (VastArray *const *) arrays->pdata, arrays->len);
  return signatures;
}

/* Only a reservation can move, so other host memory needs no lock. */
static gboolean
lie_apart_on_host (const VastBlock *a, const VastBlock *b)
{
  if (a->is_reservation || b->is_reservation || a->buffer.host == NULL || b->buffer.host == NULL)
    return FALSE;
  return (guintptr) a->buffer.host + a->buffer.size <= (guintptr) b->buffer.host
         || (guintptr) b->buffer.host + b->buffer.size <= (guintptr) a->buffer.host;
}

gboolean
vast_arrays_may_overlap (VastArray *first, VastArray *second)
{
  if (lie_apart_on_host (first->mem_ref->block, second->mem_ref->block))
    return FALSE;

  g_autoptr (GMutexLocker) locker = vast_places_lock ();
  VastArray *arrays[] = { first, second };
  Range ranges[] = { measure (first, 0), measure (second, 1) };
  VastRegion regions[2];

  for (guint i = 0; i < 2; i++)
    regions[i] = (VastRegion){ &arrays[i]->layout,
                               ranges[i].first_element - vast_array_get_offset (arrays[i]),
                               (gint64) vast_dtype_get_size (arrays[i]->dtype) };
  return ranges[0].space == ranges[1].space && vast_regions_may_overlap (regions[0], regions[1]);
}
