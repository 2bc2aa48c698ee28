/* The inside of a pool: slabs from the driver, each a row of reservations and holes. The pool's lock
 * guards it all. */

#pragma once

#include "vast/memory/block-private.h"

typedef struct
{
  VastDevice *device;
  gsize alignment; /* of every start and size */
  GPtrArray *slabs;
  GTree *holes; /* from a size to a GQueue of extents, newest first */
  gsize size;
  gsize reserved;
  gsize n_reservations;
  guint64
      debt; /* the cost of moves minus that of later reservations; a high one stops compaction */
} VastArena;

typedef struct
{
  VastArena *arena;
  VastBlock *block; /* its events are those that the holes may still have */
  gsize margin;     /* before the first aligned address */
  gsize size;
  gsize reserved;
  GQueue extents; /* in order of address; no two holes are neighbours */
} VastSlab;

typedef struct
{
  VastSlab *slab;
  gsize start;
  gsize size;
  VastBlock *block; /* NULL in a hole */
  GList in_slab;
  GList in_list; /* among the holes of its size, or the reservations that have come back */
} VastExtent;

static inline gsize
vast_round_up (gsize size, gsize alignment)
{
  return (size + alignment - 1) / alignment * alignment;
}

/* slab.c */

void vast_arena_init (VastArena *self, VastDevice *device, gsize alignment);
void vast_arena_clear (VastArena *self);

/* The smallest hole that is large enough, or NULL. */
VastExtent *vast_arena_find_hole (VastArena *self, gsize size);

/* The hole must be large enough for the aligned @size. */
VastExtent *vast_arena_reserve (VastArena *self, VastExtent *hole, gsize size);
void vast_arena_free (VastArena *self, VastExtent *reservation);

/* Adds an empty slab of @wanted bytes, or of @needed if memory is short. */
VastSlab *vast_slab_new (VastArena *arena, gsize wanted, gsize needed, GError **error);
/* The slab must be empty. */
void vast_slab_free (VastSlab *self);
gsize vast_arena_get_largest_slab (const VastArena *self);

/* Removes a reservation from its slab, and gives the hole that now covers its place. */
VastExtent *vast_extent_lift (VastExtent *self);
/* Puts a reservation at the start of a hole, and gives the rest of the hole, or NULL. */
VastExtent *vast_extent_place (VastExtent *self, VastExtent *hole);

/* compaction.c. Moves are enqueued, and only a blocking queue waits for them. */

gboolean vast_slab_has_fixed (VastSlab *self);

/* Slides reservations together if that leaves a hole of @size, and else does nothing. */
gboolean vast_slab_compact (VastSlab *self, gsize size, GError **error);

/* Moves every reservation into @hole, which is in another slab and large enough. It does nothing if another
 * thread has just fixed a reservation. */
gboolean vast_slab_evacuate (VastSlab *self, VastExtent *hole, GError **error);

/* The cost of a move or a reservation, in bytes. Enqueueing a command takes as long as copying 16 KiB. */
#define VAST_COST_OF(size) ((guint64) (size) + 16384)

/* sizing.c. Fixed reservations and a wrong size are found before anything changes. */

/* Gives a hole of @size, by compacting or growing. */
VastExtent *vast_arena_make_hole (VastArena *self, gsize size, GError **error);

gboolean vast_arena_resize (VastArena *self, gsize size, GError **error);
gboolean vast_arena_shrink_to_fit (VastArena *self, GError **error);
gboolean vast_arena_realign (VastArena *self, gsize alignment, GError **error);
