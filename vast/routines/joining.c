/* Several arrays from one, and one from several. */

#include "vast/graph/graph.h"
#include "vast/ir/arranging-private.h"
#include "vast/ir/formula-private.h"
#include "vast/routines/routines-private.h"
#include "vast/runtime/calls/small-calls-private.h"

/* Each element of the result then costs as much as all of the pieces. */
#define MAX_SELECTED_PIECES 4

static gboolean
measure_pieces (VastTrace *trace, const VastValue *const *pieces, guint n_pieces, gint axis,
                VastLayout *shape)
{
  *shape = *pieces[0]->layout;
  for (guint i = 1; i < n_pieces; i++)
    {
      const VastLayout *layout = pieces[i]->layout;
      gboolean fits = layout->rank == shape->rank;

      for (gint other = 0; fits && other < shape->rank; other++)
        {
          fits = other == axis || vast_extents_agree (shape->shape[other], layout->shape[other]);
          shape->shape[other] = other == axis
                                    ? vast_extents_add (shape->shape[axis], layout->shape[axis])
                                    : MAX (shape->shape[other], layout->shape[other]);
        }
      if (!fits)
        vast_trace_fail (trace, VAST_ERROR_VALUE,
                         "the shapes %s and %s cannot be joined along axis %d",
                         VAST_SHAPE_TEXT (pieces[0]->layout), VAST_SHAPE_TEXT (layout), axis);
    }
  return vast_trace_check_shape (trace, shape);
}

/* A selection fuses with what follows, if it stores none of its pieces for that. Its gradient is a scatter. */
static gboolean
prefers_selecting (const VastTrace *trace, const VastValue *const *pieces, guint n_pieces,
                   gint axis)
{
  for (guint i = 0; i < n_pieces; i++)
    if (pieces[i]->layout->shape[axis] > 1 && (*pieces[i]->variable)->kind != VAST_STORAGE_INPUT)
      return FALSE;
  return !trace->is_eager && trace->journal == NULL && n_pieces <= MAX_SELECTED_PIECES;
}

static const VastValue *
select_pieces (VastTrace *trace, const VastValue *const *pieces, guint n_pieces, gint axis,
               const VastLayout *shape, VastDType dtype)
{
  const VastValue *result = NULL;
  VastPick picks[VAST_MAX_RANK];
  gint64 start = 0;

  vast_picks_init (picks, shape->rank);
  for (guint i = 0; i < n_pieces; start += pieces[i++]->layout->shape[axis])
    {
      const VastValue *piece = pieces[i],
                      *positions = vast_trace_positions (trace, shape, axis, -start);
      gint64 length = piece->layout->shape[axis];

      if (length == 0)
        continue;
      picks[axis].index = OF2 (MINIMUM, OF2 (MAXIMUM, positions, WHOLE (0)), WHOLE (length - 1));
      piece = vast_trace_fill (
          trace, length > 1 ? vast_trace_pick (trace, piece, shape, picks) : piece, dtype, shape);
      result = result != NULL ? WHERE (BELOW (positions, WHOLE (0)), result, piece) : piece;
    }
  return result;
}

const VastValue *
vast_lower_concat (VastTrace *trace, const VastValue *const *pieces, guint n_pieces, gint axis)
{
  VastDType dtype = pieces[0]->dtype;
  VastLayout shape;
  gint64 start = 0;

  if (trace->error != NULL || !measure_pieces (trace, pieces, n_pieces, axis, &shape))
    return pieces[0];
  for (guint i = 1; i < n_pieces; i++)
    dtype = vast_dtype_promote (dtype, pieces[i]->dtype);
  if (vast_trace_only_infers (trace, &shape))
    return vast_trace_allocate (trace, dtype, &shape);
  if (prefers_selecting (trace, pieces, n_pieces, axis))
    return select_pieces (trace, pieces, n_pieces, axis, &shape, dtype);

  const VastValue *result = vast_trace_allocate (trace, dtype, &shape);

  for (guint i = 0; i < n_pieces; start += pieces[i++]->layout->shape[axis])
    vast_trace_write (trace,
                      vast_trace_slice (trace, result, axis, start, pieces[i]->layout->shape[axis]),
                      pieces[i]);
  return result;
}

static const VastValue *
lower_joining (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  gboolean stacks = call->routine == vast_stack_routine,
           flattens = !stacks && !call->options[0].is_given;
  guint count = vast_call_count_arrays (call);
  g_autofree const VastValue **pieces = g_new0 (const VastValue *, count);
  gint axis = 0;

  if (!flattens
      && !vast_option_get_axis (&call->options[0], trace, arrays[0]->layout->rank + stacks, &axis))
    return NULL;
  for (guint i = 0; i < count; i++)
    pieces[i] = flattens ? vast_trace_flatten (trace, arrays[i])
                : stacks ? vast_trace_expand (trace, arrays[i], MIN (axis, arrays[i]->layout->rank))
                         : arrays[i];
  return vast_lower_concat (trace, pieces, count, axis);
}

