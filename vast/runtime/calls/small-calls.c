#include "vast/runtime/calls/small-calls-private.h"

#include "vast/runtime/calls/host-access-private.h"
#include "vast/runtime/calls/prototype-private.h"
#include "vast/runtime/calls/recipes-private.h"

/* Up to this size, a call whose size drifts costs less to run by itself than to plan. */
#define MAX_DRIFTING_WORK 32768

/* A longer inner product is worth sharing between threads. Its operands are in memory, so it has little to fuse
 * with. */
#define MAX_INNER_PRODUCT 16384

typedef struct
{
  const VastCall *call;
  VastArray *const *arrays;
  gboolean may_wait;
  gboolean writes;
  VastDevice *device;
  VastLayout shape;
  gint64 size;

  guint n_memories;
  VastMemRef *memories[VAST_MAX_ARRAYS + 1]; /* NULL for a number; then that of a new result */
  VastRecipeArray operands[VAST_MAX_ARRAYS + 1];
} SmallCall;

/* Arguments */

static inline gboolean
add_array (SmallCall *self, guint index)
{
  VastArray *array = self->arrays[index];

  self->operands[index].layout = NULL;
  if (array == NULL)
    return TRUE;
  if (!VAST_IS_ARRAY (array))
    return FALSE;
  self->operands[index] = (VastRecipeArray){ (guint8 *) &array->element, NULL, &array->scalar };
  if (array->kind != VAST_ARRAY_CONCRETE)
    return array->kind == VAST_ARRAY_WEAK;
  if (self->device != NULL && self->device != array->device)
    return FALSE;
  self->device = array->device;

  const VastLazyShape *lazy = g_atomic_pointer_get (&array->lazy);

  if (lazy != NULL)
    return lazy == &vast_inline_scalar;
  self->memories[index] = array->mem_ref;
  self->operands[index].layout = &array->layout;
  self->n_memories++;
  return TRUE;
}

/* Only a shape that is not yet fixed may widen. */
static inline gboolean
broadcast (VastLayout *shape, const VastLayout *own, gboolean is_fixed)
{
  if (own->rank > shape->rank)
    {
      gint added = own->rank - shape->rank;

      if (is_fixed)
        return FALSE;
      for (gint axis = own->rank - 1; axis >= 0; axis--)
        shape->shape[axis] = axis >= added ? shape->shape[axis - added] : 1;
      shape->rank = own->rank;
    }
  for (gint axis = 0; axis < own->rank; axis++)
    {
      gint64 *extent = &shape->shape[axis + shape->rank - own->rank];

      if (*extent == 1 && !is_fixed)
        *extent = own->shape[axis];
      else if (own->shape[axis] != 1 && own->shape[axis] != *extent)
        return FALSE;
    }
  return TRUE;
}

static inline gboolean
is_vector (const VastLayout *layout, gint64 size)
{
  return layout != NULL && layout->rank == 1 && layout->shape[0] == size;
}

/* The options of a reduction are its axes, and whether it keeps them. */
static inline gboolean
reduces_all_axes (const VastCall *call, gint rank)
{
  const VastOption *axes = &call->options[0];
  guint64 all;

  return !call->options[1].is_given
         && (!axes->is_given
             || (axes->n_items == (gsize) rank && axes->items != NULL
                 && vast_axes_resolve (axes->items, axes->n_items, rank, &all, NULL)));
}

