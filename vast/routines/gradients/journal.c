/* What is noted while the statements of a function are added to a trace. */

#include "vast/ir/complex-private.h"
#include "vast/ir/formula-private.h"
#include "vast/routines/gradients/journal-private.h"

VastPinned
vast_pin (VastTrace *trace, const VastValue *value)
{
  if (value == NULL || (*value->variable)->kind == VAST_STORAGE_SCALAR)
    return (VastPinned){ value };
  if (!vast_dtype_is_complex (value->dtype))
    return (VastPinned){ NULL, { vast_value_as_operand (value) }, value->dtype };
  return (VastPinned){ NULL,
                       { vast_value_as_operand (vast_trace_part (trace, value, FALSE)),
                         vast_value_as_operand (vast_trace_part (trace, value, TRUE)) },
                       value->dtype };
}

static VastSpan *
open_span (VastTrace *trace, VastSpan span, const VastValue *const *arguments)
{
  span.values =
      vast_trace_reserve (trace, (span.n_arguments + span.n_results) * sizeof (VastPinned));
  for (guint i = 0; i < span.n_arguments; i++)
    span.values[i] = vast_pin (trace, arguments[i]);
  span.first = vast_trace_get_position (trace);
  vast_trace_get_records (trace)->depth++;
  return vast_trace_keep (trace, &span, sizeof span);
}

static void
close_span (VastTrace *trace, VastSpan *span, const VastValue *const *results)
{
  VastRecords *records = vast_trace_get_records (trace);

  records->depth--;
  span->end = vast_trace_get_position (trace);
  if (trace->error != NULL || span->end == span->first)
    return;
  for (guint i = 0; i < span->n_results; i++)
    span->values[span->n_arguments + i] = vast_pin (trace, results[i]);
  g_ptr_array_add (records->spans, span);
}

/* The adjoint of a result must be its own, and not also that of an argument or of another result. */
static void
separate_results (VastTrace *trace, const VastValue **results, guint count, gint first_storage)
{
  for (guint i = 0; trace->error == NULL && i < count; i++)
    {
      const VastStorage *storage = *results[i]->variable;
      gboolean is_own = storage->kind == VAST_STORAGE_TEMPORARY && storage->number >= first_storage
                        && vast_layout_is_contiguous (results[i]->layout);

      for (guint k = 0; k < i; k++)
        is_own &= *results[k]->variable != storage;
      if (!is_own)
        results[i] = vast_trace_copy (trace, results[i], results[i]->dtype);
    }
}

static VastCall
keep_call (VastTrace *trace, const VastCall *call)
{
  VastCall kept = *call;

  for (guint i = 0; i < VAST_MAX_OPTIONS; i++)
    {
      gsize size;
      gconstpointer data = vast_call_get_option_data (call, i, &size);

      if (data != &call->options[i].integer && size > 0)
        kept.options[i].items = vast_trace_keep (trace, data, size);
    }
  return kept;
}

static void
name_invocations (VastTrace *trace, gint first, const gchar *name)
{
  for (gint i = first; i < vast_trace_get_position (trace); i++)
    if (vast_trace_get_statement (trace, i)->kind == VAST_STATEMENT_INVOKE)
      g_hash_table_insert (vast_trace_get_records (trace)->callers,
                           (gpointer) vast_trace_get_statement (trace, i)->invocation,
                           (gpointer) name);
}

static void
lower (const VastCall *call, VastTrace *trace, const VastValue *const *arrays,
       const VastValue **results)
{
  gint first = vast_trace_get_position (trace), first_storage = (gint) trace->storages->len;

  if (call->routine->gradient == NULL || vast_trace_get_records (trace)->depth > 0)
    {
      vast_call_lower_plainly (call, trace, arrays, results);
      name_invocations (trace, first, call->routine->name);
      return;
    }

  VastSpan *span = open_span (trace,
                              (VastSpan){ VAST_SPAN_RULE, .call = keep_call (trace, call),
                                          .rule = call->routine->gradient,
                                          .n_arguments = vast_call_count_arrays (call),
                                          .n_results = vast_call_count_results (call) },
                              arrays);

  vast_call_lower_plainly (call, trace, arrays, results);
  separate_results (trace, results, span->n_results, first_storage);
  close_span (trace, span, results);
}

static const VastValue *
get_from_backward (gint which, gconstpointer data)
{
  const VastBackward *backward = data;

  return which == VAST_MAX_ARITY ? backward->results[0] : backward->arrays[which];
}

static void
differentiate_holomorphic (VastTrace *trace, const VastBackward *backward)
{
  const VastRoutine *routine = backward->call->routine;

  for (gint i = 0; i < (gint) routine->n_arrays; i++)
    {
      VastDerivative derivative = vast_trace_derive (
          trace, routine->variant, i, backward->results[0]->dtype, get_from_backward, backward);

      if (derivative.factor != NULL)
        derivative.factor = OF (CONJ, derivative.factor);
      if (!derivative.is_zero)
        backward->gradients[i] =
            vast_trace_chain (trace, backward->cotangents[0], backward->has_gaps, derivative);
    }
}

/* The real formulas of these functions have special cases, such as for a part that is 0, whose statements have
 * other derivatives than the function. */
