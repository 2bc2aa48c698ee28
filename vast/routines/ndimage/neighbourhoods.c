#include "vast/ir/formula-private.h"
#include "vast/routines/ndimage/ndimage-private.h"

static const VastBorderMode border_modes[] = {
  { "reflect", "symmetric", VAST_BORDER_REFLECT },
  { "constant", "constant", VAST_BORDER_CONSTANT },
  { "nearest", "edge", VAST_BORDER_NEAREST },
  { "mirror", "reflect", VAST_BORDER_MIRROR },
  { "wrap", "wrap", VAST_BORDER_WRAP },
  { "grid-mirror", "symmetric", VAST_BORDER_REFLECT, TRUE },
  { "grid-constant", "constant", VAST_BORDER_CONSTANT, TRUE },
  { "grid-wrap", "wrap", VAST_BORDER_WRAP, TRUE },
};

gboolean
vast_check_one_for_each_axis (const gchar *name, gsize n_items, gint rank, GError **error)
{
  return n_items <= 1 || n_items == (gsize) rank
         || vast_fail (error, VAST_ERROR_VALUE, "%zu %s are given for %d axes", n_items, name,
                       rank);
}

gboolean
vast_border_modes_parse (const gchar *text, gint rank, const VastBorderMode **modes, GError **error)
{
  g_auto (GStrv) names = g_strsplit (text != NULL ? text : border_modes->name, ",", -1);
  guint count = g_strv_length (names);

  if (!vast_check_one_for_each_axis ("modes", count, rank, error))
    return FALSE;
  for (gint axis = 0; axis < MAX (rank, 1); axis++)
    {
      const gchar *name = VAST_ITEM_FOR_AXIS (names, count, axis, "");

      modes[axis] = NULL;
      for (gsize i = 0; i < G_N_ELEMENTS (border_modes); i++)
        if (g_str_equal (border_modes[i].name, name))
          modes[axis] = &border_modes[i];
      if (modes[axis] == NULL)
        return vast_fail (error, VAST_ERROR_VALUE,
                          "the mode '%s' is not reflect, constant, nearest, mirror or wrap", name);
    }
  return TRUE;
}

gboolean
vast_window_init (VastWindow *self, VastTrace *trace, gint rank, VastOption extents,
                  VastOption origins, const VastOption *mode)
{
  gint64 size = 1;

  if (trace->error != NULL
      || !vast_check_one_for_each_axis ("sizes", extents.n_items, rank, &trace->error)
      || !vast_check_one_for_each_axis ("origins", origins.n_items, rank, &trace->error)
      || !vast_border_modes_parse (mode->text, rank, self->modes, &trace->error))
    return FALSE;
  self->shape = (VastLayout){ .rank = rank };
  for (gint axis = 0; axis < rank; axis++)
    {
      gint64 extent = VAST_ITEM_FOR_AXIS (extents.items, extents.n_items, axis, 1);
      gint64 origin = VAST_ITEM_FOR_AXIS (origins.items, origins.n_items, axis, 0);

      /* Weights may have an unknown extent while a graph is recorded. */
      if (extent == VAST_UNKNOWN && trace->device == NULL)
        extent = 1, origin = 0;
      if (extent < 1 || (size = vast_extents_multiply (size, extent)) > VAST_MAX_WINDOW_SIZE)
        return vast_fail (&trace->error, VAST_ERROR_VALUE,
                          "a window has from 1 to 2^24 elements, which the shape %s has not",
                          vast_shape_text (extents.items, extents.n_items).text);
      if (origin < -(extent / 2) || origin > (extent - 1) / 2)
        return vast_fail (&trace->error, VAST_ERROR_VALUE,
                          "the origin %" G_GINT64_FORMAT
                          " lies outside a window of %" G_GINT64_FORMAT,
                          origin, extent);
      self->shape.shape[axis] = extent;
      self->before[axis] = extent / 2 + origin;
    }
  return vast_trace_check_shape (trace, &self->shape);
}

