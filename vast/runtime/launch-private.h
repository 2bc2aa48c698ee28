/* One run of a plan. */

#pragma once

#include "vast/array/array-private.h"
#include "vast/compiler/plan-private.h"
#include "vast/memory/ordering/submission-private.h"

typedef void (*VastProgressFunc) (guint n_done, guint n_steps, gpointer data);

typedef struct
{
  /* What the caller sets. The thread's current GCancellable can stop the run. */
  const VastPlan *plan;
  VastQueue *queue;
  VastAllocator *allocator; /* NULL for the device's */
  VastArray *const *inputs;
  const VastScalar *scalars; /* the run-time scalars of the trace, by their numbers */
  VastProgressFunc progress; /* may be NULL */
  gpointer progress_data;

  VastMemRef **memories; /* for each slot */
  VastBatch batch;
  VastBatchMark *marks; /* where each step starts in the batch, and where the last ends */
  GQueue pending;       /* submitted steps that have not been waited for */
} VastLaunch;

/* Compiles what is missing, allocates, and refuses what it can, all before it enqueues the first step.
 * It waits only where an operation of the host does, or to stay cancellable. */
gboolean vast_launch_start (VastLaunch *self, GError **error);
gboolean vast_launch_wait (VastLaunch *self, GError **error);
void vast_launch_clear (VastLaunch *self);

/* A view of an input is made from the corresponding one of @inputs. */
VastArray *vast_launch_make_view (const VastLaunch *self, const VastPlanView *view,
                                  VastArray *const *inputs);

/* The arguments of a step that is an operation, ending in NULL. */
GPtrArray *vast_launch_make_arguments (const VastLaunch *self, const VastStep *step);

/* Allocates the slots, and fills the batch and the marks. */
gboolean vast_launch_prepare (VastLaunch *self, GError **error);

/* Whether a step runs code of the host, and so has no commands. */
gboolean vast_step_calls_override (const VastStep *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (VastLaunch, vast_launch_clear)
