/* Which steps of a plan must follow which, and the streams that let the others overlap. */

#include "vast/compiler/plan-private.h"

/* Past this many, the oldest accesses to a group count as touching all of it. */
#define MAX_HISTORY 64

/* Steps come in rounds of this many, and overlap only with those of the round before. Streams that ran further
 * apart could not reuse each other's temporaries. */
#define ROUND_LENGTH 4

typedef struct
{
  gint step;
  gboolean writes;
  gboolean is_input;
  gboolean is_fused;
  gboolean is_whole; /* else it touches only its layout */
  VastLayout layout;
  gint64 origin;
  gint64 item_size;
  gint64 start; /* its bytes lie from here to before the end */
  gint64 end;
} Touch;

/* The accesses to the memory of one group of buffers. */
typedef struct
{
  gint last_write; /* in the whole plan */
  GPtrArray *touches;
  gint forgotten[VAST_STREAMS]; /* for each stream, the last step that has left the list */
} History;

static gboolean
may_meet (const Touch *a, const Touch *b)
{
  return a->is_whole || b->is_whole
         || (a->start < b->end && b->start < a->end
             && vast_regions_may_overlap ((VastRegion){ &a->layout, a->origin, a->item_size },
                                          (VastRegion){ &b->layout, b->origin, b->item_size }));
}

static gboolean
is_same_place (const Touch *a, const Touch *b)
{
  return a->start == b->start && a->is_whole == b->is_whole && a->origin == b->origin
         && a->item_size == b->item_size && vast_layout_equal (&a->layout, &b->layout);
}

static void
lay_out_access (Touch *touch, const VastAccess *access, const VastKernel *kernel)
{
  VastAxisSet axes = vast_access_get_axes (access, kernel);

  touch->layout.offset = access->offset;
  touch->is_whole |= access->is_indexed || __builtin_popcountll (axes) > VAST_MAX_RANK;
  VAST_FOR_EACH_AXIS (axis, touch->is_whole ? 0 : axes)
    vast_layout_append (&touch->layout, kernel->axes[axis].extent, access->strides[axis]);
}

static Touch *
describe_touch (const VastPlan *self, gint index, guint number)
{
  const VastStep *step = vast_plan_get_step (self, index);
  const VastBufferUse *use = &g_array_index (step->uses, VastBufferUse, number);
  const VastPlanBuffer *buffer = vast_plan_get_buffer (self, use->buffer);
  Touch *touch = g_new0 (Touch, 1);

  touch->step = index;
  touch->writes = use->writes;
  touch->is_input = use->buffer < (gint) self->n_inputs;
  touch->is_fused = step->kind == VAST_STEP_KERNEL;
  touch->is_whole = buffer->holds_parts;
  touch->origin = buffer->origin;
  touch->item_size = buffer->item_size;
  if (use->access != NULL)
    lay_out_access (touch, use->access, step->kernel);
  else
    touch->layout = *use->layout;
  vast_layout_get_bounds (&touch->layout, &touch->start, &touch->end);
  touch->start = touch->origin + touch->start * touch->item_size;
  touch->end = touch->origin + (touch->end + 1) * touch->item_size;
  return touch;
}

static void
follow (VastStep *step, gint earlier)
{
  for (guint i = 0; i < step->follows->len; i++)
    if (g_array_index (step->follows, gint, i) == earlier)
      return;
  if (earlier != VAST_NO_STEP)
    g_array_append_val (step->follows, earlier);
}

/* The steps that fill parts of one temporary stay in order, so that it can take the memory of an earlier one. So
 * do neighbouring fused kernels that write to one input, such as the pieces of a peeled kernel. */
static gboolean
must_follow (const Touch *earlier, const Touch *touch)
{
  gboolean are_neighbours =
      earlier->is_fused && touch->is_fused && earlier->step == touch->step - 1;

  if (earlier->writes && touch->writes && (!touch->is_input || are_neighbours))
    return TRUE;
  return (earlier->writes || touch->writes) && may_meet (earlier, touch);
}

