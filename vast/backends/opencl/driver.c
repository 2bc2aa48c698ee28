#include "vast/backends/opencl/driver-private.h"

#define IMPORT(name) { #name, (gpointer *) &vast_cl.name },

VastClApi vast_cl;

/* An application's own loader comes first, and so does a tool that is preloaded in its place. */
static VastImports loader = {
  "libOpenCL.so.1",
  (const VastImport[]){ VAST_CL_FUNCTIONS (IMPORT){ NULL } },
  .prefers_global = TRUE,
};

gboolean
vast_cl_load_driver (GError **error)
{
  if (vast_imports_load (&loader, VAST_ERROR_NO_DEVICE, error))
    return TRUE;
  g_prefix_error (error, "the OpenCL loader ");
  return FALSE;
}
