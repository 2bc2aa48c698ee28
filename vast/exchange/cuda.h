#pragma once

#include <vast/core/dtype.h>
#include <vast/types.h>

G_BEGIN_DECLS

VAST_API VastArray *vast_array_new_for_cuda_address (guint64 address, VastDType dtype,
                                                     const gint64 *shape, gsize rank,
                                                     const gint64 *strides, gsize n_strides,
                                                     gboolean read_only, guint64 stream,
                                                     GObject *owner, GError **error);
VAST_API guint64 vast_array_get_cuda_address (VastArray *self, guint64 stream, GError **error);

VAST_API void vast_add_cuda_library_folder (const gchar *folder);

G_END_DECLS
