/* Finds where the data of a table starts. Only titles, one header and units may lie above the data. Any
 * other row is read as data, so that it is either kept or refused. */

#include "vast/formats/tables/table-private.h"

/* What people and instruments write in place of a number. */
#define MARKS "([[:punct:] ]|\xe2\x80[\x93\x94\xa6])*"
#define PLACEHOLDER                                                                              \
  "(?i)[-+.(<>~= ]*\\d.*|#.+|" MARKS "(missing|unknown|undefined|invalid|nil|void|absent|"       \
  "pending|tb[acd]|n[./][adr]|n[dr]|no.?data|not .*|b[dl][lq]|lo[dq]|err|over(flow)?|ovf|under|" \
  "fail(ed)?)?" MARKS

/* M and T alone are left out, since weather records have them for "missing" and "trace". */
#define SYMBOL                                                                                    \
  "(([pnumcdhkMG]|\xc2\xb5|\xce\xbc|\xb5)?(mol|rad|Hz|Pa|bar|eV|Wh|Bq|Gy|Sv|[Oo]hm|["             \
  "mgslLAVWJNKCF])|"                                                                              \
  "[nmu][MT]|[kMG]B|(\xc2?\xb0|[Dd]eg ?)[CFK]?|%|h|hrs?|min|sec|d|yr|t|ha|in|ft|mi|lbs?|psi|atm|" \
  "pp[mbt]|[rb]pm|mph|dBm?|px|USD|EUR|a\\.u\\.|(?i:(milli|centi|kilo)?(second|met(er|re)|gram|"   \
  "volt|amp|watt|lit(er|re))s?|(minute|hour|day|year|degree|count)s|kelvin|celsius|percent))"     \
  "(\\^?-?\\d|\xc2?[\xb2\xb3])?"
#define UNIT "(1/)?" SYMBOL "(([/*. ]|\xc2?\xb7)" SYMBOL ")*"

/* How well a row would do as the header. */
typedef enum
{
  RANK_NONE,
  RANK_COMMENT,
  RANK_PARTIAL, /* it leaves a column of numbers with no name of its own, as names of groups do */
  RANK_COMPLETE,
  RANK_WANTED, /* it has a name that the caller asks for */
} Rank;

/* The shape of the rows of data */

/* Boyer and Moore's vote, which finds a majority in one pass. */
static guint
find_usual_length (VastTable *self)
{
  guint length = 0, lead = 0;

  for (vast_rows_rewind (&self->rows, self->start); vast_rows_next_filled (&self->rows);)
    if (vast_rows_count (&self->rows, vast_cell_is_number) > 0)
      {
        lead += self->rows.n_cells == length ? 1 : -(lead > 0);
        length = lead == 0 ? self->rows.n_cells : length;
        lead = MAX (lead, 1);
      }
  return length;
}

static void
poll_columns (VastTable *self)
{
  VastRows *rows = &self->rows;

  self->first_filled = self->n_cells = find_usual_length (self);
  self->votes = g_new0 (gint, self->n_cells);
  for (vast_rows_rewind (rows, self->start); vast_rows_next_filled (rows);)
    if (rows->n_cells == self->n_cells && vast_rows_count (rows, vast_cell_is_number) > 0)
      {
        self->usual_line = self->usual_line == 0 ? rows->line : self->usual_line;
        self->n_filled = MAX (self->n_filled, rows->n_filled);
        for (guint i = 0; i < rows->n_filled; i++)
          if (rows->cells[i].length > 0)
            {
              self->first_filled = MIN (self->first_filled, i);
              self->votes[i] += vast_cell_is_number (rows->cells[i]) ? 1 : -1;
            }
      }
}

static gboolean
holds_numbers (const VastTable *self, guint column)
{
  return column >= self->first_filled && column < self->n_filled && self->votes[column] >= 0;
}

