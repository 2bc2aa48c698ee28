/* Tables of numbers as text; docs/files.md says what is read. */

#pragma once

#include "vast/core/error-private.h"
#include "vast/core/scalar-private.h"
#include "vast/types.h"

/* It points into the text, and has no quotes or blanks around it. */
typedef struct
{
  const gchar *text;
  gsize length;
} VastCell;

/* A walk through rows. The lines of the text end in \n. */
typedef struct
{
  const gchar *next;
  gint64 next_line;
  gchar delimiter; /* a space stands for any run of blanks */

  /* The current row. */
  const gchar *start;
  gint64 line;
  gboolean is_comment;
  GArray *cells;
  guint n_filled; /* up to the last cell that is not empty */
} VastRows;

VastRows vast_rows_start (const gchar *text, gint64 line, gchar delimiter);
void vast_rows_clear (VastRows *self);

/* Both pass over rows that have only empty cells. The first passes over comments too. */
gboolean vast_rows_next (VastRows *self);
gboolean vast_rows_next_or_comment (VastRows *self);

/* Beyond the end of the row it is empty. */
VastCell vast_rows_get (const VastRows *self, guint column);

guint vast_rows_count (const VastRows *self, gboolean (*test) (VastCell cell));

/* What is not UTF-8 is taken for Windows-1252, in which spreadsheets save. */
gchar *vast_cell_to_utf8 (VastCell self);

/* The start of a cell, as a message can quote it. */
gchar *vast_cell_quote (VastCell self);

typedef enum
{
  VAST_NOT_A_NUMBER = 0,
  VAST_WITH_POINT = 1 << 0, /* it is a number if the decimal mark is a point */
  VAST_WITH_COMMA = 1 << 1,
  VAST_WITH_EITHER = VAST_WITH_POINT | VAST_WITH_COMMA,
} VastNotation;

/* Beside the decimal mark, the other one is taken to group thousands. Alone, it is only if @decimal is given. */
VastNotation vast_cell_classify (VastCell self, gchar decimal);

/* An empty cell is neither. */
gboolean vast_cell_is_number (VastCell self);
gboolean vast_cell_is_text (VastCell self);

/* Whether its only mark might also group thousands, as in 1,234. */
gboolean vast_cell_may_be_grouped (VastCell self);

/* Gives NULL, or why the number cannot be read. An empty cell is NaN. */
const gchar *vast_cell_read (VastCell self, gchar decimal, VastDType dtype, gpointer element);

/* How a text is laid out. What the caller leaves 0 is found from the text. */
typedef struct
{
  gchar delimiter;
  const gchar *wanted; /* a name that the header has */

  const gchar *body; /* at first the whole text, and then its first row of data */
  gint64 line;
  GStrv names; /* or NULL */
} VastTableShape;

#define VAST_SAMPLE_ROWS 1000

/* Given the delimiter. It also tells whether the row before the data is one cell of text. */
gboolean vast_table_find_body (VastTableShape *self, gboolean *has_lone_name, GError **error);

gboolean vast_table_shape_find (VastTableShape *self, gchar decimal, GError **error);

/* The rows of data of a text whose shape is known. */
typedef struct
{
  VastTableShape shape;
  gchar decimal;   /* or 0 if it is to be found */
  GArray *columns; /* the positions of those to read */

  /* What measuring finds. */
  gint64 n_rows;
  guint width;
  guint n_margin; /* the first columns, if they are empty in the header and in each row */
} VastTable;

gboolean vast_table_measure (VastTable *self, GError **error);
VastArray *vast_table_read (const VastTable *self, VastDevice *device, VastDType dtype,
                            GError **error);
void vast_table_clear (VastTable *self);

gboolean vast_table_check_delimiter (const gchar *delimiter, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (VastTable, vast_table_clear)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (VastRows, vast_rows_clear)
