/* Reductions that ignore NaN. Each puts a neutral number in its place, and builds on the plain reduction. */

#include "vast/ir/formula-private.h"
#include "vast/routines/reductions-private.h"
#include "vast/routines/routines-private.h"

#include <math.h>

/* As those of the plain reductions. */
enum
{
  AXES,
  KEEPDIMS,
  CORRECTION,
};

typedef struct
{
  VastTrace *trace;
  const VastCall *call;
  const VastValue *x;
  const VastValue *is_nan;
} Scope;

/* Over the axes of the call. After a failure it gives @x. */
static const VastValue *
reduce (const Scope *self, VastReduction reduction, const VastValue *x, gboolean keeps_axes)
{
  VastCall call = *self->call;
  const VastValue *result = NULL;

  call.routine = &vast_reduction_routines[reduction];
  call.options[KEEPDIMS].integer |= keeps_axes;
  if (self->trace->error == NULL)
    vast_call_lower (&call, self->trace, (const VastValue *[VAST_MAX_ARRAYS]){ x }, &result);
  return self->trace->error == NULL ? result : x;
}

static const VastValue *
replace_nan (const Scope *self, const VastValue *x, gdouble number)
{
  return VAST_WHERE (self->trace, self->is_nan, vast_trace_scalar (self->trace, VAST_REAL (number)),
                     x);
}

static const VastValue *
count_numbers (const Scope *self, gboolean keeps_axes)
{
  VastTrace *trace = self->trace;

  return CAST (
      reduce (self, VAST_REDUCTION_COUNT_NONZERO, OF (LOGICAL_NOT, self->is_nan), keeps_axes),
      vast_dtype_get_real (self->x->dtype));
}

static const VastValue *
average (const Scope *self, gboolean keeps_axes)
{
  VastTrace *trace = self->trace;

  return OVER (reduce (self, VAST_REDUCTION_SUM, replace_nan (self, self->x, 0), keeps_axes),
               count_numbers (self, keeps_axes));
}

static const VastValue *
variance (const Scope *self)
{
  VastTrace *trace = self->trace;
  const VastValue *gaps = replace_nan (self, MINUS (self->x, average (self, TRUE)), 0);
  const VastValue *squares =
      OF (SQUARE, vast_dtype_is_complex (gaps->dtype) ? OF (ABS, gaps) : gaps);
  const VastValue *freedom =
      MINUS (count_numbers (self, FALSE), NUMBER (self->call->options[CORRECTION].real));

  return OVER (reduce (self, VAST_REDUCTION_SUM, squares, FALSE),
               WHERE (BELOW (NUMBER (0), freedom), freedom, NUMBER (NAN)));
}

static const VastValue *
find_extreme (const Scope *self, gboolean is_greatest, gboolean keeps_axes)
{
  VastTrace *trace = self->trace;
  const VastValue *numbers = replace_nan (self, self->x, is_greatest ? -INFINITY : INFINITY);

  return WHERE (
      reduce (self, VAST_REDUCTION_ALL, self->is_nan, keeps_axes), NUMBER (NAN),
      reduce (self, is_greatest ? VAST_REDUCTION_MAX : VAST_REDUCTION_MIN, numbers, keeps_axes));
}

/* A NaN that an infinity has replaced could tie with a real infinity, so this looks for the extreme itself. */
static const VastValue *
locate (const Scope *self, gboolean is_greatest)
{
  VastTrace *trace = self->trace;
  const VastValue *extreme = find_extreme (self, is_greatest, TRUE);

  vast_trace_require (trace, OF (LOGICAL_NOT, OF (ISNAN, extreme)), VAST_ERROR_VALUE,
                      "a slice holds only NaN");
  return reduce (self, VAST_REDUCTION_ARGMAX, IS (self->x, extreme), FALSE);
}

