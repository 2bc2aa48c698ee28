#pragma once

#include "vast/backends/backends-private.h"
#include "vast/backends/opencl/driver-private.h"
#include "vast/core/error-private.h"

#include <signal.h>

typedef struct
{
  cl_device_id id;
  VastDeviceInfo info;
  const gchar *build_options;
  gboolean runs_native_kernels;
  gboolean is_pocl;   /* on a CPU */
  gint64 last_launch; /* its time */
  GMutex context_lock;
  cl_context context;
  cl_command_queue pinning_queue;
} VastClDevice;

gboolean vast_cl_discover (VastFoundDeviceFunc found, gpointer data, GError **error);

/* Its context is still to be set or made. */
VastClDevice *vast_cl_device_new (cl_device_id id);

/* Made on first use, so that listing devices starts none. */
cl_context vast_cl_get_context (VastClDevice *device, GError **error);

gboolean vast_cl_allocate (gpointer device, VastBuffer *buffer, GError **error);
gboolean vast_cl_divide (VastBuffer *part, GError **error);
void vast_cl_release (gpointer device, VastBuffer *buffer);
gboolean vast_cl_allocate_pinned (gpointer device, VastBuffer *buffer, GError **error);
void vast_cl_release_pinned (gpointer device, VastBuffer *buffer);
cl_mem vast_cl_make_sub_buffer (const VastBuffer *buffer, gsize offset, gsize size, cl_int *status);

typedef struct
{
  cl_kernel kernel;
  VastKernelInfo info;
} VastClProgram;

gpointer vast_cl_build (gpointer device, const VastProgramSource *source, GBytes **binary,
                        GError **error);
gpointer vast_cl_load (gpointer device, const VastProgramSource *source, GBytes *binary);
const VastKernelInfo *vast_cl_describe (gpointer program);
void vast_cl_unload (gpointer device, gpointer program);

/* The helper process. It gets a source and gives a binary, as messages on a socket. */
GBytes *vast_cl_compile_apart (gpointer device, const VastProgramSource *source);
gboolean vast_message_send (gint socket, gconstpointer data, gsize size);
/* The data is followed by a zero byte. Gives NULL once the other side has gone. */
GBytes *vast_message_receive (gint socket);

const gchar *vast_cl_find_library (gpointer device, VastLibraryFunction function, VastDType dtype);
cl_int vast_cl_call_library (const VastClDevice *device, cl_command_queue queue,
                             const VastCommand *command, cl_uint n_after, const cl_event *after,
                             cl_event *event);

gboolean vast_cl_event_wait (gpointer event, GError **error);
gboolean vast_cl_event_has_ended (gpointer event, GTimeSpan patience);
gboolean vast_cl_event_is_complete (gpointer event);
void vast_cl_event_free (gpointer event);

/* Turns a status other than success into an error that says what failed. */
gboolean vast_cl_check (cl_int status, const gchar *action, GError **error);

/* Drivers built on LLVM replace the application's signal handlers when they start and compile. */
typedef struct
{
  struct sigaction actions[32];
} VastSignalHandlers;

void vast_signal_handlers_save (VastSignalHandlers *self);
void vast_signal_handlers_restore (const VastSignalHandlers *self);

/* The first comes before each launch, and the second before the host waits. */
void vast_cl_pace (VastClDevice *device, cl_command_queue queue, const VastCommand *command);
void vast_cl_resume (void);
