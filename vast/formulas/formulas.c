#include "vast/formulas/formulas.h"
#include "vast/formulas/formulas-private.h"
#include "vast/routines/routines.h"
#include "vast/runtime/calls/deferral.h"

#define MAX_LENGTH 16384

static gboolean
check_text (const gchar *text, const gchar *what, GError **error)
{
  if (strnlen (text, MAX_LENGTH + 1) > MAX_LENGTH)
    return vast_fail (error, VAST_ERROR_VALUE, "%s is longer than the limit of %d bytes", what,
                      MAX_LENGTH);
  return g_utf8_validate (text, -1, NULL)
         || vast_fail (error, VAST_ERROR_VALUE, "%s is not UTF-8", what);
}

static gboolean
add_variable (GHashTable *variables, const gchar *name, VastArray *value, GError **error)
{
  VastLexeme lexeme = vast_lexeme_read (name);

  if (lexeme.kind != VAST_LEXEME_NAME || !vast_lexeme_is (lexeme, name))
    return vast_fail (error, VAST_ERROR_VALUE, "'%s' cannot be a name in a formula", name);
  if (g_hash_table_contains (variables, name))
    return vast_fail (error, VAST_ERROR_VALUE, "the name '%s' is given twice", name);
  if (!vast_array_check (value, error))
    {
      g_prefix_error (error, "'%s': ", name);
      return FALSE;
    }
  return g_hash_table_insert (variables, g_strdup (name), g_object_ref (value));
}

static gboolean
add_variables (GHashTable *variables, const gchar *list, VastArray **values, gsize count,
               const gchar *what, GError **error)
{
  if (list != NULL && !check_text (list, "the list of names", error))
    return FALSE;

  g_auto (GStrv) names = g_strsplit (list != NULL ? list : "", ",", -1);

  if (g_strv_length (names) != count)
    return vast_fail (error, VAST_ERROR_VALUE, "%u names are given for %zu %s",
                      g_strv_length (names), count, what);
  for (gsize i = 0; i < count; i++)
    if (!add_variable (variables, g_strstrip (names[i]), values[i], error))
      return FALSE;
  return TRUE;
}

static gboolean
is_foreign (const VastArray *array)
{
  const VastBlock *block =
      array->mem_ref != NULL ? g_atomic_pointer_get (&array->mem_ref->block) : NULL;

  return block != NULL && block->is_foreign;
}

/* Calls on another library's memory would each run at once. While the formula runs, nobody else touches it. */
static VastArray *
evaluate (const gchar *formula, GHashTable *variables, VastArray **arrays, gsize n_arrays,
          GError **error)
{
  VastDevice *device = NULL;
  gboolean has_foreign = FALSE;

  for (gsize i = 0; i < n_arrays; i++)
    {
      device = device != NULL ? device : arrays[i]->device;
      has_foreign |= is_foreign (arrays[i]);
    }
  if (has_foreign)
    vast_fuse_begin (arrays, n_arrays);

  g_autoptr (VastArray) result = vast_parse_and_evaluate (formula, variables, device, error);

  if ((has_foreign && !vast_fuse_end (result != NULL ? error : NULL)) || result == NULL)
    return NULL;
  return result->kind == VAST_ARRAY_WEAK
             ? vast_asarray (result, device, VAST_DTYPE_INVALID, VAST_COPY_IF_NEEDED, error)
             : g_steal_pointer (&result);
}

/**
 * vast_evaluate:
 * @formula: an expression in Python's notation, such as `a + k * (a - blur)`
 * @array_names: (nullable): the names of @arrays, with commas between
 * @arrays: (array length=n_arrays) (nullable): arrays and weak scalars
 * @n_arrays: their number
 * @number_names: (nullable): the names of @numbers, with commas between
 * @numbers: (array length=n_numbers) (nullable): numbers, which are weak scalars as Python's floats are
 * @n_numbers: their number
 * @error: return location for an error
 *
 * Evaluates a formula. It may have Python's operators, indices of constants, and calls of the routines that
 * write to no array. It gives what those calls would give, and is deferred, fused and recorded as they are.
 * An error names the column at fault.
 *
 * In C, macros name the variables:
 *
 * ```c
 * sharp = vast_evaluate ("a + k * (a - blur)", VAST_NAMED_ARRAYS (a, blur), VAST_NAMED_NUMBERS (k), &error);
 * mean = vast_evaluate ("mean(a, axis=2)", VAST_NAMED_ARRAYS (a), VAST_NO_NUMBERS, &error);
 * ```
 *
 * Returns: (transfer full): the result, which is a view if the formula is only a name or an index
 */
VastArray *
vast_evaluate (const gchar *formula, const gchar *array_names, VastArray **arrays, gsize n_arrays,
               const gchar *number_names, const gdouble *numbers, gsize n_numbers, GError **error)
{
  g_return_val_if_fail (formula != NULL, NULL);
  g_return_val_if_fail ((arrays != NULL || n_arrays == 0) && (numbers != NULL || n_numbers == 0),
                        NULL);

  if (vast_error_is_set (error) || !check_text (formula, "the formula", error))
    return NULL;

  g_autoptr (GHashTable) variables =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_object_unref);
  g_autoptr (GPtrArray) scalars = g_ptr_array_new_with_free_func (g_object_unref);

  for (gsize i = 0; i < n_numbers; i++)
    g_ptr_array_add (scalars, vast_array_new_double (numbers[i]));
  if (!add_variables (variables, array_names, arrays, n_arrays, "arrays", error)
      || !add_variables (variables, number_names, (VastArray **) scalars->pdata, n_numbers,
                         "numbers", error))
    return NULL;
  return evaluate (formula, variables, arrays, n_arrays, error);
}
