/* Indexing by small arrays, on the calling thread. The number of marks in a mask changes from call to call, and a
 * plan for each would cost many times the work. */

#include "vast/runtime/calls/host-access-private.h"
#include "vast/runtime/calls/prototype-private.h"
#include "vast/runtime/calls/small-calls-private.h"

/* Larger work is worth vectors and threads. A mask may be longer, since its plan would serve only one count. */
#define MAX_POSITIONS 16384
#define MAX_MARKS (1 << 18)
#define MAX_BYTES (4 << 20)

/* The rows that an index picks. A row is the part of the array at one position, and has no gaps. */
typedef struct
{
  gint64 count;
  gint64 *offsets; /* in elements, from the first element of the array */
  gsize item_size;
  gsize row_size;
  VastLayout shape; /* of the selection */
} Rows;

static void
clear_rows (Rows *self)
{
  g_free (self->offsets);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Rows, clear_rows)

static gboolean
is_at_hand (VastArray *array, VastDevice *device, gboolean writes)
{
  return array->device == device && vast_host_finds_array (array, writes);
}

/* Gives FALSE unless one stride leads through all elements of the axes from @first up to @end. */
static gboolean
find_stride (const VastLayout *layout, gint first, gint end, gint64 *stride)
{
  gint64 size = 1;

  *stride = 1;
  for (gint axis = end - 1; axis >= first; size *= layout->shape[axis--])
    if (size == 1 && layout->shape[axis] > 1)
      *stride = layout->strides[axis];
    else if (layout->shape[axis] > 1 && layout->strides[axis] != size * *stride)
      return FALSE;
  return TRUE;
}

static gboolean
starts_with_shape (const VastLayout *layout, const VastLayout *start)
{
  return start->rank <= layout->rank
         && memcmp (layout->shape, start->shape, start->rank * sizeof (gint64)) == 0;
}

static gboolean
is_dense (const VastLayout *layout, gint first)
{
  gint64 stride;

  return find_stride (layout, first, layout->rank, &stride) && stride == 1;
}

/* Reading an index, under the device's lock */

static gboolean
read_mask (Rows *self, const VastArray *mask, gint64 stride)
{
  const guint8 *marks = vast_host_find_elements (mask, FALSE);
  gint64 size = vast_layout_get_size (&mask->layout), step, count = 0;

  if (marks == NULL || !find_stride (&mask->layout, 0, mask->layout.rank, &step))
    return FALSE;
  for (gint64 first = 0, *offsets = self->offsets; first < size; first += sizeof (guint64))
    {
      gint64 end = MIN (first + (gint64) sizeof (guint64), size);
      guint64 word = 1;

      if (step == 1 && end < size)
        memcpy (&word, marks + first, sizeof word);
      for (gint64 i = first; word != 0 && i < end; i++)
        {
          offsets[count] = i * stride;
          count += marks[i * step] != 0;
        }
    }
  self->shape.rank = 0;
  vast_layout_append (&self->shape, self->count = count, 0);
  return TRUE;
}

static gboolean
add_positions (Rows *self, const VastArray *indices, const VastLayout *x, gint axis)
{
  const guint8 *first = vast_host_find_elements (indices, FALSE);
  gint64 extent = x->shape[axis], stride = x->strides[axis], step;

  if (first == NULL || !find_stride (&indices->layout, 0, indices->layout.rank, &step))
    return FALSE;
  for (gint64 i = 0, count = self->count, *offsets = self->offsets; i < count; i++)
    {
      gint64 position = indices->dtype == VAST_DTYPE_INT64    ? ((const gint64 *) first)[i * step]
                        : indices->dtype == VAST_DTYPE_INT32  ? ((const gint32 *) first)[i * step]
                        : indices->dtype == VAST_DTYPE_UINT32 ? ((const guint32 *) first)[i * step]
                                                              : (gint64) first[i * step];

      if (position < -extent || position >= extent)
        return FALSE;
      offsets[i] = (axis > 0 ? offsets[i] : 0) + (position + (position < 0 ? extent : 0)) * stride;
    }
  return TRUE;
}

static gboolean
read_integers (Rows *self, VastSmallIndex index)
{
  vast_layout_copy (&self->shape, &index.arrays[0]->layout);
  self->count = vast_layout_get_size (&self->shape);
  for (gsize axis = 0; axis < index.n_arrays; axis++)
    {
      const VastArray *indices = index.arrays[axis];
      VastDType dtype = indices->dtype;

      if ((dtype != VAST_DTYPE_INT64 && dtype != VAST_DTYPE_INT32 && dtype != VAST_DTYPE_UINT32
           && dtype != VAST_DTYPE_UINT8)
          || indices->layout.rank != self->shape.rank
          || !starts_with_shape (&indices->layout, &self->shape)
          || !add_positions (self, indices, &index.x->layout, (gint) axis))
        return FALSE;
    }
  return TRUE;
}

/* Moving the rows */

static gboolean
suits (VastSmallIndex index, gboolean writes)
{
  const VastLayout *first = &index.arrays[0]->layout;

  if (!is_at_hand (index.x, index.x->device, writes) || !vast_host_may_compute (index.x->device))
    return FALSE;
  for (gsize i = 0; i < index.n_arrays; i++)
    if (!is_at_hand (index.arrays[i], index.x->device, FALSE))
      return FALSE;
  return first->rank > 0
         && vast_layout_get_size (first)
                <= (index.arrays[0]->dtype == VAST_DTYPE_BOOL ? MAX_MARKS : MAX_POSITIONS)
         && vast_layout_get_size (&index.x->layout) > 0;
}

