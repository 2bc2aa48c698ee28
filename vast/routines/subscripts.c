/* `x[index]` and `x[index] = value` with all of NumPy's rules, for an index that is a list of items. */

#include "vast/array/transfer-private.h"
#include "vast/graph/dynamic-views-private.h"
#include "vast/routines/selection-private.h"
#include "vast/runtime/calls/small-calls-private.h"

/* An index in which each integer of rank 0 that can be read has become a plain position. */
typedef struct
{
  VastIndex index;
  VastArray **arrays;
  gsize n_arrays;
  gboolean has_only_positions; /* among its arrays */

  VastIndexItem item_room[VAST_MAX_INDEX_ITEMS];
  VastArray *array_room[VAST_MAX_INDEX_ITEMS];
} Subscript;

static gboolean
read_position (VastArray *array, VastIndexItem *item, GError **error)
{
  g_autoptr (GError) failure = NULL;

  *item = (VastIndexItem){ VAST_INDEX_INTEGER, G_MAXINT64 };
  if (!vast_array_to_int (array, &item->start, &failure)
      && !g_error_matches (failure, VAST_ERROR, VAST_ERROR_OVERFLOW))
    {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }
  item->start = MAX (item->start, -G_MAXINT64);
  return TRUE;
}

static gboolean
read_subscript (Subscript *self, VastArray *x, const gint64 *numbers, gsize length,
                VastArray **arrays, gsize n_arrays, GError **error)
{
  VastIndex index = { (const VastIndexItem *) numbers, length / 4 };

  self->index = index;
  self->arrays = self->array_room;
  self->n_arrays = 0;
  self->has_only_positions = TRUE;
  if (vast_error_is_set (error) || !vast_array_check (x, error) || !vast_index_check (index, error))
    return FALSE;
  if (length % 4 != 0)
    return vast_fail (error, VAST_ERROR_VALUE,
                      "an index has four numbers for each item, not %zu in all", length);
  if (n_arrays == 0)
    return TRUE;
  if (!vast_index_check_arrays (index, arrays, n_arrays, error))
    return FALSE;

  self->index.items = memcpy (self->item_room, index.items, index.n_items * sizeof *index.items);
  for (VastIndexItem *item = self->item_room; item < self->item_room + index.n_items; item++)
    {
      if (item->kind != VAST_INDEX_ARRAY)
        continue;

      VastArray *array = *arrays++;
      gboolean is_position = array->layout.rank == 0 && vast_dtype_is_integer (array->dtype);

      self->has_only_positions &= is_position;
      if (!is_position || vast_graph_get_recording () != NULL)
        self->arrays[self->n_arrays++] = array;
      else if (!read_position (array, item, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
has_ellipsis (VastIndex index)
{
  for (gsize i = 0; i < index.n_items; i++)
    if (index.items[i].kind == VAST_INDEX_ELLIPSIS)
      return TRUE;
  return FALSE;
}

/* A view that lasts for one call needs no object. */
static VastArray *
borrow_view (VastArray *room, VastArray *x, VastIndex index, GError **error)
{
  VastLayout layout;

  if (x->kind != VAST_ARRAY_CONCRETE || vast_graph_get_recording () != NULL)
    return vast_array_view (x, index, error);
  if (!vast_layout_index (&x->layout, index, &layout, error))
    {
      g_prefix_error (error, "index: ");
      return NULL;
    }
  vast_array_borrow (room, x->mem_ref, x->dtype, &layout, x->read_only);
  return g_object_ref (room);
}

/* A device without float64 can still copy its bytes. */
static VastArray *
copy (VastArray *x, gboolean is_scalar, GError **error)
{
  gboolean can_compute = x->device == NULL || x->device->info.target.has_float64
                         || vast_dtype_get_real (x->dtype) != VAST_DTYPE_FLOAT64;
  VastArray *result = can_compute ? vast_astype (x, x->dtype, error)
                                  : vast_array_transfer (x, x->device, x->dtype, error);

  if (result != NULL)
    result->is_scalar = is_scalar;
  return result;
}

static gboolean
picks_one_element (const VastArray *x, VastIndex index)
{
  for (gsize i = 0; i < index.n_items; i++)
    if (index.items[i].kind != VAST_INDEX_INTEGER)
      return FALSE;
  return index.n_items == (gsize) x->layout.rank;
}

/* Gives FALSE unless the index is a position within each axis of a concrete array, outside a graph. */
static gboolean
locate_element (const VastArray *x, VastIndex index, gint64 *offset)
{
  if (x->kind != VAST_ARRAY_CONCRETE || !picks_one_element (x, index))
    return FALSE;
  *offset = x->layout.offset;
  for (gint axis = 0; axis < x->layout.rank; axis++)
    {
      gint64 position = index.items[axis].start, extent = x->layout.shape[axis];

      if (position < -extent || position >= extent)
        return FALSE;
      *offset += (position < 0 ? position + extent : position) * x->layout.strides[axis];
    }
  return vast_graph_get_recording () == NULL;
}

static VastArray *
read_element (VastArray *x, VastIndex index, gboolean may_wait)
{
  gint64 offset;
  VastArray *number =
      locate_element (x, index, &offset) ? vast_read_small_element (x, offset, may_wait) : NULL;

  if (number != NULL)
    number->is_scalar = TRUE;
  return number;
}

static gboolean
write_element (VastArray *x, VastIndex index, VastArray *value, gboolean may_wait)
{
  gint64 offset;

  return VAST_IS_ARRAY (value) && locate_element (x, index, &offset)
         && vast_write_small_element (x, offset, value, may_wait);
}

/* Python's `x[i] += y` ends by assigning a view to itself. */
static gboolean
changes_nothing (const VastArray *target, VastArray *value)
{
  return g_atomic_pointer_get (&value->lazy) == NULL && target->mem_ref != NULL
         && target->mem_ref == value->mem_ref && !target->read_only && target->dtype == value->dtype
         && vast_layout_equal (&target->layout, &value->layout);
}

static VastArray *
select_by_arrays (VastArray *x, const Subscript *subscript, GError **error)
{
  VastArray *arrays[VAST_MAX_INDEX_ITEMS];
  VastGraph *graph = subscript->has_only_positions ? vast_graph_get_recording () : NULL;
  g_autoptr (GPtrArray) positions = graph != NULL ? vast_arrays_new () : NULL;

  /* A view stays where it is when its position changes later. */
  for (gsize i = 0; i < subscript->n_arrays; i++)
    {
      arrays[i] = graph != NULL ? copy (subscript->arrays[i], TRUE, error) : subscript->arrays[i];
      if (graph != NULL)
        g_ptr_array_add (positions, arrays[i]);
    }

  VastArray *result = vast_apply_index (VAST_SELECTION_SELECT, x, subscript->index, arrays,
                                        subscript->n_arrays, NULL, error);

  if (result != NULL && graph != NULL
      && (result->layout.rank > 0 || has_ellipsis (subscript->index)))
    vast_graph_make_dynamic_view (graph, result);
  return result;
}

/**
 * vast_array_get_item:
 * @self: an array
 * @index: (array length=length) (nullable): four numbers for each item of the index
 * @length: the count of those numbers
 * @arrays: (array length=n_arrays) (nullable): the array of each item that is one
 * @n_arrays: their number
 * @error: return location for an error
 *
 * Indexes as NumPy does, with no text to parse. An item is its [enum@Vast.IndexKind], a position or the start of
 * a slice, the stop and the step. `G_MININT64` stands for a part of a slice that is omitted.
 *
 * Integers, slices and integer arrays of rank 0 give a view,
 * but one element is a copy and a scalar, unless the index has an ellipsis. Other arrays give a copy.
 *
 * Returns: (transfer full): the part
 */
VastArray *
vast_array_get_item (VastArray *self, const gint64 *index, gsize length, VastArray **arrays,
                     gsize n_arrays, GError **error)
{
  Subscript subscript;
  VastArray room;

  if (!read_subscript (&subscript, self, index, length, arrays, n_arrays, error))
    return NULL;
  if (subscript.n_arrays > 0)
    return select_by_arrays (self, &subscript, error);

  VastArray *number = read_element (self, subscript.index, TRUE);

  if (number != NULL)
    return number;
  if (picks_one_element (self, subscript.index))
    {
      g_autoptr (VastArray) element = borrow_view (&room, self, subscript.index, error);

      return element != NULL ? copy (element, TRUE, error) : NULL;
    }

  /* No write through a view reaches a scalar. */
  g_autoptr (VastArray) source = self->is_scalar ? copy (self, FALSE, error) : NULL;

  return vast_array_view (self->is_scalar ? source : self, subscript.index, error);
}

static gboolean
write_item (VastSelection routine, VastArray *self, const gint64 *index, gsize length,
            VastArray **arrays, gsize n_arrays, VastArray *value, GError **error)
{
  Subscript subscript;
  VastArray room;

  if (!read_subscript (&subscript, self, index, length, arrays, n_arrays, error))
    return FALSE;

  if (routine == VAST_SELECTION_ASSIGN_AT && subscript.n_arrays == 0
      && write_element (self, subscript.index, value, TRUE))
    return TRUE;

  g_autoptr (VastArray) target =
      subscript.n_arrays > 0 ? vast_apply_index (routine, self, subscript.index, subscript.arrays,
                                                 subscript.n_arrays, value, error)
                             : borrow_view (&room, self, subscript.index, error);

  if (target == NULL || subscript.n_arrays > 0)
    return target != NULL;
  if (routine == VAST_SELECTION_ADD_AT)
    return vast_array_update (target, "add", value, error);
  return vast_array_check_dtype (value, error)
         && (changes_nothing (target, value) || vast_array_assign (target, value, error));
}

/**
 * vast_array_set_item:
 * @self: the destination
 * @index: (array length=length) (nullable): four numbers for each item of the index
 * @length: the count of those numbers
 * @arrays: (array length=n_arrays) (nullable): the array of each item that is one
 * @n_arrays: their number
 * @value: an array or a weak scalar that broadcasts to the part
 * @error: return location for an error
 *
 * Writes where [method@Vast.Array.get_item] reads.
 *
 * Returns: whether it succeeded
 */
gboolean
vast_array_set_item (VastArray *self, const gint64 *index, gsize length, VastArray **arrays,
                     gsize n_arrays, VastArray *value, GError **error)
{
  return write_item (VAST_SELECTION_ASSIGN_AT, self, index, length, arrays, n_arrays, value, error);
}

/**
 * vast_array_add_to_item:
 * @self: the destination
 * @index: (array length=length) (nullable): four numbers for each item of the index
 * @length: the count of those numbers
 * @arrays: (array length=n_arrays) (nullable): the array of each item that is one
 * @n_arrays: their number
 * @value: an array or a weak scalar that broadcasts to the part
 * @error: return location for an error
 *
 * Adds where [method@Vast.Array.get_item] reads, as [method@Vast.Array.add_at] does.
 *
 * Returns: whether it succeeded
 */
gboolean
vast_array_add_to_item (VastArray *self, const gint64 *index, gsize length, VastArray **arrays,
                        gsize n_arrays, VastArray *value, GError **error)
{
  return write_item (VAST_SELECTION_ADD_AT, self, index, length, arrays, n_arrays, value, error);
}

static gboolean
has_plain_views (VastArray *x)
{
  return x->kind == VAST_ARRAY_CONCRETE && g_atomic_pointer_get (&x->lazy) == NULL && !x->is_scalar;
}

VastArray *
vast_get_item_at_once (VastArray *self, const gint64 *numbers, gsize length)
{
  VastIndex index = { (const VastIndexItem *) numbers, length / 4 };

  if (!has_plain_views (self))
    return NULL;
  if (picks_one_element (self, index))
    return read_element (self, index, FALSE);
  return vast_index_check (index, NULL) && vast_graph_get_recording () == NULL
             ? vast_array_view (self, index, NULL)
             : NULL;
}

gboolean
vast_set_item_at_once (VastArray *self, const gint64 *numbers, gsize length, VastArray *value)
{
  VastIndex index = { (const VastIndexItem *) numbers, length / 4 };
  VastArray room;

  if (!has_plain_views (self))
    return FALSE;
  if (write_element (self, index, value, FALSE))
    return TRUE;
  if (!vast_index_check (index, NULL) || vast_graph_get_recording () != NULL)
    return FALSE;

  /* A borrowed array is never finalized, so its references need not be dropped. */
  VastArray *target = borrow_view (&room, self, index, NULL);

  return target != NULL
         && (changes_nothing (target, value)
             || vast_dispatch_at_once (&(VastCall){ .routine = vast_assign_routine },
                                       VAST_ARRAYS (target, value))
                    != NULL);
}
