/* The precompiled loops, which are built once for each instruction set. */

#pragma once

#include "vast/core/primitive-private.h"
#include "vast/core/reducer-private.h"

/* Unless they say otherwise, loops read and write whole chunks of this many lanes. The spare lanes hold anything. */
#define VAST_CHUNK 16

#define VAST_N_REAL_DTYPES (VAST_DTYPE_FLOAT64 + 1)

/* A block: rows of adjacent lanes. */
typedef struct
{
  guint8 *start;
  gint64 pitch; /* the bytes from one row to the next, or 0 if all rows are the same */
} VastRows;

/* Applies a primitive to one row. Bit 0 of @varying is set if @first has a lane for each of the result's, bit 1 for
 * @second, and so on. Any other operand is one chunk of equal lanes. The result may be where an operand of its size is. */
typedef void (*VastLoop) (gpointer result, gconstpointer first, gconstpointer second,
                          gconstpointer third, guint varying, gsize n_lanes);

/* @to and @from each have a block for the values, and then one for the positions. @varying is for those of @from. */
typedef void (*VastReducerLoop) (const VastRows *to, const VastRows *from, guint varying,
                                 gsize n_rows, gsize n_lanes);

/* A further bit there: the positions of the term rise from lane to lane. */
#define VAST_POSITIONS_RISE (1 << VAST_MAX_STATE)

typedef enum
{
  VAST_COMBINE, /* each lane of a term with that lane of the accumulators */
  VAST_CONDENSE, /* exactly so many lanes of a term, a chunk at a time, with one chunk of accumulators */
  VAST_FOLD, /* a chunk of accumulators with each other, into one result for the row */
  VAST_N_REDUCER_LOOPS,
} VastReducerLoopKind;

/* @origins has the address of each buffer. */
typedef void (*VastProcedureFunc) (gint64 item, const gintptr *origins, const gint64 *numbers);

/* The loops that are written by hand. */
typedef struct _VastFormulaLoops VastFormulaLoops;
typedef struct _VastMoves VastMoves;

typedef struct
{
  VastLoop apply[VAST_PRIMITIVE_CAST][VAST_N_REAL_DTYPES];
  VastLoop cast[VAST_N_REAL_DTYPES][VAST_N_REAL_DTYPES]; /* from, to */
  VastReducerLoop reduce[VAST_N_REDUCER_LOOPS][VAST_N_REDUCERS][VAST_N_REAL_DTYPES];
  const VastProcedureFunc (*procedures)[VAST_N_REAL_DTYPES];
  const VastFormulaLoops *formulas;
  const VastMoves *moves;
} VastLoops;

extern const VastLoops vast_baseline_loops;
extern const VastLoops vast_avx2_loops;
extern const VastLoops vast_avx512_loops;

/* In the files that are built for each instruction set, names a table of the one at hand. */
#define VAST_OF_SET(table) G_PASTE (G_PASTE (vast_, VAST_SET), _##table)

/* And the bytes of its registers. */
#if defined __AVX512F__
#define VAST_VECTOR_SIZE 64
#elif defined __AVX2__
#define VAST_VECTOR_SIZE 32
#else
#define VAST_VECTOR_SIZE 16
#endif
