#pragma once

#include <vast/types.h>

G_BEGIN_DECLS

VAST_API VastArray *vast_array_select (VastArray *self, const gchar *index, VastArray **arrays,
                                       gsize n_arrays, GError **error);
VAST_API gboolean vast_array_assign_at (VastArray *self, const gchar *index, VastArray **arrays,
                                        gsize n_arrays, VastArray *value, GError **error);
VAST_API gboolean vast_array_add_at (VastArray *self, const gchar *index, VastArray **arrays,
                                     gsize n_arrays, VastArray *value, GError **error);
VAST_API VastArray *vast_take (VastArray *x, VastArray *indices, gint64 axis, GError **error);
VAST_API VastArray *vast_take_along_axis (VastArray *x, VastArray *indices, gint64 axis,
                                          GError **error);

G_END_DECLS
