#include "vast/array/array-private.h"
#include "vast/core/text-private.h"
#include "vast/formats/files-private.h"
#include "vast/formats/tables/table-private.h"

#define MAX_LISTED_BYTES 400

G_DEFINE_ENUM_TYPE (VastEmptyRows, vast_empty_rows,
                    G_DEFINE_ENUM_VALUE (VAST_EMPTY_ROWS_AUTO, "auto"),
                    G_DEFINE_ENUM_VALUE (VAST_EMPTY_ROWS_SKIP, "skip"),
                    G_DEFINE_ENUM_VALUE (VAST_EMPTY_ROWS_KEEP, "keep"))

typedef struct
{
  gchar *name; /* NULL if it is chosen by position */
  gint64 position;
} Choice;

/**
 * VastTableReader:
 *
 * Reads tables of numbers from text, such as CSV files.
 *
 * It finds the delimiter, the decimal mark and the header by itself, and fails where those are
 * ambiguous. It is for one thread at a time.
 */
struct _VastTableReader
{
  GObject parent_instance;

  gchar delimiter;
  gchar decimal;
  gchar comment_sign;
  gboolean guesses_comments;
  guint64 n_skipped;
  gint n_header_rows;
  VastEmptyRows empty_rows;
  GArray *choices;
  GPtrArray *names;
};

G_DEFINE_FINAL_TYPE (VastTableReader, vast_table_reader, G_TYPE_OBJECT)

static void
clear_choice (gpointer choice)
{
  g_free (((Choice *) choice)->name);
}

static void
vast_table_reader_finalize (GObject *object)
{
  g_array_unref (VAST_TABLE_READER (object)->choices);
  g_ptr_array_unref (VAST_TABLE_READER (object)->names);
  G_OBJECT_CLASS (vast_table_reader_parent_class)->finalize (object);
}

static void
vast_table_reader_class_init (VastTableReaderClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = vast_table_reader_finalize;
}

static void
vast_table_reader_init (VastTableReader *self)
{
  self->comment_sign = '#';
  self->guesses_comments = TRUE;
  self->n_header_rows = -1;
  self->choices = g_array_new (FALSE, FALSE, sizeof (Choice));
  g_array_set_clear_func (self->choices, clear_choice);
  self->names = g_ptr_array_new_null_terminated (1, g_free, TRUE);
}

/**
 * vast_table_reader_new:
 *
 * Creates a reader of all columns.
 *
 * Returns: (transfer full): the reader
 */
VastTableReader *
vast_table_reader_new (void)
{
  return g_object_new (VAST_TYPE_TABLE_READER, NULL);
}

/**
 * vast_table_reader_set_marks:
 * @self: a reader
 * @delimiter: (nullable): one character, of which a space stands for any run of blanks; %NULL to find it
 * @decimal: (nullable): a point or a comma, and the other may then group thousands; %NULL to find it
 * @error: return location for an error
 *
 * Says how cells are parted and numbers are written.
 *
 * Returns: whether those can be used
 */
gboolean
vast_table_reader_set_marks (VastTableReader *self, const gchar *delimiter, const gchar *decimal,
                             GError **error)
{
  g_return_val_if_fail (VAST_IS_TABLE_READER (self), FALSE);

  if (delimiter != NULL && !vast_table_check_delimiter (delimiter, error))
    return FALSE;
  if (decimal != NULL && !g_str_equal (decimal, ".") && !g_str_equal (decimal, ","))
    return vast_fail (error, VAST_ERROR_VALUE, "the decimal mark is a point or a comma, not '%s'",
                      decimal);
  self->delimiter = (gchar) (delimiter != NULL ? *delimiter : '\0');
  self->decimal = (gchar) (decimal != NULL ? *decimal : '\0');
  return TRUE;
}

/**
 * vast_table_reader_set_skipped_lines:
 * @self: a reader
 * @count: a number of lines
 *
 * Passes over the start of each file, for a title that looks like data.
 */
void
vast_table_reader_set_skipped_lines (VastTableReader *self, guint64 count)
{
  g_return_if_fail (VAST_IS_TABLE_READER (self));

  self->n_skipped = count;
}

/**
 * vast_table_reader_set_header_rows:
 * @self: a reader
 * @count: how many rows lie above the data, or -1 to find that
 *
 * Says where the data starts. The first of those rows names the columns. Skipped lines, blank lines and
 * comments do not count.
 */
