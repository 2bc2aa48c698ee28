#include "vast/formats/tables/table-private.h"

#define QUOTED_BYTES 40

VastRows
vast_rows_start (const gchar *text, gint64 line, gchar delimiter)
{
  return (VastRows){ text, line, delimiter,
                     .cells = g_array_new (FALSE, FALSE, sizeof (VastCell)) };
}

void
vast_rows_clear (VastRows *self)
{
  g_clear_pointer (&self->cells, g_array_unref);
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

/* A comment may follow the cells, with a blank on each side of its sign. */
static gboolean
ends_row (const VastRows *self, const gchar *c)
{
  return *c == '\0' || *c == '\n'
         || (*c == '#' && c > self->start && is_blank (self, c[-1]) && is_blank (self, c[1]));
}

static gboolean
ends_cell (const VastRows *self, const gchar *c)
{
  return *c == self->delimiter || (self->delimiter == ' ' && *c == '\t') || ends_row (self, c);
}

/* NULL if the quote at @opening does not enclose a whole cell, and so is plain text. */
static const gchar *
find_closing_quote (const VastRows *self, const gchar *opening)
{
  const gchar *closing = *opening == '"' && !self->is_comment ? strchr (opening + 1, '"') : NULL;

  while (closing != NULL && closing[1] == '"')
    closing = strchr (closing + 2, '"');
  if (closing == NULL || ends_cell (self, closing + 1)
      || ends_cell (self, skip_blanks (self, closing + 1)))
    return closing;
  return NULL;
}

/* Gives the end of the cell. */
static const gchar *
add_cell (VastRows *self, const gchar *start)
{
  const gchar *closing = find_closing_quote (self, start),
              *end = closing != NULL ? closing + 1 : start;

  while (!ends_cell (self, end))
    end++;

  const gchar *first = closing != NULL ? skip_blanks (self, start + 1) : start,
              *last = closing != NULL ? closing : end;

  for (const gchar *c = start; closing != NULL && c < closing; c++)
    self->next_line += *c == '\n';
  while (last > first && is_blank (self, last[-1]))
    last--;
  g_array_append_vals (self->cells, &(VastCell){ first, last - first }, 1);
  self->n_filled = last > first ? self->cells->len : self->n_filled;
  return end;
}

/* A spreadsheet's errors, such as #N/A, #WERT! and #####, are cells, and so is a colour. */
static gboolean
starts_comment (const VastRows *self, const gchar *c)
{
  gsize n_capitals = strspn (c, "#/0ABCDEFGHIJKLMNOPQRSTUVWXYZ");

  if (*c != '#' || g_str_has_prefix (c, "#N/A")
      || (n_capitals > 3 && (c[n_capitals] == '!' || c[n_capitals] == '?')))
    return FALSE;

  gsize length = strspn (c + 1, "0123456789abcdefABCDEF") == 6 ? 7 : n_capitals;

  return length < 3 || self->delimiter == ' ' || c[length] != self->delimiter
         || !g_ascii_isdigit (c[strcspn (c + length, "0123456789\n") + length]);
}

static void
read_row (VastRows *self)
{
  const gchar *c = skip_blanks (self, self->start = self->next);

  self->line = self->next_line++;
  self->is_comment = starts_comment (self, c);
  self->n_filled = 0;
  g_array_set_size (self->cells, 0);
  for (c += self->is_comment ? strspn (c, "#") : 0;; c++)
    {
      c = add_cell (self, skip_blanks (self, c));
      if (ends_row (self, self->delimiter == ' ' ? skip_blanks (self, c) : c))
        break;
    }
  /* Programs quote a lone empty cell, to tell it from a blank line. */
  if (self->cells->len == 1 && g_str_has_prefix (self->start, "\"\"\n"))
    self->n_filled = 1;
  c += strcspn (c, "\n");
  self->next = c + (*c == '\n');
}

gboolean
vast_rows_next_or_comment (VastRows *self)
{
  for (self->n_filled = 0; self->n_filled == 0 && *self->next != '\0';)
    read_row (self);
  return self->n_filled > 0;
}

gboolean
vast_rows_next (VastRows *self)
{
  while (vast_rows_next_or_comment (self))
    if (!self->is_comment)
      return TRUE;
  return FALSE;
}

VastCell
vast_rows_get (const VastRows *self, guint column)
{
  return column < self->cells->len ? g_array_index (self->cells, VastCell, column)
                                   : (VastCell){ "", 0 };
}

gchar *
vast_cell_to_utf8 (VastCell self)
{
  gssize length = (gssize) self.length;
  gchar *text = g_utf8_validate (self.text, length, NULL)
                    ? NULL
                    : g_convert (self.text, length, "UTF-8", "WINDOWS-1252", NULL, NULL, NULL);

  return text != NULL ? text : g_utf8_make_valid (self.text, length);
}

gchar *
vast_cell_quote (VastCell self)
{
  g_autofree gchar *valid = g_utf8_make_valid (self.text, (gssize) MIN (self.length, QUOTED_BYTES));

  for (gchar *c = valid; *c != '\0'; c++)
    *c = (gchar) (g_ascii_iscntrl (*c) ? ' ' : *c);
  return g_strdup_printf ("'%s%s'", valid, self.length > QUOTED_BYTES ? "..." : "");
}

guint
vast_rows_count (const VastRows *self, gboolean (*test) (VastCell cell))
{
  guint count = 0;

  for (guint i = 0; i < self->n_filled; i++)
    count += test (vast_rows_get (self, i));
  return count;
}
