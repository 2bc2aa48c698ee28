/* Checks of values, for functions that are built from routines. */

#include "vast/routines/routines-private.h"

static GEnumClass *
get_error_codes (void)
{
  static GEnumClass *codes;

  if (g_once_init_enter (&codes))
    g_once_init_leave (&codes, g_type_class_ref (VAST_TYPE_ERROR));
  return codes;
}

/* The result is empty. */
static const VastValue *
lower_require (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  const GEnumValue *code = g_enum_get_value_by_nick (get_error_codes (), call->options[1].text);

  if (code == NULL)
    return vast_fail_null (&trace->error, VAST_ERROR_VALUE, "there is no error '%s'",
                           call->options[1].text);
  trace->routine_name = NULL; /* the message is the caller's own */
  vast_trace_require (trace, arrays[0], code->value, call->options[0].text);
  return vast_trace_allocate (trace, VAST_DTYPE_BOOL, &(VastLayout){ 1 });
}

VAST_ROUTINE (require, lower_require, 1, .array_names = "condition",
              .options = { { "message", VAST_OPTION_TEXT, TRUE },
                           { "error", VAST_OPTION_TEXT, TRUE } });

/**
 * vast_require:
 * @condition: an array
 * @code: the code of the error
 * @message: its whole message
 * @error: return location for an error
 *
 * Fails with an error of your choice if an element of @condition is false or 0. It waits for the
 * condition. In a graph, each run makes the check, and fails before the calls that follow it.
 *
 * Returns: whether the condition holds, or the check has been recorded
 */
gboolean
vast_require (VastArray *condition, VastError code, const gchar *message, GError **error)
{
  const GEnumValue *named = g_enum_get_value (get_error_codes (), (gint) code);
  VastCall call = { vast_require_routine,
                    { VAST_TEXT_OPTION (message),
                      VAST_TEXT_OPTION (named != NULL ? named->value_nick : NULL) } };
  g_autoptr (VastArray) empty = vast_dispatch (&call, NULL, VAST_ARRAYS (condition), error);
  g_autofree gchar *prefixed = empty == NULL ? g_strconcat ("require: ", message, NULL) : NULL;

  if (empty == NULL && message != NULL && error != NULL
      && g_str_equal ((*error)->message, prefixed))
    g_strlcpy ((*error)->message, message, strlen (prefixed));
  return empty != NULL;
}