static gboolean
find_rows (Rows *self, VastSmallIndex index, gboolean writes)
{
  const VastArray *first = index.arrays[0];
  const VastLayout *x = &index.x->layout;
  gboolean is_mask = index.n_arrays == 1 && first->dtype == VAST_DTYPE_BOOL;
  gint n_axes = is_mask ? first->layout.rank : (gint) index.n_arrays;
  gint64 stride = 0;

  if (!suits (index, writes) || n_axes > x->rank || !is_dense (x, n_axes)
      || first->layout.rank + x->rank - n_axes > VAST_MAX_RANK
      || (is_mask
          && !(starts_with_shape (x, &first->layout) && find_stride (x, 0, n_axes, &stride))))
    return FALSE;
  self->offsets = g_new (gint64, vast_layout_get_size (&first->layout));

  g_autoptr (GMutexLocker) locker = vast_host_lock (index.x->device, TRUE);

  if (!(is_mask ? read_mask (self, first, stride) : read_integers (self, index)))
    return FALSE;
  self->row_size = self->item_size = vast_dtype_get_size (index.x->dtype);
  for (gint axis = n_axes; axis < x->rank; axis++)
    {
      vast_layout_append (&self->shape, x->shape[axis], 0);
      self->row_size *= x->shape[axis];
    }
  return self->row_size <= MAX_BYTES && self->count * self->row_size <= MAX_BYTES;
}

/* With a constant @row_size, each copy becomes one instruction. */
G_ALWAYS_INLINE static inline void
copy_rows (Rows rows, guint8 *array, guint8 *packed, gsize row_size, gboolean writes)
{
  for (gint64 i = 0; i < rows.count; i++, packed += row_size)
    {
      guint8 *row = array + rows.offsets[i] * (gint64) rows.item_size;

      memcpy (writes ? row : packed, writes ? packed : row, row_size);
    }
}

static gboolean
move_rows (const Rows *self, const VastArray *x, const VastArray *selection, gboolean writes)
{
  g_autoptr (GMutexLocker) locker = vast_host_lock (x->device, TRUE);
  guint8 *array = vast_host_find_elements (x, writes),
         *packed = vast_host_find_elements (selection, !writes);

  if (array == NULL || packed == NULL)
    return FALSE;
  if (self->row_size == 8)
    copy_rows (*self, array, packed, 8, writes);
  else if (self->row_size == 16)
    copy_rows (*self, array, packed, 16, writes);
  else if (self->row_size == 4)
    copy_rows (*self, array, packed, 4, writes);
  else
    copy_rows (*self, array, packed, self->row_size, writes);
  VAST_COUNT (x->device, launches, 1);
  return TRUE;
}

VastArray *
vast_select_small (VastSmallIndex index)
{
  g_auto (Rows) rows = { 0 };
  g_autoptr (VastArray) selection =
      find_rows (&rows, index, FALSE)
          ? vast_host_new_array (index.x->device, index.x->dtype, &rows.shape)
          : NULL;

  return selection != NULL && move_rows (&rows, index.x, selection, FALSE)
             ? g_steal_pointer (&selection)
             : NULL;
}

gboolean
vast_assign_small (VastSmallIndex index, VastArray *value)
{
  g_auto (Rows) rows = { 0 };

  return !index.x->read_only && value->dtype == index.x->dtype
         && is_at_hand (value, index.x->device, FALSE) && vast_layout_is_contiguous (&value->layout)
         && find_rows (&rows, index, TRUE) && value->layout.rank == rows.shape.rank
         && starts_with_shape (&value->layout, &rows.shape)
         && !vast_arrays_may_overlap (index.x, value) && move_rows (&rows, index.x, value, TRUE);
}

static gboolean
list_marks (Rows *self, VastArray *mask)
{
  self->offsets = g_new (gint64, vast_layout_get_size (&mask->layout));

  g_autoptr (GMutexLocker) locker = vast_host_lock (mask->device, TRUE);

  return read_mask (self, mask, 1);
}

VastArray *
vast_find_small_positions (VastArray *mask)
{
  g_auto (Rows) rows = { 0 };
  g_autoptr (VastArray) positions = NULL;

  if (mask->dtype != VAST_DTYPE_BOOL || !suits ((VastSmallIndex){ mask, &mask, 1 }, FALSE)
      || !list_marks (&rows, mask)
      || (positions = vast_host_new_array (mask->device, VAST_DTYPE_INT64, &rows.shape)) == NULL)
    return NULL;

  g_autoptr (GMutexLocker) locker = vast_host_lock (mask->device, TRUE);
  guint8 *first = vast_host_find_elements (positions, TRUE);

  if (first == NULL)
    return NULL;
  memcpy (first, rows.offsets, rows.count * sizeof (gint64));
  VAST_COUNT (mask->device, launches, 1);
  return g_steal_pointer (&positions);
}

gboolean
vast_prefers_packing (VastArray *x, VastArray *mask)
{
  return vast_array_has_block (x) && vast_array_has_block (mask)
         && vast_host_may_compute (x->device)
         && vast_layout_get_size (&x->layout) <= VAST_TINY_WORK;
}
