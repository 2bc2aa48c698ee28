#include "vast/runtime/calls/direct-private.h"
#include "vast/runtime/calls/single-call-private.h"
#include "vast/runtime/launch-private.h"

/* Calls with no more arrays than this keep their lists on the stack. */
#define FEW_ARRAYS 8

static gboolean
launch_plan (VastSingleCall *self, VastLaunch *launch, GError **error)
{
  gboolean succeeded = vast_launch_start (launch, error);

  self->is_enqueued = succeeded || vast_launch_is_enqueued (launch);
  for (guint i = 0; self->is_enqueued && i < self->prototype->n_results; i++)
    self->results[i] = g_object_ref (vast_launch_get_output (launch, i));
  vast_launch_clear (launch);
  return succeeded;
}

static gboolean
run (VastSingleCall *self, VastArray **inputs, VastScalar *scalars, GError **error)
{
  VastPrototype *prototype = self->prototype;
  guint n_inputs = 0;

  for (guint i = 0; i < prototype->n_arrays; i++)
    if (prototype->arrays[i].kind == VAST_ARRAY_WEAK)
      scalars[i] = self->arrays[i]->scalar;
    else if (prototype->arrays[i].kind == VAST_ARRAY_CONCRETE
             && !vast_mem_ref_check ((inputs[n_inputs++] = self->arrays[i])->mem_ref, error))
      return FALSE;

  g_autoptr (VastPlan) plan = vast_prototype_plan (prototype, self->arrays, error);

  if (plan == NULL)
    return FALSE;

  VastDirectOutcome outcome = prototype->is_tiny
                                  ? vast_run_directly (plan, inputs, scalars, self->results, error)
                                  : VAST_DIRECT_DECLINED;

  if (outcome != VAST_DIRECT_DECLINED)
    return self->is_enqueued = outcome == VAST_DIRECT_DONE;
  return launch_plan (
      self,
      &(VastLaunch){ .plan = plan, .queue = self->queue, .inputs = inputs, .scalars = scalars },
      error);
}

gboolean
vast_single_call_run (VastSingleCall *self, GError **error)
{
  guint count = self->prototype->n_arrays;
  VastArray *few_inputs[FEW_ARRAYS];
  VastScalar few_scalars[FEW_ARRAYS];

  if (count <= FEW_ARRAYS)
    return run (self, few_inputs, few_scalars, error);

  g_autofree VastArray **inputs = g_new (VastArray *, count);
  g_autofree VastScalar *scalars = g_new (VastScalar, count);

  return run (self, inputs, scalars, error);
}

void
vast_single_call_clear (VastSingleCall *self)
{
  for (guint i = 0; i < self->prototype->n_results; i++)
    g_clear_pointer (&self->results[i], vast_mem_ref_unref);
}
