/* Eigenvalues and eigenvectors. */

#include "vast/ir/procedures-private.h"
#include "vast/routines/linalg/gradients-private.h"
#include "vast/routines/linalg/matrices-private.h"

#define NO_CONVERGENCE "the eigenvalues did not converge"

/* Jacobi's method takes a long stack of real matrices up to one side beside LAPACK, and up to another on a device
 * from which they would have to pass through the host. */
#define MIN_JACOBI_STACK 64
#define MAX_JACOBI_SIDE 4
#define MAX_JACOBI_SIDE_APART 16

static gdouble
estimate_work (const VastMatrices *self)
{
  return 10 * (gdouble) self->n_rows * (gdouble) self->n_rows * (gdouble) self->n_rows;
}

static gboolean
suits_jacobi (const VastMatrices *self)
{
  return !vast_dtype_is_complex (self->dtype) && self->count >= MIN_JACOBI_STACK
         && self->n_rows <= (vast_trace_has_library (self->trace, VAST_LIBRARY_EIGH, self->dtype)
                                 ? MAX_JACOBI_SIDE
                                 : MAX_JACOBI_SIDE_APART);
}

static void
rotate (const VastMatrices *self, const VastValue *x, const VastValue *values,
        const VastValue *vectors)
{
  VastMatrixShares shares = vast_matrices_share (self, estimate_work (self));
  const VastValue *outcomes = vast_matrices_allocate (self, VAST_DTYPE_INT32, 0, 0, 0);

  vast_trace_jacobi_rotations (
      self->trace, shares.dtype, shares.n_items,
      (VastJacobiRotations){ .outcomes = outcomes,
                             .values = values,
                             .vectors = vectors,
                             .matrices = vast_matrices_copy (self, VAST_BY_ROWS, x),
                             .work = shares.work,
                             .count = self->count,
                             .span = shares.span,
                             .side = self->n_rows });
  vast_trace_check_outcomes (self->trace, outcomes, NO_CONVERGENCE);
}

/* Gives the eigenvalues, and stores the vectors unless @vectors is NULL. */
static const VastValue *
diagonalise_hermitian (VastTrace *trace, const VastValue *x, gboolean reads_upper,
                       const VastValue **vectors)
{
  VastMatrices self;

  if (!vast_matrices_init_square (&self, trace, x))
    return NULL;

  gint64 side = self.n_rows;
  const VastValue *values =
      vast_matrices_allocate (&self, vast_dtype_get_real (self.dtype), 1, side, 0);
  const VastValue *columns = vast_matrices_allocate (&self, self.dtype, 2, side, side);
  VastLibraryCall call = { VAST_LIBRARY_EIGH, self.dtype,
                           .cost = estimate_work (&self) * (gdouble) self.count,
                           .eigh = { self.count, side, vectors != NULL } };

  if (!vast_matrices_only_infer (&self))
    {
      x = reads_upper ? vast_trace_adjoin (trace, x) : x;
      if (suits_jacobi (&self))
        rotate (&self, x, values, columns);
      else
        {
          columns = vast_matrices_copy (&self, VAST_BY_COLUMNS, vast_trace_keep_lower (trace, x));
          vast_matrices_call (&self, &call, (const VastValue *[]){ columns, values, NULL },
                              NO_CONVERGENCE);
        }
    }
  if (vectors != NULL)
    *vectors = vast_trace_pack (trace, columns, self.dtype);
  return values;
}

static const VastValue *
lower_eigvalsh (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  return diagonalise_hermitian (trace, arrays[0], call->options[0].integer != 0, NULL);
}

VAST_ROUTINE (eigvalsh, lower_eigvalsh, 1, .array_names = "x",
              .options = { { "upper", VAST_OPTION_BOOLEAN } },
              .gradient = vast_differentiate_eigvalsh);

/**
 * vast_eigvalsh:
 * @x: a Hermitian matrix, or a stack of them
 * @upper: whether to read the upper triangle, in place of the lower one
 * @error: return location for an error
 *
 * Like [func@Vast.eigh], for the eigenvalues alone.
 *
 * Returns: (transfer full): the real eigenvalues, in rising order
 */
VastArray *
vast_eigvalsh (VastArray *x, gboolean upper, GError **error)
{
  return vast_dispatch (&(VastCall){ vast_eigvalsh_routine, { VAST_FLAG_OPTION (upper) } }, NULL,
                        VAST_ARRAYS (x), error);
}

