#include <signal.h>
#include <vast/vast.h>

static VastMemRef *
make_memory (VastDevice *device, const gchar *text)
{
  g_autoptr (GError) error = NULL;
  VastMemRef *memory = vast_mem_ref_new (device, strlen (text), &error);
  g_autoptr (GBytes) view = vast_mem_ref_map (memory, VAST_MAP_WRITE, &error);

  g_assert_no_error (error);
  memcpy ((gpointer) g_bytes_get_data (view, NULL), text, g_bytes_get_size (view));
  return memory;
}

static void
assert_shows (GBytes *view, const gchar *text)
{
  g_assert_cmpmem (g_bytes_get_data (view, NULL), g_bytes_get_size (view), text, strlen (text));
}

static void
ignore_signal (gint number)
{
}

/* It must be the first to start the driver. */
static void
test_signal_handlers_survive_the_driver (void)
{
  struct sigaction action = { .sa_handler = ignore_signal };

  sigaction (SIGUSR1, &action, NULL);

  g_autoptr (VastArray) ones = vast_ones (NULL, VAST_DTYPE_INT8, NULL, 0, NULL);

  g_assert_nonnull (ones);
  sigaction (SIGUSR1, NULL, &action);
  g_assert_true (action.sa_handler == ignore_signal);
}

static void
test_a_view_outlives_its_mem_ref_and_follows_writes (void)
{
  g_autoptr (VastMemRef) memory = make_memory (NULL, "before");
  g_autoptr (VastMemRef) other = make_memory (NULL, "after!");
  g_autoptr (GBytes) view = vast_mem_ref_map (memory, VAST_MAP_READ, NULL);

  g_assert_true (vast_mem_ref_copy_to (other, memory, NULL));
  g_clear_object (&memory);

  g_autoptr (VastMemRef) newer = make_memory (NULL, "newer!");

  assert_shows (view, "after!");
}

static void
test_overlapping_slices_copy_as_if_read_first (void)
{
  g_autoptr (VastMemRef) memory = make_memory (NULL, "abcdef");
  g_autoptr (VastMemRef) head = vast_mem_ref_slice (memory, 0, 4, NULL);
  g_autoptr (VastMemRef) tail = vast_mem_ref_slice (memory, 2, 6, NULL);

  g_assert_true (vast_mem_ref_copy_to (head, tail, NULL));

  g_autoptr (GBytes) view = vast_mem_ref_map (memory, VAST_MAP_READ, NULL);

  assert_shows (view, "ababcd");
}

static void
test_copies_cross_devices_and_are_counted (void)
{
  VastDevice *device = vast_device_get_default (NULL);
  guint n_moved = device != vast_device_open ("cpu", NULL) ? 5 : 0;
  g_autoptr (VastMemRef) from = make_memory (vast_device_open ("cpu", NULL), "there");
  g_autoptr (VastMemRef) back = make_memory (vast_device_open ("cpu", NULL), ".....");
  g_autoptr (VastMemRef) via = vast_mem_ref_new (device, 5, NULL);
  g_autoptr (VastStats) before = vast_device_get_stats (device);

  g_assert_true (vast_mem_ref_copy_to (from, via, NULL) && vast_mem_ref_copy_to (via, back, NULL));

  g_autoptr (VastStats) after = vast_device_get_stats (device);
  g_autoptr (GBytes) view = vast_mem_ref_map (back, VAST_MAP_READ, NULL);

  assert_shows (view, "there");
  g_assert_cmpuint (after->bytes_uploaded - before->bytes_uploaded, ==, n_moved);
  g_assert_cmpuint (after->bytes_downloaded - before->bytes_downloaded, ==, n_moved);
}

static void
test_wrong_ranges_are_refused (void)
{
  g_autoptr (VastMemRef) memory = make_memory (NULL, "abcdef");
  g_autoptr (VastMemRef) odd = vast_mem_ref_slice (memory, 1, 6, NULL);
  g_autoptr (GError) error = NULL;

  g_assert_null (vast_mem_ref_slice (memory, 2, 7, &error));
  g_assert_error (error, VAST_ERROR, VAST_ERROR_INDEX);
  g_clear_error (&error);
  g_assert_false (vast_mem_ref_copy_to (memory, odd, &error));
  g_assert_error (error, VAST_ERROR, VAST_ERROR_VALUE);
  g_assert_null (vast_array_new_for_mem_ref (odd, VAST_DTYPE_INT16, (gint64[]){ 2 }, 1, NULL));
  g_assert_null (vast_array_new_for_mem_ref (memory, VAST_DTYPE_INT16, (gint64[]){ 4 }, 1, NULL));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/mem-ref/signal-handlers-survive-the-driver",
                   test_signal_handlers_survive_the_driver);
  g_test_add_func ("/mem-ref/a-view-outlives-its-mem-ref-and-follows-writes",
                   test_a_view_outlives_its_mem_ref_and_follows_writes);
  g_test_add_func ("/mem-ref/overlapping-slices-copy-as-if-read-first",
                   test_overlapping_slices_copy_as_if_read_first);
  g_test_add_func ("/mem-ref/copies-cross-devices-and-are-counted",
                   test_copies_cross_devices_and_are_counted);
  g_test_add_func ("/mem-ref/wrong-ranges-are-refused", test_wrong_ranges_are_refused);
  return g_test_run ();
}
