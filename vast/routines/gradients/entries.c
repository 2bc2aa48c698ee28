/* The list of a tape, and how it knows arrays again. */

#include "vast/routines/gradients/tape-private.h"

/* How many of the latest views of one memory are compared with a new source. */
#define MAX_COMPARED_SOURCES 16

_Thread_local VastTape *vast_current_tape;

static void
clear_entry (gpointer data)
{
  VastEntry *entry = data;

  g_clear_pointer (&entry->prototype, vast_prototype_unref);
  g_clear_object (&entry->operation);
}

static void
free_memory (gpointer data)
{
  g_autofree VastTapedMemory *memory = data;

  g_clear_pointer (&memory->sources, g_array_unref);
}

void
vast_tape_init_entries (VastTape *self)
{
  self->entries = g_array_new (FALSE, FALSE, sizeof (VastEntry));
  g_array_set_clear_func (self->entries, clear_entry);
  self->arguments = g_array_new (FALSE, FALSE, sizeof (VastTaped));
  self->scalars = g_array_new (FALSE, FALSE, sizeof (VastScalar));
  self->sources = g_ptr_array_new_with_free_func (g_object_unref);
  self->memories = g_hash_table_new_full (g_int64_hash, g_int64_equal, NULL, free_memory);
  self->layouts = vast_layout_set_new ();
}

void
vast_tape_clear_entries (VastTape *self)
{
  g_clear_pointer (&self->entries, g_array_unref);
  g_clear_pointer (&self->arguments, g_array_unref);
  g_clear_pointer (&self->scalars, g_array_unref);
  g_clear_pointer (&self->sources, g_ptr_array_unref);
  g_clear_pointer (&self->memories, g_hash_table_unref);
  g_clear_pointer (&self->layouts, g_hash_table_unref);
}

/* A result without a gradient, such as a mask, is read as it is once it has been computed. Positions that were
 * counted from it then stay in range, however the plan of the gradient rounds. */
VastTapedMemory *
vast_tape_find_memory (VastTape *self, const VastArray *array)
{
  guint64 serial = array != NULL && array->mem_ref != NULL
                       ? __atomic_load_n (&array->mem_ref->serial, __ATOMIC_RELAXED)
                       : 0;
  VastTapedMemory *memory = serial != 0 ? g_hash_table_lookup (self->memories, &serial) : NULL;

  if (memory != NULL && !memory->is_active && g_atomic_pointer_get (&array->mem_ref->block) != NULL)
    memory->slot = VAST_NO_SLOT_OF_TAPE;
  return memory;
}

VastTapedMemory *
vast_tape_get_memory (VastTape *self, const VastArray *array)
{
  static guint64 last_serial;
  VastTapedMemory *memory = vast_tape_find_memory (self, array);
  guint64 none = 0;

  if (memory != NULL)
    return memory;
  __atomic_compare_exchange_n (&array->mem_ref->serial, &none,
                               __atomic_add_fetch (&last_serial, 1, __ATOMIC_RELAXED), FALSE,
                               __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  memory = g_new0 (VastTapedMemory, 1);
  memory->serial = __atomic_load_n (&array->mem_ref->serial, __ATOMIC_RELAXED);
  memory->slot = VAST_NO_SLOT_OF_TAPE;
  g_hash_table_add (self->memories, memory);
  return memory;
}

gboolean
vast_tape_has_slot (VastTape *self, const VastArray *array)
{
  const VastTapedMemory *memory = vast_tape_find_memory (self, array);

  return memory != NULL && memory->slot != VAST_NO_SLOT_OF_TAPE;
}

gboolean
vast_tape_is_active (VastTape *self, const VastArray *array)
{
  const VastTapedMemory *memory = vast_tape_find_memory (self, array);

  return memory != NULL && memory->is_active;
}

void
vast_tape_bind (VastTape *self, const VastArray *array, guint slot, gboolean is_active)
{
  VastTapedMemory *memory = vast_tape_get_memory (self, array);

  memory->slot = slot;
  memory->dtype = array->dtype;
  memory->is_active = is_active && vast_dtype_is_inexact (array->dtype);
}

gboolean
vast_views_overlap (const VastArray *a, const VastArray *b)
{
  return a->mem_ref == b->mem_ref && vast_layout_get_size (&a->layout) > 0
         && vast_layout_get_size (&b->layout) > 0
         && vast_regions_may_overlap (
             (VastRegion){ &a->layout, 0, (gint64) vast_dtype_get_size (a->dtype) },
             (VastRegion){ &b->layout, 0, (gint64) vast_dtype_get_size (b->dtype) });
}

/* All the memory of an array, as a vector. */
static VastArray *
view_memory (const VastArray *array)
{
  gint64 size = (gint64) (array->mem_ref->size / vast_dtype_get_size (array->dtype));

  return vast_array_new_view (array->mem_ref, array->dtype, &(VastLayout){ 1, 0, { size }, { 1 } },
                              FALSE);
}

/* A broadcast or a view of windows has more elements than its memory. */
static VastArray *
copy_source (VastArray *source, GError **error)
{
  g_autoptr (VastArray) whole = view_memory (source);

  if (vast_layout_get_size (&source->layout) <= vast_layout_get_size (&whole->layout))
    return vast_astype (source, source->dtype, error);

  g_autoptr (VastArray) copy = vast_astype (whole, whole->dtype, error);

  return copy != NULL ? vast_array_new_view (copy->mem_ref, source->dtype, &source->layout, TRUE)
                      : NULL;
}

/* Whether the host or another library can write to the memory at any time. */
static gboolean
can_change_unseen (VastMemRef *memory)
{
  const VastBlock *block = g_atomic_pointer_get (&memory->block);

  if (block == NULL || memory->read_only)
    return FALSE;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&block->device->lock);

  return block->is_foreign || block->outside_queue != NULL || block->n_writable_views > 0;
}

