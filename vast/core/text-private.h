/* Where the bytes of a file become text. A file is in UTF-8, unless it starts with the byte-order mark of UTF-16. */

#pragma once

#include <gio/gio.h>

/* Gives the text in UTF-8, with no byte-order mark. The stream does not validate it. */
GInputStream *vast_text_open (GFile *file, GError **error);

/* Gives the whole text, with U+FFFD for each byte that is 0 or is not UTF-8. */
gchar *vast_text_load (GFile *file, GError **error);
