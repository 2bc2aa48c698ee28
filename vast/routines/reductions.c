/* What the reductions compute; their public functions are in statistics.c. */

#include "vast/ir/formula-private.h"
#include "vast/routines/masks-private.h"
#include "vast/routines/reductions-private.h"

enum
{
  AXES,
  KEEPDIMS,
  CORRECTION,
};

typedef struct
{
  VastTrace *trace;
  guint64 axes;
  gdouble count; /* of the elements in each result; negative while that is unknown */
} Scope;

static const VastValue *
reduce (const Scope *self, VastReducer reducer, const VastValue *x, VastDType dtype)
{
  return vast_trace_reduce (self->trace, reducer, vast_trace_cast (self->trace, x, dtype),
                            self->axes);
}

static const VastValue *
accumulate (const Scope *self, VastReducer reducer, const VastValue *x)
{
  VastDType widest =
      vast_dtype_get_kind (x->dtype) == VAST_KIND_UNSIGNED ? VAST_DTYPE_UINT64 : VAST_DTYPE_INT64;

  return reduce (self, reducer, x, vast_dtype_is_inexact (x->dtype) ? x->dtype : widest);
}

static const VastValue *
find_extreme (const Scope *self, VastReducer reducer, const VastValue *x)
{
  if (self->count == 0)
    vast_trace_fail (self->trace, VAST_ERROR_VALUE,
                     "an axis of the shape %s that it reduces is empty",
                     VAST_SHAPE_TEXT (x->layout));
  return reduce (self, reducer, x, x->dtype);
}

static const VastValue *
average (const Scope *self, const VastValue *x, gdouble divisor)
{
  const VastValue *sum = reduce (self, VAST_REDUCER_ADD, x,
                                 vast_dtype_is_inexact (x->dtype) ? x->dtype : VAST_DTYPE_FLOAT64);

  return VAST_BINARY (self->trace, DIVIDE, sum,
                      vast_trace_scalar (self->trace, VAST_REAL (divisor)));
}

/* In two passes, which loses nothing when the mean is large. */
static const VastValue *
variance (const Scope *self, const VastValue *x, gdouble correction)
{
  const VastValue *deviation =
      VAST_BINARY (self->trace, SUBTRACT, x, average (self, x, self->count));

  if (vast_dtype_is_complex (deviation->dtype))
    deviation = VAST_UNARY (self->trace, ABS, deviation);
  return average (self, VAST_UNARY (self->trace, SQUARE, deviation),
                  MAX (self->count - correction, 0));
}

static const VastValue *
locate (const Scope *self, VastReducer reducer, const VastValue *x)
{
  return vast_trace_cast (self->trace, find_extreme (self, reducer, x), VAST_DTYPE_INT64);
}

/* A first pass finds whether the squares would leave the range of the dtype. If so, the elements are scaled
 * by a power of two, which changes no digit. */
static const VastValue *
norm (const Scope *self, const VastValue *x)
{
  VastTrace *trace = self->trace;
  gboolean is_complex = vast_dtype_is_complex (x->dtype);
  VastDType dtype =
      vast_dtype_is_inexact (x->dtype) ? vast_dtype_get_real (x->dtype) : VAST_DTYPE_FLOAT64;
  gdouble limit = dtype == VAST_DTYPE_FLOAT32 ? 0x1p44 : 0x1p450;
  gdouble step = dtype == VAST_DTYPE_FLOAT32 ? 0x1p90 : 0x1p600;
  const VastValue *real = is_complex ? OF (REAL, x) : CAST (x, dtype);
  const VastValue *sizes =
      is_complex ? OF2 (MAXIMUM, OF (ABS, real), OF (ABS, OF (IMAG, x))) : OF (ABS, real);
  const VastValue *largest = reduce (self, VAST_REDUCER_MAXIMUM, sizes, dtype);
  const VastValue *scale =
      WHERE (BELOW (NUMBER (limit), largest), NUMBER (1 / step),
             WHERE (BELOW (largest, NUMBER (1 / limit)), CAST (NUMBER (step), dtype), NUMBER (1)));
  const VastValue *squares = OF (SQUARE, TIMES (real, scale));

  if (is_complex)
    squares = PLUS (squares, OF (SQUARE, TIMES (OF (IMAG, x), scale)));
  return OVER (OF (SQRT, reduce (self, VAST_REDUCER_ADD, squares, dtype)), scale);
}

