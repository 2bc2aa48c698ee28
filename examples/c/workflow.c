/* Runs a kernel of your own, from allocation to result.
 *
 *   cc workflow.c $(pkg-config --cflags --libs vast-1.0) -o workflow
 *   ./workflow ../kernels/scale.cl */

#include <vast/vast.h>

#define LENGTH 5

/* Allocates on the device, maps that memory, fills it, and lays an array over the mapping. */
static VastArray *
make_input (GError **error)
{
  g_autoptr (VastMemRef) memory = vast_mem_ref_new (NULL, LENGTH * sizeof (float), error);
  g_autoptr (GBytes) mapping =
      memory != NULL ? vast_mem_ref_map (memory, VAST_MAP_WRITE, error) : NULL;

  if (mapping == NULL)
    return NULL;

  float *elements = (float *) g_bytes_get_data (mapping, NULL);

  for (int i = 0; i < LENGTH; i++)
    elements[i] = (float) i;
  return vast_array_new_for_bytes (mapping, VAST_DTYPE_FLOAT32, (gint64[]){ LENGTH }, 1, error);
}

static char *
compute (const char *path, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_commandline_arg (path);
  g_autoptr (VastOperation) scale =
      VAST_OPERATION (vast_cl_operation_new_from_file (NULL, file, "scale"));
  g_autoptr (VastArray) x = make_input (error);
  g_autoptr (VastArray) y = vast_empty_like (x, VAST_DTYPE_INVALID, error);
  g_autoptr (VastArray) z = vast_empty_like (x, VAST_DTYPE_INVALID, error);
  g_autoptr (VastArray) reversed = vast_array_index (y, "::-1", error);
  g_autoptr (VastArray) two = vast_array_new_double (2);
  g_autoptr (VastArray) one_and_a_half = vast_array_new_double (1.5);

  /* The first result stays on the device for the second call, which takes a view of it. */
  vast_operation_invokev (scale, (VastArray *[]){ x, y, two, NULL }, error);
  vast_operation_invokev (scale, (VastArray *[]){ reversed, z, one_and_a_half, NULL }, error);
  return vast_array_to_string (z, error);
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *text = argc == 2 ? compute (argv[1], &error) : NULL;

  if (text != NULL)
    g_print ("%s\n", text);
  else
    g_printerr ("%s\n", error != NULL ? error->message : "Usage: workflow scale.cl");
  return text == NULL;
}
