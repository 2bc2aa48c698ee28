/* Products of matrices and vectors. */

#include "vast/ir/arranging-private.h"
#include "vast/ir/complex-private.h"
#include "vast/ir/formula-private.h"
#include "vast/routines/routines-private.h"

/* A product with a shorter side, or with fewer multiplications, runs as well as a reduction, which also fuses. */
#define MIN_LIBRARY_SIDE 8
#define MIN_LIBRARY_WORK 32768
#define MIN_MATVEC_WORK 4096

/* Over the last axis, in the dtype of the factors. */
static const VastValue *
sum_products (VastTrace *trace, const VastValue *a, const VastValue *b)
{
  const VastValue *products = TIMES (a, b);
  guint64 last = VAST_AXIS (MAX (products->layout->rank - 1, 0));

  if (trace->error != NULL)
    return a;
  return vast_trace_drop_axes (
      trace,
      vast_trace_reduce (
          trace, products->dtype == VAST_DTYPE_BOOL ? VAST_REDUCER_MAXIMUM : VAST_REDUCER_ADD,
          products, last),
      last);
}

static gboolean
suits_library (const VastTrace *trace, VastDType dtype, const gint64 *sides)
{
  gdouble work = 1;

  for (gint i = 0; i < 3; i++)
    work *= sides[i] >= MIN_LIBRARY_SIDE && sides[i] <= G_MAXINT32 ? (gdouble) sides[i] : 0;
  return work >= MIN_LIBRARY_WORK
         && vast_trace_has_library (trace, VAST_LIBRARY_MATMUL, vast_dtype_get_real (dtype));
}

/* The stack of @factor, broadcast to that of @result and made one axis. */
static const VastValue *
flatten_stack (VastTrace *trace, const VastValue *factor, const VastLayout *result)
{
  const gint64 *sides = factor->layout->shape + factor->layout->rank - 2;
  VastLayout shape = *result;

  shape.rank -= 2;

  gint64 n_matrices = vast_layout_get_size (&shape);

  vast_layout_append (&shape, sides[0], 0);
  vast_layout_append (&shape, sides[1], 0);
  if (!vast_trace_check_shape (trace, &shape))
    return factor;
  return vast_trace_reshape (trace, vast_trace_broadcast (trace, factor, &shape),
                             (gint64[]){ n_matrices, sides[0], sides[1] }, 3);
}

/* Gives a stack of matrices that a library can read, and describes it as entry @i of @product. */
static const VastValue *
prepare_factor (VastTrace *trace, const VastValue *factor, const VastLayout *result,
                VastMatmul *product, gint i)
{
  factor = flatten_stack (trace, vast_trace_materialize (trace, factor), result);
  if (trace->error != NULL)
    return factor;

  gint64 n_rows = factor->layout->shape[1], n_columns = factor->layout->shape[2];
  const gint64 *strides = factor->layout->strides;
  gboolean is_transposed = strides[2] != 1;
  gint64 pitch = strides[is_transposed ? 2 : 1];

  if (strides[is_transposed ? 1 : 2] != 1 || pitch < (is_transposed ? n_rows : n_columns)
      || pitch > G_MAXINT32 || (product->n_matrices > 1 && strides[0] < 0))
    return prepare_factor (trace, vast_trace_copy (trace, factor, factor->dtype),
                           &(VastLayout){ 3, 0, { product->n_matrices } }, product, i);
  product->is_transposed[i] = is_transposed;
  product->pitches[i] = pitch;
  product->matrix_strides[i] = product->n_matrices > 1 ? strides[0] : 0;
  return factor;
}

