/* libjpeg leaves a failed call by longjmp, so all memory comes from its own pools. */

#include "vast/core/imports-private.h"
#include "vast/formats/images/image-private.h"

#include <setjmp.h>
#include <stdio.h>

/* These need stdio.h, and the second needs the first. */
#include <jpeglib.h>

#include <jerror.h>

#define BUFFER_SIZE 16384
#define QUALITY 95
/* A scan of a few bytes can make libjpeg pass over the whole picture. Encoders write about ten. */
#define MAX_SCANS 500

/* clang-format off */
#define FUNCTIONS(F) \
  F (jpeg_CreateCompress) \
  F (jpeg_CreateDecompress) \
  F (jpeg_calc_output_dimensions) \
  F (jpeg_destroy_compress) \
  F (jpeg_destroy_decompress) \
  F (jpeg_finish_compress) \
  F (jpeg_finish_decompress) \
  F (jpeg_read_header) \
  F (jpeg_read_scanlines) \
  F (jpeg_resync_to_restart) \
  F (jpeg_save_markers) \
  F (jpeg_set_defaults) \
  F (jpeg_set_quality) \
  F (jpeg_start_compress) \
  F (jpeg_start_decompress) \
  F (jpeg_std_error) \
  F (jpeg_write_scanlines)
/* clang-format on */
#define IMPORT(name) { #name, (gpointer *) &libjpeg.name },

static struct
{
  FUNCTIONS (VAST_IMPORT_FIELD)
} libjpeg;

static VastImports library = {
  JPEG_LIB_VERSION >= 90   ? "libjpeg.so.9"
  : JPEG_LIB_VERSION >= 80 ? "libjpeg.so.8"
                           : "libjpeg.so.62",
  (const VastImport[]){ FUNCTIONS (IMPORT){ NULL } },
};

typedef struct
{
  gpointer stream;
  GError *error;
  jmp_buf escape;
  struct jpeg_error_mgr errors;
  JOCTET buffer[BUFFER_SIZE];
} Session;

static void G_GNUC_NORETURN
escape (Session *session)
{
  longjmp (session->escape, 1);
}

static void
fail (j_common_ptr jpeg)
{
  Session *session = jpeg->client_data;
  gchar message[JMSG_LENGTH_MAX];

  jpeg->err->format_message (jpeg, message);
  g_set_error (&session->error, VAST_ERROR,
               jpeg->err->msg_code == JERR_OUT_OF_MEMORY ? VAST_ERROR_NO_MEMORY : VAST_ERROR_FORMAT,
               "%s: %s",
               jpeg->is_decompressor ? "the JPEG is damaged or of a rare kind" : "libjpeg",
               message);
  escape (session);
}

/* After these warnings libjpeg would make up pixels. */
static void
judge_message (j_common_ptr jpeg, gint level)
{
  gint code = jpeg->err->msg_code;

  if (level < 0
      && (code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC))
    fail (jpeg);
}

static struct jpeg_error_mgr *
handle_errors (Session *session)
{
  libjpeg.jpeg_std_error (&session->errors);
  session->errors.error_exit = fail;
  session->errors.emit_message = judge_message;
  return &session->errors;
}

static gboolean
finish (Session *session, GError **error)
{
  if (session->error == NULL)
    return TRUE;
  g_propagate_error (error, session->error);
  return FALSE;
}

static void
do_nothing (j_decompress_ptr jpeg)
{
}

static boolean
fill_buffer (j_decompress_ptr jpeg)
{
  Session *session = jpeg->client_data;
  gssize count =
      g_input_stream_read (session->stream, session->buffer, BUFFER_SIZE, NULL, &session->error);

  if (count == 0)
    g_set_error (&session->error, VAST_ERROR, VAST_ERROR_FORMAT, "the JPEG is truncated");
  if (count <= 0)
    escape (session);
  jpeg->src->next_input_byte = session->buffer;
  jpeg->src->bytes_in_buffer = count;
  return TRUE;
}

