/* Value numbering, in one pass from the first statement to the last.
 *
 * Two storages have the same number if they start with the same contents. A statement is described by what it
 * does, by the numbers and the layouts of its operands, and by the last write to the memory of each operand. When
 * a description comes again, the statement becomes a copy of the earlier result. Later statements read that
 * earlier result, unless the copy is written to. So the copy remains only where it needs memory of its own. */

#include "vast/compiler/passes-private.h"

/* The longest description is that of an invocation, with four words for each argument. */
#define MAX_ARGUMENTS ((gsize) 8)
#define MAX_WORDS (3 + sizeof (VastInvocation) / sizeof (gint64) + 4 * MAX_ARGUMENTS)

/* That of a minimum. */
#define MAX_INDEX_COST 2

typedef struct
{
  guint n_words;
  gint64 words[MAX_WORDS]; /* a kept description ends after those that it has */
} Description;

typedef struct
{
  gint number;
  VastStorage *replacement; /* or NULL */
  gint final_write;         /* the last statement of the trace that writes to the storage */
  gint latest_write;        /* so far, to the group that the storage leads */
  gboolean is_index;        /* a constant, a counter, or cheap arithmetic on those */
} Facts;

typedef struct
{
  VastTrace *trace;
  Facts *facts;        /* for each storage */
  GHashTable *results; /* from a description to a storage that never changes */
} Numbering;

static guint
hash_description (gconstpointer data)
{
  const Description *self = data;
  guint64 hash = 0;

  for (guint i = 0; i < self->n_words; i++)
    hash = (hash + (guint64) self->words[i]) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
  return (guint) (hash >> 32);
}

static gboolean
descriptions_equal (gconstpointer first, gconstpointer second)
{
  const Description *a = first, *b = second;

  return a->n_words == b->n_words && memcmp (a->words, b->words, a->n_words * sizeof (gint64)) == 0;
}

static void
add_word (Description *self, gint64 word)
{
  self->words[self->n_words++] = word;
}

/* Gives the earlier storage with this description. If there is none, @storage takes that role where it may. */
static VastStorage *
look_up (Numbering *self, const Description *description, VastStorage *storage, gboolean is_final)
{
  VastStorage *earlier = g_hash_table_lookup (self->results, description);

  if (earlier != NULL)
    self->facts[storage->number].number = self->facts[earlier->number].number;
  else if (is_final)
    g_hash_table_insert (self->results,
                         vast_trace_keep (self->trace, description,
                                          G_STRUCT_OFFSET (Description, words)
                                              + description->n_words * sizeof (gint64)),
                         storage);
  return earlier;
}

/* Equal constants stay apart in the kernels, whose source would otherwise depend on their values. */
static void
number_constant (Numbering *self, VastStorage *storage)
{
  Description description;

  description.n_words = 0;
  add_word (&description, -(gint64) storage->kind);
  add_word (&description, storage->dtype);
  if (storage->kind == VAST_STORAGE_SCALAR && storage->run_time != NULL)
    add_word (&description, storage->run_time->argument);
  else if (storage->kind == VAST_STORAGE_SCALAR)
    {
      add_word (&description, storage->scalar.integer);
      add_word (&description, 0); /* unlike the description of a run-time scalar */
    }
  look_up (self, &description, storage, TRUE);
  self->facts[storage->number].is_index = TRUE;
}

static void
describe_operand (const Numbering *self, const VastOperand *operand, Description *description)
{
  add_word (description, self->facts[operand->storage->number].number);
  add_word (description, self->facts[operand->storage->group].latest_write);
  add_word (description, (gintptr) operand->layout);
  add_word (description, (gintptr) operand->reach);
}

/* Gives the one storage that a procedure or a library call fills, or NULL if it does more than that. */
static VastStorage *
describe_invocation (const Numbering *self, const VastStatement *statement,
                     Description *description)
{
  const VastInvocation *invocation = statement->invocation;
  VastStorage *result = NULL;

  if (!vast_invocation_is_pure (invocation) || statement->n_arguments > MAX_ARGUMENTS)
    return NULL;

  gsize size = invocation->kind != VAST_STEP_PROCEDURE ? sizeof invocation->library
                                                       : sizeof invocation->procedure;

  memcpy (description->words + description->n_words, &invocation->library, size);
  description->n_words += size / sizeof (gint64);
  for (guint i = 0; i < statement->n_arguments; i++)
    {
      const VastOperand *operand = &statement->arguments[i].operand;
      VastStorage *storage = operand->storage;

      if (!statement->arguments[i].writes)
        {
          describe_operand (self, operand, description);
          continue;
        }
      if (result != NULL || storage->kind != VAST_STORAGE_TEMPORARY
          || storage->definition != VAST_NO_STATEMENT
          || self->facts[storage->group].latest_write != VAST_NO_STATEMENT)
        return NULL;
      result = storage;
      add_word (description, (gintptr) operand->layout);
    }
  return result;
}

