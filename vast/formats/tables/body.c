/* Reads the rows of data in one pass. */

#include "vast/array/array-private.h"
#include "vast/formats/tables/table-private.h"

#define QUOTED_BYTES 40
#define MOVED_BYTES (1 << 20)

typedef struct
{
  VastTable *table;
  VastRows *rows;
  VastDType dtype;
  gboolean reads_first_column;
  gboolean is_all_numbers;
  gint64 empty_line; /* of a row of empty cells that may be data, or 0 */

  gchar decimal;
  gboolean may_group; /* the other of point and comma is known to group thousands */

  guint8 *elements;
  gsize size;
  gsize capacity;
  gint64 n_rows;
} Body;

static gboolean
refuse_cell (const Body *self, guint column, const gchar *reason, GError **error)
{
  VastCell cell = vast_rows_get (self->rows, column);
  GStrv names = self->table->names;
  gboolean is_named = names != NULL && column < g_strv_length (names);
  g_autofree gchar *start = g_utf8_make_valid (cell.text, (gssize) MIN (cell.length, QUOTED_BYTES));

  for (gchar *c = start; *c != '\0'; c++)
    *c = (gchar) (g_ascii_iscntrl (*c) ? ' ' : *c);
  return vast_fail (error, VAST_ERROR_FORMAT, VAST_LINE ", column %u%s%s%s: '%s%s' %s",
                    self->rows->line, column + 1, is_named ? " (" : "",
                    is_named ? names[column] : "", is_named ? ")" : "", start,
                    cell.length > QUOTED_BYTES ? "..." : "", reason);
}

/* Gives the decimal mark that a cell shows, or 0. The mark of 1,234 may also group thousands. */
static gchar
find_mark (VastCell cell, gboolean *is_sure, gboolean *has_groups)
{
  VastNumber point, comma;
  gboolean is_point = vast_cell_parse (cell, '.', &point),
           is_comma = vast_cell_parse (cell, ',', &comma);

  *is_sure = is_point != is_comma;
  *has_groups = *is_sure && (is_point ? point.has_groups : comma.has_groups);
  return (gchar) (is_point && point.has_mark ? '.' : is_comma && comma.has_mark ? ',' : '\0');
}

/* A chosen number with both marks settles which is which. Otherwise the first mark is the decimal one,
 * unless it may be grouping thousands. Semicolons go with decimal commas, so there 1,234 is no integer. */
static gboolean
find_decimal (Body *self, GError **error)
{
  VastRows *rows = self->rows;
  GArray *columns = self->table->columns;
  g_autoptr (GError) doubt = NULL;
  gboolean is_sure, has_groups, is_settled = FALSE, has_comma = FALSE;

  for (vast_rows_rewind (rows, self->table->start);
       !self->may_group && vast_rows_next_filled (rows);)
    {
      for (guint i = 0; !has_comma && i < rows->n_filled; i++)
        has_comma = find_mark (rows->cells[i], &is_sure, &has_groups) == ',' && is_sure;
      for (guint i = 0; !self->may_group && i < columns->len; i++)
        {
          guint column = g_array_index (columns, guint, i);
          gchar mark = find_mark (vast_rows_get (rows, column), &is_sure, &has_groups);

          if (mark == '\0')
            continue;
          if (has_groups || doubt == NULL)
            self->decimal = mark;
          if (doubt == NULL)
            refuse_cell (self, column,
                         "is ambiguous, as its mark may group thousands; give the decimal mark",
                         &doubt);
          is_settled |= is_sure;
          self->may_group = has_groups;
        }
    }
  if (doubt == NULL || is_settled
      || (self->decimal == ',' ? has_comma || rows->delimiter == ';' : !has_comma))
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&doubt));
  return FALSE;
}

/* A row whose label starts with the sign looks like a comment, and so does a row that is commented out. */
static gboolean
check_comment (const Body *self, GError **error)
{
  static GRegex *label, *prose;
  const VastRows *rows = self->rows;
  VastCell first = rows->cells[0];

  if (!rows->guesses_comments || rows->n_cells != self->table->n_cells)
    return TRUE;

  /* Above the data, a comment with no number is likely to be the header. */
  gboolean has_values =
      vast_rows_count (rows, vast_cell_is_number) > 0 || g_ascii_isdigit (first.text[1]);
  gboolean is_labelled = (self->n_rows > 0 || self->table->start.line > 1)
                         && vast_cell_matches (first, &label, "#[^#\\s]+");

  if (self->reads_first_column
          ? !has_values || vast_cell_matches (first, &prose, "#|#+\\s.*|.*[a-z]{2}.*")
          : !has_values && !is_labelled)
    return TRUE;
  return vast_fail (error, VAST_ERROR_FORMAT,
                    VAST_LINE ": it is ambiguous whether this is a comment or data; "
                              "set comments to '#' or to none",
                    rows->line);
}

/* Two stray quotes, such as ditto marks, would join the rows from one to the other. */
static gboolean
check_quotes (const Body *self, GError **error)
{
  const VastRows *rows = self->rows;
  gint64 n_lines = rows->next.line - rows->line, n_delimiters = 0;

  for (gsize i = 0; n_lines > 1 && i < rows->whole.length; i++)
    n_delimiters += rows->whole.text[i] == rows->delimiter;
  return n_delimiters == 0 || n_delimiters != n_lines * (rows->n_cells - 1)
         || vast_fail (error, VAST_ERROR_FORMAT,
                       VAST_LINE ": a quote joins lines that each look like a row; remove it",
                       rows->line);
}

