/* What Gauss's elimination and Cholesky's method give. Small matrices go to a procedure, and large ones to LAPACK if
 * that is installed. */

#include "vast/ir/procedures-private.h"
#include "vast/routines/linalg/gradients-private.h"
#include "vast/routines/linalg/matrices-private.h"

/* Up to this side, a procedure is faster than the calls of LAPACK. */
#define MAX_SMALL_SIDE 16
/* A device with its own memory also keeps a longer stack of larger matrices, but not a long task for one work-item. */
#define MIN_LONG_STACK 64
#define MAX_LONE_WORK 8192
#define MAX_STACKED_WORK 524288

static gboolean
suits_procedure (const VastMatrices *self, VastLibraryFunction function, gdouble work)
{
  if (vast_trace_has_library (self->trace, function, self->dtype))
    return self->n_rows <= MAX_SMALL_SIDE;
  return work <= (self->count >= MIN_LONG_STACK ? MAX_STACKED_WORK : MAX_LONE_WORK)
         || !vast_matrices_have_lapack (self);
}

typedef struct
{
  const VastValue *signs;   /* of the permutations, or 0 for a singular matrix */
  const VastValue *factors; /* with the pivots on their diagonals */
  const VastValue *solutions;
} Elimination;

/* @right may be NULL. */
static Elimination
eliminate (const VastMatrices *self, const VastValue *x, const VastValue *right)
{
  VastTrace *trace = self->trace;
  gint64 side = self->n_rows,
         width = right != NULL ? right->layout->shape[right->layout->rank - 1] : 0;
  gdouble work = (gdouble) side * (gdouble) side * ((gdouble) side / 3 + (gdouble) width);
  gboolean is_small = suits_procedure (self, VAST_LIBRARY_ELIMINATE, work) || width > G_MAXINT32;
  VastMatrixOrder order = is_small ? VAST_BY_ROWS : VAST_BY_COLUMNS;
  Elimination result = {
    vast_matrices_allocate (self, VAST_DTYPE_INT32, 0, 0, 0),
    vast_matrices_copy (self, order, x),
    right != NULL ? vast_matrices_copy (self, order, right)
                  : vast_trace_allocate (trace, self->dtype, &(VastLayout){ .rank = 0 }),
  };
  VastMatrixShares shares = vast_matrices_share (self, work);
  VastLibraryCall call = { VAST_LIBRARY_ELIMINATE, self->dtype,
                           .cost = work * (gdouble) self->count,
                           .eliminate = { self->count, side, width } };

  if (is_small)
    vast_trace_elimination (
        trace, shares.dtype, shares.n_items,
        (VastElimination){ .signs = result.signs,
                           .matrices = vast_trace_view_floats (trace, result.factors),
                           .rights = vast_trace_view_floats (trace, result.solutions),
                           .work = shares.work,
                           .count = self->count,
                           .span = shares.span,
                           .side = side,
                           .n_columns = width,
                           .parts = shares.parts });
  else
    vast_trace_call_library (
        trace, &call, (const VastValue *[]){ result.signs, result.factors, result.solutions }, 3,
        G_MAXUINT);
  return result;
}

/* The solutions may lie by columns. */
static const VastValue *
solve (const VastMatrices *self, const VastValue *x, const VastValue *right)
{
  Elimination elimination = eliminate (self, x, right);

  vast_trace_require (self->trace, elimination.signs, VAST_ERROR_LINALG, "Singular matrix");
  return elimination.solutions;
}

/* One matrix is factorised once, for the columns of all the right sides. */
static const VastValue *
solve_by_one_matrix (const VastMatrices *self, const VastValue *x, const VastValue *right,
                     const VastLayout *shape)
{
  VastTrace *trace = self->trace;
  gint64 side = self->n_rows, width = shape->shape[shape->rank - 1];
  VastMatrices one = { trace, { .rank = 0 }, 1, side, side, self->dtype };

  right = vast_trace_reshape (trace, right, (gint64[]){ self->count, side, width }, 3);
  right = vast_trace_reshape (trace, vast_trace_move_axis (trace, right, 1, 0),
                              (gint64[]){ side, self->count * width }, 2);
  x = solve (&one, vast_trace_reshape (trace, x, (gint64[]){ side, side }, 2), right);
  x = vast_trace_reshape (trace, x, (gint64[]){ side, self->count, width }, 3);
  return vast_trace_reshape (trace, vast_trace_move_axis (trace, x, 0, 1), shape->shape,
                             shape->rank);
}

