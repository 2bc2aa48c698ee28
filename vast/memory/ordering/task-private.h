/* What asynchronous calls share: a worker thread enqueues the work in the caller's place, then waits. */

#pragma once

#include "vast/memory/block-private.h"

typedef struct
{
  /* Both run with the caller's queue and cancellable as the thread's own. */
  gboolean (*enqueue) (gpointer data, GError **error);
  gboolean (*wait) (gpointer data, GError **error);

  /* Gives the task's result, which is a GPtrArray or NULL, and frees the data. */
  GPtrArray *(*end) (gpointer data);
} VastTaskFuncs;

/* @data keeps the blocks alive. A cancellation returns the task at once. */
void vast_task_start (GTask *task, VastQueue *queue, const VastUse *uses, guint n_uses,
                      const VastTaskFuncs *funcs, gpointer data);
