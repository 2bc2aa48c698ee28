/* What NVRTC is given. OpenCL C is rewritten as CUDA C++, which cl/opencl.cuh completes. NVRTC says nothing
 * of a kernel's parameters, so each kernel also gains a line from cl/notes.cuh that notes them in the PTX. */

#pragma once

#include "vast/device/backend-private.h"

/* @defines are the directives that stand for the options -D and -U. */
gchar *vast_cuda_translate (const VastProgramSource *source, const gchar *defines, GError **error);

/* A text that changes whenever a translation may. */
gchar *vast_cuda_identify_dialect (void);

/* Finds a kernel in @ptx by its name in the source or by its @symbol, or else the only one. Gives its
 * symbol, and in @notes all that describes it. */
gchar *vast_cuda_find_kernel (const gchar *ptx, const gchar *name, const gchar *symbol,
                              gchar **notes, GError **error);
void vast_cuda_read_notes (const gchar *notes, VastKernelInfo *info);
