#pragma once

#include <vast/core/error.h>

G_BEGIN_DECLS

VAST_API gboolean vast_require (VastArray *condition, VastError code, const gchar *message, GError **error);

G_END_DECLS
