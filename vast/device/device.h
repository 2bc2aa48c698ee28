#pragma once

#include <vast/device/stats.h>

G_BEGIN_DECLS

VAST_API GPtrArray *vast_device_list (void);
VAST_API gchar **vast_device_list_problems (void);
VAST_API gboolean vast_device_set_default (VastDevice *self, GError **error);
VAST_API VastDevice *vast_device_get_default (GError **error);
VAST_API VastDevice *vast_device_get_current (GError **error);
VAST_API VastDevice *vast_device_open (const gchar *spec, GError **error);

VAST_API const gchar *vast_device_get_name (VastDevice *self);
VAST_API const gchar *vast_device_get_spec (VastDevice *self);
VAST_API guint64 vast_device_get_memory_size (VastDevice *self);
VAST_API gboolean vast_device_has_float64 (VastDevice *self);
VAST_API gboolean vast_device_shares_host_memory (VastDevice *self);
VAST_API gchar **vast_device_list_libraries (VastDevice *self);
VAST_API VastQueue *vast_device_get_queue (VastDevice *self);
VAST_API VastStats *vast_device_get_stats (VastDevice *self);
VAST_API gboolean vast_device_synchronize (VastDevice *self, GError **error);

G_END_DECLS
