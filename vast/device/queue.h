#pragma once

#include <vast/types.h>

G_BEGIN_DECLS

VAST_API VastQueue *vast_queue_new (VastDevice *device);
VAST_API VastDevice *vast_queue_get_device (VastQueue *self);
VAST_API void vast_queue_push_thread_default (VastQueue *self);
VAST_API void vast_queue_pop_thread_default (VastQueue *self);
VAST_API gboolean vast_queue_flush (VastQueue *self, GError **error);
VAST_API VastEvent *vast_queue_record_event (VastQueue *self, GError **error);
VAST_API gboolean vast_queue_finish (VastQueue *self, GError **error);

G_END_DECLS
