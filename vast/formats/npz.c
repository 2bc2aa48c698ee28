/* An .npz file is a zip archive of .npy files. */

#include "vast/core/error-private.h"
#include "vast/formats/files-private.h"
#include "vast/formats/formats.h"
#include "vast/formats/npy-private.h"
#include "vast/formats/zip-private.h"

#define SUFFIX ".npy"

G_DEFINE_FLAGS_TYPE (VastNpzFlags, vast_npz_flags, G_DEFINE_ENUM_VALUE (VAST_NPZ_NONE, "none"),
                     G_DEFINE_ENUM_VALUE (VAST_NPZ_COMPRESS, "compress"),
                     G_DEFINE_ENUM_VALUE (VAST_NPZ_UPDATE, "update"))

/* The name of the array in a member, or NULL if it holds something else. */
static gchar *
name_array (VastZip *zip, const gchar *path)
{
  if (g_str_has_suffix (path, SUFFIX))
    return g_strndup (path, strlen (path) - strlen (SUFFIX));
  return vast_zip_starts_with (zip, "\x93NUMPY") ? g_strdup (path) : NULL;
}

/* Lists the arrays in @names, and stops in the one that is @wanted. Its size is then in @size. */
static gboolean
scan (VastZip *zip, const gchar *wanted, GPtrArray *names, gint64 *size, GError **error)
{
  const gchar *path;

  while (vast_zip_next (zip, &path, size, error))
    {
      gchar *name = path != NULL ? name_array (zip, path) : NULL;

      if (name != NULL)
        g_ptr_array_add (names, name);
      if (path == NULL || (name != NULL && g_strcmp0 (name, wanted) == 0))
        return TRUE;
    }
  return FALSE;
}

/**
 * vast_list_npz:
 * @file: a file that `numpy.savez` could have written
 * @error: return location for an error
 *
 * Lists the arrays in an .npz file.
 *
 * Returns: (transfer full): their names
 */
gchar **
vast_list_npz (GFile *file, GError **error)
{
  g_return_val_if_fail (G_IS_FILE (file), NULL);

  if (vast_error_is_set (error))
    return NULL;

  g_autoptr (GPtrArray) names = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  g_autoptr (VastZip) zip = vast_zip_open (file, error);
  gint64 size;

  if (zip != NULL && scan (zip, NULL, names, &size, error))
    return g_strdupv ((gchar **) names->pdata);
  vast_prefix_error_with_file (error, file);
  return NULL;
}

/* Reads on to the end of the member, where its checksum is tested. */
static VastArray *
read_current (VastZip *zip, const gchar *member, gint64 size, VastDevice *device,
              VastNpyHeader *header, GError **error)
{
  g_autoptr (VastArray) array = vast_npy_read (vast_zip_read, zip, size, device, header, error);
  guint8 rest[4096];
  gssize count = sizeof rest;

  while (array != NULL && count == sizeof rest)
    count = vast_zip_read (zip, rest, sizeof rest, error);
  g_prefix_error (error, "member '%s': ", member);
  return count >= 0 ? g_steal_pointer (&array) : NULL;
}

static VastArray *
read_member (VastZip *zip, const gchar *member, VastDevice *device, GError **error)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  gint64 size;

  if (!scan (zip, member, names, &size, error))
    return NULL;
  if (!g_strv_contains ((const gchar *const *) names->pdata, member))
    {
      g_autofree gchar *found = g_strjoinv (", ", (gchar **) names->pdata);

      return vast_fail_null (error, VAST_ERROR_VALUE, "it has no member '%s'; it has %s", member,
                             names->len > 0 ? found : "none");
    }

  return read_current (zip, member, size, device, &(VastNpyHeader){ 0 }, error);
}

