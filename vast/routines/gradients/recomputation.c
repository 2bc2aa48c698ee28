/* Checkpoints. When the sweep comes to one, its statements are appended again and differentiated there, so only
 * what they start from stays in memory until then. They start from copies, which value numbering keeps apart from
 * the first computation, and which fusion removes. */

#include "vast/routines/gradients/sweep-private.h"

/* A copy of an input starts at its first element, and has no other input to overlap with. */
gboolean
vast_sweep_can_recompute (VastSweep *self, const VastSpan *checkpoint)
{
  const VastOperand *operand;
  gboolean writes;

  for (gint i = checkpoint->first; i < checkpoint->end; i++)
    for (guint k = 0;
         (operand = vast_statement_get_use (vast_trace_get_statement (self->trace, i), k, &writes))
         != NULL;
         k++)
      {
        const VastFacts *facts = vast_sweep_get_facts (self, operand->storage);

        if (facts->is_aliased || (facts->first_write != VAST_NEVER && facts->adjoint.lowest < 0))
          return FALSE;
      }
  return TRUE;
}

static void
add_twin (VastSweep *self, GHashTable *twins, VastStorage *storage, gint first)
{
  g_assert (storage != NULL);

  VastTrace *trace = self->trace;
  const VastFacts *facts = vast_sweep_get_facts (self, storage);
  gboolean is_temporary = storage->kind == VAST_STORAGE_TEMPORARY;

  if ((!is_temporary && facts->first_write == VAST_NEVER) || g_hash_table_contains (twins, storage))
    return;

  VastOperand whole = { storage, &(VastLayout){ 1, 0, { facts->adjoint.size }, { 1 } } };
  gboolean is_new =
      is_temporary
      && (storage->definition != VAST_NO_STATEMENT ? storage->definition : facts->first_write)
             >= first;
  const VastValue *twin =
      is_new ? vast_trace_allocate (trace, storage->dtype, whole.layout)
             : vast_trace_copy (trace, vast_sweep_recall (self, &whole, first), storage->dtype);
  VastFacts *twin_facts = vast_sweep_get_facts (self, *twin->variable);

  twin_facts->is_variable = facts->is_variable;
  if (facts->is_variable || facts->active_after < first)
    twin_facts->active_after = -1;
  g_hash_table_insert (twins, storage, *twin->variable);
}

static void
redirect (GHashTable *twins, VastOperand *operand)
{
  VastStorage *twin = g_hash_table_lookup (twins, operand->storage);

  operand->storage = twin != NULL ? twin : operand->storage;
}

static void
repeat_statement (VastTrace *trace, GHashTable *twins, gint position)
{
  VastStatement statement = *vast_trace_get_statement (trace, position);

  redirect (twins, &statement.result);
  for (gint i = 0; i < statement.n_operands; i++)
    redirect (twins, &statement.operands[i]);
  if (statement.n_arguments > 0)
    statement.arguments = vast_trace_keep (trace, statement.arguments,
                                           statement.n_arguments * sizeof *statement.arguments);
  for (guint i = 0; i < statement.n_arguments; i++)
    redirect (twins, &statement.arguments[i].operand);
  if (statement.kind == VAST_STATEMENT_APPLY || statement.kind == VAST_STATEMENT_REDUCE)
    {
      g_assert (statement.result.storage != NULL);
      statement.result.storage->definition = vast_trace_get_position (trace);
    }
  g_array_append_val (trace->statements, statement);
}

static void
repeat_span (VastTrace *trace, GHashTable *twins, VastSpan span, gint distance)
{
  guint n_values = span.n_arguments + span.n_results;

  span.first += distance;
  span.end += distance;
  if (n_values > 0)
    span.values = vast_trace_keep (trace, span.values, n_values * sizeof *span.values);
  for (guint i = 0; i < 2 * n_values; i++)
    redirect (twins, &span.values[i / 2].parts[i % 2]);
  g_ptr_array_add (vast_trace_get_records (trace)->spans,
                   vast_trace_keep (trace, &span, sizeof span));
}

VastStretch
vast_sweep_recompute (VastSweep *self, VastStretch original, GHashTable *twins)
{
  VastTrace *trace = self->trace;
  const GPtrArray *spans = vast_trace_get_records (trace)->spans;
  const VastOperand *operand;
  gboolean writes;

  vast_sweep_pass_writes (self, original.first, original.end);
  for (gint i = original.first; i < original.end; i++)
    {
      VastStatement statement = *vast_trace_get_statement (trace, i);

      if (statement.result.storage != NULL)
        add_twin (self, twins, statement.result.storage, original.first);
      for (guint k = 0; (operand = vast_statement_get_use (&statement, k, &writes)) != NULL; k++)
        add_twin (self, twins, operand->storage, original.first);
    }

  /* An operation that has run already has no statement that reads its arguments. */
  for (guint i = original.first_span; i < original.end_span; i++)
    {
      const VastSpan *span = spans->pdata[i];

      for (guint k = 0; k < 2 * span->n_arguments; k++)
        if (span->values[k / 2].parts[k % 2].storage != NULL)
          add_twin (self, twins, span->values[k / 2].parts[k % 2].storage, original.first);
    }

  VastStretch copy = { vast_trace_get_position (trace), .first_span = spans->len };

  for (gint i = original.first; i < original.end; i++)
    repeat_statement (trace, twins, i);
  for (guint i = original.first_span; i < original.end_span; i++)
    repeat_span (trace, twins, *(const VastSpan *) spans->pdata[i], copy.first - original.first);
  copy.end = vast_trace_get_position (trace);
  copy.end_span = spans->len;
  return copy;
}
