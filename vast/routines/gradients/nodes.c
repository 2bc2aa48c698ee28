/* The routines by which a graph asks for gradients. They are worked out for each plan, when the extents are known. */

#include "vast/ir/formula-private.h"
#include "vast/routines/gradients/journal-private.h"

static gboolean
check_in_graph (VastTrace *trace)
{
  if (trace->is_eager)
    vast_trace_fail (trace, VAST_ERROR_STATE, "it has a meaning only in a graph");
  return trace->error == NULL;
}

/* What a routine gives that is there for its effect on the journal. */
static const VastValue *
give_nothing (VastTrace *trace)
{
  return vast_trace_copy (trace, WHOLE (0), VAST_DTYPE_BOOL);
}

static const VastValue *
lower_variable (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  if (!vast_dtype_is_inexact (arrays[0]->dtype))
    vast_trace_fail (trace, VAST_ERROR_TYPE,
                     "a gradient is taken for floats or complex numbers, not for %s",
                     vast_dtype_get_name (arrays[0]->dtype));
  if (!check_in_graph (trace))
    return NULL;

  const VastValue *copy = vast_trace_add_variable (trace, arrays[0]);

  return arrays[0]->read_only ? vast_trace_broadcast (trace, copy, copy->layout) : copy;
}

/* A copy that stands for x, and for whose first values a gradient can be asked. */
VAST_ROUTINE (variable, lower_variable, 1, .copies = TRUE, .array_names = "x");

static const VastValue *
lower_write_back (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  if (check_in_graph (trace) && !arrays[0]->read_only)
    vast_trace_write (trace, arrays[0], arrays[1]);
  return arrays[0];
}

/* Gives x what was written to its variable. The variable of a read-only array is read-only, and so unchanged. */
VAST_ROUTINE (write_back, lower_write_back, 2, .effect = VAST_EFFECT_WRITE,
              .array_names = "x, variable");

static const VastValue *
lower_backward (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  gint64 count = vast_call_count_arrays (call), n_variables = call->options[0].integer;

  if (n_variables < 1 || n_variables > count || (count - n_variables) % 2 != 0)
    vast_trace_fail (trace, VAST_ERROR_VALUE,
                     "it takes variables, then outputs, and then a cotangent for each output");
  if (!check_in_graph (trace))
    return NULL;

  gint64 n_outputs = (count - n_variables) / 2;

  for (gint64 i = n_variables; i < n_variables + n_outputs; i++)
    vast_trace_broadcast (trace, arrays[i + n_outputs], arrays[i]->layout);
  if (trace->device != NULL)
    vast_trace_pull_back (trace, arrays, (guint) n_variables, (guint) n_outputs);
  return give_nothing (trace);
}

VAST_ROUTINE (backward, lower_backward, 1, .takes_list = TRUE, .array_names = "arrays",
              .options = { { "n_variables", VAST_OPTION_INTEGER, TRUE } });

static const VastValue *
lower_gradient_of (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  if (!check_in_graph (trace) || trace->device == NULL)
    return vast_trace_allocate (trace, arrays[0]->dtype, arrays[0]->layout);

  const VastVariable *variable = vast_trace_find_variable (trace, arrays[0]);

  if (variable == NULL || variable->gradient == NULL)
    return vast_fail_null (vast_trace_get_error (trace), VAST_ERROR_VALUE,
                           "no 'backward' before it lists the variable");
  return vast_trace_copy (trace, variable->gradient, variable->gradient->dtype);
}

/* What the latest `backward` found for a variable. */
VAST_ROUTINE (gradient_of, lower_gradient_of, 1, .array_names = "variable");

static const VastValue *
lower_checkpoint (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  if (check_in_graph (trace))
    (call->options[0].integer ? vast_trace_end_checkpoint : vast_trace_begin_checkpoint) (trace);
  return give_nothing (trace);
}

VAST_ROUTINE (checkpoint, lower_checkpoint, 0, .array_names = "",
              .options = { { "ends", VAST_OPTION_BOOLEAN } });

static const VastValue *
lower_stop_gradient (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  return vast_trace_copy (trace, arrays[0], arrays[0]->dtype);
}

VAST_ROUTINE (stop_gradient, lower_stop_gradient, 1, .copies = TRUE, .array_names = "x",
              .gradient = vast_no_gradient);

/**
 * vast_stop_gradient:
 * @x: an array
 * @error: return location for an error
 *
 * Makes a copy that counts as a constant when a gradient is taken.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_stop_gradient (VastArray *x, GError **error)
{
  return vast_dispatch (&(VastCall){ .routine = vast_stop_gradient_routine }, NULL, VAST_ARRAYS (x),
                        error);
}
