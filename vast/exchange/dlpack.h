#pragma once

#include <vast/types.h>

G_BEGIN_DECLS

#define VAST_TYPE_DLPACK_FLAGS (vast_dlpack_flags_get_type ())

/**
 * VastDlpackFlags:
 * @VAST_DLPACK_NONE: a `DLManagedTensorVersioned` of version 1, on the array's device
 * @VAST_DLPACK_LEGACY: a `DLManagedTensor`, which has no version and cannot be read-only
 * @VAST_DLPACK_HOST: export a mapping, in the host's memory
 * @VAST_DLPACK_COPY: export a copy
 * @VAST_DLPACK_READ_ONLY: import as read-only, whatever the tensor says
 *
 * What kind of tensor is exchanged. It is a plain pointer, so that this header needs no `dlpack.h`.
 */
typedef enum
{
  VAST_DLPACK_NONE = 0,
  VAST_DLPACK_LEGACY = 1 << 0,
  VAST_DLPACK_HOST = 1 << 1,
  VAST_DLPACK_COPY = 1 << 2,
  VAST_DLPACK_READ_ONLY = 1 << 3,
} VastDlpackFlags;

VAST_API GType vast_dlpack_flags_get_type (void);

VAST_API gpointer vast_array_to_dlpack (VastArray *self, VastDlpackFlags flags, GError **error);
VAST_API VastArray *vast_array_new_from_dlpack (gpointer tensor, VastDlpackFlags flags,
                                                GError **error);
VAST_API void vast_dlpack_delete (gpointer tensor, VastDlpackFlags flags);
VAST_API void vast_device_get_dlpack_device (VastDevice *self, gint *type, gint *id);

G_END_DECLS
