/* Queues of jobs. A job is enqueued under the device's lock, where only a tiny one may run. The thread that
 * waits for a job runs it, and all that it follows. A thread of the queue's own takes over when a wait is
 * to stay interruptible, and does all the work under VAST_DEBUG=async-cpu. */

#include "vast/backends/cpu/cpu-private.h"
#include "vast/core/debug-private.h"
#include "vast/core/error-private.h"
#include "vast/device/workers-private.h"

#include <pthread.h>

/* Costs, in additions: some ten microseconds, and some tens of milliseconds. */
#define TINY_COST 131072
#define LONG_COST 2e9
#define FOR_EVER G_MAXINT64

typedef struct
{
  GQueue tasks; /* the first may be running */
  gboolean has_runner;
} Queue;

typedef struct Task
{
  Queue *queue;
  GList link;
  VastCpuJob *job;
  gboolean is_long;
  gboolean is_running;
  gint is_done; /* atomic; changes under the lock */
  guint n_after;
  struct Task *after[];
} Task;

static GMutex lock;
static GCond progressed;
static guint n_waiting; /* on that condition, whose broadcast is a system call */
static guint n_pending;
static gboolean is_broken; /* by a fork in the middle of work; written while there is one thread */

static gboolean
is_asynchronous (void)
{
  return vast_debug_is_on (VAST_DEBUG_ASYNC_CPU);
}

static void
lock_for_fork (void)
{
  g_mutex_lock (&lock);
}

static void
unlock_in_parent (void)
{
  g_mutex_unlock (&lock);
}

static void
unlock_in_child (void)
{
  is_broken |= n_pending > 0;
  progressed = (GCond){ 0 };
  g_mutex_unlock (&lock);
}

static gboolean
check_fork (GError **error)
{
  return !is_broken
         || vast_fail (error, VAST_ERROR_STATE,
                       "cpu cannot be used after a fork, because it was at work in the parent; "
                       "synchronize it before forking");
}

gpointer
vast_cpu_queue_new (gpointer device, GError **error)
{
  static gsize is_watching;

  if (g_once_init_enter (&is_watching))
    {
      pthread_atfork (lock_for_fork, unlock_in_parent, unlock_in_child);
      g_once_init_leave (&is_watching, TRUE);
    }
  return g_atomic_rc_box_new0 (Queue);
}

void
vast_cpu_queue_free (gpointer queue)
{
  g_atomic_rc_box_release (queue);
}

void
vast_cpu_event_free (gpointer event)
{
  g_atomic_rc_box_release (event);
}

gboolean
vast_cpu_event_is_complete (gpointer event)
{
  return g_atomic_int_get (&((Task *) event)->is_done);
}

/* The task that must run next for @goal to be done. Each that it passes on the way is an older one. */
static Task *
find_next (const Task *goal)
{
  Task *task = goal->queue->tasks.head->data;

  for (guint i = 0; i < task->n_after; i++)
    if (!vast_cpu_event_is_complete (task->after[i]))
      return find_next (task->after[i]);
  return task;
}

/* Lets other work overtake this, now and then by a long way. */
static void
dawdle (void)
{
  gint32 roll = g_random_int_range (0, 256);

  if (roll < 64)
    g_usleep (g_random_int_range (0, roll == 0 ? 4000 : 200));
}

/* Gives up the lock meanwhile. */
static void
run (Task *task)
{
  task->is_running = TRUE;
  g_mutex_unlock (&lock);
  if (is_asynchronous ())
    dawdle ();
  vast_cpu_job_run (task->job);
  vast_cpu_job_free (task->job);
  g_mutex_lock (&lock);

  g_queue_unlink (&task->queue->tasks, &task->link);
  g_atomic_int_set (&task->is_done, TRUE);
  n_pending--;
  if (n_waiting > 0)
    g_cond_broadcast (&progressed);
  for (guint i = 0; i < task->n_after; i++)
    vast_cpu_event_free (task->after[i]);
  vast_cpu_queue_free (task->queue);
  vast_cpu_event_free (task);
}

static void
await_progress (gint64 deadline)
{
  n_waiting++;
  if (deadline == FOR_EVER)
    g_cond_wait (&progressed, &lock);
  else
    g_cond_wait_until (&progressed, &lock, deadline);
  n_waiting--;
}

