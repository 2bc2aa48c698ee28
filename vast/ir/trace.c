/* The storages and views of a trace; values.c computes with them. */

#include "vast/ir/journal-private.h"

/* The first chunk of the arena holds the trace of one call, and each further chunk is twice as large. */
#define FIRST_CHUNK_SIZE 4096
#define MAX_CHUNK_SIZE (64 << 10)

static const VastLayout no_axes;

VastTrace *
vast_trace_new (VastDevice *device)
{
  VastTrace *self = g_new0 (VastTrace, 1);

  self->device = device;
  self->storages = g_ptr_array_sized_new (16);
  self->statements = g_array_sized_new (FALSE, FALSE, sizeof (VastStatement), 4);
  self->outputs = g_ptr_array_new ();
  self->layouts = vast_layout_set_new ();
  return self;
}

void
vast_trace_free (VastTrace *self)
{
  if (self->journal != NULL)
    self->journal->free (self->journal);
  g_ptr_array_unref (self->storages);
  g_array_unref (self->statements);
  g_ptr_array_unref (self->outputs);
  g_hash_table_unref (self->layouts);
  g_slist_free_full (self->chunks, g_free);
  g_clear_error (&self->error);
  g_free (self);
}

gpointer
vast_trace_reserve (VastTrace *self, gsize size)
{
  size = (size + G_MEM_ALIGN - 1) / G_MEM_ALIGN * G_MEM_ALIGN;
  if (size > self->n_free_bytes)
    {
      self->chunk_size = CLAMP (2 * self->chunk_size, FIRST_CHUNK_SIZE, MAX_CHUNK_SIZE);
      self->n_free_bytes = MAX (size, self->chunk_size);
      self->chunks = g_slist_prepend (self->chunks, g_malloc (self->n_free_bytes));
    }
  self->n_free_bytes -= size;
  return size > 0 ? (guint8 *) self->chunks->data + self->n_free_bytes : NULL;
}

gpointer
vast_trace_keep (VastTrace *self, gconstpointer data, gsize size)
{
  return memcpy (vast_trace_reserve (self, size), data, size);
}

static VastValue *
add_storage (VastTrace *self, VastStorageKind kind, VastDType dtype, const VastLayout *layout)
{
  VastStorage *storage = vast_trace_keep (self, &(VastStorage){ kind }, sizeof (VastStorage));
  VastValue value = {
    .variable = vast_trace_keep (self, &storage, sizeof (VastStorage *)),
    .layout = vast_layout_set_intern (self->layouts, layout),
    .dtype = dtype,
    .read_only = kind != VAST_STORAGE_TEMPORARY,
  };

  storage->dtype = vast_dtype_get_real (dtype);
  storage->group = storage->number = (gint) self->storages->len;
  storage->size = vast_layout_get_size (layout) * (vast_dtype_is_complex (dtype) ? 2 : 1);
  storage->definition = VAST_NO_STATEMENT;
  g_ptr_array_add (self->storages, storage);
  return vast_trace_keep (self, &value, sizeof value);
}

const VastValue *
vast_trace_add_input (VastTrace *self, const VastSignature *signature)
{
  VastLayout layout = *signature->layout;

  g_assert (self->n_inputs == self->storages->len);
  layout.offset = 0;

  VastValue *value = add_storage (self, VAST_STORAGE_INPUT, signature->dtype, &layout);

  value->read_only = signature->read_only;
  (*value->variable)->group = signature->group;
  (*value->variable)->origin = signature->origin;
  self->n_inputs++;
  return value;
}

const VastValue *
vast_trace_scalar (VastTrace *self, VastScalar scalar)
{
  VastValue *value = add_storage (self, VAST_STORAGE_SCALAR, scalar.dtype, &no_axes);

  value->is_weak = TRUE;
  (*value->variable)->scalar = scalar;
  return value;
}

const VastValue *
vast_trace_run_time_scalar (VastTrace *self, VastScalar scalar, gint argument)
{
  const VastValue *value = vast_trace_scalar (self, scalar);
  VastRunTimeScalar run_time = { argument, scalar.dtype, &self->looks_at_scalars };

  (*value->variable)->run_time = vast_trace_keep (self, &run_time, sizeof run_time);
  return value;
}

const VastValue *
vast_trace_counter (VastTrace *self, VastDType dtype, const VastLayout *layout)
{
  return add_storage (self, VAST_STORAGE_COUNTER, dtype, layout);
}

const VastValue *
vast_trace_allocate (VastTrace *self, VastDType dtype, const VastLayout *shape)
{
  VastLayout dense;

  vast_dtype_check (dtype, vast_trace_get_error (self));
  vast_layout_init (&dense, shape->shape, shape->rank);
  return add_storage (self, VAST_STORAGE_TEMPORARY, dtype, &dense);
}

static VastValue *
add_view (VastTrace *self, const VastValue *value, const VastLayout *layout)
{
  VastValue *view = vast_trace_keep (self, value, sizeof *value);

  view->layout = vast_layout_set_intern (self->layouts, layout);
  view->is_weak = FALSE;
  return view;
}

const VastValue *
vast_trace_view (VastTrace *self, const VastValue *value, const VastLayout *layout)
{
  return self->error == NULL ? add_view (self, value, layout) : value;
}

const VastValue *
vast_trace_broadcast (VastTrace *self, const VastValue *value, const VastLayout *shape)
{
  VastLayout layout;

  if (self->error != NULL || !vast_layout_broadcast (value->layout, shape, &layout, &self->error))
    return value;

  VastValue *view = add_view (self, value, &layout);

  view->read_only = TRUE;
  return view;
}
