/* Functions that are known by samples: their values in between, and their slopes. */

#include "vast/ir/formula-private.h"
#include "vast/routines/routines-private.h"

static const VastValue *
take (VastTrace *trace, const VastValue *vector, const VastValue *positions)
{
  return vast_trace_pick (trace, vector, positions->layout, &(VastPick){ positions });
}

/* Where one end gives NaN, because it is infinite, the other end may still give a number. */
static const VastValue *
interpolate (VastTrace *trace, const VastValue *x, const VastValue *xp, const VastValue *fp)
{
  const VastValue *after = vast_lower_search (trace, xp, x, TRUE);
  const VastValue *below = OF2 (MAXIMUM, MINUS (after, WHOLE (1)), WHOLE (0));
  const VastValue *above = OF2 (MINIMUM, after, WHOLE (xp->layout->shape[0] - 1));
  const VastValue *x0 = take (trace, xp, below), *x1 = take (trace, xp, above);
  const VastValue *f0 = take (trace, fp, below), *f1 = take (trace, fp, above);
  const VastValue *is_outside = OF2 (LOGICAL_AND, IS (below, above), IS (x0, x0));
  const VastValue *slope = OVER (MINUS (f1, f0), MINUS (x1, x0));
  const VastValue *result = PLUS (TIMES (slope, MINUS (x, x0)), f0);

  result = WHERE (OF (ISNAN, result), PLUS (TIMES (slope, MINUS (x, x1)), f1), result);
  result = WHERE (OF2 (LOGICAL_AND, OF (ISNAN, result), IS (f0, f1)), f0, result);
  result = WHERE (is_outside, f0, result);

  /* A sample itself is exact, whatever its neighbour is. */
  return WHERE (OF2 (LOGICAL_AND, IS (x, x0), OF2 (NOT_EQUAL, result, f0)), f0, result);
}

static const VastValue *
take_one (VastTrace *trace, const VastValue *vector, gint64 position)
{
  return vast_trace_drop_axes (trace, vast_trace_slice (trace, vector, 0, position, 1), 1);
}

static const VastValue *
lower_interp (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  const VastLayout *places = arrays[1]->layout, *values = arrays[2]->layout;
  VastDType dtype = vast_trace_get_widest_float (trace);

  for (guint i = 0; i < call->routine->n_arrays; i++)
    if ((i < 3 || arrays[i] != NULL) && vast_dtype_is_complex (arrays[i]->dtype))
      return vast_fail_null (&trace->error, VAST_ERROR_TYPE, "it takes real numbers");
  if (places->rank != 1 || values->rank != 1 || places->shape[0] == 0
      || !vast_extents_agree (places->shape[0], values->shape[0]))
    return vast_fail_null (&trace->error, VAST_ERROR_VALUE,
                           "xp and fp are vectors of one length above 0, not of %s and %s",
                           VAST_SHAPE_TEXT (places), VAST_SHAPE_TEXT (values));
  if (vast_trace_only_infers (trace, arrays[0]->layout))
    return vast_trace_allocate (trace, dtype, arrays[0]->layout);

  const VastValue *x = CAST (arrays[0], dtype), *xp = CAST (arrays[1], dtype);
  const VastValue *result = interpolate (trace, x, xp, CAST (arrays[2], dtype));

  if (arrays[3] != NULL)
    result = WHERE (BELOW (x, take_one (trace, xp, 0)), arrays[3], result);
  if (arrays[4] != NULL)
    result = WHERE (BELOW (take_one (trace, xp, places->shape[0] - 1), x), arrays[4], result);
  if (places->shape[0] > 1)
    result = WHERE (OF (ISNAN, x), x, result);
  return vast_trace_fill (trace, result, dtype, x->layout);
}

VAST_ROUTINE (interp, lower_interp, 5, .n_optional = 2, .array_names = "x, xp, fp, left, right");

/**
 * vast_interp:
 * @x: where to find values
 * @xp: the places of the samples, a vector in rising order
 * @fp: their values
 * @left: (nullable): the value before the first sample, or %NULL for that of the first
 * @right: (nullable): the value after the last sample, or %NULL for that of the last
 * @error: return location for an error
 *
 * Interpolates linearly between samples, in float64 if the device has that.
 *
 * Returns: (transfer full): a new array with the shape of @x
 */
VastArray *
vast_interp (VastArray *x, VastArray *xp, VastArray *fp, VastArray *left, VastArray *right,
             GError **error)
{
  return vast_dispatch (&(VastCall){ .routine = vast_interp_routine }, NULL,
                        VAST_ARRAYS (x, xp, fp, left, right), error);
}

/* The slopes at the first sample, at the inner ones, and at the last. */
enum
{
  FIRST,
  INNER,
  LAST,
  N_PARTS,
};

typedef struct
{
  VastTrace *trace;
  gint axis;
  gboolean is_second_order; /* at the ends */
} Line;

/* Leaves out @n_first and @n_last positions. */
static const VastValue *
trim (const Line *self, const VastValue *f, gint64 n_first, gint64 n_last)
{
  return vast_trace_slice (self->trace, f, self->axis, n_first,
                           f->layout->shape[self->axis] - n_first - n_last);
}

/* A negative position counts from the end. */
static const VastValue *
at (const Line *self, const VastValue *f, gint64 position)
{
  return vast_trace_slice (self->trace, f, self->axis,
                           position + (position < 0 ? f->layout->shape[self->axis] : 0), 1);
}

static const VastValue *
differ (const Line *self, const VastValue *f)
{
  return VAST_BINARY (self->trace, SUBTRACT, trim (self, f, 1, 0), trim (self, f, 0, 1));
}

