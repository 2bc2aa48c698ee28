#pragma once

#include <vast/types.h>

G_BEGIN_DECLS

/**
 * VastIndexKind:
 * @VAST_INDEX_INTEGER: one position, whose axis is dropped
 * @VAST_INDEX_SLICE: evenly spaced positions
 * @VAST_INDEX_NEW_AXIS: a new axis of extent 1, which is `None` in NumPy
 * @VAST_INDEX_ELLIPSIS: all the axes that no other item takes
 * @VAST_INDEX_ARRAY: the next of the arrays that are passed beside the index
 *
 * What an item of an index selects.
 */
typedef enum
{
  VAST_INDEX_INTEGER,
  VAST_INDEX_SLICE,
  VAST_INDEX_NEW_AXIS,
  VAST_INDEX_ELLIPSIS,
  VAST_INDEX_ARRAY,
} VastIndexKind;

VAST_API GType vast_index_kind_get_type (void);

G_END_DECLS
