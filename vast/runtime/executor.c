/* The class, with its inputs and outputs; running.c runs it. */

#include "vast/array/transfer-private.h"
#include "vast/runtime/executor-private.h"

#define CACHED_PLANS 64

/**
 * VastGraphExecutor:
 *
 * Runs a [class@Vast.Graph] on one device, as few fused kernels.
 *
 * It keeps a plan for each set of shapes, strides and overlaps that its inputs have had lately. Each
 * run makes new outputs, so one that a caller holds is never overwritten. Any thread may use it.
 */
G_DEFINE_FINAL_TYPE (VastGraphExecutor, vast_graph_executor, G_TYPE_OBJECT)

static guint progress_signal;

static void
vast_graph_executor_finalize (GObject *object)
{
  VastGraphExecutor *self = VAST_GRAPH_EXECUTOR (object);

  for (guint i = 0; self->arrays != NULL && i < self->sources->len; i++)
    g_clear_object (&self->arrays[i]);
  g_free (self->arrays);
  g_clear_pointer (&self->results, g_ptr_array_unref);
  g_clear_object (&self->allocator);
  g_mutex_clear (&self->lock);
  vast_cache_free (self->plans);
  vast_ports_clear (&self->inputs);
  vast_ports_clear (&self->outputs);
  g_ptr_array_unref (self->sources);
  g_ptr_array_unref (self->nodes);
  g_clear_pointer (&self->owned_nodes, g_ptr_array_unref);
  g_clear_pointer (&self->layouts, g_hash_table_unref);
  G_OBJECT_CLASS (vast_graph_executor_parent_class)->finalize (object);
}

static void
vast_graph_executor_class_init (VastGraphExecutorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = vast_graph_executor_finalize;

  /**
   * VastGraphExecutor::progress:
   * @self: the executor
   * @n_done: how many steps have ended
   * @n_steps: the kernels and operations in the run
   *
   * Is emitted after each step: on the caller's main context by an asynchronous run, and on the calling
   * thread by [method@Vast.GraphExecutor.run]. Connect to it before the run starts.
   */
  progress_signal = g_signal_new ("progress", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL,
                                  NULL, NULL, G_TYPE_NONE, 2, G_TYPE_UINT, G_TYPE_UINT);
}

gboolean
vast_graph_executor_has_listeners (VastGraphExecutor *self)
{
  return g_signal_has_handler_pending (self, progress_signal, 0, TRUE);
}

void
vast_graph_executor_emit_progress (VastGraphExecutor *self, guint n_done, guint n_steps)
{
  g_signal_emit (self, progress_signal, 0, n_done, n_steps);
}

static void
vast_graph_executor_init (VastGraphExecutor *self)
{
  self->nodes = g_ptr_array_new ();
  self->sources = g_ptr_array_new ();
  vast_ports_init (&self->inputs);
  vast_ports_init (&self->outputs);
  self->plans = vast_cache_new (CACHED_PLANS, (GDestroyNotify) vast_plan_unref);
  g_mutex_init (&self->lock);
}

static void
take_snapshot (VastGraphExecutor *self, VastGraph *graph)
{
  self->owned_nodes = g_ptr_array_ref (graph->nodes);
  self->layouts = g_hash_table_ref (graph->layouts);
  g_ptr_array_extend (self->nodes, graph->nodes, NULL, NULL);
  for (guint i = 0; i < graph->inputs.names->len; i++)
    {
      VastNode *input = vast_ports_get (&graph->inputs, i);

      vast_ports_add (&self->inputs, input->name, input);
      g_ptr_array_add (self->sources, input);
      self->writes |= input->is_written;
    }
  for (guint i = 0; i < graph->nodes->len; i++)
    if (vast_graph_get_node (graph, i)->array != NULL)
      g_ptr_array_add (self->sources, vast_graph_get_node (graph, i));
  for (guint i = 0; i < graph->outputs.names->len; i++)
    vast_ports_add (&self->outputs, graph->outputs.names->pdata[i],
                    vast_ports_get (&graph->outputs, i));
  self->arrays = g_new0 (VastArray *, self->sources->len);
}

