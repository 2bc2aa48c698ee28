/* Makes each allocation, compile, enqueue and write of a job fail in turn, and soaks a device. */

#include "spy.h"
#include "vast/device/device-private.h"

#include <glib/gstdio.h>
#include <malloc.h>

#define SIDE ((gint64) 200)
#define SOAK_OPERATIONS 1000000
#define SOAK_ROUNDS 10

static VastDevice *device;
static gchar *folder;

/* The objects of one job. Each function does nothing once the error is set. */
static GPtrArray *kept;

static gpointer
keep (gpointer object)
{
  if (object != NULL)
    g_ptr_array_add (kept, object);
  return object;
}

static void
expect (VastArray *total, gdouble expected, GError **error)
{
  gdouble actual = 0;

  if (*error == NULL && vast_array_to_double (total, &actual, error))
    g_assert_cmpfloat (actual, ==, expected);
}

static VastArray *
upload_ones (GError **error)
{
  static gfloat ones[SIDE * SIDE];

  for (gint64 i = 0; i < SIDE * SIDE; i++)
    ones[i] = 1;
  return keep (vast_array_new_from_data (device, VAST_DTYPE_FLOAT32, (gint64[]){ SIDE, SIDE }, 2,
                                         (guint8 *) ones, sizeof ones, error));
}

static void
note_result (GObject *source, GAsyncResult *result, gpointer place)
{
  *(GAsyncResult **) place = keep (g_object_ref (result));
}

static void
run_graph (VastArray *x, GError **error)
{
  VastGraph *graph = keep (vast_graph_new ());
  VastArray *input = keep (
      vast_graph_add_input (graph, "x", VAST_DTYPE_FLOAT32, (gint64[]){ SIDE, SIDE }, 2, NULL));
  GAsyncResult *result = NULL;

  vast_graph_begin (graph, NULL);
  vast_graph_add_output (graph, "y", keep (vast_sum (keep (vast_add (input, input, NULL)), NULL)),
                         NULL);
  vast_graph_add_output (
      graph, "z", keep (vast_negative (keep (vast_array_index (input, "0", NULL)), NULL)), NULL);
  vast_graph_end (graph, NULL);

  VastGraphExecutor *executor = keep (vast_graph_executor_new (graph, device, NULL));

  if (*error != NULL || !vast_graph_executor_set_input (executor, "x", x, error))
    return;
  vast_graph_executor_run_async (executor, NULL, note_result, &result);
  while (result == NULL)
    g_main_context_iteration (NULL, TRUE);
  if (vast_graph_executor_run_finish (executor, result, error))
    expect (keep (vast_graph_executor_get_output (executor, "y", error)), 2 * SIDE * SIDE, error);
}

/* The third reservation makes the pool close a gap. */
static void
use_pool (VastArray *x, GError **error)
{
  VastMemoryPool *pool = keep (vast_memory_pool_new (device, NULL));
  gsize size = sizeof (gfloat) * SIDE * SIDE;

  if (*error != NULL || !vast_memory_pool_resize (pool, 3 * size, error))
    return;

  g_autoptr (VastMemRef) first = vast_memory_pool_reserve (pool, size, error);
  VastArray *copy = first != NULL ? keep (vast_memory_pool_reserve_array (
                        pool, VAST_DTYPE_FLOAT32, (gint64[]){ SIDE, SIDE }, 2, error))
                                  : NULL;

  if (copy == NULL || !vast_array_assign (copy, x, error))
    return;
  g_clear_object (&first);
  keep (vast_memory_pool_reserve (pool, 2 * size, error));
  expect (keep (vast_sum (copy, error)), SIDE * SIDE, error);
}

