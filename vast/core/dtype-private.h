#pragma once

#include "vast/core/dtype.h"

/* In the order of NumPy's "same kind" rule: a value may be stored in its own kind or a later one. */
typedef enum
{
  VAST_KIND_NONE,
  VAST_KIND_BOOL,
  VAST_KIND_UNSIGNED,
  VAST_KIND_SIGNED,
  VAST_KIND_FLOAT,
  VAST_KIND_COMPLEX,
} VastKind;

VastKind vast_dtype_get_kind (VastDType dtype);
gboolean vast_dtype_is_integer (VastDType dtype);
gboolean vast_dtype_is_float (VastDType dtype);
gboolean vast_dtype_is_complex (VastDType dtype);
gboolean vast_dtype_is_inexact (VastDType dtype); /* either of those two */

/* Both give VAST_DTYPE_INVALID where there is no such dtype. */
VastDType vast_dtype_find (VastKind kind, gsize size);
VastDType vast_dtype_from_name (const gchar *name);

/* The dtype of a result between an array and a weak scalar. */
VastDType vast_dtype_promote_weak (VastDType dtype, VastDType weak);

/* Refuses a dtype that no array can have. */
gboolean vast_dtype_check (VastDType dtype, GError **error);

/* Refuses to store a result in an array of a narrower kind. */
gboolean vast_dtype_check_takes (VastDType dtype, VastDType result, GError **error);
