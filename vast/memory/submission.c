#include "vast/memory/claim-private.h"
#include "vast/memory/submission-private.h"

static GPtrArray *
new_event_list (void)
{
  return g_ptr_array_new_with_free_func (g_object_unref);
}

static gboolean
hand_to_device (VastQueue *queue, const VastUse *uses, guint n_uses, GPtrArray *after,
                GError **error)
{
  for (guint i = 0; i < n_uses; i++)
    if (!vast_block_hand_to_device (uses[i].block, queue, uses[i].writes, error))
      return FALSE;
  for (guint i = 0; i < n_uses; i++)
    vast_block_collect_events (uses[i].block, uses[i].writes, after);
  return TRUE;
}

/* Gives the event of the last command. After a failure it marks those that did go in. */
static gboolean
enqueue_all (VastQueue *queue, const VastCommand *commands, guint n_commands, GPtrArray *after,
             VastEvent **event, GError **error)
{
  for (guint i = 0; i < n_commands; i++)
    if (!vast_queue_enqueue (queue, &commands[i], i == 0 ? after : NULL,
                             i + 1 == n_commands ? event : NULL, error))
      {
        vast_queue_enqueue (queue, &(VastCommand){ .kind = VAST_COMMAND_MARK }, after, event, NULL);
        return FALSE;
      }
  return TRUE;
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

      if (!vast_block_conflicts_with_views (block, uses[i].writes))
        continue;
      succeeded &= vast_block_hand_to_host (block, queue, writable, succeeded ? error : NULL);
      vast_block_collect_events (block, writable, pending);
    }
  return succeeded;
}

gboolean
vast_submit (VastQueue *queue, const VastUse *uses, guint n_uses, const VastCommand *commands,
             guint n_commands, VastEvent **event, GError **error)
{
  VastDevice *device = queue->device;
  g_autoptr (GPtrArray) events = new_event_list ();
  g_autoptr (VastEvent) last = NULL;

  if (!vast_device_check (device, error))
    return FALSE;
  vast_claims_wait (uses, n_uses);

  g_mutex_lock (&device->lock);
  gboolean succeeded = hand_to_device (queue, uses, n_uses, events, error)
                       && enqueue_all (queue, commands, n_commands, events, &last, error);

  for (guint i = 0; last != NULL && i < n_uses; i++)
    vast_block_record (uses[i].block, uses[i].writes, last);
  g_ptr_array_set_size (events, 0);
  succeeded &= hand_back (queue, uses, n_uses, events, succeeded ? error : NULL);
  g_mutex_unlock (&device->lock);

  succeeded &= vast_events_wait (events, succeeded ? error : NULL);
  if (succeeded && event != NULL)
    *event = g_steal_pointer (&last);
  return succeeded;
}

gboolean
vast_lock_when_idle (VastUse use, GError **error)
{
  VastDevice *device = use.block->device;

  if (!vast_device_check (device, error))
    return FALSE;
  vast_claims_wait (&use, 1);

  for (;;)
    {
      g_autoptr (GPtrArray) events = new_event_list ();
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
