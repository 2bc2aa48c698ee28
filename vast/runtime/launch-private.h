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
  gboolean has_begun;   /* a step may have been enqueued */
  guint n_enqueued;     /* steps */
  gboolean
      is_detached; /* an interruption has come, so the rest is only enqueued, on the first tier */
} VastLaunch;

/* Compiles what is missing, allocates, and refuses what it can, all before it enqueues the first step.
 * It waits only where a step on the host does, or to stay cancellable. */
gboolean vast_launch_start (VastLaunch *self, GError **error);
gboolean vast_launch_wait (VastLaunch *self, GError **error);
void vast_launch_clear (VastLaunch *self);

/* Whether all steps have been enqueued, as they may be although an interrupted wait failed the start. */
static inline gboolean
vast_launch_is_enqueued (const VastLaunch *self)
{
  return self->has_begun && self->n_enqueued == self->plan->steps->len;
}

static inline VastMemRef *
vast_launch_get_output (const VastLaunch *self, guint output)
{
  return self->memories[vast_plan_get_output_slot (self->plan, output)];
}

/* A view of an input is made from the corresponding one of @inputs. */
VastArray *vast_launch_make_view (const VastLaunch *self, const VastPlanView *view,
                                  VastArray *const *inputs);

/* Allocates the slots, and fills the batch and the marks. */
gboolean vast_launch_prepare (VastLaunch *self, GError **error);

/* Fills the batch and the marks anew. */
gboolean vast_launch_encode (VastLaunch *self, GError **error);

/* A kind of step either adds commands to the batch, or runs on the host once the steps before it are
 * enqueued. */
typedef struct
{
  void (*describe) (GString *text, const VastStep *step, VastDevice *device);
  gboolean (*encode) (VastLaunch *launch, const VastStep *step, GError **error);
  gboolean (*run_on_host) (VastLaunch *launch, const VastStep *step, GError **error);
} VastStepClass;

extern const VastStepClass vast_step_classes[];

static inline const VastStepClass *
vast_step_get_class (const VastStep *self)
{
  return &vast_step_classes[self->kind];
}

static inline gboolean
vast_step_runs_on_host (const VastStep *self)
{
  return vast_step_get_class (self)->run_on_host != NULL;
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (VastLaunch, vast_launch_clear)
