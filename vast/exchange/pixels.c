/* Rows of pixels with a stride between them, as toolkits and video libraries hold pictures. */

#include "vast/exchange/pixels.h"
#include "vast/array/transfer-private.h"
#include "vast/core/error-private.h"
#include "vast/device/device-private.h"

/* The last row needs no padding, and has none in a GdkPixbuf. */
static gboolean
check_rows (gsize size, gsize height, gsize row_size, gsize row_stride, GError **error)
{
  if (row_stride < row_size)
    return vast_fail (error, VAST_ERROR_VALUE,
                      "a row of these pixels takes %zu bytes, which is more than the stride of %zu",
                      row_size, row_stride);
  if (size < row_size || (size - row_size) / row_stride < height - 1)
    return vast_fail (error, VAST_ERROR_VALUE,
                      "%zu bytes are too few for %zu rows of %zu bytes at a stride of %zu", size,
                      height, row_size, row_stride);
  return TRUE;
}

/**
 * vast_array_new_for_pixels:
 * @device: (nullable): the device, or %NULL for the default
 * @pixels: the rows, from the top down
 * @dtype: the type of one channel, such as %VAST_DTYPE_UINT8
 * @height: the number of rows
 * @width: the number of pixels in a row
 * @n_channels: the number of channels in a pixel
 * @row_stride: the bytes from the start of one row to that of the next, or 0 if rows have no padding
 * @error: return location for an error
 *
 * Makes a read-only array of the shape (@height, @width, @n_channels) from the pixels of a `GdkPixbuf`, a
 * cairo surface or a video frame.
 *
 * On a device that uses the host's memory, the array shares @pixels and holds a reference to them, so they
 * must not change while it lives. Any other device gets a copy.
 *
 * Returns: (transfer full): the array
 */
VastArray *
vast_array_new_for_pixels (VastDevice *device, GBytes *pixels, VastDType dtype, gint height,
                           gint width, gint n_channels, gsize row_stride, GError **error)
{
  g_return_val_if_fail (pixels != NULL, NULL);

  const gint64 shape[] = { height, width, n_channels };

  if (vast_error_is_set (error) || !vast_dtype_check (dtype, error)
      || !vast_shape_check (shape, 3, FALSE, error)
      || (device = vast_device_resolve (device, error)) == NULL)
    return NULL;
  if (height == 0 || width == 0 || n_channels == 0)
    return vast_fail_null (error, VAST_ERROR_VALUE, "the picture is empty");

  gint64 item_size = (gint64) vast_dtype_get_size (dtype), pixel_size = n_channels * item_size;
  gsize size = g_bytes_get_size (pixels), row_size = width * pixel_size;

  row_stride = row_stride != 0 ? row_stride : row_size;
  if (!check_rows (size, height, row_size, row_stride, error))
    return NULL;

  g_autoptr (VastArray) flat =
      vast_array_new_for_bytes (pixels, dtype, &(gint64){ (gint64) size / item_size }, 1, error);
  g_autoptr (VastArray) rows =
      flat != NULL
          ? vast_array_new_strided (flat->mem_ref, dtype, shape, 3,
                                    (gint64[]){ (gint64) row_stride, pixel_size, item_size }, 3, 0,
                                    error)
          : NULL;

  if (rows == NULL)
    return NULL;
  rows->read_only = TRUE;
  if (rows->device == device)
    return g_steal_pointer (&rows);

  VastArray *self = device->info.shares_host_memory && rows->device->info.shares_host_memory
                        ? vast_array_share (rows, device, error)
                        : vast_array_transfer (rows, device, dtype, error);

  if (self != NULL)
    self->read_only = TRUE;
  return self;
}

/* The stride of the rows in elements, or 0 unless they are dense and run downwards. */
static gint64
find_row_stride (const VastLayout *layout)
{
  gint64 dense = 1;

  for (gint axis = layout->rank - 1; axis > 0; dense *= layout->shape[axis--])
    if (layout->shape[axis] > 1 && layout->strides[axis] != dense)
      return 0;
  return layout->shape[0] == 1 ? dense : layout->strides[0] >= dense ? layout->strides[0] : 0;
}

/**
 * vast_array_to_pixels:
 * @self: an array of the shape (height, width) or (height, width, channels)
 * @row_stride: (out): the bytes from the start of one row to that of the next
 * @error: return location for an error
 *
 * Waits for the array, and gives its pixels as `gdk_memory_texture_new()` and
 * `gdk_pixbuf_new_from_bytes()` take them. The last row has no padding.
 *
 * If the device uses the host's memory and each row is dense, as in a result or a crop of one, the bytes
 * are the array's own memory, which they keep alive. Do not write to the array while a toolkit holds them.
 * Otherwise they are a copy.
 *
 * Returns: (transfer full): the pixels
 */
GBytes *
vast_array_to_pixels (VastArray *self, gsize *row_stride, GError **error)
{
  g_return_val_if_fail (row_stride != NULL, NULL);

  if (vast_error_is_set (error) || !vast_array_check_concrete (self, error))
    return NULL;

  const VastLayout *layout = &self->layout;

  if ((layout->rank != 2 && layout->rank != 3) || vast_layout_get_size (layout) == 0)
    return vast_fail_null (
        error, VAST_ERROR_VALUE,
        "pixels have the shape (height, width) or (height, width, channels), with no 0, not %s",
        VAST_SHAPE_TEXT (layout));

  gsize item_size = vast_dtype_get_size (self->dtype);
  gsize row_size = vast_layout_get_size (layout) / layout->shape[0] * item_size;
  gsize own_stride =
      self->device->info.shares_host_memory ? find_row_stride (layout) * item_size : 0;

  *row_stride = own_stride != 0 ? own_stride : row_size;
  if (own_stride == 0)
    return vast_array_to_bytes (self, error);

  g_autoptr (GBytes) mapping = vast_array_map (self, VAST_MAP_READ, error);

  return mapping != NULL ? g_bytes_new_from_bytes (mapping, vast_array_get_offset (self),
                                                   (layout->shape[0] - 1) * own_stride + row_size)
                         : NULL;
}
