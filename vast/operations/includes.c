/* Conditions are left to the compiler. So every include that can be found is written out, and one that
 * cannot stays as it is, to be an error only if the compiler reaches it. */

#include "vast/core/error-private.h"
#include "vast/core/text-private.h"
#include "vast/operations/includes-private.h"

#define HEADER "cl/vast.h"
#define UNNAMED "source"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define MAX_TEXT_BYTES (16 << 20)
#define MAX_DEPTH 64

typedef struct
{
  VastExpansion *result;
  GString *text;
  GString *portable_text;
  GPtrArray *folders;
  GPtrArray *open_files;
} Expander;

static gboolean expand (Expander *self, const gchar *source, GFile *file, GError **error);

static void
append_line (Expander *self, const gchar *line)
{
  g_string_append_c (g_string_append (self->text, line), '\n');
  g_string_append_c (g_string_append (self->portable_text, line), '\n');
}

static void
append_place (GString *text, guint line, const gchar *name)
{
  g_autoptr (GString) escaped = g_string_new (name);

  g_string_replace (escaped, "\\", "\\\\", 0);
  g_string_replace (escaped, "\"", "\\\"", 0);
  g_string_replace (escaped, "\n", "\\n", 0);
  g_string_append_printf (text, "#line %u \"%s\"\n", line, escaped->str);
}

/* Makes the compiler count from @line of @file. */
static void
mark_place (Expander *self, guint line, GFile *file)
{
  g_autofree gchar *name = file != NULL ? g_file_get_parse_name (file) : g_strdup (UNNAMED);
  g_autofree gchar *basename = g_path_get_basename (name);

  append_place (self->text, line, name);
  append_place (self->portable_text, line, basename);
}

/* Whether a block comment is open after @line. */
static gboolean
ends_in_comment (const gchar *line, gboolean in_comment)
{
  gchar quote = '\0';

  for (const gchar *c = line; *c != '\0'; c++)
    if (quote != '\0' && *c == '\\' && c[1] != '\0')
      c++;
    else if (quote != '\0' || (!in_comment && (*c == '"' || *c == '\'')))
      quote = (gchar) (quote == '\0' ? *c : *c == quote ? '\0' : quote);
    else if (!in_comment && g_str_has_prefix (c, "//"))
      break;
    else if (g_str_has_prefix (c, in_comment ? "*/" : "/*"))
      {
        in_comment = !in_comment;
        c++;
      }
  return in_comment;
}

/* What follows a directive on its line, or NULL if the line is something else. */
static const gchar *
match_directive (const gchar *line, const gchar *directive)
{
  line += strspn (line, " \t");
  if (*line != '#')
    return NULL;
  line += 1 + strspn (line + 1, " \t");
  return g_str_has_prefix (line, directive)
             ? line + strlen (directive) + strspn (line + strlen (directive), " \t")
             : NULL;
}

static GFile *
find_include (Expander *self, const gchar *name, GFile *includer)
{
  g_autoptr (GFile) beside =
      includer != NULL ? g_file_get_parent (includer) : g_file_new_for_path (".");

  for (guint i = 0; i <= self->folders->len; i++)
    {
      g_autoptr (GFile) file =
          g_file_resolve_relative_path (i == 0 ? beside : self->folders->pdata[i - 1], name);

      if (g_file_query_file_type (file, G_FILE_QUERY_INFO_NONE, NULL) == G_FILE_TYPE_REGULAR)
        return g_steal_pointer (&file);
    }
  return NULL;
}

static gboolean
expand_file (Expander *self, GFile *file, GError **error)
{
  /* A file that includes itself has a guard, which would leave nothing of it. */
  if (g_ptr_array_find_with_equal_func (self->open_files, file, (GEqualFunc) g_file_equal, NULL))
    return TRUE;
  if (self->text->len > MAX_TEXT_BYTES || self->open_files->len > MAX_DEPTH)
    return vast_fail (error, VAST_ERROR_BUILD, "its includes are more than %d deep or %d MiB long",
                      MAX_DEPTH, MAX_TEXT_BYTES >> 20);

  g_autofree gchar *source = vast_text_load (file, error);

  if (source == NULL)
    return FALSE;
  g_ptr_array_add (self->open_files, file);
  mark_place (self, 1, file);

  gboolean succeeded = expand (self, source, file, error);

  g_ptr_array_remove (self->open_files, file);
  return succeeded;
}

