#include "vast/tool/tool.h"

/* Columns are named, or counted from 1 as a message counts them. A name that is a number comes after a = sign. */
static gboolean
choose_columns (VastTableReader *reader, const gchar *list, GError **error)
{
  g_auto (GStrv) names = g_strsplit (list != NULL ? list : "", ",", -1);

  for (gchar **name = names; *name != NULL; name++)
    {
      gint64 number = 0;

      if (!g_ascii_string_to_signed (*name, 10, G_MININT32, G_MAXINT32, &number, NULL))
        vast_table_reader_add_named_column (reader, *name + (**name == '='));
      else if (number == 0)
        return tool_fail_usage (error, "columns count from 1");
      else
        vast_table_reader_add_column (reader, number - (number > 0));
    }
  return TRUE;
}

static gboolean
set_options (VastTableReader *reader, const ToolTableOptions *options, GError **error)
{
  const gchar *delimiter = g_strcmp0 (options->delimiter, "tab") == 0 ? "\t" : options->delimiter;
  const gchar *comments = g_strcmp0 (options->comments, "none") == 0 ? "" : options->comments;
  g_autoptr (GEnumClass) choices = g_type_class_ref (VAST_TYPE_EMPTY_ROWS);
  const GEnumValue *empty_rows = g_enum_get_value_by_nick (
      choices, options->empty_rows != NULL ? options->empty_rows : "auto");

  if (empty_rows == NULL)
    return tool_fail_usage (error, "--empty-rows takes skip or keep, not '%s'",
                            options->empty_rows);
  vast_table_reader_set_empty_rows (reader, empty_rows->value);
  vast_table_reader_set_skipped_lines (reader, options->n_skipped);
  vast_table_reader_set_header_rows (reader, options->n_header_rows);
  return vast_table_reader_set_marks (reader, delimiter, options->decimal, error)
         && vast_table_reader_set_comment_sign (reader, comments, error);
}

VastArray *
tool_read_table (const ToolBinding *binding, const ToolTableOptions *options, VastDevice *device,
                 VastDType dtype, GError **error)
{
  g_autoptr (VastTableReader) reader = vast_table_reader_new ();

  if (!set_options (reader, options, error) || !choose_columns (reader, binding->member, error))
    return NULL;
  return vast_table_reader_read (reader, binding->file, device, dtype, error);
}

VastArray *
tool_load_table (const ToolBinding *binding, const ToolTableOptions *options, VastDevice *device,
                 VastArray *declared, GError **error)
{
  g_autoptr (VastArray) table =
      tool_read_table (binding, options, device, vast_array_get_dtype (declared), error);
  gint rank = vast_array_get_rank (declared);

  if (table == NULL)
    return NULL;

  const gint64 *shape = vast_array_get_shape (table, &(gsize){ 0 });

  if (rank > 1 || (rank == 1 ? MIN (shape[0], shape[1]) : shape[0] * shape[1]) > 1)
    return g_steal_pointer (&table);
  return vast_reshape (table, (gint64[]){ -1 }, rank, VAST_COPY_IF_NEEDED, error);
}

gboolean
tool_save_table (const ToolBinding *binding, VastArray *array, GError **error)
{
  g_autofree gchar *lower = g_ascii_strdown (binding->path, -1);
  const gchar *delimiter = g_str_has_suffix (lower, ".csv")   ? ","
                           : g_str_has_suffix (lower, ".tsv") ? "\t"
                                                              : " ";

  return vast_save_table (binding->file, array, delimiter, NULL, error);
}
