#pragma once

#include <vast/types.h>

G_BEGIN_DECLS

/**
 * VastWaitFunc:
 * @user_data: (closure): what was given with the function
 *
 * Is asked, every 20 ms of a wait for a device, whether to go on.
 *
 * Returns: %FALSE to make the call that waits fail with `G_IO_ERROR_CANCELLED`
 */
typedef gboolean (*VastWaitFunc) (gpointer user_data);

VAST_API void vast_set_wait_func (VastWaitFunc func, gpointer user_data, GDestroyNotify destroy);
VAST_API void vast_wait_for_workers (void);
VAST_API gint vast_get_context_fd (GMainContext *context);

G_END_DECLS