/* The change over one step from an end inwards, at the rate that it has at that end. */
static const VastValue *
differ_at_end (const Line *self, const VastValue *f, gint64 end, gint64 inwards)
{
  VastTrace *trace = self->trace;
  const VastValue *own = at (self, f, end), *next = at (self, f, end + inwards);

  if (!self->is_second_order)
    return MINUS (next, own);
  return MINUS (MINUS (TIMES (WHOLE (2), next), TIMES (NUMBER (1.5), own)),
                TIMES (NUMBER (0.5), at (self, f, end + 2 * inwards)));
}

static void
differentiate_evenly (const Line *self, const VastValue *f, const VastValue *step,
                      const VastValue **parts)
{
  VastTrace *trace = self->trace;

  parts[FIRST] = OVER (differ_at_end (self, f, 0, 1), step);
  parts[INNER] = OVER (MINUS (trim (self, f, 2, 0), trim (self, f, 0, 2)), PLUS (step, step));
  parts[LAST] = OVER (MINUS (WHOLE (0), differ_at_end (self, f, -1, -1)), step);
}

/* Takes the slope of the parabola through each three neighbours. */
static void
differentiate_at (const Line *self, const VastValue *f, const VastValue *places,
                  const VastValue **parts)
{
  VastTrace *trace = self->trace;
  const VastValue *widths = differ (self, places), *slopes = OVER (differ (self, f), widths);
  const VastValue *bends =
      OVER (differ (self, slopes), PLUS (trim (self, widths, 0, 1), trim (self, widths, 1, 0)));

  parts[FIRST] = at (self, slopes, 0);
  parts[INNER] = PLUS (trim (self, slopes, 0, 1), TIMES (bends, trim (self, widths, 0, 1)));
  parts[LAST] = at (self, slopes, -1);
  if (!self->is_second_order)
    return;
  parts[FIRST] = MINUS (parts[FIRST], TIMES (at (self, bends, 0), at (self, widths, 0)));
  parts[LAST] = PLUS (parts[LAST], TIMES (at (self, bends, -1), at (self, widths, -1)));
}

static gboolean
check_samples (VastTrace *trace, gint64 length, const VastLayout *spacing, gint64 edge_order)
{
  if (edge_order != 1 && edge_order != 2)
    vast_trace_fail (trace, VAST_ERROR_VALUE, "the order at the edges is 1 or 2");
  else if (length != VAST_UNKNOWN && length <= edge_order)
    vast_trace_fail (trace, VAST_ERROR_VALUE, "it needs %d samples or more along its axis",
                     (gint) edge_order + 1);
  if (spacing->rank > 1 || (spacing->rank == 1 && !vast_extents_agree (spacing->shape[0], length)))
    vast_trace_fail (trace, VAST_ERROR_VALUE,
                     "the spacing is one number or the place of each sample, not of the shape %s",
                     VAST_SHAPE_TEXT (spacing));
  return trace->error == NULL;
}

static const VastValue *
lower_gradient (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  const VastValue *spacing = arrays[1] != NULL ? arrays[1] : NUMBER (1), *parts[N_PARTS];
  const VastLayout *layout = arrays[0]->layout;
  VastDType dtype = vast_value_get_inexact_dtype (arrays[0]);
  Line line = { trace, .is_second_order = call->options[1].integer == 2 };

  if (!vast_option_get_axis (&call->options[0], trace, layout->rank, &line.axis)
      || !check_samples (trace, layout->shape[line.axis], spacing->layout,
                         call->options[1].integer))
    return NULL;
  if (vast_trace_only_infers (trace, layout))
    return vast_trace_allocate (trace, dtype, layout);

  const VastValue *f = CAST (arrays[0], dtype);

  if (spacing->layout->rank == 0)
    differentiate_evenly (&line, f,
                          CAST (spacing, vast_dtype_is_complex (spacing->dtype)
                                             ? dtype
                                             : vast_dtype_get_real (dtype)),
                          parts);
  else
    {
      gint64 shape[VAST_MAX_RANK];

      for (gint axis = 0; axis < layout->rank; axis++)
        shape[axis] = axis == line.axis ? layout->shape[axis] : 1;
      spacing = CAST (spacing, vast_value_get_inexact_dtype (spacing));
      differentiate_at (&line, f, vast_trace_reshape (trace, spacing, shape, layout->rank), parts);
    }
  for (gint i = 0; i < N_PARTS; i++)
    parts[i] = CAST (parts[i], dtype);
  return vast_lower_concat (trace, parts, N_PARTS, line.axis);
}

VAST_ROUTINE (gradient, lower_gradient, 2, .n_optional = 1, .array_names = "f, spacing",
              .options = { { "axis", VAST_OPTION_INTEGER, TRUE },
                           { "edge_order", VAST_OPTION_INTEGER, TRUE } });

/**
 * vast_gradient:
 * @f: samples of a function
 * @spacing: (nullable): the distance between the samples, a vector of their places, or %NULL for 1
 * @axis: an axis, which may count from the end
 * @edge_order: 1 to take two samples for the slope at an end, or 2 to take three
 * @error: return location for an error
 *
 * Estimates the slope along an axis by central differences, as `numpy.gradient` does. Integers give
 * float64.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_gradient (VastArray *f, VastArray *spacing, gint64 axis, gint64 edge_order, GError **error)
{
  VastCall call = { vast_gradient_routine,
                    { VAST_INTEGER_OPTION (axis), VAST_INTEGER_OPTION (edge_order) } };

  return vast_dispatch (&call, NULL, VAST_ARRAYS (f, spacing), error);
}
