/* What indexing by arrays of integers computes. indexing.c reads an index, and chooses the routine. */

#include "vast/ir/complex-private.h"
#include "vast/ir/formula-private.h"
#include "vast/ir/procedures-private.h"
#include "vast/routines/groups-private.h"
#include "vast/routines/selection-private.h"

/* A GPU's work-item stores this many values, or all of those that have one offset. */
#define SCATTER_SPAN 1

typedef struct
{
  const VastValue *view;
  VastLayout shape;
  VastPick picks[VAST_MAX_RANK];
} Selection;

/* Checks only the bounds that the index's dtype can pass. Tells whether there are any. */
static gboolean
check_bounds (VastTrace *trace, const VastValue *index, gint64 extent, gint axis)
{
  const VastValue *extremes[2];
  guint count = 0;

  if (vast_scalar_check_fits (VAST_INTEGER (-extent - 1), index->dtype, NULL))
    extremes[count++] = vast_trace_reduce (trace, VAST_REDUCER_MINIMUM, index, G_MAXUINT64);
  if (vast_scalar_check_fits (VAST_INTEGER (extent), index->dtype, NULL))
    extremes[count++] = vast_trace_reduce (trace, VAST_REDUCER_MAXIMUM, index, G_MAXUINT64);
  /* Each status is a download from a device with its own memory. */
  if (count > 1 && trace->device != NULL && !trace->device->info.shares_host_memory)
    {
      extremes[0] = WHERE (BELOW (extremes[0], WHOLE (-extent)), extremes[0], extremes[1]);
      count = 1;
    }
  if (count > 0)
    vast_trace_check (
        trace, (VastCheck){ -extent, extent - 1, VAST_ERROR_INDEX, .shows_status = TRUE }, extremes,
        count, "index {} is out of range for axis %d, whose extent is %" G_GINT64_FORMAT, axis,
        extent);
  return count > 0;
}

/* Gives an index that is in range and does not count from the end. No later step runs if the check fails.
 * The index is clamped as well, since another thread may write to it after the check. */
static const VastValue *
check_index (VastTrace *trace, const VastValue *index, gint64 extent, gint axis)
{
  if (!vast_dtype_is_integer (index->dtype))
    vast_trace_fail (trace, VAST_ERROR_INDEX, "an array of %s is no index; it takes integers",
                     vast_dtype_get_name (index->dtype));
  if (extent == 0 && vast_layout_get_size (index->layout) > 0)
    vast_trace_fail (trace, VAST_ERROR_INDEX,
                     "any index is out of range for axis %d, which is empty", axis);
  if (trace->error != NULL || extent == VAST_UNKNOWN || vast_layout_get_size (index->layout) == 0)
    return index;

  gboolean is_signed = vast_dtype_get_kind (index->dtype) != VAST_KIND_UNSIGNED;

  index = CAST (index, index->dtype);
  if (index->dtype == VAST_DTYPE_UINT64)
    index = OF2 (MINIMUM, index, WHOLE (G_MAXINT64));

  gboolean is_checked = check_bounds (trace, index, extent, axis);

  /* As an unsigned number, a negative index is huge, and wraps to its place when the extent is added. */
  index = CAST (index, extent <= G_MAXINT32 ? VAST_DTYPE_UINT32 : VAST_DTYPE_UINT64);
  if (is_signed)
    index = OF2 (MINIMUM, index, PLUS (index, WHOLE (extent)));
  return is_checked ? OF2 (MINIMUM, index, WHOLE (extent - 1)) : index;
}