/* Members of foreign dtypes are left out, unless there are no others. @error is not NULL. */
static gboolean
read_members (VastZip *zip, VastDevice *device, GPtrArray *names, GPtrArray *arrays, GError **error)
{
  g_autoptr (GError) refusal = NULL;
  const gchar *path;
  gint64 size;

  while (vast_zip_next (zip, &path, &size, error) && path != NULL)
    {
      g_autofree gchar *name = name_array (zip, path);
      VastNpyHeader header = { 0 };

      if (name == NULL)
        continue;
      g_clear_error (&refusal);

      VastArray *array = read_current (zip, name, size, device, &header, &refusal);

      if (array == NULL && !header.is_foreign)
        {
          g_propagate_error (error, g_steal_pointer (&refusal));
          return FALSE;
        }
      if (array == NULL)
        continue;
      g_ptr_array_add (names, g_steal_pointer (&name));
      g_ptr_array_add (arrays, array);
    }
  if (*error == NULL && refusal != NULL && arrays->len == 0)
    g_propagate_error (error, g_steal_pointer (&refusal));
  return *error == NULL;
}

/**
 * vast_load_npz:
 * @file: a file that `numpy.savez` or `numpy.savez_compressed` could have written
 * @member: the name of an array in it
 * @device: (nullable): the device, or %NULL for the default
 * @error: return location for an error
 *
 * Reads one array from an .npz file.
 *
 * Returns: (transfer full): the array
 */
VastArray *
vast_load_npz (GFile *file, const gchar *member, VastDevice *device, GError **error)
{
  g_return_val_if_fail (G_IS_FILE (file) && member != NULL, NULL);

  if (vast_error_is_set (error))
    return NULL;

  g_autoptr (VastZip) zip = vast_zip_open (file, error);
  VastArray *array = zip != NULL ? read_member (zip, member, device, error) : NULL;

  vast_prefix_error_with_file (error, file);
  return array;
}

/**
 * vast_load_npz_all:
 * @file: a file that `numpy.savez` or `numpy.savez_compressed` could have written
 * @device: (nullable): the device, or %NULL for the default
 * @members: (out) (array zero-terminated=1) (transfer full): the name of each array
 * @n_arrays: (out): their number
 * @error: return location for an error
 *
 * Reads the arrays in an .npz file, in one pass. Members that hold text, records or other dtypes that Vast
 * lacks are left out, unless there are no others. [func@Vast.list_npz] lists those too.
 *
 * Returns: (array length=n_arrays) (transfer full): the arrays, followed by %NULL
 */
VastArray **
vast_load_npz_all (GFile *file, VastDevice *device, gchar ***members, gsize *n_arrays,
                   GError **error)
{
  g_return_val_if_fail (G_IS_FILE (file), NULL);

  g_autoptr (GPtrArray) names = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  g_autoptr (GPtrArray) arrays = g_ptr_array_new_null_terminated (1, g_object_unref, TRUE);
  g_autoptr (VastZip) zip = !vast_error_is_set (error) ? vast_zip_open (file, error) : NULL;
  g_autoptr (GError) failure = NULL;

  if (zip != NULL && read_members (zip, device, names, arrays, &failure))
    {
      *n_arrays = arrays->len;
      *members = (gchar **) g_ptr_array_free (g_steal_pointer (&names), FALSE);
      return (VastArray **) g_ptr_array_free (g_steal_pointer (&arrays), FALSE);
    }
  if (failure != NULL)
    g_propagate_error (error, g_steal_pointer (&failure));
  vast_prefix_error_with_file (error, file);
  return NULL;
}

typedef struct
{
  GFile *file;
  const gchar *const *members;
  VastArray **arrays;
  VastNpzFlags flags;
} Contents;

static gboolean
copy_member (VastZip *from, VastZip *to, GError **error)
{
  guint8 buffer[1 << 14];
  gssize count;

  while ((count = vast_zip_read (from, buffer, sizeof buffer, error)) > 0)
    if (!vast_zip_write (to, buffer, count, error))
      return FALSE;
  return count == 0;
}

