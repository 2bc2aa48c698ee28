/* A prototype is a call without its memory and without the values of its scalars. It is checked and
 * traced once, and then tells each call like it what the results are. */

#pragma once

#include "vast/compiler/plan-private.h"
#include "vast/graph/routine-private.h"

/* Calls that touch no more elements than this cost less to run than to fuse. */
#define VAST_TINY_WORK 2048

/* An argument or a result. The layout of a view counts from the first element of its source. */
typedef struct
{
  VastArrayKind kind; /* unset for an argument that is absent */
  VastDType dtype;
  gboolean read_only;
  VastLayout layout;
} VastArrayType;

/* It never changes, but for its plan. */
typedef struct _VastPrototype
{
  gint64 id; /* never reused, so that it can stand in a key */
  VastCall call;
  VastDevice *device;
  guint n_arrays; /* those of the call, and then the destination of its result if it has one */
  gint written;   /* which of them it writes to, or -1 */
  guint n_results;
  VastArrayType *arrays;
  VastArrayType *results;
  gsize result_bytes;

  gboolean is_view;
  gboolean is_tiny;
  gboolean prefers_alone; /* it is deferred only behind calls that it depends on */
  gboolean has_check;
  gboolean takes_any_scalars;
  VastPlan *plan; /* atomic; for the call by itself, on arrays that do not overlap */
} VastPrototype;

/* Refuses a call that is wrong. If @has_destination, an array to write the result to follows the others. */
VastPrototype *vast_prototype_find (const VastCall *call, VastDevice *device,
                                    VastArray *const *arrays, gboolean has_destination,
                                    GError **error);
void vast_prototype_unref (VastPrototype *self);

/* Adds the call to a trace. Each result is a whole row-major temporary. */
void vast_prototype_lower (const VastPrototype *self, VastTrace *trace,
                           const VastValue *const *arrays, const VastValue **results);

/* Gives a reference to the plan of the call by itself. The inputs are its concrete arrays, and the number of
 * a scalar is its position among all. */
VastPlan *vast_prototype_plan (VastPrototype *self, VastArray *const *arrays, GError **error);

static inline gsize
vast_array_type_get_bytes (const VastArrayType *self)
{
  return vast_layout_get_size (&self->layout) * vast_dtype_get_size (self->dtype);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (VastPrototype, vast_prototype_unref)
