/* The draws that random.c shares. Each gives the numbers that its public routine gives for the key. */

#pragma once

#include "vast/routines/routines-private.h"

/* From 0 to before 1. */
const VastValue *vast_lower_random_fractions (VastTrace *trace, const VastValue *key,
                                              const VastLayout *shape, VastDType dtype);

/* Exponential ones with the mean 1. */
const VastValue *vast_lower_random_waits (VastTrace *trace, const VastValue *key,
                                          const VastLayout *shape, VastDType dtype);

/* From 0 to before @length. */
const VastValue *vast_lower_random_positions (VastTrace *trace, const VastValue *key,
                                              const VastLayout *shape, gint64 length);

/* Those of vast_random_split (). */
const VastValue *vast_lower_random_keys (VastTrace *trace, const VastValue *key,
                                         const VastLayout *shape);

/* vast_random_bits () on a device of one's choice. */
VastArray *vast_random_bits_on (VastDevice *device, VastArray *keys, VastArray *counters,
                                GError **error);
