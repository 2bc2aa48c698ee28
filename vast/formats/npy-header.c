#include "vast/core/error-private.h"
#include "vast/formats/npy-private.h"

#define ALIGNMENT 64

static const gchar kind_letters[] = {
  [VAST_KIND_NONE] = '?',   [VAST_KIND_BOOL] = 'b',  [VAST_KIND_UNSIGNED] = 'u',
  [VAST_KIND_SIGNED] = 'i', [VAST_KIND_FLOAT] = 'f', [VAST_KIND_COMPLEX] = 'c',
};

/* The first group of @pattern, where that follows the key. */
static gchar *
find_value (const gchar *text, const gchar *key, const gchar *pattern)
{
  g_autofree gchar *entry = g_strdup_printf ("[{,]\\s*['\"]%s['\"]\\s*:\\s*%s", key, pattern);
  g_autoptr (GRegex) regex = g_regex_new (entry, G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  return g_regex_match (regex, text, 0, &match) ? g_match_info_fetch (match, 1) : NULL;
}

static gboolean
parse_dtype (VastNpyHeader *self, const gchar *text, GError **error)
{
  g_autofree gchar *records = find_value (text, "descr", "(\\[)");
  g_autofree gchar *code =
      find_value (text, "descr", "['\"]([<>|=]?[A-Za-z][][A-Za-z0-9]{0,16})['\"]");

  self->is_foreign = records != NULL || code != NULL;
  if (records != NULL)
    return vast_fail (error, VAST_ERROR_FORMAT, "it holds records, which Vast does not read");
  if (code == NULL)
    return vast_fail (error, VAST_ERROR_FORMAT, "its header names no dtype");

  const gchar *letter = g_ascii_isalpha (code[0]) ? code : code + 1;
  const gchar *kind = memchr (kind_letters, *letter, sizeof kind_letters);
  guint64 size = 0;

  if (*letter == 'O')
    return vast_fail (error, VAST_ERROR_FORMAT,
                      "it holds pickled Python objects, which Vast does not read");
  g_ascii_string_to_unsigned (letter + 1, 10, 1, 16, &size, NULL);
  self->is_half = *letter == 'f' && size == 2;
  self->dtype = kind != NULL ? vast_dtype_find (kind - kind_letters, size << self->is_half)
                             : VAST_DTYPE_INVALID;
  self->is_swapped = code[0] == '>';
  if (!vast_dtype_check (self->dtype, NULL))
    return vast_fail (error, VAST_ERROR_FORMAT, "its dtype '%s' is none of Vast's", code);
  self->is_foreign = FALSE;
  return TRUE;
}

static gboolean
parse_shape (const gchar *tuple, GArray *shape, GError **error)
{
  g_auto (GStrv) words = g_strsplit_set (tuple, ", L", -1); /* Python 2 wrote 3L */

  for (gchar **word = words; *word != NULL; word++)
    {
      gint64 extent = 0;

      if (**word == '\0')
        continue;
      if (!g_ascii_string_to_signed (*word, 10, 0, G_MAXINT64, &extent, NULL))
        return vast_fail (error, VAST_ERROR_FORMAT, "an extent in its header is too large");
      g_array_append_val (shape, extent);
    }
  if (vast_shape_check ((const gint64 *) shape->data, shape->len, FALSE, error))
    return TRUE;
  if (error != NULL)
    (*error)->code = VAST_ERROR_FORMAT;
  return FALSE;
}

gboolean
vast_npy_header_parse (VastNpyHeader *self, const gchar *text, GError **error)
{
  g_autofree gchar *order = find_value (text, "fortran_order", "(True|False)\\b");
  g_autofree gchar *tuple = find_value (text, "shape", "\\(((?: *\\d+L? *,)* *(?:\\d+L?)? *)\\)");
  g_autoptr (GArray) shape = g_array_new (FALSE, FALSE, sizeof (gint64));
  gint64 stride = 1;

  if (!parse_dtype (self, text, error))
    return FALSE;
  if (order == NULL || tuple == NULL)
    return vast_fail (error, VAST_ERROR_FORMAT, "its header has no valid '%s'",
                      order == NULL ? "fortran_order" : "shape");
  if (!parse_shape (tuple, shape, error))
    return FALSE;

  vast_layout_init (&self->layout, (const gint64 *) shape->data, shape->len);
  for (gint axis = 0; g_str_equal (order, "True") && axis < self->layout.rank; axis++)
    {
      self->layout.strides[axis] = stride;
      stride *= MAX (self->layout.shape[axis], 1);
    }
  return TRUE;
}

GBytes *
vast_npy_header_print (VastArray *array)
{
  static const gchar start[] = "\x93NUMPY\x01\x00\x00\x00";
  GString *text = g_string_new_len (start, sizeof start - 1);
  gsize size = vast_dtype_get_size (array->dtype);

  g_string_append_printf (text, "{'descr': '%c%c%zu', 'fortran_order': False, 'shape': %s, }",
                          size == 1 ? '|' : '<', kind_letters[vast_dtype_get_kind (array->dtype)],
                          size, VAST_SHAPE_TEXT (&array->layout));
  g_string_append_printf (text, "%*s\n", (gint) (ALIGNMENT - 1 - text->len % ALIGNMENT), "");

  guint16 length = GUINT16_TO_LE (text->len - (sizeof start - 1));

  memcpy (text->str + sizeof start - 1 - sizeof length, &length, sizeof length);
  return g_string_free_to_bytes (text);
}
