#pragma once

#include <vast/types.h>

G_BEGIN_DECLS

#define VAST_ERROR (vast_error_quark ())
#define VAST_TYPE_ERROR (vast_error_get_type ())

/**
 * VastError:
 * @VAST_ERROR_VALUE: a shape, device, name or other value does not fit the call
 * @VAST_ERROR_TYPE: a dtype or kind of array does not fit the call
 * @VAST_ERROR_INDEX: an index is out of range or malformed
 * @VAST_ERROR_AXIS: an axis is out of range
 * @VAST_ERROR_OVERFLOW: a number does not fit its dtype
 * @VAST_ERROR_NO_MEMORY: the device is out of memory
 * @VAST_ERROR_NO_DEVICE: the device asked for is absent
 * @VAST_ERROR_DEVICE: the driver reported a failure
 * @VAST_ERROR_BUILD: a kernel did not compile
 * @VAST_ERROR_FORMAT: a file is truncated or malformed
 * @VAST_ERROR_STATE: the object is not ready for this call
 * @VAST_ERROR_NOT_SUPPORTED: Vast, or this device, cannot do what is asked
 * @VAST_ERROR_LINALG: a matrix does not suit the call: it is singular, say, or not square
 *
 * The errors of Vast. File access and cancellation give `G_IO_ERROR` instead.
 */
typedef enum
{
  VAST_ERROR_VALUE,
  VAST_ERROR_TYPE,
  VAST_ERROR_INDEX,
  VAST_ERROR_AXIS,
  VAST_ERROR_OVERFLOW,
  VAST_ERROR_NO_MEMORY,
  VAST_ERROR_NO_DEVICE,
  VAST_ERROR_DEVICE,
  VAST_ERROR_BUILD,
  VAST_ERROR_FORMAT,
  VAST_ERROR_STATE,
  VAST_ERROR_NOT_SUPPORTED,
  VAST_ERROR_LINALG,
} VastError;

VAST_API GType vast_error_get_type (void);
VAST_API GQuark vast_error_quark (void);

G_END_DECLS
