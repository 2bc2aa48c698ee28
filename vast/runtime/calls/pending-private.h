/* The calls that one thread has made on one queue, and that have not been started.
 *
 * The list claims the memory that its calls use, and promises a block to the MemRef of each result.
 * Whoever needs either one flushes the list: its calls are then planned as one trace, and only the
 * results that someone still holds are stored. */

#pragma once

#include "vast/memory/ordering/claim-private.h"
#include "vast/runtime/calls/prototype-private.h"

/* A call with more arrays runs by itself. */
#define VAST_MAX_PENDING_ARRAYS 64

typedef enum
{
  VAST_SOURCE_NONE,
  VAST_SOURCE_SCALAR,
  VAST_SOURCE_INPUT,
  VAST_SOURCE_RESULT,
} VastArgumentSource;

/* It has no padding, since it is part of a key. */
typedef struct
{
  VastArgumentSource source;
  guint index;   /* among the scalars, the inputs or the results */
  gint64 offset; /* of a view of a result */
} VastPendingArgument;

typedef struct
{
  VastPrototype *prototype;
  guint first_argument;
  guint first_result;
} VastPendingCall;

/* An array that had its memory before the list. */
typedef struct
{
  VastArray array; /* borrowed */
  gboolean is_written;
  gboolean owns_memory; /* of the inputs with one MemRef, the first holds a reference */
} VastPendingInput;

/* The lock of the claims guards it until it is flushed. It is a box of g_atomic_rc_box_new (). */
typedef struct
{
  VastClaim claim;
  gint64 id;

  GArray *calls;
  GArray *arguments;
  GArray *scalars;
  GPtrArray *inputs;
  GPtrArray *results; /* MemRefs */
  guint n_writes;

  /* What decides when it is full. */
  GPtrArray *held; /* the results that someone held at the last call */
  guint fewest_held;
  gsize input_bytes;

  guint n_started; /* calls, if they run one by one */
  GError *failure; /* of a write, until someone has been told */
} VastPending;

/* These need the lock of the claims. A new list has a reference for its claim, and one for the caller. */
VastPending *vast_pending_new (VastQueue *queue, VastStartFunc flush);

/* Makes the MemRefs in @results promises. Each array that is a promise is one of this list. */
void vast_pending_append (VastPending *self, VastPrototype *prototype, VastArray *const *arrays,
                          VastMemRef *const *results);

/* Whether to flush before @next joins. @scale lengthens the list. */
gboolean vast_pending_is_full (VastPending *self, const VastPrototype *next, guint scale);

/* The memory that a flush would allocate for the results that are held. */
gsize vast_pending_measure_held (const VastPending *self);

/* Releases the claim and all that the calls hold. */
void vast_pending_end (VastPending *self);

/* The start function of a list's claim. */
gboolean vast_pending_flush (VastClaim *claim, GError **error);

/* Whether anyone but the list has a reference. */
static inline gboolean
vast_pending_is_held (VastMemRef *memory)
{
  return g_atomic_int_get (&G_OBJECT (memory)->ref_count) > 1;
}

static inline const VastPendingCall *
vast_pending_get_call (const VastPending *self, guint index)
{
  return &g_array_index (self->calls, VastPendingCall, index);
}
