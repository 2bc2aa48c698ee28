#include "vast/graph/dynamic-views-private.h"

void
vast_graph_make_dynamic_view (VastGraph *self, VastArray *selected)
{
  VastNode *node = vast_graph_get_node (self, selected->node);
  const VastNode *source = vast_graph_get_node (self, node->arguments[0]);

  selected->is_scalar = FALSE;
  selected->read_only = node->read_only = source->read_only;
  node->is_dynamic_view = !source->read_only;
  node->n_writes_seen = self->n_writes;
}

static VastNode *
find_view (VastGraph *self, const VastArray *array)
{
  if (array == NULL || array->kind != VAST_ARRAY_SYMBOLIC || array->graph != self
      || array->lazy != NULL)
    return NULL;

  VastNode *base = vast_graph_get_node (self, vast_graph_get_node (self, array->node)->base);

  return base->is_dynamic_view ? base : NULL;
}

/* The source of a view and then its positions. */
static GPtrArray *
list_arguments (VastGraph *self, const VastNode *view)
{
  GPtrArray *arrays = g_ptr_array_new_with_free_func (g_object_unref);

  for (guint i = 0; i < view->n_arguments; i++)
    g_ptr_array_add (arrays,
                     vast_graph_new_symbol (self, vast_graph_get_node (self, view->arguments[i])));
  return arrays;
}

static VastArray *
record (VastGraph *self, const VastCall *call, gpointer arrays, GError **error)
{
  VastArray *result = NULL;

  vast_graph_record (self, call, arrays, &result, error);
  return result;
}

gboolean
vast_graph_prepare_use (VastGraph *self, VastArray *array, GError **error)
{
  VastNode *view = find_view (self, array);

  if (view == NULL || view->n_writes_seen == self->n_writes)
    return TRUE;

  g_autoptr (GPtrArray) arguments = list_arguments (self, view);

  if (!vast_graph_prepare_use (self, arguments->pdata[0], error))
    return FALSE;

  g_autoptr (VastArray) copy = vast_graph_new_symbol (self, view);
  g_autoptr (VastArray) current = record (self, &view->call, arguments->pdata, error);
  g_autoptr (VastArray) written = current != NULL
                                      ? record (self, &(VastCall){ vast_routine_lookup ("assign") },
                                                (VastArray *[]){ copy, current }, error)
                                      : NULL;

  view->n_writes_seen = self->n_writes;
  return written != NULL;
}

gboolean
vast_graph_finish_write (VastGraph *self, VastArray *array, GError **error)
{
  VastNode *view = find_view (self, array);

  self->n_writes++;
  if (view == NULL)
    return TRUE;

  g_autoptr (GPtrArray) arguments = list_arguments (self, view);
  VastCall call = view->call;

  call.routine = vast_routine_lookup ("assign_at");
  g_ptr_array_insert (arguments, 1, vast_graph_new_symbol (self, view));

  g_autoptr (VastArray) written = record (self, &call, arguments->pdata, error);

  if (written == NULL || !vast_graph_finish_write (self, arguments->pdata[0], error))
    return FALSE;
  view->n_writes_seen = self->n_writes;
  return TRUE;
}
