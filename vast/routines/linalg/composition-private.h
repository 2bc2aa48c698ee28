/* For functions that are made of calls of routines, and so take their fusion, their graphs and their gradients from
 * those. As with any chain of calls, each does nothing once an error is set. */

#pragma once

#include "vast/routines/routines-private.h"

#define VAST_LAST_AXIS (const gint64[]){ -1 }, 1
#define VAST_MATRIX_AXES (const gint64[]){ -2, -1 }, 2

/* Replaces an array that the caller owns by the next step of its computation. */
static inline void
vast_array_advance (VastArray **array, VastArray *next)
{
  g_clear_object (array);
  *array = next;
}

/* Gives @x itself if it has the dtype. */
static inline VastArray *
vast_array_convert_if_needed (VastArray *x, VastDType dtype, GError **error)
{
  return x != NULL && x->dtype == dtype ? g_object_ref (x) : vast_astype (x, dtype, error);
}

static inline VastDType
vast_dtype_make_inexact (VastDType dtype)
{
  return vast_dtype_is_inexact (dtype) ? dtype : VAST_DTYPE_FLOAT64;
}

/* Whether a function may go on to look at @x. */
static inline gboolean
vast_composition_begin (VastArray *x, GError **error)
{
  return !vast_error_is_set (error) && vast_array_check (x, error);
}
