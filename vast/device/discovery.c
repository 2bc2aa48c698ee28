/* Finds devices. A back end starts only when one of its devices is asked for. */

#include "vast/core/debug-private.h"
#include "vast/core/error-private.h"
#include "vast/device/queue-private.h"

#define MAX_BACKENDS 4

typedef struct
{
  const VastBackend *backend;
  GPtrArray *devices;
  GError *problem; /* why there are none */
} Discovery;

VastDevice *
vast_device_new (const VastBackend *backend, gpointer native, const VastDeviceInfo *info,
                 guint index)
{
  VastDevice *self = g_object_new (VAST_TYPE_DEVICE, NULL);

  self->backend = backend;
  self->native = native;
  self->info = *info;
  self->spec =
      backend->is_host ? g_strdup (backend->name) : g_strdup_printf ("%s:%u", backend->name, index);
  if (info->has_two_tiers && !vast_debug_is_on (VAST_DEBUG_COMPILE_FIRST))
    self->first_tier = vast_device_get_host ();
  self->done = vast_event_new (self, 0, FALSE, NULL);
  self->busy = vast_events_new ();
  self->queue = vast_queue_new (self);
  self->transfer_queue = vast_queue_new (self);
  vast_lifetime_watch (self);
  return self;
}

static void
add_device (gpointer native, const VastDeviceInfo *info, gpointer data)
{
  Discovery *discovery = data;
  VastDevice *device = vast_device_new (discovery->backend, native, info, discovery->devices->len);

  g_ptr_array_add (discovery->devices, device);
}

static const Discovery *
discover (guint backend)
{
  static Discovery *discoveries[MAX_BACKENDS];

  g_assert (backend < MAX_BACKENDS);
  if (g_once_init_enter (&discoveries[backend]))
    {
      Discovery *discovery = g_new0 (Discovery, 1);

      discovery->backend = vast_backends[backend];
      discovery->devices = g_ptr_array_new ();
      discovery->backend->discover (add_device, discovery, &discovery->problem);
      g_once_init_leave (&discoveries[backend], discovery);
    }
  return discoveries[backend];
}

/**
 * vast_device_list:
 *
 * Lists the devices of every back end.
 *
 * Returns: (transfer container) (element-type VastDevice): the devices
 */
GPtrArray *
vast_device_list (void)
{
  GPtrArray *devices = g_ptr_array_new ();

  for (guint backend = 0; vast_backends[backend] != NULL; backend++)
    g_ptr_array_extend (devices, discover (backend)->devices, NULL, NULL);
  return devices;
}

/**
 * vast_device_list_problems:
 *
 * Says why a back end has no device, and why a device cannot compute.
 *
 * Returns: (transfer full): lines that each start with the name of a back end or of a device
 */
gchar **
vast_device_list_problems (void)
{
  g_autoptr (GPtrArray) devices = vast_device_list ();
  GPtrArray *lines = g_ptr_array_new ();

  for (guint i = 0; i < devices->len; i++)
    {
      const VastDevice *device = devices->pdata[i];

      if (device->info.problem != NULL)
        g_ptr_array_add (lines, g_strdup_printf ("%s: %s", device->spec, device->info.problem));
    }
  for (guint backend = 0; vast_backends[backend] != NULL; backend++)
    if (discover (backend)->problem != NULL)
      g_ptr_array_add (lines, g_strdup_printf ("%s: %s", vast_backends[backend]->name,
                                               discover (backend)->problem->message));
  g_ptr_array_add (lines, NULL);
  return (gchar **) g_ptr_array_free (lines, FALSE);
}

static VastDevice *
pick (const Discovery *discovery, const gchar *spec, const gchar *number, GError **error)
{
  guint64 index = 0;

  if (discovery->problem != NULL)
    return vast_fail_null (error, VAST_ERROR_NO_DEVICE, "there is no device '%s': %s", spec,
                           discovery->problem->message);
  if (number != NULL
      && !g_ascii_string_to_unsigned (number, 10, 0, discovery->devices->len - 1, &index, NULL))
    return vast_fail_null (error, VAST_ERROR_NO_DEVICE,
                           "there is no device '%s': the %s devices are numbered from 0 to %u",
                           spec, discovery->backend->name, discovery->devices->len - 1);
  return discovery->devices->pdata[index];
}

