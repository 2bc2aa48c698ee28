/* One sweep from the last statement to the first. When it reaches a statement, every use of the result
 * is known, and it takes the first of these that applies:
 *
 *   drop    nothing uses the result
 *   inline  compute it in each kernel that loads it
 *   merge   compute and store it in a later kernel that has the same loops
 *   start   give it a kernel of its own */

#include "vast/compiler/fusion-private.h"
#include "vast/compiler/passes-private.h"
#include "vast/core/debug-private.h"

/* How many of the following kernels are tried for a merge. */
#define MAX_MERGE_DISTANCE 8

/* A statement that combines temporaries is delayed past at most this many steps, since its operands stay in
 * memory until then. Otherwise a long sum would keep all of its terms. */
#define MAX_DELAY 8

static const GArray no_loads;

static const GArray *
get_loads (const VastFusion *self, const VastStorage *storage)
{
  const GArray *loads = self->usages[storage->number].loads;

  return loads != NULL ? loads : &no_loads;
}

static void
note_load (VastFusion *self, VastLoad load)
{
  VastUsage *usage = &self->usages[vast_load_get_access (load)->buffer];

  if (usage->loads == NULL)
    usage->loads = g_array_new (FALSE, FALSE, sizeof (VastLoad));
  g_array_append_val (usage->loads, load);
  usage->is_gathered |= vast_load_get_access (load)->is_indexed;
}

static void
inline_at (VastFusion *self, const VastStatement *statement, VastLoad load)
{
  GArray *created = g_array_set_size (self->created, 0);
  VastSubstitution substitution;

  vast_substitute (statement, load.draft->kernel, vast_load_get_access (load), &substitution);
  vast_draft_inline (load, statement, &substitution, created);
  for (guint i = 0; i < created->len; i++)
    note_load (self, g_array_index (created, VastLoad, i));
}

/* A reduction hangs below the loops that its result depends on, and no other may repeat it. */
static gboolean
can_nest (const VastFusion *self, const VastStatement *reduction, const VastDraft *draft,
          const VastAccess *use)
{
  VastAxisSet depends = vast_access_get_axes (use, draft->kernel);

  return depends == vast_kernel_get_path (draft->kernel, vast_axis_set_last (depends))
         && vast_fusion_keeps_whole (self, reduction, draft, depends);
}

/* Reserves room in the draft, which the caller releases. */
static gboolean
can_compute_at (const VastFusion *self, const VastStatement *statement, VastDraft *draft,
                const VastAccess *use, gboolean stores)
{
  VastSubstitution substitution;

  return vast_substitute (statement, draft->kernel, use, &substitution)
         && vast_fusion_can_delay (self, statement, draft, &substitution)
         && vast_draft_reserve (draft, statement, use, &substitution, stores, self->target);
}

static gboolean
keeps_too_much (const VastFusion *self, const VastStatement *statement, const VastDraft *draft)
{
  gint64 n_kept = 0;

  if (self->drafts->len - 1 - draft->number <= MAX_DELAY)
    return FALSE;
  for (gint i = 0; i < statement->n_operands; i++)
    if (statement->operands[i].storage->kind == VAST_STORAGE_TEMPORARY)
      n_kept += statement->operands[i].storage->size;
  return n_kept > statement->result.storage->size && n_kept >= VAST_SMALL_WORK;
}

static gboolean
try_inline (VastFusion *self, const VastStatement *statement)
{
  const GArray *loads = get_loads (self, statement->result.storage);
  const VastLoad *items = (const VastLoad *) loads->data;
  gboolean possible = TRUE;

  if (vast_debug_is_on (VAST_DEBUG_NO_FUSE)
      || vast_fusion_must_store (self, statement->result.storage)
      || !vast_fusion_prefers_inlining (self, statement, loads))
    return FALSE;

  for (guint i = 0; possible && i < loads->len; i++)
    {
      const VastAccess *use = vast_load_get_access (items[i]);

      possible = (statement->kind == VAST_STATEMENT_APPLY
                  || can_nest (self, statement, items[i].draft, use))
                 && !keeps_too_much (self, statement, items[i].draft)
                 && can_compute_at (self, statement, items[i].draft, use, FALSE);
    }
  for (guint i = 0; i < loads->len; i++)
    items[i].draft->reserved = (VastKernelSize){ 0 };
  for (guint i = 0; possible && i < loads->len; i++)
    inline_at (self, statement, items[i]);
  return possible;
}

static void
compute_and_store (VastFusion *self, const VastStatement *statement, VastDraft *draft,
                   const VastAccess *access)
{
  gboolean is_new;
  VastLoad load = { draft, vast_draft_load (draft, statement->result.storage, access, &is_new) };

  vast_draft_store (draft, access, load.instruction);
  inline_at (self, statement, load);
}

