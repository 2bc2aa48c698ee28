#include "vast/graph/routine-private.h"
#include "vast/ir/journal-private.h"

const VastRoutine *
vast_routine_lookup (const gchar *name)
{
  for (const VastRoutine *const *table = vast_routine_tables; *table != NULL; table++)
    for (const VastRoutine *routine = *table; routine->name != NULL; routine++)
      if (g_str_equal (routine->name, name))
        return routine;
  return NULL;
}

gboolean
vast_call_check (const VastCall *self, VastArray *const *arrays, GError **error)
{
  const VastRoutine *routine = self->routine;

  for (guint i = 0; i < vast_call_count_arrays (self); i++)
    if ((arrays[i] != NULL || i < vast_call_count_arrays (self) - routine->n_optional)
        && !vast_array_check (arrays[i], error))
      return FALSE;

  for (guint i = 0; i < VAST_MAX_OPTIONS; i++)
    {
      const VastOptionInfo *info = &routine->options[i];
      const VastOption *option = &self->options[i];

      if ((info->is_required && !option->is_given)
          || (option->n_items > 0 && option->items == NULL))
        return vast_fail (error, VAST_ERROR_TYPE, "the argument '%s' is missing", info->name);
      if (option->is_given && info->type == VAST_OPTION_DTYPE
          && !vast_dtype_check ((VastDType) option->integer, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
points_to_data (const VastCall *self, guint option)
{
  VastOptionType type = self->routine->options[option].type;

  return self->options[option].is_given
         && (type == VAST_OPTION_TEXT || type == VAST_OPTION_INTEGERS || type == VAST_OPTION_INDEX);
}

gconstpointer
vast_call_get_option_data (const VastCall *self, guint option, gsize *size)
{
  const VastOption *value = &self->options[option];
  VastOptionType type = self->routine->options[option].type;

  if (!points_to_data (self, option))
    {
      *size = sizeof value->integer;
      return &value->integer;
    }
  *size =
      type == VAST_OPTION_TEXT
          ? strlen (value->text) + 1
          : value->n_items * (type == VAST_OPTION_INDEX ? sizeof (VastIndexItem) : sizeof (gint64));
  return value->items;
}

void
vast_call_own_options (VastCall *self)
{
  for (guint i = 0; i < VAST_MAX_OPTIONS; i++)
    if (points_to_data (self, i))
      {
        gsize size;
        gconstpointer data = vast_call_get_option_data (self, i, &size);

        self->options[i].items = g_memdup2 (data, size);
      }
}

void
vast_call_free_options (VastCall *self)
{
  for (guint i = 0; self->routine != NULL && i < VAST_MAX_OPTIONS; i++)
    if (points_to_data (self, i))
      g_free ((gpointer) self->options[i].items);
}

void
vast_call_lower_plainly (const VastCall *self, VastTrace *trace, const VastValue *const *arrays,
                         const VastValue **results)
{
  if (self->routine->lower_several != NULL)
    self->routine->lower_several (trace, self, arrays, results);
  else
    results[0] = self->routine->lower (trace, self, arrays);
}

void
vast_call_lower (const VastCall *self, VastTrace *trace, const VastValue *const *arrays,
                 const VastValue **results)
{
  (trace->journal != NULL ? trace->journal->lower : vast_call_lower_plainly) (self, trace, arrays,
                                                                              results);
}

const VastValue *
vast_call_apply (const VastCall *self, VastTrace *trace, const VastValue *a, const VastValue *b)
{
  const VastValue *result = a;

  if (trace->error == NULL)
    vast_call_lower (self, trace, (const VastValue *[VAST_MAX_ARRAYS]){ a, b }, &result);
  return trace->error == NULL ? result : a;
}

void
vast_call_trace (const VastCall *self, VastTrace *trace, VastArray *const *arrays,
                 const VastSignature *signatures, const VastValue **results)
{
  g_autofree const VastValue **values =
      g_new0 (const VastValue *, VAST_MAX_ARRAYS + self->n_more_arrays);

  for (guint i = 0; i < vast_call_count_arrays (self); i++)
    if (arrays[i] != NULL && arrays[i]->kind != VAST_ARRAY_WEAK)
      values[i] = vast_trace_add_input (trace, signatures++);
  for (guint i = 0; i < vast_call_count_arrays (self); i++)
    if (arrays[i] != NULL && arrays[i]->kind == VAST_ARRAY_WEAK)
      values[i] = vast_trace_run_time_scalar (trace, arrays[i]->scalar, (gint) i);
  vast_call_lower (self, trace, values, results);
}
