/* Parts a stream of text into rows of cells. */

#include "vast/device/waiting-private.h"
#include "vast/formats/tables/table-private.h"

#define MAX_COLUMNS (1 << 20)
#define MAX_ROW_BYTES (32 << 20)
#define READ_BYTES (256 << 10)
#define LONGEST_LINE_END "\r\r\n"

/* A sample of very long rows ends early. */
#define SAMPLE_ROWS 1000
#define SAMPLE_BYTES (1 << 20)
#define FEWEST_SAMPLE_ROWS 8

void
vast_rows_clear (VastRows *self)
{
  g_clear_object (&self->stream);
  g_clear_error (&self->error);
  g_free (self->text);
  g_free (self->cells);
}

void
vast_rows_rewind (VastRows *self, VastTextPosition position)
{
  self->next = position;
  self->n_sampled = 0;
}

/* It at least doubles an unfinished row, so that parting a long row again and again takes linear time. */
static gboolean
read_more (VastRows *self)
{
  gsize unread = self->length - self->next.offset, count = MAX (unread, READ_BYTES);

  if (!self->keeps_text && self->text != NULL)
    {
      memmove (self->text, self->text + self->next.offset, self->length = unread);
      self->next.offset = 0;
    }

  gchar *text = g_try_realloc (self->text, self->length + count + 1);
  gsize n_read = 0;

  if (text == NULL)
    return vast_fail (&self->error, VAST_ERROR_NO_MEMORY, "there is no memory for its text");
  self->text = text;
  if (!vast_wait_goes_on (&self->error)
      || !g_input_stream_read_all (self->stream, text + self->length, count, &n_read, NULL,
                                   &self->error))
    return FALSE;
  self->length += n_read;
  self->has_ended = n_read < count;
  /* DOS ends a file with this character. */
  self->length -=
      self->has_ended && self->length > self->next.offset && text[self->length - 1] == '\x1a';
  text[self->length] = '\0';
  return TRUE;
}

static gboolean
ends_line (gchar c)
{
  return c == '\n' || c == '\r' || c == '\0';
}

static gboolean
is_blank (const VastRows *self, gchar c)
{
  return c == ' ' || (c == '\t' && self->delimiter != '\t');
}

static const gchar *
skip_blanks (const VastRows *self, const gchar *c)
{
  while (is_blank (self, *c))
    c++;
  return c;
}

static gboolean
ends_cell (const VastRows *self, gchar c)
{
  return c == self->delimiter || ends_line (c) || (c == '\t' && self->delimiter == ' ');
}

static VastCell
trim (const VastRows *self, const gchar *first, const gchar *end)
{
  while (end > first && is_blank (self, end[-1]))
    end--;
  return (VastCell){ first, end - first };
}

/* Unless the caller names the sign, it starts a comment only between blanks and after a number. */
static gboolean
starts_late_comment (const VastRows *self, const gchar *cell, const gchar *sign)
{
  if (self->is_comment || !self->guesses_comments)
    return !self->is_comment;
  if (sign == self->whole.text || !is_blank (self, sign[-1]) || !is_blank (self, sign[1]))
    return FALSE;
  return sign > cell ? vast_cell_is_number (trim (self, cell, sign))
                     : self->n_cells > 0 && self->delimiter == ' '
                           && vast_cell_is_number (self->cells[self->n_cells - 1]);
}

/* Gives NULL if the quote at @opening does not enclose a whole cell, and so is plain text. */
static const gchar *
find_closing_quote (VastRows *self, const gchar *opening, gboolean *needs_more)
{
  const gchar *stops = self->is_comment ? "\"\r\n" : "\"";
  const gchar *c = opening + 1 + strcspn (opening + 1, stops);

  while (c[0] == '"' && c[1] == '"')
    c += 2 + strcspn (c + 2, stops);

  const gchar *after = *c == '"' ? skip_blanks (self, c + 1) : c;

  *needs_more |= after == self->text + self->length;
  return *c == '"' && (ends_cell (self, c[1]) || ends_cell (self, *after)) ? c : NULL;
}

/* Gives the end of the cell: a delimiter, a comment's sign or the end of the line. */
static const gchar *
add_cell (VastRows *self, const gchar *start, gint64 *n_lines, gboolean *needs_more)
{
  const gchar *closing = *start == '"' ? find_closing_quote (self, start, needs_more) : NULL;
  const gchar *end = closing != NULL ? closing : start;

  /* Most characters of a number lie between the minus sign and the colon, where none ends a cell. */
  while ((*end >= '-' && *end < ':' && *end != '/')
         || !(ends_cell (self, *end)
              || (*end == self->comment_sign && starts_late_comment (self, start, end))))
    end++;
  for (const gchar *c = start; closing != NULL && c < closing; c++)
    *n_lines += *c == '\n' || (*c == '\r' && !ends_line (c[1]));
  if (self->n_cells == self->capacity)
    self->cells = g_renew (VastCell, self->cells, self->capacity = 2 * self->capacity + 16);

  VastCell cell = closing != NULL ? trim (self, skip_blanks (self, start + 1), closing)
                                  : trim (self, start, end);

  self->cells[self->n_cells++] = cell;
  /* Programs quote a lone empty cell, to tell it from a blank line. */
  if (cell.length > 0 || (start == self->whole.text && closing != NULL && ends_line (*end)))
    self->n_filled = self->n_cells;
  return end;
}

