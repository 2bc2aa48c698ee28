#include "vast/core/error-private.h"
#include "vast/core/layout-private.h"

/* Leaves room to count the bytes of the widest dtype in a gint64. */
#define MAX_ELEMENTS (G_MAXINT64 / 32)

VastShapeText
vast_shape_text (const gint64 *shape, gsize rank)
{
  VastShapeText result = { "(" };

  for (gsize axis = 0; axis < rank; axis++)
    {
      gchar extent[24] = "?";

      if (shape[axis] != VAST_UNKNOWN)
        g_snprintf (extent, sizeof extent, "%" G_GINT64_FORMAT, shape[axis]);
      g_strlcat (result.text, axis > 0 ? ", " : "", sizeof result.text);
      g_strlcat (result.text, extent, sizeof result.text);
    }
  g_strlcat (result.text, rank == 1 ? ",)" : ")", sizeof result.text);
  return result;
}

gboolean
vast_shape_check (const gint64 *shape, gsize rank, gboolean allow_unknown, GError **error)
{
  gint64 size = 1;

  if (rank > VAST_MAX_RANK)
    return vast_fail (error, VAST_ERROR_VALUE, "%zu axes are more than the limit of %d", rank,
                      VAST_MAX_RANK);
  if (rank > 0 && shape == NULL)
    return vast_fail (error, VAST_ERROR_VALUE, "the shape is NULL");

  for (gsize axis = 0; axis < rank; axis++)
    {
      if (shape[axis] < (allow_unknown ? VAST_UNKNOWN : 0))
        return vast_fail (error, VAST_ERROR_VALUE,
                          "axis %zu has the negative extent %" G_GINT64_FORMAT, axis, shape[axis]);
      if (__builtin_mul_overflow (size, MAX (shape[axis], 1), &size) || size > MAX_ELEMENTS)
        return vast_fail (error, VAST_ERROR_VALUE, "the shape %s has too many elements",
                          vast_shape_text (shape, rank).text);
    }
  return TRUE;
}

void
vast_layout_init (VastLayout *self, const gint64 *shape, gsize rank)
{
  gint64 stride = 1;

  self->rank = (gint) rank;
  self->offset = 0;
  for (gint axis = self->rank - 1; axis >= 0; axis--)
    {
      self->shape[axis] = shape[axis];
      self->strides[axis] = stride;
      stride *= MAX (shape[axis], 1);
    }
}

void
vast_layout_append (VastLayout *self, gint64 extent, gint64 stride)
{
  g_assert (self->rank < VAST_MAX_RANK);

  self->shape[self->rank] = extent;
  self->strides[self->rank++] = stride;
}

gint64
vast_layout_get_size (const VastLayout *self)
{
  gint64 size = 1;
  gboolean unknown = FALSE;

  for (gint axis = 0; axis < self->rank; axis++)
    {
      unknown |= self->shape[axis] == VAST_UNKNOWN;
      size *= ABS (self->shape[axis]);
    }
  return unknown && size != 0 ? VAST_UNKNOWN : size;
}

gboolean
vast_layout_is_contiguous (const VastLayout *self)
{
  gint64 stride = 1;

  for (gint axis = self->rank - 1; axis >= 0; axis--)
    {
      if (self->shape[axis] != 1 && self->strides[axis] != stride)
        return vast_layout_get_size (self) == 0;
      stride *= self->shape[axis];
    }
  return TRUE;
}

void
vast_layout_get_bounds (const VastLayout *self, gint64 *lowest, gint64 *highest)
{
  *lowest = *highest = self->offset;
  for (gint axis = 0; axis < self->rank; axis++)
    *(self->strides[axis] < 0 ? lowest : highest) +=
        MAX (self->shape[axis] - 1, 0) * self->strides[axis];
}

static guint
hash_layout (gconstpointer self)
{
  const VastLayout *layout = self;
  guint64 hash = layout->offset;

  for (gint axis = 0; axis < layout->rank; axis++)
    hash = (hash * 1000003 + layout->shape[axis]) * 1000003 + layout->strides[axis];
  return (guint) (hash ^ hash >> 32);
}

gboolean
vast_layout_equal (gconstpointer self, gconstpointer other)
{
  const VastLayout *a = self;
  const VastLayout *b = other;

  if (a->rank != b->rank || a->offset != b->offset)
    return FALSE;
  for (gint axis = 0; axis < a->rank; axis++)
    if (a->shape[axis] != b->shape[axis] || a->strides[axis] != b->strides[axis])
      return FALSE;
  return TRUE;
}

GHashTable *
vast_layout_set_new (void)
{
  return g_hash_table_new_full (hash_layout, vast_layout_equal, g_free, NULL);
}

