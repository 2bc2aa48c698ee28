/* The order of a sweep: forward to find what depends on the variables, and then backward. */

#include "vast/ir/formula-private.h"
#include "vast/routines/gradients/sweep-private.h"

static const VastSpan *
get_span (const VastSweep *self, guint index)
{
  return vast_trace_get_records (self->trace)->spans->pdata[index];
}

/* An input has no size of its own, so its adjoint covers what the statements use of it. */
static void
note_use (VastSweep *self, const VastOperand *operand, gboolean writes, gint position)
{
  VastFacts *facts = vast_sweep_get_facts (self, operand->storage);
  const VastLayout *layout = vast_operand_get_region (operand).layout;
  VastAdjoint *adjoint = &facts->adjoint;
  gint64 lowest, highest;

  if (writes)
    facts->first_write = MIN (facts->first_write, position);
  if (operand->storage->kind != VAST_STORAGE_INPUT || vast_layout_get_size (layout) == 0)
    return;
  vast_layout_get_bounds (layout, &lowest, &highest);
  highest = MAX (highest, adjoint->lowest + adjoint->size - 1);
  adjoint->lowest = MIN (adjoint->lowest, lowest);
  adjoint->size = highest + 1 - adjoint->lowest;
}

static void
survey (VastSweep *self, gint first, gint end)
{
  const VastOperand *operand;
  gboolean writes;

  for (gint i = first; i < end; i++)
    for (guint k = 0;
         (operand = vast_statement_get_use (vast_trace_get_statement (self->trace, i), k, &writes))
         != NULL;
         k++)
      note_use (self, operand, writes, i);
}

static void
survey_inputs (VastSweep *self)
{
  const GPtrArray *storages = self->trace->storages;

  for (guint i = 0; i < self->trace->n_inputs; i++)
    {
      const VastStorage *input = storages->pdata[i];

      vast_sweep_get_facts (self, input)->adjoint.size = 0;
      if (input->group != input->number)
        vast_sweep_get_facts (self, input)->is_aliased =
            vast_sweep_get_facts (self, storages->pdata[input->group])->is_aliased = TRUE;
    }
}

static void
activate (VastSweep *self, const VastOperand *operand, gint position)
{
  if (operand->storage == NULL || !vast_dtype_is_float (operand->storage->dtype))
    return;

  VastFacts *facts = vast_sweep_get_facts (self, operand->storage);

  facts->active_after = MIN (facts->active_after, position);
  if (facts->is_aliased)
    vast_trace_fail (self->trace, VAST_ERROR_NOT_SUPPORTED,
                     "a gradient cannot pass through a write to an input that overlaps another");
}

static void
follow_statement (VastSweep *self, gint position)
{
  VastStatement *statement = vast_trace_get_statement (self->trace, position);
  const VastOperand *operand;
  gboolean writes, has_source = FALSE;

  for (guint i = 0; (operand = vast_statement_get_use (statement, i, &writes)) != NULL; i++)
    has_source |= vast_sweep_is_active (self, operand, position);
  if (!has_source)
    return;
  activate (self, &statement->result, position);
  for (guint i = 0; i < statement->n_arguments; i++)
    if (statement->arguments[i].writes)
      activate (self, &statement->arguments[i].operand, position);
}

static void
follow_span (VastSweep *self, const VastSpan *span)
{
  if (!vast_sweep_has_source (self, span))
    return;
  for (guint i = 0; i < span->n_results; i++)
    if (span->kind == VAST_SPAN_RULE || (span->values[i].access & VAST_MAP_WRITE))
      for (gint part = 0; part < 2; part++)
        activate (self, &span->values[span->n_arguments + i].parts[part], span->end - 1);
}

static void
go_forward (VastSweep *self, VastStretch stretch)
{
  gint position = stretch.first;

  for (guint i = stretch.first_span; i <= stretch.end_span; i++)
    {
      const VastSpan *span = i < stretch.end_span ? get_span (self, i) : NULL;

      if (span != NULL && (span->kind == VAST_SPAN_CHECKPOINT || span->first < stretch.first))
        continue;
      for (; position < (span != NULL ? span->first : stretch.end); position++)
        follow_statement (self, position);
      if (span != NULL)
        follow_span (self, span), position = span->end;
    }
}

static void
swap_adjoints (gpointer storage, gpointer twin, gpointer sweep)
{
  VastAdjoint *first = &vast_sweep_get_facts (sweep, storage)->adjoint;
  VastAdjoint *second = &vast_sweep_get_facts (sweep, twin)->adjoint;
  VastAdjoint kept = *first;

  *first = *second;
  *second = kept;
}

