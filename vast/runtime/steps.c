/* What each kind of step does. The table is at the end. */

#include "vast/backends/host/host-private.h"
#include "vast/compiler/description-private.h"
#include "vast/compiler/tiers-private.h"
#include "vast/operations/kernel-operation-private.h"
#include "vast/operations/operation-private.h"
#include "vast/runtime/launch-private.h"

static VastMemRef *
get_memory (const VastLaunch *self, gint buffer)
{
  VastMemRef *memory = self->memories[vast_plan_get_buffer (self->plan, buffer)->slot];

  g_assert (memory != NULL);
  return memory;
}

VastArray *
vast_launch_make_view (const VastLaunch *self, const VastPlanView *view, VastArray *const *inputs)
{
  if (view->buffer == VAST_NO_BUFFER)
    return vast_array_new_weak (view->scalar);

  VastLayout layout = view->layout;
  gboolean is_input = view->buffer < (gint) self->plan->n_inputs;

  if (is_input)
    layout.offset +=
        vast_array_get_offset (inputs[view->buffer]) / (gint64) vast_dtype_get_size (view->dtype);
  return vast_array_new_view (is_input ? inputs[view->buffer]->mem_ref
                                       : get_memory (self, view->buffer),
                              view->dtype, &layout, view->read_only);
}

/* The list ends in NULL. */
static GPtrArray *
make_arguments (const VastLaunch *self, const VastStep *step)
{
  GPtrArray *arrays = g_ptr_array_new_null_terminated (step->views->len + 1, g_object_unref, TRUE);

  for (guint i = 0; i < step->views->len; i++)
    g_ptr_array_add (
        arrays,
        vast_launch_make_view (self, &g_array_index (step->views, VastPlanView, i), self->inputs));
  return arrays;
}

/* A plan's offsets count from the start of each array, and a kernel's from that of its block. */
static gint64
find_origin (const VastLaunch *self, const VastAccess *access)
{
  gint64 origin = (gint64) get_memory (self, access->buffer)->offset;

  if (access->buffer < (gint) self->plan->n_inputs)
    origin += vast_array_get_offset (self->inputs[access->buffer]);
  return origin / (gint64) vast_dtype_get_size (access->dtype);
}

static void
add_command (VastLaunch *self, const VastStep *step, const VastCommand *command)
{
  VastUse last = { NULL };

  /* A stencil reads one block many times. */
  VAST_FOR_EACH_USE (use, step)
    if (last.block != get_memory (self, use->buffer)->block || last.writes != use->writes)
      {
        last = (VastUse){ get_memory (self, use->buffer)->block, use->writes };
        vast_batch_use (&self->batch, last.block, last.writes);
      }
  g_array_append_vals (self->batch.commands, command, 1);
}

/* Only an application's own buffer lies where the first tier cannot reach it. */
static gboolean
can_take_first_tier (const VastLaunch *self, const VastStep *step)
{
  if (self->plan->device->first_tier == NULL)
    return FALSE;
  VAST_FOR_EACH_USE (use, step)
    {
      const VastBlock *block = get_memory (self, use->buffer)->block;

      if (!block->is_reservation && block->buffer.host == NULL)
        return FALSE;
    }
  return TRUE;
}

static gboolean
encode_library_call (VastLaunch *self, const VastStep *step, GError **error)
{
  VastArgument *arguments =
      vast_batch_allocate (&self->batch, step->accesses->len * sizeof *arguments);

  for (guint i = 0; i < step->accesses->len; i++)
    {
      const VastAccess *access = step->accesses->pdata[i];

      arguments[i].buffer = &get_memory (self, access->buffer)->block->buffer;
      arguments[i].offset =
          (find_origin (self, access) + access->offset) * vast_dtype_get_size (access->dtype);
    }
  add_command (self, step,
               &(VastCommand){ VAST_COMMAND_LIBRARY, can_take_first_tier (self, step),
                               .arguments = arguments, .n_arguments = step->accesses->len,
                               .library = &step->invocation.library });
  return TRUE;
}

/* Sets the program of the command, and gives the arguments that the program takes. */
static VastSource
choose_program (const VastLaunch *self, const VastStep *step, VastCommand *command, GError **error)
{
  VastSource own = { NULL, step->arguments, step->parameters, step->patches };

  if (step->tiers == NULL)
    {
      command->program =
          step->program != NULL ? vast_program_build (step->program, error) : step->translation;
      return own;
    }
  if (!can_take_first_tier (self, step))
    command->program = vast_program_build (vast_step_get_program (step), error);
  else if (self->is_detached || (command->program = vast_step_choose_tier (step)) == NULL)
    {
      command->program = step->translation;
      command->is_for_first_tier = TRUE;
      return own;
    }
  return *vast_tiers_get_source (step->tiers);
}

static gboolean
encode_generated_kernel (VastLaunch *self, const VastStep *step, GError **error)
{
  gsize group_size = step->group_size;
  VastCommand command = {
    .kind = VAST_COMMAND_LAUNCH,
    .grid = { 1, { (step->n_items + group_size - 1) / group_size * group_size }, { group_size } },
  };
  VastSource source = choose_program (self, step, &command, error);
  gsize size = g_bytes_get_size (source.parameters);
  guint n_buffers = source.buffers->len;
  VastArgument *arguments =
      vast_batch_allocate (&self->batch, (n_buffers + 1) * sizeof *arguments + size);
  gint64 *parameters =
      memcpy (arguments + n_buffers + 1, g_bytes_get_data (source.parameters, NULL), size);

  for (guint i = 0; i < step->accesses->len; i++)
    if (((const VastAccess *) step->accesses->pdata[i])->buffer != VAST_NO_BUFFER)
      parameters[i] += find_origin (self, step->accesses->pdata[i]);
  for (guint i = 0; source.patches != NULL && i < source.patches->len; i++)
    {
      VastScalarPatch patch = g_array_index (source.patches, VastScalarPatch, i);

      vast_scalar_write (vast_scalar_cast (self->scalars[patch.argument], patch.dtype),
                         (guint8 *) parameters + patch.place);
    }
  for (guint i = 0; i < n_buffers; i++)
    arguments[i].buffer =
        &get_memory (self, g_array_index (source.buffers, gint, i))->block->buffer;
  arguments[n_buffers] = (VastArgument){ .value = parameters, .size = size };

  command.arguments = arguments;
  command.n_arguments = n_buffers + 1;
  add_command (self, step, &command);
  return command.program != NULL;
}

