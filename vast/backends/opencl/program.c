#include "vast/backends/opencl/opencl-private.h"

static gchar *
read_build_log (VastClDevice *device, cl_program program)
{
  gsize size = 0;

  vast_cl.clGetProgramBuildInfo (program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);

  gchar *log = g_malloc0 (size + 1);

  vast_cl.clGetProgramBuildInfo (program, device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
  return log;
}

static GBytes *
read_binary (cl_program program)
{
  gsize size = 0;

  if (vast_cl.clGetProgramInfo (program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL)
          != CL_SUCCESS
      || size == 0)
    return NULL;

  g_autofree guchar *binary = g_malloc (size);

  if (vast_cl.clGetProgramInfo (program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL)
      != CL_SUCCESS)
    return NULL;
  return g_bytes_new_take (g_steal_pointer (&binary), size);
}

static gchar *
query_argument_text (cl_kernel kernel, guint index, cl_kernel_arg_info what, cl_int *status)
{
  gchar text[256] = "";

  if (*status == CL_SUCCESS)
    *status = vast_cl.clGetKernelArgInfo (kernel, index, what, sizeof text - 1, text, NULL);
  return g_strdup (text);
}

static cl_int
describe_parameter (cl_kernel kernel, guint index, VastDeclaration *declaration)
{
  cl_kernel_arg_address_qualifier space = 0;
  cl_kernel_arg_type_qualifier qualifiers = 0;
  cl_int status = vast_cl.clGetKernelArgInfo (kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER,
                                              sizeof space, &space, NULL);

  vast_cl.clGetKernelArgInfo (kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifiers,
                              &qualifiers, NULL);
  declaration->name = query_argument_text (kernel, index, CL_KERNEL_ARG_NAME, &status);
  declaration->type = query_argument_text (kernel, index, CL_KERNEL_ARG_TYPE_NAME, &status);
  declaration->is_pointer = g_str_has_suffix (declaration->type, "*");
  g_strstrip (g_strdelimit (declaration->type, "*", ' '));
  declaration->is_const =
      (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0 || space == CL_KERNEL_ARG_ADDRESS_CONSTANT;
  declaration->space = space == CL_KERNEL_ARG_ADDRESS_PRIVATE ? VAST_SPACE_VALUE
                       : space == CL_KERNEL_ARG_ADDRESS_LOCAL ? VAST_SPACE_LOCAL
                                                              : VAST_SPACE_GLOBAL;
  return status;
}

/* Some drivers keep no parameters in a binary. This fails then, and the source is compiled again. */
static gboolean
describe_kernel (VastClDevice *device, cl_kernel kernel, VastKernelInfo *info, GError **error)
{
  g_autoptr (GArray) declarations = vast_declarations_new ();
  gchar name[256] = "";
  cl_uint count = 0;

  vast_cl.clGetKernelInfo (kernel, CL_KERNEL_FUNCTION_NAME, sizeof name - 1, name, NULL);
  vast_cl.clGetKernelInfo (kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
  vast_cl.clGetKernelWorkGroupInfo (kernel, device->id, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                    sizeof info->required_group, info->required_group, NULL);
  vast_cl.clGetKernelWorkGroupInfo (kernel, device->id, CL_KERNEL_LOCAL_MEM_SIZE,
                                    sizeof info->local_memory_size, &info->local_memory_size, NULL);

  g_array_set_size (declarations, count);
  for (guint i = 0; i < count; i++)
    if (!vast_cl_check (
            describe_parameter (kernel, i, &g_array_index (declarations, VastDeclaration, i)),
            "describe the parameters of a kernel", error))
      return FALSE;
  info->name = g_strdup (name);
  info->declarations = g_steal_pointer (&declarations);
  return TRUE;
}

static cl_kernel
find_kernel (cl_program program, const gchar *name, GError **error)
{
  gsize size = 0;
  cl_int status;

  vast_cl.clGetProgramInfo (program, CL_PROGRAM_KERNEL_NAMES, 0, NULL, &size);

  g_autofree gchar *list = g_malloc0 (size + 1);

  vast_cl.clGetProgramInfo (program, CL_PROGRAM_KERNEL_NAMES, size, list, NULL);

  g_auto (GStrv) names = g_strsplit (list, ";", -1);
  g_autofree gchar *found = g_strjoinv (", ", names);

  if (name == NULL && g_strv_length (names) != 1)
    return vast_fail_null (error, VAST_ERROR_BUILD, "no kernel is named, and the source has %s",
                           *found != '\0' ? found : "none");
  if (name != NULL && !g_strv_contains ((const gchar *const *) names, name))
    return vast_fail_null (error, VAST_ERROR_BUILD, "the source has no kernel '%s'; it has %s",
                           name, *found != '\0' ? found : "none");

  cl_kernel kernel = vast_cl.clCreateKernel (program, name != NULL ? name : names[0], &status);

  return vast_cl_check (status, "create a kernel", error) ? kernel : NULL;
}

static gboolean
compile (VastClDevice *device, cl_program program, const gchar *own_options, GError **error)
{
  g_autofree gchar *options =
      own_options != NULL
          ? g_strjoin (" ", device->build_options, "-cl-kernel-arg-info", own_options, NULL)
          : g_strdup (device->build_options);
  cl_int status = vast_cl.clBuildProgram (program, 1, &device->id, options, NULL, NULL);

  if (status != CL_BUILD_PROGRAM_FAILURE && status != CL_INVALID_BUILD_OPTIONS)
    return vast_cl_check (status, "build a kernel", error);

  g_autofree gchar *log = read_build_log (device, program);
  g_autofree gchar *valid = g_utf8_make_valid (g_strchomp (log), -1);

  return vast_fail (error, VAST_ERROR_BUILD, "%s for %s:\n%s",
                    status == CL_INVALID_BUILD_OPTIONS ? "the options are not valid"
                                                       : "the source does not compile",
                    device->info.name, valid);
}

/* Takes over @program. */
static VastClProgram *
make_kernel (VastClDevice *device, cl_program program, const VastProgramSource *source,
             GBytes **binary, GError **error)
{
  VastSignalHandlers handlers;
  VastClProgram result = { NULL };

  vast_signal_handlers_save (&handlers);
  if (compile (device, program, source->options, error))
    result.kernel = find_kernel (program, source->kernel_name, error);
  if (result.kernel != NULL)
    vast_cl.clGetKernelWorkGroupInfo (result.kernel, device->id, CL_KERNEL_WORK_GROUP_SIZE,
                                      sizeof (gsize), &result.info.max_group_size, NULL);
  if (result.kernel != NULL && source->options != NULL
      && !describe_kernel (device, result.kernel, &result.info, error))
    g_clear_pointer (&result.kernel, vast_cl.clReleaseKernel);
  if (result.kernel != NULL && binary != NULL)
    *binary = read_binary (program);
  vast_signal_handlers_restore (&handlers);

  vast_cl.clReleaseProgram (program);
  return result.kernel != NULL ? g_memdup2 (&result, sizeof result) : NULL;
}

const VastKernelInfo *
vast_cl_describe (gpointer program)
{
  return &((const VastClProgram *) program)->info;
}

gpointer
vast_cl_build (gpointer device, const VastProgramSource *source, GBytes **binary, GError **error)
{
  cl_context context = vast_cl_get_context (device, error);
  cl_int status;

  if (context == NULL)
    return NULL;

  cl_program program = vast_cl.clCreateProgramWithSource (
      context, 1, (const gchar *[]){ source->text }, NULL, &status);

  if (!vast_cl_check (status, "create a program", error))
    return NULL;
  return make_kernel (device, program, source, binary, error);
}

gpointer
vast_cl_load (gpointer device, const VastProgramSource *source, GBytes *binary)
{
  cl_context context = vast_cl_get_context (device, NULL);
  gsize size;
  const guchar *data = g_bytes_get_data (binary, &size);

  if (context == NULL)
    return NULL;

  cl_program program = vast_cl.clCreateProgramWithBinary (
      context, 1, &((VastClDevice *) device)->id, &size, &data, NULL, NULL);

  return program != NULL ? make_kernel (device, program, source, NULL, NULL) : NULL;
}

/* The driver keeps a kernel for as long as a launch needs it. */
void
vast_cl_unload (gpointer device, gpointer program)
{
  g_autofree VastClProgram *self = program;

  vast_cl.clReleaseKernel (self->kernel);
  vast_kernel_info_clear (&self->info);
}
