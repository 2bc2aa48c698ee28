#include "vast/graph/graph-private.h"
#include "vast/routines/masks-private.h"
#include "vast/runtime/calls/deferral-private.h"

/* A selection is as large as its whole array, so a thread resolves them when it holds this many. */
#define MAX_SELECTIONS 8

/* The bit lock of its array guards it. */
typedef struct
{
  VastLazyShape lazy;
  VastPackFunc pack;
  VastArray *whole;
  VastArray *mask;

  /* What those are copies of. They still have the same values while the epoch lasts. */
  VastArray *source; /* NULL if the whole has been computed since */
  VastArray *source_mask;
  gint64 epoch;

  GError *failure;
} Selection;

static void
clear_selection (Selection *self)
{
  g_clear_object (&self->whole);
  g_clear_object (&self->mask);
  g_clear_object (&self->source);
  g_clear_object (&self->source_mask);
  g_clear_error (&self->failure);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Selection, clear_selection)

static void
free_selection (gpointer self)
{
  clear_selection (self);
  g_free (self);
}

static Selection *
lock_selection (VastArray *array)
{
  g_bit_lock (&array->lock, 0);
  return (Selection *) array->lazy;
}

static void
unlock_selection (VastArray *array)
{
  g_bit_unlock (&array->lock, 0);
}

static gboolean
is_selection (VastArray *array)
{
  return array != NULL && array->layout.rank > 0 && g_atomic_pointer_get (&array->lazy) != NULL;
}

/* Within an epoch nothing is written. 0 stands for none. */
static gint64
get_epoch (void)
{
  const VastGraph *graph = vast_graph_get_recording ();

  return graph != NULL ? -1 - (gint64) graph->n_writes : vast_deferral_get_epoch ();
}

static void
free_weak_ref (gpointer ref)
{
  g_weak_ref_clear (ref);
  g_free (ref);
}

static GPrivate thread_selections = G_PRIVATE_INIT ((GDestroyNotify) g_ptr_array_unref);

/* The concrete selections that this thread has made, and that are still unresolved. */
static GPtrArray *
list_selections (void)
{
  GPtrArray *refs = g_private_get (&thread_selections);
  GPtrArray *arrays = g_ptr_array_new_with_free_func (g_object_unref);

  for (guint i = refs != NULL ? refs->len : 0; i-- > 0;)
    {
      g_autoptr (VastArray) array = g_weak_ref_get (refs->pdata[i]);

      if (is_selection (array))
        g_ptr_array_add (arrays, g_steal_pointer (&array));
      else
        g_ptr_array_remove_index (refs, i);
    }
  return arrays;
}

static void
remember (VastArray *array)
{
  GWeakRef *ref = g_new (GWeakRef, 1);

  if (g_private_get (&thread_selections) == NULL)
    g_private_set (&thread_selections, g_ptr_array_new_with_free_func (free_weak_ref));
  g_weak_ref_init (ref, array);
  g_ptr_array_add (g_private_get (&thread_selections), ref);
}

/* A failure stays, as that of the indexing itself would have left no array. */
static void
pack (VastArray *array)
{
  Selection *self = lock_selection (array);
  g_autoptr (VastArray) packed = self != NULL && self->failure == NULL
                                     ? self->pack (self->whole, self->mask, &self->failure)
                                     : NULL;

  if (packed != NULL)
    {
      array->mem_ref = g_object_ref (packed->mem_ref);
      array->layout.shape[0] = packed->layout.shape[0];
      memcpy (array->layout.strides, packed->layout.strides, array->layout.rank * sizeof (gint64));
      g_atomic_pointer_set (&array->lazy, NULL);
    }
  unlock_selection (array);
  if (packed != NULL)
    free_selection (self);
}

/* Makes a selection use its source, so that the copy is never stored. @claim then keeps other threads from
 * writing to the source. */
static void
drop_copy (VastArray *array, VastClaim *claim)
{
  Selection *self = lock_selection (array);
  VastBlock *block = self != NULL && self->source != NULL
                         ? g_atomic_pointer_get (&self->source->mem_ref->block)
                         : NULL;

  if (block != NULL)
    {
      GMutexLocker *locker = vast_claims_lock ();

      vast_claim_add (claim, (VastUse){ block, FALSE });
      g_mutex_locker_free (locker);
    }
  if (block != NULL && self->epoch == get_epoch ())
    g_set_object (&self->whole, self->source);
  unlock_selection (array);
}

