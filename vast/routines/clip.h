#pragma once

#include <vast/types.h>

G_BEGIN_DECLS

VAST_API VastArray *vast_clip (VastArray *x, VastArray *min, VastArray *max, GError **error);

G_END_DECLS
