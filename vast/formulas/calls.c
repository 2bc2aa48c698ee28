/* Calls of routines by name. Positional arguments fill a routine's arrays and then its options. */

#include "vast/formulas/formulas-private.h"
#include "vast/routines/routines-private.h"

void
vast_term_clear (VastTerm *self)
{
  g_clear_object (&self->array);
  g_clear_pointer (&self->text, g_free);
  g_clear_pointer (&self->items, g_array_unref);
  g_clear_pointer (&self->keyword, g_free);
}

GArray *
vast_terms_new (void)
{
  GArray *terms = g_array_new (FALSE, TRUE, sizeof (VastTerm));

  g_array_set_clear_func (terms, (GDestroyNotify) vast_term_clear);
  return terms;
}

typedef struct
{
  VastCall call;
  GPtrArray *arrays; /* which the terms own */
  GPtrArray *lists;  /* what the options point to */
  guint n_positional;
  guint64 filled; /* a bit for each array, and then for each option */
} Binding;

static void
clear_binding (Binding *self)
{
  g_ptr_array_unref (self->arrays);
  g_ptr_array_unref (self->lists);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Binding, clear_binding)

static gboolean
is_none (const VastTerm *term)
{
  return term->array == NULL && term->text == NULL && term->items == NULL;
}

static gboolean
read_number (const VastTerm *term, VastKind widest, VastScalar *number)
{
  if (term->array == NULL || term->array->kind != VAST_ARRAY_WEAK
      || vast_dtype_get_kind (term->array->dtype) > widest)
    return FALSE;
  *number = term->array->scalar;
  return TRUE;
}

static gboolean
read_integer (const VastTerm *term, gint64 *integer)
{
  VastScalar number;

  if (!read_number (term, VAST_KIND_SIGNED, &number))
    return FALSE;
  *integer =
      number.dtype == VAST_DTYPE_INT64 ? number.integer : (gint64) MIN (number.natural, G_MAXINT64);
  return TRUE;
}

/* One integer stands for a list of it. */
static gboolean
read_integers (const VastTerm *term, VastOption *option, GPtrArray *lists)
{
  const VastTerm *items = term->items != NULL ? (const VastTerm *) term->items->data : term;
  gsize count = term->items != NULL ? term->items->len : 1;
  gint64 *integers = g_new (gint64, count + 1);

  g_ptr_array_add (lists, integers);
  *option = VAST_LIST_OPTION (integers, count);
  for (gsize i = 0; i < count; i++)
    if (!read_integer (&items[i], &integers[i]))
      return FALSE;
  return TRUE;
}

/* Gives NULL, or what the term should have been. */
static const gchar *
read_option (const VastTerm *term, VastOptionType type, VastOption *option, GPtrArray *lists)
{
  VastScalar number = VAST_REAL (0);

  option->is_given = TRUE;
  switch (type)
    {
    case VAST_OPTION_INTEGER:
      return read_integer (term, &option->integer) ? NULL : "an integer";
    case VAST_OPTION_INTEGERS:
      return read_integers (term, option, lists) ? NULL : "an integer or a tuple of integers";
    case VAST_OPTION_BOOLEAN:
      if (!read_number (term, VAST_KIND_BOOL, &number))
        return "True or False";
      option->integer = number.natural != 0;
      return NULL;
    case VAST_OPTION_REAL:
      if (!read_number (term, VAST_KIND_FLOAT, &number))
        return "a real number";
      option->real = vast_scalar_to_double (number);
      return NULL;
    case VAST_OPTION_DTYPE:
      option->integer = term->text != NULL ? vast_dtype_from_name (term->text) : VAST_DTYPE_INVALID;
      return option->integer != VAST_DTYPE_INVALID ? NULL : "a dtype";
    case VAST_OPTION_TEXT:
      option->text = term->text;
      return term->text != NULL ? NULL : "text in quotes";
    default:
      return "written in brackets after the array";
    }
}

static gboolean
bind_option (Binding *self, guint index, const VastTerm *term, GError **error)
{
  const VastOptionInfo *info = &self->call.routine->options[index];
  const gchar *wanted =
      is_none (term) ? NULL
                     : read_option (term, info->type, &self->call.options[index], self->lists);

  return wanted == NULL
         || vast_fail (error, VAST_ERROR_TYPE, "the argument '%s' must be %s", info->name, wanted);
}

static gboolean
bind_array (Binding *self, guint index, const VastTerm *term, GError **error)
{
  const VastRoutine *routine = self->call.routine;
  gboolean is_list = routine->takes_list && index + 1 == routine->n_arrays && term->items != NULL;
  const VastTerm *items = is_list ? (const VastTerm *) term->items->data : term;
  guint count = is_list ? term->items->len : 1;

  self->call.n_more_arrays += MAX (count, 1) - 1;
  g_ptr_array_set_size (self->arrays, (gint) (VAST_MAX_ARRAYS + self->call.n_more_arrays));
  for (guint i = 0; i < count; i++)
    if ((self->arrays->pdata[index + i] = items[i].array) == NULL && (is_list || !is_none (term)))
      return vast_fail (error, VAST_ERROR_TYPE, "argument %u must be %s", index + 1,
                        is_list ? "a tuple of arrays" : "an array or a number");
  return TRUE;
}

