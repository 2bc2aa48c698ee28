/* The step of the sweep over each kind of statement and span. */

#include "vast/ir/complex-private.h"
#include "vast/ir/formula-private.h"
#include "vast/operations/kernel-operation.h"
#include "vast/routines/gradients/sweep-private.h"
#include "vast/runtime/executor-private.h"

/* A statement that the sweep has come to. It is a copy, since the list grows. */
typedef struct
{
  VastSweep *sweep;
  gint position;
  VastStatement statement;
} Step;

static const VastValue *
recall (gint which, gconstpointer data)
{
  const Step *self = data;

  return which == VAST_MAX_ARITY
             ? vast_sweep_recall (self->sweep, &self->statement.result, self->position + 1)
             : vast_sweep_recall (self->sweep, &self->statement.operands[which], self->position);
}

static void
add_to (const Step *self, const VastOperand *operand, VastCotangent term)
{
  if (vast_sweep_is_active (self->sweep, operand, self->position))
    vast_adjoint_add (self->sweep->trace, vast_sweep_get_adjoint (self->sweep, operand),
                      operand->layout, term);
}

static void
reverse_primitive (const Step *self, VastCotangent cotangent)
{
  const VastStatement *statement = &self->statement;
  VastTrace *trace = self->sweep->trace;

  for (gint i = 0; i < statement->n_operands; i++)
    if (vast_sweep_is_active (self->sweep, &statement->operands[i], self->position))
      {
        VastDerivative derivative = vast_trace_derive (trace, statement->primitive, i,
                                                       cotangent.value->dtype, recall, self);

        if (!derivative.is_zero)
          add_to (self, &statement->operands[i],
                  (VastCotangent){
                      vast_trace_chain (trace, cotangent.value, cotangent.has_gaps, derivative),
                      cotangent.has_gaps || derivative.condition != NULL });
      }
}

static void
reverse_gather (const Step *self, VastCotangent cotangent)
{
  VastTrace *trace = self->sweep->trace;
  VastAdjoint *adjoint = vast_sweep_get_adjoint (self->sweep, &self->statement.operands[0]);
  VastLayout base = *self->statement.operands[0].layout;

  base.offset -= adjoint->lowest;

  VastPick address = { PLUS (vast_trace_counter (trace, VAST_DTYPE_INT64, &base),
                             recall (1, self)) };

  vast_lower_scatter (trace, VAST_SCATTER_ADD, vast_adjoint_open (trace, adjoint),
                      cotangent.value->layout, &address, cotangent.value);
  adjoint->sum.has_gaps = TRUE;
}

/* Gives a result of a reduction the axes that were reduced, with an extent of 1. */
static const VastValue *
keep_axes (VastTrace *trace, const VastValue *result, gint rank)
{
  while (trace->error == NULL && result->layout->rank < rank)
    result = vast_trace_expand (trace, result, result->layout->rank);
  return result;
}

/* Equal extremes share the gradient. */
static void
reverse_reduction (const Step *self, VastCotangent cotangent)
{
  const VastStatement *statement = &self->statement;
  VastTrace *trace = self->sweep->trace;
  gint rank = statement->operands[0].layout->rank;

  cotangent.value = keep_axes (trace, cotangent.value, rank);
  if (statement->reducer == VAST_REDUCER_MAXIMUM || statement->reducer == VAST_REDUCER_MINIMUM)
    {
      const VastValue *is_extreme =
          IS (recall (0, self), keep_axes (trace, recall (VAST_MAX_ARITY, self), rank));
      const VastValue *count =
          vast_trace_reduce (trace, VAST_REDUCER_ADD, CAST (is_extreme, cotangent.value->dtype),
                             G_MAXUINT64 << statement->result.layout->rank);

      cotangent =
          (VastCotangent){ WHERE (is_extreme, OVER (cotangent.value, count), WHOLE (0)), TRUE };
    }
  else if (statement->reducer != VAST_REDUCER_ADD)
    vast_trace_fail (trace, VAST_ERROR_NOT_SUPPORTED, "the reduction %s has no gradient",
                     vast_reducer_get_info (statement->reducer)->name);
  add_to (self, &statement->operands[0], cotangent);
}

