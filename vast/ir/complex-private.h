/* Complex values as pairs of real ones. What is computed stays in two temporaries, which fuse as any do. Its
 * parts are interleaved only when it must be in memory as an array. */

#pragma once

#include "vast/ir/statements-private.h"

/* A view of the real or the imaginary parts of a complex value. */
const VastValue *vast_trace_part (VastTrace *self, const VastValue *value, gboolean is_imaginary);

/* A new complex value. The two are broadcast together, and one of them is a float that is not weak. */
const VastValue *vast_trace_pair (VastTrace *self, const VastValue *real,
                                  const VastValue *imaginary);

/* Gives a pair memory, which all views of it then share. */
void vast_trace_interleave_pair (VastTrace *self, const VastValue *value);

/* What the functions of a trace do if a dtype is complex. The operands of a primitive have been cast. */
const VastValue *vast_trace_fill_complex (VastTrace *self, const VastValue *value, VastDType dtype,
                                          const VastLayout *shape);
const VastValue *vast_trace_apply_complex (VastTrace *self, VastPrimitive primitive,
                                           VastDType dtype, const VastValue *const *operands);
/* @copy is a new pair of the target's shape. */
void vast_trace_write_complex (VastTrace *self, const VastValue *target, const VastValue *copy);
