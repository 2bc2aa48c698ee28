/* Chooses the vector axes. The innermost loops are the usual choice, but a short or strided one is
 * better left as a plain loop inside a vectorised outer axis. Costs count vector additions. */

#include "vast/kernel/schedule-private.h"

/* Folding the lanes of an accumulator into one. */
#define HORIZONTAL_COST 12.0
/* Moving one lane by itself, in a strided access and in the last, partial vector of that. */
#define STRIDED_LANE_COST 0.75
#define PARTIAL_LANE_COST 1.5
/* Moving a partial vector of adjacent lanes under a mask. */
#define MASKED_COST 4.0
/* An outer axis must win clearly, since it also walks memory in a worse order. */
#define OUTER_AXIS_HANDICAP 1.25
/* The longest inner axis whose extent is compiled in. */
#define MAX_FIXED_EXTENT 16

typedef struct
{
  const VastKernel *kernel;
  gint vector_axis;
  VastAxisSet fixed_axes;
} Choice;

VastAxisSet
vast_choose_fixed_axes (const VastKernel *kernel)
{
  VastAxisSet axes = 0;

  if (vast_kernel_count_iterations (kernel) < VAST_SMALL_WORK)
    return 0;
  for (gint axis = 0; axis < kernel->n_axes; axis++)
    if (kernel->axes[axis].parent != VAST_NO_AXIS && kernel->axes[axis].extent <= MAX_FIXED_EXTENT)
      axes |= VAST_AXIS (axis);
  for (gint axis = 0; axis < kernel->n_axes; axis++)
    if (kernel->axes[axis].parent != VAST_NO_AXIS)
      axes &= ~VAST_AXIS (kernel->axes[axis].parent);
  return axes;
}

gint
vast_find_holding_axis (const VastKernel *kernel, const VastInstruction *load,
                        VastAxisSet fixed_axes, VastAxisSet vector_axes)
{
  gint home = vast_axis_set_last (load->depends);

  if (load->kind != VAST_INSTRUCTION_LOAD || load->access->is_indexed
      || load->access->buffer == VAST_NO_BUFFER || home == VAST_NO_AXIS
      || !(fixed_axes & ~vector_axes & VAST_AXIS (home)) || !(load->depends & vector_axes))
    return VAST_NO_AXIS;

  gint outer = vast_axis_set_last (load->depends & ~VAST_AXIS (home));

  return outer != kernel->axes[home].parent ? outer : VAST_NO_AXIS;
}

/* How often the body of the loop over @home runs. */
static gdouble
count_runs (const Choice *choice, gint home)
{
  gdouble runs = 1;

  VAST_FOR_EACH_AXIS (axis, vast_kernel_get_path (choice->kernel, home))
    {
      gint64 extent = choice->kernel->axes[axis].extent;

      runs *= (gdouble) (axis == choice->vector_axis ? vast_divide_up (extent, VAST_VECTOR_WIDTH)
                                                     : extent);
    }
  return runs;
}

static gdouble
estimate_access (const Choice *choice, const VastAccess *access)
{
  if (choice->vector_axis == VAST_NO_AXIS || access->buffer == VAST_NO_BUFFER
      || access->strides[choice->vector_axis] == 0)
    return 1;

  gint64 extent = choice->kernel->axes[choice->vector_axis].extent;
  gdouble partial = extent % VAST_VECTOR_WIDTH != 0
                        ? 1 / (gdouble) vast_divide_up (extent, VAST_VECTOR_WIDTH)
                        : 0;

  if (access->strides[choice->vector_axis] == 1)
    return 1 - partial + partial * MASKED_COST;
  return ((1 - partial) * STRIDED_LANE_COST + partial * PARTIAL_LANE_COST) * VAST_VECTOR_WIDTH;
}

static gdouble
estimate_load (const Choice *choice, const VastInstruction *load, gint home)
{
  const VastKernel *kernel = choice->kernel;
  gdouble cost = estimate_access (choice, load->access);
  gint holder = choice->vector_axis == VAST_NO_AXIS
                    ? VAST_NO_AXIS
                    : vast_find_holding_axis (kernel, load, choice->fixed_axes,
                                              VAST_AXIS (choice->vector_axis));

  if (holder == VAST_NO_AXIS)
    return cost;
  return cost * count_runs (choice, holder)
         / MAX (count_runs (choice, kernel->axes[home].parent), 1);
}

/* The cost of what stands directly in the loop over @home. */
static gdouble
estimate_body (const Choice *choice, gint home)
{
  const VastKernel *kernel = choice->kernel;
  gdouble cost = 0;

  for (guint i = 0; i < kernel->instructions->len; i++)
    {
      const VastInstruction *instruction = vast_kernel_get_instruction (kernel, i);
      VastAxisSet place = instruction->depends | instruction->over;

      if (vast_axis_set_last (place) == home)
        cost += instruction->kind == VAST_INSTRUCTION_LOAD
                    ? estimate_load (choice, instruction, home)
                    : vast_instruction_get_cost (instruction);
    }
  for (guint i = 0; home == kernel->n_root_axes - 1 && i < kernel->stores->len; i++)
    cost += estimate_access (choice, &vast_kernel_get_store (kernel, i)->access);
  return cost * count_runs (choice, home);
}

/* The cost of the loop over @axis and of all inside it, with @axis vectorised. */
static gdouble
estimate_vectorised (Choice choice, gint axis)
{
  const VastKernel *kernel = choice.kernel;
  gdouble cost = 0;

  choice.vector_axis = axis;
  for (gint home = axis; home < kernel->n_axes; home++)
    if (vast_kernel_get_path (kernel, home) & VAST_AXIS (axis))
      cost += estimate_body (&choice, home);
  for (guint i = 0; i < kernel->instructions->len; i++)
    {
      const VastInstruction *instruction = vast_kernel_get_instruction (kernel, i);

      if (instruction->over & VAST_AXIS (axis))
        cost += HORIZONTAL_COST * count_runs (&choice, vast_axis_set_last (instruction->depends));
    }
  return cost;
}

VastAxisSet
vast_choose_vector_axes (const VastKernel *kernel)
{
  Choice plain = { kernel, VAST_NO_AXIS, vast_choose_fixed_axes (kernel) };
  /* The best choice among the loops inside each axis, and its cost; entry 0 is the whole kernel. */
  VastAxisSet inside[VAST_MAX_AXES + 1] = { 0 };
  gdouble inside_cost[VAST_MAX_AXES + 1] = { 0 };

  g_assert (kernel->n_axes >= 0 && kernel->n_axes <= VAST_MAX_AXES);
  for (gint axis = kernel->n_axes - 1; axis >= 0; axis--)
    {
      gdouble here = estimate_vectorised (plain, axis);
      gdouble deeper = inside_cost[axis + 1] + estimate_body (&plain, axis);
      gboolean takes = inside[axis + 1] == 0 || here * OUTER_AXIS_HANDICAP < deeper;
      gint parent = kernel->axes[axis].parent + 1;

      inside[parent] |= takes ? VAST_AXIS (axis) : inside[axis + 1];
      inside_cost[parent] += takes ? here : deeper;
    }
  return inside[0];
}
