/* A page of a TIFF is stored in pieces, which are strips or tiles, with all channels or with one each. Samples
 * that are measurements keep their values. Only colours other than RGB go through libtiff's conversion. */

#include "vast/formats/images/tiff-private.h"
#include "vast/formats/npy-private.h"

#define GDAL_NO_DATA_TAG 42113
/* A tile may be larger than its picture, but by no more than this many bytes. */
#define MAX_TILE_EXCESS (64 << 20)

typedef struct
{
  VastImageInfo info; /* of the array */
  guint16 bits, format, photometric, orientation;
  guint16 n_samples; /* for each pixel of a piece */
  guint16 n_planes;
  guint32 piece_height, piece_width;
  gboolean needs_conversion;
  const guint16 *palette[3];
} Page;

static VastDType
find_dtype (guint format, guint bits)
{
  gsize size = bits % 8 == 0 ? bits / 8 : 0;

  switch (format)
    {
    case SAMPLEFORMAT_UINT:
    case SAMPLEFORMAT_VOID:
      return vast_dtype_find (VAST_KIND_UNSIGNED, bits < 16 ? (bits + 7) / 8 : size);
    case SAMPLEFORMAT_INT:
      return vast_dtype_find (VAST_KIND_SIGNED, size);
    case SAMPLEFORMAT_IEEEFP:
      return vast_dtype_find (VAST_KIND_FLOAT, bits == 16 ? 4 : size);
    case SAMPLEFORMAT_COMPLEXIEEEFP:
      return vast_dtype_find (VAST_KIND_COMPLEX, size);
    default:
      return VAST_DTYPE_INVALID;
    }
}

static void
describe_pieces (TIFF *tiff, Page *page)
{
  guint16 planes = PLANARCONFIG_CONTIG;

  vast_libtiff.TIFFGetFieldDefaulted (tiff, TIFFTAG_PLANARCONFIG, &planes);
  page->n_planes = planes == PLANARCONFIG_SEPARATE ? page->info.n_channels : 1;
  page->n_samples = planes == PLANARCONFIG_SEPARATE ? 1 : page->info.n_channels;
  if (vast_libtiff.TIFFIsTiled (tiff))
    {
      vast_libtiff.TIFFGetField (tiff, TIFFTAG_TILELENGTH, &page->piece_height);
      vast_libtiff.TIFFGetField (tiff, TIFFTAG_TILEWIDTH, &page->piece_width);
      return;
    }
  vast_libtiff.TIFFGetFieldDefaulted (tiff, TIFFTAG_ROWSPERSTRIP, &page->piece_height);
  page->piece_height = MIN (page->piece_height, page->info.height);
  page->piece_width = page->info.width;
}

static void
describe_colours (TIFF *tiff, Page *page)
{
  guint16 compression = COMPRESSION_NONE;

  vast_libtiff.TIFFGetField (tiff, TIFFTAG_PHOTOMETRIC, &page->photometric);
  vast_libtiff.TIFFGetField (tiff, TIFFTAG_COMPRESSION, &compression);
  if (page->photometric == PHOTOMETRIC_YCBCR && compression == COMPRESSION_JPEG
      && page->n_planes == 1
      && vast_libtiff.TIFFSetField (tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB))
    page->photometric = PHOTOMETRIC_RGB;

  /* The mosaic of a camera's sensor is a measurement too. */
  page->needs_conversion =
      page->photometric > PHOTOMETRIC_MASK && page->photometric != PHOTOMETRIC_CFA;

  gboolean has_palette = page->photometric == PHOTOMETRIC_PALETTE && page->info.n_channels == 1
                         && page->bits <= 16
                         && vast_dtype_get_kind (page->info.dtype) == VAST_KIND_UNSIGNED
                         && vast_libtiff.TIFFGetField (tiff, TIFFTAG_COLORMAP, &page->palette[0],
                                                       &page->palette[1], &page->palette[2]);

  if (has_palette || page->needs_conversion)
    {
      page->info.dtype = VAST_DTYPE_UINT8;
      page->info.n_channels = 3;
    }
}

