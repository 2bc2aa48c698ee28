/* The class; tape-private.h explains the method. */

#include "vast/graph/graph-private.h"
#include "vast/routines/gradients/tape-private.h"
#include "vast/runtime/calls/deferral.h"

/**
 * VastTape:
 *
 * Takes the gradients of plain calls, which run as ever and may branch and loop on values.
 *
 * ```c
 * g_autoptr (VastTape) tape = vast_tape_new ();
 * vast_tape_begin (tape, &error);
 * g_autoptr (VastArray) x = vast_tape_watch (tape, start, &error);
 * g_autoptr (VastArray) squares = vast_square (x, &error);
 * g_autoptr (VastArray) loss = vast_sum (squares, &error);
 * vast_tape_add_output (tape, loss, &error);
 * VastArray **gradients = vast_tape_differentiate (tape, FALSE, &n_gradients, &error);
 * ```
 *
 * A tape sees the calls of the thread that began it. Tapes may be nested, for higher orders, and may be used while
 * a graph is being recorded. Only one thread at a time may use a tape.
 */
G_DEFINE_FINAL_TYPE (VastTape, vast_tape, G_TYPE_OBJECT)

static void
clear_watch (gpointer data)
{
  g_clear_object (&((VastWatch *) data)->original);
  g_clear_object (&((VastWatch *) data)->copy);
}

static void
clear_output (gpointer data)
{
  g_clear_object (&((VastTapeOutput *) data)->symbol);
}

static void
vast_tape_finalize (GObject *object)
{
  VastTape *self = VAST_TAPE (object);

  vast_tape_clear_entries (self);
  g_array_unref (self->watches);
  g_array_unref (self->outputs);
  g_clear_object (&self->graph);
  g_clear_error (&self->failure);
  G_OBJECT_CLASS (vast_tape_parent_class)->finalize (object);
}

static void
vast_tape_class_init (VastTapeClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = vast_tape_finalize;
}

static void
vast_tape_init (VastTape *self)
{
  vast_tape_init_entries (self);
  self->watches = g_array_new (FALSE, FALSE, sizeof (VastWatch));
  g_array_set_clear_func (self->watches, clear_watch);
  self->outputs = g_array_new (FALSE, FALSE, sizeof (VastTapeOutput));
  g_array_set_clear_func (self->outputs, clear_output);
}

/**
 * vast_tape_new:
 *
 * Creates a tape, which can record once.
 *
 * Returns: (transfer full): the tape
 */
VastTape *
vast_tape_new (void)
{
  return g_object_new (VAST_TYPE_TAPE, NULL);
}

/**
 * vast_tape_begin:
 * @self: a new tape
 * @error: return location for an error
 *
 * Starts to follow this thread's calls, until [method@Vast.Tape.differentiate] or [method@Vast.Tape.end]. They are
 * deferred as they are after [func@Vast.fuse_begin].
 *
 * Returns: whether it succeeded
 */
gboolean
vast_tape_begin (VastTape *self, GError **error)
{
  g_return_val_if_fail (VAST_IS_TAPE (self), FALSE);

  if (vast_error_is_set (error))
    return FALSE;
  if (self->state != VAST_TAPE_NEW)
    return vast_fail (error, VAST_ERROR_STATE, "a tape records only once");
  self->state = VAST_TAPE_RECORDING;
  g_set_object (&self->graph, vast_graph_get_recording ());
  if (self->graph == NULL)
    {
      vast_tape_push (self);
      vast_fuse_begin (NULL, 0);
    }
  return TRUE;
}

/**
 * vast_tape_is_recording:
 *
 * Checks whether a tape follows this thread's plain calls.
 *
 * Returns: whether one does
 */
gboolean
vast_tape_is_recording (void)
{
  return vast_current_tape != NULL;
}

static gboolean
is_recording (const VastTape *self)
{
  return self->state == VAST_TAPE_RECORDING && (self->graph != NULL || self == vast_current_tape);
}

static gboolean
check_recording (const VastTape *self, GError **error)
{
  return !vast_error_is_set (error)
         && ((is_recording (self) && self->graph == vast_graph_get_recording ())
             || vast_fail (error, VAST_ERROR_STATE,
                           "the tape is not the one that this thread is recording"));
}

