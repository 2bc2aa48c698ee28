/* The recipes that this thread has derived from the lowerings of routines. */

#pragma once

#include "vast/backends/cpu/recipe-private.h"
#include "vast/graph/routine-private.h"

/* Gives NULL for a call that has none, as a wrong call has not. Each array is concrete, weak or absent. The recipe
 * is valid until the thread asks again. Without @may_derive, it gives only a recipe that the thread has. */
const VastRecipe *vast_recipe_find (const VastCall *call, VastDevice *device,
                                    VastArray *const *arrays, gboolean may_derive);

/* Notes the size of a call, and tells whether the sizes of this recipe's calls are growing or shrinking step by
 * step, as they do in a loop over the rows of a triangle. */
gboolean vast_recipe_note_drift (const VastRecipe *recipe, gint64 size);