static void
keep_source (VastArray *array, GPtrArray *sources)
{
  const Selection *self = lock_selection (array);

  if (self != NULL && self->source != NULL)
    g_ptr_array_add (sources, g_object_ref (self->source));
  unlock_selection (array);
}

/* Counting one mask flushes the pending calls, which would store the copies of the other selections. */
static void
pack_all (GPtrArray *arrays)
{
  g_autoptr (GPtrArray) sources = g_ptr_array_new_with_free_func (g_object_unref);
  VastGraph *graph = vast_graph_swap_recording (NULL);
  VastClaim claim;

  g_ptr_array_foreach (arrays, (GFunc) keep_source, sources);
  vast_claim_init (&claim, NULL, NULL, 0);
  g_ptr_array_foreach (arrays, (GFunc) drop_copy, &claim);
  g_ptr_array_foreach (arrays, (GFunc) pack, NULL);
  vast_claim_release (&claim);
  vast_graph_swap_recording (graph);
}

static gboolean
resolve (VastArray *array, GError **error)
{
  if (array->kind == VAST_ARRAY_SYMBOLIC)
    return vast_fail (
        error, VAST_ERROR_TYPE,
        "indexing by a mask: the shape of its result depends on the values in an "
        "array, so it cannot be recorded in a graph, unless only elementwise functions "
        "are applied to it and it is written back through the same mask");

  g_autoptr (GPtrArray) arrays = list_selections ();

  g_ptr_array_add (arrays, g_object_ref (array));
  pack_all (arrays);

  const Selection *self = lock_selection (array);

  if (self != NULL)
    g_propagate_error (error, g_error_copy (self->failure));
  unlock_selection (array);
  return self == NULL;
}

/* Takes over the references in @selection. */
static VastArray *
wrap (Selection *selection)
{
  const VastArray *whole = selection->whole;
  VastArray *array = g_object_new (VAST_TYPE_ARRAY, NULL);

  array->kind = whole->kind;
  array->dtype = whole->dtype;
  vast_layout_append (&array->layout, VAST_UNKNOWN, 0);
  for (gint axis = selection->mask->layout.rank; axis < whole->layout.rank; axis++)
    vast_layout_append (&array->layout, whole->layout.shape[axis], 0);
  array->device = whole->device;
  selection->lazy = (VastLazyShape){ resolve, free_selection };
  array->lazy = g_memdup2 (selection, sizeof *selection);
  *selection = (Selection){ 0 };
  if (array->kind == VAST_ARRAY_CONCRETE)
    remember (array);
  return array;
}

static gboolean
has_room (void)
{
  g_autoptr (GPtrArray) arrays = list_selections ();

  if (arrays->len >= MAX_SELECTIONS)
    pack_all (arrays);
  return arrays->len < MAX_SELECTIONS;
}

static VastArray *
copy_later (VastArray *array)
{
  return vast_dispatch_deferred (
      &(VastCall){ vast_astype_routine, { VAST_DTYPE_OPTION (array->dtype) } },
      VAST_ARRAYS (array));
}

VastArray *
vast_selection_new (VastArray *x, VastArray *mask, VastPackFunc pack_func)
{
  g_auto (Selection) self = { .pack = pack_func };

  if (x->device != mask->device && vast_graph_get_recording () == NULL)
    return NULL;
  if (!has_room () || (self.mask = copy_later (mask)) == NULL
      || (self.whole = copy_later (x)) == NULL)
    return NULL;
  self.epoch = get_epoch ();
  /* The pending calls may have been flushed between the two. */
  if (self.mask->mem_ref != NULL && g_atomic_pointer_get (&self.mask->mem_ref->block) != NULL)
    self.epoch = 0;
  if (self.epoch == 0)
    return NULL;
  self.source = x->kind == VAST_ARRAY_CONCRETE ? g_object_ref (x) : NULL;
  self.source_mask = g_object_ref (mask);
  return wrap (&self);
}

static gboolean
is_same_view (const VastArray *a, const VastArray *b)
{
  if (a->kind != b->kind || a->graph != b->graph)
    return FALSE;
  return a->kind == VAST_ARRAY_SYMBOLIC
             ? a->node == b->node
             : a->mem_ref == b->mem_ref && vast_layout_equal (&a->layout, &b->layout);
}