/* Of the values that are assigned to one element, only the last counts. */
static const VastValue *
mark_last (VastTrace *trace, const VastLayout *whole, const VastLayout *shape,
           const VastPick *address)
{
  const VastValue *writers = vast_trace_allocate (trace, VAST_DTYPE_INT64, whole);
  const VastValue *numbers = vast_trace_positions (trace, shape, 0, 0);

  vast_lower_scatter (trace, VAST_SCATTER_ASSIGN, writers, shape, address, numbers);
  return IS (vast_trace_pick (trace, writers, shape, address), numbers);
}

/* A procedure that scatters into its first argument. */
typedef struct
{
  gint offsets; /* the position of that argument; the values follow it */
  gint64 lowest;
  gboolean adds;
} Scatter;

/* The positions are those of cl/procedures.cl and cl/groups.cl. The sums that a group leaves for another launch need no
 * gradient, since all values are taken to reach the target at once. */
static gboolean
read_scatter (const VastInvocation *invocation, Scatter *scatter)
{
  const VastProcedureCall *call = &invocation->procedure;

  if (invocation->kind != VAST_STEP_PROCEDURE)
    return FALSE;
  if (g_str_equal (call->name, "scatter_values"))
    *scatter = (Scatter){ 1, 0, call->numbers[3] != 0 };
  else if (g_str_equal (call->name, "group_add_segments"))
    *scatter = (Scatter){ 3, call->numbers[1], TRUE };
  else if (g_str_equal (call->name, "group_store_claimed"))
    *scatter = (Scatter){ 2, 0, FALSE };
  else
    return FALSE;
  return TRUE;
}

static void
reverse_scatter (const Step *self, Scatter scatter)
{
  VastTrace *trace = self->sweep->trace;
  const VastTraceArgument *arguments = self->statement.arguments;
  const VastOperand *offsets = &arguments[scatter.offsets].operand;
  const VastOperand *given = &arguments[scatter.offsets + 1].operand;
  VastAdjoint *adjoint = vast_sweep_get_adjoint (self->sweep, &arguments[0].operand);
  VastLayout values = {
    1, given->layout->offset, { offsets->layout->shape[0] }, { given->layout->shape[0] > 1 }
  };
  VastPick address = { PLUS (
      vast_sweep_recall (self->sweep, offsets, self->position),
      WHOLE (scatter.lowest + arguments[0].operand.layout->offset - adjoint->lowest)) };
  const VastValue *whole = vast_adjoint_open (trace, adjoint);
  const VastValue *term = vast_trace_pick (trace, whole, &values, &address);

  if (!scatter.adds)
    {
      term = WHERE (mark_last (trace, whole->layout, &values, &address), term, WHOLE (0));
      vast_lower_scatter (trace, VAST_SCATTER_ASSIGN, whole, &values, &address, WHOLE (0));
      adjoint->sum.has_gaps = TRUE;
    }
  add_to (self, &(VastOperand){ given->storage, &values },
          (VastCotangent){ term, adjoint->sum.has_gaps });
}

static void
reverse_invocation (const Step *self)
{
  const VastInvocation *invocation = self->statement.invocation;
  VastTrace *trace = self->sweep->trace;
  gboolean matters = FALSE;
  Scatter scatter;

  for (guint i = 0; i < self->statement.n_arguments; i++)
    matters |=
        self->statement.arguments[i].writes
        && vast_sweep_is_active (self->sweep, &self->statement.arguments[i].operand,
                                 self->position + 1)
        && vast_sweep_get_adjoint (self->sweep, &self->statement.arguments[i].operand)->sum.value
               != NULL;
  if (!matters)
    return;

  const gchar *caller = g_hash_table_lookup (vast_trace_get_records (trace)->callers, invocation);

  if (read_scatter (invocation, &scatter))
    reverse_scatter (self, scatter);
  else
    vast_trace_fail (trace, VAST_ERROR_NOT_SUPPORTED, "%s has no gradient",
                     caller != NULL ? caller : "a step of another gradient");
}

