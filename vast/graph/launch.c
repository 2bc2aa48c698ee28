/* One run of a plan. All that can be refused happens before the first kernel is enqueued. */

#include "vast/graph/plan-private.h"
#include "vast/memory/submission-private.h"

/* Where the offsets of a slot count from. */
typedef struct
{
  VastMemRef *memory;
  gint64 start; /* in bytes, from the start of the block */
} Place;

typedef struct
{
  const VastPlan *plan;
  Place *places;
  GArray *commands;
  GPtrArray *allocations; /* what the commands point to */
} Run;

static void
run_clear (Run *run)
{
  for (guint i = 0; i < run->plan->slots->len; i++)
    g_clear_object (&run->places[i].memory);
  g_free (run->places);
  g_array_unref (run->commands);
  g_ptr_array_unref (run->allocations);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Run, run_clear)

static gboolean
place_slots (Run *run, VastArray *const *inputs, GError **error)
{
  const VastPlan *plan = run->plan;

  for (guint i = 0; i < plan->slots->len; i++)
    {
      VastMemRef *memory =
          i < plan->n_inputs
              ? g_object_ref (inputs[i]->mem_ref)
              : vast_mem_ref_new (plan->device, vast_plan_get_slot (plan, (gint) i)->size, error);

      if (memory == NULL)
        return FALSE;
      run->places[i] =
          (Place){ memory, (gint64) memory->offset
                               + (i < plan->n_inputs ? vast_array_get_offset (inputs[i]) : 0) };
    }
  return TRUE;
}

static const Place *
get_place (const Run *run, gint buffer)
{
  const Place *place = &run->places[vast_plan_get_buffer (run->plan, buffer)->slot];

  g_assert (place->memory != NULL);
  return place;
}

static gboolean
add_command (Run *run, const VastStep *step, GError **error)
{
  gsize size = g_bytes_get_size (step->parameters);
  gint64 *parameters = g_memdup2 (g_bytes_get_data (step->parameters, NULL), size);
  const VastBuffer **buffers = g_new (const VastBuffer *, step->arguments->len);
  VastCommand command = {
    .kind = VAST_COMMAND_LAUNCH,
    .program = vast_program_build (step->program, error),
    .buffers = buffers,
    .n_buffers = step->arguments->len,
    .parameters = parameters,
    .parameters_size = size,
    .n_items = step->n_items,
  };

  for (guint i = 0; i < step->accesses->len; i++)
    {
      const VastAccess *access = step->accesses->pdata[i];

      if (access->buffer != VAST_NO_BUFFER)
        parameters[i] +=
            get_place (run, access->buffer)->start / (gint64) vast_dtype_get_size (access->dtype);
    }
  for (guint i = 0; i < step->arguments->len; i++)
    buffers[i] = &get_place (run, g_array_index (step->arguments, gint, i))->memory->block->buffer;

  g_ptr_array_add (run->allocations, parameters);
  g_ptr_array_add (run->allocations, buffers);
  g_array_append_val (run->commands, command);
  return command.program != NULL;
}

static gboolean
submit (const Run *run, VastLaunch *launch, GError **error)
{
  g_autofree VastUse *uses = g_new (VastUse, run->plan->slots->len);
  guint n_uses = 0;

  for (guint i = 0; i < run->plan->slots->len; i++)
    {
      const VastSlot *slot = vast_plan_get_slot (run->plan, (gint) i);

      if (slot->is_used)
        uses[n_uses++] = (VastUse){ run->places[i].memory->block, slot->is_written };
    }
  return vast_submit (launch->queue, uses, n_uses, (const VastCommand *) run->commands->data,
                      run->commands->len, &launch->event, error);
}

static VastArray *
make_output (const Run *run, const VastLaunch *launch, const VastPlanOutput *output)
{
  VastLayout layout = output->layout;
  VastMemRef *memory = get_place (run, output->buffer)->memory;

  if (output->buffer < (gint) run->plan->n_inputs)
    {
      memory = launch->originals[output->buffer]->mem_ref;
      layout.offset += launch->originals[output->buffer]->layout.offset;
    }
  /* An empty view may have been moved past the end of empty memory. */
  if (vast_layout_get_size (&layout) == 0)
    layout.offset = 0;
  return vast_array_new_view (memory, output->dtype, &layout, output->read_only);
}

gboolean
vast_plan_launch (const VastPlan *self, VastLaunch *launch, GError **error)
{
  g_auto (Run) run = {
    .plan = self,
    .places = g_new0 (Place, self->slots->len),
    .commands = g_array_new (FALSE, FALSE, sizeof (VastCommand)),
    .allocations = g_ptr_array_new_with_free_func (g_free),
  };

  if (!place_slots (&run, launch->inputs, error))
    return FALSE;
  for (guint i = 0; i < self->steps->len; i++)
    if (!add_command (&run, vast_plan_get_step (self, i), error)
        || g_cancellable_set_error_if_cancelled (launch->cancellable, error))
      return FALSE;
  if (self->steps->len > 0 && !submit (&run, launch, error))
    return FALSE;

  for (guint i = 0; i < self->outputs->len; i++)
    launch->outputs[i] =
        make_output (&run, launch, &g_array_index (self->outputs, VastPlanOutput, i));
  return TRUE;
}
