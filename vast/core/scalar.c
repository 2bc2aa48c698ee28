#include "vast/core/error-private.h"
#include "vast/core/scalar-private.h"

#include <math.h>

typedef union
{
  guint8 u8;
  guint64 u64;
  gfloat f32;
  gdouble f64;
} Element;

/* Cuts @bits to the width of an integer dtype, and extends the sign again. */
static VastScalar
wrap (guint64 bits, VastDType dtype)
{
  guint spare = (64 - 8 * vast_dtype_get_size (dtype)) % 64;

  if (vast_dtype_get_kind (dtype) == VAST_KIND_SIGNED)
    return (VastScalar){ .dtype = dtype, .integer = (gint64) (bits << spare) >> spare };
  return (VastScalar){ .dtype = dtype, .natural = (bits << spare) >> spare };
}

VastScalar
vast_scalar_get_part (VastScalar scalar, gboolean is_imaginary)
{
  return (VastScalar){ .dtype = vast_dtype_get_real (scalar.dtype),
                       .real = is_imaginary ? scalar.imaginary : scalar.real };
}

VastScalar
vast_scalar_read (VastDType dtype, gconstpointer address)
{
  VastDType real = vast_dtype_get_real (dtype);

  if (real != dtype)
    return (VastScalar){
      .dtype = dtype,
      .real = vast_scalar_read (real, address).real,
      .imaginary =
          vast_scalar_read (real, (const guint8 *) address + vast_dtype_get_size (real)).real
    };

  gsize size = vast_dtype_get_size (dtype);
  Element element = { .u64 = 0 };

  memcpy (&element, address, size);
  if (dtype == VAST_DTYPE_BOOL)
    return VAST_BOOLEAN (element.u8);
  if (vast_dtype_is_float (dtype))
    return (VastScalar){ .dtype = dtype, .real = size == 4 ? element.f32 : element.f64 };
  return wrap (element.u64, dtype);
}

void
vast_scalar_write (VastScalar scalar, gpointer address)
{
  Element element = { .u64 = scalar.natural };

  G_STATIC_ASSERT (G_BYTE_ORDER == G_LITTLE_ENDIAN);
  if (vast_dtype_is_complex (scalar.dtype))
    {
      for (gsize part = 0; part < 2; part++)
        vast_scalar_write (vast_scalar_get_part (scalar, part > 0),
                           (guint8 *) address + part * vast_dtype_get_size (scalar.dtype) / 2);
      return;
    }
  if (scalar.dtype == VAST_DTYPE_FLOAT32)
    element.f32 = (gfloat) scalar.real;
  memcpy (address, &element, vast_dtype_get_size (scalar.dtype));
}

gdouble
vast_scalar_to_double (VastScalar scalar)
{
  VastKind kind = vast_dtype_get_kind (scalar.dtype);

  if (kind >= VAST_KIND_FLOAT)
    return scalar.real;
  return kind == VAST_KIND_SIGNED ? (gdouble) scalar.integer : (gdouble) scalar.natural;
}

/* Rounds once; going through a double would round a long integer twice. */
static gfloat
to_float (VastScalar scalar)
{
  VastKind kind = vast_dtype_get_kind (scalar.dtype);

  if (kind >= VAST_KIND_FLOAT)
    return (gfloat) scalar.real;
  return kind == VAST_KIND_SIGNED ? (gfloat) scalar.integer : (gfloat) scalar.natural;
}

static guint64
to_bits (VastScalar scalar)
{
  if (!vast_dtype_is_inexact (scalar.dtype))
    return scalar.natural;
  if (scalar.real >= 0 && scalar.real < 0x1p64)
    return (guint64) scalar.real;
  if (scalar.real < 0 && scalar.real >= -0x1p63)
    return (guint64) (gint64) scalar.real;
  return 0;
}

VastScalar
vast_scalar_cast (VastScalar scalar, VastDType dtype)
{
  if (dtype == VAST_DTYPE_BOOL)
    return VAST_BOOLEAN (vast_scalar_to_double (scalar) != 0 || scalar.imaginary != 0);
  if (vast_dtype_is_complex (dtype))
    return (VastScalar){
      .dtype = dtype,
      .real = vast_scalar_cast (scalar, vast_dtype_get_real (dtype)).real,
      .imaginary = vast_scalar_cast (VAST_REAL (scalar.imaginary), vast_dtype_get_real (dtype)).real
    };
  if (dtype == VAST_DTYPE_FLOAT32)
    return (VastScalar){ .dtype = dtype, .real = to_float (scalar) };
  if (dtype == VAST_DTYPE_FLOAT64)
    return VAST_REAL (vast_scalar_to_double (scalar));
  return wrap (to_bits (scalar), dtype);
}

