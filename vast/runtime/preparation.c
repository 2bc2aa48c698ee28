/* The memory and the commands of one run, before any is enqueued. */

#include "vast/memory/allocation/allocator-private.h"
#include "vast/operations/kernel-operation-private.h"
#include "vast/runtime/launch-private.h"

static gboolean
allocate_slots (VastLaunch *self, GError **error)
{
  const VastPlan *plan = self->plan;

  for (guint i = 0; i < plan->slots->len; i++)
    {
      self->memories[i] =
          i < plan->n_inputs
              ? g_object_ref (self->inputs[i]->mem_ref)
              : vast_device_allocate (plan->device, self->allocator,
                                      vast_plan_get_slot (plan, (gint) i)->size, error);
      if (self->memories[i] == NULL)
        return FALSE;
    }
  return TRUE;
}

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

  /* An empty view may have been moved past the end of empty memory. */
  if (vast_layout_get_size (&layout) == 0)
    layout.offset = 0;
  else if (is_input)
    layout.offset +=
        vast_array_get_offset (inputs[view->buffer]) / (gint64) vast_dtype_get_size (view->dtype);
  return vast_array_new_view (is_input ? inputs[view->buffer]->mem_ref
                                       : get_memory (self, view->buffer),
                              view->dtype, &layout, view->read_only);
}

GPtrArray *
vast_launch_make_arguments (const VastLaunch *self, const VastStep *step)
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

static gboolean
encode_product (VastLaunch *self, const VastStep *step, GError **error)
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
               &(VastCommand){ VAST_COMMAND_MATMUL, .arguments = arguments,
                               .product = &step->procedure->product });
  return TRUE;
}

static gboolean
encode_generated_kernel (VastLaunch *self, const VastStep *step, GError **error)
{
  gsize size = g_bytes_get_size (step->parameters);
  gsize group_size = self->plan->device->info.target.group_size;
  guint n_buffers = step->arguments->len;
  VastArgument *arguments =
      vast_batch_allocate (&self->batch, (n_buffers + 1) * sizeof *arguments + size);
  gint64 *parameters =
      memcpy (arguments + n_buffers + 1, g_bytes_get_data (step->parameters, NULL), size);
  VastCommand command = {
    .kind = VAST_COMMAND_LAUNCH,
    .program =
        step->program != NULL ? vast_program_build (step->program, error) : step->translation,
    .arguments = arguments,
    .n_arguments = n_buffers + 1,
    .grid = { 1, { (step->n_items + group_size - 1) / group_size * group_size }, { group_size } },
  };

  for (guint i = 0; i < step->accesses->len; i++)
    if (((const VastAccess *) step->accesses->pdata[i])->buffer != VAST_NO_BUFFER)
      parameters[i] += find_origin (self, step->accesses->pdata[i]);
  for (guint i = 0; step->patches != NULL && i < step->patches->len; i++)
    {
      VastScalarPatch patch = g_array_index (step->patches, VastScalarPatch, i);

      vast_scalar_write (vast_scalar_cast (self->scalars[patch.argument], patch.dtype),
                         (guint8 *) parameters + patch.place);
    }
  for (guint i = 0; i < n_buffers; i++)
    arguments[i].buffer =
        &get_memory (self, g_array_index (step->arguments, gint, i))->block->buffer;
  arguments[n_buffers] = (VastArgument){ .value = parameters, .size = size };

  add_command (self, step, &command);
  return command.program != NULL;
}

static gboolean
encode_users_kernel (VastLaunch *self, const VastStep *step, GError **error)
{
  VastDevice *device = self->plan->device;
  g_autoptr (GPtrArray) arguments = vast_launch_make_arguments (self, step);
  VastArray *const *arrays = (VastArray *const *) arguments->pdata;
  g_auto (VastKernelSettings) settings = { NULL };

  vast_kernel_operation_get_settings (VAST_KERNEL_OPERATION (step->operation), &settings);

  const VastKernelInterface *interface =
      vast_user_kernel_get_interface (settings.kernel, device, error);

  if (interface != NULL && vast_kernel_check_arguments (interface, device, arrays, error)
      && vast_kernel_encode (&settings, interface, device, arrays, &self->batch, error))
    return TRUE;
  vast_kernel_settings_prefix_error (&settings, error);
  return FALSE;
}

gboolean
vast_step_calls_override (const VastStep *self)
{
  return self->kind == VAST_STEP_CHECK
         || (self->kind == VAST_STEP_OPERATION
             && !vast_operation_is_plain_kernel (self->operation));
}

static VastCommand *
get_command (const VastLaunch *self, guint index)
{
  return &g_array_index (self->batch.commands, VastCommand, index);
}

/* Puts the commands of a step on its stream, after the steps of other streams that it must follow. */
static void
link_step (VastLaunch *self, guint index)
{
  const VastStep *step = vast_plan_get_step (self->plan, index);
  guint first = self->marks[index].command;

  /* Others may follow a step that has no commands, and through it the steps before it. */
  if (first == self->batch.commands->len)
    g_array_append_vals (self->batch.commands, &(VastCommand){ .kind = VAST_COMMAND_MARK }, 1);
  self->marks[index + 1] = vast_batch_get_end (&self->batch);
  for (guint i = first; i < self->batch.commands->len; i++)
    get_command (self, i)->stream = step->stream;
  get_command (self, self->batch.commands->len - 1)->signals = self->progress != NULL;

  for (guint i = 0; i < step->follows->len; i++)
    {
      guint stream =
          vast_plan_get_step (self->plan, g_array_index (step->follows, gint, i))->stream;
      guint last = self->marks[step->preceded_by[stream] + 1].command - 1;

      if (stream == step->stream)
        continue;
      get_command (self, last)->signals = TRUE;
      get_command (self, first)->follows[stream] = first - last;
    }
}

gboolean
vast_launch_prepare (VastLaunch *self, GError **error)
{
  const VastPlan *plan = self->plan;

  self->memories = g_new0 (VastMemRef *, plan->slots->len);
  if (!allocate_slots (self, error))
    return FALSE;
  if (plan->steps->len == 0)
    return TRUE;

  vast_batch_init (&self->batch);
  self->marks = g_new0 (VastBatchMark, plan->steps->len + 1);
  for (guint i = 0; i < plan->steps->len; i++)
    {
      const VastStep *step = vast_plan_get_step (plan, i);

      if (!vast_step_calls_override (step)
          && !(step->kind == VAST_STEP_OPERATION ? encode_users_kernel
               : step->kind == VAST_STEP_LIBRARY ? encode_product
                                                 : encode_generated_kernel) (self, step, error))
        return FALSE;
      if (g_cancellable_set_error_if_cancelled (g_cancellable_get_current (), error))
        return FALSE;
      link_step (self, i);
    }
  return TRUE;
}
