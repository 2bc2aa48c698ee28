#include <vast/vast.h>

/* Adds 1 to its input, and gives the sum of that. */
static VastGraphExecutor *
make_executor (VastArray *input)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (VastGraph) graph = vast_graph_new ();
  g_autoptr (VastArray) one = vast_array_new_int (1);
  g_autoptr (VastArray) x =
      vast_graph_add_input (graph, "x", VAST_DTYPE_FLOAT32, (gint64[]){ -1 }, 1, &error);

  vast_graph_begin (graph, &error);
  vast_array_update (x, "add", one, &error);

  g_autoptr (VastArray) total = vast_sum (x, &error);

  vast_graph_add_output (graph, "total", total, &error);
  vast_graph_end (graph, &error);

  VastGraphExecutor *executor = vast_graph_executor_new (graph, NULL, &error);

  vast_graph_executor_set_input (executor, "x", input, &error);
  g_assert_no_error (error);
  return executor;
}

static gdouble
read_total (VastGraphExecutor *executor)
{
  g_autoptr (VastArray) output = vast_graph_executor_get_output (executor, "total", NULL);
  gdouble total = 0;

  g_assert_true (vast_array_to_double (output, &total, NULL));
  return total;
}

static void
keep_result (GObject *source, GAsyncResult *result, gpointer place)
{
  *(GAsyncResult **) place = g_object_ref (result);
}

static void
test_the_callback_comes_on_the_callers_context (void)
{
  g_autoptr (VastArray) x = vast_zeros (NULL, VAST_DTYPE_FLOAT32, (gint64[]){ 5 }, 1, NULL);
  g_autoptr (VastGraphExecutor) executor = make_executor (x);
  g_autoptr (GMainContext) context = g_main_context_new ();
  g_autoptr (GAsyncResult) result = NULL;

  g_main_context_push_thread_default (context);
  vast_graph_executor_run_async (executor, NULL, keep_result, &result);
  g_main_context_pop_thread_default (context);

  /* A synchronous run takes its place after the pending one, although no loop has turned. */
  g_assert_true (vast_graph_executor_run (executor, NULL, NULL));
  g_assert_cmpfloat (read_total (executor), ==, 10);
  g_main_context_iteration (NULL, FALSE);
  g_assert_null (result);

  while (result == NULL)
    g_main_context_iteration (context, TRUE);
  g_assert_true (vast_graph_executor_run_finish (executor, result, NULL));
  g_assert_cmpfloat (read_total (executor), ==, 5);
}

static void
test_all_memory_returns_with_the_last_reference (void)
{
  VastDevice *device = vast_device_get_default (NULL);
  g_autoptr (VastArray) x = vast_zeros (device, VAST_DTYPE_FLOAT32, (gint64[]){ 100000 }, 1, NULL);
  g_autoptr (VastGraphExecutor) executor = make_executor (x);

  g_assert_true (vast_graph_executor_run (executor, NULL, NULL));
  g_assert_cmpfloat (read_total (executor), ==, 100000);
  g_clear_object (&x);
  g_clear_object (&executor);

  g_autoptr (VastStats) stats = vast_device_get_stats (device);

  g_assert_cmpuint (stats->live_bytes, ==, 0);
  g_assert_cmpuint (stats->peak_bytes, >=, 400000);
}

static void
test_an_event_completes_with_the_work_before_it (void)
{
  g_autoptr (VastQueue) queue = vast_queue_new (vast_device_get_default (NULL));

  vast_queue_push_thread_default (queue);

  g_autoptr (VastArray) x = vast_zeros (NULL, VAST_DTYPE_FLOAT32, (gint64[]){ 100000 }, 1, NULL);
  g_autoptr (VastEvent) event = vast_queue_record_event (queue, NULL);

  vast_queue_pop_thread_default (queue);
  g_assert_true (vast_event_wait (event, NULL));
  g_assert_true (vast_event_is_complete (event));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/executor/all-memory-returns-with-the-last-reference",
                   test_all_memory_returns_with_the_last_reference);
  g_test_add_func ("/executor/the-callback-comes-on-the-callers-context",
                   test_the_callback_comes_on_the_callers_context);
  g_test_add_func ("/executor/an-event-completes-with-the-work-before-it",
                   test_an_event_completes_with_the_work_before_it);
  return g_test_run ();
}
