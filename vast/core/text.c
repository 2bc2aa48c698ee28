#include "vast/core/text-private.h"

#define UTF8_MARK "\xef\xbb\xbf"

GInputStream *
vast_text_open (GFile *file, GError **error)
{
  g_autoptr (GInputStream) bytes = G_INPUT_STREAM (g_file_read (file, NULL, error));
  g_autoptr (GInputStream) stream = bytes != NULL ? g_buffered_input_stream_new (bytes) : NULL;
  gchar start[sizeof UTF8_MARK] = "";

  if (stream == NULL
      || g_buffered_input_stream_fill (G_BUFFERED_INPUT_STREAM (stream), -1, NULL, error) < 0)
    return NULL;
  g_buffered_input_stream_peek (G_BUFFERED_INPUT_STREAM (stream), start, 0, sizeof start - 1);
  if (g_str_equal (start, UTF8_MARK))
    g_input_stream_skip (stream, strlen (UTF8_MARK), NULL, NULL);
  if (!g_str_has_prefix (start, "\xff\xfe") && !g_str_has_prefix (start, "\xfe\xff"))
    return g_steal_pointer (&stream);

  g_autoptr (GCharsetConverter) converter = g_charset_converter_new ("UTF-8", "UTF-16", error);

  return converter != NULL ? g_converter_input_stream_new (stream, G_CONVERTER (converter)) : NULL;
}

gchar *
vast_text_load (GFile *file, GError **error)
{
  g_autoptr (GInputStream) stream = vast_text_open (file, error);
  g_autoptr (GOutputStream) text = g_memory_output_stream_new (NULL, 0, g_try_realloc, g_free);
  gssize length = stream != NULL ? g_output_stream_splice (text, stream, 0, NULL, error) : -1;

  if (length <= 0)
    return length == 0 ? g_strdup ("") : NULL;
  return g_utf8_make_valid (g_memory_output_stream_get_data (G_MEMORY_OUTPUT_STREAM (text)),
                            length);
}
