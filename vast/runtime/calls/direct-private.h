/* Tiny work on memory that the host shares. The calling thread does it at once, under the device's lock,
 * with no command and no event. */

#pragma once

#include "vast/array/array-private.h"
#include "vast/compiler/plan-private.h"

typedef enum
{
  VAST_DIRECT_DECLINED, /* the plan or its memory needs a launch */
  VAST_DIRECT_DONE,
  VAST_DIRECT_FAILED,
} VastDirectOutcome;

/* If it is done, @outputs has the memory of each output. */
VastDirectOutcome vast_run_directly (const VastPlan *plan, VastArray *const *inputs,
                                     const VastScalar *scalars, VastMemRef **outputs,
                                     GError **error);
