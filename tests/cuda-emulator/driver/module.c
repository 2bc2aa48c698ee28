/* Modules, their kernels, and launching those. */

#include "container.h"
#include "driver/driver.h"
#include "ptx/program.h"

/* Registers are not allocated here. This many never limit the size of a block. */
#define REPORTED_REGISTERS 32

typedef struct
{
  Program *program;
  GHashTable *handles; /* of its kernels, by name */
} Module;

typedef struct
{
  Program *program;
  const Function *function;
} Kernel;

static void
module_free (gpointer data)
{
  Module *self = data;

  program_unref (self->program);
  g_hash_table_unref (self->handles);
  g_free (self);
}

static const char *
find_ptx (Call *call, const char *image)
{
  guint wanted = device_get_architecture (call->context->device);
  guint architecture = wanted;
  const char *ptx = container_has_magic (image) ? container_unpack (image, &architecture) : image;

  if (ptx == NULL || strstr (ptx, ".version") == NULL)
    call_refuse (call, CUDA_ERROR_INVALID_IMAGE, "the image is damaged");
  else if (architecture != wanted)
    call_refuse (call, CUDA_ERROR_NO_BINARY_FOR_GPU, "the image is for sm_%u, the device is sm_%u",
                 architecture, wanted);
  return call->result == CUDA_SUCCESS ? ptx : NULL;
}

static Module *
module_new (Context *context, Program *program)
{
  Module *self = g_new0 (Module, 1);

  self->program = program;
  self->handles = g_hash_table_new (g_str_hash, g_str_equal);
  for (guint i = 0; i < program->functions->len; i++)
    {
      Kernel kernel = { program, program->functions->pdata[i] };

      if (kernel.function->is_kernel)
        g_hash_table_insert (
            self->handles, kernel.function->name,
            handle_new (HANDLE_FUNCTION, context, g_memdup2 (&kernel, sizeof kernel), g_free));
    }
  return self;
}

CUresult
cuModuleLoadData (CUmodule *handle, const void *image)
{
  BEGIN_CALL (NEEDS_CONTEXT);

  if (handle == NULL || image == NULL)
    return call_refuse_null (&call);

  const char *ptx = find_ptx (&call, image);

  if (ptx == NULL)
    return call.result;

  g_autofree char *message = NULL;
  g_autoptr (Program) program = program_parse (ptx, call.context->device, &message);

  if (program == NULL)
    return call_refuse (&call, CUDA_ERROR_INVALID_PTX, "%s", message);
  if (program->target > device_get_architecture (call.context->device))
    return call_refuse (&call, CUDA_ERROR_INVALID_PTX, "the PTX needs sm_%u", program->target);
  *handle = handle_new (HANDLE_MODULE, call.context,
                        module_new (call.context, g_steal_pointer (&program)), module_free);
  return CUDA_SUCCESS;
}

static gboolean
check_current (Call *call, int device, const char *noun)
{
  if (device == call->context->device)
    return TRUE;
  call_refuse (call, CUDA_ERROR_INVALID_HANDLE, "the %s belongs to another context", noun);
  return FALSE;
}

/* Launches that are still to run keep the program. */
CUresult
cuModuleUnload (CUmodule handle)
{
  BEGIN_CALL (NEEDS_CONTEXT);

  Module *module = handle_resolve (&call, HANDLE_MODULE, handle);

  if (module == NULL || !check_current (&call, module->program->device, "module"))
    return call.result;
  g_list_free_full (g_hash_table_get_values (module->handles), (GDestroyNotify) handle_free);
  handle_free (handle);
  return CUDA_SUCCESS;
}

CUresult
cuModuleGetFunction (CUfunction *function, CUmodule handle, const char *name)
{
  BEGIN_CALL (NEEDS_CONTEXT);

  Module *module = handle_resolve (&call, HANDLE_MODULE, handle);

  if (module == NULL || !check_current (&call, module->program->device, "module"))
    return call.result;
  if (function == NULL || name == NULL)
    return call_refuse_null (&call);
  if (!g_hash_table_contains (module->handles, name))
    return CUDA_ERROR_NOT_FOUND;
  *function = g_hash_table_lookup (module->handles, name);
  return CUDA_SUCCESS;
}

CUresult
cuFuncGetAttribute (int *value, CUfunction_attribute attribute, CUfunction handle)
{
  BEGIN_CALL (NEEDS_CONTEXT);

  const Kernel *kernel = handle_resolve (&call, HANDLE_FUNCTION, handle);

  if (kernel == NULL)
    return call.result;
  if (value == NULL)
    return call_refuse_null (&call);

  if (attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)
    *value = (int) kernel->function->max_threads;
  else if (attribute == CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)
    *value = (int) kernel->function->shared_size;
  else if (attribute == CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)
    *value = (int) kernel->function->frame_size;
  else if (attribute == CU_FUNC_ATTRIBUTE_NUM_REGS)
    *value = REPORTED_REGISTERS;
  else
    return call_refuse (&call, CUDA_ERROR_NOT_SUPPORTED, "the attribute %d is not emulated",
                        attribute);
  return CUDA_SUCCESS;
}

