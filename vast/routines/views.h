#pragma once

#include <vast/routines/conversion.h>

G_BEGIN_DECLS

VAST_API VastArray *vast_array_index (VastArray *self, const gchar *index, GError **error);
VAST_API VastArray *vast_array_slice_axis (VastArray *self, gint axis, gint64 start, gint64 stop,
                                           gint64 step, GError **error);

VAST_API VastArray *vast_reshape (VastArray *x, const gint64 *shape, gsize rank, VastCopyMode copy,
                                  GError **error);
VAST_API VastArray *vast_permute_dims (VastArray *x, const gint64 *axes, gsize n_axes,
                                       GError **error);
VAST_API VastArray *vast_matrix_transpose (VastArray *x, GError **error);
VAST_API VastArray *vast_broadcast_to (VastArray *x, const gint64 *shape, gsize rank,
                                       GError **error);
VAST_API VastArray *vast_expand_dims (VastArray *x, gint64 axis, GError **error);
VAST_API VastArray *vast_squeeze (VastArray *x, const gint64 *axes, gsize n_axes, GError **error);
VAST_API VastArray *vast_flip (VastArray *x, const gint64 *axes, gsize n_axes, GError **error);
VAST_API VastArray *vast_moveaxis (VastArray *x, const gint64 *sources, gsize n_sources,
                                   const gint64 *destinations, gsize n_destinations,
                                   GError **error);

G_END_DECLS
