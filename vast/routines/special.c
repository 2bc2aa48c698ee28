/* The special functions, with SciPy's names. Each is a primitive of cl/special.cl or a formula, so all fuse. */

#include "vast/ir/formula-private.h"
#include "vast/routines/masks-private.h"

#include <math.h>

/* Integers are computed in float64, as SciPy does. */
static const VastValue *
to_float (VastTrace *trace, const VastValue *x, VastDType dtype)
{
  if (vast_dtype_is_complex (dtype))
    vast_trace_fail (trace, VAST_ERROR_TYPE, "it is not defined for %s",
                     vast_dtype_get_name (dtype));
  return CAST (x, vast_dtype_is_float (dtype) ? dtype : VAST_DTYPE_FLOAT64);
}

/* Elementwise functions */

static const VastValue *
lower_primitive (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  return vast_trace_apply (trace, call->routine->variant,
                           to_float (trace, arrays[0], arrays[0]->dtype), NULL, NULL);
}

/* The exponential never overflows, so a result that is subnormal keeps its digits. */
static const VastValue *
lower_expit (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  const VastValue *x = to_float (trace, arrays[0], arrays[0]->dtype),
                  *is_negative = BELOW (x, WHOLE (0));
  const VastValue *power = OF (EXP, WHERE (is_negative, x, OF (NEGATIVE, x)));

  return OVER (WHERE (is_negative, power, WHOLE (1)), PLUS (power, WHOLE (1)));
}

/* From a quarter on, 2 x - 1 is exact, and keeps the digits near the zero at a half. */
static const VastValue *
lower_logit (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  const VastValue *x = to_float (trace, arrays[0], arrays[0]->dtype), *rest = MINUS (WHOLE (1), x);

  return WHERE (BELOW (x, NUMBER (0.25)), OF (LOG, OVER (x, rest)),
                OF (LOG1P, OVER (MINUS (PLUS (x, x), WHOLE (1)), rest)));
}

static const VastValue *
lower_xlogy (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  VastDType dtype = vast_value_promote (arrays[0], arrays[1]);
  const VastValue *x = to_float (trace, arrays[0], dtype), *y = to_float (trace, arrays[1], dtype);

  return WHERE (OF2 (LOGICAL_AND, IS (x, WHOLE (0)), IS (y, y)), WHOLE (0), TIMES (x, OF (LOG, y)));
}

static VastArray *
apply (const VastRoutine *routine, VastArray *x, VastArray *y, GError **error)
{
  return vast_dispatch_elementwise (&(VastCall){ .routine = routine }, VAST_ARRAYS (x, y), error);
}

VAST_ROUTINE (erf, lower_primitive, 1, .variant = VAST_PRIMITIVE_ERF, .array_names = "x");

