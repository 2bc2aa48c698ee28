#include "vast/array/staging-private.h"
#include "vast/array/transfer-private.h"
#include "vast/core/error-private.h"
#include "vast/memory/allocation/allocator-private.h"

/* A stand-in starts as far past a multiple of this as its original, so every dtype stays aligned. */
#define ALIGNMENT 16

/* The host's bytes under one group of inputs. */
typedef struct
{
  gint64 start;
  gint64 end;
  VastMemRef *memory;
  gboolean is_on_device; /* the group has an array of the device, which so uses this very memory */
} Span;

static void
clear_span (gpointer span)
{
  g_clear_object (&((Span *) span)->memory);
}

static void
clear_view (gpointer view)
{
  vast_host_view_clear (view);
}

static void
cover (Span *span, const VastHostView *view)
{
  gint64 lowest, highest;

  if (vast_layout_get_size (view->region.layout) == 0)
    return;
  vast_layout_get_bounds (view->region.layout, &lowest, &highest);

  gint64 start = (gintptr) vast_host_view_get_address (view, lowest);
  gint64 end = (gintptr) vast_host_view_get_address (view, highest + 1);

  span->start = span->end == 0 ? start : MIN (span->start, start);
  span->end = MAX (span->end, end);
}

static VastArray *
make_stand_in (VastArray *array, const VastHostView *view, Span *span, VastDevice *device,
               VastAllocator *allocator, GError **error)
{
  gint64 margin = span->start % ALIGNMENT;
  gsize size = span->end - span->start;
  VastLayout layout = array->layout;

  if (span->is_on_device)
    return vast_array_share (array, device, error);
  if (span->memory == NULL)
    {
      span->memory = vast_device_allocate (device, allocator, margin + size, error);
      if (span->memory == NULL
          || !vast_mem_ref_upload (span->memory, margin, (gpointer) (gintptr) span->start, size,
                                   error))
        return NULL;
    }
  layout.offset =
      size == 0
          ? 0
          : layout.offset + (view->region.origin - span->start + margin) / view->region.item_size;
  return vast_array_new_view (span->memory, array->dtype, &layout, array->read_only);
}

static GArray *
new_zeroed (guint length, guint item_size, GDestroyNotify clear)
{
  GArray *items = g_array_sized_new (FALSE, TRUE, item_size, length);

  g_array_set_clear_func (items, clear);
  return g_array_set_size (items, length);
}

static gboolean
needs_staging (gconstpointer array, gconstpointer device)
{
  return VAST_ARRAY ((gpointer) array)->mem_ref != NULL
         && vast_array_get_device ((VastArray *) array) != device;
}

GPtrArray *
vast_stage (const GPtrArray *inputs, VastDevice *device, VastAllocator *allocator, GError **error)
{
  if (!g_ptr_array_find_with_equal_func ((GPtrArray *) inputs, device, needs_staging, NULL))
    return g_ptr_array_ref ((GPtrArray *) inputs);

  VastArray *const *arrays = (VastArray *const *) inputs->pdata;
  g_autoptr (GPtrArray) staged =
      g_ptr_array_new_null_terminated (inputs->len, g_object_unref, TRUE);
  g_autoptr (GArray) views = new_zeroed (inputs->len, sizeof (VastHostView), clear_view);
  g_autoptr (GArray) spans = new_zeroed (inputs->len, sizeof (Span), clear_span);
  g_autofree VastSignature *signatures = vast_signatures_new (inputs, TRUE);

  for (guint i = 0; i < inputs->len; i++)
    if (needs_staging (arrays[i], device))
      {
        VastHostView *view = &g_array_index (views, VastHostView, i);

        if (!vast_host_view_init (view, arrays[i], VAST_MAP_READ, error))
          return NULL;
        cover (&g_array_index (spans, Span, signatures[i].group), view);
      }
    else
      g_array_index (spans, Span, signatures[i].group).is_on_device = TRUE;
  for (guint i = 0; i < inputs->len; i++)
    {
      VastArray *stand_in = needs_staging (arrays[i], device)
                                ? make_stand_in (arrays[i], &g_array_index (views, VastHostView, i),
                                                 &g_array_index (spans, Span, signatures[i].group),
                                                 device, allocator, error)
                                : g_object_ref (arrays[i]);

      if (stand_in == NULL)
        return NULL;
      g_ptr_array_add (staged, stand_in);
    }
  return g_steal_pointer (&staged);
}

gboolean
vast_unstage (VastArray *stand_in, VastArray *original, GError **error)
{
  g_autoptr (GBytes) elements = vast_array_to_bytes (stand_in, error);
  g_auto (VastHostView) view = { NULL };

  if (elements == NULL || !vast_host_view_init (&view, original, VAST_MAP_WRITE, error))
    return FALSE;
  vast_region_unpack (view.region, g_bytes_get_data (elements, NULL));
  return TRUE;
}
