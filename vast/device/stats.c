#include "vast/device/stats.h"

G_DEFINE_BOXED_TYPE (VastStats, vast_stats, vast_stats_copy, vast_stats_free)

/**
 * vast_stats_copy:
 * @self: a snapshot
 *
 * Copies a snapshot.
 *
 * Returns: (transfer full): the copy
 */
VastStats *
vast_stats_copy (const VastStats *self)
{
  return g_memdup2 (self, sizeof *self);
}

/**
 * vast_stats_free: (skip)
 * @self: a snapshot
 *
 * Frees a snapshot.
 */
void
vast_stats_free (VastStats *self)
{
  g_free (self);
}
