/* Outer and cross products, traces and powers of matrices. */

#include "vast/routines/linalg/composition-private.h"

/**
 * vast_outer:
 * @x1: a vector
 * @x2: another
 * @error: return location for an error
 *
 * Multiplies each element of one vector by each of another.
 *
 * Returns: (transfer full): a new matrix, with a row for each element of @x1
 */
VastArray *
vast_outer (VastArray *x1, VastArray *x2, GError **error)
{
  if (!vast_composition_begin (x1, error) || !vast_composition_begin (x2, error))
    return NULL;
  if (x1->layout.rank != 1 || x2->layout.rank != 1)
    return vast_fail_null (error, VAST_ERROR_VALUE,
                           "outer: it takes two vectors, not the shapes %s and %s",
                           VAST_SHAPE_TEXT (&x1->layout), VAST_SHAPE_TEXT (&x2->layout));

  g_autoptr (VastArray) column = vast_expand_dims (x1, 1, error);

  return vast_multiply (column, x2, error);
}

/* Adds the three components of @x to @components. */
static gboolean
split_vectors (VastArray *x, gint64 axis, GPtrArray *components, GError **error)
{
  static const gchar *const indices[] = { "..., 0", "..., 1", "..., 2" };
  g_autoptr (VastArray) moved = vast_moveaxis (x, &axis, 1, VAST_LAST_AXIS, error);

  if (moved == NULL)
    return FALSE;
  if (moved->layout.shape[moved->layout.rank - 1] != 3)
    return vast_fail (error, VAST_ERROR_VALUE,
                      "cross: it takes vectors of three elements, not axis %" G_GINT64_FORMAT
                      " of the shape %s",
                      axis, VAST_SHAPE_TEXT (&x->layout));
  for (gsize i = 0; i < G_N_ELEMENTS (indices); i++)
    g_ptr_array_add (components, vast_array_index (moved, indices[i], error));
  return TRUE;
}

/**
 * vast_cross:
 * @x1: an array
 * @x2: another
 * @axis: the axis of each along which the vectors of three elements run
 * @error: return location for an error
 *
 * Gives the cross products of vectors, whose other axes broadcast.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_cross (VastArray *x1, VastArray *x2, gint64 axis, GError **error)
{
  g_autoptr (GPtrArray) a = vast_arrays_new ();
  g_autoptr (GPtrArray) b = vast_arrays_new ();
  g_autoptr (GPtrArray) components = vast_arrays_new ();

  if (!split_vectors (x1, axis, a, error) || !split_vectors (x2, axis, b, error))
    return NULL;
  for (gint i = 0; i < 3; i++)
    {
      gint next = (i + 1) % 3, last = (i + 2) % 3;
      g_autoptr (VastArray) forward = vast_multiply (a->pdata[next], b->pdata[last], error);
      g_autoptr (VastArray) backward = vast_multiply (a->pdata[last], b->pdata[next], error);

      g_ptr_array_add (components, vast_subtract (forward, backward, error));
    }
  return vast_stack ((VastArray **) components->pdata, 3, axis, error);
}

/**
 * vast_matrix_trace:
 * @x: a matrix, or a stack of them
 * @offset: how many places the diagonal lies above the main one
 * @dtype: that of the sums, or %VAST_DTYPE_INVALID for the one that [func@Vast.sum] gives
 * @error: return location for an error
 *
 * Adds up a diagonal of each matrix.
 *
 * Returns: (transfer full): a new array, with the shape of the stack
 */
VastArray *
vast_matrix_trace (VastArray *x, gint64 offset, VastDType dtype, GError **error)
{
  g_autoptr (VastArray) terms = vast_diagonal (x, offset, -2, -1, error);

  if (dtype == VAST_DTYPE_INVALID)
    return vast_sum_over (terms, VAST_LAST_AXIS, FALSE, error);
  vast_array_advance (&terms, vast_array_convert_if_needed (terms, dtype, error));
  vast_array_advance (&terms, vast_sum_over (terms, VAST_LAST_AXIS, FALSE, error));
  return vast_array_convert_if_needed (terms, dtype, error);
}

/* It needs no extents, which a graph may not know yet. */
static VastArray *
make_identities_like (VastArray *x, GError **error)
{
  g_autoptr (VastArray) ones = vast_ones_like (x, VAST_DTYPE_INVALID, error);
  g_autoptr (VastArray) lower = vast_tril (ones, 0, error);

  return vast_triu (lower, 0, error);
}

static VastArray *
raise_by_squaring (VastArray *x, guint64 power, GError **error)
{
  g_autoptr (VastArray) half =
      power > 3 ? raise_by_squaring (x, power / 2, error) : g_object_ref (x);
  g_autoptr (VastArray) square = vast_matmul (half, half, error);

  return power % 2 != 0 ? vast_matmul (square, x, error) : g_steal_pointer (&square);
}

/**
 * vast_matrix_power:
 * @x: a square matrix, or a stack of them
 * @n: the exponent. A negative one raises the inverse, so the matrix must not be singular
 * @error: return location for an error
 *
 * Raises matrices to a whole power, by squaring.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_matrix_power (VastArray *x, gint64 n, GError **error)
{
  if (!vast_composition_begin (x, error))
    return NULL;

  const VastLayout *layout = &x->layout;

  if (layout->rank < 2
      || !vast_extents_agree (layout->shape[layout->rank - 2], layout->shape[layout->rank - 1]))
    return vast_fail_null (error, VAST_ERROR_LINALG,
                           "matrix_power: it takes square matrices, not the shape %s",
                           VAST_SHAPE_TEXT (layout));
  if (n == 0 || n == 1)
    return n == 0 ? make_identities_like (x, error) : vast_astype (x, x->dtype, error);

  g_autoptr (VastArray) base = n < 0 ? vast_inv (x, error) : g_object_ref (x);

  if (base == NULL || n == -1)
    return g_steal_pointer (&base);
  return raise_by_squaring (base, n < 0 ? -(guint64) n : (guint64) n, error);
}
