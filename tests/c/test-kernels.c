/* Large kernels of each form against loops on the host, and users' kernels. It needs nothing but the library,
 * so it can go to a machine that has a GPU. */

#include <math.h>
#include <vast/vast.h>

#define N_ELEMENTS 1200000

typedef struct
{
  gint64 n_rows;
  gint64 n_columns;
  gfloat *host;
  VastArray *array;
} Matrix;

/* Its values are small and whole, so that no order of summation rounds. */
static void
set_up (Matrix *self, gconstpointer n_columns)
{
  self->n_columns = GPOINTER_TO_INT (n_columns);
  self->n_rows = N_ELEMENTS / self->n_columns;

  gsize size = self->n_rows * self->n_columns;

  self->host = g_new (gfloat, size);
  for (gsize i = 0; i < size; i++)
    self->host[i] = (gfloat) g_test_rand_int_range (-4, 5);
  self->array = vast_array_new_from_data (NULL, VAST_DTYPE_FLOAT32,
                                          (gint64[]){ self->n_rows, self->n_columns }, 2,
                                          self->host, size * sizeof (gfloat), NULL);
}

static void
tear_down (Matrix *self, gconstpointer data)
{
  g_free (self->host);
  g_object_unref (self->array);
}

/* Takes over both. */
static void
assert_holds (VastArray *array, gfloat *expected, gfloat tolerance, GError *error)
{
  g_autoptr (GBytes) bytes = vast_array_to_bytes (array, &error);

  g_assert_no_error (error);

  const gfloat *actual = g_bytes_get_data (bytes, NULL);

  for (gint64 i = 0, size = vast_array_get_size (array); i < size; i++)
    /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): the two have one size */
    if (!(fabsf (actual[i] - expected[i]) <= tolerance * fabsf (expected[i])))
      g_error ("Element %" G_GINT64_FORMAT " is %.9g, not %.9g", i, actual[i], expected[i]);
  g_object_unref (array);
  g_free (expected);
}

static void
test_sums (Matrix *self, gconstpointer data)
{
  const gint64 axes[] = { 0, 1 };

  for (gint kept = 0; kept < 3; kept++)
    {
      gfloat *expected = g_new0 (gfloat, N_ELEMENTS);
      GError *error = NULL;
      VastArray *sums =
          vast_sum_over (self->array, axes + (kept == 0), kept == 2 ? 2 : 1, FALSE, &error);

      for (gint64 i = 0; i < self->n_rows * self->n_columns; i++)
        expected[kept == 0   ? i / self->n_columns
                 : kept == 1 ? i % self->n_columns
                             : 0] += self->host[i];
      assert_holds (sums, expected, 0, error);
    }
}

static void
test_transpose (Matrix *self, gconstpointer data)
{
  gfloat *expected = g_new (gfloat, N_ELEMENTS);
  GError *error = NULL;
  g_autoptr (VastArray) transposed = vast_matrix_transpose (self->array, &error);
  VastArray *negated = vast_negative (transposed, &error);

  for (gint64 i = 0; i < self->n_rows * self->n_columns; i++)
    expected[i % self->n_columns * self->n_rows + i / self->n_columns] = -self->host[i];
  assert_holds (negated, expected, 0, error);
}

static void
test_maths (Matrix *self, gconstpointer data)
{
  gfloat *expected = g_new (gfloat, N_ELEMENTS);
  GError *error = NULL;
  VastArray *powers = vast_exp (self->array, &error);

  for (gint64 i = 0; i < self->n_rows * self->n_columns; i++)
    expected[i] = expf (self->host[i]);
  assert_holds (powers, expected, 1e-6F, error);
}

/* Takes over @copy, and gives it views that go backwards. */
static void
check_copy (Matrix *self, gpointer copy)
{
  gsize size = self->n_rows * self->n_columns;
  gfloat *expected = g_new (gfloat, size);
  GError *error = NULL;
  g_autoptr (VastArray) reversed = vast_array_index (self->array, "::-1, ::-1", &error);
  VastArray *target = vast_empty_like (self->array, VAST_DTYPE_INVALID, &error);

  vast_operation_invokev (copy, (VastArray *[]){ reversed, target, NULL }, &error);
  for (gsize i = 0; i < size; i++)
    expected[i] = self->host[size - 1 - i];
  assert_holds (target, expected, 0, error);
  g_object_unref (copy);
}

static void
test_opencl_c (Matrix *self, gconstpointer data)
{
  check_copy (self, vast_cl_operation_new_from_source (
                        NULL,
                        "#include <cl/vast.h>\n"
                        "__kernel void copy (VAST_IN (float, x), VAST_OUT (float, z)) {\n"
                        "  long i = get_global_id (0);\n"
                        "  if (i < VAST_SIZE (z)) VAST_AT (z, i) = VAST_AT (x, i);\n"
                        "}\n",
                        NULL));
}

static void
test_cuda_cpp (Matrix *self, gconstpointer data)
{
  if (!g_str_has_prefix (vast_device_get_spec (vast_array_get_device (self->array)), "cuda"))
    {
      g_test_skip ("The default device is not one of CUDA");
      return;
    }
  check_copy (self,
              vast_cuda_operation_new_from_source (
                  NULL,
                  "#include <cl/vast.h>\n"
                  "template <class T> __global__ void copy (VAST_IN (T, x), VAST_OUT (T, z)) {\n"
                  "  long i = (long) blockIdx.x * blockDim.x + threadIdx.x;\n"
                  "  if (i < VAST_SIZE (z)) VAST_AT (z, i) = VAST_AT (x, i);\n"
                  "}\n",
                  "copy<float>"));
}

static void
add (const gchar *name, gint n_columns, void (*test) (Matrix *, gconstpointer))
{
  g_autofree gchar *path = g_strdup_printf ("/kernels/%s/%d-columns", name, n_columns);

  g_test_add (path, Matrix, GINT_TO_POINTER (n_columns), set_up, test, tear_down);
}

int
main (int argc, char **argv)
{
  const gint widths[] = { 3, 1000, 100001 };

  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (widths); i++)
    add ("sums-are-exact-along-each-axis", widths[i], test_sums);
  add ("a-transposed-operand-is-read-in-place", 1001, test_transpose);
  add ("maths-is-accurate", 1001, test_maths);
  add ("opencl-c-copies-a-view", 1001, test_opencl_c);
  add ("cuda-cpp-copies-a-view", 1001, test_cuda_cpp);
  return g_test_run ();
}
