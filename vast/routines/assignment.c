/* Writes into arrays and their views. */

#include "vast/routines/masks-private.h"

static const VastValue *
lower_assign (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  vast_trace_write (trace, arrays[0],
                    vast_trace_drop_leading_axes (trace, arrays[1], arrays[0]->layout->rank));
  return arrays[0];
}

VAST_ROUTINE (assign, lower_assign, 2, .effect = VAST_EFFECT_WRITE, .form = VAST_FORM_ELEMENTWISE,
              .array_names = "destination, value");

/**
 * vast_array_assign:
 * @self: the destination, which may be a view
 * @value: an array or a weak scalar that broadcasts to it
 * @error: return location for an error
 *
 * Converts @value and copies it into an array, like `self[...] = value`. If the two overlap, the
 * result is as if @value were read first.
 *
 * Returns: whether it succeeded
 */
gboolean
vast_array_assign (VastArray *self, VastArray *value, GError **error)
{
  VastCall call = { .routine = vast_assign_routine };
  g_autoptr (VastArray) written = vast_dispatch (&call, NULL, VAST_ARRAYS (self, value), error);

  return written != NULL;
}

static const VastValue *
lower_update (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  const gchar *name = call->options[0].text;
  const VastRoutine *operation = vast_find_binary_routine (name);
  const VastValue *target = arrays[0];

  if (operation == NULL)
    {
      vast_trace_fail (trace, VAST_ERROR_VALUE, "'%s' is not an elementwise function of two arrays",
                       name);
      return target;
    }

  const VastValue *result = vast_lower_primitive (trace, operation->variant, arrays);

  vast_trace_write_result (trace, target, result);
  g_prefix_error (&trace->error, "%s: ", name);
  return target;
}

VAST_ROUTINE (update, lower_update, 2, .effect = VAST_EFFECT_WRITE, .form = VAST_FORM_ELEMENTWISE,
              .array_names = "destination, value",
              .options = { { "operation", VAST_OPTION_TEXT, TRUE } });

/**
 * vast_array_update:
 * @self: the destination, which may be a view
 * @operation: the name of an elementwise function of two arrays, such as `add`
 * @value: its second operand
 * @error: return location for an error
 *
 * Applies a function in place, like `self += value`. A result of a wider kind than the array's, such as
 * a float for integers, is refused.
 *
 * Returns: whether it succeeded
 */
gboolean
vast_array_update (VastArray *self, const gchar *operation, VastArray *value, GError **error)
{
  VastCall call = { vast_update_routine, { VAST_TEXT_OPTION (operation) } };

  if (!vast_error_is_set (error) && vast_selection_update (self, operation, value))
    return TRUE;

  g_autoptr (VastArray) written = vast_dispatch (&call, NULL, VAST_ARRAYS (self, value), error);

  return written != NULL;
}
