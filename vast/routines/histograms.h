#pragma once

#include <vast/types.h>

G_BEGIN_DECLS

VAST_API VastArray *vast_bincount_within (VastArray *x, VastArray *weights, gint64 length,
                                          GError **error);
VAST_API VastArray *vast_bincount (VastArray *x, VastArray *weights, gint64 minlength,
                                   GError **error);
VAST_API VastArray *vast_histogram (VastArray *x, VastArray *edges, VastArray *weights,
                                    GError **error);
VAST_API VastArray *vast_histogram_edges (VastArray *x, gint64 n_bins, gdouble lowest,
                                          gdouble highest, GError **error);

G_END_DECLS
