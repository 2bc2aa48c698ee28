/* Which steps of a plan must follow which, and the streams that let the others overlap. */

#include "vast/compiler/plan-private.h"

/* Past this many, the oldest accesses to a group count as touching all of it. */
#define MAX_HISTORY 64

typedef struct
{
  gint step;
  gboolean writes;
  gboolean is_whole; /* else it touches only its layout */
  VastLayout layout;
  gint64 origin;
  gint64 item_size;
} Touch;

/* The accesses to the memory of one group of buffers. */
typedef struct
{
  gint last_write; /* in the whole plan */
  GArray *touches;
  gint forgotten[VAST_STREAMS]; /* for each stream, the last step that has left the list */
} History;

static gboolean
may_meet (const Touch *a, const Touch *b)
{
  return a->is_whole || b->is_whole
         || vast_regions_may_overlap ((VastRegion){ &a->layout, a->origin, a->item_size },
                                      (VastRegion){ &b->layout, b->origin, b->item_size });
}

static gboolean
is_same_place (const Touch *a, const Touch *b)
{
  return a->is_whole == b->is_whole && a->origin == b->origin && a->item_size == b->item_size
         && vast_layout_equal (&a->layout, &b->layout);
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

static Touch
describe_touch (const VastPlan *self, gint index, guint number)
{
  const VastStep *step = vast_plan_get_step (self, index);
  const VastBufferUse *use = &g_array_index (step->uses, VastBufferUse, number);
  const VastPlanBuffer *buffer = vast_plan_get_buffer (self, use->buffer);
  Touch touch = { .step = index,
                  .writes = use->writes,
                  .is_whole = buffer->holds_parts,
                  .origin = buffer->origin,
                  .item_size = buffer->item_size };

  if (use->access != NULL)
    lay_out_access (&touch, use->access, step->kernel);
  else
    touch.layout = *use->layout;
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

/* A write stands in for earlier accesses to the same elements, since it follows them. */
static void
note_touch (VastPlan *self, History *history, const Touch *touch)
{
  VastStep *step = vast_plan_get_step (self, touch->step);

  for (guint stream = 0; stream < VAST_STREAMS; stream++)
    follow (step, history->forgotten[stream]);
  for (guint i = history->touches->len; i-- > 0;)
    {
      const Touch *earlier = &g_array_index (history->touches, Touch, i);

      if (earlier->step != touch->step && (earlier->writes || touch->writes)
          && may_meet (earlier, touch))
        follow (step, earlier->step);
      if (touch->writes && is_same_place (earlier, touch))
        g_array_remove_index (history->touches, i);
    }
  if (touch->writes || touch->step < history->last_write)
    g_array_append_val (history->touches, *touch);

  while (history->touches->len > MAX_HISTORY
         && g_array_index (history->touches, Touch, 0).step < touch->step)
    {
      gint oldest = g_array_index (history->touches, Touch, 0).step;

      history->forgotten[vast_plan_get_step (self, oldest)->stream] = oldest;
      g_array_remove_index (history->touches, 0);
    }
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
            (*history)->touches = g_array_new (FALSE, FALSE, sizeof (Touch));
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
  gint tails[VAST_STREAMS];

  memset (tails, VAST_NO_STEP, sizeof tails);
  for (gint i = 0; i < (gint) self->steps->len; i++)
    {
      const GArray *uses = vast_plan_get_step (self, i)->uses;

      for (guint k = 0; k < uses->len; k++)
        {
          History *history =
              find_history (self, histories, &g_array_index (uses, VastBufferUse, k));

          if (history != NULL)
            note_touch (self, history, (Touch[]){ describe_touch (self, i, k) });
        }
      choose_stream (self, i, tails);
    }
  for (guint i = 0; i < self->buffers->len; i++)
    if (histories[i] != NULL)
      {
        g_array_unref (histories[i]->touches);
        g_free (histories[i]);
      }
}
