/* On a device with two tiers, each step has a translation for the loops of `cpu`, which is its first tier.
 * Its source is printed, and compiled in the background, only once the step has taken long enough. The
 * step then runs on whichever tier has been faster. Both give the same bits, so the choice never shows. */

#pragma once

#include "vast/compiler/plan-private.h"

/* @schedule is NULL for a procedure. */
VastTiers *vast_tiers_new (const VastStep *step, const VastSchedule *schedule, VastDevice *device);
void vast_tiers_free (VastTiers *self);

/* Prints a step, and gives a reference to its program. @source is left with the arguments. */
VastProgram *vast_step_print (const VastStep *self, const VastSchedule *schedule,
                              VastDevice *device, VastSource *source);

/* The program of a step on either kind of device, or NULL on `cpu`. It may not be built yet. */
VastProgram *vast_step_get_program (const VastStep *self);

/* The arguments of the program that vast_step_get_program () has given. */
const VastSource *vast_tiers_get_source (const VastTiers *self);

static inline gsize
vast_count_argument_bytes (const GArray *buffers, GBytes *parameters)
{
  return buffers->len * sizeof (guint64) + g_bytes_get_size (parameters);
}

/* Whether the step is large enough for a choice, so that its launches are timed. */
gboolean vast_step_is_timed (const VastStep *self);

/* The handle of the compiled kernel if the next launch is to use it, and else NULL. */
gpointer vast_step_choose_tier (const VastStep *self);
void vast_step_note_time (const VastStep *self, gboolean was_compiled, GTimeSpan time);
