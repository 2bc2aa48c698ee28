/* Making and finalizing a GObject costs more than all the rest of a small call. So each thread keeps a few
 * objects of a type, and uses them again. */

#pragma once

#include <glib-object.h>

#define VAST_MAX_SPARES 64

/* It is meant to be _Thread_local. */
typedef struct
{
  GObject *objects[VAST_MAX_SPARES];
  guint count;
  gboolean is_watched; /* it is emptied when its thread ends */
} VastSpares;

/* Gives a spare or a new object. All of its own fields are as the caller of vast_spares_keep () left them. */
static inline gpointer
vast_spares_take (VastSpares *self, GType type)
{
  return self->count > 0 ? self->objects[--self->count] : g_object_new (type, NULL);
}

/* Weak references and the wrappers of other languages lie in an object's data, so nothing can notice that
 * an object without data is used again. A build without caching keeps none, which helps sanitizers. */
static inline gboolean
vast_object_can_be_spare (gpointer object)
{
  return VAST_CACHING && g_atomic_int_get (&G_OBJECT (object)->ref_count) == 1
         && g_atomic_pointer_get (&G_OBJECT (object)->qdata) == NULL;
}

/* Drops a reference to an object without data, if another remains. */
static inline gboolean
vast_object_unref_unless_last (gpointer object)
{
  gint *count = (gint *) &G_OBJECT (object)->ref_count, before = g_atomic_int_get (count);

  return before > 1 && g_atomic_pointer_get (&G_OBJECT (object)->qdata) == NULL
         && g_atomic_int_compare_and_exchange (count, before, before - 1);
}

/* Takes over the only reference to an object that holds nothing. */
void vast_spares_keep (VastSpares *self, gpointer object);