static const VastValue *
multiply_by_library (VastTrace *trace, const VastValue *a, const VastValue *b,
                     const VastLayout *shape)
{
  if (vast_dtype_is_complex (a->dtype))
    {
      const VastValue *parts[2][2], *terms[2][2];

      for (gint i = 0; i < 4; i++)
        parts[i / 2][i % 2] = vast_trace_pack (trace, vast_trace_part (trace, i < 2 ? a : b, i % 2),
                                               vast_dtype_get_real (a->dtype));
      for (gint i = 0; i < 4; i++)
        terms[i / 2][i % 2] = multiply_by_library (trace, parts[0][i / 2], parts[1][i % 2], shape);
      return vast_trace_pair (trace, MINUS (terms[0][0], terms[1][1]),
                              PLUS (terms[0][1], terms[1][0]));
    }

  gint64 n_rows = shape->shape[shape->rank - 2], n_columns = shape->shape[shape->rank - 1];
  gint64 n_terms = a->layout->shape[a->layout->rank - 1], size = vast_layout_get_size (shape);
  VastLibraryCall call = { VAST_LIBRARY_MATMUL, a->dtype,
                           .cost = (gdouble) size * (gdouble) n_terms,
                           .matmul = { n_rows, n_columns, n_terms, size / n_rows / n_columns } };
  const VastValue *result = vast_trace_allocate (trace, a->dtype, shape),
                  *matrices[] = { result, a, b };

  for (gint i = 0; i < 3; i++)
    matrices[i] = prepare_factor (trace, matrices[i], shape, &call.matmul, i);
  vast_trace_call_library (trace, &call, (const VastValue *[]){ result, matrices[1], matrices[2] },
                           3, 1);
  return result;
}

/* Gives @matrix times a vector of any rank, or NULL if a reduction suits them better. A reduction fuses with
 * the computation of the matrix, and needs no copy of it whatever its strides. */
static const VastValue *
multiply_by_vector (VastTrace *trace, const VastValue *matrix, const VastValue *vector)
{
  const VastStorage *storage = *matrix->variable;
  const VastLayout *layout = matrix->layout;
  gint rows = layout->strides[1] != 1, columns = !rows;
  VastLibraryCall call = { VAST_LIBRARY_MATVEC, matrix->dtype,
                           .cost = (gdouble) vast_layout_get_size (layout),
                           .matvec = { .n_rows = layout->shape[rows],
                                       .n_columns = layout->shape[columns],
                                       .pitch = layout->strides[rows],
                                       .is_transposed = rows } };

  if ((storage->kind != VAST_STORAGE_INPUT && storage->kind != VAST_STORAGE_TEMPORARY)
      || storage->definition != VAST_NO_STATEMENT || layout->strides[columns] != 1
      || call.matvec.pitch < call.matvec.n_columns
      || MAX (call.matvec.pitch, call.matvec.n_rows) > G_MAXINT32
      || MIN (layout->shape[0], layout->shape[1]) < MIN_LIBRARY_SIDE || call.cost < MIN_MATVEC_WORK
      || !vast_trace_has_library (trace, call.function, call.dtype))
    return NULL;

  const VastValue *result =
      vast_trace_allocate (trace, matrix->dtype, &(VastLayout){ 1, 0, { layout->shape[0] } });

  vector = vast_trace_flatten (trace, vast_trace_materialize (trace, vector));
  if (vector->layout->strides[0] < 1 || vector->layout->strides[0] > G_MAXINT32 / layout->shape[1])
    vector = vast_trace_copy (trace, vector, vector->dtype);
  call.matvec.step = vector->layout->strides[0];
  vast_trace_call_library (trace, &call, (const VastValue *[]){ result, matrix, vector }, 3, 1);
  return result;
}

static const VastValue *multiply_matrices (VastTrace *trace, const VastValue *a,
                                           const VastValue *b);

