/* `x[k]` in a graph, for an array `k` of rank 0.
 *
 * Plain code reads `k` and gives a view. A graph does not know `k`, so it records a copy, and then keeps the two
 * alike: it selects the copy again after any write, and assigns it back after a write to the copy. */

#pragma once

#include "vast/graph/graph-private.h"

/* @selected is the result of the `select` that was recorded last. */
void vast_graph_make_dynamic_view (VastGraph *self, VastArray *selected);

/* Call these before recording a use of @array, and after recording a write to it. */
gboolean vast_graph_prepare_use (VastGraph *self, VastArray *array, GError **error);
gboolean vast_graph_finish_write (VastGraph *self, VastArray *array, GError **error);
