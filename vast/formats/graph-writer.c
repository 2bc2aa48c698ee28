/* Writes a graph as JSON with one node a line, which keeps it easy to edit and to compare. */

#include "vast/formats/files-private.h"
#include "vast/formats/formats.h"
#include "vast/formats/kernel-json-private.h"
#include "vast/graph/graph-private.h"

/* A larger constant is written in base64. */
#define MAX_LISTED_VALUES 1024

typedef struct
{
  VastGraph *graph;
  GString *json;
  GPtrArray *ids;
  GHashTable *kernels; /* to their numbers, from 1 */
} Writer;

/* An input keeps its name as its id, and so does any other node whose name is free. */
static GPtrArray *
choose_ids (VastGraph *graph)
{
  g_autoptr (GHashTable) taken = g_hash_table_new (g_str_hash, g_str_equal);
  GPtrArray *ids = g_ptr_array_new_with_free_func (g_free);
  guint n_made = 0;

  for (guint i = 0; i < graph->nodes->len; i++)
    {
      const VastNode *node = vast_graph_get_node (graph, i);
      gboolean keeps = node->name != NULL
                       && (node->kind == VAST_NODE_INPUT
                           || !g_hash_table_contains (graph->inputs.nodes, node->name));

      g_ptr_array_add (ids, keeps ? g_strdup (node->name) : NULL);
      if (keeps)
        g_hash_table_add (taken, node->name);
    }
  for (guint i = 0; i < graph->nodes->len; i++)
    while (vast_graph_get_node (graph, i)->kind != VAST_NODE_SCALAR
           && vast_graph_get_node (graph, i)->kind != VAST_NODE_OPERATION && ids->pdata[i] == NULL)
      {
        g_autofree gchar *id = g_strdup_printf ("v%u", ++n_made);

        if (!g_hash_table_contains (taken, id))
          ids->pdata[i] = g_steal_pointer (&id);
      }
  return ids;
}

static void
append_reference (Writer *writer, guint number)
{
  if (number == VAST_NO_NODE)
    g_string_append (writer->json, "null");
  else if (writer->ids->pdata[number] == NULL)
    vast_json_append_scalar (writer->json, vast_graph_get_node (writer->graph, number)->scalar);
  else
    vast_json_append_text (writer->json, writer->ids->pdata[number]);
}

static void
append_option (GString *json, VastOptionType type, const VastOption *option)
{
  g_autofree gchar *index =
      type == VAST_OPTION_INDEX ? vast_index_to_string (vast_option_get_index (option)) : NULL;

  if (index != NULL)
    vast_json_append_text (json, index);
  else if (type == VAST_OPTION_INTEGERS)
    vast_json_append_integers (json, option->items, option->n_items, FALSE);
  else if (type == VAST_OPTION_TEXT || type == VAST_OPTION_DTYPE)
    vast_json_append_text (json, type == VAST_OPTION_TEXT
                                     ? option->text
                                     : vast_dtype_get_name ((VastDType) option->integer));
  else if (type == VAST_OPTION_REAL)
    vast_json_append_scalar (json, VAST_REAL (option->real));
  else
    vast_json_append_scalar (json, type == VAST_OPTION_BOOLEAN ? VAST_BOOLEAN (option->integer)
                                                               : VAST_INTEGER (option->integer));
}

static void
append_arguments (Writer *writer, const VastNode *node)
{
  g_string_append (writer->json, ", \"args\": [");
  for (guint i = 0; i < node->n_arguments; i++)
    {
      g_string_append (writer->json, i > 0 ? ", " : "");
      append_reference (writer, node->arguments[i]);
    }
  g_string_append_c (writer->json, ']');
}