static const VastValue *
lower_solve (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  gboolean is_vector = arrays[1]->layout->rank == 1;
  const VastValue *right = is_vector ? vast_trace_expand (trace, arrays[1], 1) : arrays[1];
  VastMatrices self;

  if (!vast_matrices_init_square (&self, trace, arrays[0]))
    return NULL;

  gint64 n_distinct = self.count;

  if (!vast_matrices_join (&self, right))
    return NULL;

  const VastValue *x = vast_matrices_allocate (&self, self.dtype, 2, self.n_rows,
                                               right->layout->shape[right->layout->rank - 1]);

  if (!vast_trace_only_infers (trace, x->layout))
    x = vast_trace_pack (trace,
                         n_distinct == 1 && self.count > 1
                             ? solve_by_one_matrix (&self, arrays[0], right, x->layout)
                             : solve (&self, arrays[0], right),
                         self.dtype);
  return is_vector ? vast_trace_drop_axes (trace, x, VAST_AXIS (self.stack.rank + 1)) : x;
}

VAST_ROUTINE (solve, lower_solve, 2, .array_names = "x1, x2", .gradient = vast_differentiate_solve);

/**
 * vast_solve:
 * @x1: a square matrix, or a stack of them
 * @x2: a vector, or matrices whose stack broadcasts with that of @x1
 * @error: return location for an error
 *
 * Finds what @x1 must multiply to give @x2, by elimination with partial pivoting. A singular matrix is
 * the error %VAST_ERROR_LINALG.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_solve (VastArray *x1, VastArray *x2, GError **error)
{
  return vast_dispatch (&(VastCall){ .routine = vast_solve_routine }, NULL, VAST_ARRAYS (x1, x2),
                        error);
}

static const VastValue *
lower_inv (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  VastMatrices self;

  if (!vast_matrices_init_square (&self, trace, arrays[0]))
    return NULL;
  if (vast_matrices_only_infer (&self))
    return vast_matrices_allocate (&self, self.dtype, 2, self.n_rows, self.n_rows);

  const VastValue *identities =
      vast_matrices_make_identities (&self, self.dtype, self.n_rows, self.n_rows);

  return vast_trace_pack (trace, solve (&self, arrays[0], identities), self.dtype);
}

VAST_ROUTINE (inv, lower_inv, 1, .array_names = "x", .gradient = vast_differentiate_inv);

/**
 * vast_inv:
 * @x: a square matrix, or a stack of them
 * @error: return location for an error
 *
 * Inverts matrices. A singular one is the error %VAST_ERROR_LINALG.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_inv (VastArray *x, GError **error)
{
  return vast_dispatch (&(VastCall){ .routine = vast_inv_routine }, NULL, VAST_ARRAYS (x), error);
}

/* If @exponents is given, each determinant is its result times two to the power of its exponent. */
static const VastValue *
multiply_pivots (const VastMatrices *self, const VastValue *x, const VastValue **exponents)
{
  VastTrace *trace = self->trace;

  if (vast_matrices_only_infer (self))
    {
      if (exponents != NULL)
        *exponents = WHOLE (0);
      return vast_trace_fill (trace, WHOLE (1), self->dtype, &self->stack);
    }

  Elimination elimination = eliminate (self, x, NULL);
  VastMatrixShares shares = vast_matrices_share (self, 8 * (gdouble) self->n_rows);
  const VastValue *products = vast_matrices_allocate (self, self->dtype, 0, 0, 0);
  VastPivotProduct arguments = { .products = vast_trace_view_floats (trace, products),
                                 .exponents =
                                     vast_matrices_allocate (self, VAST_DTYPE_INT32, 0, 0, 0),
                                 .signs = elimination.signs,
                                 .matrices = vast_trace_view_floats (trace, elimination.factors),
                                 .work = shares.work,
                                 .count = self->count,
                                 .span = shares.span,
                                 .side = self->n_rows,
                                 .parts = shares.parts,
                                 .keeps_apart = exponents != NULL };

  vast_trace_pivot_product (trace, shares.dtype, shares.n_items, arguments);
  if (exponents != NULL)
    *exponents = arguments.exponents;
  return products;
}

static const VastValue *
lower_det (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  VastMatrices self;

  return vast_matrices_init_square (&self, trace, arrays[0])
             ? multiply_pivots (&self, arrays[0], NULL)
             : NULL;
}

VAST_ROUTINE (det, lower_det, 1, .array_names = "x", .gradient = vast_differentiate_det);

/**
 * vast_det:
 * @x: a square matrix, or a stack of them
 * @error: return location for an error
 *
 * Gives determinants. No partial product overflows or underflows on the way.
 *
 * Returns: (transfer full): a new array, with the shape of the stack
 */
VastArray *
vast_det (VastArray *x, GError **error)
{
  return vast_dispatch (&(VastCall){ .routine = vast_det_routine }, NULL, VAST_ARRAYS (x), error);
}

