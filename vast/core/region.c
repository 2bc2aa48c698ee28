/* Layouts as sets of bytes: whether two meet, and copies on the host. */

#include "vast/core/layout-private.h"

/* Two regions meet if the distance from the lowest byte of one to the highest of the other is a sum
 * of their strides, each taken a bounded number of times. That is hard in general, so the search
 * gives up after this many steps. */
#define SEARCH_BUDGET 2000

typedef struct
{
  gint64 stride;
  gint64 most;    /* how often it can be taken */
  gint64 reach;   /* the largest sum of this term and the smaller ones */
  gint64 divisor; /* which divides every such sum */
} Term;

typedef struct
{
  Term terms[2 * VAST_MAX_RANK + 2];
  gint n_terms;
  gint budget;
} Equation;

/* The terms stay in the order of their strides. */
static void
add_term (Equation *equation, gint64 stride, gint64 most)
{
  Term *term = equation->terms, *end = term + equation->n_terms;

  if (stride == 0 || most == 0)
    return;
  while (term < end && term->stride < stride)
    term++;
  if (term == end || term->stride != stride)
    {
      memmove (term + 1, term, (end - term) * sizeof *term);
      *term = (Term){ .stride = stride };
      equation->n_terms++;
    }
  term->most += most;
}

static void
add_region (Equation *equation, VastRegion region)
{
  for (gint axis = 0; axis < region.layout->rank; axis++)
    add_term (equation, ABS (region.layout->strides[axis]) * region.item_size,
              region.layout->shape[axis] - 1);
  add_term (equation, 1, region.item_size - 1);
}

static gint64
greatest_common_divisor (gint64 a, gint64 b)
{
  return b == 0 ? a : greatest_common_divisor (b, a % b);
}

static gboolean
may_sum_to (Equation *equation, gint n_terms, gint64 target)
{
  if (n_terms == 0)
    return target == 0;

  const Term *term = &equation->terms[n_terms - 1];
  gint64 rest = term->reach - term->stride * term->most;

  if (target < 0 || target > term->reach || target % term->divisor != 0)
    return FALSE;
  for (gint64 count = MIN (term->most, target / term->stride);
       count >= 0 && target - count * term->stride <= rest; count--)
    if (--equation->budget < 0 || may_sum_to (equation, n_terms - 1, target - count * term->stride))
      return TRUE;
  return FALSE;
}

gboolean
vast_regions_may_overlap (VastRegion first, VastRegion second)
{
  Equation equation;
  gint64 lowest, highest, unused;
  gint64 reach = 0, divisor = 0;

  if (vast_layout_get_size (first.layout) == 0 || vast_layout_get_size (second.layout) == 0)
    return FALSE;

  equation.n_terms = 0;
  equation.budget = SEARCH_BUDGET;
  add_region (&equation, first);
  add_region (&equation, second);
  for (Term *term = equation.terms; term < equation.terms + equation.n_terms; term++)
    {
      term->reach = reach += term->stride * term->most;
      term->divisor = divisor = greatest_common_divisor (term->stride, divisor);
    }

  vast_layout_get_bounds (first.layout, &lowest, &unused);
  vast_layout_get_bounds (second.layout, &unused, &highest);
  return may_sum_to (&equation, equation.n_terms,
                     (second.origin + (highest + 1) * second.item_size - 1)
                         - (first.origin + lowest * first.item_size));
}

/* Each call passes a constant size, so that the copy becomes one move. */
static inline void
copy_items (guint8 *to, gint64 to_step, const guint8 *from, gint64 from_step, gint64 n, gsize size)
{
  for (gint64 i = 0; i < n; i++)
    memcpy (to + i * to_step, from + i * from_step, size);
}

static void
copy_row (guint8 *to, gint64 to_step, const guint8 *from, gint64 from_step, gint64 n, gint64 size)
{
  if (to_step == size && from_step == size)
    memcpy (to, from, n * size);
  else if (size == 4)
    copy_items (to, to_step, from, from_step, n, 4);
  else if (size == 8)
    copy_items (to, to_step, from, from_step, n, 8);
  else
    copy_items (to, to_step, from, from_step, n, size);
}

static void
copy_rows (VastRegion region, guint8 *dense, gboolean packing)
{
  const VastLayout *layout = region.layout;
  gint last = layout->rank - 1;
  gint64 length = last >= 0 ? layout->shape[last] : 1;
  gint64 step = (last >= 0 ? layout->strides[last] : 1) * region.item_size;
  gint64 size = vast_layout_get_size (layout);
  gint64 position[VAST_MAX_RANK] = { 0 };
  gint64 offset = layout->offset;

  for (gint64 done = 0; done < size; done += length, dense += length * region.item_size)
    {
      guint8 *row = (guint8 *) (guintptr) (region.origin + offset * region.item_size);

      if (packing)
        copy_row (dense, region.item_size, row, step, length, region.item_size);
      else
        copy_row (row, step, dense, region.item_size, length, region.item_size);

      for (gint axis = last - 1; axis >= 0; axis--)
        {
          offset += layout->strides[axis];
          if (++position[axis] < layout->shape[axis])
            break;
          offset -= layout->strides[axis] * layout->shape[axis];
          position[axis] = 0;
        }
    }
}

void
vast_region_pack (VastRegion region, gpointer dense)
{
  copy_rows (region, dense, TRUE);
}

void
vast_region_unpack (VastRegion region, gconstpointer dense)
{
  copy_rows (region, (guint8 *) dense, FALSE);
}
