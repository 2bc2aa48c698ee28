/* Copies whose elements follow from arithmetic on their positions. */

#include "vast/ir/arranging-private.h"
#include "vast/ir/formula-private.h"
#include "vast/routines/routines-private.h"

static VastArray *
rearrange (const VastRoutine *routine, VastArray *x, VastOption first, VastOption second,
           GError **error)
{
  return vast_dispatch (&(VastCall){ routine, { first, second } }, NULL, VAST_ARRAYS (x), error);
}

/* Brings positions from @lowest to @highest into one period, without a division if they are near it. */
static const VastValue *
wrap (VastTrace *trace, const VastValue *positions, gint64 period, gint64 lowest, gint64 highest)
{
  if (lowest < -period || highest >= 2 * period)
    return OF2 (REMAINDER, positions, WHOLE (period));
  if (lowest < 0)
    positions = WHERE (BELOW (positions, WHOLE (0)), PLUS (positions, WHOLE (period)), positions);
  if (highest >= period)
    positions =
        WHERE (BELOW (positions, WHOLE (period)), positions, MINUS (positions, WHOLE (period)));
  return positions;
}

static const VastValue *
lower_roll (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  const VastOption *shifts = &call->options[0], *axes = &call->options[1];
  const VastValue *x = axes->is_given ? arrays[0] : vast_trace_flatten (trace, arrays[0]);
  gsize count = axes->is_given && axes->n_items != 1 ? axes->n_items : shifts->n_items;
  gint64 totals[VAST_MAX_RANK] = { 0 };
  VastPick picks[VAST_MAX_RANK];

  if (shifts->n_items != count && shifts->n_items != 1)
    vast_trace_fail (trace, VAST_ERROR_VALUE, "%zu shifts are given for %zu axes", shifts->n_items,
                     count);
  for (gsize i = 0; i < count && trace->error == NULL; i++)
    {
      gint axis = 0;

      if (axes->is_given)
        vast_axis_resolve (axes->items[i % axes->n_items], x->layout->rank, &axis, &trace->error);
      if (trace->error == NULL && x->layout->shape[axis] > 0)
        totals[axis] = (totals[axis] + shifts->items[i % shifts->n_items] % x->layout->shape[axis]
                        + x->layout->shape[axis])
                       % x->layout->shape[axis];
    }

  vast_picks_init (picks, x->layout->rank);
  for (gint axis = 0; axis < x->layout->rank; axis++)
    if (totals[axis] != 0)
      picks[axis].index = wrap (trace, vast_trace_positions (trace, x->layout, axis, -totals[axis]),
                                x->layout->shape[axis], -1, 0);
  return vast_trace_reshape (trace, vast_trace_pick (trace, x, x->layout, picks),
                             arrays[0]->layout->shape, arrays[0]->layout->rank);
}

static void
roll_back (VastTrace *trace, const VastBackward *backward)
{
  VastCall call = *backward->call;
  gint64 *shifts = vast_trace_reserve (trace, call.options[0].n_items * sizeof (gint64));

  for (gsize i = 0; i < call.options[0].n_items; i++)
    shifts[i] = -MAX (call.options[0].items[i], -G_MAXINT64);
  call.options[0].items = shifts;
  backward->gradients[0] = vast_call_apply (&call, trace, backward->cotangents[0], NULL);
}

VAST_ROUTINE (roll, lower_roll, 1, .gradient = roll_back, .array_names = "x",
              .options = { { "shifts", VAST_OPTION_INTEGERS, TRUE },
                           { "axes", VAST_OPTION_INTEGERS } });

/**
 * vast_roll:
 * @x: an array
 * @shifts: (array length=n_shifts) (nullable): how far to move along each axis, or one distance for
 *   all
 * @n_shifts: their number
 * @axes: (array length=n_axes) (nullable): the axes
 * @n_axes: their number
 * @error: return location for an error
 *
 * Moves the elements to later positions. Those that pass the end come back at the start.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_roll (VastArray *x, const gint64 *shifts, gsize n_shifts, const gint64 *axes, gsize n_axes,
           GError **error)
{
  return rearrange (vast_roll_routine, x, VAST_LIST_OPTION (shifts, n_shifts),
                    VAST_LIST_OPTION (axes, n_axes), error);
}

/**
 * vast_roll_flat:
 * @x: an array
 * @shift: how far to move
 * @error: return location for an error
 *
 * Like [func@Vast.roll], along all elements in row-major order.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_roll_flat (VastArray *x, gint64 shift, GError **error)
{
  return rearrange (vast_roll_routine, x, VAST_LIST_OPTION (&shift, 1), (VastOption){ FALSE },
                    error);
}

/* Repeats whole blocks or single elements. A copy of a broadcast is faster, but only a load at an index fuses with what
 * follows. */
