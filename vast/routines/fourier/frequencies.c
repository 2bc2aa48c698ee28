/* The frequencies of a transform, and their order. */

#include "vast/ir/formula-private.h"
#include "vast/routines/routines-private.h"

enum
{
  LENGTH,
  SPACING,
  DTYPE,
};

/* The variant is set for a real transform. */
static const VastValue *
lower_frequencies (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  gint64 length = call->options[LENGTH].integer;
  VastDType dtype = vast_option_get_dtype (&call->options[DTYPE], VAST_DTYPE_FLOAT64);
  VastLayout shape = { 1, 0, { call->routine->variant ? length / 2 + 1 : length } };

  if (length < 1)
    return vast_fail_null (&trace->error, VAST_ERROR_VALUE,
                           "the length must be at least 1, and is %" G_GINT64_FORMAT, length);
  if (!vast_dtype_is_float (dtype))
    return vast_fail_null (&trace->error, VAST_ERROR_TYPE, "the dtype must be float32 or float64");
  if (!vast_trace_check_shape (trace, &shape))
    return NULL;

  const VastValue *cycles = vast_trace_counter (trace, VAST_DTYPE_INT64, &shape);

  if (!call->routine->variant)
    cycles =
        WHERE (BELOW (cycles, WHOLE (length - length / 2)), cycles, MINUS (cycles, WHOLE (length)));
  return CAST (TIMES (CAST (cycles, vast_trace_get_widest_float (trace)),
                      NUMBER (1 / ((gdouble) length * call->options[SPACING].real))),
               dtype);
}

#define FREQUENCY_ROUTINE(name, is_real)                                             \
  VAST_ROUTINE (name, lower_frequencies, 0, .variant = (is_real), .array_names = "", \
                .options = { { "length", VAST_OPTION_INTEGER, TRUE },                \
                             { "spacing", VAST_OPTION_REAL, TRUE },                  \
                             { "dtype", VAST_OPTION_DTYPE } })

static VastArray *
list_frequencies (const VastRoutine *routine, VastDevice *device, VastDType dtype, gint64 length,
                  gdouble spacing, GError **error)
{
  VastCall call = {
    routine, { VAST_INTEGER_OPTION (length), VAST_REAL_OPTION (spacing), VAST_DTYPE_OPTION (dtype) }
  };

  return vast_dispatch (&call, device, VAST_ARRAYS (NULL), error);
}

FREQUENCY_ROUTINE (fftfreq, FALSE);

/**
 * vast_fftfreq:
 * @device: (nullable): a device, or %NULL for the current one
 * @dtype: a float dtype, or %VAST_DTYPE_INVALID for float64
 * @length: the number of samples
 * @spacing: the distance between two samples
 * @error: return location for an error
 *
 * Gives the frequency of each element of [func@Vast.fft], in cycles for each unit of @spacing: 0, the
 * positive ones, and then the negative ones.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_fftfreq (VastDevice *device, VastDType dtype, gint64 length, gdouble spacing, GError **error)
{
  return list_frequencies (vast_fftfreq_routine, device, dtype, length, spacing, error);
}

FREQUENCY_ROUTINE (rfftfreq, TRUE);

/**
 * vast_rfftfreq:
 * @device: (nullable): a device, or %NULL for the current one
 * @dtype: a float dtype, or %VAST_DTYPE_INVALID for float64
 * @length: the number of samples
 * @spacing: the distance between two samples
 * @error: return location for an error
 *
 * Gives the frequency of each element of [func@Vast.rfft], in cycles for each unit of @spacing.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_rfftfreq (VastDevice *device, VastDType dtype, gint64 length, gdouble spacing, GError **error)
{
  return list_frequencies (vast_rfftfreq_routine, device, dtype, length, spacing, error);
}

/* A roll by half of each extent, in the direction of the variant. A graph learns the extents only when it runs. */
static const VastValue *
lower_shift (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  const VastOption *given = &call->options[0];
  const VastLayout *layout = arrays[0]->layout;
  gint64 shifts[VAST_MAX_RANK] = { 0 }, axes[VAST_MAX_RANK];

  if (layout->rank == 0 && given->n_items == 0)
    return vast_trace_copy (trace, arrays[0], arrays[0]->dtype);
  for (gsize i = 0; i < (given->is_given ? given->n_items : (gsize) layout->rank); i++)
    {
      gint axis = (gint) i;

      if (given->is_given
          && !vast_axis_resolve (given->items[i], layout->rank, &axis, &trace->error))
        return NULL;
      if (layout->shape[axis] > 0)
        shifts[axis] = (shifts[axis] + call->routine->variant * (layout->shape[axis] / 2))
                       % layout->shape[axis];
    }
  for (gint axis = 0; axis < layout->rank; axis++)
    axes[axis] = axis;

  VastCall roll = { vast_roll_routine,
                    { VAST_LIST_OPTION (shifts, layout->rank),
                      VAST_LIST_OPTION (axes, layout->rank) } };

  return roll.routine->lower (trace, &roll, arrays);
}

static VastArray *
shift (const VastRoutine *routine, VastArray *x, const gint64 *axes, gsize n_axes, GError **error)
{
  VastCall call = { .routine = routine };

  if (n_axes > 0)
    call.options[0] = VAST_LIST_OPTION (axes, n_axes);
  return vast_dispatch (&call, NULL, VAST_ARRAYS (x), error);
}

VAST_ROUTINE (fftshift, lower_shift, 1, .variant = 1, .array_names = "x",
              .options = { { "axes", VAST_OPTION_INTEGERS } });

/**
 * vast_fftshift:
 * @x: an array
 * @axes: (array length=n_axes) (nullable): the axes
 * @n_axes: their number, or 0 for all
 * @error: return location for an error
 *
 * Moves the frequency 0 to the middle of each axis, so that the frequencies rise.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_fftshift (VastArray *x, const gint64 *axes, gsize n_axes, GError **error)
{
  return shift (vast_fftshift_routine, x, axes, n_axes, error);
}

VAST_ROUTINE (ifftshift, lower_shift, 1, .variant = -1, .array_names = "x",
              .options = { { "axes", VAST_OPTION_INTEGERS } });

/**
 * vast_ifftshift:
 * @x: an array
 * @axes: (array length=n_axes) (nullable): the axes
 * @n_axes: their number, or 0 for all
 * @error: return location for an error
 *
 * Inverts [func@Vast.fftshift], from which it differs on axes of odd extent.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_ifftshift (VastArray *x, const gint64 *axes, gsize n_axes, GError **error)
{
  return shift (vast_ifftshift_routine, x, axes, n_axes, error);
}