static guint
add_source (VastTape *self, VastArray *array)
{
  VastArray *copy = can_change_unseen (array->mem_ref)
                        ? copy_source (array, self->failure == NULL ? &self->failure : NULL)
                        : NULL;

  if (copy != NULL)
    {
      g_ptr_array_add (self->sources, copy);
      return self->sources->len - 1;
    }

  VastTapedMemory *memory = vast_tape_get_memory (self, array);

  if (memory->sources == NULL)
    memory->sources = g_array_new (FALSE, FALSE, sizeof (guint));
  for (guint i = 0; i < MIN (memory->sources->len, MAX_COMPARED_SOURCES); i++)
    {
      guint index = g_array_index (memory->sources, guint, memory->sources->len - 1 - i);
      const VastArray *source = self->sources->pdata[index];

      if (source->dtype == array->dtype && vast_layout_equal (&source->layout, &array->layout))
        return index;
    }
  g_array_append_val (memory->sources, self->sources->len);
  g_ptr_array_add (self->sources,
                   vast_array_new_view (array->mem_ref, array->dtype, &array->layout, TRUE));
  return self->sources->len - 1;
}

VastTaped
vast_tape_refer (VastTape *self, VastArray *array)
{
  if (array == NULL)
    return (VastTaped){ VAST_TAPED_NONE };
  if (array->kind == VAST_ARRAY_WEAK)
    return (VastTaped){ VAST_TAPED_SCALAR,
                        g_array_append_val (self->scalars, array->scalar)->len - 1, array->dtype };

  const VastTapedMemory *memory = vast_tape_find_memory (self, array);
  gboolean has_slot = memory != NULL && memory->slot != VAST_NO_SLOT_OF_TAPE;

  if (has_slot && vast_dtype_get_real (memory->dtype) == vast_dtype_get_real (array->dtype))
    return (VastTaped){ VAST_TAPED_SLOT, memory->slot, array->dtype,
                        .layout = vast_layout_set_intern (self->layouts, &array->layout) };
  if (has_slot && memory->is_active && self->failure == NULL)
    g_set_error (&self->failure, VAST_ERROR, VAST_ERROR_NOT_SUPPORTED,
                 "a view of the bytes of %s as %s has no gradient",
                 vast_dtype_get_name (memory->dtype), vast_dtype_get_name (array->dtype));
  return (VastTaped){ VAST_TAPED_SOURCE, add_source (self, array), array->dtype };
}