VAST_ROUTINE (concat, lower_joining, 1, .array_names = "arrays",
              .options = { { "axis", VAST_OPTION_INTEGER } }, .takes_list = TRUE);

static VastArray *
join (const VastRoutine *routine, VastArray **arrays, gsize n_arrays, gint64 axis, GError **error)
{
  VastArray *small = axis == 0 && !vast_error_is_set (error) && vast_graph_get_recording () == NULL
                         ? vast_join_small (arrays, n_arrays, routine == vast_stack_routine)
                         : NULL;

  return small != NULL ? small
                       : vast_dispatch_list ((VastCall){ routine, { VAST_INTEGER_OPTION (axis) } },
                                             NULL, arrays, n_arrays, error);
}

/**
 * vast_concat:
 * @arrays: (array length=n_arrays): the arrays
 * @n_arrays: their number
 * @axis: an axis, which may count from the end
 * @error: return location for an error
 *
 * Joins arrays whose other extents are the same, and promotes their dtypes.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_concat (VastArray **arrays, gsize n_arrays, gint64 axis, GError **error)
{
  return join (vast_concat_routine, arrays, n_arrays, axis, error);
}

/**
 * vast_concat_flat:
 * @arrays: (array length=n_arrays): the arrays
 * @n_arrays: their number
 * @error: return location for an error
 *
 * Joins the elements of arrays of any shapes into one vector.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_concat_flat (VastArray **arrays, gsize n_arrays, GError **error)
{
  return vast_dispatch_list ((VastCall){ .routine = vast_concat_routine }, NULL, arrays, n_arrays,
                             error);
}

VAST_ROUTINE (stack, lower_joining, 1, .array_names = "arrays",
              .options = { { "axis", VAST_OPTION_INTEGER, TRUE } }, .takes_list = TRUE);

/**
 * vast_stack:
 * @arrays: (array length=n_arrays): the arrays
 * @n_arrays: their number
 * @axis: the place of the new axis, which may count from the end
 * @error: return location for an error
 *
 * Joins arrays of one shape along a new axis.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_stack (VastArray **arrays, gsize n_arrays, gint64 axis, GError **error)
{
  return join (vast_stack_routine, arrays, n_arrays, axis, error);
}

static const VastValue *
lower_broadcast_with (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  VastLayout shape = { .rank = 0 };

  for (guint i = 0; i < vast_call_count_arrays (call); i++)
    vast_layout_widen (&shape, arrays[i]->layout, vast_trace_get_error (trace));
  return vast_trace_broadcast (trace, arrays[0], &shape);
}

VAST_ROUTINE (broadcast_with, lower_broadcast_with, 2, .effect = VAST_EFFECT_VIEW,
              .array_names = "x, others", .takes_list = TRUE);

/**
 * vast_broadcast_arrays:
 * @arrays: (array length=n_arrays): the arrays
 * @n_arrays: their number
 * @error: return location for an error
 *
 * Gives arrays the shape that they broadcast to together.
 *
 * Returns: (array zero-terminated=1) (transfer full): read-only views
 */
VastArray **
vast_broadcast_arrays (VastArray **arrays, gsize n_arrays, GError **error)
{
  VastCall call = { .routine = vast_broadcast_with_routine };
  g_autoptr (VastArray) widest =
      n_arrays > 0 ? vast_dispatch_list (call, arrays[0], arrays, n_arrays, error) : NULL;
  GPtrArray *views = vast_arrays_new ();

  for (gsize i = 0; i < n_arrays; i++)
    g_ptr_array_add (
        views, widest != NULL ? vast_dispatch (&call, NULL, VAST_ARRAYS (arrays[i], widest), error)
                              : NULL);
  return vast_arrays_finish (views);
}

/* A single number becomes a slab across the axis. */
static const VastValue *
make_end (VastTrace *trace, const VastValue *end, const VastValue *x, gint axis)
{
  VastLayout shape = *x->layout;

  shape.shape[axis] = 1;
  return end->layout->rank > 0
             ? end
             : vast_trace_broadcast (trace, CAST (end, vast_value_promote (end, x)), &shape);
}

