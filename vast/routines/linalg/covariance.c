/* Matrices of covariance and of correlation. */

#include "vast/routines/linalg/composition-private.h"

/* Gives @weights, which must suit the observations of @x, in the real dtype of @x. */
static VastArray *
prepare_weights (VastArray *weights, VastArray *x, GError **error)
{
  gint64 n_observations = x->layout.shape[x->layout.rank - 1];

  if (!vast_composition_begin (weights, error))
    return NULL;
  if (weights->layout.rank != 1 || !vast_extents_agree (weights->layout.shape[0], n_observations))
    return vast_fail_null (error, VAST_ERROR_VALUE,
                           "cov: the weights have the shape %s, and the observations %s",
                           VAST_SHAPE_TEXT (&weights->layout), VAST_SHAPE_TEXT (&x->layout));

  g_autoptr (VastArray) zero = vast_array_new_int (0);
  g_autoptr (VastArray) is_negative = vast_less (weights, zero, error);
  g_autoptr (VastArray) is_usable = vast_logical_not (is_negative, error);

  if (is_usable == NULL
      || !vast_require (is_usable, VAST_ERROR_VALUE, "cov: a weight cannot be negative", error))
    return NULL;
  return vast_array_convert_if_needed (weights, vast_dtype_get_real (x->dtype), error);
}

static VastArray *
count_observations (VastArray *x, GError **error)
{
  gint64 count = x->layout.shape[x->layout.rank - 1];

  if (count != VAST_UNKNOWN)
    return vast_array_new_double ((gdouble) count);

  g_autoptr (VastArray) ones = vast_ones_like (x, VAST_DTYPE_INT64, error);
  g_autoptr (VastArray) counts = vast_sum_over (ones, VAST_LAST_AXIS, TRUE, error);

  return vast_astype (counts, vast_dtype_get_real (x->dtype), error);
}

typedef struct
{
  VastArray *weights; /* or NULL */
  VastArray *total;   /* of the weights, or the number of observations */
  VastArray *lost;    /* what a correction of 1 takes from the total */
} Sample;

static void
sample_clear (Sample *self)
{
  g_clear_object (&self->weights);
  g_clear_object (&self->total);
  g_clear_object (&self->lost);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Sample, sample_clear)

static gboolean
sample_init (Sample *self, VastArray *x, VastArray *frequencies, VastArray *importances,
             GError **error)
{
  g_autoptr (VastArray) own = NULL;

  if ((frequencies != NULL && (self->weights = prepare_weights (frequencies, x, error)) == NULL)
      || (importances != NULL && (own = prepare_weights (importances, x, error)) == NULL))
    return FALSE;
  if (own != NULL)
    vast_array_advance (&self->weights, frequencies != NULL
                                            ? vast_multiply (self->weights, own, error)
                                            : g_object_ref (own));
  self->total = frequencies != NULL || own != NULL ? vast_sum (self->weights, error)
                                                   : count_observations (x, error);
  self->lost = own != NULL ? vast_vecdot (self->weights, own, 0, error) : vast_array_new_int (1);
  if (own != NULL)
    vast_array_advance (&self->lost, vast_divide (self->lost, self->total, error));
  return self->total != NULL && self->lost != NULL;
}

static VastArray *
find_freedom (const Sample *self, gdouble correction, GError **error)
{
  if (self->total->kind == VAST_ARRAY_WEAK)
    return vast_array_new_double (MAX (self->total->scalar.real - correction, 0));

  g_autoptr (VastArray) zero = vast_array_new_int (0);
  g_autoptr (VastArray) lost = vast_array_new_double (correction);

  if (self->lost->kind != VAST_ARRAY_WEAK)
    vast_array_advance (&lost, vast_multiply (self->lost, lost, error));

  g_autoptr (VastArray) freedom = vast_subtract (self->total, lost, error);

  return vast_maximum (freedom, zero, error);
}

