/* Arrays on new and on existing memory. None of these is recorded in a graph. */

#include "vast/array/array-private.h"
#include "vast/core/error-private.h"
#include "vast/memory/allocation/pool.h"

/* In bytes, along one axis. All the axes together then stay within 64 bits. */
#define MAX_SPAN (G_MAXINT64 / VAST_MAX_RANK)

/* Makes the dense layout of a shape, and gives its size in bytes. */
static gboolean
lay_out (VastLayout *layout, VastDType dtype, const gint64 *shape, gsize rank, gsize *size,
         GError **error)
{
  if (vast_error_is_set (error) || !vast_dtype_check (dtype, error)
      || !vast_shape_check (shape, rank, FALSE, error))
    return FALSE;
  vast_layout_init (layout, shape, rank);
  *size = vast_layout_get_size (layout) * vast_dtype_get_size (dtype);
  return TRUE;
}

static gpointer
refuse_size (VastDType dtype, const VastLayout *layout, gsize needed, gsize given, GError **error)
{
  return vast_fail_null (error, VAST_ERROR_VALUE,
                         "a %s array of shape %s takes %zu bytes, but there are %zu",
                         vast_dtype_get_name (dtype), VAST_SHAPE_TEXT (layout), needed, given);
}

/**
 * vast_array_new:
 * @device: (nullable): the device, or %NULL for the default
 * @dtype: the type of the elements
 * @shape: (array length=rank) (nullable): the extent of each axis
 * @rank: the number of axes
 * @error: return location for an error
 *
 * Allocates a row-major array, whose elements are unspecified.
 *
 * Returns: (transfer full): the array
 */
VastArray *
vast_array_new (VastDevice *device, VastDType dtype, const gint64 *shape, gsize rank,
                GError **error)
{
  VastLayout layout;
  gsize size;

  if (!lay_out (&layout, dtype, shape, rank, &size, error))
    return NULL;

  g_autoptr (VastMemRef) mem_ref = vast_mem_ref_new (device, size, error);

  return mem_ref != NULL ? vast_array_new_view (mem_ref, dtype, &layout, FALSE) : NULL;
}

/**
 * vast_memory_pool_reserve_array:
 * @self: a pool
 * @dtype: the type of the elements
 * @shape: (array length=rank) (nullable): the extent of each axis
 * @rank: the number of axes
 * @error: return location for an error
 *
 * Reserves a row-major array, whose elements are unspecified.
 *
 * Returns: (transfer full): the array
 */
VastArray *
vast_memory_pool_reserve_array (VastMemoryPool *self, VastDType dtype, const gint64 *shape,
                                gsize rank, GError **error)
{
  VastLayout layout;
  gsize size;

  if (!lay_out (&layout, dtype, shape, rank, &size, error))
    return NULL;

  g_autoptr (VastMemRef) mem_ref = vast_memory_pool_reserve (self, size, error);

  return mem_ref != NULL ? vast_array_new_view (mem_ref, dtype, &layout, FALSE) : NULL;
}

/**
 * vast_array_new_from_data:
 * @device: (nullable): the device, or %NULL for the default
 * @dtype: the type of the elements
 * @shape: (array length=rank) (nullable): the extent of each axis
 * @rank: the number of axes
 * @data: (array length=size) (element-type guint8) (nullable): the elements in row-major order
 * @size: the size of @data in bytes
 * @error: return location for an error
 *
 * Creates an array that holds a copy of @data.
 *
 * Returns: (transfer full): the array
 */
VastArray *
vast_array_new_from_data (VastDevice *device, VastDType dtype, const gint64 *shape, gsize rank,
                          gconstpointer data, gsize size, GError **error)
{
  g_return_val_if_fail (data != NULL || size == 0, NULL);

  g_autoptr (VastArray) self = vast_array_new (device, dtype, shape, rank, error);

  if (self == NULL)
    return NULL;
  if (size != self->mem_ref->size)
    return refuse_size (dtype, &self->layout, self->mem_ref->size, size, error);
  return vast_mem_ref_upload (self->mem_ref, 0, data, size, error) ? g_steal_pointer (&self) : NULL;
}

static gboolean
is_aligned (VastMemRef *mem_ref, VastDType dtype)
{
  gsize size = vast_dtype_get_size (dtype);

  return mem_ref->offset % size == 0
         && (!mem_ref->block->is_foreign || (guintptr) mem_ref->block->buffer.host % size == 0);
}

