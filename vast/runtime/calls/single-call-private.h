/* One call that runs by itself, with nothing fused into it. */

#pragma once

#include "vast/runtime/calls/prototype-private.h"

typedef struct
{
  VastPrototype *prototype;
  VastArray *const *arrays;
  VastQueue *queue;

  /* What the run sets. An interrupted wait fails a call that is enqueued, and so has its results. */
  gboolean is_enqueued;
  VastMemRef *results[VAST_MAX_RESULTS];
} VastSingleCall;

gboolean vast_single_call_run (VastSingleCall *self, GError **error);
void vast_single_call_clear (VastSingleCall *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (VastSingleCall, vast_single_call_clear)
