#include "harness.h"

#define PTX_HEADER ".version 8.0\n.target sm_75\n.address_size 64\n"

static void
assert_refused_for (const char *condition, const char *architecture)
{
  g_autofree char *source = g_strdup_printf ("#if %s\n#error not here\n#endif\n", condition);
  nvrtcProgram program = NULL;
  size_t size = 0;

  assert_result (compile (source, architecture, &program), NVRTC_ERROR_COMPILATION);
  assert_succeeds (nvrtcGetProgramLogSize (program, &size));

  g_autofree char *log = g_malloc (size);

  assert_succeeds (nvrtcGetProgramLog (program, log));
  g_assert_nonnull (strstr (log, "not here"));
  assert_succeeds (nvrtcDestroyProgram (&program));
}

static void
test_source_has_to_suit_both_devices (void)
{
  assert_refused_for ("__CUDA_ARCH__ < 900", "sm_90");
  assert_refused_for ("__CUDA_ARCH__ >= 900", "sm_75");
}

static gpointer
load_template (gpointer context)
{
  const char *source = "template <class T> __global__ void __launch_bounds__ (96) set (T *out)"
                       "{ __shared__ T one[2]; one[*out] = 1; *out = one[0]; }";
  nvrtcProgram program = NULL;
  const char *name = NULL;
  size_t size = 0;

  assert_succeeds (nvrtcCreateProgram (&program, source, NULL, 0, NULL, NULL));
  assert_succeeds (nvrtcAddNameExpression (program, "set<int>"));
  assert_succeeds (nvrtcCompileProgram (program, 1, (const char *[]){ "-arch=compute_75" }));
  assert_succeeds (nvrtcGetLoweredName (program, "set<int>", &name));
  assert_succeeds (nvrtcGetPTXSize (program, &size));

  g_autofree char *ptx = g_malloc (size);
  CUmodule module = NULL;
  CUfunction kernel = NULL;
  int value = 0;

  assert_succeeds (nvrtcGetPTX (program, ptx));
  assert_succeeds (cuCtxPushCurrent (context));
  assert_succeeds (cuModuleLoadData (&module, ptx));
  assert_result (cuModuleGetFunction (&kernel, module, "set"), CUDA_ERROR_NOT_FOUND);
  assert_succeeds (cuModuleGetFunction (&kernel, module, name));
  assert_succeeds (cuFuncGetAttribute (&value, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kernel));
  g_assert_cmpint (value, ==, 96);
  assert_succeeds (cuFuncGetAttribute (&value, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, kernel));
  g_assert_cmpint (value, ==, 8);
  assert_succeeds (cuModuleUnload (module));
  assert_succeeds (nvrtcDestroyProgram (&program));
  return kernel;
}

static void
test_threads_compile_and_load_ptx (void)
{
  CUcontext context = push_context (1);
  GThread *other = g_thread_new (NULL, load_template, context);
  CUfunction unloaded = g_thread_join (g_thread_new (NULL, load_template, context));

  g_thread_join (other);
  assert_result (cuFuncGetAttribute (&(int){ 0 }, CU_FUNC_ATTRIBUTE_NUM_REGS, unloaded),
                 CUDA_ERROR_INVALID_HANDLE);
  assert_logged ("*not a live function*");
  pop_context (1);
}

static void
test_images_are_checked (void)
{
  gsize size = 0;
  gconstpointer image = g_bytes_get_data (get_image ("kernels.cu", "sm_75"), &size);
  const gsize offsets[] = { 1, 8, 20, size / 2, size - 1 };
  CUmodule module = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (offsets); i++)
    {
      g_autofree char *damaged = g_memdup2 (image, size);

      damaged[offsets[i]] ^= 1;
      assert_result (cuModuleLoadData (&module, damaged), CUDA_ERROR_INVALID_IMAGE);
      assert_logged ("*damaged*");
    }

  push_context (1);
  assert_result (cuModuleLoadData (&module, image), CUDA_ERROR_NO_BINARY_FOR_GPU);
  assert_logged ("*for sm_75*");
  assert_succeeds (
      cuModuleLoadData (&module, g_bytes_get_data (get_image ("kernels.cu", "sm_90"), NULL)));
  pop_context (1);
}

static void
test_unknown_ptx_is_named (void)
{
  static const char *const cases[][2] = {
    { PTX_HEADER ".entry k () {\n pmevent 1; }", "*line 5: the instruction “pmevent” is unknown*" },
    { PTX_HEADER ".entry k () { add.odd.s32 _, 1, 2; }", "*“add.odd.s32” is unknown*" },
    { PTX_HEADER ".entry k () { bar.sync 0, 32; }", "*“bar.sync” is unknown with 2 operands*" },
    { PTX_HEADER ".entry k () { bra away; }", "*the label “away” is unknown*" },
    { PTX_HEADER ".entry k (.param .b8 p[4097]) { }", "*4097 bytes of parameters*" },
    { PTX_HEADER ".extern .func f (); .entry k () { call f; }", "*external function “f”*" },
    { PTX_HEADER ".entry k () { mov.b32", "*expected “;”*" },
  };
  CUmodule module = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      assert_result (cuModuleLoadData (&module, cases[i][0]), CUDA_ERROR_INVALID_PTX);
      assert_logged (cases[i][1]);
    }
}

static void
test_branch_tables_choose (void)
{
  const char *ptx = PTX_HEADER ".entry k (.param .u64 p) .reqntid 2 {"
                               "  .reg .b32 r; .reg .b64 out; ld.param.u64 out, [p];"
                               "  mov.u32 r, %tid.x; table: .branchtargets first, second;"
                               "  brx.idx r, table;"
                               "  second: red.global.add.u32 [out], 20; ret;"
                               "  first: red.global.add.u32 [out], 3; }";
  CUdeviceptr out = upload (NULL, sizeof (int));
  CUmodule module = NULL;
  CUfunction kernel = NULL;

  assert_succeeds (cuModuleLoadData (&module, ptx));
  assert_succeeds (cuModuleGetFunction (&kernel, module, "k"));
  assert_result (cuLaunchKernel (kernel, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){ &out }, NULL),
                 CUDA_ERROR_INVALID_VALUE);
  assert_logged ("*not the one that the kernel requires*");
  assert_succeeds (cuLaunchKernel (kernel, 1, 1, 1, 2, 1, 1, 0, NULL, (void *[]){ &out }, NULL));
  assert_succeeds (cuModuleUnload (module));
  g_assert_cmpint (read_int (out, NULL), ==, 23);
}

void
add_module_tests (void)
{
  add_test ("/modules/source-has-to-suit-both-devices", test_source_has_to_suit_both_devices);
  add_test ("/modules/threads-compile-and-load-ptx", test_threads_compile_and_load_ptx);
  add_test ("/modules/images-are-checked", test_images_are_checked);
  add_test ("/modules/unknown-ptx-is-named", test_unknown_ptx_is_named);
  add_test ("/modules/branch-tables-choose", test_branch_tables_choose);
}