static gboolean
describe_page (TIFF *tiff, Page *page, GError **error)
{
  guint32 height = 0, width = 0;
  guint16 n_channels = 1;

  *page = (Page){ .photometric = PHOTOMETRIC_MINISBLACK };
  vast_libtiff.TIFFGetField (tiff, TIFFTAG_IMAGELENGTH, &height);
  vast_libtiff.TIFFGetField (tiff, TIFFTAG_IMAGEWIDTH, &width);
  vast_libtiff.TIFFGetFieldDefaulted (tiff, TIFFTAG_SAMPLESPERPIXEL, &n_channels);
  vast_libtiff.TIFFGetFieldDefaulted (tiff, TIFFTAG_BITSPERSAMPLE, &page->bits);
  vast_libtiff.TIFFGetFieldDefaulted (tiff, TIFFTAG_SAMPLEFORMAT, &page->format);
  vast_libtiff.TIFFGetFieldDefaulted (tiff, TIFFTAG_ORIENTATION, &page->orientation);
  page->info = (VastImageInfo){ find_dtype (page->format, page->bits), height, width, n_channels };
  if (page->info.dtype == VAST_DTYPE_INVALID)
    return vast_fail (error, VAST_ERROR_FORMAT,
                      "the TIFF has samples of %u bits in format %u, which no dtype holds",
                      page->bits, page->format);
  if (!vast_image_check_size (&page->info, 1, VAST_ERROR_FORMAT, error))
    return FALSE;
  describe_pieces (tiff, page);

  gdouble n_pixels = (gdouble) page->piece_height * page->piece_width;
  gdouble excess = (n_pixels - (gdouble) height * width) * page->n_samples * page->bits / 8;

  if (n_pixels == 0 || excess > MAX_TILE_EXCESS)
    return vast_fail (error, VAST_ERROR_FORMAT,
                      "the TIFF has tiles of %u by %u pixels, which do not suit its picture",
                      page->piece_width, page->piece_height);
  describe_colours (tiff, page);
  return TRUE;
}

/* Samples that are not whole bytes start at the highest bit. */
static guint
read_small_sample (const guint8 *row, gsize index, guint bits)
{
  guint sample = 0;

  if (bits % 8 == 0)
    return bits == 8 ? row[index] : ((const guint16 *) row)[index];
  for (gsize bit = index * bits; bit < (index + 1) * bits; bit++)
    sample = sample << 1 | (row[bit / 8] >> (7 - bit % 8) & 1);
  return sample;
}

/* Gives @count stored samples in the array's dtype: in @stored itself, or in @spare. */
static guint8 *
unpack (const Page *page, guint8 *stored, gsize count, guint8 *spare)
{
  if (page->palette[0] != NULL)
    for (gsize i = 0; i < 3 * count; i++)
      spare[i] = page->palette[i % 3][read_small_sample (stored, i / 3, page->bits)] >> 8;
  else if (page->bits < 8)
    for (gsize i = 0; i < count; i++)
      spare[i] = read_small_sample (stored, i, page->bits) * 255 / ((1 << page->bits) - 1);
  else if (page->bits % 8 != 0)
    for (gsize i = 0; i < count; i++)
      ((guint16 *) spare)[i] = read_small_sample (stored, i, page->bits);
  else if (page->bits == 16 && page->format == SAMPLEFORMAT_IEEEFP)
    vast_widen_halves (memcpy (spare, stored, 2 * count), count);
  else
    return stored;
  return spare;
}

