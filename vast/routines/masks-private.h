/* `x[mask]` without a wait.
 *
 * Its length is unknown until the host has counted the mask. So the result starts as a *selection*: a copy of
 * all of x, and one of the mask. An elementwise function of selections by one mask is applied to the whole
 * copies, and writing one back through that mask is a `where`. Both copies are pending calls, which fuse away.
 * Any other use of the array *resolves* it: the marked elements are then packed, and that waits. */

#pragma once

#include "vast/routines/routines-private.h"

/* Packs the elements of @x that @mask marks along its first axes. */
typedef VastArray *(*VastPackFunc) (VastArray *x, VastArray *mask, GError **error);

/* These give NULL or FALSE, and do nothing, where the shapes are not sure to agree. */
VastArray *vast_selection_new (VastArray *x, VastArray *mask, VastPackFunc pack);
gboolean vast_selection_update (VastArray *self, const gchar *operation, VastArray *value);

/* The whole array of which @self is the part that @mask marks now. */
VastArray *vast_selection_get_whole (VastArray *self, VastArray *mask);

/* Of a selection of single elements: its whole array and its mask, to be reduced in its place. */
gboolean vast_selection_split (VastArray *self, VastArray **whole, VastArray **mask);

/* As vast_dispatch (), for an elementwise routine. */
VastArray *vast_dispatch_elementwise (const VastCall *call, VastArray *const *arrays,
                                      GError **error);
