/* Calling a graph like a function. The graph keeps an executor for each device that it has run on. */

#include "vast/runtime/executor-private.h"

G_LOCK_DEFINE_STATIC (executors);

static G_DEFINE_QUARK (vast_graph_executors, executors);

static gboolean
is_up_to_date (VastGraphExecutor *executor, VastGraph *graph)
{
  return executor->nodes->len == graph->nodes->len
         && executor->outputs.names->len == graph->outputs.names->len;
}

static VastGraphExecutor *
find_executor (VastGraph *self, VastDevice *device)
{
  G_LOCK (executors);

  GHashTable *executors = g_object_get_qdata (G_OBJECT (self), executors_quark ());
  VastGraphExecutor *executor = executors != NULL ? g_hash_table_lookup (executors, device) : NULL;

  executor = executor != NULL && is_up_to_date (executor, self) ? g_object_ref (executor) : NULL;
  G_UNLOCK (executors);
  return executor;
}

static void
keep_executor (VastGraph *self, VastGraphExecutor *executor)
{
  g_autoptr (VastGraphExecutor) outdated = NULL;

  G_LOCK (executors);

  GHashTable *executors = g_object_get_qdata (G_OBJECT (self), executors_quark ());

  if (executors == NULL)
    g_object_set_qdata_full (G_OBJECT (self), executors_quark (),
                             executors = g_hash_table_new_full (NULL, NULL, NULL, g_object_unref),
                             (GDestroyNotify) g_hash_table_unref);
  g_hash_table_steal_extended (executors, executor->device, NULL, (gpointer *) &outdated);
  g_hash_table_insert (executors, executor->device, g_object_ref (executor));
  G_UNLOCK (executors);
}

/**
 * vast_graph_call:
 * @self: a graph
 * @inputs: (array length=n_inputs) (nullable): an array for each input, in order
 * @n_inputs: the number of inputs
 * @n_outputs: (out): the number of outputs
 * @error: return location for an error
 *
 * Enqueues a run on the device of the inputs, as [method@Vast.GraphExecutor.call] does. If no input
 * has a device, the graph runs on the current one.
 *
 * The graph keeps its plans from call to call. Several threads may call it at once, while none adds to it.
 *
 * Returns: (array length=n_outputs) (transfer full): the outputs in order, followed by %NULL
 */
VastArray **
vast_graph_call (VastGraph *self, VastArray **inputs, gsize n_inputs, gsize *n_outputs,
                 GError **error)
{
  g_return_val_if_fail (VAST_IS_GRAPH (self), NULL);

  VastDevice *device = NULL;

  for (gsize i = 0; device == NULL && i < n_inputs && vast_array_check (inputs[i], error); i++)
    device = vast_array_get_device (inputs[i]);
  if (vast_error_is_set (error) || (device = vast_device_resolve (device, error)) == NULL)
    return NULL;

  g_autoptr (VastGraphExecutor) executor = find_executor (self, device);

  if (executor == NULL)
    {
      if ((executor = vast_graph_executor_new (self, device, error)) == NULL)
        return NULL;
      keep_executor (self, executor);
    }
  return vast_graph_executor_call (executor, inputs, n_inputs, n_outputs, error);
}
