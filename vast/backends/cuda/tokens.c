#include "vast/backends/cuda/tokens-private.h"

#define SPACE "(?:\\s|\\\\\\r?\\n|//(?:[^\\n\\\\]++|\\\\.)*+|/\\*.*?\\*/)*+"
#define QUOTED(quote) quote "(?:[^" quote "\\\\\\n]++|\\\\.)*+" quote
#define NUMBER "\\.?\\d(?:[eEpP][+-]|'?\\w|\\.)*+"

static void
clear_token (gpointer token)
{
  g_free (((VastToken *) token)->before);
  g_free (((VastToken *) token)->text);
}

/* Whether there is a line break that is neither escaped nor in a block comment. */
static gboolean
breaks_line (const gchar *space)
{
  for (const gchar *c = space; *c != '\0'; c++)
    if (g_str_has_prefix (c, "/*") && strstr (c + 2, "*/") != NULL)
      c = strstr (c + 2, "*/") + 1;
    else if (*c == '\n' || g_str_has_prefix (c, "//"))
      return TRUE;
    else if (*c == '\\')
      c += c[1] == '\r' ? 2 : 1;
  return FALSE;
}

static void
mark_directives (GArray *tokens)
{
  guint directive = 0;

  for (guint i = 0; i < tokens->len; i++)
    {
      VastToken *token = vast_tokens_get (tokens, i);

      if (i == 0 || breaks_line (token->before))
        directive = vast_token_is (token, "#") ? i + 1 : 0;
      token->directive = directive;
      token->is_in_macro = directive > 0 && i > directive + 1
                           && vast_token_is (vast_tokens_get (tokens, directive), "define");
    }
}

GArray *
vast_tokens_new (const gchar *source)
{
  g_autoptr (GRegex) pattern = g_regex_new (
      "(" SPACE ")(" QUOTED ("\"") "|" QUOTED ("'") "|" NUMBER "|\\w++|<<=?|>>=?|##|.|\\z)",
      G_REGEX_DOTALL | G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  GArray *tokens = g_array_new (FALSE, FALSE, sizeof (VastToken));
  VastToken token = { NULL };

  g_array_set_clear_func (tokens, clear_token);
  for (g_regex_match (pattern, source, 0, &match); token.text == NULL || *token.text != '\0';
       g_match_info_next (match, NULL))
    {
      gboolean matches = g_match_info_matches (match);

      token.before = matches ? g_match_info_fetch (match, 1) : g_strdup ("");
      token.text = matches ? g_match_info_fetch (match, 2) : g_strdup ("");
      g_array_append_val (tokens, token);
    }
  mark_directives (tokens);
  return tokens;
}

VastToken *
vast_tokens_get (const GArray *tokens, guint index)
{
  return &g_array_index (tokens, VastToken, MIN (index, tokens->len - 1));
}

gboolean
vast_token_is (const VastToken *self, const gchar *text)
{
  return g_str_equal (self->text, text);
}

gboolean
vast_token_is_word (const VastToken *self)
{
  return g_ascii_isalpha (*self->text) || *self->text == '_';
}

gboolean
vast_token_is_among (const VastToken *self, const gchar *choices)
{
  gsize length = strlen (self->text);

  for (const gchar *found = choices;
       length > 0 && (found = strstr (found + 1, self->text)) != NULL;)
    if (found[-1] == ' ' && found[length] == ' ')
      return TRUE;
  return FALSE;
}

guint
vast_tokens_find_closing (const GArray *tokens, guint index)
{
  for (gint depth = 0; index + 1 < tokens->len; index++)
    {
      depth += vast_token_is_among (vast_tokens_get (tokens, index), " ( [ { ");
      depth -= vast_token_is_among (vast_tokens_get (tokens, index), " ) ] } ");
      if (depth == 0)
        break;
    }
  return index;
}

gchar *
vast_tokens_join (const GArray *tokens, guint first, guint end)
{
  GString *text = g_string_new (NULL);

  for (guint i = first; i < end; i++)
    g_string_append_printf (text, "%s%s",
                            i > first && *vast_tokens_get (tokens, i)->before != '\0' ? " " : "",
                            vast_tokens_get (tokens, i)->text);
  return g_string_free (text, FALSE);
}

gchar *
vast_tokens_locate (const GArray *tokens, guint index)
{
  g_autofree gchar *file = g_strdup ("source");
  gint64 line = 1;

  for (guint i = 0; i <= index; i++)
    {
      const VastToken *token = vast_tokens_get (tokens, i), *name = vast_tokens_get (tokens, i + 2);

      for (const gchar *c = token->before; *c != '\0'; c++)
        line += *c == '\n';
      if (token->directive != i || i == 0 || !vast_token_is (token, "line"))
        continue;
      line = g_ascii_strtoll (vast_tokens_get (tokens, i + 1)->text, NULL, 10) - 1;
      if (*name->text == '"')
        {
          g_free (file);
          file = g_strndup (name->text + 1, MAX (strlen (name->text), 2) - 2);
        }
    }
  return g_strdup_printf ("%s:%" G_GINT64_FORMAT, file, line);
}

void
vast_token_replace (VastToken *self, gchar *text)
{
  g_free (self->text);
  self->text = text;
}
