/* The host's access to the elements of an array. Each call waits for the work on them. */

#include "vast/array/observer-private.h"
#include "vast/core/error-private.h"
#include "vast/memory/mem-ref-private.h"

/* Skipping a gap takes one more download, which costs about as much as moving this many bytes. */
#define MAX_GAP_BYTES (128 << 10)
#define MAX_SPAN_BYTES (64 << 20)

/**
 * vast_array_map:
 * @self: an array
 * @flags: what the host will do
 * @error: return location for an error
 *
 * Maps the array's MemRef, as [method@Vast.MemRef.map] does. [method@Vast.Array.get_offset] and
 * [method@Vast.Array.get_strides] say where the elements lie in it.
 *
 * Returns: (transfer full): the view
 */
GBytes *
vast_array_map (VastArray *self, VastMapFlags flags, GError **error)
{
  if (vast_error_is_set (error) || !vast_array_check_concrete (self, error))
    return NULL;
  if ((flags & VAST_MAP_WRITE) && self->read_only)
    return vast_fail_null (error, VAST_ERROR_VALUE,
                           "a read-only array cannot be mapped for writing");
  if ((flags & VAST_MAP_WRITE) && !vast_array_escape (self, TRUE, "mapping for writing", error))
    return NULL;
  return vast_mem_ref_map (self->mem_ref, flags, error);
}

gboolean
vast_host_view_init (VastHostView *self, VastArray *array, VastMapFlags flags, GError **error)
{
  if (vast_error_is_set (error) || !vast_array_check (array, error))
    return FALSE;

  gsize item_size = vast_dtype_get_size (array->dtype);

  if (array->kind == VAST_ARRAY_WEAK && flags == VAST_MAP_READ)
    {
      gpointer element = g_malloc (item_size);

      vast_scalar_write (array->scalar, element);
      self->bytes = g_bytes_new_take (element, item_size);
    }
  else
    self->bytes = vast_array_map (array, flags, error);

  if (self->bytes != NULL)
    self->region = (VastRegion){ &array->layout, (gint64) vast_mapping_get_address (self->bytes),
                                 (gint64) item_size };
  return self->bytes != NULL;
}

void
vast_host_view_clear (VastHostView *self)
{
  g_clear_pointer (&self->bytes, g_bytes_unref);
}

static gboolean
download_span (VastMemRef *memory, VastRegion from, VastRegion to, GError **error)
{
  gint64 lowest, highest;

  vast_layout_get_bounds (from.layout, &lowest, &highest);

  gsize size = (highest + 1 - lowest) * from.item_size;
  g_autofree guint8 *span = g_malloc (size);
  g_autofree guint8 *dense = g_malloc_n (vast_layout_get_size (from.layout), from.item_size);

  if (!vast_mem_ref_download (memory, lowest * from.item_size, span, size, error))
    return FALSE;
  from.origin = (gintptr) span - lowest * from.item_size;
  vast_region_pack (from, dense);
  vast_region_unpack (to, dense);
  return TRUE;
}

/* The widest gap between two elements that follow each other in memory. */
static gint64
measure_gap (const VastLayout *layout)
{
  gint64 widest = 0;

  for (gint axis = 0; axis < layout->rank; axis++)
    {
      gint64 stride = layout->shape[axis] > 1 ? ABS (layout->strides[axis]) : 0, gap = stride;

      for (gint inner = 0; inner < layout->rank; inner++)
        if (ABS (layout->strides[inner]) < stride)
          gap -= (layout->shape[inner] - 1) * ABS (layout->strides[inner]);
      widest = MAX (widest, gap);
    }
  return widest;
}

/* Halves the axis with the longest stride, until each part is small and has no wide gap. */
static gboolean
download_parts (VastMemRef *memory, VastRegion from, VastRegion to, GError **error)
{
  VastLayout source = *from.layout, target = *to.layout;
  gint64 reach = 0, stride = -1;
  gint axis = -1;

  for (gint other = 0; other < source.rank; other++)
    {
      reach += (source.shape[other] - 1) * ABS (source.strides[other]);
      if (source.shape[other] > 1 && ABS (source.strides[other]) > stride)
        axis = other, stride = ABS (source.strides[other]);
    }

  if (axis < 0
      || (MAX (reach, vast_layout_get_size (&source)) * from.item_size < MAX_SPAN_BYTES
          && measure_gap (&source) * from.item_size < MAX_GAP_BYTES))
    return download_span (memory, from, to, error);

  gint64 extent = source.shape[axis];

  from.layout = &source;
  to.layout = &target;
  source.shape[axis] = target.shape[axis] = extent / 2;
  if (!download_parts (memory, from, to, error))
    return FALSE;
  source.offset += extent / 2 * source.strides[axis];
  target.offset += extent / 2 * target.strides[axis];
  source.shape[axis] = target.shape[axis] = extent - extent / 2;
  return download_parts (memory, from, to, error);
}

