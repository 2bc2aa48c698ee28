/* The public functions of indexing by arrays. A mask stands for the positions that it marks, along as many axes
 * as it has. */

#include "vast/graph/graph.h"
#include "vast/routines/masks-private.h"
#include "vast/routines/selection-private.h"
#include "vast/runtime/calls/small-calls-private.h"

/* An index with an item for each axis of a mask, and the view that it gives with those axes whole. */
typedef struct
{
  VastIndexItem items[VAST_MAX_INDEX_ITEMS];
  gsize n_items;
  VastLayout layout;
  VastStars stars;
  gboolean has_short_mask; /* one that is empty along an axis that the view has elements on */
} Index;

static const VastIndexItem star = { VAST_INDEX_ARRAY };

static gint
count_stars (VastArray *array)
{
  return array->dtype == VAST_DTYPE_BOOL ? array->layout.rank : 1;
}

/* An axis of a mask may also be empty, and then selects nothing. */
static gboolean
check_masks (Index *self, VastArray **arrays, gsize n_arrays, GError **error)
{
  for (gsize i = 0, first = 0; i < n_arrays; first += count_stars (arrays[i++]))
    for (gint axis = 0; arrays[i]->dtype == VAST_DTYPE_BOOL && axis < arrays[i]->layout.rank;
         axis++)
      {
        gint64 extent = self->layout.shape[self->stars.axes[first + axis]];

        if (vast_extents_agree (arrays[i]->layout.shape[axis], extent))
          continue;
        if (arrays[i]->layout.shape[axis] != 0)
          return vast_fail (
              error, VAST_ERROR_INDEX,
              "a mask of the shape %s does not match axis %d, whose extent is %" G_GINT64_FORMAT,
              VAST_SHAPE_TEXT (&arrays[i]->layout), self->stars.source_axes[first + axis], extent);
        self->has_short_mask = TRUE;
      }
  return TRUE;
}

gboolean
vast_index_check_arrays (VastIndex index, VastArray **arrays, gsize n_arrays, GError **error)
{
  gsize n_stars = 0;

  for (gsize i = 0; i < index.n_items; i++)
    n_stars += index.items[i].kind == VAST_INDEX_ARRAY;
  if (n_arrays == 0 || n_stars != n_arrays)
    return vast_fail (error, VAST_ERROR_INDEX,
                      "the index needs a star for each of its arrays, and at least one");
  for (gsize i = 0; i < n_arrays; i++)
    if (!vast_array_check (arrays[i], error))
      return FALSE;
  return TRUE;
}

static gboolean
read_index (Index *self, VastArray *x, VastIndex index, VastArray **arrays, gsize n_arrays,
            GError **error)
{
  VastArray **array = arrays;

  self->n_items = self->has_short_mask = 0;
  for (const VastIndexItem *item = index.items; item < index.items + index.n_items; item++)
    {
      gint count = item->kind == VAST_INDEX_ARRAY ? count_stars (*array++) : 1;

      if (count == 0)
        return vast_fail (error, VAST_ERROR_INDEX, "a mask of rank 0 must be the whole index");
      if (self->n_items + count > VAST_MAX_INDEX_ITEMS)
        return vast_fail (error, VAST_ERROR_INDEX, "the index has too many items for the shape %s",
                          VAST_SHAPE_TEXT (&x->layout));
      while (count-- > 0)
        memcpy (&self->items[self->n_items++], item, sizeof *item);
    }
  return vast_layout_select (&x->layout, (VastIndex){ self->items, self->n_items }, &self->layout,
                             &self->stars, error)
         && check_masks (self, arrays, n_arrays, error);
}

static VastArray *
make_view (const Index *self, VastArray *x, GError **error)
{
  VastIndexItem items[VAST_MAX_INDEX_ITEMS];

  for (gsize i = 0; i < self->n_items; i++)
    items[i] = self->items[i].kind == VAST_INDEX_ARRAY ? VAST_WHOLE_AXIS : self->items[i];
  return vast_array_view (x, (VastIndex){ items, self->n_items }, error);
}

