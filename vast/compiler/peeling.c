/* Loop peeling. `roll`, `pad` and their like are gathers, whose offsets are linear in the loop counters except
 * near a few positions. This pass cuts a kernel's loops at those positions. In the large boxes between the cuts,
 * each such gather becomes a plain load, and so costs what a slice does. Thin borders keep their gathers.
 * The loops of reductions stay whole, so a window over a padded array has a border as wide as its reach. */

#include "vast/compiler/passes-private.h"

/* A box is cut only if it has this many elements, and this share of the kernel's. Each cut adds launches. */
#define MIN_SIZE 1024
#define MIN_SHARE 16

/* Sums of two such values cannot overflow. */
#define MAX_MAGNITUDE 0x1p60

typedef struct
{
  gint64 starts[VAST_MAX_RANK];
  gint64 extents[VAST_MAX_RANK];
} Box;

/* An integer or a bool as a linear function of the counters of a box, which start at 0. */
typedef struct
{
  gboolean is_known;
  gint64 offset;
  gint64 strides[VAST_MAX_RANK];
} Form;

typedef struct
{
  gint axis;
  gint64 position;
} Cut;

typedef struct
{
  const VastKernel *kernel;
  gint64 min_size;
  GPtrArray *pieces;

  /* Of the box that was analysed last. */
  Box box;
  Form *forms; /* for each instruction */
  GArray *cuts;
} Peeling;

static const Form unknown, zero = { TRUE };

static void
find_bounds (const Peeling *self, const Form *form, gint64 *lowest, gint64 *highest)
{
  *lowest = *highest = form->offset;
  for (gint axis = 0; axis < self->kernel->n_axes; axis++)
    *(form->strides[axis] < 0 ? lowest : highest) +=
        form->strides[axis] * (self->box.extents[axis] - 1);
}

static gdouble
find_magnitude (const Peeling *self, const Form *form)
{
  gint64 lowest, highest;

  find_bounds (self, form, &lowest, &highest);
  return MAX (-(gdouble) lowest, (gdouble) highest);
}

static gboolean
is_constant (const Peeling *self, const Form *form)
{
  gint64 lowest, highest;

  find_bounds (self, form, &lowest, &highest);
  return form->is_known && lowest == highest;
}

/* @a + @factor × @b. */
static Form
add_multiple (const Peeling *self, const Form *a, gint64 factor, const Form *b)
{
  Form sum = *a;

  if (!a->is_known || !b->is_known
      || ABS ((gdouble) factor) * find_magnitude (self, b) > MAX_MAGNITUDE)
    return unknown;
  sum.offset += factor * b->offset;
  for (gint axis = 0; axis < self->kernel->n_axes; axis++)
    sum.strides[axis] += factor * b->strides[axis];
  return sum;
}

static Form
describe_access (const Peeling *self, const VastAccess *access)
{
  Form form = { TRUE, access->offset };

  for (gint axis = 0; axis < self->kernel->n_axes; axis++)
    {
      form.offset += access->strides[axis] * self->box.starts[axis];
      form.strides[axis] = self->box.extents[axis] > 1 ? access->strides[axis] : 0;
    }
  return form;
}

/* Notes where @value plus @stride times the counter of @axis changes its sign. */
static void
add_cut (Peeling *self, gint axis, gint64 value, gint64 stride)
{
  Cut cut = { axis, stride > 0 ? vast_divide_up (-value, stride) : value / -stride + 1 };

  if ((stride > 0) == (value < 0) && cut.position < self->box.extents[axis])
    g_array_append_val (self->cuts, cut);
}

/* Whether @a is less than @b. If that changes along just one root axis, the places are noted as cuts: where it
 * changes for the first turn of the reductions, and where for their last. */
static Form
decide_less (Peeling *self, const Form *a, const Form *b)
{
  Form difference = add_multiple (self, a, -1, b), in_window = difference;
  gint64 lowest, highest, least, most;

  find_bounds (self, &difference, &lowest, &highest);
  if (!difference.is_known || highest < 0 || lowest >= 0)
    return (Form){ difference.is_known, highest < 0 };
  memset (in_window.strides, 0, self->kernel->n_root_axes * sizeof *in_window.strides);
  find_bounds (self, &in_window, &least, &most);
  for (gint axis = 0; axis < self->kernel->n_root_axes; axis++)
    {
      gint64 stride = difference.strides[axis];

      if (stride == 0
          || ABS (stride) * (self->box.extents[axis] - 1) != (highest - lowest) - (most - least))
        continue;
      add_cut (self, axis, least, stride);
      add_cut (self, axis, most, stride);
    }
  return unknown;
}

static Form
choose (Form condition, const Form *if_true, const Form *if_false)
{
  return !condition.is_known ? unknown : condition.offset != 0 ? *if_true : *if_false;
}

static Form
decide_equal (const Peeling *self, const Form *a, const Form *b)
{
  Form difference = add_multiple (self, a, -1, b);
  gint64 lowest, highest;

  find_bounds (self, &difference, &lowest, &highest);
  return (Form){ difference.is_known && (lowest == highest || lowest > 0 || highest < 0),
                 lowest == 0 };
}

