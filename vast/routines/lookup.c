/* The routines as operations, which put their results into their last arguments. */

#include "vast/graph/graph.h"
#include "vast/operations/operation-private.h"
#include "vast/routines/routines-private.h"

G_DECLARE_FINAL_TYPE (VastRoutineOperation, vast_routine_operation, VAST, ROUTINE_OPERATION,
                      VastOperation)

struct _VastRoutineOperation
{
  VastOperation parent_instance;

  VastCall call;
};

G_DEFINE_FINAL_TYPE (VastRoutineOperation, vast_routine_operation, VAST_TYPE_OPERATION)

static const VastRoutine *
get_routine (VastOperation *operation)
{
  return VAST_ROUTINE_OPERATION (operation)->call.routine;
}

/* A write counts none. */
static guint
count_outputs (const VastRoutine *routine)
{
  return routine->effect == VAST_EFFECT_WRITE ? 0 : MAX (routine->n_results, 1);
}

/* The call and the assignments fuse. */
static gboolean
compute_and_assign (const VastCall *call, VastArray *const *operands, VastArray *const *outputs,
                    GError **error)
{
  VastArray *results[VAST_MAX_RESULTS] = { NULL };
  guint count = count_outputs (call->routine);
  gboolean succeeded = vast_dispatch_several (call, NULL, operands, results, error);

  for (guint i = 0; succeeded && i < count; i++)
    if (!(succeeded = vast_dtype_check_takes (outputs[i]->dtype, results[i]->dtype, error)))
      g_prefix_error (error, "%s: ", call->routine->name);
  for (guint i = 0; i < count; i++)
    {
      succeeded = succeeded && vast_array_assign (outputs[i], results[i], error);
      g_clear_object (&results[i]);
    }
  return succeeded;
}

static gboolean
invokev (VastOperation *operation, VastArray **arrays, GError **error)
{
  VastCall own = VAST_ROUTINE_OPERATION (operation)->call, *call = &own;
  const VastRoutine *routine = call->routine;

  if (routine == NULL)
    return vast_fail (error, VAST_ERROR_STATE, "the operation was not made with Operation.lookup");

  guint n_outputs = count_outputs (routine);
  guint most = routine->n_arrays + n_outputs;
  guint count = vast_count_arrays (arrays);

  if ((count > most && !routine->takes_list) || count + routine->n_optional < most)
    return vast_fail (error, VAST_ERROR_TYPE, "%s: it takes %u arguments%s, not %u", routine->name,
                      most,
                      n_outputs > 1   ? " with its outputs"
                      : n_outputs > 0 ? " with its output"
                                      : "",
                      count);

  g_autofree VastArray **operands = g_new0 (VastArray *, count + VAST_MAX_ARRAYS);

  call->n_more_arrays = MAX (count, most) - most;
  memcpy (operands, arrays, (count - n_outputs) * sizeof (VastArray *));

  if (n_outputs > 1 || (n_outputs > 0 && vast_graph_get_recording () != NULL))
    return compute_and_assign (call, operands, arrays + count - n_outputs, error);

  g_autoptr (VastArray) written =
      n_outputs > 0 ? vast_dispatch_into (call, operands, arrays[count - 1], error)
                    : vast_dispatch (call, NULL, operands, error);

  return written != NULL;
}

static VastMapFlags
get_access (VastOperation *operation, guint index, guint n_arrays)
{
  if (get_routine (operation) != NULL && get_routine (operation)->effect == VAST_EFFECT_WRITE)
    return index == 0 ? VAST_MAP_READ | VAST_MAP_WRITE : VAST_MAP_READ;
  return get_routine (operation) != NULL
                 && index + count_outputs (get_routine (operation)) >= n_arrays
             ? VAST_MAP_WRITE
             : VAST_MAP_READ;
}

