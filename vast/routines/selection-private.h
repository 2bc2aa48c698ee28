#pragma once

#include "vast/routines/routines-private.h"

typedef enum
{
  VAST_SELECTION_SELECT,
  VAST_SELECTION_ASSIGN_AT,
  VAST_SELECTION_ADD_AT,
} VastSelection;

/* Refuses an index that lacks an item for each of its arrays. */
gboolean vast_index_check_arrays (VastIndex index, VastArray **arrays, gsize n_arrays,
                                  GError **error);

/* Calls one of those routines with any arrays of integers and masks. A write gives its destination. */
VastArray *vast_apply_index (VastSelection routine, VastArray *x, VastIndex index,
                             VastArray **arrays, gsize n_arrays, VastArray *value, GError **error);

/* The same routines, for the positions of one mask: they are in range, and none comes twice. */
extern const VastRoutine vast_masked_routines[];

/* Like vast_array_get_item () and vast_array_set_item () for an index without arrays, if they take no wait of
 * any kind. Otherwise they give NULL or FALSE, having done nothing. */
VastArray *vast_get_item_at_once (VastArray *self, const gint64 *numbers, gsize length);
gboolean vast_set_item_at_once (VastArray *self, const gint64 *numbers, gsize length,
                                VastArray *value);