static void
lower_slogdet (VastTrace *trace, const VastCall *call, const VastValue *const *arrays,
               const VastValue **results)
{
  VastMatrices self;
  const VastValue *exponents = NULL;

  if (!vast_matrices_init_square (&self, trace, arrays[0]))
    return;

  const VastValue *products = multiply_pivots (&self, arrays[0], &exponents);

  results[0] = OF (SIGN, products);
  results[1] = PLUS (OF (LOG, OF (ABS, products)),
                     TIMES (CAST (exponents, vast_dtype_get_real (self.dtype)), NUMBER (G_LN2)));
}

VAST_ROUTINE (slogdet, .lower_several = lower_slogdet, .n_results = 2, .n_arrays = 1,
              .array_names = "x", .gradient = vast_differentiate_slogdet);

/**
 * vast_slogdet:
 * @x: a square matrix, or a stack of them
 * @logabsdet: (out) (optional) (transfer full): the natural logarithm of each determinant's magnitude
 * @error: return location for an error
 *
 * Gives determinants in a form that cannot overflow. A singular matrix has the sign 0, and the logarithm -∞.
 *
 * Returns: (transfer full): the sign of each determinant, which for a complex one has the magnitude 1
 */
VastArray *
vast_slogdet (VastArray *x, VastArray **logabsdet, GError **error)
{
  return vast_dispatch_to_places (&(VastCall){ .routine = vast_slogdet_routine }, VAST_ARRAYS (x),
                                  VAST_PLACES (logabsdet), error);
}

/* Read by columns, the lower triangle is the upper one of the conjugate, and LAPACK's factor of that is ours. */
static const VastValue *
factor_positive (const VastMatrices *self, const VastValue *x)
{
  static const gchar failure[] = "the matrix is not positive definite";
  VastTrace *trace = self->trace;
  gdouble side = (gdouble) self->n_rows, work = side * side * side / 6;
  const VastValue *factors =
      vast_matrices_copy (self, VAST_BY_ROWS, vast_trace_keep_lower (trace, x));
  VastLibraryCall call = { VAST_LIBRARY_CHOLESKY, self->dtype, .cost = work * (gdouble) self->count,
                           .cholesky = { self->count, self->n_rows } };

  if (!suits_procedure (self, call.function, work))
    {
      vast_matrices_call (self, &call, (const VastValue *[]){ factors, NULL }, failure);
      return factors;
    }

  VastMatrixShares shares = vast_matrices_share (self, work);
  const VastValue *outcomes = vast_matrices_allocate (self, VAST_DTYPE_INT32, 0, 0, 0);

  vast_trace_cholesky_rows (trace, shares.dtype, shares.n_items,
                            (VastCholeskyRows){ .outcomes = outcomes,
                                                .matrices = vast_trace_view_floats (trace, factors),
                                                .work = shares.work,
                                                .count = self->count,
                                                .span = shares.span,
                                                .side = self->n_rows,
                                                .parts = shares.parts });
  vast_trace_require (trace, outcomes, VAST_ERROR_LINALG, failure);
  return factors;
}

static const VastValue *
lower_cholesky (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  VastMatrices self;

  if (!vast_matrices_init_square (&self, trace, arrays[0]))
    return NULL;
  if (vast_matrices_only_infer (&self))
    return vast_matrices_allocate (&self, self.dtype, 2, self.n_rows, self.n_rows);
  if (!call->options[0].integer)
    return factor_positive (&self, arrays[0]);

  /* The transpose is the conjugate, so the transpose of its factor is the adjoint of the lower factor. */
  const VastValue *lower = factor_positive (&self, vast_trace_transpose (trace, arrays[0]));

  return vast_trace_pack (trace, vast_trace_transpose (trace, lower), self.dtype);
}

VAST_ROUTINE (cholesky, lower_cholesky, 1, .array_names = "x",
              .options = { { "upper", VAST_OPTION_BOOLEAN } },
              .gradient = vast_differentiate_cholesky);

/**
 * vast_cholesky:
 * @x: a Hermitian matrix, or a stack of them
 * @upper: whether to read the upper triangle and give the adjoint of the factor, in place of the lower one
 * @error: return location for an error
 *
 * Finds the lower triangular matrix whose product with its adjoint is @x. A matrix that is not positive
 * definite is the error %VAST_ERROR_LINALG.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_cholesky (VastArray *x, gboolean upper, GError **error)
{
  return vast_dispatch (&(VastCall){ vast_cholesky_routine, { VAST_FLAG_OPTION (upper) } }, NULL,
                        VAST_ARRAYS (x), error);
}
