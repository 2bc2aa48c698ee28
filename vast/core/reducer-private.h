/* The table of reducers.def, which explains its columns. */

#pragma once

#include "vast/core/scalar-private.h"

typedef enum
{
#define REDUCER(id, ...) VAST_REDUCER_##id,
#include "vast/core/reducers.def"
#undef REDUCER
  VAST_N_REDUCERS,
} VastReducer;

typedef enum
{
  VAST_STATE_VALUE,
  VAST_STATE_SUM,
  VAST_STATE_POSITION, /* its values have 4 or 8 bytes, and its positions are signed integers of that size */
} VastReducerState;

typedef enum
{
  VAST_IDENTITY_ZERO,
  VAST_IDENTITY_ONE,
  VAST_IDENTITY_LOWEST,
  VAST_IDENTITY_HIGHEST,
} VastIdentity;

typedef struct
{
  const gchar *name;
  VastReducerState state;
  VastIdentity identity;
  VastReducer finds;
  const gchar *on_integers;
  const gchar *on_floats;
} VastReducerInfo;

/* An accumulator has a value, and perhaps a position. A reduction has one operand for each. */
#define VAST_MAX_STATE 2

const VastReducerInfo *vast_reducer_get_info (VastReducer reducer);

/* Where the value (@item 0) or the position (@item 1) of an accumulator starts. The position 0 is right if no
 * term is better than the identity, and loses otherwise. */
VastScalar vast_reducer_get_identity (VastReducer reducer, gint item, VastDType dtype);