static const VastValue *
lower (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  Scope scope = { trace, call, arrays[0], OF (ISNAN, arrays[0]) };
  VastReduction reduction = call->routine->variant;

  if (!vast_dtype_is_inexact (scope.x->dtype))
    return reduce (&scope, reduction, scope.x, FALSE);
  switch (reduction)
    {
    case VAST_REDUCTION_SUM:
    case VAST_REDUCTION_PROD:
      return reduce (&scope, reduction,
                     replace_nan (&scope, scope.x, reduction == VAST_REDUCTION_PROD), FALSE);
    case VAST_REDUCTION_MIN:
    case VAST_REDUCTION_MAX:
      return find_extreme (&scope, reduction == VAST_REDUCTION_MAX, FALSE);
    case VAST_REDUCTION_ARGMIN:
    case VAST_REDUCTION_ARGMAX:
      return locate (&scope, reduction == VAST_REDUCTION_ARGMAX);
    case VAST_REDUCTION_MEAN:
      return average (&scope, FALSE);
    case VAST_REDUCTION_VAR:
      return variance (&scope);
    default:
      return OF (SQRT, variance (&scope));
    }
}

#define NAN_ROUTINE(name, id, ...)                                                  \
  VAST_ROUTINE (name, lower, 1, .variant = VAST_REDUCTION_##id, .array_names = "x", \
                .options = { { "axes", VAST_OPTION_INTEGERS },                      \
                             { "keepdims", VAST_OPTION_BOOLEAN },                   \
                             __VA_ARGS__ })

NAN_ROUTINE (nansum, SUM);
NAN_ROUTINE (nanprod, PROD);
NAN_ROUTINE (nanmin, MIN);
NAN_ROUTINE (nanmax, MAX);
NAN_ROUTINE (nanargmin, ARGMIN);
NAN_ROUTINE (nanargmax, ARGMAX);
NAN_ROUTINE (nanmean, MEAN);
NAN_ROUTINE (nanvar, VAR, { "correction", VAST_OPTION_REAL });
NAN_ROUTINE (nanstd, STD, { "correction", VAST_OPTION_REAL });

static VastArray *
reduce_over (const VastRoutine *routine, VastArray *x, const gint64 *axes, gsize n_axes,
             gdouble correction, gboolean keepdims, GError **error)
{
  VastCall call = { routine, { VAST_LIST_OPTION (axes, n_axes), VAST_FLAG_OPTION (keepdims) } };

  if (correction != 0)
    call.options[CORRECTION] = VAST_REAL_OPTION (correction);
  return vast_dispatch (&call, NULL, VAST_ARRAYS (x), error);
}

/**
 * vast_nansum:
 * @x: an array
 * @error: return location for an error
 *
 * Adds up the elements that are not NaN.
 *
 * Returns: (transfer full): an array of rank 0
 */
VastArray *
vast_nansum (VastArray *x, GError **error)
{
  return vast_dispatch (&(VastCall){ .routine = vast_nansum_routine }, NULL, VAST_ARRAYS (x),
                        error);
}

/**
 * vast_nansum_over:
 * @x: an array
 * @axes: (array length=n_axes) (nullable): distinct axes, which may count from the end
 * @n_axes: the number of axes, which may be 0
 * @keepdims: whether those axes stay, with an extent of 1
 * @error: return location for an error
 *
 * Like [func@Vast.nansum], over some axes.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_nansum_over (VastArray *x, const gint64 *axes, gsize n_axes, gboolean keepdims, GError **error)
{
  return reduce_over (vast_nansum_routine, x, axes, n_axes, 0, keepdims, error);
}

/**
 * vast_nanprod:
 * @x: an array
 * @error: return location for an error
 *
 * Multiplies the elements that are not NaN.
 *
 * Returns: (transfer full): an array of rank 0
 */
VastArray *
vast_nanprod (VastArray *x, GError **error)
{
  return vast_dispatch (&(VastCall){ .routine = vast_nanprod_routine }, NULL, VAST_ARRAYS (x),
                        error);
}

