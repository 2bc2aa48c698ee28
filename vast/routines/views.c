/* Other arrangements of the same elements. */

#include "vast/graph/graph.h"
#include "vast/routines/routines-private.h"

#define VIEW_ROUTINE(name, ...)                                                        \
  VAST_ROUTINE (name, lower_##name, 1, .effect = VAST_EFFECT_VIEW, .array_names = "x", \
                .options = { __VA_ARGS__ })

static VastArray *
make_view (const VastRoutine *routine, VastArray *x, VastOption option, GError **error)
{
  return vast_dispatch (&(VastCall){ routine, { option } }, NULL, VAST_ARRAYS (x), error);
}

static const VastValue *
lower_index (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  VastLayout layout;

  if (!vast_layout_index (arrays[0]->layout, vast_option_get_index (&call->options[0]), &layout,
                          vast_trace_get_error (trace)))
    return NULL;
  return vast_trace_view (trace, arrays[0], &layout);
}

VIEW_ROUTINE (index, { "index", VAST_OPTION_INDEX, TRUE });

/* Reads a shape in which one extent may be -1, to be whatever gives it the size of @source. */
static gboolean
complete_shape (const VastOption *option, const VastLayout *source, VastLayout *result,
                GError **error)
{
  gint64 size = vast_layout_get_size (source);
  gint64 shape[VAST_MAX_RANK] = { 0 };
  gint64 known = 1;
  gint n_open = 0;

  if (!vast_shape_check (option->items, option->n_items, TRUE, error))
    return FALSE;
  for (gsize axis = 0; axis < option->n_items; axis++)
    {
      n_open += option->items[axis] == VAST_UNKNOWN;
      known *= ABS (option->items[axis]);
    }
  if (n_open > 1)
    return vast_fail (error, VAST_ERROR_VALUE, "only one extent can be -1");
  if (n_open == 1 ? known == 0 || (size != VAST_UNKNOWN && size % known != 0)
                  : size != VAST_UNKNOWN && size != known)
    return vast_fail (error, VAST_ERROR_VALUE, "an array of shape %s cannot take the shape %s",
                      VAST_SHAPE_TEXT (source),
                      vast_shape_text (option->items, option->n_items).text);

  for (gsize axis = 0; axis < option->n_items; axis++)
    shape[axis] = option->items[axis] == VAST_UNKNOWN && size != VAST_UNKNOWN ? size / known
                                                                              : option->items[axis];
  vast_layout_init (result, shape, option->n_items);
  return TRUE;
}

static const VastValue *
lower_reshape (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  const VastOption *copy = &call->options[1];
  const VastValue *x = arrays[0];
  VastLayout dense, view;

  if (!complete_shape (&call->options[0], x->layout, &dense, vast_trace_get_error (trace)))
    return NULL;
  if (!copy->integer && vast_layout_reshape (x->layout, &dense, &view))
    return vast_trace_view (trace, x, &view);
  if (copy->is_given && !copy->integer && trace->device != NULL)
    vast_trace_fail (trace, VAST_ERROR_VALUE,
                     "with its strides, an array of shape %s can only take the shape %s as a copy",
                     VAST_SHAPE_TEXT (x->layout), VAST_SHAPE_TEXT (&dense));
  return vast_trace_view (trace, vast_trace_copy (trace, x, x->dtype), &dense);
}

VIEW_ROUTINE (reshape, { "shape", VAST_OPTION_INTEGERS, TRUE }, { "copy", VAST_OPTION_BOOLEAN });

/**
 * vast_reshape:
 * @x: an array
 * @shape: (array length=rank) (nullable): the new shape, in which one extent may be -1 for the rest
 * @rank: the number of axes
 * @copy: whether to share the memory of @x, which some strides do not allow
 * @error: return location for an error
 *
 * Gives the elements another shape, keeping their row-major order.
 *
 * Returns: (transfer full): a view or a copy
 */
VastArray *
vast_reshape (VastArray *x, const gint64 *shape, gsize rank, VastCopyMode copy, GError **error)
{
  VastCall call = { vast_reshape_routine, { VAST_LIST_OPTION (shape, rank) } };

  if (copy != VAST_COPY_IF_NEEDED)
    call.options[1] = VAST_INTEGER_OPTION (copy == VAST_COPY_ALWAYS);
  return vast_dispatch (&call, NULL, VAST_ARRAYS (x), error);
}

