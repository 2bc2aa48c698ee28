#pragma once

#include <vast/operations/operation.h>

G_BEGIN_DECLS

#define VAST_TYPE_KERNEL_OPERATION (vast_kernel_operation_get_type ())
VAST_API
G_DECLARE_DERIVABLE_TYPE (VastKernelOperation, vast_kernel_operation, VAST, KERNEL_OPERATION,
                          VastOperation)

struct _VastKernelOperationClass
{
  /*< private >*/
  VastOperationClass parent_class;
  gpointer padding[16];
};

/**
 * VastBufferRetriever:
 * @array: an argument that is on `cpu`
 * @user_data: (closure): what was given with the function
 *
 * Finds the memory of a device that stands for a host array. It may run on a worker thread.
 *
 * Returns: (transfer full) (nullable): memory that holds the elements in row-major order, or %NULL to
 *   have them copied
 */
typedef VastMemRef *(*VastBufferRetriever) (VastArray *array, gpointer user_data);

VAST_API gboolean vast_kernel_operation_build (VastKernelOperation *self, GError **error);

VAST_API gboolean vast_kernel_operation_set_global_size (VastKernelOperation *self,
                                                         const gint64 *sizes, gsize n_dimensions,
                                                         GError **error);
VAST_API gboolean vast_kernel_operation_set_local_size (VastKernelOperation *self,
                                                        const gint64 *sizes, gsize n_dimensions,
                                                        GError **error);
VAST_API void vast_kernel_operation_set_local_memory (VastKernelOperation *self,
                                                      const gchar *parameter, gsize bytes);
VAST_API void vast_kernel_operation_set_buffer_retriever (VastKernelOperation *self,
                                                          VastBufferRetriever func,
                                                          gpointer user_data,
                                                          GDestroyNotify destroy);

G_END_DECLS
