/* Drawing items from a population: the rows of an array, or the integers below a number. */

#include "vast/ir/formula-private.h"
#include "vast/routines/random-private.h"

enum
{
  SHAPE,
  REPLACE,
};

static gint64
count_items (VastTrace *trace, const VastValue *population)
{
  if (population->layout->rank > 0)
    return population->layout->shape[0];
  if (!population->is_weak || !vast_dtype_is_integer (population->dtype))
    {
      vast_trace_fail (trace, VAST_ERROR_TYPE,
                       "it takes a plain integer, or an array with an axis");
      return 0;
    }

  gint64 count = vast_scalar_cast (vast_value_get_scalar (population), VAST_DTYPE_INT64).integer;

  if (count < 0)
    vast_trace_fail (trace, VAST_ERROR_VALUE, "the number of items must lie from 0 to below 2^63");
  return MAX (count, 0);
}

/* The positions are known to be in range. */
static const VastValue *
take_items (VastTrace *trace, const VastValue *population, const VastValue *positions)
{
  const VastLayout *source = population->layout;
  VastLayout shape = *positions->layout, spread = shape;
  VastPick picks[VAST_MAX_RANK];

  if (shape.rank + source->rank - 1 > VAST_MAX_RANK)
    vast_trace_fail (trace, VAST_ERROR_VALUE, "an array cannot have more than %d axes",
                     VAST_MAX_RANK);
  if (source->rank == 0 || trace->error != NULL)
    return positions;
  for (gint axis = 1; axis < source->rank; axis++)
    {
      picks[axis] = (VastPick){ NULL, shape.rank };
      vast_layout_append (&shape, source->shape[axis], 0);
      vast_layout_append (&spread, 1, 0);
    }
  picks[0] = (VastPick){ vast_trace_view (trace, positions, &spread) };
  return vast_trace_check_shape (trace, &shape) ? vast_trace_pick (trace, population, &shape, picks)
                                                : NULL;
}

/* The positions of the least of @ranks, in their order. */
static const VastValue *
take_first (VastTrace *trace, const VastValue *ranks, const VastLayout *shape)
{
  const VastValue *places = NULL;

  vast_lower_sort (trace, ranks, FALSE, &places);
  return vast_trace_reshape (trace,
                             vast_trace_slice (trace, places, 0, 0, vast_layout_get_size (shape)),
                             shape->shape, shape->rank);
}

static const VastValue *
draw_with_weights (VastTrace *trace, const VastValue *key, const VastValue *p,
                   const VastLayout *shape, gboolean replaces)
{
  VastDType wide = vast_trace_get_widest_float (trace);
  gint64 length = p->layout->shape[0];
  const VastValue *weights = CAST (p, p->dtype == VAST_DTYPE_FLOAT32 ? p->dtype : wide);
  const VastValue *totals = vast_lower_scan (trace, VAST_PRIMITIVE_ADD, weights, 0);
  const VastValue *sum =
      vast_trace_drop_axes (trace, vast_trace_slice (trace, totals, 0, length - 1, 1), 1);
  gdouble tolerance = weights->dtype == VAST_DTYPE_FLOAT32 ? 0x1p-11 : 0x1p-26;
  VastLayout items;

  vast_trace_require (trace, OF2 (GREATER_EQUAL, weights, WHOLE (0)), VAST_ERROR_VALUE,
                      "a probability cannot be negative, or NaN");
  vast_trace_require (trace, OF2 (LESS_EQUAL, OF (ABS, MINUS (sum, WHOLE (1))), NUMBER (tolerance)),
                      VAST_ERROR_VALUE, "the probabilities do not add up to 1");
  if (replaces)
    {
      const VastValue *shares = TIMES (vast_lower_random_fractions (trace, key, shape, wide), sum);

      return OF2 (MINIMUM, vast_lower_search (trace, totals, shares, TRUE), WHOLE (length - 1));
    }

  const VastValue *n_possible = vast_trace_reduce (
      trace, VAST_REDUCER_ADD, CAST (BELOW (WHOLE (0), weights), VAST_DTYPE_INT64), 1);

  vast_trace_require (trace, OF2 (GREATER_EQUAL, n_possible, WHOLE (vast_layout_get_size (shape))),
                      VAST_ERROR_VALUE, "fewer than the wanted number of items are possible");
  /* The items whose exponential clocks ring first, at rates that are their weights. */
  vast_layout_init (&items, &length, 1);
  return take_first (trace, OVER (vast_lower_random_waits (trace, key, &items, wide), weights),
                     shape);
}