static void
append_launch (Writer *writer, VastOperation *operation, const VastNode *node)
{
  g_auto (VastKernelSettings) settings = { NULL };

  vast_kernel_operation_get_settings (VAST_KERNEL_OPERATION (operation), &settings);
  g_string_append_printf (
      writer->json, "\"kernel\": \"k%u\"",
      GPOINTER_TO_UINT (g_hash_table_lookup (writer->kernels, settings.kernel)));
  if (node != NULL)
    append_arguments (writer, node);
  vast_json_append_kernel_sizes (writer->json, &settings);
  if (vast_operation_get_backward (operation) != NULL)
    {
      g_string_append (writer->json, ", \"backward\": {");
      append_launch (writer, vast_operation_get_backward (operation), NULL);
    }
  g_string_append_c (writer->json, '}');
}

static void
append_kernel_call (Writer *writer, const VastNode *node)
{
  g_string_append (writer->json, "\n    {\"op\": \"" VAST_KERNEL_OP "\", ");
  append_launch (writer, node->operation, node);
}

/* Lists each kernel once, and numbers it. */
static gboolean
append_kernel (Writer *writer, VastOperation *operation, GError **error)
{
  g_auto (VastKernelSettings) settings = { NULL };
  guint number = g_hash_table_size (writer->kernels) + 1;

  if (!vast_operation_is_plain_kernel (operation))
    return vast_fail (error, VAST_ERROR_NOT_SUPPORTED,
                      "the graph holds an operation of the subclass %s, whose code a file "
                      "cannot hold; only a plain ClOperation or CudaOperation can be saved",
                      G_OBJECT_TYPE_NAME (operation));
  vast_kernel_operation_get_settings (VAST_KERNEL_OPERATION (operation), &settings);
  if (g_hash_table_contains (writer->kernels, settings.kernel))
    return TRUE;
  g_hash_table_insert (writer->kernels, settings.kernel, GUINT_TO_POINTER (number));
  g_string_append_printf (writer->json, "%s\n    {\"id\": \"k%u\"",
                          number == 1 ? "  \"kernels\": [" : ",", number);
  if (!vast_json_append_kernel (writer->json, settings.kernel, error))
    {
      vast_kernel_settings_prefix_error (&settings, error);
      return FALSE;
    }
  g_string_append_c (writer->json, '}');
  return TRUE;
}

static gboolean
append_kernels (Writer *writer, GError **error)
{
  for (guint i = 0; i < writer->graph->nodes->len; i++)
    for (VastOperation *operation = vast_graph_get_node (writer->graph, i)->operation;
         operation != NULL; operation = vast_operation_get_backward (operation))
      if (!append_kernel (writer, operation, error))
        return FALSE;
  g_string_append (writer->json, g_hash_table_size (writer->kernels) > 0 ? "\n  ],\n" : "");
  return TRUE;
}

static void
append_call (Writer *writer, const VastNode *node)
{
  const VastRoutine *routine = node->call.routine;

  g_string_append_printf (writer->json, ", \"op\": \"%s\"", routine->name);
  if (node->n_arguments > 0)
    append_arguments (writer, node);
  for (guint i = 0; i < VAST_MAX_OPTIONS; i++)
    if (node->call.options[i].is_given)
      {
        g_string_append_printf (writer->json, ", \"%s\": ", routine->options[i].name);
        append_option (writer->json, routine->options[i].type, &node->call.options[i]);
      }
}

static gboolean
append_elements (GString *json, VastArray *array, GError **error)
{
  g_autoptr (GBytes) elements = vast_array_to_bytes (array, error);
  gint64 count = vast_array_get_size (array);

  if (elements == NULL)
    return FALSE;

  const guint8 *data = g_bytes_get_data (elements, NULL);

  if (count > MAX_LISTED_VALUES)
    {
      g_autofree gchar *text = g_base64_encode (data, g_bytes_get_size (elements));

      g_string_append (g_string_append (g_string_append (json, ", \"base64\": \""), text), "\"");
      return TRUE;
    }
  g_string_append (json, ", \"values\": [");
  for (gint64 i = 0; i < count; i++)
    {
      g_string_append (json, i > 0 ? ", " : "");
      vast_json_append_scalar (
          json, vast_scalar_read (array->dtype, data + i * vast_dtype_get_size (array->dtype)));
    }
  g_string_append_c (json, ']');
  return TRUE;
}

