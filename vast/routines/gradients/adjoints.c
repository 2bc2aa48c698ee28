/* The gradient for a storage, as the sum of the gradients for its views.
 *
 * A term for most of the storage is padded with zeros and added to the whole, which fuses with the other terms. A
 * term for a small part is added in place, so that a loop over elements takes linear time. */

#include "vast/ir/formula-private.h"
#include "vast/routines/gradients/sweep-private.h"

/* A part counts as small if the whole is more than this many times as large. */
#define MAX_PADDING_RATIO 2

/* Elements of an adjoint, and a value of the same shape. */
typedef struct
{
  VastLayout place;
  VastLayout value;
} Piece;

/* Where a piece lies, if the adjoint is seen as a dense array of the shape @frame. */
typedef struct
{
  VastLayout frame;
  gint64 starts[VAST_MAX_RANK];
  VastLayout value; /* with the axes of the frame */
} Box;

/* Drops the axes of extent 1, makes the strides of the place positive, and sorts them from the largest. */
static Piece
normalize (const VastAdjoint *self, const VastLayout *place, const VastLayout *value)
{
  Piece piece = { { .offset = place->offset - self->lowest }, { .offset = value->offset } };

  for (gint axis = 0; axis < place->rank; axis++)
    {
      gint64 extent = place->shape[axis], sign = place->strides[axis] < 0 ? -1 : 1;
      gint at = piece.place.rank;

      if (extent == 1)
        continue;
      piece.place.offset += sign < 0 ? (extent - 1) * place->strides[axis] : 0;
      piece.value.offset += sign < 0 ? (extent - 1) * value->strides[axis] : 0;
      for (; at > 0 && piece.place.strides[at - 1] < sign * place->strides[axis]; at--)
        {
          piece.place.shape[at] = piece.value.shape[at] = piece.place.shape[at - 1];
          piece.place.strides[at] = piece.place.strides[at - 1];
          piece.value.strides[at] = piece.value.strides[at - 1];
        }
      piece.place.shape[at] = piece.value.shape[at] = extent;
      piece.place.strides[at] = sign * place->strides[axis];
      piece.value.strides[at] = sign * value->strides[axis];
      piece.value.rank = ++piece.place.rank;
    }
  return piece;
}

static gboolean
is_large (const VastAdjoint *self, const VastLayout *layout)
{
  return vast_layout_get_size (layout) >= self->size / MAX_PADDING_RATIO;
}

static gboolean
find_box (const VastAdjoint *self, const Piece *piece, Box *box)
{
  gint64 outer = self->size, rest = piece->place.offset;

  box->frame.rank = box->value.rank = 0;
  box->value.offset = piece->value.offset;
  for (gint axis = 0; outer > 1; axis++)
    {
      gboolean is_own = axis < piece->place.rank;
      gint64 stride = is_own ? piece->place.strides[axis] : 1;
      gint64 extent = is_own ? piece->place.shape[axis] : 1;

      if (axis == VAST_MAX_RANK || outer % stride != 0 || rest / stride + extent > outer / stride)
        return FALSE;
      box->starts[axis] = rest / stride;
      vast_layout_append (&box->frame, outer / stride, stride);
      vast_layout_append (&box->value, extent, is_own ? piece->value.strides[axis] : 0);
      rest %= stride;
      outer = stride;
    }
  box->frame.offset = 0;
  return box->frame.rank >= piece->place.rank;
}

/* Gives the mask of a box, or NULL if that is the whole frame. @picks finds the nearest element of the box. */
static const VastValue *
mark_box (VastTrace *trace, const Box *box, VastPick *picks)
{
  const VastValue *is_inside = NULL;

  vast_picks_init (picks, box->frame.rank);
  for (gint axis = 0; axis < box->frame.rank; axis++)
    if (box->value.shape[axis] < box->frame.shape[axis])
      {
        const VastValue *positions =
            vast_trace_positions (trace, &box->frame, axis, -box->starts[axis]);

        picks[axis].index =
            OF2 (MINIMUM, OF2 (MAXIMUM, positions, WHOLE (0)), WHOLE (box->value.shape[axis] - 1));
        positions = IS (positions, picks[axis].index);
        is_inside = is_inside != NULL ? OF2 (LOGICAL_AND, is_inside, positions) : positions;
      }
  return is_inside;
}

static const VastValue *
reshape_sum (VastTrace *trace, const VastAdjoint *self, const VastLayout *shape)
{
  return vast_trace_reshape (trace, self->sum.value, shape->shape, shape->rank);
}

/* @layout counts from the first element of the adjoint, whose sum is dense. */
static const VastValue *
view_sum (VastTrace *trace, const VastAdjoint *self, VastLayout layout)
{
  layout.offset += self->sum.value->layout->offset;
  return vast_trace_view (trace, self->sum.value, &layout);
}

static void
make_own (VastTrace *trace, VastAdjoint *self)
{
  if (self->sum.value == NULL)
    self->sum = (VastCotangent){
      vast_trace_fill (trace, WHOLE (0), self->dtype, &(VastLayout){ 1, 0, { self->size } }), TRUE
    };
  else if (!self->is_own)
    self->sum.value = vast_trace_copy (trace, self->sum.value, self->dtype);
  self->is_own = TRUE;
}

static void
clear_hole (VastTrace *trace, VastAdjoint *self)
{
  const VastLayout *hole = g_steal_pointer (&self->hole);
  VastPick picks[VAST_MAX_RANK];
  Box box;

  if (hole == NULL)
    return;

  Piece piece = normalize (self, hole, hole);

  self->sum.has_gaps = TRUE;
  if (vast_layout_get_size (hole) == self->size)
    self->sum.value = NULL;
  else if (is_large (self, hole) && find_box (self, &piece, &box))
    {
      self->sum.value =
          WHERE (mark_box (trace, &box, picks), WHOLE (0), reshape_sum (trace, self, &box.frame));
      self->is_own = TRUE;
    }
  else
    {
      make_own (trace, self);
      vast_trace_write (trace, view_sum (trace, self, piece.place), WHOLE (0));
    }
}

