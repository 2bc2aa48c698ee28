/* The bytes a second that kernels move on the default device, beside the driver's own copy. Each input and
 * output counts once. Usage: bench-bandwidth [SIDE] */

#include <stdlib.h>
#include <vast/vast.h>

#define USUAL_SIDE 8192
#define N_ROUNDS 11
#define CALLS_PER_ROUND 4

typedef VastArray *(*Formula) (VastArray *a, VastArray *b, GError **error);

static VastArray *
add_transposed (VastArray *a, VastArray *b, GError **error)
{
  g_autoptr (VastArray) transposed = vast_matrix_transpose (b, error);

  return vast_add (a, transposed, error);
}

static VastArray *
squared_distance (VastArray *a, VastArray *b, GError **error)
{
  g_autoptr (VastArray) difference = vast_subtract (a, b, error);
  g_autoptr (VastArray) squares = vast_square (difference, error);

  return vast_sum (squares, error);
}

static VastArray *
sum_rows (VastArray *a, VastArray *b, GError **error)
{
  return vast_sum_over (a, (gint64[]){ 1 }, 1, FALSE, error);
}

static VastArray *
sum_columns (VastArray *a, VastArray *b, GError **error)
{
  return vast_sum_over (a, (gint64[]){ 0 }, 1, FALSE, error);
}

static VastArray *
softmax (VastArray *a, VastArray *b, GError **error)
{
  g_autoptr (VastArray) highest = vast_max_over (a, (gint64[]){ 1 }, 1, TRUE, error);
  g_autoptr (VastArray) lowered = vast_subtract (a, highest, error);
  g_autoptr (VastArray) powers = vast_exp (lowered, error);
  g_autoptr (VastArray) totals = vast_sum_over (powers, (gint64[]){ 1 }, 1, TRUE, error);

  return vast_divide (powers, totals, error);
}

static VastArray *
stencil (VastArray *a, VastArray *b, GError **error)
{
  const gchar *const neighbours[] = { "1:-1, 2:", ":-2, 1:-1", "2:, 1:-1" };
  VastArray *sum = vast_array_index (a, "1:-1, :-2", error);

  for (gsize i = 0; i < G_N_ELEMENTS (neighbours); i++)
    {
      g_autoptr (VastArray) before = sum;
      g_autoptr (VastArray) term = vast_array_index (a, neighbours[i], error);

      sum = vast_add (before, term, error);
    }
  return sum;
}

static const struct
{
  const gchar *name;
  Formula formula; /* NULL for the driver's copy */
  gint n_matrices;
} workloads[] = {
  { "copy", NULL, 2 },
  { "add", vast_add, 3 },
  { "add transposed", add_transposed, 3 },
  { "stencil", stencil, 2 },
  { "squared distance", squared_distance, 2 },
  { "row sums", sum_rows, 1 },
  { "column sums", sum_columns, 1 },
  { "softmax", softmax, 2 },
};

static VastGraphExecutor *
record (Formula formula, VastArray *a, VastArray *b, GError **error)
{
  g_autoptr (VastGraph) graph = vast_graph_new ();

  vast_graph_begin (graph, error);

  g_autoptr (VastArray) result = formula (a, b, error);

  vast_graph_add_output (graph, "result", result, error);
  vast_graph_end (graph, error);
  return vast_graph_executor_new (graph, NULL, error);
}

static void
enqueue (VastGraphExecutor *executor, VastArray *a, VastArray *b, GError **error)
{
  gsize n_outputs = 0;
  g_autofree VastArray **outputs =
      executor != NULL ? vast_graph_executor_call (executor, NULL, 0, &n_outputs, error) : NULL;

  if (outputs != NULL)
    g_object_unref (outputs[0]);
  else if (*error == NULL)
    vast_mem_ref_copy_to (vast_array_get_mem_ref (a), vast_array_get_mem_ref (b), error);
}

static gint
compare_times (gconstpointer a, gconstpointer b)
{
  return (*(const gint64 *) a > *(const gint64 *) b) - (*(const gint64 *) a < *(const gint64 *) b);
}

/* The median, in seconds. The first round, which compiles, is the slowest. */
static gdouble
measure (Formula formula, VastArray *a, VastArray *b, GError **error)
{
  g_autoptr (VastGraphExecutor) executor = formula != NULL ? record (formula, a, b, error) : NULL;
  gint64 times[N_ROUNDS] = { 0 };

  for (gint round = 0; round < N_ROUNDS && *error == NULL; round++)
    {
      gint64 start = g_get_monotonic_time ();

      for (gint call = 0; call < CALLS_PER_ROUND; call++)
        enqueue (executor, a, b, error);
      if (*error == NULL)
        vast_device_synchronize (vast_array_get_device (a), error);
      times[round] = g_get_monotonic_time () - start;
    }
  qsort (times, N_ROUNDS, sizeof *times, compare_times);

  gint64 median = times[N_ROUNDS / 2];

  return 1e-6 * (gdouble) median / CALLS_PER_ROUND;
}

int
main (int argc, char **argv)
{
  gint64 side = argc > 1 ? g_ascii_strtoll (argv[1], NULL, 10) : USUAL_SIDE;
  g_autoptr (GError) error = NULL;
  g_autoptr (VastArray) a =
      vast_ones (NULL, VAST_DTYPE_FLOAT32, (gint64[]){ side, side }, 2, &error);
  g_autoptr (VastArray) b = vast_ones_like (a, VAST_DTYPE_INVALID, &error);
  gdouble copy_rate = 0;

  if (error == NULL)
    g_print ("%s, float32 matrices of side %" G_GINT64_FORMAT "\n%-18s%10s%10s%10s\n",
             vast_device_get_name (vast_array_get_device (a)), side, "workload", "ms", "GB/s",
             "of copy");
  for (gsize i = 0; error == NULL && i < G_N_ELEMENTS (workloads); i++)
    {
      gdouble seconds = measure (workloads[i].formula, a, b, &error);
      gdouble rate = (gdouble) (workloads[i].n_matrices * side * side * sizeof (gfloat)) / seconds;

      copy_rate = i == 0 ? rate : copy_rate;
      if (error == NULL)
        g_print ("%-18s%10.3f%10.1f%9.0f%%\n", workloads[i].name, 1e3 * seconds, 1e-9 * rate,
                 100 * rate / copy_rate);
    }
  if (error != NULL)
    g_printerr ("%s\n", error->message);
  return error != NULL;
}