static gboolean
check_device (VastGraphExecutor *self, VastArray *array, GError **error)
{
  VastDevice *device = vast_array_get_device (array);

  if (device == self->device || device == vast_device_get_host ())
    return TRUE;
  return vast_fail (error, VAST_ERROR_VALUE,
                    "the array is on the device %s, and the executor on %s", device->spec,
                    self->device->spec);
}

static gboolean
bind_hidden_sources (VastGraphExecutor *self, GError **error)
{
  for (guint i = self->inputs.names->len; i < self->sources->len; i++)
    {
      const VastNode *node = self->sources->pdata[i];

      if (node->kind == VAST_NODE_CONSTANT)
        self->arrays[i] = vast_array_transfer (node->array, self->device, node->dtype, error);
      else if (vast_array_check_concrete (node->array, error)
               && check_device (self, node->array, error))
        self->arrays[i] = g_object_ref (node->array);

      if (self->arrays[i] == NULL)
        {
          g_prefix_error (error, "an array that the graph holds: ");
          return FALSE;
        }
    }
  return TRUE;
}

/**
 * vast_graph_executor_new:
 * @graph: a graph, as it is now
 * @device: (nullable): the device, or %NULL for the default
 * @error: return location for an error
 *
 * Creates an executor. It compiles nothing until it runs.
 *
 * Returns: (transfer full): the executor
 */
VastGraphExecutor *
vast_graph_executor_new (VastGraph *graph, VastDevice *device, GError **error)
{
  if (vast_error_is_set (error))
    return NULL;
  g_return_val_if_fail (VAST_IS_GRAPH (graph), NULL);

  g_autoptr (VastGraphExecutor) self = g_object_new (VAST_TYPE_GRAPH_EXECUTOR, NULL);

  self->device = vast_device_resolve (device, error);
  if (self->device == NULL)
    return NULL;
  take_snapshot (self, graph);
  return bind_hidden_sources (self, error) ? g_steal_pointer (&self) : NULL;
}

gboolean
vast_graph_executor_check (VastGraphExecutor *self, GError **error)
{
  if (vast_error_is_set (error))
    return FALSE;
  if (!VAST_IS_GRAPH_EXECUTOR (self) || self->owned_nodes == NULL)
    return vast_fail (error, VAST_ERROR_STATE, "the executor was not made with GraphExecutor.new");
  return vast_device_check (self->device, error);
}

/**
 * vast_graph_executor_get_device:
 * @self: an executor
 *
 * Gets the device that the graph runs on.
 *
 * Returns: (transfer none): the device
 */
VastDevice *
vast_graph_executor_get_device (VastGraphExecutor *self)
{
  g_return_val_if_fail (VAST_IS_GRAPH_EXECUTOR (self), NULL);

  return self->device;
}

/**
 * vast_graph_executor_get_allocator:
 * @self: an executor
 *
 * Gets the allocator that was set for the executor.
 *
 * Returns: (transfer full) (nullable): the allocator, or %NULL if it uses its device's
 */
VastAllocator *
vast_graph_executor_get_allocator (VastGraphExecutor *self)
{
  g_return_val_if_fail (VAST_IS_GRAPH_EXECUTOR (self), NULL);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->allocator != NULL ? g_object_ref (self->allocator) : NULL;
}

/**
 * vast_graph_executor_set_allocator:
 * @self: an executor
 * @allocator: (nullable): an allocator of its device's memory, or %NULL for the device's
 *
 * Sets where later runs get their outputs, their temporaries and their copies of host inputs.
 */
void
vast_graph_executor_set_allocator (VastGraphExecutor *self, VastAllocator *allocator)
{
  g_return_if_fail (VAST_IS_GRAPH_EXECUTOR (self));
  g_return_if_fail (allocator == NULL || VAST_IS_ALLOCATOR (allocator));

  g_mutex_lock (&self->lock);
  g_autoptr (VastAllocator) previous = self->allocator;
  self->allocator = allocator != NULL ? g_object_ref (allocator) : NULL;
  g_mutex_unlock (&self->lock);
}

