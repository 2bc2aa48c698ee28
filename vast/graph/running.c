/* The three ways to run an executor: waiting, on the main loop, and like a routine. */

#include "vast/graph/dispatch-private.h"
#include "vast/graph/executor-private.h"
#include "vast/graph/staging-private.h"
#include "vast/memory/claim-private.h"

static GPtrArray *
new_array_list (void)
{
  return g_ptr_array_new_with_free_func (g_object_unref);
}

static gboolean
copy_back (const VastPlan *plan, const GPtrArray *staged, const GPtrArray *inputs, GError **error)
{
  for (guint i = 0; i < inputs->len; i++)
    if (staged->pdata[i] != inputs->pdata[i] && vast_plan_get_slot (plan, (gint) i)->is_written
        && !vast_unstage (staged->pdata[i], inputs->pdata[i], error))
      return FALSE;
  return TRUE;
}

/* Gives the outputs. @event, if given, receives what to wait for, which may be NULL. */
static GPtrArray *
enqueue (VastGraphExecutor *self, const GPtrArray *inputs, GCancellable *cancellable,
         VastEvent **event, GError **error)
{
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;

  g_autoptr (GPtrArray) staged = vast_stage (inputs, self->device, error);

  if (staged == NULL)
    return NULL;

  g_autofree VastSignature *signatures = vast_signatures_new (staged, self->writes);
  g_autoptr (VastPlan) plan = vast_graph_executor_plan (self, signatures, error);
  g_autofree VastArray **results = g_new (VastArray *, self->outputs.names->len);
  g_autoptr (GPtrArray) outputs = new_array_list ();
  VastLaunch launch = {
    .queue = vast_queue_get_current (self->device),
    .inputs = (VastArray *const *) staged->pdata,
    .originals = (VastArray *const *) inputs->pdata,
    .cancellable = cancellable,
    .outputs = results,
  };

  if (plan == NULL || !vast_plan_launch (plan, &launch, error))
    return NULL;
  for (guint i = 0; i < self->outputs.names->len; i++)
    g_ptr_array_add (outputs, results[i]);
  if (event != NULL)
    *event = g_steal_pointer (&launch.event);
  g_clear_object (&launch.event);
  return copy_back (plan, staged, inputs, error) ? g_steal_pointer (&outputs) : NULL;
}

/* Takes over @outputs, which is NULL after a failure. */
static gboolean
keep_results (VastGraphExecutor *self, GPtrArray *outputs)
{
  if (outputs == NULL)
    return FALSE;

  g_mutex_lock (&self->lock);
  g_autoptr (GPtrArray) previous = self->results;
  self->results = outputs;
  g_mutex_unlock (&self->lock);
  return TRUE;
}

/**
 * vast_graph_executor_run:
 * @self: an executor whose inputs are bound
 * @cancellable: (nullable): stops the run, if no kernel has been enqueued yet
 * @error: return location for an error
 *
 * Runs the graph on this thread's queue, and waits for it.
 *
 * Returns: whether it succeeded
 */
gboolean
vast_graph_executor_run (VastGraphExecutor *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) inputs = new_array_list ();
  g_autoptr (VastEvent) event = NULL;

  if (!vast_graph_executor_check (self, error)
      || !vast_graph_executor_collect (self, inputs, error))
    return FALSE;

  g_autoptr (GPtrArray) outputs = enqueue (self, inputs, cancellable, &event, error);

  return (event == NULL || vast_event_wait (event, vast_error_is_set (error) ? NULL : error))
         && keep_results (self, g_steal_pointer (&outputs));
}

/**
 * vast_graph_executor_call:
 * @self: an executor
 * @inputs: (array length=n_inputs) (nullable): an array on the executor's device for each input, in order
 * @n_inputs: the number of inputs
 * @n_outputs: (out): the number of outputs
 * @error: return location for an error
 *
 * Enqueues a run and returns, as a routine does. The bound inputs and the kept outputs play no part,
 * so several threads can call one executor with their own arrays.
 *
 * Returns: (array length=n_outputs) (transfer full): the outputs in order, followed by %NULL
 */
