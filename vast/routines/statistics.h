#pragma once

#include <vast/types.h>

G_BEGIN_DECLS

VAST_API VastArray *vast_sum (VastArray *x, GError **error);
VAST_API VastArray *vast_prod (VastArray *x, GError **error);
VAST_API VastArray *vast_min (VastArray *x, GError **error);
VAST_API VastArray *vast_max (VastArray *x, GError **error);
VAST_API VastArray *vast_all (VastArray *x, GError **error);
VAST_API VastArray *vast_any (VastArray *x, GError **error);
VAST_API VastArray *vast_argmin (VastArray *x, GError **error);
VAST_API VastArray *vast_argmax (VastArray *x, GError **error);
VAST_API VastArray *vast_mean (VastArray *x, GError **error);
VAST_API VastArray *vast_var (VastArray *x, GError **error);
VAST_API VastArray *vast_std (VastArray *x, GError **error);

VAST_API VastArray *vast_sum_over (VastArray *x, const gint64 *axes, gsize n_axes,
                                   gboolean keepdims, GError **error);
VAST_API VastArray *vast_prod_over (VastArray *x, const gint64 *axes, gsize n_axes,
                                    gboolean keepdims, GError **error);
VAST_API VastArray *vast_min_over (VastArray *x, const gint64 *axes, gsize n_axes,
                                   gboolean keepdims, GError **error);
VAST_API VastArray *vast_max_over (VastArray *x, const gint64 *axes, gsize n_axes,
                                   gboolean keepdims, GError **error);
VAST_API VastArray *vast_all_over (VastArray *x, const gint64 *axes, gsize n_axes,
                                   gboolean keepdims, GError **error);
VAST_API VastArray *vast_any_over (VastArray *x, const gint64 *axes, gsize n_axes,
                                   gboolean keepdims, GError **error);
VAST_API VastArray *vast_argmin_over (VastArray *x, const gint64 *axes, gsize n_axes,
                                      gboolean keepdims, GError **error);
VAST_API VastArray *vast_argmax_over (VastArray *x, const gint64 *axes, gsize n_axes,
                                      gboolean keepdims, GError **error);
VAST_API VastArray *vast_mean_over (VastArray *x, const gint64 *axes, gsize n_axes,
                                    gboolean keepdims, GError **error);
VAST_API VastArray *vast_var_over (VastArray *x, const gint64 *axes, gsize n_axes,
                                   gdouble correction, gboolean keepdims, GError **error);
VAST_API VastArray *vast_std_over (VastArray *x, const gint64 *axes, gsize n_axes,
                                   gdouble correction, gboolean keepdims, GError **error);

VAST_API VastArray *vast_count_nonzero (VastArray *x, GError **error);
VAST_API VastArray *vast_count_nonzero_over (VastArray *x, const gint64 *axes, gsize n_axes,
                                             gboolean keepdims, GError **error);

G_END_DECLS
