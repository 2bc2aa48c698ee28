/* The values of an array between its elements. Each is a gather or a blend of gathers, so it fuses with what computes
 * its coordinates. The indices are folded into the array, and so need no check. */

#include "vast/ir/formula-private.h"
#include "vast/routines/ndimage/ndimage-private.h"

/* Linear interpolation reads 2^rank elements. */
#define MAX_LINEAR_RANK 8

enum
{
  MODE,
  DTYPE,
  ORDER,
  SHAPE,
};

/* The neighbours of the points along one axis. The nearest one is the first. */
typedef struct
{
  const VastValue *indices[2];
  const VastValue *are_inside[2]; /* NULL if they always are */
  const VastValue *share;         /* of the second */
} Neighbours;

typedef struct
{
  VastTrace *trace;
  const VastValue *x, *fill;
  const VastLayout *shape;
  VastDType dtype; /* of the blend */
  gint64 order;
  Neighbours neighbours[VAST_MAX_RANK];
} Sampler;

static const VastValue *
remove_periods (VastTrace *trace, const VastValue *c, gint64 period)
{
  return MINUS (c, TIMES (OF (FLOOR, OVER (c, WHOLE (period))), WHOLE (period)));
}

/* Brings a coordinate to within one step of the array. SciPy rounds only after that, so which way a tie goes depends
 * on these formulas. Its `wrap` lays the last element on the first. */
static const VastValue *
fold (VastTrace *trace, const VastValue *c, gint64 length, const VastBorderMode *mode)
{
  const VastValue *is_before = BELOW (c, WHOLE (0)), *last = WHOLE (length - 1);
  gint64 period = 2 * length - (mode->border == VAST_BORDER_MIRROR ? 2 : 0);

  if (mode->border == VAST_BORDER_CONSTANT)
    return c;
  if (mode->border == VAST_BORDER_NEAREST || length == 1)
    return OF2 (MINIMUM, OF2 (MAXIMUM, c, WHOLE (0)), last);
  if (mode->border == VAST_BORDER_WRAP && mode->is_grid)
    return remove_periods (trace, c, length);
  if (mode->border == VAST_BORDER_WRAP)
    {
      const VastValue *rest = remove_periods (trace, OF (ABS, c), length - 1);

      return WHERE (is_before, MINUS (last, rest), WHERE (BELOW (last, c), rest, c));
    }

  const VastValue *rest = remove_periods (trace, OF (ABS, c), period);
  const VastValue *back = MINUS (WHOLE (period), rest), *is_forth = BELOW (rest, WHOLE (length));

  if (mode->border == VAST_BORDER_MIRROR)
    return WHERE (WHERE (is_before, BELOW (rest, last), is_forth), rest, back);
  return WHERE (is_before, WHERE (BELOW (WHOLE (length), rest), back, MINUS (rest, WHOLE (1))),
                WHERE (is_forth, rest, MINUS (back, WHOLE (1))));
}

/* Gives whether the points lie within the array, which those with a coordinate of NaN do not. */
static const VastValue *
find_neighbours (Sampler *self, gint axis, const VastValue *c, const VastBorderMode *mode)
{
  VastTrace *trace = self->trace;
  Neighbours *neighbours = &self->neighbours[axis];
  gint64 length = self->x->layout->shape[axis];
  gboolean is_constant = mode->border == VAST_BORDER_CONSTANT;
  gint64 margin = !is_constant || mode->is_grid;
  gboolean mirrors = !mode->is_grid && (is_constant || mode->border == VAST_BORDER_WRAP);

  c = fold (trace, c, length, mode);

  const VastValue *is_inside = OF2 (LOGICAL_AND, OF2 (LESS_EQUAL, WHOLE (-margin), c),
                                    OF2 (LESS_EQUAL, c, WHOLE (length - 1 + margin)));

  c = WHERE (is_inside, c, WHOLE (0));

  const VastValue *start = OF (FLOOR, self->order > 0 ? c : PLUS (c, NUMBER (0.5)));
  /* A float32 may round the end of a long axis up. */
  const VastValue *first =
      OF2 (MINIMUM, CAST (start, length < G_MAXINT32 / 8 ? VAST_DTYPE_INT32 : VAST_DTYPE_INT64),
           WHOLE (length));

  neighbours->share = MINUS (c, start);
  for (gint i = 0; i <= self->order; i++)
    {
      const VastValue *positions = i > 0 ? PLUS (first, WHOLE (1)) : first;

      neighbours->indices[i] =
          vast_lower_extend (trace, mirrors ? "reflect" : mode->padding, positions, length, 1, 2);
      if (is_constant && mode->is_grid)
        neighbours->are_inside[i] = IS (positions, neighbours->indices[i]);
    }
  return is_inside;
}

