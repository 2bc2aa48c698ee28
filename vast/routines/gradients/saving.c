/* The values of the function that its gradient needs. One that a later statement overwrites is copied first. Any
 * other is simply used again, and fusion decides whether to store it or to compute it twice. */

#include "vast/ir/complex-private.h"
#include "vast/routines/gradients/sweep-private.h"

VastFacts *
vast_sweep_get_facts (VastSweep *self, const VastStorage *storage)
{
  if ((guint) storage->number >= self->facts->len)
    g_ptr_array_set_size (self->facts, (gint) self->trace->storages->len);

  gpointer *place = &self->facts->pdata[storage->number];

  if (*place == NULL)
    *place = vast_trace_keep (
        self->trace,
        &(VastFacts){ VAST_NEVER, VAST_NEVER,
                      .adjoint = { .size = storage->size, .dtype = storage->dtype } },
        sizeof (VastFacts));
  return *place;
}

static VastFacts *
get_group (VastSweep *self, const VastStorage *storage)
{
  return vast_sweep_get_facts (self, self->trace->storages->pdata[storage->group]);
}

void
vast_sweep_pass_writes (VastSweep *self, gint first, gint end)
{
  const VastOperand *operand;
  gboolean writes;

  for (gint i = first; i < end; i++)
    for (guint k = 0;
         (operand = vast_statement_get_use (vast_trace_get_statement (self->trace, i), k, &writes))
         != NULL;
         k++)
      if (writes)
        {
          get_group (self, operand->storage)->is_overwritten = TRUE;
          get_group (self, operand->storage)->version++;
        }
}

static const VastValue *
make_value (VastTrace *trace, VastStorage *storage, const VastLayout *layout)
{
  VastValue value = { vast_trace_keep (trace, &storage, sizeof (VastStorage *)),
                      vast_layout_set_intern (trace->layouts, layout), storage->dtype,
                      .read_only = TRUE };

  return vast_trace_keep (trace, &value, sizeof value);
}

static const VastValue *
insert_copy (VastSweep *self, VastStorage *storage, const VastLayout *layout, gint position)
{
  const VastValue *copy = vast_trace_allocate (self->trace, storage->dtype, layout);
  VastInsertion insertion = {
    position,
    { .kind = VAST_STATEMENT_APPLY,
      .primitive = VAST_PRIMITIVE_CAST,
      .result = vast_value_as_operand (copy),
      .n_operands = 1,
      .operands = { { storage, vast_layout_set_intern (self->trace->layouts, layout) } } }
  };

  if (vast_layout_get_size (layout) > 0)
    g_array_append_val (self->insertions, insertion);
  return copy;
}

const VastValue *
vast_sweep_recall (VastSweep *self, const VastOperand *operand, gint position)
{
  VastStorage *storage = operand->storage;
  VastFacts *facts = vast_sweep_get_facts (self, storage), *group = get_group (self, storage);
  VastLayout distinct = *operand->layout;

  if (!group->is_overwritten)
    return make_value (self->trace, storage, operand->layout);
  if (facts->saved != NULL && facts->saved_version == group->version)
    return make_value (self->trace, facts->saved, operand->layout);
  for (gint axis = 0; axis < distinct.rank; axis++)
    if (distinct.strides[axis] == 0)
      distinct.shape[axis] = MIN (distinct.shape[axis], 1);
  if (storage->kind != VAST_STORAGE_TEMPORARY
      || 2 * vast_layout_get_size (&distinct) < storage->size)
    return vast_trace_broadcast (self->trace, insert_copy (self, storage, &distinct, position),
                                 operand->layout);

  /* The other views of a stencil share this copy. */
  facts->saved =
      *insert_copy (self, storage, &(VastLayout){ 1, 0, { storage->size }, { 1 } }, position)
           ->variable;
  facts->saved_version = group->version;
  return make_value (self->trace, facts->saved, operand->layout);
}

const VastValue *
vast_sweep_recall_pinned (VastSweep *self, const VastPinned *pinned, gint position)
{
  if (pinned->parts[0].storage == NULL)
    return pinned->weak;

  const VastValue *real = vast_sweep_recall (self, &pinned->parts[0], position);

  return pinned->parts[1].storage != NULL ? vast_trace_pair (
             self->trace, real, vast_sweep_recall (self, &pinned->parts[1], position))
                                          : real;
}

static gint
compare_insertions (gconstpointer a, gconstpointer b)
{
  return ((const VastInsertion *) a)->position - ((const VastInsertion *) b)->position;
}

/* @moved has the new position of each statement. */
static void
move_spans (VastRecords *records, const gint *moved)
{
  for (guint i = 0; i < records->spans->len; i++)
    {
      VastSpan *span = records->spans->pdata[i];

      span->first = moved[span->first];
      span->end = moved[span->end - 1] + 1;
    }
  for (guint i = 0; i < records->open_checkpoints->len; i++)
    g_array_index (records->open_checkpoints, gint, i) =
        moved[g_array_index (records->open_checkpoints, gint, i)];
}

void
vast_sweep_insert_statements (VastSweep *self)
{
  VastTrace *trace = self->trace;
  guint count = trace->statements->len, next = 0;
  g_autoptr (GArray) before = trace->statements;
  g_autofree gint *moved = g_new (gint, count + 1);

  g_array_sort (self->insertions, compare_insertions);
  trace->statements =
      g_array_sized_new (FALSE, FALSE, sizeof (VastStatement), count + self->insertions->len);
  for (guint i = 0; i <= count; i++)
    {
      for (; next < self->insertions->len
             && g_array_index (self->insertions, VastInsertion, next).position == (gint) i;
           next++)
        g_array_append_val (trace->statements,
                            g_array_index (self->insertions, VastInsertion, next).statement);
      moved[i] = vast_trace_get_position (trace);
      if (i < count)
        g_array_append_val (trace->statements, g_array_index (before, VastStatement, i));
    }
  for (gint i = 0; i < vast_trace_get_position (trace); i++)
    {
      const VastStatement *statement = vast_trace_get_statement (trace, i);

      if (statement->kind == VAST_STATEMENT_APPLY || statement->kind == VAST_STATEMENT_REDUCE)
        statement->result.storage->definition = i;
    }
  move_spans (vast_trace_get_records (trace), moved);
}
