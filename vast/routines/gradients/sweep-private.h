/* The state of one sweep; journal-private.h explains the method. */

#pragma once

#include "vast/routines/gradients/journal-private.h"

#define VAST_NEVER G_MAXINT

/* A gradient for some elements. Its value is NULL where it is all zeros. */
typedef struct
{
  const VastValue *value;
  gboolean has_gaps; /* as in VastBackward */
} VastCotangent;

/* The gradient for the contents of a storage. */
typedef struct
{
  gint64 lowest; /* the offset of the first element that it covers */
  gint64 size;
  VastDType dtype;
  VastCotangent sum; /* of any shape; its row-major order is that of the storage */
  gboolean is_own;   /* the sum is dense, and nothing else refers to it, so it may be written */

  /* Elements that count as zeros, and what the sum has there. `u[1:-1] += x` takes those out and puts the same
   * back, which then costs nothing. */
  const VastLayout *hole;
  const VastValue *taken;
} VastAdjoint;

/* What the sweep knows of a storage. */
typedef struct
{
  gint active_after; /* the statement since which it depends on a variable, or VAST_NEVER */
  gint first_write;  /* or VAST_NEVER */
  gboolean is_variable;
  gboolean is_aliased; /* an input that overlaps another */
  VastAdjoint adjoint;

  /* The first two are kept for the storage that leads a group. */
  gboolean is_overwritten; /* after the statement that the sweep has reached */
  guint version;           /* counts the writes that the sweep has passed */
  VastStorage *saved;
  guint saved_version;
} VastFacts;

/* A statement that will be put before another when the sweep ends. */
typedef struct
{
  gint position;
  VastStatement statement;
} VastInsertion;

typedef struct
{
  VastTrace *trace;
  GPtrArray *facts; /* by the number of the storage; NULL until they are needed */
  GArray *insertions;
} VastSweep;

/* Statements, and the spans that end among them. */
typedef struct
{
  gint first;
  gint end;
  guint first_span;
  guint end_span;
} VastStretch;

/* adjoints.c. A layout is that of an operand of the storage, and a cotangent broadcasts to its shape. */

void vast_adjoint_add (VastTrace *trace, VastAdjoint *self, const VastLayout *layout,
                       VastCotangent term);
VastCotangent vast_adjoint_read (VastTrace *trace, VastAdjoint *self, const VastLayout *layout);

/* Also makes those elements zero, as a write to them does. No two of them are the same. */
VastCotangent vast_adjoint_take (VastTrace *trace, VastAdjoint *self, const VastLayout *layout);

/* The whole as a dense vector, which may be written. */
const VastValue *vast_adjoint_open (VastTrace *trace, VastAdjoint *self);

/* saving.c */

VastFacts *vast_sweep_get_facts (VastSweep *self, const VastStorage *storage);

static inline VastAdjoint *
vast_sweep_get_adjoint (VastSweep *self, const VastOperand *operand)
{
  return &vast_sweep_get_facts (self, operand->storage)->adjoint;
}

/* Whether the operand depends on a variable, as statement @position finds it. */
static inline gboolean
vast_sweep_is_active (VastSweep *self, const VastOperand *operand, gint position)
{
  return operand->storage != NULL
         && vast_sweep_get_facts (self, operand->storage)->active_after < position;
}

/* Tells that the sweep has gone back over the writes of some statements. */
void vast_sweep_pass_writes (VastSweep *self, gint first, gint end);

/* The values that an operand has before statement @position, to which the sweep has come. */
const VastValue *vast_sweep_recall (VastSweep *self, const VastOperand *operand, gint position);
const VastValue *vast_sweep_recall_pinned (VastSweep *self, const VastPinned *pinned,
                                           gint position);

/* Puts the statements that save values in their places. */
void vast_sweep_insert_statements (VastSweep *self);

/* rules.c */

/* Whether the results of a span depend on a variable. */
gboolean vast_sweep_has_source (VastSweep *self, const VastSpan *span);

void vast_sweep_reverse_statement (VastSweep *self, gint position);
void vast_sweep_reverse_span (VastSweep *self, const VastSpan *span);

/* These do for a value of any dtype what the functions of an adjoint do. */
void vast_sweep_add (VastSweep *self, const VastPinned *pinned, gint position, VastCotangent term);
VastCotangent vast_sweep_read (VastSweep *self, const VastPinned *pinned, gboolean takes);

/* recomputation.c */

gboolean vast_sweep_can_recompute (VastSweep *self, const VastSpan *checkpoint);

/* Appends the statements and spans of a checkpoint once more, on new storages. @twins gets the new storage for each
 * that they use. The sweep has then passed the writes of @original. */
VastStretch vast_sweep_recompute (VastSweep *self, VastStretch original, GHashTable *twins);
