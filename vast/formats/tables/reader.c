#include "vast/array/array-private.h"
#include "vast/formats/files-private.h"
#include "vast/formats/tables/table-private.h"
#include "vast/formats/tables/table.h"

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
  guint64 n_skipped;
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
 * Passes over the start of each file, for a title or a header that looks like data.
 */
void
vast_table_reader_set_skipped_lines (VastTableReader *self, guint64 count)
{
  g_return_if_fail (VAST_IS_TABLE_READER (self));

  self->n_skipped = count;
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

  g_array_append_vals (self->choices, &(Choice){ g_strdup (name) }, 1);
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

/* Columns */

static gint64
find_name (const VastTable *table, const gchar *name, GError **error)
{
  g_autofree gchar *all = table->shape.names != NULL ? g_strjoinv (", ", table->shape.names) : NULL;
  gint64 position = -1;
  guint count = 0;

  for (guint i = 0; all != NULL && table->shape.names[i] != NULL; i++)
    if (g_str_equal (table->shape.names[i], name))
      {
        position = i;
        count++;
      }
  if (count != 1)
    g_set_error (error, VAST_ERROR, VAST_ERROR_VALUE, "it has %s column '%s'; its header has %s",
                 count == 0 ? "no" : "more than one", name, all != NULL ? all : "none");
  return count == 1 ? position : -1;
}

/* A spreadsheet also saves the empty columns before a table. */
static gboolean
choose_columns (VastTableReader *self, VastTable *table, GError **error)
{
  for (guint i = table->shape.names != NULL ? table->n_margin : 0;
       self->choices->len == 0 && i < table->width; i++)
    g_array_append_val (table->columns, i);
  for (guint i = 0; i < self->choices->len; i++)
    {
      Choice choice = g_array_index (self->choices, Choice, i);

      if (choice.name != NULL && (choice.position = find_name (table, choice.name, error)) < 0)
        return FALSE;
      if (choice.position >= table->width || choice.position < -(gint64) table->width)
        return vast_fail (
            error, VAST_ERROR_INDEX, "it has %u columns, and the choice needs %" G_GUINT64_FORMAT,
            table->width,
            choice.position < 0 ? -(guint64) choice.position : (guint64) choice.position + 1);
      g_array_append_vals (table->columns,
                           &(guint){ choice.position + (choice.position < 0 ? table->width : 0) },
                           1);
    }

  guint n_names = table->shape.names != NULL ? g_strv_length (table->shape.names) : 0;

  g_ptr_array_set_size (self->names, 0);
  for (const guint *column = (guint *) table->columns->data; self->names->len < table->columns->len;
       column++)
    g_ptr_array_add (self->names, g_strdup (*column < n_names ? table->shape.names[*column] : ""));
  return TRUE;
}

static VastArray *
read_text (VastTableReader *self, const gchar *text, VastDevice *device, VastDType dtype,
           GError **error)
{
  g_auto (VastTable) table = { { self->delimiter, .body = text, .line = 1 },
                               self->decimal,
                               g_array_new (FALSE, FALSE, sizeof (guint)) };

  for (; (guint64) table.shape.line <= self->n_skipped && *table.shape.body != '\0';
       table.shape.line++)
    table.shape.body += strcspn (table.shape.body, "\n") + 1;
  for (guint i = 0; i < self->choices->len; i++)
    if (table.shape.wanted == NULL)
      table.shape.wanted = g_array_index (self->choices, Choice, i).name;
  if (!vast_table_shape_find (&table.shape, self->decimal, error)
      || !vast_table_measure (&table, error) || !choose_columns (self, &table, error))
    return NULL;
  return vast_table_read (&table, device, dtype, error);
}

/**
 * vast_table_reader_read:
 * @self: a reader
 * @file: text in UTF-8, or in UTF-16 with a byte-order mark
 * @device: (nullable): the device, or %NULL for the default
 * @dtype: the dtype, or %VAST_DTYPE_INVALID for the device's widest float
 * @error: return location for an error, which names the line
 *
 * Reads a table. An empty cell is NaN.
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

  g_autofree gchar *text =
      vast_dtype_check (dtype, error) ? vast_file_read_text (file, error) : NULL;
  VastArray *array = text != NULL ? read_text (self, text, device, dtype, error) : NULL;

  vast_prefix_error_with_file (error, file);
  return array;
}
