/* Stand-ins on a device for the `cpu` arrays among the inputs of one call. Arrays that share memory get
 * stand-ins that share it in the same way. */

#pragma once

#include "vast/array/signature-private.h"

/* Gives a new list, in which the other inputs stand for themselves. */
GPtrArray *vast_stage (const GPtrArray *inputs, VastDevice *device, VastAllocator *allocator,
                       GError **error);

/* Waits for the work on @stand_in, and copies its elements back. */
gboolean vast_unstage (VastArray *stand_in, VastArray *original, GError **error);
