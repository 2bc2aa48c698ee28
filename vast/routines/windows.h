#pragma once

#include <vast/types.h>

G_BEGIN_DECLS

VAST_API VastArray *vast_diagonal (VastArray *x, gint64 offset, gint64 axis1, gint64 axis2,
                                   GError **error);
VAST_API VastArray *vast_sliding_windows (VastArray *x, gint64 length, gint64 axis, GError **error);

G_END_DECLS
