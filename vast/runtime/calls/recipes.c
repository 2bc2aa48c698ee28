/* A routine is lowered once on vectors of two elements. If that gives only statements on real numbers, those serve
 * for every shape. */

#include "vast/runtime/calls/recipes-private.h"

#define TABLE_BITS 10
#define TABLE_SIZE (1 << TABLE_BITS)
#define NO_VALUE G_MAXUINT

/* A size drifts once it has made this many steps in one direction, each of at most an eighth. It has stopped if
 * more calls have the same size than one turn of a loop is likely to make. */
#define DRIFTING_STEPS 8
#define MAX_REPEATS 16

/* It has no padding. */
typedef struct
{
  const VastRoutine *routine;
  guint64 types;
  union
  {
    gint64 integer;
    gchar text[24];
  } option;
  guint64 numbers[VAST_MAX_ARRAYS]; /* only where the lowering looks at them */
} Key;

typedef struct
{
  gint64 size;
  gint n_steps; /* negative while it shrinks */
  gint n_repeats;
} Drift;

typedef struct
{
  VastRecipe recipe;
  Key key;
  gboolean is_usable;
  gboolean needs_numbers;
  Drift drift;
} Entry;

/* With open addressing. It is emptied when it is half full. */
typedef struct
{
  guint n_entries;
  Entry *entries[TABLE_SIZE];
} Table;

/* Deriving */

typedef struct
{
  VastRecipe *recipe;
  guint *values;                    /* for each storage */
  guint arguments[VAST_MAX_ARRAYS]; /* for each input */
  gboolean may_be_nan[VAST_MAX_RECIPE_VALUES];
  gboolean has_failed;
} Derivation;

static guint
add_value (Derivation *self, VastRecipeValue value)
{
  VastRecipe *recipe = self->recipe;

  self->has_failed |=
      recipe->n_values == VAST_MAX_RECIPE_VALUES || vast_dtype_is_complex (value.dtype);
  if (self->has_failed)
    return 0;
  value.item_size = vast_dtype_get_size (value.dtype);
  recipe->values[recipe->n_values] = value;
  return recipe->n_values++;
}

static guint
add_input (Derivation *self, const VastStorage *storage)
{
  guint load =
      add_value (self, (VastRecipeValue){ VAST_RECIPE_ARRAY, storage->dtype,
                                          .operands = { self->arguments[storage->number] } });

  /* Memory that another library wrote may hold any byte for true. */
  if (storage->dtype != VAST_DTYPE_BOOL)
    return load;
  return add_value (
      self,
      (VastRecipeValue){ VAST_RECIPE_APPLY, VAST_DTYPE_BOOL, .operands = { load, load, load },
                         .loop = self->recipe->loops->cast[VAST_DTYPE_BOOL][VAST_DTYPE_BOOL] });
}

static guint
add_scalar (Derivation *self, const VastStorage *storage)
{
  if (storage->run_time != NULL)
    return add_value (self, (VastRecipeValue){ VAST_RECIPE_NUMBER, storage->dtype,
                                               .operands = { storage->run_time->argument } });
  return add_value (
      self, (VastRecipeValue){ VAST_RECIPE_CONSTANT, storage->dtype,
                               .constant = vast_scalar_get_bytes (
                                   &storage->scalar, vast_dtype_get_real (storage->dtype)) });
}

static guint
find_value (Derivation *self, const VastStorage *storage)
{
  guint *value = &self->values[storage->number];

  if (*value == NO_VALUE && storage->kind == VAST_STORAGE_INPUT)
    *value = add_input (self, storage);
  else if (*value == NO_VALUE && storage->kind == VAST_STORAGE_SCALAR)
    *value = add_scalar (self, storage);
  self->has_failed |= *value == NO_VALUE;
  return self->has_failed ? 0 : *value;
}

