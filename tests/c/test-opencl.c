/* Vast inside an application that uses OpenCL by itself. */

#define CL_TARGET_OPENCL_VERSION 120

#include <CL/cl.h>
#include <vast/vast.h>

#define LENGTH 100000

typedef struct
{
  cl_context context;
  cl_command_queue queue;
  cl_device_id id;
} Application;

static void
set_up (Application *application, gconstpointer data)
{
  application->id = vast_device_get_cl_device (vast_device_open ("opencl", NULL), NULL);
  application->context = clCreateContext (NULL, 1, &application->id, NULL, NULL, NULL);
  application->queue = clCreateCommandQueue (application->context, application->id, 0, NULL);
}

static void
tear_down (Application *application, gconstpointer data)
{
  g_assert_cmpint (clReleaseCommandQueue (application->queue), ==, CL_SUCCESS);
  g_assert_cmpint (clReleaseContext (application->context), ==, CL_SUCCESS);
}

/* Without waiting. */
static void
fill (cl_command_queue queue, cl_mem buffer, gsize offset, gint32 value)
{
  g_assert_cmpint (clEnqueueFillBuffer (queue, buffer, &value, sizeof value, offset,
                                        LENGTH * sizeof value, 0, NULL, NULL),
                   ==, CL_SUCCESS);
}

static gint32
read_first (cl_command_queue queue, cl_mem buffer, gsize offset)
{
  gint32 value = 0;

  clEnqueueReadBuffer (queue, buffer, CL_TRUE, offset, sizeof value, &value, 0, NULL, NULL);
  return value;
}

static gint64
add_up (VastArray *array)
{
  g_autoptr (VastArray) sum = vast_sum (array, NULL);
  gint64 total = 0;

  g_assert_true (vast_array_to_int (sum, &total, NULL));
  return total;
}

static void
test_vast_works_on_the_applications_buffer (Application *application, gconstpointer data)
{
  cl_mem buffer = clCreateBuffer (application->context, CL_MEM_READ_WRITE, LENGTH * sizeof (gint32),
                                  NULL, NULL);
  VastDevice *device = vast_device_open_cl_context (application->context, NULL, NULL);
  g_autoptr (VastQueue) queue = vast_queue_new_for_cl_queue (device, application->queue, NULL);
  g_autoptr (VastMemRef) memory = vast_mem_ref_new_for_cl_mem (queue, buffer, NULL);
  g_autoptr (VastArray) x =
      vast_array_new_for_mem_ref (memory, VAST_DTYPE_INT32, (gint64[]){ LENGTH }, 1, NULL);

  g_assert_true (vast_device_open_cl_context (application->context, application->id, NULL)
                 == device);
  fill (application->queue, buffer, 0, 2);
  g_assert_cmpint (add_up (x), ==, (gint64) 2 * LENGTH);

  vast_queue_push_thread_default (queue);
  g_assert_true (vast_array_update (x, "multiply", x, NULL));
  vast_queue_pop_thread_default (queue);
  g_assert_cmpint (read_first (application->queue, buffer, 0), ==, 4);

  /* Each side sees what the other wrote while there was no mapping. */
  for (gint32 value = 5; value < 7; value++)
    {
      fill (application->queue, buffer, 0, value);

      GBytes *view = vast_mem_ref_map (memory, VAST_MAP_WRITE, NULL);

      *(gint32 *) g_bytes_get_data (view, NULL) *= 10;
      g_bytes_unref (view);
      g_assert_cmpint (read_first (application->queue, buffer, 0), ==, (gint64) 10 * value);
    }
  clReleaseMemObject (buffer);
}

static void
test_the_application_works_on_vasts_buffer (void)
{
  VastDevice *device = vast_device_open ("opencl", NULL);
  cl_command_queue queue = vast_queue_get_cl_queue (vast_device_get_queue (device), NULL);
  g_autoptr (VastArray) x = vast_ones (device, VAST_DTYPE_INT32, (gint64[]){ LENGTH + 1 }, 1, NULL);
  g_autoptr (VastMemRef) tail =
      vast_mem_ref_slice (vast_array_get_mem_ref (x), 4, sizeof (gint32) * (LENGTH + 1), NULL);
  g_autoptr (GBytes) view = vast_mem_ref_map (tail, VAST_MAP_READ, NULL);
  gpointer buffer = NULL;
  gsize offset = 0;

  g_assert_false (vast_mem_ref_get_cl_mem (tail, NULL, &buffer, &offset, NULL));
  g_clear_pointer (&view, g_bytes_unref);

  g_assert_true (vast_mem_ref_get_cl_mem (tail, NULL, &buffer, &offset, NULL));

  g_assert_cmpint (read_first (queue, buffer, offset), ==, 1);
  fill (queue, buffer, offset, 3);
  g_assert_cmpint (add_up (x), ==, (gint64) 3 * LENGTH + 1);
  g_assert_true (vast_device_open_cl_context (vast_device_get_cl_context (device, NULL), NULL, NULL)
                 == device);
}

static void
test_foreign_and_unusable_handles_are_refused (Application *application, gconstpointer data)
{
  VastDevice *own = vast_device_open ("opencl", NULL);
  VastDevice *shared = vast_device_open_cl_context (application->context, NULL, NULL);
  cl_mem buffer = clCreateBuffer (application->context, CL_MEM_READ_WRITE, 4, NULL, NULL);
  cl_command_queue unordered = clCreateCommandQueue (application->context, application->id,
                                                     CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);

  g_assert_null (vast_device_open_cl_context (NULL, NULL, NULL));
  g_assert_null (vast_queue_new_for_cl_queue (own, application->queue, NULL));
  g_assert_null (vast_queue_new_for_cl_queue (shared, unordered, NULL));
  g_assert_null (vast_mem_ref_new_for_cl_mem (vast_device_get_queue (own), buffer, NULL));
  g_assert_null (vast_device_get_cl_context (vast_device_open ("cpu", NULL), NULL));
  clReleaseCommandQueue (unordered);
  clReleaseMemObject (buffer);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add ("/opencl/vast-works-on-the-applications-buffer", Application, NULL, set_up,
              test_vast_works_on_the_applications_buffer, tear_down);
  g_test_add_func ("/opencl/the-application-works-on-vasts-buffer",
                   test_the_application_works_on_vasts_buffer);
  g_test_add ("/opencl/foreign-and-unusable-handles-are-refused", Application, NULL, set_up,
              test_foreign_and_unusable_handles_are_refused, tear_down);
  return g_test_run ();
}
