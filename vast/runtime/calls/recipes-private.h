/* The recipes that this thread has derived from the lowerings of routines. */

#pragma once

#include "vast/backends/cpu/recipe-private.h"
#include "vast/graph/routine-private.h"

/* Gives NULL for a call that has none, as a wrong call has not. Each array is concrete, weak or absent. The recipe
 * is valid until the thread asks again. */
const VastRecipe *vast_recipe_find (const VastCall *call, VastDevice *device,
                                    VastArray *const *arrays);
