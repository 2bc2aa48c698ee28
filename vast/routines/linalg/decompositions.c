/* The QR and singular value decompositions, and what follows from the second. */

#include "vast/routines/linalg/gradients-private.h"
#include "vast/routines/linalg/matrices-private.h"

static gdouble
estimate_cost (const VastMatrices *self)
{
  return 4 * (gdouble) self->count * (gdouble) self->n_rows * (gdouble) self->n_columns
         * (gdouble) vast_matrices_get_short_side (self);
}

static void
lower_qr (VastTrace *trace, const VastCall *call, const VastValue *const *arrays,
          const VastValue **results)
{
  VastMatrices self;

  if (!vast_matrices_init (&self, trace, arrays[0]))
    return;

  gint64 inner = call->options[0].integer ? self.n_rows : vast_matrices_get_short_side (&self);

  if (vast_matrices_only_infer (&self))
    {
      results[0] = vast_matrices_make_identities (&self, self.dtype, self.n_rows, inner);
      results[1] = vast_matrices_allocate (&self, self.dtype, 2, inner, self.n_columns);
      return;
    }

  const VastValue *factors = vast_matrices_copy (&self, VAST_BY_COLUMNS, arrays[0]);
  const VastValue *q =
      vast_matrices_allocate_in (&self, VAST_BY_COLUMNS, self.dtype, self.n_rows, inner);

  vast_matrices_call (
      &self,
      &(VastLibraryCall){ VAST_LIBRARY_QR, self.dtype, .cost = estimate_cost (&self),
                          .qr = { self.count, self.n_rows, self.n_columns, inner } },
      (const VastValue *[]){ factors, q, NULL }, "LAPACK refused the matrix");
  if (trace->error != NULL)
    return;
  factors =
      vast_trace_transpose (trace, vast_trace_slice (trace, factors, self.stack.rank, 0, inner));
  results[0] = vast_trace_pack (trace, q, self.dtype);
  results[1] = vast_trace_pack (
      trace, vast_trace_transpose (trace, vast_trace_keep_lower (trace, factors)), self.dtype);
}

VAST_ROUTINE (qr, .lower_several = lower_qr, .n_results = 2, .n_arrays = 1, .array_names = "x",
              .options = { { "complete", VAST_OPTION_BOOLEAN } },
              .gradient = vast_differentiate_qr);

/**
 * vast_qr:
 * @x: a matrix, or a stack of them
 * @complete: whether Q is square, or else has as many columns as the shorter side of @x
 * @r: (out) (optional) (transfer full): R, which is upper triangular
 * @error: return location for an error
 *
 * Factorises matrices into Q times R, by Householder's reflections. It needs LAPACK.
 *
 * Returns: (transfer full): Q, whose columns are orthonormal
 */
VastArray *
vast_qr (VastArray *x, gboolean complete, VastArray **r, GError **error)
{
  return vast_dispatch_to_places (&(VastCall){ vast_qr_routine, { VAST_FLAG_OPTION (complete) } },
                                  VAST_ARRAYS (x), VAST_PLACES (r), error);
}

/* The vectors lie by columns. */
static void
decompose (const VastMatrices *self, const VastValue *x, gboolean has_vectors, gboolean is_full,
           const VastValue **results)
{
  gint64 m = self->n_rows, n = self->n_columns, k = vast_matrices_get_short_side (self);
  gint64 sides[2][2] = { { m, is_full ? m : k }, { is_full ? n : k, n } };
  gboolean only_infers = vast_matrices_only_infer (self);
  VastLibraryCall call = { VAST_LIBRARY_SVD, self->dtype, .cost = estimate_cost (self),
                           .svd = { self->count, m, n, has_vectors, is_full } };

  for (gsize i = 0; i < 2; i++)
    results[2 * i] =
        !has_vectors  ? NULL
        : only_infers ? vast_matrices_make_identities (self, self->dtype, sides[i][0], sides[i][1])
                      : vast_matrices_allocate_in (self, VAST_BY_COLUMNS, self->dtype, sides[i][0],
                                                   sides[i][1]);
  results[1] = vast_matrices_allocate (self, vast_dtype_get_real (self->dtype), 1, k, 0);
  if (!only_infers)
    vast_matrices_call (self, &call,
                        (const VastValue *[]){ vast_matrices_copy (self, VAST_BY_COLUMNS, x),
                                               results[1], results[0], results[2], NULL },
                        "the singular values did not converge");
}

static const VastValue *
lower_svdvals (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  const VastValue *results[3] = { NULL };
  VastMatrices self;

  if (vast_matrices_init (&self, trace, arrays[0]))
    decompose (&self, arrays[0], FALSE, FALSE, results);
  return results[1];
}

VAST_ROUTINE (svdvals, lower_svdvals, 1, .array_names = "x",
              .gradient = vast_differentiate_svdvals);

/**
 * vast_svdvals:
 * @x: a matrix, or a stack of them
 * @error: return location for an error
 *
 * Like [func@Vast.svd], for the singular values alone.
 *
 * Returns: (transfer full): the singular values, in falling order
 */
VastArray *
vast_svdvals (VastArray *x, GError **error)
{
  return vast_dispatch (&(VastCall){ .routine = vast_svdvals_routine }, NULL, VAST_ARRAYS (x),
                        error);
}