guint
vast_tape_add_entry (VastTape *self, VastEntry entry, const VastTaped *arguments)
{
  entry.first_argument = self->arguments->len;
  entry.first_slot = self->n_slots;
  if (entry.prototype != NULL)
    (void) g_atomic_rc_box_acquire (entry.prototype);
  if (entry.operation != NULL)
    g_object_ref (entry.operation);
  g_array_append_vals (self->arguments, arguments, entry.n_arguments);
  g_array_append_val (self->entries, entry);
  self->n_slots += entry.n_results;
  return entry.first_slot;
}

guint
vast_tape_add_unary (VastTape *self, VastEntryKind kind, VastArray *array)
{
  VastTaped argument = vast_tape_refer (self, array);

  return vast_tape_add_entry (self, (VastEntry){ kind, 1, 1 }, &argument);
}

/* It also forgets all memory, so the tape has ended. */
void
vast_tape_drop_last_entry (VastTape *self, guint n_scalars, guint n_sources)
{
  const VastEntry *last = &g_array_index (self->entries, VastEntry, self->entries->len - 1);

  self->n_slots = last->first_slot;
  g_array_set_size (self->arguments, last->first_argument);
  g_array_set_size (self->entries, self->entries->len - 1);
  g_array_set_size (self->scalars, n_scalars);
  g_ptr_array_set_size (self->sources, (gint) n_sources);
  g_hash_table_remove_all (self->memories);
}

static gboolean
save (VastTape *self, VastTapedMemory *memory, GError **error)
{
  for (GArray *sources = memory->sources; sources != NULL && sources->len > 0;)
    {
      guint index = g_array_index (sources, guint, sources->len - 1);
      VastArray *copy = copy_source (self->sources->pdata[index], error);

      if (copy == NULL)
        return FALSE;
      g_object_unref (self->sources->pdata[index]);
      self->sources->pdata[index] = copy;
      g_array_set_size (sources, sources->len - 1);
    }
  return TRUE;
}

gboolean
vast_tape_save_memory (VastTape *self, const VastArray *array, GError **error)
{
  VastTapedMemory *memory = vast_tape_find_memory (self, array);

  return memory == NULL || save (self, memory, error);
}

/* In the order of the sources, so that the same function makes the same calls. */
gboolean
vast_tape_save_sources (VastTape *self, GError **error)
{
  for (guint i = 0; i < self->sources->len; i++)
    if (!vast_tape_save_memory (self, self->sources->pdata[i], error))
      return FALSE;
  return TRUE;
}

gboolean
vast_tape_adopt (VastTape *self, VastArray *array, GError **error)
{
  VastTapedMemory *memory = vast_tape_get_memory (self, array);
  g_autoptr (VastArray) whole = memory->slot == VAST_NO_SLOT_OF_TAPE ? view_memory (array) : NULL;

  if (whole != NULL)
    {
      guint slot = vast_tape_add_unary (self, VAST_ENTRY_COPY, whole);

      if (!save (self, memory, error))
        return FALSE;
      vast_tape_bind (self, whole, slot, TRUE);
    }
  memory->is_active = memory->is_written = TRUE;
  return TRUE;
}

guint
vast_tape_append (VastTape *self, const VastTape *inner)
{
  g_autofree VastTaped *sources = g_new0 (VastTaped, inner->sources->len + 1);

  for (guint i = 0; i < inner->sources->len; i++)
    sources[i] = vast_tape_refer (self, inner->sources->pdata[i]);

  guint n_slots = self->n_slots, n_scalars = self->scalars->len, n_arguments = self->arguments->len;

  g_array_append_vals (self->scalars, inner->scalars->data, inner->scalars->len);
  for (guint i = 0; i < inner->entries->len; i++)
    {
      VastEntry entry = g_array_index (inner->entries, VastEntry, i);

      vast_tape_add_entry (self, entry,
                           (VastTaped *) inner->arguments->data + entry.first_argument);
    }
  for (guint i = n_arguments; i < self->arguments->len; i++)
    {
      VastTaped *argument = &g_array_index (self->arguments, VastTaped, i);
      VastMapFlags access = argument->access;

      if (argument->layout != NULL)
        argument->layout = vast_layout_set_intern (self->layouts, argument->layout);
      if (argument->kind == VAST_TAPED_SOURCE)
        *argument = sources[argument->index];
      else
        argument->index += argument->kind == VAST_TAPED_SLOT ? n_slots : n_scalars;
      argument->access = access;
    }
  return n_slots;
}
