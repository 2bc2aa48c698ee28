/* Basic indexing, from text in NumPy's notation such as "1:-1, ::2, None, ..., 3". A star stands for an array, and keeps its axis. */

#include "vast/core/error-private.h"
#include "vast/core/layout-private.h"

/* Each axis can be dropped and a new one added, beside one ellipsis. */
#define MAX_ITEMS (2 * VAST_MAX_RANK + 1)

typedef enum
{
  ITEM_INTEGER,
  ITEM_SLICE,
  ITEM_NEW_AXIS,
  ITEM_ELLIPSIS,
  ITEM_ARRAY,
  N_ITEM_KINDS,
} ItemKind;

enum
{
  START,
  STOP,
  STEP,
  N_FIELDS
};

typedef struct
{
  ItemKind kind;
  gint64 fields[N_FIELDS];
  gboolean given[N_FIELDS];
} Item;

typedef struct
{
  Item items[MAX_ITEMS];
  gint n_items;
  gint counts[N_ITEM_KINDS];
} Index;

static gboolean
accept (const gchar **cursor, const gchar *word)
{
  while (g_ascii_isspace (**cursor))
    (*cursor)++;
  if (!g_str_has_prefix (*cursor, word))
    return FALSE;
  *cursor += strlen (word);
  return TRUE;
}

static gboolean
at_end (const gchar **cursor)
{
  return accept (cursor, "") && **cursor == '\0';
}

static gboolean
parse_item (const gchar **cursor, Item *item)
{
  gint field = START;

  *item = (Item){ .kind = ITEM_ELLIPSIS };
  if (accept (cursor, "..."))
    return TRUE;
  item->kind = ITEM_ARRAY;
  if (accept (cursor, "*"))
    return TRUE;
  item->kind = ITEM_NEW_AXIS;
  if (accept (cursor, "None") || accept (cursor, "newaxis"))
    return TRUE;

  do
    {
      gchar *end;
      /* Numbers saturate, which is right for a bound and still out of range for an integer. */
      gint64 number = g_ascii_strtoll (*cursor, &end, 10);

      item->fields[field] = MAX (number, -G_MAXINT64);
      item->given[field++] = end != *cursor;
      *cursor = end;
    }
  while (field < N_FIELDS && accept (cursor, ":"));

  item->kind = field > STOP ? ITEM_SLICE : ITEM_INTEGER;
  return item->kind == ITEM_SLICE || item->given[START];
}

static gboolean
parse_index (const gchar *text, Index *index, GError **error)
{
  const gchar *cursor = text;

  while (!at_end (&cursor))
    {
      if (index->n_items == MAX_ITEMS)
        return vast_fail (error, VAST_ERROR_INDEX, "the index has more than %d items", MAX_ITEMS);

      Item *item = &index->items[index->n_items++];

      if (!parse_item (&cursor, item) || !(accept (&cursor, ",") || at_end (&cursor)))
        return vast_fail (error, VAST_ERROR_INDEX,
                          "item %d of the index [%s] is not an integer, a slice, None or ...",
                          index->n_items, text);
      index->counts[item->kind]++;
    }
  if (index->counts[ITEM_ELLIPSIS] > 1)
    return vast_fail (error, VAST_ERROR_INDEX, "the index [%s] has more than one ellipsis", text);
  return TRUE;
}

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
resolve_bound (const Item *item, gint field, gint64 extent, gboolean backwards)
{
  gint64 lowest = backwards ? -1 : 0;
  gint64 highest = lowest + extent;
  gint64 bound = item->fields[field];

  if (!item->given[field])
    return (field == START) == backwards ? highest : lowest;
  if (bound < 0)
    bound += extent;
  return CLAMP (bound, lowest, highest);
}