/* Both have two axes or more. */
static const VastValue *
lower_product (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  const VastValue *a = arrays[0], *b = arrays[1];
  VastDType dtype = vast_dtype_promote (a->dtype, b->dtype);
  VastLayout shape = *a->layout, others = *b->layout;
  gint64 sides[] = { shape.shape[shape.rank - 2], shape.shape[shape.rank - 1],
                     others.shape[others.rank - 1] };

  shape.shape[shape.rank - 1] = others.shape[others.rank - 2] = 1;
  vast_layout_widen (&shape, &others, vast_trace_get_error (trace));
  if (vast_trace_only_infers (trace, &shape))
    return vast_trace_allocate (trace, dtype, &shape);

  a = CAST (a, dtype), b = CAST (b, dtype);
  /* A stack of matrices times one matrix is one product. */
  if (a->layout->rank > 2 && b->layout->rank == 2 && vast_layout_is_contiguous (a->layout))
    {
      a = vast_trace_reshape (trace, a,
                              (gint64[]){ vast_layout_get_size (&shape) / sides[2], sides[1] }, 2);
      return vast_trace_reshape (trace, multiply_matrices (trace, a, b), shape.shape, shape.rank);
    }
  if (suits_library (trace, dtype, sides))
    return multiply_by_library (trace, a, b, &shape);

  const VastValue *product = NULL;

  if (shape.rank == 2 && sides[2] == 1)
    product = multiply_by_vector (trace, a, b);
  else if (shape.rank == 2 && sides[0] == 1)
    product = multiply_by_vector (trace, vast_trace_move_axis (trace, b, 1, 0), a);
  /* The reduction needs one more axis than the result has. */
  else if (shape.rank == VAST_MAX_RANK)
    product = multiply_matrices (trace, flatten_stack (trace, a, &shape),
                                 flatten_stack (trace, b, &shape));
  if (product != NULL)
    return vast_trace_reshape (trace, product, shape.shape, shape.rank);
  b = vast_trace_move_axis (trace, b, b->layout->rank - 1, b->layout->rank - 2);
  return sum_products (trace, vast_trace_expand (trace, a, a->layout->rank - 1),
                       vast_trace_expand (trace, b, b->layout->rank - 2));
}

/* The conjugate transpose of a factor. Where a whole line of the product was discarded, a NaN that went into that
 * line alone does not count. */
static const VastValue *
transpose_factor (VastTrace *trace, const VastBackward *backward, gint which)
{
  const VastValue *factor = backward->arrays[which], *cotangent = backward->cotangents[0];

  if (backward->has_gaps && factor->layout->rank == cotangent->layout->rank)
    {
      const VastValue *is_used =
          vast_trace_reduce (trace, VAST_REDUCER_MAXIMUM, CAST (cotangent, VAST_DTYPE_BOOL),
                             VAST_AXIS (cotangent->layout->rank - 1 - which));

      factor = WHERE (OF2 (LOGICAL_OR, is_used, OF (ISFINITE, factor)), factor, WHOLE (0));
    }
  factor = vast_dtype_is_complex (factor->dtype) ? OF (CONJ, factor) : factor;
  return vast_trace_move_axis (trace, factor, factor->layout->rank - 1, factor->layout->rank - 2);
}

static const VastValue *
join_rows (VastTrace *trace, const VastValue *stack)
{
  gint64 n_columns = stack->layout->shape[stack->layout->rank - 1];

  return vast_trace_reshape (
      trace, stack,
      (gint64[]){ vast_layout_get_size (stack->layout) / MAX (n_columns, 1), n_columns }, 2);
}

static void
differentiate_product (VastTrace *trace, const VastBackward *backward)
{
  const VastValue *cotangent = backward->cotangents[0], *a = backward->arrays[0];
  VastBackward joined = *backward;

  backward->gradients[0] =
      multiply_matrices (trace, cotangent, transpose_factor (trace, backward, 1));

  /* For one matrix beside a stack, the sum over the stack is part of one product. */
  if (backward->arrays[1]->layout->rank == 2 && vast_layout_get_size (a->layout) > 0)
    {
      a = join_rows (trace, a);
      cotangent = join_rows (trace, cotangent);
    }
  joined.arrays = &a;
  joined.cotangents = &cotangent;
  backward->gradients[1] =
      multiply_matrices (trace, transpose_factor (trace, &joined, 0), cotangent);
}

