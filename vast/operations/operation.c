#include "vast/array/observer-private.h"
#include "vast/graph/dynamic-views-private.h"
#include "vast/memory/ordering/task-private.h"
#include "vast/operations/operation-private.h"

typedef struct
{
  VastOperationTraits traits;
  VastOperation *backward;
} VastOperationPrivate;

/**
 * VastOperation:
 *
 * Something that reads and writes arrays, which it is given as arguments: its outputs too.
 *
 * A subclass overrides `invokev`, and `get_access` if it does not write every array. In a graph an
 * operation is one node, which the executor invokes at each run with concrete arrays. Those are only
 * lent for the call. Any thread may invoke an operation of Vast's own.
 */
G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (VastOperation, vast_operation, G_TYPE_OBJECT)

static GPrivate executor_device;

static VastMapFlags
get_default_access (VastOperation *self, guint index, guint n_arrays)
{
  return VAST_MAP_READ | VAST_MAP_WRITE;
}

static gboolean
refuse_invocation (VastOperation *self, VastArray **arrays, GError **error)
{
  return vast_fail (error, VAST_ERROR_NOT_SUPPORTED, "%s does not override invokev",
                    G_OBJECT_TYPE_NAME (self));
}

static VastOperation **
locate_backward (VastOperation *self)
{
  return &((VastOperationPrivate *) vast_operation_get_instance_private (self))->backward;
}

static void
vast_operation_dispose (GObject *object)
{
  g_clear_object (locate_backward (VAST_OPERATION (object)));
  G_OBJECT_CLASS (vast_operation_parent_class)->dispose (object);
}

static void
vast_operation_class_init (VastOperationClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = vast_operation_dispose;
  klass->invokev = refuse_invocation;
  klass->get_access = get_default_access;
}

static void
vast_operation_init (VastOperation *self)
{
}

static VastOperationTraits *
get_traits (VastOperation *self)
{
  return &((VastOperationPrivate *) vast_operation_get_instance_private (self))->traits;
}

void
vast_operation_set_traits (VastOperation *self, const VastOperationTraits *traits)
{
  *get_traits (self) = *traits;
}

/**
 * vast_operation_set_backward:
 * @self: an operation
 * @backward: (nullable): the operation that computes its gradients, or %NULL for none
 * @error: return location for an error
 *
 * Makes an operation differentiable. @backward gets the arguments of @self, with the values that they had before
 * the call, and then a dense *adjoint* for each of those that is an array of floats or complex numbers.
 *
 * The adjoint of an argument that @self can write holds the gradient for its values after the call, and any other
 * holds zeros. @backward leaves in each adjoint the gradient for the values before the call. For a result that
 * @self only overwrites, that is zero; Vast takes it to be so if the access of that argument is only to write.
 *
 * Returns: whether it succeeded
 */
gboolean
vast_operation_set_backward (VastOperation *self, VastOperation *backward, GError **error)
{
  g_return_val_if_fail (VAST_IS_OPERATION (self), FALSE);
  g_return_val_if_fail (backward == NULL || VAST_IS_OPERATION (backward), FALSE);

  if (vast_error_is_set (error))
    return FALSE;
  if (get_traits (self)->is_made_of_routines)
    return vast_fail (error, VAST_ERROR_TYPE, "a routine has its own gradient");
  for (VastOperation *next = backward; next != NULL; next = *locate_backward (next))
    if (next == self)
      return vast_fail (error, VAST_ERROR_VALUE,
                        "an operation cannot be its own backward operation");
  g_set_object (locate_backward (self), backward);
  return TRUE;
}

/**
 * vast_operation_get_backward:
 * @self: an operation
 *
 * Gets what [method@Vast.Operation.set_backward] has set.
 *
 * Returns: (transfer none) (nullable): the backward operation
 */
VastOperation *
vast_operation_get_backward (VastOperation *self)
{
  g_return_val_if_fail (VAST_IS_OPERATION (self), NULL);

  return *locate_backward (self);
}

static VastOperation *
freeze (VastOperation *self)
{
  VastOperation *frozen =
      get_traits (self)->freeze != NULL ? get_traits (self)->freeze (self) : g_object_ref (self);

  if (frozen != self && *locate_backward (self) != NULL)
    *locate_backward (frozen) = freeze (*locate_backward (self));
  return frozen;
}

VastDevice *
vast_find_compute_device (VastArray *const *arrays)
{
  for (guint i = 0; arrays[i] != NULL; i++)
    if (arrays[i]->mem_ref != NULL && vast_array_get_device (arrays[i]) != vast_device_get_host ())
      return vast_array_get_device (arrays[i]);
  return NULL;
}

static gboolean
check_arguments (VastArray *const *arrays, gboolean is_recording, GError **error)
{
  for (guint i = 0; arrays[i] != NULL; i++)
    {
      if (!vast_array_check (arrays[i], error))
        return FALSE;
      if (!is_recording && arrays[i]->kind == VAST_ARRAY_SYMBOLIC)
        return vast_fail (error, VAST_ERROR_STATE,
                          "a symbolic array is used while its graph is not being recorded");
    }
  return TRUE;
}

