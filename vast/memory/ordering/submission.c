#include "vast/core/error-private.h"
#include "vast/memory/allocation/budget-private.h"
#include "vast/memory/handover-private.h"
#include "vast/memory/ordering/claim-private.h"
#include "vast/memory/ordering/streams-private.h"
#include "vast/memory/ordering/submission-private.h"

/* One call of vast_submit (). */
typedef struct
{
  const VastWork *work;
  VastQueue *queue;  /* the caller's, or its companion on the first tier */
  VastDevice *host;  /* whose lock follows the device's, if the work uses that one's memory too */
  GPtrArray *events; /* to follow, and later to wait for; NULL while there are none */
} Submission;

static const VastUse *
end_of_uses (const VastWork *work)
{
  return work->uses + work->n_uses;
}

static void
lock (const Submission *self)
{
  g_mutex_lock (&self->queue->device->lock);
  if (self->host != NULL)
    g_mutex_lock (&self->host->lock);
}

static void
unlock (const Submission *self)
{
  if (self->host != NULL)
    g_mutex_unlock (&self->host->lock);
  g_mutex_unlock (&self->queue->device->lock);
}

static void
collect_events (Submission *self, VastBlock *block, gboolean writes)
{
  if (vast_block_is_usable_by_host (block, writes))
    return;
  if (self->events == NULL)
    self->events = vast_events_new ();
  vast_block_collect_events (block, writes, self->events);
}

/* Either tier can copy and fill. The first does, unless that would make the caller wait for the driver. */
static gboolean
takes_first_tier (const VastWork *work)
{
  for (guint i = 0; i < work->n_commands; i++)
    if (work->commands[i].kind == VAST_COMMAND_LAUNCH
        || work->commands[i].kind == VAST_COMMAND_LIBRARY)
      return work->commands[i].is_for_first_tier;
  for (const VastUse *use = work->uses; use < end_of_uses (work); use++)
    if (!vast_block_is_usable_by_host (use->block, use->writes)
        && (work->is_optional || use->block->buffer.host == NULL
            || use->block->outside_queue != NULL || !vast_block_is_ready_for (use->block, NULL)))
      return FALSE;
  return TRUE;
}

/* The first tier needs its blocks mapped. They stay mapped until the driver next needs them. */
static gboolean
hand_to_first_tier (const VastWork *work, gboolean is_first_try, GError **error)
{
  for (const VastUse *use = work->uses; use < end_of_uses (work); use++)
    if (!vast_block_is_usable_by_host (use->block, use->writes)
        && !((!is_first_try || vast_block_follow_outside_work (use->block, error))
             && vast_block_hand_to_host (use->block, vast_block_choose_queue (use->block),
                                         use->writes, error)))
      return FALSE;
  return TRUE;
}

/* An event of another device, or of the other tier, that the work must follow. Unmapping a block counts as
 * writing it. */
static VastEvent *
find_event_to_wait_for (const Submission *self)
{
  for (const VastUse *use = self->work->uses; use < end_of_uses (self->work); use++)
    {
      const VastBlock *block = use->block;
      gboolean is_unmapped = block->device->first_tier != NULL && !self->queue->is_first_tier
                             && block->host_state == VAST_HOST_WRITES;

      for (guint i = 0; i <= (use->writes || is_unmapped ? block->reads->len : 0); i++)
        {
          VastEvent *event = i == 0 ? block->write : block->reads->pdata[i - 1];

          if (event != NULL && !vast_queue_can_follow (self->queue, event)
              && !vast_event_is_complete (event))
            return g_object_ref (event);
        }
    }
  return NULL;
}

/* Chooses the tier, and returns with the locks once its queue can follow all the events that are left. */
static gboolean
lock_when_ready (Submission *self, GError **error)
{
  for (const VastUse *use = self->work->uses; use < end_of_uses (self->work); use++)
    if (use->block->device != self->queue->device)
      self->host = use->block->device;
  lock (self);
  if (self->queue->device->first_tier != NULL && takes_first_tier (self->work))
    self->queue = vast_queue_get_first_tier (self->queue);

  for (gboolean is_first_try = TRUE;; is_first_try = FALSE)
    {
      gboolean is_handed =
          !self->queue->is_first_tier || hand_to_first_tier (self->work, is_first_try, error);
      g_autoptr (VastEvent) event = is_handed ? find_event_to_wait_for (self) : NULL;

      if (is_handed && event == NULL)
        return TRUE;
      unlock (self);
      if (!is_handed || self->work->is_optional
          || !(self->work->is_detached ? vast_event_wait_fully : vast_event_wait) (event, error))
        return FALSE;
      lock (self);
    }
}

