#include "vast/core/error-private.h"
#include "vast/formats/files-private.h"
#include "vast/formats/formats.h"
#include "vast/formats/npy-private.h"

#include <math.h>

#define MAGIC "\x93NUMPY"
#define MAX_HEADER_BYTES 65535

typedef struct
{
  VastReadFunc read;
  gpointer source;
  gint64 left; /* negative if unknown */
} Reader;

static gboolean
refuse_truncated (const gchar *part, gsize needed, gint64 found, GError **error)
{
  return vast_fail (error, VAST_ERROR_FORMAT,
                    "it is truncated: its %s takes %zu bytes, and only %" G_GINT64_FORMAT
                    " are there",
                    part, needed, found);
}

static gboolean
take (Reader *reader, gpointer buffer, gsize size, const gchar *part, GError **error)
{
  gssize count = size > 0 ? reader->read (reader->source, buffer, size, error) : 0;

  if (count < 0)
    return FALSE;
  reader->left -= count;
  return (gsize) count == size || refuse_truncated (part, size, count, error);
}

static gboolean
read_header (Reader *reader, VastNpyHeader *header, GError **error)
{
  guint8 start[8];
  guint32 length = 0;

  if (!take (reader, start, sizeof start, "signature", error))
    return FALSE;
  if (memcmp (start, MAGIC, strlen (MAGIC)) != 0)
    return vast_fail (error, VAST_ERROR_FORMAT, "it is not in the .npy format%s",
                      memcmp (start, "PK", 2) == 0 ? ", but looks like an .npz file" : "");
  if (start[6] < 1 || start[6] > 3)
    return vast_fail (error, VAST_ERROR_FORMAT,
                      "it has version %d of the .npy format, and Vast reads 1 to 3", start[6]);
  if (!take (reader, &length, start[6] == 1 ? 2 : 4, "header", error))
    return FALSE;
  if (length > MAX_HEADER_BYTES)
    return vast_fail (error, VAST_ERROR_FORMAT, "its header claims %u bytes, and the limit is %d",
                      length, MAX_HEADER_BYTES);

  g_autofree gchar *text = g_malloc0 (length + 1);

  return take (reader, text, length, "header", error)
         && vast_npy_header_parse (header, text, error);
}

static void
swap_bytes (guint8 *data, gsize size, gsize item_size)
{
  for (gsize offset = 0; offset < size; offset += item_size)
    for (guint8 *low = data + offset, *high = low + item_size - 1; low < high; low++, high--)
      {
        guint8 kept = *low;

        *low = *high;
        *high = kept;
      }
}

/* From the last element to the first. */
void
vast_widen_halves (guint8 *data, gsize count)
{
  for (gsize i = count; i-- > 0;)
    {
      gint bits = data[2 * i] | data[2 * i + 1] << 8, exponent = bits >> 10 & 31,
           fraction = bits & 1023;
      gfloat size = exponent == 31 ? (fraction != 0 ? NAN : INFINITY)
                                   : ldexpf ((gfloat) (fraction + (exponent > 0 ? 1024 : 0)),
                                             MAX (exponent, 1) - 25);

      memcpy (data + i * sizeof size, &(gfloat){ bits >> 15 ? -size : size }, sizeof size);
    }
}

VastArray *
vast_npy_read (VastReadFunc read, gpointer source, gint64 size, VastDevice *device,
               VastNpyHeader *header, GError **error)
{
  Reader reader = { read, source, size };

  if (!read_header (&reader, header, error))
    return NULL;

  gsize count = vast_layout_get_size (&header->layout);
  gsize needed = count * vast_dtype_get_size (header->dtype) >> header->is_half;

  if (reader.left >= 0 && needed > (gsize) reader.left)
    {
      refuse_truncated ("data", needed, reader.left, error);
      return NULL;
    }

  g_autoptr (VastMemRef) memory = vast_mem_ref_new (device, needed << header->is_half, error);
  g_autoptr (GBytes) view =
      memory != NULL ? vast_mem_ref_map (memory, VAST_MAP_WRITE, error) : NULL;
  guint8 *data = view != NULL ? (guint8 *) g_bytes_get_data (view, NULL) : NULL;

  if (data == NULL || !take (&reader, data, needed, "data", error))
    return NULL;
  if (header->is_swapped)
    swap_bytes (data, needed,
                vast_dtype_get_size (vast_dtype_get_real (header->dtype)) >> header->is_half);
  if (header->is_half)
    vast_widen_halves (data, count);
  return vast_array_new_view (memory, header->dtype, &header->layout, FALSE);
}

static gssize
read_stream (gpointer stream, gpointer buffer, gsize size, GError **error)
{
  gsize count = 0;

  return g_input_stream_read_all (stream, buffer, size, &count, NULL, error) ? (gssize) count : -1;
}

/* A pipe has no size. */
static gint64
measure (GFile *file)
{
  g_autoptr (GFileInfo) info =
      g_file_query_info (file, "standard::type,standard::size", G_FILE_QUERY_INFO_NONE, NULL, NULL);

  return info != NULL && g_file_info_get_file_type (info) == G_FILE_TYPE_REGULAR
             ? g_file_info_get_size (info)
             : -1;
}

/**
 * vast_load_npy:
 * @file: a file that `numpy.save` could have written
 * @device: (nullable): the device, or %NULL for the default
 * @error: return location for an error
 *
 * Reads an array. One in Fortran order keeps that order in its strides, and float16 becomes float32.
 *
 * Returns: (transfer full): the array
 */
VastArray *
vast_load_npy (GFile *file, VastDevice *device, GError **error)
{
  g_return_val_if_fail (G_IS_FILE (file), NULL);

  if (vast_error_is_set (error))
    return NULL;

  g_autoptr (GFileInputStream) stream = g_file_read (file, NULL, error);
  VastArray *array = stream != NULL ? vast_npy_read (read_stream, stream, measure (file), device,
                                                     &(VastNpyHeader){ 0 }, error)
                                    : NULL;

  vast_prefix_error_with_file (error, file);
  return array;
}

static gboolean
write_array (GOutputStream *stream, gpointer array, GError **error)
{
  g_autoptr (GBytes) elements = vast_array_to_bytes (array, error);

  if (elements == NULL)
    return FALSE;

  g_autoptr (GBytes) header = vast_npy_header_print (array);

  return vast_stream_write_bytes (stream, header, error)
         && vast_stream_write_bytes (stream, elements, error);
}

/**
 * vast_save_npy:
 * @file: the file to write
 * @array: an array
 * @error: return location for an error
 *
 * Writes an array for `numpy.load`. A failure leaves an existing file as it was.
 *
 * Returns: whether it succeeded
 */
gboolean
vast_save_npy (GFile *file, VastArray *array, GError **error)
{
  g_return_val_if_fail (G_IS_FILE (file), FALSE);

  return vast_file_write (file, write_array, array, error);
}