static void
lower_svd (VastTrace *trace, const VastCall *call, const VastValue *const *arrays,
           const VastValue **results)
{
  VastMatrices self;

  if (!vast_matrices_init (&self, trace, arrays[0]))
    return;
  decompose (&self, arrays[0], TRUE, call->options[0].integer != 0, results);
  results[0] = vast_trace_pack (trace, results[0], self.dtype);
  results[2] = vast_trace_pack (trace, results[2], self.dtype);
}

VAST_ROUTINE (svd, .lower_several = lower_svd, .n_results = 3, .n_arrays = 1, .array_names = "x",
              .options = { { "full_matrices", VAST_OPTION_BOOLEAN } },
              .gradient = vast_differentiate_svd);

/**
 * vast_svd:
 * @x: a matrix, or a stack of them
 * @full_matrices: whether U and V are square, or else have one column for each singular value
 * @s: (out) (optional) (transfer full): the singular values, in falling order
 * @vh: (out) (optional) (transfer full): the adjoint of V
 * @error: return location for an error
 *
 * Factorises matrices into U, a diagonal of singular values, and the adjoint of V. The columns of U are
 * orthonormal, and so are those of V. It needs LAPACK.
 *
 * Returns: (transfer full): U
 */
VastArray *
vast_svd (VastArray *x, gboolean full_matrices, VastArray **s, VastArray **vh, GError **error)
{
  return vast_dispatch_to_places (
      &(VastCall){ vast_svd_routine, { VAST_FLAG_OPTION (full_matrices) } }, VAST_ARRAYS (x),
      VAST_PLACES (s, vh), error);
}

/* Marks the singular values above the largest times @rtol, which may be NULL. */
static const VastValue *
mark_significant (const VastMatrices *self, const VastValue *values, const VastValue *rtol)
{
  VastTrace *trace = self->trace;

  if (trace->error != NULL)
    return values;
  if (rtol != NULL && vast_dtype_is_complex (rtol->dtype))
    vast_trace_fail (trace, VAST_ERROR_TYPE, "the tolerance cannot be complex");
  rtol = CAST (rtol != NULL ? rtol : NUMBER (vast_matrices_get_tolerance (self)), values->dtype);

  const VastValue *largest =
      vast_trace_reduce (trace, VAST_REDUCER_MAXIMUM, values, VAST_AXIS (self->stack.rank));

  return BELOW (TIMES (largest, vast_trace_expand (trace, rtol, rtol->layout->rank)), values);
}

static const VastValue *
lower_matrix_rank (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  const VastValue *factors[3];
  VastMatrices self;

  if (!vast_matrices_init (&self, trace, arrays[0]))
    return NULL;
  decompose (&self, arrays[0], FALSE, FALSE, factors);

  const VastValue *marks = CAST (mark_significant (&self, factors[1], arrays[1]), VAST_DTYPE_INT64);

  if (trace->error != NULL)
    return NULL;

  guint64 last = VAST_AXIS (marks->layout->rank - 1);

  return vast_trace_drop_axes (trace, vast_trace_reduce (trace, VAST_REDUCER_ADD, marks, last),
                               last);
}

VAST_ROUTINE (matrix_rank, lower_matrix_rank, 2, .n_optional = 1, .array_names = "x, rtol");

/**
 * vast_matrix_rank:
 * @x: a matrix, or a stack of them
 * @rtol: (nullable): a weak scalar, or an array that broadcasts with the stack
 * @error: return location for an error
 *
 * Counts the singular values that exceed the largest times @rtol. Without @rtol, it takes the dtype's
 * epsilon times the longer side of a matrix. It needs LAPACK.
 *
 * Returns: (transfer full): a new array of int64
 */
VastArray *
vast_matrix_rank (VastArray *x, VastArray *rtol, GError **error)
{
  return vast_dispatch (&(VastCall){ .routine = vast_matrix_rank_routine }, NULL,
                        VAST_ARRAYS (x, rtol), error);
}

static const VastValue *
lower_pinv (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  const VastValue *factors[3];
  VastMatrices self;

  if (!vast_matrices_init (&self, trace, arrays[0]))
    return NULL;
  decompose (&self, arrays[0], TRUE, FALSE, factors);

  const VastValue *inverses = WHERE (mark_significant (&self, factors[1], arrays[1]),
                                     OF (RECIPROCAL, factors[1]), NUMBER (0));
  const VastValue *scaled = TIMES (vast_trace_adjoin (trace, factors[0]),
                                   vast_trace_expand (trace, inverses, inverses->layout->rank));

  return vast_lower_matmul (trace, vast_trace_adjoin (trace, factors[2]), scaled);
}

VAST_ROUTINE (pinv, lower_pinv, 2, .n_optional = 1, .array_names = "x, rtol",
              .gradient = vast_differentiate_pinv);

/**
 * vast_pinv:
 * @x: a matrix, or a stack of them
 * @rtol: (nullable): as for [func@Vast.matrix_rank]
 * @error: return location for an error
 *
 * Gives the pseudo-inverses of Moore and Penrose, from the singular values that [func@Vast.matrix_rank]
 * counts. It needs LAPACK.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_pinv (VastArray *x, VastArray *rtol, GError **error)
{
  return vast_dispatch (&(VastCall){ .routine = vast_pinv_routine }, NULL, VAST_ARRAYS (x, rtol),
                        error);
}
