/* What the precompiled loops need of the thread that runs them. */

#pragma once

#include "vast/backends/cpu/loops-private.h"

#include <fenv.h>

/* No page of memory is smaller. */
#define VAST_PAGE_SIZE 4096

/* Aligned to a line of the cache, and valid until the thread asks again. */
guint8 *vast_thread_get_scratch (gsize size);

/* Loops read whole chunks. That is harmless beyond the end of an array, as long as it reaches no further page. */
static inline gboolean
vast_chunks_stay_in_page (const guint8 *start, gsize n_lanes, gsize item_size)
{
  guintptr last = (guintptr) start + n_lanes * item_size - 1;

  return last % VAST_PAGE_SIZE + -n_lanes % VAST_CHUNK * item_size < VAST_PAGE_SIZE;
}

/* Spare lanes raise the processor's flags for invalid operations and overflows at random, and NumPy would warn of
 * those after a call of its own that reaches Vast. So a thread gets its flags back. */
#ifdef __SSE2__
typedef guint VastFloatFlags;

static inline VastFloatFlags
vast_float_flags_save (void)
{
  return __builtin_ia32_stmxcsr ();
}

static inline void
vast_float_flags_restore (VastFloatFlags flags)
{
  if ((__builtin_ia32_stmxcsr () ^ flags) & (FE_ALL_EXCEPT & ~FE_INEXACT))
    __builtin_ia32_ldmxcsr (flags);
}
#else
typedef gint VastFloatFlags;

static inline VastFloatFlags
vast_float_flags_save (void)
{
  return fetestexcept (FE_ALL_EXCEPT);
}

static inline void
vast_float_flags_restore (VastFloatFlags flags)
{
  feclearexcept (FE_ALL_EXCEPT & ~flags);
}
#endif
