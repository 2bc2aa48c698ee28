#pragma once

#include <vast/types.h>

G_BEGIN_DECLS

#define VAST_TYPE_STATS (vast_stats_get_type ())

typedef struct _VastStats VastStats;

/**
 * VastStats:
 * @kernels_compiled: kernels built from source, also in the background, which leaves out those found in a cache
 * @launches: steps that have been run or enqueued, on either tier
 * @bytes_uploaded: bytes copied from the host to the device
 * @bytes_downloaded: bytes copied from the device to the host
 * @driver_allocations: buffers that the driver was asked for
 * @live_bytes: memory in use, rounded up to the allocator's size classes
 * @cached_bytes: memory that is kept for reuse
 * @peak_bytes: the most that @live_bytes has been
 *
 * A snapshot of one device's counters in this process. Only Vast allocates one, since it may gain
 * fields at its end.
 */
struct _VastStats
{
  guint64 kernels_compiled;
  guint64 launches;
  guint64 bytes_uploaded;
  guint64 bytes_downloaded;
  guint64 driver_allocations;
  guint64 live_bytes;
  guint64 cached_bytes;
  guint64 peak_bytes;
};

VAST_API GType vast_stats_get_type (void);
VAST_API VastStats *vast_stats_copy (const VastStats *self);
VAST_API void vast_stats_free (VastStats *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (VastStats, vast_stats_free)

G_END_DECLS
