#include "vast/memory/ordering/claim-private.h"
#include "vast/memory/ordering/task-private.h"

/* Calls beyond this many wait their turn. */
#define MAX_WORKERS 32

typedef struct
{
  GTask *task;
  const VastTaskFuncs *funcs;
  gpointer data;
  VastQueue *queue;
  VastClaim claim;
  gulong cancellation_handler;
  gint has_returned; /* atomic */
} Job;

static void
free_result (gpointer result)
{
  if (result != NULL)
    g_ptr_array_unref (result);
}

static gboolean
return_cancelled (gpointer task)
{
  g_task_return_new_error (task, G_IO_ERROR, G_IO_ERROR_CANCELLED, "the call was cancelled");
  return G_SOURCE_REMOVE;
}

/* Through a source, so that the callback never runs inside g_cancellable_cancel (). */
static void
on_cancelled (GCancellable *cancellable, gpointer data)
{
  Job *job = data;
  g_autoptr (GSource) source = g_idle_source_new ();

  if (!g_atomic_int_compare_and_exchange (&job->has_returned, FALSE, TRUE))
    return;
  g_task_attach_source (job->task, source, return_cancelled);
}

static void
work (Job *job, GCancellable *cancellable, GError **error)
{
  vast_claim_adopt (&job->claim);
  vast_queue_push_thread_default (job->queue);
  if (cancellable != NULL)
    g_cancellable_push_current (cancellable);

  gboolean is_enqueued = !g_cancellable_set_error_if_cancelled (cancellable, error)
                         && job->funcs->enqueue (job->data, error);

  /* The calls that an override has made are part of the claimed work. */
  is_enqueued &= vast_claims_flush_own (is_enqueued ? error : NULL);
  vast_claim_adopt (NULL);
  vast_claim_release (&job->claim);
  if (is_enqueued)
    job->funcs->wait (job->data, error);
  if (cancellable != NULL)
    g_cancellable_pop_current (cancellable);
  vast_queue_pop_thread_default (job->queue);
}

/* The job lets go of its arrays here, since a finished task lives until its context is iterated. */
static void
run_job (gpointer data)
{
  g_autofree Job *job = data;
  GCancellable *cancellable = g_task_get_cancellable (job->task);
  GError *error = NULL;

  work (job, cancellable, &error);
  g_cancellable_disconnect (cancellable, job->cancellation_handler);

  GPtrArray *result = job->funcs->end (job->data);

  if (!g_atomic_int_get (&job->has_returned) && error != NULL)
    g_task_return_error (job->task, g_steal_pointer (&error));
  else if (!g_atomic_int_get (&job->has_returned))
    g_task_return_pointer (job->task, g_steal_pointer (&result), free_result);
  free_result (result);
  g_clear_error (&error);
  g_object_unref (job->queue);
  g_object_unref (job->task);
  vast_lifetime_release ();
}

/* Jobs start in the order of their claims, so none waits for one that has no worker. The pool is not
 * GIO's, which waiting jobs would fill. */
void
vast_task_start (GTask *task, VastQueue *queue, const VastUse *uses, guint n_uses,
                 const VastTaskFuncs *funcs, gpointer data)
{
  static GMutex lock;
  static VastWorkers workers = VAST_WORKERS_INIT (run_job, MAX_WORKERS);
  Job *job = g_new (Job, 1);

  *job = (Job){
    .task = g_object_ref (task), .funcs = funcs, .data = data, .queue = g_object_ref (queue)
  };
  if (g_task_get_cancellable (task) != NULL)
    job->cancellation_handler =
        g_cancellable_connect (g_task_get_cancellable (task), G_CALLBACK (on_cancelled), job, NULL);
  vast_lifetime_hold ();

  g_mutex_lock (&lock);
  vast_claim_init (&job->claim, queue, uses, n_uses);
  vast_workers_push (&workers, job);
  g_mutex_unlock (&lock);
}
