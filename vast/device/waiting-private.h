/* A long wait runs in slices, and ends early if the thread's wait function or its current GCancellable
 * says so. The work that it waited for goes on. */

#pragma once

#include "vast/device/waiting.h"

#define VAST_WAIT_SLICE (20 * G_TIME_SPAN_MILLISECOND)

gboolean vast_wait_is_interruptible (void);

/* Is called between slices, with no lock held. */
gboolean vast_wait_goes_on (GError **error);
