/* Gradients of graphs. Both differentiating a graph and calling one under a tape make its calls again. */

#include "vast/operations/operation-private.h"
#include "vast/routines/gradients/tape-private.h"
#include "vast/runtime/executor-private.h"

static gboolean
mark_checkpoint (gboolean ends, GError **error)
{
  if (vast_error_is_set (error))
    return FALSE;
  if (vast_graph_get_recording () != NULL)
    {
      g_autoptr (VastArray) nothing =
          vast_dispatch (&(VastCall){ vast_checkpoint_routine, { VAST_FLAG_OPTION (ends) } }, NULL,
                         VAST_ARRAYS (NULL), error);

      return nothing != NULL;
    }
  for (VastTape *tape = vast_current_tape; tape != NULL; tape = tape->outer)
    vast_tape_add_entry (
        tape, (VastEntry){ ends ? VAST_ENTRY_END_CHECKPOINT : VAST_ENTRY_BEGIN_CHECKPOINT }, NULL);
  return TRUE;
}

/**
 * vast_checkpoint_begin:
 * @error: return location for an error
 *
 * Begins a stretch of calls, such as a step of a simulation, that a backward pass computes again. Until then it
 * keeps only the arrays that the stretch starts from. Pairs of this and [func@Vast.checkpoint_end] may be nested.
 * They do nothing where no gradient is taken.
 *
 * Returns: whether it succeeded
 */
gboolean
vast_checkpoint_begin (GError **error)
{
  return mark_checkpoint (FALSE, error);
}

/**
 * vast_checkpoint_end:
 * @error: return location for an error
 *
 * Ends what [func@Vast.checkpoint_begin] began.
 *
 * Returns: whether it succeeded
 */
gboolean
vast_checkpoint_end (GError **error)
{
  return mark_checkpoint (TRUE, error);
}

/* @values has an array for each earlier node that has a value, and gets those of this one. */
static gboolean
repeat_node (const VastNode *node, VastDevice *device, VastArray **values, GError **error)
{
  g_autofree VastArray **arrays = g_new0 (VastArray *, node->n_arguments + VAST_MAX_ARRAYS + 1);

  for (guint i = 0; i < node->n_arguments; i++)
    arrays[i] = node->arguments[i] != VAST_NO_NODE ? values[node->arguments[i]] : NULL;
  if (node->kind == VAST_NODE_SCALAR)
    values[node->number] = vast_array_new_weak (node->scalar);
  if (node->kind == VAST_NODE_OPERATION)
    return vast_operation_invokev (node->operation, arrays, error);
  if (node->call.routine == vast_checkpoint_routine)
    return mark_checkpoint (node->call.options[0].integer != 0, error);
  return node->kind != VAST_NODE_CALL
         || vast_dispatch_several (&node->call, device, arrays, values + node->number, error);
}

static GPtrArray *
make_room (const GPtrArray *nodes)
{
  GPtrArray *values = vast_arrays_new ();

  g_ptr_array_set_size (values, (gint) nodes->len);
  return values;
}

gboolean
vast_tapes_call_graph (VastGraphExecutor *executor, const GPtrArray *sources, GPtrArray **outputs,
                       GError **error)
{
  gboolean is_active = FALSE;

  for (VastTape *tape = vast_current_tape; tape != NULL; tape = tape->outer)
    for (guint i = 0; i < sources->len; i++)
      is_active |= vast_tape_is_active (tape, sources->pdata[i]);
  if (!is_active)
    return TRUE;

  g_autoptr (GPtrArray) values = make_room (executor->nodes);

  for (guint i = 0; i < sources->len; i++)
    values->pdata[((const VastNode *) executor->sources->pdata[i])->number] =
        g_object_ref (sources->pdata[i]);
  for (guint i = 0; i < executor->nodes->len; i++)
    {
      const VastNode *node = executor->nodes->pdata[i];

      if (node->call.routine == vast_variable_routine)
        return vast_fail (error, VAST_ERROR_NOT_SUPPORTED,
                          "a call of a graph that takes gradients itself has no gradient; "
                          "Graph.differentiate gives the next order");
      if (!repeat_node (node, executor->device, (VastArray **) values->pdata, error))
        return FALSE;
    }
  *outputs = g_ptr_array_new_with_free_func (g_object_unref);
  for (guint i = 0; i < executor->outputs.names->len; i++)
    g_ptr_array_add (*outputs,
                     g_object_ref (values->pdata[vast_ports_get (&executor->outputs, i)->number]));
  return TRUE;
}

