#include "vast/graph/dynamic-views-private.h"

/**
 * vast_graph_add_output:
 * @self: a graph
 * @name: a name that no other output has
 * @array: the array, as it is when the whole graph has run
 * @error: return location for an error
 *
 * Declares a result of each run.
 *
 * Returns: whether it succeeded
 */
gboolean
vast_graph_add_output (VastGraph *self, const gchar *name, VastArray *array, GError **error)
{
  g_return_val_if_fail (VAST_IS_GRAPH (self), FALSE);

  if (!vast_ports_check_new_name (&self->outputs, "output", name, error)
      || !vast_array_check (array, error) || !vast_graph_check_owns (self, array, error)
      || !vast_graph_prepare_use (self, array, error))
    return FALSE;

  VastNode *node = vast_graph_find_node (self, array);

  node->is_scalar = array->is_scalar && node->kind != VAST_NODE_CAPTURE;
  vast_ports_add (&self->outputs, name, node);
  return TRUE;
}
