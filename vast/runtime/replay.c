/* Traces a graph for the inputs of a run, which gives every node its true shape and strides. */

#include "vast/ir/journal-private.h"
#include "vast/operations/kernel-operation-private.h"
#include "vast/runtime/executor-private.h"

static void
replay_call (VastTrace *trace, const VastNode *node, const VastValue **values)
{
  const VastRoutine *routine = node->call.routine;
  g_autofree const VastValue **arrays =
      g_new0 (const VastValue *, VAST_MAX_ARRAYS + node->call.n_more_arrays);

  for (guint i = 0; i < node->n_arguments; i++)
    if (node->arguments[i] != VAST_NO_NODE)
      arrays[i] = values[node->arguments[i]];
  trace->routine_name = routine->name;
  vast_call_lower (&node->call, trace, arrays, &values[node->number]);
  if (node->name != NULL)
    g_prefix_error (&trace->error, "node '%s': %s: ", node->name, routine->name);
  else
    g_prefix_error (&trace->error, "%s: ", routine->name);
}

void
vast_trace_operate (VastTrace *trace, VastOperation *operation, const VastValue *const *arguments,
                    guint n_arguments)
{
  g_autofree VastMapFlags *access = g_new (VastMapFlags, n_arguments);
  VastInvocation invocation = { vast_operation_is_plain_kernel (operation) ? VAST_STEP_USER_KERNEL
                                                                           : VAST_STEP_OPERATION,
                                .operation = operation };

  /* Else a plan would be kept that only guesses at the kernel's access. */
  if (trace->error != NULL || !vast_operation_build_on (operation, trace->device, &trace->error))
    return;
  for (guint i = 0; i < n_arguments; i++)
    access[i] = vast_operation_get_access_on (operation, trace->device, i, n_arguments);
  (trace->journal != NULL ? trace->journal->invoke
                          : vast_trace_invoke) (trace, invocation, arguments, access, n_arguments);
}

static void
replay_operation (VastTrace *trace, const VastNode *node, const VastValue *const *values)
{
  g_autofree const VastValue **arguments = g_new (const VastValue *, node->n_arguments);

  for (guint i = 0; i < node->n_arguments; i++)
    arguments[i] = values[node->arguments[i]];
  vast_trace_operate (trace, node->operation, arguments, node->n_arguments);
}

static void
replay (VastGraphExecutor *self, VastTrace *trace, const VastSignature *signatures)
{
  g_autofree const VastValue **values = g_new0 (const VastValue *, self->nodes->len);

  for (guint i = 0; i < self->sources->len; i++)
    {
      VastSignature signature = signatures[i];

      signature.read_only |= i >= self->inputs.names->len;
      values[((const VastNode *) self->sources->pdata[i])->number] =
          vast_trace_add_input (trace, &signature);
    }
  for (guint i = 0; trace->error == NULL && i < self->nodes->len; i++)
    {
      const VastNode *node = self->nodes->pdata[i];

      if (node->kind == VAST_NODE_SCALAR)
        values[i] = vast_trace_scalar (trace, node->scalar);
      else if (node->kind == VAST_NODE_CALL)
        replay_call (trace, node, values);
      else if (node->kind == VAST_NODE_OPERATION)
        replay_operation (trace, node, values);
    }
  for (guint i = 0; trace->error == NULL && i < self->outputs.names->len; i++)
    vast_trace_add_output (trace, values[vast_ports_get (&self->outputs, i)->number]);
}

static VastPlan *
make_plan (VastGraphExecutor *self, const VastSignature *signatures, GError **error)
{
  g_autoptr (VastTrace) trace = vast_trace_new (self->device);

  replay (self, trace, signatures);
  return vast_plan_new (trace, self->device, error);
}

VastPlan *
vast_graph_executor_plan (VastGraphExecutor *self, const VastSignature *signatures, GError **error)
{
  VastKey key;

  vast_key_init (&key);
  for (guint i = 0; i < self->sources->len; i++)
    vast_key_append_signature (&key, &signatures[i]);

  VastPlan *plan = vast_cache_lookup (self->plans, &key);

  if (plan == NULL && (plan = make_plan (self, signatures, error)) != NULL)
    vast_cache_insert (self->plans, &key, plan);
  vast_key_clear (&key);
  return plan;
}
