#pragma once

#include <vast/core/dtype.h>

G_BEGIN_DECLS

VAST_API VastMemoryPool *vast_memory_pool_new (VastDevice *device, GError **error);
VAST_API VastDevice *vast_memory_pool_get_device (VastMemoryPool *self);

VAST_API VastMemRef *vast_memory_pool_reserve (VastMemoryPool *self, gsize bytes, GError **error);
VAST_API VastArray *vast_memory_pool_reserve_array (VastMemoryPool *self, VastDType dtype,
                                                    const gint64 *shape, gsize rank,
                                                    GError **error);

VAST_API gsize vast_memory_pool_get_size (VastMemoryPool *self);
VAST_API gsize vast_memory_pool_get_reserved (VastMemoryPool *self);
VAST_API gsize vast_memory_pool_get_n_reservations (VastMemoryPool *self);
VAST_API gboolean vast_memory_pool_resize (VastMemoryPool *self, gsize bytes, GError **error);
VAST_API gboolean vast_memory_pool_shrink_to_fit (VastMemoryPool *self, GError **error);

VAST_API gsize vast_memory_pool_get_alignment (VastMemoryPool *self);
VAST_API gboolean vast_memory_pool_set_alignment (VastMemoryPool *self, gsize bytes,
                                                  GError **error);

G_END_DECLS
