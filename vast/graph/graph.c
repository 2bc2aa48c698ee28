/* The class, with its nodes, inputs and outputs. */

#include "vast/graph/graph-private.h"

/**
 * VastGraph:
 *
 * Recorded array code, which a [class@Vast.GraphExecutor] fuses and runs.
 *
 * A graph means what its code means when it runs eagerly. Writes to an input reach the caller's
 * array, and an output that is a view of an input shares its memory. A concrete array that the code
 * uses is read anew at each run, and may not be written.
 *
 * Only one thread at a time may use a graph. An executor is not affected by later additions.
 */
G_DEFINE_FINAL_TYPE (VastGraph, vast_graph, G_TYPE_OBJECT)

static void
free_node (gpointer data)
{
  VastNode *node = data;

  vast_call_free_options (&node->call);
  g_clear_object (&node->array);
  g_clear_object (&node->operation);
  g_free (node->arguments);
  g_free (node->name);
  g_free (node);
}

static void
vast_graph_finalize (GObject *object)
{
  VastGraph *self = VAST_GRAPH (object);

  vast_ports_clear (&self->inputs);
  vast_ports_clear (&self->outputs);
  g_hash_table_unref (self->captures);
  g_ptr_array_unref (self->nodes);
  g_hash_table_unref (self->layouts);
  G_OBJECT_CLASS (vast_graph_parent_class)->finalize (object);
}

static void
vast_graph_class_init (VastGraphClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = vast_graph_finalize;
}

static void
vast_graph_init (VastGraph *self)
{
  self->nodes = g_ptr_array_new_with_free_func (free_node);
  vast_ports_init (&self->inputs);
  vast_ports_init (&self->outputs);
  self->captures = g_hash_table_new (NULL, NULL);
  self->layouts = vast_layout_set_new ();
}

/**
 * vast_graph_new:
 *
 * Creates an empty graph.
 *
 * Returns: (transfer full): the graph
 */
VastGraph *
vast_graph_new (void)
{
  return g_object_new (VAST_TYPE_GRAPH, NULL);
}

VastNode *
vast_graph_add_node (VastGraph *self, VastNodeKind kind, VastDType dtype, const VastLayout *layout,
                     gboolean read_only)
{
  VastNode *node = g_new0 (VastNode, 1);

  node->kind = kind;
  node->base = node->number = self->nodes->len;
  node->dtype = dtype;
  node->layout = vast_layout_set_intern (self->layouts, layout);
  node->read_only = read_only;
  g_ptr_array_add (self->nodes, node);
  return node;
}

VastArray *
vast_graph_new_symbol (VastGraph *self, const VastNode *node)
{
  VastArray *array = g_object_new (VAST_TYPE_ARRAY, NULL);

  array->kind = VAST_ARRAY_SYMBOLIC;
  array->dtype = node->dtype;
  array->layout = *node->layout;
  array->read_only = node->read_only;
  array->graph = g_object_ref (self);
  array->node = node->number;
  return array;
}

gboolean
vast_graph_check_owns (VastGraph *self, VastArray *array, GError **error)
{
  if (array->kind == VAST_ARRAY_SYMBOLIC && array->graph != self)
    return vast_fail (error, VAST_ERROR_VALUE, "a symbolic array belongs to another graph");
  return TRUE;
}

VastNode *
vast_graph_find_node (VastGraph *self, VastArray *array)
{
  if (array->kind == VAST_ARRAY_SYMBOLIC)
    return vast_graph_get_node (self, array->node);

  VastNode *node = g_hash_table_lookup (self->captures, array);
  gboolean is_weak = array->kind == VAST_ARRAY_WEAK;

  if (node != NULL)
    return node;
  node = vast_graph_add_node (self, is_weak ? VAST_NODE_SCALAR : VAST_NODE_CAPTURE, array->dtype,
                              &array->layout, TRUE);
  node->scalar = array->scalar;
  if (!is_weak)
    g_hash_table_insert (self->captures, node->array = g_object_ref (array), node);
  return node;
}

