#include "vast/core/dtype-private.h"
#include "vast/core/error-private.h"

#include <float.h>

G_DEFINE_ENUM_TYPE (VastDType, vast_dtype, G_DEFINE_ENUM_VALUE (VAST_DTYPE_INVALID, "invalid"),
                    G_DEFINE_ENUM_VALUE (VAST_DTYPE_BOOL, "bool"),
                    G_DEFINE_ENUM_VALUE (VAST_DTYPE_INT8, "int8"),
                    G_DEFINE_ENUM_VALUE (VAST_DTYPE_INT16, "int16"),
                    G_DEFINE_ENUM_VALUE (VAST_DTYPE_INT32, "int32"),
                    G_DEFINE_ENUM_VALUE (VAST_DTYPE_INT64, "int64"),
                    G_DEFINE_ENUM_VALUE (VAST_DTYPE_UINT8, "uint8"),
                    G_DEFINE_ENUM_VALUE (VAST_DTYPE_UINT16, "uint16"),
                    G_DEFINE_ENUM_VALUE (VAST_DTYPE_UINT32, "uint32"),
                    G_DEFINE_ENUM_VALUE (VAST_DTYPE_UINT64, "uint64"),
                    G_DEFINE_ENUM_VALUE (VAST_DTYPE_FLOAT32, "float32"),
                    G_DEFINE_ENUM_VALUE (VAST_DTYPE_FLOAT64, "float64"),
                    G_DEFINE_ENUM_VALUE (VAST_DTYPE_COMPLEX64, "complex64"),
                    G_DEFINE_ENUM_VALUE (VAST_DTYPE_COMPLEX128, "complex128"))

typedef struct
{
  const gchar *name;
  VastKind kind;
  gsize size;
} Description;

static const Description descriptions[] = {
  [VAST_DTYPE_INVALID] = { "invalid", VAST_KIND_NONE, 0 },
  [VAST_DTYPE_BOOL] = { "bool", VAST_KIND_BOOL, 1 },
  [VAST_DTYPE_INT8] = { "int8", VAST_KIND_SIGNED, 1 },
  [VAST_DTYPE_INT16] = { "int16", VAST_KIND_SIGNED, 2 },
  [VAST_DTYPE_INT32] = { "int32", VAST_KIND_SIGNED, 4 },
  [VAST_DTYPE_INT64] = { "int64", VAST_KIND_SIGNED, 8 },
  [VAST_DTYPE_UINT8] = { "uint8", VAST_KIND_UNSIGNED, 1 },
  [VAST_DTYPE_UINT16] = { "uint16", VAST_KIND_UNSIGNED, 2 },
  [VAST_DTYPE_UINT32] = { "uint32", VAST_KIND_UNSIGNED, 4 },
  [VAST_DTYPE_UINT64] = { "uint64", VAST_KIND_UNSIGNED, 8 },
  [VAST_DTYPE_FLOAT32] = { "float32", VAST_KIND_FLOAT, 4 },
  [VAST_DTYPE_FLOAT64] = { "float64", VAST_KIND_FLOAT, 8 },
  [VAST_DTYPE_COMPLEX64] = { "complex64", VAST_KIND_COMPLEX, 8 },
  [VAST_DTYPE_COMPLEX128] = { "complex128", VAST_KIND_COMPLEX, 16 },
};

static const Description *
describe (VastDType dtype)
{
  return &descriptions[(guint) dtype < G_N_ELEMENTS (descriptions) ? dtype : VAST_DTYPE_INVALID];
}

/**
 * vast_dtype_get_name:
 * @dtype: a dtype
 *
 * Gets NumPy's name for a dtype, such as `float32`.
 *
 * Returns: the name
 */
const gchar *
vast_dtype_get_name (VastDType dtype)
{
  return describe (dtype)->name;
}

/**
 * vast_dtype_get_size:
 * @dtype: a dtype
 *
 * Gets the size of one element.
 *
 * Returns: the size in bytes
 */
gsize
vast_dtype_get_size (VastDType dtype)
{
  return describe (dtype)->size;
}

VastKind
vast_dtype_get_kind (VastDType dtype)
{
  return describe (dtype)->kind;
}

