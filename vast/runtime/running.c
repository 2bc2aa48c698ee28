/* The three ways to run an executor: waiting, on the main loop, and like a routine. */

#include "vast/array/observer-private.h"
#include "vast/array/staging-private.h"
#include "vast/memory/ordering/task-private.h"
#include "vast/runtime/calls/dispatch-private.h"
#include "vast/runtime/executor-private.h"
#include "vast/runtime/launch-private.h"

typedef struct
{
  VastGraphExecutor *executor;
  GPtrArray *inputs;
  GPtrArray *staged;
  VastPlan *plan;
  VastLaunch launch;
  GPtrArray *outputs;
} Run;

static Run *
run_new (VastGraphExecutor *executor)
{
  Run *run = g_new0 (Run, 1);

  run->executor = executor;
  run->launch.allocator = vast_graph_executor_get_allocator (executor);
  run->inputs = g_ptr_array_new_with_free_func (g_object_unref);
  return run;
}

static void
run_free (Run *run)
{
  vast_launch_clear (&run->launch);
  g_clear_object (&run->launch.allocator);
  g_clear_pointer (&run->plan, vast_plan_unref);
  g_clear_pointer (&run->outputs, g_ptr_array_unref);
  g_clear_pointer (&run->staged, g_ptr_array_unref);
  g_ptr_array_unref (run->inputs);
  g_free (run);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Run, run_free)

static gboolean
copy_back (Run *run, GError **error)
{
  for (guint i = 0; i < run->inputs->len; i++)
    if (run->staged->pdata[i] != run->inputs->pdata[i]
        && vast_plan_get_slot (run->plan, (gint) i)->is_written
        && !(vast_launch_wait (&run->launch, error)
             && vast_unstage (run->staged->pdata[i], run->inputs->pdata[i], error)))
      return FALSE;
  return TRUE;
}

/* Only a call, which gives its outputs as a routine does, can be differentiated. */
static gboolean
escape_tapes (Run *run, GError **error)
{
  for (guint i = 0; i < run->inputs->len; i++)
    if (!vast_array_escape (run->inputs->pdata[i],
                            ((const VastNode *) run->executor->sources->pdata[i])->is_written,
                            "an executor's run, unlike its call,", error))
      return FALSE;
  return TRUE;
}

