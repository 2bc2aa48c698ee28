/* Prints a scheduled kernel as OpenCL C. */

#pragma once

#include "vast/core/procedure-private.h"
#include "vast/kernel/schedule-private.h"

#define VAST_KERNEL_NAME "fused"

/* A place among the parameters, where each launch writes the value of a scalar argument. */
typedef struct
{
  gsize place;
  VastDType dtype;
  gint argument;
} VastScalarPatch;

/* Two kernels with the same structure have the same text, and differ only in their parameters. */
typedef struct
{
  gchar *text;

  /* The kernel takes these buffers (gint), then the parameters. */
  GArray *buffers;

  /* They begin with one gint64 offset for each entry of vast_kernel_list_accesses (). */
  GBytes *parameters;
  GArray *patches; /* NULL if there are none */
} VastSource;

void vast_source_init (VastSource *self, const VastKernel *kernel, const VastSchedule *schedule,
                       const VastTarget *target);
/* @accesses give the buffer, the dtype and the offset of each array. */
void vast_source_init_procedure (VastSource *self, const VastProcedureCall *call,
                                 const GPtrArray *accesses, const VastTarget *target);
/* The arguments of a translation, which has no text. It takes the buffer of each access that has one. After the
 * offsets, its parameters have 8 bytes for each scalar instruction. @kernel is NULL for a procedure. */
void vast_source_init_translated (VastSource *self, const VastKernel *kernel,
                                  const GPtrArray *accesses);
void vast_source_clear (VastSource *self);

/* An upper bound on the bytes of arguments that an axis and an access add to a kernel. */
#define VAST_AXIS_PARAMETER_BYTES 16
#define VAST_ACCESS_PARAMETER_BYTES(n_axes) (16 + 8 * (n_axes))
