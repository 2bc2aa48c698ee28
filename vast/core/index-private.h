/* What stands between the brackets in NumPy, as a list of items and as text. */

#pragma once

#include "vast/core/index.h"
#include "vast/core/layout-private.h"

/* Each axis can be dropped and a new one added, beside one ellipsis. */
#define VAST_MAX_INDEX_ITEMS (2 * VAST_MAX_RANK + 1)

/* Public functions take a list of these as a flat list of numbers. */
typedef struct
{
  gint64 kind;
  gint64 start; /* or the position of an integer */
  gint64 stop;
  gint64 step;
} VastIndexItem;

#define VAST_OMITTED G_MININT64
#define VAST_SLICE(start, stop, step) ((VastIndexItem){ VAST_INDEX_SLICE, start, stop, step })
#define VAST_WHOLE_AXIS VAST_SLICE (VAST_OMITTED, VAST_OMITTED, VAST_OMITTED)

typedef struct
{
  const VastIndexItem *items;
  gsize n_items;
} VastIndex;

#define VAST_INDEX_OF(array) ((VastIndex){ (const VastIndexItem *) (array)->data, (array)->len })

/* Reads text such as "1:-1, ::2, None, ..., 3", in which a star stands for an array. Gives the items. */
GArray *vast_index_parse (const gchar *text, GError **error);
gchar *vast_index_to_string (VastIndex index);

/* Refuses an index that is too long, or has an item of no known kind. */
gboolean vast_index_check (VastIndex index, GError **error);

/* Where the arrays of an index fall. */
typedef struct
{
  gint count;
  gint axes[VAST_MAX_RANK]; /* of the view, which keeps them whole */
  gint source_axes[VAST_MAX_RANK];
  gint place; /* of the arrays' own axes, among the others of the view */
} VastStars;

/* The view that an index selects. Only the first takes an index with arrays. */
gboolean vast_layout_select (const VastLayout *self, VastIndex index, VastLayout *result,
                             VastStars *stars, GError **error);
gboolean vast_layout_index (const VastLayout *self, VastIndex index, VastLayout *result,
                            GError **error);
