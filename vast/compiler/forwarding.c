/* Store forwarding. Fusion never moves a write, so each of `x += a; x *= b` would be a pass over x, and each step
 * of `u += stencil (u)` would be computed into a temporary and copied back. But a write copies a temporary. If a
 * later write covers the same elements, the statements between the two can read that temporary, and the first write
 * is not needed. Steps of a loop then fuse, or pass from one temporary to the next. */

#include "vast/compiler/passes-private.h"

/* A read of what a write has stored, and its place in the temporary that was written. */
typedef struct
{
  VastOperand *operand;
  VastOperand forwarded;
  gint previous; /* the read before it of the same write, or -1 */
} Read;

/* The latest write to a group of storages, while each read of it can be forwarded. */
typedef struct
{
  VastStatement *write;
  gint last_read;
} Candidate;

typedef struct
{
  VastTrace *trace;
  Candidate *candidates; /* for each group */
  GArray *reads;
  const VastStatement
      *barrier; /* the last at which the run may fail, or the host may see the memory */
} Forwarding;

static gint64
find_first_byte (const VastOperand *operand)
{
  return operand->storage->origin
         + operand->layout->offset * (gint64) vast_dtype_get_size (operand->storage->dtype);
}

static gboolean
has_same_elements (const VastOperand *a, const VastOperand *b)
{
  gboolean same = a->storage->dtype == b->storage->dtype && a->reach == NULL && b->reach == NULL
                  && a->layout->rank == b->layout->rank
                  && find_first_byte (a) == find_first_byte (b);

  for (gint axis = 0; same && axis < a->layout->rank; axis++)
    same = a->layout->shape[axis] == b->layout->shape[axis]
           && (a->layout->shape[axis] == 1 || a->layout->strides[axis] == b->layout->strides[axis]);
  return same;
}

static const VastLayout *
shift (VastTrace *trace, const VastLayout *layout, gint64 distance)
{
  if (layout == NULL || distance == 0)
    return layout;

  VastLayout shifted = *layout;

  shifted.offset += distance;
  return vast_layout_set_intern (trace->layouts, &shifted);
}

/* Any read that lies inside a dense target has the same strides in the temporary. */
static gboolean
locate_in_source (VastTrace *trace, const VastStatement *write, const VastOperand *read,
                  VastOperand *result)
{
  const VastOperand *target = &write->result;
  VastRegion region = vast_operand_get_region (read);
  gint64 bytes = region.origin - find_first_byte (target), distance = bytes / region.item_size;
  gint64 lowest, highest;

  *result = write->operands[0];
  if (has_same_elements (read, target))
    return TRUE;
  vast_layout_get_bounds (region.layout, &lowest, &highest);
  if (read->storage->dtype != target->storage->dtype || bytes % region.item_size != 0
      || !vast_layout_is_contiguous (target->layout) || lowest + distance < 0
      || highest + distance >= result->storage->size)
    return FALSE;
  result->layout = shift (trace, read->layout, distance);
  result->reach = shift (trace, read->reach, distance);
  return TRUE;
}

static void
note_use (Forwarding *self, const VastStatement *statement, VastOperand *operand, gboolean writes)
{
  Candidate *candidate = &self->candidates[operand->storage->group];
  Read read = { operand, .previous = candidate->last_read };

  if (candidate->write == NULL)
    return;
  if (!writes && statement->kind != VAST_STATEMENT_INVOKE
      && locate_in_source (self->trace, candidate->write, operand, &read.forwarded))
    {
      candidate->last_read = (gint) self->reads->len;
      g_array_append_val (self->reads, read);
    }
  else if (vast_regions_may_overlap (vast_operand_get_region (operand),
                                     vast_operand_get_region (&candidate->write->result)))
    candidate->write = NULL;
}

static void
note_write (Forwarding *self, VastStatement *write)
{
  Candidate *candidate = &self->candidates[write->result.storage->group];

  if (candidate->write != NULL && candidate->write >= self->barrier
      && has_same_elements (&candidate->write->result, &write->result))
    {
      for (gint i = candidate->last_read; i >= 0; i = g_array_index (self->reads, Read, i).previous)
        *g_array_index (self->reads, Read, i).operand =
            g_array_index (self->reads, Read, i).forwarded;
      *candidate->write = (VastStatement){ VAST_STATEMENT_NOTHING };
    }
  *candidate = (Candidate){ write, -1 };
}

void
vast_trace_forward_writes (VastTrace *trace)
{
  g_autofree Candidate *candidates = g_new0 (Candidate, trace->storages->len);
  g_autoptr (GArray) reads = g_array_new (FALSE, FALSE, sizeof (Read));
  Forwarding self = { trace, candidates, reads, vast_trace_get_statement (trace, 0) };

  for (gint i = 0; i < (gint) trace->statements->len; i++)
    {
      VastStatement *statement = vast_trace_get_statement (trace, i);
      VastOperand *operand;
      gboolean writes;

      if (statement->kind == VAST_STATEMENT_WRITE)
        note_write (&self, statement);
      else
        for (guint k = 0; (operand = vast_statement_get_use (statement, k, &writes)) != NULL; k++)
          note_use (&self, statement, operand, writes);
      if (statement->kind == VAST_STATEMENT_INVOKE
          && !vast_invocation_is_pure (statement->invocation))
        self.barrier = statement;
    }
}
