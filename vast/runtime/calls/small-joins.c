/* Joining small arrays along their first axis, on the calling thread. A script does so to make an array of a list of
 * numbers or rows, or to append to one, whose length then changes from call to call. */

#include "vast/runtime/calls/host-access-private.h"
#include "vast/runtime/calls/prototype-private.h"
#include "vast/runtime/calls/small-calls-private.h"

static gboolean
fits_first (VastArray *piece, const VastArray *first, gint n_free_axes)
{
  const VastLayout *layout = &piece->layout;

  return piece->dtype == first->dtype && piece->device == first->device
         && layout->rank == first->layout.rank && layout->rank >= n_free_axes
         && memcmp (layout->shape + n_free_axes, first->layout.shape + n_free_axes,
                    (layout->rank - n_free_axes) * sizeof (gint64))
                == 0
         && vast_layout_is_contiguous (layout);
}

static gboolean
is_at_hand (VastArray *piece)
{
  return VAST_IS_ARRAY (piece)
         && (vast_array_is_inline (piece) || vast_host_finds_array (piece, FALSE));
}

static gboolean
measure (VastArray *const *pieces, gsize n_pieces, gboolean stacks, VastLayout *shape)
{
  gint64 extents[VAST_MAX_RANK + 1] = { 0 };

  for (gsize i = 0; i < n_pieces; i++)
    {
      if (!is_at_hand (pieces[i]) || !fits_first (pieces[i], pieces[0], !stacks)
          || vast_layout_get_size (&pieces[i]->layout) > VAST_TINY_WORK)
        return FALSE;
      if (__builtin_add_overflow (extents[0], stacks ? 1 : pieces[i]->layout.shape[0], extents))
        return FALSE;
    }

  const VastLayout *first = &pieces[0]->layout;

  if (first->rank + stacks > VAST_MAX_RANK)
    return FALSE;
  memcpy (extents + 1, first->shape + !stacks, (first->rank - !stacks) * sizeof (gint64));
  vast_layout_init (shape, extents, first->rank + stacks);
  return vast_layout_get_size (shape) > 0;
}

static gboolean
copy_pieces (VastArray *const *pieces, gsize n_pieces, VastArray *result)
{
  g_autoptr (GMutexLocker) locker = vast_host_lock (result->device, TRUE);
  guint8 *next = vast_host_find_elements (result, TRUE);

  for (gsize i = 0; next != NULL && i < n_pieces; i++)
    {
      gsize size = vast_layout_get_size (&pieces[i]->layout) * vast_dtype_get_size (result->dtype);
      gconstpointer from = vast_array_is_inline (pieces[i])
                               ? (gconstpointer) &pieces[i]->element
                               : vast_host_find_elements (pieces[i], FALSE);

      next = from != NULL ? (guint8 *) memcpy (next, from, size) + size : NULL;
    }
  return next != NULL;
}

VastArray *
vast_join_small (VastArray *const *pieces, gsize n_pieces, gboolean stacks)
{
  VastLayout shape;

  if (pieces == NULL || n_pieces == 0 || !measure (pieces, n_pieces, stacks, &shape)
      || !vast_host_may_compute (pieces[0]->device))
    return NULL;

  g_autoptr (VastArray) result = vast_host_new_array (pieces[0]->device, pieces[0]->dtype, &shape);

  if (result == NULL || !copy_pieces (pieces, n_pieces, result))
    return NULL;
  VAST_COUNT (result->device, launches, 1);
  return g_steal_pointer (&result);
}
