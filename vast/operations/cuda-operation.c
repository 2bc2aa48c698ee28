#include "vast/operations/cuda-operation.h"

/**
 * VastCudaOperation:
 *
 * A kernel in CUDA C++, as an operation.
 *
 * It runs on CUDA devices. Sizes count threads, as they count work-items in OpenCL, and `cl/vast.h`
 * works here too. The name of its kernel may be that of an instance, such as `scale<float>`.
 */
G_DEFINE_TYPE (VastCudaOperation, vast_cuda_operation, VAST_TYPE_KERNEL_OPERATION)

static void
vast_cuda_operation_class_init (VastCudaOperationClass *klass)
{
}

static void
vast_cuda_operation_init (VastCudaOperation *self)
{
}

/**
 * vast_cuda_operation_new_from_source:
 * @device: (nullable): the device, or %NULL for that of its arrays
 * @source: the text in CUDA C++
 * @kernel_name: (nullable): the kernel to run, or %NULL for the only one
 *
 * Creates an operation, which is compiled on first use.
 *
 * Returns: (transfer full): the operation
 */
VastCudaOperation *
vast_cuda_operation_new_from_source (VastDevice *device, const gchar *source,
                                     const gchar *kernel_name)
{
  return g_object_new (VAST_TYPE_CUDA_OPERATION, "device", device, "source", source, "kernel-name",
                       kernel_name, NULL);
}

/**
 * vast_cuda_operation_new_from_file:
 * @device: (nullable): the device, or %NULL for that of its arrays
 * @file: a file of CUDA C++
 * @kernel_name: (nullable): the kernel to run, or %NULL for the only one
 *
 * Creates an operation. The file and its includes are read and compiled on first use.
 *
 * Returns: (transfer full): the operation
 */
VastCudaOperation *
vast_cuda_operation_new_from_file (VastDevice *device, GFile *file, const gchar *kernel_name)
{
  return g_object_new (VAST_TYPE_CUDA_OPERATION, "device", device, "file", file, "kernel-name",
                       kernel_name, NULL);
}

/**
 * vast_cuda_operation_build: (skip)
 * @self: an operation
 * @error: return location for an error
 *
 * The same as [method@Vast.KernelOperation.build].
 *
 * Returns: whether it succeeded
 */
gboolean
vast_cuda_operation_build (VastCudaOperation *self, GError **error)
{
  return vast_kernel_operation_build (VAST_KERNEL_OPERATION (self), error);
}

/**
 * vast_cuda_operation_set_buffer_retriever: (skip)
 * @self: an operation
 * @func: (scope notified) (closure user_data) (destroy destroy) (nullable): the function, or %NULL for none
 * @user_data: passed to @func
 * @destroy: frees @user_data
 *
 * The same as [method@Vast.KernelOperation.set_buffer_retriever].
 */
void
vast_cuda_operation_set_buffer_retriever (VastCudaOperation *self, VastBufferRetriever func,
                                          gpointer user_data, GDestroyNotify destroy)
{
  vast_kernel_operation_set_buffer_retriever (VAST_KERNEL_OPERATION (self), func, user_data,
                                              destroy);
}
