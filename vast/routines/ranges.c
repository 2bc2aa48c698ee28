/* Arrays whose elements follow from their positions. They take no memory once they are fused. */

#include "vast/ir/complex-private.h"
#include "vast/ir/formula-private.h"
#include "vast/routines/routines-private.h"

#include <math.h>

static const VastValue *
count_to (VastTrace *trace, gint64 length)
{
  VastLayout layout = { .rank = 0 };

  if (vast_shape_check (&length, 1, FALSE, vast_trace_get_error (trace)))
    vast_layout_init (&layout, &length, 1);
  return vast_trace_counter (trace, VAST_DTYPE_INT64, &layout);
}

/* Gives first + position × step. Floats are computed as widely as the device can. */
static const VastValue *
progress (VastTrace *trace, const VastValue *positions, VastScalar first, VastScalar step)
{
  if (vast_dtype_is_inexact (first.dtype))
    positions = vast_trace_cast (trace, positions, vast_trace_get_widest_float (trace));
  return VAST_BINARY (trace, ADD,
                      VAST_BINARY (trace, MULTIPLY, positions, vast_trace_scalar (trace, step)),
                      vast_trace_scalar (trace, first));
}

static __int128
widen (VastScalar scalar)
{
  return scalar.dtype == VAST_DTYPE_INT64 ? (__int128) scalar.integer : (__int128) scalar.natural;
}

/* Exact for integers, and NaN or infinite where the bounds are. */
static gdouble
measure_range (const VastScalar *bounds, gboolean has_floats)
{
  if (has_floats)
    return ceil ((vast_scalar_to_double (bounds[1]) - vast_scalar_to_double (bounds[0]))
                 / vast_scalar_to_double (bounds[2]));

  __int128 distance = widen (bounds[1]) - widen (bounds[0]);
  __int128 step = widen (bounds[2]);

  g_assert (step != 0);

  __int128 length = (distance + step + (step > 0 ? -1 : 1)) / step;

  return (gdouble) length;
}

/* Refuses a range that leaves an integer dtype. */
static void
check_ends (VastTrace *trace, const VastScalar *bounds, gdouble length, gboolean has_floats,
            VastDType dtype)
{
  VastScalar last = VAST_REAL (vast_scalar_to_double (bounds[0])
                               + (length - 1) * vast_scalar_to_double (bounds[2]));

  if (!has_floats)
    {
      __int128 exact = widen (bounds[0]) + (__int128) (length - 1) * widen (bounds[2]);

      last = exact < 0 ? VAST_INTEGER ((gint64) exact) : VAST_NATURAL ((guint64) exact);
    }
  vast_scalar_check_fits (bounds[0], dtype, vast_trace_get_error (trace));
  vast_scalar_check_fits (last, dtype, vast_trace_get_error (trace));
}

static gboolean
read_bounds (VastTrace *trace, const VastValue *const *arrays, VastScalar *bounds,
             gboolean *has_floats)
{
  for (gint i = 0; i < 3; i++)
    {
      if (!arrays[i]->is_weak || vast_dtype_is_complex (arrays[i]->dtype))
        return vast_fail (vast_trace_get_error (trace), VAST_ERROR_TYPE,
                          "start, stop and step must be plain real numbers");
      bounds[i] = vast_value_get_scalar (arrays[i]);
      *has_floats |= vast_dtype_is_float (bounds[i].dtype);
    }
  if (vast_scalar_to_double (bounds[2]) == 0)
    return vast_fail (vast_trace_get_error (trace), VAST_ERROR_VALUE, "the step cannot be 0");
  return TRUE;
}