static GList *
list_parameters (VastOperation *operation, GError **error)
{
  static const gchar *const outputs[VAST_MAX_RESULTS] = { "out", "out2", "out3", "out4" };
  const VastRoutine *routine = get_routine (operation);
  GList *parameters = NULL;

  if (routine == NULL)
    return NULL;

  g_auto (GStrv) names = g_strsplit (routine->array_names, ", ", -1);
  guint count = routine->n_arrays + count_outputs (routine);

  for (guint i = 0; i < count; i++)
    {
      VastParameter array = {
        .name = i < routine->n_arrays ? names[i] : (gchar *) outputs[i - routine->n_arrays],
        .access = get_access (operation, i, count),
        .is_optional = i < routine->n_arrays && i + routine->n_optional >= routine->n_arrays,
      };

      parameters = g_list_append (parameters, vast_parameter_copy (&array));
    }
  for (const VastOptionInfo *info = routine->options;
       info < routine->options + VAST_MAX_OPTIONS && info->name != NULL; info++)
    {
      VastParameter option = { (gchar *) info->name, VAST_PARAMETER_OPTION, VAST_DTYPE_INVALID,
                               VAST_MAP_READ, !info->is_required };

      parameters = g_list_append (parameters, vast_parameter_copy (&option));
    }
  return parameters;
}

static void
finalize (GObject *object)
{
  vast_call_free_options (&VAST_ROUTINE_OPERATION (object)->call);
  G_OBJECT_CLASS (vast_routine_operation_parent_class)->finalize (object);
}

static void
vast_routine_operation_class_init (VastRoutineOperationClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
  VAST_OPERATION_CLASS (klass)->invokev = invokev;
  VAST_OPERATION_CLASS (klass)->get_access = get_access;
}

static void
vast_routine_operation_init (VastRoutineOperation *self)
{
  vast_operation_set_traits (
      VAST_OPERATION (self),
      &(VastOperationTraits){ .list_parameters = list_parameters, .is_made_of_routines = TRUE });
}

static gint
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const gchar *const *) a, *(const gchar *const *) b);
}

/**
 * vast_operation_list_names:
 *
 * Lists the built-in operations, which are the routines.
 *
 * Returns: (transfer full): their names, sorted
 */
gchar **
vast_operation_list_names (void)
{
  GPtrArray *names = g_ptr_array_new_null_terminated (128, NULL, TRUE);

  for (const VastRoutine *const *table = vast_routine_tables; *table != NULL; table++)
    for (const VastRoutine *routine = *table; routine->name != NULL; routine++)
      g_ptr_array_add (names, g_strdup (routine->name));
  g_ptr_array_sort (names, compare_names);
  return (gchar **) g_ptr_array_free (names, FALSE);
}

/**
 * vast_operation_lookup:
 * @name: the name of a routine, such as `add`
 * @error: return location for an error
 *
 * Gets a routine as an operation. It takes the routine's arrays, and then an array to write each
 * result into.
 *
 * Returns: (transfer full): the operation
 */
VastOperation *
vast_operation_lookup (const gchar *name, GError **error)
{
  return vast_operation_lookup_with_options (name, NULL, error);
}

