/* Indices as callers give them: in NumPy's notation, which C, Vala and graph files use, or as items. */

#include "vast/core/error-private.h"
#include "vast/core/index-private.h"

static const gchar *const words[] = {
  [VAST_INDEX_NEW_AXIS] = "None",
  [VAST_INDEX_ELLIPSIS] = "...",
  [VAST_INDEX_ARRAY] = "*",
};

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

/* Numbers saturate, which is right for a bound and still out of range for a position. */
static gint64
parse_number (const gchar **cursor)
{
  const gchar *start = *cursor;
  gint64 number = g_ascii_strtoll (start, (gchar **) cursor, 10);

  return *cursor != start ? MAX (number, -G_MAXINT64) : VAST_OMITTED;
}

static gboolean
parse_item (const gchar **cursor, VastIndexItem *item)
{
  for (item->kind = VAST_INDEX_NEW_AXIS; item->kind <= VAST_INDEX_ARRAY; item->kind++)
    if (accept (cursor, words[item->kind])
        || (item->kind == VAST_INDEX_NEW_AXIS && accept (cursor, "newaxis")))
      return TRUE;

  item->start = parse_number (cursor);
  item->kind = accept (cursor, ":") ? VAST_INDEX_SLICE : VAST_INDEX_INTEGER;
  if (item->kind == VAST_INDEX_INTEGER)
    return item->start != VAST_OMITTED;
  item->stop = parse_number (cursor);
  item->step = accept (cursor, ":") ? parse_number (cursor) : VAST_OMITTED;
  return TRUE;
}

gboolean
vast_index_check (VastIndex index, GError **error)
{
  if (index.n_items > VAST_MAX_INDEX_ITEMS)
    return vast_fail (error, VAST_ERROR_INDEX, "the index has more than %d items",
                      VAST_MAX_INDEX_ITEMS);
  for (gsize i = 0; i < index.n_items; i++)
    if (index.items == NULL || (guint64) index.items[i].kind > VAST_INDEX_ARRAY)
      return vast_fail (error, VAST_ERROR_INDEX, "item %zu of the index is of no known kind",
                        i + 1);
  return TRUE;
}

GArray *
vast_index_parse (const gchar *text, GError **error)
{
  g_autoptr (GArray) items = g_array_new (FALSE, TRUE, sizeof (VastIndexItem));
  const gchar *cursor = text;

  if (vast_error_is_set (error))
    return NULL;
  if (text == NULL)
    return vast_fail_null (error, VAST_ERROR_TYPE, "the argument 'index' is missing");
  while (items->len <= VAST_MAX_INDEX_ITEMS && !at_end (&cursor))
    {
      g_array_set_size (items, items->len + 1);
      if (!parse_item (&cursor, &g_array_index (items, VastIndexItem, items->len - 1))
          || !(accept (&cursor, ",") || at_end (&cursor)))
        return vast_fail_null (error, VAST_ERROR_INDEX,
                               "item %u of the index [%s] is not an integer, a slice, None or ...",
                               items->len, text);
    }
  return vast_index_check (VAST_INDEX_OF (items), error) ? g_steal_pointer (&items) : NULL;
}

static void
append_number (GString *text, const gchar *before, gint64 number)
{
  g_string_append (text, before);
  if (number != VAST_OMITTED)
    g_string_append_printf (text, "%" G_GINT64_FORMAT, number);
}

gchar *
vast_index_to_string (VastIndex index)
{
  GString *text = g_string_new (NULL);

  for (const VastIndexItem *item = index.items; item < index.items + index.n_items; item++)
    {
      g_string_append (text, item > index.items ? ", " : "");
      if (item->kind > VAST_INDEX_SLICE)
        g_string_append (text, words[item->kind]);
      else
        append_number (text, "", item->start);
      if (item->kind == VAST_INDEX_SLICE)
        append_number (text, ":", item->stop);
      if (item->kind == VAST_INDEX_SLICE && item->step != VAST_OMITTED)
        append_number (text, ":", item->step);
    }
  return g_string_free (text, FALSE);
}