static inline gboolean
find_shape (SmallCall *self)
{
  const VastRoutine *routine = self->call->routine;
  const VastLayout *first = self->operands[0].layout;
  gint64 limit = routine->form == VAST_FORM_INNER_PRODUCT                   ? MAX_INNER_PRODUCT
                 : routine->form == VAST_FORM_ELEMENTWISE && self->may_wait ? MAX_DRIFTING_WORK
                                                                            : VAST_TINY_WORK;

  self->shape.rank = 0;
  self->size = 1;
  for (guint i = 0; i < routine->n_arrays; i++)
    if (self->operands[i].layout != NULL
        && !broadcast (&self->shape, self->operands[i].layout, self->writes && i > 0))
      return FALSE;
  for (gint axis = self->shape.rank - 1; axis >= 0; axis--)
    {
      self->shape.strides[axis] = self->size;
      if (self->shape.shape[axis] > limit || (self->size *= self->shape.shape[axis]) > limit)
        return FALSE;
    }
  self->shape.offset = 0;
  if (routine->form == VAST_FORM_ELEMENTWISE)
    return self->size > 0;
  if (self->size < 2 || first == NULL)
    return FALSE;
  if (routine->form == VAST_FORM_REDUCTION)
    return reduces_all_axes (self->call, first->rank)
           && (first->rank == 1 || vast_layout_is_contiguous (first));
  return self->memories[1] != NULL && is_vector (first, self->size)
         && is_vector (self->operands[1].layout, self->size);
}

static inline gboolean
read_call (SmallCall *self)
{
  self->writes = self->call->routine->effect == VAST_EFFECT_WRITE;
  self->device = NULL;
  self->n_memories = 0;
  memset (self->memories, 0, sizeof self->memories);
  self->operands[0].layout = NULL;
  for (guint i = 0; i < self->call->routine->n_arrays; i++)
    if (!add_array (self, i))
      return FALSE;
  return self->device != NULL
         && (!self->writes || (self->memories[0] != NULL && !self->arrays[0]->read_only))
         && find_shape (self) && vast_host_may_compute (self->device);
}

/* Memory */

static inline gboolean
must_follow_others (const SmallCall *self)
{
  for (guint i = 0; i < self->call->routine->n_arrays; i++)
    {
      if (self->memories[i] == NULL)
        continue;

      VastUse use = { g_atomic_pointer_get (&self->memories[i]->block), self->writes && i == 0 };

      if (use.block == NULL || vast_host_is_contested (use, self->may_wait))
        return TRUE;
    }
  return FALSE;
}

/* It needs the device's lock. */
static inline gboolean
find_addresses (SmallCall *self)
{
  guint n_arrays = self->call->routine->n_arrays;

  for (guint i = 0; i <= n_arrays; i++)
    {
      if (self->memories[i] == NULL)
        continue;
      self->operands[i].address =
          i < n_arrays ? vast_host_find_elements (self->arrays[i], self->writes && i == 0)
                       : vast_host_find_address (self->memories[i], TRUE);
      if (self->operands[i].address == NULL)
        return FALSE;
    }
  return TRUE;
}

/* A result of rank 0 goes to @element. */
static inline gboolean
run (SmallCall *self, const VastRecipe *recipe, guint64 *element)
{
  guint n_arrays = self->call->routine->n_arrays;
  gboolean uses_memory = self->n_memories > 0;
  g_autoptr (GMutexLocker) locker =
      uses_memory ? vast_host_lock (self->device, self->may_wait) : NULL;

  self->operands[n_arrays] = (VastRecipeArray){ (guint8 *) element, &self->shape };
  if (uses_memory && (locker == NULL || !find_addresses (self)))
    return FALSE;
  if (recipe->reduces)
    *element = vast_recipe_reduce (recipe, self->operands, self->size);
  else if (!uses_memory)
    *element = vast_recipe_apply_to_scalars (recipe, self->operands);
  else
    vast_recipe_apply (recipe, self->operands, &self->shape, self->size,
                       self->operands[self->writes ? 0 : n_arrays]);
  if (self->shape.rank > 0)
    VAST_COUNT (self->device, launches, 1);
  return TRUE;
}

static inline const VastRecipe *
find_recipe (const SmallCall *self)
{
  const VastCall *call = self->call;

  return vast_recipe_find (call->routine->form == VAST_FORM_REDUCTION ? &(VastCall){ call->routine }
                                                                      : call,
                           self->device, self->arrays, self->may_wait);
}

