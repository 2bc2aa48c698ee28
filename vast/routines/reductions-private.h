#pragma once

#include <vast/types.h>

typedef enum
{
  VAST_REDUCTION_SUM,
  VAST_REDUCTION_PROD,
  VAST_REDUCTION_MIN,
  VAST_REDUCTION_MAX,
  VAST_REDUCTION_ALL,
  VAST_REDUCTION_ANY,
  VAST_REDUCTION_ARGMIN,
  VAST_REDUCTION_ARGMAX,
  VAST_REDUCTION_COUNT_NONZERO,
  VAST_REDUCTION_MEAN,
  VAST_REDUCTION_VAR,
  VAST_REDUCTION_STD,
  VAST_REDUCTION_NORM,
} VastReduction;

VastArray *vast_reduce_all (VastReduction reduction, VastArray *x, GError **error);

/* Only var and std take a correction; for the rest it is 0. */
VastArray *vast_reduce_over (VastReduction reduction, VastArray *x, const gint64 *axes,
                             gsize n_axes, gdouble correction, gboolean keepdims, GError **error);