/* Interpolates along the axes from @axis on. @picks has the indices along the others. */
static const VastValue *
blend (const Sampler *self, gint axis, VastPick *picks)
{
  VastTrace *trace = self->trace;
  const Neighbours *neighbours = &self->neighbours[axis];
  const VastValue *values[2] = { NULL };

  if (axis == self->x->layout->rank)
    return CAST (vast_trace_pick (trace, self->x, self->shape, picks), self->dtype);
  for (gint i = 0; i < (self->order > 0 ? 2 : 1); i++)
    {
      picks[axis].index = neighbours->indices[i];
      values[i] = blend (self, axis + 1, picks);
      if (neighbours->are_inside[i] != NULL)
        values[i] = WHERE (neighbours->are_inside[i], values[i], self->fill);
    }
  if (self->order <= 0)
    return values[0];

  const VastValue *share = CAST (neighbours->share, vast_dtype_get_real (self->dtype));

  return PLUS (TIMES (values[0], MINUS (WHOLE (1), share)), TIMES (values[1], share));
}

/* An integer result is rounded, with ties going away from 0. */
static const VastValue *
finish (VastTrace *trace, const VastValue *values, VastDType dtype)
{
  if (vast_dtype_is_integer (dtype) && vast_dtype_is_float (values->dtype))
    values = PLUS (values, OF2 (COPYSIGN, NUMBER (0.5), values));
  return vast_lower_saturate (trace, values, dtype);
}

static gboolean
check_sampling (VastTrace *trace, const VastLayout *source, gint64 order, const VastLayout *shape)
{
  if (order < 0 || order > 1)
    vast_trace_fail (trace, VAST_ERROR_NOT_SUPPORTED,
                     "it has the orders 0 and 1, but not %" G_GINT64_FORMAT, order);
  if (source->rank == 0 || (order > 0 && source->rank > MAX_LINEAR_RANK))
    vast_trace_fail (trace, VAST_ERROR_VALUE, "it interpolates in 1 to %d axes, not in %d",
                     MAX_LINEAR_RANK, source->rank);
  if (vast_layout_get_size (source) == 0 && vast_layout_get_size (shape) != 0)
    vast_trace_fail (trace, VAST_ERROR_VALUE, "an array of shape %s has no value to give",
                     VAST_SHAPE_TEXT (source));
  return trace->error == NULL;
}

/* @coordinates has floats of one dtype for each axis of @x, which broadcast to @shape. */
static const VastValue *
sample (VastTrace *trace, const VastCall *call, const VastValue *x,
        const VastValue *const *coordinates, const VastValue *cval, const VastLayout *shape)
{
  const VastOption *mode = &call->options[MODE];
  VastDType dtype =
      vast_filter_choose_dtype (trace, &call->options[DTYPE], x, vast_dtype_is_complex (x->dtype));
  Sampler sampler = { trace, x, .shape = shape, .order = call->options[ORDER].integer };
  const VastValue *is_inside = vast_trace_scalar (trace, VAST_BOOLEAN (TRUE));
  const VastBorderMode *modes[VAST_MAX_RANK];
  VastPick picks[VAST_MAX_RANK] = { { NULL } };

  if (cval != NULL && cval->layout->rank > 0)
    vast_trace_fail (trace, VAST_ERROR_VALUE, "cval is one number, not an array of shape %s",
                     VAST_SHAPE_TEXT (cval->layout));
  if (!check_sampling (trace, x->layout, sampler.order, shape)
      || !vast_border_modes_parse (mode->is_given ? mode->text : "constant", x->layout->rank, modes,
                                   &trace->error))
    return NULL;
  if (vast_trace_only_infers (trace, shape))
    return vast_trace_allocate (trace, dtype, shape);

  cval = cval != NULL ? cval : WHOLE (0);
  sampler.dtype = sampler.order == 0 && x->dtype == dtype ? dtype
                  : vast_dtype_is_inexact (dtype)         ? vast_dtype_promote (x->dtype, dtype)
                                                          : vast_trace_get_widest_float (trace);
  sampler.fill = finish (trace, cval, sampler.dtype);
  for (gint axis = 0; axis < x->layout->rank; axis++)
    is_inside = OF2 (LOGICAL_AND, is_inside,
                     find_neighbours (&sampler, axis, coordinates[axis], modes[axis]));
  return vast_trace_fill (
      trace, finish (trace, WHERE (is_inside, blend (&sampler, 0, picks), sampler.fill), dtype),
      dtype, shape);
}