/**
 * vast_erf:
 * @x: an array of real numbers
 * @error: return location for an error
 *
 * Computes the error function of each element.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_erf (VastArray *x, GError **error)
{
  return apply (vast_erf_routine, x, NULL, error);
}

VAST_ROUTINE (erfc, lower_primitive, 1, .variant = VAST_PRIMITIVE_ERFC, .array_names = "x");

/**
 * vast_erfc:
 * @x: an array of real numbers
 * @error: return location for an error
 *
 * Computes 1 − erf (@x), accurately also where that is small.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_erfc (VastArray *x, GError **error)
{
  return apply (vast_erfc_routine, x, NULL, error);
}

VAST_ROUTINE (erfinv, lower_primitive, 1, .variant = VAST_PRIMITIVE_ERFINV, .array_names = "x");

/**
 * vast_erfinv:
 * @x: an array of real numbers
 * @error: return location for an error
 *
 * Inverts the error function, from −1 to 1. Beyond those it gives NaN.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_erfinv (VastArray *x, GError **error)
{
  return apply (vast_erfinv_routine, x, NULL, error);
}

VAST_ROUTINE (ndtr, lower_primitive, 1, .variant = VAST_PRIMITIVE_NDTR, .array_names = "x");

/**
 * vast_ndtr:
 * @x: an array of real numbers
 * @error: return location for an error
 *
 * Computes the standard normal distribution function: the probability of a value below @x.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_ndtr (VastArray *x, GError **error)
{
  return apply (vast_ndtr_routine, x, NULL, error);
}

VAST_ROUTINE (gamma, lower_primitive, 1, .variant = VAST_PRIMITIVE_GAMMA, .array_names = "x");

/**
 * vast_gamma:
 * @x: an array of real numbers
 * @error: return location for an error
 *
 * Computes the gamma function, which is NaN at the negative whole numbers.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_gamma (VastArray *x, GError **error)
{
  return apply (vast_gamma_routine, x, NULL, error);
}

VAST_ROUTINE (gammaln, lower_primitive, 1, .variant = VAST_PRIMITIVE_GAMMALN, .array_names = "x");

/**
 * vast_gammaln:
 * @x: an array of real numbers
 * @error: return location for an error
 *
 * Computes the logarithm of the magnitude of the gamma function.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_gammaln (VastArray *x, GError **error)
{
  return apply (vast_gammaln_routine, x, NULL, error);
}

VAST_ROUTINE (expit, lower_expit, 1, .array_names = "x");

/**
 * vast_expit:
 * @x: an array of real numbers
 * @error: return location for an error
 *
 * Computes the logistic function, 1 / (1 + exp (−@x)).
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_expit (VastArray *x, GError **error)
{
  return apply (vast_expit_routine, x, NULL, error);
}

VAST_ROUTINE (logit, lower_logit, 1, .array_names = "x");

/**
 * vast_logit:
 * @x: an array of real numbers
 * @error: return location for an error
 *
 * Computes log (@x / (1 − @x)), the inverse of [func@Vast.expit].
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_logit (VastArray *x, GError **error)
{
  return apply (vast_logit_routine, x, NULL, error);
}

VAST_ROUTINE (xlogy, lower_xlogy, 2, .array_names = "x, y");

/**
 * vast_xlogy:
 * @x: an array of real numbers, or a weak scalar
 * @y: another
 * @error: return location for an error
 *
 * Computes @x log (@y), which is 0 where @x is 0, unless @y is NaN.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_xlogy (VastArray *x, VastArray *y, GError **error)
{
  return apply (vast_xlogy_routine, x, y, error);
}

/* Functions along axes. Each subtracts the greatest element first, so that no exponential overflows. */

static gboolean
resolve_axes (VastTrace *trace, const VastOption *option, const VastValue *x, guint64 *axes)
{
  *axes = G_MAXUINT64;
  return trace->error == NULL
         && (!option->is_given
             || vast_axes_resolve (option->items, option->n_items, x->layout->rank, axes,
                                   &trace->error));
}

static const VastValue *
lower_softmax (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  const VastValue *x = to_float (trace, arrays[0], arrays[0]->dtype);
  guint64 axes;

  if (!resolve_axes (trace, &call->options[0], x, &axes))
    return NULL;

  const VastValue *powers =
      OF (EXP, MINUS (x, vast_trace_reduce (trace, VAST_REDUCER_MAXIMUM, x, axes)));

  return OVER (powers, vast_trace_reduce (trace, VAST_REDUCER_ADD, powers, axes));
}

VAST_ROUTINE (softmax, lower_softmax, 1, .array_names = "x",
              .options = { { "axes", VAST_OPTION_INTEGERS } });

/**
 * vast_softmax:
 * @x: an array of real numbers
 * @axes: (array length=n_axes) (nullable): distinct axes, which may count from the end
 * @n_axes: their number
 * @error: return location for an error
 *
 * Computes exp (@x), divided by its sum over the axes.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_softmax (VastArray *x, const gint64 *axes, gsize n_axes, GError **error)
{
  return vast_dispatch (&(VastCall){ vast_softmax_routine, { VAST_LIST_OPTION (axes, n_axes) } },
                        NULL, VAST_ARRAYS (x), error);
}

/* The sum of the weighted exponentials is e^shift (leading + rest). The greatest elements make up the leading part,
 * so that the others count although they are too small to change it. */
typedef struct
{
  const VastValue *shift;
  const VastValue *leading;
  const VastValue *rest;
} Total;

static Total
add_exponentials (VastTrace *trace, const VastValue *x, const VastValue *weights, guint64 axes)
{
  const VastValue *greatest = vast_trace_reduce (trace, VAST_REDUCER_MAXIMUM, x, axes);
  const VastValue *shift = WHERE (OF (ISFINITE, greatest), greatest, WHOLE (0));
  const VastValue *powers = OF (EXP, MINUS (x, shift)), *leads = IS (x, shift);

  if (weights != NULL)
    powers = TIMES (weights, powers);
  return (Total){
    shift, vast_trace_reduce (trace, VAST_REDUCER_ADD, WHERE (leads, powers, WHOLE (0)), axes),
    vast_trace_reduce (trace, VAST_REDUCER_ADD, WHERE (leads, WHOLE (0), powers), axes)
  };
}