/* The indices broadcast together, and their axes replace those of the stars. */
static gboolean
select_in_view (VastTrace *trace, Selection *self, const VastStars *stars,
                const VastValue *const *indices, gboolean is_checked)
{
  const VastLayout *view = self->view->layout;
  VastLayout common = { .rank = 0 };
  guint64 starred = 0;

  for (gint i = 0; i < stars->count; i++)
    {
      if (!vast_layout_widen (&common, indices[i]->layout, NULL))
        return vast_fail (&trace->error, VAST_ERROR_INDEX,
                          "indices of the shapes %s and %s do not broadcast together",
                          VAST_SHAPE_TEXT (&common), VAST_SHAPE_TEXT (indices[i]->layout));
      starred |= VAST_AXIS (stars->axes[i]);
    }
  if (view->rank - stars->count + common.rank > VAST_MAX_RANK)
    return vast_fail (&trace->error, VAST_ERROR_INDEX, "the index gives more than %d axes",
                      VAST_MAX_RANK);

  self->shape.rank = view->rank - stars->count + common.rank;
  memcpy (self->shape.shape + stars->place, common.shape, common.rank * sizeof (gint64));
  for (gint axis = 0, n_kept = 0; axis < view->rank; axis++)
    if (!(starred >> axis & 1))
      {
        self->picks[axis] = (VastPick){ NULL, n_kept + (n_kept >= stars->place ? common.rank : 0) };
        self->shape.shape[self->picks[axis].axis] = view->shape[axis];
        n_kept++;
      }
  for (gint i = 0; i < stars->count; i++)
    {
      const VastValue *index =
          is_checked
              ? check_index (trace, indices[i], view->shape[stars->axes[i]], stars->source_axes[i])
              : indices[i];

      for (gint axis = stars->place + common.rank; axis < self->shape.rank; axis++)
        index = vast_trace_expand (trace, index, index->layout->rank);
      self->picks[stars->axes[i]].index = index;
    }
  return vast_trace_check_shape (trace, &self->shape);
}

static gboolean
is_masked (const VastCall *call)
{
  return call->routine == &vast_masked_routines[call->routine->variant];
}

/* The indices are the arrays of the call from @first on. */
static gboolean
read_selection (VastTrace *trace, const VastCall *call, const VastValue *const *arrays, guint first,
                Selection *self)
{
  VastLayout layout;
  VastStars stars;

  if (!vast_layout_select (arrays[0]->layout, vast_option_get_index (&call->options[0]), &layout,
                           &stars, &trace->error))
    return FALSE;
  if ((guint) stars.count != vast_call_count_arrays (call) - first)
    return vast_fail (&trace->error, VAST_ERROR_INDEX, "the index has %d stars for %u arrays",
                      stars.count, vast_call_count_arrays (call) - first);
  self->view = vast_trace_view (trace, arrays[0], &layout);
  return select_in_view (trace, self, &stars, arrays + first, !is_masked (call));
}

static const VastValue *
lower_select (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  Selection self;

  return read_selection (trace, call, arrays, 1, &self)
             ? vast_trace_pick (trace, self.view, &self.shape, self.picks)
             : NULL;
}

static const VastValue *
lower_take (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  Selection self = { arrays[0] };
  gint axis = 0;

  if (!vast_option_get_axis (&call->options[0], trace, arrays[0]->layout->rank, &axis)
      || !select_in_view (trace, &self, &(VastStars){ 1, { axis }, { axis }, axis }, arrays + 1,
                          TRUE))
    return NULL;
  return vast_trace_pick (trace, self.view, &self.shape, self.picks);
}

VAST_ROUTINE (take, lower_take, 2, .array_names = "x, indices",
              .options = { { "axis", VAST_OPTION_INTEGER, TRUE } });

