#include "vast/core/version.h"

/**
 * vast_get_version:
 *
 * Gets the release of the library that is running.
 *
 * Returns: three numbers, as in "1.2.0"
 */
const gchar *
vast_get_version (void)
{
  return VAST_VERSION;
}
