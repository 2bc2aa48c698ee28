/* The view of a layout that an index selects. An array in the index keeps its axis whole. */

#include "vast/core/error-private.h"
#include "vast/core/index-private.h"

G_DEFINE_ENUM_TYPE (VastIndexKind, vast_index_kind,
                    G_DEFINE_ENUM_VALUE (VAST_INDEX_INTEGER, "integer"),
                    G_DEFINE_ENUM_VALUE (VAST_INDEX_SLICE, "slice"),
                    G_DEFINE_ENUM_VALUE (VAST_INDEX_NEW_AXIS, "new-axis"),
                    G_DEFINE_ENUM_VALUE (VAST_INDEX_ELLIPSIS, "ellipsis"),
                    G_DEFINE_ENUM_VALUE (VAST_INDEX_ARRAY, "array"))

static gboolean
apply_integer (const VastLayout *self, gint axis, gint64 position, VastLayout *result,
               GError **error)
{
  gint64 extent = self->shape[axis];

  if (extent == VAST_UNKNOWN)
    return TRUE;
  if (position < -extent || position >= extent)
    return vast_fail (error, VAST_ERROR_INDEX,
                      "index %" G_GINT64_FORMAT " is out of range for axis %d of the shape %s",
                      position, axis, VAST_SHAPE_TEXT (self));
  result->offset += (position < 0 ? position + extent : position) * self->strides[axis];
  return TRUE;
}

static gint64
resolve_bound (gint64 bound, gboolean is_start, gint64 extent, gboolean backwards)
{
  gint64 lowest = backwards ? -1 : 0;
  gint64 highest = lowest + extent;

  if (bound == VAST_OMITTED)
    return is_start == backwards ? highest : lowest;
  if (bound < 0)
    bound += extent;
  return CLAMP (bound, lowest, highest);
}

static gboolean
apply_slice (const VastLayout *self, gint axis, const VastIndexItem *item, VastLayout *result,
             GError **error)
{
  gint64 step = item->step != VAST_OMITTED ? item->step : 1;
  gint64 stride = self->strides[axis];

  if (step == 0)
    return vast_fail (error, VAST_ERROR_VALUE, "the step of a slice cannot be 0");
  if (self->shape[axis] == VAST_UNKNOWN)
    {
      vast_layout_append (result, VAST_UNKNOWN, stride);
      return TRUE;
    }

  gint64 start = resolve_bound (item->start, TRUE, self->shape[axis], step < 0);
  gint64 stop = resolve_bound (item->stop, FALSE, self->shape[axis], step < 0);
  gint64 distance = step < 0 ? start - stop : stop - start;
  gint64 extent = distance > 0 ? (distance - 1) / ABS (step) + 1 : 0;

  if (extent > 0)
    result->offset += start * stride;
  vast_layout_append (result, extent, extent > 1 ? stride * step : stride);
  return TRUE;
}

static gboolean
picks_positions (const VastIndexItem *item)
{
  return item->kind == VAST_INDEX_ARRAY || item->kind == VAST_INDEX_INTEGER;
}

/* Beside arrays, an integer counts as one too. Their axes go first unless all of them are neighbours. */
static void
note_array (const VastIndexItem *item, gint source_axis, gint axis, VastStars *stars)
{
  if (stars->place < 0)
    stars->place = axis;
  else if (!picks_positions (item - 1))
    stars->place = 0;
  if (item->kind == VAST_INDEX_ARRAY)
    {
      stars->source_axes[stars->count] = source_axis;
      stars->axes[stars->count++] = axis;
    }
}

static gboolean
refuse (const VastLayout *self, VastIndex index, const gchar *fault, GError **error)
{
  g_autofree gchar *text = vast_index_to_string (index);

  return vast_fail (error, VAST_ERROR_INDEX, "the index [%s] %s for the shape %s", text, fault,
                    VAST_SHAPE_TEXT (self));
}

static void
keep_axes (const VastLayout *self, gint *axis, gint count, VastLayout *result)
{
  for (; count > 0; count--, (*axis)++)
    vast_layout_append (result, self->shape[*axis], self->strides[*axis]);
}

gboolean
vast_layout_select (const VastLayout *self, VastIndex index, VastLayout *result, VastStars *stars,
                    GError **error)
{
  gint counts[VAST_INDEX_ARRAY + 1] = { 0 };
  gint axis = 0;

  for (gsize i = 0; i < index.n_items; i++)
    counts[index.items[i].kind]++;

  gint n_skipped =
      self->rank - counts[VAST_INDEX_INTEGER] - counts[VAST_INDEX_SLICE] - counts[VAST_INDEX_ARRAY];

  if (counts[VAST_INDEX_ELLIPSIS] > 1)
    return refuse (self, index, "has more than one ellipsis", error);
  if (n_skipped < 0)
    return refuse (self, index, "has too many items", error);
  if (self->rank - counts[VAST_INDEX_INTEGER] + counts[VAST_INDEX_NEW_AXIS] > VAST_MAX_RANK)
    return refuse (self, index, "gives more than " G_STRINGIFY (VAST_MAX_RANK) " axes", error);

  result->rank = stars->count = 0;
  result->offset = self->offset;
  stars->place = -1;
  for (gsize i = 0; i < index.n_items; i++)
    {
      const VastIndexItem *item = &index.items[i];

      if (picks_positions (item))
        note_array (item, axis, result->rank, stars);
      if (item->kind == VAST_INDEX_NEW_AXIS)
        vast_layout_append (result, 1, 0);
      else if (item->kind == VAST_INDEX_ELLIPSIS || item->kind == VAST_INDEX_ARRAY)
        keep_axes (self, &axis, item->kind == VAST_INDEX_ARRAY ? 1 : n_skipped, result);
      else if (item->kind == VAST_INDEX_SLICE
                   ? !apply_slice (self, axis++, item, result, error)
                   : !apply_integer (self, axis++, item->start, result, error))
        return FALSE;
    }
  keep_axes (self, &axis, self->rank - axis, result);
  return TRUE;
}

gboolean
vast_layout_index (const VastLayout *self, VastIndex index, VastLayout *result, GError **error)
{
  VastStars stars;

  return vast_layout_select (self, index, result, &stars, error)
         && (stars.count == 0
             || refuse (self, index, "has a star, which stands for an array only in select,",
                        error));
}