/**
 * vast_take:
 * @x: an array
 * @indices: integers, which may count from the end
 * @axis: an axis, which may count from the end
 * @error: return location for an error
 *
 * Picks positions along an axis, which the axes of @indices replace.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_take (VastArray *x, VastArray *indices, gint64 axis, GError **error)
{
  VastCall call = { vast_take_routine, { VAST_INTEGER_OPTION (axis) } };

  return vast_dispatch (&call, NULL, VAST_ARRAYS (x, indices), error);
}

static const VastValue *
lower_take_along_axis (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  VastLayout shape = *arrays[0]->layout;
  VastPick picks[VAST_MAX_RANK];
  gint axis = 0;

  if (arrays[1]->layout->rank != shape.rank)
    vast_trace_fail (trace, VAST_ERROR_VALUE, "the indices have %d axes, and the array %d",
                     arrays[1]->layout->rank, shape.rank);
  if (!vast_option_get_axis (&call->options[0], trace, shape.rank, &axis))
    return NULL;
  vast_picks_init (picks, shape.rank);
  picks[axis].index = check_index (trace, arrays[1], shape.shape[axis], axis);
  shape.shape[axis] = 1;
  vast_layout_widen (&shape, arrays[1]->layout, vast_trace_get_error (trace));
  return vast_trace_pick (trace, arrays[0], &shape, picks);
}

VAST_ROUTINE (take_along_axis, lower_take_along_axis, 2, .array_names = "x, indices",
              .options = { { "axis", VAST_OPTION_INTEGER, TRUE } });

/**
 * vast_take_along_axis:
 * @x: an array
 * @indices: integers, with as many axes as @x
 * @axis: an axis, which may count from the end
 * @error: return location for an error
 *
 * Picks other positions along an axis for each line of an array, such as those that
 * [func@Vast.argsort] gives.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
vast_take_along_axis (VastArray *x, VastArray *indices, gint64 axis, GError **error)
{
  VastCall call = { vast_take_along_axis_routine, { VAST_INTEGER_OPTION (axis) } };

  return vast_dispatch (&call, NULL, VAST_ARRAYS (x, indices), error);
}

/* One work-item keeps the order of equal offsets by itself. Sums that lose their fractions must keep it too, so a
 * GPU sorts the offsets, and gives each to one work-item. */
static void
scatter_reals (VastTrace *trace, VastScatter kind, const VastValue *target,
               const VastValue *offsets, const VastValue *values)
{
  gint64 count = offsets->layout->shape[0];
  gboolean has_one_value = values->layout->shape[0] == 1,
           has_groups = vast_trace_has_groups (trace);
  gboolean is_unordered = kind == VAST_SCATTER_ASSIGN_DISTINCT
                          || (kind == VAST_SCATTER_ASSIGN && has_one_value && has_groups);
  gboolean assigns = kind == VAST_SCATTER_ASSIGN && count <= VAST_MAX_GROUP_ASSIGNMENT;

  if (has_groups && !is_unordered && (assigns || kind == VAST_SCATTER_ADD))
    {
      (assigns ? vast_groups_assign : vast_groups_add) (trace, target, offsets, values);
      return;
    }

  gboolean sorts = has_groups && !is_unordered;
  gint64 span = is_unordered || sorts ? vast_trace_choose_span (trace, count, SCATTER_SPAN) : count;
  VastPick order = { NULL };

  if (sorts)
    offsets = vast_lower_sort (trace, offsets, FALSE, has_one_value ? NULL : &order.index);
  if (order.index != NULL)
    values = vast_trace_pick (trace, values, values->layout, &order);
  vast_trace_scatter_values (
      trace, target->dtype, vast_divide_up (count, span),
      (VastScatterValues){ .target = target,
                           .offsets = offsets,
                           .values = values,
                           .count = count,
                           .span = span,
                           .step = !has_one_value,
                           .adds = kind == VAST_SCATTER_ADD || kind == VAST_SCATTER_ADD_WHOLE,
                           .truncates = kind == VAST_SCATTER_ADD_WHOLE });
}

/* Gives @value dense and in memory that a write to @target leaves alone. It copies only if it must. */
static const VastValue *
isolate (VastTrace *trace, const VastValue *value, VastDType dtype, const VastLayout *shape,
         const VastValue *target)
{
  const VastStorage *storage = *value->variable;
  gboolean will_do =
      storage->kind == VAST_STORAGE_INPUT && storage->group != (*target->variable)->group
      && value->dtype == dtype && !vast_dtype_is_complex (dtype)
      && vast_layout_is_contiguous (value->layout) && value->layout->rank == shape->rank
      && memcmp (value->layout->shape, shape->shape, shape->rank * sizeof (gint64)) == 0;

  return will_do ? value : vast_trace_fill (trace, value, dtype, shape);
}