/* Whether each element that the only mask marks gets the same @value, which then needs no positions. */
static gboolean
is_uniform (const Index *self, VastArray *value)
{
  gint n_inner = self->layout.rank - 1 - self->stars.axes[self->stars.count - 1];

  return value->layout.rank == 0
         || (vast_array_get_size (value) == 1 && value->layout.rank <= self->layout.rank)
         || (self->stars.place == self->stars.axes[0] && value->layout.rank <= n_inner);
}

static VastArray *
assign_where (const Index *self, VastArray *x, VastArray *mask, VastArray *value, GError **error)
{
  VastIndexItem widening[VAST_MAX_RANK + 1] = { { VAST_INDEX_ELLIPSIS } };
  gsize count = 1;

  for (gint axis = self->stars.axes[self->stars.count - 1] + 1; axis < self->layout.rank; axis++)
    widening[count++].kind = VAST_INDEX_NEW_AXIS;

  g_autoptr (VastArray) view = make_view (self, x, error);
  g_autoptr (VastArray) condition = vast_array_view (mask, (VastIndex){ widening, count }, error);

  return vast_dispatch (&(VastCall){ .routine = vast_assign_where_routine }, NULL,
                        VAST_ARRAYS (view, value, condition), error);
}

static gboolean
add_positions (GPtrArray *arguments, VastArray *array, GError **error)
{
  if (array->dtype != VAST_DTYPE_BOOL)
    {
      g_ptr_array_add (arguments, g_object_ref (array));
      return TRUE;
    }

  g_autofree VastArray **positions =
      vast_check_eager ("indexing by a mask", error) ? vast_nonzero (array, error) : NULL;

  for (gint axis = 0; positions != NULL && positions[axis] != NULL; axis++)
    g_ptr_array_add (arguments, positions[axis]);
  return positions != NULL;
}

static VastArray *
apply_at_positions (VastSelection routine, VastArray *x, const Index *index, VastArray **arrays,
                    gsize n_arrays, VastArray *value, GError **error)
{
  gboolean is_one_mask =
      n_arrays == 1 && arrays[0]->dtype == VAST_DTYPE_BOOL && !index->has_short_mask;
  g_autoptr (GPtrArray) arguments = vast_arrays_new ();

  if (routine != VAST_SELECTION_SELECT)
    g_ptr_array_add (arguments, g_object_ref (value));
  for (gsize i = 0; i < n_arrays; i++)
    if (!add_positions (arguments, arrays[i], error))
      return NULL;
  return vast_dispatch_list (
      (VastCall){ (is_one_mask ? vast_masked_routines : vast_selection_routines) + routine,
                  { VAST_INDEX_OPTION (((VastIndex){ index->items, index->n_items })) } },
      x, (VastArray *const *) arguments->pdata, arguments->len, error);
}

/* For a mask along the first axes. Where it can, it makes those axes one, which spares taking the positions
 * apart. A mask of rank 0 gets an axis. */
static VastArray *
apply_mask (VastSelection routine, VastArray *x, VastArray *mask, VastArray *value, GError **error)
{
  VastLayout shape = { 1, 0, { vast_array_get_size (mask) } };
  gboolean flattens =
      mask->layout.rank == 0 || (mask->layout.rank > 1 && vast_array_is_contiguous (x));
  Index index;

  for (gint axis = mask->layout.rank; axis < x->layout.rank && shape.rank < VAST_MAX_RANK; axis++)
    vast_layout_append (&shape, x->layout.shape[axis], 0);

  g_autoptr (VastArray) flat_mask =
      flattens ? vast_reshape (mask, shape.shape, 1, VAST_COPY_IF_NEEDED, error)
               : g_object_ref (mask);
  g_autoptr (VastArray) flat = !flattens                ? g_object_ref (x)
                               : mask->layout.rank == 0 ? vast_expand_dims (x, 0, error)
                                                        : vast_reshape (x, shape.shape, shape.rank,
                                                                        VAST_COPY_IF_NEEDED, error);

  if (flat == NULL || flat_mask == NULL
      || !read_index (&index, flat, (VastIndex){ &star, 1 }, &flat_mask, 1, error))
    return NULL;
  if (routine == VAST_SELECTION_ASSIGN_AT && is_uniform (&index, value))
    return assign_where (&index, flat, flat_mask, value, error);
  return apply_at_positions (routine, flat, &index, &flat_mask, 1, value, error);
}

