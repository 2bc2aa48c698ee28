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