/**
 * vast_nanprod_over:
 * @x: an array
 * @axes: (array length=n_axes) (nullable): distinct axes, which may count from the end
 * @n_axes: the number of axes, which may be 0
 * @keepdims: whether those axes stay, with an extent of 1
 * @error: return location for an error
 *
 * Like [func@Vast.nanprod], over some axes.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_nanprod_over (VastArray *x, const gint64 *axes, gsize n_axes, gboolean keepdims,
                   GError **error)
{
  return reduce_over (vast_nanprod_routine, x, axes, n_axes, 0, keepdims, error);
}

/**
 * vast_nanmin:
 * @x: an array
 * @error: return location for an error
 *
 * Finds the least element that is not NaN, or NaN if there is none.
 *
 * Returns: (transfer full): an array of rank 0
 */
VastArray *
vast_nanmin (VastArray *x, GError **error)
{
  return vast_dispatch (&(VastCall){ .routine = vast_nanmin_routine }, NULL, VAST_ARRAYS (x),
                        error);
}

/**
 * vast_nanmin_over:
 * @x: an array
 * @axes: (array length=n_axes) (nullable): distinct axes, which may count from the end
 * @n_axes: the number of axes, which may be 0
 * @keepdims: whether those axes stay, with an extent of 1
 * @error: return location for an error
 *
 * Like [func@Vast.nanmin], over some axes.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_nanmin_over (VastArray *x, const gint64 *axes, gsize n_axes, gboolean keepdims, GError **error)
{
  return reduce_over (vast_nanmin_routine, x, axes, n_axes, 0, keepdims, error);
}

/**
 * vast_nanmax:
 * @x: an array
 * @error: return location for an error
 *
 * Finds the greatest element that is not NaN, or NaN if there is none.
 *
 * Returns: (transfer full): an array of rank 0
 */
VastArray *
vast_nanmax (VastArray *x, GError **error)
{
  return vast_dispatch (&(VastCall){ .routine = vast_nanmax_routine }, NULL, VAST_ARRAYS (x),
                        error);
}

/**
 * vast_nanmax_over:
 * @x: an array
 * @axes: (array length=n_axes) (nullable): distinct axes, which may count from the end
 * @n_axes: the number of axes, which may be 0
 * @keepdims: whether those axes stay, with an extent of 1
 * @error: return location for an error
 *
 * Like [func@Vast.nanmax], over some axes.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_nanmax_over (VastArray *x, const gint64 *axes, gsize n_axes, gboolean keepdims, GError **error)
{
  return reduce_over (vast_nanmax_routine, x, axes, n_axes, 0, keepdims, error);
}

/**
 * vast_nanargmin:
 * @x: an array
 * @error: return location for an error
 *
 * Finds the first position of the least element that is not NaN. It waits, and fails if there is
 * none.
 *
 * Returns: (transfer full): an array of rank 0
 */
VastArray *
vast_nanargmin (VastArray *x, GError **error)
{
  return vast_dispatch (&(VastCall){ .routine = vast_nanargmin_routine }, NULL, VAST_ARRAYS (x),
                        error);
}

/**
 * vast_nanargmin_over:
 * @x: an array
 * @axes: (array length=n_axes) (nullable): distinct axes, which may count from the end
 * @n_axes: the number of axes, which may be 0
 * @keepdims: whether those axes stay, with an extent of 1
 * @error: return location for an error
 *
 * Like [func@Vast.nanargmin], over some axes.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_nanargmin_over (VastArray *x, const gint64 *axes, gsize n_axes, gboolean keepdims,
                     GError **error)
{
  return reduce_over (vast_nanargmin_routine, x, axes, n_axes, 0, keepdims, error);
}

/**
 * vast_nanargmax:
 * @x: an array
 * @error: return location for an error
 *
 * Finds the first position of the greatest element that is not NaN. It waits, and fails if there is
 * none.
 *
 * Returns: (transfer full): an array of rank 0
 */
