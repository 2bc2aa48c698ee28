/* A kernel while it is being fused. It grows from its stores towards its inputs: each load of a
 * temporary is a placeholder, until the statement that defines it is either inlined or stored. */

#pragma once

#include "vast/ir/trace-private.h"
#include "vast/kernel/schedule-private.h"

/* What the limits on one kernel count. */
typedef struct
{
  gint64 parameter_bytes;
  gint64 n_instructions;
  gint64 cost;
  gint64 n_axes;
} VastKernelSize;

typedef struct
{
  VastKernel *kernel;        /* NULL if the root is an invocation */
  const VastStatement *root; /* the kernel runs where this statement stands */
  const VastLayout *loops;   /* the part of the root's result that the kernel covers */
  guint number;              /* among the drafts, latest first */
  GArray *sources; /* for each instruction, the number of the storage that it stands for */
  VastKernelSize size;
  VastKernelSize reserved; /* what a decision in progress would add */
  gboolean needs_split;    /* the root is a reduction that only runs well in two stages */
} VastDraft;

/* A load of a temporary, as a placeholder in a draft. */
typedef struct
{
  VastDraft *draft;
  gint instruction;
} VastLoad;

/* A statement's operands, as they are addressed in the loops of a kernel. */
typedef struct
{
  VastAccess operands[VAST_MAX_ARITY];
} VastSubstitution;

/* Opens loops over the elements of @loops, in the order of their memory. */
VastDraft *vast_draft_new (const VastStatement *root, const VastLayout *loops);
void vast_draft_free (VastDraft *self);

/* The access that visits each element of the loops once. */
VastAccess vast_draft_get_root_access (const VastDraft *self, const VastOperand *operand);

/* The access that visits a dense temporary once, if the loops have its shape. */
gboolean vast_draft_find_dense_access (const VastDraft *self, const VastOperand *temporary,
                                       VastAccess *access);

/* Gives the instruction that reads @storage, which is added unless it is there. */
gint vast_draft_load (VastDraft *self, const VastStorage *storage, const VastAccess *access,
                      gboolean *is_new);
void vast_draft_store (VastDraft *self, const VastAccess *access, gint value);

/* The loops below @parent that another reduction of the same extents already has, or 0. */
VastAxisSet vast_draft_find_reduced_axes (const VastDraft *self, const VastStatement *reduction,
                                          gint parent);

/* Turns a placeholder into @statement. Adds the loads that this creates to @created. */
void vast_draft_inline (VastLoad load, const VastStatement *statement,
                        VastSubstitution *substitution, GArray *created);

/* Adds to `reserved` what inlining at @use would take, and says whether the kernel can hold it all. */
gboolean vast_draft_reserve (VastDraft *self, const VastStatement *statement, const VastAccess *use,
                             const VastSubstitution *substitution, gboolean stores,
                             const VastTarget *target);

/* Addresses the operands of @statement where @use addresses its result. FALSE if that is not linear,
 * as when a transposed value is flattened. Reduced axes are left out. */
gboolean vast_substitute (const VastStatement *statement, const VastKernel *kernel,
                          const VastAccess *use, VastSubstitution *result);

static inline const VastAccess *
vast_load_get_access (VastLoad load)
{
  return vast_kernel_get_instruction (load.draft->kernel, load.instruction)->access;
}

static inline gint
vast_statement_count_reduced_axes (const VastStatement *self)
{
  return self->operands[0].layout->rank - self->result.layout->rank;
}
