#pragma once

#include <vast/types.h>

G_BEGIN_DECLS

VAST_API VastArray *vast_roll (VastArray *x, const gint64 *shifts, gsize n_shifts,
                               const gint64 *axes, gsize n_axes, GError **error);
VAST_API VastArray *vast_roll_flat (VastArray *x, gint64 shift, GError **error);
VAST_API VastArray *vast_tile (VastArray *x, const gint64 *counts, gsize n_counts, GError **error);
VAST_API VastArray *vast_repeat (VastArray *x, gint64 count, gint64 axis, GError **error);
VAST_API VastArray *vast_pad (VastArray *x, const gint64 *before, gsize n_before,
                              const gint64 *after, gsize n_after, const gchar *mode,
                              VastArray *value, GError **error);
VAST_API VastArray *vast_tril (VastArray *x, gint64 k, GError **error);
VAST_API VastArray *vast_triu (VastArray *x, gint64 k, GError **error);

G_END_DECLS
