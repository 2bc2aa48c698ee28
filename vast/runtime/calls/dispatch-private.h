#pragma once

#include "vast/graph/routine-private.h"

/* Records a call if this thread is recording a graph, and else defers or enqueues it. @device is for a
 * call without concrete arrays, and may be NULL. A write gives its destination. */
VastArray *vast_dispatch (const VastCall *call, VastDevice *device, VastArray *const *arrays,
                          GError **error);

/* The same for a routine with several results. A failure leaves @results as they were. */
gboolean vast_dispatch_several (const VastCall *call, VastDevice *device, VastArray *const *arrays,
                                VastArray **results, GError **error);

/* Runs a small call if that takes no wait of any kind. Otherwise it gives NULL, having done nothing. */
VastArray *vast_dispatch_at_once (const VastCall *call, VastArray *const *arrays);

/* Records or defers a call, also a tiny one. Gives NULL, having done nothing, if the call is wrong or would
 * have to run by itself. */
VastArray *vast_dispatch_deferred (const VastCall *call, VastArray *const *arrays);

/* A call that writes its result to @destination, which it gives. It is never recorded. */
VastArray *vast_dispatch_into (const VastCall *call, VastArray *const *arrays,
                               VastArray *destination, GError **error);

/* Refuses an array that is not on @device, unless that is NULL: then it becomes the array's. */
gboolean vast_unify_device (VastDevice **device, VastArray *array, GError **error);