void
vast_sweep_reverse_statement (VastSweep *self, gint position)
{
  Step step = { self, position, *vast_trace_get_statement (self->trace, position) };
  const VastStatement *statement = &step.statement;

  vast_sweep_pass_writes (self, position, position + 1);
  if (statement->kind == VAST_STATEMENT_INVOKE)
    {
      reverse_invocation (&step);
      return;
    }

  gboolean is_needed = statement->kind == VAST_STATEMENT_WRITE;

  for (gint i = 0; i < statement->n_operands; i++)
    is_needed |= vast_sweep_is_active (self, &statement->operands[i], position);
  if (!is_needed)
    return;

  VastCotangent cotangent =
      (statement->kind == VAST_STATEMENT_WRITE ? vast_adjoint_take : vast_adjoint_read) (
          self->trace, vast_sweep_get_adjoint (self, &statement->result), statement->result.layout);

  if (cotangent.value == NULL)
    return;
  if (statement->kind == VAST_STATEMENT_WRITE)
    add_to (&step, &statement->operands[0], cotangent);
  else if (statement->kind == VAST_STATEMENT_REDUCE)
    reverse_reduction (&step, cotangent);
  else if (statement->primitive == VAST_PRIMITIVE_GATHER)
    reverse_gather (&step, cotangent);
  else
    reverse_primitive (&step, cotangent);
}

/* Sums over the axes along which @shape was broadcast. */
static const VastValue *
sum_to_shape (VastTrace *trace, const VastValue *value, const VastLayout *shape)
{
  gint n_more = value->layout->rank - shape->rank;
  guint64 axes = 0, leading = n_more > 0 ? VAST_AXIS (n_more) - 1 : 0;

  for (gint axis = 0; axis < value->layout->rank; axis++)
    if (value->layout->shape[axis] != 1 && (axis < n_more || shape->shape[axis - n_more] == 1))
      axes |= VAST_AXIS (axis);
  if (axes != 0)
    value = vast_trace_reduce (trace, VAST_REDUCER_ADD, value, axes);
  return leading != 0 ? vast_trace_drop_axes (trace, value, leading) : value;
}

void
vast_sweep_add (VastSweep *self, const VastPinned *pinned, gint position, VastCotangent term)
{
  VastTrace *trace = self->trace;
  gint n_parts = term.value == NULL ? 0 : vast_dtype_is_complex (term.value->dtype) ? 2 : 1;

  for (gint part = 0; trace->error == NULL && part < n_parts; part++)
    if (vast_sweep_is_active (self, &pinned->parts[part], position))
      {
        const VastOperand *operand = &pinned->parts[part];
        const VastValue *value =
            n_parts > 1 ? vast_trace_part (trace, term.value, part) : term.value;

        vast_adjoint_add (
            trace, vast_sweep_get_adjoint (self, operand), operand->layout,
            (VastCotangent){ sum_to_shape (trace, value, operand->layout), term.has_gaps });
      }
}

VastCotangent
vast_sweep_read (VastSweep *self, const VastPinned *pinned, gboolean takes)
{
  VastTrace *trace = self->trace;
  VastCotangent parts[2] = { { NULL } };

  for (gint i = 0; i < 2 && pinned->parts[i].storage != NULL; i++)
    parts[i] = (takes ? vast_adjoint_take : vast_adjoint_read) (
        trace, vast_sweep_get_adjoint (self, &pinned->parts[i]), pinned->parts[i].layout);
  if (!vast_dtype_is_complex (pinned->dtype) || (parts[0].value == NULL && parts[1].value == NULL))
    return parts[0];
  return (VastCotangent){ vast_trace_pair (trace,
                                           parts[0].value != NULL ? parts[0].value : WHOLE (0),
                                           parts[1].value != NULL ? parts[1].value : WHOLE (0)),
                          parts[0].has_gaps || parts[1].has_gaps };
}

gboolean
vast_sweep_has_source (VastSweep *self, const VastSpan *span)
{
  for (guint i = 0; span->rule != vast_no_gradient && i < span->n_arguments; i++)
    for (gint part = 0; part < 2 && span->values[i].access != VAST_MAP_WRITE; part++)
      if (vast_sweep_is_active (self, &span->values[i].parts[part], span->first))
        return TRUE;
  return FALSE;
}

