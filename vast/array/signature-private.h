/* The signatures of concrete arrays, and which of them share memory. */

#pragma once

#include "vast/array/array-private.h"
#include "vast/ir/trace-private.h"

/* The signature of an array that shares no memory with another input. */
VastSignature vast_signature_of (VastArray *array, gint number);

/* Forms the groups. A weak scalar is in none. */
void vast_signatures_find_aliases (VastSignature *signatures, VastArray *const *arrays,
                                   guint n_arrays);

/* The signatures of a list of arrays. Only code that writes needs to know of aliases. */
VastSignature *vast_signatures_new (const GPtrArray *arrays, gboolean find_aliases);

/* FALSE only where two concrete arrays are proved to share no byte. */
gboolean vast_arrays_may_overlap (VastArray *first, VastArray *second);
