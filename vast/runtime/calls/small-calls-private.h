/* The quickest way of a call: by a recipe, on the calling thread, whatever its shapes. */

#pragma once

#include "vast/graph/routine-private.h"

/* Gives the result, or the destination of a write. It gives NULL, and has done nothing, for a call that is not
 * small, that would have to wait, or that is wrong in any way. The arguments need not have been checked. */
VastArray *vast_run_small_call (const VastCall *call, VastArray *const *arrays);

/* Likewise gives the element of a concrete array at @offset of its memory, as an inline scalar. */
VastArray *vast_read_small_element (VastArray *array, gint64 offset);

/* Likewise writes there a weak or inline scalar that has the array's dtype. */
gboolean vast_write_small_element (VastArray *array, gint64 offset, VastArray *value);
