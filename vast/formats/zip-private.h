/* Zip files on GIO streams, through libarchive. Names are UTF-8 in any locale. */

#pragma once

#include <gio/gio.h>

typedef struct _VastZip VastZip;

VastZip *vast_zip_open (GFile *file, GError **error);
VastZip *vast_zip_create (GOutputStream *stream, GError **error);
void vast_zip_free (VastZip *self);

/* Moves to the next member. After the last, it succeeds and sets @name to NULL. */
gboolean vast_zip_next (VastZip *self, const gchar **name, gint64 *size, GError **error);

/* Of the current member, before it is read. The prefix has at most 8 bytes. */
gboolean vast_zip_is_compressed (VastZip *self);
gboolean vast_zip_starts_with (VastZip *self, const gchar *prefix);

/* A VastReadFunc for the current member. Its checksum is tested when a read reaches its end. */
gssize vast_zip_read (gpointer zip, gpointer buffer, gsize size, GError **error);

gboolean vast_zip_add (VastZip *self, const gchar *name, gint64 size, gboolean compress,
                       GError **error);
gboolean vast_zip_write (VastZip *self, gconstpointer data, gsize size, GError **error);
gboolean vast_zip_finish (VastZip *self, GError **error);

/* Counts the names in the directory of a seekable stream. Gives NULL if it cannot tell them. */
GHashTable *vast_zip_read_directory (GInputStream *stream);

/* Takes one name from those counts, and gives whether it was there. */
gboolean vast_zip_tick_off (GHashTable *listed, const gchar *name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (VastZip, vast_zip_free)