static void
apply_rule (VastSweep *self, const VastSpan *span)
{
  guint room = MAX (span->n_arguments, VAST_MAX_ARRAYS);
  g_autofree const VastValue **arrays = g_new0 (const VastValue *, 2 * (gsize) room);
  const VastValue *results[VAST_MAX_RESULTS], *cotangents[VAST_MAX_RESULTS];
  VastBackward backward = { &span->call, arrays, results, cotangents, .gradients = arrays + room };
  const VastPinned *pinned = span->values + span->n_arguments;
  gboolean has_source = vast_sweep_has_source (self, span), matters = FALSE;

  for (guint i = 0; has_source && i < span->n_results; i++)
    {
      VastCotangent cotangent = vast_sweep_read (self, &pinned[i], FALSE);

      cotangents[i] = cotangent.value;
      backward.has_gaps |= cotangent.has_gaps;
      matters |= cotangent.value != NULL;
    }
  for (guint i = 0; matters && i < span->n_results; i++)
    results[i] = vast_sweep_recall_pinned (self, &pinned[i], span->end);
  vast_sweep_pass_writes (self, span->first, span->end);
  if (!matters)
    return;
  for (guint i = 0; i < span->n_arguments; i++)
    arrays[i] = vast_sweep_recall_pinned (self, &span->values[i], span->first);
  span->rule (self->trace, &backward);
  for (guint i = 0; i < span->n_arguments; i++)
    vast_sweep_add (self, &span->values[i], span->first,
                    (VastCotangent){ backward.gradients[i], backward.has_gaps });
}

/* The arguments are copies, since the backward operation may declare that it writes to them. */
static void
call_backward (VastSweep *self, const VastSpan *span, const VastValue *const *cotangents)
{
  VastTrace *trace = self->trace;
  guint count = span->n_arguments;
  g_autofree const VastValue **values = g_new0 (const VastValue *, 2 * (gsize) count);

  for (guint i = 0; i < span->n_arguments; i++)
    {
      const VastValue *value = vast_sweep_recall_pinned (self, &span->values[i], span->first);

      values[i] = value->is_weak ? value : vast_trace_copy (trace, value, value->dtype);
      if (!value->is_weak && vast_dtype_is_inexact (value->dtype))
        values[count++] = vast_trace_fill (trace, cotangents[i] != NULL ? cotangents[i] : WHOLE (0),
                                           value->dtype, value->layout);
    }
  vast_trace_operate (trace, vast_operation_get_backward (span->operation), values, count);
  count = span->n_arguments;
  for (guint i = 0; i < span->n_arguments; i++)
    if (!values[i]->is_weak && vast_dtype_is_inexact (values[i]->dtype))
      {
        const VastValue *adjoint = values[count++];

        if (span->values[i].access != VAST_MAP_WRITE)
          vast_sweep_add (self, &span->values[i], span->first, (VastCotangent){ adjoint, TRUE });
      }
}

static gchar *
name_operation (VastOperation *operation)
{
  g_autofree gchar *name = NULL;

  if (VAST_IS_KERNEL_OPERATION (operation))
    g_object_get (operation, "kernel-name", &name, NULL);
  return name != NULL ? g_strdup_printf ("the kernel '%s'", name)
                      : g_strdup_printf ("the operation %s", G_OBJECT_TYPE_NAME (operation));
}

static void
reverse_operation (VastSweep *self, const VastSpan *span)
{
  g_autofree const VastValue **cotangents = g_new0 (const VastValue *, span->n_arguments);
  gboolean has_cotangent = FALSE;

  for (guint i = 0; i < span->n_arguments; i++)
    {
      const VastPinned *argument = &span->values[i];

      if (argument->access & VAST_MAP_WRITE)
        cotangents[i] = vast_sweep_read (self, argument + span->n_arguments, TRUE).value;
      has_cotangent |= cotangents[i] != NULL;
    }
  vast_sweep_pass_writes (self, span->first, span->end);
  if (!has_cotangent || !vast_sweep_has_source (self, span))
    return;

  g_autofree gchar *name = name_operation (span->operation);

  if (vast_operation_get_backward (span->operation) != NULL)
    call_backward (self, span, cotangents);
  else
    vast_trace_fail (self->trace, VAST_ERROR_NOT_SUPPORTED,
                     "%s has no gradient; set_backward gives it one", name);
}

void
vast_sweep_reverse_span (VastSweep *self, const VastSpan *span)
{
  (span->kind == VAST_SPAN_RULE ? apply_rule : reverse_operation) (self, span);
}
