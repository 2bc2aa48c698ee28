#pragma once

#include "vast/memory/allocation/allocator.h"
#include "vast/memory/block-private.h"

/* Exactly @size bytes of @device; a NULL allocator is the device's. */
VastMemRef *vast_device_allocate (VastDevice *device, VastAllocator *allocator, gsize size,
                                  GError **error);

/* The same from the device's allocator, or NULL unless that is its own cache and has a block ready. */
VastMemRef *vast_device_allocate_at_once (VastDevice *device, gsize size);

/* Memory from the device's own cache, which always starts a block. */
VastMemRef *vast_device_allocate_block (VastDevice *device, gsize size, GError **error);

/* A block of the host for transfers with @device, which is pinned if that can be had. */
VastMemRef *vast_device_allocate_staging (VastDevice *device, gsize size, GError **error);

/* It lasts as long as its device, which is for ever. @pinned_for may be NULL. */
VastCachingAllocator *vast_caching_allocator_new (VastDevice *device, VastDevice *pinned_for);
VastMemRef *vast_caching_allocator_allocate (VastCachingAllocator *self, gsize size,
                                             GError **error);
VastMemRef *vast_caching_allocator_allocate_at_once (VastCachingAllocator *self, gsize size);

/* Drops the last reference to a MemRef, if its block then only joins a cache. */
gboolean vast_mem_ref_free_at_once (VastMemRef *self);

/* Fills a block with junk, if VAST_DEBUG asks for that. */
void vast_block_poison (VastBlock *self);
