#pragma once

#include <vast/core/dtype.h>

G_BEGIN_DECLS

VAST_API VastArray *vast_cumulative_sum (VastArray *x, gint64 axis, VastDType dtype,
                                         gboolean include_initial, GError **error);
VAST_API VastArray *vast_cumulative_prod (VastArray *x, gint64 axis, VastDType dtype,
                                          gboolean include_initial, GError **error);

G_END_DECLS
