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

static gpointer
open_blas (gpointer unused)
{
  /* The reference BLAS is slower than a generated kernel, so no name that may stand for it is tried. */
  static const gchar *const names[] = { "libopenblas.so.0", "libopenblasp.so.0",
                                        "libflexiblas.so.3", "libblis.so.4", NULL };

  return vast_library_open (names, "cblas_dgemm");
}

gpointer
vast_blas_find (const gchar *symbol)
{
  static GOnce once = G_ONCE_INIT;
  gpointer library = g_once (&once, open_blas, NULL);

  return library != NULL ? dlsym (library, symbol) : NULL;
}
