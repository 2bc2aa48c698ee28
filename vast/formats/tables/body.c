/* Reads the rows of data in three passes: for their size, for their decimal mark, and for their values. */

#include "vast/array/array-private.h"
#include "vast/formats/tables/table-private.h"

#define LINE "line %" G_GINT64_FORMAT

typedef struct
{
  VastCell cell;
  gint64 line; /* 0 if there is no such cell */
  guint column;
} Place;

static VastRows
start_rows (const VastTable *self)
{
  return vast_rows_start (self->shape.body, self->shape.line, self->shape.delimiter);
}

void
vast_table_clear (VastTable *self)
{
  g_strfreev (self->shape.names);
  g_array_unref (self->columns);
}

gboolean
vast_table_check_delimiter (const gchar *delimiter, GError **error)
{
  if (strlen (delimiter) == 1 && strchr ("\t ,;|:&~^!@$*/=", *delimiter) != NULL)
    return TRUE;
  return vast_fail (error, VAST_ERROR_VALUE,
                    "a delimiter is one blank or punctuation mark that no number has, not '%s'",
                    delimiter);
}

/* Empty cells at the end of every row are no column, unless the header names it. */
gboolean
vast_table_measure (VastTable *self, GError **error)
{
  g_auto (VastRows) rows = start_rows (self);
  gint64 widest_line = 0, narrowest_line = 0;
  guint narrowest = G_MAXUINT;

  for (self->n_margin = 0;
       self->shape.names != NULL && g_strcmp0 (self->shape.names[self->n_margin], "") == 0;)
    self->n_margin++;
  for (; vast_rows_next (&rows); self->n_rows++)
    {
      for (guint i = 0; i < self->n_margin; i++)
        self->n_margin = vast_rows_get (&rows, i).length > 0 ? i : self->n_margin;
      widest_line = rows.n_filled > self->width ? rows.line : widest_line;
      self->width = MAX (self->width, rows.n_filled);
      narrowest_line = rows.cells->len < narrowest ? rows.line : narrowest_line;
      narrowest = MIN (narrowest, rows.cells->len);
    }
  if (self->n_rows == 0)
    return vast_fail (error, VAST_ERROR_FORMAT, "it has no row of numbers");
  if (narrowest < self->width)
    return vast_fail (error, VAST_ERROR_FORMAT, LINE " has %u column%s, but " LINE " has %u",
                      narrowest_line, narrowest, narrowest == 1 ? "" : "s", widest_line,
                      self->width);
  if (self->shape.names != NULL)
    self->width = MAX (self->width, g_strv_length (self->shape.names));
  return TRUE;
}

static gboolean
refuse (const VastTable *self, Place place, const gchar *reason, GError **error)
{
  g_autofree gchar *quoted = vast_cell_quote (place.cell);
  gboolean is_named = self->shape.names != NULL && place.column < g_strv_length (self->shape.names);
  g_autofree gchar *name =
      is_named ? g_strdup_printf (" (%s)", self->shape.names[place.column]) : g_strdup ("");

  return vast_fail (error, VAST_ERROR_FORMAT, LINE ", column %u%s: %s %s", place.line,
                    place.column + 1, name, quoted, reason);
}

static Place
get_place (const VastTable *self, const VastRows *rows, guint index)
{
  guint column = g_array_index (self->columns, guint, index);

  return (Place){ vast_rows_get (rows, column), rows->line, column };
}

/* What the cells that need one of the two decimal marks show. */
typedef struct
{
  Place first;
  Place sure;          /* one whose mark cannot be grouping thousands */
  gboolean has_groups; /* one has the other mark too */
} Evidence;

static void
note_cell (Evidence *self, Place place, gboolean is_chosen)
{
  self->first = self->first.line == 0 && is_chosen ? place : self->first;
  self->sure = self->sure.line == 0 && !vast_cell_may_be_grouped (place.cell) ? place : self->sure;
  self->has_groups |= memchr (place.cell.text, '.', place.cell.length)
                      && memchr (place.cell.text, ',', place.cell.length);
}

static const gchar *
describe_stranger (const VastTable *self, Place place)
{
  if (self->decimal == '\0' && vast_cell_is_number (place.cell))
    return "is a number only with its thousands grouped; give the decimal mark";
  return place.line == self->shape.line
             ? "is not a number; choose other columns, or skip a line that is no data"
             : "is not a number";
}

/* A decimal comma in a column that is not chosen still casts doubt on 1.234. */
static gboolean
gather_evidence (const VastTable *self, Evidence *point, Evidence *comma, GError **error)
{
  g_auto (VastRows) rows = start_rows (self);

  while (vast_rows_next (&rows))
    {
      for (guint i = 0; i < self->columns->len; i++)
        {
          Place place = get_place (self, &rows, i);
          VastNotation notation = vast_cell_classify (place.cell, self->decimal);

          if (notation == VAST_NOT_A_NUMBER)
            return refuse (self, place, describe_stranger (self, place), error);
          if (notation != VAST_WITH_EITHER)
            note_cell (notation == VAST_WITH_POINT ? point : comma, place, TRUE);
        }
      for (guint i = 0; point->sure.line + comma->sure.line == 0 && i < rows.n_filled; i++)
        if (vast_cell_classify (vast_rows_get (&rows, i), '\0') == VAST_WITH_COMMA)
          note_cell (comma, (Place){ vast_rows_get (&rows, i), rows.line, i }, FALSE);
    }
  return TRUE;
}

/* Semicolons are what goes with decimal commas, so between those 1,234 has no thousands. */
static gboolean
find_decimal (const VastTable *self, gchar *decimal, GError **error)
{
  Evidence point = { 0 }, comma = { 0 };

  if (!gather_evidence (self, &point, &comma, error))
    return FALSE;
  if (point.sure.line == 0 && point.first.line > 0 && comma.first.line == 0)
    comma.first = comma.sure;

  gboolean is_point = comma.first.line == 0 || (point.has_groups && comma.sure.line == 0);
  g_autofree gchar *mixed = g_strdup_printf (
      "has a comma, but " LINE " has a point; give the decimal mark", point.first.line);

  *decimal = (gchar) (self->decimal != '\0' ? self->decimal : is_point ? '.' : ',');
  if (is_point || self->decimal != '\0' || (comma.has_groups && point.sure.line == 0))
    return TRUE;
  if (point.first.line > 0)
    return refuse (self, comma.first, mixed, error);
  return comma.sure.line > 0 || self->shape.delimiter == ';'
         || refuse (self, comma.first,
                    "is ambiguous, as its comma may group thousands; give the decimal mark", error);
}

VastArray *
vast_table_read (const VastTable *self, VastDevice *device, VastDType dtype, GError **error)
{
  g_auto (VastRows) rows = start_rows (self);
  gchar decimal = '.';

  if (!find_decimal (self, &decimal, error))
    return NULL;

  g_autoptr (VastArray) array =
      vast_array_new (device, dtype, (gint64[]){ self->n_rows, self->columns->len }, 2, error);
  g_autoptr (GBytes) view = array != NULL ? vast_array_map (array, VAST_MAP_WRITE, error) : NULL;

  if (view == NULL)
    return NULL;
  for (guint8 *element = (guint8 *) g_bytes_get_data (view, NULL); vast_rows_next (&rows);)
    for (guint i = 0; i < self->columns->len; i++, element += vast_dtype_get_size (dtype))
      {
        Place place = get_place (self, &rows, i);
        const gchar *reason = vast_cell_read (place.cell, decimal, dtype, element);

        if (reason != NULL && !refuse (self, place, reason, error))
          return NULL;
      }
  return g_steal_pointer (&array);
}
