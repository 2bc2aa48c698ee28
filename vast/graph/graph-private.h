/* A graph is a list of nodes in program order. Nodes are added, and never removed. */

#pragma once

#include "vast/graph/graph.h"
#include "vast/graph/routine-private.h"

typedef enum
{
  VAST_NODE_INPUT,
  VAST_NODE_CAPTURE,  /* an array that the caller may still change */
  VAST_NODE_CONSTANT, /* an array that only the graph has */
  VAST_NODE_SCALAR,
  VAST_NODE_CALL,      /* its value is the first result */
  VAST_NODE_RESULT,    /* a further result of the call that precedes it */
  VAST_NODE_OPERATION, /* has no value */
} VastNodeKind;

#define VAST_NO_NODE G_MAXUINT

typedef struct
{
  VastNodeKind kind;
  guint number;
  gchar *name; /* of an input, or the id that a file gave the node */

  /* Its value, as far as recording can tell. */
  VastDType dtype;
  const VastLayout *layout;
  gboolean read_only;
  guint base;          /* the node whose memory it may share */
  gboolean is_written; /* through any view */
  gboolean is_scalar;  /* of an output */
  gboolean is_dynamic_view;
  guint n_writes_seen; /* by a dynamic view, when it last equalled its source */

  VastArray *array; /* captured or constant */
  VastScalar scalar;
  VastCall call;
  VastOperation *operation;
  guint *arguments; /* the nodes that a call or an operation takes */
  guint n_arguments;
} VastNode;

/* Named nodes, in the order in which they were added. */
typedef struct
{
  GPtrArray *names;
  GHashTable *nodes;
  GHashTable *positions; /* of the names */
} VastPorts;

struct _VastGraph
{
  GObject parent_instance;

  GPtrArray *nodes;
  VastPorts inputs;
  VastPorts outputs;
  GHashTable *captures; /* from an array to its node */
  GHashTable *layouts;
  guint n_writes;
  gint is_recording; /* atomic */
  VastGraph *outer;  /* what its thread was recording before */
};

VastNode *vast_graph_add_node (VastGraph *self, VastNodeKind kind, VastDType dtype,
                               const VastLayout *layout, gboolean read_only);
VastArray *vast_graph_new_symbol (VastGraph *self, const VastNode *node);

/* The node that stands for an array, which is added if the array is concrete or weak. */
VastNode *vast_graph_find_node (VastGraph *self, VastArray *array);

/* Refuses a symbolic array of another graph. */
gboolean vast_graph_check_owns (VastGraph *self, VastArray *array, GError **error);

/* Adds a checked call, and gives its symbolic results: for a write, the destination. */
gboolean vast_graph_record (VastGraph *self, const VastCall *call, VastArray *const *arrays,
                            VastArray **results, GError **error);

/* Adds a node for checked arrays, which end in NULL. */
VastNode *vast_graph_record_operation (VastGraph *self, VastOperation *operation,
                                       VastArray *const *arrays, GError **error);

/* Sets the graph that this thread records in, which may be NULL, and gives the previous one. */
VastGraph *vast_graph_swap_recording (VastGraph *graph);

void vast_ports_init (VastPorts *self);
void vast_ports_clear (VastPorts *self);
void vast_ports_add (VastPorts *self, const gchar *name, VastNode *node);

static inline VastNode *
vast_ports_get (const VastPorts *self, guint index)
{
  return g_hash_table_lookup (self->nodes, self->names->pdata[index]);
}

static inline guint
vast_ports_get_position (const VastPorts *self, const gchar *name)
{
  return GPOINTER_TO_UINT (g_hash_table_lookup (self->positions, name));
}

/* @role is "input" or "output". */
gboolean vast_ports_check_new_name (const VastPorts *ports, const gchar *role, const gchar *name,
                                    GError **error);
VastNode *vast_ports_lookup (const VastPorts *self, const gchar *role, const gchar *name,
                             GError **error);

static inline VastNode *
vast_graph_get_node (VastGraph *self, guint number)
{
  return self->nodes->pdata[number];
}