static void go_backward (VastSweep *self, VastStretch stretch);

/* The spans inside a checkpoint come just before it. */
static void
reverse_checkpoint (VastSweep *self, guint index)
{
  const VastSpan *span = get_span (self, index);
  VastStretch original = { span->first, span->end, index, index };
  g_autoptr (GHashTable) twins = g_hash_table_new (NULL, NULL);

  while (original.first_span > 0 && get_span (self, original.first_span - 1)->end > span->first)
    original.first_span--;

  VastStretch copy = vast_sweep_recompute (self, original, twins);

  survey (self, copy.first, copy.end);
  go_forward (self, copy);
  g_hash_table_foreach (twins, swap_adjoints, self);
  go_backward (self, copy);
  g_hash_table_foreach (twins, swap_adjoints, self);
}

static void
go_backward (VastSweep *self, VastStretch stretch)
{
  guint next = stretch.end_span;

  for (gint position = stretch.end; position > stretch.first && self->trace->error == NULL;)
    {
      while (next > stretch.first_span && get_span (self, next - 1)->end > position)
        next--;
      if (next == stretch.first_span || get_span (self, next - 1)->end < position)
        {
          vast_sweep_reverse_statement (self, --position);
          continue;
        }

      const VastSpan *span = get_span (self, --next);

      if (span->kind != VAST_SPAN_CHECKPOINT)
        vast_sweep_reverse_span (self, span);
      else if (span->first >= stretch.first && vast_sweep_can_recompute (self, span))
        reverse_checkpoint (self, next);
      else
        continue;
      position = span->first;
    }
}

/* Gives the first statement that can use the variable. */
static gint
start_from (VastSweep *self, const VastVariable *variable)
{
  gint first = VAST_NEVER;

  for (gint part = 0; part < 2; part++)
    {
      const VastOperand *operand = &variable->value.parts[part];

      if (operand->storage == NULL || operand->storage->definition == VAST_NO_STATEMENT)
        continue;
      activate (self, operand, operand->storage->definition);
      vast_sweep_get_facts (self, operand->storage)->is_variable = TRUE;
      first = MIN (first, operand->storage->definition + 1);
    }
  return first;
}

static const VastValue *
conjugate (VastTrace *trace, const VastValue *value)
{
  return vast_dtype_is_complex (value->dtype) ? OF (CONJ, value) : value;
}

static void
finish_variable (VastSweep *self, VastVariable *variable)
{
  VastTrace *trace = self->trace;
  const VastValue *sum = vast_sweep_read (self, &variable->value, FALSE).value;

  variable->gradient = vast_trace_fill (trace, sum != NULL ? conjugate (trace, sum) : WHOLE (0),
                                        variable->value.dtype, variable->value.parts[0].layout);
}

void
vast_trace_pull_back (VastTrace *trace, const VastValue *const *values, guint n_variables,
                      guint n_outputs)
{
  const VastValue *const *outputs = values + n_variables, *const *cotangents = outputs + n_outputs;

  for (guint i = 0; i < n_variables; i++)
    vast_trace_find_variable (trace, values[i]);
  if (trace->error != NULL || n_variables == 0)
    return;

  g_autoptr (GPtrArray) facts = g_ptr_array_new ();
  g_autoptr (GArray) insertions = g_array_new (FALSE, FALSE, sizeof (VastInsertion));
  g_autofree VastPinned *copies = g_new (VastPinned, n_outputs);
  VastSweep self = { trace, facts, insertions };

  /* An output may be any view, or an input, and its copy is a temporary like any other. */
  for (guint i = 0; i < n_outputs; i++)
    copies[i] = vast_pin (trace, vast_trace_copy (trace, outputs[i], outputs[i]->dtype));

  VastStretch all = { vast_trace_get_position (trace), vast_trace_get_position (trace), 0,
                      vast_trace_get_records (trace)->spans->len };

  survey_inputs (&self);
  survey (&self, 0, all.end);
  for (guint i = 0; i < n_variables; i++)
    {
      gint first = start_from (&self, vast_trace_find_variable (trace, values[i]));

      all.first = MIN (all.first, first);
    }
  go_forward (&self, all);
  for (guint i = 0; i < n_outputs; i++)
    if (cotangents[i] != NULL)
      vast_sweep_add (&self, &copies[i], all.end,
                      (VastCotangent){ conjugate (trace, cotangents[i]), !cotangents[i]->is_weak });
  go_backward (&self, all);
  for (guint i = 0; i < n_variables; i++)
    finish_variable (&self, vast_trace_find_variable (trace, values[i]));
  vast_sweep_insert_statements (&self);
}
