#include "vast/kernel/template-private.h"

#include <gio/gio.h>

#define RESOURCE_FOLDER "/org/vast/cl/"

struct _VastTemplates
{
  gint width;
  gboolean is_grid;
  GString *definitions;
  GHashTable *defined;
  GStringChunk *strings;
  const gchar *current; /* the template that is being expanded */
};

typedef struct
{
  gchar *prelude;
  GHashTable *functions; /* from a name, such as load_T, to its text */
} Library;

static const gchar *const vector_files[] = {
  "arithmetic.cl", "access.cl", "workarounds.cl", "functions.cl", "special.cl", NULL,
};

/* Procedures are printed as grid kernels are. */
static const gchar *const grid_files[] = {
  "arithmetic.cl", "grid.cl",    "procedures.cl", "matrices.cl", "fourier.cl",
  "special.cl",    "filters.cl", "selection.cl",  "groups.cl",   NULL,
};

static gchar *
read_resource (const gchar *name)
{
  g_autofree gchar *path = g_strconcat (RESOURCE_FOLDER, name, NULL);
  g_autoptr (GBytes) bytes = g_resources_lookup_data (path, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);

  return g_strndup (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
}

/* A function starts with "static" or with its comment, has its name at the start of a line, and
 * ends with a brace at the start of a line. */
static void
read_functions (GHashTable *functions, const gchar *name)
{
  g_autofree gchar *text = read_resource (name);
  g_autoptr (GRegex) pattern =
      g_regex_new ("^(?:/\\*(?:[^*]|\\*(?!/))*\\*/\\n)?static [^\\n]*\\n(\\w+) .*?^}\\n",
                   G_REGEX_MULTILINE | G_REGEX_DOTALL, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  for (g_regex_match (pattern, text, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL))
    g_hash_table_insert (functions, g_match_info_fetch (match, 1), g_match_info_fetch (match, 0));
}

static const Library *
get_library (gboolean is_grid)
{
  static Library libraries[2];
  Library *library = &libraries[is_grid];

  if (g_once_init_enter (&library->functions))
    {
      GHashTable *functions = g_hash_table_new (g_str_hash, g_str_equal);

      for (const gchar *const *name = is_grid ? grid_files : vector_files; *name != NULL; name++)
        read_functions (functions, *name);
      library->prelude = read_resource ("prelude.cl");
      g_once_init_leave (&library->functions, functions);
    }
  return library;
}

VastTemplates *
vast_templates_new (gint width, gboolean is_grid)
{
  VastTemplates *self = g_new (VastTemplates, 1);

  self->current = "";
  self->width = width;
  self->is_grid = is_grid;
  self->definitions = g_string_new (get_library (is_grid)->prelude);
  if (is_grid && width > 1)
    g_string_append_printf (
        self->definitions,
        "\n#define EACH_LANE _Pragma (\"unroll\") for (int lane = 0; lane < %d; lane++)\n", width);
  self->defined = g_hash_table_new (g_str_hash, g_str_equal);
  self->strings = g_string_chunk_new (4096);
  return self;
}

void
vast_templates_free (VastTemplates *self)
{
  g_string_free (self->definitions, TRUE);
  g_hash_table_unref (self->defined);
  g_string_chunk_free (self->strings);
  g_free (self);
}

const gchar *
vast_templates_get_definitions (VastTemplates *self)
{
  return self->definitions->str;
}

const gchar *
vast_templates_format (VastTemplates *self, const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree gchar *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  return g_string_chunk_insert (self->strings, text);
}

const gchar *
vast_dtype_get_source_name (VastDType dtype)
{
  static const gchar *const names[] = {
    [VAST_DTYPE_BOOL] = "uchar",    [VAST_DTYPE_INT8] = "char",      [VAST_DTYPE_INT16] = "short",
    [VAST_DTYPE_INT32] = "int",     [VAST_DTYPE_INT64] = "long",     [VAST_DTYPE_UINT8] = "uchar",
    [VAST_DTYPE_UINT16] = "ushort", [VAST_DTYPE_UINT32] = "uint",    [VAST_DTYPE_UINT64] = "ulong",
    [VAST_DTYPE_FLOAT32] = "float", [VAST_DTYPE_FLOAT64] = "double",
  };

  return names[dtype];
}

/* Appends what one of the template letters stands for; FALSE if @letter is none of them. */
static gboolean
append_letter (VastTemplates *self, GString *out, gchar letter, VastDType dtype)
{
  if (strchr ("STUMWPR", letter) == NULL)
    return FALSE;
  if (letter == 'U' || letter == 'M')
    dtype = vast_dtype_find (letter == 'U' ? VAST_KIND_UNSIGNED : VAST_KIND_SIGNED,
                             vast_dtype_get_size (dtype));
  if (letter == 'R' && dtype != VAST_DTYPE_FLOAT32)
    dtype = VAST_DTYPE_FLOAT64;
  if (letter != 'W')
    g_string_append (out, vast_dtype_get_source_name (dtype));
  if (letter == 'S' || (self->is_grid && letter != 'W' && letter != 'P'))
    return TRUE;
  if (self->width >= 10)
    g_string_append_c (out, '1');
  g_string_append_c (out, (gchar) ('0' + self->width % 10));
  return TRUE;
}

static void
instantiate (VastTemplates *self, const gchar *template_name, const gchar *name, VastDType dtype)
{
  const gchar *text = g_hash_table_lookup (get_library (self->is_grid)->functions, template_name);

  if (text == NULL || g_hash_table_contains (self->defined, name))
    return;
  g_hash_table_add (self->defined, g_string_chunk_insert (self->strings, name));

  const gchar *outer = self->current;

  /* Expanding first defines the functions that this one calls. */
  self->current = template_name;
  text = vast_templates_expand (self, text, dtype, NULL);
  self->current = outer;
  g_string_append_c (self->definitions, '\n');
  g_string_append (self->definitions, text);
}

static void
append_word (VastTemplates *self, GString *out, const gchar *word, VastDType dtype,
             const gchar *const *operands)
{
  gsize last = strlen (word) - 1;
  gsize start = out->len;

  /* Of a single number, OpenCL's own tests the sign. */
  if (self->is_grid && g_str_equal (word, "any"))
    return;
  if (operands != NULL && last == 0 && word[0] >= 'a' && word[0] <= 'd')
    g_string_append (out, operands[word[0] - 'a']);
  else if (g_str_equal (word, "LANES"))
    for (gint lane = 0; lane < self->width; lane++)
      g_string_append_printf (out, lane > 0 ? ", %d" : "%d", lane);
  else
    {
      g_string_append_len (out, word, (gssize) last);
      if ((last == 0 || !g_ascii_isupper (word[last - 1]))
          && append_letter (self, out, word[last], dtype))
        instantiate (self, word, out->str + start, dtype);
      else
        g_string_append_c (out, word[last]);
    }
}

static const gchar *
look_up_stand_in (const Library *library, const gchar *function)
{
  g_autofree gchar *name = g_strconcat (function, "_float_T", NULL);
  gpointer found = NULL;

  g_hash_table_lookup_extended (library->functions, name, &found, NULL);
  return found;
}

/* A workaround still calls the driver's function. */
gboolean
vast_templates_has_own_function (const gchar *name)
{
  const Library *library = get_library (FALSE);
  const gchar *found = look_up_stand_in (library, name);
  g_autofree gchar *call = g_strconcat (" ", name, " (", NULL);

  return found != NULL && strstr (g_hash_table_lookup (library->functions, found), call) == NULL;
}

/* The template that stands in for a function of OpenCL's, or else @word itself. */
static const gchar *
find_stand_in (VastTemplates *self, const gchar *word, VastDType dtype)
{
  const gchar *found =
      vast_dtype_is_float (dtype) ? look_up_stand_in (get_library (self->is_grid), word) : NULL;

  return found != NULL && !g_str_equal (found, self->current) ? found : word;
}

const gchar *
vast_templates_expand (VastTemplates *self, const gchar *text, VastDType dtype,
                       const gchar *const *operands)
{
  g_autoptr (GString) out = g_string_new (NULL);

  while (*text != '\0')
    {
      gchar word[64];
      gsize length = 0;

      while ((g_ascii_isalnum (*text) || *text == '_') && length < sizeof word - 1)
        word[length++] = *text++;
      word[length] = '\0';
      if (length > 0)
        append_word (self, out,
                     g_str_has_prefix (text, " (") ? find_stand_in (self, word, dtype) : word,
                     dtype, operands);
      else
        g_string_append_c (out, *text++);
    }
  return g_string_chunk_insert (self->strings, out->str);
}