/* A block with a view that the work does not disturb is mapped again for reading, ahead of the work. */
static gboolean
hand_to_driver (const Submission *self, GError **error)
{
  for (const VastUse *use = self->work->uses; use < end_of_uses (self->work); use++)
    {
      VastBlock *block = use->block;
      gboolean stays_in_view = block->n_views > 0
                               && !vast_block_conflicts_with_views (block, use->writes)
                               && block->buffer.host != NULL;

      if (!vast_block_follow_outside_work (block, error)
          || !vast_block_hand_to_device (block, self->queue, use->writes, error)
          || (stays_in_view && !vast_block_hand_to_host (block, self->queue, FALSE, error)))
        return FALSE;
    }
  /* A later use may have mapped again what an earlier one writes. */
  for (const VastUse *use = self->work->uses; use < end_of_uses (self->work); use++)
    if (use->writes && !vast_block_hand_to_device (use->block, self->queue, TRUE, error))
      return FALSE;
  return TRUE;
}

/* Gives blocks back to the application's queue and to the host's views, and collects the events that the
 * host must wait for before it uses those views again. */
static gboolean
hand_back (Submission *self, VastQueue *queue, GError **error)
{
  gboolean succeeded = TRUE;

  for (const VastUse *use = self->work->uses; use < end_of_uses (self->work); use++)
    {
      VastBlock *block = use->block;
      VastQueue *outside = block->outside_queue;

      if (outside != NULL && self->queue->is_first_tier && block->n_views == 0)
        succeeded &= vast_block_hand_to_device (block, outside, TRUE, succeeded ? error : NULL);
      else if (outside != NULL && outside != self->queue)
        succeeded &= vast_block_follow_outside_work (block, succeeded ? error : NULL);

      gboolean returns =
          self->work->returns_to_host && outside == NULL && block->buffer.host != NULL;

      if (!returns && !vast_block_conflicts_with_views (block, use->writes))
        continue;

      gboolean writable = block->n_views == 0 || vast_block_has_writable_views (block);

      succeeded &= vast_block_hand_to_host (block, queue, writable, succeeded ? error : NULL);
      collect_events (self, block, writable);
    }
  return succeeded;
}

static gboolean
submit (VastQueue *queue, const VastWork *work, VastEvent **event, guint *n_enqueued,
        GError **error)
{
  Submission self = { work, queue };
  g_autoptr (VastEvent) last = NULL;

  if (!vast_device_check (queue->device, error)
      || !vast_claims_wait (work->uses, work->n_uses, error) || !lock_when_ready (&self, error))
    return FALSE;

  gboolean succeeded = self.queue->is_first_tier || hand_to_driver (&self, error);

  for (const VastUse *use = work->uses; use < end_of_uses (work); use++)
    collect_events (&self, use->block, use->writes);

  g_autoptr (GPtrArray) before = g_steal_pointer (&self.events);

  succeeded = succeeded && vast_enqueue_work (self.queue, work, before, &last, n_enqueued, error);
  if (last != NULL)
    for (const VastUse *use = work->uses; use < end_of_uses (work); use++)
      vast_block_record (use->block, use->writes, last);
  if (succeeded && event != NULL)
    *event = g_object_ref (last);
  succeeded &= hand_back (&self, queue, succeeded ? error : NULL);
  unlock (&self);

  g_autoptr (GPtrArray) handed_back = self.events;

  if (work->is_detached)
    return succeeded;
  if (last != NULL && vast_queue_is_blocking (self.queue))
    succeeded &= vast_event_wait (last, succeeded ? error : NULL);
  return succeeded && (handed_back == NULL || vast_events_wait (handed_back, error));
}

/* Some drivers take the memory of a buffer only when a command first uses it. */
gboolean
vast_submit (VastQueue *queue, const VastWork *work, VastEvent **event, GError **error)
{
  GError *failure = NULL;
  guint n_enqueued = 0;

  if (submit (queue, work, event, &n_enqueued, &failure))
    return TRUE;
  if (!g_error_matches (failure, VAST_ERROR, VAST_ERROR_NO_MEMORY) || n_enqueued == work->n_commands
      || !vast_budget_empty_caches (queue->device))
    {
      /* Optional work is left out with no error. */
      if (failure != NULL)
        g_propagate_error (error, failure);
      return FALSE;
    }

  VastWork rest = *work;

  g_error_free (failure);
  rest.commands += n_enqueued;
  rest.n_commands -= n_enqueued;
  return submit (queue, &rest, event, &n_enqueued, error);
}

gboolean
vast_lock_when_idle (VastUse use, GError **error)
{
  VastDevice *device = use.block->device;

  if (!vast_device_check (device, error) || !vast_claims_wait (&use, 1, error))
    return FALSE;

  g_mutex_lock (&device->lock);
  if (vast_block_is_usable_by_host (use.block, use.writes))
    return TRUE;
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
