#pragma once

#include "vast/array/array-private.h"
#include "vast/operations/operation.h"
#include "vast/operations/parameter.h"

/* What Vast's own classes add to the virtual functions. Each entry may be NULL or FALSE. */
typedef struct
{
  GList *(*list_parameters) (VastOperation *self, GError **error);

  /* Compiles all that `get_access` needs. */
  gboolean (*build) (VastOperation *self, GError **error);

  /* What a graph or a worker keeps, so that it does not see later changes to the settings. */
  VastOperation *(*freeze) (VastOperation *self);

  /* It only calls routines, which record themselves. */
  gboolean is_made_of_routines;
} VastOperationTraits;

void vast_operation_set_traits (VastOperation *self, const VastOperationTraits *traits);

/* For an executor on @device: nothing is recorded, and kernels compile for that device. */
gboolean vast_operation_invoke_on (VastOperation *self, VastDevice *device, VastArray **arrays,
                                   GError **error);
gboolean vast_operation_build_on (VastOperation *self, VastDevice *device, GError **error);
VastMapFlags vast_operation_get_access_on (VastOperation *self, VastDevice *device, guint index,
                                           guint n_arrays);

/* The device of such a call on this thread, or NULL. */
VastDevice *vast_operation_get_executor_device (void);

static inline guint
vast_count_arrays (VastArray *const *arrays)
{
  return arrays != NULL ? g_strv_length ((gchar **) arrays) : 0;
}

/* The device of the first array that is not on `cpu`, or NULL. */
VastDevice *vast_find_compute_device (VastArray *const *arrays);
