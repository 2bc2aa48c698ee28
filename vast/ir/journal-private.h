/* A trace of which a gradient will be taken has a journal. It notes the statements that are not differentiated
 * one by one, since a rule stands for them. routines/gradients/ implements it. */

#pragma once

#include "vast/ir/trace-private.h"

struct _VastCall;

/* Each function takes the place of the one that the trace would use without a journal. */
struct _VastJournal
{
  void (*lower) (const struct _VastCall *call, VastTrace *trace, const VastValue *const *arrays,
                 const VastValue **results);
  const VastValue *(*apply_complex) (VastTrace *trace, VastPrimitive primitive, VastDType dtype,
                                     const VastValue *const *operands);
  void (*invoke) (VastTrace *trace, VastInvocation invocation, const VastValue *const *values,
                  const VastMapFlags *access, guint n_values);
  void (*free) (VastJournal *self);
};
