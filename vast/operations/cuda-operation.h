#pragma once

#include <vast/operations/kernel-operation.h>

G_BEGIN_DECLS

#define VAST_TYPE_CUDA_OPERATION (vast_cuda_operation_get_type ())
VAST_API
G_DECLARE_DERIVABLE_TYPE (VastCudaOperation, vast_cuda_operation, VAST, CUDA_OPERATION,
                          VastKernelOperation)

struct _VastCudaOperationClass
{
  /*< private >*/
  VastKernelOperationClass parent_class;
  gpointer padding[8];
};

VAST_API VastCudaOperation *vast_cuda_operation_new_from_source (VastDevice *device,
                                                                 const gchar *source,
                                                                 const gchar *kernel_name);
VAST_API VastCudaOperation *vast_cuda_operation_new_from_file (VastDevice *device, GFile *file,
                                                               const gchar *kernel_name);

/* Two methods of the parent, which these spare a cast. */
VAST_API gboolean vast_cuda_operation_build (VastCudaOperation *self, GError **error);
VAST_API void vast_cuda_operation_set_buffer_retriever (VastCudaOperation *self,
                                                        VastBufferRetriever func,
                                                        gpointer user_data, GDestroyNotify destroy);

G_END_DECLS
