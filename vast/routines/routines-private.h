#pragma once

#include "vast/graph/dispatch-private.h"

extern const VastRoutine vast_assignment_routines[];
extern const VastRoutine vast_clip_routines[];
extern const VastRoutine vast_conversion_routines[];
extern const VastRoutine vast_creation_routines[];
extern const VastRoutine vast_primitive_routines[];
extern const VastRoutine vast_range_routines[];
extern const VastRoutine vast_reduction_routines[];
extern const VastRoutine vast_view_routines[];

/* Calls the routine of a primitive. */
VastArray *vast_apply (VastPrimitive primitive, VastArray *const *arrays, GError **error);

/* What that routine lowers to, for routines that build on it. */
const VastValue *vast_lower_primitive (VastTrace *trace, VastPrimitive primitive,
                                       const VastValue *const *operands);

/* Whether @value is a weak integer that lies below (-1) or above (1) all of an integer dtype. */
gint vast_value_compare_with_range (const VastValue *value, VastDType dtype);

/* Reads an option that is a shape. */
gboolean vast_option_get_shape (const VastOption *option, VastTrace *trace, VastLayout *layout);

static inline VastDType
vast_option_get_dtype (const VastOption *option, VastDType fallback)
{
  return option->is_given ? (VastDType) option->integer : fallback;
}

/* The arrays of a call, with NULL for the rest. */
#define VAST_ARRAYS(...) ((VastArray *[VAST_MAX_ARRAYS]){ __VA_ARGS__ })