static void
lower_eigh (VastTrace *trace, const VastCall *call, const VastValue *const *arrays,
            const VastValue **results)
{
  results[0] = diagonalise_hermitian (trace, arrays[0], call->options[0].integer != 0, &results[1]);
}

VAST_ROUTINE (eigh, .lower_several = lower_eigh, .n_results = 2, .n_arrays = 1, .array_names = "x",
              .options = { { "upper", VAST_OPTION_BOOLEAN } }, .gradient = vast_differentiate_eigh);

/**
 * vast_eigh:
 * @x: a Hermitian matrix, or a stack of them
 * @upper: whether to read the upper triangle, in place of the lower one
 * @eigenvectors: (out) (optional) (transfer full): orthonormal columns, one for each eigenvalue
 * @error: return location for an error
 *
 * Diagonalises matrices that are real and symmetric, or complex and Hermitian. It needs LAPACK.
 *
 * Returns: (transfer full): the real eigenvalues, in rising order
 */
VastArray *
vast_eigh (VastArray *x, gboolean upper, VastArray **eigenvectors, GError **error)
{
  return vast_dispatch_to_places (&(VastCall){ vast_eigh_routine, { VAST_FLAG_OPTION (upper) } },
                                  VAST_ARRAYS (x), VAST_PLACES (eigenvectors), error);
}

/* Gives the eigenvalues, and stores the vectors unless @vectors is NULL. */
static const VastValue *
diagonalise (VastTrace *trace, const VastValue *x, const VastValue **vectors)
{
  VastMatrices self;

  if (!vast_matrices_init_square (&self, trace, x))
    return NULL;

  gint64 side = self.n_rows;
  VastDType dtype = vast_dtype_promote (self.dtype, VAST_DTYPE_COMPLEX64);
  const VastValue *values = vast_matrices_allocate (&self, dtype, 1, side, 0);
  const VastValue *columns =
      vectors != NULL ? vast_matrices_allocate_in (&self, VAST_BY_COLUMNS, dtype, side, side)
                      : NULL;
  VastLibraryCall call = { VAST_LIBRARY_EIG, self.dtype,
                           .cost = estimate_work (&self) * (gdouble) self.count,
                           .eig = { self.count, side, vectors != NULL } };

  if (!vast_matrices_only_infer (&self))
    vast_matrices_call (&self, &call,
                        (const VastValue *[]){ vast_matrices_copy (&self, VAST_BY_COLUMNS, x),
                                               values, columns, NULL },
                        NO_CONVERGENCE);
  if (vectors != NULL)
    *vectors = vast_trace_pack (trace, columns, dtype);
  return values;
}

static const VastValue *
lower_eigvals (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  return diagonalise (trace, arrays[0], NULL);
}

VAST_ROUTINE (eigvals, lower_eigvals, 1, .array_names = "x",
              .gradient = vast_differentiate_eigvals);

/**
 * vast_eigvals:
 * @x: a square matrix, or a stack of them
 * @error: return location for an error
 *
 * Like [func@Vast.eig], for the eigenvalues alone.
 *
 * Returns: (transfer full): the complex eigenvalues, in no particular order
 */
VastArray *
vast_eigvals (VastArray *x, GError **error)
{
  return vast_dispatch (&(VastCall){ .routine = vast_eigvals_routine }, NULL, VAST_ARRAYS (x),
                        error);
}

static void
lower_eig (VastTrace *trace, const VastCall *call, const VastValue *const *arrays,
           const VastValue **results)
{
  results[0] = diagonalise (trace, arrays[0], &results[1]);
}

VAST_ROUTINE (eig, .lower_several = lower_eig, .n_results = 2, .n_arrays = 1, .array_names = "x",
              .gradient = vast_differentiate_eig);

/**
 * vast_eig:
 * @x: a square matrix, or a stack of them
 * @eigenvectors: (out) (optional) (transfer full): complex columns of length 1, one for each eigenvalue
 * @error: return location for an error
 *
 * Finds the eigenvalues and the right eigenvectors of any square matrices. It needs LAPACK.
 *
 * Returns: (transfer full): the complex eigenvalues, in no particular order
 */
VastArray *
vast_eig (VastArray *x, VastArray **eigenvectors, GError **error)
{
  return vast_dispatch_to_places (&(VastCall){ .routine = vast_eig_routine }, VAST_ARRAYS (x),
                                  VAST_PLACES (eigenvectors), error);
}
