#include "vast/tool/tool.h"

/* A table of one row or one column is a vector. */
static VastArray *
read_input (const ToolOptions *options, const ToolBinding *binding, GError **error)
{
  if (binding->format != TOOL_FORMAT_TABLE)
    return tool_binding_read (binding, options->device, error);

  g_autoptr (VastArray) table =
      tool_read_table (binding, &options->tables, options->device, VAST_DTYPE_INVALID, error);

  if (table == NULL)
    return NULL;

  const gint64 *shape = vast_array_get_shape (table, &(gsize){ 0 });

  return MIN (shape[0], shape[1]) > 1
             ? g_steal_pointer (&table)
             : vast_reshape (table, (gint64[]){ -1 }, 1, VAST_COPY_IF_NEEDED, error);
}

static VastArray *
evaluate (const ToolOptions *options, GError **error)
{
  g_autoptr (GPtrArray) arrays = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (GString) names = g_string_new (NULL);

  for (guint i = 0; i < options->inputs->len; i++)
    {
      const ToolBinding *binding = options->inputs->pdata[i];
      VastArray *array = read_input (options, binding, error);

      if (array == NULL)
        {
          g_prefix_error (error, "input '%s': ", binding->name);
          return NULL;
        }
      g_ptr_array_add (arrays, array);
      g_string_append_printf (names, "%s%s", i > 0 ? ", " : "", binding->name);
    }
  return vast_evaluate (options->operand, names->str, (VastArray **) arrays->pdata, arrays->len,
                        VAST_NO_NUMBERS, error);
}

/* In an archive, the member is called "result" unless the path names one. */
static GPtrArray *
parse_outputs (gchar **paths, GError **error)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  for (; paths != NULL && *paths != NULL; paths++)
    {
      g_autofree gchar *argument = g_strconcat ("result=", *paths, NULL);

      g_strv_builder_add (builder, argument);
    }

  g_auto (GStrv) arguments = g_strv_builder_end (builder);

  return tool_parse_bindings (arguments, TRUE, error);
}

static gboolean
print (VastArray *array, GError **error)
{
  g_autofree gchar *text = vast_array_to_string (array, error);

  if (text != NULL)
    g_print ("%s\n", text);
  return text != NULL;
}

gboolean
tool_eval (gchar ***arguments, GError **error)
{
  g_auto (ToolOptions) options = { NULL };
  g_auto (GStrv) paths = NULL;
  const GOptionEntry entries[] = {
    { "out", 'o', 0, G_OPTION_ARG_FILENAME_ARRAY, &paths,
      "Write the result to a.npy, a.npz:member, a.csv, a.png, a.jpg or a.tif", "FILE" },
    { NULL },
  };
  ToolSyntax syntax = { "Evaluates a formula in Python's notation. Without --out, it prints the "
                        "result.\nA formula that starts with a minus sign comes last, after --.",
                        "FORMULA", "formula", TRUE, entries };

  if (!tool_options_parse (&options, arguments, &syntax, error))
    return FALSE;

  g_autoptr (GPtrArray) outputs = parse_outputs (paths, error);
  g_autoptr (VastArray) result = outputs != NULL ? evaluate (&options, error) : NULL;
  g_autoptr (GPtrArray) arrays = g_ptr_array_new ();

  if (result == NULL)
    return FALSE;
  while (arrays->len < outputs->len)
    g_ptr_array_add (arrays, result);
  return outputs->len > 0 ? tool_save (outputs, arrays, &options.levels, error)
                          : print (result, error);
}