static void
paint_piece (VastCanvas *canvas, const Page *page, VastPixelRun run, guint8 *piece, gsize row_size,
             guint8 *spare)
{
  gboolean is_negative = page->photometric == PHOTOMETRIC_MINISWHITE && page->info.n_channels == 1
                         && vast_dtype_get_kind (page->info.dtype) == VAST_KIND_UNSIGNED;

  for (gint64 end = MIN (run.row + page->piece_height, page->info.height); run.row < end;
       run.row++, piece += row_size)
    {
      for (gsize i = 0; is_negative && i < row_size; i++)
        piece[i] = ~piece[i];
      vast_canvas_paint (canvas, run, unpack (page, piece, run.n_pixels * page->n_samples, spare));
    }
}

/* Releases of libtiff differ in whether they know this tag. */
static gdouble
read_no_data_value (TIFF *tiff)
{
  const TIFFField *field = vast_libtiff.TIFFFindField (tiff, GDAL_NO_DATA_TAG, TIFF_ASCII);
  const gchar *text = NULL;
  guint32 length = G_MAXUINT16;

  if (field != NULL && vast_libtiff.TIFFFieldPassCount (field))
    vast_libtiff.TIFFGetField (tiff, GDAL_NO_DATA_TAG, &length, &text);
  else if (field != NULL)
    vast_libtiff.TIFFGetField (tiff, GDAL_NO_DATA_TAG, &text);

  g_autofree gchar *number = g_strndup (text, length);

  return number != NULL ? g_ascii_strtod (number, NULL) : 0;
}

/* A sparse GeoTIFF leaves out the pieces in which nothing was measured. */
static void
fill_missing_piece (TIFF *tiff, const Page *page, guint8 *piece, gsize size)
{
  VastScalar value = VAST_REAL (read_no_data_value (tiff));
  gsize item_size = vast_dtype_get_size (page->info.dtype);

  memset (piece, 0, size);
  if (page->bits != 8 * item_size || !vast_scalar_check_fits (value, page->info.dtype, NULL))
    return;
  value = vast_scalar_cast (value, page->info.dtype);
  for (gsize i = 0; i + item_size <= size; i += item_size)
    vast_scalar_write (value, piece + i);
}

static gboolean
read_piece (TIFF *tiff, const Page *page, VastPixelRun run, guint8 *piece, gsize row_size)
{
  gboolean is_tiled = vast_libtiff.TIFFIsTiled (tiff);
  guint32 number = is_tiled
                       ? vast_libtiff.TIFFComputeTile (tiff, run.column, run.row, 0, run.channel)
                       : vast_libtiff.TIFFComputeStrip (tiff, run.row, run.channel);
  tmsize_t size = (tmsize_t) row_size * MIN (page->piece_height, page->info.height - run.row);
  gint is_unlisted = FALSE;

  if (vast_libtiff.TIFFGetStrileByteCountWithErr (tiff, number, &is_unlisted) == 0 && !is_unlisted
      && vast_libtiff.TIFFGetStrileOffset (tiff, number) == 0)
    {
      fill_missing_piece (tiff, page, piece, size);
      return TRUE;
    }
  return (is_tiled ? vast_libtiff.TIFFReadEncodedTile
                   : vast_libtiff.TIFFReadEncodedStrip) (tiff, number, piece, size)
         == size;
}

static gboolean
read_samples (VastTiff *file, const Page *page, gint64 number, VastCanvas *canvas, GError **error)
{
  const VastImageInfo *info = &page->info;
  gsize row_size = ((gsize) page->piece_width * page->n_samples * page->bits + 7) / 8;
  g_autofree guint8 *piece = g_try_malloc0_n (page->piece_height, row_size);
  g_autofree guint8 *spare = g_try_malloc (vast_image_get_row_size (info));
  VastPixelRun run = { number, .n_channels = info->n_channels / page->n_planes };

  if (piece == NULL || spare == NULL)
    return vast_fail (error, VAST_ERROR_NO_MEMORY, "the host has no memory for a part of the TIFF");
  for (run.channel = 0; run.channel < page->n_planes; run.channel++)
    for (run.row = 0; run.row < info->height; run.row += page->piece_height)
      for (run.column = 0; run.column < info->width; run.column += page->piece_width)
        {
          run.n_pixels = MIN (page->piece_width, info->width - run.column);
          if (!read_piece (file->tiff, page, run, piece, row_size))
            return vast_tiff_fail (file, error);
          paint_piece (canvas, page, run, piece, row_size, spare);
        }
  return TRUE;
}

