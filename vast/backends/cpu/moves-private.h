/* Moves elements between arrays and blocks. Strides are in bytes, and elements have 1, 2, 4 or 8. */

#pragma once

#include <glib.h>

/* Either stride may be 0. */
void vast_move_lanes (guint8 *to, gint64 to_stride, const guint8 *from, gint64 from_stride,
                      gsize item_size, gsize n_lanes);

/* Fills dense rows that are @pitch apart. */
void vast_gather_panel (guint8 *to, gsize pitch, const guint8 *from, gint64 row_stride,
                        gint64 lane_stride, gsize item_size, gsize n_rows, gsize n_lanes);
