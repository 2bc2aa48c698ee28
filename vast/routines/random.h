#pragma once

#include <vast/core/dtype.h>

G_BEGIN_DECLS

VAST_API VastArray *vast_random_uniform (VastDevice *device, VastDType dtype, const gint64 *shape,
                                         gsize rank, VastArray *key, VastArray *low,
                                         VastArray *high, GError **error);
VAST_API VastArray *vast_random_normal (VastDevice *device, VastDType dtype, const gint64 *shape,
                                        gsize rank, VastArray *key, VastArray *mean,
                                        VastArray *deviation, GError **error);
VAST_API VastArray *vast_random_integers (VastDevice *device, VastDType dtype, const gint64 *shape,
                                          gsize rank, VastArray *key, VastArray *low,
                                          VastArray *high, GError **error);
VAST_API VastArray *vast_random_split (VastDevice *device, VastArray *key, gint64 count,
                                       GError **error);
VAST_API VastArray *vast_random_bits (VastArray *keys, VastArray *counters, GError **error);

G_END_DECLS
