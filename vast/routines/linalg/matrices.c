#include "vast/ir/complex-private.h"
#include "vast/routines/linalg/matrices-private.h"

#include <float.h>

/* The multiplications that a work-item on a CPU takes at least. */
#define MIN_ITEM_WORK 16384

gboolean
vast_matrices_init (VastMatrices *self, VastTrace *trace, const VastValue *x)
{
  const VastLayout *layout = x->layout;

  if (trace->error != NULL)
    return FALSE;
  if (layout->rank < 2)
    return vast_fail (&trace->error, VAST_ERROR_LINALG, "the shape %s has fewer than two axes",
                      VAST_SHAPE_TEXT (layout));
  *self = (VastMatrices){
    .trace = trace,
    .n_rows = layout->shape[layout->rank - 2],
    .n_columns = layout->shape[layout->rank - 1],
    .dtype = vast_dtype_is_inexact (x->dtype) ? x->dtype : VAST_DTYPE_FLOAT64,
  };
  vast_layout_init (&self->stack, layout->shape, layout->rank - 2);
  self->count = vast_layout_get_size (&self->stack);
  return TRUE;
}

gboolean
vast_matrices_init_square (VastMatrices *self, VastTrace *trace, const VastValue *x)
{
  if (!vast_matrices_init (self, trace, x))
    return FALSE;
  if (!vast_extents_agree (self->n_rows, self->n_columns))
    return vast_fail (&trace->error, VAST_ERROR_LINALG,
                      "it takes square matrices, not the shape %s", VAST_SHAPE_TEXT (x->layout));
  self->n_rows = self->n_columns = MAX (self->n_rows, self->n_columns);
  return TRUE;
}

gboolean
vast_matrices_join (VastMatrices *self, const VastValue *right)
{
  VastMatrices other;

  if (!vast_matrices_init (&other, self->trace, right))
    return FALSE;
  if (!vast_extents_agree (self->n_rows, other.n_rows))
    return vast_fail (&self->trace->error, VAST_ERROR_LINALG,
                      "the matrix has %" G_GINT64_FORMAT
                      " rows, and the right side %" G_GINT64_FORMAT,
                      self->n_rows, other.n_rows);
  if (!vast_layout_widen (&self->stack, &other.stack, &self->trace->error)
      || !vast_trace_check_shape (self->trace, &self->stack))
    return FALSE;
  self->count = vast_layout_get_size (&self->stack);
  self->dtype = vast_dtype_promote (self->dtype, other.dtype);
  return TRUE;
}

gint64
vast_matrices_get_short_side (const VastMatrices *self)
{
  return MIN (self->n_rows, self->n_columns);
}

gdouble
vast_matrices_get_tolerance (const VastMatrices *self)
{
  return (vast_dtype_get_real (self->dtype) == VAST_DTYPE_FLOAT32 ? FLT_EPSILON : DBL_EPSILON)
         * (gdouble) MAX (self->n_rows, self->n_columns);
}

gboolean
vast_matrices_only_infer (const VastMatrices *self)
{
  return vast_trace_only_infers (self->trace, &self->stack)
         || vast_matrices_get_short_side (self) == 0;
}

static VastLayout
extend_stack (const VastMatrices *self, gint rank, gint64 first, gint64 second)
{
  VastLayout shape = self->stack;

  for (gint i = 0; i < rank; i++)
    vast_layout_append (&shape, i == 0 ? first : second, 0);
  /* After a failure, only the rank must be right. */
  if (!vast_trace_check_shape (self->trace, &shape))
    memset (shape.shape, 0, sizeof shape.shape);
  return shape;
}

const VastValue *
vast_matrices_allocate (const VastMatrices *self, VastDType dtype, gint rank, gint64 first,
                        gint64 second)
{
  VastLayout shape = extend_stack (self, rank, first, second);

  return vast_trace_allocate (self->trace, dtype, &shape);
}

const VastValue *
vast_matrices_allocate_in (const VastMatrices *self, VastMatrixOrder order, VastDType dtype,
                           gint64 n_rows, gint64 n_columns)
{
  if (order == VAST_BY_ROWS)
    return vast_matrices_allocate (self, dtype, 2, n_rows, n_columns);

  gint64 sides[] = { n_columns, n_rows };

  return vast_trace_transpose (self->trace,
                               vast_matrices_allocate (self, dtype, 2, sides[0], sides[1]));
}

const VastValue *
vast_matrices_copy (const VastMatrices *self, VastMatrixOrder order, const VastValue *x)
{
  VastTrace *trace = self->trace;

  if (trace->error != NULL)
    return x;
  if (order == VAST_BY_COLUMNS)
    return vast_trace_transpose (
        trace, vast_matrices_copy (self, VAST_BY_ROWS, vast_trace_transpose (trace, x)));

  const gint64 *sides = x->layout->shape + x->layout->rank - 2;
  VastLayout shape = extend_stack (self, 2, sides[0], sides[1]);

  return vast_trace_materialize (trace, vast_trace_fill (trace, x, self->dtype, &shape));
}

const VastValue *
vast_trace_number_diagonals (VastTrace *trace, const VastLayout *shape)
{
  return MINUS (vast_trace_positions (trace, shape, shape->rank - 1, 0),
                vast_trace_positions (trace, shape, shape->rank - 2, 0));
}

