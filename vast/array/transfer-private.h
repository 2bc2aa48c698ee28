#pragma once

#include "vast/array/array-private.h"

/* A row-major copy of a concrete or weak array, made by the host: it runs no kernel and is not
 * recorded. A weak scalar must fit @dtype. */
VastArray *vast_array_transfer (VastArray *self, VastDevice *device, VastDType dtype,
                                GError **error);

/* The same memory as an array of another device, where both devices share the host's. */
VastArray *vast_array_share (VastArray *self, VastDevice *device, GError **error);
