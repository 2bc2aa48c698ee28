/* What the tapes of a thread do at each of its calls. */

#include "vast/array/observer-private.h"
#include "vast/operations/operation-private.h"
#include "vast/routines/gradients/tape-private.h"

static gboolean
any_is (gboolean (*test) (VastTape *, const VastArray *), VastTape *tape, VastArray *const *arrays,
        guint count)
{
  for (guint i = 0; i < count; i++)
    if (test (tape, arrays[i]))
      return TRUE;
  return FALSE;
}

/* A variable is a copy until the tape ends, so it and its original would not see each other's writes. */
static gboolean
check_alias (VastTape *tape, const VastArray *array, gboolean writes, GError **error)
{
  const VastTapedMemory *memory = vast_tape_find_memory (tape, array);

  for (guint i = 0; memory != NULL && memory->is_watched && i < tape->watches->len; i++)
    {
      const VastWatch *watch = &g_array_index (tape->watches, VastWatch, i);

      if (vast_views_overlap (array, watch->original)
          && (writes || vast_tape_find_memory (tape, watch->copy)->is_written))
        return vast_fail (error, VAST_ERROR_VALUE,
                          "an array that is differentiated is written, and its memory is also used "
                          "by another name; pass a copy");
    }
  return TRUE;
}

/* Comes before a write that the tape does not list. */
static gboolean
let_go (VastTape *tape, const VastArray *array, GError **error)
{
  VastTapedMemory *memory = vast_tape_find_memory (tape, array);

  if (memory != NULL)
    memory->slot = VAST_NO_SLOT_OF_TAPE;
  return vast_tape_save_memory (tape, array, error);
}

static gboolean
prepare_argument (VastTape *tape, VastArray *array, gboolean writes, gboolean is_active,
                  GError **error)
{
  if (!check_alias (tape, array, writes, error))
    return FALSE;
  if (!writes)
    return TRUE;

  const VastTapedMemory *memory = vast_tape_find_memory (tape, array);

  if (memory != NULL && memory->is_active
      && vast_dtype_get_real (memory->dtype) != vast_dtype_get_real (array->dtype))
    return vast_fail (error, VAST_ERROR_NOT_SUPPORTED,
                      "a write to the bytes of %s as %s has no gradient",
                      vast_dtype_get_name (memory->dtype), vast_dtype_get_name (array->dtype));
  return is_active && vast_dtype_is_inexact (array->dtype) ? vast_tape_adopt (tape, array, error)
                                                           : let_go (tape, array, error);
}

static gboolean
prepare_call (VastPrototype *prototype, VastArray *const *arrays, GError **error)
{
  for (VastTape *tape = vast_current_tape; !prototype->is_view && tape != NULL; tape = tape->outer)
    {
      gboolean is_active = prototype->written >= 0
                           && any_is (vast_tape_is_active, tape, arrays, prototype->n_arrays);

      for (guint i = 0; i < prototype->n_arrays; i++)
        if (!prepare_argument (tape, arrays[i], (gint) i == prototype->written, is_active, error))
          return FALSE;
    }
  return TRUE;
}

/* These take only the shape of their first array, or make a constant of it. */
static gboolean
ignores_first_array (const VastRoutine *routine)
{
  return routine == vast_stop_gradient_routine || g_str_has_suffix (routine->name, "_like");
}

static void
list_call (VastTape *tape, VastPrototype *prototype, VastArray *const *arrays,
           VastArray *const *results)
{
  guint first = prototype->n_arrays > 0 && prototype->written < 0
                && ignores_first_array (prototype->call.routine);
  gboolean is_active =
      any_is (vast_tape_is_active, tape, arrays + first, prototype->n_arrays - first);
  g_autofree VastTaped *arguments = g_new (VastTaped, prototype->n_arrays);

  for (guint i = 0; i < prototype->n_arrays; i++)
    arguments[i] = vast_tape_refer (tape, arrays[i]);

  guint slot = vast_tape_add_entry (
      tape, (VastEntry){ VAST_ENTRY_CALL, prototype->n_arrays, prototype->n_results, prototype },
      arguments);

  for (guint i = 0; i < prototype->n_results; i++)
    vast_tape_bind (tape, results[i], slot + i, is_active);
}

static void
note_call (VastPrototype *prototype, VastArray *const *arrays, VastArray *const *results)
{
  for (VastTape *tape = vast_current_tape; !prototype->is_view && tape != NULL; tape = tape->outer)
    if (prototype->written >= 0 ? vast_tape_is_active (tape, arrays[prototype->written])
                                : any_is (vast_tape_has_slot, tape, arrays, prototype->n_arrays))
      list_call (tape, prototype, arrays, results);
}