static const VastValue *
lower_permute_dims (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  const VastOption *axes = &call->options[0];
  const VastLayout *source = arrays[0]->layout;
  VastLayout layout = { .offset = source->offset };
  guint64 seen;

  if (axes->n_items != (gsize) source->rank)
    vast_trace_fail (trace, VAST_ERROR_VALUE, "%zu axes are given for the shape %s", axes->n_items,
                     VAST_SHAPE_TEXT (source));
  if (trace->error != NULL
      || !vast_axes_resolve (axes->items, axes->n_items, source->rank, &seen, &trace->error))
    return NULL;
  for (gsize i = 0; i < axes->n_items; i++)
    {
      gint64 axis = (axes->items[i] + source->rank) % source->rank;

      vast_layout_append (&layout, source->shape[axis], source->strides[axis]);
    }
  return vast_trace_view (trace, arrays[0], &layout);
}

VIEW_ROUTINE (permute_dims, { "axes", VAST_OPTION_INTEGERS, TRUE });

/**
 * vast_permute_dims:
 * @x: an array
 * @axes: (array length=n_axes) (nullable): each axis of @x once, in the new order
 * @n_axes: the rank of @x
 * @error: return location for an error
 *
 * Reorders the axes.
 *
 * Returns: (transfer full): a view
 */
VastArray *
vast_permute_dims (VastArray *x, const gint64 *axes, gsize n_axes, GError **error)
{
  return make_view (vast_permute_dims_routine, x, VAST_LIST_OPTION (axes, n_axes), error);
}

static const VastValue *
lower_matrix_transpose (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  const VastLayout *source = arrays[0]->layout;
  VastLayout layout = *source;

  if (source->rank < 2)
    {
      vast_trace_fail (trace, VAST_ERROR_VALUE, "the shape %s has fewer than two axes",
                       VAST_SHAPE_TEXT (source));
      return NULL;
    }
  layout.rank -= 2;
  for (gint axis = source->rank - 1; layout.rank < source->rank; axis--)
    vast_layout_append (&layout, source->shape[axis], source->strides[axis]);
  return vast_trace_view (trace, arrays[0], &layout);
}

VIEW_ROUTINE (matrix_transpose, { NULL });

/**
 * vast_matrix_transpose:
 * @x: an array of rank 2 or more
 * @error: return location for an error
 *
 * Swaps the last two axes.
 *
 * Returns: (transfer full): a view
 */
VastArray *
vast_matrix_transpose (VastArray *x, GError **error)
{
  return make_view (vast_matrix_transpose_routine, x, (VastOption){ FALSE }, error);
}

static const VastValue *
lower_broadcast_to (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  VastLayout shape;

  return vast_option_get_shape (&call->options[0], trace, &shape)
             ? vast_trace_broadcast (trace, arrays[0], &shape)
             : NULL;
}

VIEW_ROUTINE (broadcast_to, { "shape", VAST_OPTION_INTEGERS, TRUE });

/**
 * vast_broadcast_to:
 * @x: an array
 * @shape: (array length=rank) (nullable): a shape that @x broadcasts to
 * @rank: the number of axes
 * @error: return location for an error
 *
 * Repeats an array along new leading axes and along those of extent 1.
 *
 * Returns: (transfer full): a read-only view
 */
VastArray *
vast_broadcast_to (VastArray *x, const gint64 *shape, gsize rank, GError **error)
{
  return make_view (vast_broadcast_to_routine, x, VAST_LIST_OPTION (shape, rank), error);
}