/* The logarithm of the magnitude of the sum. */
static const VastValue *
take_logarithm (VastTrace *trace, Total total)
{
  const VastValue *leads = BELOW (OF (ABS, total.rest), OF (ABS, total.leading));
  const VastValue *large = WHERE (leads, total.leading, PLUS (total.leading, total.rest));
  const VastValue *ratio =
      OVER (WHERE (leads, total.rest, WHOLE (0)), WHERE (leads, large, WHOLE (1)));

  return PLUS (PLUS (OF (LOG1P, ratio), OF (LOG, OF (ABS, large))), total.shift);
}

static void
lower_signed_logsumexp (VastTrace *trace, const VastCall *call, const VastValue *const *arrays,
                        const VastValue **results)
{
  VastDType dtype = vast_value_promote (arrays[0], arrays[1]);
  const VastValue *x = to_float (trace, arrays[0], dtype);
  const VastValue *weights = arrays[1] != NULL ? to_float (trace, arrays[1], dtype) : NULL;
  guint64 axes;

  /* A term whose weight is 0 stays out, whatever it is. */
  if (weights != NULL)
    x = WHERE (IS (weights, WHOLE (0)), NUMBER (-INFINITY), x);
  if (!resolve_axes (trace, &call->options[0], x, &axes))
    return;

  Total total = add_exponentials (trace, x, weights, axes);
  guint64 dropped = call->options[1].integer ? 0 : axes;

  results[0] = vast_trace_drop_axes (trace, take_logarithm (trace, total), dropped);
  results[1] = vast_trace_drop_axes (trace, OF (SIGN, PLUS (total.leading, total.rest)), dropped);
}

static const VastValue *
lower_logsumexp (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  const VastValue *results[2] = { NULL };

  lower_signed_logsumexp (trace, call, arrays, results);
  if (trace->error != NULL || arrays[1] == NULL)
    return results[0];
  return WHERE (BELOW (results[1], WHOLE (0)), NUMBER (NAN), results[0]);
}

VAST_ROUTINE (logsumexp, lower_logsumexp, 2, .n_optional = 1, .array_names = "x, weights",
              .options = { { "axes", VAST_OPTION_INTEGERS }, { "keepdims", VAST_OPTION_BOOLEAN } });

/**
 * vast_logsumexp:
 * @x: an array of real numbers
 * @weights: (nullable): factors of the exponentials, which broadcast with @x
 * @axes: (array length=n_axes) (nullable): distinct axes, which may count from the end
 * @n_axes: their number
 * @keepdims: whether those axes stay, with an extent of 1
 * @error: return location for an error
 *
 * Computes the logarithm of the sum of exp (@x) over the axes, without overflow. A negative sum gives
 * NaN.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_logsumexp (VastArray *x, VastArray *weights, const gint64 *axes, gsize n_axes,
                gboolean keepdims, GError **error)
{
  VastCall call = { vast_logsumexp_routine,
                    { VAST_LIST_OPTION (axes, n_axes), VAST_FLAG_OPTION (keepdims) } };

  return vast_dispatch (&call, NULL, VAST_ARRAYS (x, weights), error);
}

VAST_ROUTINE (logsumexp_with_sign, .n_arrays = 2, .n_optional = 1, .array_names = "x, weights",
              .options = { { "axes", VAST_OPTION_INTEGERS }, { "keepdims", VAST_OPTION_BOOLEAN } },
              .n_results = 2, .lower_several = lower_signed_logsumexp);

/**
 * vast_logsumexp_with_sign:
 * @x: an array of real numbers
 * @weights: (nullable): factors of the exponentials, which broadcast with @x
 * @axes: (array length=n_axes) (nullable): distinct axes, which may count from the end
 * @n_axes: their number
 * @keepdims: whether those axes stay, with an extent of 1
 * @sign: (out) (transfer full): gets the sign of the sum: −1, 0 or 1
 * @error: return location for an error
 *
 * Like [func@Vast.logsumexp], for the magnitude of a sum that may be negative.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_logsumexp_with_sign (VastArray *x, VastArray *weights, const gint64 *axes, gsize n_axes,
                          gboolean keepdims, VastArray **sign, GError **error)
{
  VastCall call = { vast_logsumexp_with_sign_routine,
                    { VAST_LIST_OPTION (axes, n_axes), VAST_FLAG_OPTION (keepdims) } };
  VastArray *results[2] = { NULL };

  g_return_val_if_fail (sign != NULL, NULL);

  vast_dispatch_several (&call, NULL, VAST_ARRAYS (x, weights), results, error);
  *sign = results[1];
  return results[0];
}
