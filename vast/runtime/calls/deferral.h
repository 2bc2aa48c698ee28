#pragma once

#include <vast/types.h>

G_BEGIN_DECLS

VAST_API void vast_fuse_begin (VastArray **shared, gsize n_shared);
VAST_API gboolean vast_fuse_end (GError **error);

G_END_DECLS
