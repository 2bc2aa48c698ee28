/* All that a plan may assume of an input. Where the input starts is not part of it. */

#pragma once

#include "vast/array/array-private.h"

typedef struct
{
  VastDType dtype;
  const VastLayout *layout;
  gboolean read_only;

  /* Inputs whose ranges of bytes overlap form a group, named by the one that starts lowest. */
  gint group;
  gint64 origin; /* the bytes from the start of that one to this one's first element */
} VastSignature;

/* The signature of an array that shares no memory with another input. */
VastSignature vast_signature_of (VastArray *array, gint number);

/* Forms the groups. A weak scalar is in none. */
void vast_signatures_find_aliases (VastSignature *signatures, VastArray *const *arrays,
                                   guint n_arrays);

/* The signatures of a list of arrays. Only code that writes needs to know of aliases. */
VastSignature *vast_signatures_new (const GPtrArray *arrays, gboolean find_aliases);

/* FALSE only where two concrete arrays are proved to share no byte. */
gboolean vast_arrays_may_overlap (VastArray *first, VastArray *second);
