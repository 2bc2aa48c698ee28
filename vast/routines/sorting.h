#pragma once

#include <vast/types.h>

G_BEGIN_DECLS

VAST_API VastArray *vast_sort (VastArray *x, gint64 axis, gboolean descending, GError **error);
VAST_API VastArray *vast_argsort (VastArray *x, gint64 axis, gboolean descending, GError **error);
VAST_API VastArray *vast_searchsorted (VastArray *sorted, VastArray *values, gboolean right,
                                       GError **error);

G_END_DECLS