static const VastValue *
lower_arange (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  gboolean has_floats = FALSE;
  VastScalar bounds[3];

  if (!read_bounds (trace, arrays, bounds, &has_floats))
    return NULL;

  VastDType dtype =
      vast_option_get_dtype (&call->options[0], has_floats ? VAST_DTYPE_FLOAT64 : VAST_DTYPE_INT64);
  VastDType wide = vast_dtype_is_inexact (dtype)
                           && (has_floats || bounds[0].dtype == VAST_DTYPE_UINT64
                               || bounds[1].dtype == VAST_DTYPE_UINT64)
                       ? VAST_DTYPE_FLOAT64
                       : VAST_DTYPE_INT64;
  gdouble length = measure_range (bounds, has_floats);
  VastScalar first = vast_scalar_cast (bounds[0], wide);
  VastScalar step = vast_scalar_cast (bounds[2], wide);

  if (!(length < 0x1p53))
    {
      vast_trace_fail (trace, VAST_ERROR_VALUE, "the range is too long, or a bound is NaN");
      return NULL;
    }
  if (length > 0)
    check_ends (trace, bounds, length, has_floats, dtype);
  /* As in NumPy, the step is the distance between the first two elements after rounding. */
  if (has_floats && length > 1)
    {
      VastScalar second = vast_scalar_cast (
          VAST_REAL (vast_scalar_to_double (bounds[0]) + vast_scalar_to_double (bounds[2])), wide);

      step = vast_scalar_cast (
          VAST_REAL (vast_scalar_to_double (second) - vast_scalar_to_double (first)), wide);
    }
  else if (has_floats)
    step = vast_scalar_cast (VAST_INTEGER (0), wide);
  return vast_trace_cast (
      trace, progress (trace, count_to (trace, (gint64) MAX (length, 0)), first, step), dtype);
}

VAST_ROUTINE (arange, lower_arange, 3, .array_names = "start, stop, step",
              .options = { { "dtype", VAST_OPTION_DTYPE } });

/**
 * vast_arange:
 * @device: (nullable): the device, or %NULL for the default
 * @dtype: the dtype, or %VAST_DTYPE_INVALID for int64 from integers and else float64
 * @start: a weak scalar, the first element
 * @stop: a weak scalar, which the elements stay short of
 * @step: a weak scalar, the distance between elements
 * @error: return location for an error
 *
 * Creates numbers that are a step apart.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_arange (VastDevice *device, VastDType dtype, VastArray *start, VastArray *stop,
             VastArray *step, GError **error)
{
  VastCall call = { vast_arange_routine, { VAST_DTYPE_OPTION (dtype) } };

  return vast_dispatch (&call, device, VAST_ARRAYS (start, stop, step), error);
}

/* A distance that overflows is taken in halves. */
static const VastValue *
divide_interval (VastTrace *trace, gdouble start, gdouble stop, gint64 length,
                 gboolean has_endpoint)
{
  gdouble scale = isinf (stop - start) ? 2 : 1;
  const VastValue *positions = count_to (trace, length);
  const VastValue *result = progress (
      trace, positions, VAST_REAL (start / scale),
      VAST_REAL ((stop / scale - start / scale) / (gdouble) MAX (length - has_endpoint, 1)));

  result = scale != 1 ? TIMES (result, NUMBER (scale)) : result;
  return has_endpoint ? WHERE (IS (positions, WHOLE (length - 1)), NUMBER (stop), result) : result;
}

static const VastValue *
lower_linspace (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  gboolean is_complex = vast_dtype_is_complex (vast_value_promote (arrays[0], arrays[1]));
  VastDType dtype = vast_option_get_dtype (&call->options[0],
                                           is_complex ? VAST_DTYPE_COMPLEX128 : VAST_DTYPE_FLOAT64);
  gint64 length = MAX (call->options[1].integer, -G_MAXINT64);
  gboolean has_endpoint = call->options[2].integer && length > 1;

  if (!arrays[0]->is_weak || !arrays[1]->is_weak)
    {
      vast_trace_fail (trace, VAST_ERROR_TYPE, "start and stop must be plain numbers, not arrays");
      return NULL;
    }

  VastScalar start = vast_value_get_scalar (arrays[0]), stop = vast_value_get_scalar (arrays[1]);
  const VastValue *result = divide_interval (trace, vast_scalar_to_double (start),
                                             vast_scalar_to_double (stop), length, has_endpoint);

  if (is_complex)
    result = vast_trace_pair (
        trace, result,
        divide_interval (trace, start.imaginary, stop.imaginary, length, has_endpoint));
  return CAST (vast_dtype_is_integer (dtype) ? OF (FLOOR, result) : result, dtype);
}

