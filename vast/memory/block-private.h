/* One buffer of a driver, or a pool's reservation in one, with the record of who is using it. */

#pragma once

#include "vast/device/queue-private.h"

/* A block of `cpu` is always the host's to write. So is one of a device with two tiers, until the driver
 * first needs it: only then does it get a handle. */
typedef enum
{
  VAST_HOST_NONE,   /* the host's copy is not valid */
  VAST_HOST_READS,  /* both copies are valid */
  VAST_HOST_WRITES, /* the host may have changed its copy */
} VastHostState;

typedef struct
{
  VastDevice *device;
  VastDevice *pinned_for; /* whose driver gave this host memory, if any */
  gboolean is_foreign;    /* its host memory belongs to someone who may touch it at any time */
  gboolean is_reservation;
  GDestroyNotify destroy; /* is called on the owner when the block is gone */
  gpointer owner;
  gint n_claims; /* atomic */

  /* The device's lock guards the rest, but for the size. Only the buffer of a reservation changes. */
  VastBuffer buffer;
  VastEvent *write;
  GPtrArray *reads;   /* since that write, the latest on each queue */
  VastMemRef *shadow; /* the host's copy, where the buffer has no host address */
  gsize alignment;    /* of a reservation, which its shadow must have too; else 0 */
  VastHostState host_state;
  guint n_views;
  guint n_writable_views;
  VastQueue *outside_queue; /* on which the application uses the buffer by itself */

  /* Links in the lists of a caching allocator, whose lock guards them. */
  GList in_class;
  GList in_cache;
} VastBlock;

typedef struct
{
  VastBlock *block;
  gboolean writes;
} VastUse;

/* Wraps @foreign unless that is NULL. */
VastBlock *vast_block_new (VastDevice *device, gsize size, gpointer foreign, GError **error);
VastBlock *vast_block_new_pinned (VastDevice *pinned_for, gsize size, GError **error);
/* Takes over a buffer that exists. */
VastBlock *vast_block_new_for_buffer (VastDevice *device, VastBuffer buffer);

/* Whether a fork has cut the block off from its driver. */
gboolean vast_block_is_forked (VastBlock *self);

/* Whether work on @queue could use the block without waiting for another queue. With NULL, whether it
 * is idle. The caller has the block to itself. */
gboolean vast_block_is_ready_for (VastBlock *self, VastQueue *queue);

/* Where a block starts, in an address space. Blocks of different spaces never overlap. */
typedef struct
{
  guintptr space;
  gint64 start;
} VastPlace;

/* Keeps a pool from moving host memory, so that places can be compared until it is unlocked. */
GMutexLocker *vast_places_lock (void);
VastPlace vast_block_get_place (const VastBlock *self);

typedef struct
{
  VastBlock *block;
  gsize offset;
  gsize size;
} VastRange;

static inline VastRange
vast_block_get_range (VastBlock *self)
{
  return (VastRange){ self, 0, self->buffer.size };
}

gboolean vast_ranges_overlap (VastRange a, VastRange b);

/* The remaining calls need the device's lock. */

/* Adds the events that a use must follow. */
void vast_block_collect_events (VastBlock *self, gboolean writes, GPtrArray *events);
void vast_block_record (VastBlock *self, gboolean writes, VastEvent *event);

/* Makes the next write to @self follow all the work on @other. */
void vast_block_inherit_events (VastBlock *self, VastBlock *other);

/* Whether the host may read the block at `buffer.host` right now, or also write it, with no call of the
 * driver and no wait. Claims are not looked at. */
static inline gboolean
vast_block_is_usable_by_host (const VastBlock *self, gboolean writes)
{
  if (self->host_state < (writes ? VAST_HOST_WRITES : VAST_HOST_READS) || self->buffer.host == NULL
      || self->outside_queue != NULL || !vast_event_is_known_complete (self->write))
    return FALSE;
  for (guint i = 0; writes && i < self->reads->len; i++)
    if (!vast_event_is_known_complete (self->reads->pdata[i]))
      return FALSE;
  return TRUE;
}

/* Whether someone holds its address or its handle. */
static inline gboolean
vast_block_is_fixed (const VastBlock *self)
{
  return self->n_views > 0 || self->outside_queue != NULL;
}
