/* What a cell holds: above all, the ways in which people and programs spell a number. */

#include "vast/formats/tables/table-private.h"

#include <errno.h>
#include <math.h>

#define REPLACEMENT_CHARACTER 0xfffd

static const gchar *const words[][2] = {
  { "", "nan" },           { "nan", "nan" },  { "-nan", "nan" },     { "na", "nan" },
  { "n/a", "nan" },        { "#n/a", "nan" }, { "<na>", "nan" },     { "null", "nan" },
  { "none", "nan" },       { "inf", "inf" },  { "+inf", "inf" },     { "-inf", "-inf" },
  { "true", "1" },         { "false", "0" },  { "infinity", "inf" }, { "+infinity", "inf" },
  { "-infinity", "-inf" },
};

static gboolean
parse_word (VastCell cell, VastNumber *number)
{
  number->n_digits = G_MAXSIZE;
  number->has_mark = FALSE;
  /* That is sodium. */
  if (cell.length == 2 && g_str_has_prefix (cell.text, "Na"))
    return FALSE;
  for (guint i = 0; i < G_N_ELEMENTS (words); i++)
    if (strlen (words[i][0]) == cell.length
        && g_ascii_strncasecmp (cell.text, words[i][0], cell.length) == 0)
      return g_strlcpy (number->text, words[i][1], sizeof number->text) > 0;
  return FALSE;
}

typedef struct
{
  const gchar *next;
  const gchar *end;
  gchar *written;
} Scan;

static inline gboolean
skip (Scan *scan, const gchar *prefix)
{
  gsize length = strlen (prefix);
  gboolean is_there = scan->next + length <= scan->end && memcmp (scan->next, prefix, length) == 0;

  scan->next += is_there ? length : 0;
  return is_there;
}

/* Appends digits to @value, and gives their count. */
static inline gsize
take_digits (Scan *scan, guint64 *value)
{
  const gchar *first = scan->next, *c = first;
  gchar *written = scan->written;
  guint64 sum = *value;

  for (; c < scan->end && *c >= '0' && *c <= '9'; c++)
    sum = 10 * sum + ((*written++ = *c) - '0');
  *value = sum;
  *scan = (Scan){ c, scan->end, written };
  return c - first;
}

/* Gives whether the sign is a minus. */
static inline gboolean
take_sign (Scan *scan)
{
  if (skip (scan, "+") || !(skip (scan, "-") || skip (scan, "\u2212")))
    return FALSE;
  *scan->written++ = '-';
  return TRUE;
}

static inline gboolean
take_exponent (Scan *scan, VastNumber *number)
{
  guint64 size = 0;

  if (!skip (scan, "e") && !skip (scan, "E") && !skip (scan, "D") && !skip (scan, "d"))
    return TRUE;
  *scan->written++ = 'e';

  gboolean is_negative = take_sign (scan);
  gsize count = take_digits (scan, &size);

  number->exponent =
      count > 9 ? G_MAXINT : number->exponent + (is_negative ? -1 : 1) * (gint64) size;
  return count > 0;
}

/* A plain space groups nothing, since it may part two cells. */
gboolean
vast_cell_parse (VastCell self, gchar decimal, VastNumber *number)
{
  Scan scan = { self.text, self.text + self.length, number->text };
  gboolean is_point = decimal == '.';

  if (self.length > VAST_MAX_NUMBER_LENGTH)
    return FALSE;
  if (!g_ascii_isdigit (*self.text))
    take_sign (&scan);
  number->digits = 0;
  number->exponent = 0;
  number->has_groups = FALSE;
  number->n_digits = take_digits (&scan, &number->digits);

  gboolean may_group = number->n_digits - 1 < 3 && *(scan.next - number->n_digits) != '0';

  for (; may_group && scan.next < scan.end && *scan.next != decimal; number->n_digits += 3)
    {
      if (is_point ? skip (&scan, ",") : skip (&scan, "."))
        number->has_groups = TRUE;
      else if (!skip (&scan, "'") && !skip (&scan, "\u00a0") && !skip (&scan, "\u202f"))
        break;
      if (take_digits (&scan, &number->digits) != 3)
        return FALSE;
    }
  if ((number->has_mark = is_point ? skip (&scan, ".") : skip (&scan, ",")))
    {
      *scan.written++ = '.';
      number->exponent = -(gint64) take_digits (&scan, &number->digits);
      number->n_digits -= number->exponent;
      if (!is_point && number->exponent == 0)
        return FALSE;
    }
  if (number->n_digits == 0)
    return parse_word (self, number);

  gboolean is_valid = scan.next == scan.end || take_exponent (&scan, number);

  *scan.written = '\0';
  return is_valid && scan.next == scan.end;
}