gboolean
vast_dtype_is_integer (VastDType dtype)
{
  VastKind kind = vast_dtype_get_kind (dtype);

  return kind == VAST_KIND_SIGNED || kind == VAST_KIND_UNSIGNED;
}

gboolean
vast_dtype_is_float (VastDType dtype)
{
  return vast_dtype_get_kind (dtype) == VAST_KIND_FLOAT;
}

gboolean
vast_dtype_is_complex (VastDType dtype)
{
  return vast_dtype_get_kind (dtype) == VAST_KIND_COMPLEX;
}

gboolean
vast_dtype_is_inexact (VastDType dtype)
{
  return vast_dtype_get_kind (dtype) >= VAST_KIND_FLOAT;
}

/**
 * vast_dtype_get_real:
 * @dtype: a dtype
 *
 * Gets the dtype of each part of a complex number.
 *
 * Returns: that float, or @dtype if it is not complex
 */
VastDType
vast_dtype_get_real (VastDType dtype)
{
  return vast_dtype_is_complex (dtype)
             ? vast_dtype_find (VAST_KIND_FLOAT, describe (dtype)->size / 2)
             : dtype;
}

VastDType
vast_dtype_find (VastKind kind, gsize size)
{
  for (guint dtype = 0; dtype < G_N_ELEMENTS (descriptions); dtype++)
    if (descriptions[dtype].kind == kind && descriptions[dtype].size == size)
      return dtype;
  return VAST_DTYPE_INVALID;
}

VastDType
vast_dtype_from_name (const gchar *name)
{
  for (guint dtype = 0; dtype < G_N_ELEMENTS (descriptions); dtype++)
    if (g_str_equal (descriptions[dtype].name, name))
      return dtype;
  return VAST_DTYPE_INVALID;
}

/**
 * vast_dtype_promote:
 * @dtype: a dtype
 * @other: another dtype
 *
 * Gets the dtype of a result between arrays of two dtypes, by NumPy's rules.
 *
 * Returns: the dtype, or %VAST_DTYPE_INVALID if no array can have one of the two
 */
VastDType
vast_dtype_promote (VastDType dtype, VastDType other)
{
  if (!vast_dtype_check (dtype, NULL) || !vast_dtype_check (other, NULL))
    return VAST_DTYPE_INVALID;
  if (vast_dtype_is_complex (dtype) || vast_dtype_is_complex (other))
    return vast_dtype_find (VAST_KIND_COMPLEX,
                            2
                                * vast_dtype_get_size (vast_dtype_promote (
                                    vast_dtype_get_real (dtype), vast_dtype_get_real (other))));

  gboolean in_order = describe (dtype)->kind <= describe (other)->kind;
  const Description *low = describe (in_order ? dtype : other);
  const Description *high = describe (in_order ? other : dtype);

  /* An integer keeps its values in a later kind only at twice its size. */
  gboolean doubles = low->kind != high->kind && low->kind != VAST_KIND_BOOL;
  gsize size = MAX (high->size, doubles ? 2 * low->size : low->size);

  return size > 8 ? VAST_DTYPE_FLOAT64 : vast_dtype_find (high->kind, size);
}

VastDType
vast_dtype_promote_weak (VastDType dtype, VastDType weak)
{
  if (vast_dtype_is_complex (weak))
    return vast_dtype_promote (dtype, vast_dtype_is_inexact (dtype) ? VAST_DTYPE_COMPLEX64 : weak);
  if (vast_dtype_is_float (weak))
    return vast_dtype_is_inexact (dtype) ? dtype : VAST_DTYPE_FLOAT64;
  if (vast_dtype_is_integer (weak) && dtype == VAST_DTYPE_BOOL)
    return VAST_DTYPE_INT64;
  return dtype;
}

gboolean
vast_dtype_check (VastDType dtype, GError **error)
{
  if (vast_dtype_get_kind (dtype) == VAST_KIND_NONE)
    return vast_fail (error, VAST_ERROR_TYPE, "a dtype is needed, and %d is not one", dtype);
  return TRUE;
}