/* The option points into @value, or into @index. */
static gboolean
read_option (GVariant *value, const VastOptionInfo *info, VastOption *option, GArray **index,
             GError **error)
{
  static const struct
  {
    const gchar *type;
    const gchar *description;
  } forms[] = {
    [VAST_OPTION_BOOLEAN] = { "b", "a boolean" },
    [VAST_OPTION_INTEGER] = { "x", "an int64" },
    [VAST_OPTION_DTYPE] = { "s", "a dtype's name" },
    [VAST_OPTION_REAL] = { "d", "a double" },
    [VAST_OPTION_TEXT] = { "s", "a string" },
    [VAST_OPTION_INTEGERS] = { "ax", "a list of int64" },
    [VAST_OPTION_INDEX] = { "s", "a string" },
  };

  if (info->type == VAST_OPTION_REAL && g_variant_is_of_type (value, G_VARIANT_TYPE_INT64))
    option->real = (gdouble) g_variant_get_int64 (value);
  else if (!g_variant_is_of_type (value, G_VARIANT_TYPE (forms[info->type].type)))
    return vast_fail (error, VAST_ERROR_TYPE, "the option '%s' must be %s", info->name,
                      forms[info->type].description);
  else if (info->type == VAST_OPTION_INTEGERS)
    option->items = g_variant_get_fixed_array (value, &option->n_items, sizeof (gint64));
  else if (info->type == VAST_OPTION_INDEX)
    {
      g_clear_pointer (index, g_array_unref);
      if ((*index = vast_index_parse (g_variant_get_string (value, NULL), error)) == NULL)
        return FALSE;
      *option = VAST_INDEX_OPTION (VAST_INDEX_OF (*index));
    }
  else if (info->type == VAST_OPTION_TEXT)
    option->text = g_variant_get_string (value, NULL);
  else if (info->type == VAST_OPTION_REAL)
    option->real = g_variant_get_double (value);
  else if (info->type == VAST_OPTION_DTYPE)
    option->integer = vast_dtype_from_name (g_variant_get_string (value, NULL));
  else
    option->integer = info->type == VAST_OPTION_BOOLEAN ? g_variant_get_boolean (value)
                                                        : g_variant_get_int64 (value);
  return option->is_given = TRUE;
}

/* @values and @parsed_index keep alive what the options point into. */
static gboolean
read_options (VastCall *call, GVariant *options, GPtrArray *values, GArray **parsed_index,
              GError **error)
{
  const VastOptionInfo *infos = call->routine->options;

  for (gsize i = 0; options != NULL && i < g_variant_n_children (options); i++)
    {
      const gchar *key;
      GVariant *value;
      guint index = 0;

      g_variant_get_child (options, i, "{&sv}", &key, &value);
      g_ptr_array_add (values, value);
      while (index < VAST_MAX_OPTIONS && g_strcmp0 (infos[index].name, key) != 0)
        index++;
      if (index == VAST_MAX_OPTIONS)
        return vast_fail (error, VAST_ERROR_TYPE, "it has no option '%s'", key);
      if (!read_option (value, &infos[index], &call->options[index], parsed_index, error))
        return FALSE;
    }
  return TRUE;
}

/**
 * vast_operation_lookup_with_options:
 * @name: the name of a routine, such as `sum`
 * @options: (nullable): an `a{sv}` with the keys that the routine has in a graph file, such as `axes`
 * @error: return location for an error
 *
 * Like [func@Vast.Operation.lookup], with values for the arguments that are not arrays.
 *
 * Returns: (transfer full): the operation
 */
VastOperation *
vast_operation_lookup_with_options (const gchar *name, GVariant *options, GError **error)
{
  g_return_val_if_fail (name != NULL, NULL);

  g_autoptr (GVariant) own = options != NULL ? g_variant_ref_sink (options) : NULL;
  g_autoptr (GPtrArray) values = g_ptr_array_new_with_free_func ((GDestroyNotify) g_variant_unref);
  g_autoptr (GArray) index = NULL;
  VastCall call = { .routine = vast_routine_lookup (name) };

  if (vast_error_is_set (error))
    return NULL;
  if (call.routine == NULL)
    return vast_fail_null (error, VAST_ERROR_VALUE, "there is no operation '%s'", name);
  if (own != NULL && !g_variant_is_of_type (own, G_VARIANT_TYPE_VARDICT))
    return vast_fail_null (error, VAST_ERROR_TYPE, "the options must have the type a{sv}");
  if (!read_options (&call, own, values, &index, error))
    {
      g_prefix_error (error, "%s: ", name);
      return NULL;
    }

  VastRoutineOperation *self = g_object_new (vast_routine_operation_get_type (), NULL);

  self->call = call;
  vast_call_own_options (&self->call);
  return VAST_OPERATION (self);
}
