/* From a trace to a plan: fuse, schedule, print, and assign memory. */

#include "vast/compiler/fusion-private.h"
#include "vast/compiler/passes-private.h"
#include "vast/compiler/tiers-private.h"

static void
clear_step (gpointer data)
{
  VastStep *step = data;

  g_array_unref (step->uses);
  g_array_unref (step->follows);
  g_clear_pointer (&step->accesses, g_ptr_array_unref);
  g_clear_pointer (&step->kernel, vast_kernel_free);
  g_free (step->invocation.message);
  g_clear_pointer (&step->arguments, g_array_unref);
  g_clear_pointer (&step->parameters, g_bytes_unref);
  g_clear_pointer (&step->patches, g_array_unref);
  g_clear_pointer (&step->views, g_array_unref);
  g_clear_pointer (&step->program, vast_program_unref);
  g_clear_pointer (&step->tiers, vast_tiers_free);
}

static void
clear_plan (gpointer data)
{
  VastPlan *self = data;

  for (guint i = 0; i < self->steps->len; i++)
    if (vast_plan_get_step (self, i)->translation != NULL)
      vast_device_get_translator (self->device)
          ->backend->translation_free (vast_plan_get_step (self, i)->translation);
  g_array_unref (self->steps);
  g_array_unref (self->buffers);
  g_array_unref (self->slots);
  g_array_unref (self->outputs);
}

