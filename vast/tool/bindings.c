/* The files that --in and --out name. */

#include "vast/tool/tool.h"

static void
free_binding (gpointer data)
{
  g_autofree ToolBinding *binding = data;

  g_free (binding->name);
  g_free (binding->path);
  g_free (binding->member);
  g_clear_object (&binding->file);
}

static const struct
{
  const gchar *suffix;
  ToolFormat format;
} formats[] = {
  { ".npy", TOOL_FORMAT_NPY },   { ".npz", TOOL_FORMAT_NPZ },    { ".csv", TOOL_FORMAT_TABLE },
  { ".tsv", TOOL_FORMAT_TABLE }, { ".txt", TOOL_FORMAT_TABLE },  { ".dat", TOOL_FORMAT_TABLE },
  { ".png", TOOL_FORMAT_IMAGE }, { ".jpg", TOOL_FORMAT_IMAGE },  { ".jpeg", TOOL_FORMAT_IMAGE },
  { ".tif", TOOL_FORMAT_IMAGE }, { ".tiff", TOOL_FORMAT_IMAGE },
};

/* Gives the length of the path, which ends in the last suffix that a colon or nothing follows, or 0. */
static gsize
find_format (const gchar *text, ToolFormat *format)
{
  for (const gchar *c = text + strlen (text); c-- > text;)
    for (guint i = 0; i < G_N_ELEMENTS (formats); i++)
      {
        gsize length = strlen (formats[i].suffix);

        *format = formats[i].format;
        if (g_ascii_strncasecmp (c, formats[i].suffix, length) == 0
            && (c[length] == ':' || c[length] == '\0'))
          return c - text + length;
      }
  return 0;
}

static gboolean
parse_binding (ToolBinding *self, const gchar *argument, gboolean is_output, GError **error)
{
  const gchar *equals = strchr (argument, '=');

  if (equals == NULL || equals == argument || equals[1] == '\0')
    return tool_fail_usage (error, "'%s' is not of the form NAME=FILE", argument);

  const gchar *path = equals + 1;
  gsize length = find_format (path, &self->format);

  if (length == 0)
    return tool_fail_usage (
        error,
        "the name '%s' does not end in .npy, .npz, .csv, .tsv, .txt, .dat, .png, .jpg or .tif",
        path);
  self->name = g_strndup (argument, equals - argument);
  self->path = g_strndup (path, length);
  self->member =
      path[length] == ':' && path[length + 1] != '\0' ? g_strdup (path + length + 1) : NULL;
  self->file = g_file_new_for_path (self->path);
  if (self->member != NULL && self->format != TOOL_FORMAT_NPZ
      && (is_output || self->format != TOOL_FORMAT_TABLE))
    return tool_fail_usage (
        error, "'%s' names a part of a file, which only an archive has, or a table that is read",
        path);
  if (is_output && self->format == TOOL_FORMAT_NPZ && self->member == NULL)
    self->member = g_strdup (self->name);
  return TRUE;
}

static gboolean
clash (const ToolBinding *a, const ToolBinding *b, gboolean are_outputs)
{
  return are_outputs ? g_file_equal (a->file, b->file) && g_strcmp0 (a->member, b->member) == 0
                     : g_str_equal (a->name, b->name);
}

GPtrArray *
tool_parse_bindings (gchar **arguments, gboolean are_outputs, GError **error)
{
  g_autoptr (GPtrArray) bindings = g_ptr_array_new_with_free_func (free_binding);

  for (guint i = 0; arguments != NULL && arguments[i] != NULL; i++)
    {
      g_ptr_array_add (bindings, g_new0 (ToolBinding, 1));
      if (!parse_binding (bindings->pdata[i], arguments[i], are_outputs, error))
        return NULL;
      for (guint earlier = 0; earlier < i; earlier++)
        if (clash (bindings->pdata[earlier], bindings->pdata[i], are_outputs))
          {
            g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                         "'%s' and '%s' name the same %s", arguments[earlier], arguments[i],
                         are_outputs ? "file" : "input");
            return NULL;
          }
    }
  return g_steal_pointer (&bindings);
}

