#pragma once

#include "vast/backends/backends-private.h"
#include "vast/backends/cuda/driver-private.h"
#include "vast/core/error-private.h"

typedef struct
{
  gint id;
  gint architecture;    /* that kernels are compiled for, such as 90 */
  gboolean takes_ptx;   /* it is newer than NVRTC, so the driver compiles the rest of the way */
  const gchar *problem; /* why nothing can be compiled for it, or NULL */
  GMutex context_lock;
  gpointer context; /* the primary one, which other libraries use too; atomic */
} VastCudaDevice;

gboolean vast_cuda_discover (VastFoundDeviceFunc found, gpointer data, GError **error);

/* Makes the device's context current for as long as the result is held, or gives NULL. */
typedef VastCudaDevice VastCudaScope;
VastCudaScope *vast_cuda_enter (VastCudaDevice *device, GError **error);
void vast_cuda_leave (VastCudaScope *scope);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (VastCudaScope, vast_cuda_leave)

gboolean vast_cuda_allocate (gpointer device, VastBuffer *buffer, GError **error);
gboolean vast_cuda_divide (VastBuffer *part, GError **error);
void vast_cuda_release (gpointer device, VastBuffer *buffer);
gboolean vast_cuda_allocate_pinned (gpointer device, VastBuffer *buffer, GError **error);
void vast_cuda_release_pinned (gpointer device, VastBuffer *buffer);

static inline VastCudaAddress
vast_cuda_locate (const VastBuffer *buffer, gsize offset)
{
  return (guintptr) buffer->handle + offset;
}

/* A stream or an event. */
typedef struct
{
  VastCudaDevice *device;
  gpointer handle;
  gpointer blas; /* a handle of cuBLAS, with its workspace, once the stream needs one */
} VastCudaObject;

/* The default stream, as a queue of the back end. */
gpointer vast_cuda_wrap_default_stream (VastCudaDevice *device);

/* Makes later work on the stream @follower wait for all that is on @leader now. */
gboolean vast_cuda_order_streams (VastCudaDevice *device, gpointer leader, gpointer follower,
                                  GError **error);

/* The context is current. */
VastCudaObject *vast_cuda_record_event (VastCudaDevice *device, gpointer stream, GError **error);
gboolean vast_cuda_event_wait (gpointer event, GError **error);
gboolean vast_cuda_event_has_ended (gpointer event, GTimeSpan patience);
gboolean vast_cuda_event_is_complete (gpointer event);
void vast_cuda_event_free (gpointer event);

typedef struct
{
  gpointer module;
  gpointer function;
  VastKernelInfo info;
} VastCudaProgram;

gpointer vast_cuda_build (gpointer device, const VastProgramSource *source, GBytes **binary,
                          GError **error);
gpointer vast_cuda_load (gpointer device, const VastProgramSource *source, GBytes *binary);
const VastKernelInfo *vast_cuda_describe (gpointer program);
void vast_cuda_unload (gpointer device, gpointer program);

const gchar *vast_cuda_find_library (gpointer device, VastLibraryFunction function,
                                     VastDType dtype);

/* The context is current. */
gboolean vast_cuda_call_library (VastCudaObject *stream, const VastCommand *command,
                                 GError **error);
void vast_cuda_release_libraries (VastCudaObject *stream);
