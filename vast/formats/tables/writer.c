#include "vast/array/array-private.h"
#include "vast/device/waiting-private.h"
#include "vast/formats/files-private.h"
#include "vast/formats/tables/table-private.h"

#include <math.h>

#define FLUSH_BYTES 65536

typedef struct
{
  VastArray *array;
  gchar delimiter;
  const gchar *header;
} Contents;

/* A float gets the fewest digits that read back as it, of those that its dtype may need. */
static void
append_element (GString *text, VastScalar value)
{
  gdouble number = vast_scalar_to_double (value);
  gboolean is_single = value.dtype == VAST_DTYPE_FLOAT32;

  if (value.dtype == VAST_DTYPE_UINT64)
    g_string_append_printf (text, "%" G_GUINT64_FORMAT, value.natural);
  else if (!vast_dtype_is_float (value.dtype))
    g_string_append_printf (text, "%" G_GINT64_FORMAT,
                            vast_scalar_cast (value, VAST_DTYPE_INT64).integer);
  else if (isnan (number))
    g_string_append (text, "nan");
  else
    for (gint n_digits = is_single ? FLT_DIG : DBL_DIG;; n_digits++)
      {
        g_autofree gchar *digits = vast_format_double (number, n_digits, 'g');
        gdouble read = g_ascii_strtod (digits, NULL);

        if ((is_single ? (gfloat) read : read) != number)
          continue;
        g_string_append (text, digits);
        return;
      }
}

static gboolean
write_table (GOutputStream *stream, gpointer data, GError **error)
{
  const Contents *contents = data;
  VastArray *array = contents->array;
  g_autoptr (GBytes) bytes = vast_array_to_bytes (array, error);
  g_autoptr (GString) text = g_string_new (contents->header);

  if (bytes == NULL)
    return FALSE;
  if (array->layout.rank > 2)
    return vast_fail (error, VAST_ERROR_VALUE, "a table has at most two axes, and the shape is %s",
                      VAST_SHAPE_TEXT (&array->layout));
  if (vast_dtype_is_complex (array->dtype))
    return vast_fail (error, VAST_ERROR_TYPE, "a table cannot hold complex numbers");

  const guint8 *elements = g_bytes_get_data (bytes, NULL);
  gint64 size = vast_array_get_size (array),
         width = array->layout.rank == 2 ? array->layout.shape[1] : 1;

  g_string_append (text, text->len > 0 ? "\n" : "");
  for (gint64 i = 0; i < size; i++)
    {
      append_element (
          text, vast_scalar_read (array->dtype, elements + i * vast_dtype_get_size (array->dtype)));
      g_string_append_c (text, (gchar) ((i + 1) % width == 0 ? '\n' : contents->delimiter));
      if (text->len < FLUSH_BYTES)
        continue;
      if (!vast_wait_goes_on (error)
          || !g_output_stream_write_all (stream, text->str, text->len, NULL, NULL, error))
        return FALSE;
      g_string_truncate (text, 0);
    }
  return g_output_stream_write_all (stream, text->str, text->len, NULL, NULL, error);
}

/**
 * vast_save_table:
 * @file: the file to write
 * @array: a matrix, or a vector for one column
 * @delimiter: (nullable): one character, or %NULL for a comma
 * @header: (nullable): a first line, which is written as it is
 * @error: return location for an error
 *
 * Writes numbers as text that reads back exactly. A failure leaves an existing file as it was.
 *
 * Returns: whether it succeeded
 */
gboolean
vast_save_table (GFile *file, VastArray *array, const gchar *delimiter, const gchar *header,
                 GError **error)
{
  g_return_val_if_fail (G_IS_FILE (file), FALSE);

  delimiter = delimiter != NULL ? delimiter : ",";
  return !vast_error_is_set (error) && vast_table_check_delimiter (delimiter, error)
         && vast_file_write (file, write_table, &(Contents){ array, *delimiter, header }, error);
}