static Form
apply (Peeling *self, const VastInstruction *instruction)
{
  const Form *a = &self->forms[instruction->operands[0]];
  const Form *b = &self->forms[instruction->operands[MIN (1, instruction->n_operands - 1)]];

  switch (instruction->primitive)
    {
    case VAST_PRIMITIVE_CAST:
      return instruction->dtype != VAST_DTYPE_BOOL ? *a : unknown;
    case VAST_PRIMITIVE_ADD:
    case VAST_PRIMITIVE_SUBTRACT:
      return instruction->dtype == VAST_DTYPE_BOOL
                 ? unknown
                 : add_multiple (self, a, instruction->primitive == VAST_PRIMITIVE_ADD ? 1 : -1, b);
    case VAST_PRIMITIVE_MULTIPLY:
      return is_constant (self, b) ? add_multiple (self, &zero, b->offset, a) : unknown;
    case VAST_PRIMITIVE_LESS:
      return decide_less (self, a, b);
    case VAST_PRIMITIVE_EQUAL:
      return decide_equal (self, a, b);
    case VAST_PRIMITIVE_MINIMUM:
      return choose (decide_less (self, b, a), b, a);
    case VAST_PRIMITIVE_MAXIMUM:
      return choose (decide_less (self, a, b), b, a);
    case VAST_PRIMITIVE_LOGICAL_AND:
      return a->is_known ? choose (*a, b, a) : choose (*b, a, b);
    case VAST_PRIMITIVE_WHERE:
      return choose (*a, b, &self->forms[instruction->operands[2]]);
    default:
      return unknown;
    }
}

/* Only a value that cannot wrap is known, and a known bool is constant. */
static Form
analyse_instruction (Peeling *self, const VastInstruction *instruction)
{
  VastDType dtype = instruction->dtype;
  Form form = unknown;

  if (dtype != VAST_DTYPE_INT32 && dtype != VAST_DTYPE_INT64 && dtype != VAST_DTYPE_BOOL)
    return unknown;
  if (instruction->kind == VAST_INSTRUCTION_APPLY)
    form = apply (self, instruction);
  else if (dtype == VAST_DTYPE_BOOL)
    return unknown;
  else if (instruction->kind == VAST_INSTRUCTION_SCALAR
           && instruction->argument == VAST_NO_ARGUMENT)
    form = (Form){ TRUE, instruction->scalar.integer };
  else if (instruction->kind == VAST_INSTRUCTION_LOAD
           && instruction->access->buffer == VAST_NO_BUFFER)
    form = describe_access (self, instruction->access);
  return find_magnitude (self, &form) <= (dtype == VAST_DTYPE_INT32 ? G_MAXINT32 : MAX_MAGNITUDE)
             ? form
             : unknown;
}

/* The access in the loops of the box, which leave out the axes of extent 1. */
static VastAccess
restrict_access (const Peeling *self, const VastAccess *access, const Form *further)
{
  Form form = describe_access (self, access);
  VastAccess result = { access->buffer, access->dtype, form.offset + further->offset,
                        .is_indexed = access->is_indexed };

  for (gint axis = 0, loop = 0; axis < self->kernel->n_axes; axis++)
    if (self->box.extents[axis] > 1)
      result.strides[loop++] = form.strides[axis] + further->strides[axis];
  return result;
}

/* Simplification then removes the casts, and whatever only served to compute offsets. */
static VastInstruction
restrict_instruction (const Peeling *self, VastInstruction instruction, gint n_dropped)
{
  const Form *first = instruction.n_operands > 0 ? &self->forms[instruction.operands[0]] : &unknown;

  /* A reduction depends on all root axes, and the others get their axes anew. */
  instruction.depends = instruction.over != 0 ? instruction.depends >> n_dropped : 0;
  instruction.over >>= n_dropped;
  if (instruction.kind == VAST_INSTRUCTION_LOAD)
    {
      VastAccess access =
          restrict_access (self, instruction.access, first->is_known ? first : &zero);

      instruction.n_operands = access.is_indexed = access.is_indexed && !first->is_known;
      instruction.access = g_memdup2 (&access, sizeof access);
    }
  else if (instruction.kind == VAST_INSTRUCTION_APPLY
           && instruction.primitive == VAST_PRIMITIVE_WHERE && first->is_known)
    {
      instruction.primitive = VAST_PRIMITIVE_CAST;
      instruction.operands[0] = instruction.operands[first->offset != 0 ? 1 : 2];
      instruction.n_operands = 1;
    }
  return instruction;
}

