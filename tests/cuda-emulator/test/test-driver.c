#include "harness.h"

#include <sys/wait.h>
#include <unistd.h>

#define GIBIBYTE ((gsize) 1 << 30)

static void
test_devices_describe_themselves (void)
{
  char name[64];
  int value = 0;

  assert_succeeds (cuDeviceGetCount (&value));
  g_assert_cmpint (value, ==, 2);
  assert_succeeds (cuDeviceGetName (name, sizeof name, 0));
  g_assert_cmpstr (name, ==, "emulated sm_75 GPU");
  assert_succeeds (cuDeviceGetAttribute (&value, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 1));
  g_assert_cmpint (value, ==, 9);
  assert_result (cuDeviceGet (&value, 2), CUDA_ERROR_INVALID_DEVICE);
  assert_logged ("cuDeviceGet: * (CUDA_ERROR_INVALID_DEVICE)\n");
}

static void
test_devices_can_be_hidden (void)
{
  if (!is_run_with ("CUDA_VISIBLE_DEVICES", ""))
    return;
  assert_result (cuInit (0), CUDA_ERROR_NO_DEVICE);
  assert_result (cuDeviceGetCount (&(int){ 0 }), CUDA_ERROR_NOT_INITIALIZED);
  assert_logged ("*cuInit has not succeeded*");
}

static gpointer
allocate_without_context (gpointer unused)
{
  assert_result (cuMemAlloc (&(CUdeviceptr){ 0 }, 1), CUDA_ERROR_INVALID_CONTEXT);
  assert_logged ("cuMemAlloc*: no context is current*");
  return NULL;
}

static void
test_each_thread_needs_a_context (void)
{
  g_thread_join (g_thread_new (NULL, allocate_without_context, NULL));
}

static void
test_dropped_pushes_leave_no_context (void)
{
  if (is_run_with ("CUDA_EMULATOR_DROP", "cuCtxPushCurrent"))
    allocate_without_context (NULL);
}

static void
test_launches_need_their_own_context (void)
{
  CUfunction kernel = load_kernel ("kernels.cu", "count_up");
  CUdeviceptr out = upload (NULL, sizeof (int));
  CUstream foreign = NULL;

  push_context (1);
  assert_succeeds (cuStreamCreate (&foreign, 0));
  assert_result (cuLaunchKernel (kernel, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){ &out, &out }, NULL),
                 CUDA_ERROR_INVALID_HANDLE);
  assert_logged ("*the function belongs to another context*");
  assert_succeeds (cuCtxPopCurrent (NULL));
  assert_result (launch ("count_up", 1, foreign, out, out), CUDA_ERROR_INVALID_HANDLE);
  assert_logged ("*the stream belongs to another context*");
  assert_succeeds (cuDevicePrimaryCtxRelease (1));
  assert_result (cuStreamQuery (foreign), CUDA_ERROR_INVALID_HANDLE);
  assert_logged ("*not a live stream*");
}

static void
test_host_cannot_read_device_memory (void)
{
  if (g_test_subprocess ())
    {
      const volatile int *pointer = (int *) upload (NULL, sizeof (int));

      g_print ("reading");
      _exit (*pointer & 0);
    }
  g_test_trap_subprocess (NULL, 0, 0);
  g_test_trap_assert_failed ();
  g_test_trap_assert_stdout ("*reading");
}

static void
test_memory_is_finite_and_holds_junk (void)
{
  CUdeviceptr pointer = 0;
  CUdeviceptr start = 0;
  size_t size = 0;

  assert_succeeds (cuMemAlloc (&pointer, 5 * GIBIBYTE));
  g_assert_cmpuint (pointer % 256, ==, 0);
  g_assert_cmpint (read_int (pointer + 4 * GIBIBYTE, NULL), !=, 0);
  assert_succeeds (cuMemGetAddressRange (&start, &size, pointer + 100));
  g_assert_true (start == pointer && size == 5 * GIBIBYTE);
  assert_succeeds (cuPointerGetAttribute (&size, CU_POINTER_ATTRIBUTE_RANGE_SIZE, pointer + 1));
  g_assert_cmpuint (size, ==, 5 * GIBIBYTE);
  assert_succeeds (cuMemGetInfo (&size, NULL));
  g_assert_cmpuint (size, ==, GIBIBYTE);
  assert_result (cuMemAlloc (&start, 2 * GIBIBYTE), CUDA_ERROR_OUT_OF_MEMORY);
  assert_succeeds (cuMemFree (pointer));
  assert_succeeds (cuMemAlloc (&start, 2 * GIBIBYTE));
}

static void
test_memory_misuse_is_refused (void)
{
  CUdeviceptr pointer = upload (NULL, 8);
  char host[16] = { 0 };

  assert_result (cuMemAlloc (&pointer, 0), CUDA_ERROR_INVALID_VALUE);
  assert_result (cuMemcpyHtoD (pointer + 1, host, 8), CUDA_ERROR_INVALID_VALUE);
  assert_result (cuMemcpyDtoH (host, (guintptr) host, 8), CUDA_ERROR_INVALID_VALUE);
  assert_result (cuMemcpyDtoH ((gpointer) pointer, pointer, 8), CUDA_ERROR_INVALID_VALUE);
  assert_result (cuMemcpyDtoDAsync (pointer + 1, pointer, 4, NULL), CUDA_ERROR_INVALID_VALUE);
  assert_succeeds (cuMemFree (pointer));
  assert_result (cuMemFree (pointer), CUDA_ERROR_INVALID_VALUE);
  assert_logged ("*size is 0*run past*no live allocation*not host memory*overlap*not the start*");
}

static void
test_forked_children_are_refused (void)
{
  pid_t child = fork ();
  int status = 0;

  if (child == 0)
    _exit (cuCtxSynchronize ());
  g_assert_cmpint (waitpid (child, &status, 0), ==, child);
  g_assert_cmpint (WEXITSTATUS (status), ==, CUDA_ERROR_NOT_INITIALIZED);
}

static void
test_failures_can_be_planted (void)
{
  nvrtcProgram program = NULL;

  if (!is_run_with ("CUDA_EMULATOR_FAIL", "cuMemAlloc:2,nvrtcCompileProgram"))
    return;
  for (int call = 1; call <= 3; call++)
    assert_result (cuMemAlloc (&(CUdeviceptr){ 0 }, 1),
                   call == 2 ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_SUCCESS);
  assert_result (compile ("", "sm_75", &program), NVRTC_ERROR_COMPILATION);
  assert_succeeds (nvrtcDestroyProgram (&program));
}

void
add_driver_tests (void)
{
  add_test ("/driver/devices-describe-themselves", test_devices_describe_themselves);
  g_test_add_func ("/driver/devices-can-be-hidden", test_devices_can_be_hidden);
  add_test ("/driver/each-thread-needs-a-context", test_each_thread_needs_a_context);
  add_test ("/driver/dropped-pushes-leave-no-context", test_dropped_pushes_leave_no_context);
  add_test ("/driver/launches-need-their-own-context", test_launches_need_their_own_context);
  add_test ("/driver/host-cannot-read-device-memory", test_host_cannot_read_device_memory);
  add_test ("/driver/memory-is-finite-and-holds-junk", test_memory_is_finite_and_holds_junk);
  add_test ("/driver/memory-misuse-is-refused", test_memory_misuse_is_refused);
  add_test ("/driver/forked-children-are-refused", test_forked_children_are_refused);
  add_test ("/driver/failures-can-be-planted", test_failures_can_be_planted);
}
