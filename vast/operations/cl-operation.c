#include "vast/operations/cl-operation.h"

/**
 * VastClOperation:
 *
 * A kernel in OpenCL C, as an operation.
 *
 * It runs on OpenCL devices, and for most of the language on CUDA devices too.
 */
G_DEFINE_TYPE (VastClOperation, vast_cl_operation, VAST_TYPE_KERNEL_OPERATION)

static void
vast_cl_operation_class_init (VastClOperationClass *klass)
{
}

static void
vast_cl_operation_init (VastClOperation *self)
{
}

/**
 * vast_cl_operation_new_from_source:
 * @device: (nullable): the device, or %NULL for that of its arrays
 * @source: the text in OpenCL C
 * @kernel_name: (nullable): the kernel to run, or %NULL for the only one
 *
 * Creates an operation, which is compiled on first use.
 *
 * Returns: (transfer full): the operation
 */
VastClOperation *
vast_cl_operation_new_from_source (VastDevice *device, const gchar *source,
                                   const gchar *kernel_name)
{
  return g_object_new (VAST_TYPE_CL_OPERATION, "device", device, "source", source, "kernel-name",
                       kernel_name, NULL);
}

/**
 * vast_cl_operation_new_from_file:
 * @device: (nullable): the device, or %NULL for that of its arrays
 * @file: a file of OpenCL C
 * @kernel_name: (nullable): the kernel to run, or %NULL for the only one
 *
 * Creates an operation. The file and its includes are read and compiled on first use.
 *
 * Returns: (transfer full): the operation
 */
VastClOperation *
vast_cl_operation_new_from_file (VastDevice *device, GFile *file, const gchar *kernel_name)
{
  return g_object_new (VAST_TYPE_CL_OPERATION, "device", device, "file", file, "kernel-name",
                       kernel_name, NULL);
}

/**
 * vast_cl_operation_build: (skip)
 * @self: an operation
 * @error: return location for an error
 *
 * The same as [method@Vast.KernelOperation.build].
 *
 * Returns: whether it succeeded
 */
gboolean
vast_cl_operation_build (VastClOperation *self, GError **error)
{
  return vast_kernel_operation_build (VAST_KERNEL_OPERATION (self), error);
}

/**
 * vast_cl_operation_set_buffer_retriever: (skip)
 * @self: an operation
 * @func: (scope notified) (closure user_data) (destroy destroy) (nullable): the function, or %NULL for none
 * @user_data: passed to @func
 * @destroy: frees @user_data
 *
 * The same as [method@Vast.KernelOperation.set_buffer_retriever].
 */
void
vast_cl_operation_set_buffer_retriever (VastClOperation *self, VastBufferRetriever func,
                                        gpointer user_data, GDestroyNotify destroy)
{
  vast_kernel_operation_set_buffer_retriever (VAST_KERNEL_OPERATION (self), func, user_data,
                                              destroy);
}
