#include "vast/runtime/cache-private.h"
#include "vast/runtime/calls/prototype-private.h"

#define CACHED_PROTOTYPES 2048
#define CACHED_OVERLAPS 256

/* A call with more arrays, such as a long `stack`, is too large to keep. */
#define MAX_CACHED_ARRAYS 256

static void
clear_prototype (gpointer data)
{
  VastPrototype *self = data;

  vast_call_free_options (&self->call);
  g_clear_pointer (&self->plan, vast_plan_unref);
  g_free (self->arrays);
}

void
vast_prototype_unref (VastPrototype *self)
{
  g_atomic_rc_box_release_full (self, clear_prototype);
}

/* It holds the class of each weak scalar, but not its value. */
static void
make_key (VastKey *key, const VastCall *call, VastDevice *device, VastArray *const *arrays,
          guint n_arrays)
{
  vast_key_append (key, (gintptr) call->routine);
  vast_key_append (key, (gintptr) device);
  vast_key_append (key, (gint64) n_arrays << 32 | call->n_more_arrays);
  for (guint i = 0; i < VAST_MAX_OPTIONS && call->routine->options[i].name != NULL; i++)
    {
      gsize size;
      gconstpointer data = vast_call_get_option_data (call, i, &size);

      if (call->options[i].is_given)
        vast_key_append_bytes (key, data, size);
      else
        vast_key_append (key, -1);
    }
  for (guint i = 0; i < n_arrays; i++)
    if (arrays[i] == NULL)
      vast_key_append (key, -1);
    else if (arrays[i]->kind == VAST_ARRAY_WEAK)
      vast_key_append (key,
                       -2 - (vast_scalar_classify (&arrays[i]->scalar) << 8 | arrays[i]->dtype));
    else
      vast_key_append_signature (key, &(VastSignature){ .dtype = arrays[i]->dtype,
                                                        .layout = &arrays[i]->layout,
                                                        .read_only = arrays[i]->read_only });
}

/* Tells whether there are any. */
static gboolean
append_scalars (VastKey *key, VastArray *const *arrays, guint n_arrays)
{
  gsize length = key->length;

  for (guint i = 0; i < n_arrays; i++)
    if (arrays[i] != NULL && arrays[i]->kind == VAST_ARRAY_WEAK)
      vast_key_append_scalar (key, arrays[i]->scalar);
  return key->length > length;
}

static gboolean
is_whole_temporary (const VastValue *value, const VastValue *const *arrays, guint n_arrays)
{
  const VastStorage *storage = *value->variable;
  gint64 n_parts = vast_dtype_is_complex (value->dtype) ? 2 : 1;

  for (guint i = 0; i < n_arrays; i++)
    if (arrays[i] != NULL && arrays[i]->variable == value->variable)
      return FALSE;
  if (value->layout->offset != 0 || !vast_layout_is_contiguous (value->layout))
    return FALSE;
  if (storage->kind == VAST_STORAGE_PAIR)
    return vast_layout_get_size (storage->shape) == vast_layout_get_size (value->layout);
  return storage->kind == VAST_STORAGE_TEMPORARY
         && storage->size == n_parts * vast_layout_get_size (value->layout);
}

static gboolean
is_view_of_first (const VastCall *call, const VastValue *result, const VastValue *const *arrays)
{
  return call->routine->effect == VAST_EFFECT_VIEW && arrays[0] != NULL
         && result->variable == arrays[0]->variable
         && (*result->variable)->kind == VAST_STORAGE_INPUT;
}

static gboolean
has_destination (const VastPrototype *self)
{
  return self->n_arrays > vast_call_count_arrays (&self->call);
}

/* Leaves a view of an input as it is. */
void
vast_prototype_lower (const VastPrototype *self, VastTrace *trace, const VastValue *const *arrays,
                      const VastValue **results)
{
  guint count = vast_call_count_arrays (&self->call);
  const VastValue *padded[VAST_MAX_ARRAYS] = { NULL };

  memcpy (padded, arrays, MIN (count, VAST_MAX_ARRAYS) * sizeof (const VastValue *));
  vast_call_lower (&self->call, trace, count > VAST_MAX_ARRAYS ? arrays : padded, results);
  if (trace->error == NULL && has_destination (self))
    vast_trace_write_result (trace, arrays[count], results[0]);
  for (guint i = 0; trace->error == NULL && i < self->n_results; i++)
    if (!is_view_of_first (&self->call, results[i], arrays)
        && !is_whole_temporary (results[i], arrays, count))
      results[i] = vast_trace_copy (trace, results[i], results[i]->dtype);
}

