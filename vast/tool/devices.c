#include "vast/tool/tool.h"

gboolean
tool_devices (gchar ***arguments, GError **error)
{
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);

  g_option_context_set_summary (
      context, "Lists the devices and their libraries, and why a back end has no device.");
  if (!g_option_context_parse_strv (context, arguments, error))
    return FALSE;
  if ((*arguments)[1] != NULL)
    return tool_fail_usage (error, "it takes no argument, but is given '%s'", (*arguments)[1]);

  g_autoptr (GPtrArray) devices = vast_device_list ();
  g_auto (GStrv) problems = vast_device_list_problems ();
  VastDevice *chosen = vast_device_get_default (error);

  for (guint i = 0; i < devices->len; i++)
    {
      VastDevice *device = devices->pdata[i];
      gdouble memory = (gdouble) vast_device_get_memory_size (device) / (1 << 30);
      g_auto (GStrv) libraries = vast_device_list_libraries (device);
      g_autofree gchar *found = g_strjoinv (", ", libraries);

      g_print ("%-9s %s, %.1f GiB%s%s\n", vast_device_get_spec (device),
               vast_device_get_name (device), memory,
               vast_device_has_float64 (device) ? "" : ", no float64",
               device == chosen ? " (default)" : "");
      g_print ("%-9s libraries: %s\n", "", *found != '\0' ? found : "none");
    }
  for (gchar **problem = problems; *problem != NULL; problem++)
    g_print ("%s\n", *problem);
  return chosen != NULL;
}