/* Counts the cells of the current row that pass a test, in the columns of numbers. */
static guint
count_among_numbers (const VastTable *self, gboolean (*test) (VastCell cell))
{
  guint count = 0;

  for (guint i = 0; i < self->rows.n_filled; i++)
    count += holds_numbers (self, i) && test (self->rows.cells[i]);
  return count;
}

/* Kinds of cells and rows */

static gboolean
is_unit (VastCell cell)
{
  static GRegex *unit;

  return vast_cell_matches (cell, &unit,
                            UNIT "|\\(" UNIT "\\)|\\[[-[:alpha:]]{1,5}\\]|\\[" UNIT "\\]");
}

static gboolean
is_name (VastCell cell)
{
  static GRegex *placeholder;

  return vast_cell_is_text (cell)
         && (!vast_cell_matches (cell, &placeholder, PLACEHOLDER) || is_unit (cell));
}

static gboolean
has_number (const VastTable *self)
{
  return vast_rows_count (&self->rows, vast_cell_is_number) > 0;
}

static gboolean
fits (const VastTable *self)
{
  const VastRows *rows = &self->rows;

  return rows->n_cells == self->n_cells
         || (rows->n_filled >= self->n_filled && rows->n_filled <= self->n_cells);
}

static gboolean
is_title (const VastTable *self)
{
  return !fits (self)
         && (!has_number (self) || (holds_numbers (self, 0) && is_name (self->rows.cells[0])));
}

/* No header is looked for below such a row. */
static gboolean
is_plain_data (const VastTable *self)
{
  return has_number (self)
         && (fits (self) ? count_among_numbers (self, vast_cell_is_text) == 0
                         : self->rows.n_filled > 1
                               && vast_rows_count (&self->rows, vast_cell_is_text) == 0);
}

/* Units, or a line of dashes that is drawn under the header. */
static gboolean
continues_header (const VastTable *self)
{
  static GRegex *rule;

  return (!has_number (self) && count_among_numbers (self, is_unit) > 0)
         || (!fits (self) && vast_cell_matches (self->rows.whole, &rule, "[-=_+ ]{3,}"));
}

static gboolean
is_integer (VastCell cell, gint64 *value)
{
  gchar *end = NULL;

  *value = cell.length > 0 && cell.length < 10 ? g_ascii_strtoll (cell.text, &end, 10) : 0;
  return end == cell.text + cell.length;
}

/* R and pandas give the column of row labels no name, and pandas numbers columns that have none. */

static gboolean
next_row_is_labelled (const VastTable *self)
{
  const gchar *next = self->rows.text + self->rows.next.offset;

  return *next == '"'
         || (self->rows.delimiter == ' '
             && (!holds_numbers (self, 0)
                 || ((*next == '0' || *next == '1') && next[1] == ' '
                     && holds_numbers (self, self->n_cells - 1))));
}

static gboolean
numbers_columns (const VastTable *self)
{
  const VastRows *rows = &self->rows;
  gint64 value;

  for (guint i = 1; i < rows->n_filled; i++)
    if (!is_integer (rows->cells[i], &value) || value != i - 1)
      return FALSE;
  return rows->n_filled > 1 && rows->cells[0].length == 0 && self->first_filled == 0
         && (rows->text[rows->next.offset] == '0' || !holds_numbers (self, 0));
}

/* The header */

/* Gives the current row as a name for each column, or NULL if it has too few cells or too many. */
static GStrv
list_names (const VastTable *self)
{
  const VastRows *rows = &self->rows;
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();
  guint count = !rows->is_comment && !fits (self) && rows->n_cells + 1 == self->n_cells
                && next_row_is_labelled (self);

  if (count > 0)
    g_strv_builder_add (names, "");
  for (guint i = 0; i < rows->n_filled && count <= self->n_cells; i++)
    {
      g_autofree gchar *valid =
          g_utf8_make_valid (rows->cells[i].text, (gssize) rows->cells[i].length);
      gchar *name = valid;

      while (rows->is_comment && i == 0 && (*name == rows->comment_sign || *name == ' '))
        name++;
      /* A comment may start as "# columns: x y". */
      if (rows->is_comment && count == 0 && rows->n_filled - i > self->n_filled
          && (*name == '\0' || g_str_has_suffix (name, ":")))
        continue;
      g_strv_builder_add (names, name);
      count++;
    }
  return count <= self->n_cells
                 && (count >= self->n_filled
                     || (rows->n_cells == self->n_cells && !rows->is_comment))
             ? g_strv_builder_end (names)
             : NULL;
}