/* Takes over @touch. A write stands in for earlier accesses to the same elements, since it follows them. */
static void
note_touch (VastPlan *self, History *history, Touch *touch)
{
  VastStep *step = vast_plan_get_step (self, touch->step);
  GPtrArray *touches = history->touches;
  gint followed[VAST_STREAMS];

  for (guint stream = 0; stream < VAST_STREAMS; stream++)
    follow (step, followed[stream] = history->forgotten[stream]);
  for (guint i = touches->len; i-- > 0;)
    {
      const Touch *earlier = touches->pdata[i];

      /* Following a step implies following all before it on its stream, so they need no test. */
      if (earlier->step < touch->step
          && earlier->step > followed[vast_plan_get_step (self, earlier->step)->stream]
          && must_follow (earlier, touch))
        {
          follow (step, earlier->step);
          followed[vast_plan_get_step (self, earlier->step)->stream] = earlier->step;
        }
      if (touch->writes && is_same_place (earlier, touch))
        g_ptr_array_remove_index (touches, i);
    }
  while (touches->len >= MAX_HISTORY && ((Touch *) touches->pdata[0])->step < touch->step)
    {
      gint oldest = ((Touch *) touches->pdata[0])->step;

      history->forgotten[vast_plan_get_step (self, oldest)->stream] = oldest;
      g_ptr_array_remove_index (touches, 0);
    }
  if (touch->writes || touch->step < history->last_write)
    g_ptr_array_add (touches, touch);
  else
    g_free (touch);
}

/* Notes that @earlier, and so all before that, ends before the step. */
static void
join (VastStep *self, const VastPlan *plan, gint earlier)
{
  if (earlier == VAST_NO_STEP)
    return;

  const VastStep *other = vast_plan_get_step (plan, earlier);

  for (guint stream = 0; stream < VAST_STREAMS; stream++)
    self->preceded_by[stream] = MAX (
        self->preceded_by[stream], stream == other->stream ? earlier : other->preceded_by[stream]);
}

/* A step continues a stream whose last step it must follow anyway, else takes the one longest at rest. */
static void
choose_stream (VastPlan *self, gint index, gint *tails)
{
  VastStep *step = vast_plan_get_step (self, index);

  for (guint stream = 0; stream < VAST_STREAMS; stream++)
    step->preceded_by[stream] = VAST_NO_STEP;
  for (guint i = 0; i < step->follows->len; i++)
    join (step, self, g_array_index (step->follows, gint, i));

  for (guint stream = 0; stream < VAST_STREAMS; stream++)
    {
      if (tails[stream] != VAST_NO_STEP && tails[stream] == step->preceded_by[stream])
        {
          step->stream = stream;
          break;
        }
      step->stream = tails[stream] < tails[step->stream] ? stream : step->stream;
    }
  join (step, self, tails[step->stream]);
  tails[step->stream] = index;
}

/* @settled has, for each stream, its last step before the previous round. */
static void
limit_overlap (VastPlan *self, VastStep *step, const gint *settled)
{
  for (guint stream = 0; stream < VAST_STREAMS; stream++)
    if (step->preceded_by[stream] < settled[stream])
      {
        follow (step, settled[stream]);
        join (step, self, settled[stream]);
      }
}

static History *
find_history (const VastPlan *self, History **histories, const VastBufferUse *use)
{
  return histories[vast_plan_get_buffer (self, use->buffer)->group];
}

/* Memory that no step writes needs none. */
static History **
start_histories (const VastPlan *self)
{
  History **histories = g_new0 (History *, self->buffers->len);

  for (guint i = 0; i < self->steps->len; i++)
    VAST_FOR_EACH_USE (use, vast_plan_get_step (self, i))
      {
        History **history = &histories[vast_plan_get_buffer (self, use->buffer)->group];

        if (use->writes && *history == NULL)
          {
            *history = g_new (History, 1);
            (*history)->touches = g_ptr_array_new_with_free_func (g_free);
            memset ((*history)->forgotten, VAST_NO_STEP, sizeof (*history)->forgotten);
          }
        if (use->writes)
          (*history)->last_write = (gint) i;
      }
  return histories;
}

void
vast_plan_order_steps (VastPlan *self)
{
  g_autofree History **histories = start_histories (self);
  gint
      tails[3]
           [VAST_STREAMS]; /* now, at the start of this round, and at the start of the one before */

  memset (tails, VAST_NO_STEP, sizeof tails);
  for (gint i = 0; i < (gint) self->steps->len; i++)
    {
      const GArray *uses = vast_plan_get_step (self, i)->uses;

      for (guint k = 0; k < uses->len; k++)
        {
          History *history =
              find_history (self, histories, &g_array_index (uses, VastBufferUse, k));

          if (history != NULL)
            note_touch (self, history, describe_touch (self, i, k));
        }
      if (i % ROUND_LENGTH == 0)
        memmove (tails[1], tails[0], 2 * sizeof tails[0]);
      choose_stream (self, i, tails[0]);
      limit_overlap (self, vast_plan_get_step (self, i), tails[2]);
    }
  for (guint i = 0; i < self->buffers->len; i++)
    if (histories[i] != NULL)
      {
        g_ptr_array_unref (histories[i]->touches);
        g_free (histories[i]);
      }
}