/* A mapping would download the whole block from a device that has its own memory. */
gboolean
vast_array_read (VastArray *self, const VastLayout *layout, gpointer data, GError **error)
{
  gint64 item_size = (gint64) vast_dtype_get_size (self->dtype),
         size = vast_layout_get_size (layout);
  g_auto (VastHostView) view = { NULL };
  VastLayout dense;

  if (self->kind == VAST_ARRAY_CONCRETE && (size == 0 || vast_layout_is_contiguous (layout)))
    return vast_mem_ref_download (self->mem_ref, layout->offset * item_size, data, size * item_size,
                                  error);
  if (self->kind == VAST_ARRAY_CONCRETE && !self->mem_ref->block->device->info.shares_host_memory)
    {
      vast_layout_init (&dense, layout->shape, layout->rank);
      return download_parts (self->mem_ref, (VastRegion){ layout, 0, item_size },
                             (VastRegion){ &dense, (gintptr) data, item_size }, error);
    }
  if (!vast_host_view_init (&view, self, VAST_MAP_READ, error))
    return FALSE;
  view.region.layout = layout;
  vast_region_pack (view.region, data);
  return TRUE;
}

static gboolean
check_readable (VastArray *self, GError **error)
{
  if (vast_error_is_set (error) || !vast_array_check (self, error))
    return FALSE;
  return self->kind == VAST_ARRAY_WEAK || vast_array_check_concrete (self, error);
}

/**
 * vast_array_to_bytes:
 * @self: an array
 * @error: return location for an error
 *
 * Copies the elements to the host.
 *
 * Returns: (transfer full): the elements in row-major order
 */
GBytes *
vast_array_to_bytes (VastArray *self, GError **error)
{
  if (!check_readable (self, error))
    return NULL;

  gsize size = vast_array_get_size (self) * vast_dtype_get_size (self->dtype);
  g_autofree gpointer data = g_try_malloc (MAX (size, 1));

  if (data == NULL)
    return vast_fail_null (error, VAST_ERROR_NO_MEMORY, "the host cannot allocate %zu bytes", size);
  return vast_array_read (self, &self->layout, data, error)
             ? g_bytes_new_take (g_steal_pointer (&data), size)
             : NULL;
}

static gboolean
read_item (VastArray *self, VastScalar *item, GError **error)
{
  guint8 element[VAST_MAX_ITEM_SIZE] = { 0 };

  if (!vast_error_is_set (error) && VAST_IS_ARRAY (self) && vast_array_is_inline (self))
    {
      *item = vast_scalar_read (self->dtype, &self->element);
      return TRUE;
    }
  if (!check_readable (self, error))
    return FALSE;
  if (vast_array_get_size (self) != 1)
    return vast_fail (error, VAST_ERROR_VALUE, "an array of shape %s is not one number",
                      VAST_SHAPE_TEXT (&self->layout));
  if (!vast_array_read (self, &self->layout, element, error))
    return FALSE;
  *item = vast_scalar_read (self->dtype, element);
  return TRUE;
}

/**
 * vast_array_to_double:
 * @self: an array of one element
 * @value: (out): the element
 * @error: return location for an error
 *
 * Reads the only element of an array.
 *
 * Returns: whether it succeeded
 */
gboolean
vast_array_to_double (VastArray *self, gdouble *value, GError **error)
{
  VastScalar item;

  if (!read_item (self, &item, error) || !vast_scalar_check_fits (item, VAST_DTYPE_FLOAT64, error))
    return FALSE;
  *value = vast_scalar_to_double (item);
  return TRUE;
}

/**
 * vast_array_to_complex:
 * @self: an array of one element
 * @real: (out): the real part of the element
 * @imaginary: (out): its imaginary part
 * @error: return location for an error
 *
 * Reads the only element of an array, of any dtype.
 *
 * Returns: whether it succeeded
 */
gboolean
vast_array_to_complex (VastArray *self, gdouble *real, gdouble *imaginary, GError **error)
{
  VastScalar item;

  if (!read_item (self, &item, error))
    return FALSE;
  *real = vast_scalar_to_double (item);
  *imaginary = item.imaginary;
  return TRUE;
}

/**
 * vast_array_to_int:
 * @self: an array of one element
 * @value: (out): the element, rounded towards zero
 * @error: return location for an error
 *
 * Reads the only element of an array. One that does not fit is an error.
 *
 * Returns: whether it succeeded
 */
gboolean
vast_array_to_int (VastArray *self, gint64 *value, GError **error)
{
  VastScalar item;

  if (!read_item (self, &item, error) || !vast_scalar_check_fits (item, VAST_DTYPE_INT64, error))
    return FALSE;
  *value = vast_scalar_cast (item, VAST_DTYPE_INT64).integer;
  return TRUE;
}
