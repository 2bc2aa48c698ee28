/* Tables of numbers as text; docs/files.md states the rules.
 *
 * The reader first studies a sample, the start of the text, to find the delimiter and the header. It then
 * reads the data in one pass, and holds only a few rows of text at a time. From the first row of data
 * on, a row is either read or refused, unless it is blank or a comment that cannot be data. */

#pragma once

#include "vast/core/error-private.h"
#include "vast/core/scalar-private.h"
#include "vast/formats/tables/table.h"

#define VAST_LINE "line %" G_GINT64_FORMAT

/* Rows */

/* Points into the text, until the next row is read. It has no quotes or blanks around it. */
typedef struct
{
  const gchar *text;
  gsize length;
} VastCell;

typedef struct
{
  gsize offset;
  gint64 line;
} VastTextPosition;

typedef struct
{
  GInputStream *stream;
  gchar delimiter;    /* a space stands for any run of blanks */
  gchar comment_sign; /* or 0 */
  gboolean guesses_comments;
  gboolean keeps_text; /* so that it can rewind */
  GError *error;       /* ends the rows */

  gchar *text; /* ends in 0 */
  gsize length;
  gboolean has_ended;
  VastTextPosition next;
  guint n_sampled;

  /* The current row. */
  VastCell whole;
  gint64 line;
  gboolean is_comment;
  VastCell *cells;
  guint capacity;
  guint n_cells;
  guint n_filled; /* up to the last cell that is not empty */
} VastRows;

void vast_rows_clear (VastRows *self);
void vast_rows_rewind (VastRows *self, VastTextPosition position);
gboolean vast_rows_skip_line (VastRows *self);

/* These give comments and empty rows too. */
gboolean vast_rows_next (VastRows *self);
gboolean vast_rows_next_in_sample (VastRows *self);

/* This one passes over them. */
gboolean vast_rows_next_filled (VastRows *self);

guint vast_rows_count (const VastRows *self, gboolean (*test) (VastCell cell));

static inline VastCell
vast_rows_get (const VastRows *self, guint column)
{
  return column < self->n_cells ? self->cells[column] : (VastCell){ "", 0 };
}

/* Cells */

/* The exact digits of any double fit. */
#define VAST_MAX_NUMBER_LENGTH 1100

typedef struct
{
  gchar text[VAST_MAX_NUMBER_LENGTH + 1]; /* as C writes the number */
  gsize n_digits;
  guint64 digits;      /* valid if there are at most 19 */
  gint64 exponent;     /* of ten, by which the digits are multiplied */
  gboolean has_mark;   /* the decimal one */
  gboolean has_groups; /* of thousands, parted by the other of point and comma */
} VastNumber;

/* An empty cell is NaN. */
gboolean vast_cell_parse (VastCell self, gchar decimal, VastNumber *number);

/* Gives NULL, or the reason why the dtype cannot hold the number. */
const gchar *vast_number_store (const VastNumber *self, VastDType dtype, gpointer element);

/* With either decimal mark. An empty cell is neither. */
gboolean vast_cell_is_number (VastCell self);
gboolean vast_cell_is_text (VastCell self);

/* Whether all of the cell matches a regular expression, which is compiled once into @cache. */
gboolean vast_cell_matches (VastCell self, GRegex **cache, const gchar *pattern);

/* U+FFFD in @name, which stands for a byte of another encoding, matches any character beyond ASCII. */
gboolean vast_table_name_matches (const gchar *name, const gchar *wanted);

/* Tables */

typedef struct
{
  VastRows rows;

  /* The options. What the caller leaves open is found from the text. */
  gchar decimal;       /* or 0 */
  gint n_header_rows;  /* or -1 */
  const gchar *wanted; /* a name that the header has, or NULL */
  VastEmptyRows empty_rows;

  /* What the sample shows. */
  VastTextPosition start; /* of the data, once the header is found */
  GStrv names;            /* or NULL */
  gboolean has_lone_name; /* the row above the data is one cell */
  guint n_cells;          /* in most rows that have a number */
  gint64 usual_line;      /* one of those rows */
  guint first_filled;     /* those rows are empty before this column */
  guint n_filled;         /* and from this column on */
  gint *votes;            /* for each of n_cells columns, its numbers less its texts */

  GArray *columns;      /* the positions of those to read */
  guint width;          /* up to the last column that has a name, or a value in the sample */
  guint margin;         /* the first columns, which have neither */
  gboolean needs_width; /* the choice is of all columns, or counts from the end */
} VastTable;

gboolean vast_table_check_delimiter (const gchar *delimiter, GError **error);
void vast_table_find_delimiter (VastTable *self);
gboolean vast_table_check_unambiguous (VastTable *self, GError **error);
gboolean vast_table_find_header (VastTable *self, GError **error);
VastArray *vast_table_read (VastTable *self, VastDevice *device, VastDType dtype, GError **error);