VastWindow
vast_window_along (const VastWindow *self, gint axis)
{
  VastWindow part = *self;

  for (gint other = 0; other < part.shape.rank; other++)
    if (other != axis)
      part.shape.shape[other] = 1, part.before[other] = 0;
  vast_layout_init (&part.shape, part.shape.shape, part.shape.rank);
  return part;
}

const VastValue *
vast_window_get_fill (const VastWindow *self, VastTrace *trace, const VastValue *cval)
{
  if (cval != NULL && cval->layout->rank > 0)
    vast_trace_fail (trace, VAST_ERROR_VALUE, "cval is one number, not an array of shape %s",
                     VAST_SHAPE_TEXT (cval->layout));
  for (gint axis = 0; cval != NULL && axis < self->shape.rank; axis++)
    if (self->modes[axis]->border == VAST_BORDER_CONSTANT)
      return cval;
  return WHOLE (0);
}

const VastValue *
vast_window_pad (const VastWindow *self, VastTrace *trace, const VastValue *x,
                 const VastValue *fill)
{
  for (gint axis = 0; axis < self->shape.rank; axis++)
    {
      gint64 before[VAST_MAX_RANK] = { 0 }, after[VAST_MAX_RANK] = { 0 };

      before[axis] = self->before[axis];
      after[axis] = self->shape.shape[axis] - 1 - before[axis];
      if (self->shape.shape[axis] > 1)
        x = vast_lower_pad (trace, x, before, after, self->modes[axis]->padding, fill);
    }
  return x;
}

const VastValue *
vast_window_view_each (const VastWindow *self, VastTrace *trace, const VastValue *padded)
{
  VastLayout layout = *padded->layout;

  if (2 * layout.rank > VAST_MAX_RANK)
    vast_trace_fail (trace, VAST_ERROR_NOT_SUPPORTED, "a filter has a gradient in up to %d axes",
                     VAST_MAX_RANK / 2);
  for (gint axis = 0; trace->error == NULL && axis < self->shape.rank; axis++)
    {
      layout.shape[axis] -= self->shape.shape[axis] - 1;
      vast_layout_append (&layout, self->shape.shape[axis], layout.strides[axis]);
    }
  return vast_trace_view (trace, padded, &layout);
}

/* The offsets of the lines in the window of each line. The lines run along @inner and the axes after it. */
static const VastValue *
list_rows (const VastWindow *self, VastTrace *trace, const VastLayout *source, gint inner)
{
  const VastValue *offsets = WHOLE (0), *is_inside = vast_trace_scalar (trace, VAST_BOOLEAN (TRUE));
  VastLayout table = { .rank = 0 };

  if (2 * inner > VAST_MAX_RANK)
    return vast_fail_null (&trace->error, VAST_ERROR_VALUE,
                           "a window over several axes may only span the first %d",
                           VAST_MAX_RANK / 2 + 1);
  for (gint axis = 0; axis < 2 * inner; axis++)
    vast_layout_append (&table, (axis < inner ? source : &self->shape)->shape[axis % inner], 0);
  for (gint axis = 0; axis < inner; axis++)
    {
      VastLayout steps = table;
      gint64 before = self->before[axis];

      steps.offset = -before;
      steps.strides[axis] = steps.strides[inner + axis] = 1;

      const VastValue *positions = vast_trace_counter (trace, VAST_DTYPE_INT64, &steps);
      const VastValue *folded =
          vast_lower_extend (trace, self->modes[axis]->padding, positions, source->shape[axis],
                             before, self->shape.shape[axis] - 1 - before);

      offsets = PLUS (offsets, TIMES (folded, WHOLE (source->strides[axis])));
      if (self->modes[axis]->border == VAST_BORDER_CONSTANT)
        is_inside = OF2 (LOGICAL_AND, is_inside, IS (positions, folded));
    }
  return WHERE (is_inside, offsets, WHOLE (-1));
}

