/* The gradient rules of the factorisations. Each calls routines only through vast_call_lower (), so that it can be
 * differentiated again. Functions of vectors are taken not to depend on their arbitrary phases. */

#include "vast/ir/complex-private.h"
#include "vast/routines/linalg/gradients-private.h"
#include "vast/routines/linalg/matrices-private.h"

#define DOT(a, b) vast_lower_matmul (trace, a, b)
#define ADJOINT(a) vast_trace_adjoin (trace, a)
#define CALL(name, a, b) \
  vast_call_apply (&(VastCall){ .routine = vast_##name##_routine }, trace, a, b)

/* Each array of a sum may be NULL, which stands for zeros. */
static const VastValue *
add (VastTrace *trace, const VastValue *a, const VastValue *b)
{
  return a == NULL ? b : b == NULL ? a : PLUS (a, b);
}

static const VastValue *
or_zeros (VastTrace *trace, const VastBackward *backward, gint result)
{
  const VastValue *value = backward->results[result];

  return backward->cotangents[result] != NULL
             ? backward->cotangents[result]
             : vast_trace_fill (trace, WHOLE (0), value->dtype, value->layout);
}

static const VastValue *
as_column (VastTrace *trace, const VastValue *vectors)
{
  return vast_trace_expand (trace, vectors, vectors->layout->rank);
}

static const VastValue *
as_row (VastTrace *trace, const VastValue *vectors)
{
  return vast_trace_expand (trace, vectors, vectors->layout->rank - 1);
}

static const VastValue *
as_matrix (VastTrace *trace, const VastValue *numbers)
{
  return as_column (trace, as_column (trace, numbers));
}

static const VastValue *
drop_last_axis (VastTrace *trace, const VastValue *x)
{
  return vast_trace_drop_axes (trace, x, VAST_AXIS (MAX (x->layout->rank - 1, 0)));
}

static gint64
get_extent (const VastValue *x, gint from_end)
{
  return x->layout->shape[x->layout->rank + from_end];
}

static const VastValue *
mark_diagonal (VastTrace *trace, const VastValue *x)
{
  return trace->error == NULL ? IS (vast_trace_number_diagonals (trace, x->layout), WHOLE (0)) : x;
}

/* The lower triangle, with half of the diagonal. */
static const VastValue *
take_half (VastTrace *trace, const VastValue *x)
{
  return vast_trace_keep_lower (trace,
                                WHERE (mark_diagonal (trace, x), TIMES (x, NUMBER (0.5)), x));
}

static const VastValue *
add_adjoint (VastTrace *trace, const VastValue *x)
{
  return PLUS (x, ADJOINT (x));
}

/* A cotangent of 0 stays 0 where the derivative is infinite. */
static const VastValue *
divide_cotangent (VastTrace *trace, const VastValue *cotangent, const VastValue *divisor)
{
  const VastValue *is_idle = OF2 (LOGICAL_AND, IS (cotangent, WHOLE (0)), IS (divisor, WHOLE (0)));

  return OVER (cotangent, WHERE (is_idle, WHOLE (1), divisor));
}

/* Divides the element of row i and column j by value j less value i, and clears the diagonal. */
static const VastValue *
divide_by_gaps (VastTrace *trace, const VastValue *x, const VastValue *values)
{
  return divide_cotangent (trace, WHERE (mark_diagonal (trace, x), WHOLE (0), x),
                           MINUS (as_row (trace, values), as_column (trace, values)));
}

void
vast_differentiate_solve (VastTrace *trace, const VastBackward *backward)
{
  gboolean is_vector = backward->arrays[1]->layout->rank == 1;
  const VastValue *x = backward->results[0], *cotangent = backward->cotangents[0];
  const VastValue *right = CALL (solve, ADJOINT (backward->arrays[0]),
                                 is_vector ? as_column (trace, cotangent) : cotangent);

  backward->gradients[0] =
      OF (NEGATIVE, DOT (right, ADJOINT (is_vector ? as_column (trace, x) : x)));
  backward->gradients[1] = is_vector ? drop_last_axis (trace, right) : right;
}

void
vast_differentiate_inv (VastTrace *trace, const VastBackward *backward)
{
  const VastValue *adjoint = ADJOINT (backward->results[0]);

  backward->gradients[0] = OF (NEGATIVE, DOT (DOT (adjoint, backward->cotangents[0]), adjoint));
}

/* The cofactors are the determinant times the inverse, which is accurate however large that inverse is. So the
 * diagonal of a singular matrix is moved by a rounding error of each row. */
void
vast_differentiate_det (VastTrace *trace, const VastBackward *backward)
{
  const VastValue *x = backward->arrays[0];
  VastMatrices self;

  if (!vast_matrices_init_square (&self, trace, x))
    return;

  gint rows = self.stack.rank;
  const VastValue *sizes =
      vast_trace_reduce (trace, VAST_REDUCER_MAXIMUM, OF (ABS, x), VAST_AXIS (rows + 1));
  const VastValue *is_blank = IS (sizes, WHOLE (0));
  const VastValue *least = vast_trace_reduce (trace, VAST_REDUCER_MINIMUM,
                                              WHERE (is_blank, WHOLE (1), sizes), VAST_AXIS (rows));
  const VastValue *shifts =
      TIMES (WHERE (is_blank, least, sizes), NUMBER (2 * vast_matrices_get_tolerance (&self)));
  const VastValue *is_singular = as_matrix (trace, IS (backward->results[0], WHOLE (0)));

  x = WHERE (OF2 (LOGICAL_AND, is_singular, mark_diagonal (trace, x)), PLUS (x, shifts), x);

  const VastValue *adjugate = TIMES (as_matrix (trace, CALL (det, x, NULL)), CALL (inv, x, NULL));

  backward->gradients[0] = TIMES (as_matrix (trace, backward->cotangents[0]), ADJOINT (adjugate));
}

void
vast_differentiate_slogdet (VastTrace *trace, const VastBackward *backward)
{
  const VastValue *sign = backward->results[0], *factor = or_zeros (trace, backward, 1);

  if (vast_dtype_is_complex (sign->dtype))
    factor = vast_trace_pair (trace, factor,
                              OF (IMAG, TIMES (or_zeros (trace, backward, 0), OF (CONJ, sign))));
  else if (backward->cotangents[1] == NULL)
    return;
  backward->gradients[0] =
      TIMES (as_matrix (trace, factor), ADJOINT (CALL (inv, backward->arrays[0], NULL)));
}

/* Only the triangle that is read gets a gradient. */
void
vast_differentiate_cholesky (VastTrace *trace, const VastBackward *backward)
{
  gboolean is_upper = backward->call->options[0].integer != 0;
  const VastValue *upper = is_upper ? backward->results[0] : ADJOINT (backward->results[0]);
  const VastValue *cotangent = backward->cotangents[0];
  const VastValue *x = take_half (trace, DOT (upper, is_upper ? ADJOINT (cotangent) : cotangent));

  x = CALL (solve, upper, ADJOINT (CALL (solve, upper, x)));
  x = take_half (trace, add_adjoint (trace, x));
  backward->gradients[0] = is_upper ? ADJOINT (x) : x;
}

/* Gives @backward as if the call had been one of @routine, whose result @own is the only result of the call. */
static VastBackward
add_vectors (VastTrace *trace, const VastBackward *backward, const VastRoutine *routine, gint own)
{
  VastCall call = *backward->call;
  const VastValue *nothing[VAST_MAX_RESULTS] = { NULL };
  const VastValue **results = vast_trace_keep (trace, nothing, sizeof nothing);
  const VastValue **cotangents = vast_trace_keep (trace, nothing, sizeof nothing);
  VastBackward wider = *backward;

  call.routine = routine;
  vast_call_lower (&call, trace, backward->arrays, results);
  cotangents[own] = backward->cotangents[0];
  wider.results = results;
  wider.cotangents = cotangents;
  return wider;
}

void
vast_differentiate_eigh (VastTrace *trace, const VastBackward *backward)
{
  if (trace->error != NULL)
    return;

  const VastValue *vectors = backward->results[1];
  const VastValue *x = TIMES (vectors, as_row (trace, or_zeros (trace, backward, 0)));

  if (backward->cotangents[1] != NULL)
    x = PLUS (x,
              DOT (vectors, divide_by_gaps (trace, DOT (ADJOINT (vectors), backward->cotangents[1]),
                                            backward->results[0])));
  x = take_half (trace, add_adjoint (trace, DOT (x, ADJOINT (vectors))));
  backward->gradients[0] = backward->call->options[0].integer ? ADJOINT (x) : x;
}

void
vast_differentiate_eigvalsh (VastTrace *trace, const VastBackward *backward)
{
  VastBackward wider = add_vectors (trace, backward, vast_eigh_routine, 0);

  vast_differentiate_eigh (trace, &wider);
}

void
vast_differentiate_eig (VastTrace *trace, const VastBackward *backward)
{
  if (trace->error != NULL)
    return;

  const VastValue *vectors = backward->results[1], *adjoint = ADJOINT (vectors);
  const VastValue *cotangent = backward->cotangents[1];
  const VastValue *x = TIMES (as_column (trace, or_zeros (trace, backward, 0)), adjoint);

  if (cotangent != NULL)
    {
      /* The vectors keep their length, so the part of the cotangent along each does not count. */
      const VastValue *along = vast_trace_reduce (trace, VAST_REDUCER_ADD,
                                                  OF (REAL, TIMES (OF (CONJ, vectors), cotangent)),
                                                  VAST_AXIS (vectors->layout->rank - 2));
      const VastValue *mixing = DOT (adjoint, MINUS (cotangent, TIMES (vectors, along)));

      x = PLUS (x, DOT (divide_by_gaps (trace, mixing, OF (CONJ, backward->results[0])), adjoint));
    }
  backward->gradients[0] = CALL (solve, adjoint, x);
}

void
vast_differentiate_eigvals (VastTrace *trace, const VastBackward *backward)
{
  VastBackward wider = add_vectors (trace, backward, vast_eig_routine, 0);

  vast_differentiate_eig (trace, &wider);
}

static const VastValue *
take_columns (VastTrace *trace, const VastValue *x, gint64 first, gint64 end)
{
  return trace->error == NULL ? vast_trace_slice (trace, x, x->layout->rank - 1, first, end - first)
                              : x;
}

/* Columns past the first @count only complete a basis, in a way that the matrix does not determine. */
static const VastValue *
drop_spare_columns (VastTrace *trace, const VastValue *cotangent, gint64 count)
{
  if (trace->error == NULL && get_extent (cotangent, -1) > count)
    vast_trace_require (
        trace, IS (take_columns (trace, cotangent, count, get_extent (cotangent, -1)), WHOLE (0)),
        VAST_ERROR_NOT_SUPPORTED,
        "the columns that complete a basis have no gradient; use the reduced factorisation");
  return take_columns (trace, cotangent, 0, count);
}

/* The part of the gradient that turns the columns of @basis out of their span, or NULL if they span everything. */
static const VastValue *
turn_outwards (VastTrace *trace, const VastValue *basis, const VastValue *cotangent,
               const VastValue *values, const VastValue *others)
{
  if (trace->error != NULL || get_extent (basis, -2) == get_extent (basis, -1))
    return NULL;

  const VastValue *outwards = MINUS (cotangent, DOT (basis, DOT (ADJOINT (basis), cotangent)));

  return DOT (divide_cotangent (trace, outwards, as_row (trace, values)), ADJOINT (others));
}

void
vast_differentiate_svd (VastTrace *trace, const VastBackward *backward)
{
  if (trace->error != NULL)
    return;

  const VastValue *s = backward->results[1];
  gint64 count = get_extent (s, -1);
  const VastValue *u = take_columns (trace, backward->results[0], 0, count);
  const VastValue *v = take_columns (trace, ADJOINT (backward->results[2]), 0, count);
  const VastValue *x = TIMES (u, as_row (trace, or_zeros (trace, backward, 1)));

  if (backward->cotangents[0] == NULL && backward->cotangents[2] == NULL)
    {
      backward->gradients[0] = DOT (x, ADJOINT (v));
      return;
    }

  const VastValue *for_u = drop_spare_columns (trace, or_zeros (trace, backward, 0), count);
  const VastValue *for_v =
      drop_spare_columns (trace, ADJOINT (or_zeros (trace, backward, 2)), count);
  const VastValue *left = DOT (ADJOINT (u), for_u), *right = DOT (ADJOINT (v), for_v);
  const VastValue *together = add_adjoint (trace, divide_by_gaps (trace, PLUS (left, right), s));
  const VastValue *difference = MINUS (left, right);
  const VastValue *apart = divide_cotangent (trace, MINUS (difference, ADJOINT (difference)),
                                             PLUS (as_row (trace, s), as_column (trace, s)));
  const VastValue *wide = turn_outwards (trace, v, for_v, s, u);

  x = DOT (PLUS (x, DOT (u, TIMES (PLUS (together, apart), NUMBER (0.5)))), ADJOINT (v));
  backward->gradients[0] =
      add (trace, x, wide != NULL ? ADJOINT (wide) : turn_outwards (trace, u, for_u, s, v));
}

void
vast_differentiate_svdvals (VastTrace *trace, const VastBackward *backward)
{
  VastBackward wider = add_vectors (trace, backward, vast_svd_routine, 1);

  vast_differentiate_svd (trace, &wider);
}

/* Q follows from the leading square of a wide matrix, and the rest of R is the adjoint of Q times the rest. */
void
vast_differentiate_qr (VastTrace *trace, const VastBackward *backward)
{
  const VastValue *a = backward->arrays[0];
  gint64 n = get_extent (a, -1), count = MIN (get_extent (a, -2), n);
  gint rows = a->layout->rank - 2;
  const VastValue *q = take_columns (trace, backward->results[0], 0, count);
  const VastValue *r = vast_trace_slice (trace, backward->results[1], rows, 0, count);
  const VastValue *for_q = drop_spare_columns (trace, or_zeros (trace, backward, 0), count);
  const VastValue *for_r = vast_trace_slice (trace, or_zeros (trace, backward, 1), rows, 0, count);
  const VastValue *for_rest = take_columns (trace, for_r, count, n);

  if (count < n)
    for_q = PLUS (for_q, DOT (take_columns (trace, a, count, n), ADJOINT (for_rest)));
  r = take_columns (trace, r, 0, count);

  const VastValue *x =
      MINUS (DOT (r, ADJOINT (take_columns (trace, for_r, 0, count))), DOT (ADJOINT (for_q), q));

  x = PLUS (for_q, DOT (q, add_adjoint (trace, take_half (trace, x))));
  x = ADJOINT (CALL (solve, r, ADJOINT (x)));
  if (count < n && trace->error == NULL)
    x = vast_lower_concat (trace, (const VastValue *[]){ x, DOT (q, for_rest) }, 2, rows + 1);
  backward->gradients[0] = x;
}

/* This rule and the next hold while the rank stays the same. */
void
vast_differentiate_pinv (VastTrace *trace, const VastBackward *backward)
{
  const VastValue *a = backward->arrays[0], *p = backward->results[0], *adjoint = ADJOINT (p);
  const VastValue *cotangent = backward->cotangents[0];
  const VastValue *left = DOT (ADJOINT (cotangent), p), *right = DOT (p, ADJOINT (cotangent));

  left = DOT (MINUS (left, DOT (a, DOT (p, left))), adjoint);
  right = MINUS (right, DOT (DOT (right, p), a));
  backward->gradients[0] = PLUS (left, DOT (adjoint, MINUS (right, DOT (cotangent, adjoint))));
}

void
vast_differentiate_lstsq (VastTrace *trace, const VastBackward *backward)
{
  const VastValue *a = CAST (backward->arrays[0], backward->results[0]->dtype);
  const VastValue *b = backward->arrays[1], *x = backward->results[0];
  const VastValue *for_x = or_zeros (trace, backward, 0), *by_values = NULL;
  const VastOption *rcond = &backward->call->options[0];
  gboolean is_vector = b->layout->rank == 1;

  if (is_vector)
    b = as_column (trace, b), x = as_column (trace, x), for_x = as_column (trace, for_x);

  const VastValue *p =
      CALL (pinv, a, rcond->is_given && rcond->real >= 0 ? NUMBER (rcond->real) : NULL);
  const VastValue *misses = MINUS (b, DOT (a, x)), *pulled = DOT (ADJOINT (p), for_x);
  const VastValue *for_b = PLUS (
      pulled, TIMES (misses, as_row (trace, TIMES (or_zeros (trace, backward, 1), WHOLE (2)))));
  const VastValue *idle = MINUS (for_x, DOT (p, DOT (a, for_x)));
  const VastValue *for_a =
      PLUS (DOT (misses, ADJOINT (DOT (p, pulled))), DOT (DOT (ADJOINT (p), x), ADJOINT (idle)));

  if (backward->cotangents[3] != NULL && trace->error == NULL)
    vast_differentiate_svdvals (
        trace, &(VastBackward){ &(VastCall){ .routine = vast_svdvals_routine },
                                (const VastValue *[VAST_MAX_ARRAYS]){ a },
                                .cotangents = backward->cotangents + 3, .gradients = &by_values });
  backward->gradients[0] = add (trace, MINUS (for_a, DOT (for_b, ADJOINT (x))), by_values);
  backward->gradients[1] = is_vector ? drop_last_axis (trace, for_b) : for_b;
}