static VastArray *
weigh (const Sample *self, VastArray *x, GError **error)
{
  return self->weights != NULL || x == NULL ? vast_multiply (x, self->weights, error)
                                            : g_object_ref (x);
}

/**
 * vast_cov:
 * @x: a matrix with a row for each variable and a column for each observation, or a stack of them
 * @frequencies: (nullable): how often each observation occurred
 * @importances: (nullable): the relative weight of each observation
 * @correction: what to subtract from the count; 1 gives the estimate from a sample
 * @error: return location for an error
 *
 * Computes the covariance of each pair of variables, in two passes. Integers and bools give float64.
 *
 * Returns: (transfer full): a new array of square matrices
 */
VastArray *
vast_cov (VastArray *x, VastArray *frequencies, VastArray *importances, gdouble correction,
          GError **error)
{
  if (!vast_composition_begin (x, error))
    return NULL;
  if (x->layout.rank < 2)
    return vast_fail_null (error, VAST_ERROR_VALUE, "cov: the shape %s has fewer than two axes",
                           VAST_SHAPE_TEXT (&x->layout));

  g_autoptr (VastArray) rows =
      vast_array_convert_if_needed (x, vast_dtype_make_inexact (x->dtype), error);
  g_auto (Sample) sample = { NULL };

  if (rows == NULL || !sample_init (&sample, rows, frequencies, importances, error))
    return NULL;

  g_autoptr (VastArray) means = weigh (&sample, rows, error);

  vast_array_advance (&means, vast_sum_over (means, VAST_LAST_AXIS, TRUE, error));
  vast_array_advance (&means, vast_divide (means, sample.total, error));
  vast_array_advance (&rows, vast_subtract (rows, means, error));

  g_autoptr (VastArray) columns = weigh (&sample, rows, error);

  if (vast_dtype_is_complex (x->dtype))
    vast_array_advance (&columns, vast_conj (columns, error));
  vast_array_advance (&columns, vast_matrix_transpose (columns, error));

  g_autoptr (VastArray) sums = vast_matmul (rows, columns, error);
  g_autoptr (VastArray) freedom = find_freedom (&sample, correction, error);

  return vast_divide (sums, freedom, error);
}

/* Rounding may take a correlation a little past ±1. */
static VastArray *
clip_parts (VastArray *x, GError **error)
{
  g_autoptr (VastArray) low = vast_array_new_int (-1);
  g_autoptr (VastArray) high = vast_array_new_int (1);

  if (x == NULL || !vast_dtype_is_complex (x->dtype))
    return vast_clip (x, low, high, error);

  g_autoptr (VastArray) unit = vast_array_new_complex (0, 1);
  g_autoptr (VastArray) real = vast_real (x, error);
  g_autoptr (VastArray) imaginary = vast_imag (x, error);

  vast_array_advance (&real, vast_clip (real, low, high, error));
  vast_array_advance (&imaginary, vast_clip (imaginary, low, high, error));
  vast_array_advance (&imaginary, vast_multiply (imaginary, unit, error));
  return vast_add (real, imaginary, error);
}

/**
 * vast_corrcoef:
 * @x: as for [func@Vast.cov]
 * @error: return location for an error
 *
 * Computes Pearson's correlation of each pair of variables. A variable that is constant gives NaN.
 *
 * Returns: (transfer full): a new array of square matrices
 */
VastArray *
vast_corrcoef (VastArray *x, GError **error)
{
  g_autoptr (VastArray) ratios = vast_cov (x, NULL, NULL, 1, error);
  g_autoptr (VastArray) deviations = vast_diagonal (ratios, 0, -2, -1, error);

  vast_array_advance (&deviations, vast_real (deviations, error));
  vast_array_advance (&deviations, vast_sqrt (deviations, error));
  for (gint64 axis = -1; axis >= -2; axis--)
    {
      g_autoptr (VastArray) spread = vast_expand_dims (deviations, axis, error);

      vast_array_advance (&ratios, vast_divide (ratios, spread, error));
    }
  return clip_parts (ratios, error);
}
