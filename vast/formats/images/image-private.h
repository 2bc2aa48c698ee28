/* Each format has a reader, which paints a canvas, and a writer, which takes a raster. */

#pragma once

#include "vast/array/array-private.h"
#include "vast/core/error-private.h"

/* The form of one picture, as its file stores it. */
typedef struct
{
  VastDType dtype;
  gint64 height;
  gint64 width;
  gint64 n_channels;
} VastImageInfo;

/* Refuses a picture that is empty or past the limits, with @code. */
gboolean vast_image_check_size (const VastImageInfo *info, gint64 n_pages, VastError code,
                                GError **error);

/* The array that a reader fills. It takes rows as the file stores them, and turns them upright. */
typedef struct
{
  VastDevice *device;
  gboolean is_stack; /* the array has a first axis for the pages */

  VastImageInfo info;
  VastArray *array;
  GBytes *view;
  guint8 *origin; /* where the first stored pixel goes */
  gssize page_step, row_step, column_step;
} VastCanvas;

/* @orientation is the value of the tag of that name in EXIF and TIFF. Any but 2 to 8 means upright. */
gboolean vast_canvas_allocate (VastCanvas *self, const VastImageInfo *info, gint64 n_pages,
                               guint orientation, GError **error);

/* Some channels of neighbouring pixels in one row. */
typedef struct
{
  gint64 page, row, column, channel;
  gint64 n_pixels, n_channels;
} VastPixelRun;

void vast_canvas_paint (VastCanvas *self, VastPixelRun run, const guint8 *samples);
void vast_canvas_paint_row (VastCanvas *self, gint64 row, const guint8 *samples);
void vast_canvas_clear (VastCanvas *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (VastCanvas, vast_canvas_clear)

/* The orientation that the data of an EXIF marker gives, or 0. */
guint vast_exif_find_orientation (const guint8 *data, gsize size);

/* Dense rows on the host. */
typedef struct
{
  VastImageInfo info;
  GBytes *samples;
} VastRaster;

static inline gsize
vast_image_get_row_size (const VastImageInfo *info)
{
  return info->width * info->n_channels * vast_dtype_get_size (info->dtype);
}

static inline guint8 *
vast_raster_get_row (const VastRaster *self, gint64 row)
{
  return (guint8 *) g_bytes_get_data (self->samples, NULL)
         + row * vast_image_get_row_size (&self->info);
}

/* Replaces the samples by levels of an unsigned @dtype. If @black is NaN, the samples decide the range. */
gboolean vast_raster_quantize (VastRaster *self, VastDType dtype, gdouble black, gdouble white,
                               GError **error);

gboolean vast_png_read (GInputStream *stream, VastCanvas *canvas, GError **error);
gboolean vast_jpeg_read (GInputStream *stream, VastCanvas *canvas, GError **error);
gboolean vast_tiff_read (GInputStream *stream, VastCanvas *canvas, GError **error);

gboolean vast_png_write (GOutputStream *stream, const VastRaster *raster, GError **error);
gboolean vast_jpeg_write (GOutputStream *stream, const VastRaster *raster, GError **error);
gboolean vast_tiff_write (GOutputStream *stream, const VastRaster *raster, GError **error);
