#include "vast/array/formatting-private.h"

#include <math.h>

#define PRECISION 8

/* A finite float in three parts: "-12", "5" and "+03" for -12.5e+03. */
typedef struct
{
  gchar whole[32];
  gchar fraction[32];
  gchar exponent[8];
} Parts;

static gboolean
needs_exponents (const GArray *scalars)
{
  VastDType dtype = g_array_index (scalars, VastScalar, 0).dtype;
  gdouble lowest = INFINITY, highest = 0;

  for (guint i = 0; i < scalars->len; i++)
    {
      gdouble magnitude = fabs (g_array_index (scalars, VastScalar, i).real);

      if (isfinite (magnitude) && magnitude != 0)
        {
          lowest = MIN (lowest, magnitude);
          highest = MAX (highest, magnitude);
        }
    }
  return highest >= (dtype == VAST_DTYPE_FLOAT32 ? 1e6 : 1e8)
         || lowest < vast_scalar_cast (VAST_REAL (1e-4), dtype).real
         || vast_scalar_cast (VAST_REAL (highest / lowest), dtype).real > 1e3;
}

static Parts
split_number (gdouble value, gint precision, gboolean scientific)
{
  g_autofree gchar *text = vast_format_double (value, precision, scientific ? 'e' : 'f');
  gchar *exponent = strchr (text, 'e');
  gchar *point = strchr (text, '.');
  Parts parts = { "", "", "" };

  if (exponent != NULL)
    {
      g_strlcpy (parts.exponent, exponent + 1, sizeof parts.exponent);
      *exponent = '\0';
    }
  if (point != NULL)
    {
      g_strlcpy (parts.fraction, point + 1, sizeof parts.fraction);
      *point = '\0';
    }
  g_strlcpy (parts.whole, text, sizeof parts.whole);
  return parts;
}

/* With the fewest digits that identify the number, within the precision. */
static Parts
split_shortest (VastScalar scalar, gboolean scientific)
{
  gint precision = vast_scalar_count_digits (scalar) - 1;

  if (!scientific)
    precision -=
        (gint) g_ascii_strtoll (split_number (scalar.real, precision, TRUE).exponent, NULL, 10);

  Parts parts = split_number (scalar.real, CLAMP (precision, 0, PRECISION), scientific);

  for (gsize length = strlen (parts.fraction); length > 0 && parts.fraction[length - 1] == '0';
       length--)
    parts.fraction[length - 1] = '\0';
  return parts;
}

static void
format_floats (const GArray *scalars, GPtrArray *words)
{
  gboolean scientific = needs_exponents (scalars);
  gint n_decimals = 0, n_exponent_digits = 0;

  for (guint i = 0; i < scalars->len; i++)
    if (isfinite (g_array_index (scalars, VastScalar, i).real))
      {
        Parts parts = split_shortest (g_array_index (scalars, VastScalar, i), scientific);

        n_decimals = MAX (n_decimals, (gint) strlen (parts.fraction));
        n_exponent_digits = MAX (n_exponent_digits, (gint) strlen (parts.exponent) - 1);
      }
  for (guint i = 0; i < scalars->len; i++)
    {
      VastScalar scalar = g_array_index (scalars, VastScalar, i);

      if (!isfinite (scalar.real))
        {
          g_ptr_array_add (words, vast_scalar_to_string (scalar));
          continue;
        }

      Parts parts = scientific ? split_number (scalar.real, n_decimals, TRUE)
                               : split_shortest (scalar, FALSE);
      gint n_zeros = n_exponent_digits + 1 - (gint) strlen (parts.exponent);

      g_ptr_array_add (
          words, scientific ? g_strdup_printf ("%s.%se%c%.*s%s", parts.whole, parts.fraction,
                                               parts.exponent[0], n_zeros, "00", parts.exponent + 1)
                            : g_strdup_printf ("%s.%-*s", parts.whole, n_decimals, parts.fraction));
    }
}

/* A float's word has its padding at the end, and the j goes before that. */
static void
format_complex_numbers (const GArray *scalars, GPtrArray *words)
{
  g_autoptr (GArray) reals = g_array_copy ((GArray *) scalars);
  g_autoptr (GArray) magnitudes = g_array_copy ((GArray *) scalars);

  for (guint i = 0; i < scalars->len; i++)
    {
      VastScalar scalar = g_array_index (scalars, VastScalar, i);

      scalar.imaginary = fabs (scalar.imaginary);
      g_array_index (reals, VastScalar, i) = vast_scalar_get_part (scalar, FALSE);
      g_array_index (magnitudes, VastScalar, i) = vast_scalar_get_part (scalar, TRUE);
    }

  g_autoptr (GPtrArray) first = vast_format_words (reals);
  g_autoptr (GPtrArray) second = vast_format_words (magnitudes);

  for (guint i = 0; i < scalars->len; i++)
    {
      const gchar *word = second->pdata[i];
      gdouble imaginary = g_array_index (scalars, VastScalar, i).imaginary;
      gint start = (gint) strspn (word, " "), length = (gint) strcspn (word + start, " ");

      g_ptr_array_add (words,
                       g_strdup_printf ("%s%*s%c%.*sj%s", (const gchar *) first->pdata[i], start,
                                        "", signbit (imaginary) && !isnan (imaginary) ? '-' : '+',
                                        length, word + start, word + start + length));
    }
}

GPtrArray *
vast_format_words (const GArray *scalars)
{
  GPtrArray *words = g_ptr_array_new_with_free_func (g_free);
  VastDType dtype = g_array_index (scalars, VastScalar, 0).dtype;
  gsize width = dtype == VAST_DTYPE_BOOL ? strlen ("False") : 0;

  if (vast_dtype_is_float (dtype))
    format_floats (scalars, words);
  else if (vast_dtype_is_complex (dtype))
    format_complex_numbers (scalars, words);
  else
    for (guint i = 0; i < scalars->len; i++)
      g_ptr_array_add (words, vast_scalar_to_string (g_array_index (scalars, VastScalar, i)));

  for (guint i = 0; i < words->len; i++)
    width = MAX (width, strlen (words->pdata[i]));
  for (guint i = 0; i < words->len; i++)
    {
      g_autofree gchar *word = words->pdata[i];

      words->pdata[i] = g_strdup_printf ("%*s", (gint) width, word);
    }
  return words;
}
