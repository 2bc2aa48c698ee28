/* Views and indexed accesses that routines share. Axes are resolved, and indices are within their range. */

#pragma once

#include "vast/ir/trace-private.h"

const VastValue *vast_trace_slice (VastTrace *self, const VastValue *value, gint axis, gint64 start,
                                   gint64 length);
const VastValue *vast_trace_move_axis (VastTrace *self, const VastValue *value, gint from, gint to);
const VastValue *vast_trace_reverse (VastTrace *self, const VastValue *value); /* along each axis */
const VastValue *vast_trace_expand (VastTrace *self, const VastValue *value, gint axis);
const VastValue *vast_trace_drop_axes (VastTrace *self, const VastValue *value, guint64 axes);

/* NumPy lets a value have more axes than its destination, if they come first and have extent 1. */
const VastValue *vast_trace_drop_leading_axes (VastTrace *trace, const VastValue *value, gint rank);

/* A view if the strides allow one, else a copy. */
const VastValue *vast_trace_reshape (VastTrace *self, const VastValue *value, const gint64 *shape,
                                     gint rank);
const VastValue *vast_trace_flatten (VastTrace *self, const VastValue *value);

/* Gives the elements in memory, row-major and dense. A value that is already so is not copied. */
const VastValue *vast_trace_pack (VastTrace *self, const VastValue *value, VastDType dtype);

/* Moves the axes whose bits are set to the end, and makes them one. */
const VastValue *vast_trace_join_axes (VastTrace *self, const VastValue *value, guint64 axes);

/* Each element's position along @axis plus @first, in the narrowest dtype that leaves room for arithmetic. */
const VastValue *vast_trace_positions (VastTrace *self, const VastLayout *shape, gint axis,
                                       gint64 first);

/* How a gather walks one axis of its source: by @index, which broadcasts to the result, or without an index
 * along @axis of the result. */
typedef struct
{
  const VastValue *index;
  gint axis;
} VastPick;

/* Lets each axis of the source follow the same axis of the result. */
void vast_picks_init (VastPick *picks, gint rank);

const VastValue *vast_trace_pick (VastTrace *self, const VastValue *source, const VastLayout *shape,
                                  const VastPick *picks);

/* The int64 offset of each element that vast_trace_pick () would read, from the first element of @source. */
const VastValue *vast_trace_locate (VastTrace *self, const VastValue *source,
                                    const VastLayout *shape, const VastPick *picks);

/* A sum or a product of extents is unknown if an operand is, and saturates. */
static inline gint64
vast_extents_add (gint64 a, gint64 b)
{
  return a == VAST_UNKNOWN || b == VAST_UNKNOWN ? VAST_UNKNOWN
         : a > G_MAXINT64 - b                   ? G_MAXINT64
                                                : a + b;
}

static inline gint64
vast_extents_multiply (gint64 a, gint64 b)
{
  gint64 product;

  return __builtin_mul_overflow (a, b, &product)                    ? G_MAXINT64
         : product != 0 && (a == VAST_UNKNOWN || b == VAST_UNKNOWN) ? VAST_UNKNOWN
                                                                    : product;
}

static inline gboolean
vast_extents_agree (gint64 a, gint64 b)
{
  return a == b || a == VAST_UNKNOWN || b == VAST_UNKNOWN;
}

/* Refuses a shape that is too large, and makes it dense. */
gboolean vast_trace_check_shape (VastTrace *self, VastLayout *shape);

/* Whether a result of that shape needs no statements: while recording, after a failure, and if it is empty. */
static inline gboolean
vast_trace_only_infers (const VastTrace *self, const VastLayout *shape)
{
  return self->device == NULL || self->error != NULL || vast_layout_get_size (shape) == 0;
}
