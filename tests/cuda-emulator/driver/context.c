/* Primary contexts, and each thread's stack of current ones. */

#include "driver/driver.h"
#include "faults.h"

static Context contexts[N_DEVICES];
static GPrivate stack_key = G_PRIVATE_INIT ((GDestroyNotify) g_slist_free);

Context *
context_get (CUdevice device)
{
  return &contexts[device];
}

Context *
context_get_current (void)
{
  GSList *stack = g_private_get (&stack_key);

  return stack != NULL ? stack->data : NULL;
}

Context *
context_resolve (Call *call, CUcontext handle)
{
  for (guint i = 0; i < N_DEVICES; i++)
    if (handle == (CUcontext) &contexts[i] && contexts[i].n_retains > 0)
      return &contexts[i];
  call_refuse (call, CUDA_ERROR_INVALID_CONTEXT, "%p is not a live context", (gpointer) handle);
  return NULL;
}

CUresult
cuDevicePrimaryCtxRetain (CUcontext *handle, CUdevice device)
{
  BEGIN_CALL (NEEDS_DRIVER);

  if (handle == NULL)
    return call_refuse_null (&call);
  if (!device_check (&call, device))
    return call.result;

  Context *context = &contexts[device];

  if (context->thread_streams == NULL)
    {
      context->device = device;
      context->legacy_stream = (Stream){ .context = context, .is_blocking = TRUE };
      context->thread_streams = g_hash_table_new_full (NULL, NULL, NULL, stream_free);
    }
  context->n_retains++;
  *handle = (CUcontext) context;
  return CUDA_SUCCESS;
}

/* The last release destroys all that the context holds, and with that its fault. */
CUresult
cuDevicePrimaryCtxRelease (CUdevice device)
{
  BEGIN_CALL (NEEDS_DRIVER);

  if (!device_check (&call, device))
    return call.result;

  Context *context = &contexts[device];

  if (context->n_retains == 1)
    work_finish_all (context);
  if (context->n_retains == 0)
    return call_refuse (&call, CUDA_ERROR_INVALID_CONTEXT, "the context is not retained");
  if (--context->n_retains > 0)
    return CUDA_SUCCESS;

  handle_free_all (context);
  allocation_free_all (device);
  g_hash_table_remove_all (context->thread_streams);
  g_clear_pointer (&context->legacy_stream.last, work_unref);
  context->fault = CUDA_SUCCESS;
  return CUDA_SUCCESS;
}

CUresult
cuCtxPushCurrent (CUcontext handle)
{
  BEGIN_CALL (NEEDS_DRIVER);

  Context *context = context_resolve (&call, handle);

  if (context != NULL)
    g_private_set (&stack_key, g_slist_prepend (g_private_get (&stack_key), context));
  return call.result;
}

CUresult
cuCtxPopCurrent (CUcontext *handle)
{
  BEGIN_CALL (NEEDS_DRIVER);

  GSList *stack = g_private_get (&stack_key);

  if (handle != NULL)
    *handle = (CUcontext) call.context;
  if (faults_should_drop ("cuCtxPushCurrent"))
    return CUDA_SUCCESS;
  if (stack == NULL)
    return call_refuse (&call, CUDA_ERROR_INVALID_CONTEXT, "no context is current");
  g_private_set (&stack_key, g_slist_delete_link (stack, stack));
  return CUDA_SUCCESS;
}

CUresult
cuCtxGetCurrent (CUcontext *handle)
{
  BEGIN_CALL (NEEDS_DRIVER);

  if (handle == NULL)
    return call_refuse_null (&call);
  *handle = (CUcontext) call.context;
  return CUDA_SUCCESS;
}

CUresult
cuCtxSynchronize (void)
{
  BEGIN_CALL (NEEDS_CONTEXT);

  return work_finish_all (call.context);
}
