/* Copies and fills. Each returns as early as the documentation allows. */

#include "driver/driver.h"
#include "faults.h"

/* One end of a copy. Pageable memory has no allocation. */
typedef struct
{
  guint64 address;
  Allocation *allocation;
} End;

typedef struct
{
  End target;
  End source; /* has no address in a fill */
  gsize size;
  guint8 fill;
  gpointer staging;
} Copy;

static void
copy_free (gpointer data)
{
  Copy *self = data;

  g_clear_pointer (&self->target.allocation, allocation_unref);
  g_clear_pointer (&self->source.allocation, allocation_unref);
  g_free (self->staging);
  g_free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Copy, copy_free)

static gpointer
get_bytes (const End *end, gsize size)
{
  return end->allocation != NULL ? allocation_get_bytes (end->allocation, end->address, size)
                                 : (gpointer) end->address;
}

static gboolean
is_freed (const End *end)
{
  return end->allocation != NULL && g_atomic_int_get (&end->allocation->is_freed);
}

static CUresult
run_copy (gpointer data)
{
  const Copy *self = data;

  if (is_freed (&self->target) || is_freed (&self->source))
    {
      faults_report ("a copy of %zu bytes runs after its memory was freed", self->size);
      return CUDA_ERROR_ILLEGAL_ADDRESS;
    }
  if (self->source.address == 0)
    memset (get_bytes (&self->target, self->size), self->fill, self->size);
  else
    memmove (get_bytes (&self->target, self->size), get_bytes (&self->source, self->size),
             self->size);
  return CUDA_SUCCESS;
}

static gboolean
resolve_end (Call *call, End *end, guint64 address, gsize size, CUmemorytype type)
{
  const char *problem = NULL;

  *end = (End){ address, allocation_find (address) };
  if (end->allocation == NULL && (type == CU_MEMORYTYPE_DEVICE || address == 0))
    problem = "are in no live allocation";
  else if (end->allocation != NULL && !allocation_holds (end->allocation, address, size))
    problem = "run past their allocation";
  else if (end->allocation != NULL && type == CU_MEMORYTYPE_HOST
           && end->allocation->kind != ALLOCATION_PINNED)
    problem = "are not host memory";

  if (problem != NULL)
    call_refuse (call, CUDA_ERROR_INVALID_VALUE, "%zu bytes at %p %s", size, (gpointer) address,
                 problem);
  return problem == NULL;
}

static Copy *
copy_new (gsize size)
{
  Copy *self = g_new0 (Copy, 1);

  self->size = size;
  return self;
}

/* Pageable memory is staged at once, and reaches the device later even if @waits. */
static CUresult
upload (Call *call, CUdeviceptr target, const void *source, gsize size, CUstream handle,
        gboolean waits)
{
  Stream *stream = stream_resolve (call, handle);
  g_autoptr (Copy) copy = copy_new (size);

  if (stream == NULL || size == 0
      || !resolve_end (call, &copy->target, target, size, CU_MEMORYTYPE_DEVICE)
      || !resolve_end (call, &copy->source, (guintptr) source, size, CU_MEMORYTYPE_HOST))
    return call->result;

  gboolean is_pageable = copy->source.allocation == NULL;

  /* Only the legacy stream is waited for, and that outlives the wait. */
  if (is_pageable && waits && work_finish (work_get_last (stream)) != CUDA_SUCCESS)
    return stream->context->fault;
  if (is_pageable)
    {
      copy->staging = g_memdup2 (source, size);
      copy->source.address = (guintptr) copy->staging;
    }

  Work *work = work_submit (stream, run_copy, g_steal_pointer (&copy), copy_free);

  return waits && !is_pageable ? work_finish (work) : CUDA_SUCCESS;
}