static gboolean
read_converted (VastTiff *file, const Page *page, gint64 number, VastCanvas *canvas, GError **error)
{
  const VastImageInfo *info = &page->info;
  g_autofree guint32 *pixels = g_try_new (guint32, info->height * info->width);
  VastPixelRun run = { number, .n_pixels = info->width, .n_channels = 3 };

  if (pixels == NULL)
    return vast_fail (error, VAST_ERROR_NO_MEMORY, "the host has no memory to convert the TIFF");
  /* Asked for the page's own orientation, libtiff turns nothing. */
  if (!vast_libtiff.TIFFReadRGBAImageOriented (file->tiff, info->width, info->height, pixels,
                                               page->orientation, TRUE))
    return vast_tiff_fail (file, error);
  for (; run.row < info->height; run.row++)
    {
      guint32 *row = pixels + run.row * info->width;

      for (gint64 x = 0; x < info->width; x++)
        {
          const guint8 colour[] = { TIFFGetR (row[x]), TIFFGetG (row[x]), TIFFGetB (row[x]) };

          memcpy ((guint8 *) row + 3 * x, colour, sizeof colour);
        }
      vast_canvas_paint (canvas, run, (guint8 *) row);
    }
  return TRUE;
}

/* Passes over overviews and masks. Gives 1 on a further page, 0 at the end, and -1 on failure. */
static gint
turn_page (TIFF *tiff)
{
  while (!vast_libtiff.TIFFLastDirectory (tiff))
    {
      guint32 type = 0;

      if (!vast_libtiff.TIFFReadDirectory (tiff))
        return -1;
      vast_libtiff.TIFFGetField (tiff, TIFFTAG_SUBFILETYPE, &type);
      if ((type & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0)
        return 1;
    }
  return 0;
}

static gboolean
count_pages (VastTiff *file, gint64 *n_pages, GError **error)
{
  gint outcome;

  while ((outcome = turn_page (file->tiff)) > 0)
    (*n_pages)++;
  return (outcome == 0 && vast_libtiff.TIFFSetDirectory (file->tiff, 0))
         || vast_tiff_fail (file, error);
}

static gboolean
read_page (VastTiff *file, gint64 number, gint64 n_pages, VastCanvas *canvas, GError **error)
{
  const VastImageInfo *first = &canvas->info;
  Page page;

  if (number > 0 && turn_page (file->tiff) <= 0)
    return vast_tiff_fail (file, error);
  if (!describe_page (file->tiff, &page, error)
      || (number == 0
          && !vast_canvas_allocate (canvas, &page.info, n_pages, page.orientation, error)))
    return FALSE;
  if (page.info.dtype != first->dtype || page.info.n_channels != first->n_channels
      || page.info.height != first->height || page.info.width != first->width)
    return vast_fail (error, VAST_ERROR_FORMAT,
                      "page %" G_GINT64_FORMAT " differs from the first in its size or its dtype",
                      number + 1);
  return (page.needs_conversion ? read_converted : read_samples) (file, &page, number, canvas,
                                                                  error);
}

gboolean
vast_tiff_read (GInputStream *stream, VastCanvas *canvas, GError **error)
{
  g_auto (VastTiff) file = { NULL };
  gint64 n_pages = 1;

  if (!vast_tiff_open (&file, stream, "rm", error)
      || (canvas->is_stack && !count_pages (&file, &n_pages, error)))
    return FALSE;
  for (gint64 number = 0; number < n_pages; number++)
    if (!read_page (&file, number, n_pages, canvas, error))
      return FALSE;
  return TRUE;
}
