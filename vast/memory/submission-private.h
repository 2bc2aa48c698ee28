/* The one way that work reaches a device, ordered against all other work on the same memory. */

#pragma once

#include "vast/memory/block-private.h"

/* Enqueues commands that make these uses. If the host has views that conflict, it also waits for
 * them and hands the memory back. @event, if given, receives the event of the last command. */
gboolean vast_submit (VastQueue *queue, const VastUse *uses, guint n_uses,
                      const VastCommand *commands, guint n_commands, VastEvent **event,
                      GError **error);

/* Waits until the device has finished all that conflicts with a use by the host, and returns holding
 * the device's lock, unless it fails. */
gboolean vast_lock_when_idle (VastUse use, GError **error);
