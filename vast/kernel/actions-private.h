/* A kernel as a straight list of what to do, which a printer and an interpreter both follow. Each value is
 * computed in the outermost loop that can hold it, and sibling reductions share a pass. */

#pragma once

#include "vast/kernel/kernel-private.h"

typedef enum
{
  /* The index is an axis. */
  VAST_ACTION_OPEN,
  VAST_ACTION_CLOSE,

  /* The index is an instruction. One may be computed again in a later loop. */
  VAST_ACTION_COMPUTE,
  VAST_ACTION_START,
  VAST_ACTION_ACCUMULATE,
  VAST_ACTION_FINISH,

  /* Likewise. There is room for one row: a pass keeps its values there, and later ones recall them. */
  VAST_ACTION_RESERVE,
  VAST_ACTION_KEEP,
  VAST_ACTION_RECALL,

  /* The index is a store. */
  VAST_ACTION_STORE,
} VastActionKind;

typedef struct
{
  VastActionKind kind;
  gint index;
} VastAction;

/* The longest row that is kept, which leaves room in the second cache. */
#define VAST_KEPT_BYTES (128 << 10)

/* Only a row along one of @row_axes may be kept. */
GArray *vast_kernel_list_actions (const VastKernel *self, VastAxisSet row_axes);

void vast_actions_keep_row (GArray *actions, const VastKernel *kernel, VastAxisSet row_axes);
