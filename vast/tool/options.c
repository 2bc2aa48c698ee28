#include "vast/tool/tool.h"

#include <math.h>

static gboolean
parse_levels (ToolLevels *self, const gchar *range, GError **error)
{
  gchar *comma = NULL, *end = NULL;

  if (self->bits != 0 && self->bits != 8 && self->bits != 16)
    return tool_fail_usage (error, "--bits takes 8 or 16, not %d", self->bits);
  self->black = self->white = NAN;
  if (range == NULL)
    return TRUE;
  self->black = g_ascii_strtod (range, &comma);
  self->white = comma > range && *comma == ',' ? g_ascii_strtod (comma + 1, &end) : NAN;
  return (isfinite (self->black) && isfinite (self->white) && self->black != self->white
          && end > comma + 1 && *end == '\0')
         || tool_fail_usage (error, "--range takes two different numbers such as 0,255, not '%s'",
                             range);
}

static gboolean
check_tables (const ToolTableOptions *self, GError **error)
{
  if (self->n_skipped < 0)
    return tool_fail_usage (error, "--skip takes a number of lines, not %d", self->n_skipped);
  if (self->n_header_rows < -1)
    return tool_fail_usage (error, "--header takes a number of rows, not %d", self->n_header_rows);
  return TRUE;
}

gboolean
tool_options_parse (ToolOptions *self, gchar ***arguments, const ToolSyntax *syntax, GError **error)
{
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);
  g_auto (GStrv) inputs = NULL, operands = NULL;
  g_autofree gchar *spec = NULL, *range = NULL;
  const GOptionEntry reading[] = {
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &operands, NULL, syntax->operand },
    { "in", 'i', 0, G_OPTION_ARG_FILENAME_ARRAY, &inputs,
      "Read an input from a.npy, a.npz:member, a.csv, a.csv:column,column or a picture",
      "NAME=FILE" },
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
  const GOptionEntry writing[] = {
    { "range", 0, 0, G_OPTION_ARG_STRING, &range,
      "Give the values that become black and white in pictures", "BLACK,WHITE" },
    { "bits", 0, 0, G_OPTION_ARG_INT, &self->levels.bits,
      "Write pictures with 8 or 16 bits a channel", "BITS" },
    { NULL },
  };

  self->tables.n_header_rows = -1;
  g_option_context_set_summary (context, syntax->summary);
  g_option_context_add_main_entries (context, reading, NULL);
  g_option_context_add_main_entries (context, syntax->entries, NULL);
  if (syntax->writes_files)
    g_option_context_add_main_entries (context, writing, NULL);
  if (!g_option_context_parse_strv (context, arguments, error))
    return FALSE;
  if (operands == NULL || operands[1] != NULL)
    return tool_fail_usage (error, "one %s is needed, not %u", syntax->noun,
                            operands != NULL ? g_strv_length (operands) : 0);
  self->operand = g_strdup (operands[0]);
  return check_tables (&self->tables, error) && parse_levels (&self->levels, range, error)
         && (self->inputs = tool_parse_bindings (inputs, FALSE, error)) != NULL
         && (spec == NULL || (self->device = vast_device_open (spec, error)) != NULL);
}

void
tool_options_clear (ToolOptions *self)
{
  g_clear_pointer (&self->operand, g_free);
  g_clear_pointer (&self->inputs, g_ptr_array_unref);
  g_clear_pointer (&self->tables.delimiter, g_free);
  g_clear_pointer (&self->tables.decimal, g_free);
  g_clear_pointer (&self->tables.comments, g_free);
  g_clear_pointer (&self->tables.empty_rows, g_free);
}
