/* Runs a recipe. Each of its values is one dense row, or one chunk if all its elements are equal. */

#include "vast/backends/cpu/recipe-private.h"

#include "vast/backends/cpu/program-private.h"
#include "vast/backends/cpu/thread-private.h"
#include "vast/kernel/actions-private.h"

#include <math.h>

/* A kernel's sum of floats moves to its next level after so many terms. */
#define TERMS_PER_LEVEL ((gint64) VAST_TURNS_PER_LEVEL * VAST_CHUNK)

/* The axes of an array in as few runs as cover them. Strides are in bytes. */
typedef VastLayout Runs;

typedef struct
{
  const VastRecipe *recipe;
  gint64 size;
  guint8 *scratch;
  gsize pitch;
  guint varying; /* a bit for each value that is a whole row */
  guint8 *rows[VAST_MAX_RECIPE_VALUES];
} Run;

static inline void
init_run (Run *self, const VastRecipe *recipe, gint64 size)
{
  self->recipe = recipe;
  self->size = size;
  self->pitch = (vast_divide_up (size, VAST_CHUNK) * VAST_CHUNK + VAST_CHUNK) * sizeof (guint64);
  self->scratch = vast_thread_get_scratch (recipe->n_values * self->pitch);
}

static inline void
find_runs (Runs *self, const VastLayout *layout, const VastLayout *shape, gsize item_size)
{
  self->rank = 0;
  for (gint axis = 0; layout != NULL && axis < shape->rank; axis++)
    {
      gint own = axis - (shape->rank - layout->rank);
      gint64 extent = shape->shape[axis];
      gint64 stride =
          own >= 0 && layout->shape[own] > 1 ? layout->strides[own] * (gint64) item_size : 0;

      if (extent == 1)
        continue;
      if (self->rank > 0 && self->strides[self->rank - 1] == stride * extent)
        extent *= self->shape[--self->rank];
      self->shape[self->rank] = extent;
      self->strides[self->rank++] = stride;
    }
}

static inline gboolean
is_dense (const Runs *runs, gsize item_size)
{
  return runs->rank == 0 || (runs->rank == 1 && runs->strides[0] == (gint64) item_size);
}

typedef struct
{
  VastMoveFunc move;
  const Runs *runs;
  gsize item_size;
  gint64 row_stride; /* 0 if the row is one chunk */
  gboolean stores;
} Transfer;

/* Moves the runs from @axis on between an array and a row, and gives where the row goes on. */
static guint8 *
transfer (const Transfer *self, gint axis, guint8 *array, guint8 *row)
{
  const Runs *runs = self->runs;
  gint last = runs->rank - 1;

  g_assert (axis >= 0);
  if (axis < last - 1)
    {
      for (gint64 i = 0; i < runs->shape[axis]; i++)
        row = transfer (self, axis + 1, array + i * runs->strides[axis], row);
      return row;
    }

  gint64 n_rows = axis < last ? runs->shape[axis] : 1, n_lanes = last >= 0 ? runs->shape[last] : 1;
  VastStrided outer = { array, axis < last ? runs->strides[axis] : 0,
                        last >= 0 ? runs->strides[last] : 0 };
  VastStrided inner = { row, n_lanes * self->row_stride, self->row_stride };

  self->move (self->stores ? &outer : &inner, self->stores ? &inner : &outer, self->item_size,
              n_rows, n_lanes);
  return row + n_rows * inner.pitch;
}

static inline void
spread (const VastRecipe *recipe, guint8 *chunk, gconstpointer item, gsize item_size)
{
  recipe->loops->moves->spread (&(VastStrided){ chunk }, &(VastStrided){ (guint8 *) item },
                                item_size, 1, 1);
}

static inline void
load (Run *self, guint index, guint8 *address, const Runs *runs, gboolean may_stay)
{
  gsize item_size = self->recipe->values[index].item_size;

  if (runs->rank == 0 || (runs->rank == 1 && runs->strides[0] == 0))
    {
      spread (self->recipe, self->rows[index], address, item_size);
      return;
    }
  self->varying |= 1U << index;
  if (may_stay && is_dense (runs, item_size)
      && vast_chunks_stay_in_page (address, self->size, item_size))
    self->rows[index] = address;
  else
    transfer (&(Transfer){ self->recipe->loops->moves->move, runs, item_size, (gint64) item_size },
              0, address, self->rows[index]);
}

