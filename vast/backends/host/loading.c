#include "vast/backends/host/host-private.h"
#include "vast/core/debug-private.h"

#include <dlfcn.h>

gpointer
vast_library_open (const gchar *const *names, const gchar *symbol)
{
  for (; *names != NULL && !vast_debug_is_on (VAST_DEBUG_NO_BLAS); names++)
    {
      gpointer library = dlopen (*names, RTLD_NOW | RTLD_LOCAL);

      if (library != NULL && dlsym (library, symbol) != NULL)
        return library;
    }
  return NULL;
}
