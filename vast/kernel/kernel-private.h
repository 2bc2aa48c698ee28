/* What one kernel computes, apart from how a device runs it.
 *
 * A kernel is a tree of loops, one an axis. The root axes come first and nest in order; the stores
 * sit in the innermost of them. A reduction loops over a chain of further axes that hangs below the
 * last axis its result depends on. An axis has a higher number than its parent. */

#pragma once

#include "vast/core/layout-private.h"
#include "vast/core/primitive-private.h"
#include "vast/core/reducer-private.h"

#define VAST_MAX_AXES 64
#define VAST_NO_AXIS (-1)

typedef guint64 VastAxisSet;

#define VAST_AXIS(axis) (G_GUINT64_CONSTANT (1) << (axis))

/* Visits the axes of a set from the outermost to the innermost. */
#define VAST_FOR_EACH_AXIS(axis, set)                                   \
  for (gint axis = vast_axis_set_next (set, 0); (axis) != VAST_NO_AXIS; \
       (axis) = vast_axis_set_next (set, (axis) + 1))

static inline gint
vast_axis_set_next (VastAxisSet set, gint from)
{
  return from < VAST_MAX_AXES && set >> from != 0 ? from + __builtin_ctzll (set >> from)
                                                  : VAST_NO_AXIS;
}

static inline gint
vast_axis_set_last (VastAxisSet set)
{
  return set != 0 ? 63 - __builtin_clzll (set) : VAST_NO_AXIS;
}

typedef struct
{
  gint64 extent;
  gint parent;
} VastAxis;

/* The buffer of an access that only counts: its value is its address. */
#define VAST_NO_BUFFER (-1)

#define VAST_NO_ARGUMENT (-1)

/* An address as a linear function of the loop counters, in elements. */
typedef struct
{
  gint buffer;
  VastDType dtype;
  gint64 offset;
  gint64 strides[VAST_MAX_AXES];
  gboolean is_indexed; /* its load has an operand, which is a further offset */
} VastAccess;

typedef enum
{
  VAST_INSTRUCTION_LOAD,
  VAST_INSTRUCTION_SCALAR,
  VAST_INSTRUCTION_APPLY,
  VAST_INSTRUCTION_REDUCE,
} VastInstructionKind;

typedef struct
{
  VastInstructionKind kind;
  VastDType dtype;
  VastPrimitive primitive;
  VastReducer reducer;
  gint n_operands;
  gint operands[VAST_MAX_ARITY];
  VastAccess *access; /* of a load; owned */
  VastScalar scalar;
  gint argument; /* of the call, from which each launch takes the scalar; or VAST_NO_ARGUMENT */
  VastAxisSet depends; /* the axes along which the value changes */
  VastAxisSet over;    /* the axes of a reduction */
} VastInstruction;

typedef struct
{
  VastAccess access;
  gint value;
} VastStore;

typedef struct
{
  VastAxis axes[VAST_MAX_AXES];
  gint n_axes;
  gint n_root_axes;
  GArray *instructions;
  GArray *stores;
} VastKernel;

VastKernel *vast_kernel_new (void);
void vast_kernel_free (VastKernel *self);

gint vast_kernel_add_axis (VastKernel *self, gint64 extent, gint parent);
gint vast_kernel_add_instruction (VastKernel *self, VastInstruction instruction);
gint vast_kernel_add_load (VastKernel *self, const VastAccess *access);
void vast_kernel_add_store (VastKernel *self, const VastAccess *access, gint value);

static inline VastInstruction *
vast_kernel_get_instruction (const VastKernel *self, guint index)
{
  return &g_array_index (self->instructions, VastInstruction, index);
}

static inline VastStore *
vast_kernel_get_store (const VastKernel *self, guint index)
{
  return &g_array_index (self->stores, VastStore, index);
}

/* The accesses of the stores, then of the loads. The caller frees the list, not its items. */
GPtrArray *vast_kernel_list_accesses (const VastKernel *self);

VastAxisSet vast_kernel_get_root_axes (const VastKernel *self);

/* The root axes that work-items can share out without repeating a reduction. */
VastAxisSet vast_kernel_get_parallel_axes (const VastKernel *self);

/* @axis and the axes around it. */
VastAxisSet vast_kernel_get_path (const VastKernel *self, gint axis);

/* The product of the extents of @axes. */
gint64 vast_kernel_count (const VastKernel *self, VastAxisSet axes);

/* How often the busiest loop body runs. */
gint64 vast_kernel_count_iterations (const VastKernel *self);

/* What all its loops cost, in additions. A load or a store counts as one. */
gdouble vast_kernel_estimate_work (const VastKernel *self);

/* The bytes of its widest value, and at least those of a float32. */
gsize vast_kernel_get_widest_size (const VastKernel *self);

/* Whether an instruction can give a NaN that arithmetic has made or passed on. The bits of such a NaN depend on
 * the compiler, unlike those of one that is only moved. */
gboolean vast_kernel_computes_nan (const VastKernel *self, gint instruction);

/* In additions. */
gint vast_instruction_get_cost (const VastInstruction *self);

VastAxisSet vast_access_get_axes (const VastAccess *access, const VastKernel *kernel);
gboolean vast_access_equal (const VastAccess *access, const VastAccess *other);

/* Puts a finished kernel in the form that schedules expect: operands come before their users,
 * `depends` is filled in, and loops are ordered for memory and joined where they can be. */
void vast_kernel_simplify (VastKernel *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (VastKernel, vast_kernel_free)
