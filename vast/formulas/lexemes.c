#include "vast/formulas/formulas-private.h"

#include <errno.h>

static gboolean
continues_name (const gchar *text)
{
  return *text == '_' || g_unichar_isalnum (g_utf8_get_char (text));
}

static gboolean
has_radix (const gchar *number)
{
  return number[0] == '0' && number[1] != '\0' && strchr ("xXoObB", number[1]) != NULL;
}

/* It takes all that looks like part of the number, which is checked when its value is read. */
static const gchar *
find_end_of_number (const gchar *start)
{
  const gchar *end = start + 1;

  while (
      g_ascii_isalnum (*end) || *end == '_' || *end == '.'
      || ((*end == '-' || *end == '+') && g_ascii_tolower (end[-1]) == 'e' && !has_radix (start)))
    end++;
  return end;
}

VastLexeme
vast_lexeme_read (const gchar *text)
{
  static const gchar *const pairs[] = { "**", "//", "<<", ">>", "<=", ">=", "==", "!=" };
  const gchar *start = text + strspn (text, " \t\r\n"), *end = start;

  if (*start == '\0')
    return (VastLexeme){ VAST_LEXEME_END, start };
  if (g_ascii_isdigit (start[*start == '.']))
    return (VastLexeme){ VAST_LEXEME_NUMBER, start, (gint) (find_end_of_number (start) - start) };
  while (continues_name (end))
    end = g_utf8_next_char (end);
  if (end > start)
    return (VastLexeme){ VAST_LEXEME_NAME, start, (gint) (end - start) };
  if ((*start == '\'' || *start == '"') && (end = strchr (start + 1, *start)) != NULL)
    return (VastLexeme){ VAST_LEXEME_TEXT, start, (gint) (end + 1 - start) };
  for (gsize i = 0; i < G_N_ELEMENTS (pairs); i++)
    if (strncmp (start, pairs[i], 2) == 0)
      return (VastLexeme){ VAST_LEXEME_SIGN, start, 2 };
  return (VastLexeme){ VAST_LEXEME_SIGN, start, (gint) (g_utf8_next_char (start) - start) };
}

gboolean
vast_lexeme_is (VastLexeme self, const gchar *text)
{
  return strncmp (self.start, text, self.length) == 0 && text[self.length] == '\0';
}

/* As in Python, a decimal integer has no leading zero, which C would take for octal. */
static gboolean
is_number (const gchar *text)
{
  static const gchar pattern[] =
      "(?i)^(?:0x(?:_?[0-9a-f])++|0o(?:_?[0-7])++|0b(?:_?[01])++|(?!0[0_]*+[1-9][0-9_]*+$)"
      "(?:([0-9](?:_?[0-9])*+)(?:\\.(?1)?)?|\\.(?1))(?:e[-+]?(?1))?j?)$";
  static GRegex *regex;

  if (g_once_init_enter (&regex))
    g_once_init_leave (&regex, g_regex_new (pattern, 0, 0, NULL));
  return g_regex_match (regex, text, 0, NULL);
}

gboolean
vast_lexeme_to_scalar (VastLexeme self, VastScalar *scalar, GError **error)
{
  g_autoptr (GString) text = g_string_ascii_down (g_string_new_len (self.start, self.length));

  if (!is_number (text->str))
    return vast_fail (error, VAST_ERROR_FORMAT, "'%.*s' is not a number", self.length, self.start);
  g_string_replace (text, "_", "", 0);
  if (!has_radix (text->str) && strpbrk (text->str, ".ej") != NULL)
    {
      gdouble value = g_ascii_strtod (text->str, NULL);

      *scalar = g_str_has_suffix (text->str, "j") ? VAST_COMPLEX (0, value) : VAST_REAL (value);
      return TRUE;
    }

  gint letter = has_radix (text->str) ? text->str[1] : 0;
  guint radix = letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'b' ? 2 : 10;

  errno = 0;

  guint64 value = g_ascii_strtoull (text->str + (radix != 10 ? 2 : 0), NULL, radix);

  if (errno == ERANGE)
    return vast_fail (error, VAST_ERROR_OVERFLOW,
                      "the integer does not fit in 64 bits; write it as a float");
  *scalar = value > G_MAXINT64 ? VAST_NATURAL (value) : VAST_INTEGER ((gint64) value);
  return TRUE;
}