void
vast_table_reader_set_header_rows (VastTableReader *self, gint count)
{
  g_return_if_fail (VAST_IS_TABLE_READER (self) && count >= -1);

  self->n_header_rows = count;
}

/**
 * vast_table_reader_set_comment_sign:
 * @self: a reader
 * @sign: (nullable): the character that always starts a comment, or an empty string if none does; %NULL
 *   for `#` where what follows cannot be data
 * @error: return location for an error
 *
 * Says what a comment is.
 *
 * Returns: whether the sign can be used
 */
gboolean
vast_table_reader_set_comment_sign (VastTableReader *self, const gchar *sign, GError **error)
{
  g_return_val_if_fail (VAST_IS_TABLE_READER (self), FALSE);

  if (sign != NULL && (strlen (sign) > 1 || strchr ("#%!;*$@&>", *sign) == NULL))
    return vast_fail (error, VAST_ERROR_VALUE, "a comment starts with one of #%%!;*$@&>, not '%s'",
                      sign);
  self->comment_sign = (gchar) (sign != NULL ? *sign : '#');
  self->guesses_comments = sign == NULL;
  return TRUE;
}

/**
 * vast_table_reader_set_empty_rows:
 * @self: a reader
 * @empty_rows: what to do with them
 *
 * Says whether a row of empty cells is a gap or missing values.
 */
void
vast_table_reader_set_empty_rows (VastTableReader *self, VastEmptyRows empty_rows)
{
  g_return_if_fail (VAST_IS_TABLE_READER (self));

  self->empty_rows = empty_rows;
}

/**
 * vast_table_reader_add_column:
 * @self: a reader
 * @position: that of a column, from 0; it may count from the end
 *
 * Chooses the next column to read. Those that are not chosen may hold any text.
 */
void
vast_table_reader_add_column (VastTableReader *self, gint64 position)
{
  g_return_if_fail (VAST_IS_TABLE_READER (self));

  g_array_append_vals (self->choices, &(Choice){ NULL, position }, 1);
}

/**
 * vast_table_reader_add_named_column:
 * @self: a reader
 * @name: a cell of the header
 *
 * Like [method@Vast.TableReader.add_column], by name.
 */
void
vast_table_reader_add_named_column (VastTableReader *self, const gchar *name)
{
  g_return_if_fail (VAST_IS_TABLE_READER (self) && name != NULL);

  g_array_append_vals (self->choices, &(Choice){ g_utf8_make_valid (name, -1) }, 1);
}

/**
 * vast_table_reader_list_names:
 * @self: a reader
 *
 * Lists the columns that it read last.
 *
 * Returns: (transfer full): their names, which are empty where the header has none
 */
gchar **
vast_table_reader_list_names (VastTableReader *self)
{
  g_return_val_if_fail (VAST_IS_TABLE_READER (self), NULL);

  return g_strdupv ((gchar **) self->names->pdata);
}

/* Reading */

static gint64
find_name (const VastTable *table, const gchar *name, GError **error)
{
  gint64 position = -1;
  guint count = 0;

  for (guint i = 0; table->names != NULL && table->names[i] != NULL; i++)
    if (vast_table_name_matches (table->names[i], name))
      {
        position = i;
        count++;
      }
  if (count == 1)
    return position;

  g_autofree gchar *all =
      table->names != NULL ? g_strjoinv (", ", table->names) : g_strdup ("none");
  g_autofree gchar *start = g_utf8_make_valid (all, (gssize) MIN (strlen (all), MAX_LISTED_BYTES));

  g_set_error (error, VAST_ERROR, VAST_ERROR_VALUE, "it has %s column '%s'; its header has %s%s",
               count == 0 ? "no" : "more than one", name, start,
               strlen (all) > MAX_LISTED_BYTES ? "..." : "");
  return -1;
}

