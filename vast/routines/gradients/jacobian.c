/* A Jacobian, a row at a time. Every row has the same plan. */

#include "vast/routines/gradients/tape-private.h"

/* Adds to each list of @rows the gradient of one element of an output. */
static gboolean
add_row (VastTape *self, guint output, VastArray *numbers, gint64 element, GPtrArray *rows,
         GError **error)
{
  g_autofree VastArray **cotangents = g_new0 (VastArray *, self->outputs->len);
  g_autoptr (VastArray) wanted = vast_array_new_int (element);
  g_autoptr (VastArray) unit = vast_equal (numbers, wanted, error);

  cotangents[output] = unit;

  g_autoptr (GPtrArray) gradients =
      unit != NULL ? vast_tape_compute (self, cotangents, FALSE, error) : NULL;

  for (guint i = 0; gradients != NULL && i < gradients->len; i++)
    {
      if (i == rows->len)
        g_ptr_array_add (rows, vast_arrays_new ());
      g_ptr_array_add (rows->pdata[i], g_object_ref (gradients->pdata[i]));
    }
  return gradients != NULL;
}

/* An output without elements has one row, which is dropped here. */
static VastArray *
join_rows (const GPtrArray *rows, const VastLayout *output, GError **error)
{
  const VastLayout *input = &VAST_ARRAY (rows->pdata[0])->layout;
  g_autoptr (VastArray) stack = vast_stack ((VastArray **) rows->pdata, rows->len, 0, error);
  g_autoptr (VastArray) kept =
      vast_array_slice_axis (stack, 0, 0, vast_layout_get_size (output), 1, error);
  gint64 shape[2 * VAST_MAX_RANK];

  memcpy (shape, output->shape, output->rank * sizeof (gint64));
  memcpy (shape + output->rank, input->shape, input->rank * sizeof (gint64));
  return vast_reshape (kept, shape, output->rank + input->rank, VAST_COPY_IF_NEEDED, error);
}

static VastArray *
number_elements (VastDevice *device, const VastLayout *shape, GError **error)
{
  g_autoptr (VastArray) zero = vast_array_new_int (0);
  g_autoptr (VastArray) one = vast_array_new_int (1);
  g_autoptr (VastArray) size = vast_array_new_int (vast_layout_get_size (shape));
  g_autoptr (VastArray) flat = vast_arange (device, VAST_DTYPE_INT64, zero, size, one, error);

  return vast_reshape (flat, shape->shape, shape->rank, VAST_COPY_IF_NEEDED, error);
}

/**
 * vast_tape_compute_jacobians:
 * @self: a tape that has ended
 * @output: the position of an output that holds floats, in the order in which they were added
 * @n_jacobians: (out): the number of variables
 * @error: return location for an error
 *
 * Computes the derivative of each element of an output by each element of each variable. A result has the axes of
 * the output and then those of the variable. It takes one backward pass for each element of the output.
 *
 * Returns: (array length=n_jacobians) (transfer full): an array for each variable in order, followed by %NULL
 */
VastArray **
vast_tape_compute_jacobians (VastTape *self, guint output, gsize *n_jacobians, GError **error)
{
  g_return_val_if_fail (VAST_IS_TAPE (self) && n_jacobians != NULL, NULL);

  *n_jacobians = 0;
  if (!vast_tape_check_ended (self, error))
    return NULL;
  if (output >= self->outputs->len)
    return vast_fail_null (error, VAST_ERROR_INDEX, "the tape has no output %u", output);

  const VastArrayType *type = &g_array_index (self->outputs, VastTapeOutput, output).type;
  gint64 size = vast_layout_get_size (&type->layout);

  if (!vast_dtype_is_float (type->dtype) || size == VAST_UNKNOWN)
    return vast_fail_null (
        error, VAST_ERROR_TYPE,
        "a Jacobian is taken of floats of a known shape, not of %s with the shape %s",
        vast_dtype_get_name (type->dtype), VAST_SHAPE_TEXT (&type->layout));

  g_autoptr (VastArray) numbers = number_elements (self->device, &type->layout, error);
  g_autoptr (GPtrArray) rows = g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref);

  for (gint64 element = 0; element < MAX (size, 1); element++)
    if (!add_row (self, output, numbers, element, rows, error))
      return NULL;

  GPtrArray *jacobians = vast_arrays_new ();

  for (guint i = 0; i < rows->len; i++)
    g_ptr_array_add (jacobians, join_rows (rows->pdata[i], &type->layout, error));

  VastArray **results = vast_arrays_finish (jacobians);

  *n_jacobians = results != NULL ? rows->len : 0;
  return results;
}
