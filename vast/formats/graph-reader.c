/* Reads a graph by recording its calls again, so a file is checked exactly as code is. */

#include "vast/core/text-private.h"
#include "vast/formats/files-private.h"
#include "vast/formats/formats.h"
#include "vast/formats/kernel-json-private.h"
#include "vast/graph/graph-private.h"

typedef struct
{
  GFile *file;
  VastGraph *graph;
  GHashTable *nodes;   /* by id */
  GHashTable *kernels; /* likewise */
} Reader;

/* @id is NULL only in a node that has none. */
typedef gboolean (*ReadEntryFunc) (Reader *reader, JsonNode *entry, const gchar *id,
                                   GError **error);

static gboolean
read_id (GHashTable *taken, JsonNode *node, const gchar **id, GError **error)
{
  return vast_json_read_text (node, "id", id, error)
         && (!g_hash_table_contains (taken, *id)
             || vast_json_fail (error, "an earlier entry has the same id"));
}

/* Takes over @symbol, which is NULL after a failure. */
static gboolean
name_value (Reader *reader, VastArray *symbol, const gchar *id)
{
  g_autoptr (VastArray) own = symbol;

  if (symbol != NULL && id != NULL)
    {
      VastNode *node = vast_graph_get_node (reader->graph, symbol->node);

      if (node->name == NULL)
        node->name = g_strdup (id);
      g_hash_table_insert (reader->nodes, node->name, node);
    }
  return symbol != NULL;
}

static GArray *
read_declaration (JsonNode *entry, const gchar *const *keys, VastDType *dtype, GError **error)
{
  if (vast_json_read_object (entry, "entry", keys, error) == NULL
      || !vast_json_read_dtype (vast_json_get_member (entry, "dtype"), "dtype", dtype, error))
    return NULL;
  return vast_json_read_integers (vast_json_get_member (entry, "shape"), "shape", error);
}

static gboolean
read_input (Reader *reader, JsonNode *entry, const gchar *id, GError **error)
{
  VastDType dtype;
  g_autoptr (GArray) shape =
      read_declaration (entry, VAST_KEYS ("id", "dtype", "shape", "comment"), &dtype, error);

  return shape != NULL
         && name_value (reader,
                        vast_graph_add_input (reader->graph, id, dtype,
                                              (const gint64 *) shape->data, shape->len, error),
                        id);
}

static GBytes *
read_base64 (JsonNode *node, GError **error)
{
  const gchar *text = NULL;
  gsize size = 0;

  if (!vast_json_read_text (node, "base64", &text, error))
    return NULL;

  guchar *data = g_base64_decode (text, &size);

  return g_bytes_new_take (data, size);
}

static GBytes *
read_values (JsonNode *node, VastDType dtype, GError **error)
{
  g_autoptr (GByteArray) elements = g_byte_array_new ();
  JsonArray *values = vast_json_read_list (node, "values", error);

  for (guint i = 0; values != NULL && i < json_array_get_length (values); i++)
    {
      guint8 element[VAST_MAX_ITEM_SIZE];
      VastScalar value;

      if (!vast_json_read_scalar (json_array_get_element (values, i), "values", &value, error)
          || !vast_scalar_check_fits (value, dtype, error))
        return NULL;
      if (vast_dtype_promote_weak (dtype, value.dtype) != dtype)
        return vast_fail_null (error, VAST_ERROR_FORMAT, "value %u is not of the dtype %s", i + 1,
                               vast_dtype_get_name (dtype));
      vast_scalar_write (vast_scalar_cast (value, dtype), element);
      g_byte_array_append (elements, element, vast_dtype_get_size (dtype));
    }
  return values != NULL ? g_byte_array_free_to_bytes (g_steal_pointer (&elements)) : NULL;
}

static gboolean
read_constant (Reader *reader, JsonNode *entry, const gchar *id, GError **error)
{
  VastDType dtype;
  JsonNode *base64 = vast_json_get_member (entry, "base64");
  g_autoptr (GArray) shape = read_declaration (
      entry, VAST_KEYS ("id", "dtype", "shape", base64 != NULL ? "base64" : "values", "comment"),
      &dtype, error);

  if (shape == NULL || !vast_dtype_check (dtype, error))
    return FALSE;

  g_autoptr (GBytes) elements =
      base64 != NULL ? read_base64 (base64, error)
                     : read_values (vast_json_get_member (entry, "values"), dtype, error);
  g_autoptr (VastArray) array =
      elements != NULL ? vast_array_new_for_bytes (elements, dtype, (const gint64 *) shape->data,
                                                   shape->len, error)
                       : NULL;

  if (array == NULL)
    return FALSE;
  if (vast_array_get_size (array) * vast_dtype_get_size (dtype) != g_bytes_get_size (elements))
    return vast_json_fail (error, "it has more values than the shape %s holds",
                           VAST_SHAPE_TEXT (&array->layout));

  VastNode *node = vast_graph_find_node (reader->graph, array);

  node->kind = VAST_NODE_CONSTANT;
  return name_value (reader, vast_graph_new_symbol (reader->graph, node), id);
}

