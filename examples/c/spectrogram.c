/* Draws how the power of a signal is spread over time and frequency.
 *
 *   cc spectrogram.c $(pkg-config --cflags --libs vast-1.0) -o spectrogram
 *   ./spectrogram SIGNAL.npy PICTURE.png DENSITY.npy
 *
 * A call does nothing once the error is set, so one check at the end is enough. */

#include <vast/vast.h>

#define WINDOW_LENGTH 512
#define EVERY_HOP "::128"
#define SHOWN_DECIBELS 60.0

/* Gives `x operation= number`, and then @x. */
static VastArray *
update (VastArray *x, const char *operation, double number, GError **error)
{
  g_autoptr (VastArray) operand = vast_array_new_double (number);

  vast_array_update (x, operation, operand, error);
  return x;
}

static VastArray *
count_to (gint64 end, GError **error)
{
  g_autoptr (VastArray) start = vast_array_new_int (0);
  g_autoptr (VastArray) stop = vast_array_new_int (end);
  g_autoptr (VastArray) step = vast_array_new_int (1);

  return vast_arange (NULL, VAST_DTYPE_FLOAT64, start, stop, step, error);
}

static VastArray *
make_hann_window (GError **error)
{
  g_autoptr (VastArray) angles = count_to (WINDOW_LENGTH, error);
  g_autoptr (VastArray) sines =
      vast_sin (update (angles, "multiply", G_PI / WINDOW_LENGTH, error), error);

  return vast_square (sines, error);
}

/* A row for each frequency and a column for each frame, at a sampling rate of 1. */
static VastArray *
measure_density (VastArray *signal, GError **error)
{
  g_autoptr (VastArray) windows = vast_sliding_windows (signal, WINDOW_LENGTH, 0, error);
  g_autoptr (VastArray) frames = vast_array_index (windows, EVERY_HOP, error);
  g_autoptr (VastArray) hann = make_hann_window (error);
  g_autoptr (VastArray) tapered = vast_multiply (frames, hann, error);
  g_autoptr (VastArray) spectra = vast_rfft (tapered, 0, -1, NULL, error);
  g_autoptr (VastArray) magnitudes = vast_abs (spectra, error);
  g_autoptr (VastArray) power = vast_square (magnitudes, error);
  g_autoptr (VastArray) inner = vast_array_index (power, ":, 1:-1", error);

  /* The inner frequencies also stand for the negative ones. The squares of the window average 3 / 8. */
  update (inner, "multiply", 2, error);
  update (power, "divide", 3.0 / 8 * WINDOW_LENGTH, error);
  return vast_matrix_transpose (power, error);
}

/* From black through red and yellow to white at the peak, with the high frequencies at the top. */
static VastArray *
paint (VastArray *density, GError **error)
{
  g_autoptr (VastArray) upright = vast_array_index (density, "::-1, :, None", error);
  g_autoptr (VastArray) peak = vast_max (density, error);
  g_autoptr (VastArray) share = vast_divide (upright, peak, error);
  g_autoptr (VastArray) heat = vast_log10 (share, error);
  g_autoptr (VastArray) channels = count_to (3, error);

  update (update (heat, "multiply", 3 * 10 / SHOWN_DECIBELS, error), "add", 3, error);
  return vast_subtract (heat, channels, error);
}

static gboolean
draw (char **paths, GError **error)
{
  g_autoptr (GFile) signal_file = g_file_new_for_commandline_arg (paths[0]);
  g_autoptr (GFile) picture_file = g_file_new_for_commandline_arg (paths[1]);
  g_autoptr (GFile) density_file = g_file_new_for_commandline_arg (paths[2]);
  g_autoptr (VastArray) signal = vast_load_npy (signal_file, NULL, error);
  g_autoptr (VastArray) density = measure_density (signal, error);
  g_autoptr (VastArray) picture = paint (density, error);

  return vast_save_png_with_range (picture_file, picture, 0, 1, error)
         && vast_save_npy (density_file, density, error);
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  if (argc == 4 && draw (argv + 1, &error))
    return 0;
  g_printerr ("%s\n", error != NULL ? error->message
                                    : "Usage: spectrogram SIGNAL.npy PICTURE.png DENSITY.npy");
  return 1;
}
