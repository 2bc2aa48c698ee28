/* NumPy's .npy format, wherever its bytes lie. */

#pragma once

#include "vast/array/array-private.h"

typedef struct
{
  VastDType dtype;
  gboolean is_swapped;
  gboolean is_half;    /* the file holds float16, which is widened to the dtype */
  gboolean is_foreign; /* the file is refused because it holds text, records or another dtype */
  VastLayout layout;   /* row-major or column-major */
} VastNpyHeader;

/* Reads the Python dictionary that describes the data. */
gboolean vast_npy_header_parse (VastNpyHeader *self, const gchar *text, GError **error);

/* All that comes before the elements of @array, in row-major order. */
GBytes *vast_npy_header_print (VastArray *array);

/* Fills all of @buffer, or as much as there is. Gives the count, or -1. */
typedef gssize (*VastReadFunc) (gpointer source, gpointer buffer, gsize size, GError **error);

/* @size is what the source holds, or -1. A header that claims more is refused before it takes memory.
 * @header gets what could be read of the header, also after a failure. */
VastArray *vast_npy_read (VastReadFunc read, gpointer source, gint64 size, VastDevice *device,
                          VastNpyHeader *header, GError **error);

/* Replaces @count little-endian float16 numbers by float32 ones, for which @data has room. */
void vast_widen_halves (guint8 *data, gsize count);