static void
run_own_kernel (VastArray *x, GError **error)
{
  if (*error != NULL || g_str_equal (vast_device_get_spec (device), "cpu"))
    return;

  VastOperation *triple = keep (vast_cl_operation_new_from_source (
      device, "__kernel void k (__global float *x) { x[get_global_id (0)] *= 3; }", NULL));
  VastArray *part = keep (vast_array_index (x, "0, 1:", error));

  if (*error == NULL && vast_operation_invokev (triple, (VastArray *[]){ part, NULL }, error))
    expect (keep (vast_sum (x, error)), SIDE * SIDE + 2 * (SIDE - 1), error);
}

static void
compute (GError **error)
{
  VastArray *x = upload_ones (error);
  VastQueue *queue = keep (vast_queue_new (device));

  vast_queue_push_thread_default (queue);
  expect (
      keep (vast_sum (keep (vast_cumulative_sum (x, 1, VAST_DTYPE_INVALID, FALSE, error)), error)),
      SIDE * SIDE * (SIDE + 1) / 2., error);
  vast_queue_pop_thread_default (queue);

  /* Work on a mapped array hands the memory over and back. */
  g_autoptr (GBytes) view = *error == NULL ? vast_array_map (x, VAST_MAP_WRITE, error) : NULL;

  run_graph (x, error);
  g_clear_pointer (&view, g_bytes_unref);
  use_pool (x, error);
  run_own_kernel (x, error);
}

static GFile *
get_file (const gchar *name)
{
  return keep (g_file_new_build_filename (folder, name, NULL));
}

static void
save (GError **error)
{
  VastArray *x = upload_ones (error);

  vast_save_npy (get_file ("a.npy"), x, error);
  vast_save_npz (get_file ("a.npz"), (const gchar *[]){ "x", NULL }, &x, 1, VAST_NPZ_UPDATE, error);
  vast_save_table (get_file ("a.csv"), x, NULL, NULL, error);
  vast_save_png (get_file ("a.png"), x, error);
  if (*error == NULL)
    vast_graph_save (keep (vast_graph_new ()), get_file ("a.json"), error);
}

/* A failed save has left the files of the last good one whole, and no others. */
static void
check_files (void)
{
  g_autoptr (GDir) listing = g_dir_open (folder, 0, NULL);
  GError *error = NULL;

  for (const gchar *name; (name = g_dir_read_name (listing)) != NULL;)
    g_assert_true (g_str_has_prefix (name, "a."));

  VastArray *arrays[] = {
    keep (vast_load_npy (get_file ("a.npy"), device, &error)),
    keep (vast_load_npz (get_file ("a.npz"), "x", device, &error)),
    keep (vast_table_reader_read (keep (vast_table_reader_new ()), get_file ("a.csv"), device,
                                  VAST_DTYPE_FLOAT32, &error)),
  };

  for (guint i = 0; i < G_N_ELEMENTS (arrays); i++)
    expect (keep (vast_sum (arrays[i], &error)), SIDE * SIDE, &error);
  g_assert_no_error (error);
  g_ptr_array_set_size (kept, 0);
}

static GError *
run_job (void (*job) (GError **error))
{
  GError *error = NULL;

  job (&error);
  g_ptr_array_set_size (kept, 0);
  return error;
}

/* Other threads may still be letting go of things, so this waits for the counts to fall. */
static gboolean
settles_to (gint n_handles)
{
  VastDevice *host = vast_device_open ("cpu", NULL);

  for (gint64 deadline = g_get_monotonic_time () + 5 * G_TIME_SPAN_SECOND;
       g_get_monotonic_time () < deadline; g_usleep (200))
    {
      g_autoptr (VastAllocator) cache = vast_device_get_allocator (device),
                                pinned = vast_device_get_host_allocator (device);

      g_main_context_iteration (NULL, FALSE);
      g_assert_true (vast_device_synchronize (device, NULL));
      vast_caching_allocator_trim (VAST_CACHING_ALLOCATOR (cache));
      vast_caching_allocator_trim (VAST_CACHING_ALLOCATOR (pinned));

      g_autoptr (VastStats) stats = vast_device_get_stats (device),
                            hosts = vast_device_get_stats (host);

      if (stats->live_bytes + hosts->live_bytes == 0 && spy_count_handles () <= n_handles)
        return TRUE;
    }
  return FALSE;
}

