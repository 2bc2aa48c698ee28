/* Norms of vectors and matrices. The Euclidean one is a reduction of its own. */

#include "vast/routines/linalg/composition-private.h"

#include <math.h>

/* The greatest of no magnitudes is 0. */
static VastArray *
find_extreme (VastArray *sizes, gboolean is_greatest, const gint64 *axes, gsize n_axes,
              gboolean keepdims, GError **error)
{
  if (sizes == NULL)
    return NULL;
  return (!is_greatest ? vast_min_over
          : vast_array_get_size (sizes) == 0
              ? vast_sum_over
              : vast_max_over) (sizes, axes, n_axes, keepdims, error);
}

/* In units of the magnitude that weighs most, no power exceeds 1. */
static VastArray *
choose_units (VastArray *sizes, gdouble order, const gint64 *axes, gsize n_axes, GError **error)
{
  g_autoptr (VastArray) zero = vast_array_new_int (0);
  g_autoptr (VastArray) one = vast_array_new_int (1);
  g_autoptr (VastArray) units = find_extreme (sizes, order > 0 || vast_array_get_size (sizes) == 0,
                                              axes, n_axes, TRUE, error);
  g_autoptr (VastArray) is_finite = vast_isfinite (units, error);
  g_autoptr (VastArray) is_positive = vast_greater (units, zero, error);
  g_autoptr (VastArray) is_usable = vast_logical_and (is_finite, is_positive, error);

  return vast_where (is_usable, units, one, error);
}

static VastArray *
add_powers (VastArray *sizes, gdouble order, const gint64 *axes, gsize n_axes, gboolean keepdims,
            GError **error)
{
  g_autoptr (VastArray) exponent = vast_array_new_double (order);
  g_autoptr (VastArray) root = vast_array_new_double (1 / order);
  g_autoptr (VastArray) units = choose_units (sizes, order, axes, n_axes, error);
  g_autoptr (VastArray) terms = vast_divide (sizes, units, error);

  vast_array_advance (&terms, vast_pow (terms, exponent, error));
  vast_array_advance (&terms, vast_sum_over (terms, axes, n_axes, keepdims, error));
  vast_array_advance (&terms, vast_pow (terms, root, error));
  if (!keepdims)
    vast_array_advance (&units, vast_squeeze (units, axes, n_axes, error));
  return vast_multiply (terms, units, error);
}

/**
 * vast_vector_norm:
 * @x: an array
 * @axes: (array length=n_axes) (nullable): distinct axes, which may count from the end
 * @n_axes: the number of axes, which may be 0
 * @order: any number, or an infinity. The order 0 counts the elements that are not 0
 * @keepdims: whether those axes stay, with an extent of 1
 * @error: return location for an error
 *
 * Gives the norms of the vectors that run over some axes. No power overflows or underflows on the way.
 *
 * Returns: (transfer full): a new array of floats
 */
VastArray *
vast_vector_norm (VastArray *x, const gint64 *axes, gsize n_axes, gdouble order, gboolean keepdims,
                  GError **error)
{
  if (!vast_composition_begin (x, error))
    return NULL;
  if (order == 2)
    return vast_norm_over (x, axes, n_axes, keepdims, error);

  VastDType dtype = vast_dtype_make_inexact (x->dtype);
  g_autoptr (VastArray) sizes = vast_array_convert_if_needed (x, dtype, error);

  if (order == 0)
    {
      vast_array_advance (&sizes, vast_count_nonzero_over (x, axes, n_axes, keepdims, error));
      return vast_astype (sizes, vast_dtype_get_real (dtype), error);
    }
  vast_array_advance (&sizes, vast_abs (sizes, error));
  if (sizes == NULL)
    return NULL;
  if (isinf (order))
    return find_extreme (sizes, order > 0, axes, n_axes, keepdims, error);
  return order == 1 ? vast_sum_over (sizes, axes, n_axes, keepdims, error)
                    : add_powers (sizes, order, axes, n_axes, keepdims, error);
}

/* A matrix norm is a vector norm of one of these. */
typedef enum
{
  ELEMENTS,
  COLUMN_SUMS,
  ROW_SUMS,
  SINGULAR_VALUES,
} Measure;

static const struct
{
  const gchar *name;
  Measure measure;
  gdouble order;
} matrix_norms[] = {
  { "fro", ELEMENTS, 2 },
  { "nuc", SINGULAR_VALUES, 1 },
  { "1", COLUMN_SUMS, INFINITY },
  { "-1", COLUMN_SUMS, -INFINITY },
  { "2", SINGULAR_VALUES, INFINITY },
  { "-2", SINGULAR_VALUES, -INFINITY },
  { "inf", ROW_SUMS, INFINITY },
  { "-inf", ROW_SUMS, -INFINITY },
};

/* The result has the rank of @x. */
static VastArray *
take_measure (VastArray *x, Measure measure, GError **error)
{
  if (measure == ELEMENTS)
    return g_object_ref (x);
  if (measure != SINGULAR_VALUES)
    return vast_vector_norm (x, (gint64[]){ measure == ROW_SUMS ? -1 : -2 }, 1, 1, TRUE, error);

  g_autoptr (VastArray) values = vast_svdvals (x, error);

  return vast_expand_dims (values, -1, error);
}

/**
 * vast_matrix_norm:
 * @x: a matrix, or a stack of them
 * @order: "fro" for the norm of Frobenius, "nuc" for the sum of the singular values, or "1", "2" or
 *   "inf" for the greatest sum of a column, singular value or sum of a row. With a minus sign in front,
 *   those three give the least
 * @keepdims: whether the last two axes stay, with an extent of 1
 * @error: return location for an error
 *
 * Gives the norms of matrices. The orders that take singular values need LAPACK.
 *
 * Returns: (transfer full): a new array of floats
 */
VastArray *
vast_matrix_norm (VastArray *x, const gchar *order, gboolean keepdims, GError **error)
{
  if (!vast_composition_begin (x, error))
    return NULL;
  if (x->layout.rank < 2)
    return vast_fail_null (error, VAST_ERROR_AXIS,
                           "matrix_norm: the shape %s has fewer than two axes",
                           VAST_SHAPE_TEXT (&x->layout));
  for (gsize i = 0; i < G_N_ELEMENTS (matrix_norms); i++)
    if (g_strcmp0 (order, matrix_norms[i].name) == 0)
      {
        g_autoptr (VastArray) measures = take_measure (x, matrix_norms[i].measure, error);

        return vast_vector_norm (measures, VAST_MATRIX_AXES, matrix_norms[i].order, keepdims,
                                 error);
      }
  return vast_fail_null (error, VAST_ERROR_VALUE,
                         "matrix_norm: the order '%s' is none of fro, nuc, ±1, ±2 and ±inf",
                         order != NULL ? order : "");
}