static gboolean
check_fits (const VastNode *input, VastArray *array, GError **error)
{
  gboolean fits = array->layout.rank == input->layout->rank;
  VastDType dtype = array->kind == VAST_ARRAY_WEAK
                        ? vast_dtype_promote_weak (input->dtype, array->dtype)
                        : array->dtype;

  for (gint axis = 0; fits && axis < array->layout.rank; axis++)
    fits = input->layout->shape[axis] == VAST_UNKNOWN
           || input->layout->shape[axis] == array->layout.shape[axis];
  if (!fits)
    return vast_fail (error, VAST_ERROR_VALUE, "the graph takes the shape %s, not %s",
                      VAST_SHAPE_TEXT (input->layout), VAST_SHAPE_TEXT (&array->layout));
  if (dtype != input->dtype)
    return vast_fail (error, VAST_ERROR_TYPE, "the graph takes %s, not %s",
                      vast_dtype_get_name (input->dtype), vast_dtype_get_name (array->dtype));
  return TRUE;
}

VastArray *
vast_graph_executor_admit (VastGraphExecutor *self, const VastNode *input, VastArray *array,
                           GError **error)
{
  VastArray *admitted = NULL;

  if (vast_array_check (array, error) && check_fits (input, array, error))
    {
      if (array->kind == VAST_ARRAY_WEAK)
        admitted = vast_array_transfer (array, self->device, input->dtype, error);
      else if (vast_array_check_concrete (array, error) && check_device (self, array, error))
        admitted = g_object_ref (array);
    }
  if (admitted == NULL)
    g_prefix_error (error, "input '%s': ", input->name);
  return admitted;
}

/**
 * vast_graph_executor_set_input:
 * @self: an executor
 * @name: the name of an input
 * @array: an array of the input's dtype and shape, or a weak scalar for an input of rank 0
 * @error: return location for an error
 *
 * Binds an input for the runs that start from now on. Each reads the elements anew.
 *
 * The array is on the executor's device or on `cpu`. One on `cpu` is uploaded at each run, and copied
 * back if the graph writes to it.
 *
 * Returns: whether it succeeded
 */
gboolean
vast_graph_executor_set_input (VastGraphExecutor *self, const gchar *name, VastArray *array,
                               GError **error)
{
  g_return_val_if_fail (name != NULL, FALSE);

  if (!vast_graph_executor_check (self, error))
    return FALSE;

  const VastNode *input = vast_ports_lookup (&self->inputs, "input", name, error);
  VastArray *admitted =
      input != NULL ? vast_graph_executor_admit (self, input, array, error) : NULL;
  guint index = vast_ports_get_position (&self->inputs, name);

  if (admitted == NULL)
    return FALSE;

  g_mutex_lock (&self->lock);
  g_autoptr (VastArray) previous = self->arrays[index];
  self->arrays[index] = admitted;
  g_mutex_unlock (&self->lock);
  return TRUE;
}

gboolean
vast_graph_executor_collect (VastGraphExecutor *self, GPtrArray *arrays, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  for (guint i = arrays->len; i < self->sources->len; i++)
    {
      if (self->arrays[i] == NULL)
        return vast_fail (error, VAST_ERROR_VALUE, "the input '%s' is not bound",
                          ((const VastNode *) self->sources->pdata[i])->name);
      g_ptr_array_add (arrays, g_object_ref (self->arrays[i]));
    }
  return TRUE;
}

/**
 * vast_graph_executor_get_output:
 * @self: an executor
 * @name: the name of an output
 * @error: return location for an error
 *
 * Gets a result of the last run that succeeded.
 *
 * Returns: (transfer full): the array
 */
VastArray *
vast_graph_executor_get_output (VastGraphExecutor *self, const gchar *name, GError **error)
{
  g_return_val_if_fail (name != NULL, NULL);

  if (!vast_graph_executor_check (self, error)
      || vast_ports_lookup (&self->outputs, "output", name, error) == NULL)
    return NULL;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (self->results == NULL)
    return vast_fail_null (error, VAST_ERROR_STATE,
                           "there is no output '%s' before a run has finished", name);
  return g_object_ref (self->results->pdata[vast_ports_get_position (&self->outputs, name)]);
}
