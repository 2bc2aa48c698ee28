#pragma once

#include <vast/types.h>

G_BEGIN_DECLS

/**
 * VastAllocatorInterface:
 * @allocate: gives at least that many bytes, aligned to 16; any thread may call it
 *
 * What an allocator implements.
 */
struct _VastAllocatorInterface
{
  /*< private >*/
  GTypeInterface parent_interface;

  /*< public >*/
  VastMemRef *(*allocate) (VastAllocator *self, gsize size, GError **error);
};

VAST_API VastMemRef *vast_allocator_allocate (VastAllocator *self, gsize size, GError **error);

VAST_API VastAllocator *vast_device_get_allocator (VastDevice *self);
VAST_API void vast_device_set_allocator (VastDevice *self, VastAllocator *allocator);
VAST_API VastAllocator *vast_device_get_host_allocator (VastDevice *self);
VAST_API void vast_device_set_memory_limit (VastDevice *self, guint64 bytes);

VAST_API guint64 vast_caching_allocator_get_cached (VastCachingAllocator *self);
VAST_API guint64 vast_caching_allocator_get_limit (VastCachingAllocator *self);
VAST_API void vast_caching_allocator_set_limit (VastCachingAllocator *self, guint64 bytes);
VAST_API gboolean vast_caching_allocator_set_limit_fraction (VastCachingAllocator *self,
                                                             gdouble fraction, GError **error);
VAST_API void vast_caching_allocator_trim (VastCachingAllocator *self);

G_END_DECLS
