#include "vast/routines/groups-private.h"

#include "vast/ir/formula-private.h"
#include "vast/ir/procedures-private.h"

/* These follow cl/groups.cl. */
#define TILE_PER_ITEM 7
#define DIGIT_BITS 8

/* A group reads the totals of the spans before its own, one by one. */
#define MAX_SPANS 1024

static gint64
get_group_size (const VastTrace *trace)
{
  return trace->device->info.target.group_size;
}

/* Cuts each of @n_rows into as many spans as fill the device. A span has whole tiles, and fits 31 bits. */
static gint64
choose_span (const VastTrace *trace, gint64 n_rows, gint64 length, gint64 tile)
{
  gint64 n_groups = trace->device->info.target.n_workers / get_group_size (trace);
  gint64 n_spans = CLAMP (n_groups / n_rows, 1, MAX_SPANS);

  return MIN (vast_divide_up (length, n_spans * tile), G_MAXINT32 / tile) * tile;
}

static const VastValue *
allocate_vector (VastTrace *trace, VastDType dtype, gint64 length)
{
  return vast_trace_allocate (trace, dtype, &(VastLayout){ 1, 0, { length } });
}

const VastValue *
vast_groups_scan (VastTrace *trace, gboolean multiplies, const VastValue *terms)
{
  const gint64 *shape = terms->layout->shape;
  gint64 tile = TILE_PER_ITEM * (get_group_size (trace) / shape[2]);
  gint64 span = choose_span (trace, shape[0], shape[1], tile);
  gint64 n_groups = shape[0] * vast_divide_up (shape[1], span);
  VastGroupScan scan = { .terms = terms,
                         .totals = terms,
                         .length = shape[1],
                         .n_columns = shape[2],
                         .span = span,
                         .multiplies = multiplies };

  if (span < shape[1])
    {
      scan.results = allocate_vector (trace, terms->dtype, n_groups * shape[2]);
      vast_trace_group_scan (trace, terms->dtype, n_groups, scan);
      scan.totals = scan.results;
    }
  scan.results = vast_trace_allocate (trace, terms->dtype, terms->layout);
  scan.stores_all = TRUE;
  vast_trace_group_scan (trace, terms->dtype, n_groups, scan);
  return scan.results;
}

/* Sorts */

typedef struct
{
  const VastValue *keys;
  const VastValue *places; /* of rank 0 if they are not wanted, and before the first pass */
} Sorted;

static Sorted
allocate_sorted (VastTrace *trace, const VastValue *keys, gboolean has_places)
{
  return (Sorted){ vast_trace_allocate (trace, keys->dtype, keys->layout),
                   vast_trace_allocate (trace, VAST_DTYPE_INT64,
                                        has_places ? keys->layout : &(VastLayout){ .rank = 0 }) };
}

static Sorted
sort_by_ranks (VastTrace *trace, const VastValue *keys, gboolean descends, gboolean has_places)
{
  gint64 size = vast_layout_get_size (keys->layout);
  gint64 length = keys->layout->shape[keys->layout->rank - 1];
  Sorted to = allocate_sorted (trace, keys, has_places);

  vast_trace_group_rank_sort (trace, keys->dtype,
                              vast_divide_up (size / length, get_group_size (trace) / length),
                              (VastGroupRankSort){ .to = to.keys,
                                                   .to_places = to.places,
                                                   .keys = keys,
                                                   .n_keys = size,
                                                   .length = length,
                                                   .descends = descends,
                                                   .has_places = has_places });
  return to;
}

static Sorted
sort_by_digit (VastTrace *trace, Sorted from, gint shift, gboolean descends, gboolean has_places)
{
  const VastLayout *layout = from.keys->layout;
  gint64 length = layout->shape[layout->rank - 1], n_rows = vast_layout_get_size (layout) / length;
  gint64 span = choose_span (trace, n_rows, length, TILE_PER_ITEM * get_group_size (trace));
  gint64 n_spans = vast_divide_up (length, span);
  const VastValue *counts = vast_trace_allocate (
      trace, VAST_DTYPE_INT64, &(VastLayout){ 3, 0, { n_rows << DIGIT_BITS, n_spans, 1 } });
  Sorted to = allocate_sorted (trace, from.keys, has_places);

  vast_trace_group_radix_histogram (trace, from.keys->dtype, n_rows * n_spans,
                                    (VastGroupRadixHistogram){ .counts = counts,
                                                               .keys = from.keys,
                                                               .length = length,
                                                               .span = span,
                                                               .shift = shift,
                                                               .descends = descends });
  vast_trace_group_radix_scatter (
      trace, from.keys->dtype, n_rows * n_spans,
      (VastGroupRadixScatter){ .to = to.keys,
                               .to_places = to.places,
                               .keys = from.keys,
                               .places = from.places,
                               .totals =
                                   n_spans > 1 ? vast_groups_scan (trace, FALSE, counts) : counts,
                               .length = length,
                               .span = span,
                               .shift = shift,
                               .descends = descends,
                               .has_places = has_places });
  return to;
}