/* Without a member, an archive gives its only array, or the one that has the input's name. */
VastArray *
tool_binding_read (const ToolBinding *self, VastDevice *device, GError **error)
{
  if (self->format == TOOL_FORMAT_IMAGE)
    return vast_load_image (self->file, device, error);
  if (self->format == TOOL_FORMAT_NPY)
    return vast_load_npy (self->file, device, error);
  if (self->member != NULL)
    return vast_load_npz (self->file, self->member, device, error);

  g_auto (GStrv) members = vast_list_npz (self->file, error);

  return members != NULL ? vast_load_npz (
             self->file, g_strv_length (members) == 1 ? members[0] : self->name, device, error)
                         : NULL;
}

static gboolean
is_float (VastDType dtype)
{
  return vast_dtype_is_of_kind (vast_dtype_get_real (dtype), "real floating", NULL);
}

static GBytes *
read_as_doubles (VastArray *array, VastDevice *host, GError **error)
{
  g_autoptr (VastArray) doubles =
      vast_asarray (array, host, VAST_DTYPE_FLOAT64, VAST_COPY_IF_NEEDED, error);

  return vast_array_to_bytes (doubles, error);
}

/* An integer that wraps moves by far more than float64 rounds it. */
static gboolean
check_unchanged (VastArray *original, VastArray *converted, GError **error)
{
  g_autoptr (GBytes) before = read_as_doubles (original, vast_array_get_device (original), error);
  g_autoptr (GBytes) after = read_as_doubles (converted, vast_array_get_device (original), error);

  if (before == NULL || after == NULL)
    return FALSE;
  return g_bytes_equal (before, after)
         || tool_fail (error, VAST_ERROR, VAST_ERROR_OVERFLOW,
                       "some values are out of range for %s",
                       vast_dtype_get_name (vast_array_get_dtype (converted)));
}

VastArray *
tool_binding_load (const ToolBinding *self, VastDevice *device, VastDType dtype, GError **error)
{
  g_autoptr (VastArray) original = tool_binding_read (self, vast_device_open ("cpu", NULL), error);

  if (original == NULL)
    return NULL;

  VastDType found = vast_array_get_dtype (original);

  if (is_float (found) && !is_float (dtype))
    {
      g_set_error (error, VAST_ERROR, VAST_ERROR_TYPE,
                   "%s holds %s, and floats are never converted to %s", self->path,
                   vast_dtype_get_name (found), vast_dtype_get_name (dtype));
      return NULL;
    }

  g_autoptr (VastArray) converted =
      vast_asarray (original, device, dtype, VAST_COPY_IF_NEEDED, error);

  if (converted != NULL
      && (found == dtype || is_float (dtype) || check_unchanged (original, converted, error)))
    return g_steal_pointer (&converted);
  g_prefix_error (error, "%s: ", self->path);
  return NULL;
}

/* Writes all that goes into the archive of binding @first, unless an earlier binding has done that. */
static gboolean
save_archive (const GPtrArray *bindings, const GPtrArray *arrays, guint first, GError **error)
{
  GFile *file = ((const ToolBinding *) bindings->pdata[first])->file;
  g_autofree const gchar **members = g_new0 (const gchar *, bindings->len + 1);
  g_autofree VastArray **chosen = g_new (VastArray *, bindings->len);
  guint count = 0;

  for (guint i = 0; i < bindings->len; i++)
    {
      const ToolBinding *binding = bindings->pdata[i];

      if (!g_file_equal (binding->file, file))
        continue;
      if (i < first)
        return TRUE;
      members[count] = binding->member;
      chosen[count++] = arrays->pdata[i];
    }
  return vast_save_npz (file, members, chosen, count, VAST_NPZ_UPDATE, error);
}

static gboolean
save_file (const ToolBinding *binding, VastArray *array, const ToolLevels *levels, GError **error)
{
  if (binding->format == TOOL_FORMAT_TABLE)
    return tool_save_table (binding, array, error);
  if (binding->format == TOOL_FORMAT_NPY)
    return vast_save_npy (binding->file, array, error);
  return vast_save_image_with_levels (binding->file, array, levels->bits, levels->black,
                                      levels->white, error);
}

gboolean
tool_save (const GPtrArray *bindings, const GPtrArray *arrays, const ToolLevels *levels,
           GError **error)
{
  for (guint i = 0; i < bindings->len; i++)
    {
      const ToolBinding *binding = bindings->pdata[i];

      if (binding->format == TOOL_FORMAT_NPZ
              ? !save_archive (bindings, arrays, i, error)
              : !save_file (binding, arrays->pdata[i], levels, error))
        return FALSE;
    }
  return TRUE;
}