VastPlan *
vast_plan_ref (VastPlan *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
vast_plan_unref (VastPlan *self)
{
  g_atomic_rc_box_release_full (self, clear_plan);
}

static VastPlanBuffer *
add_buffer (VastPlan *self, gint64 n_elements, VastDType dtype)
{
  gint64 item_size = (gint64) vast_dtype_get_size (dtype);
  VastPlanBuffer buffer = { .size = n_elements * item_size,
                            .item_size = item_size,
                            .group = (gint) self->buffers->len,
                            .slot = VAST_NO_SLOT };

  g_array_append_val (self->buffers, buffer);
  return vast_plan_get_buffer (self, buffer.group);
}

static VastStep *
add_step (VastPlan *self, VastStepKind kind)
{
  VastStep step = { .kind = kind,
                    .group_size = self->target.group_size,
                    .uses = g_array_sized_new (FALSE, FALSE, sizeof (VastBufferUse), 8),
                    .follows = g_array_new (FALSE, FALSE, sizeof (gint)) };

  g_array_append_val (self->steps, step);
  return vast_plan_get_step (self, self->steps->len - 1);
}

/* Translates or prints a kernel, or a procedure if @schedule is NULL. */
static void
generate_code (VastStep *step, VastDevice *device, const VastSchedule *schedule)
{
  const VastDevice *translator = vast_device_get_translator (device);
  VastSource source = { NULL };

  if (translator == NULL)
    step->program = vast_step_print (step, schedule, device, &source);
  else
    {
      step->translation =
          step->kernel != NULL
              ? translator->backend->translate (translator->native, step->kernel, schedule)
              : translator->backend->translate_procedure (
                  translator->native, &step->invocation.procedure, step->accesses);
      vast_source_init_translated (&source, step->kernel, step->accesses);
    }
  if (device->first_tier != NULL)
    step->tiers = vast_tiers_new (step, schedule, device);
  step->arguments = source.buffers;
  step->parameters = source.parameters;
  step->patches = source.patches;
}

/* A procedure or a library gets the address of each view's first element. */
static void
list_view_starts (VastStep *step)
{
  step->accesses = g_ptr_array_new_with_free_func (g_free);
  for (guint i = 0; i < step->views->len; i++)
    {
      const VastPlanView *view = &g_array_index (step->views, VastPlanView, i);
      VastAccess access = { view->buffer, view->dtype, view->layout.offset };

      g_ptr_array_add (step->accesses, g_memdup2 (&access, sizeof access));
    }
}

static void
add_invocation (VastPlan *self, const VastStatement *statement)
{
  VastStep *step = add_step (self, statement->invocation->kind);

  step->invocation = *statement->invocation;
  step->invocation.message = g_strdup (step->invocation.message);
  step->views = g_array_sized_new (FALSE, FALSE, sizeof (VastPlanView), statement->n_arguments);
  g_array_set_size (step->views, statement->n_arguments);
  for (guint i = 0; i < statement->n_arguments; i++)
    {
      const VastTraceArgument *argument = &statement->arguments[i];
      const VastStorage *storage = argument->operand.storage;
      VastPlanView *view = &g_array_index (step->views, VastPlanView, i);

      *view = (VastPlanView){ argument->is_weak ? VAST_NO_BUFFER : storage->number,
                              argument->dtype,
                              *argument->operand.layout,
                              !argument->writes,
                              storage->scalar,
                              *vast_operand_get_region (&argument->operand).layout };
      if (!argument->is_weak)
        g_array_append_vals (
            step->uses, &(VastBufferUse){ view->buffer, argument->writes, .layout = &view->reach },
            1);
    }
  if (step->kind == VAST_STEP_PROCEDURE || step->kind == VAST_STEP_LIBRARY)
    list_view_starts (step);
  if (step->kind == VAST_STEP_PROCEDURE)
    {
      const VastProcedureCall *call = &step->invocation.procedure;

      /* The routine has counted on the size of such groups. */
      if (call->local_arrays != NULL)
        step->group_size = self->device->info.target.group_size;
      step->n_items = call->n_items * (call->local_arrays != NULL ? step->group_size : 1);
      generate_code (step, self->device, NULL);
    }
}

static void
add_kernel (VastPlan *self, VastKernel *kernel, const VastSchedule *schedule)
{
  VastStep *step = add_step (self, VAST_STEP_KERNEL);

  step->kernel = kernel;
  step->accesses = vast_kernel_list_accesses (kernel);
  step->n_items = schedule->n_items;
  generate_code (step, self->device, schedule);

  for (guint i = 0; i < step->accesses->len; i++)
    {
      const VastAccess *access = step->accesses->pdata[i];

      if (access->buffer != VAST_NO_BUFFER)
        g_array_append_vals (
            step->uses, &(VastBufferUse){ access->buffer, i < kernel->stores->len, access }, 1);
    }
}

/* Gives the kernel that combines the parts. */
static VastKernel *
split (VastPlan *self, VastKernel *kernel, gint64 n_parts)
{
  gint64 n_results = vast_kernel_count (kernel, vast_kernel_get_root_axes (kernel));
  VastKernel *combiner = vast_kernel_split (kernel, n_parts, (gint) self->buffers->len);

  for (guint i = 0; i < kernel->stores->len; i++)
    add_buffer (self, n_parts * n_results, vast_kernel_get_store (kernel, i)->access.dtype)
        ->holds_parts = TRUE;
  return combiner;
}

/* Takes over @kernel. */
static void
schedule_kernel (VastPlan *self, VastKernel *kernel)
{
  while (kernel != NULL)
    {
      VastSchedule schedule;

      vast_schedule_init (&schedule, kernel, &self->target);

      VastKernel *combiner = schedule.n_parts > 1 ? split (self, kernel, schedule.n_parts) : NULL;

      add_kernel (self, kernel, &schedule);
      kernel = combiner;
    }
}

/* Takes over @kernel. */
static void
add_fused_kernel (VastPlan *self, VastKernel *kernel)
{
  g_autoptr (GPtrArray) pieces = vast_kernel_peel (kernel, &self->target);

  while (pieces->len > 0)
    schedule_kernel (self, g_ptr_array_steal_index (pieces, 0));
}

static gboolean
uses_float64 (const VastStep *step)
{
  for (guint i = 0; step->kernel != NULL && i < step->kernel->instructions->len; i++)
    if (vast_kernel_get_instruction (step->kernel, i)->dtype == VAST_DTYPE_FLOAT64)
      return TRUE;
  return (step->kind == VAST_STEP_PROCEDURE
          && step->invocation.procedure.dtype == VAST_DTYPE_FLOAT64)
         || (step->kind == VAST_STEP_LIBRARY
             && step->invocation.library.dtype == VAST_DTYPE_FLOAT64);
}

static gboolean
check_step (const VastStep *step, VastDevice *device, GError **error)
{
  const VastTarget *target = &device->info.target;

  if (!target->has_float64 && uses_float64 (step))
    return vast_fail (error, VAST_ERROR_TYPE, "%s cannot compute in float64; use float32 arrays",
                      device->spec);
  if (step->kernel == NULL)
    return TRUE;

  gsize n_bytes = vast_count_argument_bytes (step->arguments, step->parameters);

  if (step->program != NULL && n_bytes > target->max_parameters)
    return vast_fail (
        error, VAST_ERROR_NOT_SUPPORTED,
        "a kernel over %d strided axes takes %zu bytes of arguments, and %s allows %zu",
        step->kernel->n_axes, n_bytes, device->spec, target->max_parameters);
  return TRUE;
}

static gboolean
check_schedule_name (GError **error)
{
  const gchar *name = g_getenv ("VAST_SCHEDULE");

  if (name == NULL || *name == '\0' || g_str_equal (name, "vector") || g_str_equal (name, "grid"))
    return TRUE;
  return vast_fail (error, VAST_ERROR_NOT_SUPPORTED,
                    "VAST_SCHEDULE is '%s', but the schedules are 'vector' and 'grid'", name);
}

static gboolean
plan_steps (VastPlan *self, VastTrace *trace, GError **error)
{
  if (trace->statements->len == 0)
    return TRUE;

  g_autoptr (GPtrArray) drafts = vast_fuse (trace, &self->target);

  for (guint i = drafts->len; i-- > 0;)
    {
      VastDraft *draft = drafts->pdata[i];

      if (draft->kernel == NULL)
        add_invocation (self, draft->root);
      else if (check_schedule_name (error))
        add_fused_kernel (self, g_steal_pointer (&draft->kernel));
      else
        return FALSE;
    }
  for (guint i = 0; i < self->steps->len; i++)
    if (!check_step (vast_plan_get_step (self, i), self->device, error))
      return FALSE;
  vast_plan_order_steps (self);
  return TRUE;
}

static VastPlan *
make_plan (VastTrace *trace, VastDevice *device, gint group_size, GError **error)
{
  g_autoptr (VastPlan) self = g_atomic_rc_box_new0 (VastPlan);

  self->device = device;
  self->target = device->info.target;
  self->target.group_size = group_size;
  self->n_inputs = trace->n_inputs;
  self->has_check = trace->has_check;
  self->takes_any_scalars = !trace->looks_at_scalars;
  self->steps = g_array_new (FALSE, FALSE, sizeof (VastStep));
  g_array_set_clear_func (self->steps, clear_step);
  self->buffers = g_array_sized_new (FALSE, FALSE, sizeof (VastPlanBuffer), trace->storages->len);
  self->slots = g_array_new (FALSE, TRUE, sizeof (VastSlot));
  self->outputs = g_array_sized_new (FALSE, FALSE, sizeof (VastPlanView), trace->outputs->len);

  for (guint i = 0; i < trace->storages->len; i++)
    {
      const VastStorage *storage = trace->storages->pdata[i];
      VastPlanBuffer *buffer = add_buffer (self, storage->size, storage->dtype);

      buffer->group = storage->group;
      buffer->origin = storage->origin;
      buffer->is_output = storage->is_output;
    }
  for (guint i = 0; i < trace->outputs->len; i++)
    {
      const VastValue *value = trace->outputs->pdata[i];
      VastPlanView output = { (*value->variable)->number, value->dtype, *value->layout,
                              value->read_only };

      g_array_append_val (self->outputs, output);
    }
  if (!plan_steps (self, trace, error))
    return NULL;
  vast_plan_assign_slots (self);
  return g_steal_pointer (&self);
}

void
vast_plan_start_compiles (const VastPlan *self)
{
  for (guint i = 1; self->device->info.is_gpu && i < self->steps->len; i++)
    if (vast_plan_get_step (self, i)->program != NULL)
      vast_program_build_ahead (vast_plan_get_step (self, i)->program);
}

/* The largest power of two that each kernel allows. A compile that fails is left for the launch to report. */
static gint
find_group_size (const VastPlan *self)
{
  gsize size = self->target.group_size;

  vast_plan_start_compiles (self);
  for (guint i = 0; i < self->steps->len; i++)
    {
      VastProgram *program = vast_plan_get_step (self, i)->program;
      gpointer native = program != NULL ? vast_program_build (program, NULL) : NULL;

      while (native != NULL
             && size > MAX (self->device->backend->describe (native)->max_group_size, 1))
        size /= 2;
    }
  return (gint) size;
}

VastPlan *
vast_plan_new (VastTrace *trace, VastDevice *device, GError **error)
{
  if (trace->error != NULL)
    {
      g_propagate_error (error, g_error_copy (trace->error));
      return NULL;
    }
  for (gint size = device->info.target.group_size;;)
    {
      g_autoptr (VastPlan) self = make_plan (trace, device, size, error);

      if (self == NULL || !device->info.limits_groups
          || (size = find_group_size (self)) == self->target.group_size)
        return g_steal_pointer (&self);
    }
}
