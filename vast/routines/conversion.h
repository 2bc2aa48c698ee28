#pragma once

#include <vast/core/dtype.h>

G_BEGIN_DECLS

#define VAST_TYPE_COPY_MODE (vast_copy_mode_get_type ())

/**
 * VastCopyMode:
 * @VAST_COPY_IF_NEEDED: share the memory if that is possible
 * @VAST_COPY_ALWAYS: make a copy
 * @VAST_COPY_NEVER: share the memory, or fail
 *
 * Whether a result has memory of its own.
 */
typedef enum
{
  VAST_COPY_IF_NEEDED,
  VAST_COPY_ALWAYS,
  VAST_COPY_NEVER,
} VastCopyMode;

VAST_API GType vast_copy_mode_get_type (void);

G_END_DECLS
