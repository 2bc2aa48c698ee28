/* A kernel as the cpu back end runs it: a list of steps, each of which calls a precompiled loop on a block that
 * stays in the cache.
 *
 * The lanes of a block lie along the vector axis. Its rows lie along a second axis, the row axis, which spreads the
 * cost of a step over more elements where the lanes are few. A value that changes only along the row axis has a lane
 * for each of those rows. A loop that one block covers whole has no steps of its own. */

#pragma once

#include "vast/backends/cpu/formulas-private.h"
#include "vast/backends/cpu/moves-private.h"
#include "vast/core/procedure-private.h"
#include "vast/kernel/schedule-private.h"

G_STATIC_ASSERT (VAST_CHUNK == VAST_VECTOR_WIDTH);

/* Two axes after those of the kernel, whose blocks have one element and one chunk. */
#define VAST_SINGLE_AXIS VAST_MAX_AXES
#define VAST_CHUNK_AXIS (VAST_MAX_AXES + 1)
/* The counter of the first holds the part of a split reduction. */
#define VAST_PART_AXIS VAST_SINGLE_AXIS

/* The axes along which the lanes and the rows of a block lie. */
typedef struct
{
  gint lanes;
  gint rows;
} VastBlockShape;

typedef enum
{
  VAST_CPU_STEP_OPEN,
  VAST_CPU_STEP_CLOSE,
  VAST_CPU_STEP_CARRY, /* jumps to the end of the turn, unless the turns so far are a multiple of the number */

  /* These three only say where the block of their result is. */
  VAST_CPU_STEP_LOCATE, /* in an array */
  VAST_CPU_STEP_TARGET, /* there too if the block is made of whole chunks, and else in its own place */
  VAST_CPU_STEP_IN_ROW, /* in the kept row, at the counter of the lanes */

  VAST_CPU_STEP_SCALAR, /* copies the argument of that number */
  VAST_CPU_STEP_FILL,   /* with the bytes of the number */
  VAST_CPU_STEP_LOAD,
  VAST_CPU_STEP_PICK, /* a load at the offsets in its operand */
  VAST_CPU_STEP_COUNT,
  VAST_CPU_STEP_SPREAD, /* makes a chunk of each lane */
  VAST_CPU_STEP_APPLY,
  VAST_CPU_STEP_FORMULA,
  VAST_CPU_STEP_REDUCE, /* its first two operands are the accumulator, and the others the term */
  VAST_CPU_STEP_STORE,
  VAST_CPU_STEP_STREAM, /* a store past the cache */
} VastCpuStepKind;

/* The address of an access, with strides in bytes. */
typedef struct
{
  gint number; /* among the kernel's accesses */
  gint64 pitch;
  gint64 stride;
  gint n_terms;
  struct
  {
    gint axis;
    gint64 stride;
  } terms[];
} VastPath;

#define VAST_NO_SLOT (-1)
#define VAST_MAX_STEP_OPERANDS (2 * VAST_MAX_STATE)

typedef struct
{
  VastCpuStepKind kind;
  VastBlockShape shape; /* of a loop, the lanes are its axis */
  gint result;          /* a slot */
  gint n_operands;
  gint operands[VAST_MAX_STEP_OPERANDS];
  guint varying; /* a bit for each operand, or each of the term's, that has the lanes of the step */
  gint jump;     /* to the step after this one */
  gint64 number;
  gsize item_size;
  union
  {
    VastLoop loop;
    VastReducerLoop reducer;
    VastFormulaLoop formula;
  };
  VastPath *path; /* owned */
  GArray *links;  /* of a formula; owned */
} VastCpuStep;

/* A block of values, and its own place in the scratch memory. */
typedef struct
{
  gsize place;
  gint64 pitch;
  gsize item_size;
  VastBlockShape shape;
  gboolean is_elsewhere; /* it is mostly found in an array or in the kept row */

  /* While the steps are made. */
  gint loop;   /* the innermost in which it changes, or VAST_NO_AXIS */
  gint spread; /* the slot that has a chunk of each lane, if there is one yet */
} VastCpuSlot;

typedef struct
{
  gint64 extent;
  gint64 tile;  /* of a work-item */
  gint64 block; /* the turns that a step takes at once */
} VastCpuAxis;

typedef struct
{
  GArray *steps;
  GArray *slots;
  const VastLoops *loops;

  gint n_axes;
  VastCpuAxis axes[VAST_MAX_AXES];
  VastAxisSet vector_axes;
  VastAxisSet row_axes;
  VastAxisSet whole_axes; /* those of the two kinds that one block covers */
  VastAxisSet tiled_axes;
  gint split_axis;
  gint64 n_items;

  guint n_accesses;
  guint n_scalars;
  gint64 *item_sizes; /* of each access; 0 for one that counts */
  gboolean streams;
  gsize scratch_size; /* a kept row comes first */
  gdouble cost;       /* in additions */

  /* In place of the steps. */
  VastProcedureFunc procedure;
  gint64 numbers[VAST_MAX_PROCEDURE_NUMBERS];
} VastCpuProgram;

static inline VastCpuSlot *
vast_cpu_program_get_slot (const VastCpuProgram *self, gint slot)
{
  return &g_array_index (self->slots, VastCpuSlot, slot);
}

#define VAST_FOR_EACH_LINK(link, step)                                                      \
  for (VastLink * (link) = (step)->links != NULL ? (VastLink *) (step)->links->data : NULL; \
       (link) != NULL && (link) < (VastLink *) (step)->links->data + (step)->links->len; (link)++)

/* translation.c. The result is a box of g_atomic_rc_box_acquire (). */

VastCpuProgram *vast_cpu_program_new (const VastKernel *kernel, const VastSchedule *schedule,
                                      const VastLoops *loops);
VastCpuProgram *vast_cpu_program_new_for_procedure (const VastProcedureCall *call,
                                                    const GPtrArray *accesses,
                                                    const VastLoops *loops);
void vast_cpu_program_unref (VastCpuProgram *self);

/* blocks.c */

/* Before there are steps. */
void vast_cpu_program_choose_axes (VastCpuProgram *self, const VastKernel *kernel,
                                   const VastSchedule *schedule);
/* After them: picks the size of the blocks, and lets slots share scratch memory. */
void vast_cpu_program_place_slots (VastCpuProgram *self);

/* machine.c */

/* Runs one work-item. @arguments has the address of each access, or the offset of one that counts, and then
 * the bytes of each scalar. */
void vast_cpu_program_run (const VastCpuProgram *self, const gint64 *arguments, gint64 item);
