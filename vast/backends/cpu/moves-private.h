/* Moves elements between arrays and blocks. Strides are in bytes, and elements have 1, 2, 4 or 8. */

#pragma once

#include <glib.h>

/* Either stride may be 0. */
void vast_move_lanes (guint8 *to, gint64 to_stride, const guint8 *from, gint64 from_stride,
                      gsize item_size, gsize n_lanes);

/* Fills dense rows that are @pitch apart. */
void vast_gather_panel (guint8 *to, gsize pitch, const guint8 *from, gint64 row_stride,
                        gint64 lane_stride, gsize item_size, gsize n_rows, gsize n_lanes);

/* @offsets are signed, of 4 or 8 bytes, and count elements. */
static inline gint64
vast_read_offset (gconstpointer offsets, gsize offset_size, gsize lane)
{
  return offset_size == sizeof (gint32) ? ((const gint32 *) offsets)[lane]
                                        : ((const gint64 *) offsets)[lane];
}

/* Fills a dense block from each lane's place plus its offset. The block may be where the offsets are. */
void vast_pick_lanes (guint8 *to, const guint8 *from, gint64 stride, gsize item_size,
                      gconstpointer offsets, gsize offset_size, gsize n_lanes);