/* A spreadsheet also saves the empty columns around a table. Those are left out unless they have names. */
static gboolean
choose_columns (VastTableReader *self, VastTable *table, GError **error)
{
  guint n_names = table->names != NULL ? g_strv_length (table->names) : 0;

  while (table->margin < MIN (n_names, table->first_filled) && *table->names[table->margin] == '\0')
    table->margin++;
  table->width = MAX (table->n_filled, n_names);
  table->needs_width = self->choices->len == 0;
  for (guint i = table->margin; self->choices->len == 0 && i < table->width; i++)
    g_array_append_val (table->columns, i);
  for (guint i = 0; i < self->choices->len; i++)
    {
      Choice choice = g_array_index (self->choices, Choice, i);

      if (choice.name != NULL && (choice.position = find_name (table, choice.name, error)) < 0)
        return FALSE;
      if (choice.position >= table->n_cells || choice.position < -(gint64) table->width)
        return vast_fail (
            error, VAST_ERROR_INDEX, "it has %u columns, and the choice needs %" G_GUINT64_FORMAT,
            table->width,
            choice.position < 0 ? -(guint64) choice.position : (guint64) choice.position + 1);
      table->needs_width |= choice.position < 0;
      g_array_append_vals (table->columns,
                           &(guint){ choice.position + (choice.position < 0 ? table->width : 0) },
                           1);
    }
  g_ptr_array_set_size (self->names, 0);
  for (guint i = 0; i < table->columns->len; i++)
    {
      guint column = g_array_index (table->columns, guint, i);

      g_ptr_array_add (self->names, g_strdup (column < n_names ? table->names[column] : ""));
    }
  return TRUE;
}

static VastArray *
read_table (VastTableReader *self, VastTable *table, VastDevice *device, VastDType dtype,
            GError **error)
{
  for (guint64 i = 0; i < self->n_skipped && vast_rows_skip_line (&table->rows);)
    i++;
  table->rows.keeps_text = TRUE;
  table->start = table->rows.next;
  for (guint i = 0; table->wanted == NULL && i < self->choices->len; i++)
    table->wanted = g_array_index (self->choices, Choice, i).name;
  if (self->delimiter == '\0')
    vast_table_find_delimiter (table);
  if (!vast_table_find_header (table, error)
      || (self->delimiter == '\0' && !vast_table_check_unambiguous (table, error))
      || !choose_columns (self, table, error))
    return NULL;
  return vast_table_read (table, device, dtype, error);
}

static void
clear_table (VastTable *table)
{
  vast_rows_clear (&table->rows);
  g_strfreev (table->names);
  g_free (table->votes);
  g_array_unref (table->columns);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (VastTable, clear_table)

/**
 * vast_table_reader_read:
 * @self: a reader
 * @file: text in UTF-8, or in UTF-16 with a byte-order mark
 * @device: (nullable): the device, or %NULL for the default
 * @dtype: the dtype, or %VAST_DTYPE_INVALID for the device's widest float
 * @error: return location for an error, which names the line
 *
 * Reads a table. An empty cell is NaN. The thread's current [class@Gio.Cancellable] can end a long read.
 *
 * Returns: (transfer full): an array of the shape (rows, columns)
 */
VastArray *
vast_table_reader_read (VastTableReader *self, GFile *file, VastDevice *device, VastDType dtype,
                        GError **error)
{
  g_return_val_if_fail (VAST_IS_TABLE_READER (self) && G_IS_FILE (file), NULL);

  if (vast_error_is_set (error) || (device = vast_device_resolve (device, error)) == NULL)
    return NULL;
  if (dtype == VAST_DTYPE_INVALID)
    dtype = device->info.target.has_float64 ? VAST_DTYPE_FLOAT64 : VAST_DTYPE_FLOAT32;

  g_auto (VastTable) table = {
    .rows = { .stream = vast_dtype_check (dtype, error) ? vast_text_open (file, error) : NULL,
              .delimiter = self->delimiter,
              .comment_sign = self->comment_sign,
              .guesses_comments = self->guesses_comments,
              .next.line = 1 },
    .decimal = self->decimal,
    .n_header_rows = self->n_header_rows,
    .empty_rows = self->empty_rows,
    .columns = g_array_new (FALSE, FALSE, sizeof (guint)),
  };
  VastArray *array =
      table.rows.stream != NULL ? read_table (self, &table, device, dtype, error) : NULL;

  /* A failure of the stream cuts the text short, and so is the cause of any other. */
  if (table.rows.error != NULL)
    {
      g_clear_error (error);
      g_propagate_error (error, g_steal_pointer (&table.rows.error));
    }
  vast_prefix_error_with_file (error, file);
  return array;
}