static gboolean
check_array (VastTape *self, VastArray *array, GError **error)
{
  if (!vast_array_check (array, error))
    return FALSE;
  if (self->graph != NULL || array->kind == VAST_ARRAY_WEAK)
    return TRUE;
  return vast_array_check_has_memory (array, error)
         && vast_unify_device (&self->device, array, error);
}

/**
 * vast_tape_watch:
 * @self: a tape that is recording
 * @array: an array of floats or complex numbers
 * @error: return location for an error
 *
 * Adds a variable, for which the tape gives a gradient. The calls must use the result in place of @array, which
 * itself counts as a constant. What they write to the variable reaches @array when the tape ends.
 *
 * Returns: (transfer full): the variable
 */
VastArray *
vast_tape_watch (VastTape *self, VastArray *array, GError **error)
{
  g_return_val_if_fail (VAST_IS_TAPE (self), NULL);

  if (!check_recording (self, error) || !check_array (self, array, error))
    return NULL;
  if (array->kind == VAST_ARRAY_WEAK || !vast_dtype_is_inexact (array->dtype))
    return vast_fail_null (
        error, VAST_ERROR_TYPE,
        "a gradient is taken for an array of floats or complex numbers, not for %s",
        array->kind == VAST_ARRAY_WEAK ? "a weak scalar" : vast_dtype_get_name (array->dtype));

  VastWatch watch = { .copy = self->graph != NULL
                                  ? vast_dispatch (&(VastCall){ .routine = vast_variable_routine },
                                                   NULL, VAST_ARRAYS (array), error)
                                  : vast_astype (array, array->dtype, error) };

  if (watch.copy == NULL)
    return NULL;
  watch.original = g_object_ref (array);
  if (self->graph == NULL)
    {
      watch.copy->read_only = array->read_only;
      watch.slot = vast_tape_add_unary (self, VAST_ENTRY_VARIABLE, array);
      vast_tape_bind (self, watch.copy, watch.slot, TRUE);
      vast_tape_get_memory (self, array)->is_watched = TRUE;
    }
  g_array_append_val (self->watches, watch);
  return g_object_ref (watch.copy);
}

/**
 * vast_tape_add_output:
 * @self: a tape that is recording
 * @array: the array, as it is now
 * @error: return location for an error
 *
 * Declares a result of which the tape gives gradients. The tape does not hold the array. If nothing else does when
 * the tape ends, the calls that are still pending run only once, together with the backward pass.
 *
 * Returns: whether it succeeded
 */
gboolean
vast_tape_add_output (VastTape *self, VastArray *array, GError **error)
{
  g_return_val_if_fail (VAST_IS_TAPE (self), FALSE);

  if (!check_recording (self, error) || !check_array (self, array, error))
    return FALSE;

  VastTapeOutput output = { .type = { array->kind, array->dtype, .layout = array->layout } };

  if (self->graph == NULL)
    output.slot = vast_tape_add_unary (self, VAST_ENTRY_COPY, array);
  else if ((output.symbol = vast_astype (array, array->dtype, error)) == NULL)
    return FALSE;
  g_array_append_val (self->outputs, output);
  return TRUE;
}

static gboolean
is_written (VastTape *self, const VastWatch *watch)
{
  if (self->graph == NULL)
    return vast_tape_find_memory (self, watch->copy)->is_written;
  return !watch->copy->read_only
         && vast_graph_get_node (self->graph, watch->copy->node)->is_written;
}

static gboolean
write_back (VastTape *self, const VastWatch *watch, GError **error)
{
  if (self->graph != NULL)
    {
      g_autoptr (VastArray) written =
          vast_dispatch (&(VastCall){ .routine = vast_write_back_routine }, NULL,
                         VAST_ARRAYS (watch->original, watch->copy), error);

      return written != NULL;
    }
  for (guint i = 0; i < self->watches->len; i++)
    {
      const VastWatch *other = &g_array_index (self->watches, VastWatch, i);

      if (other != watch && vast_views_overlap (other->original, watch->original))
        return vast_fail (
            error, VAST_ERROR_VALUE,
            "two arrays that are differentiated overlap, and one is written; pass a copy");
    }
  return vast_tape_save_memory (self, watch->original, error)
         && vast_array_assign (watch->original, watch->copy, error);
}