static const VastValue *
repeat_along (VastTrace *trace, const VastValue *x, const gint64 *counts, gboolean repeats_blocks)
{
  VastLayout shape = *x->layout, spread = { .offset = x->layout->offset };
  gboolean fuses =
      !trace->is_eager && trace->journal == NULL && (*x->variable)->kind == VAST_STORAGE_INPUT;
  VastPick picks[VAST_MAX_RANK];

  for (gint axis = 0; axis < shape.rank; axis++)
    {
      if (counts[axis] < 0)
        vast_trace_fail (trace, VAST_ERROR_VALUE, "a count cannot be negative");
      shape.shape[axis] = vast_extents_multiply (shape.shape[axis], counts[axis]);
    }
  if (!vast_trace_check_shape (trace, &shape) || vast_trace_only_infers (trace, &shape))
    return vast_trace_allocate (trace, x->dtype, trace->error == NULL ? &shape : x->layout);

  vast_picks_init (picks, shape.rank);
  for (gint axis = 0; (fuses || shape.rank > VAST_MAX_RANK / 2) && axis < shape.rank; axis++)
    {
      const VastValue *positions = vast_trace_positions (trace, &shape, axis, 0);

      if (counts[axis] > 1)
        picks[axis].index = repeats_blocks ? wrap (trace, positions, x->layout->shape[axis], 0,
                                                   shape.shape[axis] - 1)
                                           : OF2 (FLOOR_DIVIDE, positions, WHOLE (counts[axis]));
    }
  if (fuses || shape.rank > VAST_MAX_RANK / 2)
    return vast_trace_pick (trace, x, &shape, picks);

  for (gint place = 0; place < 2 * shape.rank; place++)
    if (place % 2 == repeats_blocks)
      vast_layout_append (&spread, x->layout->shape[place / 2], x->layout->strides[place / 2]);
    else
      vast_layout_append (&spread, counts[place / 2], 0);
  return vast_trace_view (
      trace, vast_trace_copy (trace, vast_trace_view (trace, x, &spread), x->dtype), &shape);
}

static const VastValue *
lower_tile (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  const VastOption *given = &call->options[0];
  const VastValue *x = arrays[0];
  gint64 counts[VAST_MAX_RANK] = { 0 };

  while ((gsize) x->layout->rank < given->n_items && trace->error == NULL)
    x = vast_trace_expand (trace, x, 0);
  if (trace->error != NULL)
    return NULL;
  for (gint axis = 0, n_missing = x->layout->rank - (gint) given->n_items; axis < x->layout->rank;
       axis++)
    counts[axis] = axis < n_missing ? 1 : given->items[axis - n_missing];
  return repeat_along (trace, x, counts, TRUE);
}

VAST_ROUTINE (tile, lower_tile, 1, .array_names = "x",
              .options = { { "counts", VAST_OPTION_INTEGERS, TRUE } });