static Rank
rank_names (const VastTable *self, GStrv names, Rank best)
{
  g_autoptr (GHashTable) distinct = g_hash_table_new (g_str_hash, g_str_equal);
  guint n_names = 0, n_needed = 0;

  for (guint i = 0; names[i] != NULL; i++)
    {
      if (self->wanted != NULL && vast_table_name_matches (names[i], self->wanted)
          && (best < RANK_PARTIAL || !has_number (self)))
        return RANK_WANTED;
      if (!holds_numbers (self, i) || *names[i] == '\0')
        continue;
      g_hash_table_add (distinct, names[i]);
      n_names += is_name ((VastCell){ names[i], strlen (names[i]) });
    }
  for (guint i = 0; i < self->n_cells; i++)
    n_needed += holds_numbers (self, i) && (i > 0 || g_strcmp0 (names[0], "") != 0);
  if (self->rows.is_comment)
    return has_number (self) ? RANK_NONE : RANK_COMMENT;
  if (best < RANK_PARTIAL && numbers_columns (self))
    return RANK_COMPLETE;
  /* One word in every column is a placeholder too. */
  if (has_number (self) || n_names == 0
      || (n_names > 1 && g_hash_table_size (distinct) == 1
          && count_among_numbers (self, is_unit) == 0))
    return RANK_NONE;
  return g_hash_table_size (distinct) >= n_needed && !g_str_has_suffix (names[0], ":")
             ? RANK_COMPLETE
             : RANK_PARTIAL;
}

typedef struct
{
  Rank rank;           /* of the header so far */
  gboolean has_gap;    /* a blank row has come since that header */
  gboolean has_doubts; /* a row that may be data has come since that header */
} Search;

/* Of two rows of names, the first is the header, unless the second is better or starts a new paragraph. */
static gboolean
replaces_header (const VastTable *self, const Search *search, Rank rank)
{
  if (rank == RANK_NONE || search->rank < RANK_PARTIAL)
    return rank > RANK_NONE;
  if (search->rank == RANK_WANTED || rank == RANK_COMMENT
      || (rank < RANK_WANTED && search->rank == RANK_COMPLETE && continues_header (self)))
    return FALSE;
  return search->has_gap || (rank > search->rank && !search->has_doubts);
}

static gboolean
is_above_data (const VastTable *self, const Search *search)
{
  gboolean has_header = search->rank >= RANK_PARTIAL;

  return !search->has_doubts
         && ((has_header && continues_header (self))
             || ((!has_header || search->has_gap) && is_title (self)));
}

/* Takes the names of the current row if it is the best header so far. Gives whether it has. */
static gboolean
try_header (VastTable *self, Search *search)
{
  g_auto (GStrv) names = list_names (self);
  Rank rank = names != NULL ? rank_names (self, names, search->rank) : RANK_NONE;

  /* Of the rows that the caller counts as the header, the first names the columns, whatever it holds. */
  if (self->n_header_rows > 0 && self->rows.n_sampled == 1 && !self->rows.is_comment)
    rank = MAX (rank, RANK_COMPLETE);
  if (!replaces_header (self, search, rank) || (self->rows.is_comment && search->has_doubts))
    return FALSE;
  g_strfreev (self->names);
  self->names = g_steal_pointer (&names);
  *search = (Search){ rank };
  return TRUE;
}

