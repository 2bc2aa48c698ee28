#pragma once

#include <vast/operations/kernel-operation.h>

G_BEGIN_DECLS

#define VAST_TYPE_CL_OPERATION (vast_cl_operation_get_type ())
VAST_API
G_DECLARE_DERIVABLE_TYPE (VastClOperation, vast_cl_operation, VAST, CL_OPERATION,
                          VastKernelOperation)

struct _VastClOperationClass
{
  /*< private >*/
  VastKernelOperationClass parent_class;
  gpointer padding[8];
};

VAST_API VastClOperation *vast_cl_operation_new_from_source (VastDevice *device,
                                                             const gchar *source,
                                                             const gchar *kernel_name);
VAST_API VastClOperation *vast_cl_operation_new_from_file (VastDevice *device, GFile *file,
                                                           const gchar *kernel_name);

/* Two methods of the parent, which these spare a cast. */
VAST_API gboolean vast_cl_operation_build (VastClOperation *self, GError **error);
VAST_API void vast_cl_operation_set_buffer_retriever (VastClOperation *self,
                                                      VastBufferRetriever func, gpointer user_data,
                                                      GDestroyNotify destroy);

G_END_DECLS
