/* Scans, sorts, counts and scatters as a GPU does them, by the procedures of cl/groups.cl. The arrays are real and not
 * empty. */

#pragma once

#include "vast/routines/routines-private.h"

/* With more columns, a work-item for each makes coalesced accesses by itself. */
#define VAST_MAX_GROUP_SCAN_COLUMNS 31

/* With more offsets, their positions do not fit the atomics of OpenCL 1.2. */
#define VAST_MAX_GROUP_ASSIGNMENT G_MAXINT32

static inline gboolean
vast_trace_has_groups (const VastTrace *trace)
{
  return trace->device->info.target.is_grid && trace->device->info.target.group_size >= 64;
}

/* @terms has the shape (any, length, columns), and is dense. It takes two launches at most. */
const VastValue *vast_groups_scan (VastTrace *trace, gboolean multiplies, const VastValue *terms);

/* As vast_lower_sort (). Only the lowest @n_bits of the keys differ, and each eight take three launches. */
const VastValue *vast_groups_sort (VastTrace *trace, const VastValue *x, gint n_bits,
                                   gboolean descends, const VastValue **places);

/* Counts in int64. Without @edges, the elements are the numbers of their bins. */
const VastValue *vast_groups_count (VastTrace *trace, const VastValue *x, const VastValue *edges,
                                    gint64 n_bins);

/* Both take dense vectors, and offsets from the first element of @target. The sums are the same at each run. Of the
 * values for one offset, the last is assigned. */
void vast_groups_add (VastTrace *trace, const VastValue *target, const VastValue *offsets,
                      const VastValue *values);
void vast_groups_assign (VastTrace *trace, const VastValue *target, const VastValue *offsets,
                         const VastValue *values);
