/* From a trace to a plan: fuse, schedule, print, and assign memory. */

#include "vast/graph/fusion-private.h"
#include "vast/graph/plan-private.h"

static void
clear_step (gpointer data)
{
  VastStep *step = data;

  g_ptr_array_unref (step->accesses);
  vast_kernel_free (step->kernel);
  g_array_unref (step->arguments);
  g_bytes_unref (step->parameters);
}

static void
clear_plan (gpointer data)
{
  VastPlan *self = data;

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

static void
add_buffer (VastPlan *self, gint64 n_elements, VastDType dtype, gboolean is_output)
{
  VastPlanBuffer buffer = { n_elements * (gint64) vast_dtype_get_size (dtype), VAST_NO_SLOT,
                            is_output };

  g_array_append_val (self->buffers, buffer);
}

/* Gives the kernel that combines the parts. */
static VastKernel *
split (VastPlan *self, VastKernel *kernel, gint64 n_parts)
{
  gint64 n_results = vast_kernel_count (kernel, vast_kernel_get_root_axes (kernel));
  VastKernel *combiner = vast_kernel_split (kernel, n_parts, (gint) self->buffers->len);

  for (guint i = 0; i < kernel->stores->len; i++)
    add_buffer (self, n_parts * n_results, vast_kernel_get_store (kernel, i)->access.dtype, FALSE);
  return combiner;
}

/* Takes over @kernel. */
static void
add_steps (VastPlan *self, VastKernel *kernel)
{
  const VastTarget *target = &self->device->info.target;

  while (kernel != NULL)
    {
      VastSchedule schedule;
      VastSource source;

      vast_schedule_init (&schedule, kernel, target);

      VastKernel *combiner = schedule.n_parts > 1 ? split (self, kernel, schedule.n_parts) : NULL;

      vast_source_init (&source, kernel, &schedule, target);

      VastStep step = {
        .kernel = kernel,
        .accesses = vast_kernel_list_accesses (kernel),
        .arguments = g_steal_pointer (&source.buffers),
        .parameters = g_steal_pointer (&source.parameters),
        .n_items = schedule.n_items,
        .program = vast_program_lookup (self->device, source.text),
      };

      g_array_append_val (self->steps, step);
      vast_source_clear (&source);
      kernel = combiner;
    }
}

static gboolean
check_step (const VastStep *step, VastDevice *device, GError **error)
{
  const VastTarget *target = &device->info.target;
  gsize n_bytes = g_bytes_get_size (step->parameters) + step->arguments->len * sizeof (guint64);

  for (guint i = 0; !target->has_float64 && i < step->kernel->instructions->len; i++)
    if (vast_kernel_get_instruction (step->kernel, i)->dtype == VAST_DTYPE_FLOAT64)
      return vast_fail (error, VAST_ERROR_TYPE, "%s cannot compute in float64; use float32 arrays",
                        device->spec);
  if (n_bytes > target->max_parameters)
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

  if (name == NULL || *name == '\0' || g_str_equal (name, "vector"))
    return TRUE;
  return vast_fail (error, VAST_ERROR_NOT_SUPPORTED,
                    "VAST_SCHEDULE is '%s', but the only schedule is 'vector'", name);
}

static gboolean
plan_steps (VastPlan *self, const VastTrace *trace, GError **error)
{
  if (trace->statements->len == 0)
    return TRUE;
  if (!vast_device_check_computes (self->device, error) || !check_schedule_name (error))
    return FALSE;

  g_autoptr (GPtrArray) kernels = vast_fuse (trace, &self->device->info.target);
  gsize n_kernels;
  g_autofree gpointer *items = g_ptr_array_steal (kernels, &n_kernels);

  for (gsize i = 0; i < n_kernels; i++)
    add_steps (self, items[i]);
  for (guint i = 0; i < self->steps->len; i++)
    if (!check_step (vast_plan_get_step (self, i), self->device, error))
      return FALSE;
  return TRUE;
}

VastPlan *
vast_plan_new (const VastTrace *trace, VastDevice *device, GError **error)
{
  if (trace->error != NULL)
    {
      g_propagate_error (error, g_error_copy (trace->error));
      return NULL;
    }

  g_autoptr (VastPlan) self = g_atomic_rc_box_new0 (VastPlan);

  self->device = device;
  self->n_inputs = trace->n_inputs;
  self->steps = g_array_new (FALSE, FALSE, sizeof (VastStep));
  g_array_set_clear_func (self->steps, clear_step);
  self->buffers = g_array_new (FALSE, FALSE, sizeof (VastPlanBuffer));
  self->slots = g_array_new (FALSE, TRUE, sizeof (VastSlot));
  self->outputs = g_array_new (FALSE, FALSE, sizeof (VastPlanOutput));

  for (guint i = 0; i < trace->storages->len; i++)
    {
      const VastStorage *storage = trace->storages->pdata[i];

      add_buffer (self, storage->size, storage->dtype, storage->is_output);
    }
  for (guint i = 0; i < trace->outputs->len; i++)
    {
      const VastValue *value = trace->outputs->pdata[i];
      VastPlanOutput output = { (*value->variable)->number, value->dtype, *value->layout,
                                value->read_only };

      g_array_append_val (self->outputs, output);
    }
  if (!plan_steps (self, trace, error))
    return NULL;
  vast_plan_assign_slots (self);
  return g_steal_pointer (&self);
}
