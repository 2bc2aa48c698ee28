/* Removes the noise from a signal, down the gradient of the energy that model.py defines. */

#include <vast/vast.h>

#define N_STEPS 2000

static VastArray *
denoise (VastArray *measured, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_uri ("resource:///denoise/model.json");
  g_autoptr (VastGraph) graph = vast_graph_load (file, error);
  g_autoptr (VastArray) x = vast_astype (measured, VAST_DTYPE_FLOAT64, error);

  for (int step = 0; step < N_STEPS && *error == NULL; step++)
    {
      gsize n_outputs;
      g_autofree VastArray **outputs =
          vast_graph_call (graph, (VastArray *[]){ x, measured }, 2, &n_outputs, error);

      if (outputs == NULL)
        return NULL;

      g_autoptr (VastArray) gradient = outputs[1];
      g_autoptr (VastArray) change =
          vast_evaluate ("-0.004 * gradient", VAST_NAMED_ARRAYS (gradient), VAST_NO_NUMBERS, error);

      g_object_unref (outputs[0]);
      vast_array_update (x, "add", change, error);
    }
  return g_steal_pointer (&x);
}

int
main (int argc, char **argv)
{
  if (argc != 3)
    {
      g_printerr ("Usage: denoise NOISY.npy CLEAN.npy\n");
      return 2;
    }

  g_autoptr (GError) error = NULL;
  g_autoptr (GFile) source = g_file_new_for_commandline_arg (argv[1]);
  g_autoptr (GFile) target = g_file_new_for_commandline_arg (argv[2]);
  g_autoptr (VastArray) measured = vast_load_npy (source, NULL, &error);
  g_autoptr (VastArray) clean = denoise (measured, &error);

  if (vast_save_npy (target, clean, &error))
    return 0;
  g_printerr ("%s\n", error->message);
  return 1;
}
