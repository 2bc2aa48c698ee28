#include "vast/core/error-private.h"
#include "vast/core/system-private.h"
#include "vast/device/backend-private.h"

#include <stdlib.h>

#define HUGE_PAGE ((gsize) 2 << 20)

gpointer
vast_host_allocate (gsize size, GError **error)
{
  gboolean is_large = size >= 2 * HUGE_PAGE;
  gpointer memory;

  if (posix_memalign (&memory, is_large ? HUGE_PAGE : VAST_HOST_ALIGNMENT, MAX (size, 1)) != 0)
    return vast_fail_null (error, VAST_ERROR_NO_MEMORY, "the host cannot allocate %zu bytes", size);
  /* Faulting in small pages takes several times as long as filling them. */
  if (is_large)
    vast_system_use_huge_pages (memory, size);
  return memory;
}