static const VastValue *
lower_diff (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  const VastValue *x = arrays[0], *pieces[3];
  gint64 n = call->options[1].integer;
  guint n_pieces = 0;
  gint axis = 0;

  if (n < 0)
    vast_trace_fail (trace, VAST_ERROR_VALUE, "the order cannot be negative");
  if (!vast_option_get_axis (&call->options[0], trace, x->layout->rank, &axis))
    return NULL;
  if (arrays[1] != NULL)
    pieces[n_pieces++] = make_end (trace, arrays[1], x, axis);
  pieces[n_pieces++] = x;
  if (arrays[2] != NULL)
    pieces[n_pieces++] = make_end (trace, arrays[2], x, axis);
  x = n_pieces > 1 ? vast_lower_concat (trace, pieces, n_pieces, axis) : x;

  for (gint64 length = x->layout->shape[axis]; n > 0 && length > 0 && trace->error == NULL; n--)
    {
      length--;
      x = vast_trace_apply (
          trace, x->dtype == VAST_DTYPE_BOOL ? VAST_PRIMITIVE_NOT_EQUAL : VAST_PRIMITIVE_SUBTRACT,
          vast_trace_slice (trace, x, axis, 1, length),
          vast_trace_slice (trace, x, axis, 0, length), NULL);
    }
  return vast_trace_copy (trace, x, x->dtype);
}

VAST_ROUTINE (diff, lower_diff, 3, .n_optional = 2, .array_names = "x, prepend, append",
              .options = { { "axis", VAST_OPTION_INTEGER, TRUE },
                           { "n", VAST_OPTION_INTEGER, TRUE } });

/**
 * vast_diff:
 * @x: an array
 * @axis: an axis, which may count from the end
 * @n: how many times to take differences
 * @prepend: (nullable): what to put before @x first
 * @append: (nullable): what to put after it
 * @error: return location for an error
 *
 * Subtracts from each element the one before it.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_diff (VastArray *x, gint64 axis, gint64 n, VastArray *prepend, VastArray *append,
           GError **error)
{
  VastCall call = { vast_diff_routine, { VAST_INTEGER_OPTION (axis), VAST_INTEGER_OPTION (n) } };

  return vast_dispatch (&call, NULL, VAST_ARRAYS (x, prepend, append), error);
}

/* Gives a vector @rank axes, and makes it run along @axis. */
static VastArray *
turn_along (VastArray *vector, gsize axis, gsize rank, GError **error)
{
  g_autoptr (GString) index = g_string_new (NULL);
  g_autoptr (VastArray) flat =
      vast_reshape (vector, (gint64[]){ -1 }, 1, VAST_COPY_IF_NEEDED, error);

  for (gsize other = 0; other < rank; other++)
    g_string_append (index, other == axis ? ":, " : "None, ");
  return vast_array_index (flat, index->str, error);
}

/**
 * vast_unstack:
 * @x: an array
 * @axis: an axis whose extent is known
 * @error: return location for an error
 *
 * Takes an array apart along an axis.
 *
 * Returns: (array zero-terminated=1) (transfer full): a view for each position
 */
VastArray **
vast_unstack (VastArray *x, gint64 axis, GError **error)
{
  g_autoptr (VastArray) moved = vast_moveaxis (x, &axis, 1, (gint64[]){ 0 }, 1, error);

  if (moved == NULL
      || (moved->layout.shape[0] == VAST_UNKNOWN && !vast_check_eager ("unstack", error)))
    return NULL;

  GPtrArray *parts = vast_arrays_new ();

  for (gint64 i = 0; i < moved->layout.shape[0]; i++)
    {
      g_autofree gchar *index = g_strdup_printf ("%" G_GINT64_FORMAT, i);

      g_ptr_array_add (parts, vast_array_index (moved, index, error));
    }
  return vast_arrays_finish (parts);
}

/**
 * vast_meshgrid:
 * @arrays: (array length=n_arrays): the coordinates along each axis
 * @n_arrays: their number
 * @is_cartesian: whether the first two run along the second and the first axis, as x and y do
 * @error: return location for an error
 *
 * Gives the coordinates of each point of a grid.
 *
 * Returns: (array zero-terminated=1) (transfer full): a new array for each coordinate
 */
VastArray **
vast_meshgrid (VastArray **arrays, gsize n_arrays, gboolean is_cartesian, GError **error)
{
  g_autoptr (GPtrArray) turned = vast_arrays_new ();

  for (gsize i = 0; i < n_arrays; i++)
    g_ptr_array_add (
        turned,
        turn_along (arrays[i], is_cartesian && n_arrays > 1 && i < 2 ? 1 - i : i, n_arrays, error));

  VastArray **views = vast_broadcast_arrays ((VastArray **) turned->pdata, n_arrays, error);

  if (views == NULL)
    return NULL;

  GPtrArray *grids = vast_arrays_new ();

  for (gsize i = 0; i < n_arrays; i++)
    g_ptr_array_add (grids, vast_astype (views[i], views[i]->dtype, error));
  vast_arrays_free (views);
  return vast_arrays_finish (grids);
}
