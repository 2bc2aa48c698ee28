#pragma once

#include <vast/core/dtype.h>

G_BEGIN_DECLS

VAST_API VastArray *vast_empty (VastDevice *device, VastDType dtype, const gint64 *shape,
                                gsize rank, GError **error);
VAST_API VastArray *vast_zeros (VastDevice *device, VastDType dtype, const gint64 *shape,
                                gsize rank, GError **error);
VAST_API VastArray *vast_ones (VastDevice *device, VastDType dtype, const gint64 *shape, gsize rank,
                               GError **error);
VAST_API VastArray *vast_full (VastDevice *device, VastDType dtype, const gint64 *shape, gsize rank,
                               VastArray *value, GError **error);

VAST_API VastArray *vast_empty_like (VastArray *x, VastDType dtype, GError **error);
VAST_API VastArray *vast_zeros_like (VastArray *x, VastDType dtype, GError **error);
VAST_API VastArray *vast_ones_like (VastArray *x, VastDType dtype, GError **error);
VAST_API VastArray *vast_full_like (VastArray *x, VastDType dtype, VastArray *value,
                                    GError **error);

G_END_DECLS