VastPass
vast_window_plan_pass (const VastWindow *self, VastTrace *trace, const VastValue *x)
{
  VastLayout dense;
  gint inner = x->layout->rank - 1;
  gint64 n_taps = vast_layout_get_size (&self->shape);
  VastPass pass = { .results = vast_trace_allocate (trace, x->dtype, x->layout),
                    .source = vast_trace_pack (trace, x, x->dtype),
                    .size = vast_layout_get_size (x->layout),
                    .length = 1,
                    .step = 1,
                    .width = 1 };

  vast_layout_init (&dense, x->layout->shape, x->layout->rank);
  while (inner > 0 && self->shape.shape[inner] == 1)
    pass.step *= dense.shape[inner--];
  if (inner >= 0)
    {
      pass.length = dense.shape[inner];
      pass.width = self->shape.shape[inner];
      pass.before = self->before[inner];
      pass.border = self->modes[inner]->border;
    }
  pass.n_rows = n_taps / pass.width;
  pass.rows = pass.n_rows > 1 ? list_rows (self, trace, &dense, inner) : NULL;
  pass.rows = pass.rows != NULL
                  ? vast_trace_pack (trace, pass.rows, VAST_DTYPE_INT64)
                  : vast_trace_allocate (trace, VAST_DTYPE_INT64, &(VastLayout){ .rank = 0 });

  gint64 span = vast_trace_share_results (trace, pass.size, n_taps, VAST_PROCEDURE_LANES);

  pass.n_terms = span * n_taps;
  pass.n_items = vast_divide_up (pass.size, span);
  return pass;
}

const VastValue *
vast_window_combine_long (const VastWindow *self, VastTrace *trace, VastPrimitive primitive,
                          const VastValue *x, gint axis, const VastValue *fill)
{
  gint64 width = self->shape.shape[axis], length = x->layout->shape[axis];
  VastWindow line = vast_window_along (self, axis);
  const VastValue *runs = vast_window_pad (&line, trace, x, fill), *result = NULL;

  /* Each element of `runs` combines `size` neighbours. A window has one such run for each bit of its width. */
  for (gint64 size = 1; size <= width && trace->error == NULL; size *= 2)
    {
      const VastValue *part = vast_trace_slice (trace, runs, axis, width % size, length);
      gint64 n_longer = runs->layout->shape[axis] - size;

      if (width & size)
        result = result != NULL ? vast_trace_apply (trace, primitive, result, part, NULL) : part;
      if (2 * size <= width)
        runs =
            vast_trace_apply (trace, primitive, vast_trace_slice (trace, runs, axis, 0, n_longer),
                              vast_trace_slice (trace, runs, axis, size, n_longer), NULL);
    }
  return result != NULL ? result : x;
}

const VastValue *
vast_lower_saturate (VastTrace *trace, const VastValue *x, VastDType dtype)
{
  gint64 least;
  guint64 greatest;

  if (!vast_dtype_is_float (x->dtype) || !vast_dtype_is_integer (dtype))
    return CAST (x, dtype);
  vast_dtype_get_integer_limits (dtype, &least, &greatest, NULL);

  const VastValue *is_below_top = BELOW (x, NUMBER ((gdouble) greatest));
  const VastValue *inside =
      WHERE (is_below_top, OF2 (MAXIMUM, x, NUMBER ((gdouble) least)), NUMBER (0));

  return WHERE (is_below_top, CAST (inside, dtype),
                vast_trace_scalar (trace, VAST_NATURAL (greatest)));
}

VastDType
vast_filter_choose_dtype (VastTrace *trace, const VastOption *option, const VastValue *x,
                          gboolean is_complex)
{
  VastDType dtype = vast_option_get_dtype (
      option, is_complex ? vast_dtype_promote (x->dtype, VAST_DTYPE_COMPLEX64) : x->dtype);

  if (is_complex && !vast_dtype_is_complex (dtype))
    vast_trace_fail (trace, VAST_ERROR_TYPE, "a complex result cannot have the dtype %s",
                     vast_dtype_get_name (dtype));
  return dtype;
}