/* Starts the pending calls whose results these are. */
static gboolean
give_memory (VastArray *const *arrays, GError **error)
{
  for (guint i = 0; arrays[i] != NULL; i++)
    if (arrays[i]->mem_ref != NULL
        && !(vast_array_escape (arrays[i], !arrays[i]->read_only, "an asynchronous call", error)
             && vast_mem_ref_check (arrays[i]->mem_ref, error)))
      return FALSE;
  return TRUE;
}

/* An exception in a binding arrives as FALSE with no error. */
static gboolean
call_override (VastOperation *self, VastArray **arrays, GError **error)
{
  GError *failure = NULL;

  if (VAST_OPERATION_GET_CLASS (self)->invokev (self, arrays, &failure) && failure == NULL)
    return TRUE;
  if (failure == NULL)
    return vast_fail (error, VAST_ERROR_STATE, "%s failed, and did not say why",
                      G_OBJECT_TYPE_NAME (self));
  g_propagate_error (error, failure);
  return FALSE;
}

static gboolean
record (VastOperation *self, VastGraph *graph, VastArray **arrays, GError **error)
{
  g_autoptr (VastOperation) frozen = freeze (self);
  gboolean succeeded = TRUE;

  for (guint i = 0; succeeded && arrays[i] != NULL; i++)
    succeeded = vast_graph_prepare_use (graph, arrays[i], error);
  succeeded = succeeded && vast_graph_record_operation (graph, frozen, arrays, error) != NULL;
  for (guint i = 0; succeeded && arrays[i] != NULL; i++)
    succeeded = arrays[i]->read_only || vast_graph_finish_write (graph, arrays[i], error);
  return succeeded;
}

/**
 * vast_operation_invokev: (virtual invokev)
 * @self: an operation
 * @arrays: (array zero-terminated=1): its arguments, among which may be weak scalars
 * @error: return location for an error
 *
 * Applies the operation. Work for a device is only enqueued, as that of a routine is. While a graph is
 * being recorded, this adds a node and calls no override.
 *
 * Returns: whether it succeeded
 */
gboolean
vast_operation_invokev (VastOperation *self, VastArray **arrays, GError **error)
{
  if (vast_error_is_set (error))
    return FALSE;
  g_return_val_if_fail (VAST_IS_OPERATION (self), FALSE);

  VastGraph *graph = vast_graph_get_recording ();
  VastArray *none = NULL;

  arrays = arrays != NULL ? arrays : &none;
  if (!check_arguments (arrays, graph != NULL, error))
    return FALSE;
  if ((graph == NULL && vast_observer == NULL) || get_traits (self)->is_made_of_routines)
    return call_override (self, arrays, error);
  if (graph != NULL)
    return record (self, graph, arrays, error);

  g_autoptr (VastOperation) frozen = freeze (self);

  return vast_observer->invoke (self, frozen, arrays, error);
}

/**
 * vast_operation_get_access: (virtual get_access)
 * @self: an operation
 * @index: the place of an argument
 * @n_arrays: the number of arguments
 *
 * Says whether the operation reads an argument, writes it, or both. A graph orders its nodes by this,
 * and passes an array that is only read as a read-only one. Neither, which is what a Python override
 * that raises gives, counts as both.
 *
 * Returns: the access
 */
VastMapFlags
vast_operation_get_access (VastOperation *self, guint index, guint n_arrays)
{
  g_return_val_if_fail (VAST_IS_OPERATION (self), 0);

  VastMapFlags access = VAST_OPERATION_GET_CLASS (self)->get_access (self, index, n_arrays);

  return access != 0 ? access : VAST_MAP_READ | VAST_MAP_WRITE;
}

/**
 * vast_operation_list_parameters:
 * @self: an operation
 * @error: return location for an error
 *
 * Describes the parameters of a built-in operation, or of a kernel, which is built for that. Other
 * operations give an empty list.
 *
 * Returns: (transfer full) (element-type VastParameter): the parameters, in order
 */
GList *
vast_operation_list_parameters (VastOperation *self, GError **error)
{
  g_return_val_if_fail (VAST_IS_OPERATION (self), NULL);

  return get_traits (self)->list_parameters != NULL
             ? get_traits (self)->list_parameters (self, error)
             : NULL;
}

/* What this thread was doing before an executor called an override. */
typedef struct
{
  VastDevice *device;
  VastGraph *recording;
} Scope;

static Scope
swap_scope (Scope scope)
{
  Scope previous = { g_private_get (&executor_device),
                     vast_graph_swap_recording (scope.recording) };

  g_private_set (&executor_device, scope.device);
  return previous;
}

