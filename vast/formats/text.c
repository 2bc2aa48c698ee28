#include "vast/core/error-private.h"
#include "vast/formats/files-private.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static gchar *
decode (GFile *file, gsize *length, GError **error)
{
  g_autofree gchar *bytes = NULL;

  if (!g_file_load_contents (file, NULL, &bytes, length, NULL, error))
    return NULL;
  if (!g_str_has_prefix (bytes, "\xff\xfe") && !g_str_has_prefix (bytes, "\xfe\xff"))
    return g_steal_pointer (&bytes);

  gchar *text = g_convert (bytes, (gssize) *length, "UTF-8", "UTF-16", NULL, length, NULL);

  return text != NULL
             ? text
             : vast_fail_null (error, VAST_ERROR_FORMAT, "it starts as UTF-16, but is not");
}

gchar *
vast_file_read_text (GFile *file, GError **error)
{
  gsize length = 0;
  g_autofree gchar *text = decode (file, &length, error);

  if (text == NULL)
    return NULL;
  if (strlen (text) < length)
    return vast_fail_null (error, VAST_ERROR_FORMAT, "it is not text: byte %zu is 0",
                           strlen (text) + 1);

  /* DOS ends a file so. */
  if (length > 0 && text[length - 1] == '\x1a')
    text[--length] = '\0';

  gchar *to = text = g_realloc (text, length + 2);

  for (const gchar *from =
           text + (g_str_has_prefix (text, BYTE_ORDER_MARK) ? strlen (BYTE_ORDER_MARK) : 0);
       *from != '\0'; from++)
    if (*from != '\r' || (from[1] != '\n' && !g_str_has_prefix (from, "\r\r\n")))
      *to++ = (gchar) (*from == '\r' ? '\n' : *from);
  memcpy (to, "\n", sizeof "\n");
  return g_steal_pointer (&text);
}
