/* How the tapes of a thread learn of all that it does with arrays. routines/gradients/ implements it. */

#pragma once

#include "vast/array/array-private.h"

struct _VastPrototype;

typedef struct
{
  /* Before a call of a routine, and after one that succeeded. */
  gboolean (*prepare_call) (struct _VastPrototype *prototype, VastArray *const *arrays,
                            GError **error);
  void (*note_call) (struct _VastPrototype *prototype, VastArray *const *arrays,
                     VastArray *const *results);

  /* Invokes an operation. @frozen keeps the settings that it has now. */
  gboolean (*invoke) (VastOperation *operation, VastOperation *frozen, VastArray **arrays,
                      GError **error);

  /* If a tape must see the calls of a graph, this makes them and sets @outputs. */
  gboolean (*call_graph) (VastGraphExecutor *executor, const GPtrArray *sources,
                          GPtrArray **outputs, GError **error);

  gboolean (*escape) (VastArray *array, gboolean writes, const gchar *what, GError **error);
} VastObserver;

/* NULL unless this thread has a tape. */
extern _Thread_local const VastObserver *vast_observer;

/* Precedes a use that no tape can follow. It refuses an array that a gradient depends on, and names @what. */
gboolean vast_array_escape (VastArray *self, gboolean writes, const gchar *what, GError **error);
