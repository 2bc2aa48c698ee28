#include "vast/memory/handover-private.h"
#include "vast/memory/ordering/claim-private.h"
#include "vast/memory/ordering/submission-private.h"

static gboolean
hand_to_device (VastQueue *queue, const VastUse *uses, guint n_uses, GPtrArray *after,
                GError **error)
{
  for (guint i = 0; i < n_uses; i++)
    if (!vast_block_follow_outside_work (uses[i].block, error)
        || !vast_block_hand_to_device (uses[i].block, queue, uses[i].writes, error))
      return FALSE;
  for (guint i = 0; i < n_uses; i++)
    vast_block_collect_events (uses[i].block, uses[i].writes, after);
  return TRUE;
}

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

/* Gives an event on @queue that follows every stream: after a failure, the commands that did go in. */
static gboolean
enqueue_all (VastQueue *queue, const VastWork *work, GPtrArray *before, VastEvent **event,
             GError **error)
{
  g_autofree VastEvent **events = g_new0 (VastEvent *, work->n_commands + 1);
  Streams streams = { .queue = queue, .work = work, .before = before, .events = events };
  gboolean succeeded = TRUE, needs_join = work->n_commands == 0;

  for (guint i = 0; succeeded && i < work->n_commands; i++)
    succeeded = enqueue_on_stream (&streams, i, i + 1 == work->n_commands, error);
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

/* Adds to @pending what the host must wait for before it uses its views again. */
static gboolean
hand_back (VastQueue *queue, const VastUse *uses, guint n_uses, GPtrArray *pending, GError **error)
{
  gboolean succeeded = TRUE;

  for (guint i = 0; i < n_uses; i++)
    {
      VastBlock *block = uses[i].block;
      gboolean writable = vast_block_has_writable_views (block);

      /* The application's next work must follow this. */
      if (block->outside_queue != NULL && block->outside_queue != queue)
        succeeded &= vast_block_follow_outside_work (block, succeeded ? error : NULL);
      if (!vast_block_conflicts_with_views (block, uses[i].writes))
        continue;
      succeeded &= vast_block_hand_to_host (block, queue, writable, succeeded ? error : NULL);
      vast_block_collect_events (block, writable, pending);
    }
  return succeeded;
}

/* The locks that a submission holds: its device's, then the host's if it uses that memory too. */
typedef struct
{
  VastDevice *device;
  VastDevice *host;
} Locks;

static void
unlock (Locks locks)
{
  if (locks.host != NULL)
    g_mutex_unlock (&locks.host->lock);
  g_mutex_unlock (&locks.device->lock);
}

/* A queue cannot wait for another device's events, which only blocks of the host have. */
static VastEvent *
find_other_devices_event (VastDevice *device, const VastWork *work)
{
  for (const VastUse *use = work->uses; use < work->uses + work->n_uses; use++)
    for (guint i = 0; i <= (use->writes ? use->block->reads->len : 0); i++)
      {
        VastEvent *event = i == 0 ? use->block->write : use->block->reads->pdata[i - 1];

        if (event != NULL && event->device != device && !vast_event_is_complete (event))
          return g_object_ref (event);
      }
  return NULL;
}

static gboolean
lock_for (const VastWork *work, Locks *locks, GError **error)
{
  for (guint i = 0; i < work->n_uses; i++)
    if (work->uses[i].block->device != locks->device)
      locks->host = work->uses[i].block->device;
  for (;;)
    {
      g_mutex_lock (&locks->device->lock);
      if (locks->host != NULL)
        g_mutex_lock (&locks->host->lock);

      g_autoptr (VastEvent) event = find_other_devices_event (locks->device, work);

      if (event == NULL)
        return TRUE;
      unlock (*locks);
      if (work->is_optional || !vast_event_wait (event, error))
        return FALSE;
    }
}

gboolean
vast_submit (VastQueue *queue, const VastWork *work, VastEvent **event, GError **error)
{
  const VastUse *uses = work->uses;
  guint n_uses = work->n_uses;
  Locks locks = { queue->device };
  g_autoptr (GPtrArray) events = vast_events_new ();
  g_autoptr (VastEvent) last = NULL;

  if (!vast_device_check (queue->device, error) || !vast_claims_wait (uses, n_uses, error)
      || !lock_for (work, &locks, error))
    return FALSE;

  gboolean succeeded = hand_to_device (queue, uses, n_uses, events, error)
                       && enqueue_all (queue, work, events, &last, error);

  for (guint i = 0; last != NULL && i < n_uses; i++)
    vast_block_record (uses[i].block, uses[i].writes, last);
  if (succeeded && event != NULL)
    *event = g_object_ref (last);
  g_ptr_array_set_size (events, 0);
  succeeded &= hand_back (queue, uses, n_uses, events, succeeded ? error : NULL);
  unlock (locks);

  if (last != NULL && queue->device->info.is_blocking)
    succeeded &= vast_event_wait (last, succeeded ? error : NULL);
  return succeeded && vast_events_wait (events, error);
}

gboolean
vast_lock_when_idle (VastUse use, GError **error)
{
  VastDevice *device = use.block->device;

  if (!vast_device_check (device, error) || !vast_claims_wait (&use, 1, error))
    return FALSE;

  g_mutex_lock (&device->lock);
  gboolean follows = vast_block_follow_outside_work (use.block, error);
  g_mutex_unlock (&device->lock);
  if (!follows)
    return FALSE;

  for (;;)
    {
      g_autoptr (GPtrArray) events = vast_events_new ();
      gboolean idle = TRUE;

      g_mutex_lock (&device->lock);
      vast_block_collect_events (use.block, use.writes, events);
      for (guint i = 0; i < events->len; i++)
        idle &= vast_event_is_complete (events->pdata[i]);
      if (idle)
        return TRUE;
      g_mutex_unlock (&device->lock);

      if (!vast_events_wait (events, error))
        return FALSE;
    }
}
