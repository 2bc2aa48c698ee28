#include "vast/core/error.h"

G_DEFINE_ENUM_TYPE (VastError, vast_error, G_DEFINE_ENUM_VALUE (VAST_ERROR_VALUE, "value"),
                    G_DEFINE_ENUM_VALUE (VAST_ERROR_TYPE, "type"),
                    G_DEFINE_ENUM_VALUE (VAST_ERROR_INDEX, "index"),
                    G_DEFINE_ENUM_VALUE (VAST_ERROR_AXIS, "axis"),
                    G_DEFINE_ENUM_VALUE (VAST_ERROR_OVERFLOW, "overflow"),
                    G_DEFINE_ENUM_VALUE (VAST_ERROR_NO_MEMORY, "no-memory"),
                    G_DEFINE_ENUM_VALUE (VAST_ERROR_NO_DEVICE, "no-device"),
                    G_DEFINE_ENUM_VALUE (VAST_ERROR_DEVICE, "device"),
                    G_DEFINE_ENUM_VALUE (VAST_ERROR_BUILD, "build"),
                    G_DEFINE_ENUM_VALUE (VAST_ERROR_FORMAT, "format"),
                    G_DEFINE_ENUM_VALUE (VAST_ERROR_STATE, "state"),
                    G_DEFINE_ENUM_VALUE (VAST_ERROR_NOT_SUPPORTED, "not-supported"),
                    G_DEFINE_ENUM_VALUE (VAST_ERROR_LINALG, "linalg"))

/**
 * vast_error_quark:
 *
 * Gets the domain of Vast's errors.
 *
 * Returns: the domain
 */
GQuark
vast_error_quark (void)
{
  return g_quark_from_static_string ("vast-error-quark");
}
