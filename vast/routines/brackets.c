/* What Vala turns a[i, j], a[1:3] and foreach into. */

#include "vast/routines/routines-private.h"

/**
 * VastIterator:
 *
 * Walks along the first axis of an array, as Vala's `foreach` does. It is for one thread at a time.
 */
struct _VastIterator
{
  GObject parent_instance;
  VastArray *array;
  gint64 position;
};

G_DEFINE_FINAL_TYPE (VastIterator, vast_iterator, G_TYPE_OBJECT)

static void
vast_iterator_finalize (GObject *object)
{
  g_clear_object (&VAST_ITERATOR (object)->array);
  G_OBJECT_CLASS (vast_iterator_parent_class)->finalize (object);
}

static void
vast_iterator_class_init (VastIteratorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = vast_iterator_finalize;
}

static void
vast_iterator_init (VastIterator *self)
{
}

/**
 * vast_array_iterator:
 * @self: an array
 *
 * Starts a walk along the first axis.
 *
 * Returns: (transfer full): the iterator
 */
VastIterator *
vast_array_iterator (VastArray *self)
{
  g_return_val_if_fail (VAST_IS_ARRAY (self), NULL);

  VastIterator *iterator = g_object_new (VAST_TYPE_ITERATOR, NULL);

  iterator->array = g_object_ref (self);
  return iterator;
}

/**
 * vast_iterator_next_value:
 * @self: an iterator
 * @error: return location for an error
 *
 * Takes a step. It fails if the array has no axis, or if the extent of its first is unknown.
 *
 * Returns: (transfer full) (nullable): a view of the next row, or %NULL after the last
 */
VastArray *
vast_iterator_next_value (VastIterator *self, GError **error)
{
  g_return_val_if_fail (VAST_IS_ITERATOR (self), NULL);

  if (vast_error_is_set (error) || self->array == NULL)
    return NULL;

  const VastLayout *layout = &self->array->layout;

  if (layout->rank == 0 || layout->shape[0] < 0)
    return vast_fail_null (error, VAST_ERROR_TYPE, "an array of the shape %s cannot be iterated",
                           VAST_SHAPE_TEXT (layout));
  if (self->position == layout->shape[0])
    return NULL;
  return vast_array_view (
      self->array, (VastIndex){ &(VastIndexItem){ VAST_INDEX_INTEGER, self->position++ }, 1 },
      error);
}

/**
 * vast_array_index_at:
 * @self: an array
 * @i: a position on the first axis, which may count from the end
 * @j: one on the second, or `G_MININT64` to end the list
 * @k: likewise on the third
 * @l: likewise on the fourth
 * @m: likewise on the fifth
 * @n: likewise on the sixth
 * @error: return location for an error
 *
 * Selects by positions. In Vala this is `a[i]`, `a[i, j]` and so on.
 *
 * Returns: (transfer full): a view
 */
VastArray *
vast_array_index_at (VastArray *self, gint64 i, gint64 j, gint64 k, gint64 l, gint64 m, gint64 n,
                     GError **error)
{
  const gint64 positions[] = { i, j, k, l, m, n, G_MININT64 };
  VastIndexItem items[G_N_ELEMENTS (positions)];
  gsize count = 0;

  for (; count == 0 || positions[count] != G_MININT64; count++)
    items[count] = (VastIndexItem){ VAST_INDEX_INTEGER, MAX (positions[count], -G_MAXINT64) };
  return vast_array_view (self, (VastIndex){ items, count }, error);
}

/**
 * vast_array_slice:
 * @self: an array
 * @start: the first position
 * @end: the position to stop short of
 * @error: return location for an error
 *
 * Slices the first axis, as [method@Vast.Array.slice_axis] does. In Vala this is `a[start:end]`.
 *
 * Returns: (transfer full): a view
 */
VastArray *
vast_array_slice (VastArray *self, gint64 start, gint64 end, GError **error)
{
  return vast_array_slice_axis (self, 0, start, end, 1, error);
}