static void
add_box (VastTrace *trace, VastAdjoint *self, const Box *box, const VastValue *value)
{
  VastPick picks[VAST_MAX_RANK];
  const VastValue *is_inside = mark_box (trace, box, picks);

  value = vast_trace_view (trace, value, &box->value);
  if (is_inside != NULL)
    value = WHERE (is_inside, vast_trace_pick (trace, value, &box->frame, picks), WHOLE (0));
  self->is_own = self->sum.value != NULL || is_inside != NULL;
  self->sum.has_gaps |= is_inside != NULL && self->sum.value == NULL;
  self->sum.value =
      self->sum.value != NULL ? PLUS (reshape_sum (trace, self, &box->frame), value) : value;
}

/* The shorter of two axes that may reach the same element, as those of sliding windows do, or -1. */
static gint
find_overlapping_axis (const VastLayout *place)
{
  gint64 reach = 0;

  for (gint axis = place->rank - 1; axis >= 0; axis--)
    {
      if (place->strides[axis] <= reach)
        return place->shape[axis] < place->shape[axis + 1] ? axis : axis + 1;
      reach += (place->shape[axis] - 1) * place->strides[axis];
    }
  return -1;
}

static void
add_in_place (VastTrace *trace, VastAdjoint *self, const Piece *piece, const VastValue *value)
{
  gint axis = find_overlapping_axis (&piece->place);

  for (gint64 i = 0; axis >= 0 && trace->error == NULL && i < piece->place.shape[axis]; i++)
    {
      Piece part;

      vast_layout_drop_axes (&piece->place, VAST_AXIS (axis), &part.place);
      vast_layout_drop_axes (&piece->value, VAST_AXIS (axis), &part.value);
      part.place.offset += i * piece->place.strides[axis];
      part.value.offset += i * piece->value.strides[axis];
      add_in_place (trace, self, &part, value);
    }
  if (axis >= 0)
    return;
  make_own (trace, self);

  const VastValue *target = view_sum (trace, self, piece->place);

  vast_trace_write (trace, target, PLUS (target, vast_trace_view (trace, value, &piece->value)));
}

static gboolean
have_same_elements (const VastLayout *a, const VastLayout *b)
{
  gboolean same = a->rank == b->rank && a->offset == b->offset;

  for (gint axis = 0; same && axis < a->rank; axis++)
    same = a->shape[axis] == b->shape[axis]
           && (a->shape[axis] == 1 || a->strides[axis] == b->strides[axis]);
  return same;
}

void
vast_adjoint_add (VastTrace *trace, VastAdjoint *self, const VastLayout *layout, VastCotangent term)
{
  VastLayout place = *layout;
  guint64 repeated = 0;
  Box box;

  if (term.value == NULL || trace->error != NULL || vast_layout_get_size (layout) == 0)
    return;

  const VastValue *value = vast_trace_broadcast (trace, CAST (term.value, self->dtype), layout);

  if (self->hole != NULL && *value->variable == *self->taken->variable
      && have_same_elements (layout, self->hole)
      && have_same_elements (value->layout, self->taken->layout))
    {
      self->hole = NULL;
      return;
    }
  clear_hole (trace, self);
  for (gint axis = 0; axis < place.rank; axis++)
    if (place.strides[axis] == 0 && place.shape[axis] > 1)
      repeated |= VAST_AXIS (axis), place.shape[axis] = 1;
  if (repeated != 0)
    value = vast_trace_reduce (trace, VAST_REDUCER_ADD, value, repeated);
  if (trace->error != NULL)
    return;

  Piece piece = normalize (self, &place, value->layout);

  if (is_large (self, &place) && find_box (self, &piece, &box))
    add_box (trace, self, &box, value);
  else
    add_in_place (trace, self, &piece, value);
  self->sum.has_gaps |= term.has_gaps;
}

VastCotangent
vast_adjoint_read (VastTrace *trace, VastAdjoint *self, const VastLayout *layout)
{
  VastLayout place = *layout;

  clear_hole (trace, self);
  if (self->sum.value == NULL || trace->error != NULL || vast_layout_get_size (layout) == 0)
    return (VastCotangent){ NULL };
  place.offset -= self->lowest;
  if (vast_layout_get_size (layout) == self->size && vast_layout_is_contiguous (layout))
    {
      self->is_own = FALSE;
      return (VastCotangent){ reshape_sum (trace, self, layout), self->sum.has_gaps };
    }
  if (!vast_layout_is_contiguous (self->sum.value->layout))
    make_own (trace, self);

  const VastValue *part = view_sum (trace, self, place);

  /* The sum may be written again only if no view of it lives on. */
  if (is_large (self, layout))
    self->is_own = FALSE;
  return (VastCotangent){ self->is_own ? vast_trace_copy (trace, part, self->dtype) : part,
                          self->sum.has_gaps };
}

VastCotangent
vast_adjoint_take (VastTrace *trace, VastAdjoint *self, const VastLayout *layout)
{
  VastCotangent part = vast_adjoint_read (trace, self, layout);

  self->taken = part.value;
  self->hole = part.value != NULL ? layout : NULL;
  return part;
}

const VastValue *
vast_adjoint_open (VastTrace *trace, VastAdjoint *self)
{
  clear_hole (trace, self);
  make_own (trace, self);
  return vast_trace_flatten (trace, self->sum.value);
}
