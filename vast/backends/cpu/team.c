/* The threads that share the items of a kernel. They start at the first that has several. */

#include "vast/backends/cpu/cpu-private.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>

#define MAX_THREADS 1024
/* Waking a thread takes about as long, so one that has just had work looks for more that long. */
#define SPIN_TIME 50

typedef struct
{
  VastItemFunc func;
  gpointer data;
  gint64 n_items;
  gint64 n_taken; /* atomic */
  gint n_helpers; /* atomic; changes under the lock */
  GList link;
} Round;

static GMutex lock;
static GCond offered;
static GCond left;
static GQueue rounds; /* that may have items left */
static gint n_offers; /* atomic; changes under the lock */
static gboolean has_started;

static gint
count_processors (void)
{
  const gchar *text = g_getenv ("VAST_THREADS");
  guint64 wanted;
  cpu_set_t allowed;

  if (text != NULL && g_ascii_string_to_unsigned (text, 10, 1, MAX_THREADS, &wanted, NULL))
    return (gint) wanted;
  if (text != NULL && *text != '\0')
    g_message ("VAST_THREADS is ignored, since '%s' is not a number from 1 to %d", text,
               MAX_THREADS);
  if (sched_getaffinity (0, sizeof allowed, &allowed) == 0)
    return CPU_COUNT (&allowed);
  return (gint) g_get_num_processors ();
}

/* A forked child has none of the threads, and starts its own. */
static void
forget_threads (void)
{
  lock = (GMutex){ 0 };
  offered = left = (GCond){ 0 };
  g_queue_init (&rounds);
  has_started = FALSE;
}

gint
vast_team_get_size (void)
{
  static gsize size;

  if (g_once_init_enter (&size))
    {
      pthread_atfork (NULL, NULL, forget_threads);
      g_once_init_leave (&size, count_processors ());
    }
  return (gint) size;
}

static void
take_items (Round *round)
{
  for (gint64 item;
       (item = __atomic_fetch_add (&round->n_taken, 1, __ATOMIC_RELAXED)) < round->n_items;)
    round->func (round->data, item);
}

static void
withdraw (Round *round)
{
  if (round->link.data != NULL)
    g_queue_unlink (&rounds, &round->link);
  round->link.data = NULL;
}

/* Gives up the lock for a moment, or until the counter changes. */
static void
spin_on (const gint *counter)
{
  gint seen = g_atomic_int_get (counter);
  gint64 deadline = g_get_monotonic_time () + SPIN_TIME;

  g_mutex_unlock (&lock);
  while (g_atomic_int_get (counter) == seen && g_get_monotonic_time () < deadline)
    ;
  g_mutex_lock (&lock);
}

static gpointer
help (gpointer unused)
{
  g_mutex_lock (&lock);
  for (;;)
    {
      if (rounds.head == NULL)
        spin_on (&n_offers);
      while (rounds.head == NULL)
        g_cond_wait (&offered, &lock);

      Round *round = rounds.head->data;

      g_atomic_int_inc (&round->n_helpers);
      g_mutex_unlock (&lock);
      take_items (round);
      g_mutex_lock (&lock);
      withdraw (round);
      if (g_atomic_int_dec_and_test (&round->n_helpers))
        g_cond_broadcast (&left);
    }
  return NULL;
}

/* Signals are left to the application's threads. Work goes on without a thread that cannot start. */
static void
start_threads (void)
{
  sigset_t all, before;

  sigfillset (&all);
  pthread_sigmask (SIG_SETMASK, &all, &before);
  for (gint i = 1; i < vast_team_get_size (); i++)
    {
      g_autoptr (GThread) thread = g_thread_try_new ("vast-cpu", help, NULL, NULL);
    }
  pthread_sigmask (SIG_SETMASK, &before, NULL);
  has_started = TRUE;
}

void
vast_team_run (VastItemFunc func, gpointer data, gint64 n_items)
{
  Round round = { func, data, n_items, .link.data = &round };

  if (n_items <= 1 || vast_team_get_size () == 1)
    {
      take_items (&round);
      return;
    }

  g_mutex_lock (&lock);
  if (!has_started)
    start_threads ();
  g_queue_push_tail_link (&rounds, &round.link);
  g_atomic_int_inc (&n_offers);
  g_mutex_unlock (&lock);
  if (n_items >= vast_team_get_size ())
    g_cond_broadcast (&offered);
  else
    for (gint64 i = 1; i < n_items; i++)
      g_cond_signal (&offered);

  take_items (&round);

  g_mutex_lock (&lock);
  withdraw (&round);
  if (g_atomic_int_get (&round.n_helpers) > 0)
    spin_on (&round.n_helpers);
  while (g_atomic_int_get (&round.n_helpers) > 0)
    g_cond_wait (&left, &lock);
  g_mutex_unlock (&lock);
}
