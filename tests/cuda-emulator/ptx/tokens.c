/* Splits PTX into tokens, and steps through them. */

#include "ptx/parser.h"

static gboolean
is_word_character (char character)
{
  return g_ascii_isalnum (character) || character == '_' || character == '$' || character == '%';
}

/* Dots join the words of an opcode, but each directive stands alone. */
static const char *
find_token_end (const char *start)
{
  const char *end = start + 1;

  if (*start == '"')
    {
      end += strcspn (end, "\"\n");
      return end + (*end == '"');
    }
  if (*start != '.' && !is_word_character (*start))
    return end;
  while (is_word_character (*end) || (*end == '.' && *start != '.') || strncmp (end, "::", 2) == 0)
    end += *end == ':' ? 2 : 1;
  return end;
}

/* Returns @start if there is neither space nor a comment. */
static const char *
find_blank_end (const char *start)
{
  if (strncmp (start, "//", 2) == 0)
    return start + strcspn (start, "\n");
  if (strncmp (start, "/*", 2) == 0)
    {
      const char *closer = strstr (start + 2, "*/");

      return closer != NULL ? closer + 2 : start + strlen (start);
    }
  return start + (g_ascii_isspace (*start) ? 1 : 0);
}

void
parser_split (Parser *self, const char *text)
{
  Token token = { .line = 1 };

  while (*text != '\0')
    {
      const char *end = find_blank_end (text);

      if (end == text)
        {
          end = find_token_end (text);
          token.text = g_string_chunk_insert_len (self->strings, text, end - text);
          g_array_append_val (self->tokens, token);
        }
      for (; text < end; text++)
        token.line += *text == '\n';
    }
  token.text = "";
  g_array_append_val (self->tokens, token);
}

const char *
parser_peek (const Parser *self, guint ahead)
{
  return g_array_index (self->tokens, Token, MIN (self->position + ahead, self->tokens->len - 1))
      .text;
}

const char *
parser_take (Parser *self)
{
  const char *text = parser_peek (self, 0);

  if (*text == '\0')
    parser_fail (self, "the text ends early");
  else
    self->position++;
  return text;
}

/* The line of the token last taken. */
guint
parser_get_line (const Parser *self)
{
  return g_array_index (self->tokens, Token, MAX (self->position, 1) - 1).line;
}

gboolean
parser_is_at (const Parser *self, const char *text)
{
  return g_str_equal (parser_peek (self, 0), text);
}

gboolean
parser_accept (Parser *self, const char *text)
{
  if (!parser_is_at (self, text))
    return FALSE;
  self->position++;
  return TRUE;
}

void
parser_expect (Parser *self, const char *text)
{
  if (!parser_accept (self, text))
    parser_fail (self, "expected “%s” but found “%s”", text, parser_peek (self, 0));
}

/* The condition of a loop over a list, which takes the commas and the closer. */
gboolean
parser_continues_until (Parser *self, const char *closer)
{
  parser_accept (self, ",");
  if (parser_is_at (self, ""))
    parser_expect (self, closer);
  return self->error == NULL && !parser_accept (self, closer);
}

void
parser_skip_past (Parser *self, const char *closer)
{
  while (parser_continues_until (self, closer))
    parser_take (self);
}

void
parser_skip_line (Parser *self)
{
  guint line = parser_get_line (self);

  while (!parser_is_at (self, "")
         && g_array_index (self->tokens, Token, self->position).line == line)
    self->position++;
}

gboolean
parser_is_at_number (const Parser *self)
{
  return g_ascii_isdigit (*parser_peek (self, 0)) || parser_is_at (self, "-");
}

guint64
parser_take_number (Parser *self, Type type)
{
  gboolean is_negative = parser_accept (self, "-");
  const char *text = parser_take (self);
  int prefix = text[0] == '0' ? g_ascii_tolower (text[1]) : 0;
  gboolean is_hexadecimal_float = prefix == 'f' || prefix == 'd';
  char *end = NULL;
  guint64 bits = is_hexadecimal_float ? g_ascii_strtoull (text + 2, &end, 16)
                                      : g_ascii_strtoull (text, &end, 0);
  double value = prefix == 'f' ? read_single (NULL, bits) : read_double (NULL, bits);
  gboolean is_decimal_float = *end == '.';

  if (is_decimal_float)
    value = g_ascii_strtod (text, &end);
  if (end == text || (*end != '\0' && !g_str_equal (end, "U")))
    parser_fail (self, "“%s” is not a number", text);

  if (!is_hexadecimal_float && !is_decimal_float)
    return is_negative ? -bits : bits;
  if (is_hexadecimal_float && !is_negative && type.bits == (prefix == 'f' ? 32 : 64))
    return bits;
  value = is_negative ? -value : value;
  return type.bits == 32 ? write_single ((float) value) : write_double (value);
}

guint64
parser_take_integer (Parser *self)
{
  return parser_take_number (self, (Type){ KIND_SIGNED, 64 });
}

void
parser_fail (Parser *self, const char *format, ...)
{
  g_autofree char *message = NULL;
  va_list arguments;

  va_start (arguments, format);
  message = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  if (self->error == NULL)
    self->error = g_strdup_printf ("PTX line %u: %s", parser_get_line (self), message);
  self->position = self->tokens->len - 1;
}
