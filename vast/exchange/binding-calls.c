#include "vast/exchange/binding-calls.h"

#include "vast/routines/selection-private.h"

static gconstpointer
find_routine (const gchar *name)
{
  const VastRoutine *routine = vast_routine_lookup (name);

  return routine != NULL && routine->form != VAST_FORM_NONE ? routine : NULL;
}

static VastArray *
call (gconstpointer routine, VastArray *const *arrays)
{
  return routine != NULL ? vast_dispatch_at_once (&(VastCall){ routine }, arrays) : NULL;
}

static gboolean
update (VastArray *self, const gchar *operation, VastArray *value)
{
  g_autoptr (VastArray) written =
      vast_dispatch_at_once (&(VastCall){ vast_update_routine, { VAST_TEXT_OPTION (operation) } },
                             VAST_ARRAYS (self, value));

  return written != NULL;
}

static gboolean
read_real (VastArray *self, gdouble *value)
{
  if (!vast_array_is_inline (self) || !vast_dtype_is_float (self->dtype))
    return FALSE;
  *value = vast_scalar_to_double (vast_scalar_read (self->dtype, &self->element));
  return TRUE;
}

static gboolean
read_integer (VastArray *self, gint64 *value)
{
  if (!vast_array_is_inline (self) || self->dtype >= VAST_DTYPE_UINT64)
    return FALSE;
  *value =
      vast_scalar_cast (vast_scalar_read (self->dtype, &self->element), VAST_DTYPE_INT64).integer;
  return TRUE;
}

static gboolean
knows_shape (VastArray *self)
{
  return self->layout.rank == 0 || g_atomic_pointer_get (&self->lazy) == NULL;
}

static VastBindingCalls table = {
  .find_routine = find_routine,
  .call = call,
  .update = update,
  .get_item = vast_get_item_at_once,
  .set_item = vast_set_item_at_once,
  .read_real = read_real,
  .read_integer = read_integer,
  .knows_shape = knows_shape,
  .try_unref = vast_array_try_unref,
  .unref = vast_array_unref,
};

__attribute__ ((constructor)) static void
publish_table (void)
{
  g_type_set_qdata (VAST_TYPE_ARRAY, VAST_BINDING_CALLS_KEY, &table);
}
