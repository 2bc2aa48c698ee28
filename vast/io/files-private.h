#pragma once

#include <gio/gio.h>

typedef gboolean (*VastWriteFunc) (GOutputStream *stream, gpointer data, GError **error);

/* Gives @file what @write writes. A file that exists stays as it is unless all of that succeeds. */
gboolean vast_file_write (GFile *file, VastWriteFunc write, gpointer data, GError **error);
gboolean vast_file_write_bytes (GFile *file, GBytes *contents, GError **error);

/* Starts an error with the name of the file, unless it has that already. */
void vast_prefix_error_with_file (GError **error, GFile *file);
