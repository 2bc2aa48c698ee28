/* What every entry point does first, and the names of errors. */

#include "driver/driver.h"
#include "faults.h"

#include <pthread.h>

#define ERROR(name, description) \
  {                              \
    name, #name, description     \
  }

GMutex driver_lock;

static gboolean is_initialized;
static gboolean is_forked;

static const struct
{
  CUresult result;
  const char *name;
  const char *description;
} errors[] = {
  ERROR (CUDA_SUCCESS, "no error"),
  ERROR (CUDA_ERROR_INVALID_VALUE, "an argument is not valid"),
  ERROR (CUDA_ERROR_OUT_OF_MEMORY, "out of memory"),
  ERROR (CUDA_ERROR_NOT_INITIALIZED, "the driver is not initialised"),
  ERROR (CUDA_ERROR_DEINITIALIZED, "the driver is shutting down"),
  ERROR (CUDA_ERROR_DEVICE_UNAVAILABLE, "the device is busy or unavailable"),
  ERROR (CUDA_ERROR_NO_DEVICE, "there is no device"),
  ERROR (CUDA_ERROR_INVALID_DEVICE, "no device has that ordinal"),
  ERROR (CUDA_ERROR_INVALID_IMAGE, "the module image is not valid"),
  ERROR (CUDA_ERROR_INVALID_CONTEXT, "the context is missing or not valid"),
  ERROR (CUDA_ERROR_NO_BINARY_FOR_GPU, "the module is for another architecture"),
  ERROR (CUDA_ERROR_INVALID_PTX, "the PTX cannot be loaded"),
  ERROR (CUDA_ERROR_UNSUPPORTED_PTX_VERSION, "the PTX is too new"),
  ERROR (CUDA_ERROR_INVALID_HANDLE, "the handle is not valid"),
  ERROR (CUDA_ERROR_NOT_FOUND, "nothing has that name"),
  ERROR (CUDA_ERROR_NOT_READY, "the work is not finished"),
  ERROR (CUDA_ERROR_ILLEGAL_ADDRESS, "an illegal address was accessed"),
  ERROR (CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, "the launch needs too many resources"),
  ERROR (CUDA_ERROR_CONTEXT_IS_DESTROYED, "the context is destroyed"),
  ERROR (CUDA_ERROR_MISALIGNED_ADDRESS, "a misaligned address was accessed"),
  ERROR (CUDA_ERROR_INVALID_PC, "a kernel jumped to a bad address"),
  ERROR (CUDA_ERROR_LAUNCH_FAILED, "a kernel failed"),
  ERROR (CUDA_ERROR_NOT_SUPPORTED, "the operation is not supported"),
  ERROR (CUDA_ERROR_UNKNOWN, "unknown error"),
};

static const struct
{
  const char *function;
  CUresult result;
} planted_errors[] = {
  { "cuInit", CUDA_ERROR_NO_DEVICE },
  { "cuDevicePrimaryCtxRetain", CUDA_ERROR_DEVICE_UNAVAILABLE },
  { "cuCtxPushCurrent", CUDA_ERROR_INVALID_CONTEXT },
  { "cuMemAlloc", CUDA_ERROR_OUT_OF_MEMORY },
  { "cuMemHostAlloc", CUDA_ERROR_OUT_OF_MEMORY },
  { "cuStreamCreate", CUDA_ERROR_OUT_OF_MEMORY },
  { "cuEventCreate", CUDA_ERROR_OUT_OF_MEMORY },
  { "cuModuleLoadData", CUDA_ERROR_INVALID_IMAGE },
  { "cuModuleGetFunction", CUDA_ERROR_NOT_FOUND },
  { "cuLaunchKernel", CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES },
  { "cuCtxSynchronize", CUDA_ERROR_LAUNCH_FAILED },
  { "cuStreamSynchronize", CUDA_ERROR_LAUNCH_FAILED },
  { "cuEventSynchronize", CUDA_ERROR_LAUNCH_FAILED },
};

static void
note_fork (void)
{
  is_forked = TRUE;
}

void
driver_set_initialized (void)
{
  if (!is_initialized)
    pthread_atfork (NULL, NULL, note_fork);
  is_initialized = TRUE;
}

static CUresult
get_planted_error (const char *function)
{
  for (guint i = 0; i < G_N_ELEMENTS (planted_errors); i++)
    if (faults_name_matches (planted_errors[i].function, function))
      return planted_errors[i].result;
  return CUDA_ERROR_UNKNOWN;
}

/* A fault is reported when it happens, and not again by each call that meets it. */
gboolean
call_check_context (Call *self)
{
  if (self->context == NULL)
    call_refuse (self, CUDA_ERROR_INVALID_CONTEXT, "no context is current");
  else if (self->context->n_retains == 0)
    call_refuse (self, CUDA_ERROR_CONTEXT_IS_DESTROYED, "the current context is destroyed");
  else
    self->result = self->context->fault;
  return self->result == CUDA_SUCCESS;
}

Call
call_begin (const char *function, Needs needs)
{
  Call call = { .function = function, .is_over = TRUE };

  /* In a forked child the lock may belong to a thread that does not exist. */
  if (is_forked)
    call.result = CUDA_ERROR_NOT_INITIALIZED;
  else if (faults_should_fail (function))
    call.result = get_planted_error (function);
  if (call.result != CUDA_SUCCESS || faults_should_drop (function))
    return call;

  g_mutex_lock (&driver_lock);
  call.is_locked = TRUE;
  call.context = context_get_current ();
  if (needs != NEEDS_NOTHING && !is_initialized)
    call_refuse (&call, CUDA_ERROR_NOT_INITIALIZED, "cuInit has not succeeded");
  else if (needs == NEEDS_CONTEXT)
    call_check_context (&call);
  call.is_over = call.result != CUDA_SUCCESS;
  return call;
}

void
call_end (Call *self)
{
  if (self->is_locked)
    g_mutex_unlock (&driver_lock);
}

CUresult
call_refuse (Call *self, CUresult result, const char *format, ...)
{
  g_autofree char *message = NULL;
  const char *name = NULL;
  va_list arguments;

  va_start (arguments, format);
  message = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  cuGetErrorName (result, &name);
  faults_report ("%s: %s (%s)", self->function, message, name);
  self->result = result;
  return result;
}

CUresult
call_refuse_null (Call *self)
{
  return call_refuse (self, CUDA_ERROR_INVALID_VALUE, "a pointer is NULL");
}

static CUresult
describe (CUresult result, gboolean wants_name, const char **text)
{
  if (text == NULL)
    return CUDA_ERROR_INVALID_VALUE;
  *text = NULL;
  for (guint i = 0; i < G_N_ELEMENTS (errors); i++)
    if (errors[i].result == result)
      *text = wants_name ? errors[i].name : errors[i].description;
  return *text != NULL ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult
cuGetErrorName (CUresult result, const char **name)
{
  return describe (result, TRUE, name);
}

CUresult
cuGetErrorString (CUresult result, const char **description)
{
  return describe (result, FALSE, description);
}
