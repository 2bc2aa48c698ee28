/* One number of any dtype, on the host. */

#pragma once

#include "vast/core/dtype-private.h"

typedef struct
{
  VastDType dtype;
  union
  {
    gint64 integer;  /* signed dtypes */
    guint64 natural; /* unsigned dtypes and bool */
    gdouble real;    /* floats and complex numbers; a float32 is already rounded */
  };
  gdouble imaginary;
} VastScalar;

#define VAST_INTEGER(value) ((VastScalar){ .dtype = VAST_DTYPE_INT64, .integer = (value) })
#define VAST_NATURAL(value) ((VastScalar){ .dtype = VAST_DTYPE_UINT64, .natural = (value) })
#define VAST_REAL(value) ((VastScalar){ .dtype = VAST_DTYPE_FLOAT64, .real = (value) })
#define VAST_COMPLEX(x, y) \
  ((VastScalar){ .dtype = VAST_DTYPE_COMPLEX128, .real = (x), .imaginary = (y) })
#define VAST_BOOLEAN(value) ((VastScalar){ .dtype = VAST_DTYPE_BOOL, .natural = (value) != 0 })

/* The bytes of the widest element. */
#define VAST_MAX_ITEM_SIZE 16

/* The real or the imaginary part of a complex number. */
VastScalar vast_scalar_get_part (VastScalar scalar, gboolean is_imaginary);

/* The address need not be aligned. */
VastScalar vast_scalar_read (VastDType dtype, gconstpointer address);
void vast_scalar_write (VastScalar scalar, gpointer address);

/* Converts as C does: integers wrap, and floats are truncated. */
VastScalar vast_scalar_cast (VastScalar scalar, VastDType dtype);
gdouble vast_scalar_to_double (VastScalar scalar);

/* The first bytes of a scalar as an element of @dtype, which is its own or not complex. */
static inline guint64
vast_scalar_get_bytes (const VastScalar *scalar, VastDType dtype)
{
  guint64 bytes = scalar->natural;

  if (scalar->dtype != dtype || dtype == VAST_DTYPE_FLOAT32)
    vast_scalar_write (vast_scalar_cast (*scalar, dtype), &bytes);
  return bytes;
}

/* Weak integers of one class fit the same dtypes. Any other scalar has the class 0. */
static inline gint64
vast_scalar_classify (const VastScalar *scalar)
{
  if (scalar->dtype != VAST_DTYPE_INT64 && scalar->dtype != VAST_DTYPE_UINT64)
    return 0;

  gboolean is_negative = scalar->dtype == VAST_DTYPE_INT64 && scalar->integer < 0;
  gint64 n_bits = g_bit_storage (is_negative ? ~scalar->natural : scalar->natural);

  return (n_bits % 8 == 0 ? n_bits : n_bits | 7) << 1 | is_negative;
}

/* Refuses a number outside the range of an integer dtype, and a complex one for a real dtype but bool. */
gboolean vast_scalar_check_fits (VastScalar scalar, VastDType dtype, GError **error);

/* The shortest text that reads back as the same number, as Python prints it, in any locale. */
gchar *vast_scalar_to_string (VastScalar scalar);

/* The fewest significant digits that identify a finite float. */
gint vast_scalar_count_digits (VastScalar scalar);

/* printf's "%.*f" or "%.*e" in any locale. */
gchar *vast_format_double (gdouble value, gint precision, gchar conversion);
