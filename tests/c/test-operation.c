#include <vast/vast.h>

#define SOURCE "__kernel void add (__global int *x, int n) { x[get_global_id (0)] += n; }"

/* Takes only the array, and adds the number of its calls so far. */
G_DECLARE_FINAL_TYPE (TestCounter, test_counter, TEST, COUNTER, VastClOperation)

struct _TestCounter
{
  VastClOperation parent_instance;

  gint n_calls;
  GThread *thread;
};

G_DEFINE_FINAL_TYPE (TestCounter, test_counter, VAST_TYPE_CL_OPERATION)

static gboolean
invokev (VastOperation *operation, VastArray **arrays, GError **error)
{
  TestCounter *self = TEST_COUNTER (operation);
  g_autoptr (VastArray) count = vast_array_new_int (++self->n_calls);

  self->thread = g_thread_self ();
  return VAST_OPERATION_CLASS (test_counter_parent_class)
      ->invokev (operation, (VastArray *[]){ arrays[0], count, NULL }, error);
}

static void
test_counter_class_init (TestCounterClass *klass)
{
  VAST_OPERATION_CLASS (klass)->invokev = invokev;
}

static void
test_counter_init (TestCounter *self)
{
}

static void
assert_reads (VastArray *array, const gchar *expected)
{
  g_autofree gchar *text = vast_array_to_string (array, NULL);

  g_assert_cmpstr (text, ==, expected);
}

static void
finish (GObject *source, GAsyncResult *result, gpointer is_done)
{
  g_assert_true (vast_operation_invokev_finish (VAST_OPERATION (source), result, NULL));
  *(gboolean *) is_done = TRUE;
}

static void
test_a_subclass_runs_at_once_and_on_a_worker (void)
{
  g_autoptr (TestCounter) counter = g_object_new (test_counter_get_type (), "source", SOURCE, NULL);
  g_autoptr (VastArray) x = vast_zeros (NULL, VAST_DTYPE_INT32, (gint64[]){ 2 }, 1, NULL);
  gboolean is_done = FALSE;

  g_assert_true (
      vast_operation_invokev (VAST_OPERATION (counter), (VastArray *[]){ x, NULL }, NULL));
  g_assert_true (counter->thread == g_thread_self ());

  vast_operation_invokev_async (VAST_OPERATION (counter), (VastArray *[]){ x, NULL }, NULL, finish,
                                &is_done);
  while (!is_done)
    g_main_context_iteration (NULL, TRUE);
  g_assert_true (counter->thread != g_thread_self ());
  assert_reads (x, "[3 3]");
}

static void
test_a_graph_calls_an_override_only_when_it_runs (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (TestCounter) counter = g_object_new (test_counter_get_type (), "source", SOURCE, NULL);
  g_autoptr (VastGraph) graph = vast_graph_new ();

  vast_graph_begin (graph, &error);

  g_autoptr (VastArray) x = vast_ones (NULL, VAST_DTYPE_INT32, (gint64[]){ 2 }, 1, &error);

  vast_operation_invokev (VAST_OPERATION (counter), (VastArray *[]){ x, NULL }, &error);
  vast_graph_add_output (graph, "x", x, &error);
  vast_graph_end (graph, &error);
  g_assert_cmpint (counter->n_calls, ==, 0);

  g_autoptr (VastGraphExecutor) executor = vast_graph_executor_new (graph, NULL, &error);

  vast_graph_executor_run (executor, NULL, &error);
  vast_graph_executor_run (executor, NULL, &error);
  g_assert_no_error (error);

  g_autoptr (VastArray) result = vast_graph_executor_get_output (executor, "x", NULL);

  assert_reads (result, "[3 3]");
}

static void
test_a_routine_takes_its_options_from_a_variant (void)
{
  g_autoptr (VastOperation) eye = vast_operation_lookup_with_options (
      "eye",
      g_variant_new_parsed (
          "{'n_rows': <int64 1>, 'n_cols': <int64 3>, 'k': <int64 1>, 'dtype': <'int8'>}"),
      NULL);
  g_autoptr (VastArray) x = vast_array_new (NULL, VAST_DTYPE_INT32, (gint64[]){ 1, 3 }, 2, NULL);

  g_assert_true (vast_operation_invokev (eye, (VastArray *[]){ x, NULL }, NULL));
  assert_reads (x, "[[0 1 0]]");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/operation/a-subclass-runs-at-once-and-on-a-worker",
                   test_a_subclass_runs_at_once_and_on_a_worker);
  g_test_add_func ("/operation/a-graph-calls-an-override-only-when-it-runs",
                   test_a_graph_calls_an_override_only_when_it_runs);
  g_test_add_func ("/operation/a-routine-takes-its-options-from-a-variant",
                   test_a_routine_takes_its_options_from_a_variant);
  return g_test_run ();
}
