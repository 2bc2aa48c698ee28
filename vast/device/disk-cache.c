/* One file a kernel, named by the hash of its source and of the driver. It holds the SHA-256 of the
 * binary in hexadecimal, then the binary, since a driver may crash on a damaged one.
 *
 * Processes share the folder without a lock: a file appears whole by a rename, and a file that another
 * process has just deleted is a miss. A file's time of modification is that of its last use. */

#include "vast/device/program-private.h"

#include <glib/gstdio.h>
#include <utime.h>

#define CHECKSUM_LENGTH 64
#define MAX_FILES 4096
#define MAX_BYTES ((gint64) 256 << 20)

typedef struct
{
  gchar *path;
  gint64 size;
  gint64 last_use;
} Entry;

static gchar *
build_path (VastDevice *device, const VastProgramSource *source)
{
  const gchar *folder = g_getenv ("VAST_CACHE_DIR");
  g_autofree gchar *key = g_strjoin (
      "\n", device->info.name, device->info.driver, source->options != NULL ? source->options : "",
      source->kernel_name != NULL ? source->kernel_name : "", source->text,
      source->cuda_text != NULL ? "CUDA C++" : NULL, source->cuda_text, NULL);
  g_autofree gchar *name = g_compute_checksum_for_string (G_CHECKSUM_SHA256, key, -1);

  if (folder != NULL && *folder != '\0')
    return g_build_filename (folder, name, NULL);
  return g_build_filename (g_get_user_cache_dir (), "vast", "kernels", name, NULL);
}

GBytes *
vast_disk_cache_read (VastDevice *device, const VastProgramSource *source)
{
  g_autofree gchar *path = build_path (device, source);
  g_autofree gchar *contents = NULL;
  gsize size;

  if (!g_file_get_contents (path, &contents, &size, NULL) || size <= CHECKSUM_LENGTH)
    return NULL;

  g_autoptr (GBytes) binary = g_bytes_new (contents + CHECKSUM_LENGTH, size - CHECKSUM_LENGTH);
  g_autofree gchar *checksum = g_compute_checksum_for_bytes (G_CHECKSUM_SHA256, binary);

  g_utime (path, NULL);
  return memcmp (checksum, contents, CHECKSUM_LENGTH) == 0 ? g_steal_pointer (&binary) : NULL;
}

/* A checksum, with the suffix of g_file_set_contents () if its writer did not finish. */
static gboolean
is_name_of_entry (const gchar *name)
{
  return strspn (name, "0123456789abcdef") == CHECKSUM_LENGTH
         && (name[CHECKSUM_LENGTH] == '\0'
             || (name[CHECKSUM_LENGTH] == '.'
                 && strlen (name + CHECKSUM_LENGTH) == strlen (".XXXXXX")));
}

static gint
compare_newest_first (gconstpointer a, gconstpointer b)
{
  gint64 first = ((const Entry *) a)->last_use, second = ((const Entry *) b)->last_use;

  return (first < second) - (first > second);
}

static GArray *
list_entries (const gchar *folder)
{
  GArray *entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  g_autoptr (GDir) files = g_dir_open (folder, 0, NULL);

  for (const gchar *name; files != NULL && (name = g_dir_read_name (files)) != NULL;)
    {
      g_autofree gchar *path = g_build_filename (folder, name, NULL);
      GStatBuf status;

      if (is_name_of_entry (name) && g_stat (path, &status) == 0)
        g_array_append_vals (
            entries, &(Entry){ g_steal_pointer (&path), status.st_size, status.st_mtime }, 1);
    }
  return entries;
}

/* Deletes the files beyond the limits that have gone unused for longest. */
static void
prune (const gchar *folder)
{
  g_autoptr (GArray) entries = list_entries (folder);
  gint64 n_bytes = 0;

  g_array_sort (entries, compare_newest_first);
  for (guint i = 0; i < entries->len; i++)
    {
      g_autofree gchar *path = g_array_index (entries, Entry, i).path;

      n_bytes += g_array_index (entries, Entry, i).size;
      if (i >= MAX_FILES || n_bytes > MAX_BYTES)
        g_unlink (path);
    }
}

void
vast_disk_cache_write (VastDevice *device, const VastProgramSource *source, GBytes *binary)
{
  g_autofree gchar *path = build_path (device, source);
  g_autofree gchar *folder = g_path_get_dirname (path);
  g_autofree gchar *checksum = g_compute_checksum_for_bytes (G_CHECKSUM_SHA256, binary);
  g_autoptr (GString) contents = g_string_new (checksum);
  g_autoptr (GError) error = NULL;

  g_string_append_len (contents, g_bytes_get_data (binary, NULL),
                       (gssize) g_bytes_get_size (binary));
  g_mkdir_with_parents (folder, 0700);
  if (!g_file_set_contents_full (path, contents->str, (gssize) contents->len,
                                 G_FILE_SET_CONTENTS_CONSISTENT, 0600, &error))
    g_debug ("A kernel is not cached: %s", error->message);
  else
    prune (folder);
}