/* Handles what follows #include on line @number of @file. */
static gboolean
expand_include (Expander *self, const gchar *line, const gchar *operand, guint number, GFile *file,
                GError **error)
{
  const gchar *end =
      *operand == '"' || *operand == '<' ? strchr (operand + 1, *operand == '<' ? '>' : '"') : NULL;
  g_autofree gchar *name = end != NULL ? g_strndup (operand + 1, end - operand - 1) : NULL;
  gboolean is_header = g_strcmp0 (name, HEADER) == 0;
  g_autoptr (GFile) included = name != NULL && !is_header ? find_include (self, name, file) : NULL;

  /* valac asks for what OpenCL C has built in. */
  if (g_strcmp0 (name, "stdbool.h") == 0)
    {
      append_line (self, end + 1);
      return TRUE;
    }
  self->result->is_partial |= name == NULL;
  self->result->uses_header |= is_header;
  if (is_header)
    {
      g_string_append_printf (self->text, "%s\n", end + 1);
      g_string_append_printf (self->portable_text, "%s\n", line);
      return TRUE;
    }
  if (included == NULL)
    {
      append_line (self, line);
      return TRUE;
    }
  if (!expand_file (self, included, error))
    return FALSE;
  mark_place (self, number, file);
  append_line (self, end + 1);
  return TRUE;
}

static gboolean
expand (Expander *self, const gchar *source, GFile *file, GError **error)
{
  g_auto (GStrv) lines = g_strsplit (
      source + (g_str_has_prefix (source, BYTE_ORDER_MARK) ? strlen (BYTE_ORDER_MARK) : 0), "\n",
      -1);
  gboolean in_comment = FALSE, is_guarded = FALSE;

  for (guint i = 0; lines[i] != NULL && (lines[i + 1] != NULL || *lines[i] != '\0'); i++)
    {
      const gchar *operand = in_comment ? NULL : match_directive (lines[i], "include");
      const gchar *pragma = in_comment || is_guarded ? NULL : match_directive (lines[i], "pragma");

      if (pragma != NULL && g_str_has_prefix (pragma, "once"))
        {
          g_autofree gchar *hash = g_compute_checksum_for_string (G_CHECKSUM_SHA1, source, -1);
          g_autofree gchar *guard =
              g_strdup_printf ("#ifndef ONCE_%s\n#define ONCE_%s", hash, hash);

          append_line (self, guard);
          mark_place (self, i + 2, file);
          is_guarded = TRUE;
        }
      else if (operand == NULL)
        append_line (self, lines[i]);
      else if (!expand_include (self, lines[i], operand, i + 1, file, error))
        return FALSE;
      in_comment = ends_in_comment (lines[i], in_comment);
    }
  if (is_guarded)
    append_line (self, "#endif");
  return TRUE;
}

/* The CUDA toolkit's headers are left to NVRTC: they are too many, and change only with it. */
static void
add_folder (GPtrArray *folders, const gchar *path)
{
  g_autofree gchar *runtime = g_build_filename (path, "cuda_runtime.h", NULL);
  g_autofree gchar *library = g_build_filename (path, "cuda", "std", NULL);

  if (!g_file_test (runtime, G_FILE_TEST_EXISTS) && !g_file_test (library, G_FILE_TEST_EXISTS))
    g_ptr_array_add (folders, g_file_new_for_path (path));
}

static GPtrArray *
list_include_folders (const gchar *options)
{
  GPtrArray *folders = g_ptr_array_new_with_free_func (g_object_unref);
  g_auto (GStrv) words = NULL;

  if (options == NULL || !g_shell_parse_argv (options, NULL, &words, NULL))
    return folders;
  for (gchar **word = words; *word != NULL; word++)
    if (g_str_has_prefix (*word, "-I") && ((*word)[2] != '\0' || word[1] != NULL))
      add_folder (folders, (*word)[2] != '\0' ? *word + 2 : word[1]);
  return folders;
}

gboolean
vast_expansion_init (VastExpansion *self, const gchar *source, GFile *file, const gchar *options,
                     GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GString) portable_text = g_string_new (NULL);
  g_autoptr (GPtrArray) folders = list_include_folders (options);
  g_autoptr (GPtrArray) open_files = g_ptr_array_new ();
  Expander expander = { self, text, portable_text, folders, open_files };

  *self = (VastExpansion){ NULL };
  if (source == NULL && file == NULL)
    return vast_fail (error, VAST_ERROR_STATE, "it has neither a source nor a file");
  if (source != NULL)
    append_place (text, 1, UNNAMED);
  if (source != NULL ? !expand (&expander, source, file, error)
                     : !expand_file (&expander, file, error))
    return FALSE;
  self->text = g_strdup (text->str);
  self->portable_text = g_strdup (portable_text->str);
  return TRUE;
}

void
vast_expansion_clear (VastExpansion *self)
{
  g_clear_pointer (&self->text, g_free);
  g_clear_pointer (&self->portable_text, g_free);
}
