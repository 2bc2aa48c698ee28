/* Chooses the vector axes. The innermost loops are the usual choice, but a short or strided one is
 * better left as a plain loop inside a vectorised outer axis. Costs count vector additions. */

#include "vast/kernel/schedule-private.h"

/* Folding the lanes of an accumulator into one. */
#define HORIZONTAL_COST 12.0
/* Moving one lane by itself, in a strided access and in the last, partial vector of a run. */
#define STRIDED_LANE_COST 0.75
#define PARTIAL_LANE_COST 1.5
/* In an interpreter: calling a loop, one lane of the cheapest, and the lanes that the shortest has. */
#define CALL_COST 16.0
#define BLOCK_LANE_COST 0.15
#define LEAST_BLOCK_LANES 16
/* An outer axis must win clearly, since it also walks memory in a worse order. */
#define OUTER_AXIS_HANDICAP 1.25

typedef struct
{
  const VastKernel *kernel;
  const VastTarget *target;
  gint width;
  gint vector_axis;
  VastAxisSet fixed_axes;
} Choice;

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

      runs *=
          (gdouble) (axis == choice->vector_axis ? vast_divide_up (extent, choice->width) : extent);
    }
  return runs;
}

/* A step that costs @lane_cost for each lane, of a value that changes along @depends. */
static gdouble
estimate_call (const Choice *choice, VastAxisSet depends, gdouble lane_cost)
{
  if (choice->vector_axis == VAST_NO_AXIS || !(depends & VAST_AXIS (choice->vector_axis)))
    return CALL_COST + LEAST_BLOCK_LANES * MIN (lane_cost, BLOCK_LANE_COST);

  gint64 extent = choice->kernel->axes[choice->vector_axis].extent;
  gint64 lanes = extent / vast_divide_up (extent, choice->width);

  return CALL_COST + lane_cost * (gdouble) MAX (lanes, LEAST_BLOCK_LANES);
}

static gdouble
estimate_arithmetic (const Choice *choice, const VastInstruction *instruction)
{
  gint cost = vast_primitive_get_info (instruction->primitive)->cost;

  if (!choice->target->is_interpreted)
    return cost;
  return estimate_call (choice, instruction->depends | instruction->over, cost * BLOCK_LANE_COST);
}

static gdouble
estimate_access (const Choice *choice, const VastAccess *access)
{
  if (choice->target->is_interpreted)
    return estimate_call (choice, vast_access_get_axes (access, choice->kernel),
                          choice->vector_axis != VAST_NO_AXIS
                                  && access->strides[choice->vector_axis] != 1
                              ? 1
                              : BLOCK_LANE_COST);
  if (choice->vector_axis == VAST_NO_AXIS || access->buffer == VAST_NO_BUFFER
      || access->strides[choice->vector_axis] == 0)
    return 1;

  gint64 extent = choice->kernel->axes[choice->vector_axis].extent;
  gdouble partial =
      extent % choice->width != 0 ? 1 / (gdouble) vast_divide_up (extent, choice->width) : 0;
  gdouble whole = access->strides[choice->vector_axis] == 1 ? 1 : STRIDED_LANE_COST * choice->width;

  return (1 - partial) * whole + partial * PARTIAL_LANE_COST * choice->width;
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
                    : estimate_arithmetic (choice, instruction);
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
  gdouble horizontal = HORIZONTAL_COST + (choice.target->is_interpreted ? 3 * CALL_COST : 0);
  gdouble cost = 0;

  choice.vector_axis = axis;
  for (gint home = axis; home < kernel->n_axes; home++)
    if (vast_kernel_get_path (kernel, home) & VAST_AXIS (axis))
      cost += estimate_body (&choice, home);
  for (guint i = 0; i < kernel->instructions->len; i++)
    {
      const VastInstruction *instruction = vast_kernel_get_instruction (kernel, i);

      if (instruction->over & VAST_AXIS (axis))
        cost += horizontal * count_runs (&choice, vast_axis_set_last (instruction->depends));
    }
  return cost;
}

VastAxisSet
vast_choose_vector_axes (const VastKernel *kernel, const VastTarget *target, gint width)
{
  /* A small kernel is not worth a second compile for other sizes. */
  gboolean is_small =
      !target->is_interpreted && vast_kernel_count_iterations (kernel) < VAST_SMALL_WORK;
  Choice plain = { kernel, target, width, VAST_NO_AXIS,
                   target->is_interpreted ? 0 : vast_choose_fixed_axes (kernel) };
  /* The best choice among the loops inside each axis, and its cost; entry 0 is the whole kernel. */
  VastAxisSet inside[VAST_MAX_AXES + 1] = { 0 };
  gdouble inside_cost[VAST_MAX_AXES + 1] = { 0 };

  for (gint axis = kernel->n_axes - 1; axis >= 0; axis--)
    {
      gdouble here = estimate_vectorised (plain, axis);
      gdouble deeper = inside_cost[axis + 1] + estimate_body (&plain, axis);
      gboolean takes = inside[axis + 1] == 0 || (!is_small && here * OUTER_AXIS_HANDICAP < deeper);
      gint parent = kernel->axes[axis].parent + 1;

      inside[parent] |= takes ? VAST_AXIS (axis) : inside[axis + 1];
      inside_cost[parent] += takes ? here : deeper;
    }
  return inside[0];
}
