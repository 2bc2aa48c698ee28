#pragma once

#include "vast/array/routine-private.h"

/* Records a call if this thread is recording a graph, and else enqueues it. @device is for a call
 * without concrete arrays, and may be NULL. A write gives its destination. */
VastArray *vast_dispatch (const VastCall *call, VastDevice *device, VastArray *const *arrays,
                          GError **error);

/* Refuses an array that is not on @device, unless that is NULL: then it becomes the array's. */
gboolean vast_unify_device (VastDevice **device, VastArray *array, GError **error);