static void
skip_bytes (j_decompress_ptr jpeg, glong count)
{
  for (; count > (glong) jpeg->src->bytes_in_buffer; fill_buffer (jpeg))
    count -= (glong) jpeg->src->bytes_in_buffer;
  jpeg->src->next_input_byte += MAX (count, 0);
  jpeg->src->bytes_in_buffer -= MAX (count, 0);
}

static void
limit_scans (j_common_ptr jpeg)
{
  Session *session = jpeg->client_data;

  if (((j_decompress_ptr) jpeg)->input_scan_number <= MAX_SCANS)
    return;
  g_set_error (&session->error, VAST_ERROR, VAST_ERROR_FORMAT,
               "the JPEG has more scans than the limit of %d", MAX_SCANS);
  escape (session);
}

static guint
find_orientation (j_decompress_ptr jpeg)
{
  guint orientation = 0;

  for (jpeg_saved_marker_ptr marker = jpeg->marker_list; marker != NULL && orientation == 0;
       marker = marker->next)
    orientation = vast_exif_find_orientation (marker->data, marker->data_length);
  return orientation;
}

/* In place. Adobe's programs store the complement of each ink. */
static void
convert_inks (JSAMPROW row, gsize width, gboolean is_inverted)
{
  guint flip = is_inverted ? 0 : 255;

  for (gsize x = 0; x < width; x++)
    {
      guint light = row[4 * x + 3] ^ flip;

      for (gsize channel = 0; channel < 3; channel++)
        row[3 * x + channel] = ((row[4 * x + channel] ^ flip) * light + 127) / 255;
    }
}

static void
read_rows (j_decompress_ptr jpeg, VastCanvas *canvas)
{
  Session *session = jpeg->client_data;

  libjpeg.jpeg_save_markers (jpeg, JPEG_APP0 + 1, G_MAXUINT16);
  libjpeg.jpeg_read_header (jpeg, TRUE);
  libjpeg.jpeg_calc_output_dimensions (jpeg);

  gboolean has_inks = jpeg->out_color_space == JCS_CMYK;
  VastImageInfo info = { VAST_DTYPE_UINT8, jpeg->output_height, jpeg->output_width,
                         has_inks ? 3 : jpeg->output_components };

  if (!vast_canvas_allocate (canvas, &info, 1, find_orientation (jpeg), &session->error))
    return;
  libjpeg.jpeg_start_decompress (jpeg);

  JSAMPARRAY rows = jpeg->mem->alloc_sarray ((j_common_ptr) jpeg, JPOOL_IMAGE,
                                             jpeg->output_width * jpeg->output_components, 1);

  for (gint64 row = 0; row < info.height; row++)
    {
      libjpeg.jpeg_read_scanlines (jpeg, rows, 1);
      if (has_inks)
        convert_inks (rows[0], info.width, jpeg->saw_Adobe_marker);
      vast_canvas_paint_row (canvas, row, rows[0]);
    }
  libjpeg.jpeg_finish_decompress (jpeg);
}

static void
try_reading (j_decompress_ptr jpeg, Session *session, VastCanvas *canvas)
{
  struct jpeg_progress_mgr progress = { limit_scans };
  struct jpeg_source_mgr source = { .init_source = do_nothing,
                                    .fill_input_buffer = fill_buffer,
                                    .skip_input_data = skip_bytes,
                                    .resync_to_restart = libjpeg.jpeg_resync_to_restart,
                                    .term_source = do_nothing };

  if (setjmp (session->escape) == 0)
    {
      libjpeg.jpeg_CreateDecompress (jpeg, JPEG_LIB_VERSION, sizeof *jpeg);
      jpeg->src = &source;
      jpeg->progress = &progress;
      read_rows (jpeg, canvas);
    }
  jpeg->src = NULL;
  jpeg->progress = NULL;
}