static gboolean
read_kernel (Reader *reader, JsonNode *entry, const gchar *id, GError **error)
{
  VastKernelOperation *kernel = vast_json_read_kernel (entry, reader->file, error);

  if (kernel != NULL)
    g_hash_table_insert (reader->kernels, (gpointer) id, kernel);
  return kernel != NULL;
}

/* An argument is the id of an earlier entry, or a number. */
static VastArray *
read_reference (Reader *reader, JsonNode *value, const gchar *what, GError **error)
{
  VastScalar scalar;

  if (json_node_get_value_type (value) != G_TYPE_STRING)
    return vast_json_read_scalar (value, what, &scalar, error) ? vast_array_new_weak (scalar)
                                                               : NULL;

  const VastNode *node = g_hash_table_lookup (reader->nodes, json_node_get_string (value));

  if (node == NULL)
    return vast_fail_null (error, VAST_ERROR_FORMAT, "nothing before it has the id '%s'",
                           json_node_get_string (value));
  return vast_graph_new_symbol (reader->graph, node);
}

/* @lists keeps alive what the option points to. */
static gboolean
read_option (JsonNode *value, const VastOptionInfo *info, VastOption *option, GPtrArray *lists,
             GError **error)
{
  VastScalar scalar = VAST_INTEGER (0);
  VastDType dtype = VAST_DTYPE_INVALID;
  gboolean is_read = FALSE;
  GArray *list = NULL;

  switch (info->type)
    {
    case VAST_OPTION_INTEGER:
      is_read = vast_json_read_integer (value, info->name, &option->integer, error);
      break;
    case VAST_OPTION_TEXT:
      is_read = vast_json_read_text (value, info->name, &option->text, error);
      break;
    case VAST_OPTION_BOOLEAN:
      is_read = json_node_get_value_type (value) == G_TYPE_BOOLEAN
                || vast_json_fail (error, "'%s' must be true or false", info->name);
      option->integer = is_read && json_node_get_boolean (value);
      break;
    case VAST_OPTION_REAL:
      is_read = vast_json_read_scalar (value, info->name, &scalar, error);
      option->real = vast_scalar_to_double (scalar);
      break;
    case VAST_OPTION_DTYPE:
      is_read = vast_json_read_dtype (value, info->name, &dtype, error);
      option->integer = dtype;
      break;
    case VAST_OPTION_INDEX:
    case VAST_OPTION_INTEGERS:
      if (info->type == VAST_OPTION_INTEGERS)
        list = vast_json_read_integers (value, info->name, error);
      else if (vast_json_read_text (value, info->name, &option->text, error))
        list = vast_index_parse (option->text, error);
      if (list == NULL)
        return FALSE;
      g_ptr_array_add (lists, list);
      *option = VAST_LIST_OPTION ((const gint64 *) list->data, list->len);
      return TRUE;
    }
  return option->is_given = is_read;
}

static gboolean
read_options (JsonNode *entry, VastCall *call, GPtrArray *lists, GError **error)
{
  const VastOptionInfo *infos = call->routine->options;
  const gchar *keys[VAST_MAX_OPTIONS + 5] = { "id", "op", "args", "comment" };

  for (guint i = 0; i < VAST_MAX_OPTIONS && infos[i].name != NULL; i++)
    {
      JsonNode *value = vast_json_get_member (entry, keys[4 + i] = infos[i].name);

      if (value != NULL && !JSON_NODE_HOLDS_NULL (value)
          && !read_option (value, &infos[i], &call->options[i], lists, error))
        return FALSE;
    }
  return vast_json_read_object (entry, "entry", keys, error) != NULL;
}

static gboolean
read_arguments (Reader *reader, JsonNode *node, VastCall *call, GPtrArray *arrays, GError **error)
{
  const VastRoutine *routine = call->routine;
  JsonArray *list = node != NULL ? vast_json_read_list (node, "args", error) : NULL;
  guint count = list != NULL ? json_array_get_length (list) : 0;

  if (node != NULL && list == NULL)
    return FALSE;
  if ((count > routine->n_arrays && !routine->takes_list)
      || count + routine->n_optional < routine->n_arrays)
    return vast_json_fail (error, "it takes %u args, not %u", routine->n_arrays, count);
  call->n_more_arrays = MAX (count, routine->n_arrays) - routine->n_arrays;
  g_ptr_array_set_size (arrays, (gint) vast_call_count_arrays (call));
  for (guint i = 0; i < count; i++)
    if (!json_array_get_null_element (list, i)
        && (arrays->pdata[i] =
                read_reference (reader, json_array_get_element (list, i), "args", error))
               == NULL)
      return FALSE;
  return TRUE;
}