static const VastValue *
multiply_matrices (VastTrace *trace, const VastValue *a, const VastValue *b)
{
  static const VastRoutine product = { "matmul", lower_product, 2,
                                       .gradient = differentiate_product };

  return vast_call_apply (&(VastCall){ &product }, trace, a, b);
}

const VastValue *
vast_lower_matmul (VastTrace *trace, const VastValue *a, const VastValue *b)
{
  return trace->error == NULL ? multiply_matrices (trace, a, b) : a;
}

static gboolean
check_extents (VastTrace *trace, const VastValue *const *arrays, gint first, gint second)
{
  return vast_extents_agree (arrays[0]->layout->shape[first], arrays[1]->layout->shape[second])
         || vast_fail (vast_trace_get_error (trace), VAST_ERROR_VALUE,
                       "axis %d of the shape %s does not match axis %d of %s", first,
                       VAST_SHAPE_TEXT (arrays[0]->layout), second,
                       VAST_SHAPE_TEXT (arrays[1]->layout));
}

static const VastValue *
lower_matmul (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  gint first = arrays[0]->layout->rank, second = arrays[1]->layout->rank;

  if (first == 0 || second == 0)
    return vast_fail_null (&trace->error, VAST_ERROR_VALUE,
                           "an array of rank 0 is neither a vector nor a matrix");
  if (!check_extents (trace, arrays, first - 1, MAX (second - 2, 0)))
    return NULL;

  const VastValue *product =
      multiply_matrices (trace, first == 1 ? vast_trace_expand (trace, arrays[0], 0) : arrays[0],
                         second == 1 ? vast_trace_expand (trace, arrays[1], 1) : arrays[1]);
  gint rank = MAX (product->layout->rank, 2);

  return vast_trace_drop_axes (trace, product,
                               (first == 1 ? VAST_AXIS (rank - 2) : 0)
                                   | (second == 1 ? VAST_AXIS (rank - 1) : 0));
}

VAST_ROUTINE (matmul, lower_matmul, 2, .form = VAST_FORM_INNER_PRODUCT, .array_names = "x1, x2");

/**
 * vast_matmul:
 * @x1: a vector, a matrix or a stack of matrices
 * @x2: another, whose stack broadcasts with it
 * @error: return location for an error
 *
 * Multiplies matrices. A large product of floats goes to a library, if one is installed.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_matmul (VastArray *x1, VastArray *x2, GError **error)
{
  return vast_dispatch (&(VastCall){ .routine = vast_matmul_routine }, NULL, VAST_ARRAYS (x1, x2),
                        error);
}

/* A matrix with a row for each element of the axes that stay, and those axes appended to @shape. */
static const VastValue *
flatten_for_contraction (VastTrace *trace, const VastValue *x, const VastOption *axes,
                         guint64 contracted, VastLayout *shape)
{
  VastLayout moved;
  gint64 length = 1;

  vast_layout_drop_axes (x->layout, contracted, &moved);
  for (gint axis = 0; axis < moved.rank; axis++)
    vast_layout_append (shape, moved.shape[axis], 0);

  gint64 n_rows = vast_layout_get_size (&moved);

  for (gsize i = 0; i < axes->n_items; i++)
    {
      gint64 axis = axes->items[i] + (axes->items[i] < 0 ? x->layout->rank : 0);

      vast_layout_append (&moved, x->layout->shape[axis], x->layout->strides[axis]);
      length = vast_extents_multiply (length, x->layout->shape[axis]);
    }
  return vast_trace_reshape (trace, vast_trace_view (trace, x, &moved),
                             (gint64[]){ n_rows, length }, 2);
}