gboolean
vast_ports_check_new_name (const VastPorts *ports, const gchar *role, const gchar *name,
                           GError **error)
{
  if (vast_error_is_set (error))
    return FALSE;
  if (name == NULL || *name == '\0' || !g_utf8_validate (name, -1, NULL))
    return vast_fail (error, VAST_ERROR_VALUE, "an %s needs a name in UTF-8", role);
  if (g_hash_table_contains (ports->nodes, name))
    return vast_fail (error, VAST_ERROR_VALUE, "the graph already has an %s '%s'", role, name);
  return TRUE;
}

/**
 * vast_graph_add_input:
 * @self: a graph
 * @name: a name that no other input has
 * @dtype: the type of the elements
 * @shape: (array length=rank) (nullable): the extent of each axis, or -1 to accept any
 * @rank: the number of axes
 * @error: return location for an error
 *
 * Declares an array that each run is given.
 *
 * Returns: (transfer full): a symbolic array that stands for it
 */
VastArray *
vast_graph_add_input (VastGraph *self, const gchar *name, VastDType dtype, const gint64 *shape,
                      gsize rank, GError **error)
{
  g_return_val_if_fail (VAST_IS_GRAPH (self), NULL);

  VastLayout layout;

  if (!vast_ports_check_new_name (&self->inputs, "input", name, error)
      || !vast_dtype_check (dtype, error) || !vast_shape_check (shape, rank, TRUE, error))
    return NULL;
  vast_layout_init (&layout, shape, rank);

  VastNode *node = vast_graph_add_node (self, VAST_NODE_INPUT, dtype, &layout, FALSE);

  node->name = g_strdup (name);
  vast_ports_add (&self->inputs, name, node);
  return vast_graph_new_symbol (self, node);
}

/**
 * vast_graph_list_inputs:
 * @self: a graph
 *
 * Lists the inputs in the order in which they were added.
 *
 * Returns: (transfer full): their names
 */
gchar **
vast_graph_list_inputs (VastGraph *self)
{
  g_return_val_if_fail (VAST_IS_GRAPH (self), NULL);

  return g_strdupv ((gchar **) self->inputs.names->pdata);
}

/**
 * vast_graph_list_outputs:
 * @self: a graph
 *
 * Lists the outputs in the order in which they were added.
 *
 * Returns: (transfer full): their names
 */
gchar **
vast_graph_list_outputs (VastGraph *self)
{
  g_return_val_if_fail (VAST_IS_GRAPH (self), NULL);

  return g_strdupv ((gchar **) self->outputs.names->pdata);
}

/**
 * vast_graph_get_input:
 * @self: a graph
 * @name: the name of an input
 * @error: return location for an error
 *
 * Gets the symbolic array of an input, which tells its dtype and shape.
 *
 * Returns: (transfer full): the array
 */
VastArray *
vast_graph_get_input (VastGraph *self, const gchar *name, GError **error)
{
  g_return_val_if_fail (VAST_IS_GRAPH (self) && name != NULL, NULL);

  VastNode *node = vast_ports_lookup (&self->inputs, "input", name, error);

  return node != NULL ? vast_graph_new_symbol (self, node) : NULL;
}

/**
 * vast_graph_get_output:
 * @self: a graph
 * @name: the name of an output
 * @error: return location for an error
 *
 * Gets the symbolic array of an output, which tells its dtype and shape.
 *
 * Returns: (transfer full): the array
 */
VastArray *
vast_graph_get_output (VastGraph *self, const gchar *name, GError **error)
{
  g_return_val_if_fail (VAST_IS_GRAPH (self) && name != NULL, NULL);

  VastNode *node = vast_ports_lookup (&self->outputs, "output", name, error);

  if (node != NULL && node->kind == VAST_NODE_SCALAR)
    return vast_array_new_weak (node->scalar);
  return node != NULL ? vast_graph_new_symbol (self, node) : NULL;
}
