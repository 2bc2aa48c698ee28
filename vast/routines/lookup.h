#pragma once

#include <vast/operations/operation.h>

G_BEGIN_DECLS

VAST_API gchar **vast_operation_list_names (void);
VAST_API VastOperation *vast_operation_lookup (const gchar *name, GError **error);
VAST_API VastOperation *vast_operation_lookup_with_options (const gchar *name, GVariant *options,
                                                            GError **error);

G_END_DECLS