static const VastValue *
take_row (VastTrace *trace, const VastValue *x, gint64 row)
{
  return vast_trace_drop_axes (trace, vast_trace_slice (trace, x, 0, row, 1), 1);
}

static const VastValue *
to_reals (VastTrace *trace, const VastValue *x, VastDType dtype)
{
  if (vast_dtype_is_complex (x->dtype))
    vast_trace_fail (trace, VAST_ERROR_TYPE, "a coordinate cannot be complex");
  return CAST (x, dtype);
}

static const VastValue *
lower_map_coordinates (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  const VastValue *x = arrays[0], *points = arrays[1], *coordinates[VAST_MAX_RANK] = { NULL };
  gboolean is_single = points->dtype == VAST_DTYPE_FLOAT32
                       && vast_option_get_dtype (&call->options[DTYPE], x->dtype) == points->dtype;
  VastLayout shape;

  if (points->layout->rank == 0 || !vast_extents_agree (points->layout->shape[0], x->layout->rank))
    return vast_fail_null (&trace->error, VAST_ERROR_VALUE,
                           "the coordinates need %d rows, and have the shape %s", x->layout->rank,
                           VAST_SHAPE_TEXT (points->layout));
  vast_layout_init (&shape, points->layout->shape + 1, points->layout->rank - 1);
  for (gint axis = 0; axis < x->layout->rank; axis++)
    coordinates[axis] = to_reals (trace, take_row (trace, points, axis),
                                  is_single ? points->dtype : vast_trace_get_widest_float (trace));
  return sample (trace, call, x, coordinates, arrays[2], &shape);
}

VAST_ROUTINE (ndimage_map_coordinates, lower_map_coordinates, 3, .n_optional = 1,
              .array_names = "x, coordinates, cval",
              .options = { { "mode", VAST_OPTION_TEXT },
                           { "dtype", VAST_OPTION_DTYPE },
                           { "order", VAST_OPTION_INTEGER, TRUE } });

/**
 * vast_ndimage_map_coordinates:
 * @x: an array
 * @coordinates: an array whose first axis has a coordinate for each axis of @x
 * @order: 0 for the nearest element, or 1 for linear interpolation
 * @mode: (nullable): `constant`, `grid-constant`, `nearest`, `reflect`, `mirror`, `wrap` or
 *   `grid-wrap`, as SciPy means them; %NULL is the first
 * @cval: (nullable): the value outside for the constant modes, or %NULL for 0
 * @dtype: the dtype of the result, or %VAST_DTYPE_INVALID for that of @x
 * @error: return location for an error
 *
 * Finds the values of an array at any points. An integer result is rounded. A point with a
 * coordinate of NaN gets @cval.
 *
 * Returns: (transfer full): a new array, with the other axes of @coordinates
 */
VastArray *
vast_ndimage_map_coordinates (VastArray *x, VastArray *coordinates, gint64 order, const gchar *mode,
                              VastArray *cval, VastDType dtype, GError **error)
{
  VastCall call = { vast_ndimage_map_coordinates_routine,
                    { VAST_TEXT_OPTION (mode), VAST_DTYPE_OPTION (dtype),
                      VAST_INTEGER_OPTION (order) } };

  return vast_dispatch (&call, NULL, VAST_ARRAYS (x, coordinates, cval), error);
}

