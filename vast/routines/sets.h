#pragma once

#include <vast/types.h>

G_BEGIN_DECLS

VAST_API VastArray **vast_nonzero (VastArray *x, GError **error);
VAST_API VastArray *vast_unique_all (VastArray *x, VastArray **indices, VastArray **inverse,
                                     VastArray **counts, GError **error);
VAST_API VastArray *vast_unique_values (VastArray *x, GError **error);
VAST_API VastArray *vast_unique_counts (VastArray *x, VastArray **counts, GError **error);
VAST_API VastArray *vast_unique_inverse (VastArray *x, VastArray **inverse, GError **error);
VAST_API VastArray *vast_repeat_each (VastArray *x, VastArray *counts, gint64 axis, GError **error);

G_END_DECLS