static const VastValue *
lower_expand_dims (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  const VastLayout *source = arrays[0]->layout;
  VastLayout layout = { .offset = source->offset };
  gint added;

  if (source->rank == VAST_MAX_RANK)
    vast_trace_fail (trace, VAST_ERROR_VALUE, "an array cannot have more than %d axes",
                     VAST_MAX_RANK);
  if (trace->error != NULL
      || !vast_axis_resolve (call->options[0].integer, source->rank + 1, &added, &trace->error))
    return NULL;
  for (gint axis = 0; axis <= source->rank; axis++)
    {
      if (axis == added)
        vast_layout_append (&layout, 1, 0);
      if (axis < source->rank)
        vast_layout_append (&layout, source->shape[axis], source->strides[axis]);
    }
  return vast_trace_view (trace, arrays[0], &layout);
}

VIEW_ROUTINE (expand_dims, { "axis", VAST_OPTION_INTEGER, TRUE });

/**
 * vast_expand_dims:
 * @x: an array
 * @axis: the place of the new axis in the result, which may count from the end
 * @error: return location for an error
 *
 * Adds an axis of extent 1.
 *
 * Returns: (transfer full): a view
 */
VastArray *
vast_expand_dims (VastArray *x, gint64 axis, GError **error)
{
  return make_view (vast_expand_dims_routine, x, VAST_INTEGER_OPTION (axis), error);
}

static const VastValue *
lower_squeeze (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  const VastLayout *source = arrays[0]->layout;
  VastLayout layout;
  guint64 axes;

  if (!vast_axes_resolve (call->options[0].items, call->options[0].n_items, source->rank, &axes,
                          vast_trace_get_error (trace)))
    return NULL;
  for (gint axis = 0; axis < source->rank; axis++)
    if ((axes >> axis & 1) && source->shape[axis] != 1 && source->shape[axis] != VAST_UNKNOWN)
      vast_trace_fail (trace, VAST_ERROR_VALUE,
                       "axis %d of the shape %s does not have the extent 1", axis,
                       VAST_SHAPE_TEXT (source));
  vast_layout_drop_axes (source, axes, &layout);
  return vast_trace_view (trace, arrays[0], &layout);
}

VIEW_ROUTINE (squeeze, { "axes", VAST_OPTION_INTEGERS, TRUE });

/**
 * vast_squeeze:
 * @x: an array
 * @axes: (array length=n_axes) (nullable): distinct axes of extent 1
 * @n_axes: their number
 * @error: return location for an error
 *
 * Removes axes.
 *
 * Returns: (transfer full): a view
 */
VastArray *
vast_squeeze (VastArray *x, const gint64 *axes, gsize n_axes, GError **error)
{
  return make_view (vast_squeeze_routine, x, VAST_LIST_OPTION (axes, n_axes), error);
}

static const VastValue *
lower_flip (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  VastLayout layout = *arrays[0]->layout;
  guint64 axes;

  if (!vast_axes_resolve (call->options[0].items, call->options[0].n_items, layout.rank, &axes,
                          vast_trace_get_error (trace)))
    return NULL;
  for (gint axis = 0; axis < layout.rank; axis++)
    if ((axes >> axis & 1) && layout.shape[axis] > 1)
      {
        layout.offset += (layout.shape[axis] - 1) * layout.strides[axis];
        layout.strides[axis] *= -1;
      }
  return vast_trace_view (trace, arrays[0], &layout);
}

VIEW_ROUTINE (flip, { "axes", VAST_OPTION_INTEGERS, TRUE });

/**
 * vast_flip:
 * @x: an array
 * @axes: (array length=n_axes) (nullable): distinct axes
 * @n_axes: their number
 * @error: return location for an error
 *
 * Reverses the order along some axes.
 *
 * Returns: (transfer full): a view
 */
VastArray *
vast_flip (VastArray *x, const gint64 *axes, gsize n_axes, GError **error)
{
  return make_view (vast_flip_routine, x, VAST_LIST_OPTION (axes, n_axes), error);
}

