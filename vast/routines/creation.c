/* Arrays that hold one value throughout. */

#include "vast/routines/routines-private.h"

typedef enum
{
  EMPTY,
  ZEROS,
  ONES,
  FULL,
  N_FILLINGS,
} Filling;

enum
{
  DTYPE,
  SHAPE,
};

static const VastValue *
fill (VastTrace *trace, const VastCall *call, const VastValue *value, VastDType natural,
      const VastLayout *shape)
{
  Filling filling = call->routine->variant;
  VastDType dtype = vast_option_get_dtype (&call->options[DTYPE], natural);

  if (filling == EMPTY)
    return vast_trace_allocate (trace, dtype, shape);
  return vast_trace_fill (
      trace, filling == FULL ? value : vast_trace_scalar (trace, VAST_INTEGER (filling == ONES)),
      dtype, shape);
}

static const VastValue *
lower_shaped (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  VastLayout shape;

  if (!vast_option_get_shape (&call->options[SHAPE], trace, &shape))
    return NULL;
  return fill (trace, call, arrays[0], arrays[0] != NULL ? arrays[0]->dtype : VAST_DTYPE_FLOAT64,
               &shape);
}

static const VastValue *
lower_like (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  return fill (trace, call, arrays[1], arrays[0]->dtype, arrays[0]->layout);
}

#define SHAPED(name, filling)                                \
  [filling] = { name,                                        \
                lower_shaped,                                \
                (filling) == FULL,                           \
                .variant = (filling),                        \
                .gives_arrays = TRUE,                        \
                .array_names = "fill_value",                 \
                .options = { { "dtype", VAST_OPTION_DTYPE }, \
                             { "shape", VAST_OPTION_INTEGERS, TRUE } } }
#define LIKE(name, filling)                                    \
  [N_FILLINGS + (filling)] = { name,                           \
                               lower_like,                     \
                               1 + ((filling) == FULL),        \
                               .variant = (filling),           \
                               .gives_arrays = TRUE,           \
                               .array_names = "x, fill_value", \
                               .options = { { "dtype", VAST_OPTION_DTYPE } } }

const VastRoutine vast_creation_routines[] = {
  SHAPED ("empty", EMPTY),  SHAPED ("zeros", ZEROS),    SHAPED ("ones", ONES),
  SHAPED ("full", FULL),    LIKE ("empty_like", EMPTY), LIKE ("zeros_like", ZEROS),
  LIKE ("ones_like", ONES), LIKE ("full_like", FULL),   { NULL },
};

static VastArray *
create (Filling filling, VastDevice *device, VastDType dtype, const gint64 *shape, gsize rank,
        VastArray *value, GError **error)
{
  VastCall call = { &vast_creation_routines[filling],
                    { VAST_DTYPE_OPTION (dtype), VAST_LIST_OPTION (shape, rank) } };

  return vast_dispatch (&call, device, VAST_ARRAYS (value), error);
}

static VastArray *
create_like (Filling filling, VastArray *x, VastDType dtype, VastArray *value, GError **error)
{
  VastCall call = { &vast_creation_routines[N_FILLINGS + filling], { VAST_DTYPE_OPTION (dtype) } };

  return vast_dispatch (&call, NULL, VAST_ARRAYS (x, value), error);
}

/**
 * vast_empty:
 * @device: (nullable): the device, or %NULL for the default
 * @dtype: the dtype, or %VAST_DTYPE_INVALID for float64
 * @shape: (array length=rank) (nullable): the extent of each axis
 * @rank: the number of axes
 * @error: return location for an error
 *
 * Creates an array whose elements are unspecified.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_empty (VastDevice *device, VastDType dtype, const gint64 *shape, gsize rank, GError **error)
{
  return create (EMPTY, device, dtype, shape, rank, NULL, error);
}

/**
 * vast_empty_like:
 * @x: an array
 * @dtype: the dtype, or %VAST_DTYPE_INVALID for that of @x
 * @error: return location for an error
 *
 * Like [func@Vast.empty], with the shape and the device of @x.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_empty_like (VastArray *x, VastDType dtype, GError **error)
{
  return create_like (EMPTY, x, dtype, NULL, error);
}

/**
 * vast_zeros:
 * @device: (nullable): the device, or %NULL for the default
 * @dtype: the dtype, or %VAST_DTYPE_INVALID for float64
 * @shape: (array length=rank) (nullable): the extent of each axis
 * @rank: the number of axes
 * @error: return location for an error
 *
 * Creates an array of zeros.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_zeros (VastDevice *device, VastDType dtype, const gint64 *shape, gsize rank, GError **error)
{
  return create (ZEROS, device, dtype, shape, rank, NULL, error);
}

/**
 * vast_zeros_like:
 * @x: an array
 * @dtype: the dtype, or %VAST_DTYPE_INVALID for that of @x
 * @error: return location for an error
 *
 * Like [func@Vast.zeros], with the shape and the device of @x.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_zeros_like (VastArray *x, VastDType dtype, GError **error)
{
  return create_like (ZEROS, x, dtype, NULL, error);
}

/**
 * vast_ones:
 * @device: (nullable): the device, or %NULL for the default
 * @dtype: the dtype, or %VAST_DTYPE_INVALID for float64
 * @shape: (array length=rank) (nullable): the extent of each axis
 * @rank: the number of axes
 * @error: return location for an error
 *
 * Creates an array of ones.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_ones (VastDevice *device, VastDType dtype, const gint64 *shape, gsize rank, GError **error)
{
  return create (ONES, device, dtype, shape, rank, NULL, error);
}

/**
 * vast_ones_like:
 * @x: an array
 * @dtype: the dtype, or %VAST_DTYPE_INVALID for that of @x
 * @error: return location for an error
 *
 * Like [func@Vast.ones], with the shape and the device of @x.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_ones_like (VastArray *x, VastDType dtype, GError **error)
{
  return create_like (ONES, x, dtype, NULL, error);
}

/**
 * vast_full:
 * @device: (nullable): the device, or %NULL for the default
 * @dtype: the dtype, or %VAST_DTYPE_INVALID for that of @value
 * @shape: (array length=rank) (nullable): the extent of each axis
 * @rank: the number of axes
 * @value: a weak scalar, or an array that broadcasts to the result
 * @error: return location for an error
 *
 * Creates an array that holds @value throughout.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_full (VastDevice *device, VastDType dtype, const gint64 *shape, gsize rank, VastArray *value,
           GError **error)
{
  return create (FULL, device, dtype, shape, rank, value, error);
}

/**
 * vast_full_like:
 * @x: an array
 * @dtype: the dtype, or %VAST_DTYPE_INVALID for that of @x
 * @value: a weak scalar, or an array that broadcasts to the result
 * @error: return location for an error
 *
 * Like [func@Vast.full], with the shape and the device of @x.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_full_like (VastArray *x, VastDType dtype, VastArray *value, GError **error)
{
  return create_like (FULL, x, dtype, value, error);
}