VAST_ROUTINE (linspace, lower_linspace, 2, .array_names = "start, stop",
              .options = { { "dtype", VAST_OPTION_DTYPE },
                           { "num", VAST_OPTION_INTEGER, TRUE },
                           { "endpoint", VAST_OPTION_BOOLEAN, TRUE } });

/**
 * vast_linspace_between:
 * @device: (nullable): the device, or %NULL for the default
 * @dtype: the dtype, or %VAST_DTYPE_INVALID for float64 or complex128
 * @first: a weak scalar, the first element
 * @last: a weak scalar, the end of the interval
 * @num: the number of elements
 * @endpoint: whether @last is the last element
 * @error: return location for an error
 *
 * Like [func@Vast.linspace], with ends that may be complex.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_linspace_between (VastDevice *device, VastDType dtype, VastArray *first, VastArray *last,
                       gint64 num, gboolean endpoint, GError **error)
{
  VastCall call = { vast_linspace_routine,
                    { VAST_DTYPE_OPTION (dtype), VAST_INTEGER_OPTION (num),
                      VAST_INTEGER_OPTION (endpoint != 0) } };

  return vast_dispatch (&call, device, VAST_ARRAYS (first, last), error);
}

static const VastValue *
lower_eye (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  VastLayout diagonals = {
    2, 0, { call->options[1].integer, call->options[2].integer }, { -1, 1 }
  };

  if (!vast_shape_check (diagonals.shape, 2, FALSE, vast_trace_get_error (trace)))
    return NULL;

  const VastValue *is_set =
      VAST_BINARY (trace, EQUAL, vast_trace_counter (trace, VAST_DTYPE_INT64, &diagonals),
                   vast_trace_scalar (trace, VAST_INTEGER (call->options[3].integer)));

  return vast_trace_cast (trace, is_set,
                          vast_option_get_dtype (&call->options[0], VAST_DTYPE_FLOAT64));
}

VAST_ROUTINE (eye, lower_eye, 0, .array_names = "",
              .options = { { "dtype", VAST_OPTION_DTYPE },
                           { "n_rows", VAST_OPTION_INTEGER, TRUE },
                           { "n_cols", VAST_OPTION_INTEGER, TRUE },
                           { "k", VAST_OPTION_INTEGER } });

/**
 * vast_eye:
 * @device: (nullable): the device, or %NULL for the default
 * @dtype: the dtype, or %VAST_DTYPE_INVALID for float64
 * @n_rows: the number of rows
 * @n_cols: the number of columns
 * @k: the diagonal: 0 is the main one, and higher ones lie above it
 * @error: return location for an error
 *
 * Creates a matrix with ones on a diagonal and zeros elsewhere.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_eye (VastDevice *device, VastDType dtype, gint64 n_rows, gint64 n_cols, gint64 k,
          GError **error)
{
  VastCall call = { vast_eye_routine,
                    { VAST_DTYPE_OPTION (dtype), VAST_INTEGER_OPTION (n_rows),
                      VAST_INTEGER_OPTION (n_cols), VAST_INTEGER_OPTION (k) } };

  return vast_dispatch (&call, device, VAST_ARRAYS (NULL), error);
}

/**
 * vast_linspace:
 * @device: (nullable): the device, or %NULL for the default
 * @dtype: the dtype, or %VAST_DTYPE_INVALID for float64
 * @start: the first element
 * @stop: the end of the interval
 * @num: the number of elements
 * @endpoint: whether @stop is the last element
 * @error: return location for an error
 *
 * Creates numbers that divide an interval evenly.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_linspace (VastDevice *device, VastDType dtype, gdouble start, gdouble stop, gint64 num,
               gboolean endpoint, GError **error)
{
  g_autoptr (VastArray) first = vast_array_new_double (start);
  g_autoptr (VastArray) last = vast_array_new_double (stop);

  return vast_linspace_between (device, dtype, first, last, num, endpoint, error);
}
