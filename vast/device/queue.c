#include "vast/device/queue-private.h"

/**
 * VastQueue:
 *
 * A sequence of work that a device runs in order.
 *
 * Work on different queues may overlap. Vast orders it wherever it touches the same memory, so no
 * waiting by hand is needed. Any thread may use a queue.
 */
G_DEFINE_FINAL_TYPE (VastQueue, vast_queue, G_TYPE_OBJECT)

static void
free_stack (gpointer stack)
{
  g_slist_free_full (stack, g_object_unref);
}

static GPrivate thread_defaults = G_PRIVATE_INIT (free_stack);

static VastDevice *
get_runner (const VastQueue *self)
{
  return vast_device_get_runner (self->device, self->is_first_tier);
}

static void
vast_queue_finalize (GObject *object)
{
  VastQueue *self = VAST_QUEUE (object);

  if (self->native != NULL && !vast_device_is_forked (self->device))
    get_runner (self)->backend->queue_free (self->native);
  for (guint stream = 0; stream < VAST_STREAMS; stream++)
    g_clear_object (&self->streams[stream]);
  g_clear_object (&self->first_tier);
  G_OBJECT_CLASS (vast_queue_parent_class)->finalize (object);
}

static void
vast_queue_class_init (VastQueueClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = vast_queue_finalize;
}

static void
vast_queue_init (VastQueue *self)
{
  static guint64 last_id;

  self->id = __atomic_add_fetch (&last_id, 1, __ATOMIC_RELAXED);
}

/**
 * vast_queue_new:
 * @device: a device
 *
 * Creates a queue on a device.
 *
 * Returns: (transfer full): the queue
 */
VastQueue *
vast_queue_new (VastDevice *device)
{
  g_return_val_if_fail (VAST_IS_DEVICE (device), NULL);

  VastQueue *self = g_object_new (VAST_TYPE_QUEUE, NULL);

  self->device = device->backend != NULL ? device : NULL;
  return self;
}

/**
 * vast_queue_get_device:
 * @self: a queue
 *
 * Gets the device of a queue.
 *
 * Returns: (transfer none): the device
 */
VastDevice *
vast_queue_get_device (VastQueue *self)
{
  g_return_val_if_fail (VAST_IS_QUEUE (self), NULL);

  return self->device;
}

/**
 * vast_queue_push_thread_default:
 * @self: a queue
 *
 * Sends this thread's work on the queue's device to the queue, and makes that device the one that
 * a %NULL device stands for, until [method@Vast.Queue.pop_thread_default].
 */
void
vast_queue_push_thread_default (VastQueue *self)
{
  g_return_if_fail (VAST_IS_QUEUE (self));

  if (self->device != NULL)
    g_private_set (&thread_defaults,
                   g_slist_prepend (g_private_get (&thread_defaults), g_object_ref (self)));
}

/**
 * vast_queue_pop_thread_default:
 * @self: the queue that this thread pushed last
 *
 * Undoes [method@Vast.Queue.push_thread_default].
 */
void
vast_queue_pop_thread_default (VastQueue *self)
{
  GSList *stack = g_private_get (&thread_defaults);

  g_return_if_fail (VAST_IS_QUEUE (self));

  if (self->device == NULL)
    return;
  g_return_if_fail (stack != NULL && stack->data == self);

  g_private_set (&thread_defaults, g_slist_delete_link (stack, stack));
  g_object_unref (self);
}

VastQueue *
vast_queue_get_thread_default (void)
{
  GSList *stack = g_private_get (&thread_defaults);

  return stack != NULL ? stack->data : NULL;
}

VastQueue *
vast_queue_get_current (VastDevice *device)
{
  for (GSList *link = g_private_get (&thread_defaults); link != NULL; link = link->next)
    if (((VastQueue *) link->data)->device == device)
      return link->data;
  return device->queue;
}

static void
count_command (VastDevice *device, const VastCommand *command)
{
  if (command->kind == VAST_COMMAND_LAUNCH || command->kind == VAST_COMMAND_LIBRARY)
    VAST_COUNT (device, launches, 1);
  else if (command->kind == VAST_COMMAND_UPLOAD)
    VAST_COUNT (device, bytes_uploaded, command->size);
  else if (command->kind == VAST_COMMAND_DOWNLOAD)
    VAST_COUNT (device, bytes_downloaded, command->size);
}

