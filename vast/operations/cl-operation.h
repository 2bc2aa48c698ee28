#pragma once

#include <vast/operations/operation.h>

G_BEGIN_DECLS

#define VAST_TYPE_CL_OPERATION (vast_cl_operation_get_type ())
VAST_API
G_DECLARE_DERIVABLE_TYPE (VastClOperation, vast_cl_operation, VAST, CL_OPERATION, VastOperation)

struct _VastClOperationClass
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

VAST_API VastClOperation *vast_cl_operation_new_from_source (VastDevice *device,
                                                             const gchar *source,
                                                             const gchar *kernel_name);
VAST_API VastClOperation *vast_cl_operation_new_from_file (VastDevice *device, GFile *file,
                                                           const gchar *kernel_name);

VAST_API gboolean vast_cl_operation_build (VastClOperation *self, GError **error);

VAST_API gboolean vast_cl_operation_set_global_size (VastClOperation *self, const gint64 *sizes,
                                                     gsize n_dimensions, GError **error);
VAST_API gboolean vast_cl_operation_set_local_size (VastClOperation *self, const gint64 *sizes,
                                                    gsize n_dimensions, GError **error);
VAST_API void vast_cl_operation_set_local_memory (VastClOperation *self, const gchar *parameter,
                                                  gsize bytes);
VAST_API void vast_cl_operation_set_buffer_retriever (VastClOperation *self,
                                                      VastBufferRetriever func, gpointer user_data,
                                                      GDestroyNotify destroy);

G_END_DECLS