/* A spreadsheet's errors, such as #N/A and #DIV/0!, are values, and so is a colour. */
static gboolean
starts_comment (const VastRows *self, const gchar *c)
{
  static GRegex *value;
  const gchar *end = c;

  if (*c != self->comment_sign || *c == '\0')
    return FALSE;
  while (!ends_cell (self, *end))
    end++;

  gboolean is_colour = end - c == 7 && strspn (c + 1, "0123456789abcdefABCDEF") == 6
                       && !ends_line (*end) && self->delimiter != ' ';

  return !self->guesses_comments
         || !(is_colour || vast_cell_matches (trim (self, c, end), &value, "#N/A|#[/0A-Z]+[!?]"));
}

/* Gives the number of lines in the row, or 0 if the row may go on in text that is still to be read. */
static gint64
part_row (VastRows *self, gboolean is_skipped)
{
  const gchar *c = skip_blanks (self, self->whole.text = self->text + self->next.offset);
  gboolean needs_more = FALSE;
  gint64 n_lines = 1;

  self->is_comment = starts_comment (self, c);
  self->n_cells = self->n_filled = 0;
  while (!is_skipped && self->n_cells <= MAX_COLUMNS)
    {
      c = add_cell (self, c, &n_lines, &needs_more);
      if (ends_line (*c) || !ends_cell (self, *c))
        break;
      c = skip_blanks (self, c + 1);
      if (self->delimiter == ' '
          && (ends_line (*c) || (*c == self->comment_sign && starts_late_comment (self, c, c))))
        break;
    }
  c += ends_line (*c) ? 0 : strcspn (c, "\r\n");
  self->whole.length = c - self->whole.text;
  needs_more |= c + strlen (LONGEST_LINE_END) > self->text + self->length;
  return needs_more && !self->has_ended ? 0 : n_lines;
}

static gboolean
read_row (VastRows *self, gboolean is_skipped)
{
  gint64 n_lines = 0;

  self->line = self->next.line;
  while (self->error == NULL && (self->text == NULL || (n_lines = part_row (self, is_skipped)) == 0)
         && self->n_cells <= MAX_COLUMNS
         && self->length - self->next.offset <= MAX_ROW_BYTES + strlen (LONGEST_LINE_END))
    read_more (self);
  if (self->error != NULL || (self->has_ended && self->next.offset == self->length))
    return FALSE;
  if (self->n_cells > MAX_COLUMNS)
    return vast_fail (&self->error, VAST_ERROR_FORMAT, VAST_LINE " has more than %d columns",
                      self->line, MAX_COLUMNS);
  if (n_lines == 0 || self->whole.length > MAX_ROW_BYTES)
    return vast_fail (&self->error, VAST_ERROR_FORMAT,
                      VAST_LINE " is longer than %d MiB, or has a quote that is not closed",
                      self->line, MAX_ROW_BYTES >> 20);

  const gchar *end = self->whole.text + self->whole.length;

  if (*end == '\0' && end < self->text + self->length)
    return vast_fail (&self->error, VAST_ERROR_FORMAT,
                      "it is not text: " VAST_LINE " has a byte that is 0", self->line);
  end += *end != '\r'                               ? *end == '\n'
         : end[1] == '\n'                           ? 2
         : g_str_has_prefix (end, LONGEST_LINE_END) ? 3
                                                    : 1;
  self->next = (VastTextPosition){ end - self->text, self->line + n_lines };
  return TRUE;
}

gboolean
vast_rows_skip_line (VastRows *self)
{
  return read_row (self, TRUE);
}

gboolean
vast_rows_next (VastRows *self)
{
  return read_row (self, FALSE);
}

gboolean
vast_rows_next_in_sample (VastRows *self)
{
  if (self->n_sampled >= (self->next.offset < SAMPLE_BYTES ? SAMPLE_ROWS : FEWEST_SAMPLE_ROWS)
      || !vast_rows_next (self))
    return FALSE;
  self->n_sampled += !self->is_comment && self->n_filled > 0;
  return TRUE;
}

gboolean
vast_rows_next_filled (VastRows *self)
{
  while (vast_rows_next_in_sample (self))
    if (!self->is_comment && self->n_filled > 0)
      return TRUE;
  return FALSE;
}

guint
vast_rows_count (const VastRows *self, gboolean (*test) (VastCell cell))
{
  guint count = 0;

  for (guint i = 0; i < self->n_filled; i++)
    count += test (self->cells[i]);
  return count;
}