static guint
add_application (Derivation *self, const VastStatement *statement)
{
  const VastLoops *loops = self->recipe->loops;
  VastRecipeValue value = { VAST_RECIPE_APPLY, statement->result.storage->dtype };
  VastDType dtype = statement->operands[statement->n_operands - 1].storage->dtype;
  gboolean may_be_nan = !vast_primitive_only_moves_bits (statement->primitive);

  for (gint i = 0; i < VAST_MAX_ARITY; i++)
    {
      value.operands[i] =
          find_value (self, statement->operands[MIN (i, statement->n_operands - 1)].storage);
      may_be_nan |= self->may_be_nan[value.operands[i]];
    }
  if (self->has_failed || vast_primitive_is_identity (statement->primitive, dtype, value.dtype))
    return value.operands[0];
  value.loop = statement->primitive == VAST_PRIMITIVE_CAST
                   ? loops->cast[dtype][value.dtype]
                   : loops->apply[statement->primitive][dtype];

  guint index = add_value (self, value);

  self->may_be_nan[index] =
      may_be_nan && vast_dtype_is_float (dtype) && vast_dtype_is_float (value.dtype);
  return index;
}

/* A write or a reduction may only be the last statement. */
static void
add_statement (Derivation *self, const VastStatement *statement, gboolean is_last)
{
  VastRecipe *recipe = self->recipe;

  if (statement->kind == VAST_STATEMENT_APPLY && statement->primitive != VAST_PRIMITIVE_GATHER)
    recipe->result = self->values[statement->result.storage->number] =
        add_application (self, statement);
  else if (is_last && statement->n_operands == 1)
    recipe->result = find_value (self, statement->operands[0].storage);
  else
    self->has_failed = TRUE;
  recipe->may_compute_nan = self->may_be_nan[recipe->result];
  if (self->has_failed || statement->kind != VAST_STATEMENT_REDUCE)
    return;

  VastDType dtype = recipe->values[recipe->result].dtype;
  VastScalar identity = vast_reducer_get_identity (statement->reducer, 0, dtype);

  recipe->reduces = TRUE;
  recipe->reducer = statement->reducer;
  recipe->identity = vast_scalar_get_bytes (&identity, dtype);
  recipe->may_compute_nan = vast_dtype_is_float (dtype);
}

static void
derive (Entry *entry, const VastCall *call, VastDevice *device, VastArray *const *arrays)
{
  static const VastLayout pair = { 1, 0, { 2 }, { 1 } };
  Derivation self = { &entry->recipe };
  VastSignature signatures[VAST_MAX_ARRAYS];
  const VastValue *result = NULL;
  gint n_inputs = 0;

  if (!vast_call_check (call, arrays, NULL))
    return;
  for (guint i = 0; i < call->routine->n_arrays; i++)
    if (arrays[i] != NULL && arrays[i]->kind == VAST_ARRAY_CONCRETE)
      {
        self.arguments[n_inputs] = i;
        signatures[n_inputs] = (VastSignature){ arrays[i]->dtype, &pair, .group = n_inputs };
        n_inputs++;
      }

  g_autoptr (VastTrace) trace = vast_trace_new (device);

  vast_call_trace (call, trace, arrays, signatures, &result);
  entry->needs_numbers = trace->looks_at_scalars;
  if (trace->error != NULL || trace->statements->len == 0 || vast_dtype_is_complex (result->dtype))
    return;

  g_autofree guint *values = g_new (guint, trace->storages->len);

  self.values = memset (values, 0xff, trace->storages->len * sizeof *values);
  entry->recipe.loops = vast_cpu_get_loops ();
  for (guint i = 0; !self.has_failed && i < trace->statements->len; i++)
    add_statement (&self, vast_trace_get_statement (trace, (gint) i),
                   i + 1 == trace->statements->len);
  entry->is_usable = !self.has_failed
                     && (call->routine->effect == VAST_EFFECT_WRITE
                         || (*result->variable)->definition + 1 == (gint) trace->statements->len);
}

/* The table */

static void
empty_table (Table *self)
{
  for (guint i = 0; i < TABLE_SIZE; i++)
    g_clear_pointer (&self->entries[i], g_free);
  self->n_entries = 0;
}

static void
free_table (gpointer self)
{
  empty_table (self);
  g_free (self);
}

static Table *
get_table (void)
{
  static GPrivate own = G_PRIVATE_INIT (free_table);
  Table *self = g_private_get (&own);

  if (self == NULL)
    g_private_set (&own, self = g_new0 (Table, 1));
  return self;
}

