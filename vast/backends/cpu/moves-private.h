/* Moves elements of 1, 2, 4 or 8 bytes between arrays and blocks. No function touches a spare lane of an array. */

#pragma once

#include "vast/backends/cpu/loops-private.h"

/* Elements in rows and lanes. The steps are in bytes, and either may be 0. */
typedef struct
{
  guint8 *start;
  gint64 pitch;
  gint64 stride;
} VastStrided;

typedef void (*VastMoveFunc) (const VastStrided *to, const VastStrided *from, gsize item_size,
                              gsize n_rows, gsize n_lanes);

struct _VastMoves
{
  VastMoveFunc move;

  /* Fills each row of a block with the first element of that row. */
  VastMoveFunc spread;

  /* Between adjacent lanes, and past the cache. Other threads see the elements after finish_streams. */
  VastMoveFunc stream;
  void (*finish_streams) (void);

  /* Fills a block with the places of @from themselves, as integers of 4 or 8 bytes. */
  VastMoveFunc count;

  /* Fills a block from each place plus its offset. Offsets count elements, and are signed, of 4 or 8 bytes. */
  void (*pick) (const VastStrided *to, const VastStrided *from, gsize item_size,
                const VastStrided *offsets, gsize offset_size, gsize n_rows, gsize n_lanes);
};
