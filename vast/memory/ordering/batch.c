#include "vast/memory/ordering/submission-private.h"

/* Making a batch costs as much as filling it for one small call, so each thread keeps a short one. */
#define MAX_SPARE_COMMANDS 16

static void
release (VastBatch *self)
{
  g_clear_pointer (&self->uses, g_array_unref);
  g_clear_pointer (&self->commands, g_array_unref);
  g_clear_pointer (&self->allocations, g_ptr_array_unref);
  g_clear_pointer (&self->objects, g_ptr_array_unref);
}

static void
free_spare (gpointer spare)
{
  release (spare);
  g_free (spare);
}

static VastBatch *
get_spare (void)
{
  static GPrivate own = G_PRIVATE_INIT (free_spare);
  VastBatch *spare = g_private_get (&own);

  if (spare == NULL)
    g_private_set (&own, spare = g_new0 (VastBatch, 1));
  return spare;
}

void
vast_batch_init (VastBatch *self)
{
  VastBatch *spare = get_spare ();

  *self = *spare;
  *spare = (VastBatch){ NULL };
  if (self->uses != NULL)
    return;
  self->uses = g_array_sized_new (FALSE, FALSE, sizeof (VastUse), 4);
  self->commands = g_array_sized_new (FALSE, FALSE, sizeof (VastCommand), 1);
  self->allocations = g_ptr_array_new_with_free_func (g_free);
  self->objects = g_ptr_array_new_with_free_func (g_object_unref);
}

void
vast_batch_clear (VastBatch *self)
{
  VastBatch *spare = get_spare ();

  if (self->uses == NULL || spare->uses != NULL || self->commands->len > MAX_SPARE_COMMANDS
      || self->objects->len > 0)
    {
      release (self);
      return;
    }
  g_array_set_size (self->uses, 0);
  g_array_set_size (self->commands, 0);
  g_ptr_array_set_size (self->allocations, 0);
  *spare = *self;
  *self = (VastBatch){ NULL };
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