/* Memory is freed once the event of a mark is complete. If the mark cannot be enqueued there is no such
 * event, so the commands before it are waited for here. */
static gboolean
give_up (VastQueue *self, const VastCommand *command, GPtrArray *after)
{
  if (command->kind != VAST_COMMAND_MARK)
    return FALSE;
  if (self->native != NULL)
    get_runner (self)->backend->queue_finish (self->native);
  for (guint i = 0; after != NULL && i < after->len; i++)
    vast_event_wait_fully (after->pdata[i], NULL);
  return FALSE;
}

gboolean
vast_queue_enqueue (VastQueue *self, const VastCommand *command, GPtrArray *after,
                    VastEvent **event, GError **error)
{
  VastDevice *device = self->device;
  const VastDevice *runner = get_runner (self);
  const VastBackend *backend = runner->backend;
  g_autofree gpointer *waits =
      after != NULL && after->len > 0 ? g_new (gpointer, after->len) : NULL;
  guint n_waits = 0;
  gpointer native = NULL;

  if (self->native == NULL)
    {
      self->native = backend->queue_new (runner->native, error);
      if (self->native == NULL)
        return give_up (self, command, after);
    }
  for (guint i = 0; after != NULL && i < after->len; i++)
    {
      VastEvent *earlier = after->pdata[i];

      if (earlier->queue_id == self->id || vast_event_is_complete (earlier))
        continue;
      /* A submission waits for the other tier before it takes the lock, so this wait is rare. */
      if (vast_queue_can_follow (self, earlier))
        waits[n_waits++] = earlier->native;
      else if (!vast_event_wait_fully (earlier, error))
        return give_up (self, command, after);
    }
  if (!backend->enqueue (runner->native, self->native, command, waits, n_waits,
                         event != NULL ? &native : NULL, error))
    return give_up (self, command, after);

  count_command (device, command);
  if (event == NULL)
    return TRUE;
  if (native == NULL)
    {
      *event = g_object_ref (device->done);
      return TRUE;
    }
  backend->queue_flush (self->native);
  *event = vast_event_new (device, self->id, self->is_first_tier, native);
  vast_events_update (device->busy, *event);
  return TRUE;
}

/* The caller holds the device's lock. @self may be NULL. */
static VastEvent *
find_unfinished_end (const VastQueue *self)
{
  for (guint i = 0; self != NULL && i < self->device->busy->len; i++)
    {
      VastEvent *event = self->device->busy->pdata[i];

      if (event->queue_id == self->id && !vast_event_is_known_complete (event))
        return g_object_ref (event);
    }
  return NULL;
}

/* On a device with two tiers, the driver is left alone if it has nothing to wait for. */
VastEvent *
vast_queue_mark (VastQueue *self, GError **error)
{
  VastDevice *device = self->device;
  VastEvent *event = NULL;

  g_mutex_lock (&device->lock);
  g_autoptr (VastEvent) on_host = find_unfinished_end (self->first_tier);
  g_autoptr (VastEvent) on_driver = find_unfinished_end (self);
  g_mutex_unlock (&device->lock);

  if (device->first_tier != NULL && on_driver == NULL && !g_atomic_int_get (&self->is_shared))
    return g_object_ref (on_host != NULL ? on_host : device->done);
  if (on_host != NULL && !vast_event_wait (on_host, error))
    return NULL;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&device->lock);

  vast_queue_enqueue (self, &(VastCommand){ .kind = VAST_COMMAND_MARK }, NULL, &event, error);
  return event;
}

VastQueue *
vast_queue_get_first_tier (VastQueue *self)
{
  if (self->first_tier == NULL)
    {
      self->first_tier = vast_queue_new (self->device);
      self->first_tier->is_first_tier = TRUE;
    }
  return self->first_tier;
}

VastQueue *
vast_queue_get_stream (VastQueue *self, guint stream)
{
  if (stream > 0 && self->streams[stream] == NULL)
    self->streams[stream] = vast_queue_new (self->device);
  return stream > 0 ? self->streams[stream] : self;
}