static inline guint
hash_key (const Key *key)
{
  guint64 hash = (guintptr) key->routine + key->types * 0x100000001b3U + key->option.integer;

  for (gint i = 0; i < VAST_MAX_ARRAYS; i++)
    hash += (key->numbers[i] ^ key->numbers[i] >> 32) * (2 * i + 3);
  return (hash ^ hash >> 29) * 0x9e3779b97f4a7c15U >> (64 - TABLE_BITS);
}

static const Entry *
find_entry (const Key *key, const VastCall *call, VastDevice *device, VastArray *const *arrays,
            gboolean may_derive)
{
  Table *table = get_table ();
  guint place = hash_key (key);

  for (; table->entries[place] != NULL; place = (place + 1) % TABLE_SIZE)
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-*): a key is cleared before it is filled */
    if (memcmp (&table->entries[place]->key, key, sizeof *key) == 0)
      return table->entries[place];
  if (!may_derive)
    return NULL;

  /* Deriving may reach an application's allocator, whose own calls may change the table. */
  Entry *entry = g_new0 (Entry, 1);

  entry->key = *key;
  derive (entry, call, device, arrays);
  if (table->n_entries == TABLE_SIZE / 2)
    empty_table (table);
  for (place = hash_key (key); table->entries[place] != NULL;)
    place = (place + 1) % TABLE_SIZE;
  table->n_entries++;
  return table->entries[place] = entry;
}

/* A routine that has a recipe has at most one option that matters, which is a dtype or a short name. */
static inline gboolean
add_option (Key *key, const VastCall *call)
{
  const VastOption *option = &call->options[0];

  if (!option->is_given)
    return TRUE;
  if (call->routine->options[0].type != VAST_OPTION_TEXT)
    {
      key->option.integer = option->integer;
      return call->routine->options[0].type == VAST_OPTION_DTYPE;
    }
  for (gsize i = 0; i < sizeof key->option.text; i++)
    if ((key->option.text[i] = option->text[i]) == '\0')
      return TRUE;
  return FALSE;
}

const VastRecipe *
vast_recipe_find (const VastCall *call, VastDevice *device, VastArray *const *arrays,
                  gboolean may_derive)
{
  Key key = { call->routine };

  for (guint i = 0; i < call->routine->n_arrays; i++)
    {
      const VastArray *array = arrays[i];

      key.types <<= 16;
      if (array != NULL && array->dtype >= VAST_DTYPE_COMPLEX64)
        return NULL;
      if (array != NULL)
        key.types |=
            array->dtype
            | (array->kind == VAST_ARRAY_WEAK ? (vast_scalar_classify (&array->scalar) + 1) << 4
                                              : 0);
    }
  if (!add_option (&key, call))
    return NULL;

  const Entry *entry = find_entry (&key, call, device, arrays, may_derive);

  if (entry != NULL && entry->needs_numbers)
    {
      key.types |= G_GUINT64_CONSTANT (1) << 63;
      for (guint i = 0; i < call->routine->n_arrays; i++)
        if (arrays[i] != NULL && arrays[i]->kind == VAST_ARRAY_WEAK)
          key.numbers[i] = arrays[i]->scalar.natural;
      entry = find_entry (&key, call, device, arrays, may_derive);
    }
  return entry != NULL && entry->is_usable ? &entry->recipe : NULL;
}

gboolean
vast_recipe_note_drift (const VastRecipe *recipe, gint64 size)
{
  Drift *drift = &((Entry *) recipe)->drift;
  gint64 step = size - drift->size;

  if (step == 0 && ++drift->n_repeats <= MAX_REPEATS)
    return ABS (drift->n_steps) >= DRIFTING_STEPS;

  gboolean goes_on = step != 0 && ABS (step) <= size / 8 && step * drift->n_steps >= 0;
  gint n_steps = goes_on ? drift->n_steps + (step > 0 ? 1 : -1) : 0;

  *drift = (Drift){ size, n_steps };
  return ABS (n_steps) >= DRIFTING_STEPS;
}
