#include "vast/device/device-private.h"

static gchar *
describe_library (const VastDevice *self, VastLibraryFunction function, VastDType dtype)
{
  const VastDevice *host = vast_device_get_host ();
  const gchar *name = self->backend->find_library (self->native, function, dtype);

  if (name != NULL || !vast_library_function_may_pass_through_host (function))
    return g_strdup (name);
  name = host->backend->find_library (host->native, function, dtype);
  return name != NULL ? g_strconcat (name, " on the host", NULL) : NULL;
}

/**
 * vast_device_list_libraries:
 * @self: a device
 *
 * Loads the libraries that the device can compute with, and names those that it has found. The words
 * "on the host" follow the name of one whose arrays must pass through the host.
 *
 * Returns: (transfer full): names such as "BLAS" and "LAPACK on the host"
 */
gchar **
vast_device_list_libraries (VastDevice *self)
{
  static const VastDType dtypes[] = { VAST_DTYPE_FLOAT32, VAST_DTYPE_COMPLEX64 };

  g_return_val_if_fail (VAST_IS_DEVICE (self), NULL);

  GPtrArray *names = g_ptr_array_new ();

  for (gint function = 0; vast_device_check (self, NULL) && function < VAST_N_LIBRARY_FUNCTIONS;
       function++)
    for (gsize i = 0; i < G_N_ELEMENTS (dtypes); i++)
      {
        g_autofree gchar *name = describe_library (self, function, dtypes[i]);

        if (name != NULL && !g_ptr_array_find_with_equal_func (names, name, g_str_equal, NULL))
          g_ptr_array_add (names, g_steal_pointer (&name));
      }
  g_ptr_array_add (names, NULL);
  return (gchar **) g_ptr_array_free (names, FALSE);
}
