#include "vast/backends/cpu/moves-private.h"

#include <string.h>

/* So many lines stay in the cache together, even if their stride puts them all in one set. */
#define LANES_AT_ONCE 8
#define PREFETCH_LANES 32

/* Calls an inline function with the item size as a constant, so that each copy is one instruction. */
#define FOR_ITEM_SIZE(function, item_size, ...)   \
  ((item_size) == 4   ? function (4, __VA_ARGS__) \
   : (item_size) == 8 ? function (8, __VA_ARGS__) \
   : (item_size) == 1 ? function (1, __VA_ARGS__) \
                      : function (2, __VA_ARGS__))

G_ALWAYS_INLINE static inline void
move (gsize size, guint8 *to, gint64 to_stride, const guint8 *from, gint64 from_stride,
      gsize n_lanes)
{
#pragma GCC unroll 8
  for (gsize lane = 0; lane < n_lanes; lane++)
    memcpy (to + (gint64) lane * to_stride, from + (gint64) lane * from_stride, size);
}

G_ALWAYS_INLINE static inline void
spread (gsize size, guint8 *to, const guint8 *from, gsize n_lanes)
{
  guint8 pattern[16];
  gsize lane = 0;

  move (size, pattern, (gint64) size, from, 0, sizeof pattern / size);
#pragma GCC unroll 4
  for (; lane + sizeof pattern / size <= n_lanes; lane += sizeof pattern / size)
    memcpy (to + lane * size, pattern, sizeof pattern);
  for (; lane < n_lanes; lane++)
    memcpy (to + lane * size, pattern, size);
}

void
vast_move_lanes (guint8 *to, gint64 to_stride, const guint8 *from, gint64 from_stride,
                 gsize item_size, gsize n_lanes)
{
  if (to_stride == (gint64) item_size && from_stride == to_stride)
    memmove (to, from, n_lanes * item_size);
  else if (to_stride == (gint64) item_size && from_stride == 0)
    FOR_ITEM_SIZE (spread, item_size, to, from, n_lanes);
  else
    FOR_ITEM_SIZE (move, item_size, to, to_stride, from, from_stride, n_lanes);
}

G_ALWAYS_INLINE static inline void
transpose (gsize size, guint8 *to, gsize pitch, const guint8 *from, gint64 row_stride,
           gint64 lane_stride, gsize n_rows, gsize n_lanes)
{
  gsize lane = 0;

  for (; lane + LANES_AT_ONCE <= n_lanes; lane += LANES_AT_ONCE)
    {
      const guint8 *group = from + (gint64) lane * lane_stride;

      for (gint64 ahead = PREFETCH_LANES; ahead < PREFETCH_LANES + LANES_AT_ONCE; ahead++)
        __builtin_prefetch (group + ahead * lane_stride, 0, 2);
      for (gsize row = 0; row < n_rows; row++)
        move (size, to + row * pitch + lane * size, (gint64) size,
              group + (gint64) row * row_stride, lane_stride, LANES_AT_ONCE);
    }
  for (; lane < n_lanes; lane++)
    move (size, to + lane * size, (gint64) pitch, from + (gint64) lane * lane_stride, row_stride,
          n_rows);
}

void
vast_gather_panel (guint8 *to, gsize pitch, const guint8 *from, gint64 row_stride,
                   gint64 lane_stride, gsize item_size, gsize n_rows, gsize n_lanes)
{
  FOR_ITEM_SIZE (transpose, item_size, to, pitch, from, row_stride, lane_stride, n_rows, n_lanes);
}

G_ALWAYS_INLINE static inline void
pick (gsize size, guint8 *to, const guint8 *from, gint64 stride, gconstpointer offsets,
      gsize offset_size, gsize n_lanes)
{
#pragma GCC unroll 4
  for (gsize lane = 0; lane < n_lanes; lane++)
    memcpy (to + lane * size,
            from + (gint64) lane * stride
                + vast_read_offset (offsets, offset_size, lane) * (gint64) size,
            size);
}

void
vast_pick_lanes (guint8 *to, const guint8 *from, gint64 stride, gsize item_size,
                 gconstpointer offsets, gsize offset_size, gsize n_lanes)
{
  if (offset_size == sizeof (gint32))
    FOR_ITEM_SIZE (pick, item_size, to, from, stride, offsets, sizeof (gint32), n_lanes);
  else
    FOR_ITEM_SIZE (pick, item_size, to, from, stride, offsets, sizeof (gint64), n_lanes);
}