/* Returns what is wrong, or NULL. */
static const char *
check_shape (const Launch *launch)
{
  static const guint32 max_grid[] = { G_MAXINT32, 65535, 65535 };
  static const guint32 max_block[] = { 1024, 1024, 64 };
  const Function *kernel = launch->kernel;

  for (guint axis = 0; axis < 3; axis++)
    {
      if (launch->grid[axis] == 0 || launch->grid[axis] > max_grid[axis])
        return "the grid is empty or too large";
      if (launch->block[axis] == 0 || launch->block[axis] > max_block[axis])
        return "the block is empty or too large";
      if (kernel->required_block[0] != 0 && launch->block[axis] != kernel->required_block[axis])
        return "the block is not the one that the kernel requires";
    }
  if (launch->block[0] * launch->block[1] * launch->block[2] > kernel->max_threads)
    return "the block has too many threads";
  if (launch->dynamic_shared_size > MAX_SHARED_SIZE - kernel->shared_size)
    return "there is too much shared memory";
  return NULL;
}

static const char *
copy_parameter_list (Launch *launch, void **values)
{
  const GArray *ranges = launch->kernel->parameters;

  for (guint i = 0; i < ranges->len; i++)
    {
      Range range = g_array_index (ranges, Range, i);

      if (values == NULL || values[i] == NULL)
        return "a parameter is missing";
      memcpy (launch->parameters + range.offset, values[i], range.size);
    }
  return NULL;
}

static const char *
copy_parameter_buffer (Launch *launch, void **extra)
{
  const void *buffer = NULL;
  const size_t *size = NULL;

  for (; extra[0] != CU_LAUNCH_PARAM_END; extra += 2)
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER)
      buffer = extra[1];
    else if (extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE)
      size = extra[1];
    else
      return "an extra option is unknown";

  if (size == NULL || *size != launch->kernel->parameters_size)
    return "the parameter buffer has the wrong size";
  if (buffer == NULL)
    return *size > 0 ? "the parameter buffer is missing" : NULL;
  memcpy (launch->parameters, buffer, *size);
  return NULL;
}

static const char *
copy_parameters (Launch *launch, void **values, void **extra)
{
  launch->parameters = g_malloc0 (launch->kernel->parameters_size + 1);
  if (extra == NULL)
    return copy_parameter_list (launch, values);
  return values == NULL ? copy_parameter_buffer (launch, extra) : "the parameters are given twice";
}

static void
launch_free (gpointer data)
{
  Launch *self = data;

  program_unref (self->program);
  g_free (self->parameters);
  g_free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Launch, launch_free)

static CUresult
run_launch (gpointer launch)
{
  return launch_run (launch);
}

CUresult
cuLaunchKernel (CUfunction function, unsigned int grid_x, unsigned int grid_y, unsigned int grid_z,
                unsigned int block_x, unsigned int block_y, unsigned int block_z,
                unsigned int shared_size, CUstream stream_handle, void **values, void **extra)
{
  BEGIN_CALL (NEEDS_CONTEXT);

  const Kernel *kernel = handle_resolve (&call, HANDLE_FUNCTION, function);
  Stream *stream = kernel != NULL ? stream_resolve (&call, stream_handle) : NULL;

  if (stream == NULL || !check_current (&call, kernel->program->device, "function")
      || !check_current (&call, stream->context->device, "stream"))
    return call.result;

  g_autoptr (Launch) launch = g_new (Launch, 1);

  *launch = (Launch){
    .program = program_ref (kernel->program),
    .kernel = kernel->function,
    .grid = { grid_x, grid_y, grid_z },
    .block = { block_x, block_y, block_z },
    .dynamic_shared_size = shared_size,
  };

  const char *problem = check_shape (launch) ?: copy_parameters (launch, values, extra);

  if (problem != NULL)
    return call_refuse (&call, CUDA_ERROR_INVALID_VALUE,
                        "%s: %s; grid (%u, %u, %u), block (%u, %u, %u), %u bytes of parameters due",
                        kernel->function->name, problem, grid_x, grid_y, grid_z, block_x, block_y,
                        block_z, kernel->function->parameters_size);
  work_submit (stream, run_launch, g_steal_pointer (&launch), launch_free);
  return CUDA_SUCCESS;
}