const VastLayout *
vast_layout_set_intern (GHashTable *set, const VastLayout *layout)
{
  VastLayout *kept = g_hash_table_lookup (set, layout);

  if (kept == NULL)
    g_hash_table_add (set, kept = g_memdup2 (layout, sizeof *layout));
  return kept;
}

/* The extent of an axis counted from the end, 1 being the last; missing axes have extent 1. */
static gint64
extent_from_end (const VastLayout *self, gint place)
{
  return place <= self->rank ? self->shape[self->rank - place] : 1;
}

gboolean
vast_layout_widen (VastLayout *self, const VastLayout *other, GError **error)
{
  gint rank = MAX (self->rank, other->rank);
  gint64 shape[VAST_MAX_RANK] = { 0 };

  for (gint axis = 0; axis < rank; axis++)
    {
      gint64 a = extent_from_end (self, rank - axis);
      gint64 b = extent_from_end (other, rank - axis);

      if (a == b || b == 1 || (b == VAST_UNKNOWN && a != 1))
        shape[axis] = a;
      else if (a == 1 || a == VAST_UNKNOWN)
        shape[axis] = b;
      else
        return vast_fail (error, VAST_ERROR_VALUE, "the shapes %s and %s do not broadcast together",
                          VAST_SHAPE_TEXT (self), VAST_SHAPE_TEXT (other));
    }
  if (!vast_shape_check (shape, rank, TRUE, error))
    return FALSE;
  vast_layout_init (self, shape, rank);
  return TRUE;
}

gboolean
vast_layout_broadcast (const VastLayout *self, const VastLayout *target, VastLayout *result,
                       GError **error)
{
  gint added = target->rank - self->rank;
  gboolean fits = added >= 0;

  result->rank = 0;
  result->offset = self->offset;
  for (gint axis = 0; fits && axis < target->rank; axis++)
    {
      gint64 from = extent_from_end (self, target->rank - axis);
      gint64 to = target->shape[axis];

      fits = from == to || from == 1 || from == VAST_UNKNOWN || to == VAST_UNKNOWN;
      vast_layout_append (result, to, from == 1 ? 0 : self->strides[axis - added]);
    }
  if (!fits)
    return vast_fail (error, VAST_ERROR_VALUE, "the shape %s does not broadcast to %s",
                      VAST_SHAPE_TEXT (self), VAST_SHAPE_TEXT (target));
  return TRUE;
}

void
vast_layout_drop_axes (const VastLayout *self, guint64 axes, VastLayout *result)
{
  result->rank = 0;
  result->offset = self->offset;
  for (gint axis = 0; axis < self->rank; axis++)
    if (!(axes >> axis & 1))
      vast_layout_append (result, self->shape[axis], self->strides[axis]);
}

gboolean
vast_layout_reshape (const VastLayout *self, const VastLayout *target, VastLayout *result)
{
  gint source = self->rank - 1;
  gint64 left = 1; /* elements of the current evenly spaced run that no new axis has taken */
  gint64 stride = 1;

  vast_layout_init (result, target->shape, target->rank);
  result->offset = self->offset;
  if (vast_layout_get_size (self) <= 0 || vast_layout_get_size (target) <= 0)
    return TRUE;

  for (gint axis = target->rank - 1; axis >= 0; axis--)
    {
      for (; left % target->shape[axis] != 0; source--)
        {
          if (self->shape[source] == 1)
            continue;
          if (left == 1)
            stride = self->strides[source];
          else if (self->strides[source] != stride * left)
            return FALSE;
          left *= self->shape[source];
        }
      result->strides[axis] = stride;
      stride *= target->shape[axis];
      left /= target->shape[axis];
    }
  return TRUE;
}

gboolean
vast_axis_resolve (gint64 axis, gint rank, gint *result, GError **error)
{
  if (axis < -rank || axis >= rank)
    return vast_fail (error, VAST_ERROR_AXIS,
                      "axis %" G_GINT64_FORMAT " is out of range for an array of rank %d", axis,
                      rank);
  *result = (gint) (axis < 0 ? axis + rank : axis);
  return TRUE;
}

gboolean
vast_axes_resolve (const gint64 *axes, gsize n_axes, gint rank, guint64 *result, GError **error)
{
  *result = 0;
  for (gsize i = 0; i < n_axes; i++)
    {
      gint axis;

      if (!vast_axis_resolve (axes[i], rank, &axis, error))
        return FALSE;
      if (*result >> axis & 1)
        return vast_fail (error, VAST_ERROR_VALUE, "axis %d is given twice", axis);
      *result |= G_GUINT64_CONSTANT (1) << axis;
    }
  return TRUE;
}
