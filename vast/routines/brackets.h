#pragma once

#include <vast/types.h>

G_BEGIN_DECLS

#define VAST_TYPE_ITERATOR (vast_iterator_get_type ())

VAST_API
G_DECLARE_FINAL_TYPE (VastIterator, vast_iterator, VAST, ITERATOR, GObject)

G_END_DECLS