static void
add_piece (Peeling *self)
{
  const VastKernel *kernel = self->kernel;
  VastKernel *piece = vast_kernel_new ();

  for (gint axis = 0; axis < kernel->n_root_axes; axis++)
    if (self->box.extents[axis] > 1)
      piece->n_root_axes =
          vast_kernel_add_axis (piece, self->box.extents[axis], piece->n_axes - 1) + 1;

  gint n_dropped = kernel->n_root_axes - piece->n_root_axes;

  for (gint axis = kernel->n_root_axes; axis < kernel->n_axes; axis++)
    vast_kernel_add_axis (piece, kernel->axes[axis].extent, kernel->axes[axis].parent - n_dropped);
  for (guint i = 0; i < kernel->instructions->len; i++)
    vast_kernel_add_instruction (
        piece, restrict_instruction (self, *vast_kernel_get_instruction (kernel, i), n_dropped));
  for (guint i = 0; i < kernel->stores->len; i++)
    {
      const VastStore *store = vast_kernel_get_store (kernel, i);

      vast_kernel_add_store (piece, (VastAccess[]){ restrict_access (self, &store->access, &zero) },
                             store->value);
    }
  vast_kernel_simplify (piece);
  g_ptr_array_add (self->pieces, piece);
}

static gint
compare_cuts (gconstpointer first, gconstpointer second)
{
  const Cut *a = first, *b = second;

  return a->axis != b->axis ? a->axis - b->axis
                            : (a->position > b->position) - (a->position < b->position);
}

/* Finds the widest interval between the cuts of the outermost axis that has any, and gives that axis. */
static gint
find_widest_interval (Peeling *self, gint64 *start, gint64 *end)
{
  g_array_sort (self->cuts, compare_cuts);

  const Cut *cuts = (const Cut *) self->cuts->data;
  gint64 previous = 0;

  *start = *end = 0;
  for (guint i = 0; previous < self->box.extents[cuts->axis]; i++)
    {
      gint64 next = i < self->cuts->len && cuts[i].axis == cuts->axis
                        ? cuts[i].position
                        : self->box.extents[cuts->axis];

      if (next - previous > *end - *start)
        *start = previous, *end = next;
      previous = next;
    }
  return cuts->axis;
}

static void
peel (Peeling *self, const Box *box, gint64 size)
{
  gint64 bounds[4] = { 0 };

  self->box = *box;
  g_array_set_size (self->cuts, 0);
  for (guint i = 0; i < self->kernel->instructions->len; i++)
    self->forms[i] = analyse_instruction (self, vast_kernel_get_instruction (self->kernel, i));

  gint axis = self->cuts->len > 0 ? find_widest_interval (self, &bounds[1], &bounds[2]) : 0;
  gint64 slab_size = size / MAX (box->extents[axis], 1);

  if (slab_size * (bounds[2] - bounds[1]) < self->min_size)
    {
      add_piece (self);
      return;
    }
  bounds[3] = box->extents[axis];
  for (gint i = 0; i < 3; i++)
    {
      Box part = *box;

      part.starts[axis] += bounds[i];
      part.extents[axis] = bounds[i + 1] - bounds[i];
      if (part.extents[axis] > 0)
        peel (self, &part, slab_size * part.extents[axis]);
    }
}

static guint
count_gathers (const VastKernel *kernel)
{
  guint count = 0;

  for (guint i = 0; i < kernel->instructions->len; i++)
    count += vast_kernel_get_instruction (kernel, i)->access != NULL
             && vast_kernel_get_instruction (kernel, i)->access->is_indexed;
  return count;
}

/* Whether each result has its own reductions, which a cut then does not repeat. */
static gboolean
can_cut (const VastKernel *kernel)
{
  return kernel->n_axes <= VAST_MAX_RANK
         && vast_kernel_get_parallel_axes (kernel) == vast_kernel_get_root_axes (kernel);
}

/* A GPU's neighbouring work-items gather neighbouring elements at full speed. */
GPtrArray *
vast_kernel_peel (VastKernel *kernel, const VastTarget *target)
{
  GPtrArray *pieces = g_ptr_array_new_with_free_func ((GDestroyNotify) vast_kernel_free);
  gint64 size = vast_kernel_count_iterations (kernel);
  guint n_gathers = count_gathers (kernel);

  if (n_gathers > 0 && !target->is_grid && can_cut (kernel) && size >= MIN_SIZE)
    {
      g_autofree Form *forms = g_new0 (Form, kernel->instructions->len);
      g_autoptr (GArray) cuts = g_array_new (FALSE, FALSE, sizeof (Cut));
      Peeling self = { kernel, MAX (MIN_SIZE, size / MIN_SHARE), pieces, .forms = forms,
                       .cuts = cuts };
      Box whole = { { 0 } };

      for (gint axis = 0; axis < kernel->n_axes; axis++)
        whole.extents[axis] = kernel->axes[axis].extent;
      peel (&self, &whole, size);
    }
  for (guint i = 0; i < pieces->len; i++)
    if (count_gathers (pieces->pdata[i]) < n_gathers)
      {
        vast_kernel_free (kernel);
        return pieces;
      }
  g_ptr_array_set_size (pieces, 0);
  g_ptr_array_add (pieces, kernel);
  return pieces;
}
