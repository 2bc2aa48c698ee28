/* Reverse-mode differentiation of a trace.
 *
 * The *sweep* goes from the last statement to the first, and appends statements that compute the *adjoint* of each
 * storage: the gradient for its contents at that point. Statements know only real numbers and strided operands,
 * so complex numbers, views, broadcasts and most routines need no rules. What the sweep appends fuses as any
 * statements do, and a later sweep can differentiate it. */

#pragma once

#include "vast/ir/journal-private.h"
#include "vast/routines/routines-private.h"

/* A value as it is now. A VastValue itself would follow later writes to a new storage. */
typedef struct
{
  const VastValue *weak;
  VastOperand
      parts[2]; /* the second of a complex value; neither has a storage if it is weak or absent */
  VastDType dtype;
  VastMapFlags access;
} VastPinned;

typedef enum
{
  VAST_SPAN_RULE,
  VAST_SPAN_OPERATION,
  VAST_SPAN_CHECKPOINT,
} VastSpanKind;

/* Statements that the sweep takes as one. Only a checkpoint has other spans inside it. */
typedef struct
{
  VastSpanKind kind;
  gint first;
  gint end;
  VastCall call;
  VastGradientFunc rule;
  VastOperation *operation; /* not owned */
  guint n_arguments;
  guint n_results;
  VastPinned *values; /* the arguments, and then the results */
} VastSpan;

/* A copy for which a gradient can be asked. */
typedef struct
{
  VastPinned value;
  const VastValue *gradient; /* from the latest sweep that asked */
} VastVariable;

typedef struct
{
  VastJournal functions;
  gint depth;               /* of calls with rules that are being lowered */
  GPtrArray *spans;         /* in the order of their ends */
  GArray *open_checkpoints; /* their first statements */
  GHashTable *variables;    /* by the `variable` of their values */
  GHashTable *callers;      /* from an invocation to the name of its routine */
} VastRecords;

static inline VastRecords *
vast_trace_get_records (const VastTrace *trace)
{
  return (VastRecords *) trace->journal;
}

static inline gint
vast_trace_get_position (const VastTrace *trace)
{
  return (gint) trace->statements->len;
}

VastPinned vast_pin (VastTrace *trace, const VastValue *value);

/* Gives a copy of @value that is a variable. The first one starts the journal. */
const VastValue *vast_trace_add_variable (VastTrace *trace, const VastValue *value);
VastVariable *vast_trace_find_variable (VastTrace *trace, const VastValue *value);

void vast_trace_begin_checkpoint (VastTrace *trace);
void vast_trace_end_checkpoint (VastTrace *trace);

/* Stands for an operation that has run already, and has left @outcomes in the arguments that it writes. */
void vast_trace_recall_operation (VastTrace *trace, VastOperation *operation,
                                  const VastValue *const *values, const VastValue *const *outcomes,
                                  const VastMapFlags *access, guint n_values);

/* The rule of a routine whose results count as constants. */
void vast_no_gradient (VastTrace *trace, const VastBackward *backward);

/* @values has the variables, then the outputs, and then a cotangent for each output, which may be NULL. Each
 * variable gets its gradient. For complex numbers, cotangents and gradients are those of JAX: the conjugates of
 * what rules see. */
void vast_trace_pull_back (VastTrace *trace, const VastValue *const *values, guint n_variables,
                           guint n_outputs);

/* The derivative of a primitive by one operand is @factor where @condition holds, and 0 elsewhere. */
typedef struct
{
  gboolean is_zero;
  const VastValue *factor;    /* NULL for 1 or -1 */
  gboolean is_negative;       /* in that case */
  const VastValue *condition; /* NULL for everywhere */
} VastDerivative;

/* Gives operand 0, 1 or 2, or the result for VAST_MAX_ARITY. Only what a formula names is asked for. */
typedef const VastValue *(*VastOperandFunc) (gint which, gconstpointer data);

VastDerivative vast_trace_derive (VastTrace *trace, VastPrimitive primitive, gint operand,
                                  VastDType dtype, VastOperandFunc get, gconstpointer data);

/* The product of a cotangent and a derivative that is not zero. If the cotangent @has_gaps, its zeros stay zeros
 * whatever the derivative is. */
const VastValue *vast_trace_chain (VastTrace *trace, const VastValue *cotangent, gboolean has_gaps,
                                   VastDerivative derivative);
