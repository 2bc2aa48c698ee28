/* The sizes, strides, offsets and scalars of a kernel, which it takes as one struct by value. */

#pragma once

#include "vast/core/scalar-private.h"

typedef struct _VastParameters VastParameters;

VastParameters *vast_parameters_new (void);
void vast_parameters_free (VastParameters *self);

/* Adds a field unless one has that name, and gives the expression that reads it. */
const gchar *vast_parameters_add (VastParameters *self, VastScalar value, const gchar *format, ...)
    G_GNUC_PRINTF (3, 4);

/* Where the bytes have the value of a field that has been added, once all are. */
gsize vast_parameters_locate (const VastParameters *self, const gchar *expression);

/* Declares the struct and gives its bytes. Wide fields come first, so no compiler pads between
 * them, and fields of one width keep their order. */
GBytes *vast_parameters_finish (VastParameters *self, GString *source);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (VastParameters, vast_parameters_free)
