#include "vast/formats/images/image-private.h"

/* What libpng, and so most other programs, read by default. */
#define MAX_SIDE 1000000
#define MAX_VALUES G_MAXINT32

gboolean
vast_image_check_size (const VastImageInfo *info, gint64 n_pages, VastError code, GError **error)
{
  gdouble n_values = (gdouble) n_pages * (gdouble) info->height * (gdouble) info->width
                     * (gdouble) info->n_channels;

  if (n_values == 0)
    return vast_fail (error, code, "the picture is empty");
  if (info->height > MAX_SIDE || info->width > MAX_SIDE || n_values > MAX_VALUES)
    return vast_fail (error, code,
                      "the picture is too large: it has %" G_GINT64_FORMAT " by %" G_GINT64_FORMAT
                      " pixels and %.0f values, and the limits are %d pixels a side and %d values",
                      info->width, info->height, n_values, MAX_SIDE, MAX_VALUES);
  return TRUE;
}

/* How the stored rows and columns lie in the upright picture. */
typedef struct
{
  gboolean is_transposed, rows_run_back, columns_run_back;
} Orientation;

static const Orientation orientations[] = {
  [2] = { FALSE, FALSE, TRUE }, [3] = { FALSE, TRUE, TRUE }, [4] = { FALSE, TRUE, FALSE },
  [5] = { TRUE, FALSE, FALSE }, [6] = { TRUE, TRUE, FALSE }, [7] = { TRUE, TRUE, TRUE },
  [8] = { TRUE, FALSE, TRUE },
};

static void
set_steps (VastCanvas *self, Orientation turn)
{
  const VastImageInfo *info = &self->info;
  gssize pixel_size = info->n_channels * (gssize) vast_dtype_get_size (info->dtype);

  self->origin = (guint8 *) g_bytes_get_data (self->view, NULL);
  self->page_step = info->height * info->width * pixel_size;
  self->row_step = turn.is_transposed ? pixel_size : info->width * pixel_size;
  self->column_step = turn.is_transposed ? info->height * pixel_size : pixel_size;
  if (turn.rows_run_back)
    {
      self->origin += (info->height - 1) * self->row_step;
      self->row_step = -self->row_step;
    }
  if (turn.columns_run_back)
    {
      self->origin += (info->width - 1) * self->column_step;
      self->column_step = -self->column_step;
    }
}

gboolean
vast_canvas_allocate (VastCanvas *self, const VastImageInfo *info, gint64 n_pages,
                      guint orientation, GError **error)
{
  Orientation turn = orientations[orientation < G_N_ELEMENTS (orientations) ? orientation : 0];
  const gint64 shape[] = { n_pages, turn.is_transposed ? info->width : info->height,
                           turn.is_transposed ? info->height : info->width, info->n_channels };

  if (!vast_image_check_size (info, n_pages, VAST_ERROR_FORMAT, error))
    return FALSE;
  self->info = *info;
  self->array = vast_array_new (self->device, info->dtype, shape + !self->is_stack,
                                2 + self->is_stack + (info->n_channels > 1), error);
  self->view = self->array != NULL ? vast_array_map (self->array, VAST_MAP_WRITE, error) : NULL;
  if (self->view == NULL)
    return FALSE;
  set_steps (self, turn);
  return TRUE;
}

static inline void
spread (guint8 *to, gssize step, const guint8 *from, gsize size, gint64 count)
{
  for (gint64 i = 0; i < count; i++)
    memcpy (to + i * step, from + i * size, size);
}

void
vast_canvas_paint (VastCanvas *self, VastPixelRun run, const guint8 *samples)
{
  gssize item_size = (gssize) vast_dtype_get_size (self->info.dtype);
  gssize size = run.n_channels * item_size, step = self->column_step;
  guint8 *start = self->origin + run.page * self->page_step + run.row * self->row_step
                  + run.column * step + run.channel * item_size;

  /* A constant size spares a call for each pixel of a photograph. */
  if (step == size)
    memcpy (start, samples, run.n_pixels * size);
  else if (size == 1)
    spread (start, step, samples, 1, run.n_pixels);
  else if (size == 3)
    spread (start, step, samples, 3, run.n_pixels);
  else
    spread (start, step, samples, size, run.n_pixels);
}

void
vast_canvas_paint_row (VastCanvas *self, gint64 row, const guint8 *samples)
{
  VastPixelRun run = { .row = row,
                       .n_pixels = self->info.width,
                       .n_channels = self->info.n_channels };

  vast_canvas_paint (self, run, samples);
}

void
vast_canvas_clear (VastCanvas *self)
{
  g_clear_pointer (&self->view, g_bytes_unref);
  g_clear_object (&self->array);
}
