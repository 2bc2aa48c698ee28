/* The passes before and after fusion. */

#pragma once

#include "vast/ir/trace-private.h"
#include "vast/kernel/schedule-private.h"

/* Drops each write that a later one covers, and lets the reads between the two take the written value. */
void vast_trace_forward_writes (VastTrace *trace);

/* Computes equal statements once. */
void vast_trace_number_values (VastTrace *trace);

/* Moves each reduction to one number past the elementwise statements that do not need it. */
void vast_trace_sink_reductions (VastTrace *trace);

/* Takes over a simplified kernel, and gives the kernels that do its work. Their order does not matter. */
GPtrArray *vast_kernel_peel (VastKernel *kernel, const VastTarget *target);
