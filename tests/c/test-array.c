#include <vast/vast.h>

static VastArray *
make_matrix (void)
{
  const gint32 values[] = { 1, 2, 3, 4, 5, 6 };

  return vast_array_new_from_data (NULL, VAST_DTYPE_INT32, (gint64[]){ 2, 3 }, 2, values,
                                   sizeof values, NULL);
}

static void
test_a_view_has_strides_in_bytes (void)
{
  g_autoptr (VastArray) matrix = make_matrix ();
  g_autoptr (VastArray) view = vast_array_slice_axis (matrix, -1, G_MAXINT64, G_MININT64, -2, NULL);
  g_autoptr (GBytes) elements = vast_array_to_bytes (view, NULL);
  g_autofree gint64 *strides = vast_array_get_strides (view, NULL);
  const gint32 expected[] = { 3, 1, 6, 4 };

  g_assert_cmpmem (g_bytes_get_data (elements, NULL), g_bytes_get_size (elements), expected,
                   sizeof expected);
  g_assert_cmpint (vast_array_get_offset (view), ==, 8);
  g_assert_cmpint (strides[0], ==, 12);
  g_assert_cmpint (strides[1], ==, -8);
}

static void
test_no_axes_are_not_all_axes (void)
{
  g_autoptr (VastArray) matrix = make_matrix ();
  g_autoptr (VastArray) all = vast_sum (matrix, NULL);
  g_autoptr (VastArray) none = vast_sum_over (matrix, NULL, 0, FALSE, NULL);
  gint64 total = 0;

  g_assert_true (vast_array_to_int (all, &total, NULL));
  g_assert_cmpint (total, ==, 21);
  g_assert_cmpint (vast_array_get_size (none), ==, 6);
}

static void
test_a_chain_of_calls_keeps_its_first_error (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (VastArray) matrix = make_matrix ();
  g_autoptr (VastArray) row = vast_array_index (matrix, "2", &error);
  g_autoptr (VastArray) sum = vast_add (row, matrix, &error);
  gdouble corner = 0;

  g_assert_null (sum);
  g_assert_false (vast_array_assign (matrix, sum, &error));
  g_assert_false (vast_array_to_double (sum, &corner, &error));
  g_assert_error (error, VAST_ERROR, VAST_ERROR_INDEX);
  g_assert_true (g_str_has_prefix (error->message, "index: index 2 is out of range"));
}

static void
test_missing_and_short_arguments_are_errors (void)
{
  g_autoptr (VastArray) matrix = make_matrix ();

  g_assert_null (vast_add (matrix, NULL, NULL));
  g_assert_null (vast_array_index (matrix, NULL, NULL));
  g_assert_null (vast_zeros (NULL, VAST_DTYPE_INT8, NULL, 2, NULL));
  g_assert_null (vast_astype (matrix, VAST_DTYPE_INVALID, NULL));
  g_assert_null (
      vast_array_new_from_data (NULL, VAST_DTYPE_INT16, (gint64[]){ 2 }, 1, "abc", 3, NULL));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/array/a-view-has-strides-in-bytes", test_a_view_has_strides_in_bytes);
  g_test_add_func ("/array/no-axes-are-not-all-axes", test_no_axes_are_not_all_axes);
  g_test_add_func ("/array/a-chain-of-calls-keeps-its-first-error",
                   test_a_chain_of_calls_keeps_its_first_error);
  g_test_add_func ("/array/missing-and-short-arguments-are-errors",
                   test_missing_and_short_arguments_are_errors);
  return g_test_run ();
}