static guint
list_inputs (const VastPrototype *self, VastArray *const *arrays, VastArray **inputs)
{
  guint count = 0;

  for (guint i = 0; i < self->n_arrays; i++)
    if (self->arrays[i].kind == VAST_ARRAY_CONCRETE)
      inputs[count++] = arrays[i];
  return count;
}

/* @signatures has one for each concrete array, or is NULL if none of them overlap. */
static VastTrace *
trace_alone (const VastPrototype *self, VastArray *const *arrays, const VastSignature *signatures)
{
  VastTrace *trace = vast_trace_new (self->device);
  g_autofree const VastValue **values = g_new0 (const VastValue *, self->n_arrays + 1);
  const VastValue *results[VAST_MAX_RESULTS];

  trace->is_eager = TRUE;
  for (guint i = 0; i < self->n_arrays; i++)
    if (self->arrays[i].kind == VAST_ARRAY_CONCRETE)
      {
        VastSignature signature = signatures != NULL
                                      ? signatures[trace->n_inputs]
                                      : vast_signature_of (arrays[i], (gint) trace->n_inputs);

        values[i] = vast_trace_add_input (trace, &signature);
      }
  for (guint i = 0; i < self->n_arrays; i++)
    if (self->arrays[i].kind == VAST_ARRAY_WEAK)
      values[i] = vast_trace_run_time_scalar (trace, arrays[i]->scalar, (gint) i);
  vast_prototype_lower (self, trace, values, results);
  for (guint i = 0; trace->error == NULL && i < self->n_results; i++)
    vast_trace_add_output (trace, results[i]);
  return trace;
}

static gboolean
is_tiny (const VastOperand *operand)
{
  return operand->layout == NULL || vast_layout_get_size (operand->layout) <= VAST_TINY_WORK;
}

static gboolean
has_only_tiny_statements (const VastTrace *trace)
{
  for (guint i = 0; i < trace->statements->len; i++)
    {
      const VastStatement *statement = vast_trace_get_statement (trace, (gint) i);

      if (!is_tiny (&statement->result) || !is_tiny (&statement->operands[0]))
        return FALSE;
      for (guint k = 0; k < statement->n_arguments; k++)
        if (!is_tiny (&statement->arguments[k].operand))
          return FALSE;
    }
  return TRUE;
}

/* Nothing fuses with a library's call, and the calls on a short result then run at once. */
static gboolean
is_matvec_with_tiny_result (const VastTrace *trace)
{
  const VastStatement *statement =
      trace->statements->len == 1 ? vast_trace_get_statement (trace, 0) : NULL;

  return statement != NULL && statement->invocation != NULL
         && statement->invocation->kind == VAST_STEP_LIBRARY
         && statement->invocation->library.function == VAST_LIBRARY_MATVEC
         && is_tiny (&statement->arguments[0].operand);
}

static void
describe (VastArrayType *type, VastArrayKind kind, VastDType dtype, gboolean read_only,
          const VastLayout *layout)
{
  type->kind = kind;
  type->dtype = dtype;
  type->read_only = read_only;
  vast_layout_copy (&type->layout, layout);
}

static void
learn_from (VastPrototype *self, const VastTrace *trace)
{
  self->has_check = trace->has_check;
  self->takes_any_scalars = !trace->looks_at_scalars;
  self->is_tiny = self->device->info.shares_host_memory && has_only_tiny_statements (trace);
  self->prefers_alone = self->is_tiny || is_matvec_with_tiny_result (trace);
  for (guint i = 0; i < self->n_results; i++)
    {
      const VastValue *value = trace->outputs->pdata[i];

      describe (&self->results[i], VAST_ARRAY_CONCRETE, value->dtype, value->read_only,
                value->layout);
      self->is_view = (*value->variable)->kind == VAST_STORAGE_INPUT;
      self->result_bytes += self->is_view ? 0 : vast_array_type_get_bytes (&self->results[i]);
    }
}