static gboolean
is_holomorphic (VastPrimitive primitive)
{
  return vast_primitive_get_info (primitive)->rule == VAST_RULE_FLOAT
         || primitive == VAST_PRIMITIVE_DIVIDE || primitive == VAST_PRIMITIVE_RECIPROCAL
         || primitive == VAST_PRIMITIVE_POW;
}

static const VastValue *
apply_complex (VastTrace *trace, VastPrimitive primitive, VastDType dtype,
               const VastValue *const *operands)
{
  const VastRoutine *routine = is_holomorphic (primitive) && primitive < VAST_PRIMITIVE_GATHER
                                   ? &vast_primitive_routines[primitive]
                                   : NULL;

  if (routine == NULL || vast_trace_get_records (trace)->depth > 0)
    return vast_trace_apply_complex (trace, primitive, dtype, operands);

  VastSpan *span =
      open_span (trace,
                 (VastSpan){ VAST_SPAN_RULE, .call = { routine }, .rule = differentiate_holomorphic,
                             .n_arguments = routine->n_arrays, .n_results = 1 },
                 operands);
  const VastValue *result = vast_trace_apply_complex (trace, primitive, dtype, operands);

  close_span (trace, span, &result);
  return result;
}

/* Each argument of an operation is also a result, as it is afterwards. */
static VastSpan *
open_operation (VastTrace *trace, VastOperation *operation, const VastValue *const *values,
                const VastMapFlags *access, guint n_values)
{
  VastSpan *span = open_span (trace,
                              (VastSpan){ VAST_SPAN_OPERATION, .operation = operation,
                                          .n_arguments = n_values, .n_results = n_values },
                              values);

  for (guint i = 0; i < n_values; i++)
    span->values[i].access = values[i]->read_only ? VAST_MAP_READ : access[i];
  return span;
}

static void
invoke (VastTrace *trace, VastInvocation invocation, const VastValue *const *values,
        const VastMapFlags *access, guint n_values)
{
  /* Later statements use the memory that a complex value gets here, also if the operation only reads it. */
  for (guint i = 0; i < n_values; i++)
    if ((*values[i]->variable)->kind == VAST_STORAGE_PAIR)
      vast_trace_materialize (trace, values[i]);

  VastSpan *span = open_operation (trace, invocation.operation, values, access, n_values);

  vast_trace_invoke (trace, invocation, values, access, n_values);
  close_span (trace, span, values);
}

void
vast_trace_recall_operation (VastTrace *trace, VastOperation *operation,
                             const VastValue *const *values, const VastValue *const *outcomes,
                             const VastMapFlags *access, guint n_values)
{
  VastSpan *span = open_operation (trace, operation, values, access, n_values);

  for (guint i = 0; i < n_values; i++)
    if (outcomes[i] != NULL)
      vast_trace_write (trace, values[i], outcomes[i]);
  close_span (trace, span, values);
}

static void
free_records (VastJournal *journal)
{
  g_autofree VastRecords *self = (VastRecords *) journal;

  g_ptr_array_unref (self->spans);
  g_array_unref (self->open_checkpoints);
  g_hash_table_unref (self->variables);
  g_hash_table_unref (self->callers);
}

static void
start_journal (VastTrace *trace)
{
  VastRecords records = { { lower, apply_complex, invoke, free_records },
                          .spans = g_ptr_array_new (),
                          .open_checkpoints = g_array_new (FALSE, FALSE, sizeof (gint)),
                          .variables = g_hash_table_new (NULL, NULL),
                          .callers = g_hash_table_new (NULL, NULL) };

  trace->journal = g_memdup2 (&records, sizeof records);
}

const VastValue *
vast_trace_add_variable (VastTrace *trace, const VastValue *value)
{
  const VastValue *copy = vast_trace_copy (trace, value, value->dtype);
  VastVariable variable = { vast_pin (trace, copy) };

  if (trace->journal == NULL)
    start_journal (trace);
  g_hash_table_insert (vast_trace_get_records (trace)->variables, copy->variable,
                       vast_trace_keep (trace, &variable, sizeof variable));
  return copy;
}

VastVariable *
vast_trace_find_variable (VastTrace *trace, const VastValue *value)
{
  VastVariable *variable =
      trace->journal != NULL
          ? g_hash_table_lookup (vast_trace_get_records (trace)->variables, value->variable)
          : NULL;

  if (variable == NULL)
    vast_trace_fail (trace, VAST_ERROR_VALUE,
                     "a gradient is asked for an array that is not the result of 'variable'");
  return variable;
}

void
vast_trace_begin_checkpoint (VastTrace *trace)
{
  gint first = vast_trace_get_position (trace);

  if (trace->journal != NULL)
    g_array_append_val (vast_trace_get_records (trace)->open_checkpoints, first);
}

/* A checkpoint that began before the first variable has no effect. */
void
vast_trace_end_checkpoint (VastTrace *trace)
{
  VastRecords *records = vast_trace_get_records (trace);
  GArray *open = records != NULL ? records->open_checkpoints : NULL;

  if (open == NULL || open->len == 0)
    return;

  VastSpan span = { VAST_SPAN_CHECKPOINT, g_array_index (open, gint, open->len - 1),
                    vast_trace_get_position (trace) };

  g_array_set_size (open, open->len - 1);
  if (span.end > span.first)
    g_ptr_array_add (records->spans, vast_trace_keep (trace, &span, sizeof span));
}

void
vast_no_gradient (VastTrace *trace, const VastBackward *backward)
{
}