/* Reads a kernel with its sizes, and likewise its backward kernel. */
static VastKernelOperation *
read_launch (Reader *reader, JsonNode *entry, GError **error)
{
  const gchar *id = NULL;

  if (vast_json_read_object (entry, "backward", NULL, error) == NULL
      || !vast_json_read_text (vast_json_get_member (entry, "kernel"), "kernel", &id, error))
    return NULL;
  if (!g_hash_table_contains (reader->kernels, id))
    return vast_fail_null (error, VAST_ERROR_FORMAT, "no kernel has the id '%s'", id);

  g_autoptr (VastKernelOperation) operation =
      vast_json_read_kernel_call (entry, g_hash_table_lookup (reader->kernels, id), error);

  if (operation == NULL || vast_json_get_member (entry, "backward") == NULL)
    return g_steal_pointer (&operation);

  g_autoptr (VastKernelOperation) backward =
      read_launch (reader, vast_json_get_member (entry, "backward"), error);

  return backward != NULL
                 && vast_operation_set_backward (VAST_OPERATION (operation),
                                                 VAST_OPERATION (backward), error)
             ? g_steal_pointer (&operation)
             : NULL;
}

static gboolean
read_kernel_call (Reader *reader, JsonNode *entry, GError **error)
{
  g_autoptr (GPtrArray) arrays = g_ptr_array_new_null_terminated (1, g_object_unref, TRUE);
  g_autoptr (VastKernelOperation) operation = read_launch (reader, entry, error);
  JsonArray *list = operation != NULL
                        ? vast_json_read_list (vast_json_get_member (entry, "args"), "args", error)
                        : NULL;

  for (guint i = 0; list != NULL && i < json_array_get_length (list); i++)
    {
      VastArray *array = read_reference (reader, json_array_get_element (list, i), "args", error);

      if (array == NULL)
        return FALSE;
      g_ptr_array_add (arrays, array);
    }
  return list != NULL
         && vast_graph_record_operation (reader->graph, VAST_OPERATION (operation),
                                         (VastArray *const *) arrays->pdata, error)
                != NULL;
}

static void
unref_if_given (gpointer array)
{
  g_clear_object (&array);
}

/* Takes over @results. A call with several results has a list of ids. */
static gboolean
name_results (Reader *reader, VastArray **results, guint count, JsonNode *ids, GError **error)
{
  JsonArray *list = ids != NULL && JSON_NODE_HOLDS_ARRAY (ids) ? json_node_get_array (ids) : NULL;
  gboolean is_named =
      ids == NULL || (list != NULL ? json_array_get_length (list) : 1) == count
      || vast_json_fail (error, "'id' must name each result of the op, which has %u", count);

  for (guint i = 0; i < count; i++)
    {
      const gchar *id = NULL;

      if (is_named && ids != NULL)
        is_named = read_id (reader->nodes, list != NULL ? json_array_get_element (list, i) : ids,
                            &id, error);
      name_value (reader, results[i], is_named ? id : NULL);
    }
  return is_named;
}

static gboolean
read_call (Reader *reader, JsonNode *entry, const gchar *id, GError **error)
{
  g_autoptr (GPtrArray) lists = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  g_autoptr (GPtrArray) arrays = g_ptr_array_new_with_free_func (unref_if_given);
  VastArray *results[VAST_MAX_RESULTS] = { NULL };
  const gchar *name = NULL;

  if (!vast_json_read_text (vast_json_get_member (entry, "op"), "op", &name, error))
    return FALSE;
  if (g_str_equal (name, VAST_KERNEL_OP))
    return read_kernel_call (reader, entry, error);

  VastCall call = { .routine = vast_routine_lookup (name) };

  if (call.routine == NULL)
    return vast_json_fail (error, "there is no op '%s'", name);
  if (read_options (entry, &call, lists, error)
      && read_arguments (reader, vast_json_get_member (entry, "args"), &call, arrays, error)
      && vast_call_check (&call, (VastArray *const *) arrays->pdata, error))
    vast_graph_record (reader->graph, &call, (VastArray *const *) arrays->pdata, results, error);
  g_prefix_error (error, "%s: ", name);
  return results[0] != NULL
         && name_results (reader, results, vast_call_count_results (&call),
                          vast_json_get_member (entry, "id"), error);
}