gboolean
vast_scalar_check_fits (VastScalar scalar, VastDType dtype, GError **error)
{
  if (vast_dtype_is_complex (scalar.dtype) && !vast_dtype_is_complex (dtype)
      && dtype != VAST_DTYPE_BOOL)
    return vast_fail (error, VAST_ERROR_TYPE,
                      "%s cannot hold a complex number; take its real part or its magnitude first",
                      vast_dtype_get_name (dtype));
  if (!vast_dtype_is_integer (dtype))
    return TRUE;

  VastScalar cast = vast_scalar_cast (scalar, dtype);
  gdouble wanted = trunc (vast_scalar_to_double (scalar));

  if (isnan (wanted))
    return vast_fail (error, VAST_ERROR_VALUE, "nan cannot be stored as %s",
                      vast_dtype_get_name (dtype));
  /* The bits show a cut, and the values a change of sign. */
  if (cast.natural == to_bits (scalar) && vast_scalar_to_double (cast) == wanted)
    return TRUE;

  g_autofree gchar *text = vast_scalar_to_string (scalar);
  return vast_fail (error, VAST_ERROR_OVERFLOW, "%s is out of range for %s", text,
                    vast_dtype_get_name (dtype));
}

gchar *
vast_format_double (gdouble value, gint precision, gchar conversion)
{
  gchar format[16];
  gchar text[400];

  g_snprintf (format, sizeof format, "%%.%d%c", precision, conversion);
  return g_strdup (g_ascii_formatd (text, sizeof text, format, value));
}

gint
vast_scalar_count_digits (VastScalar scalar)
{
  for (gint digits = 1; digits < 17; digits++)
    {
      g_autofree gchar *text = vast_format_double (scalar.real, digits - 1, 'e');
      VastScalar back = VAST_REAL (g_ascii_strtod (text, NULL));

      if (vast_scalar_cast (back, scalar.dtype).real == scalar.real)
        return digits;
    }
  return 17;
}

static gchar *
float_to_string (VastScalar scalar)
{
  if (isnan (scalar.real))
    return g_strdup ("nan");
  if (isinf (scalar.real))
    return g_strdup (scalar.real < 0 ? "-inf" : "inf");

  gint digits = vast_scalar_count_digits (scalar);
  g_autofree gchar *scientific = vast_format_double (scalar.real, digits - 1, 'e');
  gint exponent = (gint) g_ascii_strtoll (strchr (scientific, 'e') + 1, NULL, 10);

  if (exponent < -4 || exponent >= (scalar.dtype == VAST_DTYPE_FLOAT32 ? 6 : 16))
    return g_steal_pointer (&scientific);
  return vast_format_double (scalar.real, MAX (1, digits - 1 - exponent), 'f');
}

static gchar *
part_to_string (VastScalar scalar, gboolean is_imaginary)
{
  gchar *text = float_to_string (vast_scalar_get_part (scalar, is_imaginary));

  if (g_str_has_suffix (text, ".0"))
    text[strlen (text) - strlen (".0")] = '\0';
  return text;
}

static gchar *
complex_to_string (VastScalar scalar)
{
  g_autofree gchar *real = part_to_string (scalar, FALSE);
  g_autofree gchar *imaginary = part_to_string (scalar, TRUE);

  if (g_str_equal (real, "0"))
    return g_strdup_printf ("%sj", imaginary);
  return g_strdup_printf ("(%s%s%sj)", real, *imaginary == '-' ? "" : "+", imaginary);
}

gchar *
vast_scalar_to_string (VastScalar scalar)
{
  switch (vast_dtype_get_kind (scalar.dtype))
    {
    case VAST_KIND_BOOL:
      return g_strdup (scalar.natural ? "True" : "False");
    case VAST_KIND_SIGNED:
      return g_strdup_printf ("%" G_GINT64_FORMAT, scalar.integer);
    case VAST_KIND_UNSIGNED:
      return g_strdup_printf ("%" G_GUINT64_FORMAT, scalar.natural);
    case VAST_KIND_COMPLEX:
      return complex_to_string (scalar);
    default:
      return float_to_string (scalar);
    }
}
