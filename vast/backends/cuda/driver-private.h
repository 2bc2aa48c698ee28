/* The part of the driver API and of NVRTC that Vast uses. It is declared here, so that neither the build
 * nor a machine without a GPU needs the toolkit. Every function gives 0 for success. */

#pragma once

#include <glib.h>

typedef guint64 VastCudaAddress;

enum
{
  VAST_CUDA_OUT_OF_MEMORY = 2,
  VAST_CUDA_NO_DEVICE = 100,
  VAST_CUDA_NOT_READY = 600,

  VAST_CUDA_STREAM_LEGACY = 1, /* a handle, of the default stream */
  VAST_CUDA_STREAM_NON_BLOCKING = 1,
  VAST_CUDA_EVENT_BLOCKING_SYNC = 1,
  VAST_CUDA_EVENT_DISABLE_TIMING = 2,
  VAST_CUDA_HOST_PORTABLE = 1,

  VAST_CUDA_DEVICE_SHARED_MEMORY = 8,
  VAST_CUDA_DEVICE_MULTIPROCESSORS = 16,
  VAST_CUDA_DEVICE_MAJOR = 75,
  VAST_CUDA_DEVICE_MINOR = 76,
  VAST_CUDA_FUNCTION_MAX_THREADS = 0,
  VAST_CUDA_FUNCTION_SHARED_MEMORY = 1,
  VAST_CUDA_POINTER_DEVICE_ORDINAL = 9,
};

/* The name, the version of its symbol, and the parameters. */
#define VAST_CUDA_FUNCTIONS(F)                                                                 \
  F (cuInit, "", guint flags)                                                                  \
  F (cuDriverGetVersion, "", gint *version)                                                    \
  F (cuGetErrorName, "", gint status, const gchar **name)                                      \
  F (cuGetErrorString, "", gint status, const gchar **text)                                    \
  F (cuDeviceGetCount, "", gint *count)                                                        \
  F (cuDeviceGet, "", gint *device, gint ordinal)                                              \
  F (cuDeviceGetName, "", gchar *name, gint size, gint device)                                 \
  F (cuDeviceGetAttribute, "", gint *value, gint attribute, gint device)                       \
  F (cuDeviceTotalMem, "_v2", gsize *bytes, gint device)                                       \
  F (cuDevicePrimaryCtxRetain, "", gpointer *context, gint device)                             \
  F (cuCtxPushCurrent, "_v2", gpointer context)                                                \
  F (cuCtxPopCurrent, "_v2", gpointer *context)                                                \
  F (cuMemAlloc, "_v2", VastCudaAddress *address, gsize size)                                  \
  F (cuMemFree, "_v2", VastCudaAddress address)                                                \
  F (cuMemHostAlloc, "", gpointer *host, gsize size, guint flags)                              \
  F (cuMemFreeHost, "", gpointer host)                                                         \
  F (cuPointerGetAttribute, "", gpointer value, gint attribute, VastCudaAddress address)       \
  F (cuMemcpyHtoDAsync, "_v2", VastCudaAddress to, gconstpointer from, gsize size,             \
     gpointer stream)                                                                          \
  F (cuMemcpyDtoHAsync, "_v2", gpointer to, VastCudaAddress from, gsize size, gpointer stream) \
  F (cuMemcpyDtoDAsync, "_v2", VastCudaAddress to, VastCudaAddress from, gsize size,           \
     gpointer stream)                                                                          \
  F (cuMemsetD8Async, "", VastCudaAddress to, guchar value, gsize size, gpointer stream)       \
  F (cuStreamCreate, "", gpointer *stream, guint flags)                                        \
  F (cuStreamDestroy, "_v2", gpointer stream)                                                  \
  F (cuStreamWaitEvent, "", gpointer stream, gpointer event, guint flags)                      \
  F (cuEventCreate, "", gpointer *event, guint flags)                                          \
  F (cuCtxSynchronize, "", void)                                                               \
  F (cuStreamSynchronize, "", gpointer stream)                                                 \
  F (cuEventDestroy, "_v2", gpointer event)                                                    \
  F (cuEventRecord, "", gpointer event, gpointer stream)                                       \
  F (cuEventQuery, "", gpointer event)                                                         \
  F (cuEventSynchronize, "", gpointer event)                                                   \
  F (cuModuleLoadData, "", gpointer *module, gconstpointer image)                              \
  F (cuModuleUnload, "", gpointer module)                                                      \
  F (cuModuleGetFunction, "", gpointer *function, gpointer module, const gchar *name)          \
  F (cuFuncGetAttribute, "", gint *value, gint attribute, gpointer function)                   \
  F (cuLaunchKernel, "", gpointer function, guint grid_x, guint grid_y, guint grid_z,          \
     guint block_x, guint block_y, guint block_z, guint shared_bytes, gpointer stream,         \
     gpointer *parameters, gpointer *extra)

#define VAST_NVRTC_FUNCTIONS(F)                                                              \
  F (nvrtcVersion, "", gint *major, gint *minor)                                             \
  F (nvrtcGetNumSupportedArchs, "", gint *count)                                             \
  F (nvrtcGetSupportedArchs, "", gint *architectures)                                        \
  F (nvrtcCreateProgram, "", gpointer *program, const gchar *text, const gchar *name,        \
     gint n_headers, const gchar *const *headers, const gchar *const *header_names)          \
  F (nvrtcDestroyProgram, "", gpointer *program)                                             \
  F (nvrtcAddNameExpression, "", gpointer program, const gchar *expression)                  \
  F (nvrtcCompileProgram, "", gpointer program, gint n_options, const gchar *const *options) \
  F (nvrtcGetLoweredName, "", gpointer program, const gchar *expression, const gchar **name) \
  F (nvrtcGetProgramLogSize, "", gpointer program, gsize *size)                              \
  F (nvrtcGetProgramLog, "", gpointer program, gchar *log)                                   \
  F (nvrtcGetPTXSize, "", gpointer program, gsize *size)                                     \
  F (nvrtcGetPTX, "", gpointer program, gchar *ptx)                                          \
  F (nvrtcGetCUBINSize, "", gpointer program, gsize *size)                                   \
  F (nvrtcGetCUBIN, "", gpointer program, gchar *cubin)

#define VAST_CUDA_FIELD(name, version, ...) gint (*(name)) (__VA_ARGS__);

typedef struct
{
  VAST_CUDA_FUNCTIONS (VAST_CUDA_FIELD)
  VAST_NVRTC_FUNCTIONS (VAST_CUDA_FIELD)
  const gchar *(*nvrtcGetErrorString) (gint status);
} VastCudaApi;

/* Filled in by these two, before any device exists. */
extern VastCudaApi vast_cuda;

gboolean vast_cuda_load_driver (GError **error);
/* It prefers the latest NVRTC that compiles for the architecture @oldest. */
gboolean vast_cuda_load_compiler (gint oldest, GError **error);

/* The latest architecture that NVRTC knows and that is no later than @own, or 0. */
gint vast_cuda_choose_architecture (gint own);

typedef gboolean (*VastCudaSuitsFunc) (gpointer library, gconstpointer data);

/* The latest library of the toolkit that the driver serves, and that @suits unless that is NULL. */
gpointer vast_cuda_open_library (const gchar *stem, const gchar *suffix_of_11,
                                 VastCudaSuitsFunc suits, gconstpointer data);
void vast_cuda_add_folder (const gchar *folder);

/* Turns a status of the driver's other than success into an error that says what failed. */
gboolean vast_cuda_check (gint status, const gchar *action, GError **error);
