/* Allocating memory, and asking about pointers. */

#include "driver/driver.h"

static Allocation *
allocate (Call *call, AllocationKind kind, gconstpointer result, gsize size)
{
  if (result == NULL || size == 0)
    {
      call_refuse (call, CUDA_ERROR_INVALID_VALUE, "the size is 0 or the result is NULL");
      return NULL;
    }

  Allocation *allocation = allocation_new (kind, call->context->device, size);

  call->result = allocation != NULL ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
  return allocation;
}

static CUresult
release (Call *call, AllocationKind kind, guint64 address)
{
  if (address == 0)
    return CUDA_SUCCESS;

  g_autoptr (Allocation) allocation = allocation_find (address);

  if (allocation == NULL || allocation->address != address || allocation->kind != kind)
    return call_refuse (call, CUDA_ERROR_INVALID_VALUE,
                        "%p is not the start of a live allocation of this kind",
                        (gpointer) address);

  CUresult fault = work_finish_all (context_get (allocation->device));

  allocation_free (allocation);
  return fault;
}

CUresult
cuMemAlloc (CUdeviceptr *pointer, size_t size)
{
  BEGIN_CALL (NEEDS_CONTEXT);

  const Allocation *allocation = allocate (&call, ALLOCATION_DEVICE, pointer, size);

  if (allocation != NULL)
    *pointer = allocation->address;
  return call.result;
}

CUresult
cuMemFree (CUdeviceptr pointer)
{
  BEGIN_CALL (NEEDS_CONTEXT);

  return release (&call, ALLOCATION_DEVICE, pointer);
}

CUresult
cuMemHostAlloc (void **pointer, size_t size, unsigned int flags)
{
  BEGIN_CALL (NEEDS_CONTEXT);

  if (flags
      & ~(CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP | CU_MEMHOSTALLOC_WRITECOMBINED))
    return call_refuse (&call, CUDA_ERROR_INVALID_VALUE, "the flags 0x%x are unknown", flags);

  Allocation *allocation = allocate (&call, ALLOCATION_PINNED, pointer, size);

  if (allocation != NULL)
    *pointer = allocation_get_bytes (allocation, allocation->address, size);
  return call.result;
}

CUresult
cuMemFreeHost (void *pointer)
{
  BEGIN_CALL (NEEDS_CONTEXT);

  return release (&call, ALLOCATION_PINNED, (guintptr) pointer);
}

CUresult
cuMemGetInfo (size_t *available, size_t *total)
{
  BEGIN_CALL (NEEDS_CONTEXT);

  if (available != NULL)
    *available = DEVICE_MEMORY_SIZE - allocation_get_used (call.context->device);
  if (total != NULL)
    *total = DEVICE_MEMORY_SIZE;
  return CUDA_SUCCESS;
}

/* Asking about an unknown pointer is how programs tell pointers apart, so it is not reported. */
CUresult
cuMemGetAddressRange (CUdeviceptr *start, size_t *size, CUdeviceptr pointer)
{
  BEGIN_CALL (NEEDS_CONTEXT);

  g_autoptr (Allocation) allocation = allocation_find (pointer);

  if (allocation == NULL)
    return CUDA_ERROR_NOT_FOUND;
  if (start != NULL)
    *start = allocation->address;
  if (size != NULL)
    *size = allocation->size;
  return CUDA_SUCCESS;
}

CUresult
cuPointerGetAttribute (void *value, CUpointer_attribute attribute, CUdeviceptr pointer)
{
  BEGIN_CALL (NEEDS_DRIVER);

  g_autoptr (Allocation) allocation = allocation_find (pointer);

  if (value == NULL)
    return call_refuse_null (&call);
  if (allocation == NULL)
    return CUDA_ERROR_INVALID_VALUE;

  if (attribute == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL)
    *(int *) value = allocation->device;
  else if (attribute == CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
    *(unsigned int *) value =
        allocation->kind == ALLOCATION_PINNED ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
  else if (attribute == CU_POINTER_ATTRIBUTE_CONTEXT)
    *(CUcontext *) value = (CUcontext) context_get (allocation->device);
  else if (attribute == CU_POINTER_ATTRIBUTE_RANGE_START_ADDR)
    *(CUdeviceptr *) value = allocation->address;
  else if (attribute == CU_POINTER_ATTRIBUTE_RANGE_SIZE)
    *(size_t *) value = allocation->size;
  else
    return call_refuse (&call, CUDA_ERROR_NOT_SUPPORTED, "the attribute %d is not emulated",
                        attribute);
  return CUDA_SUCCESS;
}
