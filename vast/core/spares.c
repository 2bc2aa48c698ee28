#include "vast/core/spares-private.h"

static void
empty (gpointer data)
{
  VastSpares *self = data;

  while (self->count > 0)
    g_object_unref (self->objects[--self->count]);
  self->is_watched = FALSE;
}

static void
empty_all (gpointer list)
{
  g_slist_free_full (list, empty);
}

void
vast_spares_keep (VastSpares *self, gpointer object)
{
  static GPrivate watched = G_PRIVATE_INIT (empty_all);

  if (!self->is_watched)
    g_private_set (&watched, g_slist_prepend (g_private_get (&watched), self));
  self->is_watched = TRUE;
  if (self->count < VAST_MAX_SPARES)
    self->objects[self->count++] = object;
  else
    g_object_unref (object);
}
