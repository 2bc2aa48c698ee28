/* Streams and events. */

#include "driver/driver.h"

typedef struct
{
  Context *context;
  Work *marker; /* NULL until it is recorded */
  gboolean is_timed;
} Event;

static Stream *
stream_new (Context *context, gboolean is_blocking)
{
  Stream stream = { .context = context, .is_blocking = is_blocking };

  return g_memdup2 (&stream, sizeof stream);
}

void
stream_free (gpointer data)
{
  Stream *self = data;

  g_clear_pointer (&self->last, work_unref);
  g_free (self);
}

static Stream *
get_thread_stream (Context *context)
{
  static gsize n_threads;
  static _Thread_local gpointer key;

  if (key == NULL)
    key = GSIZE_TO_POINTER (++n_threads);
  if (!g_hash_table_contains (context->thread_streams, key))
    g_hash_table_insert (context->thread_streams, key, stream_new (context, TRUE));
  return g_hash_table_lookup (context->thread_streams, key);
}

Stream *
stream_resolve (Call *call, CUstream handle)
{
  if (handle != NULL && handle != CU_STREAM_LEGACY && handle != CU_STREAM_PER_THREAD)
    return handle_resolve (call, HANDLE_STREAM, handle);
  if (!call_check_context (call))
    return NULL;
  return handle == CU_STREAM_PER_THREAD ? get_thread_stream (call->context)
                                        : &call->context->legacy_stream;
}

CUresult
cuStreamCreate (CUstream *handle, unsigned int flags)
{
  BEGIN_CALL (NEEDS_CONTEXT);

  if (handle == NULL)
    return call_refuse_null (&call);
  if (flags & ~CU_STREAM_NON_BLOCKING)
    return call_refuse (&call, CUDA_ERROR_INVALID_VALUE, "the flags 0x%x are unknown", flags);
  *handle =
      handle_new (HANDLE_STREAM, call.context, stream_new (call.context, flags == 0), stream_free);
  return CUDA_SUCCESS;
}

CUresult
cuStreamDestroy (CUstream handle)
{
  BEGIN_CALL (NEEDS_DRIVER);

  if (handle_resolve (&call, HANDLE_STREAM, handle) != NULL)
    handle_free (handle);
  return call.result;
}

CUresult
cuStreamSynchronize (CUstream handle)
{
  BEGIN_CALL (NEEDS_DRIVER);

  Stream *stream = stream_resolve (&call, handle);

  return stream != NULL ? work_finish (work_get_last (stream)) : call.result;
}

CUresult
cuStreamQuery (CUstream handle)
{
  BEGIN_CALL (NEEDS_DRIVER);

  Stream *stream = stream_resolve (&call, handle);

  return stream != NULL ? work_query (work_get_last (stream)) : call.result;
}

CUresult
cuStreamWaitEvent (CUstream stream_handle, CUevent event_handle, unsigned int flags)
{
  BEGIN_CALL (NEEDS_CONTEXT);

  Stream *stream = stream_resolve (&call, stream_handle);
  Event *event = stream != NULL ? handle_resolve (&call, HANDLE_EVENT, event_handle) : NULL;

  if (event == NULL)
    return call.result;
  if (flags != 0)
    return call_refuse (&call, CUDA_ERROR_INVALID_VALUE, "the flags are not 0");
  work_submit_marker (stream, event->marker);
  return CUDA_SUCCESS;
}

static void
event_free (gpointer data)
{
  Event *self = data;

  g_clear_pointer (&self->marker, work_unref);
  g_free (self);
}

CUresult
cuEventCreate (CUevent *handle, unsigned int flags)
{
  BEGIN_CALL (NEEDS_CONTEXT);

  Event event = { .context = call.context, .is_timed = !(flags & CU_EVENT_DISABLE_TIMING) };

  if (handle == NULL)
    return call_refuse_null (&call);
  if (flags & ~(CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING))
    return call_refuse (&call, CUDA_ERROR_INVALID_VALUE, "the flags 0x%x are unknown", flags);
  *handle = handle_new (HANDLE_EVENT, call.context, g_memdup2 (&event, sizeof event), event_free);
  return CUDA_SUCCESS;
}

CUresult
cuEventDestroy (CUevent handle)
{
  BEGIN_CALL (NEEDS_DRIVER);

  if (handle_resolve (&call, HANDLE_EVENT, handle) != NULL)
    handle_free (handle);
  return call.result;
}

CUresult
cuEventRecord (CUevent event_handle, CUstream stream_handle)
{
  BEGIN_CALL (NEEDS_CONTEXT);

  Stream *stream = stream_resolve (&call, stream_handle);
  Event *event = stream != NULL ? handle_resolve (&call, HANDLE_EVENT, event_handle) : NULL;

  if (event == NULL)
    return call.result;
  if (event->context != stream->context)
    return call_refuse (&call, CUDA_ERROR_INVALID_HANDLE,
                        "the event and the stream belong to different contexts");
  g_clear_pointer (&event->marker, work_unref);
  event->marker = work_ref (work_submit_marker (stream, NULL));
  return CUDA_SUCCESS;
}

CUresult
cuEventQuery (CUevent handle)
{
  BEGIN_CALL (NEEDS_DRIVER);

  Event *event = handle_resolve (&call, HANDLE_EVENT, handle);

  return event != NULL ? work_query (event->marker) : call.result;
}

CUresult
cuEventSynchronize (CUevent handle)
{
  BEGIN_CALL (NEEDS_DRIVER);

  Event *event = handle_resolve (&call, HANDLE_EVENT, handle);

  return event != NULL ? work_finish (event->marker) : call.result;
}

CUresult
cuEventElapsedTime (float *milliseconds, CUevent start_handle, CUevent end_handle)
{
  BEGIN_CALL (NEEDS_DRIVER);

  Event *start = handle_resolve (&call, HANDLE_EVENT, start_handle);
  Event *end = start != NULL ? handle_resolve (&call, HANDLE_EVENT, end_handle) : NULL;

  if (end == NULL)
    return call.result;
  if (milliseconds == NULL)
    return call_refuse_null (&call);
  if (!start->is_timed || !end->is_timed || start->marker == NULL || end->marker == NULL
      || start->context != end->context)
    return call_refuse (&call, CUDA_ERROR_INVALID_HANDLE,
                        "the events are not both timed, recorded and of one context");
  if (work_get_end_time (start->marker) < 0 || work_get_end_time (end->marker) < 0)
    return CUDA_ERROR_NOT_READY;
  *milliseconds =
      (float) (work_get_end_time (end->marker) - work_get_end_time (start->marker)) / 1000;
  return CUDA_SUCCESS;
}

/* Drivers before 12.8 have only the unversioned name, and later ones keep it. */
#ifdef cuEventElapsedTime
#undef cuEventElapsedTime
CUresult cuEventElapsedTime (float *milliseconds, CUevent start_handle, CUevent end_handle)
    __attribute__ ((alias ("cuEventElapsedTime_v2"), visibility ("default")));
#endif