/* Gives the storage that the statement fills, or NULL if it has no value to number. */
static VastStorage *
describe_statement (const Numbering *self, const VastStatement *statement, Description *description)
{
  description->n_words = 0;
  add_word (description, statement->kind);
  if (statement->kind == VAST_STATEMENT_INVOKE)
    return describe_invocation (self, statement, description);
  if (statement->kind != VAST_STATEMENT_APPLY && statement->kind != VAST_STATEMENT_REDUCE)
    return NULL;
  add_word (description, statement->kind == VAST_STATEMENT_REDUCE ? (gint) statement->reducer
                                                                  : (gint) statement->primitive);
  add_word (description, (gintptr) statement->result.layout);
  for (gint i = 0; i < statement->n_operands; i++)
    describe_operand (self, &statement->operands[i], description);
  return statement->result.storage;
}

static void
replace_by_copy (Numbering *self, gint index, VastStorage *result, VastStorage *earlier)
{
  VastStatement *statement = vast_trace_get_statement (self->trace, index);
  const VastLayout *layout =
      statement->kind != VAST_STATEMENT_INVOKE
          ? statement->result.layout
          : vast_layout_set_intern (self->trace->layouts,
                                    &(VastLayout){ 1, 0, { result->size }, { 1 } });

  *statement = (VastStatement){ .kind = VAST_STATEMENT_APPLY,
                                .primitive = VAST_PRIMITIVE_CAST,
                                .result = { result, layout },
                                .n_operands = 1,
                                .operands = { { earlier, layout } } };
  result->definition = index;
  if (self->facts[result->number].final_write <= index)
    self->facts[result->number].replacement = earlier;
}

/* A cast costs nothing to repeat. Index arithmetic that many gathers shared would be stored, and their loops could
 * then not be peeled. */
static gboolean
is_better_repeated (Numbering *self, const VastStatement *statement)
{
  if (statement->kind != VAST_STATEMENT_APPLY)
    return FALSE;

  gboolean is_index = vast_primitive_get_info (statement->primitive)->cost <= MAX_INDEX_COST;

  for (gint i = 0; i < statement->n_operands; i++)
    is_index &= self->facts[statement->operands[i].storage->number].is_index;
  self->facts[statement->result.storage->number].is_index =
      is_index && !vast_dtype_is_float (statement->result.storage->dtype);
  return is_index || statement->primitive == VAST_PRIMITIVE_CAST;
}

static void
number_statement (Numbering *self, gint index)
{
  VastStatement *statement = vast_trace_get_statement (self->trace, index);
  Description description;
  VastOperand *operand;
  gboolean writes;

  for (guint i = 0; (operand = vast_statement_get_use (statement, i, &writes)) != NULL; i++)
    if (self->facts[operand->storage->number].replacement != NULL)
      operand->storage = self->facts[operand->storage->number].replacement;

  VastStorage *result = describe_statement (self, statement, &description);

  if (result != NULL)
    {
      add_word (&description, result->size);
      add_word (&description, result->dtype);

      VastStorage *earlier =
          look_up (self, &description, result, self->facts[result->number].final_write <= index);

      if (!is_better_repeated (self, statement) && earlier != NULL)
        replace_by_copy (self, index, result, earlier);
    }

  for (guint i = 0; (operand = vast_statement_get_use (statement, i, &writes)) != NULL; i++)
    if (writes)
      {
        self->facts[operand->storage->number].number = operand->storage->number;
        self->facts[operand->storage->group].latest_write = index;
      }
}

void
vast_trace_number_values (VastTrace *trace)
{
  g_autofree Facts *facts = g_new (Facts, trace->storages->len);
  g_autoptr (GHashTable) results = g_hash_table_new (hash_description, descriptions_equal);
  Numbering self = { trace, facts, results };
  const VastOperand *operand;
  gboolean writes;

  for (gint i = 0; i < (gint) trace->storages->len; i++)
    {
      VastStorage *storage = trace->storages->pdata[i];

      facts[i] = (Facts){ i, NULL, VAST_NO_STATEMENT, VAST_NO_STATEMENT };
      if (storage->kind == VAST_STORAGE_SCALAR || storage->kind == VAST_STORAGE_COUNTER)
        number_constant (&self, storage);
    }
  for (gint i = 0; i < (gint) trace->statements->len; i++)
    for (guint k = 0;
         (operand = vast_statement_get_use (vast_trace_get_statement (trace, i), k, &writes))
         != NULL;
         k++)
      if (writes)
        facts[operand->storage->number].final_write = i;
  for (gint i = 0; i < (gint) trace->statements->len; i++)
    number_statement (&self, i);
}
