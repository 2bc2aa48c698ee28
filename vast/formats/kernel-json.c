#include "vast/formats/kernel-json-private.h"

static void
append_text_member (GString *json, const gchar *key, const gchar *text)
{
  if (text == NULL)
    return;
  g_string_append_printf (json, ", \"%s\": ", key);
  vast_json_append_text (json, text);
}

gboolean
vast_json_append_kernel (GString *json, VastUserKernel *kernel, GError **error)
{
  g_autofree gchar *text = vast_user_kernel_dup_portable_text (kernel, error);

  if (text == NULL)
    return FALSE;

  g_auto (GStrv) lines = g_strsplit (g_strchomp (text), "\n", -1);

  append_text_member (json, "language", kernel->is_cuda ? "cuda" : NULL);
  append_text_member (json, "name", kernel->name);
  append_text_member (json, "options", kernel->options);
  g_string_append (json, ", \"source\": [");
  for (gchar **line = lines; *line != NULL; line++)
    {
      g_string_append (json, line == lines ? "\n      " : ",\n      ");
      vast_json_append_text (json, *line);
    }
  g_string_append (json, "\n    ]");
  return TRUE;
}

static void
append_work_size (GString *json, const gchar *key, const VastWorkSize *size)
{
  if (size->n_dimensions == 0)
    return;
  g_string_append_printf (json, ", \"%s\": ", key);
  vast_json_append_integers (json, size->sizes, size->n_dimensions, FALSE);
}

void
vast_json_append_kernel_sizes (GString *json, const VastKernelSettings *settings)
{
  g_autoptr (GList) names =
      settings->local_memory != NULL
          ? g_list_sort (g_hash_table_get_keys (settings->local_memory), (GCompareFunc) strcmp)
          : NULL;

  append_work_size (json, "global_size", &settings->global);
  append_work_size (json, "local_size", &settings->local);
  for (GList *name = names; name != NULL; name = name->next)
    {
      g_string_append (json, name == names ? ", \"local_memory\": {" : ", ");
      vast_json_append_text (json, name->data);
      g_string_append_printf (
          json, ": %zu%s",
          GPOINTER_TO_SIZE (g_hash_table_lookup (settings->local_memory, name->data)),
          name->next == NULL ? "}" : "");
    }
}

static gboolean
read_optional_text (JsonNode *entry, const gchar *key, const gchar **text, GError **error)
{
  return vast_json_get_member (entry, key) == NULL
         || vast_json_read_text (vast_json_get_member (entry, key), key, text, error);
}

static gchar *
read_lines (JsonNode *node, GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);
  JsonArray *lines = vast_json_read_list (node, "source", error);

  for (guint i = 0; lines != NULL && i < json_array_get_length (lines); i++)
    {
      const gchar *line = NULL;

      if (!vast_json_read_text (json_array_get_element (lines, i), "a line of source", &line,
                                error))
        return NULL;
      g_string_append_c (g_string_append (text, line), '\n');
    }
  return lines != NULL ? g_strdup (text->str) : NULL;
}

VastKernelOperation *
vast_json_read_kernel (JsonNode *entry, GFile *graph_file, GError **error)
{
  const gchar *name = NULL, *options = NULL, *path = NULL, *language = "opencl";
  g_autofree gchar *source = NULL;

  if (!read_optional_text (entry, "name", &name, error)
      || !read_optional_text (entry, "options", &options, error)
      || !read_optional_text (entry, "language", &language, error)
      || !read_optional_text (entry, "file", &path, error)
      || vast_json_read_object (entry, "entry",
                                VAST_KEYS ("id", "language", "name", "options",
                                           path != NULL ? "file" : "source", "comment"),
                                error)
             == NULL)
    return NULL;
  if (!g_str_equal (language, "opencl") && !g_str_equal (language, "cuda"))
    return vast_fail_null (error, VAST_ERROR_FORMAT, "the language '%s' is neither opencl nor cuda",
                           language);
  if (path == NULL && (source = read_lines (vast_json_get_member (entry, "source"), error)) == NULL)
    return NULL;

  g_autoptr (GFile) folder = g_file_get_parent (graph_file);
  g_autoptr (GFile) file = path != NULL ? g_file_resolve_relative_path (folder, path) : NULL;

  return g_object_new (
      g_str_equal (language, "cuda") ? VAST_TYPE_CUDA_OPERATION : VAST_TYPE_CL_OPERATION, "source",
      source, "file", file, "kernel-name", name, "options", options, NULL);
}

static gboolean
read_work_size (JsonNode *entry, const gchar *key, VastKernelOperation *operation,
                gboolean (*set) (VastKernelOperation *, const gint64 *, gsize, GError **),
                GError **error)
{
  if (vast_json_get_member (entry, key) == NULL)
    return TRUE;

  g_autoptr (GArray) sizes =
      vast_json_read_integers (vast_json_get_member (entry, key), key, error);

  return sizes != NULL && set (operation, (const gint64 *) sizes->data, sizes->len, error);
}

static gboolean
read_local_memory (JsonNode *node, VastKernelOperation *operation, GError **error)
{
  JsonObject *sizes =
      node != NULL ? vast_json_read_object (node, "local_memory", NULL, error) : NULL;
  g_autoptr (GList) names = sizes != NULL ? json_object_get_members (sizes) : NULL;

  for (GList *name = names; name != NULL; name = name->next)
    {
      gint64 bytes = 0;

      if (!vast_json_read_integer (json_object_get_member (sizes, name->data), name->data, &bytes,
                                   error))
        return FALSE;
      if (bytes < 0)
        return vast_json_fail (error, "the local memory '%s' has a negative size",
                               (const gchar *) name->data);
      vast_kernel_operation_set_local_memory (operation, name->data, bytes);
    }
  return node == NULL || sizes != NULL;
}

VastKernelOperation *
vast_json_read_kernel_call (JsonNode *entry, VastKernelOperation *kernel, GError **error)
{
  g_auto (VastKernelSettings) settings = { NULL };

  vast_kernel_operation_get_settings (kernel, &settings);

  g_autoptr (VastKernelOperation) operation = vast_kernel_operation_new_with_settings (&settings);

  if (vast_json_read_object (entry, "entry",
                             VAST_KEYS ("op", "kernel", "args", "global_size", "local_size",
                                        "local_memory", "backward", "comment"),
                             error)
          == NULL
      || !read_work_size (entry, "global_size", operation, vast_kernel_operation_set_global_size,
                          error)
      || !read_work_size (entry, "local_size", operation, vast_kernel_operation_set_local_size,
                          error)
      || !read_local_memory (vast_json_get_member (entry, "local_memory"), operation, error))
    return NULL;
  return g_steal_pointer (&operation);
}