static CUresult
download (Call *call, void *target, CUdeviceptr source, gsize size, CUstream handle, gboolean waits)
{
  Stream *stream = stream_resolve (call, handle);
  g_autoptr (Copy) copy = copy_new (size);

  if (stream == NULL || size == 0
      || !resolve_end (call, &copy->target, (guintptr) target, size, CU_MEMORYTYPE_HOST)
      || !resolve_end (call, &copy->source, source, size, CU_MEMORYTYPE_DEVICE))
    return call->result;

  gboolean is_pageable = copy->target.allocation == NULL;
  Work *work = work_submit (stream, run_copy, g_steal_pointer (&copy), copy_free);

  return waits || is_pageable ? work_finish (work) : CUDA_SUCCESS;
}

static CUresult
copy_on_device (Call *call, CUdeviceptr target, CUdeviceptr source, gsize size, CUstream handle)
{
  Stream *stream = stream_resolve (call, handle);
  g_autoptr (Copy) copy = copy_new (size);

  if (stream == NULL || size == 0
      || !resolve_end (call, &copy->target, target, size, CU_MEMORYTYPE_DEVICE)
      || !resolve_end (call, &copy->source, source, size, CU_MEMORYTYPE_DEVICE))
    return call->result;
  if (target != source && MAX (target, source) - MIN (target, source) < size)
    return call_refuse (call, CUDA_ERROR_INVALID_VALUE, "the ranges overlap, which is undefined");
  work_submit (stream, run_copy, g_steal_pointer (&copy), copy_free);
  return CUDA_SUCCESS;
}

static gboolean
check_owner (Call *call, CUdeviceptr pointer, const Context *context)
{
  g_autoptr (Allocation) allocation = allocation_find (pointer);

  if (context == NULL)
    return FALSE;
  if (allocation == NULL || allocation->kind == ALLOCATION_PINNED
      || allocation->device == context->device)
    return TRUE;
  call_refuse (call, CUDA_ERROR_INVALID_VALUE, "%p belongs to another context", (gpointer) pointer);
  return FALSE;
}

CUresult
cuMemcpyHtoD (CUdeviceptr target, const void *source, size_t size)
{
  BEGIN_CALL (NEEDS_CONTEXT);

  return upload (&call, target, source, size, CU_STREAM_LEGACY, TRUE);
}

CUresult
cuMemcpyHtoDAsync (CUdeviceptr target, const void *source, size_t size, CUstream stream)
{
  BEGIN_CALL (NEEDS_CONTEXT);

  return upload (&call, target, source, size, stream, FALSE);
}

CUresult
cuMemcpyDtoH (void *target, CUdeviceptr source, size_t size)
{
  BEGIN_CALL (NEEDS_CONTEXT);

  return download (&call, target, source, size, CU_STREAM_LEGACY, TRUE);
}

CUresult
cuMemcpyDtoHAsync (void *target, CUdeviceptr source, size_t size, CUstream stream)
{
  BEGIN_CALL (NEEDS_CONTEXT);

  return download (&call, target, source, size, stream, FALSE);
}

CUresult
cuMemcpyDtoDAsync (CUdeviceptr target, CUdeviceptr source, size_t size, CUstream stream)
{
  BEGIN_CALL (NEEDS_CONTEXT);

  return copy_on_device (&call, target, source, size, stream);
}

CUresult
cuMemcpyPeerAsync (CUdeviceptr target, CUcontext target_context, CUdeviceptr source,
                   CUcontext source_context, size_t size, CUstream stream)
{
  BEGIN_CALL (NEEDS_CONTEXT);

  if (!check_owner (&call, target, context_resolve (&call, target_context))
      || !check_owner (&call, source, context_resolve (&call, source_context)))
    return call.result;
  return copy_on_device (&call, target, source, size, stream);
}

CUresult
cuMemsetD8Async (CUdeviceptr target, unsigned char value, size_t size, CUstream handle)
{
  BEGIN_CALL (NEEDS_CONTEXT);

  Stream *stream = stream_resolve (&call, handle);
  g_autoptr (Copy) copy = copy_new (size);

  if (stream == NULL || size == 0 || !check_owner (&call, target, stream->context)
      || !resolve_end (&call, &copy->target, target, size, CU_MEMORYTYPE_DEVICE))
    return call.result;
  copy->fill = value;
  work_submit (stream, run_copy, g_steal_pointer (&copy), copy_free);
  return CUDA_SUCCESS;
}