/**
 * vast_tile:
 * @x: an array
 * @counts: (array length=n_counts) (nullable): how many copies go along each of the last axes
 * @n_counts: their number
 * @error: return location for an error
 *
 * Repeats a whole array.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_tile (VastArray *x, const gint64 *counts, gsize n_counts, GError **error)
{
  return rearrange (vast_tile_routine, x, VAST_LIST_OPTION (counts, n_counts),
                    (VastOption){ FALSE }, error);
}

static const VastValue *
lower_repeat (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  gint64 counts[VAST_MAX_RANK];
  gint axis = 0;

  if (!vast_option_get_axis (&call->options[1], trace, arrays[0]->layout->rank, &axis))
    return NULL;
  for (gint other = 0; other < VAST_MAX_RANK; other++)
    counts[other] = other == axis ? call->options[0].integer : 1;
  return repeat_along (trace, arrays[0], counts, FALSE);
}

VAST_ROUTINE (repeat, lower_repeat, 1, .array_names = "x",
              .options = { { "count", VAST_OPTION_INTEGER, TRUE },
                           { "axis", VAST_OPTION_INTEGER, TRUE } });

/**
 * vast_repeat:
 * @x: an array
 * @count: how many copies of each
 * @axis: an axis, which may count from the end
 * @error: return location for an error
 *
 * Repeats each element along an axis. [func@Vast.repeat_each] takes a count for each.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_repeat (VastArray *x, gint64 count, gint64 axis, GError **error)
{
  return rearrange (vast_repeat_routine, x, VAST_INTEGER_OPTION (count), VAST_INTEGER_OPTION (axis),
                    error);
}

const VastValue *
vast_lower_extend (VastTrace *trace, const gchar *mode, const VastValue *positions, gint64 length,
                   gint64 before, gint64 after)
{
  gboolean repeats_edge = g_str_equal (mode, "symmetric");
  gint64 period = 2 * length - (repeats_edge ? 0 : 2);

  if (g_str_equal (mode, "wrap"))
    return wrap (trace, positions, length, -before, length + after - 1);
  if (length == 1 || (!repeats_edge && !g_str_equal (mode, "reflect")))
    return OF2 (MINIMUM, OF2 (MAXIMUM, positions, WHOLE (0)), WHOLE (length - 1));
  positions = wrap (trace, positions, period, -before, length + after - 1);
  return WHERE (BELOW (positions, WHOLE (length)), positions,
                MINUS (WHOLE (period - repeats_edge), positions));
}

static gboolean
measure_padding (VastTrace *trace, const VastCall *call, const gchar *mode, VastLayout *shape)
{
  const VastOption *before = &call->options[0], *after = &call->options[1];

  if (!g_strv_contains (
          (const gchar *[]){ "constant", "edge", "wrap", "reflect", "symmetric", NULL }, mode))
    return vast_fail (&trace->error, VAST_ERROR_VALUE,
                      "the mode '%s' is not constant, edge, wrap, reflect or symmetric", mode);
  if (before->n_items != (gsize) shape->rank || after->n_items != (gsize) shape->rank)
    return vast_fail (&trace->error, VAST_ERROR_VALUE,
                      "it needs two widths for each axis of the shape %s", VAST_SHAPE_TEXT (shape));
  for (gint axis = 0; axis < shape->rank; axis++)
    {
      if (before->items[axis] < 0 || after->items[axis] < 0)
        return vast_fail (&trace->error, VAST_ERROR_VALUE, "a width cannot be negative");
      if (shape->shape[axis] == 0 && (before->items[axis] | after->items[axis]) != 0
          && !g_str_equal (mode, "constant"))
        return vast_fail (&trace->error, VAST_ERROR_VALUE,
                          "only a constant can pad axis %d, which is empty", axis);
      shape->shape[axis] = vast_extents_add (
          shape->shape[axis], vast_extents_add (before->items[axis], after->items[axis]));
    }
  return vast_trace_check_shape (trace, shape);
}

/* The gradient of a write is a view, whereas that of a gather is a scatter. */
static const VastValue *
write_inside (VastTrace *trace, const VastValue *padded, const VastValue *x, const gint64 *starts)
{
  const VastValue *inside = padded;

  for (gint axis = 0; trace->error == NULL && axis < x->layout->rank; axis++)
    inside = vast_trace_slice (trace, inside, axis, starts[axis], x->layout->shape[axis]);
  vast_trace_write (trace, inside, x);
  return padded;
}

static const VastValue *
lower_pad (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  const gchar *mode = call->options[2].is_given ? call->options[2].text : "constant";
  const VastValue *x = arrays[0], *is_inside = NULL;
  const VastValue *filler = CAST (arrays[1] != NULL ? arrays[1] : WHOLE (0), x->dtype);
  VastLayout shape = *x->layout;
  VastPick picks[VAST_MAX_RANK];

  if (trace->error != NULL || !measure_padding (trace, call, mode, &shape))
    return NULL;
  if (vast_trace_only_infers (trace, x->layout))
    return vast_trace_fill (trace, filler, x->dtype, &shape);

  if (trace->journal != NULL && g_str_equal (mode, "constant"))
    return write_inside (trace, vast_trace_fill (trace, filler, x->dtype, &shape), x,
                         call->options[0].items);
  vast_picks_init (picks, shape.rank);
  for (gint axis = 0; axis < shape.rank; axis++)
    if (shape.shape[axis] > x->layout->shape[axis])
      {
        g_assert (call->options[0].items != NULL);

        const VastValue *positions =
            vast_trace_positions (trace, &shape, axis, -call->options[0].items[axis]);

        picks[axis].index =
            vast_lower_extend (trace, mode, positions, x->layout->shape[axis],
                               call->options[0].items[axis], call->options[1].items[axis]);
        positions = IS (positions, picks[axis].index);
        is_inside = is_inside != NULL ? OF2 (LOGICAL_AND, is_inside, positions) : positions;
      }
  x = vast_trace_pick (trace, x, &shape, picks);
  return is_inside != NULL && g_str_equal (mode, "constant") ? WHERE (is_inside, x, filler) : x;
}

