#pragma once

#include <vast/types.h>

G_BEGIN_DECLS

#define VAST_TYPE_MAP_FLAGS (vast_map_flags_get_type ())

/**
 * VastMapFlags:
 * @VAST_MAP_READ: the host reads through the mapping
 * @VAST_MAP_WRITE: the host writes through the mapping; what it leaves alone keeps its value
 *
 * What the host does with a mapping.
 */
typedef enum
{
  VAST_MAP_READ = 1 << 0,
  VAST_MAP_WRITE = 1 << 1,
} VastMapFlags;

/**
 * VastReleaseFunc:
 * @user_data: (closure): what was given with the memory
 *
 * Gives foreign memory back to its owner. Any thread may call it.
 */
typedef void (*VastReleaseFunc) (gpointer user_data);

VAST_API GType vast_map_flags_get_type (void);

VAST_API VastMemRef *vast_mem_ref_new (VastDevice *device, gsize size, GError **error);
VAST_API VastMemRef *vast_mem_ref_new_for_data (VastDevice *device, gpointer data, gsize size,
                                                VastMapFlags access, VastReleaseFunc release,
                                                gpointer user_data, GError **error);
VAST_API gsize vast_mem_ref_get_size (VastMemRef *self);
VAST_API VastDevice *vast_mem_ref_get_device (VastMemRef *self);
VAST_API VastMemRef *vast_mem_ref_slice (VastMemRef *self, gsize start, gsize end, GError **error);
VAST_API GBytes *vast_mem_ref_map (VastMemRef *self, VastMapFlags flags, GError **error);
VAST_API gboolean vast_mem_ref_copy_to (VastMemRef *self, VastMemRef *other, GError **error);

VAST_API guint64 vast_mapping_get_address (GBytes *mapping);

G_END_DECLS
