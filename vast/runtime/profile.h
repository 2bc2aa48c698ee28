#pragma once

#include <vast/types.h>

G_BEGIN_DECLS

VAST_API VastProfile *vast_profile_new (void);
VAST_API gboolean vast_profile_begin (VastProfile *self, GError **error);
VAST_API gboolean vast_profile_end (VastProfile *self, GError **error);
VAST_API gchar *vast_profile_to_string (VastProfile *self);

G_END_DECLS