GPtrArray *
vast_record_backward (const GPtrArray *variables, VastArray *const *outputs,
                      VastArray *const *cotangents, guint n_outputs, GError **error)
{
  g_autoptr (GPtrArray) arrays = g_ptr_array_new ();
  g_autoptr (GPtrArray) gradients = vast_arrays_new ();

  g_ptr_array_extend (arrays, (GPtrArray *) variables, NULL, NULL);
  for (guint i = 0; i < 2 * n_outputs; i++)
    if (cotangents[i % n_outputs] != NULL)
      g_ptr_array_add (arrays, i < n_outputs ? outputs[i] : cotangents[i - n_outputs]);

  g_autoptr (VastArray) nothing = vast_dispatch_list (
      (VastCall){ vast_backward_routine, { VAST_INTEGER_OPTION (variables->len) } }, NULL,
      (VastArray *const *) arrays->pdata, arrays->len, error);

  for (guint i = 0; nothing != NULL && i < variables->len; i++)
    g_ptr_array_add (gradients, vast_dispatch (&(VastCall){ .routine = vast_gradient_of_routine },
                                               NULL, VAST_ARRAYS (variables->pdata[i]), error));
  return nothing != NULL && !g_ptr_array_find (gradients, NULL, NULL) ? g_steal_pointer (&gradients)
                                                                      : NULL;
}

typedef struct
{
  VastGraph *original;
  VastGraph *graph;
  const gchar *output;
  const gchar *const *inputs;
  GPtrArray *values; /* for each node of the original */
  GPtrArray *variables;
} Derivation;

static gboolean
check_names (const Derivation *self, GError **error)
{
  const VastNode *output =
      vast_ports_lookup (&self->original->outputs, "output", self->output, error);

  if (output == NULL)
    return FALSE;
  if (output->layout->rank != 0 || !vast_dtype_is_float (output->dtype))
    return vast_fail (error, VAST_ERROR_TYPE,
                      "the output '%s' is an array of %s with the shape %s, and not one float",
                      self->output, vast_dtype_get_name (output->dtype),
                      VAST_SHAPE_TEXT (output->layout));
  if (self->inputs == NULL || self->inputs[0] == NULL)
    return vast_fail (error, VAST_ERROR_VALUE, "it needs the name of at least one input");
  for (const gchar *const *name = self->inputs; *name != NULL; name++)
    {
      const VastNode *input = vast_ports_lookup (&self->original->inputs, "input", *name, error);

      if (input == NULL)
        return FALSE;
      if (!vast_dtype_is_inexact (input->dtype))
        return vast_fail (error, VAST_ERROR_TYPE, "the input '%s' holds %s, which has no gradient",
                          *name, vast_dtype_get_name (input->dtype));
      if (g_strv_contains (name + 1, *name))
        return vast_fail (error, VAST_ERROR_VALUE, "the input '%s' is named twice", *name);
    }
  return TRUE;
}

static gboolean
add_sources (Derivation *self, GError **error)
{
  for (guint i = 0; i < self->original->nodes->len; i++)
    {
      const VastNode *node = vast_graph_get_node (self->original, i);

      if (node->array != NULL)
        {
          self->values->pdata[i] = g_object_ref (node->array);
          vast_graph_find_node (self->graph, node->array)->kind = node->kind;
        }
      else if (node->kind == VAST_NODE_INPUT)
        self->values->pdata[i] = vast_graph_add_input (
            self->graph, node->name, node->dtype, node->layout->shape, node->layout->rank, error);
    }
  for (const gchar *const *name = self->inputs; *name != NULL; name++)
    {
      guint number = vast_ports_lookup (&self->original->inputs, "input", *name, NULL)->number;
      g_autoptr (VastArray) input = self->values->pdata[number];

      self->values->pdata[number] = vast_dispatch (&(VastCall){ .routine = vast_variable_routine },
                                                   NULL, VAST_ARRAYS (input), error);
      g_ptr_array_add (self->variables, self->values->pdata[number]);
    }
  return *error == NULL;
}

