#include "vast/core/reducer-private.h"

#include <math.h>

static const VastReducerInfo reducers[] = {
#define REDUCER(id, name, state, identity, finds, ...) \
  { #name, VAST_STATE_##state, VAST_IDENTITY_##identity, VAST_REDUCER_##finds, __VA_ARGS__ },
#include "vast/core/reducers.def"
#undef REDUCER
};

const VastReducerInfo *
vast_reducer_get_info (VastReducer reducer)
{
  return &reducers[reducer];
}

static VastScalar
get_extreme (VastDType dtype, gboolean highest)
{
  guint64 sign_bit = G_GUINT64_CONSTANT (1) << (8 * vast_dtype_get_size (dtype) - 1) % 64;

  if (vast_dtype_is_float (dtype))
    return VAST_REAL (highest ? INFINITY : -INFINITY);
  if (vast_dtype_get_kind (dtype) == VAST_KIND_SIGNED)
    return VAST_NATURAL (highest ? sign_bit - 1 : sign_bit);
  return VAST_NATURAL (highest ? G_MAXUINT64 : 0);
}

VastScalar
vast_reducer_get_identity (VastReducer reducer, gint item, VastDType dtype)
{
  VastIdentity identity = item == 0 ? reducers[reducer].identity : VAST_IDENTITY_ZERO;

  if (identity == VAST_IDENTITY_ZERO || identity == VAST_IDENTITY_ONE)
    return vast_scalar_cast (VAST_INTEGER (identity == VAST_IDENTITY_ONE), dtype);
  return vast_scalar_cast (get_extreme (dtype, identity == VAST_IDENTITY_HIGHEST), dtype);
}
