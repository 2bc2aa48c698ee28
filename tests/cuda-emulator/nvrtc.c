/* Forwards to the toolkit's NVRTC, and compiles each program for both emulated devices. */

#include "container.h"
#include "faults.h"

#include <dlfcn.h>

#define REAL(function) ((__typeof__ (function) *) find_real (#function))

static const guint checked_architectures[] = { 75, 90 };

/* The first real program is compiled as asked, the others for the checked architectures. */
#define N_PROGRAMS (1 + G_N_ELEMENTS (checked_architectures))

typedef struct
{
  nvrtcProgram real[N_PROGRAMS];
  nvrtcProgram log_source;
  GBytes *container;
} Compilation;

static gpointer
open_real (gpointer unused)
{
  g_autofree char *builtins = g_strdup_printf ("%s/libnvrtc-builtins.so.%d.%d", TOOLKIT_LIBRARIES,
                                               CUDA_VERSION / 1000, CUDA_VERSION % 1000 / 10);
  g_autofree char *path =
      g_strdup_printf ("%s/libnvrtc.so.%d", TOOLKIT_LIBRARIES, CUDA_VERSION / 1000);

  /* NVRTC asks for its builtins by soname, which finds a library that is already loaded. */
  gpointer library = dlopen (builtins, RTLD_NOW) != NULL ? dlopen (path, RTLD_NOW) : NULL;

  if (library == NULL)
    g_error ("cannot load the toolkit's NVRTC: %s", dlerror ());
  return library;
}

static gpointer
find_real (const char *name)
{
  static GOnce once = G_ONCE_INIT;
  gpointer function = dlsym (g_once (&once, open_real, NULL), name);

  if (function == NULL)
    g_error ("the toolkit's NVRTC lacks %s", name);
  return function;
}

static nvrtcResult
check_call (const char *function, nvrtcProgram program)
{
  if (faults_should_fail (function))
    return NVRTC_ERROR_INTERNAL_ERROR;
  return program != NULL ? NVRTC_SUCCESS : NVRTC_ERROR_INVALID_PROGRAM;
}

nvrtcResult
nvrtcVersion (int *major, int *minor)
{
  return faults_should_fail (__func__) ? NVRTC_ERROR_INTERNAL_ERROR
                                       : REAL (nvrtcVersion) (major, minor);
}

const char *
nvrtcGetErrorString (nvrtcResult result)
{
  return REAL (nvrtcGetErrorString) (result);
}

nvrtcResult
nvrtcGetNumSupportedArchs (int *count)
{
  return faults_should_fail (__func__) ? NVRTC_ERROR_INTERNAL_ERROR
                                       : REAL (nvrtcGetNumSupportedArchs) (count);
}

nvrtcResult
nvrtcGetSupportedArchs (int *architectures)
{
  return faults_should_fail (__func__) ? NVRTC_ERROR_INTERNAL_ERROR
                                       : REAL (nvrtcGetSupportedArchs) (architectures);
}

static void
compilation_free (Compilation *self)
{
  for (guint i = 0; i < N_PROGRAMS && self->real[i] != NULL; i++)
    REAL (nvrtcDestroyProgram) (&self->real[i]);
  g_clear_pointer (&self->container, g_bytes_unref);
  g_free (self);
}

nvrtcResult
nvrtcCreateProgram (nvrtcProgram *program, const char *source, const char *name, int n_headers,
                    const char *const *headers, const char *const *header_names)
{
  if (faults_should_fail (__func__))
    return NVRTC_ERROR_PROGRAM_CREATION_FAILURE;
  if (program == NULL)
    return NVRTC_ERROR_INVALID_PROGRAM;

  Compilation *self = g_new0 (Compilation, 1);

  for (guint i = 0; i < N_PROGRAMS; i++)
    {
      nvrtcResult result = REAL (nvrtcCreateProgram) (&self->real[i], source, name, n_headers,
                                                      headers, header_names);

      if (result != NVRTC_SUCCESS)
        {
          compilation_free (self);
          return result;
        }
    }
  self->log_source = self->real[0];
  *program = (nvrtcProgram) self;
  return NVRTC_SUCCESS;
}

nvrtcResult
nvrtcDestroyProgram (nvrtcProgram *program)
{
  if (program == NULL)
    return NVRTC_ERROR_INVALID_PROGRAM;

  nvrtcResult result = check_call (__func__, *program);

  if (result == NVRTC_SUCCESS)
    compilation_free ((Compilation *) g_steal_pointer (program));
  return result;
}

nvrtcResult
nvrtcAddNameExpression (nvrtcProgram program, const char *const expression)
{
  nvrtcResult result = check_call (__func__, program);

  for (guint i = 0; i < N_PROGRAMS && result == NVRTC_SUCCESS; i++)
    result = REAL (nvrtcAddNameExpression) (((Compilation *) program)->real[i], expression);
  return result;
}

static gboolean
names_architecture (const char *option)
{
  return g_str_has_prefix (option, "-arch") || g_str_has_prefix (option, "--gpu-architecture");
}

