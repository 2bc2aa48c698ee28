#pragma once

#include <vast/types.h>

G_BEGIN_DECLS

VAST_API VastArray *vast_concat (VastArray **arrays, gsize n_arrays, gint64 axis, GError **error);
VAST_API VastArray *vast_concat_flat (VastArray **arrays, gsize n_arrays, GError **error);
VAST_API VastArray *vast_stack (VastArray **arrays, gsize n_arrays, gint64 axis, GError **error);
VAST_API VastArray **vast_unstack (VastArray *x, gint64 axis, GError **error);
VAST_API VastArray **vast_broadcast_arrays (VastArray **arrays, gsize n_arrays, GError **error);
VAST_API VastArray **vast_meshgrid (VastArray **arrays, gsize n_arrays, gboolean is_cartesian,
                                    GError **error);
VAST_API VastArray *vast_diff (VastArray *x, gint64 axis, gint64 n, VastArray *prepend,
                               VastArray *append, GError **error);

G_END_DECLS