VastArray **
vast_graph_executor_call (VastGraphExecutor *self, VastArray **inputs, gsize n_inputs,
                          gsize *n_outputs, GError **error)
{
  g_autoptr (GPtrArray) arrays = new_array_list ();

  if (!vast_graph_executor_check (self, error))
    return NULL;
  if (n_inputs != self->inputs.names->len)
    return vast_fail_null (error, VAST_ERROR_TYPE, "the graph takes %u inputs, not %zu",
                           self->inputs.names->len, n_inputs);

  for (gsize i = 0; i < n_inputs; i++)
    {
      VastArray *admitted =
          vast_graph_executor_admit (self, self->sources->pdata[i], inputs[i], error);
      VastDevice *device = self->device;

      if (admitted == NULL)
        return NULL;
      g_ptr_array_add (arrays, admitted);
      if (!vast_unify_device (&device, admitted, error))
        return NULL;
    }

  GPtrArray *outputs = vast_graph_executor_collect (self, arrays, error)
                           ? enqueue (self, arrays, NULL, NULL, error)
                           : NULL;

  if (outputs == NULL)
    return NULL;
  *n_outputs = outputs->len;
  g_ptr_array_add (outputs, NULL);
  return (VastArray **) g_ptr_array_free (outputs, FALSE);
}

typedef struct
{
  GPtrArray *inputs;
  VastQueue *queue;
  VastClaim *claim;
} AsyncRun;

static VastClaim *
claim_inputs (VastGraphExecutor *self, const GPtrArray *inputs)
{
  g_autofree VastUse *uses = g_new (VastUse, inputs->len);

  for (guint i = 0; i < inputs->len; i++)
    uses[i] = (VastUse){ VAST_ARRAY (inputs->pdata[i])->mem_ref->block,
                         ((const VastNode *) self->sources->pdata[i])->is_written };
  return vast_claim_new (uses, inputs->len);
}

/* GTask calls this exactly once, also after a cancellation. It frees the run itself, since a finished
 * task lives until its context is iterated. */
static void
run_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  g_autofree AsyncRun *run = data;
  g_autoptr (VastEvent) event = NULL;
  GError *error = NULL;

  vast_claim_adopt (run->claim);
  vast_queue_push_thread_default (run->queue);

  g_autoptr (GPtrArray) outputs = enqueue (source, run->inputs, cancellable, &event, &error);

  vast_queue_pop_thread_default (run->queue);
  vast_claim_release (run->claim);
  if (event != NULL)
    vast_event_wait (event, error == NULL ? &error : NULL);
  g_object_unref (run->queue);
  /* The owner of an input may belong to a language that has already shut down, and never return. */
  vast_lifetime_release ();
  g_ptr_array_unref (run->inputs);

  if (error != NULL)
    g_task_return_error (task, error);
  else
    g_task_return_pointer (task, g_steal_pointer (&outputs), (GDestroyNotify) g_ptr_array_unref);
}

/**
 * vast_graph_executor_run_async:
 * @self: an executor whose inputs are bound
 * @cancellable: (nullable): makes @callback come at once
 * @callback: (scope async) (nullable): called on this thread's main context when the run is over
 * @user_data: (closure): passed to @callback
 *
 * Runs the graph without blocking: a worker thread plans, compiles and waits.
 *
 * The run takes the inputs that are bound now, and its place in the order of work now, so later work
 * on the same arrays follows it. The host must leave its views of them alone until @callback. After a
 * cancellation, the inputs that the graph writes are unspecified.
 */
void
vast_graph_executor_run_async (VastGraphExecutor *self, GCancellable *cancellable,
                               GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (VAST_IS_GRAPH_EXECUTOR (self));

  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);
  g_autoptr (GPtrArray) inputs = new_array_list ();
  GError *error = NULL;

  g_task_set_source_tag (task, vast_graph_executor_run_async);
  if (!vast_graph_executor_check (self, &error)
      || !vast_graph_executor_collect (self, inputs, &error))
    {
      g_task_return_error (task, error);
      return;
    }

  AsyncRun *run = g_new (AsyncRun, 1);

  run->claim = claim_inputs (self, inputs);
  run->inputs = g_steal_pointer (&inputs);
  run->queue = g_object_ref (vast_queue_get_current (self->device));
  vast_lifetime_hold ();
  g_task_set_task_data (task, run, NULL);
  g_task_set_return_on_cancel (task, TRUE);
  g_task_run_in_thread (task, run_in_thread);
}

/**
 * vast_graph_executor_run_finish:
 * @self: an executor
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Ends an asynchronous run, and makes its outputs the ones that
 * [method@Vast.GraphExecutor.get_output] gives.
 *
 * Returns: whether the run succeeded
 */
gboolean
vast_graph_executor_run_finish (VastGraphExecutor *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), FALSE);

  return keep_results (self, g_task_propagate_pointer (G_TASK (result), error));
}
