#pragma once

#include <vast/core/dtype.h>

G_BEGIN_DECLS

VAST_API VastArray *vast_arange (VastDevice *device, VastDType dtype, VastArray *start,
                                 VastArray *stop, VastArray *step, GError **error);
VAST_API VastArray *vast_linspace (VastDevice *device, VastDType dtype, gdouble start, gdouble stop,
                                   gint64 num, gboolean endpoint, GError **error);
VAST_API VastArray *vast_linspace_between (VastDevice *device, VastDType dtype, VastArray *first,
                                           VastArray *last, gint64 num, gboolean endpoint,
                                           GError **error);
VAST_API VastArray *vast_eye (VastDevice *device, VastDType dtype, gint64 n_rows, gint64 n_cols,
                              gint64 k, GError **error);

G_END_DECLS
