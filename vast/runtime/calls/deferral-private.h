/* Whether a call joins this thread's pending calls. */

#pragma once

#include "vast/runtime/calls/deferral.h"
#include "vast/runtime/calls/prototype-private.h"

typedef enum
{
  VAST_DEFERRAL_DECLINED, /* the call must run by itself */
  VAST_DEFERRAL_DONE,
  VAST_DEFERRAL_FAILED, /* in starting earlier calls, or in waiting */
} VastDeferralOutcome;

/* If it is done, @results has a promise for each result. With @insists, a tiny call is deferred too. */
VastDeferralOutcome vast_defer (VastPrototype *prototype, VastArray *const *arrays,
                                VastQueue *queue, gboolean insists, VastMemRef **results,
                                GError **error);

/* A stretch of this thread's pending calls without a write. While it lasts, no memory that those calls use
 * changes. 0 stands for none. */
gint64 vast_deferral_get_epoch (void);

/* Whether this thread defers tiny calls too, as it does in a fused function. */
gboolean vast_deferral_is_forced (void);
