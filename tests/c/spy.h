/* Stands between the library and what it calls, to count handles and to plant failures. */

#pragma once

#include <vast/vast.h>

typedef enum
{
  SPY_ALLOCATION,
  SPY_COMPILE,
  SPY_ENQUEUE,
  SPY_WRITE,
  SPY_LATE_ALLOCATION, /* a launch lacks memory */
} SpyCall;

/* For one device, before its first use. */
void spy_watch (VastDevice *device);

/* Lets @n_spared calls of a kind pass. The next fails, and if @persists so do all after it. */
void spy_plant (SpyCall kind, gint n_spared, gboolean persists);

/* Ends that, and tells whether a call has failed. */
gboolean spy_relent (void);

/* From now on, each kernel allows at most this many work-items in a group. */
void spy_limit_groups (gsize size);

/* The buffers, queues, events and files that are open. */
gint spy_count_handles (void);
