/* Finds the delimiter of a table. */

#include "vast/formats/tables/table-private.h"

/* In order of preference. */
#define DELIMITERS "\t;|, "

gboolean
vast_table_check_delimiter (const gchar *delimiter, GError **error)
{
  if (strlen (delimiter) == 1 && strchr ("\t ,;|:&~^!@$*/=", *delimiter) != NULL)
    return TRUE;
  return vast_fail (error, VAST_ERROR_VALUE,
                    "a delimiter is one blank or punctuation mark that no number has, not '%s'",
                    delimiter);
}

static gboolean
has_any (VastCell cell, const gchar *characters)
{
  for (; *characters != '\0'; characters++)
    if (memchr (cell.text, *characters, cell.length) != NULL)
      return TRUE;
  return FALSE;
}

/* Whether a cell is numbers that another delimiter would have parted. */
static gboolean
is_unparted (VastCell cell)
{
  for (gsize i = 0; i < cell.length; i++)
    if (strchr ("0123456789+-.eE" DELIMITERS, cell.text[i]) == NULL)
      return FALSE;
  return has_any (cell, DELIMITERS) && !vast_cell_is_number (cell);
}

/* Counts the rows that the delimiter parts into cells, with a number among them. A row with one filled
 * cell counts half, and so does a header. */
static guint
score_delimiter (VastTable *self, gchar delimiter)
{
  VastRows *rows = &self->rows;
  guint score = 0;
  gboolean parts_header = FALSE;

  rows->delimiter = delimiter;
  for (vast_rows_rewind (rows, self->start); vast_rows_next_filled (rows);)
    {
      guint n_numbers = rows->n_cells > 1 ? vast_rows_count (rows, vast_cell_is_number) : 0;
      guint n_texts = n_numbers > 0 ? vast_rows_count (rows, vast_cell_is_text) : 0;

      parts_header |= score == 0 && n_numbers == 0 && rows->n_filled > 1 && delimiter != ' ';
      /* Spaces also part the words in the cells of other delimiters, and a decimal comma parts nothing. */
      if (n_numbers > 0 && (n_texts == 0 || vast_rows_count (rows, is_unparted) == 0)
          && !(delimiter == ' ' && n_texts > 0 && has_any (rows->whole, "\t;|,"))
          && !(delimiter == self->decimal && !has_any (rows->whole, "\"")))
        score += n_numbers + n_texts > 1 ? 2 : 1;
    }
  return score + (score > 0 && parts_header);
}

void
vast_table_find_delimiter (VastTable *self)
{
  VastRows *rows = &self->rows;
  gchar best = '\t';
  guint best_score = 0;

  /* Spreadsheets read and write a first line such as "sep=;". */
  if (vast_rows_skip_line (rows) && rows->whole.length == strlen ("sep=;")
      && g_str_has_prefix (rows->whole.text, "sep=") && strchr (DELIMITERS, rows->whole.text[4]))
    {
      rows->delimiter = rows->whole.text[4];
      self->start = rows->next;
      return;
    }
  for (const gchar *delimiter = DELIMITERS; *delimiter != '\0'; delimiter++)
    {
      guint score = score_delimiter (self, *delimiter);

      best = (gchar) (score > best_score ? *delimiter : best);
      best_score = MAX (score, best_score);
    }
  rows->delimiter = best;
}

/* One column of 1,5 or of 1 234 looks like two columns of integers. It is taken for two, unless it has
 * one name, or a row has one cell or digits that no integer has. */
gboolean
vast_table_check_unambiguous (VastTable *self, GError **error)
{
  static GRegex *with_spaces, *no_integers;
  VastRows *rows = &self->rows;
  gboolean is_comma = rows->delimiter == ',', is_doubtful = self->has_lone_name;
  gint64 line = 0;

  if (is_comma ? self->decimal != '\0' || (self->names != NULL && !self->has_lone_name)
               : rows->delimiter != ' ' || !self->has_lone_name)
    return TRUE;
  for (vast_rows_rewind (rows, self->start); vast_rows_next_filled (rows);)
    {
      if (is_comma
              ? !vast_cell_is_number (rows->whole)
                    || (!self->has_lone_name && has_any (rows->whole, "."))
              : !vast_cell_matches (rows->whole, &with_spaces, "-?\\d{1,3}( \\d{3})*([.,]\\d+)?"))
        return TRUE;
      is_doubtful |=
          rows->n_cells == 1 || vast_cell_matches (rows->whole, &no_integers, "-0,.*|.*,0\\d+");
      line = line == 0 && rows->n_cells > 1 ? rows->line : line;
    }
  return !is_doubtful || line == 0
         || vast_fail (error, VAST_ERROR_FORMAT,
                       VAST_LINE ": it is ambiguous whether the %s parts two columns or lies in a "
                                 "number; give the delimiter, or %s",
                       line, is_comma ? "comma" : "space",
                       is_comma ? "the decimal mark" : "remove the spaces");
}
