/* Deferred work. It forms a graph, of which only the part that something waits for ever runs. */

#include "driver/driver.h"

#define PATIENCE_MICROSECONDS 1000
#define PATIENCE_QUERIES 50

typedef enum
{
  WORK_PENDING,
  WORK_RUNNING,
  WORK_DONE,
} WorkState;

struct Work
{
  Context *context;
  GList link;         /* in the context's queue, which holds a reference until the work is done */
  GSList *requisites; /* references to the work that has to be done first */
  WorkState state;
  gboolean is_blocking;

  WorkFunction run; /* NULL for a marker */
  gpointer data;
  GDestroyNotify destroy;

  gint64 first_query_time;
  guint n_queries;
  gboolean has_runner;
  gint64 end_time;
};

static GCond work_done;

Work *
work_ref (Work *self)
{
  return g_rc_box_acquire (self);
}

void
work_unref (Work *self)
{
  g_rc_box_release (self);
}

gint64
work_get_end_time (const Work *self)
{
  return self->state == WORK_DONE ? self->end_time : -1;
}

static void
require (Work *self, Work *requisite)
{
  if (requisite != NULL && requisite->state != WORK_DONE)
    self->requisites = g_slist_prepend (self->requisites, work_ref (requisite));
}

/* The work of blocking streams that the legacy stream does not wait for yet. */
static GSList *
list_newer_blocking_work (const Context *context)
{
  GSList *found = NULL;

  for (GList *link = context->pending.tail;
       link != NULL && link->data != context->legacy_stream.last; link = link->prev)
    if (((Work *) link->data)->is_blocking)
      found = g_slist_prepend (found, link->data);
  return found;
}

/* The result belongs to the stream. */
Work *
work_submit (Stream *stream, WorkFunction run, gpointer data, GDestroyNotify destroy)
{
  Context *context = stream->context;
  Work *self = g_rc_box_new (Work);

  *self = (Work){
    .context = context,
    .link = { .data = self },
    .is_blocking = stream->is_blocking,
    .run = run,
    .data = data,
    .destroy = destroy,
  };

  require (self, stream->last);
  if (stream == &context->legacy_stream)
    {
      g_autoptr (GSList) others = list_newer_blocking_work (context);

      for (GSList *other = others; other != NULL; other = other->next)
        require (self, other->data);
    }
  else if (stream->is_blocking)
    require (self, context->legacy_stream.last);

  g_queue_push_tail_link (&context->pending, &self->link);
  g_clear_pointer (&stream->last, work_unref);
  stream->last = work_ref (self);
  return self;
}

/* After a fault, the context's remaining work is abandoned. */
static void
execute (Work *self)
{
  Context *context = self->context;

  if (self->run != NULL && context->fault == CUDA_SUCCESS)
    {
      self->state = WORK_RUNNING;
      g_mutex_unlock (&driver_lock);
      CUresult fault = self->run (self->data);
      g_mutex_lock (&driver_lock);
      context->fault = context->fault ?: fault;
    }
  if (self->destroy != NULL)
    self->destroy (self->data);

  self->state = WORK_DONE;
  self->end_time = g_get_monotonic_time ();
  g_queue_unlink (&context->pending, &self->link);
  g_cond_broadcast (&work_done);
  work_unref (self);
}

Work *
work_submit_marker (Stream *stream, Work *awaited)
{
  Work *self = work_submit (stream, NULL, NULL, NULL);

  require (self, awaited);
  if (self->requisites == NULL)
    execute (self);
  return stream->last;
}

/* Returns what a wait for the stream waits for, which may be NULL. */
Work *
work_get_last (Stream *stream)
{
  g_autoptr (GSList) others =
      stream == &stream->context->legacy_stream ? list_newer_blocking_work (stream->context) : NULL;

  return others != NULL ? work_submit_marker (stream, NULL) : stream->last;
}

static Work *
find_unfinished_requisite (Work *self)
{
  while (self->requisites != NULL && ((Work *) self->requisites->data)->state == WORK_DONE)
    {
      work_unref (self->requisites->data);
      self->requisites = g_slist_delete_link (self->requisites, self->requisites);
    }
  return self->requisites != NULL ? self->requisites->data : NULL;
}

/* Chains are as long as a program makes them, so the search keeps its own stack. */
CUresult
work_finish (Work *self)
{
  if (self == NULL)
    return CUDA_SUCCESS;

  const Context *context = self->context;
  g_autoptr (GPtrArray) stack = g_ptr_array_new_with_free_func ((GDestroyNotify) work_unref);

  g_ptr_array_add (stack, work_ref (self));
  while (stack->len > 0)
    {
      Work *top = stack->pdata[stack->len - 1];
      Work *requisite = find_unfinished_requisite (top);

      if (requisite != NULL)
        g_ptr_array_add (stack, work_ref (requisite));
      else if (top->state == WORK_PENDING)
        execute (top);
      else if (top->state == WORK_RUNNING)
        g_cond_wait (&work_done, &driver_lock);
      else
        g_ptr_array_remove_index (stack, stack->len - 1);
    }
  return context->fault;
}

/* The newest goes first, which is the worst order for a program that lacks a wait. */
CUresult
work_finish_all (Context *context)
{
  g_autoptr (GPtrArray) all = g_ptr_array_new_with_free_func ((GDestroyNotify) work_unref);

  for (GList *link = context->pending.tail; link != NULL; link = link->prev)
    g_ptr_array_add (all, work_ref (link->data));
  for (guint i = 0; i < all->len; i++)
    work_finish (all->pdata[i]);
  return context->fault;
}

static gpointer
finish_in_background (gpointer work)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&driver_lock);

  work_finish (work);
  work_unref (work);
  return NULL;
}

/* Work that is asked after for long enough runs on a thread of its own, so no query blocks. */
CUresult
work_query (Work *self)
{
  if (self == NULL)
    return CUDA_SUCCESS;
  if (self->state == WORK_DONE)
    return self->context->fault;

  gint64 now = g_get_monotonic_time ();

  if (self->first_query_time == 0)
    self->first_query_time = now;
  if (!self->has_runner
      && (now - self->first_query_time >= PATIENCE_MICROSECONDS
          || ++self->n_queries > PATIENCE_QUERIES))
    {
      self->has_runner = TRUE;
      g_thread_unref (g_thread_new ("cuda-emulator", finish_in_background, work_ref (self)));
    }
  return CUDA_ERROR_NOT_READY;
}