static gboolean
check_choice (VastTrace *trace, gint64 length, const VastValue *p, const VastLayout *shape,
              gboolean replaces)
{
  gint64 count = vast_layout_get_size (shape);

  if (length == 0 && (count > 0 || p != NULL))
    vast_trace_fail (trace, VAST_ERROR_VALUE, "0 items cannot fill the shape %s",
                     VAST_SHAPE_TEXT (shape));
  if (!replaces && length != VAST_UNKNOWN && count > length)
    vast_trace_fail (trace, VAST_ERROR_VALUE,
                     "%" G_GINT64_FORMAT " items do not give %" G_GINT64_FORMAT
                     " without replacement",
                     length, count);
  if (p != NULL && (p->layout->rank != 1 || !vast_extents_agree (p->layout->shape[0], length)))
    vast_trace_fail (trace, VAST_ERROR_VALUE, "p has the shape %s, for %" G_GINT64_FORMAT " items",
                     VAST_SHAPE_TEXT (p->layout), length);
  return trace->error == NULL;
}

/* A permutation draws all items without replacement. */
static const VastValue *
lower_choice (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  gboolean permutes = call->routine == vast_random_permutation_routine;
  gboolean replaces = call->options[REPLACE].integer != 0;
  const VastValue *key = arrays[0], *p = permutes ? NULL : arrays[2], *positions;
  VastLayout items = { 1, 0, { count_items (trace, arrays[1]) }, { 1 } }, shape = items;

  if ((!replaces && !vast_trace_check_shape (trace, &items))
      || (!permutes && !vast_option_get_shape (&call->options[SHAPE], trace, &shape))
      || !check_choice (trace, items.shape[0], p, &shape, replaces))
    return NULL;
  if (trace->device == NULL)
    positions = vast_trace_allocate (trace, VAST_DTYPE_INT64, &shape);
  else if (p != NULL)
    positions = draw_with_weights (trace, key, p, &shape, replaces);
  else if (replaces)
    positions = vast_lower_random_positions (trace, key, &shape, MAX (items.shape[0], 1));
  else
    positions = take_first (trace, vast_lower_random_keys (trace, key, &items), &shape);
  return take_items (trace, arrays[1], positions);
}

VAST_ROUTINE (random_choice, lower_choice, 3, .n_optional = 1, .array_names = "key, population, p",
              .options = { { "shape", VAST_OPTION_INTEGERS, TRUE },
                           { "replace", VAST_OPTION_BOOLEAN } });

/**
 * vast_random_choice:
 * @device: (nullable): the device, or %NULL for that of the arrays, else the default
 * @shape: (array length=rank) (nullable): the shape that the drawn items fill
 * @rank: the number of its axes
 * @key: a weak integer, or an integer array of rank 0
 * @population: an array whose first axis runs along the items, or a weak integer for the integers
 *   below it
 * @replace: whether an item may be drawn again
 * @p: (nullable): the probability of each item, or %NULL for equal ones
 * @error: return location for an error
 *
 * Draws items. If there are probabilities, it waits, to check that they add up to 1.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_random_choice (VastDevice *device, const gint64 *shape, gsize rank, VastArray *key,
                    VastArray *population, gboolean replace, VastArray *p, GError **error)
{
  VastCall call = { vast_random_choice_routine,
                    { VAST_LIST_OPTION (shape, rank), VAST_FLAG_OPTION (replace) } };

  return vast_dispatch (&call, device, VAST_ARRAYS (key, population, p), error);
}

VAST_ROUTINE (random_permutation, lower_choice, 2, .array_names = "key, population");

/**
 * vast_random_permutation:
 * @device: (nullable): the device, or %NULL for that of the arrays, else the default
 * @key: a weak integer, or an integer array of rank 0
 * @population: an array whose first axis runs along the items, or a weak integer for the integers
 *   below it
 * @error: return location for an error
 *
 * Gives the items in a random order. A key gives the same order on every device.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_random_permutation (VastDevice *device, VastArray *key, VastArray *population, GError **error)
{
  return vast_dispatch (&(VastCall){ .routine = vast_random_permutation_routine }, device,
                        VAST_ARRAYS (key, population), error);
}
