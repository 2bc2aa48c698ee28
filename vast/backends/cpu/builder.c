#include "vast/backends/cpu/builder-private.h"

/* The link that computes a primitive when the strip holds its first operand, and when it holds the second. A load
 * in the second place stands for none. The condition of a selection does not count as an operand. */
static const struct
{
  VastPrimitive primitive;
  VastLinkKind links[2];
} formula_primitives[] = {
  { VAST_PRIMITIVE_ADD, { VAST_LINK_ADD, VAST_LINK_ADD } },
  { VAST_PRIMITIVE_SUBTRACT, { VAST_LINK_SUBTRACT, VAST_LINK_SUBTRACT_FROM } },
  { VAST_PRIMITIVE_MULTIPLY, { VAST_LINK_MULTIPLY, VAST_LINK_MULTIPLY } },
  { VAST_PRIMITIVE_DIVIDE, { VAST_LINK_DIVIDE, VAST_LINK_DIVIDE_INTO } },
  { VAST_PRIMITIVE_MAXIMUM, { VAST_LINK_MAXIMUM } },
  { VAST_PRIMITIVE_MINIMUM, { VAST_LINK_MINIMUM } },
  { VAST_PRIMITIVE_WHERE, { VAST_LINK_LOAD_UNLESS, VAST_LINK_LOAD_IF } },
  { VAST_PRIMITIVE_ABS, { VAST_LINK_ABS } },
  { VAST_PRIMITIVE_NEGATIVE, { VAST_LINK_NEGATE } },
  { VAST_PRIMITIVE_SQUARE, { VAST_LINK_SQUARE } },
  { VAST_PRIMITIVE_SQRT, { VAST_LINK_ROOT } },
};

static VastCpuSlot *
get_slot (const VastBuilder *self, gint slot)
{
  return vast_cpu_program_get_slot (self->program, slot);
}

static GArray *
get_body (const VastBuilder *self, gint loop)
{
  return self->bodies[loop + 1];
}

static VastCpuStep *
get_last (const VastBuilder *self, gint loop)
{
  GArray *body = get_body (self, loop);

  return body->len > 0 ? &g_array_index (body, VastCpuStep, body->len - 1) : NULL;
}

const VastCpuStep *
vast_builder_get_last (const VastBuilder *self)
{
  return get_last (self, vast_axis_set_last (self->open_loops));
}

/* Loops */

void
vast_builder_init (VastBuilder *self, VastCpuProgram *program)
{
  *self = (VastBuilder){ program, .bodies = { program->steps } };
}

void
vast_builder_open (VastBuilder *self, gint axis)
{
  if (self->program->whole_axes & VAST_AXIS (axis))
    return;
  self->open_loops |= VAST_AXIS (axis);
  self->bodies[axis + 1] = g_array_sized_new (FALSE, FALSE, sizeof (VastCpuStep), 8);
}

void
vast_builder_close (VastBuilder *self, gint axis)
{
  if (self->program->whole_axes & VAST_AXIS (axis))
    return;

  g_autoptr (GArray) body = g_steal_pointer (&self->bodies[axis + 1]);

  self->open_loops &= ~VAST_AXIS (axis);
  vast_builder_append (self, (VastCpuStep){ VAST_CPU_STEP_OPEN, { axis }, VAST_NO_SLOT });
  g_array_append_vals (get_body (self, vast_axis_set_last (self->open_loops)), body->data,
                       body->len);
  vast_builder_append (self, (VastCpuStep){ VAST_CPU_STEP_CLOSE, { axis }, VAST_NO_SLOT });
}

void
vast_builder_finish (VastBuilder *self)
{
  VastCpuStep *steps = (VastCpuStep *) self->program->steps->data;
  gint closings[VAST_MAX_AXES] = { 0 };

  for (gint index = (gint) self->program->steps->len - 1; index >= 0; index--)
    if (steps[index].kind == VAST_CPU_STEP_CLOSE)
      closings[steps[index].shape.lanes] = index;
    else if (steps[index].kind == VAST_CPU_STEP_CARRY)
      steps[index].jump = closings[steps[index].shape.lanes] - 1;
    else if (steps[index].kind == VAST_CPU_STEP_OPEN)
      {
        steps[index].jump = closings[steps[index].shape.lanes];
        steps[steps[index].jump].jump = index;
      }
}

/* Steps */

gint
vast_builder_add_slot (VastBuilder *self, gsize item_size, VastBlockShape shape, gint loop)
{
  VastCpuSlot slot = {
    .item_size = item_size, .shape = shape, .loop = loop, .spread = VAST_NO_SLOT
  };

  g_array_append_val (self->program->slots, slot);
  return (gint) self->program->slots->len - 1;
}

static gboolean
needs_formula (const VastCpuStep *step, const VastCpuStep *formula)
{
  VAST_FOR_EACH_LINK (link, formula)
    for (gint i = 0; i < step->n_operands; i++)
      if (link->kind >= VAST_LINK_KEEP && link->slot == step->operands[i])
        return TRUE;
  return FALSE;
}

