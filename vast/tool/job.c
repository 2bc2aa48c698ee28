/* What `vast run` and `vast explain` share. */

#include "vast/tool/tool.h"

static gboolean
bind_input (ToolJob *self, const ToolBinding *binding, GError **error)
{
  g_autoptr (VastArray) declared = vast_graph_get_input (self->graph, binding->name, error);

  if (declared == NULL)
    return FALSE;

  VastDevice *device = vast_graph_executor_get_device (self->executor);
  VastArray *array =
      binding->format == TOOL_FORMAT_TABLE
          ? tool_load_table (binding, &self->options.tables, device, declared, error)
          : tool_binding_load (binding, device, vast_array_get_dtype (declared), error);

  if (array == NULL)
    {
      g_prefix_error (error, "input '%s': ", binding->name);
      return FALSE;
    }
  g_hash_table_insert (self->inputs, g_strdup (binding->name), array);
  return vast_graph_executor_set_input (self->executor, binding->name, array, error);
}

gboolean
tool_job_init (ToolJob *self, gchar ***arguments, const gchar *summary, const GOptionEntry *entries,
               gboolean writes_files, GError **error)
{
  ToolSyntax syntax = { summary, "GRAPH.json", "graph file", writes_files, entries };

  if (!tool_options_parse (&self->options, arguments, &syntax, error))
    return FALSE;

  g_autoptr (GFile) file = g_file_new_for_path (self->options.operand);
  const GPtrArray *bindings = self->options.inputs;

  if ((self->graph = vast_graph_load (file, error)) == NULL)
    return FALSE;
  self->executor = vast_graph_executor_new (self->graph, self->options.device, error);
  self->inputs = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_object_unref);

  for (guint i = 0; self->executor != NULL && i < bindings->len; i++)
    if (!bind_input (self, bindings->pdata[i], error))
      return FALSE;
  return self->executor != NULL;
}

void
tool_job_clear (ToolJob *self)
{
  g_clear_pointer (&self->inputs, g_hash_table_unref);
  g_clear_object (&self->executor);
  g_clear_object (&self->graph);
  tool_options_clear (&self->options);
}