/* A call with several results has a list of ids. */
static void
append_ids (Writer *writer, const VastNode *node)
{
  guint count = node->kind == VAST_NODE_CALL ? vast_call_count_results (&node->call) : 1;

  for (guint i = 0; i < count; i++)
    {
      g_string_append (writer->json, i > 0 ? ", " : count > 1 ? "[" : "");
      append_reference (writer, node->number + i);
    }
  g_string_append (writer->json, count > 1 ? "]" : "");
}

static gboolean
append_node (Writer *writer, const VastNode *node, GError **error)
{
  g_string_append (writer->json, "\n    {\"id\": ");
  append_ids (writer, node);
  if (node->kind == VAST_NODE_CALL)
    append_call (writer, node);
  else
    {
      g_string_append_printf (
          writer->json, ", \"dtype\": \"%s\", \"shape\": ", vast_dtype_get_name (node->dtype));
      vast_json_append_integers (writer->json, node->layout->shape, node->layout->rank, TRUE);
    }
  if (node->array != NULL && !append_elements (writer->json, node->array, error))
    return FALSE;
  g_string_append_c (writer->json, '}');
  return TRUE;
}

/* Lists the nodes of a kind. A capture is written as the constant that it is now. */
static gboolean
append_section (Writer *writer, const gchar *key, VastNodeKind kind, GError **error)
{
  guint count = 0;

  for (guint i = 0; i < writer->graph->nodes->len; i++)
    {
      const VastNode *node = vast_graph_get_node (writer->graph, i);

      if ((node->array != NULL       ? VAST_NODE_CONSTANT
           : node->operation != NULL ? VAST_NODE_CALL
                                     : node->kind)
          != kind)
        continue;
      if (count++ == 0)
        g_string_append_printf (writer->json, "  \"%s\": [", key);
      else
        g_string_append_c (writer->json, ',');
      if (node->operation != NULL)
        append_kernel_call (writer, node);
      else if (!append_node (writer, node, error))
        return FALSE;
    }
  g_string_append (writer->json, count > 0 ? "\n  ],\n" : "");
  return TRUE;
}

static gboolean
write_graph (GOutputStream *stream, gpointer data, GError **error)
{
  VastGraph *graph = data;
  g_autoptr (GString) json = g_string_new (NULL);
  g_autoptr (GPtrArray) ids = choose_ids (graph);
  g_autoptr (GHashTable) kernels = g_hash_table_new (NULL, NULL);
  Writer writer = { graph, json, ids, kernels };

  g_string_printf (json, "{\n  \"format\": \"%s\",\n  \"version\": %d,\n", VAST_GRAPH_FORMAT,
                   VAST_GRAPH_VERSION);
  if (!append_section (&writer, "inputs", VAST_NODE_INPUT, error)
      || !append_section (&writer, "constants", VAST_NODE_CONSTANT, error)
      || !append_kernels (&writer, error)
      || !append_section (&writer, "nodes", VAST_NODE_CALL, error))
    return FALSE;

  g_string_append (json, "  \"outputs\": {");
  for (guint i = 0; i < graph->outputs.names->len; i++)
    {
      g_string_append (json, i > 0 ? ", " : "");
      vast_json_append_text (json, graph->outputs.names->pdata[i]);
      g_string_append (json, ": ");
      append_reference (&writer, vast_ports_get (&graph->outputs, i)->number);
    }
  g_string_append (json, "}\n}\n");
  return g_output_stream_write_all (stream, json->str, json->len, NULL, NULL, error);
}

/**
 * vast_graph_save:
 * @self: a graph
 * @file: the file to write
 * @error: return location for an error
 *
 * Writes the graph as JSON. A concrete array that it uses is stored with the elements that it has now,
 * and a kernel with the text of its includes. An operation of a subclass cannot be saved.
 * A failure leaves an existing file as it was.
 *
 * Returns: whether it succeeded
 */
gboolean
vast_graph_save (VastGraph *self, GFile *file, GError **error)
{
  g_return_val_if_fail (VAST_IS_GRAPH (self) && G_IS_FILE (file), FALSE);

  return vast_file_write (file, write_graph, self, error);
}