static gboolean
copy_other_members (const Contents *contents, GHashTable *members, VastZip *to, GError **error)
{
  g_autoptr (VastZip) from = vast_zip_open (contents->file, error);
  gboolean compresses = (contents->flags & VAST_NPZ_COMPRESS) != 0;
  const gchar *path;
  gint64 size;

  while (from != NULL && vast_zip_next (from, &path, &size, error))
    {
      if (path == NULL)
        return TRUE;

      g_autofree gchar *name = name_array (from, path);

      if ((name == NULL || !g_hash_table_contains (members, name))
          && !(vast_zip_add (to, path, size, compresses || vast_zip_is_compressed (from), error)
               && copy_member (from, to, error)))
        break;
    }
  return FALSE;
}

static gboolean
write_member (VastZip *zip, const gchar *member, VastArray *array, gboolean compresses,
              GError **error)
{
  g_autoptr (GBytes) elements = vast_array_to_bytes (array, error);

  if (elements == NULL)
    return FALSE;

  g_autoptr (GBytes) header = vast_npy_header_print (array);
  g_autofree gchar *path = g_strconcat (member, SUFFIX, NULL);

  return vast_zip_add (zip, path,
                       (gint64) (g_bytes_get_size (header) + g_bytes_get_size (elements)),
                       compresses, error)
         && vast_zip_write (zip, g_bytes_get_data (header, NULL), g_bytes_get_size (header), error)
         && vast_zip_write (zip, g_bytes_get_data (elements, NULL), g_bytes_get_size (elements),
                            error);
}

static gboolean
add_name (GHashTable *members, const gchar *name, GError **error)
{
  if (!g_hash_table_add (members, (gpointer) name))
    return vast_fail (error, VAST_ERROR_VALUE, "the member '%s' is given twice", name);
  return strchr (name, '\\') == NULL
         || vast_fail (error, VAST_ERROR_VALUE,
                       "the name '%s' has a backslash, which an archive takes for a slash", name);
}

static gboolean
write_archive (GOutputStream *stream, gpointer data, GError **error)
{
  const Contents *contents = data;
  g_autoptr (GHashTable) members = g_hash_table_new (g_str_hash, g_str_equal);

  for (gsize i = 0; contents->members[i] != NULL; i++)
    if (!add_name (members, contents->members[i], error))
      return FALSE;

  g_autoptr (VastZip) zip = vast_zip_create (stream, error);

  if (zip == NULL
      || ((contents->flags & VAST_NPZ_UPDATE) && g_file_query_exists (contents->file, NULL)
          && !copy_other_members (contents, members, zip, error)))
    return FALSE;
  for (gsize i = 0; contents->members[i] != NULL; i++)
    if (!write_member (zip, contents->members[i], contents->arrays[i],
                       (contents->flags & VAST_NPZ_COMPRESS) != 0, error))
      return FALSE;
  return vast_zip_finish (zip, error);
}

/**
 * vast_save_npz:
 * @file: the file to write
 * @members: (array zero-terminated=1): a distinct name for each array
 * @arrays: (array length=n_arrays) (nullable): the arrays
 * @n_arrays: their number
 * @flags: how to write
 * @error: return location for an error
 *
 * Writes named arrays for `numpy.load`. A failure leaves an existing file as it was.
 *
 * Returns: whether it succeeded
 */
gboolean
vast_save_npz (GFile *file, const gchar *const *members, VastArray **arrays, gsize n_arrays,
               VastNpzFlags flags, GError **error)
{
  g_return_val_if_fail (G_IS_FILE (file) && members != NULL, FALSE);

  if (!vast_error_is_set (error) && g_strv_length ((gchar **) members) != n_arrays)
    return vast_fail (error, VAST_ERROR_VALUE, "%u names are given for %zu arrays",
                      g_strv_length ((gchar **) members), n_arrays);
  return (flags & VAST_NPZ_UPDATE ? vast_file_update : vast_file_write) (
      file, write_archive, &(Contents){ file, members, arrays, flags }, error);
}
