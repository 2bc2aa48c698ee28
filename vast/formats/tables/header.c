/* Tells the titles and the header above a table from its data. A row that may be data is never passed over in silence. */

#include "vast/formats/tables/table-private.h"

/* For each cell of the most usual row of numbers, how many more numbers than texts lie in its column. */
static GArray *
poll_columns (const VastTableShape *self)
{
  g_auto (VastRows) rows = vast_rows_start (self->body, self->line, self->delimiter);
  g_autoptr (GHashTable) counts = g_hash_table_new (NULL, NULL);
  GArray *votes = g_array_new (FALSE, TRUE, sizeof (gint));
  guint width = 0, best_count = 0;

  for (guint i = 0; i < VAST_SAMPLE_ROWS && vast_rows_next (&rows); i++)
    {
      gpointer key = GUINT_TO_POINTER (rows.cells->len);
      guint count = GPOINTER_TO_UINT (g_hash_table_lookup (counts, key)) + 1;

      if (vast_rows_count (&rows, vast_cell_is_number) == 0)
        continue;
      g_hash_table_insert (counts, key, GUINT_TO_POINTER (count));
      width = count >= best_count ? rows.cells->len : width;
      best_count = MAX (count, best_count);
      g_array_set_size (votes, MAX (votes->len, rows.cells->len));
      for (guint column = 0; column < rows.n_filled; column++)
        g_array_index (votes, gint, column) += vast_cell_is_number (vast_rows_get (&rows, column))
                                               - vast_cell_is_text (vast_rows_get (&rows, column));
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

typedef struct
{
  VastTableShape *shape;
  VastRows rows;
  GArray *votes;
  gboolean is_below_header; /* with no blank line between */
  gboolean has_wanted;
  const gchar *previous; /* the start of the row before */
  gint64 rival_line;     /* of a row that may be the header as well as the one before it */
} Search;

static gboolean
holds_numbers (const Search *self, guint column)
{
  return column < self->votes->len && g_array_index (self->votes, gint, column) >= 0;
}

/* Such as 1O, <0.1, -, OVER and #DIV/0!, but not the unit 1/s. */
static gboolean
stands_for_number (VastCell cell)
{
  static const gchar *const alarms[] = { "ERR", "OVER", "OVF", "OVERFLOW", "UNDER", "FAIL", NULL };
  g_autofree gchar *word = g_strndup (cell.text, cell.length);
  gsize n_signs = strspn (cell.text, "+-.(<>~ ");

  if (cell.length == 0 || g_str_has_prefix (cell.text, "1/"))
    return FALSE;
  if (g_strv_contains (alarms, word))
    return TRUE;
  return n_signs >= cell.length || g_ascii_isdigit (cell.text[n_signs])
         || (cell.length > 1 && *cell.text == '#');
}

static gboolean
equal (VastCell a, VastCell b)
{
  return a.length == b.length && memcmp (a.text, b.text, a.length) == 0;
}

/* Of a row with no number. Below a header, one that has a label is units only if those differ, and
 * units do not come twice. */
static gboolean
looks_like_data (const Search *self)
{
  const VastRows *rows = &self->rows;

  if (self->is_below_header && strncmp (self->previous, rows->start, rows->next - rows->start) == 0)
    return TRUE;

  guint n_cells = 0, n_stand_ins = 0, n_labels = 0;
  gboolean differs = FALSE;
  VastCell first = { NULL };

  for (guint i = 0; i < self->rows.n_filled; i++)
    {
      VastCell cell = vast_rows_get (&self->rows, i);

      n_labels += !holds_numbers (self, i) && cell.length > 0;
      if (!holds_numbers (self, i) || cell.length == 0)
        continue;
      first = n_cells++ == 0 ? cell : first;
      n_stand_ins += stands_for_number (cell);
      differs |= !equal (cell, first);
    }
  return n_stand_ins == n_cells || (self->is_below_header && n_labels > 0 && !differs);
}

/* As pandas heads columns that have no names. */
static gboolean
numbers_columns (const VastRows *rows)
{
  for (guint i = 1; i < rows->n_filled; i++)
    {
      g_autofree gchar *number = g_strdup_printf ("%u", i - 1);

      if (!equal (vast_rows_get (rows, i), (VastCell){ number, strlen (number) }))
        return FALSE;
    }
  return rows->n_filled > 1 && vast_rows_get (rows, 0).length == 0;
}

static RowKind
classify_row (const Search *self)
{
  const VastRows *rows = &self->rows;
  guint n_numbers = vast_rows_count (rows, vast_cell_is_number), n_misplaced = 0, width = 0;

  for (guint i = 0; i < self->votes->len; i++)
    {
      n_misplaced += holds_numbers (self, i) && vast_cell_is_text (vast_rows_get (rows, i));
      width = g_array_index (self->votes, gint, i) != 0 ? i + 1 : width;
    }

  gboolean fits = rows->n_filled >= width && rows->n_filled <= self->votes->len;
  gboolean is_whole = rows->cells->len == self->votes->len;

  if (rows->is_comment)
    return fits && n_numbers == 0 ? ROW_HEADER : ROW_TITLE;
  if (n_numbers == 0 && (fits || (is_whole && (self->is_below_header || !holds_numbers (self, 0)))))
    return looks_like_data (self) ? ROW_DOUBTFUL : fits ? ROW_HEADER : ROW_TITLE;
  if (n_numbers == 0)
    return ROW_TITLE;
  if (!self->is_below_header && numbers_columns (rows)
      && (*rows->next == '0' || !holds_numbers (self, 0)))
    return ROW_HEADER;
  if (n_misplaced == 0 && is_whole)
    return ROW_DATA;
  return fits || self->is_below_header || !holds_numbers (self, 0)
                 || !vast_cell_is_text (vast_rows_get (rows, 0))
             ? ROW_DOUBTFUL
             : ROW_TITLE;
}

static gboolean
has_wanted_name (const Search *self)
{
  const gchar *wanted = self->shape->wanted;

  for (guint i = 0; wanted != NULL && i < self->rows.n_filled; i++)
    if (equal (vast_rows_get (&self->rows, i), (VastCell){ wanted, strlen (wanted) }))
      return TRUE;
  return FALSE;
}

/* R and pandas give these no name. They are words, or count the rows, which R puts in quotes. */
static gboolean
has_row_labels (const Search *self)
{
  const gchar *next = self->rows.next;

  if (self->shape->delimiter != ' ')
    return *self->rows.start == '"' && *next == '"';
  return *next == '"' || !holds_numbers (self, 0)
         || ((*next == '0' || *next == '1') && next[1] == ' '
             && holds_numbers (self, self->votes->len - 1));
}

/* How far the names lie left of their columns. A comment may start with a word such as "columns:". */
static gint
measure_shift (const Search *self)
{
  gint shift = (gint) self->votes->len - (gint) self->rows.cells->len;
  VastCell first = vast_rows_get (&self->rows, 0);

  if (shift == -1)
    return first.length > 0 && first.text[first.length - 1] == ':' ? -1 : 0;
  return shift == 1 && !self->rows.is_comment && has_row_labels (self);
}

static void
take_names (Search *self)
{
  gint shift = measure_shift (self), count = (gint) self->rows.n_filled + shift;

  g_strfreev (self->shape->names);
  self->shape->names = g_new0 (gchar *, count + 1);
  for (gint i = 0; i < count; i++)
    {
      VastCell cell = vast_rows_get (&self->rows, i - shift);

      self->shape->names[i] = vast_cell_to_utf8 (cell);
    }
}

/* Of two headers in a row the second holds units, unless only it has the name that is wanted. Between
 * spaces, the first may also be a title of as many words. */
static RowKind
read_row (Search *self, gboolean has_body)
{
  RowKind kind = classify_row (self);
  gboolean is_wanted = has_wanted_name (self)
                       && (kind == ROW_TITLE ? measure_shift (self) != 0
                                             : kind == ROW_HEADER || self->shape->names == NULL);

  gboolean is_second = self->is_below_header && self->has_wanted;

  kind = is_wanted ? ROW_HEADER : kind;
  if (is_wanted && is_second && self->shape->delimiter == ' ')
    self->rival_line = self->rows.line;
  if (kind == ROW_HEADER && !(self->rows.is_comment && has_body)
      && (is_wanted ? !is_second : !(self->is_below_header || self->has_wanted)))
    take_names (self);
  self->has_wanted |= is_wanted;
  return kind;
}

/* Of the first row of data. It starts with a word where numbers belong, or has nothing but words. */
static gboolean
may_be_title (const Search *self)
{
  VastCell first = vast_rows_get (&self->rows, 0);

  return self->shape->names == NULL && vast_cell_is_text (first) && !stands_for_number (first)
         && (holds_numbers (self, 0) || vast_rows_count (&self->rows, vast_cell_is_number) == 0);
}

gboolean
vast_table_find_body (VastTableShape *shape, gboolean *has_lone_name, GError **error)
{
  g_autoptr (GArray) votes = poll_columns (shape);
  Search self = { shape, vast_rows_start (shape->body, shape->line, shape->delimiter), votes };
  gboolean has_body = FALSE, is_doubtful = FALSE;
  const gchar *previous_end = shape->body;

  for (RowKind kind = ROW_TITLE; kind != ROW_DATA && vast_rows_next_or_comment (&self.rows);
       previous_end = self.rows.next, self.previous = self.rows.start)
    {
      self.is_below_header &= self.rows.start == previous_end;
      kind = read_row (&self, has_body);
      if (self.rows.is_comment)
        continue;
      if (kind >= ROW_DOUBTFUL && !has_body)
        {
          shape->body = self.rows.start;
          shape->line = self.rows.line;
          is_doubtful = may_be_title (&self);
        }
      *has_lone_name = kind >= ROW_DOUBTFUL ? *has_lone_name : self.rows.cells->len == 1;
      self.is_below_header = kind == ROW_HEADER || (kind == ROW_DOUBTFUL && self.is_below_header);
      has_body = kind >= ROW_DOUBTFUL || (has_body && kind == ROW_TITLE);
    }
  vast_rows_clear (&self.rows);
  shape->body = has_body ? shape->body : "";
  if (self.rival_line > 0)
    return vast_fail (
        error, VAST_ERROR_FORMAT,
        "line %" G_GINT64_FORMAT
        ": it is ambiguous whether this or the line above is the header, as both have "
        "'%s'; choose columns by position",
        self.rival_line, shape->wanted);
  return !has_body || !is_doubtful
         || vast_fail (
             error, VAST_ERROR_FORMAT,
             "line %" G_GINT64_FORMAT
             ": it is ambiguous whether this is a title or data; skip it, or add a header",
             shape->line);
}
