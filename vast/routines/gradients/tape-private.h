/* Gradients of plain calls.
 *
 * The calls run as ever, and a tape lists those that depend on its variables. It holds none of their results. To
 * give a gradient, it adds the calls to a trace once more, with the backward pass, and runs that as one plan. Calls
 * that are still pending by then, with results that nobody holds, never run by themselves.
 *
 * While a graph is being recorded, a tape only adds the nodes of nodes.c to it. */

#pragma once

#include "vast/graph/graph.h"
#include "vast/routines/gradients/tape.h"
#include "vast/routines/routines-private.h"
#include "vast/runtime/calls/prototype-private.h"

#define VAST_NO_SLOT_OF_TAPE G_MAXUINT

typedef enum
{
  VAST_TAPED_NONE,
  VAST_TAPED_SCALAR,
  VAST_TAPED_SOURCE, /* an array that the tape reads as it is */
  VAST_TAPED_SLOT,   /* a view of the result of an entry */
} VastTapedKind;

typedef struct
{
  VastTapedKind kind;
  guint index; /* among the scalars, the sources or the slots */
  VastDType dtype;
  VastMapFlags access;      /* of an operation */
  const VastLayout *layout; /* of a view of a slot; NULL for the whole */
} VastTaped;

typedef enum
{
  VAST_ENTRY_CALL,
  VAST_ENTRY_COPY,
  VAST_ENTRY_VARIABLE,
  VAST_ENTRY_BACKWARD, /* takes what vast_trace_pull_back () does, and gives the gradients */
  VAST_ENTRY_OPERATION, /* takes its arguments, and then for each what it left there, if it writes to it */
  VAST_ENTRY_BEGIN_CHECKPOINT,
  VAST_ENTRY_END_CHECKPOINT,
} VastEntryKind;

typedef struct
{
  VastEntryKind kind;
  guint n_arguments;
  guint n_results;
  VastPrototype *prototype;
  VastOperation *operation;
  guint first_argument;
  guint first_slot;
} VastEntry;

/* What a tape knows of a MemRef. */
typedef struct
{
  guint64 serial;
  guint slot;
  VastDType dtype;    /* of that slot */
  gboolean is_active; /* the slot depends on a variable by way of floats alone */
  gboolean is_watched;
  gboolean is_written;
  GArray *sources; /* the numbers of those that lie in it, or NULL */
} VastTapedMemory;

typedef struct
{
  VastArray *original; /* these two only until the tape ends */
  VastArray *copy;
  gboolean is_written;
  guint slot;
} VastWatch;

typedef struct
{
  VastArray *symbol; /* in a graph */
  guint slot;
  VastArrayType type;
} VastTapeOutput;

typedef enum
{
  VAST_TAPE_NEW,
  VAST_TAPE_RECORDING,
  VAST_TAPE_ENDED,
  VAST_TAPE_SPENT,
} VastTapeState;

struct _VastTape
{
  GObject parent_instance;

  VastTapeState state;
  VastTape *outer;  /* what its thread was recording before */
  VastGraph *graph; /* what was being recorded when it began, or NULL */
  VastDevice *device;
  GError *failure; /* of a call that ran and could not be listed */
  GArray *watches;
  GArray *outputs;

  GArray *entries;
  GArray *arguments;
  GArray *scalars;
  GPtrArray *sources;
  guint n_slots;
  GHashTable *memories; /* by their serial numbers */
  GHashTable *layouts;
};

/* entries.c */

/* The innermost tape that lists this thread's calls. */
extern _Thread_local VastTape *vast_current_tape;

void vast_tape_init_entries (VastTape *self);
void vast_tape_clear_entries (VastTape *self);

/* Gives NULL for memory that the tape has not met, and for an array that has none. */
VastTapedMemory *vast_tape_find_memory (VastTape *self, const VastArray *array);
VastTapedMemory *vast_tape_get_memory (VastTape *self, const VastArray *array);
gboolean vast_tape_has_slot (VastTape *self, const VastArray *array);
gboolean vast_tape_is_active (VastTape *self, const VastArray *array);

/* For two arrays of one MemRef, which need not have a block yet. */
gboolean vast_views_overlap (const VastArray *a, const VastArray *b);

/* From now on, the memory of @array stands for a slot. The array is the whole of it. */
void vast_tape_bind (VastTape *self, const VastArray *array, guint slot, gboolean is_active);

/* @array may be NULL or weak. It may make calls, so it comes before the entry is added. */
VastTaped vast_tape_refer (VastTape *self, VastArray *array);

/* Takes references to what @entry holds, and gives its first slot. */
guint vast_tape_add_entry (VastTape *self, VastEntry entry, const VastTaped *arguments);
guint vast_tape_add_unary (VastTape *self, VastEntryKind kind, VastArray *array);
void vast_tape_drop_last_entry (VastTape *self, guint n_scalars, guint n_sources);

/* Replace sources by copies: those in the memory of @array, which is about to change, or all of them. */
gboolean vast_tape_save_memory (VastTape *self, const VastArray *array, GError **error);
gboolean vast_tape_save_sources (VastTape *self, GError **error);

/* Comes before a write that the tape lists, and makes the memory a slot. */
gboolean vast_tape_adopt (VastTape *self, VastArray *array, GError **error);

/* Adds the entries of @inner, and gives what to add to the numbers of its slots. */
guint vast_tape_append (VastTape *self, const VastTape *inner);

/* observing.c */

void vast_tape_push (VastTape *self);
void vast_tape_pop (VastTape *self);

/* playback.c */

/* Gives a gradient for each variable, and then the value of the first output if that is asked for. A cotangent may
 * be NULL. */
GPtrArray *vast_tape_play (VastTape *self, VastArray *const *cotangents, gboolean with_value,
                           GError **error);

/* graphs.c */

gboolean vast_tapes_call_graph (VastGraphExecutor *executor, const GPtrArray *sources,
                                GPtrArray **outputs, GError **error);

/* Records the backward pass in this thread's graph, and gives a gradient for each variable. */
GPtrArray *vast_record_backward (const GPtrArray *variables, VastArray *const *outputs,
                                 VastArray *const *cotangents, guint n_outputs, GError **error);

/* tape.c */

/* Refuses a tape that cannot give gradients now. */
gboolean vast_tape_check_ended (VastTape *self, GError **error);
GPtrArray *vast_tape_compute (VastTape *self, VastArray *const *cotangents, gboolean with_value,
                              GError **error);
