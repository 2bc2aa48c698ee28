/* Compiles with NVRTC, and loads the result. A binary holds the kernel's symbol, its notes and the image. */

#include "vast/backends/cuda/cuda-private.h"
#include "vast/backends/cuda/dialect-private.h"

#define BINARY_FORMAT "(ayayay)"
#define COMPILATION_FAILED 6
#define INVALID_OPTION 5

typedef gint (*Measure) (gpointer program, gsize *size);
typedef gint (*Fetch) (gpointer program, gchar *data);

static GString *
read_output (gpointer program, Measure measure, Fetch fetch)
{
  gsize size = 0;

  measure (program, &size);

  GString *output = g_string_set_size (g_string_new (NULL), size);

  if (fetch (program, memset (output->str, 0, size)) != 0)
    g_string_truncate (output, 0);
  return output;
}

/* As an option, a macro such as T would reach into the prelude, and escape the translation. */
static void
add_define (GString *defines, const gchar *option)
{
  g_auto (GStrv) parts = g_strsplit (option + strlen ("-D"), "=", 2);

  if (option[1] == 'U')
    g_string_append_printf (defines, "#undef %s\n", parts[0]);
  else
    g_string_append_printf (defines, "#define %s %s\n", parts[0],
                            parts[1] != NULL ? parts[1] : "1");
}

/* NVRTC wants the value of -I in the same word. */
static void
add_users_options (GStrvBuilder *options, GString *defines, const gchar *text)
{
  static const gchar *const without_effect[] = { "-cl-std=CL1.1",
                                                 "-cl-std=CL1.2",
                                                 "-cl-mad-enable",
                                                 "-cl-no-signed-zeros",
                                                 "-cl-finite-math-only",
                                                 "-cl-unsafe-math-optimizations",
                                                 "-cl-denorms-are-zero",
                                                 "-cl-fp32-correctly-rounded-divide-sqrt",
                                                 "-cl-opt-disable",
                                                 "-Werror",
                                                 NULL };
  g_auto (GStrv) words = NULL;

  if (text == NULL || !g_shell_parse_argv (text, NULL, &words, NULL))
    {
      if (text != NULL && text[strspn (text, " \t\n")] != '\0')
        g_strv_builder_add (options, text);
      return;
    }
  for (gchar **word = words; *word != NULL; word++)
    {
      gboolean is_apart =
          word[1] != NULL && g_strv_contains ((const gchar *[]){ "-D", "-U", "-I", NULL }, *word);
      g_autofree gchar *option = g_strconcat (*word, is_apart ? word[1] : "", NULL);

      word += is_apart;
      if ((g_str_has_prefix (option, "-D") || g_str_has_prefix (option, "-U")) && option[2] != '\0')
        add_define (defines, option);
      else if (!g_strv_contains (without_effect, option))
        g_strv_builder_add (
            options, g_str_equal (option, "-cl-fast-relaxed-math") ? "--use_fast_math" : option);
    }
}

static GStrv
list_options (const VastCudaDevice *device, const VastProgramSource *source, GString *defines)
{
  gint major = 0, minor = 0;
  g_autoptr (GStrvBuilder) options = g_strv_builder_new ();
  g_autofree gchar *target = g_strdup_printf (
      "--gpu-architecture=%s_%d", device->takes_ptx ? "compute" : "sm", device->architecture);

  g_strv_builder_add_many (options, target, "-w", NULL);
  if (source->options == NULL || strstr (source->options, "-std=c++") == NULL)
    g_strv_builder_add (options, "--std=c++17");
  if (*source->text != '\0')
    g_strv_builder_add (options, "--device-as-default-execution-space");
  if (strstr (source->text, "FP_CONTRACT OFF") != NULL)
    g_strv_builder_add (options, "--fmad=false");
  /* Its own cache, from 12.9 on, doubles Vast's and loads the driver by itself. */
  vast_cuda.nvrtcVersion (&major, &minor);
  if (100 * major + minor >= 1209)
    g_strv_builder_add (options, "--no-cache");
  add_users_options (options, defines, source->options);
  return g_strv_builder_end (options);
}

static gboolean
compile (gpointer program, const VastProgramSource *source, GStrv options, GError **error)
{
  gint status = vast_cuda.nvrtcCompileProgram (program, (gint) g_strv_length (options),
                                               (const gchar *const *) options);

  if (status == 0)
    return TRUE;

  g_autoptr (GString) log =
      read_output (program, vast_cuda.nvrtcGetProgramLogSize, vast_cuda.nvrtcGetProgramLog);
  g_autofree gchar *valid = g_utf8_make_valid (g_strchomp (log->str), -1);

  if (status == INVALID_OPTION)
    return vast_fail (error, VAST_ERROR_BUILD, "the options are not valid for CUDA:\n%s", valid);
  if (status != COMPILATION_FAILED)
    return vast_fail (error, VAST_ERROR_BUILD, "NVRTC failed to compile: %s\n%s",
                      vast_cuda.nvrtcGetErrorString (status), valid);
  return vast_fail (error, VAST_ERROR_BUILD, "the source does not compile for CUDA%s:\n%s",
                    source->cuda_text == NULL && source->options != NULL
                        ? ", which runs only a part of OpenCL C"
                        : "",
                    valid);
}