/* A step that can go before the last formula leaves that open for more links. */
void
vast_builder_define (VastBuilder *self, VastCpuStep step)
{
  gint loop = get_slot (self, step.result)->loop;
  const VastCpuStep *last = get_last (self, loop);
  gboolean overtakes = last != NULL && last->links != NULL && !needs_formula (&step, last);

  g_array_insert_val (get_body (self, loop), get_body (self, loop)->len - overtakes, step);
}

void
vast_builder_prepend (VastBuilder *self, VastCpuStep step)
{
  g_array_prepend_val (get_body (self, get_slot (self, step.result)->loop), step);
}

void
vast_builder_append (VastBuilder *self, VastCpuStep step)
{
  g_array_append_val (get_body (self, vast_axis_set_last (self->open_loops)), step);
}

gint
vast_builder_spread (VastBuilder *self, gint slot, gint lanes)
{
  VastCpuSlot own = *get_slot (self, slot);
  VastBlockShape shape = { VAST_CHUNK_AXIS, own.shape.lanes };

  if (own.shape.lanes == lanes)
    return slot;
  if (own.spread == VAST_NO_SLOT)
    {
      own.spread = vast_builder_add_slot (self, own.item_size, shape, own.loop);
      get_slot (self, slot)->spread = own.spread;
      vast_builder_define (
          self,
          (VastCpuStep){
              VAST_CPU_STEP_SPREAD, shape, own.spread, 1, { slot }, .item_size = own.item_size });
    }
  return own.spread;
}

/* Formulas */

/* The links of the formula that more can join, or NULL. */
static GArray *
find_formula (const VastBuilder *self, VastFormulaPlace place)
{
  const VastCpuStep *last = get_last (self, place.loop);

  return last != NULL && last->item_size == place.item_size
                 && last->shape.lanes == place.shape.lanes && last->shape.rows == place.shape.rows
             ? last->links
             : NULL;
}

VastLink *
vast_builder_link (VastBuilder *self, VastFormulaPlace place, VastLinkKind kind, gint slot)
{
  const VastFormulaLoops *loops = self->program->loops->formulas;
  GArray *links = find_formula (self, place);
  gboolean broadcasts =
      kind < VAST_LINK_ABS && get_slot (self, slot)->shape.lanes != place.shape.lanes;
  VastLink link = { kind + broadcasts, MAX (slot, 0), VAST_NO_SLOT,
                    broadcasts || kind == VAST_LINK_SUM ? 0 : -1 };

  if (links == NULL)
    {
      VastCpuStep step = {
        VAST_CPU_STEP_FORMULA,
        place.shape,
        VAST_NO_SLOT,
        .item_size = place.item_size,
        .formula = place.item_size == sizeof (gfloat) ? loops->float32 : loops->float64,
        .links = links = g_array_sized_new (FALSE, FALSE, sizeof link, 16),
      };

      g_array_append_val (get_body (self, place.loop), step);
    }
  g_array_append_val (links, link);
  return &g_array_index (links, VastLink, links->len - 1);
}

static gboolean
holds (const VastBuilder *self, VastFormulaPlace place, gint slot)
{
  const GArray *links = find_formula (self, place);
  const VastLink *last = links != NULL ? &g_array_index (links, VastLink, links->len - 1) : NULL;

  return last != NULL && last->kind == VAST_LINK_KEEP && last->slot == slot;
}

void
vast_builder_load (VastBuilder *self, VastFormulaPlace place, gint slot)
{
  if (!holds (self, place, slot))
    vast_builder_link (self, place, VAST_LINK_LOAD, slot);
}

gboolean
vast_builder_compute (VastBuilder *self, VastFormulaPlace place, VastPrimitive primitive,
                      const gint *operands, gint result)
{
  gint condition = primitive == VAST_PRIMITIVE_WHERE ? *operands++ : VAST_NO_SLOT;
  const VastLinkKind *kinds = NULL;

  if (primitive == VAST_PRIMITIVE_MULTIPLY && operands[0] == operands[1])
    primitive = VAST_PRIMITIVE_SQUARE;
  for (guint i = 0; i < G_N_ELEMENTS (formula_primitives); i++)
    kinds = formula_primitives[i].primitive == primitive ? formula_primitives[i].links : kinds;
  if (kinds == NULL
      || (condition != VAST_NO_SLOT
          && get_slot (self, condition)->shape.lanes != place.shape.lanes))
    return FALSE;

  gint held = kinds[1] != VAST_LINK_LOAD && holds (self, place, operands[1]);

  vast_builder_load (self, place, operands[held]);
  vast_builder_link (self, place, kinds[held],
                     kinds[held] < VAST_LINK_ABS ? operands[1 - held] : VAST_NO_SLOT)
      ->condition = condition;
  vast_builder_link (self, place, VAST_LINK_KEEP, result);
  return TRUE;
}
