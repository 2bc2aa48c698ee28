/* One file a kernel, named by the hash of its source and of the driver. It holds the SHA-256 of the
 * binary in hexadecimal, then the binary, since a driver may crash on a damaged one. */

#include "vast/device/program-private.h"

#define CHECKSUM_LENGTH 64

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

  return memcmp (checksum, contents, CHECKSUM_LENGTH) == 0 ? g_steal_pointer (&binary) : NULL;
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
}
