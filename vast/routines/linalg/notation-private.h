/* Einstein's notation, in which a label names an axis. A label is a letter, or for an axis under the ellipsis one of
 * the codes from 1 to VAST_MAX_RANK. */

#pragma once

#include "vast/array/array-private.h"

#define VAST_MAX_EINSUM_OPERANDS 64
#define VAST_N_LABELS 128

/* It is a string, and passed by value. */
typedef struct
{
  gchar text[VAST_N_LABELS];
} VastLabels;

typedef struct
{
  VastLabels inputs[VAST_MAX_EINSUM_OPERANDS];
  VastLabels output;
  gint64 extents[VAST_N_LABELS]; /* after broadcasting */
} VastNotation;

/* Labels each axis of @arrays and of the result, and checks that the extents of each label agree. */
gboolean vast_notation_init (VastNotation *self, const gchar *subscripts, VastArray *const *arrays,
                             gsize n_arrays, GError **error);
