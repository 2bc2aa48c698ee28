/* A long wait runs in slices, and ends early if the thread's wait function or its current GCancellable
 * says so. The work that it waited for goes on. */

#pragma once

#include "vast/device/waiting.h"

#define VAST_WAIT_SLICE (20 * G_TIME_SPAN_MILLISECOND)

/* A poll takes a core for this long, and then sleeps between its questions. */
#define VAST_SPIN_TIME (2 * G_TIME_SPAN_MILLISECOND)

/* Asks a GPU's driver until @has_ended says so, and gives FALSE if @patience runs out first. */
gboolean vast_poll (gboolean (*has_ended) (gpointer data), gpointer data, GTimeSpan patience);

gboolean vast_wait_is_interruptible (void);

/* Is called between slices, with no lock held. */
gboolean vast_wait_goes_on (GError **error);