/* After a failure, the writes that were made still reach the caller's arrays. */
static gboolean
stop (VastTape *self, gboolean saves_sources, GError **error)
{
  gboolean had_failed = vast_error_is_set (error);

  if (!is_recording (self))
    return check_recording (self, error);

  g_autoptr (VastTape) kept = g_object_ref (self);
  GError *failure = NULL;

  if (self->graph == NULL)
    vast_tape_pop (self);
  for (guint i = 0; failure == NULL && i < self->watches->len; i++)
    {
      VastWatch *watch = &g_array_index (self->watches, VastWatch, i);

      if ((watch->is_written = is_written (self, watch)))
        write_back (self, watch, &failure);
    }
  if (saves_sources && failure == NULL && !had_failed)
    vast_tape_save_sources (self, &failure);
  for (guint i = 0; self->graph == NULL && i < self->watches->len; i++)
    clear_watch (&g_array_index (self->watches, VastWatch, i));
  if (self->graph == NULL)
    vast_fuse_end (&failure);
  if (failure == NULL)
    failure = g_steal_pointer (&self->failure);
  self->state = failure == NULL && !had_failed ? VAST_TAPE_ENDED : VAST_TAPE_SPENT;
  if (failure != NULL)
    g_propagate_error (had_failed ? NULL : error, failure);
  return self->state == VAST_TAPE_ENDED;
}

/**
 * vast_tape_end:
 * @self: the tape that this thread began last
 * @error: return location for an error
 *
 * Stops recording, also if @error is already set. The tape copies the arrays that its calls have read, so that
 * [method@Vast.Tape.pull_back] may come at any later time.
 *
 * Returns: whether it succeeded, and @error was not set
 */
gboolean
vast_tape_end (VastTape *self, GError **error)
{
  g_return_val_if_fail (VAST_IS_TAPE (self), FALSE);

  return stop (self, TRUE, error);
}

/**
 * vast_tape_has_written:
 * @self: a tape that has ended
 * @variable: the position of a variable, in the order in which they were added
 *
 * Checks whether the calls wrote to a variable, and so to the array that it stood for.
 *
 * Returns: whether they did
 */
gboolean
vast_tape_has_written (VastTape *self, guint variable)
{
  g_return_val_if_fail (VAST_IS_TAPE (self), FALSE);

  return variable < self->watches->len
         && g_array_index (self->watches, VastWatch, variable).is_written;
}

gboolean
vast_tape_check_ended (VastTape *self, GError **error)
{
  if (vast_error_is_set (error))
    return FALSE;
  if (self->state != VAST_TAPE_ENDED)
    return vast_fail (error, VAST_ERROR_STATE, "the tape %s",
                      self->state == VAST_TAPE_SPENT ? "has failed or has given its gradients"
                                                     : "has not ended");
  if (self->graph != vast_graph_get_recording ())
    return vast_fail (
        error, VAST_ERROR_STATE,
        "a tape gives gradients only where it was recorded: in the same graph, or outside any");
  return self->watches->len > 0
         || vast_fail (error, VAST_ERROR_VALUE, "there is no array to take a gradient for");
}

static GPtrArray *
record_in_graph (VastTape *self, VastArray *const *cotangents, gboolean with_value, GError **error)
{
  g_autoptr (GPtrArray) variables = g_ptr_array_new ();
  g_autofree VastArray **outputs = g_new0 (VastArray *, self->outputs->len + 1);

  for (guint i = 0; i < self->watches->len; i++)
    g_ptr_array_add (variables, g_array_index (self->watches, VastWatch, i).copy);
  for (guint i = 0; i < self->outputs->len; i++)
    outputs[i] = g_array_index (self->outputs, VastTapeOutput, i).symbol;

  GPtrArray *results =
      vast_record_backward (variables, outputs, cotangents, self->outputs->len, error);

  if (results != NULL && with_value)
    g_ptr_array_add (results, g_object_ref (outputs[0]));
  return results;
}

GPtrArray *
vast_tape_compute (VastTape *self, VastArray *const *cotangents, gboolean with_value,
                   GError **error)
{
  GPtrArray *results = (self->graph != NULL ? record_in_graph : vast_tape_play) (self, cotangents,
                                                                                 with_value, error);

  for (guint i = 0; results != NULL && i < results->len; i++)
    VAST_ARRAY (results->pdata[i])->is_scalar = VAST_ARRAY (results->pdata[i])->layout.rank == 0;
  return results;
}

