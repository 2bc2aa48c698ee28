/* libtiff on a stream of GIO that can seek, with its messages kept off the terminal. */

#pragma once

#include "vast/core/imports-private.h"
#include "vast/formats/images/image-private.h"

#include <tiffio.h>

/* clang-format off */
#define VAST_TIFF_FUNCTIONS(F) \
  F (TIFFClientOpenExt) \
  F (TIFFClose) \
  F (TIFFComputeStrip) \
  F (TIFFComputeTile) \
  F (TIFFFieldPassCount) \
  F (TIFFFindField) \
  F (TIFFFlush) \
  F (TIFFGetField) \
  F (TIFFGetFieldDefaulted) \
  F (TIFFGetStrileByteCountWithErr) \
  F (TIFFGetStrileOffset) \
  F (TIFFIsTiled) \
  F (TIFFLastDirectory) \
  F (TIFFOpenOptionsAlloc) \
  F (TIFFOpenOptionsFree) \
  F (TIFFOpenOptionsSetErrorHandlerExtR) \
  F (TIFFOpenOptionsSetWarningHandlerExtR) \
  F (TIFFReadDirectory) \
  F (TIFFReadEncodedStrip) \
  F (TIFFReadEncodedTile) \
  F (TIFFReadRGBAImageOriented) \
  F (TIFFSetDirectory) \
  F (TIFFSetField) \
  F (TIFFWriteEncodedStrip)
/* clang-format on */

typedef struct
{
  VAST_TIFF_FUNCTIONS (VAST_IMPORT_FIELD)
} VastTiffApi;

/* Filled in when the first file is opened. */
extern VastTiffApi vast_libtiff;

typedef struct
{
  TIFF *tiff;
  GSeekable *stream;
  GError *failure;     /* of the stream */
  gboolean hit_end;    /* a read has come up short */
  gchar *last_message; /* libtiff's latest error, which need not have been fatal */
} VastTiff;

gboolean vast_tiff_open (VastTiff *self, gpointer stream, const gchar *mode, GError **error);

/* Says why a call of libtiff has failed, and gives FALSE. */
gboolean vast_tiff_fail (VastTiff *self, GError **error);
void vast_tiff_clear (VastTiff *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (VastTiff, vast_tiff_clear)
