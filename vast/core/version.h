#pragma once

#include <vast/types.h>

G_BEGIN_DECLS

VAST_API const gchar *vast_get_version (void);

G_END_DECLS
