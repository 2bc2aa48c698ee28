/* The quickest way of a call: on the calling thread and with no plan, whatever its shapes.
 *
 * Each function gives NULL or FALSE, and has done nothing, for a call that is not small, that other work must
 * precede, or that is wrong in any way. None may be called while a graph is being recorded. For @may_wait, see
 * host-access-private.h. */

#pragma once

#include "vast/graph/routine-private.h"

/* Gives the result, or the destination of a write. The arguments need not have been checked. */
VastArray *vast_run_small_call (const VastCall *call, VastArray *const *arrays, gboolean may_wait);

/* Gives the element of a concrete array at @offset of its memory, as an inline scalar. */
VastArray *vast_read_small_element (VastArray *array, gint64 offset, gboolean may_wait);

/* Writes there a weak or inline scalar that has the array's dtype. */
gboolean vast_write_small_element (VastArray *array, gint64 offset, VastArray *value,
                                   gboolean may_wait);

/* An index of the first axes of an array: one mask, or arrays of integers that all have the same shape. */
typedef struct
{
  VastArray *x;
  VastArray *const *arrays;
  gsize n_arrays;
} VastSmallIndex;

VastArray *vast_select_small (VastSmallIndex index);

/* @value has the dtype of the array, and the shape of the selection. */
gboolean vast_assign_small (VastSmallIndex index, VastArray *value);

/* Gives the positions that a mask marks, in row-major order. */
VastArray *vast_find_small_positions (VastArray *mask);

/* Whether to pack `x[mask]` at once, since its length costs less to find than to leave open. The answer does not
 * depend on timing. */
gboolean vast_prefers_packing (VastArray *x, VastArray *mask);

/* Joins arrays along their first axis, or if it @stacks along a new one before that. */
VastArray *vast_join_small (VastArray *const *pieces, gsize n_pieces, gboolean stacks);
