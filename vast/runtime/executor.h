#pragma once

#include <vast/types.h>

G_BEGIN_DECLS

VAST_API VastGraphExecutor *vast_graph_executor_new (VastGraph *graph, VastDevice *device,
                                                     GError **error);
VAST_API VastDevice *vast_graph_executor_get_device (VastGraphExecutor *self);

VAST_API VastAllocator *vast_graph_executor_get_allocator (VastGraphExecutor *self);
VAST_API void vast_graph_executor_set_allocator (VastGraphExecutor *self, VastAllocator *allocator);
VAST_API gboolean vast_graph_executor_set_input (VastGraphExecutor *self, const gchar *name,
                                                 VastArray *array, GError **error);
VAST_API VastArray *vast_graph_executor_get_output (VastGraphExecutor *self, const gchar *name,
                                                    GError **error);

VAST_API gboolean vast_graph_executor_run (VastGraphExecutor *self, GCancellable *cancellable,
                                           GError **error);
VAST_API void vast_graph_executor_run_async (VastGraphExecutor *self, GCancellable *cancellable,
                                             GAsyncReadyCallback callback, gpointer user_data);
VAST_API gboolean vast_graph_executor_run_finish (VastGraphExecutor *self, GAsyncResult *result,
                                                  GError **error);
VAST_API VastArray **vast_graph_executor_call (VastGraphExecutor *self, VastArray **inputs,
                                               gsize n_inputs, gsize *n_outputs, GError **error);

VAST_API gchar *vast_graph_executor_explain (VastGraphExecutor *self, GError **error);
VAST_API gchar *vast_graph_executor_explain_dot (VastGraphExecutor *self, GError **error);
VAST_API gchar *vast_graph_executor_explain_source (VastGraphExecutor *self, GError **error);

VAST_API VastArray **vast_graph_call (VastGraph *self, VastArray **inputs, gsize n_inputs,
                                      gsize *n_outputs, GError **error);

G_END_DECLS