/* For a value that is not an array. */
static inline void
compute (Run *self, guint index, const VastRecipeArray *arguments)
{
  const VastRecipeValue *value = &self->recipe->values[index];
  const guint *from = value->operands;
  guint64 item = value->constant;
  guint varying = 0;

  if (value->kind == VAST_RECIPE_NUMBER)
    item = vast_scalar_get_bytes (arguments[from[0]].number, value->dtype);
  if (value->kind != VAST_RECIPE_APPLY)
    {
      spread (self->recipe, self->rows[index], &item, value->item_size);
      return;
    }
  for (gint i = 0; i < VAST_MAX_ARITY; i++)
    varying |= (self->varying >> from[i] & 1) << i;
  self->varying |= (guint) (varying != 0) << index;
  value->loop (self->rows[index], self->rows[from[0]], self->rows[from[1]], self->rows[from[2]],
               varying, varying != 0 || self->size == 1 ? self->size : VAST_CHUNK);
}

/* Copies a row of the result's dtype, with one and the same NaN for any. */
static inline void
write_canonical (const VastRecipe *recipe, guint8 *to, guint8 *from, gint64 size)
{
  static const VastLink links[] = { { VAST_LINK_LOAD, 0, VAST_NO_SLOT, -1 },
                                    { VAST_LINK_CANONICAL, 0, VAST_NO_SLOT, -1 },
                                    { VAST_LINK_WRITE, 1, VAST_NO_SLOT, -1 } };
  const VastFormulaLoops *formulas = recipe->loops->formulas;

  (recipe->values[recipe->result].dtype == VAST_DTYPE_FLOAT32 ? formulas->float32
                                                              : formulas->float64) (
      links, G_N_ELEMENTS (links), (VastRows[]){ { from }, { to } }, 1, size);
}

static inline void
store (const Run *self, guint8 *address, const Runs *runs)
{
  const VastRecipe *recipe = self->recipe;
  gsize item_size = recipe->values[recipe->result].item_size;
  gboolean is_row = (self->varying >> recipe->result & 1) || self->size == 1;
  gboolean is_copy = is_row && is_dense (runs, item_size);
  guint8 *row = self->rows[recipe->result];

  if (recipe->may_compute_nan)
    write_canonical (recipe, is_copy ? address : row, row, is_row ? self->size : 1);
  else if (is_copy)
    memmove (address, row, self->size * item_size);
  if (!is_copy)
    transfer (&(Transfer){ recipe->loops->moves->move, runs, item_size,
                           is_row ? (gint64) item_size : 0, TRUE },
              0, address, row);
}

void
vast_recipe_apply (const VastRecipe *self, const VastRecipeArray *arguments,
                   const VastLayout *shape, gint64 size, VastRecipeArray result)
{
  const VastRecipeValue *last = &self->values[self->result];
  VastFloatFlags flags = vast_float_flags_save ();
  Runs from, to;
  Run run;

  init_run (&run, self, size);
  run.varying = 0;
  find_runs (&to, result.layout, shape, last->item_size);
  for (guint i = 0; i < self->n_values; i++)
    {
      const VastRecipeValue *value = &self->values[i];

      run.rows[i] = run.scratch + i * run.pitch;
      if (value->kind != VAST_RECIPE_ARRAY)
        {
          compute (&run, i, arguments);
          continue;
        }
      find_runs (&from, arguments[value->operands[0]].layout, shape, value->item_size);
      /* A plain copy may overlap its destination, which only a dense move allows. */
      load (&run, i, arguments[value->operands[0]].address, &from,
            value != last || is_dense (&to, last->item_size));
    }
  store (&run, result.address, &to);
  vast_float_flags_restore (flags);
}

