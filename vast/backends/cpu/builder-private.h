/* The steps of a program while they are being made. Each open loop collects its own, so a value can still be added
 * to the outermost loop that holds its operands. Cheap operations on floats join into formulas on the way. */

#pragma once

#include "vast/backends/cpu/program-private.h"

typedef struct
{
  VastCpuProgram *program;
  VastAxisSet open_loops;
  GArray *bodies[VAST_MAX_AXES + 1]; /* entry 0 is what lies outside all loops */
} VastBuilder;

void vast_builder_init (VastBuilder *self, VastCpuProgram *program);
/* Gives the program its steps. */
void vast_builder_finish (VastBuilder *self);

void vast_builder_open (VastBuilder *self, gint axis);
void vast_builder_close (VastBuilder *self, gint axis);

/* The innermost open loop among @axes, or VAST_NO_AXIS. */
static inline gint
vast_builder_find_loop (const VastBuilder *self, VastAxisSet axes)
{
  return vast_axis_set_last (axes & self->open_loops);
}

gint vast_builder_add_slot (VastBuilder *self, gsize item_size, VastBlockShape shape, gint loop);

/* The slot in the form that a loop over @lanes reads: itself if it has those lanes, and else as chunks. */
gint vast_builder_spread (VastBuilder *self, gint slot, gint lanes);

/* Adds a step to the loop of its result. It may overtake a formula, and so must have no other effect. */
void vast_builder_define (VastBuilder *self, VastCpuStep step);
/* Adds a step to the start of that loop. */
void vast_builder_prepend (VastBuilder *self, VastCpuStep step);
/* Adds a step to the end of the innermost loop. */
void vast_builder_append (VastBuilder *self, VastCpuStep step);

/* The last step of the innermost loop, or NULL. */
const VastCpuStep *vast_builder_get_last (const VastBuilder *self);

/* Where links go: into the formula that ends a loop, or a new one. */
typedef struct
{
  gint loop;
  VastBlockShape shape;
  gsize item_size;
} VastFormulaPlace;

/* Makes the strip hold a slot. */
void vast_builder_load (VastBuilder *self, VastFormulaPlace place, gint slot);
/* @slot is VAST_NO_SLOT for a link that has no block. */
VastLink *vast_builder_link (VastBuilder *self, VastFormulaPlace place, VastLinkKind kind,
                             gint slot);
/* Computes a primitive of floats into @result, if a formula can. */
gboolean vast_builder_compute (VastBuilder *self, VastFormulaPlace place, VastPrimitive primitive,
                               const gint *operands, gint result);
