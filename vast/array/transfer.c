/* Arrays on their way from one device to another. */

#include "vast/array/transfer-private.h"
#include "vast/core/error-private.h"

static gboolean
copy_elements (VastArray *from, VastArray *to, GError **error)
{
  if (from->kind == VAST_ARRAY_CONCRETE && vast_layout_is_contiguous (&from->layout))
    {
      gsize start = vast_array_get_offset (from);
      g_autoptr (VastMemRef) source =
          vast_mem_ref_slice (from->mem_ref, start, start + to->mem_ref->size, error);

      return source != NULL && vast_mem_ref_copy_to (source, to->mem_ref, error);
    }

  g_autoptr (GBytes) elements = vast_array_to_bytes (from, error);

  return elements != NULL
         && vast_mem_ref_upload (to->mem_ref, 0, g_bytes_get_data (elements, NULL),
                                 to->mem_ref->size, error);
}

static gboolean
convert_elements (VastArray *from, VastArray *to, GError **error)
{
  g_autoptr (GBytes) elements = vast_array_to_bytes (from, error);
  gsize from_size = vast_dtype_get_size (from->dtype);
  gsize to_size = vast_dtype_get_size (to->dtype);

  if (elements == NULL)
    return FALSE;

  const guint8 *source = g_bytes_get_data (elements, NULL);
  g_autofree guint8 *converted = vast_host_allocate (to->mem_ref->size, error);

  if (converted == NULL)
    return FALSE;
  for (gsize i = 0; i < to->mem_ref->size / to_size; i++)
    vast_scalar_write (
        vast_scalar_cast (vast_scalar_read (from->dtype, source + i * from_size), to->dtype),
        converted + i * to_size);
  return vast_mem_ref_upload (to->mem_ref, 0, converted, to->mem_ref->size, error);
}

VastArray *
vast_array_transfer (VastArray *self, VastDevice *device, VastDType dtype, GError **error)
{
  if (!vast_scalar_check_fits (
          self->kind == VAST_ARRAY_WEAK ? self->scalar : (VastScalar){ self->dtype }, dtype, error))
    return NULL;

  g_autoptr (VastArray) copy =
      vast_array_new (device, dtype, self->layout.shape, self->layout.rank, error);

  if (copy == NULL
      || !(dtype == self->dtype ? copy_elements : convert_elements) (self, copy, error))
    return NULL;
  return g_steal_pointer (&copy);
}

/* The new MemRef holds a mapping of the old, so work on either waits until it is done. */
VastArray *
vast_array_share (VastArray *self, VastDevice *device, GError **error)
{
  VastDevice *own = vast_array_get_device (self);

  if (!own->info.shares_host_memory || !device->info.shares_host_memory)
    return vast_fail_null (error, VAST_ERROR_VALUE,
                           "%s and %s share no memory, so a copy is needed", own->spec,
                           device->spec);

  GBytes *view = vast_array_map (
      self, self->read_only ? VAST_MAP_READ : VAST_MAP_READ | VAST_MAP_WRITE, error);

  if (view == NULL)
    return NULL;

  g_autoptr (VastMemRef) memory = vast_mem_ref_new_foreign (
      device, (gpointer) g_bytes_get_data (view, NULL), self->mem_ref->size, self->read_only, view,
      (GDestroyNotify) g_bytes_unref, error);

  return memory != NULL ? vast_array_new_view (memory, self->dtype, &self->layout, self->read_only)
                        : NULL;
}
