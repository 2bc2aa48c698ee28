#include "vast/memory/ordering/streams-private.h"

/* The events of a submission while it is enqueued. */
typedef struct
{
  VastQueue *queue;
  const VastWork *work;
  GPtrArray *before;             /* what each stream waits for first */
  VastEvent **events;            /* of each command that has one */
  VastEvent *ends[VAST_STREAMS]; /* of the last command on each stream but the first */
  gboolean has_begun[VAST_STREAMS];
} Streams;

static gboolean
enqueue_on_stream (Streams *streams, guint index, gboolean is_last, GError **error)
{
  const VastCommand *command = &streams->work->commands[index];
  g_autoptr (GPtrArray) after = NULL;

  for (guint stream = 0; stream < VAST_STREAMS; stream++)
    if (command->follows[stream] > 0 && command->follows[stream] <= index)
      {
        after = after != NULL ? after : g_ptr_array_new ();
        g_ptr_array_add (after, streams->events[index - command->follows[stream]]);
      }
  if (after != NULL && !streams->has_begun[command->stream])
    g_ptr_array_extend (after, streams->before, NULL, NULL);

  if (!vast_queue_enqueue (
          vast_queue_get_stream (streams->queue, command->stream), command,
          after != NULL || streams->has_begun[command->stream] ? after : streams->before,
          is_last || command->signals || command->stream > 0 ? &streams->events[index] : NULL,
          error))
    return FALSE;
  streams->has_begun[command->stream] = TRUE;
  if (command->stream > 0)
    streams->ends[command->stream] = streams->events[index];
  if (command->signals && streams->work->signals != NULL)
    g_ptr_array_add (streams->work->signals, g_object_ref (streams->events[index]));
  return TRUE;
}

static gboolean
enqueue_on_streams (VastQueue *queue, const VastWork *work, GPtrArray *given, VastEvent **event,
                    guint *n_enqueued, GError **error)
{
  g_autoptr (GPtrArray) before = given != NULL ? g_ptr_array_ref (given) : vast_events_new ();
  g_autofree VastEvent **events = g_new0 (VastEvent *, work->n_commands);
  Streams streams = { .queue = queue, .work = work, .before = before, .events = events };
  gboolean succeeded = TRUE, needs_join = FALSE;

  for (guint i = 0; succeeded && i < work->n_commands; i++)
    *n_enqueued += succeeded = enqueue_on_stream (&streams, i, i + 1 == work->n_commands, error);
  for (guint stream = 1; stream < VAST_STREAMS; stream++)
    if (streams.ends[stream] != NULL)
      {
        g_ptr_array_add (before, g_object_ref (streams.ends[stream]));
        needs_join = TRUE;
      }

  if (succeeded && !needs_join)
    *event = g_steal_pointer (&events[work->n_commands - 1]);
  else
    succeeded &= vast_queue_enqueue (queue, &(VastCommand){ .kind = VAST_COMMAND_MARK }, before,
                                     event, succeeded ? error : NULL);
  for (guint i = 0; i < work->n_commands; i++)
    g_clear_object (&events[i]);
  return succeeded;
}

static gboolean
enqueue_in_order (VastQueue *queue, const VastWork *work, GPtrArray *before, VastEvent **event,
                  guint *n_enqueued, GError **error)
{
  gboolean succeeded = TRUE;

  for (guint i = 0; succeeded && i < work->n_commands; i++)
    {
      gboolean signals = work->commands[i].signals && work->signals != NULL;

      g_clear_object (event);
      succeeded = vast_queue_enqueue (queue, &work->commands[i], i == 0 ? before : NULL,
                                      signals || i + 1 == work->n_commands ? event : NULL, error);
      *n_enqueued += succeeded;
      if (succeeded && signals)
        g_ptr_array_add (work->signals, g_object_ref (*event));
    }
  if (*event == NULL)
    succeeded &= vast_queue_enqueue (queue, &(VastCommand){ .kind = VAST_COMMAND_MARK }, before,
                                     event, succeeded ? error : NULL);
  return succeeded;
}

/* Commands that the waiting thread runs cannot overlap, so they take one stream. */
gboolean
vast_enqueue_work (VastQueue *queue, const VastWork *work, GPtrArray *before, VastEvent **event,
                   guint *n_enqueued, GError **error)
{
  gboolean overlaps =
      work->n_commands > 0 && !queue->is_first_tier && !vast_queue_is_blocking (queue);

  return (overlaps ? enqueue_on_streams : enqueue_in_order) (queue, work, before, event, n_enqueued,
                                                             error);
}
