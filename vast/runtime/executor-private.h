#pragma once

#include "vast/compiler/plan-private.h"
#include "vast/graph/graph-private.h"
#include "vast/runtime/cache-private.h"
#include "vast/runtime/executor.h"

struct _VastGraphExecutor
{
  GObject parent_instance;

  /* The graph's, and NULL in a default-constructed object. A reference to the graph itself would be a
   * cycle, since a graph that is called keeps its executors. */
  GPtrArray *owned_nodes;
  GHashTable *layouts;

  VastDevice *device;
  GPtrArray *nodes;
  GPtrArray *sources; /* the nodes that a plan takes as inputs: the named ones, then the hidden */
  VastPorts inputs;
  VastPorts outputs;
  gboolean writes; /* to any input */
  VastCache *plans;

  GMutex lock;              /* guards the rest */
  VastArray **arrays;       /* for each source, or NULL */
  VastAllocator *allocator; /* or NULL for the device's */
  GPtrArray *results;       /* of the last run that succeeded, or NULL */
};

gboolean vast_graph_executor_check (VastGraphExecutor *self, GError **error);

/* Checks an array for an input, and gives what a run should use. */
VastArray *vast_graph_executor_admit (VastGraphExecutor *self, const VastNode *input,
                                      VastArray *array, GError **error);

/* Completes a list of the first sources with the arrays that are bound to the rest. */
gboolean vast_graph_executor_collect (VastGraphExecutor *self, GPtrArray *arrays, GError **error);

VastPlan *vast_graph_executor_plan (VastGraphExecutor *self, const VastSignature *signatures,
                                    GError **error);

/* Adds a call of an operation to a trace for a device. The plan does not own the operation. */
void vast_trace_operate (VastTrace *trace, VastOperation *operation,
                         const VastValue *const *arguments, guint n_arguments);

gboolean vast_graph_executor_has_listeners (VastGraphExecutor *self);
void vast_graph_executor_emit_progress (VastGraphExecutor *self, guint n_done, guint n_steps);
