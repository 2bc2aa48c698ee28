#include "vast/device/workers-private.h"

#include <unistd.h>

static gpointer
work (gpointer data)
{
  VastWorkers *self = data;

  g_mutex_lock (&self->lock);
  for (gpointer job; (job = g_queue_pop_head (&self->jobs)) != NULL;)
    {
      g_mutex_unlock (&self->lock);
      self->func (job);
      g_mutex_lock (&self->lock);
    }
  self->n_threads--;
  g_mutex_unlock (&self->lock);
  return NULL;
}

void
vast_workers_push (VastWorkers *self, gpointer job)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (self->process != getpid ())
    {
      self->process = getpid ();
      self->n_threads = 0;
      g_queue_clear (&self->jobs);
    }
  g_queue_push_tail (&self->jobs, job);
  if (self->n_threads == self->max_threads)
    return;
  self->n_threads++;
  g_thread_unref (g_thread_new ("vast", work, self));
}