static VastArray **
hand_over (GPtrArray *arrays, gsize *count)
{
  *count = arrays != NULL ? arrays->len : 0;
  return arrays != NULL ? vast_arrays_finish (arrays) : NULL;
}

/**
 * vast_tape_differentiate:
 * @self: the tape that this thread began last, with one output that is one float
 * @with_value: whether to give the value of the output too, after the gradients
 * @n_results: (out): the number of arrays
 * @error: return location for an error
 *
 * Stops recording, also if @error is already set, and computes the gradients. Unlike [method@Vast.Tape.end] it
 * copies nothing, and the tape has no further use.
 *
 * Returns: (array length=n_results) (transfer full): a gradient for each variable in order, followed by %NULL
 */
VastArray **
vast_tape_differentiate (VastTape *self, gboolean with_value, gsize *n_results, GError **error)
{
  g_return_val_if_fail (VAST_IS_TAPE (self) && n_results != NULL, NULL);

  *n_results = 0;
  if (!stop (self, FALSE, error) || !vast_tape_check_ended (self, error))
    return NULL;
  self->state = VAST_TAPE_SPENT;
  if (self->outputs->len != 1)
    return vast_fail_null (error, VAST_ERROR_VALUE, "a gradient is taken of one output, not of %u",
                           self->outputs->len);

  const VastArrayType *type = &g_array_index (self->outputs, VastTapeOutput, 0).type;
  g_autoptr (VastArray) one = vast_array_new_int (1);

  if (type->layout.rank != 0 || !vast_dtype_is_float (type->dtype))
    return vast_fail_null (
        error, VAST_ERROR_TYPE,
        "a gradient is taken of one float, not of an array of %s with the shape %s",
        vast_dtype_get_name (type->dtype), VAST_SHAPE_TEXT (&type->layout));

  GPtrArray *results = vast_tape_compute (self, &one, with_value, error);

  vast_tape_clear_entries (self);
  return hand_over (results, n_results);
}

static gboolean
check_cotangent (VastTape *self, VastArray *cotangent, guint index, GError **error)
{
  const VastLayout *shape = &g_array_index (self->outputs, VastTapeOutput, index).type.layout;

  if (!check_array (self, cotangent, error))
    return FALSE;

  gboolean fits = cotangent->layout.rank == shape->rank;

  for (gint axis = 0; fits && axis < shape->rank; axis++)
    fits = vast_extents_agree (cotangent->layout.shape[axis], shape->shape[axis]);
  return fits || cotangent->kind == VAST_ARRAY_WEAK
         || vast_fail (error, VAST_ERROR_VALUE, "a cotangent has the shape %s, and its output %s",
                       VAST_SHAPE_TEXT (&cotangent->layout), VAST_SHAPE_TEXT (shape));
}

/**
 * vast_tape_pull_back:
 * @self: a tape that has ended
 * @cotangents: (array length=n_cotangents) (nullable): for each output, an array of its shape or a weak scalar
 * @n_cotangents: the number of outputs
 * @n_gradients: (out): the number of variables
 * @error: return location for an error
 *
 * Multiplies the cotangents by the Jacobian. For real outputs, that gives the gradients of the sum of all their
 * elements, each weighted by its cotangent. Each call computes anew what it needs of the recorded calls.
 *
 * Returns: (array length=n_gradients) (transfer full): a gradient for each variable in order, followed by %NULL
 */
VastArray **
vast_tape_pull_back (VastTape *self, VastArray **cotangents, gsize n_cotangents, gsize *n_gradients,
                     GError **error)
{
  g_return_val_if_fail (VAST_IS_TAPE (self) && n_gradients != NULL, NULL);

  *n_gradients = 0;
  if (!vast_tape_check_ended (self, error))
    return NULL;
  if (n_cotangents != self->outputs->len)
    return vast_fail_null (error, VAST_ERROR_VALUE, "%zu cotangents are given for %u outputs",
                           n_cotangents, self->outputs->len);
  for (guint i = 0; i < n_cotangents; i++)
    if (!check_cotangent (self, cotangents[i], i, error))
      return NULL;
  return hand_over (vast_tape_compute (self, cotangents, FALSE, error), n_gradients);
}
