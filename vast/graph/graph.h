#pragma once

#include <vast/core/dtype.h>

G_BEGIN_DECLS

VAST_API VastGraph *vast_graph_new (void);
VAST_API gboolean vast_graph_begin (VastGraph *self, GError **error);
VAST_API gboolean vast_graph_end (VastGraph *self, GError **error);
VAST_API VastGraph *vast_graph_get_recording (void);

VAST_API VastArray *vast_graph_add_input (VastGraph *self, const gchar *name, VastDType dtype,
                                          const gint64 *shape, gsize rank, GError **error);
VAST_API gboolean vast_graph_add_output (VastGraph *self, const gchar *name, VastArray *array,
                                         GError **error);

VAST_API gchar **vast_graph_list_inputs (VastGraph *self);
VAST_API gchar **vast_graph_list_outputs (VastGraph *self);
VAST_API VastArray *vast_graph_get_input (VastGraph *self, const gchar *name, GError **error);
VAST_API VastArray *vast_graph_get_output (VastGraph *self, const gchar *name, GError **error);

G_END_DECLS
