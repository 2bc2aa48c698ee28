#include "harness.h"

#define FILLED 0x01010101

static CUstream
create_stream (guint flags)
{
  CUstream stream = NULL;

  assert_succeeds (cuStreamCreate (&stream, flags));
  return stream;
}

static CUevent
record (CUstream stream)
{
  CUevent event = NULL;

  assert_succeeds (cuEventCreate (&event, 0));
  assert_succeeds (cuEventRecord (event, stream));
  return event;
}

static CUdeviceptr
fill_later (CUstream stream)
{
  CUdeviceptr pointer = upload (NULL, sizeof (int));

  assert_succeeds (cuMemsetD8Async (pointer, 1, sizeof (int), stream));
  return pointer;
}

static int *
allocate_pinned (int value)
{
  gpointer pointer = NULL;

  assert_succeeds (cuMemHostAlloc (&pointer, sizeof value, 0));
  return memcpy (pointer, &value, sizeof value);
}

static int
read_after_waiting (void)
{
  CUstream writer = create_stream (CU_STREAM_NON_BLOCKING);
  CUstream reader = create_stream (CU_STREAM_NON_BLOCKING);
  CUdeviceptr pointer = fill_later (writer);
  CUevent event = record (writer);

  g_assert_cmpint (read_int (pointer, reader), ==, 0);
  assert_succeeds (cuMemsetD8Async (pointer, 2, sizeof (int), writer));
  assert_succeeds (cuStreamWaitEvent (reader, event, 0));
  assert_succeeds (cuEventDestroy (event));
  assert_succeeds (cuStreamDestroy (writer));
  return read_int (pointer, reader);
}

static void
test_only_awaited_work_runs (void)
{
  g_assert_cmpint (read_after_waiting (), ==, FILLED);
}

static void
test_dropped_waits_give_stale_data (void)
{
  if (is_run_with ("CUDA_EMULATOR_DROP", "cuEventSynchronize,cuStreamWaitEvent"))
    g_assert_cmpint (read_after_waiting (), ==, 0);
}

static void
test_legacy_stream_orders_blocking_streams (void)
{
  CUstream blocking = create_stream (CU_STREAM_DEFAULT);
  CUstream apart = create_stream (CU_STREAM_NON_BLOCKING);

  g_assert_cmpint (read_int (fill_later (blocking), NULL), ==, FILLED);
  g_assert_cmpint (read_int (fill_later (CU_STREAM_LEGACY), blocking), ==, FILLED);
  g_assert_cmpint (read_int (fill_later (CU_STREAM_PER_THREAD), NULL), ==, FILLED);
  g_assert_cmpint (read_int (fill_later (CU_STREAM_PER_THREAD), blocking), ==, 0);
  g_assert_cmpint (read_int (fill_later (apart), NULL), ==, 0);
  g_assert_cmpint (read_int (fill_later (NULL), apart), ==, 0);
}

static void
test_pinned_memory_is_used_late (void)
{
  CUstream stream = create_stream (CU_STREAM_NON_BLOCKING);
  CUdeviceptr pointer = upload (NULL, 2 * sizeof (int));
  int *pinned = allocate_pinned (1);
  int *result = allocate_pinned (0);
  int pageable = 1;

  assert_succeeds (cuMemcpyHtoDAsync (pointer, pinned, sizeof (int), stream));
  assert_succeeds (cuMemcpyHtoDAsync (pointer + sizeof (int), &pageable, sizeof (int), stream));
  assert_succeeds (cuMemcpyDtoHAsync (result, pointer, sizeof (int), stream));
  *pinned = pageable = 2;
  g_assert_cmpint (*result, ==, 0);
  assert_succeeds (cuMemFreeHost (pinned));
  g_assert_cmpint (*result, ==, 2);
  g_assert_cmpint (read_int (pointer + sizeof (int), stream), ==, 1);
}

static void
test_queries_start_work_and_do_not_block (void)
{
  CUstream stream = create_stream (CU_STREAM_NON_BLOCKING);
  int *stop = allocate_pinned (0);
  int *started = allocate_pinned (0);
  CUevent before = record (stream);
  float milliseconds = 0;

  assert_succeeds (launch ("spin", 1, stream, (guintptr) stop, (guintptr) started));

  CUevent after = record (stream);

  while (!g_atomic_int_get (started))
    assert_result (cuEventQuery (after), CUDA_ERROR_NOT_READY);
  assert_result (cuStreamQuery (stream), CUDA_ERROR_NOT_READY);
  assert_result (cuEventElapsedTime (&milliseconds, before, after), CUDA_ERROR_NOT_READY);
  g_assert_cmpint (read_int (fill_later (NULL), NULL), ==, FILLED);

  g_usleep (1000);
  g_atomic_int_set (stop, TRUE);
  assert_succeeds (cuEventSynchronize (after));
  assert_succeeds (cuStreamQuery (stream));
  assert_succeeds (cuEventElapsedTime (&milliseconds, before, after));
  g_assert_cmpfloat (milliseconds, >=, 1);
}

static void
test_copies_cross_contexts (void)
{
  CUdeviceptr source = fill_later (NULL);
  CUevent filled = record (NULL);
  CUcontext first = NULL;

  assert_succeeds (cuCtxGetCurrent (&first));

  CUcontext second = push_context (1);
  CUdeviceptr target = upload (NULL, 2 * sizeof (int));

  assert_succeeds (cuStreamWaitEvent (NULL, filled, 0));
  assert_succeeds (cuMemcpyPeerAsync (target, second, source, first, sizeof (int), NULL));
  assert_succeeds (cuMemcpyDtoDAsync (target + sizeof (int), target, sizeof (int), NULL));
  g_assert_cmpint (read_int (target + sizeof (int), NULL), ==, FILLED);
  assert_result (cuMemcpyPeerAsync (target, first, source, second, sizeof (int), NULL),
                 CUDA_ERROR_INVALID_VALUE);
  assert_logged ("*another context*");
  assert_result (cuEventRecord (filled, NULL), CUDA_ERROR_INVALID_HANDLE);
  assert_logged ("*different contexts*");
  pop_context (1);
}

void
add_stream_tests (void)
{
  add_test ("/streams/only-awaited-work-runs", test_only_awaited_work_runs);
  add_test ("/streams/dropped-waits-give-stale-data", test_dropped_waits_give_stale_data);
  add_test ("/streams/legacy-stream-orders-blocking-streams",
            test_legacy_stream_orders_blocking_streams);
  add_test ("/streams/pinned-memory-is-used-late", test_pinned_memory_is_used_late);
  add_test ("/streams/queries-start-work-and-do-not-block",
            test_queries_start_work_and_do_not_block);
  add_test ("/streams/copies-cross-contexts", test_copies_cross_contexts);
}