/**
 * vast_device_open:
 * @spec: a back end and an optional number: `cpu`, `opencl`, `opencl:1`, `cuda:0`
 * @error: return location for an error
 *
 * Gets a device, which is the same object each time.
 *
 * Returns: (transfer none): the device
 */
VastDevice *
vast_device_open (const gchar *spec, GError **error)
{
  g_return_val_if_fail (spec != NULL, NULL);

  g_auto (GStrv) parts = g_strsplit (spec, ":", 2);
  g_autoptr (GString) names = g_string_new (NULL);

  for (guint backend = 0; vast_backends[backend] != NULL; backend++)
    {
      if (g_strcmp0 (parts[0], vast_backends[backend]->name) == 0)
        return pick (discover (backend), spec, parts[1], error);
      g_string_append_printf (names, "%s%s", backend > 0 ? ", " : "", vast_backends[backend]->name);
    }
  return vast_fail_null (error, VAST_ERROR_NO_DEVICE,
                         "there is no device '%s': the back ends are %s", spec, names->str);
}

static VastDevice *chosen; /* atomic */

/**
 * vast_device_set_default:
 * @self: a device
 * @error: return location for an error
 *
 * Makes a device the default of the whole process, in place of what `VAST_DEVICE` says.
 *
 * Returns: whether the device can be used
 */
gboolean
vast_device_set_default (VastDevice *self, GError **error)
{
  g_return_val_if_fail (VAST_IS_DEVICE (self), FALSE);

  if (!vast_device_check (self, error))
    return FALSE;
  g_atomic_pointer_set (&chosen, self);
  return TRUE;
}

/**
 * vast_device_get_default:
 * @error: return location for an error
 *
 * Gets the device that was set or that `VAST_DEVICE` names, else a GPU that can compute, else another OpenCL device,
 * else `cpu`. In a forked child, `cpu` replaces a default whose driver started in the parent.
 *
 * Returns: (transfer none): the device
 */
VastDevice *
vast_device_get_default (GError **error)
{
  VastDevice *device = g_atomic_pointer_get (&chosen);

  if (device != NULL)
    return vast_device_is_forked (device) ? vast_device_get_host () : device;

  const gchar *spec = g_getenv ("VAST_DEVICE");

  if (spec != NULL && *spec != '\0')
    {
      device = vast_device_open (spec, error);
      g_prefix_error (error, "VAST_DEVICE: ");
    }
  else
    {
      g_autoptr (GPtrArray) devices = vast_device_list ();

      for (guint i = devices->len; i-- > 0;)
        {
          VastDevice *earlier = devices->pdata[i];

          if (earlier->info.problem == NULL
              && (device == NULL || earlier->info.is_gpu || !device->info.is_gpu))
            device = earlier;
        }
    }
  g_atomic_pointer_compare_and_exchange (&chosen, NULL, device);
  return device != NULL ? vast_device_get_default (error) : NULL;
}

VastDevice *
vast_device_get_host (void)
{
  static VastDevice *host;

  if (g_once_init_enter (&host))
    g_once_init_leave (&host, vast_device_open ("cpu", NULL));
  return host;
}

/**
 * vast_device_get_current:
 * @error: return location for an error
 *
 * Gets the device that a %NULL device stands for: that of this thread's default queue, else the default.
 *
 * Returns: (transfer none): the device
 */
VastDevice *
vast_device_get_current (GError **error)
{
  VastQueue *queue = vast_queue_get_thread_default ();

  return queue != NULL ? queue->device : vast_device_get_default (error);
}

VastDevice *
vast_device_resolve (VastDevice *self, GError **error)
{
  if (self == NULL)
    self = vast_device_get_current (error);
  return self != NULL && vast_device_check (self, error) ? self : NULL;
}
