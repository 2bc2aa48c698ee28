#pragma once

#include <vast/core/dtype.h>
#include <vast/memory/mem-ref.h>

G_BEGIN_DECLS

/**
 * VastOperationClass:
 * @invokev: does the work; it may run on a worker thread
 * @get_access: says what it does with an array; by default, it reads and writes each
 *
 * What an operation implements.
 */
struct _VastOperationClass
{
  /*< private >*/
  GObjectClass parent_class;

  /*< public >*/
  gboolean (*invokev) (VastOperation *self, VastArray **arrays, GError **error);
  VastMapFlags (*get_access) (VastOperation *self, guint index, guint n_arrays);

  /*< private >*/
  gpointer padding[14];
};

VAST_API gboolean vast_operation_invokev (VastOperation *self, VastArray **arrays, GError **error);
VAST_API void vast_operation_invokev_async (VastOperation *self, VastArray **arrays,
                                            GCancellable *cancellable, GAsyncReadyCallback callback,
                                            gpointer user_data);
VAST_API gboolean vast_operation_invokev_finish (VastOperation *self, GAsyncResult *result,
                                                 GError **error);
VAST_API VastMapFlags vast_operation_get_access (VastOperation *self, guint index, guint n_arrays);
VAST_API gboolean vast_operation_set_backward (VastOperation *self, VastOperation *backward,
                                               GError **error);
VAST_API VastOperation *vast_operation_get_backward (VastOperation *self);
VAST_API GList *vast_operation_list_parameters (VastOperation *self, GError **error);

G_END_DECLS