gboolean
vast_operation_invoke_on (VastOperation *self, VastDevice *device, VastArray **arrays,
                          GError **error)
{
  Scope outer = swap_scope ((Scope){ device, NULL });
  gboolean succeeded = call_override (self, arrays, error);

  swap_scope (outer);
  return succeeded;
}

gboolean
vast_operation_build_on (VastOperation *self, VastDevice *device, GError **error)
{
  Scope outer = swap_scope ((Scope){ device, NULL });
  gboolean succeeded = get_traits (self)->build == NULL || get_traits (self)->build (self, error);

  swap_scope (outer);
  return succeeded;
}

VastMapFlags
vast_operation_get_access_on (VastOperation *self, VastDevice *device, guint index, guint n_arrays)
{
  Scope outer = swap_scope ((Scope){ device, NULL });
  VastMapFlags access = vast_operation_get_access (self, index, n_arrays);

  swap_scope (outer);
  return access;
}

VastDevice *
vast_operation_get_executor_device (void)
{
  return g_private_get (&executor_device);
}

typedef struct
{
  VastOperation *operation;
  GPtrArray *arrays; /* ends in NULL */
} Invocation;

static gboolean
enqueue_invocation (gpointer data, GError **error)
{
  Invocation *invocation = data;

  return call_override (invocation->operation, (VastArray **) invocation->arrays->pdata, error);
}

static gboolean
wait_for_invocation (gpointer data, GError **error)
{
  const GPtrArray *arrays = ((Invocation *) data)->arrays;

  for (guint i = 0; i < arrays->len; i++)
    if (VAST_ARRAY (arrays->pdata[i])->mem_ref != NULL
        && !vast_mem_ref_wait (VAST_ARRAY (arrays->pdata[i])->mem_ref, error))
      return FALSE;
  return TRUE;
}

static GPtrArray *
end_invocation (gpointer data)
{
  g_autofree Invocation *invocation = data;

  g_object_unref (invocation->operation);
  g_ptr_array_unref (invocation->arrays);
  return NULL;
}

/* Asking for the access could compile, so each array that can be written is claimed for that. */
static void
start_invocation (GTask *task, VastOperation *self, VastArray **arrays, VastDevice *device)
{
  static const VastTaskFuncs funcs = { enqueue_invocation, wait_for_invocation, end_invocation };
  g_autoptr (GArray) uses = g_array_new (FALSE, FALSE, sizeof (VastUse));
  Invocation *invocation = g_new (Invocation, 1);

  invocation->operation = freeze (self);
  invocation->arrays = g_ptr_array_new_null_terminated (1, g_object_unref, TRUE);
  for (guint i = 0; arrays[i] != NULL; i++)
    {
      g_ptr_array_add (invocation->arrays, g_object_ref (arrays[i]));
      if (arrays[i]->mem_ref != NULL)
        g_array_append_vals (uses, &(VastUse){ arrays[i]->mem_ref->block, !arrays[i]->read_only },
                             1);
    }
  vast_task_start (task, vast_queue_get_current (device), (const VastUse *) uses->data, uses->len,
                   &funcs, invocation);
}

/**
 * vast_operation_invokev_async:
 * @self: an operation
 * @arrays: (array zero-terminated=1): its arguments
 * @cancellable: (nullable): makes @callback come at once; an override finds it as the current one
 * @callback: (scope async) (nullable): called on this thread's main context when the work is done
 * @user_data: passed to @callback
 *
 * Applies the operation without blocking: a worker thread compiles, calls the overrides and waits.
 *
 * The call takes its queue and its place in the order of work now, so later work on the same arrays
 * follows it. The host must leave its views of them alone until @callback. After a cancellation, the
 * arrays that it writes are unspecified.
 */
void
vast_operation_invokev_async (VastOperation *self, VastArray **arrays, GCancellable *cancellable,
                              GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (VAST_IS_OPERATION (self));

  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);
  VastDevice *device = NULL;
  VastArray *none = NULL;
  GError *error = NULL;

  arrays = arrays != NULL ? arrays : &none;
  g_task_set_source_tag (task, vast_operation_invokev_async);
  if (vast_graph_get_recording () != NULL)
    g_set_error (&error, VAST_ERROR, VAST_ERROR_STATE,
                 "an asynchronous call cannot be recorded in a graph");
  else if (check_arguments (arrays, FALSE, &error) && give_memory (arrays, &error))
    device = vast_device_resolve (vast_find_compute_device (arrays), &error);

  if (device != NULL)
    start_invocation (task, self, arrays, device);
  else
    g_task_return_error (task, error);
}

/**
 * vast_operation_invokev_finish:
 * @self: an operation
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Ends an asynchronous call.
 *
 * Returns: whether it succeeded
 */
gboolean
vast_operation_invokev_finish (VastOperation *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), FALSE);

  GError *failure = NULL;

  g_task_propagate_pointer (G_TASK (result), &failure);
  if (failure != NULL)
    g_propagate_error (error, failure);
  return failure == NULL;
}
