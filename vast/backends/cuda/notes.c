/* Reads the comments that cl/notes.cuh leaves in PTX. Notes are kept as lines, each a word and its values. */

#include "vast/backends/cuda/dialect-private.h"
#include "vast/backends/cuda/tokens-private.h"
#include "vast/core/error-private.h"
#include "vast/kernel/template-private.h"

#define OWN_MEMORY "vast_local_memory"

typedef struct
{
  gchar *symbol;
  gchar *name; /* NULL if a macro hid the kernel from the translation */
  GString *notes;
} Entry;

static void
clear_entry (gpointer data)
{
  Entry *entry = data;

  g_free (entry->symbol);
  g_free (entry->name);
  g_string_free (entry->notes, TRUE);
}

/* One in a namespace is mangled as _ZN, each part after its length, and E. */
static gchar *
demangle (const gchar *symbol)
{
  const gchar *last = symbol;
  gsize length = strlen (symbol);

  if (g_str_has_prefix (symbol, "_ZN"))
    for (gchar *part = (gchar *) symbol + strlen ("_ZN"); g_ascii_isdigit (*part); part += length)
      {
        length = g_ascii_strtoull (part, &part, 10);
        length = MIN (length, strlen (part));
        last = part;
      }
  return g_strndup (last, length);
}

/* @body, and the functions that it calls in turn. Each ends with a brace at the start of a line. */
static gchar *
gather_reachable (const gchar *ptx, const gchar *body)
{
  g_autoptr (GRegex) pattern =
      g_regex_new ("\\.func\\s+(?:\\([^)]*\\)\\s*)?([\\w$]+)[^;{]*+\\{.*?\\n\\}",
                   G_REGEX_DOTALL | G_REGEX_RAW, 0, NULL);
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  const gchar *end = strstr (body, "\n}");
  GString *text = g_string_new_len (body, end != NULL ? end - body : -1);

  for (gsize length = 0; length < text->len;)
    {
      g_autoptr (GMatchInfo) match = NULL;

      length = text->len;
      for (g_regex_match (pattern, ptx, 0, &match); g_match_info_matches (match);
           g_match_info_next (match, NULL))
        {
          g_autofree gchar *name = g_match_info_fetch (match, 1),
                           *function = g_match_info_fetch (match, 0);

          if (strstr (text->str, name) != NULL && g_hash_table_add (seen, g_strdup (name)))
            g_string_append (text, function);
        }
    }
  return g_string_free (text, FALSE);
}

