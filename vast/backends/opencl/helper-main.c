/* The helper process that helper.c starts. Its arguments are the name and the driver of a device, and its
 * standard input is a socket, on which it answers each source with a binary. */

#include "vast/backends/opencl/opencl-private.h"
#include "vast/core/system-private.h"

#include <stdlib.h>
#include <unistd.h>

/* PoCL compiles a kernel again for each shape of launch that its binary lacks. This names the shape of
 * the vector schedule: groups of one work-item, with no offset, and fewer than 65,535 of them. */
#define POCL_LAUNCH_SHAPE "1-1-1-goffs0-smallgrid"

static void
serve_if_named (gpointer device, const VastDeviceInfo *info, gpointer data)
{
  gchar **names = data;

  if (!g_str_equal (info->name, names[0]) || !g_str_equal (info->driver, names[1]))
    return;
  for (;;)
    {
      g_autoptr (GBytes) text = vast_message_receive (STDIN_FILENO);
      g_autoptr (GBytes) binary = NULL;

      if (text == NULL)
        exit (EXIT_SUCCESS);

      gpointer program = vast_cl_build (
          device, &(VastProgramSource){ g_bytes_get_data (text, NULL) }, &binary, NULL);

      if (binary == NULL
          || !vast_message_send (STDIN_FILENO, g_bytes_get_data (binary, NULL),
                                 g_bytes_get_size (binary)))
        exit (EXIT_FAILURE);
      vast_cl_unload (device, program);
    }
}

int
main (int argc, char **argv)
{
  vast_system_become_helper ();
  g_setenv ("POCL_BINARY_SPECIALIZE_WG", POCL_LAUNCH_SHAPE, TRUE);
  if (argc == 3)
    vast_cl_discover (serve_if_named, argv + 1, NULL);
  return EXIT_FAILURE;
}