static VastPrototype *
make_prototype (const VastCall *call, VastDevice *device, VastArray *const *arrays, guint n_arrays,
                GError **error)
{
  static gint64 last_id;
  g_autoptr (VastPrototype) self = g_atomic_rc_box_new0 (VastPrototype);

  self->id = __atomic_add_fetch (&last_id, 1, __ATOMIC_RELAXED);
  self->call = *call;
  vast_call_own_options (&self->call);
  self->device = device;
  self->n_arrays = n_arrays;
  self->written = has_destination (self)                       ? (gint) n_arrays - 1
                  : call->routine->effect == VAST_EFFECT_WRITE ? 0
                                                               : -1;
  self->n_results = self->written < 0 ? vast_call_count_results (call) : 0;
  self->arrays = g_new (VastArrayType, n_arrays + self->n_results);
  self->results = self->arrays + n_arrays;
  for (guint i = 0; i < n_arrays; i++)
    if (arrays[i] != NULL)
      describe (&self->arrays[i], arrays[i]->kind, arrays[i]->dtype, arrays[i]->read_only,
                &arrays[i]->layout);
    else
      self->arrays[i].kind = VAST_ARRAY_UNSET;

  g_autoptr (VastTrace) trace = trace_alone (self, arrays, NULL);

  if (trace->error != NULL)
    {
      g_propagate_error (error, g_steal_pointer (&trace->error));
      return NULL;
    }
  learn_from (self, trace);

  /* The first two mostly run by themselves. Only a plan shows that a call computes in float64. */
  if (!self->is_view
      && ((self->is_tiny && call->routine->form == VAST_FORM_NONE) || self->has_check
          || !device->info.target.has_float64)
      && (self->plan = vast_plan_new (trace, device, error)) == NULL)
    return NULL;
  return g_steal_pointer (&self);
}

VastPrototype *
vast_prototype_find (const VastCall *call, VastDevice *device, VastArray *const *arrays,
                     gboolean has_destination, GError **error)
{
  static VastCache *cache;
  guint n_arrays = vast_call_count_arrays (call) + has_destination;
  VastKey key;

  if (n_arrays > MAX_CACHED_ARRAYS)
    return make_prototype (call, device, arrays, n_arrays, error);
  if (g_once_init_enter (&cache))
    g_once_init_leave (&cache,
                       vast_cache_new (CACHED_PROTOTYPES, (GDestroyNotify) vast_prototype_unref));
  vast_key_init (&key);
  make_key (&key, call, device, arrays, n_arrays);

  gsize short_length = key.length;
  VastPrototype *self = vast_cache_lookup (cache, &key);

  if (self == NULL && append_scalars (&key, arrays, n_arrays))
    self = vast_cache_lookup (cache, &key);
  if (self == NULL && (self = make_prototype (call, device, arrays, n_arrays, error)) != NULL)
    {
      key.length = self->takes_any_scalars ? short_length : key.length;
      vast_cache_insert (cache, &key, self);
    }
  vast_key_clear (&key);
  return self;
}

static VastPlan *
make_plan (const VastPrototype *self, VastArray *const *arrays, const VastSignature *signatures,
           GError **error)
{
  g_autoptr (VastTrace) trace = trace_alone (self, arrays, signatures);

  return vast_plan_new (trace, self->device, error);
}

static VastPlan *
plan_apart (VastPrototype *self, VastArray *const *arrays, GError **error)
{
  VastPlan *plan = g_atomic_pointer_get (&self->plan);

  if (plan != NULL)
    return vast_plan_ref (plan);
  plan = make_plan (self, arrays, NULL, error);
  if (plan != NULL && g_atomic_pointer_compare_and_exchange (&self->plan, NULL, plan))
    vast_plan_ref (plan);
  return plan;
}

/* A quick test, which leaves the rest to the signatures. */
static gboolean
may_write_to_an_operand (const VastPrototype *self, VastArray *const *arrays)
{
  for (guint i = 0; self->written >= 0 && i < self->n_arrays; i++)
    if (self->arrays[i].kind == VAST_ARRAY_CONCRETE && (gint) i != self->written
        && vast_arrays_may_overlap (arrays[i], arrays[self->written]))
      return TRUE;
  return FALSE;
}

VastPlan *
vast_prototype_plan (VastPrototype *self, VastArray *const *arrays, GError **error)
{
  static VastCache *cache;

  if (!may_write_to_an_operand (self, arrays))
    return plan_apart (self, arrays, error);
  if (g_once_init_enter (&cache))
    g_once_init_leave (&cache, vast_cache_new (CACHED_OVERLAPS, (GDestroyNotify) vast_plan_unref));

  g_autofree VastArray **inputs = g_new (VastArray *, self->n_arrays);
  guint n_inputs = list_inputs (self, arrays, inputs);
  g_autofree VastSignature *signatures =
      vast_signatures_new (&(GPtrArray){ (gpointer *) inputs, n_inputs }, TRUE);
  VastKey key;

  vast_key_init (&key);
  vast_key_append (&key, self->id);
  for (guint i = 0; i < n_inputs; i++)
    {
      vast_key_append (&key, signatures[i].group);
      vast_key_append (&key, signatures[i].origin);
    }

  VastPlan *plan = vast_cache_lookup (cache, &key);

  if (plan == NULL && (plan = make_plan (self, arrays, signatures, error)) != NULL)
    vast_cache_insert (cache, &key, plan);
  vast_key_clear (&key);
  return plan;
}