/* Counts the loads in @draft that make @access, or all of them if that is NULL. */
static guint
count_loads (const GArray *loads, const VastDraft *draft, const VastAccess *access)
{
  guint count = 0;

  for (guint i = 0; i < loads->len; i++)
    {
      VastLoad load = g_array_index (loads, VastLoad, i);

      count += load.draft == draft
               && (access == NULL || vast_access_equal (vast_load_get_access (load), access));
    }
  return count;
}

/* A kernel that is to be split can only take a sibling that shares its pass. */
static gboolean
suits (const VastFusion *self, const VastStatement *statement, const VastDraft *draft,
       const VastAccess *access, gboolean is_used)
{
  if (!draft->needs_split)
    return statement->kind == VAST_STATEMENT_APPLY || can_nest (self, statement, draft, access);
  if (statement->kind == VAST_STATEMENT_APPLY || is_used)
    return FALSE;

  gint root = vast_kernel_get_store (draft->kernel, 0)->value;

  return vast_reduction_measure_column (statement) == vast_reduction_measure_column (draft->root)
         && vast_draft_find_reduced_axes (draft, statement, draft->kernel->n_root_axes - 1)
                == vast_kernel_get_instruction (draft->kernel, root)->over;
}

static gboolean
try_merge (VastFusion *self, const VastStatement *statement)
{
  const VastStorage *storage = statement->result.storage;
  const GArray *loads = get_loads (self, storage);
  const VastStatement *invocation = self->usages[storage->number].first_invocation;
  guint n_loads = 0;

  if (vast_debug_is_on (VAST_DEBUG_NO_FUSE | VAST_DEBUG_NO_MERGE)
      || self->usages[storage->group].writers != NULL)
    return FALSE;

  /* The first kernel that loads the result is the last that can compute it. */
  for (guint distance = 0; n_loads == 0 && distance < MIN (self->drafts->len, MAX_MERGE_DISTANCE);
       distance++)
    {
      VastDraft *draft = self->drafts->pdata[self->drafts->len - 1 - distance];
      VastAccess access;

      if (draft->root == invocation)
        break;
      if (draft->kernel == NULL)
        continue;
      n_loads = count_loads (loads, draft, NULL);

      gboolean possible = vast_draft_find_dense_access (draft, &statement->result, &access)
                          && count_loads (loads, draft, &access) == n_loads
                          && suits (self, statement, draft, &access, n_loads > 0)
                          && can_compute_at (self, statement, draft, &access, TRUE);

      draft->reserved = (VastKernelSize){ 0 };
      if (possible)
        {
          compute_and_store (self, statement, draft, &access);
          return TRUE;
        }
    }
  return FALSE;
}

static VastDraft *
start_draft (VastFusion *self, const VastStatement *statement, const VastLayout *loops)
{
  VastDraft *draft = vast_draft_new (statement, loops);

  draft->number = self->drafts->len;
  g_ptr_array_add (self->drafts, draft);
  return draft;
}

static void
define_part (VastFusion *self, const VastStatement *statement, const VastLayout *part)
{
  VastDraft *draft = start_draft (self, statement, part);
  VastAccess access =
      vast_draft_get_root_access (draft, &(VastOperand){ statement->result.storage, part });

  draft->needs_split =
      statement->kind == VAST_STATEMENT_REDUCE && !can_nest (self, statement, draft, &access);
  compute_and_store (self, statement, draft, &access);
}

/* In `b = a.copy (); b[1:-1] = …`, only the borders are copied. */
static void
start_definition (VastFusion *self, const VastStatement *statement)
{
  VastLayout rest = *statement->result.layout;
  gint64 starts[VAST_MAX_RANK];
  const VastLayout *hole = vast_fusion_find_overwritten_box (self, statement, starts);

  if (hole == NULL)
    define_part (self, statement, statement->result.layout);
  for (gint axis = 0; hole != NULL && axis < rest.rank; axis++)
    {
      gint64 end = starts[axis] + hole->shape[axis];
      VastLayout before = rest, after = rest;

      before.shape[axis] = starts[axis];
      after.shape[axis] -= end;
      after.offset += end * rest.strides[axis];
      if (after.shape[axis] > 0)
        define_part (self, statement, vast_layout_set_intern (self->trace->layouts, &after));
      if (before.shape[axis] > 0)
        define_part (self, statement, vast_layout_set_intern (self->trace->layouts, &before));
      rest.shape[axis] = hole->shape[axis];
      rest.offset += starts[axis] * rest.strides[axis];
    }
}

