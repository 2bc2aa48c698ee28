#include "vast/array/observer-private.h"

_Thread_local const VastObserver *vast_observer;

gboolean
vast_array_escape (VastArray *self, gboolean writes, const gchar *what, GError **error)
{
  return vast_observer == NULL || self->mem_ref == NULL
         || vast_observer->escape (self, writes, what, error);
}
