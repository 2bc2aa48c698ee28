#pragma once

#include <vast/types.h>

G_BEGIN_DECLS

VAST_API VastArray *vast_load_image (GFile *file, VastDevice *device, GError **error);
VAST_API VastArray *vast_load_image_stack (GFile *file, VastDevice *device, GError **error);

VAST_API gboolean vast_save_image (GFile *file, VastArray *array, GError **error);
VAST_API gboolean vast_save_image_with_levels (GFile *file, VastArray *array, guint bits,
                                               gdouble black, gdouble white, GError **error);
VAST_API gboolean vast_save_png (GFile *file, VastArray *array, GError **error);
VAST_API gboolean vast_save_png_with_range (GFile *file, VastArray *array, gdouble black,
                                            gdouble white, GError **error);

G_END_DECLS
