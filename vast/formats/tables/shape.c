/* Finds the delimiter, from the start of a text. */

#include "vast/formats/tables/table-private.h"

/* In order of preference. */
#define DELIMITERS "\t;|, "

static VastRows
start_rows (const VastTableShape *self)
{
  return vast_rows_start (self->body, self->line, self->delimiter);
}

/* The delimiter */

/* Whether a cell is numbers that another delimiter would have parted. */
static gboolean
is_unparted (VastCell cell)
{
  gsize length = 0, n_delimiters = 0;

  for (; length < cell.length && strchr ("0123456789+-.eE" DELIMITERS, cell.text[length]) != NULL;
       length++)
    n_delimiters += strchr (DELIMITERS, cell.text[length]) != NULL;
  return length == cell.length && n_delimiters > 0 && !vast_cell_is_number (cell);
}

static guint
score_delimiter (const VastTableShape *self, gchar delimiter)
{
  g_auto (VastRows) rows = vast_rows_start (self->body, self->line, delimiter);
  guint score = 0;

  for (guint i = 0; i < VAST_SAMPLE_ROWS && vast_rows_next (&rows); i++)
    {
      guint n_numbers = vast_rows_count (&rows, vast_cell_is_number),
            n_texts = vast_rows_count (&rows, vast_cell_is_text);
      /* Spaces also part the words in the cells of other delimiters. */
      gboolean has_other =
          delimiter == ' ' && n_texts > 0 && rows.start[strcspn (rows.start, "\t;|,\n")] != '\n';

      if (rows.cells->len > 1 && n_numbers > 0 && !has_other
          && vast_rows_count (&rows, is_unparted) == 0)
        score += n_numbers + n_texts > 1 ? 2 : 1;
    }
  return score;
}

/* With no sign of any, the text is one column, or else is wrong under the one that it holds. */
static gchar
find_delimiter (const VastTableShape *self)
{
  const gchar *held = strpbrk (self->body, ";\t");
  gchar best = (gchar) (held != NULL ? *held : '\t');
  guint best_score = 0;

  for (const gchar *delimiter = DELIMITERS; *delimiter != '\0'; delimiter++)
    {
      guint score = score_delimiter (self, *delimiter);

      best = (gchar) (score > best_score ? *delimiter : best);
      best_score = MAX (score, best_score);
    }
  return best;
}

/* A single column with decimal commas looks like two columns of integers. It is taken for those unless a row has
 * no comma, or digits that no integer has. */
static gboolean
check_commas (const VastTableShape *self, gboolean has_lone_name, GError **error)
{
  g_auto (VastRows) rows = start_rows (self);
  gboolean is_doubtful = has_lone_name;
  gint64 line = 0;

  for (guint i = 0; i < VAST_SAMPLE_ROWS && vast_rows_next (&rows); i++)
    {
      VastCell whole = { rows.start, strcspn (rows.start, "\n") },
               second = vast_rows_get (&rows, 1);

      gboolean has_point = memchr (whole.text, '.', whole.length) != NULL;

      if (!vast_cell_classify (whole, has_point ? '.' : ',') || (has_point && !has_lone_name))
        return TRUE;
      is_doubtful |= rows.cells->len == 1 || (second.length > 1 && second.text[0] == '0')
                     || g_str_has_prefix (rows.start, "-0,");
      line = line == 0 && rows.cells->len == 2 ? rows.line : line;
    }
  return !is_doubtful || line == 0
         || vast_fail (error, VAST_ERROR_FORMAT,
                       "line %" G_GINT64_FORMAT
                       ": it is ambiguous whether the comma parts two columns or lies in a "
                       "number; give the delimiter or the decimal mark",
                       line);
}

/* Likewise, one column such as 1 234 under one name looks like two. */
static gboolean
check_spaces (const VastTableShape *self, GError **error)
{
  g_autoptr (GRegex) grouped =
      g_regex_new ("^-?[0-9]{1,3}( [0-9]{3})*([.,][0-9]+)?$", G_REGEX_RAW, 0, NULL);
  g_auto (VastRows) rows = start_rows (self);
  gint64 line = 0;

  for (guint i = 0; i < VAST_SAMPLE_ROWS && vast_rows_next (&rows); i++)
    {
      if (!g_regex_match_full (grouped, rows.start, rows.next - rows.start, 0, 0, NULL, NULL))
        return TRUE;
      line = line == 0 && rows.cells->len > 1 ? rows.line : line;
    }
  return line == 0
         || vast_fail (error, VAST_ERROR_FORMAT,
                       "line %" G_GINT64_FORMAT
                       ": it is ambiguous whether the space parts two columns or groups thousands; "
                       "give the delimiter, or remove the spaces",
                       line);
}

gboolean
vast_table_shape_find (VastTableShape *self, gchar decimal, GError **error)
{
  const gchar *text = self->body;

  /* Spreadsheets read and write this line. */
  if (self->delimiter == '\0' && g_str_has_prefix (text, "sep=") && text[4] != '\0'
      && strchr (DELIMITERS, text[4]) != NULL)
    self->delimiter = text[4];

  gboolean is_guessed = self->delimiter == '\0';

  if (is_guessed)
    self->delimiter = find_delimiter (self);
  if (is_guessed && self->delimiter == ',' && decimal == ',' && strchr (text, '"') == NULL)
    self->delimiter = ';';

  gboolean has_lone_name = FALSE;

  if (!vast_table_find_body (self, &has_lone_name, error))
    return FALSE;
  if (is_guessed && self->delimiter == ' ' && has_lone_name)
    return check_spaces (self, error);
  return !is_guessed || decimal != '\0' || self->delimiter != ','
         || (self->names != NULL && !has_lone_name) || check_commas (self, has_lone_name, error);
}