static gboolean
add_outputs (Derivation *self, const GPtrArray *gradients, GError **error)
{
  const VastPorts *outputs = &self->original->outputs;

  for (guint i = 0; i < outputs->names->len; i++)
    vast_graph_add_output (self->graph, outputs->names->pdata[i],
                           self->values->pdata[vast_ports_get (outputs, i)->number], error);
  for (guint i = 0; i < gradients->len; i++)
    {
      g_autofree gchar *name = g_strconcat ("grad_", self->inputs[i], NULL);
      g_autofree gchar *longer = g_strconcat (name, "_of_", self->output, NULL);

      vast_graph_add_output (self->graph,
                             g_hash_table_contains (outputs->nodes, name) ? longer : name,
                             gradients->pdata[i], error);
    }
  return *error == NULL;
}

static gboolean
write_back (Derivation *self, GError **error)
{
  for (guint i = 0; *error == NULL && i < self->variables->len; i++)
    if (vast_ports_lookup (&self->original->inputs, "input", self->inputs[i], NULL)->is_written)
      {
        g_autoptr (VastArray) input = vast_graph_get_input (self->graph, self->inputs[i], error);
        g_autoptr (VastArray) written =
            vast_dispatch (&(VastCall){ .routine = vast_write_back_routine }, NULL,
                           VAST_ARRAYS (input, self->variables->pdata[i]), error);
      }
  return *error == NULL;
}

static gboolean
derive (Derivation *self, GError **error)
{
  VastArray **values = (VastArray **) self->values->pdata;

  if (!add_sources (self, error))
    return FALSE;
  for (guint i = 0; i < self->original->nodes->len; i++)
    if (!repeat_node (vast_graph_get_node (self->original, i), NULL, values, error))
      return FALSE;

  guint output = vast_ports_lookup (&self->original->outputs, "output", self->output, NULL)->number;
  g_autoptr (VastArray) one = vast_array_new_int (1);
  g_autoptr (GPtrArray) gradients =
      vast_record_backward (self->variables, &values[output], &one, 1, error);

  return gradients != NULL && write_back (self, error) && add_outputs (self, gradients, error);
}

/**
 * vast_graph_differentiate:
 * @self: a graph
 * @output: the name of an output that is one float
 * @inputs: (array zero-terminated=1): the names of inputs that hold floats or complex numbers
 * @error: return location for an error
 *
 * Makes a graph that does all that this one does, and also gives the gradients of @output. That for the input `x`
 * is a further output, `grad_x`, or `grad_x_of_OUTPUT` if that name is taken. It is the gradient for the values that
 * the input has at the start of a run.
 *
 * The backward pass is worked out for the shapes of a run, so a routine that has no gradient fails the first run.
 *
 * Returns: (transfer full): the new graph
 */
VastGraph *
vast_graph_differentiate (VastGraph *self, const gchar *output, const gchar *const *inputs,
                          GError **error)
{
  g_return_val_if_fail (VAST_IS_GRAPH (self) && output != NULL, NULL);

  if (vast_error_is_set (error))
    return NULL;

  g_autoptr (VastGraph) graph = vast_graph_new ();
  g_autoptr (GPtrArray) values = make_room (self->nodes);
  g_autoptr (GPtrArray) variables = g_ptr_array_new ();
  Derivation derivation = { self, graph, output, inputs, values, variables };
  GError *failure = NULL;

  if (check_names (&derivation, &failure) && vast_graph_begin (graph, &failure))
    {
      derive (&derivation, &failure);
      vast_graph_end (graph, &failure);
    }
  if (failure == NULL)
    return g_steal_pointer (&graph);
  g_propagate_prefixed_error (error, failure, "differentiate: ");
  return NULL;
}