static VastArray *
pack (VastArray *x, VastArray *mask, GError **error)
{
  if (!vast_array_check_concrete (mask, error) || !vast_array_check_concrete (x, error))
    return NULL;

  VastArray *packed = vast_select_small ((VastSmallIndex){ x, &mask, 1 });

  return packed != NULL ? packed : apply_mask (VAST_SELECTION_SELECT, x, mask, NULL, error);
}

/* Whether @whole has the axes of the view, so that each marked element comes from its own place. */
static gboolean
lines_up (const Index *index, const VastArray *whole)
{
  for (gint axis = 0; axis < whole->layout.rank; axis++)
    if (whole->layout.shape[axis] != 1
        && !vast_extents_agree (whole->layout.shape[axis], index->layout.shape[axis]))
      return FALSE;
  return whole->layout.rank == index->layout.rank;
}

/* For one mask, whose axes come first in the view and in the result. */
static VastArray *
apply_leading_mask (VastSelection routine, VastArray *x, const Index *index, VastArray *mask,
                    VastArray *value, GError **error)
{
  g_autoptr (VastArray) whole =
      routine == VAST_SELECTION_ASSIGN_AT ? vast_selection_get_whole (value, mask) : NULL;

  if (whole != NULL && lines_up (index, whole))
    return assign_where (index, x, mask, whole, error);
  if (routine != VAST_SELECTION_SELECT && !vast_array_check (value, error))
    return NULL;
  if (routine == VAST_SELECTION_ASSIGN_AT && is_uniform (index, value))
    return assign_where (index, x, mask, value, error);

  g_autoptr (VastArray) view = make_view (index, x, error);
  VastArray *selection =
      view != NULL && routine == VAST_SELECTION_SELECT && !vast_prefers_packing (x, mask)
          ? vast_selection_new (view, mask, pack)
          : NULL;

  return view == NULL || selection != NULL ? selection
                                           : apply_mask (routine, view, mask, value, error);
}

/* For an index that has only arrays, and then perhaps a colon for each other axis. */
static VastArray *
apply_small (VastSelection routine, VastIndex given, VastSmallIndex index, VastArray *value)
{
  gboolean has_mask = index.arrays[0]->dtype == VAST_DTYPE_BOOL;
  gsize n_axes = given.n_items + count_stars (index.arrays[0]) - 1;

  for (gsize i = index.n_arrays; i < given.n_items; i++)
    if (memcmp (&given.items[i], &VAST_WHOLE_AXIS, sizeof (VastIndexItem)) != 0)
      return NULL;
  if (n_axes > (gsize) index.x->layout.rank || vast_graph_get_recording () != NULL)
    return NULL;
  if (routine == VAST_SELECTION_ASSIGN_AT)
    return vast_assign_small (index, value) ? g_object_ref (index.x) : NULL;
  return routine == VAST_SELECTION_SELECT
                 && (!has_mask || vast_prefers_packing (index.x, index.arrays[0]))
             ? vast_select_small (index)
             : NULL;
}

