#pragma once

#include "vast/compiler/draft-private.h"

typedef struct
{
  const VastDraft *draft;
  const VastOperand *target;
} VastWriter;

/* What the sweep has learnt of one storage from the statements after the current one. */
typedef struct
{
  GArray *loads;   /* of a temporary: its placeholders */
  GArray *writers; /* of the first storage in a group: what writes to it, latest first */
  gboolean is_gathered;
  const VastStatement *first_invocation; /* that has the storage as an argument */
} VastUsage;

typedef struct
{
  const VastTrace *trace;
  const VastTarget *target;
  VastUsage *usages;
  GPtrArray *drafts; /* latest first */
  GArray *created;   /* room for the loads that one inlining adds */
} VastFusion;

/* Optimises the trace, and groups its statements into drafts, latest first. Each has a finished kernel, whose buffers are the
 * numbers of storages, unless it stands for an invocation. */
GPtrArray *vast_fuse (VastTrace *trace, const VastTarget *target);

/* Whether a temporary must be in memory, wherever else it is computed. */
static inline gboolean
vast_fusion_must_store (const VastFusion *self, const VastStorage *storage)
{
  return storage->is_output || self->usages[storage->number].is_gathered
         || self->usages[storage->number].first_invocation != NULL
         || self->usages[storage->group].writers != NULL;
}

/* The cost rule: whether to compute a statement at each of its loads rather than store it. */
gboolean vast_fusion_prefers_inlining (const VastFusion *self, const VastStatement *statement,
                                       const GArray *loads);

/* Whether a reduction runs well inside @draft, where its result changes along @depends. */
gboolean vast_fusion_keeps_whole (const VastFusion *self, const VastStatement *reduction,
                                  const VastDraft *draft, VastAxisSet depends);

/* How many steps a reduction takes that are far apart in memory, or 0 if they are adjacent. */
gint64 vast_reduction_measure_column (const VastStatement *reduction);

/* The box of a large temporary that is written before anything reads it, if that box is most of the temporary,
 * and else NULL. @starts gets the box's first position along each axis. */
const VastLayout *vast_fusion_find_overwritten_box (const VastFusion *self,
                                                    const VastStatement *definition,
                                                    gint64 *starts);

/* Whether the operands of @statement still have their values when @draft reads them. */
gboolean vast_fusion_can_delay (const VastFusion *self, const VastStatement *statement,
                                const VastDraft *draft, const VastSubstitution *substitution);