/* The tape keeps what the operation has written, so that it need not run again. */
static gboolean
list_operation (VastTape *tape, VastOperation *operation, VastArray *const *arrays,
                const VastMapFlags *access, guint count, GError **error)
{
  g_autofree VastTaped *arguments = g_new0 (VastTaped, 2 * (gsize) count);

  for (guint i = 0; i < count; i++)
    {
      gboolean is_slot = vast_tape_is_active (tape, arrays[i]);

      arguments[i] = vast_tape_refer (tape, arrays[i]);
      arguments[i].access = is_slot ? access[i] : VAST_MAP_READ;
      if (!(arguments[i].access & VAST_MAP_WRITE))
        continue;

      const VastObserver *observer = g_steal_pointer (&vast_observer);
      g_autoptr (VastArray) outcome = vast_astype (arrays[i], arrays[i]->dtype, error);

      vast_observer = observer;
      if (outcome == NULL)
        return FALSE;
      arguments[count + i] = vast_tape_refer (tape, outcome);
    }
  vast_tape_add_entry (tape, (VastEntry){ VAST_ENTRY_OPERATION, 2 * count, .operation = operation },
                       arguments);
  return TRUE;
}

static gboolean
invoke (VastOperation *operation, VastOperation *frozen, VastArray **arrays, GError **error)
{
  guint count = vast_count_arrays (arrays);
  g_autofree VastMapFlags *access = g_new0 (VastMapFlags, count + 1);
  VastDevice *device = vast_find_compute_device (arrays);

  for (guint i = 0; i < count; i++)
    access[i] = arrays[i]->read_only
                    ? VAST_MAP_READ
                    : vast_operation_get_access_on (
                        operation, device != NULL ? device : vast_device_get_host (), i, count);
  for (VastTape *tape = vast_current_tape; tape != NULL; tape = tape->outer)
    {
      gboolean is_active = any_is (vast_tape_is_active, tape, arrays, count);

      for (guint i = 0; i < count; i++)
        if (!prepare_argument (tape, arrays[i], (access[i] & VAST_MAP_WRITE) != 0, is_active,
                               error))
          return FALSE;
    }

  /* What the operation does inside is its own affair, as it is in a graph. */
  const VastObserver *observer = g_steal_pointer (&vast_observer);
  VastTape *innermost = g_steal_pointer (&vast_current_tape);
  gboolean succeeded = vast_operation_invokev (operation, arrays, error);

  vast_observer = observer;
  vast_current_tape = innermost;
  for (VastTape *tape = innermost; succeeded && tape != NULL; tape = tape->outer)
    if (any_is (vast_tape_is_active, tape, arrays, count))
      succeeded = list_operation (tape, frozen, arrays, access, count, error);
  return succeeded;
}

static gboolean
escape (VastArray *array, gboolean writes, const gchar *what, GError **error)
{
  for (VastTape *tape = vast_current_tape; tape != NULL; tape = tape->outer)
    if (vast_tape_is_active (tape, array))
      return vast_fail (error, VAST_ERROR_NOT_SUPPORTED,
                        "%s has no gradient; stop_gradient makes the array a constant", what);
    else if (!prepare_argument (tape, array, writes, FALSE, error))
      return FALSE;
  return TRUE;
}

void
vast_tape_push (VastTape *self)
{
  static const VastObserver observer = { prepare_call, note_call, invoke, vast_tapes_call_graph,
                                         escape };

  self->outer = vast_current_tape;
  vast_current_tape = g_object_ref (self);
  vast_observer = &observer;
}

void
vast_tape_pop (VastTape *self)
{
  vast_current_tape = g_steal_pointer (&self->outer);
  if (vast_current_tape == NULL)
    vast_observer = NULL;
  g_object_unref (self);
}

/**
 * vast_array_is_differentiated:
 * @self: an array
 *
 * Checks whether the array depends on a variable of a [class@Vast.Tape] that this thread is recording. Whatever is
 * computed from its values outside Vast has no gradient.
 *
 * Returns: whether it does
 */
gboolean
vast_array_is_differentiated (VastArray *self)
{
  g_return_val_if_fail (VAST_IS_ARRAY (self), FALSE);

  if (vast_current_tape != NULL && self->kind == VAST_ARRAY_CONCRETE)
    vast_array_check (self, NULL);
  for (VastTape *tape = vast_current_tape; tape != NULL; tape = tape->outer)
    if (vast_tape_is_active (tape, self))
      return TRUE;
  return FALSE;
}
