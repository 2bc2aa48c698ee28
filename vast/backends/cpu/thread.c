#include "vast/backends/cpu/thread-private.h"

#include "vast/kernel/schedule-private.h"

typedef struct
{
  gsize size;
  _Alignas(VAST_CACHE_LINE) guint8 bytes[];
} Scratch;

guint8 *
vast_thread_get_scratch (gsize size)
{
  static GPrivate own = G_PRIVATE_INIT (g_aligned_free);
  Scratch *scratch = g_private_get (&own);

  if (scratch == NULL || scratch->size < size)
    {
      scratch = g_aligned_alloc0 (1, sizeof *scratch + size, VAST_CACHE_LINE);
      scratch->size = size;
      g_private_replace (&own, scratch);
    }
  return scratch->bytes;
}