/* Whether the matrix has the offset as a further column. Such a matrix may also have the row 0, …, 0, 1. */
static gboolean
check_matrix (VastTrace *trace, const VastValue *matrix, gint n_rows, gint n_columns)
{
  const VastLayout *layout = matrix->layout;
  gboolean has_offset = layout->rank == 2 && layout->shape[1] == n_columns + 1;

  if (has_offset && layout->shape[0] == n_rows + 1)
    {
      const VastValue *last = take_row (trace, matrix, n_rows);
      const VastValue *is_corner =
          IS (vast_trace_positions (trace, last->layout, 0, 0), WHOLE (n_columns));

      vast_trace_require (trace, IS (last, is_corner), VAST_ERROR_VALUE,
                          "the last row of a homogeneous matrix must be 0, …, 0, 1");
    }
  else if (layout->rank < 1 || layout->rank > 2 || !vast_extents_agree (layout->shape[0], n_rows)
           || !(has_offset || vast_extents_agree (layout->shape[layout->rank - 1], n_columns)))
    vast_trace_fail (trace, VAST_ERROR_VALUE, "a matrix of shape %s does not map %d axes to %d",
                     VAST_SHAPE_TEXT (layout), n_columns, n_rows);
  return has_offset;
}

static const VastValue *
lower_affine_transform (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  VastDType real = vast_trace_get_widest_float (trace);
  const VastValue *x = arrays[0], *coordinates[VAST_MAX_RANK] = { NULL };
  const VastValue *matrix = to_reals (trace, arrays[1], real);
  const VastValue *offset = to_reals (trace, arrays[2] != NULL ? arrays[2] : WHOLE (0), real);
  VastLayout shape = *x->layout;

  if (call->options[SHAPE].is_given
      && !vast_option_get_shape (&call->options[SHAPE], trace, &shape))
    return NULL;

  gboolean has_offset = check_matrix (trace, matrix, x->layout->rank, shape.rank);

  offset = vast_trace_broadcast (trace, offset, &(VastLayout){ 1, 0, { x->layout->rank } });
  if (!vast_trace_check_shape (trace, &shape))
    return NULL;
  for (gint axis = 0; axis < x->layout->rank && trace->device != NULL; axis++)
    {
      const VastValue *row = take_row (trace, matrix, axis);

      coordinates[axis] =
          has_offset ? take_row (trace, row, shape.rank) : take_row (trace, offset, axis);
      for (gint column = 0; column < shape.rank; column++)
        if (row->layout->rank > 0 || column == axis)
          coordinates[axis] =
              PLUS (coordinates[axis],
                    TIMES (CAST (vast_trace_positions (trace, &shape, column, 0), real),
                           row->layout->rank > 0 ? take_row (trace, row, column) : row));
    }
  return sample (trace, call, x, coordinates, arrays[3], &shape);
}

VAST_ROUTINE (ndimage_affine_transform, lower_affine_transform, 4, .n_optional = 2,
              .array_names = "x, matrix, offset, cval",
              .options = { { "mode", VAST_OPTION_TEXT },
                           { "dtype", VAST_OPTION_DTYPE },
                           { "order", VAST_OPTION_INTEGER, TRUE },
                           { "shape", VAST_OPTION_INTEGERS } });

/**
 * vast_ndimage_affine_transform:
 * @x: an array
 * @matrix: a matrix, its diagonal, or a homogeneous matrix that holds the offset too
 * @offset: (nullable): a number, one for each axis of @x, or %NULL for 0
 * @shape: (array length=rank) (nullable): the shape of the result
 * @rank: its number of axes, or 0 for the shape of @x
 * @order: 0 for the nearest element, or 1 for linear interpolation
 * @mode: (nullable): as for [func@Vast.ndimage_map_coordinates]
 * @cval: (nullable): the value outside for the constant modes, or %NULL for 0
 * @dtype: the dtype of the result, or %VAST_DTYPE_INVALID for that of @x
 * @error: return location for an error
 *
 * Rotates, scales, shears or shifts an array. The result at the position p is the value of @x at
 * @matrix p + @offset.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_ndimage_affine_transform (VastArray *x, VastArray *matrix, VastArray *offset,
                               const gint64 *shape, gsize rank, gint64 order, const gchar *mode,
                               VastArray *cval, VastDType dtype, GError **error)
{
  VastCall call = { vast_ndimage_affine_transform_routine,
                    { VAST_TEXT_OPTION (mode), VAST_DTYPE_OPTION (dtype),
                      VAST_INTEGER_OPTION (order) } };

  if (rank > 0)
    call.options[SHAPE] = VAST_LIST_OPTION (shape, rank);
  return vast_dispatch (&call, NULL, VAST_ARRAYS (x, matrix, offset, cval), error);
}
