#pragma once

#include <glib.h>

/* The keys of VAST_DEBUG, which docs/devices.md describes. */
typedef enum
{
  VAST_DEBUG_NO_FUSE = 1 << 0,
  VAST_DEBUG_NO_MERGE = 1 << 1,
  VAST_DEBUG_NO_REUSE = 1 << 2,
  VAST_DEBUG_NO_CACHE_ALLOC = 1 << 3,
  VAST_DEBUG_POISON = 1 << 4,
  VAST_DEBUG_DISCRETE = 1 << 5,
  VAST_DEBUG_ASYNC_CPU = 1 << 6,
  VAST_DEBUG_NO_AVX2 = 1 << 7,
  VAST_DEBUG_NO_AVX512 = 1 << 8,
  VAST_DEBUG_NO_BLAS = 1 << 9,
  VAST_DEBUG_COMPILE_FIRST = 1 << 14,
  VAST_DEBUG_NO_DEFER = 1 << 15,
} VastDebugFlags;

gboolean vast_debug_is_on (VastDebugFlags flag);
