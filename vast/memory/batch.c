#include "vast/memory/submission-private.h"

void
vast_batch_init (VastBatch *self)
{
  self->uses = g_array_sized_new (FALSE, FALSE, sizeof (VastUse), 4);
  self->commands = g_array_sized_new (FALSE, FALSE, sizeof (VastCommand), 1);
  self->allocations = g_ptr_array_new_with_free_func (g_free);
  self->objects = g_ptr_array_new_with_free_func (g_object_unref);
}

void
vast_batch_clear (VastBatch *self)
{
  g_clear_pointer (&self->uses, g_array_unref);
  g_clear_pointer (&self->commands, g_array_unref);
  g_clear_pointer (&self->allocations, g_ptr_array_unref);
  g_clear_pointer (&self->objects, g_ptr_array_unref);
}

void
vast_batch_use (VastBatch *self, VastBlock *block, gboolean writes)
{
  VastUse use = { block, writes };

  g_array_append_val (self->uses, use);
}

gpointer
vast_batch_allocate (VastBatch *self, gsize size)
{
  gpointer memory = g_malloc0 (size);

  g_ptr_array_add (self->allocations, memory);
  return memory;
}

VastWork
vast_batch_get_work (const VastBatch *self, VastBatchMark start, VastBatchMark end)
{
  return (VastWork){
    .uses = &g_array_index (self->uses, VastUse, start.use),
    .n_uses = end.use - start.use,
    .commands = &g_array_index (self->commands, VastCommand, start.command),
    .n_commands = end.command - start.command,
  };
}