static gboolean
read_entry (Reader *reader, JsonNode *entry, ReadEntryFunc read, const gchar **id, GError **error)
{
  if (vast_json_read_object (entry, "entry", NULL, error) == NULL)
    return FALSE;

  JsonNode *node = vast_json_get_member (entry, "id");

  /* A call that only writes needs no id, and one with several results has a list. */
  if ((read != read_call || (node != NULL && !JSON_NODE_HOLDS_ARRAY (node)))
      && !read_id (read == read_kernel ? reader->kernels : reader->nodes, node, id, error))
    return FALSE;
  return read (reader, entry, *id, error);
}

static gboolean
read_section (Reader *reader, JsonNode *root, const gchar *key, ReadEntryFunc read, GError **error)
{
  if (vast_json_get_member (root, key) == NULL)
    return TRUE;

  JsonArray *entries = vast_json_read_list (vast_json_get_member (root, key), key, error);

  for (guint i = 0; entries != NULL && i < json_array_get_length (entries); i++)
    {
      const gchar *id = NULL;

      if (read_entry (reader, json_array_get_element (entries, i), read, &id, error))
        continue;
      if (id != NULL)
        g_prefix_error (error, "'%s' in %s: ", id, key);
      else
        g_prefix_error (error, "entry %u of %s: ", i + 1, key);
      return FALSE;
    }
  return entries != NULL;
}

static gboolean
read_outputs (Reader *reader, JsonNode *root, GError **error)
{
  JsonObject *outputs =
      vast_json_read_object (vast_json_get_member (root, "outputs"), "outputs", NULL, error);
  g_autoptr (GList) names = outputs != NULL ? json_object_get_members (outputs) : NULL;

  for (GList *name = names; name != NULL; name = name->next)
    {
      g_autoptr (VastArray) array =
          read_reference (reader, json_object_get_member (outputs, name->data), name->data, error);

      if (array == NULL || !vast_graph_add_output (reader->graph, name->data, array, error))
        {
          g_prefix_error (error, "'%s' in outputs: ", (const gchar *) name->data);
          return FALSE;
        }
    }
  return outputs != NULL;
}

/* The version comes first, since a later one may have keys that this one lacks. */
static gboolean
check_format (JsonNode *root, GError **error)
{
  const gchar *format = NULL;
  gint64 version = 0;

  if (!JSON_NODE_HOLDS_OBJECT (root)
      || !vast_json_read_text (vast_json_get_member (root, "format"), "format", &format, NULL)
      || !g_str_equal (format, VAST_GRAPH_FORMAT))
    return vast_json_fail (error, "it is not a graph, which is an object with \"format\": \"%s\"",
                           VAST_GRAPH_FORMAT);
  if (!vast_json_read_integer (vast_json_get_member (root, "version"), "version", &version, error))
    return FALSE;
  if (version != VAST_GRAPH_VERSION)
    return vast_json_fail (error,
                           "it has version %" G_GINT64_FORMAT
                           " of the graph format, and this Vast reads version %d",
                           version, VAST_GRAPH_VERSION);
  return vast_json_read_object (root, "graph",
                                VAST_KEYS ("format", "version", "comment", "inputs", "constants",
                                           "kernels", "nodes", "outputs"),
                                error)
         != NULL;
}

/**
 * vast_graph_load:
 * @file: a graph in JSON
 * @error: return location for an error
 *
 * Reads what [method@Vast.Graph.save] or a person wrote. It opens no device.
 *
 * A graph may hold kernels, which can do all that the process can. Run one only if you trust it.
 *
 * Returns: (transfer full): the graph
 */
VastGraph *
vast_graph_load (GFile *file, GError **error)
{
  g_return_val_if_fail (G_IS_FILE (file), NULL);

  if (vast_error_is_set (error))
    return NULL;

  g_autofree gchar *text = vast_text_load (file, error);
  g_autoptr (JsonNode) root = text != NULL ? vast_json_parse (text, error) : NULL;
  g_autoptr (VastGraph) graph = vast_graph_new ();
  g_autoptr (GHashTable) nodes = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) kernels =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_object_unref);
  Reader reader = { file, graph, nodes, kernels };

  if (root != NULL && check_format (root, error)
      && read_section (&reader, root, "inputs", read_input, error)
      && read_section (&reader, root, "constants", read_constant, error)
      && read_section (&reader, root, "kernels", read_kernel, error)
      && read_section (&reader, root, "nodes", read_call, error)
      && read_outputs (&reader, root, error))
    return g_steal_pointer (&graph);
  vast_prefix_error_with_file (error, file);
  return NULL;
}
