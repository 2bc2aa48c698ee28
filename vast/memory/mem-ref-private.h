#pragma once

#include "vast/memory/block-private.h"
#include "vast/memory/mem-ref.h"
#include "vast/memory/ordering/claim-private.h"

/* Gets the block of a MemRef that is gone. */
typedef void (*VastTakeBackFunc) (VastBlock *block, gpointer data);

struct _VastMemRef
{
  GObject parent_instance;

  VastDevice *device; /* NULL in a default-constructed object */
  VastBlock *block;   /* atomic until vast_mem_ref_check () has passed; NULL in a promise */
  gsize offset;
  gsize size;
  gboolean read_only;
  guint64 serial; /* atomic; 0 until a tape needs to know it again without keeping it alive */

  /* A slice keeps its parent alive; any other gives the block back itself. */
  VastMemRef *parent;
  VastTakeBackFunc take_back;
  gpointer allocator;

  /* A promise is the result of a pending call. It becomes a slice when the call starts, or gets an error. */
  VastClaim *promised_by; /* atomic */
  guint number;           /* among the results of that claim */
  GError *failure;
};

/* Without @take_back, the block is retired. */
VastMemRef *vast_mem_ref_new_for_block (VastBlock *block, gsize size, VastTakeBackFunc take_back,
                                        gpointer allocator);

/* As g_object_unref (), and faster for the last reference. */
void vast_mem_ref_unref (VastMemRef *self);

/* Wraps host memory for a device that shares it. Calls @destroy on @owner when done, also on failure. */
VastMemRef *vast_mem_ref_new_foreign (VastDevice *device, gpointer address, gsize size,
                                      gboolean read_only, gpointer owner, GDestroyNotify destroy,
                                      GError **error);

VastMemRef *vast_mem_ref_new_promise (VastDevice *device, gsize size);
void vast_mem_ref_keep_promise (VastMemRef *self, VastMemRef *memory);
void vast_mem_ref_break_promise (VastMemRef *self, const GError *error);

/* Gives up the memory of a kept promise that will not be used again. */
void vast_mem_ref_drop_block (VastMemRef *self);

/* After this the MemRef has a block: for a promise, it flushes the pending calls. */
gboolean vast_mem_ref_check (VastMemRef *self, GError **error);

/* Waits for the work that has been enqueued on it. */
gboolean vast_mem_ref_wait (VastMemRef *self, GError **error);

/* From now on, work on @queue that Vast does not know of is ordered with its own. The block has a handle. */
gboolean vast_mem_ref_lend (VastMemRef *self, VastQueue *queue, GError **error);

/* The MemRef that @bytes maps, or NULL if it is not a mapping. */
VastMemRef *vast_mapping_find_mem_ref (GBytes *bytes);

/* Copy a range from and to the host. @data is free again when they return. */
gboolean vast_mem_ref_upload (VastMemRef *self, gsize offset, gconstpointer data, gsize size,
                              GError **error);
gboolean vast_mem_ref_download (VastMemRef *self, gsize offset, gpointer data, gsize size,
                                GError **error);

/* Enqueues an upload from the start of @pinned, or a download to it. @event may be NULL. */
gboolean vast_transfer_pinned (VastQueue *queue, VastCommandKind kind, VastRange range,
                               VastMemRef *pinned, VastEvent **event, GError **error);

static inline VastRange
vast_mem_ref_get_range (VastMemRef *self)
{
  return (VastRange){ self->block, self->offset, self->size };
}
