/* Times streams of tiny kernels through Vast and through OpenCL itself, in turns. Prints the two times of each
 * round in nanoseconds a launch, for call_checks.py. */

#define CL_TARGET_OPENCL_VERSION 120

#include <CL/cl.h>
#include <vast/vast.h>

#define N_ROUNDS 31
#define N_ADDITIONS 2000
#define N_STEPS 200
#define SIDE 64

static const gchar *source =
    "__kernel void add (__global float *z, __global const float *x, int n)"
    "{ z[get_global_id (0)] = x[get_global_id (0)] + x[get_global_id (0)]; }"
    "__kernel void relax (__global float *z, __global const float *u, int n)"
    "{ for (int y = 1; y < n - 1; y++) for (int i = y * n + 1; i < y * n + n - 1; i++)"
    "    z[i] = .25f * (u[i - 1] + u[i + 1] + u[i - n] + u[i + n]); }";

typedef struct
{
  cl_command_queue queue;
  cl_program program;
  cl_mem buffers[2];
} Raw;

static void
check (cl_int status)
{
  if (status != CL_SUCCESS)
    g_error ("OpenCL gave the status %d", status);
}

static Raw
set_up_raw (VastDevice *device)
{
  cl_context context = vast_device_get_cl_context (device, NULL);
  Raw raw = { clCreateCommandQueue (context, vast_device_get_cl_device (device, NULL), 0, NULL),
              clCreateProgramWithSource (context, 1, &source, NULL, NULL) };
  gfloat zeros[SIDE * SIDE] = { 0 };

  check (clBuildProgram (raw.program, 0, NULL, "", NULL, NULL));
  for (guint i = 0; i < 2; i++)
    raw.buffers[i] = clCreateBuffer (context, CL_MEM_COPY_HOST_PTR, sizeof zeros, zeros, NULL);
  return raw;
}

static gdouble
time_raw (const Raw *raw, cl_kernel kernel, gsize n_items, guint count)
{
  gint64 start = g_get_monotonic_time ();

  check (clSetKernelArg (kernel, 2, sizeof (cl_int), &(cl_int){ SIDE }));
  for (guint i = 0; i < count; i++)
    {
      check (clSetKernelArg (kernel, 0, sizeof (cl_mem), &raw->buffers[i % 2]));
      check (clSetKernelArg (kernel, 1, sizeof (cl_mem), &raw->buffers[1 - i % 2]));
      check (
          clEnqueueNDRangeKernel (raw->queue, kernel, 1, NULL, &n_items, &n_items, 0, NULL, NULL));
    }
  check (clFinish (raw->queue));
  return 1e3 * (gdouble) (g_get_monotonic_time () - start) / count;
}

static gdouble
time_additions (VastDevice *device, VastArray *x, GError **error)
{
  gint64 start = g_get_monotonic_time ();
  g_autoptr (VastArray) total = g_object_ref (x);

  /* Each sum is used, since Vast does not compute a result that is dropped. */
  for (guint i = 0; i < N_ADDITIONS; i++)
    {
      g_autoptr (VastArray) previous = total;

      total = vast_add (previous, x, error);
    }
  vast_device_synchronize (device, error);
  return 1e3 * (gdouble) (g_get_monotonic_time () - start) / N_ADDITIONS;
}

static void
record_step (VastArray *to, VastArray *from, GError **error)
{
  static const gchar *const neighbours[] = { "1:-1, 2:", ":-2, 1:-1", "2:, 1:-1" };
  g_autoptr (VastArray) sum = vast_array_index (from, "1:-1, :-2", error);
  g_autoptr (VastArray) inside = vast_array_index (to, "1:-1, 1:-1", error);
  g_autoptr (VastArray) quarter = vast_array_new_double (0.25);

  for (guint i = 0; i < G_N_ELEMENTS (neighbours); i++)
    {
      g_autoptr (VastArray) neighbour = vast_array_index (from, neighbours[i], error);
      g_autoptr (VastArray) before = sum;

      sum = vast_add (before, neighbour, error);
    }

  g_autoptr (VastArray) mean = vast_multiply (quarter, sum, error);

  vast_array_assign (inside, mean, error);
}

static VastGraphExecutor *
record_steps (VastDevice *device, GError **error)
{
  static const gchar *const names[] = { "u", "v" };
  static const gint64 shape[] = { SIDE, SIDE };
  g_autoptr (VastGraph) graph = vast_graph_new ();
  g_autoptr (VastArray) u =
      vast_graph_add_input (graph, names[0], VAST_DTYPE_FLOAT32, shape, 2, error);
  g_autoptr (VastArray) v =
      vast_graph_add_input (graph, names[1], VAST_DTYPE_FLOAT32, shape, 2, error);

  vast_graph_begin (graph, error);
  for (guint i = 0; i < N_STEPS; i++)
    record_step (i % 2 ? u : v, i % 2 ? v : u, error);
  vast_graph_end (graph, error);

  VastGraphExecutor *executor = vast_graph_executor_new (graph, device, error);

  for (guint i = 0; i < 2; i++)
    {
      g_autoptr (VastArray) zeros = vast_zeros (device, VAST_DTYPE_FLOAT32, shape, 2, error);

      vast_graph_executor_set_input (executor, names[i], zeros, error);
    }
  return executor;
}

static gdouble
time_steps (VastGraphExecutor *executor, GError **error)
{
  gint64 start = g_get_monotonic_time ();

  vast_graph_executor_run (executor, NULL, error);
  return 1e3 * (gdouble) (g_get_monotonic_time () - start) / N_STEPS;
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  VastDevice *device = vast_device_open (argc > 1 ? argv[1] : "opencl", &error);

  if (device == NULL)
    g_error ("%s", error->message);

  Raw raw = set_up_raw (device);
  cl_kernel add = clCreateKernel (raw.program, "add", NULL),
            step = clCreateKernel (raw.program, "relax", NULL);
  g_autoptr (VastArray) x = vast_ones (device, VAST_DTYPE_FLOAT32, (gint64[]){ 16 }, 1, &error);
  g_autoptr (VastGraphExecutor) executor = record_steps (device, &error);

  for (guint round = 0; error == NULL && round < N_ROUNDS; round++)
    {
      g_print ("%.0f ", time_additions (device, x, &error));
      g_print ("%.0f ", time_raw (&raw, add, 16, N_ADDITIONS));
      g_print ("%.0f ", time_steps (executor, &error));
      g_print ("%.0f\n", time_raw (&raw, step, 1, N_STEPS));
    }
  if (error != NULL)
    g_error ("%s", error->message);
  return 0;
}