static void
run_queue (gpointer data)
{
  Queue *queue = data;

  g_mutex_lock (&lock);
  while (queue->tasks.head != NULL)
    {
      Task *next = find_next (queue->tasks.head->data);

      if (next->is_running)
        await_progress (FOR_EVER);
      else
        run (next);
    }
  queue->has_runner = FALSE;
  g_mutex_unlock (&lock);
  vast_cpu_queue_free (queue);
}

static void
start_runner (Queue *queue)
{
  static VastWorkers runners = VAST_WORKERS_INIT (run_queue, G_MAXUINT);

  if (queue->has_runner || queue->tasks.head == NULL)
    return;
  queue->has_runner = TRUE;
  vast_workers_push (&runners, g_atomic_rc_box_acquire (queue));
}

void
vast_cpu_queue_flush (gpointer queue)
{
  if (!is_asynchronous ())
    return;
  g_mutex_lock (&lock);
  start_runner (queue);
  g_mutex_unlock (&lock);
}

static gboolean
wait_until (Task *goal, gint64 deadline)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  while (!vast_cpu_event_is_complete (goal))
    {
      Task *next = find_next (goal);
      gboolean has_time = deadline == FOR_EVER || g_get_monotonic_time () < deadline;

      if (!has_time || is_asynchronous () || (next->is_long && deadline != FOR_EVER))
        start_runner (goal->queue);
      if (!has_time)
        return FALSE;
      if (!next->is_running && !goal->queue->has_runner)
        run (next);
      else
        await_progress (deadline);
    }
  return TRUE;
}

gboolean
vast_cpu_event_wait (gpointer event, GError **error)
{
  return vast_cpu_event_is_complete (event) || (check_fork (error) && wait_until (event, FOR_EVER));
}

gboolean
vast_cpu_event_has_ended (gpointer event, GTimeSpan patience)
{
  return is_broken || wait_until (event, g_get_monotonic_time () + patience);
}

static Task *
add_task (Queue *queue, const VastCommand *command, const gpointer *after, guint n_after)
{
  Task *task = g_atomic_rc_box_alloc0 (sizeof *task + n_after * sizeof (Task *));

  task->queue = g_atomic_rc_box_acquire (queue);
  task->link.data = task;
  task->job = vast_cpu_job_new (command);
  task->is_long = vast_cpu_command_get_cost (command) > LONG_COST;
  task->n_after = n_after;
  for (guint i = 0; i < n_after; i++)
    task->after[i] = g_atomic_rc_box_acquire (after[i]);
  g_queue_push_tail_link (&queue->tasks, &task->link);
  n_pending++;
  return task;
}

gboolean
vast_cpu_enqueue (gpointer device, gpointer queue, const VastCommand *command,
                  const gpointer *after, guint n_after, gpointer *event, GError **error)
{
  if (!check_fork (error))
    return FALSE;

  g_mutex_lock (&lock);
  Task *last = g_queue_peek_tail (&((Queue *) queue)->tasks);
  gboolean runs_now = last == NULL && n_after == 0 && !is_asynchronous ()
                      && vast_cpu_command_get_cost (command) <= TINY_COST;

  /* Nobody may wait for a mark, so it must complete with the work before it. */
  if (!runs_now && !(command->kind == VAST_COMMAND_MARK && n_after == 0))
    last = add_task (queue, command, after, n_after);
  if (event != NULL && last != NULL)
    *event = g_atomic_rc_box_acquire (last);
  g_mutex_unlock (&lock);

  if (runs_now)
    {
      VastCpuJob *job = vast_cpu_job_new (command);

      vast_cpu_job_run (job);
      vast_cpu_job_free (job);
    }
  return TRUE;
}

void
vast_cpu_queue_finish (gpointer queue)
{
  gpointer last = NULL;

  vast_cpu_enqueue (NULL, queue, &(VastCommand){ .kind = VAST_COMMAND_MARK }, NULL, 0, &last, NULL);
  if (last != NULL)
    vast_cpu_event_wait (last, NULL);
  g_clear_pointer (&last, vast_cpu_event_free);
}
