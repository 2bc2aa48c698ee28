#pragma once

#include "vast/memory/ordering/submission-private.h"
#include "vast/operations/cl-operation.h"
#include "vast/operations/cuda-operation.h"
#include "vast/operations/operation-private.h"
#include "vast/operations/user-kernel-private.h"

/* Sizes of work-items. There are none if they are not set. */
typedef struct
{
  guint n_dimensions;
  gint64 sizes[VAST_MAX_DIMENSIONS];
} VastWorkSize;

typedef struct
{
  VastBufferRetriever func;
  gpointer data;
  GDestroyNotify destroy;
} VastRetriever;

/* The settings that one call of an operation uses. Copies share what the fields point to, which is
 * immutable. */
typedef struct
{
  VastUserKernel *kernel;
  GType language;     /* that of ClOperation or of CudaOperation */
  VastDevice *device; /* NULL to follow the arrays */
  VastWorkSize global;
  VastWorkSize local;
  GHashTable *local_memory; /* bytes by parameter, or NULL */
  VastRetriever *retriever; /* counted, or NULL */
} VastKernelSettings;

void vast_kernel_operation_get_settings (VastKernelOperation *self, VastKernelSettings *settings);
void vast_kernel_settings_clear (VastKernelSettings *self);

/* An operation with these settings, which shares the kernel and so its builds. */
VastKernelOperation *vast_kernel_operation_new_with_settings (const VastKernelSettings *settings);

/* Is called by ClOperation and CudaOperation while they are constructed. */
void vast_kernel_operation_set_language (VastKernelOperation *self, GType language,
                                         gboolean is_cuda);

/* Whether the operation is a kernel that no subclass of the user's can have changed. */
gboolean vast_operation_is_plain_kernel (VastOperation *operation);

/* Starts an error with the name of the kernel. */
void vast_kernel_settings_prefix_error (const VastKernelSettings *self, GError **error);

/* Refuses arrays that do not fit the parameters. Those on `cpu` pass, to be staged. */
gboolean vast_kernel_check_arguments (const VastKernelInterface *interface, VastDevice *device,
                                      VastArray *const *arrays, GError **error);

/* Adds the commands of one call to @batch, which are none if there is no work-item. The arrays are
 * checked, and on @device. */
gboolean vast_kernel_encode (const VastKernelSettings *settings,
                             const VastKernelInterface *interface, VastDevice *device,
                             VastArray *const *arrays, VastBatch *batch, GError **error);

gboolean vast_kernel_choose_grid (const VastKernelSettings *settings,
                                  const VastKernelInterface *interface, const VastKernelInfo *info,
                                  VastArray *const *arrays, VastGrid *grid, GError **error);

/* Checks, stages and enqueues one call. */
gboolean vast_kernel_invoke (const VastKernelSettings *settings, VastDevice *device,
                             VastArray *const *arrays, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (VastKernelSettings, vast_kernel_settings_clear)
