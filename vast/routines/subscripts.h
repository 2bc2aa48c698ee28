#pragma once

#include <vast/core/index.h>

G_BEGIN_DECLS

VAST_API VastArray *vast_array_get_item (VastArray *self, const gint64 *index, gsize length,
                                         VastArray **arrays, gsize n_arrays, GError **error);
VAST_API gboolean vast_array_set_item (VastArray *self, const gint64 *index, gsize length,
                                       VastArray **arrays, gsize n_arrays, VastArray *value,
                                       GError **error);
VAST_API gboolean vast_array_add_to_item (VastArray *self, const gint64 *index, gsize length,
                                          VastArray **arrays, gsize n_arrays, VastArray *value,
                                          GError **error);

G_END_DECLS
