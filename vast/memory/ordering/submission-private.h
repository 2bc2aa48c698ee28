/* The one way that work reaches a device, ordered against all other work on the same memory. */

#pragma once

#include "vast/memory/block-private.h"

/* Commands, with the uses that they make of memory: the device's, and the host's in a transfer. */
typedef struct
{
  const VastUse *uses;
  guint n_uses;
  const VastCommand *commands;
  guint n_commands;
  GPtrArray *signals;   /* if given, it receives the event of each command that signals */
  gboolean is_optional; /* it is left out if it would have to wait for another device */
  gboolean
      returns_to_host; /* its blocks are mapped again behind it, and the submission waits for that */
  gboolean is_detached; /* nobody waits for it; a wait for the other tier cannot be interrupted */
} VastWork;

/* On a device with two tiers, all launches and library calls of one submission are for the same tier.
 *
 * If the host has views that conflict, this also waits for the work and hands the memory back. @event,
 * if given, receives one that follows all of the commands, also if only the wait fails. */
gboolean vast_submit (VastQueue *queue, const VastWork *work, VastEvent **event, GError **error);

/* Waits until the device has finished all that conflicts with a use by the host, and returns holding
 * the device's lock, unless it fails. */
gboolean vast_lock_when_idle (VastUse use, GError **error);

/* Work that is being put together, with all that its commands point to. */
typedef struct
{
  GArray *uses;
  GArray *commands;
  GPtrArray *allocations;
  GPtrArray *objects;
} VastBatch;

void vast_batch_init (VastBatch *self);
void vast_batch_clear (VastBatch *self);
void vast_batch_use (VastBatch *self, VastBlock *block, gboolean writes);

/* Zeroed memory that lasts as long as the batch. */
gpointer vast_batch_allocate (VastBatch *self, gsize size);

/* A place in a batch. */
typedef struct
{
  guint use;
  guint command;
} VastBatchMark;

static inline VastBatchMark
vast_batch_get_end (const VastBatch *self)
{
  return (VastBatchMark){ self->uses->len, self->commands->len };
}

VastWork vast_batch_get_work (const VastBatch *self, VastBatchMark start, VastBatchMark end);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (VastBatch, vast_batch_clear)