/* The pending calls of a loop whose sizes drift would each time need a new plan, so they end here. */
static gboolean
leave_pending_calls (const SmallCall *self)
{
  const VastRecipe *recipe = find_recipe (self);

  if (recipe == NULL || !vast_recipe_note_drift (recipe, self->size))
    return FALSE;
  if (must_follow_others (self) && !vast_claims_are_starting ())
    vast_claims_flush_own (NULL);
  return TRUE;
}

VastArray *
vast_run_small_call (const VastCall *call, VastArray *const *arrays, gboolean may_wait)
{
  SmallCall self;
  guint64 element = 0;

  self.call = call;
  self.arrays = arrays;
  self.may_wait = may_wait;
  if (!read_call (&self)
      || (call->routine->form == VAST_FORM_ELEMENTWISE && self.size > VAST_TINY_WORK
          && !leave_pending_calls (&self))
      || must_follow_others (&self))
    return NULL;

  const VastRecipe *recipe = find_recipe (&self);

  if (recipe == NULL)
    return NULL;

  VastDType dtype = recipe->values[recipe->result].dtype;
  VastMemRef **memory = &self.memories[call->routine->n_arrays];

  *memory = NULL;
  if (self.writes)
    return run (&self, recipe, &element) ? g_object_ref (arrays[0]) : NULL;
  if (recipe->reduces || self.shape.rank == 0)
    return run (&self, recipe, &element) ? vast_array_new_inline (self.device, dtype, element)
                                         : NULL;

  gsize size = self.size * vast_dtype_get_size (dtype);

  *memory = may_wait ? vast_device_allocate (self.device, NULL, size, NULL)
                     : vast_device_allocate_at_once (self.device, size);
  if (*memory == NULL)
    return NULL;
  /* Allocating may run an application's code, whose own calls may drop the recipe. */
  recipe = may_wait ? find_recipe (&self) : recipe;

  VastArray *result = run (&self, recipe, &element)
                          ? vast_array_new_view (*memory, dtype, &self.shape, FALSE)
                          : NULL;

  vast_mem_ref_unref (*memory);
  return result;
}

/* Single elements */

static inline gboolean
move_element (VastArray *array, gint64 offset, guint64 *element, gboolean writes, gboolean may_wait)
{
  VastBlock *block = g_atomic_pointer_get (&array->mem_ref->block);
  gsize size = vast_dtype_get_size (array->dtype);

  if (block == NULL || array->dtype >= VAST_DTYPE_COMPLEX64
      || !vast_host_may_compute (array->device)
      || vast_host_is_contested ((VastUse){ block, writes }, may_wait))
    return FALSE;

  g_autoptr (GMutexLocker) locker = vast_host_lock (array->device, may_wait);
  guint8 *address = locker != NULL ? vast_host_find_address (array->mem_ref, writes) : NULL;

  if (address == NULL)
    return FALSE;
  address += offset * (gint64) size;
  memcpy (writes ? address : (guint8 *) element, writes ? (guint8 *) element : address, size);
  return TRUE;
}

VastArray *
vast_read_small_element (VastArray *array, gint64 offset, gboolean may_wait)
{
  guint64 element = 0;

  if (!move_element (array, offset, &element, FALSE, may_wait))
    return NULL;
  return vast_array_new_inline (array->device, array->dtype,
                                array->dtype == VAST_DTYPE_BOOL ? element != 0 : element);
}

gboolean
vast_write_small_element (VastArray *array, gint64 offset, VastArray *value, gboolean may_wait)
{
  gboolean is_weak = value->kind == VAST_ARRAY_WEAK;
  guint64 element = is_weak ? vast_scalar_get_bytes (&value->scalar, value->dtype) : value->element;

  return value->dtype == array->dtype && !array->read_only
         && (is_weak || (vast_array_is_inline (value) && value->device == array->device))
         && move_element (array, offset, &element, TRUE, may_wait);
}