static gboolean
enqueue (Run *run, GError **error)
{
  VastGraphExecutor *self = run->executor;

  run->staged = vast_stage (run->inputs, self->device, run->launch.allocator, error);
  if (run->staged == NULL)
    return FALSE;

  g_autofree VastSignature *signatures = vast_signatures_new (run->staged, self->writes);

  run->launch.plan = run->plan = vast_graph_executor_plan (self, signatures, error);
  run->launch.queue = vast_queue_get_current (self->device);
  run->launch.inputs = (VastArray *const *) run->staged->pdata;
  if (run->plan == NULL || !vast_launch_start (&run->launch, error))
    return FALSE;

  run->outputs = g_ptr_array_new_with_free_func (g_object_unref);
  for (guint i = 0; i < run->plan->outputs->len; i++)
    g_ptr_array_add (run->outputs,
                     vast_launch_make_view (&run->launch,
                                            &g_array_index (run->plan->outputs, VastPlanView, i),
                                            (VastArray *const *) run->inputs->pdata));
  for (guint i = 0; i < run->outputs->len; i++)
    VAST_ARRAY (run->outputs->pdata[i])->is_scalar = vast_ports_get (&self->outputs, i)->is_scalar;
  return copy_back (run, error);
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

/* An event for each step has a price, so there are none unless someone listens. */
static void
watch_progress (Run *run, VastProgressFunc progress, gpointer data)
{
  run->launch.progress = vast_graph_executor_has_listeners (run->executor) ? progress : NULL;
  run->launch.progress_data = data;
}

static void
report_at_once (guint n_done, guint n_steps, gpointer executor)
{
  vast_graph_executor_emit_progress (executor, n_done, n_steps);
}

/**
 * vast_graph_executor_run:
 * @self: an executor whose inputs are bound
 * @cancellable: (nullable): ends the run, which leaves the inputs that it writes unspecified
 * @error: return location for an error
 *
 * Runs the graph on this thread's queue, and waits for it.
 *
 * Returns: whether it succeeded
 */
gboolean
vast_graph_executor_run (VastGraphExecutor *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (Run) run = run_new (self);

  if (!vast_graph_executor_check (self, error)
      || !vast_graph_executor_collect (self, run->inputs, error) || !escape_tapes (run, error)
      || g_cancellable_set_error_if_cancelled (cancellable, error))
    return FALSE;
  watch_progress (run, report_at_once, self);
  if (cancellable != NULL)
    g_cancellable_push_current (cancellable);

  gboolean succeeded = enqueue (run, error) && vast_launch_wait (&run->launch, error);

  if (cancellable != NULL)
    g_cancellable_pop_current (cancellable);
  return succeeded && keep_results (self, g_steal_pointer (&run->outputs));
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
 * so several threads can call one executor with their own arrays. It reports no progress.
 *
 * Returns: (array length=n_outputs) (transfer full): the outputs in order, followed by %NULL
 */
VastArray **
vast_graph_executor_call (VastGraphExecutor *self, VastArray **inputs, gsize n_inputs,
                          gsize *n_outputs, GError **error)
{
  g_autoptr (Run) run = run_new (self);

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
      g_ptr_array_add (run->inputs, admitted);
      if (!vast_unify_device (&device, admitted, error))
        return NULL;
    }
  if (!vast_graph_executor_collect (self, run->inputs, error)
      || (vast_observer != NULL
          && !vast_observer->call_graph (self, run->inputs, &run->outputs, error))
      || (run->outputs == NULL && !(escape_tapes (run, error) && enqueue (run, error))))
    return NULL;
  *n_outputs = run->outputs->len;
  g_ptr_array_add (run->outputs, NULL);
  return (VastArray **) g_ptr_array_free (g_steal_pointer (&run->outputs), FALSE);
}

typedef struct
{
  GTask *task;
  guint n_done;
  guint n_steps;
} Report;

static gboolean
deliver_report (gpointer data)
{
  const Report *report = data;

  if (!g_cancellable_is_cancelled (g_task_get_cancellable (report->task)))
    vast_graph_executor_emit_progress (g_task_get_source_object (report->task), report->n_done,
                                       report->n_steps);
  return G_SOURCE_REMOVE;
}

static void
free_report (gpointer data)
{
  g_object_unref (((Report *) data)->task);
  g_free (data);
}

/* Sources of one priority run in order, so each report comes before the callback. */
static void
report_on_context (guint n_done, guint n_steps, gpointer task)
{
  g_autoptr (GSource) source = g_idle_source_new ();
  Report report = { g_object_ref (task), n_done, n_steps };

  g_source_set_priority (source, g_task_get_priority (task));
  g_source_set_callback (source, deliver_report, g_memdup2 (&report, sizeof report), free_report);
  g_source_attach (source, g_task_get_context (task));
}

static gboolean
enqueue_task (gpointer run, GError **error)
{
  return enqueue (run, error);
}

static gboolean
wait_for_task (gpointer run, GError **error)
{
  return vast_launch_wait (&((Run *) run)->launch, error);
}

static GPtrArray *
end_task (gpointer data)
{
  g_autoptr (Run) run = data;

  return g_steal_pointer (&run->outputs);
}

/**
 * vast_graph_executor_run_async:
 * @self: an executor whose inputs are bound
 * @cancellable: (nullable): makes @callback come at once, and stops the run within a few steps
 * @callback: (scope async) (nullable): called on this thread's main context when the run is over
 * @user_data: passed to @callback
 *
 * Runs the graph without blocking: a worker thread plans, compiles, calls overrides and waits.
 *
 * The run takes the inputs that are bound now, and its place in the order of work now, so later work
 * on the same arrays follows it. The host must leave its views of them alone until @callback. After a
 * cancellation, the inputs that the graph writes are unspecified.
 */
void
vast_graph_executor_run_async (VastGraphExecutor *self, GCancellable *cancellable,
                               GAsyncReadyCallback callback, gpointer user_data)
{
  static const VastTaskFuncs funcs = { enqueue_task, wait_for_task, end_task };

  g_return_if_fail (VAST_IS_GRAPH_EXECUTOR (self));

  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);
  g_autoptr (Run) run = run_new (self);
  GError *error = NULL;

  g_task_set_source_tag (task, vast_graph_executor_run_async);
  if (!vast_graph_executor_check (self, &error)
      || !vast_graph_executor_collect (self, run->inputs, &error) || !escape_tapes (run, &error))
    {
      g_task_return_error (task, error);
      return;
    }

  guint n_uses = run->inputs->len;
  g_autofree VastUse *uses = g_new (VastUse, n_uses);

  for (guint i = 0; i < n_uses; i++)
    uses[i] = (VastUse){ VAST_ARRAY (run->inputs->pdata[i])->mem_ref->block,
                         ((const VastNode *) self->sources->pdata[i])->is_written };
  watch_progress (run, report_on_context, task);
  vast_task_start (task, vast_queue_get_current (self->device), uses, n_uses, &funcs,
                   g_steal_pointer (&run));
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
