/* A kernel as the cpu back end runs it: a list of steps, each of which calls a precompiled loop on a block
 * of lanes that stays in the cache. */

#pragma once

#include "vast/backends/cpu/loops-private.h"
#include "vast/kernel/schedule-private.h"

#define VAST_BLOCK_LANES 256
/* A counter after those of the axes, which holds the part of a split reduction. */
#define VAST_PART_AXIS VAST_MAX_AXES
/* A float sum moves to the next level after this many terms, which bounds its rounding error. */
#define VAST_TERMS_PER_LEVEL 64

typedef enum
{
  VAST_STEP_OPEN,
  VAST_STEP_CLOSE,
  VAST_STEP_SCALAR, /* from the arguments */
  VAST_STEP_LOAD,
  VAST_STEP_PICK, /* a load at the offsets in its operand */
  VAST_STEP_COUNT,
  VAST_STEP_APPLY,
  VAST_STEP_CONDENSE,
  VAST_STEP_KEEP, /* in the row, at the counter of its axis */
  VAST_STEP_RECALL,
  VAST_STEP_STORE,
  VAST_STEP_RESET, /* a tally */
  VAST_STEP_TALLY, /* and jumps, unless that completes a level */
} VastCpuStepKind;

/* An access, with strides in bytes. */
typedef struct
{
  gint number; /* among the kernel's accesses */
  gint64 item_size;
  gint64 lane_stride;

  /* A load that is scattered across the lanes, and close together along this axis, fetches so many turns
   * of it at once, as a panel. */
  gint panel_axis;
  gint64 panel_stride;
  gint64 panel_rows;

  gint n_terms;
  struct
  {
    gint axis;
    gint64 stride;
  } terms[];
} VastPath;

#define VAST_NO_SLOT (-1)

typedef struct
{
  VastCpuStepKind kind;
  gboolean
      varies;  /* it works on the lanes of a block, not on one chunk; of a loop, it makes blocks */
  gint result; /* a slot */
  gint operands[VAST_MAX_ARITY];
  guint varying;
  VastLoop loop;
  VastPath *path; /* owned; if a step that applies has one, it also stores */
  gint axis;
  gint argument; /* of a scalar */
  gint jump;     /* to the step after this one */
} VastCpuStep;

/* Where a value lies, unless a load finds it ready in an array. */
typedef struct
{
  gsize item_size;
  gboolean varies;
  gint64 rows;       /* of a panel, else 1 */
  gpointer constant; /* an owned chunk, or NULL for a place in the scratch memory */
  gsize place;
} VastCpuSlot;

typedef struct
{
  gint axis;
  gint64 tile;
} VastTiling;

typedef struct
{
  GArray *steps;
  GArray *slots;
  GArray *tilings; /* from the one that changes fastest */
  gint n_axes;
  gint64 extents[VAST_MAX_AXES];
  gint split_axis;
  gint64 n_items;
  guint n_accesses;
  guint n_scalars;
  gint64 *item_sizes; /* of each access; 0 for one that counts */
  gboolean prefetches;
  gsize block_lanes;
  gsize scratch_size; /* a kept row comes first */
  gdouble cost;       /* in additions */

  /* In place of the steps. */
  VastProcedureFunc procedure;
  gint64 numbers[VAST_MAX_PROCEDURE_NUMBERS];
} VastCpuProgram;

/* The result is a box of g_atomic_rc_box_acquire (). */
VastCpuProgram *vast_cpu_program_new (const VastKernel *kernel, const VastSchedule *schedule,
                                      const VastLoops *loops);
VastCpuProgram *vast_cpu_program_new_for_procedure (const VastProcedureCall *call,
                                                    const GPtrArray *accesses,
                                                    const VastLoops *loops);
void vast_cpu_program_unref (VastCpuProgram *self);

/* Lets slots share scratch memory, and picks the length of a block. */
void vast_cpu_program_place_slots (VastCpuProgram *self, gsize longest_run);

/* Runs one work-item. @arguments has the address of each access, or the offset of one that counts, and then
 * the bytes of each scalar. */
void vast_cpu_program_run (const VastCpuProgram *self, const gint64 *arguments, gint64 item);

/* The bytes between the rows of a panel, which keep them out of each other's sets in the cache. */
static inline gsize
vast_cpu_program_get_pitch (const VastCpuProgram *self, gsize item_size)
{
  return self->block_lanes * item_size + VAST_CACHE_LINE;
}
