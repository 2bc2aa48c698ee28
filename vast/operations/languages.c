/* The subclasses of KernelOperation, which add nothing to it but the language of the kernel. */

#include "vast/operations/kernel-operation-private.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the name of a type cannot be put in parentheses. */
#define DEFINE_LANGUAGE(Type, prefix, is_cuda)                                                    \
  G_DEFINE_TYPE (Type, prefix, VAST_TYPE_KERNEL_OPERATION)                                        \
                                                                                                  \
  static void prefix##_class_init (Type##Class *klass) {}                                         \
                                                                                                  \
  static void prefix##_init (Type *self)                                                          \
  {                                                                                               \
    vast_kernel_operation_set_language (VAST_KERNEL_OPERATION (self), prefix##_get_type (),       \
                                        is_cuda);                                                 \
  }                                                                                               \
                                                                                                  \
  Type *prefix##_new_from_source (VastDevice *device, const gchar *source,                        \
                                  const gchar *kernel_name)                                       \
  {                                                                                               \
    return g_object_new (prefix##_get_type (), "device", device, "source", source, "kernel-name", \
                         kernel_name, NULL);                                                      \
  }                                                                                               \
                                                                                                  \
  Type *prefix##_new_from_file (VastDevice *device, GFile *file, const gchar *kernel_name)        \
  {                                                                                               \
    return g_object_new (prefix##_get_type (), "device", device, "file", file, "kernel-name",     \
                         kernel_name, NULL);                                                      \
  }                                                                                               \
                                                                                                  \
  gboolean prefix##_build (Type *self, GError **error)                                            \
  {                                                                                               \
    return vast_kernel_operation_build (VAST_KERNEL_OPERATION (self), error);                     \
  }                                                                                               \
                                                                                                  \
  void prefix##_set_buffer_retriever (Type *self, VastBufferRetriever func, gpointer user_data,   \
                                      GDestroyNotify destroy)                                     \
  {                                                                                               \
    vast_kernel_operation_set_buffer_retriever (VAST_KERNEL_OPERATION (self), func, user_data,    \
                                                destroy);                                         \
  }
/* NOLINTEND(bugprone-macro-parentheses) */

/**
 * VastClOperation:
 *
 * A kernel in OpenCL C, as an operation.
 *
 * It runs on OpenCL devices, and for most of the language on CUDA devices too.
 */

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

/**
 * vast_cl_operation_build: (skip)
 * @self: an operation
 * @error: return location for an error
 *
 * The same as [method@Vast.KernelOperation.build].
 *
 * Returns: whether it succeeded
 */

/**
 * vast_cl_operation_set_buffer_retriever: (skip)
 * @self: an operation
 * @func: (scope notified) (closure user_data) (destroy destroy) (nullable): the function, or %NULL for none
 * @user_data: passed to @func
 * @destroy: frees @user_data
 *
 * The same as [method@Vast.KernelOperation.set_buffer_retriever].
 */
DEFINE_LANGUAGE (VastClOperation, vast_cl_operation, FALSE)

/**
 * VastCudaOperation:
 *
 * A kernel in CUDA C++, as an operation.
 *
 * It runs on CUDA devices. Sizes count threads, as they count work-items in OpenCL, and `cl/vast.h`
 * works here too. The name of its kernel may be that of an instance, such as `scale<float>`.
 */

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

/**
 * vast_cuda_operation_build: (skip)
 * @self: an operation
 * @error: return location for an error
 *
 * The same as [method@Vast.KernelOperation.build].
 *
 * Returns: whether it succeeded
 */

/**
 * vast_cuda_operation_set_buffer_retriever: (skip)
 * @self: an operation
 * @func: (scope notified) (closure user_data) (destroy destroy) (nullable): the function, or %NULL for none
 * @user_data: passed to @func
 * @destroy: frees @user_data
 *
 * The same as [method@Vast.KernelOperation.set_buffer_retriever].
 */
DEFINE_LANGUAGE (VastCudaOperation, vast_cuda_operation, TRUE)
