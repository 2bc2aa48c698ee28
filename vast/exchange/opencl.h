#pragma once

#include <vast/types.h>

G_BEGIN_DECLS

/* Handles are plain pointers, so that this header needs none of OpenCL's. */

VAST_API VastDevice *vast_device_open_cl_context (gpointer context, gpointer device_id,
                                                  GError **error);
VAST_API VastQueue *vast_queue_new_for_cl_queue (VastDevice *device, gpointer queue,
                                                 GError **error);
VAST_API VastMemRef *vast_mem_ref_new_for_cl_mem (VastQueue *queue, gpointer buffer,
                                                  GError **error);

VAST_API gpointer vast_device_get_cl_context (VastDevice *self, GError **error);
VAST_API gpointer vast_device_get_cl_device (VastDevice *self, GError **error);
VAST_API gpointer vast_queue_get_cl_queue (VastQueue *self, GError **error);
VAST_API gboolean vast_mem_ref_get_cl_mem (VastMemRef *self, VastQueue *queue, gpointer *buffer,
                                           gsize *offset, GError **error);

G_END_DECLS
