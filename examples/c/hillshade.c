/* Shades the member "elevation" of an .npz file.
 *
 *   cc hillshade.c $(pkg-config --cflags --libs vast-1.0) -o hillshade
 *   ./hillshade TERRAIN.npz SHADE.npy
 *
 * A call does nothing once the error is set, so one check at the end is enough. */

#include <vast/vast.h>

/* The slope between two shifted views, which are two cells of 90 m apart. */
static VastArray *
slope (VastArray *height, const char *to, const char *from, GError **error)
{
  g_autoptr (VastArray) ahead = vast_array_index (height, to, error);
  g_autoptr (VastArray) behind = vast_array_index (height, from, error);
  g_autoptr (VastArray) rise = vast_subtract (ahead, behind, error);
  g_autoptr (VastArray) distance = vast_array_new_int (180);

  return vast_divide (rise, distance, error);
}

/* Light from the north-west, 45 degrees up. */
static VastArray *
illuminate (VastArray *east, VastArray *north, GError **error)
{
  g_autoptr (VastArray) half = vast_array_new_double (0.5);
  g_autoptr (VastArray) up = vast_array_new_double (G_SQRT2 / 2);
  g_autoptr (VastArray) one = vast_array_new_int (1);
  g_autoptr (VastArray) light = vast_multiply (half, east, error);
  g_autoptr (VastArray) half_north = vast_multiply (half, north, error);
  g_autoptr (VastArray) squares = vast_square (east, error);
  g_autoptr (VastArray) north_squared = vast_square (north, error);

  vast_array_update (light, "subtract", half_north, error);
  vast_array_update (light, "add", up, error);
  vast_array_update (squares, "add", north_squared, error);
  vast_array_update (squares, "add", one, error);

  g_autoptr (VastArray) length = vast_sqrt (squares, error);

  return vast_divide (light, length, error);
}

static VastArray *
stretch (VastArray *x, GError **error)
{
  g_autoptr (VastArray) lowest = vast_min (x, error);
  g_autoptr (VastArray) highest = vast_max (x, error);
  g_autoptr (VastArray) lifted = vast_subtract (x, lowest, error);
  g_autoptr (VastArray) range = vast_subtract (highest, lowest, error);

  return vast_divide (lifted, range, error);
}

static VastGraph *
record_hillshade (GError **error)
{
  VastGraph *graph = vast_graph_new ();

  vast_graph_begin (graph, error);

  g_autoptr (VastArray) height =
      vast_graph_add_input (graph, "elevation", VAST_DTYPE_FLOAT32, (gint64[]){ -1, -1 }, 2, error);
  g_autoptr (VastArray) east = slope (height, "1:-1, 2:", "1:-1, :-2", error);
  g_autoptr (VastArray) north = slope (height, ":-2, 1:-1", "2:, 1:-1", error);
  g_autoptr (VastArray) light = illuminate (east, north, error);
  g_autoptr (VastArray) shade = stretch (light, error);

  vast_graph_add_output (graph, "shade", shade, error);
  vast_graph_end (graph, error);
  return graph;
}

static gboolean
shade_file (const char *terrain_path, const char *shade_path, GError **error)
{
  g_autoptr (GFile) terrain = g_file_new_for_commandline_arg (terrain_path);
  g_autoptr (GFile) output = g_file_new_for_commandline_arg (shade_path);
  g_autoptr (VastArray) metres = vast_load_npz (terrain, "elevation", NULL, error);
  g_autoptr (VastArray) elevation = vast_astype (metres, VAST_DTYPE_FLOAT32, error);
  g_autoptr (VastGraph) graph = record_hillshade (error);
  g_autoptr (VastGraphExecutor) executor = vast_graph_executor_new (graph, NULL, error);

  vast_graph_executor_set_input (executor, "elevation", elevation, error);
  vast_graph_executor_run (executor, NULL, error);

  g_autoptr (VastArray) shade = vast_graph_executor_get_output (executor, "shade", error);
  g_autofree char *text = vast_array_to_string (shade, error);

  if (!vast_save_npy (output, shade, error))
    return FALSE;
  g_print ("%s\n", text);
  return TRUE;
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  if (argc == 3 && shade_file (argv[1], argv[2], &error))
    return 0;
  g_printerr ("%s\n", error != NULL ? error->message : "Usage: hillshade TERRAIN.npz SHADE.npy");
  return 1;
}