static gboolean
apply_slice (const VastLayout *self, gint axis, const Item *item, VastLayout *result,
             GError **error)
{
  gint64 step = item->given[STEP] ? item->fields[STEP] : 1;
  gint64 stride = self->strides[axis];

  if (step == 0)
    return vast_fail (error, VAST_ERROR_VALUE, "the step of a slice cannot be 0");
  if (self->shape[axis] == VAST_UNKNOWN)
    {
      vast_layout_append (result, VAST_UNKNOWN, stride);
      return TRUE;
    }

  gint64 start = resolve_bound (item, START, self->shape[axis], step < 0);
  gint64 stop = resolve_bound (item, STOP, self->shape[axis], step < 0);
  gint64 distance = step < 0 ? start - stop : stop - start;
  gint64 extent = distance > 0 ? (distance - 1) / ABS (step) + 1 : 0;

  if (extent > 0)
    result->offset += start * stride;
  vast_layout_append (result, extent, extent > 1 ? stride * step : stride);
  return TRUE;
}

/* Beside arrays, an integer counts as one too. Their axes go first unless all of them are neighbours. */
static void
note_array (const Index *index, const Item *item, gint source_axis, gint axis, VastStars *stars)
{
  if (item->kind != ITEM_ARRAY && item->kind != ITEM_INTEGER)
    return;
  if (stars->place < 0)
    stars->place = axis;
  else if (item > index->items && item[-1].kind != ITEM_ARRAY && item[-1].kind != ITEM_INTEGER)
    stars->place = 0;
  if (item->kind == ITEM_ARRAY)
    {
      stars->source_axes[stars->count] = source_axis;
      stars->axes[stars->count++] = axis;
    }
}

gboolean
vast_layout_select (const VastLayout *self, const gchar *index, VastLayout *result,
                    VastStars *stars, GError **error)
{
  Index parsed = { .n_items = 0 };
  gint axis = 0;

  if (!parse_index (index, &parsed, error))
    return FALSE;

  gint skipped = self->rank - parsed.counts[ITEM_INTEGER] - parsed.counts[ITEM_SLICE]
                 - parsed.counts[ITEM_ARRAY];

  if (skipped < 0)
    return vast_fail (error, VAST_ERROR_INDEX, "the index [%s] has too many items for the shape %s",
                      index, VAST_SHAPE_TEXT (self));
  if (self->rank - parsed.counts[ITEM_INTEGER] + parsed.counts[ITEM_NEW_AXIS] > VAST_MAX_RANK)
    return vast_fail (error, VAST_ERROR_INDEX, "the index [%s] gives more than %d axes", index,
                      VAST_MAX_RANK);
  if (parsed.counts[ITEM_ELLIPSIS] == 0)
    parsed.items[parsed.n_items++].kind = ITEM_ELLIPSIS;

  result->rank = stars->count = 0;
  result->offset = self->offset;
  stars->place = -1;
  for (const Item *item = parsed.items; item < parsed.items + parsed.n_items; item++)
    {
      note_array (&parsed, item, axis, result->rank, stars);
      if (item->kind == ITEM_NEW_AXIS)
        vast_layout_append (result, 1, 0);
      else if (item->kind == ITEM_ELLIPSIS || item->kind == ITEM_ARRAY)
        for (gint end = axis + (item->kind == ITEM_ARRAY ? 1 : skipped); axis < end; axis++)
          vast_layout_append (result, self->shape[axis], self->strides[axis]);
      else if (item->kind == ITEM_SLICE
                   ? !apply_slice (self, axis++, item, result, error)
                   : !apply_integer (self, axis++, item->fields[START], result, error))
        return FALSE;
    }
  return TRUE;
}

gboolean
vast_layout_index (const VastLayout *self, const gchar *index, VastLayout *result, GError **error)
{
  VastStars stars;

  if (!vast_layout_select (self, index, result, &stars, error))
    return FALSE;
  return stars.count == 0
         || vast_fail (error, VAST_ERROR_INDEX,
                       "the index [%s] has a star, which stands for an array only in select",
                       index);
}
