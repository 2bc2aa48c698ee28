#pragma once

#include <vast/core/dtype.h>

G_BEGIN_DECLS

VAST_API VastArray *vast_array_new_for_pixels (VastDevice *device, GBytes *pixels, VastDType dtype,
                                               gint height, gint width, gint n_channels,
                                               gsize row_stride, GError **error);
VAST_API GBytes *vast_array_to_pixels (VastArray *self, gsize *row_stride, GError **error);

G_END_DECLS