/* If the digits and the power of ten are both exact, one operation rounds as strtod () does, in a third of the time. */
static gdouble
to_double (const VastNumber *self)
{
  static const gdouble powers[] = { 1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22 };

  if (self->n_digits > 19 || self->digits > (G_GUINT64_CONSTANT (1) << DBL_MANT_DIG)
      || ABS (self->exponent) >= (gint64) G_N_ELEMENTS (powers))
    return g_ascii_strtod (self->text, NULL);

  gdouble digits = *self->text == '-' ? -(gdouble) self->digits : (gdouble) self->digits;

  return self->exponent < 0 ? digits / powers[-self->exponent] : digits * powers[self->exponent];
}

/* An integer that is written as one is exact, however large. */
static gboolean
to_integer (const VastNumber *self, gdouble real, VastScalar *value)
{
  errno = 0;
  if (fabs (real) < 0x1p53)
    *value = VAST_INTEGER ((gint64) real);
  else if (self->text[strspn (self->text, "-0123456789")] != '\0')
    return FALSE;
  else
    *value = real < 0 ? VAST_INTEGER (g_ascii_strtoll (self->text, NULL, 10))
                      : VAST_NATURAL (g_ascii_strtoull (self->text, NULL, 10));
  return errno == 0;
}

const gchar *
vast_number_store (const VastNumber *self, VastDType dtype, gpointer element)
{
  gdouble real = to_double (self);
  VastScalar value = VAST_REAL (real);

  if (dtype == VAST_DTYPE_FLOAT64)
    {
      memcpy (element, &real, sizeof real);
      return NULL;
    }
  if (!vast_dtype_is_inexact (dtype))
    {
      if (real != floor (real))
        return isnan (real) ? "is missing, which only a float can be" : "is not a whole number";
      if (dtype == VAST_DTYPE_BOOL
              ? real != 0 && real != 1
              : !to_integer (self, real, &value) || !vast_scalar_check_fits (value, dtype, NULL))
        return "is out of range for the dtype";
    }
  vast_scalar_write (vast_scalar_cast (value, dtype), element);
  return NULL;
}

gboolean
vast_cell_is_number (VastCell self)
{
  VastNumber number;

  return self.length > 0
         && (vast_cell_parse (self, '.', &number) || vast_cell_parse (self, ',', &number));
}

gboolean
vast_cell_is_text (VastCell self)
{
  return self.length > 0 && !vast_cell_is_number (self);
}

gboolean
vast_cell_matches (VastCell self, GRegex **cache, const gchar *pattern)
{
  if (g_once_init_enter (cache))
    {
      g_autofree gchar *whole = g_strdup_printf ("\\A(?:%s)\\z", pattern);

      g_once_init_leave (cache, g_regex_new (whole, G_REGEX_RAW, 0, NULL));
    }
  return self.length <= VAST_MAX_NUMBER_LENGTH
         && g_regex_match_full (*cache, self.text, (gssize) self.length, 0, 0, NULL, NULL);
}

gboolean
vast_table_name_matches (const gchar *name, const gchar *wanted)
{
  for (; *name != '\0'; name = g_utf8_next_char (name), wanted = g_utf8_next_char (wanted))
    if (g_utf8_get_char (name) != g_utf8_get_char (wanted)
        && (g_utf8_get_char (name) != REPLACEMENT_CHARACTER || g_utf8_get_char (wanted) < 0x80))
      return FALSE;
  return *wanted == '\0';
}
