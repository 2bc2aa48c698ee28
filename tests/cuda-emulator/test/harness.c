#include "harness.h"

#include <glib/gstdio.h>
#include <unistd.h>

static char *log_path;

static char *
read_file (const char *path)
{
  char *text = NULL;

  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  return text;
}

static char *
read_source (const char *name)
{
  return read_file (g_test_get_filename (G_TEST_DIST, name, NULL));
}

void
assert_logged (const char *pattern)
{
  g_autofree char *log = read_file (log_path);

  if (!g_pattern_match_simple (pattern, log))
    g_error ("the log is “%s”, not “%s”", log, pattern);
  assert_succeeds (truncate (log_path, 0));
}

CUcontext
push_context (CUdevice device)
{
  CUcontext context = NULL;

  assert_succeeds (cuInit (0));
  assert_succeeds (cuDevicePrimaryCtxRetain (&context, device));
  assert_succeeds (cuCtxPushCurrent (context));
  return context;
}

void
pop_context (CUdevice device)
{
  assert_succeeds (cuCtxPopCurrent (NULL));
  assert_succeeds (cuDevicePrimaryCtxRelease (device));
}

static void
run_test (gconstpointer test)
{
  push_context (0);
  ((GTestFunc) test) ();
  pop_context (0);
  assert_logged ("");
}

void
add_test (const char *path, GTestFunc test)
{
  g_test_add_data_func (path, test, run_test);
}

gboolean
is_run_with (const char *variable, const char *value)
{
  if (g_test_subprocess ())
    return TRUE;
  g_setenv (variable, value, TRUE);
  g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_INHERIT_STDERR);
  g_unsetenv (variable);
  g_test_trap_assert_passed ();
  return FALSE;
}

nvrtcResult
compile (const char *source, const char *architecture, nvrtcProgram *program)
{
  g_autofree char *header = read_source ("expressions.h");
  g_autofree char *choice = g_strconcat ("--gpu-architecture=", architecture, NULL);
  const char *options[] = { choice, "--device-int128", "--fmad=false" };

  assert_succeeds (nvrtcCreateProgram (program, source, "test.cu", 1, (const char *[]){ header },
                                       (const char *[]){ "expressions.h" }));
  return nvrtcCompileProgram (*program, G_N_ELEMENTS (options), options);
}

static GBytes *
build_image (const char *file, const char *architecture)
{
  g_autofree char *source = read_source (file);
  nvrtcProgram program = NULL;
  size_t size = 0;

  assert_succeeds (compile (source, architecture, &program));
  assert_succeeds (nvrtcGetCUBINSize (program, &size));

  char *image = g_malloc (size);

  assert_succeeds (nvrtcGetCUBIN (program, image));
  assert_succeeds (nvrtcDestroyProgram (&program));
  return g_bytes_new_take (image, size);
}

GBytes *
get_image (const char *file, const char *architecture)
{
  static GData *images;
  g_autofree char *key = g_strconcat (file, architecture, NULL);

  if (g_datalist_get_data (&images, key) == NULL)
    g_datalist_set_data (&images, key, build_image (file, architecture));
  return g_datalist_get_data (&images, key);
}

CUfunction
load_kernel (const char *file, const char *name)
{
  CUmodule module = NULL;
  CUfunction kernel = NULL;

  assert_succeeds (cuModuleLoadData (&module, g_bytes_get_data (get_image (file, "sm_75"), NULL)));
  assert_succeeds (cuModuleGetFunction (&kernel, module, name));
  return kernel;
}

CUresult
launch (const char *name, guint n_threads, CUstream stream, CUdeviceptr out, CUdeviceptr in)
{
  return cuLaunchKernel (load_kernel ("kernels.cu", name), 1, 1, 1, n_threads, 1, 1, 0, stream,
                         (void *[]){ &out, &in }, NULL);
}

CUdeviceptr
upload (gconstpointer data, gsize size)
{
  CUdeviceptr pointer = 0;

  assert_succeeds (cuMemAlloc (&pointer, size));
  assert_succeeds (data != NULL ? cuMemcpyHtoD (pointer, data, size)
                                : cuMemsetD8Async (pointer, 0, size, NULL));
  assert_succeeds (cuStreamSynchronize (NULL));
  return pointer;
}

gpointer
download (CUdeviceptr pointer, gsize size)
{
  gpointer data = g_malloc (size);

  assert_succeeds (cuMemcpyDtoH (data, pointer, size));
  return data;
}

int
read_int (CUdeviceptr pointer, CUstream stream)
{
  int value = 0;

  assert_succeeds (cuMemcpyDtoHAsync (&value, pointer, sizeof value, stream));
  return value;
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  if (!g_test_subprocess ())
    {
      g_unsetenv ("CUDA_VISIBLE_DEVICES");
      g_unsetenv ("CUDA_EMULATOR_FAIL");
      g_unsetenv ("CUDA_EMULATOR_DROP");
      g_assert_true (g_close (g_file_open_tmp ("cuda-emulator-XXXXXX", &log_path, NULL), NULL));
      g_setenv ("CUDA_EMULATOR_LOG", log_path, TRUE);
    }
  else
    log_path = g_strdup (g_getenv ("CUDA_EMULATOR_LOG"));

  add_kernel_tests ();
  add_arithmetic_tests ();
  add_module_tests ();
  add_stream_tests ();
  add_driver_tests ();

  int status = g_test_run ();

  if (!g_test_subprocess ())
    g_unlink (log_path);
  return status;
}
