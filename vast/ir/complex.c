/* How complex values are held; complex-functions.c computes with them. */

#include "vast/ir/arranging-private.h"
#include "vast/ir/complex-private.h"

#define VAST_FORMULAS_ARE_REAL
#include "vast/ir/formula-private.h"

const VastValue *
vast_trace_part (VastTrace *trace, const VastValue *value, gboolean is_imaginary)
{
  const VastStorage *storage = *value->variable;
  VastValue part = *value;
  VastLayout layout = *value->layout;

  if (trace->error != NULL)
    return value;
  part.dtype = vast_dtype_get_real (value->dtype);
  if (storage->kind == VAST_STORAGE_SCALAR)
    part = *vast_trace_scalar (trace,
                               vast_scalar_get_part (vast_value_get_scalar (value), is_imaginary));
  else if (storage->kind == VAST_STORAGE_PAIR)
    part.variable = storage->parts[is_imaginary];
  else
    {
      layout.offset = 2 * layout.offset + is_imaginary;
      for (gint axis = 0; axis < layout.rank; axis++)
        layout.strides[axis] *= 2;
    }
  return vast_trace_view (trace, &part, &layout);
}

static const VastValue *
make_pair (VastTrace *trace, const VastValue *real, const VastValue *imaginary, VastDType dtype,
           const VastLayout *shape)
{
  real = vast_trace_fill_real (trace, real, vast_dtype_get_real (dtype), shape);
  imaginary = vast_trace_fill_real (trace, imaginary, vast_dtype_get_real (dtype), shape);
  if (trace->error != NULL)
    return real;

  VastStorage pair = { VAST_STORAGE_PAIR, dtype, .parts = { real->variable, imaginary->variable },
                       .shape = real->layout };
  VastStorage *storage = vast_trace_keep (trace, &pair, sizeof pair);
  VastValue value = { vast_trace_keep (trace, &storage, sizeof (VastStorage *)), real->layout,
                      dtype };

  return vast_trace_keep (trace, &value, sizeof value);
}

const VastValue *
vast_trace_pair (VastTrace *trace, const VastValue *real, const VastValue *imaginary)
{
  VastLayout shape = *real->layout;

  vast_layout_widen (&shape, imaginary->layout, vast_trace_get_error (trace));
  return make_pair (trace, real, imaginary,
                    vast_dtype_promote (vast_value_promote (real, imaginary), VAST_DTYPE_COMPLEX64),
                    &shape);
}

/* The axes of extent 1, which make room for one more. */
static guint64
find_unit_axes (const VastLayout *layout)
{
  guint64 axes = 0;

  for (gint axis = 0; axis < layout->rank; axis++)
    axes |= (guint64) (layout->shape[axis] == 1) << axis;
  return axes;
}

/* The floats of a complex value, with a last axis for the two parts. */
static const VastValue *
interleave (VastTrace *trace, const VastValue *value)
{
  value = vast_trace_drop_axes (trace, value, find_unit_axes (value->layout));
  value = vast_trace_expand (trace, value, value->layout->rank);
  return WHERE (IS (vast_trace_positions (trace, &(VastLayout){ 1, 0, { 2 } }, 0, 0), WHOLE (0)),
                vast_trace_part (trace, value, FALSE), vast_trace_part (trace, value, TRUE));
}

void
vast_trace_interleave_pair (VastTrace *trace, const VastValue *value)
{
  const VastLayout *shape = (*value->variable)->shape;
  const VastValue *floats = vast_trace_only_infers (trace, shape)
                                ? vast_trace_allocate (trace, value->dtype, shape)
                                : interleave (trace, vast_trace_view (trace, value, shape));

  *value->variable = *floats->variable;
}

const VastValue *
vast_trace_fill_complex (VastTrace *trace, const VastValue *value, VastDType dtype,
                         const VastLayout *shape)
{
  if (!vast_dtype_is_complex (value->dtype))
    return make_pair (trace, value, WHOLE (0), dtype, shape);
  if (!vast_scalar_check_fits ((VastScalar){ value->dtype }, dtype, &trace->error))
    return value;

  const VastValue *real = vast_trace_part (trace, value, FALSE),
                  *imaginary = vast_trace_part (trace, value, TRUE);

  return dtype == VAST_DTYPE_BOOL
             ? vast_trace_fill_real (trace, OF2 (LOGICAL_OR, real, imaginary), dtype, shape)
             : make_pair (trace, real, imaginary, dtype, shape);
}

void
vast_trace_write_complex (VastTrace *trace, const VastValue *target, const VastValue *copy)
{
  if (vast_trace_only_infers (trace, target->layout))
    return;
  if ((*target->variable)->kind == VAST_STORAGE_PAIR)
    {
      for (gint part = 0; part < 2; part++)
        vast_trace_write_real (trace, vast_trace_part (trace, target, part),
                               vast_trace_part (trace, copy, part));
      return;
    }

  const VastValue *floats = interleave (trace, copy);
  const VastValue *real = vast_trace_part (trace, target, FALSE);
  VastLayout both;

  if (trace->error != NULL)
    return;
  vast_layout_drop_axes (real->layout, find_unit_axes (real->layout), &both);
  vast_layout_append (&both, 2, 1);
  vast_trace_write_real (trace, vast_trace_view (trace, real, &both), floats);
}