static void
note_write (VastFusion *self, const VastDraft *draft, const VastOperand *target)
{
  VastUsage *usage = &self->usages[target->storage->group];

  if (usage->writers == NULL)
    usage->writers = g_array_new (FALSE, FALSE, sizeof (VastWriter));
  g_array_append_vals (usage->writers, &(VastWriter){ draft, target }, 1);
}

static void
start_invocation (VastFusion *self, const VastStatement *statement)
{
  const VastDraft *draft = start_draft (self, statement, NULL);

  for (guint i = 0; i < statement->n_arguments; i++)
    {
      const VastTraceArgument *argument = &statement->arguments[i];

      self->usages[argument->operand.storage->number].first_invocation = statement;
      if (argument->writes)
        note_write (self, draft, &argument->operand);
    }
}

static void
start_write (VastFusion *self, const VastStatement *statement)
{
  VastDraft *draft = start_draft (self, statement, statement->result.layout);
  VastAccess from = vast_draft_get_root_access (draft, &statement->operands[0]);
  VastAccess to = vast_draft_get_root_access (draft, &statement->result);
  gboolean is_new;
  VastLoad load = { draft,
                    vast_draft_load (draft, statement->operands[0].storage, &from, &is_new) };

  vast_draft_store (draft, &to, load.instruction);
  note_load (self, load);
  note_write (self, draft, &statement->result);
}

static gboolean
is_unused (const VastFusion *self, const VastStorage *storage)
{
  return storage->kind == VAST_STORAGE_TEMPORARY && !storage->is_output
         && get_loads (self, storage)->len == 0
         && self->usages[storage->number].first_invocation == NULL;
}

/* An operation is never dropped, since it may do more than it declares. */
static gboolean
is_dead (const VastFusion *self, const VastStatement *statement)
{
  if (statement->kind != VAST_STATEMENT_INVOKE)
    return statement->kind == VAST_STATEMENT_NOTHING || is_unused (self, statement->result.storage);
  for (guint i = 0; i < statement->n_arguments; i++)
    if (statement->arguments[i].writes
        && !is_unused (self, statement->arguments[i].operand.storage))
      return FALSE;
  return vast_invocation_is_pure (statement->invocation);
}

static void
place (VastFusion *self, const VastStatement *statement)
{
  if (is_dead (self, statement))
    return;
  if (statement->kind == VAST_STATEMENT_INVOKE)
    start_invocation (self, statement);
  else if (statement->kind == VAST_STATEMENT_WRITE)
    start_write (self, statement);
  else if (!try_inline (self, statement) && !try_merge (self, statement))
    start_definition (self, statement);
}

static GPtrArray *
sweep (const VastTrace *trace, const VastTarget *target)
{
  g_autofree VastUsage *usages = g_new0 (VastUsage, trace->storages->len);
  GPtrArray *drafts = g_ptr_array_new_with_free_func ((GDestroyNotify) vast_draft_free);
  g_autoptr (GArray) created = g_array_new (FALSE, FALSE, sizeof (VastLoad));
  VastFusion fusion = { trace, target, usages, drafts, created };

  for (gint i = (gint) trace->statements->len - 1; i >= 0; i--)
    place (&fusion, vast_trace_get_statement (trace, i));

  for (guint i = 0; i < trace->storages->len; i++)
    {
      g_clear_pointer (&usages[i].loads, g_array_unref);
      g_clear_pointer (&usages[i].writers, g_array_unref);
    }
  return drafts;
}

static gboolean
have_few_parameters (const GPtrArray *drafts, const VastTarget *target)
{
  for (guint i = 0; i < drafts->len; i++)
    if (((VastDraft *) drafts->pdata[i])->size.parameter_bytes > (gint64) target->max_parameters)
      return FALSE;
  return TRUE;
}

GPtrArray *
vast_fuse (VastTrace *trace, const VastTarget *target)
{
  VastTarget roomy = *target;

  if (!vast_debug_is_on (VAST_DEBUG_NO_FUSE) && trace->statements->len > 1)
    {
      vast_trace_forward_writes (trace);
      vast_trace_number_values (trace);
      vast_trace_sink_reductions (trace);
    }

  /* Halfway through the sweep, a kernel may load many values that it will compute in the end. */
  roomy.max_parameters *= 2;

  GPtrArray *drafts = sweep (trace, &roomy);

  if (!have_few_parameters (drafts, target))
    {
      g_ptr_array_unref (drafts);
      drafts = sweep (trace, target);
    }
  for (guint i = 0; i < drafts->len; i++)
    if (((VastDraft *) drafts->pdata[i])->kernel != NULL)
      vast_kernel_simplify (((VastDraft *) drafts->pdata[i])->kernel);
  return drafts;
}