const VastValue *
vast_groups_sort (VastTrace *trace, const VastValue *x, gint n_bits, gboolean descends,
                  const VastValue **places)
{
  Sorted sorted = { vast_trace_pack (trace, x, x->dtype),
                    vast_trace_allocate (trace, VAST_DTYPE_INT64, &(VastLayout){ .rank = 0 }) };

  if (x->layout->shape[x->layout->rank - 1] <= get_group_size (trace))
    sorted = sort_by_ranks (trace, sorted.keys, descends, places != NULL);
  else
    for (gint shift = 0; shift < n_bits; shift += DIGIT_BITS)
      sorted = sort_by_digit (trace, sorted, shift, descends, places != NULL);
  if (places != NULL)
    *places = sorted.places;
  return sorted.keys;
}

/* Counts and scatters */

const VastValue *
vast_groups_count (VastTrace *trace, const VastValue *x, const VastValue *edges, gint64 n_bins)
{
  VastDType dtype = vast_value_promote (x, edges);
  gint64 length = vast_layout_get_size (x->layout);
  gint64 span = choose_span (trace, 1, length, TILE_PER_ITEM * get_group_size (trace));
  gint64 n_groups = vast_divide_up (length, span), n_sharing = G_MAXUINT32 / span;
  const VastValue *rows =
      vast_trace_fill (trace, WHOLE (0), VAST_DTYPE_UINT32,
                       &(VastLayout){ 2, 0, { vast_divide_up (n_groups, n_sharing), n_bins } });

  x = vast_trace_pack (trace, x, dtype);
  vast_trace_group_count (
      trace, dtype, n_groups,
      (VastGroupCount){ .counts = rows,
                        .values = x,
                        .edges = edges != NULL ? vast_trace_pack (trace, edges, dtype) : x,
                        .length = length,
                        .span = span,
                        .n_bins = n_bins,
                        .n_sharing = n_sharing,
                        .has_edges = edges != NULL });
  rows = vast_trace_reduce (trace, VAST_REDUCER_ADD, CAST (rows, VAST_DTYPE_INT64), VAST_AXIS (0));
  return vast_trace_drop_axes (trace, rows, VAST_AXIS (0));
}

void
vast_groups_add (VastTrace *trace, const VastValue *target, const VastValue *offsets,
                 const VastValue *values)
{
  gint64 count = offsets->layout->shape[0], lowest, highest;
  VastGroupAddSegments add = { .target = target, .count = count };
  VastPick order = { NULL };

  vast_layout_get_bounds (target->layout, &lowest, &highest);
  add.lowest = lowest - target->layout->offset;
  add.offsets = vast_groups_sort (trace, MINUS (offsets, WHOLE (add.lowest)),
                                  (gint) g_bit_storage (highest - lowest), FALSE,
                                  values->layout->shape[0] > 1 ? &order.index : NULL);
  add.values = order.index != NULL
                   ? vast_trace_pick (trace, values, values->layout, &order)
                   : vast_trace_fill (trace, values, values->dtype, offsets->layout);
  do
    {
      count = vast_divide_up (add.count, get_group_size (trace));
      add.last_offsets = allocate_vector (trace, VAST_DTYPE_INT64, count);
      add.last_sums = allocate_vector (trace, target->dtype, count);
      vast_trace_group_add_segments (trace, target->dtype, count, add);
      add.offsets = add.last_offsets;
      add.values = add.last_sums;
      add.count = count;
    }
  while (count > 1);
}

void
vast_groups_assign (VastTrace *trace, const VastValue *target, const VastValue *offsets,
                    const VastValue *values)
{
  gint64 count = offsets->layout->shape[0], n_bits = g_bit_storage (count + count / 2);
  gint64 n_slots = (gint64) 1 << n_bits;
  const VastValue *owners =
      vast_trace_fill (trace, WHOLE (-1), VAST_DTYPE_INT32, &(VastLayout){ 1, 0, { n_slots } });

  vast_trace_group_claim_offsets (
      trace, VAST_DTYPE_INT64, vast_divide_up (count, get_group_size (trace)),
      (VastGroupClaimOffsets){
          .owners = owners, .offsets = offsets, .count = count, .n_bits = n_bits });
  vast_trace_group_store_claimed (trace, target->dtype,
                                  vast_divide_up (n_slots, get_group_size (trace)),
                                  (VastGroupStoreClaimed){ .target = target,
                                                           .owners = owners,
                                                           .offsets = offsets,
                                                           .values = values,
                                                           .n_slots = n_slots });
}