/* Returns 0 for a virtual architecture, which has no cubin. */
static guint
find_real_architecture (int n_options, const char *const *options)
{
  guint architecture = 0;

  for (int i = 0; i < n_options; i++)
    if (names_architecture (options[i]))
      {
        const char *name = strstr (options[i], "sm_");

        architecture = name != NULL ? g_ascii_strtoull (name + strlen ("sm_"), NULL, 10) : 0;
      }
  return architecture;
}

/* An @architecture of 0 leaves the choice to @options. */
static nvrtcResult
compile_for (nvrtcProgram real, guint architecture, int n_options, const char *const *options)
{
  g_autoptr (GPtrArray) all = g_ptr_array_new ();
  g_autofree char *choice = g_strdup_printf ("--gpu-architecture=sm_%u", architecture);

  for (int i = 0; i < n_options; i++)
    if (architecture == 0 || !names_architecture (options[i]))
      g_ptr_array_add (all, (gpointer) options[i]);
  if (architecture != 0)
    g_ptr_array_add (all, choice);
#if CUDA_VERSION >= 12090
  /* NVRTC's cache lives in the driver, so it would call into the emulated one. */
  if (!g_ptr_array_find_with_equal_func (all, "--no-cache", g_str_equal, NULL))
    g_ptr_array_add (all, "--no-cache");
#endif
  return REAL (nvrtcCompileProgram) (real, (int) all->len, (const char *const *) all->pdata);
}

static GBytes *
pack_ptx (nvrtcProgram real, guint architecture)
{
  size_t size = 0;

  REAL (nvrtcGetPTXSize) (real, &size);

  g_autofree char *ptx = g_malloc0 (size + 1);

  REAL (nvrtcGetPTX) (real, ptx);
  return container_pack (architecture, ptx);
}

nvrtcResult
nvrtcCompileProgram (nvrtcProgram program, int n_options, const char *const *options)
{
  Compilation *self = (Compilation *) program;

  if (faults_should_fail (__func__))
    return NVRTC_ERROR_COMPILATION;
  if (self == NULL)
    return NVRTC_ERROR_INVALID_PROGRAM;
  if (n_options < 0 || (n_options > 0 && options == NULL))
    return NVRTC_ERROR_INVALID_INPUT;

  guint asked = find_real_architecture (n_options, options);

  g_clear_pointer (&self->container, g_bytes_unref);
  for (guint i = 0; i < N_PROGRAMS; i++)
    {
      guint architecture = i == 0 ? 0 : checked_architectures[i - 1];

      if (i > 0 && architecture == asked)
        continue;

      nvrtcResult result = compile_for (self->real[i], architecture, n_options, options);

      self->log_source = self->real[result == NVRTC_SUCCESS ? 0 : i];
      if (result != NVRTC_SUCCESS)
        return result;
    }
  if (asked != 0)
    self->container = pack_ptx (self->real[0], asked);
  return NVRTC_SUCCESS;
}

nvrtcResult
nvrtcGetProgramLogSize (nvrtcProgram program, size_t *size)
{
  return check_call (__func__, program)
             ?: REAL (nvrtcGetProgramLogSize) (((Compilation *) program)->log_source, size);
}

nvrtcResult
nvrtcGetProgramLog (nvrtcProgram program, char *log)
{
  return check_call (__func__, program)
             ?: REAL (nvrtcGetProgramLog) (((Compilation *) program)->log_source, log);
}

nvrtcResult
nvrtcGetPTXSize (nvrtcProgram program, size_t *size)
{
  return check_call (__func__, program)
             ?: REAL (nvrtcGetPTXSize) (((Compilation *) program)->real[0], size);
}

nvrtcResult
nvrtcGetPTX (nvrtcProgram program, char *ptx)
{
  return check_call (__func__, program)
             ?: REAL (nvrtcGetPTX) (((Compilation *) program)->real[0], ptx);
}

nvrtcResult
nvrtcGetLoweredName (nvrtcProgram program, const char *const expression, const char **name)
{
  return check_call (__func__, program)
             ?: REAL (nvrtcGetLoweredName) (((Compilation *) program)->real[0], expression, name);
}

nvrtcResult
nvrtcGetCUBINSize (nvrtcProgram program, size_t *size)
{
  const Compilation *self = (Compilation *) program;
  nvrtcResult result = check_call (__func__, program);

  if (result != NVRTC_SUCCESS || size == NULL)
    return result ?: NVRTC_ERROR_INVALID_INPUT;
  *size = self->container != NULL ? g_bytes_get_size (self->container) : 0;
  return NVRTC_SUCCESS;
}

nvrtcResult
nvrtcGetCUBIN (nvrtcProgram program, char *cubin)
{
  const Compilation *self = (Compilation *) program;
  nvrtcResult result = check_call (__func__, program);

  if (result != NVRTC_SUCCESS || cubin == NULL)
    return result ?: NVRTC_ERROR_INVALID_INPUT;
  if (self->container != NULL)
    memcpy (cubin, g_bytes_get_data (self->container, NULL), g_bytes_get_size (self->container));
  return NVRTC_SUCCESS;
}
