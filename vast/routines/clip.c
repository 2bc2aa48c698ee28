#include "vast/routines/masks-private.h"

static const VastValue *
lower_clip (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  const VastValue *result = arrays[0];

  /* All three promote together, so a weak bound counts after the other bound. */
  for (guint i = 1; i < 3; i++)
    if (arrays[i] != NULL && !arrays[i]->is_weak)
      result = vast_trace_cast (trace, result, vast_value_promote (result, arrays[i]));

  /* A bound beyond the range of the dtype binds nothing. */
  if (arrays[1] != NULL && vast_value_compare_with_range (arrays[1], result->dtype) >= 0)
    result = VAST_BINARY (trace, MAXIMUM, result, arrays[1]);
  if (arrays[2] != NULL && vast_value_compare_with_range (arrays[2], result->dtype) <= 0)
    result = VAST_BINARY (trace, MINIMUM, result, arrays[2]);
  return vast_trace_copy (trace, result, result->dtype);
}

VAST_ROUTINE (clip, lower_clip, 3, .n_optional = 2, .form = VAST_FORM_ELEMENTWISE,
              .array_names = "x, min, max");

/**
 * vast_clip:
 * @x: an array
 * @min: (nullable): the lower bound, or %NULL for none
 * @max: (nullable): the upper bound, or %NULL for none
 * @error: return location for an error
 *
 * Moves each element that lies beyond a bound to that bound. NaN stays NaN.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_clip (VastArray *x, VastArray *min, VastArray *max, GError **error)
{
  return vast_dispatch_elementwise (&(VastCall){ .routine = vast_clip_routine },
                                    VAST_ARRAYS (x, min, max), error);
}
