#include "vast/memory/allocation/allocator-private.h"
#include "vast/memory/ordering/claim-private.h"
#include "vast/runtime/calls/direct-private.h"
#include "vast/runtime/profile-private.h"

/* What the stack has room for. */
#define MAX_SLOTS 16
#define MAX_ARGUMENTS 32
#define MAX_PARAMETER_BYTES 512
#define SCRATCH_BYTES (32 << 10)

typedef struct
{
  const VastPlan *plan;
  const VastScalar *scalars;
  VastMemRef *memories[MAX_SLOTS]; /* of the inputs and outputs */
  gint64 offsets[MAX_SLOTS];       /* in those */
  guint8 *addresses[MAX_SLOTS];
} Run;

static gboolean
suits (const VastPlan *plan)
{
  if (plan->slots->len > MAX_SLOTS || vast_profile_get_current () != NULL)
    return FALSE;
  for (guint i = 0; i < plan->steps->len; i++)
    {
      const VastStep *step = vast_plan_get_step (plan, i);

      if (step->kind == VAST_STEP_CHECK)
        continue;
      if (step->translation == NULL || step->arguments->len > MAX_ARGUMENTS
          || (step->patches != NULL && g_bytes_get_size (step->parameters) > MAX_PARAMETER_BYTES))
        return FALSE;
    }
  return TRUE;
}

static gboolean
place_temporaries (Run *run, guint8 *scratch)
{
  gsize used = 0;

  for (guint i = run->plan->n_inputs; i < run->plan->slots->len; i++)
    if (run->memories[i] == NULL)
      {
        run->addresses[i] = scratch + MIN (used, SCRATCH_BYTES);
        used += (vast_plan_get_slot (run->plan, (gint) i)->size | (VAST_HOST_ALIGNMENT - 1)) + 1;
      }
  return used <= SCRATCH_BYTES;
}

static VastUse
get_use (const Run *run, guint slot)
{
  return (VastUse){ run->memories[slot]->block,
                    slot >= run->plan->n_inputs
                        || vast_plan_get_slot (run->plan, (gint) slot)->is_written };
}

/* It needs the device's lock. */
static gboolean
find_addresses (Run *run)
{
  for (guint i = 0; i < run->plan->slots->len; i++)
    if (run->memories[i] != NULL)
      {
        VastUse use = get_use (run, i);

        if (!vast_block_is_usable_by_host (use.block, use.writes))
          return FALSE;
        run->addresses[i] = use.block->buffer.host + run->memories[i]->offset + run->offsets[i];
      }
  return TRUE;
}

static void
run_step (const Run *run, const VastStep *step, const VastBackend *host)
{
  gsize size;
  gconstpointer parameters = g_bytes_get_data (step->parameters, &size);
  guint8 *addresses[MAX_ARGUMENTS];
  gint64 patched[MAX_PARAMETER_BYTES / sizeof (gint64)];

  for (guint i = 0; i < step->arguments->len; i++)
    addresses[i] =
        run->addresses[vast_plan_get_buffer (run->plan, g_array_index (step->arguments, gint, i))
                           ->slot];
  if (step->patches != NULL)
    parameters = memcpy (patched, parameters, size);
  for (guint i = 0; step->patches != NULL && i < step->patches->len; i++)
    {
      const VastScalarPatch *patch = &g_array_index (step->patches, VastScalarPatch, i);

      vast_scalar_write (vast_scalar_cast (run->scalars[patch->argument], patch->dtype),
                         (guint8 *) patched + patch->place);
    }
  host->run_translation (step->translation, addresses, parameters);
}

static gboolean
passes_check (const Run *run, const VastStep *step)
{
  for (guint i = 0; i < step->views->len; i++)
    {
      const VastPlanView *view = &g_array_index (step->views, VastPlanView, i);
      const guint8 *address = run->addresses[vast_plan_get_buffer (run->plan, view->buffer)->slot]
                              + view->layout.offset * vast_dtype_get_size (view->dtype);
      gint64 status =
          vast_scalar_cast (vast_scalar_read (view->dtype, address), VAST_DTYPE_INT64).integer;

      if (status < step->invocation.check.lowest || status > step->invocation.check.highest)
        return FALSE;
    }
  return TRUE;
}

/* A check comes before any write, so after one that fails a launch can begin again and report it. */
static gboolean
run_steps (Run *run, guint8 *scratch)
{
  VastDevice *device = run->plan->device;
  const VastBackend *host = vast_device_get_host ()->backend;
  guint n_launches = 0;

  if (!place_temporaries (run, scratch))
    return FALSE;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&device->lock);

  if (!find_addresses (run))
    return FALSE;
  for (guint i = 0; i < run->plan->steps->len; i++)
    {
      const VastStep *step = vast_plan_get_step (run->plan, i);

      if (step->kind == VAST_STEP_CHECK && !passes_check (run, step))
        return FALSE;
      if (step->kind != VAST_STEP_CHECK)
        run_step (run, step, host);
      n_launches += step->kind != VAST_STEP_CHECK;
    }
  VAST_COUNT (device, launches, n_launches);
  return TRUE;
}

static gboolean
find_memory (Run *run, VastArray *const *inputs, GError **error)
{
  const VastPlan *plan = run->plan;

  for (guint i = 0; i < plan->n_inputs; i++)
    {
      run->memories[i] = inputs[i]->mem_ref;
      run->offsets[i] = inputs[i]->layout.offset * (gint64) vast_dtype_get_size (inputs[i]->dtype);
      if (!vast_claims_wait ((VastUse[]){ get_use (run, i) }, 1, error))
        return FALSE;
    }
  for (guint i = 0; i < plan->outputs->len; i++)
    {
      gint slot = vast_plan_get_output_slot (plan, i);

      run->memories[slot] =
          vast_device_allocate (plan->device, NULL, vast_plan_get_slot (plan, slot)->size, error);
      if (run->memories[slot] == NULL)
        return FALSE;
    }
  return TRUE;
}

VastDirectOutcome
vast_run_directly (const VastPlan *plan, VastArray *const *inputs, const VastScalar *scalars,
                   VastMemRef **outputs, GError **error)
{
  guint8 scratch[SCRATCH_BYTES] __attribute__ ((aligned (VAST_HOST_ALIGNMENT)));
  Run run;

  if (!suits (plan))
    return VAST_DIRECT_DECLINED;
  run.plan = plan;
  run.scalars = scalars;
  for (guint i = 0; i < plan->slots->len; i++)
    {
      run.memories[i] = NULL;
      run.offsets[i] = 0;
    }

  VastDirectOutcome outcome = !find_memory (&run, inputs, error) ? VAST_DIRECT_FAILED
                              : run_steps (&run, scratch)        ? VAST_DIRECT_DONE
                                                                 : VAST_DIRECT_DECLINED;

  for (guint i = 0; i < plan->outputs->len; i++)
    {
      outputs[i] = run.memories[vast_plan_get_output_slot (plan, i)];
      if (outcome != VAST_DIRECT_DONE)
        g_clear_object (&outputs[i]);
    }
  return outcome;
}
