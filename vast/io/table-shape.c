/* Finds the delimiter, the header and the first row of data, from the start of a text. */

#include "vast/io/table-private.h"

#define SAMPLE_ROWS 1000
/* In order of preference. */
#define DELIMITERS "\t;|, "

static VastRows
start_rows (const VastTableShape *self)
{
  return vast_rows_start (self->body, self->line, self->delimiter);
}

static gboolean
is_number (VastCell cell)
{
  return cell.length > 0 && (vast_cell_classify (cell, '.') || vast_cell_classify (cell, ','));
}

static gboolean
is_text (VastCell cell)
{
  return cell.length > 0 && !is_number (cell);
}

static gboolean
starts_like_number (VastCell cell)
{
  gsize n_signs = strspn (cell.text, "+-.(");

  return n_signs < cell.length && g_ascii_isdigit (cell.text[n_signs]);
}

static guint
count_cells (const VastRows *rows, gboolean (*test) (VastCell cell))
{
  guint count = 0;

  for (guint i = 0; i < rows->n_filled; i++)
    count += test (vast_rows_get (rows, i));
  return count;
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
  return length == cell.length && n_delimiters > 0 && !is_number (cell);
}

static guint
score_delimiter (const VastTableShape *self, gchar delimiter)
{
  g_auto (VastRows) rows = vast_rows_start (self->body, self->line, delimiter);
  guint score = 0;

  for (guint i = 0; i < SAMPLE_ROWS && vast_rows_next (&rows); i++)
    {
      guint n_numbers = count_cells (&rows, is_number), n_texts = count_cells (&rows, is_text);
      /* Spaces also part the words in the cells of other delimiters. */
      gboolean has_other =
          delimiter == ' ' && n_texts > 0 && rows.start[strcspn (rows.start, "\t;|,\n")] != '\n';

      if (rows.cells->len > 1 && n_numbers > 0 && !has_other
          && count_cells (&rows, is_unparted) == 0)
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

  for (guint i = 0; i < SAMPLE_ROWS && vast_rows_next (&rows); i++)
    {
      VastCell whole = { rows.start, strcspn (rows.start, "\n") },
               second = vast_rows_get (&rows, 1);

      if (!(vast_cell_classify (whole, '\0') & VAST_WITH_COMMA)
          || memchr (whole.text, '.', whole.length) != NULL)
        return TRUE;
      is_doubtful |= rows.cells->len == 1 || (second.length > 1 && second.text[0] == '0')
                     || g_str_has_prefix (rows.start, "-0,");
      line = line == 0 && rows.cells->len == 2 ? rows.line : line;
    }
  return !is_doubtful || line == 0
         || vast_fail (error, VAST_ERROR_FORMAT,
                       "line %" G_GINT64_FORMAT
                       ": it is ambiguous whether the comma parts two columns or is a decimal "
                       "mark; give the delimiter or the decimal mark",
                       line);
}

/* The rows above the data */

/* For each cell of the most usual row of numbers, how many more numbers than texts lie in its column. */
static GArray *
poll_columns (const VastTableShape *self)
{
  g_auto (VastRows) rows = start_rows (self);
  g_autoptr (GHashTable) counts = g_hash_table_new (NULL, NULL);
  GArray *votes = g_array_new (FALSE, TRUE, sizeof (gint));
  guint width = 0, best_count = 0;

  for (guint i = 0; i < SAMPLE_ROWS && vast_rows_next (&rows); i++)
    {
      gpointer key = GUINT_TO_POINTER (rows.cells->len);
      guint count = GPOINTER_TO_UINT (g_hash_table_lookup (counts, key)) + 1;

      if (count_cells (&rows, is_number) == 0)
        continue;
      g_hash_table_insert (counts, key, GUINT_TO_POINTER (count));
      width = count >= best_count ? rows.cells->len : width;
      best_count = MAX (count, best_count);
      g_array_set_size (votes, MAX (votes->len, rows.cells->len));
      for (guint column = 0; column < rows.n_filled; column++)
        g_array_index (votes, gint, column) +=
            is_number (vast_rows_get (&rows, column)) - is_text (vast_rows_get (&rows, column));
    }
  return g_array_set_size (votes, width);
}

typedef enum
{
  ROW_TITLE,
  ROW_HEADER,
  ROW_DOUBTFUL, /* data, unless a header follows it */
  ROW_DATA,
} RowKind;

/* A row that may be data with a slip in it is never passed over in silence. */
static RowKind
classify_row (const VastRows *rows, const GArray *votes)
{
  guint n_numbers = count_cells (rows, is_number), n_texts = count_cells (rows, is_text),
        n_misplaced = 0, width = 0;

  for (guint i = 0; i < votes->len; i++)
    {
      n_misplaced += g_array_index (votes, gint, i) >= 0 && is_text (vast_rows_get (rows, i));
      width = g_array_index (votes, gint, i) != 0 ? i + 1 : width;
    }

  gboolean fits = rows->n_filled >= width && rows->n_filled <= votes->len;

  if (rows->is_comment)
    return fits && n_numbers == 0 ? ROW_HEADER : ROW_TITLE;
  if (n_numbers > 0 && n_misplaced == 0 && rows->cells->len == votes->len)
    return ROW_DATA;
  if (n_numbers == 0 && fits)
    return count_cells (rows, starts_like_number) == n_texts ? ROW_DOUBTFUL : ROW_HEADER;
  if (n_numbers == 0)
    return n_misplaced == 0 && rows->cells->len == votes->len ? ROW_DOUBTFUL : ROW_TITLE;
  return fits || !is_text (vast_rows_get (rows, 0)) ? ROW_DOUBTFUL : ROW_TITLE;
}

static void
take_names (VastTableShape *self, const VastRows *rows)
{
  g_strfreev (self->names);
  self->names = g_new0 (gchar *, rows->n_filled + 1);
  for (guint i = 0; i < rows->n_filled; i++)
    self->names[i] =
        g_utf8_make_valid (vast_rows_get (rows, i).text, (gssize) vast_rows_get (rows, i).length);
}

/* Of two headers in a row, the second holds units. Tells whether the row before the data is one cell of text. */
static gboolean
find_body (VastTableShape *self)
{
  g_autoptr (GArray) votes = poll_columns (self);
  g_auto (VastRows) rows = start_rows (self);
  gboolean has_body = FALSE, follows_header = FALSE, follows_name = FALSE;

  for (RowKind kind = ROW_TITLE; kind != ROW_DATA && vast_rows_next_or_comment (&rows);)
    {
      kind = classify_row (&rows, votes);
      if (kind >= ROW_DOUBTFUL && self->needs_header && self->names == NULL)
        kind = ROW_HEADER;
      if (kind == ROW_HEADER && !follows_header && !(rows.is_comment && has_body))
        take_names (self, &rows);
      if (kind >= ROW_DOUBTFUL && !has_body)
        {
          self->body = rows.start;
          self->line = rows.line;
        }
      if (rows.is_comment)
        continue;
      follows_name = kind >= ROW_DOUBTFUL ? follows_name : rows.cells->len == 1;
      follows_header = kind == ROW_HEADER;
      has_body = kind >= ROW_DOUBTFUL || (has_body && kind == ROW_TITLE);
    }
  if (!has_body)
    self->body = "";
  return follows_name;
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

  gboolean has_lone_name = find_body (self);

  return !is_guessed || decimal != '\0' || self->delimiter != ','
         || (self->names != NULL && !has_lone_name) || check_commas (self, has_lone_name, error);
}
