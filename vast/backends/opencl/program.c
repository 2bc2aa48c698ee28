/* A program's handle is its one cl_kernel. */

#include "vast/backends/opencl/opencl-private.h"
#include "vast/kernel/printer-private.h"

static gchar *
read_build_log (VastClDevice *device, cl_program program)
{
  gsize size = 0;

  clGetProgramBuildInfo (program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);

  gchar *log = g_malloc0 (size + 1);

  clGetProgramBuildInfo (program, device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
  return log;
}

static GBytes *
read_binary (cl_program program)
{
  gsize size = 0;

  if (clGetProgramInfo (program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL) != CL_SUCCESS
      || size == 0)
    return NULL;

  g_autofree guchar *binary = g_malloc (size);

  if (clGetProgramInfo (program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL) != CL_SUCCESS)
    return NULL;
  return g_bytes_new_take (g_steal_pointer (&binary), size);
}

/* Takes over @program. */
static cl_kernel
make_kernel (VastClDevice *device, cl_program program, GBytes **binary, GError **error)
{
  VastSignalHandlers handlers;
  cl_kernel kernel = NULL;

  vast_signal_handlers_save (&handlers);

  cl_int status = clBuildProgram (program, 1, &device->id, device->build_options, NULL, NULL);

  if (status == CL_BUILD_PROGRAM_FAILURE)
    {
      g_autofree gchar *log = read_build_log (device, program);

      g_set_error (error, VAST_ERROR, VAST_ERROR_BUILD, "a kernel does not compile for %s:\n%s",
                   device->info.name, log);
    }
  else if (vast_cl_check (status, "build a kernel", error))
    {
      kernel = clCreateKernel (program, VAST_KERNEL_NAME, &status);
      if (vast_cl_check (status, "create a kernel", error) && binary != NULL)
        *binary = read_binary (program);
    }

  vast_signal_handlers_restore (&handlers);
  clReleaseProgram (program);
  return kernel;
}

gpointer
vast_cl_build (gpointer device, const gchar *source, GBytes **binary, GError **error)
{
  cl_context context = vast_cl_get_context (device, error);
  cl_int status;

  if (context == NULL)
    return NULL;

  cl_program program = clCreateProgramWithSource (context, 1, &source, NULL, &status);

  if (!vast_cl_check (status, "create a program", error))
    return NULL;
  return make_kernel (device, program, binary, error);
}

gpointer
vast_cl_load (gpointer device, GBytes *binary)
{
  cl_context context = vast_cl_get_context (device, NULL);
  gsize size;
  const guchar *data = g_bytes_get_data (binary, &size);

  if (context == NULL)
    return NULL;

  cl_program program = clCreateProgramWithBinary (context, 1, &((VastClDevice *) device)->id, &size,
                                                  &data, NULL, NULL);

  return program != NULL ? make_kernel (device, program, NULL, NULL) : NULL;
}
