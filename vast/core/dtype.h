#pragma once

#include <vast/types.h>

G_BEGIN_DECLS

#define VAST_TYPE_DTYPE (vast_dtype_get_type ())

/**
 * VastDType:
 * @VAST_DTYPE_INVALID: no dtype; as an argument it means "infer it"
 * @VAST_DTYPE_BOOL: one byte, 0 or 1
 * @VAST_DTYPE_INT8: 8-bit signed integer
 * @VAST_DTYPE_INT16: 16-bit signed integer
 * @VAST_DTYPE_INT32: 32-bit signed integer
 * @VAST_DTYPE_INT64: 64-bit signed integer
 * @VAST_DTYPE_UINT8: 8-bit unsigned integer
 * @VAST_DTYPE_UINT16: 16-bit unsigned integer
 * @VAST_DTYPE_UINT32: 32-bit unsigned integer
 * @VAST_DTYPE_UINT64: 64-bit unsigned integer
 * @VAST_DTYPE_FLOAT32: IEEE 754 single precision
 * @VAST_DTYPE_FLOAT64: IEEE 754 double precision
 * @VAST_DTYPE_COMPLEX64: a real and an imaginary part, each a float32
 * @VAST_DTYPE_COMPLEX128: a real and an imaginary part, each a float64
 *
 * The type of an array's elements.
 */
typedef enum
{
  VAST_DTYPE_INVALID,
  VAST_DTYPE_BOOL,
  VAST_DTYPE_INT8,
  VAST_DTYPE_INT16,
  VAST_DTYPE_INT32,
  VAST_DTYPE_INT64,
  VAST_DTYPE_UINT8,
  VAST_DTYPE_UINT16,
  VAST_DTYPE_UINT32,
  VAST_DTYPE_UINT64,
  VAST_DTYPE_FLOAT32,
  VAST_DTYPE_FLOAT64,
  VAST_DTYPE_COMPLEX64,
  VAST_DTYPE_COMPLEX128,
} VastDType;

VAST_API GType vast_dtype_get_type (void);
VAST_API const gchar *vast_dtype_get_name (VastDType dtype);
VAST_API gsize vast_dtype_get_size (VastDType dtype);
VAST_API VastDType vast_dtype_promote (VastDType dtype, VastDType other);
VAST_API gboolean vast_dtype_can_cast (VastDType dtype, VastDType other);
VAST_API VastDType vast_dtype_get_real (VastDType dtype);
VAST_API gboolean vast_dtype_is_of_kind (VastDType dtype, const gchar *kind, GError **error);
VAST_API gboolean vast_dtype_get_integer_limits (VastDType dtype, gint64 *min, guint64 *max,
                                                 GError **error);
VAST_API gboolean vast_dtype_get_float_limits (VastDType dtype, gdouble *max, gdouble *eps,
                                               gdouble *smallest_normal, GError **error);

G_END_DECLS
