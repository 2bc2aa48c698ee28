/* A formula is a run of cheap operations on floats of one size. It takes a strip of lanes through all of them in the
 * processor's registers, where a loop for each operation would write every result to the cache. */

#pragma once

#include "vast/backends/cpu/loops-private.h"

/* The bytes of the longest strip. */
#define VAST_STRIP_SIZE 1024

/* What happens to the strip. */
typedef enum
{
  /* With the link's block as the second operand. Each kind is followed by its form for a block that has only one
   * number for each row. */
  VAST_LINK_LOAD,
  VAST_LINK_ADD = VAST_LINK_LOAD + 2,
  VAST_LINK_SUBTRACT = VAST_LINK_ADD + 2,
  VAST_LINK_MULTIPLY = VAST_LINK_SUBTRACT + 2,
  VAST_LINK_DIVIDE = VAST_LINK_MULTIPLY + 2,
  VAST_LINK_MAXIMUM = VAST_LINK_DIVIDE + 2,
  VAST_LINK_MINIMUM = VAST_LINK_MAXIMUM + 2,
  VAST_LINK_SUBTRACT_FROM = VAST_LINK_MINIMUM + 2,
  VAST_LINK_DIVIDE_INTO = VAST_LINK_SUBTRACT_FROM + 2,
  VAST_LINK_LOAD_IF = VAST_LINK_DIVIDE_INTO + 2, /* only in the lanes where the condition holds */
  VAST_LINK_LOAD_UNLESS = VAST_LINK_LOAD_IF + 2,

  /* With no block. */
  VAST_LINK_ABS = VAST_LINK_LOAD_UNLESS + 2,
  VAST_LINK_NEGATE,
  VAST_LINK_SQUARE,
  VAST_LINK_ROOT,
  VAST_LINK_CANONICAL, /* as canonical_T of cl/arithmetic.cl */

  /* Into the block. */
  VAST_LINK_KEEP,
  VAST_LINK_WRITE, /* without the spare lanes, so the block may be in an array */
  VAST_LINK_SUM,   /* adds those same lanes to one chunk of accumulators, as VAST_CONDENSE does */
} VastLinkKind;

typedef struct
{
  VastLinkKind kind;
  gint slot;
  gint condition; /* a slot of bools with the lanes of the formula, or -1 */
  gint mask;      /* of the strip's offset in its row; 0 if every strip uses the start of the row */
} VastLink;

/* @blocks has an entry for each slot. */
typedef void (*VastFormulaLoop) (const VastLink *links, gsize n_links, const VastRows *blocks,
                                 gsize n_rows, gsize n_lanes);

struct _VastFormulaLoops
{
  VastFormulaLoop float32;
  VastFormulaLoop float64;
};
