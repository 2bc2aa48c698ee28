#pragma once

#include <vast/types.h>

G_BEGIN_DECLS

#define VAST_TYPE_ITERATOR (vast_iterator_get_type ())

VAST_API
G_DECLARE_FINAL_TYPE (VastIterator, vast_iterator, VAST, ITERATOR, GObject)

VAST_API VastArray *vast_array_index_at (VastArray *self, gint64 i, gint64 j, gint64 k, gint64 l,
                                         gint64 m, gint64 n, GError **error);
VAST_API VastArray *vast_array_slice (VastArray *self, gint64 start, gint64 end, GError **error);
VAST_API VastIterator *vast_array_iterator (VastArray *self);
VAST_API VastArray *vast_iterator_next_value (VastIterator *self, GError **error);

G_END_DECLS