const VastValue *
vast_lower_norm (VastTrace *trace, const VastValue *x, guint64 axes)
{
  return norm (&(Scope){ trace, axes }, x);
}

static const VastValue *
compute (const Scope *self, VastReduction reduction, const VastValue *x, gdouble correction)
{
  switch (reduction)
    {
    case VAST_REDUCTION_SUM:
      return accumulate (self, VAST_REDUCER_ADD, x);
    case VAST_REDUCTION_PROD:
      return accumulate (self, VAST_REDUCER_MULTIPLY, x);
    case VAST_REDUCTION_MIN:
      return find_extreme (self, VAST_REDUCER_MINIMUM, x);
    case VAST_REDUCTION_MAX:
      return find_extreme (self, VAST_REDUCER_MAXIMUM, x);
    case VAST_REDUCTION_ALL:
      return reduce (self, VAST_REDUCER_MINIMUM, x, VAST_DTYPE_BOOL);
    case VAST_REDUCTION_ANY:
      return reduce (self, VAST_REDUCER_MAXIMUM, x, VAST_DTYPE_BOOL);
    case VAST_REDUCTION_ARGMIN:
      return locate (self, VAST_REDUCER_ARGMIN, x);
    case VAST_REDUCTION_ARGMAX:
      return locate (self, VAST_REDUCER_ARGMAX, x);
    case VAST_REDUCTION_COUNT_NONZERO:
      return accumulate (self, VAST_REDUCER_ADD, vast_trace_cast (self->trace, x, VAST_DTYPE_BOOL));
    case VAST_REDUCTION_MEAN:
      return average (self, x, self->count);
    case VAST_REDUCTION_VAR:
      return variance (self, x, correction);
    case VAST_REDUCTION_NORM:
      return norm (self, x);
    default:
      return VAST_UNARY (self->trace, SQRT, variance (self, x, correction));
    }
}

static const VastValue *
lower (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  const VastOption *axes = &call->options[AXES];
  const VastLayout *layout = arrays[0]->layout;
  Scope scope = { trace, G_MAXUINT64, 1 };

  if (axes->is_given
      && !vast_axes_resolve (axes->items, axes->n_items, layout->rank, &scope.axes,
                             vast_trace_get_error (trace)))
    return NULL;
  for (gint axis = 0; axis < layout->rank; axis++)
    if (scope.axes >> axis & 1)
      scope.count *= (gdouble) layout->shape[axis];

  const VastValue *result =
      compute (&scope, call->routine->variant, arrays[0], call->options[CORRECTION].real);
  VastLayout squeezed;

  if (trace->error != NULL || call->options[KEEPDIMS].integer)
    return result;
  vast_layout_drop_axes (result->layout, scope.axes, &squeezed);
  return vast_trace_view (trace, result, &squeezed);
}

#define REDUCTION(id, name, own_form, ...)                                    \
  [VAST_REDUCTION_##id] = { name,                                             \
                            lower,                                            \
                            1,                                                \
                            .variant = VAST_REDUCTION_##id,                   \
                            .form = VAST_FORM_##own_form,                     \
                            .array_names = "x",                               \
                            .options = { { "axes", VAST_OPTION_INTEGERS },    \
                                         { "keepdims", VAST_OPTION_BOOLEAN }, \
                                         __VA_ARGS__ } }