/* A failure that is not lasting may be got round, as when an allocation is tried again. */
static void
fail_in_turn (SpyCall kind, void (*job) (GError **error), gboolean persists)
{
  gint n_errors = 0;

  g_assert_no_error (run_job (job));
  g_assert_true (settles_to (G_MAXINT));

  /* The device keeps the last event of each queue. */
  gint n_handles = spy_count_handles () + 4;

  for (gint n_spared = 0;; n_spared++)
    {
      spy_plant (kind, n_spared, persists);

      g_autoptr (GError) error = run_job (job);

      if (!spy_relent ())
        {
          g_assert_no_error (error);
          break;
        }
      n_errors += error != NULL;
      g_assert_true (error != NULL || kind != SPY_WRITE);
      if (job == save)
        check_files ();
      else
        g_assert_no_error (run_job (job));
      g_assert_true (settles_to (n_handles));
    }
  g_test_message ("%d errors", n_errors);
  g_assert_true (n_errors > 0 || (kind == SPY_ALLOCATION && !persists));
}

static void
test_failures (gconstpointer data)
{
  SpyCall kind = GPOINTER_TO_INT (data);

  for (gint persists = FALSE; persists <= TRUE; persists++)
    {
      if (kind != SPY_WRITE)
        fail_in_turn (kind, compute, persists);
      if (kind != SPY_ENQUEUE)
        fail_in_turn (kind, save, persists);
    }
}

/* Each launch is refused once, and no launch runs twice. */
static void
test_late_refusal (void)
{
  g_autoptr (VastAllocator) cache = vast_device_get_allocator (device);
  gboolean has_failed = TRUE;
  gint n_tries = 0;

  if (vast_caching_allocator_get_limit (VAST_CACHING_ALLOCATOR (cache)) == 0)
    {
      g_test_skip ("caching is turned off");
      return;
    }
  while (has_failed)
    {
      GError *error = NULL;
      VastArray *x = upload_ones (&error), *top = keep (vast_array_index (x, ":100", &error));

      g_object_unref (vast_array_new (device, VAST_DTYPE_UINT8, (gint64[]){ 3 << 20 }, 1, &error));
      spy_plant (SPY_LATE_ALLOCATION, n_tries++, FALSE);
      vast_array_update (top, "add", top, &error);
      vast_array_update (x, "add", keep (vast_max (x, &error)), &error);
      expect (keep (vast_sum (x, &error)), 3.5 * SIDE * SIDE, &error);
      has_failed = spy_relent ();
      g_assert_no_error (error);
      g_assert_true (!has_failed
                     || vast_caching_allocator_get_cached (VAST_CACHING_ALLOCATOR (cache))
                            < 3 << 20);
      g_ptr_array_set_size (kept, 0);
    }
  g_assert_cmpint (n_tries, >, device->backend->is_host || device->first_tier != NULL ? 0 : 3);
}

/* It comes last, since the spy describes no user's kernel afterwards. */
static void
test_small_groups (void)
{
  GError *error = NULL;

  if (!device->info.target.is_grid)
    {
      g_test_skip ("it needs the grid schedule");
      return;
    }
  device->info.limits_groups = TRUE;
  spy_limit_groups (100);

  VastArray *x = keep (vast_array_index (upload_ones (&error), "1:", &error));
  VastArray *rows = keep (vast_sum_over (x, (gint64[]){ 1 }, 1, TRUE, &error));

  expect (keep (vast_sum (keep (vast_add (x, rows, &error)), &error)),
          (SIDE - 1) * SIDE * (SIDE + 1), &error);
  g_assert_no_error (error);
  g_ptr_array_set_size (kept, 0);
}