gboolean
vast_jpeg_read (GInputStream *stream, VastCanvas *canvas, GError **error)
{
  if (!vast_imports_load (&library, VAST_ERROR_NOT_SUPPORTED, error))
    return FALSE;

  Session session = { stream };
  struct jpeg_decompress_struct jpeg = { .err = handle_errors (&session), .client_data = &session };

  try_reading (&jpeg, &session, canvas);
  libjpeg.jpeg_destroy_decompress (&jpeg);
  return finish (&session, error);
}

static void
rewind_buffer (j_compress_ptr jpeg)
{
  jpeg->dest->next_output_byte = ((Session *) jpeg->client_data)->buffer;
  jpeg->dest->free_in_buffer = BUFFER_SIZE;
}

static void
write_buffer (j_compress_ptr jpeg)
{
  Session *session = jpeg->client_data;

  if (!g_output_stream_write_all (session->stream, session->buffer,
                                  BUFFER_SIZE - jpeg->dest->free_in_buffer, NULL, NULL,
                                  &session->error))
    escape (session);
  rewind_buffer (jpeg);
}

/* libjpeg does not update its count before this call. */
static boolean
write_full_buffer (j_compress_ptr jpeg)
{
  jpeg->dest->free_in_buffer = 0;
  write_buffer (jpeg);
  return TRUE;
}

static void
write_rows (j_compress_ptr jpeg, const VastRaster *raster)
{
  jpeg->image_height = raster->info.height;
  jpeg->image_width = raster->info.width;
  jpeg->input_components = (gint) raster->info.n_channels;
  jpeg->in_color_space = raster->info.n_channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
  libjpeg.jpeg_set_defaults (jpeg);
  libjpeg.jpeg_set_quality (jpeg, QUALITY, TRUE);
  /* The colours keep their full resolution. */
  jpeg->comp_info[0].h_samp_factor = jpeg->comp_info[0].v_samp_factor = 1;
  libjpeg.jpeg_start_compress (jpeg, TRUE);
  for (gint64 row = 0; row < raster->info.height; row++)
    libjpeg.jpeg_write_scanlines (jpeg, &(JSAMPROW){ vast_raster_get_row (raster, row) }, 1);
  libjpeg.jpeg_finish_compress (jpeg);
}

static void
try_writing (j_compress_ptr jpeg, Session *session, const VastRaster *raster)
{
  struct jpeg_destination_mgr destination = { .init_destination = rewind_buffer,
                                              .empty_output_buffer = write_full_buffer,
                                              .term_destination = write_buffer };

  if (setjmp (session->escape) == 0)
    {
      libjpeg.jpeg_CreateCompress (jpeg, JPEG_LIB_VERSION, sizeof *jpeg);
      jpeg->dest = &destination;
      write_rows (jpeg, raster);
    }
  jpeg->dest = NULL;
}

gboolean
vast_jpeg_write (GOutputStream *stream, const VastRaster *raster, GError **error)
{
  const VastImageInfo *info = &raster->info;

  if (!vast_imports_load (&library, VAST_ERROR_NOT_SUPPORTED, error))
    return FALSE;
  if (info->dtype != VAST_DTYPE_UINT8)
    return vast_fail (error, VAST_ERROR_VALUE, "a JPEG has 8 bits a channel");
  if (info->n_channels != 1 && info->n_channels != 3)
    return vast_fail (
        error, VAST_ERROR_VALUE,
        "a JPEG has 1 or 3 channels and no alpha, and the array has %" G_GINT64_FORMAT,
        info->n_channels);
  if (MAX (info->height, info->width) > JPEG_MAX_DIMENSION)
    return vast_fail (error, VAST_ERROR_VALUE, "a JPEG has at most %ld pixels a side",
                      JPEG_MAX_DIMENSION);

  Session session = { stream };
  struct jpeg_compress_struct jpeg = { .err = handle_errors (&session), .client_data = &session };

  try_writing (&jpeg, &session, raster);
  libjpeg.jpeg_destroy_compress (&jpeg);
  return finish (&session, error);
}
