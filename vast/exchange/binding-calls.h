/* What Python's extension calls while it holds the interpreter's lock, whose release takes a fifth of a small
 * call's time. This header is not installed, and the table may change in any release.
 *
 * No function here waits, or takes a lock whose holder could be waiting for the interpreter. Each gives NULL or
 * FALSE, and has done nothing, where it would have to or where the call is wrong. The binding then releases its
 * lock and calls the public function. */

#pragma once

#include <vast/vast.h>

typedef struct
{
  /* Gives NULL unless the routine of that name can ever run at once. */
  gconstpointer (*find_routine) (const gchar *name);

  /* @arrays has three items, which end in NULL if the routine takes fewer. */
  VastArray *(*call) (gconstpointer routine, VastArray *const *arrays);
  gboolean (*update) (VastArray *self, const gchar *operation, VastArray *value);

  /* For an index without arrays. */
  VastArray *(*get_item) (VastArray *self, const gint64 *index, gsize length);
  gboolean (*set_item) (VastArray *self, const gint64 *index, gsize length, VastArray *value);

  /* For a scalar of a float dtype, and for one of any other real dtype but uint64. */
  gboolean (*read_real) (VastArray *self, gdouble *value);
  gboolean (*read_integer) (VastArray *self, gint64 *value);

  /* Whether the getters of the shape answer at once. */
  gboolean (*knows_shape) (VastArray *self);

  gboolean (*try_unref) (VastArray *self);

  /* This one may wait. Like try_unref (), it keeps the object for a later array. */
  void (*unref) (VastArray *self);
} VastBindingCalls;

/* The table is the data of the type of arrays under this key, and so no exported symbol. */
#define VAST_BINDING_CALLS_KEY g_quark_from_static_string ("vast-binding-calls")