/* Gives whether the search goes on. */
static gboolean
consider_row (VastTable *self, Search *search)
{
  VastRows *rows = &self->rows;
  gboolean is_counted = self->n_header_rows >= 0;

  if (is_counted && rows->n_sampled > (guint) self->n_header_rows)
    return FALSE;

  gboolean is_header = try_header (self, search);

  if (rows->is_comment && !(is_header && search->rank == RANK_WANTED))
    return TRUE;
  if (!is_header && !is_counted && !is_above_data (self, search))
    {
      search->has_doubts = TRUE;
      return !is_plain_data (self);
    }
  self->start = rows->next;
  self->has_lone_name = rows->n_cells == 1;
  return TRUE;
}

/* A first row of numbers that may name the columns */

static gboolean
is_fraction (VastCell cell)
{
  return vast_cell_is_number (cell) && !is_integer (cell, &(gint64){ 0 });
}

static gboolean
is_year (VastCell cell)
{
  gint64 value;

  return is_integer (cell, &value) && value >= 1800 && value <= 2100;
}

/* Years above a row that is not years, or a label and evenly spaced integers above fractions. */
static gboolean
may_be_names (VastTable *self)
{
  VastRows *rows = &self->rows;
  guint n_numbers = vast_rows_count (rows, vast_cell_is_number), n_integers = 0;
  gboolean is_labelled = n_numbers < rows->n_filled, is_even = TRUE, is_close = TRUE;
  gint64 value, previous = 0, step = 0;

  for (guint i = 0; i < rows->n_filled; i++)
    if (is_integer (rows->cells[i], &value))
      {
        is_even &= n_integers < 2 || value - previous == step;
        step = value - previous;
        is_close &= n_integers++ == 0 || (step != 0 && ABS (step) <= 10);
        previous = value;
      }

  gboolean are_years = n_numbers > 0 && vast_rows_count (rows, is_year) == n_numbers
                       && (is_labelled || (n_numbers > 1 && is_close));
  gboolean are_steps = is_labelled && n_integers == n_numbers && is_even
                       && (n_numbers > 2 ? step != 0 : n_numbers == 2 && step == 1);

  while ((are_years || are_steps) && vast_rows_next_filled (rows))
    if ((n_numbers = vast_rows_count (rows, vast_cell_is_number)) > 0)
      return are_years ? vast_rows_count (rows, is_year) < n_numbers
                       : vast_rows_count (rows, is_fraction) > 0;
  return FALSE;
}

static gboolean
check_first_row (VastTable *self, GError **error)
{
  VastRows *rows = &self->rows;

  vast_rows_rewind (rows, self->start);
  if (!vast_rows_next_filled (rows) || !fits (self))
    return TRUE;

  gint64 line = rows->line;

  return !(count_among_numbers (self, is_name) > 0
           || (!has_number (self) && is_name (rows->cells[0])) || may_be_names (self))
         || vast_fail (error, VAST_ERROR_FORMAT,
                       VAST_LINE ": it is ambiguous whether this is a header or data; "
                                 "set header to 1 row or to 0",
                       line);
}

gboolean
vast_table_find_header (VastTable *self, GError **error)
{
  VastRows *rows = &self->rows;
  Search search = { RANK_NONE };

  poll_columns (self);
  if (self->n_cells == 0)
    return vast_fail (error, VAST_ERROR_FORMAT, "it has no row of numbers outside its comments");
  for (vast_rows_rewind (rows, self->start); vast_rows_next_in_sample (rows);)
    if (rows->n_filled == 0)
      {
        search.has_gap = TRUE;
        /* Empty cells below a title are a gap, whereas below a header they may be missing values. */
        if (search.rank == RANK_PARTIAL && !search.has_doubts
            && self->empty_rows != VAST_EMPTY_ROWS_KEEP)
          self->start = rows->next;
      }
    else if (!consider_row (self, &search))
      break;
  return search.rank >= RANK_PARTIAL || self->n_header_rows >= 0 || check_first_row (self, error);
}
