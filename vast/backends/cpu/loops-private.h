/* The precompiled loops, which the build generates once for each instruction set. */

#pragma once

#include "vast/core/primitive-private.h"
#include "vast/core/procedure-private.h"

/* Loops work on whole chunks of this many lanes. A value that is the same in all lanes is one chunk. */
#define VAST_CHUNK 16

#define VAST_N_REAL_DTYPES (VAST_DTYPE_FLOAT64 + 1)

/* Bit 0 of @varying is set if @first has a lane for each of the result's, bit 1 for @second, and so on.
 * The result may be where an operand of its size is. */
typedef void (*VastLoop) (gpointer result, gconstpointer first, gconstpointer second,
                          gconstpointer third, guint varying, gsize n_lanes);

/* @origins has the address of each buffer. */
typedef void (*VastProcedureFunc) (gint64 item, const gintptr *origins, const gint64 *numbers);

typedef struct
{
  VastLoop apply[VAST_PRIMITIVE_CAST][VAST_N_REAL_DTYPES];
  VastLoop cast[VAST_N_REAL_DTYPES][VAST_N_REAL_DTYPES]; /* from, to */

  /* Reduces exactly so many lanes of the first operand into the chunk at the result. The second is the
   * identity. */
  VastLoop condense[VAST_PRIMITIVE_CAST][VAST_N_REAL_DTYPES];
  /* Reduces a chunk, and gives that in each lane of one. */
  VastLoop fold[VAST_PRIMITIVE_CAST][VAST_N_REAL_DTYPES];

  VastProcedureFunc procedures[VAST_MAX_PROCEDURES][VAST_N_REAL_DTYPES];
} VastLoops;

extern const VastLoops vast_baseline_loops;
extern const VastLoops vast_avx2_loops;
extern const VastLoops vast_avx512_loops;
