/* What Vala's chaining methods call. They do not throw, because valac keeps the result of each call that may
 * throw until the end of its block, and a result that is held must be stored. */

#include "vast/array/failure-private.h"
#include "vast/formulas/formulas-private.h"
#include "vast/formulas/formulas.h"

static VastArray *
box_number (const GValue *value)
{
  GType type = G_VALUE_TYPE (value);
  g_auto (GValue) wide = G_VALUE_INIT;

  if (type == G_TYPE_BOOLEAN)
    return vast_array_new_boolean (g_value_get_boolean (value));
  if (type == G_TYPE_UINT64 || type == G_TYPE_ULONG)
    {
      g_value_transform (value, g_value_init (&wide, G_TYPE_UINT64));
      return vast_array_new_uint (g_value_get_uint64 (&wide));
    }
  if (type == G_TYPE_FLOAT || type == G_TYPE_DOUBLE)
    return vast_array_new_double (type == G_TYPE_FLOAT ? g_value_get_float (value)
                                                       : g_value_get_double (value));
  return G_TYPE_IS_FUNDAMENTAL (type)
                 && g_value_transform (value, g_value_init (&wide, G_TYPE_INT64))
             ? vast_array_new_int (g_value_get_int64 (&wide))
             : NULL;
}

static gboolean
add_term (GArray *terms, const GValue *value, GError **error)
{
  VastTerm term = { NULL };

  if (value == NULL)
    ;
  else if (G_VALUE_HOLDS (value, VAST_TYPE_DTYPE))
    term.text = g_strdup (vast_dtype_get_name (g_value_get_enum (value)));
  else if (G_VALUE_HOLDS_STRING (value))
    term.text = g_value_dup_string (value);
  else if (G_VALUE_HOLDS_OBJECT (value))
    {
      if (!vast_array_check (g_value_get_object (value), error))
        return FALSE;
      term.array = g_value_dup_object (value);
    }
  else if ((term.array = box_number (value)) == NULL)
    return vast_fail (error, VAST_ERROR_TYPE, "a %s is neither an array nor a number",
                      G_VALUE_TYPE_NAME (value));
  g_array_append_val (terms, term);
  return TRUE;
}

static VastArray *
apply (VastArray *self, const gchar *routine, const GValue *first, const GValue *second,
       GError **error)
{
  g_autoptr (GArray) terms = vast_terms_new ();

  if (!vast_array_check (self, error))
    return NULL;
  g_array_append_val (terms, (VastTerm){ g_object_ref (self) });
  if (((first != NULL || second != NULL) && !add_term (terms, first, error))
      || (second != NULL && !add_term (terms, second, error)))
    return NULL;
  return vast_call_by_name (routine, (VastTerm *) terms->data, terms->len, NULL, error);
}

/**
 * vast_array_apply:
 * @self: an array, which is the routine's first argument
 * @routine: the name of a function that a formula may call, such as `multiply`
 * @first: (nullable): the next argument: an array, a number, a dtype or text
 * @second: (nullable): the one after that
 *
 * Takes one step of a chain. Vala's `a.times (1.5).minus (b).sqrt ()` is three calls of this function.
 *
 * A step that fails gives an array that holds only its error. Later steps pass that on, and the first other
 * call that takes the array fails with it.
 *
 * Returns: (transfer full): the result
 */
VastArray *
vast_array_apply (VastArray *self, const gchar *routine, const GValue *first, const GValue *second)
{
  g_return_val_if_fail (routine != NULL, NULL);

  GError *error = NULL;
  VastArray *result = apply (self, routine, first, second, &error);

  if (result != NULL)
    return result;
  result = g_object_new (VAST_TYPE_ARRAY, NULL);
  g_object_set_data_full (G_OBJECT (result), VAST_FAILURE_KEY, error,
                          (GDestroyNotify) g_error_free);
  return result;
}