guint64
vast_recipe_apply_to_scalars (const VastRecipe *self, const VastRecipeArray *arguments)
{
  _Alignas(VAST_CACHE_LINE) guint64 chunks[VAST_MAX_RECIPE_VALUES][VAST_CHUNK];
  const VastRecipeValue *last = &self->values[self->result];
  VastFloatFlags flags = vast_float_flags_save ();
  union
  {
    guint64 bytes;
    gdouble wide;
    gfloat narrow;
  } result;
  Run run;

  run.recipe = self;
  run.size = 1;
  run.varying = 0;
  for (guint i = 0; i < self->n_values; i++)
    {
      const VastRecipeValue *value = &self->values[i];

      run.rows[i] = (guint8 *) chunks[i];
      if (value->kind == VAST_RECIPE_ARRAY)
        spread (self, run.rows[i], arguments[value->operands[0]].address, value->item_size);
      else
        compute (&run, i, arguments);
    }
  result.bytes = 0;
  memcpy (&result, chunks[self->result], last->item_size);
  if (self->may_compute_nan
      && (last->dtype == VAST_DTYPE_FLOAT32 ? isnan (result.narrow) : isnan (result.wide)))
    write_canonical (self, (guint8 *) &result, run.rows[self->result], 1);
  vast_float_flags_restore (flags);
  return result.bytes;
}

static inline void
compute_terms (Run *self, const VastRecipeArray *arguments, gint64 first)
{
  Runs runs;

  self->varying = 0;
  for (guint i = 0; i < self->recipe->n_values; i++)
    {
      const VastRecipeValue *value = &self->recipe->values[i];

      self->rows[i] = self->scratch + i * self->pitch;
      if (value->kind != VAST_RECIPE_ARRAY)
        {
          compute (self, i, arguments);
          continue;
        }

      const VastRecipeArray *array = &arguments[value->operands[0]];

      runs.rank = 1;
      runs.shape[0] = self->size;
      runs.strides[0] =
          (array->layout->rank == 1 ? array->layout->strides[0] : 1) * (gint64) value->item_size;
      load (self, i, array->address + first * runs.strides[0], &runs, TRUE);
    }
}

static inline void
call_reducer (const VastRecipe *recipe, VastReducerLoopKind kind, gpointer to, gpointer from,
              guint varying, gint64 size)
{
  recipe->loops->reduce[kind][recipe->reducer][recipe->values[recipe->result].dtype](
      (VastRows[VAST_MAX_STATE]){ { to } }, (VastRows[VAST_MAX_STATE]){ { from } }, varying, 1,
      size);
}

/* It groups the terms as kernel/actions.c does for a kernel of one work-item. */
guint64
vast_recipe_reduce (const VastRecipe *self, const VastRecipeArray *arguments, gint64 size)
{
  const VastRecipeValue *terms = &self->values[self->result];
  gboolean has_levels = size > TERMS_PER_LEVEL && self->reducer == VAST_REDUCER_ADD
                        && vast_dtype_is_float (terms->dtype);
  VastFloatFlags flags = vast_float_flags_save ();
  _Alignas(VAST_CACHE_LINE) guint8 total[VAST_CHUNK * sizeof (guint64)], part[sizeof total];
  guint64 result = 0;
  Run run;

  init_run (&run, self, MIN (size, TERMS_PER_LEVEL));
  spread (self, total, &self->identity, terms->item_size);
  for (gint64 first = 0; first < size; first += TERMS_PER_LEVEL)
    {
      run.size = MIN (size - first, TERMS_PER_LEVEL);
      compute_terms (&run, arguments, first);
      if (has_levels)
        spread (self, part, &self->identity, terms->item_size);
      call_reducer (self, VAST_CONDENSE, has_levels ? part : total, run.rows[self->result],
                    run.varying >> self->result & 1, run.size);
      if (has_levels)
        call_reducer (self, VAST_COMBINE, total, part, TRUE, VAST_CHUNK);
    }
  call_reducer (self, VAST_FOLD, self->may_compute_nan ? total : (gpointer) &result, total, TRUE,
                VAST_CHUNK);
  if (self->may_compute_nan)
    write_canonical (self, (guint8 *) &result, total, 1);
  vast_float_flags_restore (flags);
  return result;
}