const VastRoutine vast_reduction_routines[] = {
  REDUCTION (SUM, "sum", REDUCTION),
  REDUCTION (PROD, "prod", REDUCTION),
  REDUCTION (MIN, "min", REDUCTION),
  REDUCTION (MAX, "max", REDUCTION),
  REDUCTION (ALL, "all", REDUCTION),
  REDUCTION (ANY, "any", REDUCTION),
  REDUCTION (ARGMIN, "argmin", NONE),
  REDUCTION (ARGMAX, "argmax", NONE),
  REDUCTION (COUNT_NONZERO, "count_nonzero", REDUCTION),
  REDUCTION (MEAN, "mean", NONE),
  REDUCTION (VAR, "var", NONE, { "correction", VAST_OPTION_REAL }),
  REDUCTION (STD, "std", NONE, { "correction", VAST_OPTION_REAL }),
  REDUCTION (NORM, "norm", NONE),
  { NULL },
};

static VastArray *
reduce_plainly (VastReduction reduction, VastArray *x, GError **error)
{
  return vast_dispatch (&(VastCall){ &vast_reduction_routines[reduction] }, NULL, VAST_ARRAYS (x),
                        error);
}

/* The sum or the mean of `x[mask]` needs neither a packed copy nor a wait for its length. */
static VastArray *
reduce_where (VastReduction reduction, VastArray *whole, VastArray *mask, GError **error)
{
  g_autoptr (VastArray) zero = vast_array_new_boolean (FALSE);
  g_autoptr (VastArray) terms = vast_where (mask, whole, zero, error);

  if (reduction == VAST_REDUCTION_SUM)
    return reduce_plainly (VAST_REDUCTION_SUM, terms, error);

  VastDType dtype = vast_dtype_is_inexact (whole->dtype) ? whole->dtype : VAST_DTYPE_FLOAT64;
  g_autoptr (VastArray) inexact = vast_astype (terms, dtype, error);
  g_autoptr (VastArray) sum = reduce_plainly (VAST_REDUCTION_SUM, inexact, error);
  g_autoptr (VastArray) count = reduce_plainly (VAST_REDUCTION_COUNT_NONZERO, mask, error);
  g_autoptr (VastArray) divisor = vast_astype (count, vast_dtype_get_real (dtype), error);

  return vast_divide (sum, divisor, error);
}

static VastArray *
dispatch_reduction (const VastCall *call, VastArray *x, GError **error)
{
  VastReduction reduction = call->routine->variant;
  const VastOption *axes = &call->options[AXES];
  gboolean is_total = !call->options[KEEPDIMS].integer
                      && (!axes->is_given
                          || (axes->n_items == 1 && axes->items != NULL
                              && (axes->items[0] == 0 || axes->items[0] == -1)));
  g_autoptr (VastArray) whole = NULL;
  g_autoptr (VastArray) mask = NULL;

  if ((reduction == VAST_REDUCTION_SUM || reduction == VAST_REDUCTION_MEAN) && is_total
      && vast_selection_split (x, &whole, &mask))
    return reduce_where (reduction, whole, mask, error);
  return vast_dispatch (call, NULL, VAST_ARRAYS (x), error);
}

VastArray *
vast_reduce_all (VastReduction reduction, VastArray *x, GError **error)
{
  return dispatch_reduction (&(VastCall){ .routine = &vast_reduction_routines[reduction] }, x,
                             error);
}

VastArray *
vast_reduce_over (VastReduction reduction, VastArray *x, const gint64 *axes, gsize n_axes,
                  gdouble correction, gboolean keepdims, GError **error)
{
  VastCall call = { &vast_reduction_routines[reduction],
                    { VAST_LIST_OPTION (axes, n_axes), VAST_FLAG_OPTION (keepdims) } };

  if (correction != 0)
    call.options[CORRECTION] = VAST_REAL_OPTION (correction);
  return dispatch_reduction (&call, x, error);
}
