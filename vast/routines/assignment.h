#pragma once

#include <vast/types.h>

G_BEGIN_DECLS

VAST_API gboolean vast_array_assign (VastArray *self, VastArray *value, GError **error);
VAST_API gboolean vast_array_update (VastArray *self, const gchar *operation, VastArray *value,
                                     GError **error);

G_END_DECLS
