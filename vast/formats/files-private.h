#pragma once

#include <gio/gio.h>

typedef gboolean (*VastWriteFunc) (GOutputStream *stream, gpointer data, GError **error);

gboolean vast_stream_write_bytes (GOutputStream *stream, gpointer bytes, GError **error);

/* Gives @file what @write writes. A file that exists stays as it is unless all of that succeeds. */
gboolean vast_file_write (GFile *file, VastWriteFunc write, gpointer data, GError **error);
gboolean vast_file_write_bytes (GFile *file, GBytes *contents, GError **error);

/* For a @write that reads the old file. Such writes take turns, also between processes. */
gboolean vast_file_update (GFile *file, VastWriteFunc write, gpointer data, GError **error);

/* Starts an error with the name of the file, unless it has that already. */
void vast_prefix_error_with_file (GError **error, GFile *file);
