/* One buffer of a driver, with the record of who is using it. */

#pragma once

#include "vast/device/queue-private.h"

typedef enum
{
  VAST_HOST_NONE,   /* the host's copy is not valid */
  VAST_HOST_READS,  /* both copies are valid */
  VAST_HOST_WRITES, /* the host may have changed its copy */
} VastHostState;

typedef struct
{
  VastDevice *device;
  VastBuffer buffer;
  gboolean is_foreign; /* its host memory belongs to someone who may touch it at any time */

  /* The device's lock guards the rest. */
  VastEvent *write;
  GPtrArray *reads; /* since that write, the latest on each queue */
  guint8 *shadow;   /* the host's copy, where the device has memory of its own */
  VastHostState host_state;
  guint n_views;
  guint n_writable_views;
  VastQueue *outside_queue; /* on which the application uses the buffer by itself */
} VastBlock;

typedef struct
{
  VastBlock *block;
  gboolean writes;
} VastUse;

/* Wraps @foreign unless that is NULL. */
VastBlock *vast_block_new (VastDevice *device, gsize size, gpointer foreign, GError **error);
/* Takes over a buffer that exists. */
VastBlock *vast_block_new_for_buffer (VastDevice *device, VastBuffer buffer);
void vast_block_free (VastBlock *self);

/* Follows the application's work on the buffer for the last time. */
void vast_block_end_sharing (VastBlock *self);

/* Whether work on @queue could use the block without waiting for another queue. */
gboolean vast_block_is_ready_for (VastBlock *self, VastQueue *queue);

/* The remaining calls need the device's lock. */

/* Counts all that is on the outside queue as a write, if there is such a queue. */
gboolean vast_block_follow_outside_work (VastBlock *self, GError **error);

/* Adds the events that a use must follow. */
void vast_block_collect_events (VastBlock *self, gboolean writes, GPtrArray *events);
void vast_block_record (VastBlock *self, gboolean writes, VastEvent *event);

/* Enqueue what makes the device's copy usable, and what makes the host's copy usable again. */
gboolean vast_block_hand_to_device (VastBlock *self, VastQueue *queue, gboolean writes,
                                    GError **error);
gboolean vast_block_hand_to_host (VastBlock *self, VastQueue *queue, gboolean writes,
                                  GError **error);

/* Whether the host must keep off its views while the device makes this use. */
gboolean vast_block_conflicts_with_views (VastBlock *self, gboolean writes);
gboolean vast_block_has_writable_views (VastBlock *self);

static inline guint8 *
vast_block_get_host_address (VastBlock *self)
{
  return self->buffer.host != NULL ? self->buffer.host : self->shadow;
}