void
vast_lower_scatter (VastTrace *trace, VastScatter kind, const VastValue *target,
                    const VastLayout *shape, const VastPick *picks, const VastValue *values)
{
  gboolean is_complex = vast_dtype_is_complex (target->dtype);

  if (target->read_only)
    vast_trace_fail (trace, VAST_ERROR_VALUE, "the destination is read-only");
  if (kind == VAST_SCATTER_ADD && target->dtype == VAST_DTYPE_BOOL)
    vast_trace_fail (trace, VAST_ERROR_TYPE, "it cannot add to bools");
  if (kind == VAST_SCATTER_ADD)
    vast_dtype_check_takes (target->dtype,
                            values->is_weak ? vast_value_promote (target, values) : values->dtype,
                            vast_trace_get_error (trace));

  values = isolate (trace, values, target->dtype,
                    vast_layout_get_size (values->layout) == 1 ? values->layout : shape, target);
  if (vast_trace_only_infers (trace, shape))
    return;

  const VastValue *offsets = vast_trace_locate (
      trace, is_complex ? vast_trace_part (trace, target, FALSE) : target, shape, picks);

  offsets = vast_trace_flatten (trace, isolate (trace, offsets, VAST_DTYPE_INT64, shape, target));
  values = vast_trace_flatten (trace, values);
  if (!is_complex)
    scatter_reals (trace, kind, target, offsets, values);
  for (gint part = 0; is_complex && part < 2; part++)
    scatter_reals (trace, kind, vast_trace_part (trace, target, part), offsets,
                   vast_trace_part (trace, values, part));
}

/* As in NumPy, each sum is computed in floats and then converted. Only the selected elements make that round
 * trip, which would cost a large integer its last digits. */
static void
add_floats_to_integers (VastTrace *trace, const Selection *self, const VastValue *values)
{
  const VastValue *sums =
      vast_trace_copy (trace, self->view, vast_value_promote (self->view, values));

  vast_lower_scatter (trace, VAST_SCATTER_ADD_WHOLE, sums, &self->shape, self->picks, values);
  vast_lower_scatter (trace, VAST_SCATTER_ASSIGN, self->view, &self->shape, self->picks,
                      vast_trace_pick (trace, sums, &self->shape, self->picks));
}

static const VastValue *
lower_write_at (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  VastScatter kind = call->routine->variant == VAST_SELECTION_ADD_AT ? VAST_SCATTER_ADD
                     : is_masked (call)                              ? VAST_SCATTER_ASSIGN_DISTINCT
                                                                     : VAST_SCATTER_ASSIGN;
  Selection self;

  if (!read_selection (trace, call, arrays, 2, &self))
    return arrays[0];

  const VastValue *values = vast_trace_drop_leading_axes (trace, arrays[1], self.shape.rank);

  if (kind == VAST_SCATTER_ADD && vast_dtype_is_integer (self.view->dtype)
      && vast_dtype_is_float (values->dtype))
    add_floats_to_integers (trace, &self, values);
  else
    vast_lower_scatter (trace, kind, self.view, &self.shape, self.picks, values);
  return arrays[0];
}

static const VastValue *
lower_assign_where (VastTrace *trace, const VastCall *call, const VastValue *const *arrays)
{
  vast_trace_write (trace, arrays[0],
                    WHERE (arrays[2], CAST (arrays[1], arrays[0]->dtype), arrays[0]));
  return arrays[0];
}

VAST_ROUTINE (assign_where, lower_assign_where, 3, .effect = VAST_EFFECT_WRITE,
              .array_names = "destination, value, condition");

#define INDEXED(id, name, lower, n_arrays, own_effect, names)                    \
  [VAST_SELECTION_##id] = { name,                                                \
                            lower,                                               \
                            n_arrays,                                            \
                            .effect = (own_effect),                              \
                            .variant = VAST_SELECTION_##id,                      \
                            .array_names = (names),                              \
                            .options = { { "index", VAST_OPTION_INDEX, TRUE } }, \
                            .takes_list = TRUE }
#define INDEXED_ROUTINES                                                       \
  INDEXED (SELECT, "select", lower_select, 2, VAST_EFFECT_NONE, "x, indices"), \
      INDEXED (ASSIGN_AT, "assign_at", lower_write_at, 3, VAST_EFFECT_WRITE,   \
               "destination, value, indices"),                                 \
      INDEXED (ADD_AT, "add_at", lower_write_at, 3, VAST_EFFECT_WRITE,         \
               "destination, value, indices")

const VastRoutine vast_masked_routines[] = { INDEXED_ROUTINES };

const VastRoutine vast_selection_routines[] = {
  INDEXED_ROUTINES,
  { NULL },
};