static gboolean
encode_user_kernel (VastLaunch *self, const VastStep *step, GError **error)
{
  VastDevice *device = self->plan->device;
  g_autoptr (GPtrArray) arguments = make_arguments (self, step);
  VastArray *const *arrays = (VastArray *const *) arguments->pdata;
  g_auto (VastKernelSettings) settings = { NULL };

  vast_kernel_operation_get_settings (VAST_KERNEL_OPERATION (step->invocation.operation),
                                      &settings);

  const VastKernelInterface *interface =
      vast_user_kernel_get_interface (settings.kernel, device, error);

  if (interface != NULL && vast_kernel_check_arguments (interface, device, arrays, error)
      && vast_kernel_encode (&settings, interface, device, arrays, &self->batch, error))
    return TRUE;
  vast_kernel_settings_prefix_error (&settings, error);
  return FALSE;
}

static gboolean
run_operation (VastLaunch *self, const VastStep *step, GError **error)
{
  g_autoptr (GPtrArray) arrays = make_arguments (self, step);

  return vast_operation_invoke_on (step->invocation.operation, self->plan->device,
                                   (VastArray **) arrays->pdata, error)
         && vast_claims_flush_own (error);
}

static gboolean
run_host_library (VastLaunch *self, const VastStep *step, GError **error)
{
  g_autoptr (GPtrArray) arrays = make_arguments (self, step);
  g_autoptr (GPtrArray) mappings = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
  VastHostCall call = { step->invocation.library };

  for (guint i = 0; i < arrays->len; i++)
    {
      VastArray *array = arrays->pdata[i];
      GBytes *mapping =
          vast_array_map (array, VAST_MAP_READ | (array->read_only ? 0 : VAST_MAP_WRITE), error);

      if (mapping == NULL)
        return FALSE;
      g_ptr_array_add (mappings, mapping);
      call.buffers[i] = (guint8 *) g_bytes_get_data (mapping, NULL);
      call.offsets[i] = vast_array_get_offset (array);
    }
  vast_host_call_run (&call);
  return TRUE;
}

static gboolean
run_check (VastLaunch *self, const VastStep *step, GError **error)
{
  const VastCheck *check = &step->invocation.check;
  g_autoptr (GPtrArray) statuses = make_arguments (self, step);

  for (guint i = 0; i < statuses->len; i++)
    {
      gint64 status = 0;

      if (!vast_array_to_int (statuses->pdata[i], &status, error))
        return FALSE;
      if (status >= check->lowest && status <= check->highest)
        continue;

      g_autoptr (GString) message = g_string_new (step->invocation.message);
      g_autofree gchar *number = g_strdup_printf ("%" G_GINT64_FORMAT, status);

      if (check->shows_status)
        g_string_replace (message, "{}", number, 0);
      return vast_fail (error, check->code, "%s", message->str);
    }
  return TRUE;
}

static void
describe_kernel (GString *text, const VastStep *step, VastDevice *device)
{
  vast_describe_loops (g_string_append (text, "over "), step->kernel);
  vast_describe_work (g_string_append (text, ": "), step->kernel);
}

static void
describe_procedure (GString *text, const VastStep *step, VastDevice *device)
{
  g_string_append (text, step->invocation.procedure.name);
}

static void
describe_library_call (GString *text, const VastStep *step, VastDevice *device)
{
  g_string_append (text, vast_library_function_get_name (step->invocation.library.function));
  if (step->kind == VAST_STEP_HOST_LIBRARY)
    g_string_append (text, " on the host");
}

static void
describe_operation (GString *text, const VastStep *step, VastDevice *device)
{
  g_string_append (text, G_OBJECT_TYPE_NAME (step->invocation.operation));
}

static void
describe_user_kernel (GString *text, const VastStep *step, VastDevice *device)
{
  g_auto (VastKernelSettings) settings = { NULL };

  vast_kernel_operation_get_settings (VAST_KERNEL_OPERATION (step->invocation.operation),
                                      &settings);

  const VastKernelInterface *interface =
      vast_user_kernel_get_interface (settings.kernel, device, NULL);

  if (interface != NULL)
    g_string_append (text, interface->name);
  else
    describe_operation (text, step, device);
}

static void
describe_check (GString *text, const VastStep *step, VastDevice *device)
{
  g_string_append (text, "check");
}

const VastStepClass vast_step_classes[] = {
  [VAST_STEP_KERNEL] = { describe_kernel, .encode = encode_generated_kernel },
  [VAST_STEP_PROCEDURE] = { describe_procedure, .encode = encode_generated_kernel },
  [VAST_STEP_LIBRARY] = { describe_library_call, .encode = encode_library_call },
  [VAST_STEP_HOST_LIBRARY] = { describe_library_call, .run_on_host = run_host_library },
  [VAST_STEP_USER_KERNEL] = { describe_user_kernel, .encode = encode_user_kernel },
  [VAST_STEP_OPERATION] = { describe_operation, .run_on_host = run_operation },
  [VAST_STEP_CHECK] = { describe_check, .run_on_host = run_check },
};