/* Gives the whole of a selection. The first one fills in @common, and the others must have its mask. */
static VastArray *
open_selection (VastArray *array, Selection *common)
{
  const Selection *self = lock_selection (array);
  VastArray *whole = NULL;

  if (self != NULL && common->mask == NULL)
    *common = (Selection){ .pack = self->pack,
                           .mask = g_object_ref (self->mask),
                           .source_mask = g_object_ref (self->source_mask),
                           .epoch = self->epoch };
  if (self != NULL && self->failure == NULL && self->whole->graph == vast_graph_get_recording ()
      && self->epoch == common->epoch && is_same_view (self->source_mask, common->source_mask))
    whole = g_object_ref (self->whole);
  unlock_selection (array);
  return whole;
}

/* Other arrays must broadcast along the axes that follow the mask's. */
static gboolean
apply_to_wholes (const VastCall *call, VastArray *const *arrays, Selection *result)
{
  g_autoptr (GPtrArray) wholes = vast_arrays_new ();
  gint rank = 0;

  for (guint i = 0; i < VAST_MAX_ARRAYS; i++)
    rank = is_selection (arrays[i]) ? arrays[i]->layout.rank : rank;
  for (guint i = 0; i < VAST_MAX_ARRAYS; i++)
    {
      VastArray *array = arrays[i], *whole = NULL;

      if (is_selection (array) && array->layout.rank == rank)
        whole = open_selection (array, result);
      else if (array != NULL && !is_selection (array) && array->layout.rank < rank)
        whole = g_object_ref (array);
      if (array != NULL && whole == NULL)
        return FALSE;
      g_ptr_array_add (wholes, whole);
    }
  /* An error is left to the call on the packed arrays, which names their shapes. */
  result->whole = result->mask != NULL
                      ? vast_dispatch_deferred (call, (VastArray *const *) wholes->pdata)
                      : NULL;
  return result->whole != NULL;
}

VastArray *
vast_dispatch_elementwise (const VastCall *call, VastArray *const *arrays, GError **error)
{
  if ((is_selection (arrays[0]) || is_selection (arrays[1]) || is_selection (arrays[2]))
      && !vast_error_is_set (error) && call->routine->effect == VAST_EFFECT_NONE)
    {
      g_auto (Selection) result = { 0 };

      if (has_room () && apply_to_wholes (call, arrays, &result))
        return wrap (&result);
    }
  return vast_dispatch (call, NULL, arrays, error);
}

static gboolean
have_same_shape (const VastLayout *a, const VastLayout *b)
{
  return a->rank == b->rank && memcmp (a->shape, b->shape, a->rank * sizeof (gint64)) == 0;
}

/* It makes a new whole, since a write would end the epoch. */
gboolean
vast_selection_update (VastArray *array, const gchar *operation, VastArray *value)
{
  if (!is_selection (array) || operation == NULL || value == NULL)
    return FALSE;

  const VastRoutine *routine = vast_find_binary_routine (operation);
  g_auto (Selection) result = { 0 };
  g_autoptr (VastArray) before = open_selection (array, &result);

  if (routine == NULL || before == NULL
      || !apply_to_wholes (&(VastCall){ routine }, VAST_ARRAYS (array, value), &result)
      || !have_same_shape (&before->layout, &result.whole->layout)
      || !vast_dtype_check_takes (array->dtype, result.whole->dtype, NULL))
    return FALSE;

  g_autoptr (VastArray) after = vast_dispatch_deferred (
      &(VastCall){ vast_astype_routine, { VAST_DTYPE_OPTION (array->dtype) } },
      VAST_ARRAYS (result.whole));
  Selection *self = lock_selection (array);
  gboolean is_updated = after != NULL && self != NULL && self->whole == before;

  if (is_updated)
    {
      g_set_object (&self->whole, after);
      g_clear_object (&self->source);
    }
  unlock_selection (array);
  return is_updated;
}

VastArray *
vast_selection_get_whole (VastArray *array, VastArray *mask)
{
  if (!is_selection (array))
    return NULL;

  Selection current = { .mask = mask, .source_mask = mask, .epoch = get_epoch () };

  return open_selection (array, &current);
}

gboolean
vast_selection_split (VastArray *array, VastArray **whole, VastArray **mask)
{
  g_auto (Selection) own = { 0 };

  if (!is_selection (array) || array->layout.rank != 1
      || (*whole = open_selection (array, &own)) == NULL)
    return FALSE;
  *mask = g_steal_pointer (&own.mask);
  return TRUE;
}