/* An instance of a template, or a name in a namespace, is for the compiler to find. */
static GBytes *
make_binary (const VastCudaDevice *device, gpointer program, const VastProgramSource *source,
             GStrv options, GError **error)
{
  const gchar *name = source->kernel_name, *lowered = NULL;
  gboolean is_expression = name != NULL && strpbrk (name, "<:") != NULL;

  if (is_expression)
    vast_cuda.nvrtcAddNameExpression (program, name);
  if (!compile (program, source, options, error))
    return NULL;
  if (is_expression)
    vast_cuda.nvrtcGetLoweredName (program, name, &lowered);

  g_autoptr (GString) ptx = read_output (program, vast_cuda.nvrtcGetPTXSize, vast_cuda.nvrtcGetPTX);
  g_autoptr (GString) cubin = device->takes_ptx ? NULL
                                                : read_output (program, vast_cuda.nvrtcGetCUBINSize,
                                                               vast_cuda.nvrtcGetCUBIN);
  const GString *image = cubin != NULL ? cubin : ptx;
  g_autofree gchar *notes = NULL;
  g_autofree gchar *symbol = vast_cuda_find_kernel (ptx->str, name, lowered, &notes, error);

  if (symbol == NULL)
    return NULL;

  g_autoptr (GVariant) binary = g_variant_ref_sink (
      g_variant_new ("(^ay^ay@ay)", symbol, notes,
                     g_variant_new_fixed_array (G_VARIANT_TYPE_BYTE, image->str, image->len, 1)));

  return g_variant_get_data_as_bytes (binary);
}

static VastCudaProgram *
load (VastCudaDevice *device, GBytes *binary, GError **error)
{
  g_autoptr (VastCudaScope) scope = vast_cuda_enter (device, error);
  g_autoptr (GVariant) parts =
      g_variant_ref_sink (g_variant_new_from_bytes (G_VARIANT_TYPE (BINARY_FORMAT), binary, FALSE));
  g_autoptr (GVariant) bytes = NULL;
  const gchar *symbol, *notes;
  VastCudaProgram program = { NULL };
  gint max_threads = 0, shared_bytes = 0;

  g_variant_get (parts, "(^&ay^&ay@ay)", &symbol, &notes, &bytes);

  /* The driver wants it aligned. */
  g_autofree gpointer image = g_memdup2 (g_variant_get_data (bytes), g_variant_get_size (bytes));

  if (scope == NULL
      || !vast_cuda_check (vast_cuda.cuModuleLoadData (&program.module, image), "load a kernel",
                           error))
    return NULL;
  if (!vast_cuda_check (vast_cuda.cuModuleGetFunction (&program.function, program.module, symbol),
                        "find a kernel", error))
    {
      vast_cuda.cuModuleUnload (program.module);
      return NULL;
    }
  vast_cuda.cuFuncGetAttribute (&max_threads, VAST_CUDA_FUNCTION_MAX_THREADS, program.function);
  vast_cuda.cuFuncGetAttribute (&shared_bytes, VAST_CUDA_FUNCTION_SHARED_MEMORY, program.function);
  program.info.max_group_size = MAX (max_threads, 1);
  program.info.local_memory_size = shared_bytes;
  vast_cuda_read_notes (notes, &program.info);
  return g_memdup2 (&program, sizeof program);
}

gpointer
vast_cuda_build (gpointer native, const VastProgramSource *source, GBytes **binary, GError **error)
{
  VastCudaDevice *device = native;
  gpointer program = NULL;

  if (device->problem != NULL)
    return vast_fail_null (error, VAST_ERROR_NOT_SUPPORTED, "%s", device->problem);

  g_autoptr (GString) defines = g_string_new (NULL);
  g_auto (GStrv) options = list_options (device, source, defines);
  g_autofree gchar *text = vast_cuda_translate (source, defines->str, error);

  if (text == NULL)
    return NULL;

  gint status = vast_cuda.nvrtcCreateProgram (&program, text, "source", 0, NULL, NULL);

  if (status != 0)
    return vast_fail_null (error, VAST_ERROR_BUILD, "NVRTC failed to start: %s",
                           vast_cuda.nvrtcGetErrorString (status));
  *binary = make_binary (device, program, source, options, error);
  vast_cuda.nvrtcDestroyProgram (&program);
  return *binary != NULL ? load (device, *binary, error) : NULL;
}

gpointer
vast_cuda_load (gpointer device, const VastProgramSource *source, GBytes *binary)
{
  return load (device, binary, NULL);
}

const VastKernelInfo *
vast_cuda_describe (gpointer program)
{
  return &((const VastCudaProgram *) program)->info;
}

/* A module must outlast its launches. */
void
vast_cuda_unload (gpointer device, gpointer program)
{
  g_autofree VastCudaProgram *self = program;
  g_autoptr (VastCudaScope) scope = vast_cuda_enter (device, NULL);

  if (scope != NULL && vast_cuda.cuCtxSynchronize () == 0)
    vast_cuda.cuModuleUnload (self->module);
  vast_kernel_info_clear (&self->info);
}