/* All arrays that are `extern __shared__` are the same memory, so the first one stands for them. */
static void
note_dynamic_memory (Entry *entry, const gchar *ptx, const gchar *body)
{
  g_autoptr (GRegex) pattern = g_regex_new ("^\\.extern \\.shared .* (\\w+)\\[\\];",
                                            G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  for (g_regex_match (pattern, ptx, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL))
    {
      g_autofree gchar *name = g_match_info_fetch (match, 1);
      g_autofree gchar *use = g_strdup_printf ("[ \\[]%s[];+]", name);
      g_autofree gchar *code =
          g_str_equal (name, OWN_MEMORY) ? g_strdup ("") : gather_reachable (ptx, body);

      if (g_regex_match_simple (use, code, G_REGEX_RAW, 0))
        {
          g_autofree gchar *plain = demangle (name);

          g_string_append_printf (entry->notes, "dynamic %s\n", plain);
          return;
        }
    }
}

static void
collect_notes (Entry *entry, const gchar *body)
{
  g_autoptr (GRegex) pattern = g_regex_new ("/\\* vast (.*) \\*/", G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  for (g_regex_match (pattern, body, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL))
    {
      g_autofree gchar *note = g_match_info_fetch (match, 1);

      if (g_str_has_prefix (note, "kernel ") && entry->name == NULL)
        entry->name = g_strdup (note + strlen ("kernel "));
      g_string_append_printf (entry->notes, "%s\n", note);
    }
}

static GArray *
list_entries (const gchar *ptx)
{
  g_auto (GStrv) bodies = g_strsplit (ptx, ".entry ", -1);
  GArray *entries = g_array_new (FALSE, FALSE, sizeof (Entry));

  g_array_set_clear_func (entries, clear_entry);
  for (guint i = 1; bodies[0] != NULL && bodies[i] != NULL; i++)
    {
      Entry entry = { g_strndup (bodies[i], strcspn (bodies[i], "( \n")), NULL,
                      g_string_new (NULL) };

      collect_notes (&entry, bodies[i]);
      note_dynamic_memory (&entry, ptx, bodies[i]);
      g_array_append_val (entries, entry);
    }
  return entries;
}

gchar *
vast_cuda_find_kernel (const gchar *ptx, const gchar *name, const gchar *symbol, gchar **notes,
                       GError **error)
{
  g_autoptr (GArray) entries = list_entries (ptx);
  g_autoptr (GString) names = g_string_new (entries->len == 0 ? "none" : "");
  const Entry *found = NULL;
  guint n_found = 0;

  for (guint i = 0; i < entries->len; i++)
    {
      const Entry *entry = &g_array_index (entries, Entry, i);

      if (entry->name == NULL)
        return vast_fail_null (
            error, VAST_ERROR_NOT_SUPPORTED,
            "a macro or a directive splits the head of the kernel %s, which on CUDA must "
            "be whole, from its keyword to its brace",
            entry->symbol);
      g_string_append_printf (names, "%s%s", i > 0 ? ", " : "", entry->name);
      if (symbol != NULL ? g_str_equal (symbol, entry->symbol)
                         : name == NULL || g_str_equal (name, entry->name))
        {
          found = entry;
          n_found++;
        }
    }
  if (name == NULL && n_found != 1)
    return vast_fail_null (error, VAST_ERROR_BUILD, "no kernel is named, and the source has %s",
                           names->str);
  if (n_found != 1)
    return vast_fail_null (error, VAST_ERROR_BUILD, "the source has %s kernel '%s'; it has %s",
                           n_found == 0 ? "no" : "more than one", name, names->str);
  *notes = g_strdup (found->notes->str);
  return g_strdup (found->symbol);
}

/* The name is the last word outside brackets, and the type as it is written the last word before it. */
static void
read_parameters (const gchar *text, GArray *declarations)
{
  g_autoptr (GArray) tokens = vast_tokens_new (text);
  const gchar *words[2] = { "", "" };

  for (guint i = 1; i + 1 < tokens->len; i++)
    {
      const VastToken *token = vast_tokens_get (tokens, i);

      if (vast_token_is_among (token, " ( [ "))
        i = vast_tokens_find_closing (tokens, i);
      else if (vast_token_is (token, "<"))
        while (i + 2 < tokens->len && !vast_token_is_among (vast_tokens_get (tokens, i), " > >> "))
          i++;
      else if (vast_token_is_among (token, " , ) "))
        g_array_append_vals (declarations,
                             &(VastDeclaration){ g_strdup (words[1]), g_strdup (words[0]) }, 1);
      else if (vast_token_is_word (token)
               && !vast_token_is_among (token, " const volatile __restrict__ "))
        {
          words[0] = words[1];
          words[1] = token->text;
        }
    }
}

static gint64
read_number (gchar *const *values, guint index)
{
  return index < g_strv_length ((gchar **) values) ? g_ascii_strtoll (values[index], NULL, 10) : 0;
}

/* The values are whether it is a pointer and is const, then the kind, size and lanes of a number. */
static void
read_type (gchar *const *values, VastDeclaration *declaration)
{
  static const VastKind kinds[] = { VAST_KIND_BOOL, VAST_KIND_SIGNED, VAST_KIND_UNSIGNED,
                                    VAST_KIND_FLOAT };
  gint64 kind = read_number (values, 2), lanes = read_number (values, 4);

  declaration->is_pointer = read_number (values, 0) != 0;
  declaration->is_const = read_number (values, 1) != 0;
  declaration->space = declaration->is_pointer ? VAST_SPACE_GLOBAL : VAST_SPACE_VALUE;
  if (lanes == 0 || g_str_has_prefix (declaration->type, "vast_"))
    return;

  VastDType dtype = vast_dtype_find (kinds[kind % 4], read_number (values, 3));

  g_free (declaration->type);
  declaration->type =
      dtype == VAST_DTYPE_BOOL ? g_strdup ("vast_bool")
      : lanes == 1             ? g_strdup (vast_dtype_get_source_name (dtype))
                   : g_strdup_printf ("%s%d", vast_dtype_get_source_name (dtype), (gint) lanes);
}

static void
mark_local (GArray *declarations, const gchar *name)
{
  for (guint i = 0; i < declarations->len; i++)
    if (g_str_equal (g_array_index (declarations, VastDeclaration, i).name, name))
      g_array_index (declarations, VastDeclaration, i).space = VAST_SPACE_LOCAL;
}

void
vast_cuda_read_notes (const gchar *notes, VastKernelInfo *info)
{
  g_auto (GStrv) lines = g_strsplit (notes, "\n", -1);
  GArray *declarations = info->declarations = vast_declarations_new ();
  guint n_typed = 0;

  for (gchar **line = lines; *line != NULL && strchr (*line, ' ') != NULL; line++)
    {
      const gchar *rest = strchr (*line, ' ') + 1;
      g_auto (GStrv) values = g_strsplit (rest, " ", -1);

      if (g_str_has_prefix (*line, "kernel ") && info->name == NULL)
        info->name = g_strdup (rest);
      else if (g_str_has_prefix (*line, "parameters "))
        read_parameters (rest, declarations);
      else if (g_str_has_prefix (*line, "type ") && n_typed < declarations->len)
        read_type (values, &g_array_index (declarations, VastDeclaration, n_typed++));
      else if (g_str_has_prefix (*line, "end "))
        g_array_set_size (declarations, n_typed);
      else if (g_str_has_prefix (*line, "local "))
        mark_local (declarations, rest);
      else if (g_str_has_prefix (*line, "dynamic "))
        g_array_append_vals (
            declarations,
            &(VastDeclaration){ g_strdup (rest), g_strdup ("void"), VAST_SPACE_LOCAL, TRUE }, 1);
      else if (g_str_has_prefix (*line, "group "))
        for (guint i = 0; i < VAST_MAX_DIMENSIONS; i++)
          info->required_group[i] = read_number (values, i);
    }
}