gboolean
vast_dtype_check_takes (VastDType dtype, VastDType result, GError **error)
{
  if (vast_dtype_get_kind (result) <= vast_dtype_get_kind (dtype))
    return TRUE;
  return vast_fail (error, VAST_ERROR_TYPE,
                    "its result is %s, which an array of %s cannot take in place",
                    vast_dtype_get_name (result), vast_dtype_get_name (dtype));
}

/**
 * vast_dtype_can_cast:
 * @dtype: a dtype
 * @other: another dtype
 *
 * Checks whether promotion may turn @dtype into @other.
 *
 * Returns: whether it may
 */
gboolean
vast_dtype_can_cast (VastDType dtype, VastDType other)
{
  return other != VAST_DTYPE_INVALID && vast_dtype_promote (dtype, other) == other;
}

/**
 * vast_dtype_is_of_kind:
 * @dtype: a dtype
 * @kind: `bool`, `signed integer`, `unsigned integer`, `integral`, `real floating`, `complex floating` or `numeric`
 * @error: return location for an error
 *
 * Checks a dtype against one of the Array API's kinds.
 *
 * Returns: whether it is of that kind
 */
gboolean
vast_dtype_is_of_kind (VastDType dtype, const gchar *kind, GError **error)
{
  static const struct
  {
    const gchar *name;
    VastKind first;
    VastKind last;
  } kinds[] = {
    { "bool", VAST_KIND_BOOL, VAST_KIND_BOOL },
    { "signed integer", VAST_KIND_SIGNED, VAST_KIND_SIGNED },
    { "unsigned integer", VAST_KIND_UNSIGNED, VAST_KIND_UNSIGNED },
    { "integral", VAST_KIND_UNSIGNED, VAST_KIND_SIGNED },
    { "real floating", VAST_KIND_FLOAT, VAST_KIND_FLOAT },
    { "complex floating", VAST_KIND_COMPLEX, VAST_KIND_COMPLEX },
    { "numeric", VAST_KIND_UNSIGNED, VAST_KIND_COMPLEX },
  };

  g_return_val_if_fail (kind != NULL, FALSE);

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    if (g_str_equal (kind, kinds[i].name))
      return kinds[i].first <= describe (dtype)->kind && describe (dtype)->kind <= kinds[i].last;
  return vast_fail (error, VAST_ERROR_VALUE, "'%s' is not a kind of dtype", kind);
}

/**
 * vast_dtype_get_integer_limits:
 * @dtype: an integer dtype
 * @min: (out): its lowest value
 * @max: (out): its highest value
 * @error: return location for an error
 *
 * Gets the range of an integer dtype.
 *
 * Returns: whether it is one
 */
gboolean
vast_dtype_get_integer_limits (VastDType dtype, gint64 *min, guint64 *max, GError **error)
{
  gboolean is_signed = describe (dtype)->kind == VAST_KIND_SIGNED;

  if (!vast_dtype_is_integer (dtype))
    return vast_fail (error, VAST_ERROR_VALUE, "%s is not an integer dtype",
                      describe (dtype)->name);
  *max = G_MAXUINT64 >> (64 - 8 * describe (dtype)->size + is_signed) % 64;
  *min = is_signed ? -1 - (gint64) *max : 0;
  return TRUE;
}

/**
 * vast_dtype_get_float_limits:
 * @dtype: a float or complex dtype
 * @max: (out): its highest finite value
 * @eps: (out): the distance from 1 to the next value
 * @smallest_normal: (out): its lowest positive value that has full precision
 * @error: return location for an error
 *
 * Gets the limits of a float, or of each part of a complex number.
 *
 * Returns: whether it is one
 */
gboolean
vast_dtype_get_float_limits (VastDType dtype, gdouble *max, gdouble *eps, gdouble *smallest_normal,
                             GError **error)
{
  gboolean is_single = vast_dtype_get_real (dtype) == VAST_DTYPE_FLOAT32;

  if (!vast_dtype_is_inexact (dtype))
    return vast_fail (error, VAST_ERROR_VALUE, "%s is not a floating dtype",
                      describe (dtype)->name);
  *max = is_single ? FLT_MAX : DBL_MAX;
  *eps = is_single ? FLT_EPSILON : DBL_EPSILON;
  *smallest_normal = is_single ? FLT_MIN : DBL_MIN;
  return TRUE;
}