/* A kernel is only compiled until that succeeds. So each try lets the one that failed last pass. */
static void
test_compiles (void)
{
  gint n_errors = 0, n_reported = 0;

  for (gboolean has_failed = TRUE; has_failed; n_errors += has_failed)
    {
      spy_plant (SPY_COMPILE, MIN (n_errors, 1), TRUE);

      g_autoptr (GError) error = run_job (compute);

      has_failed = spy_relent ();
      /* Pending calls whose fused kernel fails are tried one by one. */
      g_assert_true (error == NULL
                     || (has_failed && g_error_matches (error, VAST_ERROR, VAST_ERROR_BUILD)));
      n_reported += error != NULL;
      g_assert_true (settles_to (G_MAXINT));
    }
  g_assert_true (n_reported > 0 || device->backend->is_host);
  g_assert_cmpint (n_errors, >=, device->backend->is_host ? 0 : device->first_tier != NULL ? 1 : 5);
}

static void
soak (guint n_operations, GError **error)
{
  for (guint i = 0; i < n_operations / 100; i++)
    {
      VastArray *x =
          keep (vast_zeros (device, VAST_DTYPE_INT32, (gint64[]){ 2 + i % 61 }, 1, error));
      VastQueue *queue = keep (vast_queue_new (device));

      for (guint k = 0; k < 48; k++)
        {
          x = keep (vast_add (x, keep (vast_array_new_int (k == 0 ? i % 2000 : 1)), error));
          vast_array_update (x, "add", keep (vast_array_new_int (1)), error);
        }
      vast_queue_push_thread_default (queue);
      expect (keep (vast_max (keep (vast_array_index (x, "1:", error)), error)), i % 2000 + 95,
              error);
      vast_queue_pop_thread_default (queue);
      g_ptr_array_set_size (kept, 0);
    }
}

/* The first rounds fill the caches. A leak of one small block in a hundred operations would then show. */
static void
test_soak (void)
{
  gsize n_bytes = 0;
  gint n_handles = G_MAXINT;

  for (guint round = 0; round < SOAK_ROUNDS; round++)
    {
      GError *error = NULL;

      soak (SOAK_OPERATIONS / SOAK_ROUNDS, &error);
      g_assert_no_error (error);
      g_assert_true (settles_to (n_handles));
      n_handles = round == 1 ? spy_count_handles () + 4 : n_handles;
      n_bytes = round == 1 ? mallinfo2 ().uordblks : n_bytes;
    }
  g_test_message ("%zu bytes became %zu", n_bytes, mallinfo2 ().uordblks);
  g_assert_cmpuint (mallinfo2 ().uordblks, <, n_bytes + 200000);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  /* A cached kernel is not compiled, and this folder cannot be. */
  g_setenv ("VAST_CACHE_DIR", "/dev/null/cache", TRUE);
  device = vast_device_get_default (NULL);
  folder = g_dir_make_tmp (NULL, NULL);
  kept = g_ptr_array_new_with_free_func (g_object_unref);
  spy_watch (device);

  g_test_add_func ("/faults/compiles", test_compiles);
  g_test_add_data_func ("/faults/allocations", GINT_TO_POINTER (SPY_ALLOCATION), test_failures);
  g_test_add_data_func ("/faults/enqueues", GINT_TO_POINTER (SPY_ENQUEUE), test_failures);
  g_test_add_data_func ("/faults/writes", GINT_TO_POINTER (SPY_WRITE), test_failures);
  g_test_add_func ("/faults/late-refusal", test_late_refusal);
  g_test_add_func ("/soak", test_soak);
  g_test_add_func ("/small-groups", test_small_groups);

  gint status = g_test_run ();
  g_autoptr (GDir) listing = g_dir_open (folder, 0, NULL);

  for (const gchar *name; (name = g_dir_read_name (listing)) != NULL;)
    g_file_delete (get_file (name), NULL, NULL);
  g_rmdir (folder);
  return status;
}
