/* When the calling thread may touch an array's memory by itself, with no plan and no queue.
 *
 * A function that takes @may_wait gives up, when that is FALSE, at any lock whose holder could be running an
 * application's code. A binding can then call it without releasing its interpreter's lock. */

#pragma once

#include "vast/array/array-private.h"
#include "vast/array/observer-private.h"
#include "vast/graph/graph.h"
#include "vast/memory/allocation/allocator-private.h"
#include "vast/memory/ordering/claim-private.h"
#include "vast/runtime/calls/deferral-private.h"
#include "vast/runtime/profile-private.h"

static inline gboolean
vast_host_may_compute (VastDevice *device)
{
  return vast_device_get_translator (device) != NULL && device->info.target.has_float64
         && !vast_device_is_forked (device) && vast_observer == NULL && !vast_deferral_is_forced ()
         && vast_profile_get_current () == NULL;
}

/* Whether it is concrete, and neither lazy nor the result of a pending call. */
static inline gboolean
vast_array_has_block (VastArray *array)
{
  return array->kind == VAST_ARRAY_CONCRETE && g_atomic_pointer_get (&array->lazy) == NULL
         && g_atomic_pointer_get (&array->mem_ref->block) != NULL;
}

static inline gboolean
vast_host_is_contested (VastUse use, gboolean may_wait)
{
  if (!vast_block_may_be_claimed (use.block))
    return FALSE;

  g_autoptr (GMutexLocker) locker = may_wait ? vast_claims_lock () : NULL;

  return locker == NULL || vast_claims_contest (NULL, use);
}

/* Whether it has its memory, and no claim stands in the way. */
static inline gboolean
vast_host_finds_array (VastArray *array, gboolean writes)
{
  return vast_array_has_block (array)
         && !vast_host_is_contested ((VastUse){ array->mem_ref->block, writes }, TRUE);
}

/* Gives NULL if it would have to wait, and may not. */
static inline GMutexLocker *
vast_host_lock (VastDevice *device, gboolean may_wait)
{
  if (may_wait)
    return g_mutex_locker_new (&device->lock);
  return g_mutex_trylock (&device->lock) ? (GMutexLocker *) &device->lock : NULL;
}

/* Where a MemRef starts, or NULL if the host may not use it right now. It needs the device's lock. */
static inline guint8 *
vast_host_find_address (const VastMemRef *memory, gboolean writes)
{
  return vast_block_is_usable_by_host (memory->block, writes)
             ? memory->block->buffer.host + memory->offset
             : NULL;
}

/* The same for the element of an array whose indices are all 0. */
static inline guint8 *
vast_host_find_elements (const VastArray *array, gboolean writes)
{
  guint8 *start = vast_host_find_address (array->mem_ref, writes);

  return start != NULL ? start + array->layout.offset * (gint64) vast_dtype_get_size (array->dtype)
                       : NULL;
}

/* A row-major array with the extents of @shape, or NULL. */
static inline VastArray *
vast_host_new_array (VastDevice *device, VastDType dtype, const VastLayout *shape)
{
  VastMemRef *memory = vast_device_allocate (
      device, NULL, vast_layout_get_size (shape) * vast_dtype_get_size (dtype), NULL);
  VastLayout layout;

  if (memory == NULL)
    return NULL;
  vast_layout_init (&layout, shape->shape, shape->rank);

  VastArray *array = vast_array_new_view (memory, dtype, &layout, FALSE);

  vast_mem_ref_unref (memory);
  return array;
}