VastArray *
vast_apply_index (VastSelection routine, VastArray *x, VastIndex given, VastArray **arrays,
                  gsize n_arrays, VastArray *value, GError **error)
{
  gboolean has_value = routine != VAST_SELECTION_SELECT;
  Index index;

  if (vast_error_is_set (error) || !vast_array_check (x, error)
      || (has_value && !vast_array_check_dtype (value, error))
      || !vast_index_check_arrays (given, arrays, n_arrays, error))
    return NULL;

  gboolean is_one_mask = n_arrays == 1 && arrays[0]->dtype == VAST_DTYPE_BOOL;
  VastArray *small = apply_small (routine, given, (VastSmallIndex){ x, arrays, n_arrays }, value);

  if (small != NULL)
    return small;
  if (is_one_mask && given.n_items == 1 && arrays[0]->layout.rank == 0)
    return !has_value || vast_array_check (value, error)
               ? apply_mask (routine, x, arrays[0], value, error)
               : NULL;
  if (!read_index (&index, x, given, arrays, n_arrays, error))
    return NULL;
  is_one_mask = is_one_mask && !index.has_short_mask;
  if (is_one_mask && index.stars.place == 0 && index.stars.axes[0] == 0)
    return apply_leading_mask (routine, x, &index, arrays[0], value, error);
  if (has_value && !vast_array_check (value, error))
    return NULL;
  if (is_one_mask && routine == VAST_SELECTION_ASSIGN_AT && is_uniform (&index, value))
    return assign_where (&index, x, arrays[0], value, error);
  return apply_at_positions (routine, x, &index, arrays, n_arrays, value, error);
}

static VastArray *
apply_text (VastSelection routine, VastArray *x, const gchar *text, VastArray **arrays,
            gsize n_arrays, VastArray *value, GError **error)
{
  g_autoptr (GArray) items = vast_index_parse (text, error);

  return items != NULL
             ? vast_apply_index (routine, x, VAST_INDEX_OF (items), arrays, n_arrays, value, error)
             : NULL;
}

/**
 * vast_array_select:
 * @self: an array
 * @index: as for [method@Vast.Array.index], with a `*` for each array
 * @arrays: (array length=n_arrays): arrays of integers, or masks of bools
 * @n_arrays: their number
 * @error: return location for an error
 *
 * Indexes by arrays as NumPy does, so that `x[:, rows, columns]` has the index `:, *, *`.
 *
 * It waits until the integers are known to be in range. With one mask that comes first, it waits only when
 * the length of the result is needed, which elementwise functions and writing back through that mask do not.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_array_select (VastArray *self, const gchar *index, VastArray **arrays, gsize n_arrays,
                   GError **error)
{
  return apply_text (VAST_SELECTION_SELECT, self, index, arrays, n_arrays, NULL, error);
}

/**
 * vast_array_assign_at:
 * @self: the destination
 * @index: as for [method@Vast.Array.index], with a `*` for each array
 * @arrays: (array length=n_arrays): arrays of integers, or masks of bools
 * @n_arrays: their number
 * @value: an array or a weak scalar that broadcasts to the selection
 * @error: return location for an error
 *
 * Writes where [method@Vast.Array.select] reads. Of several values for one element, the last stays.
 *
 * A graph can record one mask, if all that it marks gets the same value, or a value
 * computed elementwise from selections by the same mask.
 *
 * Returns: whether it succeeded
 */
gboolean
vast_array_assign_at (VastArray *self, const gchar *index, VastArray **arrays, gsize n_arrays,
                      VastArray *value, GError **error)
{
  g_autoptr (VastArray) written =
      apply_text (VAST_SELECTION_ASSIGN_AT, self, index, arrays, n_arrays, value, error);

  return written != NULL;
}

/**
 * vast_array_add_at:
 * @self: the destination
 * @index: as for [method@Vast.Array.index], with a `*` for each array
 * @arrays: (array length=n_arrays): arrays of integers, or masks of bools
 * @n_arrays: their number
 * @value: an array or a weak scalar that broadcasts to the selection
 * @error: return location for an error
 *
 * Adds values where [method@Vast.Array.select] reads. Several for one element are all added, in
 * their order, so every device gives the same sums. Where floats are added to integers, each sum is
 * rounded towards zero, as in `numpy.add.at`.
 *
 * Returns: whether it succeeded
 */
gboolean
vast_array_add_at (VastArray *self, const gchar *index, VastArray **arrays, gsize n_arrays,
                   VastArray *value, GError **error)
{
  g_autoptr (VastArray) written =
      apply_text (VAST_SELECTION_ADD_AT, self, index, arrays, n_arrays, value, error);

  return written != NULL;
}
