/* Every class of the library, so that a method can live in the folder that has what it needs. */

#pragma once

#include <gio/gio.h>

#define VAST_API __attribute__ ((visibility ("default")))

G_BEGIN_DECLS

#define VAST_TYPE_DEVICE (vast_device_get_type ())
VAST_API
G_DECLARE_FINAL_TYPE (VastDevice, vast_device, VAST, DEVICE, GObject)

#define VAST_TYPE_QUEUE (vast_queue_get_type ())
VAST_API
G_DECLARE_FINAL_TYPE (VastQueue, vast_queue, VAST, QUEUE, GObject)

#define VAST_TYPE_EVENT (vast_event_get_type ())
VAST_API
G_DECLARE_FINAL_TYPE (VastEvent, vast_event, VAST, EVENT, GObject)

#define VAST_TYPE_MEM_REF (vast_mem_ref_get_type ())
VAST_API
G_DECLARE_FINAL_TYPE (VastMemRef, vast_mem_ref, VAST, MEM_REF, GObject)

#define VAST_TYPE_ALLOCATOR (vast_allocator_get_type ())
VAST_API
G_DECLARE_INTERFACE (VastAllocator, vast_allocator, VAST, ALLOCATOR, GObject)

#define VAST_TYPE_CACHING_ALLOCATOR (vast_caching_allocator_get_type ())
VAST_API
G_DECLARE_FINAL_TYPE (VastCachingAllocator, vast_caching_allocator, VAST, CACHING_ALLOCATOR,
                      GObject)

#define VAST_TYPE_MEMORY_POOL (vast_memory_pool_get_type ())
VAST_API
G_DECLARE_FINAL_TYPE (VastMemoryPool, vast_memory_pool, VAST, MEMORY_POOL, GObject)

#define VAST_TYPE_ARRAY (vast_array_get_type ())
VAST_API
G_DECLARE_FINAL_TYPE (VastArray, vast_array, VAST, ARRAY, GObject)

#define VAST_TYPE_OPERATION (vast_operation_get_type ())
VAST_API
G_DECLARE_DERIVABLE_TYPE (VastOperation, vast_operation, VAST, OPERATION, GObject)

#define VAST_TYPE_GRAPH (vast_graph_get_type ())
VAST_API
G_DECLARE_FINAL_TYPE (VastGraph, vast_graph, VAST, GRAPH, GObject)

#define VAST_TYPE_GRAPH_EXECUTOR (vast_graph_executor_get_type ())
VAST_API
G_DECLARE_FINAL_TYPE (VastGraphExecutor, vast_graph_executor, VAST, GRAPH_EXECUTOR, GObject)

#define VAST_TYPE_PROFILE (vast_profile_get_type ())
VAST_API
G_DECLARE_FINAL_TYPE (VastProfile, vast_profile, VAST, PROFILE, GObject)

#define VAST_TYPE_GENERATOR (vast_generator_get_type ())
VAST_API
G_DECLARE_FINAL_TYPE (VastGenerator, vast_generator, VAST, GENERATOR, GObject)

G_END_DECLS
