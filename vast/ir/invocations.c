/* The statements that become steps of their own: operations, procedures, library calls and checks. */

#include "vast/ir/trace-private.h"

/* The floats from the first part of a complex value to its last. */
static const VastLayout *
measure_reach (VastTrace *self, const VastValue *value)
{
  gint64 lowest, highest;

  if (!vast_dtype_is_complex (value->dtype))
    return NULL;
  vast_layout_get_bounds (value->layout, &lowest, &highest);
  return vast_layout_set_intern (
      self->layouts, &(VastLayout){ 1, 2 * lowest, { 2 * (highest + 1 - lowest) }, { 1 } });
}

void
vast_trace_invoke (VastTrace *self, VastInvocation invocation, const VastValue *const *values,
                   const VastMapFlags *access, guint n_values)
{
  VastTraceArgument *arguments = vast_trace_reserve (self, n_values * sizeof *arguments);
  VastStatement statement = { .kind = VAST_STATEMENT_INVOKE,
                              .invocation = vast_trace_keep (self, &invocation, sizeof invocation),
                              .n_arguments = n_values,
                              .arguments = arguments };

  for (guint i = 0; i < n_values; i++)
    {
      const VastValue *value =
          values[i]->is_weak ? values[i] : vast_trace_materialize (self, values[i]);

      self->looks_at_scalars |= value->is_weak;
      arguments[i] =
          (VastTraceArgument){ { *value->variable, value->layout, measure_reach (self, value) },
                               value->dtype,
                               value->is_weak,
                               (access[i] & VAST_MAP_WRITE) && !values[i]->read_only };
    }
  g_array_append_val (self->statements, statement);
}

static void
invoke_built_in (VastTrace *self, VastInvocation invocation, const VastValue *const *values,
                 guint n_values, guint written)
{
  VastMapFlags access[8 * sizeof written];

  for (guint i = 0; i < n_values; i++)
    access[i] = written >> i & 1 ? VAST_MAP_WRITE : VAST_MAP_READ;
  if (self->error == NULL)
    vast_trace_invoke (self, invocation, values, access, n_values);
}

void
vast_trace_call_procedure (VastTrace *self, const VastProcedureCall *call,
                           const VastValue *const *values, guint n_values, guint written)
{
  if (call->n_items > 0)
    invoke_built_in (self, (VastInvocation){ VAST_STEP_PROCEDURE, .procedure = *call }, values,
                     n_values, written);
}

void
vast_trace_call_library (VastTrace *self, const VastLibraryCall *call,
                         const VastValue *const *values, guint n_values, guint written)
{
  gboolean is_own = vast_trace_has_library (self, call->function, call->dtype);

  g_assert (is_own || vast_library_function_may_pass_through_host (call->function));
  self->has_check |= !is_own;
  invoke_built_in (
      self,
      (VastInvocation){ is_own ? VAST_STEP_LIBRARY : VAST_STEP_HOST_LIBRARY, .library = *call },
      values, n_values, written);
}

void
vast_trace_check (VastTrace *self, VastCheck check, const VastValue *const *statuses,
                  guint n_statuses, const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree gchar *cause = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_autofree gchar *message = self->routine_name != NULL
                                  ? g_strconcat (self->routine_name, ": ", cause, NULL)
                                  : g_steal_pointer (&cause);

  self->has_check = TRUE;
  invoke_built_in (
      self,
      (VastInvocation){ VAST_STEP_CHECK, .check = check,
                        .message = vast_trace_keep (self, message, strlen (message) + 1) },
      statuses, n_statuses, 0);
}

void
vast_trace_require (VastTrace *self, const VastValue *condition, VastError code,
                    const gchar *message)
{
  const VastValue *holds = vast_trace_reduce (
      self, VAST_REDUCER_MINIMUM, vast_trace_cast (self, condition, VAST_DTYPE_BOOL), G_MAXUINT64);

  vast_trace_check (self, (VastCheck){ TRUE, TRUE, code }, &holds, 1, "%s", message);
}
