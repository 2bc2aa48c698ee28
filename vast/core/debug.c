#include "vast/core/debug-private.h"

/* Keeps the parsed flags from being 0, which g_once_init_leave () refuses. */
#define PARSED (1U << 31)

static const GDebugKey keys[] = {
  { "no-fuse", VAST_DEBUG_NO_FUSE },     { "no-merge", VAST_DEBUG_NO_MERGE },
  { "no-reuse", VAST_DEBUG_NO_REUSE },   { "no-cache-alloc", VAST_DEBUG_NO_CACHE_ALLOC },
  { "poison", VAST_DEBUG_POISON },       { "discrete", VAST_DEBUG_DISCRETE },
  { "async-cpu", VAST_DEBUG_ASYNC_CPU }, { "no-avx2", VAST_DEBUG_NO_AVX2 },
  { "no-avx512", VAST_DEBUG_NO_AVX512 }, { "no-blas", VAST_DEBUG_NO_BLAS },
  { "no-defer", VAST_DEBUG_NO_DEFER },   { "compile-first", VAST_DEBUG_COMPILE_FIRST },
};

gboolean
vast_debug_is_on (VastDebugFlags flag)
{
  static gsize flags;

  if (g_once_init_enter (&flags))
    g_once_init_leave (
        &flags, PARSED | g_parse_debug_string (g_getenv ("VAST_DEBUG"), keys, G_N_ELEMENTS (keys)));
  return (flags & flag) != 0;
}