static const VastValue *
lower_moveaxis (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  const VastOption *from = &call->options[0], *to = &call->options[1];
  const VastLayout *source = arrays[0]->layout;
  gint64 order[VAST_MAX_RANK];
  guint64 moved, taken;

  if (from->n_items != to->n_items)
    vast_trace_fail (trace, VAST_ERROR_VALUE, "%zu axes cannot go to %zu places", from->n_items,
                     to->n_items);
  if (trace->error != NULL
      || !vast_axes_resolve (from->items, from->n_items, source->rank, &moved, &trace->error)
      || !vast_axes_resolve (to->items, to->n_items, source->rank, &taken, &trace->error))
    return NULL;
  for (gint place = 0, next = 0; place < source->rank; place++)
    {
      while (moved >> next & 1)
        next++;
      order[place] = taken >> place & 1 ? 0 : next++;
    }
  for (gsize i = 0; i < from->n_items; i++)
    order[to->items[i] + (to->items[i] < 0 ? source->rank : 0)] = from->items[i];
  return lower_permute_dims (
      trace, &(VastCall){ .options = { VAST_LIST_OPTION (order, source->rank) } }, arrays);
}

VIEW_ROUTINE (moveaxis, { "source", VAST_OPTION_INTEGERS, TRUE },
              { "destination", VAST_OPTION_INTEGERS, TRUE });

/**
 * vast_moveaxis:
 * @x: an array
 * @sources: (array length=n_sources) (nullable): distinct axes
 * @n_sources: their number
 * @destinations: (array length=n_destinations) (nullable): the place of each in the result
 * @n_destinations: their number
 * @error: return location for an error
 *
 * Moves some axes, and keeps the order of the others.
 *
 * Returns: (transfer full): a view
 */
VastArray *
vast_moveaxis (VastArray *x, const gint64 *sources, gsize n_sources, const gint64 *destinations,
               gsize n_destinations, GError **error)
{
  VastCall call = { vast_moveaxis_routine,
                    { VAST_LIST_OPTION (sources, n_sources),
                      VAST_LIST_OPTION (destinations, n_destinations) } };

  return vast_dispatch (&call, NULL, VAST_ARRAYS (x), error);
}

/* A loop takes many different views of an array, so these skip the cache of calls. */
VastArray *
vast_array_view (VastArray *self, VastIndex index, GError **error)
{
  VastLayout layout;

  if (vast_error_is_set (error) || !vast_array_check (self, error))
    return NULL;
  if (self->kind != VAST_ARRAY_CONCRETE || vast_graph_get_recording () != NULL)
    return make_view (vast_index_routine, self, VAST_INDEX_OPTION (index), error);
  if (vast_layout_index (&self->layout, index, &layout, error))
    return vast_array_new_view (self->mem_ref, self->dtype, &layout, self->read_only);
  g_prefix_error (error, "index: ");
  return NULL;
}

/**
 * vast_array_index:
 * @self: an array
 * @index: what NumPy has between the brackets: integers, slices, `None` and `...`
 * @error: return location for an error
 *
 * Selects a part of an array, as in `vast_array_index (x, "1:-1, ::2", &error)`.
 *
 * Returns: (transfer full): a view
 */
VastArray *
vast_array_index (VastArray *self, const gchar *index, GError **error)
{
  g_autoptr (GArray) items = vast_index_parse (index, error);

  return items != NULL ? vast_array_view (self, VAST_INDEX_OF (items), error) : NULL;
}

/**
 * vast_array_slice_axis:
 * @self: an array
 * @axis: an axis, which may count from the end
 * @start: the first position
 * @stop: the position to stop short of
 * @step: the distance between positions, which may be negative
 * @error: return location for an error
 *
 * Slices one axis. As in Python, a negative bound counts from the end, and one beyond an end is
 * moved there: `G_MAXINT64` and `G_MININT64` reach the ends of any axis.
 *
 * Returns: (transfer full): a view
 */
VastArray *
vast_array_slice_axis (VastArray *self, gint axis, gint64 start, gint64 stop, gint64 step,
                       GError **error)
{
  VastIndexItem items[VAST_MAX_RANK];

  if (vast_error_is_set (error) || !vast_array_check (self, error)
      || !vast_axis_resolve (axis, self->layout.rank, &axis, error))
    return NULL;
  for (gint before = 0; before < axis; before++)
    items[before] = VAST_WHOLE_AXIS;
  items[axis] =
      VAST_SLICE (MAX (start, -G_MAXINT64), MAX (stop, -G_MAXINT64), MAX (step, -G_MAXINT64));
  return vast_array_view (self, (VastIndex){ items, axis + 1 }, error);
}
