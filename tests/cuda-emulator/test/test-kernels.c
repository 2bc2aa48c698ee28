#include "harness.h"

#define N_THREADS 64
#define SIZE (N_THREADS * sizeof (int))

static void
test_each_thread_runs (void)
{
  const guint count = 5 * 3 * 2 * 7 * 4 * 3;
  CUdeviceptr out = upload (NULL, count * sizeof (int));

  assert_succeeds (cuLaunchKernel (load_kernel ("kernels.cu", "count_up"), 5, 3, 2, 7, 4, 3, 0,
                                   NULL, (void *[]){ &out, &out }, NULL));

  g_autofree int *values = download (out, count * sizeof (int));

  for (guint i = 0; i < count; i++)
    g_assert_cmpint (values[i], ==, i);
}

static CUdeviceptr
launch_sum (void)
{
  int values[4096];

  for (guint i = 0; i < G_N_ELEMENTS (values); i++)
    values[i] = (int) i;

  CUdeviceptr in = upload (values, sizeof values);
  CUdeviceptr out = upload (NULL, sizeof (int));

  assert_succeeds (cuLaunchKernel (load_kernel ("kernels.cu", "sum"), 4, 1, 1, 1024, 1, 1,
                                   1024 * sizeof (int), NULL, (void *[]){ &out, &in }, NULL));
  return out;
}

static void
test_barriers_order_a_sum (void)
{
  g_assert_cmpint (read_int (launch_sum (), NULL), ==, 4095 * 4096 / 2);
}

static void
test_dropped_barriers_race (void)
{
  if (!is_run_with ("CUDA_EMULATOR_DROP", "bar.sync"))
    return;
  launch_sum ();
  assert_result (cuCtxSynchronize (), CUDA_ERROR_LAUNCH_FAILED);
  assert_logged ("kernel sum, *race*");
}

static void
test_warps_cooperate (void)
{
  CUdeviceptr out = upload (NULL, 8 * SIZE);

  assert_succeeds (launch ("cooperate", N_THREADS, NULL, out, 0));

  g_autofree int *actual = download (out, 8 * SIZE);

  for (int i = 0; i < N_THREADS; i++)
    {
      int first = i / 32 * 32;
      const int expected[8] = {
        16,
        32 * first + 496,
        i % 8 == 7 ? i : i + 1,
        i % 32 < 2 ? i : i - 2,
        i % 2 ? first + 5 : 5,
        i < 32 ? 2 : 1,
        i ^ 1,
        63,
      };

      g_assert_cmpmem (actual + 8L * i, sizeof expected, expected, sizeof expected);
    }
}

static void
test_calls_reach_every_space (void)
{
  const long expected[] = { 200 - 2 * 3, -2, 30, 6, 7 };
  struct
  {
    signed char small;
    long values[3];
  } record = { -3, { 100, 200, 300 } };
  CUdeviceptr out = upload (NULL, sizeof expected);

  assert_succeeds (cuLaunchKernel (load_kernel ("kernels.cu", "use_spaces"), 1, 1, 1, 1, 1, 1, 0,
                                   NULL, (void *[]){ &out, &record, &(int){ 1 } }, NULL));

  g_autofree long *actual = download (out, sizeof expected);

  g_assert_cmpmem (actual, sizeof expected, expected, sizeof expected);
}

/* The fault sticks until the context is made anew. */
static void
assert_faults (const char *kernel, CUdeviceptr in, CUresult fault, const char *pattern)
{
  g_autofree char *line = g_strdup_printf ("kernel %s, PTX line *: %s*", kernel, pattern);
  CUdeviceptr pointer = upload (NULL, SIZE);

  assert_succeeds (launch (kernel, N_THREADS, NULL, pointer, in));
  assert_result (cuStreamSynchronize (NULL), fault);
  assert_result (cuMemAlloc (&pointer, 1), fault);
  assert_logged (line);
  pop_context (0);
  push_context (0);
}