VAST_ROUTINE (pad, lower_pad, 2, .n_optional = 1, .array_names = "x, value",
              .options = { { "before", VAST_OPTION_INTEGERS, TRUE },
                           { "after", VAST_OPTION_INTEGERS, TRUE },
                           { "mode", VAST_OPTION_TEXT } });

const VastValue *
vast_lower_pad (VastTrace *trace, const VastValue *x, const gint64 *before, const gint64 *after,
                const gchar *mode, const VastValue *filler)
{
  VastCall call = { vast_pad_routine,
                    { VAST_LIST_OPTION (before, x->layout->rank),
                      VAST_LIST_OPTION (after, x->layout->rank), VAST_TEXT_OPTION (mode) } };
  const VastValue *padded = lower_pad (trace, &call, (const VastValue *[]){ x, filler });

  return padded != NULL ? padded : x;
}

/**
 * vast_pad:
 * @x: an array
 * @before: (array length=n_before) (nullable): how many elements to add at the start of each axis
 * @n_before: their number
 * @after: (array length=n_after) (nullable): how many at its end
 * @n_after: their number
 * @mode: (nullable): `constant`, `edge`, `wrap`, `reflect` or `symmetric`; %NULL is the first
 * @value: (nullable): the constant, or %NULL for 0
 * @error: return location for an error
 *
 * Extends an array beyond its edges, as NumPy does.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_pad (VastArray *x, const gint64 *before, gsize n_before, const gint64 *after, gsize n_after,
          const gchar *mode, VastArray *value, GError **error)
{
  VastCall call = { vast_pad_routine,
                    { VAST_LIST_OPTION (before, n_before), VAST_LIST_OPTION (after, n_after),
                      VAST_TEXT_OPTION (mode) } };

  return vast_dispatch (&call, NULL, VAST_ARRAYS (x, value), error);
}

static const VastValue *
lower_triangle (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  const VastLayout *layout = arrays[0]->layout;

  if (layout->rank < 2)
    return vast_fail_null (&trace->error, VAST_ERROR_VALUE, "the shape %s has fewer than two axes",
                           VAST_SHAPE_TEXT (layout));

  const VastValue *diagonals = MINUS (vast_trace_positions (trace, layout, layout->rank - 1, 0),
                                      vast_trace_positions (trace, layout, layout->rank - 2, 0));
  const VastValue *is_kept = vast_lower_primitive (
      trace,
      call->routine == vast_tril_routine ? VAST_PRIMITIVE_LESS_EQUAL : VAST_PRIMITIVE_GREATER_EQUAL,
      (const VastValue *[VAST_MAX_ARITY]){ diagonals, WHOLE (call->options[0].integer) });

  return WHERE (is_kept, arrays[0], vast_trace_scalar (trace, VAST_BOOLEAN (FALSE)));
}

VAST_ROUTINE (tril, lower_triangle, 1, .array_names = "x",
              .options = { { "k", VAST_OPTION_INTEGER } });

/**
 * vast_tril:
 * @x: an array of rank 2 or more
 * @k: the last diagonal that is kept: 0 is the main one, and higher ones lie above it
 * @error: return location for an error
 *
 * Sets what lies above a diagonal of each matrix to 0.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_tril (VastArray *x, gint64 k, GError **error)
{
  return rearrange (vast_tril_routine, x, VAST_INTEGER_OPTION (k), (VastOption){ FALSE }, error);
}

VAST_ROUTINE (triu, lower_triangle, 1, .array_names = "x",
              .options = { { "k", VAST_OPTION_INTEGER } });

/**
 * vast_triu:
 * @x: an array of rank 2 or more
 * @k: the last diagonal that is kept: 0 is the main one, and higher ones lie above it
 * @error: return location for an error
 *
 * Sets what lies below a diagonal of each matrix to 0.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_triu (VastArray *x, gint64 k, GError **error)
{
  return rearrange (vast_triu_routine, x, VAST_INTEGER_OPTION (k), (VastOption){ FALSE }, error);
}
