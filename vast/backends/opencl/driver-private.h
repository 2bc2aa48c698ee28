/* The functions of the OpenCL loader, which Vast does not link, so that `cpu` works without it. */

#pragma once

#define CL_TARGET_OPENCL_VERSION 120

#include "vast/core/imports-private.h"

#include <CL/cl.h>

/* clang-format off */
#define VAST_CL_FUNCTIONS(F) \
  F (clBuildProgram) \
  F (clCreateBuffer) \
  F (clCreateCommandQueue) \
  F (clCreateContext) \
  F (clCreateKernel) \
  F (clCreateProgramWithBinary) \
  F (clCreateProgramWithSource) \
  F (clCreateSubBuffer) \
  F (clEnqueueBarrierWithWaitList) \
  F (clEnqueueCopyBuffer) \
  F (clEnqueueFillBuffer) \
  F (clEnqueueMapBuffer) \
  F (clEnqueueMarkerWithWaitList) \
  F (clEnqueueNDRangeKernel) \
  F (clEnqueueNativeKernel) \
  F (clEnqueueReadBuffer) \
  F (clEnqueueUnmapMemObject) \
  F (clEnqueueWriteBuffer) \
  F (clFinish) \
  F (clFlush) \
  F (clGetCommandQueueInfo) \
  F (clGetContextInfo) \
  F (clGetDeviceIDs) \
  F (clGetDeviceInfo) \
  F (clGetEventInfo) \
  F (clGetKernelArgInfo) \
  F (clGetKernelInfo) \
  F (clGetKernelWorkGroupInfo) \
  F (clGetMemObjectInfo) \
  F (clGetPlatformIDs) \
  F (clGetPlatformInfo) \
  F (clGetProgramBuildInfo) \
  F (clGetProgramInfo) \
  F (clReleaseCommandQueue) \
  F (clReleaseEvent) \
  F (clReleaseKernel) \
  F (clReleaseMemObject) \
  F (clReleaseProgram) \
  F (clRetainCommandQueue) \
  F (clRetainContext) \
  F (clRetainMemObject) \
  F (clSetEventCallback) \
  F (clSetKernelArg) \
  F (clSetMemObjectDestructorCallback) \
  F (clWaitForEvents)
/* clang-format on */

typedef struct
{
  VAST_CL_FUNCTIONS (VAST_IMPORT_FIELD)
} VastClApi;

/* Filled in by this function, before any device exists. */
extern VastClApi vast_cl;

gboolean vast_cl_load_driver (GError **error);