static const VastValue *
lower_tensordot (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  const VastOption *axes = call->options;
  gint ranks[] = { arrays[0]->layout->rank, arrays[1]->layout->rank };
  VastLayout shape = { .rank = 0 };
  const VastValue *factors[2];
  guint64 contracted[2];

  if (axes[0].n_items != axes[1].n_items)
    return vast_fail_null (&trace->error, VAST_ERROR_VALUE,
                           "%zu axes cannot be contracted with %zu", axes[0].n_items,
                           axes[1].n_items);
  for (gint i = 0; i < 2; i++)
    if (!vast_axes_resolve (axes[i].items, axes[i].n_items, ranks[i], &contracted[i],
                            &trace->error))
      return NULL;
  if (ranks[0] + ranks[1] - 2 * (gint) axes[0].n_items > VAST_MAX_RANK)
    return vast_fail_null (&trace->error, VAST_ERROR_VALUE,
                           "an array cannot have more than %d axes", VAST_MAX_RANK);
  for (gsize i = 0; i < axes[0].n_items; i++)
    if (!check_extents (trace, arrays,
                        (gint) (axes[0].items[i] + (axes[0].items[i] < 0 ? ranks[0] : 0)),
                        (gint) (axes[1].items[i] + (axes[1].items[i] < 0 ? ranks[1] : 0))))
      return NULL;
  for (gint i = 0; i < 2; i++)
    factors[i] = flatten_for_contraction (trace, arrays[i], &axes[i], contracted[i], &shape);
  return vast_trace_reshape (
      trace, multiply_matrices (trace, factors[0], vast_trace_move_axis (trace, factors[1], 1, 0)),
      shape.shape, shape.rank);
}

VAST_ROUTINE (tensordot, lower_tensordot, 2, .array_names = "x1, x2",
              .options = { { "axes1", VAST_OPTION_INTEGERS, TRUE },
                           { "axes2", VAST_OPTION_INTEGERS, TRUE } });

/**
 * vast_tensordot:
 * @x1: an array
 * @x2: another
 * @axes1: (array length=n_axes1) (nullable): distinct axes of @x1
 * @n_axes1: their number
 * @axes2: (array length=n_axes2) (nullable): those of @x2 that go with them
 * @n_axes2: their number
 * @error: return location for an error
 *
 * Sums products over pairs of axes. The result has the other axes of @x1, then those of @x2.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_tensordot (VastArray *x1, VastArray *x2, const gint64 *axes1, gsize n_axes1,
                const gint64 *axes2, gsize n_axes2, GError **error)
{
  VastCall call = { vast_tensordot_routine,
                    { VAST_LIST_OPTION (axes1, n_axes1), VAST_LIST_OPTION (axes2, n_axes2) } };

  return vast_dispatch (&call, NULL, VAST_ARRAYS (x1, x2), error);
}

static const VastValue *
lower_vecdot (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  const VastValue *vectors[2];
  gint axes[2] = { 0 };

  for (gint i = 0; i < 2; i++)
    if (vast_option_get_axis (&call->options[0], trace, arrays[i]->layout->rank, &axes[i]))
      vectors[i] = vast_trace_move_axis (trace, arrays[i], axes[i], arrays[i]->layout->rank - 1);
    else
      return NULL;
  if (!check_extents (trace, arrays, axes[0], axes[1]))
    return NULL;
  return sum_products (
      trace, vast_dtype_is_complex (vectors[0]->dtype) ? OF (CONJ, vectors[0]) : vectors[0],
      vectors[1]);
}

VAST_ROUTINE (vecdot, lower_vecdot, 2, .array_names = "x1, x2",
              .options = { { "axis", VAST_OPTION_INTEGER, TRUE } });

/**
 * vast_vecdot:
 * @x1: an array
 * @x2: another
 * @axis: the axis of each along which the vectors run
 * @error: return location for an error
 *
 * Gives the inner products of vectors, whose other axes broadcast. Those of @x1 are conjugated.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_vecdot (VastArray *x1, VastArray *x2, gint64 axis, GError **error)
{
  return vast_dispatch (&(VastCall){ vast_vecdot_routine, { VAST_INTEGER_OPTION (axis) } }, NULL,
                        VAST_ARRAYS (x1, x2), error);
}