static gboolean
is_empty_before (const VastRows *rows, guint column)
{
  while (column > 0 && rows->cells[column - 1].length == 0)
    column--;
  return column == 0;
}

static gboolean
check_row (const Body *self, GError **error)
{
  const VastTable *table = self->table;
  const VastRows *rows = self->rows;

  if (self->empty_line > 0)
    return vast_fail (error, VAST_ERROR_FORMAT,
                      VAST_LINE ": it is ambiguous whether this row of empty cells is a gap or "
                                "missing values; set empty rows to skip or keep",
                      self->empty_line);
  if (rows->n_cells != table->n_cells && rows->n_filled != table->n_filled)
    return vast_fail (error, VAST_ERROR_FORMAT,
                      VAST_LINE " has %u column%s, but " VAST_LINE " has %u", rows->line,
                      rows->n_cells, rows->n_cells == 1 ? "" : "s", table->usual_line,
                      table->n_cells);
  if (table->needs_width
      && (rows->n_filled > table->width || !is_empty_before (rows, table->margin)))
    return vast_fail (error, VAST_ERROR_FORMAT,
                      VAST_LINE " fills a column that starts out empty; choose the columns",
                      rows->line);
  return check_quotes (self, error);
}

static const gchar *
describe_stranger (const Body *self, VastCell cell)
{
  if (vast_cell_is_number (cell))
    return "is a number only with another decimal mark or with its thousands grouped; give the "
           "decimal mark";
  return self->n_rows > 0 ? "is not a number"
                          : "is not a number; choose other columns, or set header to the number of "
                            "rows above the data";
}

static gboolean
read_row (Body *self, GError **error)
{
  GArray *columns = self->table->columns;
  gsize item_size = vast_dtype_get_size (self->dtype), size = self->size + columns->len * item_size;
  VastNumber number;

  if (size > self->capacity)
    {
      guint8 *grown = g_try_realloc (self->elements, self->capacity = size + size / 4);

      if (grown == NULL)
        return vast_fail (error, VAST_ERROR_NO_MEMORY, "there is no memory for " VAST_LINE,
                          self->rows->line);
      self->elements = grown;
    }
  for (guint i = 0; i < columns->len; i++, self->size += item_size)
    {
      guint column = g_array_index (columns, guint, i);
      VastCell cell = vast_rows_get (self->rows, column);
      const gchar *reason =
          vast_cell_parse (cell, self->decimal, &number)
                  && (!number.has_groups || number.has_mark || self->may_group)
              ? vast_number_store (&number, self->dtype, self->elements + self->size)
              : describe_stranger (self, cell);

      if (reason != NULL)
        return refuse_cell (self, column, reason, error);
    }
  self->n_rows++;
  return TRUE;
}

static gboolean
read_rows (Body *self, GError **error)
{
  VastRows *rows = self->rows;
  VastEmptyRows empty_rows = self->table->empty_rows;

  vast_rows_rewind (rows, self->table->start);
  rows->keeps_text = FALSE;
  while (vast_rows_next (rows))
    {
      gboolean is_whole = rows->n_cells == self->table->n_cells;

      if (rows->n_filled > 0 || (is_whole && empty_rows == VAST_EMPTY_ROWS_KEEP))
        {
          if (rows->is_comment ? !check_comment (self, error)
                               : !check_row (self, error) || !read_row (self, error))
            return FALSE;
        }
      else if (is_whole && rows->n_cells > 1 && self->is_all_numbers && self->empty_line == 0
               && empty_rows == VAST_EMPTY_ROWS_AUTO)
        self->empty_line = rows->line;
    }
  return rows->error == NULL
         && (self->n_rows > 0
             || vast_fail (error, VAST_ERROR_FORMAT, "it has no row of numbers below its header"));
}

/* The buffer shrinks as the array fills, from the end, so that the two never take twice the memory. */
static VastArray *
move_to_array (Body *self, VastDevice *device, GError **error)
{
  g_autoptr (VastArray) array = vast_array_new (
      device, self->dtype, (gint64[]){ self->n_rows, self->table->columns->len }, 2, error);
  g_autoptr (GBytes) view = array != NULL ? vast_array_map (array, VAST_MAP_WRITE, error) : NULL;

  while (view != NULL && self->size > 0)
    {
      gsize count = MIN (self->size, MOVED_BYTES);

      self->size -= count;
      memcpy ((guint8 *) g_bytes_get_data (view, NULL) + self->size, self->elements + self->size,
              count);
      self->elements = g_realloc (self->elements, self->size);
    }
  return view != NULL ? g_steal_pointer (&array) : NULL;
}

VastArray *
vast_table_read (VastTable *self, VastDevice *device, VastDType dtype, GError **error)
{
  Body body = { self,
                &self->rows,
                dtype,
                .is_all_numbers = TRUE,
                .decimal = (gchar) (self->decimal != '\0' ? self->decimal : '.'),
                .may_group = self->decimal != '\0' };

  for (guint i = 0; i < self->columns->len; i++)
    body.reads_first_column |= g_array_index (self->columns, guint, i) == 0;
  for (guint i = 0; i < self->n_cells; i++)
    body.is_all_numbers &= self->votes[i] > 0;

  VastArray *array = find_decimal (&body, error) && read_rows (&body, error)
                         ? move_to_array (&body, device, error)
                         : NULL;

  g_free (body.elements);
  return array;
}