VastArray *
vast_nanargmax (VastArray *x, GError **error)
{
  return vast_dispatch (&(VastCall){ .routine = vast_nanargmax_routine }, NULL, VAST_ARRAYS (x),
                        error);
}

/**
 * vast_nanargmax_over:
 * @x: an array
 * @axes: (array length=n_axes) (nullable): distinct axes, which may count from the end
 * @n_axes: the number of axes, which may be 0
 * @keepdims: whether those axes stay, with an extent of 1
 * @error: return location for an error
 *
 * Like [func@Vast.nanargmax], over some axes.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_nanargmax_over (VastArray *x, const gint64 *axes, gsize n_axes, gboolean keepdims,
                     GError **error)
{
  return reduce_over (vast_nanargmax_routine, x, axes, n_axes, 0, keepdims, error);
}

/**
 * vast_nanmean:
 * @x: an array
 * @error: return location for an error
 *
 * Averages the elements that are not NaN.
 *
 * Returns: (transfer full): an array of rank 0
 */
VastArray *
vast_nanmean (VastArray *x, GError **error)
{
  return vast_dispatch (&(VastCall){ .routine = vast_nanmean_routine }, NULL, VAST_ARRAYS (x),
                        error);
}

/**
 * vast_nanmean_over:
 * @x: an array
 * @axes: (array length=n_axes) (nullable): distinct axes, which may count from the end
 * @n_axes: the number of axes, which may be 0
 * @keepdims: whether those axes stay, with an extent of 1
 * @error: return location for an error
 *
 * Like [func@Vast.nanmean], over some axes.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_nanmean_over (VastArray *x, const gint64 *axes, gsize n_axes, gboolean keepdims,
                   GError **error)
{
  return reduce_over (vast_nanmean_routine, x, axes, n_axes, 0, keepdims, error);
}

/**
 * vast_nanvar:
 * @x: an array
 * @error: return location for an error
 *
 * Computes the variance of the elements that are not NaN.
 *
 * Returns: (transfer full): an array of rank 0
 */
VastArray *
vast_nanvar (VastArray *x, GError **error)
{
  return vast_dispatch (&(VastCall){ .routine = vast_nanvar_routine }, NULL, VAST_ARRAYS (x),
                        error);
}

/**
 * vast_nanvar_over:
 * @x: an array
 * @axes: (array length=n_axes) (nullable): distinct axes, which may count from the end
 * @n_axes: the number of axes, which may be 0
 * @correction: what to subtract from the count; 1 gives the estimate from a sample
 * @keepdims: whether those axes stay, with an extent of 1
 * @error: return location for an error
 *
 * Like [func@Vast.nanvar], over some axes.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_nanvar_over (VastArray *x, const gint64 *axes, gsize n_axes, gdouble correction,
                  gboolean keepdims, GError **error)
{
  return reduce_over (vast_nanvar_routine, x, axes, n_axes, correction, keepdims, error);
}

/**
 * vast_nanstd:
 * @x: an array
 * @error: return location for an error
 *
 * Computes the standard deviation of the elements that are not NaN.
 *
 * Returns: (transfer full): an array of rank 0
 */
VastArray *
vast_nanstd (VastArray *x, GError **error)
{
  return vast_dispatch (&(VastCall){ .routine = vast_nanstd_routine }, NULL, VAST_ARRAYS (x),
                        error);
}

/**
 * vast_nanstd_over:
 * @x: an array
 * @axes: (array length=n_axes) (nullable): distinct axes, which may count from the end
 * @n_axes: the number of axes, which may be 0
 * @correction: what to subtract from the count; 1 gives the estimate from a sample
 * @keepdims: whether those axes stay, with an extent of 1
 * @error: return location for an error
 *
 * Like [func@Vast.nanstd], over some axes.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_nanstd_over (VastArray *x, const gint64 *axes, gsize n_axes, gdouble correction,
                  gboolean keepdims, GError **error)
{
  return reduce_over (vast_nanstd_routine, x, axes, n_axes, correction, keepdims, error);
}
