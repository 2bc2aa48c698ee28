/* Turns the calls that a thread makes into the nodes of a graph. */

#include "vast/graph/graph-private.h"

static void
abandon (gpointer data)
{
  for (VastGraph *graph = data; graph != NULL;)
    {
      g_autoptr (VastGraph) ended = graph;

      graph = g_steal_pointer (&ended->outer);
      g_atomic_int_set (&ended->is_recording, FALSE);
    }
}

static GPrivate recording = G_PRIVATE_INIT (abandon);

/**
 * vast_graph_get_recording:
 *
 * Gets the graph that this thread's routines are recorded in.
 *
 * Returns: (transfer none) (nullable): the graph, or %NULL if they run eagerly
 */
VastGraph *
vast_graph_get_recording (void)
{
  return g_private_get (&recording);
}

VastGraph *
vast_graph_swap_recording (VastGraph *graph)
{
  VastGraph *previous = vast_graph_get_recording ();

  g_private_set (&recording, graph);
  return previous;
}

/**
 * vast_graph_begin:
 * @self: a graph
 * @error: return location for an error
 *
 * Makes the routines that this thread calls add nodes to the graph, and return symbolic arrays,
 * until [method@Vast.Graph.end]. A device given to a creation routine is then ignored, since the
 * graph runs on its executor's.
 *
 * Returns: whether it succeeded
 */
gboolean
vast_graph_begin (VastGraph *self, GError **error)
{
  g_return_val_if_fail (VAST_IS_GRAPH (self), FALSE);

  if (vast_error_is_set (error))
    return FALSE;
  if (!g_atomic_int_compare_and_exchange (&self->is_recording, FALSE, TRUE))
    return vast_fail (error, VAST_ERROR_STATE, "the graph is already being recorded");
  self->outer = vast_graph_get_recording ();
  g_private_set (&recording, g_object_ref (self));
  return TRUE;
}

/**
 * vast_graph_end:
 * @self: the graph that this thread began last
 * @error: return location for an error
 *
 * Stops recording, also if @error is already set.
 *
 * Returns: whether it succeeded, and @error was not set
 */
gboolean
vast_graph_end (VastGraph *self, GError **error)
{
  g_return_val_if_fail (VAST_IS_GRAPH (self), FALSE);

  if (vast_graph_get_recording () != self)
    return vast_fail (vast_error_is_set (error) ? NULL : error, VAST_ERROR_STATE,
                      "the graph is not the one that this thread is recording");
  g_private_set (&recording, g_steal_pointer (&self->outer));
  g_atomic_int_set (&self->is_recording, FALSE);
  g_object_unref (self);
  return !vast_error_is_set (error);
}

static gboolean
is_captured (VastGraph *self, VastArray *array)
{
  if (array->kind != VAST_ARRAY_SYMBOLIC)
    return array->kind == VAST_ARRAY_CONCRETE;
  return vast_graph_get_node (self, vast_graph_get_node (self, array->node)->base)->array != NULL
         && array->read_only;
}

static VastNode *
add_call (VastGraph *self, const VastCall *call, VastArray *const *arrays, const VastValue *result)
{
  guint *arguments = g_new0 (guint, vast_call_count_arrays (call) + 1);

  for (guint i = 0; i < vast_call_count_arrays (call); i++)
    arguments[i] =
        arrays[i] != NULL ? vast_graph_find_node (self, arrays[i])->number : VAST_NO_NODE;

  VastNode *node =
      vast_graph_add_node (self, VAST_NODE_CALL, result->dtype, result->layout, result->read_only);

  node->call = *call;
  vast_call_own_options (&node->call);
  node->n_arguments = vast_call_count_arrays (call);
  node->arguments = arguments;
  if (call->routine->effect != VAST_EFFECT_NONE)
    node->base = vast_graph_get_node (self, arguments[0])->base;
  if (call->routine->effect == VAST_EFFECT_WRITE)
    vast_graph_get_node (self, node->base)->is_written = TRUE;
  return node;
}

gboolean
vast_graph_record (VastGraph *self, const VastCall *call, VastArray *const *arrays,
                   VastArray **results, GError **error)
{
  g_autofree VastSignature *signatures = g_new (VastSignature, vast_call_count_arrays (call));
  gint n_inputs = 0;

  for (guint i = 0; i < vast_call_count_arrays (call); i++)
    if (arrays[i] != NULL && arrays[i]->kind != VAST_ARRAY_WEAK)
      {
        if (!vast_graph_check_owns (self, arrays[i], error))
          return FALSE;
        if (i == 0 && call->routine->effect == VAST_EFFECT_WRITE && is_captured (self, arrays[i]))
          return vast_fail (error, VAST_ERROR_VALUE,
                            "a graph cannot write to a concrete array that it has captured; "
                            "make that array an input");
        signatures[n_inputs] = vast_signature_of (arrays[i], n_inputs);
        signatures[n_inputs++].read_only |= arrays[i]->kind == VAST_ARRAY_CONCRETE;
      }

  /* The call is traced by itself, to learn its result and to refuse it now if it is wrong. */
  g_autoptr (VastTrace) trace = vast_trace_new (NULL);
  const VastValue *values[VAST_MAX_RESULTS];

  vast_call_trace (call, trace, arrays, signatures, values);
  if (trace->error != NULL)
    {
      g_propagate_error (error, g_steal_pointer (&trace->error));
      return FALSE;
    }
  results[0] = vast_graph_new_symbol (self, add_call (self, call, arrays, values[0]));
  for (guint i = 1; i < vast_call_count_results (call); i++)
    results[i] =
        vast_graph_new_symbol (self, vast_graph_add_node (self, VAST_NODE_RESULT, values[i]->dtype,
                                                          values[i]->layout, FALSE));
  return TRUE;
}

/* Its access is asked for only when there is a device, so until then it may write all that it can. */
VastNode *
vast_graph_record_operation (VastGraph *self, VastOperation *operation, VastArray *const *arrays,
                             GError **error)
{
  guint count = g_strv_length ((gchar **) arrays);

  for (guint i = 0; i < count; i++)
    if (!vast_graph_check_owns (self, arrays[i], error))
      return NULL;

  guint *arguments = g_new (guint, count);

  for (guint i = 0; i < count; i++)
    {
      const VastNode *argument = vast_graph_find_node (self, arrays[i]);

      vast_graph_get_node (self, argument->base)->is_written |= !argument->read_only;
      arguments[i] = argument->number;
    }

  VastNode *node = vast_graph_add_node (self, VAST_NODE_OPERATION, VAST_DTYPE_INVALID,
                                        &(VastLayout){ .rank = 0 }, TRUE);

  node->operation = g_object_ref (operation);
  node->arguments = arguments;
  node->n_arguments = count;
  return node;
}