/**
 * vast_array_new_for_mem_ref:
 * @mem_ref: memory that is large enough
 * @dtype: the type of the elements
 * @shape: (array length=rank) (nullable): the extent of each axis
 * @rank: the number of axes
 * @error: return location for an error
 *
 * Lays a row-major array over the start of @mem_ref, without copying.
 *
 * Returns: (transfer full): the array
 */
VastArray *
vast_array_new_for_mem_ref (VastMemRef *mem_ref, VastDType dtype, const gint64 *shape, gsize rank,
                            GError **error)
{
  VastLayout layout;
  gsize size;

  if (!lay_out (&layout, dtype, shape, rank, &size, error) || !vast_mem_ref_check (mem_ref, error))
    return NULL;
  if (size > mem_ref->size)
    return refuse_size (dtype, &layout, size, mem_ref->size, error);
  if (!is_aligned (mem_ref, dtype))
    return vast_fail_null (error, VAST_ERROR_VALUE, "the memory is not aligned for %s",
                           vast_dtype_get_name (dtype));
  return vast_array_new_view (mem_ref, dtype, &layout, FALSE);
}

/**
 * vast_array_new_for_bytes:
 * @bytes: the elements in row-major order
 * @dtype: the type of the elements
 * @shape: (array length=rank) (nullable): the extent of each axis
 * @rank: the number of axes
 * @error: return location for an error
 *
 * Lays an array over @bytes.
 *
 * On the bytes of a mapping, the array is backed by the MemRef that was mapped, and does not keep the
 * mapping alive. On other bytes it is a read-only array of the `cpu` device.
 *
 * Returns: (transfer full): the array
 */
VastArray *
vast_array_new_for_bytes (GBytes *bytes, VastDType dtype, const gint64 *shape, gsize rank,
                          GError **error)
{
  g_return_val_if_fail (bytes != NULL, NULL);

  if (vast_error_is_set (error) || !vast_dtype_check (dtype, error))
    return NULL;

  VastMemRef *mapped = vast_mapping_find_mem_ref (bytes);

  if (mapped != NULL)
    return vast_array_new_for_mem_ref (mapped, dtype, shape, rank, error);

  gsize size;
  gconstpointer data = g_bytes_get_data (bytes, &size);
  /* Nobody can tell a copy of constant bytes from the original. */
  GBytes *aligned = (guintptr) data % vast_dtype_get_size (dtype) == 0 ? g_bytes_ref (bytes)
                                                                       : g_bytes_new (data, size);
  g_autoptr (VastMemRef) mem_ref = vast_mem_ref_new_foreign (
      vast_device_get_host (), (gpointer) g_bytes_get_data (aligned, NULL), size, TRUE, aligned,
      (GDestroyNotify) g_bytes_unref, error);

  return mem_ref != NULL ? vast_array_new_for_mem_ref (mem_ref, dtype, shape, rank, error) : NULL;
}

/* Unless each axis steps past all that the shorter ones span, two indices may share an element. */
static gboolean
may_repeat_elements (const VastLayout *layout)
{
  for (gint axis = 0; axis < layout->rank; axis++)
    {
      gint64 span = 0;

      for (gint other = 0; other < layout->rank; other++)
        if (other != axis && ABS (layout->strides[other]) <= ABS (layout->strides[axis]))
          span += (layout->shape[other] - 1) * ABS (layout->strides[other]);
      if (layout->shape[axis] > 1 && ABS (layout->strides[axis]) <= span)
        return TRUE;
    }
  return FALSE;
}

/* Takes strides in bytes. An array that repeats its elements is read-only. */
static gboolean
set_strides (VastLayout *layout, const gint64 *strides, gsize n_strides, gint64 item_size,
             gboolean *read_only, GError **error)
{
  if (n_strides != 0 && n_strides != (gsize) layout->rank)
    return vast_fail (error, VAST_ERROR_VALUE, "%zu strides are given for %d axes", n_strides,
                      layout->rank);
  if (n_strides == 0 || vast_layout_get_size (layout) == 0)
    return TRUE;
  for (gint axis = 0; axis < layout->rank; axis++)
    {
      if (layout->shape[axis] <= 1)
        continue;
      if (strides[axis] % item_size != 0)
        return vast_fail (error, VAST_ERROR_VALUE,
                          "the stride of axis %d is not a multiple of the item size", axis);
      if (strides[axis] / MAX (MAX_SPAN / layout->shape[axis], 1) != 0)
        return vast_fail (error, VAST_ERROR_VALUE, "the stride of axis %d is too large", axis);
      layout->strides[axis] = strides[axis] / item_size;
    }
  *read_only |= may_repeat_elements (layout);
  return TRUE;
}