const VastValue *
vast_matrices_make_identities (const VastMatrices *self, VastDType dtype, gint64 n_rows,
                               gint64 n_columns)
{
  VastTrace *trace = self->trace;
  VastLayout shape = extend_stack (self, 2, n_rows, n_columns);

  return vast_trace_copy (trace, IS (vast_trace_number_diagonals (trace, &shape), WHOLE (0)),
                          dtype);
}

gboolean
vast_matrices_have_lapack (const VastMatrices *self)
{
  return vast_host_has_library (VAST_LIBRARY_SVD, self->dtype);
}

gboolean
vast_matrices_require_lapack (const VastMatrices *self)
{
  return vast_matrices_have_lapack (self)
         || vast_fail (vast_trace_get_error (self->trace), VAST_ERROR_NOT_SUPPORTED,
                       "it needs the library LAPACK, which was not found; install OpenBLAS");
}

void
vast_trace_check_outcomes (VastTrace *trace, const VastValue *outcomes, const gchar *failure)
{
  const VastValue *worst =
      outcomes->layout->rank > 0
          ? vast_trace_reduce (trace, VAST_REDUCER_MINIMUM, outcomes, G_MAXUINT64)
          : outcomes;
  const struct
  {
    VastOutcome outcome;
    VastError code;
    const gchar *message;
  } faults[] = {
    { VAST_OUTCOME_NOT_FINITE, VAST_ERROR_LINALG, "the matrix holds an infinity or NaN" },
    { VAST_OUTCOME_NO_MEMORY, VAST_ERROR_NO_MEMORY, "LAPACK's workspace would be too large" },
    { VAST_OUTCOME_FAILED, VAST_ERROR_LINALG, failure },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (faults); i++)
    vast_trace_check (trace,
                      (VastCheck){ faults[i].outcome + 1, VAST_OUTCOME_DONE, faults[i].code },
                      &worst, 1, "%s", faults[i].message);
}

void
vast_matrices_call (const VastMatrices *self, const VastLibraryCall *call,
                    const VastValue *const *arrays, const gchar *failure)
{
  VastTrace *trace = self->trace;
  const VastValue *all[VAST_MAX_LIBRARY_ARRAYS] = {
    vast_trace_allocate (trace, VAST_DTYPE_INT32, &(VastLayout){ .rank = 0 }),
  };
  guint count = 1;

  if (MAX (self->n_rows, self->n_columns) > G_MAXINT32)
    vast_trace_fail (trace, VAST_ERROR_NOT_SUPPORTED, "LAPACK takes no side of 2³¹ or more");
  if (trace->error != NULL || !vast_matrices_require_lapack (self))
    return;
  while (*arrays != NULL)
    all[count++] = *arrays++;
  vast_trace_call_library (trace, call, all, count, G_MAXUINT);
  vast_trace_check_outcomes (trace, all[0], failure);
}

VastMatrixShares
vast_matrices_share (const VastMatrices *self, gdouble work)
{
  gint64 span = self->trace->device->info.target.is_grid
                    ? 1
                    : (gint64) CLAMP (MIN_ITEM_WORK / work, 1, (gdouble) self->count);

  return (VastMatrixShares){ .dtype = vast_dtype_get_real (self->dtype),
                             .parts = vast_dtype_is_complex (self->dtype) ? 2 : 1,
                             .span = span,
                             .work = (gint64) MIN (work * (gdouble) span, G_MAXINT32),
                             .n_items = vast_divide_up (self->count, span) };
}

const VastValue *
vast_trace_view_floats (VastTrace *trace, const VastValue *x)
{
  return vast_trace_view (trace,
                          vast_dtype_is_complex (x->dtype) ? vast_trace_part (trace, x, FALSE) : x,
                          &(VastLayout){ 1, 0, { (*x->variable)->size }, { 1 } });
}

const VastValue *
vast_trace_transpose (VastTrace *trace, const VastValue *x)
{
  return vast_trace_move_axis (trace, x, x->layout->rank - 1, x->layout->rank - 2);
}

const VastValue *
vast_trace_adjoin (VastTrace *trace, const VastValue *x)
{
  return vast_trace_transpose (trace, vast_dtype_is_complex (x->dtype) ? OF (CONJ, x) : x);
}

const VastValue *
vast_trace_keep_lower (VastTrace *trace, const VastValue *x)
{
  if (trace->error != NULL)
    return x;
  return WHERE (BELOW (WHOLE (0), vast_trace_number_diagonals (trace, x->layout)),
                vast_trace_scalar (trace, VAST_BOOLEAN (FALSE)), x);
}

VastArray *
vast_dispatch_to_places (const VastCall *call, VastArray *const *arrays, VastArray **const *places,
                         GError **error)
{
  VastArray *results[VAST_MAX_RESULTS] = { NULL };

  vast_dispatch_several (call, NULL, arrays, results, error);
  for (guint i = 1; i < vast_call_count_results (call); i++)
    if (places[i - 1] != NULL)
      *places[i - 1] = results[i];
    else
      g_clear_object (&results[i]);
  return results[0];
}
