#pragma once

#include <vast/types.h>

G_BEGIN_DECLS

VAST_API gboolean vast_event_is_complete (VastEvent *self);
VAST_API gboolean vast_event_wait (VastEvent *self, GError **error);

G_END_DECLS
