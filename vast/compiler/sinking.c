/* A long reduction to one number is split, and so shares its kernel with no elementwise result. Where it stands amid
 * a formula, as a loss does between the forward and the backward pass, each value that both halves use is stored.
 * After the formula, it costs one stored value at most. */

#include "vast/compiler/passes-private.h"

/* The reduction, and arithmetic on its result. */
#define MAX_SINKING 16

typedef struct
{
  VastTrace *trace;
  VastStatement statements[MAX_SINKING];
  gint count;
  gint64 size; /* of what the reduction reads */
  gint end;    /* of the statements that have their new places */
} Sinking;

static void
put (Sinking *self, VastStatement statement)
{
  if (statement.kind == VAST_STATEMENT_APPLY || statement.kind == VAST_STATEMENT_REDUCE)
    statement.result.storage->definition = self->end;
  *vast_trace_get_statement (self->trace, self->end++) = statement;
}

static void
settle (Sinking *self)
{
  for (gint i = 0; i < self->count; i++)
    put (self, self->statements[i]);
  self->count = 0;
}

static gboolean
needs_sinking_result (const Sinking *self, const VastStatement *statement)
{
  for (gint i = 0; i < self->count; i++)
    for (gint k = 0; k < statement->n_operands; k++)
      if (statement->operands[k].storage == self->statements[i].result.storage)
        return TRUE;
  return FALSE;
}

static gboolean
is_long_reduction (const VastStatement *statement)
{
  return statement->kind == VAST_STATEMENT_REDUCE && statement->result.storage->size == 1
         && vast_layout_get_size (statement->operands[0].layout) >= VAST_SMALL_WORK;
}

void
vast_trace_sink_reductions (VastTrace *trace)
{
  Sinking self = { trace };

  for (guint i = 0; i < trace->statements->len; i++)
    {
      VastStatement statement = *vast_trace_get_statement (trace, (gint) i);
      gint64 size = statement.kind == VAST_STATEMENT_APPLY ? statement.result.storage->size : 0;
      gboolean waits = size > 0 && needs_sinking_result (&self, &statement);

      if (waits && size == 1 && self.count < MAX_SINKING)
        {
          self.statements[self.count++] = statement;
          continue;
        }
      if (statement.kind != VAST_STATEMENT_NOTHING && (waits || (size != 1 && size != self.size)))
        settle (&self);
      if (is_long_reduction (&statement))
        {
          self.size = vast_layout_get_size (statement.operands[0].layout);
          self.statements[self.count++] = statement;
        }
      else
        put (&self, statement);
    }
  settle (&self);
}
