/* A zip file has each name twice: before the member, and in the directory at the end. No checksum covers
 * a name, and libarchive reports only the first copy, so the directory is read here to compare the two. */

#include "vast/formats/zip-private.h"

/* The records of the format, with the offsets of their fields. */
#define END_SIGNATURE "PK\5\6"
#define END_SIZE 22
#define END_DIRECTORY_SIZE 12
#define ZIP64_LOCATOR_SIGNATURE "PK\6\7"
#define ZIP64_LOCATOR_SIZE 20
#define ZIP64_END_SIZE 56
#define ENTRY_SIGNATURE "PK\1\2"
#define ENTRY_SIZE 46
#define ENTRY_LENGTHS 28 /* of the name, the extra field and the comment, which follow the entry */

#define LONGEST_TAIL (ZIP64_LOCATOR_SIZE + END_SIZE + G_MAXUINT16)

static gsize
get_short (const gchar *bytes)
{
  return (guchar) bytes[0] | (gsize) (guchar) bytes[1] << 8;
}

static gchar *
read_at (GInputStream *stream, goffset offset, gsize size)
{
  g_autofree gchar *bytes = offset >= 0 ? g_try_malloc (size) : NULL;
  gsize count = 0;

  return bytes != NULL && g_seekable_seek (G_SEEKABLE (stream), offset, G_SEEK_SET, NULL, NULL)
                 && g_input_stream_read_all (stream, bytes, size, &count, NULL, NULL)
                 && count == size
             ? g_steal_pointer (&bytes)
             : NULL;
}

static gchar *
load_directory (GInputStream *stream, gsize *size)
{
  goffset length = g_seekable_seek (G_SEEKABLE (stream), 0, G_SEEK_END, NULL, NULL)
                       ? g_seekable_tell (G_SEEKABLE (stream))
                       : 0;
  goffset tail_size = MIN (length, LONGEST_TAIL), end = tail_size - END_SIZE;
  g_autofree gchar *tail = read_at (stream, length - tail_size, tail_size);

  while (tail != NULL && end >= ZIP64_LOCATOR_SIZE && memcmp (tail + end, END_SIGNATURE, 4) != 0)
    end--;
  if (tail == NULL || end < ZIP64_LOCATOR_SIZE)
    return NULL;
  *size = get_short (tail + end + END_DIRECTORY_SIZE)
          | get_short (tail + end + END_DIRECTORY_SIZE + 2) << 16;
  if (memcmp (tail + end - ZIP64_LOCATOR_SIZE, ZIP64_LOCATOR_SIGNATURE, 4) == 0)
    end -= ZIP64_LOCATOR_SIZE + ZIP64_END_SIZE;
  return read_at (stream, length - tail_size + end - (goffset) *size, *size);
}

/* libarchive composes accents, and turns backslashes into slashes. It gives NULL for a name that is not UTF-8. */
static gchar *
normalize (const gchar *name, gssize length)
{
  gchar *key = g_utf8_validate (name, length, NULL)
                   ? g_utf8_normalize (name, length, G_NORMALIZE_NFC)
                   : NULL;

  return key != NULL ? g_strchomp (g_strdelimit (key, "/\\", '\n')) : NULL;
}

GHashTable *
vast_zip_read_directory (GInputStream *stream)
{
  g_autoptr (GHashTable) listed = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  gsize size = 0, next = 0;
  g_autofree gchar *directory = load_directory (stream, &size);

  while (directory != NULL && next + ENTRY_SIZE <= size
         && memcmp (directory + next, ENTRY_SIGNATURE, 4) == 0)
    {
      const gchar *lengths = directory + next + ENTRY_LENGTHS,
                  *name = directory + next + ENTRY_SIZE;

      next += ENTRY_SIZE + get_short (lengths) + get_short (lengths + 2) + get_short (lengths + 4);

      gchar *key = next <= size ? normalize (name, (gssize) get_short (lengths)) : NULL;

      if (key == NULL)
        return NULL;
      g_hash_table_insert (
          listed, key, GSIZE_TO_POINTER (GPOINTER_TO_SIZE (g_hash_table_lookup (listed, key)) + 1));
    }
  return directory != NULL && next == size ? g_steal_pointer (&listed) : NULL;
}

gboolean
vast_zip_tick_off (GHashTable *listed, const gchar *name)
{
  gchar *key = normalize (name, -1);
  gsize count = GPOINTER_TO_SIZE (g_hash_table_lookup (listed, key));

  g_hash_table_insert (listed, key, GSIZE_TO_POINTER (count - (count > 0)));
  return count > 0;
}
