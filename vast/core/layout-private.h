/* Where the elements of an array lie. Offsets and strides count elements, not bytes. */

#pragma once

#include <glib.h>

#define VAST_MAX_RANK 32

/* An extent that is known only once a graph's inputs are bound. Strides mean nothing beside one. */
#define VAST_UNKNOWN (-1)

typedef struct
{
  gint rank;
  gint64 offset;
  gint64 shape[VAST_MAX_RANK];
  gint64 strides[VAST_MAX_RANK];
} VastLayout;

/* A shape as Python prints it, by value so that it can stand in an error message's arguments. */
typedef struct
{
  gchar text[VAST_MAX_RANK * 22 + 4];
} VastShapeText;

VastShapeText vast_shape_text (const gint64 *shape, gsize rank);
#define VAST_SHAPE_TEXT(layout) (vast_shape_text ((layout)->shape, (layout)->rank).text)

/* Refuses too many axes, too many elements, and negative extents. */
gboolean vast_shape_check (const gint64 *shape, gsize rank, gboolean allow_unknown, GError **error);

/* Row-major and dense, from a checked shape. */
void vast_layout_init (VastLayout *self, const gint64 *shape, gsize rank);
void vast_layout_append (VastLayout *self, gint64 extent, gint64 stride);

/* Copies only the axes that are in use. */
static inline void
vast_layout_copy (VastLayout *self, const VastLayout *other)
{
  self->rank = other->rank;
  self->offset = other->offset;
  for (gint axis = 0; axis < other->rank; axis++)
    {
      self->shape[axis] = other->shape[axis];
      self->strides[axis] = other->strides[axis];
    }
}

gint64 vast_layout_get_size (const VastLayout *self);
gboolean vast_layout_is_contiguous (const VastLayout *self);

/* The lowest and the highest offset of an element. */
void vast_layout_get_bounds (const VastLayout *self, gint64 *lowest, gint64 *highest);

gboolean vast_layout_equal (gconstpointer self, gconstpointer other);

/* Keeps one copy of each layout, so that long programs stay small and equal layouts are identical. */
GHashTable *vast_layout_set_new (void);
const VastLayout *vast_layout_set_intern (GHashTable *set, const VastLayout *layout);

/* Widens the shape of @self, which stays dense, so that @other broadcasts to it. */
gboolean vast_layout_widen (VastLayout *self, const VastLayout *other, GError **error);

/* Views. The result is never the same struct as an argument. */
gboolean vast_layout_broadcast (const VastLayout *self, const VastLayout *target,
                                VastLayout *result, GError **error);
void vast_layout_drop_axes (const VastLayout *self, guint64 axes, VastLayout *result);

/* FALSE where no strides give the shape of @target, which has the same size. */
gboolean vast_layout_reshape (const VastLayout *self, const VastLayout *target, VastLayout *result);

/* Turns an axis that may count from the end into one that does not. */
gboolean vast_axis_resolve (gint64 axis, gint rank, gint *result, GError **error);

/* The same for distinct axes, giving one bit each. */
gboolean vast_axes_resolve (const gint64 *axes, gsize n_axes, gint rank, guint64 *result,
                            GError **error);

/* A layout placed in an address space. */
typedef struct
{
  const VastLayout *layout;
  gint64 origin; /* the byte address of offset 0 */
  gint64 item_size;
} VastRegion;

/* FALSE only where the two are proved to share no byte. */
gboolean vast_regions_may_overlap (VastRegion first, VastRegion second);

/* Copies the elements of a region of host memory to a dense row-major block, or back. */
void vast_region_pack (VastRegion region, gpointer dense);
void vast_region_unpack (VastRegion region, gconstpointer dense);
