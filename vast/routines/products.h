#pragma once

#include <vast/types.h>

G_BEGIN_DECLS

VAST_API VastArray *vast_matmul (VastArray *x1, VastArray *x2, GError **error);
VAST_API VastArray *vast_tensordot (VastArray *x1, VastArray *x2, const gint64 *axes1,
                                    gsize n_axes1, const gint64 *axes2, gsize n_axes2,
                                    GError **error);
VAST_API VastArray *vast_vecdot (VastArray *x1, VastArray *x2, gint64 axis, GError **error);

G_END_DECLS