/**
 * vast_array_new_strided:
 * @mem_ref: memory that holds every element
 * @dtype: the type of the elements
 * @shape: (array length=rank) (nullable): the extent of each axis
 * @rank: the number of axes
 * @strides: (array length=n_strides) (nullable): the strides in bytes, or none for row-major order
 * @n_strides: @rank, or 0
 * @offset: the byte at which the element whose indices are all 0 lies
 * @error: return location for an error
 *
 * Lays an array over @mem_ref, without copying. One whose strides may repeat an element is read-only.
 *
 * Returns: (transfer full): the array
 */
VastArray *
vast_array_new_strided (VastMemRef *mem_ref, VastDType dtype, const gint64 *shape, gsize rank,
                        const gint64 *strides, gsize n_strides, gsize offset, GError **error)
{
  gsize item_size = vast_dtype_get_size (dtype), size;
  gint64 lowest = 0, highest = -1;
  gboolean read_only = FALSE;
  VastLayout layout;

  if (!lay_out (&layout, dtype, shape, rank, &size, error) || !vast_mem_ref_check (mem_ref, error)
      || !set_strides (&layout, strides, n_strides, (gint64) item_size, &read_only, error))
    return NULL;
  if (!is_aligned (mem_ref, dtype) || offset % item_size != 0)
    return vast_fail_null (error, VAST_ERROR_VALUE, "the memory is not aligned for %s",
                           vast_dtype_get_name (dtype));
  layout.offset = size > 0 ? (gint64) (MIN (offset, mem_ref->size) / item_size) : 0;
  if (size > 0)
    vast_layout_get_bounds (&layout, &lowest, &highest);
  if (lowest < 0 || highest >= (gint64) (mem_ref->size / item_size))
    return vast_fail_null (
        error, VAST_ERROR_VALUE,
        "with these strides and offset, the shape %s passes the ends of %zu bytes",
        VAST_SHAPE_TEXT (&layout), mem_ref->size);
  return vast_array_new_view (mem_ref, dtype, &layout, read_only);
}

gboolean
vast_foreign_lay_out (VastForeign *self, const gint64 *shape, gsize rank, const gint64 *strides,
                      gsize n_strides, GError **error)
{
  gint64 item_size = (gint64) vast_dtype_get_size (self->dtype);
  gint64 lowest = 0, highest = -1;

  if (!lay_out (&self->layout, self->dtype, shape, rank, &self->size, error))
    return FALSE;
  if (self->size > 0 && (self->address == 0 || self->address % item_size != 0))
    return vast_fail (error, VAST_ERROR_VALUE, "the address is 0, or not aligned for %s",
                      vast_dtype_get_name (self->dtype));
  if (!set_strides (&self->layout, strides, n_strides, item_size, &self->read_only, error))
    return FALSE;
  if (self->size > 0)
    vast_layout_get_bounds (&self->layout, &lowest, &highest);
  self->layout.offset = -lowest;
  self->address += lowest * item_size;
  self->size = (highest + 1 - lowest) * item_size;
  return TRUE;
}

/**
 * vast_array_new_for_address:
 * @address: where the element whose indices are all 0 lies
 * @dtype: the type of the elements
 * @shape: (array length=rank) (nullable): the extent of each axis
 * @rank: the number of axes
 * @strides: (array length=n_strides) (nullable): the strides in bytes, or none for row-major order
 * @n_strides: @rank, or 0
 * @read_only: whether to refuse writes
 * @owner: keeps the memory alive; Vast holds a reference, which any thread may drop
 * @error: return location for an error
 *
 * Lays an array of the `cpu` device over another library's memory, without copying. Vast cannot
 * check that the memory is there.
 *
 * Returns: (transfer full): the array
 */
VastArray *
vast_array_new_for_address (guint64 address, VastDType dtype, const gint64 *shape, gsize rank,
                            const gint64 *strides, gsize n_strides, gboolean read_only,
                            GObject *owner, GError **error)
{
  g_return_val_if_fail (G_IS_OBJECT (owner), NULL);

  VastForeign foreign = { address, dtype, .read_only = read_only };

  if (!vast_foreign_lay_out (&foreign, shape, rank, strides, n_strides, error))
    return NULL;

  g_autoptr (VastMemRef) mem_ref = vast_mem_ref_new_foreign (
      vast_device_get_host (), (gpointer) (guintptr) foreign.address, foreign.size,
      foreign.read_only, g_object_ref (owner), g_object_unref, error);

  return mem_ref != NULL ? vast_array_new_view (mem_ref, dtype, &foreign.layout, foreign.read_only)
                         : NULL;
}