static void
test_bad_global_addresses_fault (void)
{
  const int host[N_THREADS] = { 0 };
  CUdeviceptr freed = upload (NULL, SIZE);

  assert_succeeds (cuMemFree (freed));
  assert_faults ("copy", freed, CUDA_ERROR_ILLEGAL_ADDRESS, "illegal read");
  assert_faults ("copy", (guintptr) host, CUDA_ERROR_ILLEGAL_ADDRESS, "illegal read");
  assert_faults ("copy", upload (NULL, SIZE - 1), CUDA_ERROR_ILLEGAL_ADDRESS, "illegal read");
  assert_faults ("copy", upload (NULL, SIZE) - 4, CUDA_ERROR_ILLEGAL_ADDRESS, "illegal read");
  assert_faults ("copy_vector", upload (NULL, SIZE) + 8, CUDA_ERROR_MISALIGNED_ADDRESS,
                 "misaligned read of 16 bytes");

  push_context (1);
  CUdeviceptr foreign = upload (NULL, SIZE);
  assert_succeeds (cuCtxPopCurrent (NULL));
  assert_faults ("copy", foreign, CUDA_ERROR_ILLEGAL_ADDRESS, "illegal read");
  assert_succeeds (cuDevicePrimaryCtxRelease (1));
}

static void
test_overruns_in_a_block_fault (void)
{
  assert_faults ("overrun_shared", 0, CUDA_ERROR_ILLEGAL_ADDRESS, "illegal write * shared");
  assert_faults ("overrun_local", 0, CUDA_ERROR_ILLEGAL_ADDRESS, "illegal read * local");
}

static void
test_misplaced_barriers_fault (void)
{
  assert_faults ("reverse_without_barrier", 0, CUDA_ERROR_LAUNCH_FAILED, "race");
  assert_faults ("diverge", 0, CUDA_ERROR_LAUNCH_FAILED, "divergent barrier: 10 of 64");
}

static void
test_launches_have_limits (void)
{
  static const guint shapes[][7] = {
    { 0, 1, 1, 1, 1, 1, 0 },   { 1, 65536, 1, 1, 1, 1, 0 }, { 1, 1, 1, 1, 1, 65, 0 },
    { 1, 1, 1, 33, 32, 1, 0 }, { 1, 1, 1, 1, 1, 1, 49153 },
  };
  CUfunction kernel = load_kernel ("kernels.cu", "count_up");
  CUdeviceptr out = upload (NULL, SIZE);

  for (guint i = 0; i < G_N_ELEMENTS (shapes); i++)
    {
      const guint *shape = shapes[i];

      assert_result (cuLaunchKernel (kernel, shape[0], shape[1], shape[2], shape[3], shape[4],
                                     shape[5], shape[6], NULL, (void *[]){ &out, &out }, NULL),
                     CUDA_ERROR_INVALID_VALUE);
      assert_logged ("cuLaunchKernel: count_up: *");
    }
  assert_result (launch ("copy", 129, NULL, out, out), CUDA_ERROR_INVALID_VALUE);
  assert_logged ("*too many threads*");
}

static void
test_parameter_buffers_have_one_size (void)
{
  CUfunction kernel = load_kernel ("kernels.cu", "copy");
  CUdeviceptr buffer[] = { upload (NULL, SIZE), upload (&(int){ 9 }, sizeof (int)), 0 };

  for (size_t size = 12; size <= 20; size += 4)
    {
      void *extra[] = {
        CU_LAUNCH_PARAM_BUFFER_POINTER,
        buffer,
        CU_LAUNCH_PARAM_BUFFER_SIZE,
        &size,
        CU_LAUNCH_PARAM_END,
      };

      assert_result (cuLaunchKernel (kernel, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, extra),
                     size == 16 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE);
      assert_logged (size == 16 ? "" : "*wrong size*");
    }
  g_assert_cmpint (read_int (buffer[0], NULL), ==, 9);
}

void
add_kernel_tests (void)
{
  add_test ("/kernels/each-thread-runs", test_each_thread_runs);
  add_test ("/kernels/barriers-order-a-sum", test_barriers_order_a_sum);
  add_test ("/kernels/dropped-barriers-race", test_dropped_barriers_race);
  add_test ("/kernels/warps-cooperate", test_warps_cooperate);
  add_test ("/kernels/calls-reach-every-space", test_calls_reach_every_space);
  add_test ("/kernels/bad-global-addresses-fault", test_bad_global_addresses_fault);
  add_test ("/kernels/overruns-in-a-block-fault", test_overruns_in_a_block_fault);
  add_test ("/kernels/misplaced-barriers-fault", test_misplaced_barriers_fault);
  add_test ("/kernels/launches-have-limits", test_launches_have_limits);
  add_test ("/kernels/parameter-buffers-have-one-size", test_parameter_buffers_have_one_size);
}
