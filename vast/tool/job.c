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
          ? tool_load_table (binding, &self->tables, device, declared, error)
          : tool_binding_load (binding, device, vast_array_get_dtype (declared), error);

  if (array == NULL)
    {
      g_prefix_error (error, "input '%s': ", binding->name);
      return FALSE;
    }
  g_hash_table_insert (self->inputs, g_strdup (binding->name), array);
  return vast_graph_executor_set_input (self->executor, binding->name, array, error);
}

static gboolean
open_job (ToolJob *self, const gchar *path, const gchar *spec, gchar **inputs, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GPtrArray) bindings = tool_parse_bindings (inputs, FALSE, error);
  VastDevice *device = NULL;

  if (bindings == NULL || (self->graph = vast_graph_load (file, error)) == NULL)
    return FALSE;
  if (spec != NULL && (device = vast_device_open (spec, error)) == NULL)
    return FALSE;
  self->executor = vast_graph_executor_new (self->graph, device, error);
  self->inputs = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_object_unref);

  for (guint i = 0; self->executor != NULL && i < bindings->len; i++)
    if (!bind_input (self, bindings->pdata[i], error))
      return FALSE;
  return self->executor != NULL;
}

gboolean
tool_job_init (ToolJob *self, gchar ***arguments, const gchar *summary, const GOptionEntry *entries,
               GError **error)
{
  g_autoptr (GOptionContext) context = g_option_context_new ("GRAPH.json");
  g_auto (GStrv) inputs = NULL;
  g_autofree gchar *spec = NULL;
  const GOptionEntry shared[] = {
    { "in", 'i', 0, G_OPTION_ARG_FILENAME_ARRAY, &inputs,
      "Read an input from a.npy, a.npz:member, a.csv or a.csv:column,column", "NAME=FILE" },
    { "delimiter", 0, 0, G_OPTION_ARG_STRING, &self->tables.delimiter,
      "Part the cells of tables by a character, or by 'tab'", "MARK" },
    { "decimal", 0, 0, G_OPTION_ARG_STRING, &self->tables.decimal,
      "Read tables with '.' or ',' as the decimal mark", "MARK" },
    { "skip", 0, 0, G_OPTION_ARG_INT, &self->tables.n_skipped,
      "Pass over the first lines of tables", "COUNT" },
    { "header", 0, 0, G_OPTION_ARG_INT, &self->tables.n_header_rows,
      "Say how many header rows lie above the data of tables", "COUNT" },
    { "comments", 0, 0, G_OPTION_ARG_STRING, &self->tables.comments,
      "Say which character starts a comment in tables, or 'none'", "SIGN" },
    { "empty-rows", 0, 0, G_OPTION_ARG_STRING, &self->tables.empty_rows,
      "'skip' rows of empty cells in tables, or 'keep' them as NaN", "CHOICE" },
    { "device", 'd', 0, G_OPTION_ARG_STRING, &spec, "Use a device that 'vast devices' lists",
      "DEVICE" },
    { NULL },
  };

  self->tables.n_header_rows = -1;
  g_option_context_set_summary (context, summary);
  g_option_context_add_main_entries (context, shared, NULL);
  g_option_context_add_main_entries (context, entries, NULL);
  if (!g_option_context_parse_strv (context, arguments, error))
    return FALSE;
  if (g_strv_length (*arguments) != 2)
    return tool_fail_usage (error, "one graph file is needed, not %u",
                            g_strv_length (*arguments) - 1);
  if (self->tables.n_skipped < 0)
    return tool_fail_usage (error, "--skip takes a number of lines, not %d",
                            self->tables.n_skipped);
  if (self->tables.n_header_rows < -1)
    return tool_fail_usage (error, "--header takes a number of rows, not %d",
                            self->tables.n_header_rows);
  return open_job (self, (*arguments)[1], spec, inputs, error);
}

void
tool_job_clear (ToolJob *self)
{
  g_clear_pointer (&self->inputs, g_hash_table_unref);
  g_clear_object (&self->executor);
  g_clear_object (&self->graph);
  g_clear_pointer (&self->tables.delimiter, g_free);
  g_clear_pointer (&self->tables.decimal, g_free);
  g_clear_pointer (&self->tables.comments, g_free);
  g_clear_pointer (&self->tables.empty_rows, g_free);
}
