/* The ways in which people and programs spell a number. */

#include "vast/core/dtype-private.h"
#include "vast/formats/tables/table-private.h"

#include <errno.h>
#include <math.h>

/* The exact digits of any double fit. */
#define MAX_LENGTH 1100
#define DIGITS "0123456789"
#define MINUS_SIGN "\u2212"

typedef struct
{
  gchar text[MAX_LENGTH + 1];
  gsize length;
} Plain;

static const struct
{
  const gchar *word;
  const gchar *plain;
} words[] = {
  { "", "nan" },          { "nan", "nan" },        { "-nan", "nan" },  { "na", "nan" },
  { "n/a", "nan" },       { "#n/a", "nan" },       { "null", "nan" },  { "none", "nan" },
  { "inf", "inf" },       { "+inf", "inf" },       { "-inf", "-inf" }, { "infinity", "inf" },
  { "+infinity", "inf" }, { "-infinity", "-inf" }, { "<na>", "nan" },  { "true", "1" },
  { "false", "0" },
};

static gboolean
spell_word (VastCell cell, Plain *plain)
{
  /* That is sodium. */
  if (cell.length == 2 && g_str_has_prefix (cell.text, "Na"))
    return FALSE;
  for (guint i = 0; i < G_N_ELEMENTS (words); i++)
    if (strlen (words[i].word) == cell.length
        && g_ascii_strncasecmp (cell.text, words[i].word, cell.length) == 0)
      return g_strlcpy (plain->text, words[i].plain, sizeof plain->text) > 0;
  return FALSE;
}

/* Moves past one of @choices, and adds @replacement or else that character. */
static gboolean
take (VastCell *rest, const gchar *choices, gchar replacement, Plain *plain)
{
  if (rest->length == 0 || strchr (choices, *rest->text) == NULL)
    return FALSE;
  plain->text[plain->length++] = (gchar) (replacement != '\0' ? replacement : *rest->text);
  *rest = (VastCell){ rest->text + 1, rest->length - 1 };
  return TRUE;
}

static gsize
take_digits (VastCell *rest, Plain *plain)
{
  gsize count = 0;

  for (; count < rest->length && g_ascii_isdigit (rest->text[count]); count++)
    plain->text[plain->length++] = rest->text[count];
  *rest = (VastCell){ rest->text + count, rest->length - count };
  return count;
}

static gboolean
skip (VastCell *rest, const gchar *prefix)
{
  gsize length = strlen (prefix);

  if (rest->length < length || memcmp (rest->text, prefix, length) != 0)
    return FALSE;
  *rest = (VastCell){ rest->text + length, rest->length - length };
  return TRUE;
}

/* Writes a number as C does. A plain space groups nothing, since it may part two cells. */
static gboolean
spell (VastCell cell, gchar decimal, gboolean may_group, Plain *plain)
{
  const gchar mark[] = { decimal, '\0' }, *other = decimal == '.' ? "," : ".";
  VastCell rest = cell;

  plain->length = 0;
  if (cell.length > MAX_LENGTH)
    return FALSE;
  if (!take (&rest, "+-", '\0', plain) && skip (&rest, MINUS_SIGN))
    plain->text[plain->length++] = '-';

  gsize n_digits = take_digits (&rest, plain);
  gboolean groups = n_digits > 0 && n_digits <= 3 && plain->text[plain->length - n_digits] != '0';

  may_group = may_group || memchr (rest.text, decimal, rest.length) != NULL;
  while (groups
         && ((may_group && skip (&rest, other)) || skip (&rest, "'") || skip (&rest, "\u00a0")
             || skip (&rest, "\u202f")))
    if (take_digits (&rest, plain) != 3)
      return FALSE;
  if (take (&rest, mark, '.', plain))
    n_digits = decimal == ',' ? take_digits (&rest, plain) : n_digits + take_digits (&rest, plain);
  if (n_digits == 0)
    return spell_word (cell, plain);
  if (take (&rest, "eEdD", 'e', plain))
    {
      take (&rest, "+-", '\0', plain);
      n_digits = take_digits (&rest, plain);
    }
  plain->text[plain->length] = '\0';
  return n_digits > 0 && rest.length == 0;
}

VastNotation
vast_cell_classify (VastCell self, gchar decimal)
{
  Plain plain;

  return (decimal != ',' && spell (self, '.', decimal == '.', &plain) ? VAST_WITH_POINT : 0)
         | (decimal != '.' && spell (self, ',', decimal == ',', &plain) ? VAST_WITH_COMMA : 0);
}

gboolean
vast_cell_may_be_grouped (VastCell self)
{
  return vast_cell_classify (self, '.') && vast_cell_classify (self, ',');
}

/* An integer that is written as one is exact. */
static gboolean
parse_whole (const gchar *text, gdouble number, VastScalar *value)
{
  errno = 0;
  if (text[strspn (text, "+-" DIGITS)] != '\0')
    *value = VAST_INTEGER (fabs (number) <= 0x1p53 ? (gint64) number : (errno = ERANGE));
  else if (*text == '-')
    *value = VAST_INTEGER (g_ascii_strtoll (text, NULL, 10));
  else
    *value = (VastScalar){ VAST_DTYPE_UINT64, .natural = g_ascii_strtoull (text, NULL, 10) };
  return errno == 0;
}

const gchar *
vast_cell_read (VastCell self, gchar decimal, VastDType dtype, gpointer element)
{
  Plain plain;

  if (!spell (self, decimal, TRUE, &plain))
    return "is not a number";

  gdouble number = g_ascii_strtod (plain.text, NULL);
  VastScalar value = VAST_REAL (number);

  if (!vast_dtype_is_inexact (dtype) && number != floor (number))
    return isnan (number) ? "is missing, which only a float can be" : "is not a whole number";
  if (!vast_dtype_is_inexact (dtype)
      && !(dtype == VAST_DTYPE_BOOL ? number == 0 || number == 1
                                    : parse_whole (plain.text, number, &value)
                                          && vast_scalar_check_fits (value, dtype, NULL)))
    return "is out of range for the dtype";
  vast_scalar_write (vast_scalar_cast (value, dtype), element);
  return NULL;
}

gboolean
vast_cell_is_number (VastCell self)
{
  return self.length > 0 && (vast_cell_classify (self, '.') || vast_cell_classify (self, ','));
}

gboolean
vast_cell_is_text (VastCell self)
{
  return self.length > 0 && !vast_cell_is_number (self);
}