/* The names of a routine's arrays and then of its options. */
static GStrv
list_parameters (const VastRoutine *routine)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) arrays = g_strsplit (routine->array_names, ", ", -1);

  g_strv_builder_addv (builder, (const gchar **) arrays);
  for (guint i = 0; i < VAST_MAX_OPTIONS && routine->options[i].name != NULL; i++)
    g_strv_builder_add (builder, routine->options[i].name);
  return g_strv_builder_end (builder);
}

static guint
find_parameter (GStrv names, const gchar *keyword)
{
  guint index = 0;

  while (names[index] != NULL && !g_str_equal (names[index], keyword)
         && !(g_str_equal (names[index], "axes") && g_str_equal (keyword, "axis")))
    index++;
  return index;
}

static gboolean
bind_arguments (Binding *self, const VastTerm *terms, guint n_terms, GError **error)
{
  const VastRoutine *routine = self->call.routine;
  g_auto (GStrv) names = list_parameters (routine);

  g_ptr_array_set_size (self->arrays, VAST_MAX_ARRAYS);
  for (guint i = 0; i < n_terms; i++)
    {
      const VastTerm *term = &terms[i];
      guint index =
          term->keyword != NULL ? find_parameter (names, term->keyword) : self->n_positional++;
      g_autofree gchar *all = index >= g_strv_length (names) ? g_strjoinv (", ", names) : NULL;

      if (all != NULL && term->keyword != NULL)
        return vast_fail (error, VAST_ERROR_TYPE, "it has no argument '%s'; it takes %s",
                          term->keyword, all);
      if (all != NULL)
        return vast_fail (error, VAST_ERROR_TYPE, "there are too many arguments; it takes %s", all);
      if (self->filled >> index & 1)
        return vast_fail (error, VAST_ERROR_TYPE, "the argument '%s' is given twice", names[index]);
      self->filled |= G_GUINT64_CONSTANT (1) << index;
      if (!(index < routine->n_arrays ? bind_array (self, index, term, error)
                                      : bind_option (self, index - routine->n_arrays, term, error)))
        return FALSE;
    }
  for (guint i = 0; i + routine->n_optional < routine->n_arrays; i++)
    if (self->arrays->pdata[i] == NULL)
      return vast_fail (error, VAST_ERROR_TYPE, "the argument '%s' is missing", names[i]);
  return TRUE;
}

static const VastRoutine *
find_routine (const gchar *name, GError **error)
{
  static const gchar *const numpy_names[][2] = {
    { "absolute", "abs" },  { "arccos", "acos" },   { "arccosh", "acosh" },
    { "arcsin", "asin" },   { "arcsinh", "asinh" }, { "arctan", "atan" },
    { "arctan2", "atan2" }, { "arctanh", "atanh" }, { "concatenate", "concat" },
    { "mod", "remainder" }, { "power", "pow" },     { "rint", "round" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (numpy_names); i++)
    name = g_str_equal (name, numpy_names[i][0]) ? numpy_names[i][1] : name;

  const VastRoutine *routine = vast_routine_lookup (name);

  if (routine == NULL)
    return vast_fail_null (error, VAST_ERROR_VALUE, "there is no function '%s'", name);
  if (routine->effect == VAST_EFFECT_WRITE || routine->n_results > 1)
    return vast_fail_null (error, VAST_ERROR_VALUE, "%s %s, so a formula cannot use it", name,
                           routine->n_results > 1 ? "has several results" : "writes to an array");
  return routine;
}

static gboolean
is_primitive_of_numbers (const VastRoutine *routine, VastArray *const *arrays)
{
  for (guint i = 0; i < routine->n_arrays; i++)
    if (arrays[i] == NULL || arrays[i]->kind != VAST_ARRAY_WEAK)
      return FALSE;
  return routine->lower == vast_primitive_routines->lower;
}

VastArray *
vast_call_by_name (const gchar *name, const VastTerm *arguments, guint n_arguments,
                   VastDevice *device, GError **error)
{
  if (vast_dtype_from_name (name) != VAST_DTYPE_INVALID)
    return n_arguments != 1
               ? vast_fail_null (error, VAST_ERROR_TYPE, "%s: it takes one argument", name)
               : vast_call_by_name ("astype",
                                    (VastTerm[]){ *arguments, { .text = (gchar *) name } }, 2,
                                    device, error);

  g_auto (Binding) binding = { { find_routine (name, error) },
                               g_ptr_array_new (),
                               g_ptr_array_new_with_free_func (g_free) };

  if (binding.call.routine == NULL)
    return NULL;
  if (!bind_arguments (&binding, arguments, n_arguments, error))
    {
      g_prefix_error (error, "%s: ", name);
      return NULL;
    }

  VastArray *const *arrays = (VastArray *const *) binding.arrays->pdata;

  return is_primitive_of_numbers (binding.call.routine, arrays)
             ? vast_fold_numbers (binding.call.routine, arrays, error)
             : vast_dispatch (&binding.call, device, arrays, error);
}
