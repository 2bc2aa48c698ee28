/* A recipe computes one routine on given dtypes, for any small shape, with one call of a precompiled loop for each
 * statement. It gives the bits that a kernel gives, and needs no plan. */

#pragma once

#include "vast/backends/cpu/loops-private.h"
#include "vast/core/layout-private.h"

#define VAST_MAX_RECIPE_VALUES 12

typedef enum
{
  VAST_RECIPE_ARRAY,
  VAST_RECIPE_NUMBER, /* a weak scalar, converted to the value's dtype */
  VAST_RECIPE_CONSTANT,
  VAST_RECIPE_APPLY,
} VastRecipeValueKind;

typedef struct
{
  VastRecipeValueKind kind;
  VastDType dtype;
  gsize item_size;
  guint operands[VAST_MAX_ARITY]; /* earlier values, or else one argument */
  VastLoop loop;
  guint64 constant; /* its bytes */
} VastRecipeValue;

typedef struct
{
  const VastLoops *loops;
  guint n_values;
  VastRecipeValue values[VAST_MAX_RECIPE_VALUES];
  guint result;
  gboolean may_compute_nan;

  /* Set if the elements of that value are then reduced to one. */
  gboolean reduces;
  VastReducer reducer;
  guint64 identity; /* its bytes */
} VastRecipe;

/* An argument or the result. One without a layout has a single element. */
typedef struct
{
  guint8 *address;
  const VastLayout *layout;
  const VastScalar *number; /* of a weak scalar, in place of those */
} VastRecipeArray;

const VastLoops *vast_cpu_get_loops (void);

/* The arguments broadcast to @shape, which has @size elements. All are read before @result is written. */
void vast_recipe_apply (const VastRecipe *self, const VastRecipeArray *arguments,
                        const VastLayout *shape, gint64 size, VastRecipeArray result);

/* The same for arguments without layouts. Gives the bytes of the result. */
guint64 vast_recipe_apply_to_scalars (const VastRecipe *self, const VastRecipeArray *arguments);

/* Each argument has @size elements, and is a vector or contiguous. Gives the bytes of the result. */
guint64 vast_recipe_reduce (const VastRecipe *self, const VastRecipeArray *arguments, gint64 size);
